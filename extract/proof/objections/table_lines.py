"""Finding the lines of a document that look like a table's rows, and that no row cites."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, pairwise, takewhile

from sourcemark.domain.findings import Finding
from sourcemark.domain.spec import SUMMABLE, Field
from sourcemark.domain.values import Money
from sourcemark.extract.content import Content
from sourcemark.extract.labels.phrase_index import PhraseIndex, key_of, unaccented, words_of
from sourcemark.extract.labels.qualifiers import wording
from sourcemark.extract.labels.vocabulary import every_label, names_of, phrases, says
from sourcemark.extract.proof.objections import row_forms, table_scope
from sourcemark.extract.proof.objections.row_forms import LineForm, form_of, label_of, text_of
from sourcemark.extract.proof.objections.senses import tokens_of
from sourcemark.extract.proof.objections.surroundings import CELLS
from sourcemark.extract.proof.objections.table_rows import value_start
from sourcemark.extract.proof.places import Place

# A page's footer, or its letterhead, may put this many lines between two rows.
_FURNITURE = 12
# A row's details may fill this many lines more than those of the rows that were given.
_DETAILS = 8
# The forms of a long table's rows are taken from this many at each end.
_EXAMPLES = 100
_LONGEST_CAPTION, _LONGEST_HEADING = 80, 400  # characters
_LINE = re.compile(r"^[^\S\n]*\S.*", re.MULTILINE)
_MINUS = re.compile(r"(?<![\w-])[-−][^\w\s]?\d|\([^\w\s]?\d[\d.,]*\)")
_GROUPED = re.compile(r"\d+(?:[., ]\d{3}\b)*(?:[.,]\d+)?")


class TableLines:
    """A document's lines, by their index, as one table's rows lie among them."""

    def __init__(self, content: Content, table: Field, findings: Sequence[Finding]) -> None:
        self._content, self._table = content, table
        self.places = [
            Place(page.number, *line.span())
            for page in content.pages
            for line in _LINE.finditer(page.text)
        ]
        self._known_forms: dict[int, LineForm] = {}
        self._taken: set[int] = set()  # by any field, since a line may be another table's
        self._captions: dict[str, list[str]] = defaultdict(list)
        figures = {column.name for column in table.columns if column.type in SUMMABLE}
        rows: dict[int, list[int]] = defaultdict(list)
        for each in findings:
            if not (cited := each.citation) or cited.start is None:
                continue
            start = value_start(cited)
            at, last = (self._at(cited.page, n) for n in (start, start + len(cited.words) - 1))
            if each.whole == table.name and each.row:
                figure = each.column in figures
                rows[each.row] += [at] * (3 if figure else 2)
                low = max(self.places[at].start, start - _LONGEST_CAPTION)
                self._captions[each.field].append(text_of(content, Place(cited.page, low, start)))
            elif each.row is None and not (isinstance(each.value, Money) and self._is_plain(at)):
                continue  # a period's first day, or a closing balance, may be quoted from a row
            self._taken.update(range(at, last + 1))
        self.placed = len(rows)
        self.rows = {Counter(at).most_common(1)[0][0]: row for row, at in rows.items()}
        self._in_records = bool(rows) and all(len(set(at)) > 1 for at in rows.values())
        self._given = given = sorted(self.rows)
        examples = {*given[:_EXAMPLES], *given[-_EXAMPLES:]}
        self._forms = {self._form(at) for at in examples if not self._is_long(at)}
        self._openings = {self._text(at).split()[0] for at in examples}
        self._longest = max((len(self._text(at)) for at in examples), default=0)
        steps = (b - a - 1 for a, b in pairwise(given) if self._page(a) == self._page(b))
        self._slack = min(max(steps, default=0), _FURNITURE)

    def _at(self, page: int, offset: int) -> int:
        return max(bisect_right(self.places, (page, offset + 1)) - 1, 0)

    def _page(self, at: int) -> int:
        return self.places[at].page

    def _text(self, at: int) -> str:
        return text_of(self._content, self.places[at])

    def _form(self, at: int) -> LineForm:
        if at not in self._known_forms:
            self._known_forms[at] = form_of(self._content, self.places[at])
        return self._known_forms[at]

    def _is_plain(self, at: int) -> bool:
        return not self._is_long(at) and self._form(at).is_plain

    def _is_long(self, at: int) -> bool:
        return self.places[at].end - self.places[at].start > row_forms.LONGEST_ROW

    def left_out(self) -> set[int]:
        if not self._given:
            return set(self._under_headings())
        found = set(self._records() or self._rows())
        if found:
            lines = list(map(self._text, range(len(self.places))))
            own = table_scope.section(
                self._table, lines, self._given, self._is_heading, self._opens_section
            )
            unbooked = table_scope.unbooked(self._table, lines)
            # If such a line was given as a row, the words do not set it apart.
            found -= unbooked if unbooked.isdisjoint(self._given) else set()
            found = {at for at in found if at in own}
        # An e-invoice's rows are stated again by its tags, and by a PDF's pages.
        if summary := self._content.summary:
            sides = {_order(self._page(at), summary.number) for at in self._given}
            found = {at for at in found if _order(self._page(at), summary.number) in sides}
        # So is a copy's, on a page of its own.
        texts, pages = set(map(self._text, self._given)), set(map(self._page, self._given))
        new = {self._page(at) for at in found if self._text(at) not in texts}
        return {at for at in found if self._page(at) in pages | new}

    def may_be_unwanted(self, at: int) -> bool:
        """Postage under the last item, or a row without what the table asks for."""
        if not self._given or self._is_long(at):
            return False
        text, form = self._text(at), self._form(at)
        if form.is_plain or (form.parts[0] == "t" and re.search(r"\d ?%", text)):
            if at > self._given[-1] and row_forms.is_extra(text):
                return True
            if _MINUS.search(text) and says(unaccented(text), "discount.labels", "rows.savings"):
                return "d" not in form.parts
        if table_scope.asks_one_side(self._table) and self._is_of_other_side(at):
            return True
        if self._each_names_table and not table_scope.names_table(self._table, text):
            return True
        return bool(self._status and self._status.isdisjoint(_keys(text)))

    def _is_of_other_side(self, at: int) -> bool:
        """Whether its sign is that of no row, or it lacks a figure where each row has one."""
        blanks = (n for n, sort in enumerate(self._form(at).cells) if sort == " ")
        lacks = any({form.cells[n : n + 1] for form in self._forms} == {"n"} for n in blanks)
        return lacks or bool(_MINUS.search(self._text(at))) not in self._signs

    @cached_property
    def _signs(self) -> set[bool]:
        return {bool(_MINUS.search(self._text(at))) for at in self._given}

    @cached_property
    def _each_names_table(self) -> bool:
        """As `Monthly fee` and `Overdraft fee` do, for the table `fees`."""
        named = (table_scope.names_table(self._table, self._text(at)) for at in self._given)
        return bool(self._given[1:]) and all(named)

    @cached_property
    def _status(self) -> set[str]:
        """A cell that every row has, and that the table's description names too."""
        shared = set(words_of(wording(self._table)[1])) if self._given[1:] else set()
        return shared.intersection(*(_keys(self._text(at)) for at in self._given))

    def _records(self) -> list[int]:
        """Where each row is a block of `Name: …` lines, the blocks that have all its captions."""
        used = ({key_of(words) for words in each} for each in self._captions.values())
        captions = [key for keys in used if len(keys) == 1 for key in keys if key.isalpha()]
        if not self._in_records or len(set(captions)) < 2:
            return []
        labels = {
            at: key_of(re.split(r"[:\t]", self._text(at)[:_LONGEST_CAPTION].strip())[0])
            for at in range(len(self.places))
            if at not in self._taken
        }
        reach = range(len(captions) + self._slack + 1)
        return [
            at
            for at, label in labels.items()
            if label == captions[0] and {labels.get(at + n) for n in reach}.issuperset(captions)
        ]

    def _rows(self) -> Iterator[int]:
        """Lines like the rows, reached from a row or from the table's heading on another page."""
        end = len(self.places)
        for above, below in pairwise((-1, *self._given, end)):
            inner = above >= 0 and below < end
            between = range(above + 1, below)
            yield from self._walk(between, above, inner=inner) if above >= 0 else ()
            yield from self._walk(between[::-1], below, inner=inner) if below < end else ()
        pages = set(map(self._page, self._given))
        for at in range(end) if self._heading else ():
            if (
                self._page(at) not in pages
                and key_of(self._text(at)[:_LONGEST_HEADING]) == self._heading
            ):
                pages.add(self._page(at))
                below = next((each for each in self._given if each > at), end)
                yield from self._walk(range(at + 1, below), at, inner=False)

    def _walk(self, lines: range, start: int, *, inner: bool) -> Iterator[int]:
        """Those like the rows, as far as the table goes. `inner` lines lie between two rows."""
        worded = all(form.parts == "t" for form in self._forms)
        plain = any(form.is_plain for form in self._forms)
        near = 0 if worded else self._slack + (1 if plain else _DETAILS)
        page, idle, reach, summed = self._page(start), 0, near, False
        for at in lines:
            if self._page(at) != page:
                if idle > _FURNITURE or abs(self._page(at) - page) > 1:
                    return
                page, idle, reach = self._page(at), 0, near + (2 if plain else _FURNITURE)
            text = self._text(at)[: row_forms.LONGEST_ROW]
            if key_of(text[:_LONGEST_HEADING]) == self._heading:
                if lines.step < 0 or (reach == near and not inner):
                    return
                idle, reach = 0, near
            elif (not worded and self._is_heading(at)) or (
                lines.step > 0 and not inner and self._opens_other(text, summed=summed)
            ):
                return
            elif not worded and self._is_aside(at):
                continue
            elif self._is_sum(at, inner=inner) and not worded:
                if plain and not inner and not self._ends_section(at):
                    return
                summed = not (plain or inner)
            elif summed and (self._is_plain(at) or self._total in _figures(text)[:-1]):
                idle += 1  # a payment under the total, say, or the tax on it
            elif at not in self._taken and (inner or idle <= reach) and self._is_like(at):
                yield at
                idle, reach = 0, near
            else:
                idle += 1
                if worded or (idle > max(reach, _FURNITURE) and not inner):
                    return

    def _opens_section(self, title: int) -> bool:
        """Unlike a footer or a letterhead, it stands over a row or under a sum, on their page."""
        under = title + 1
        if under == len(self.places) or self._page(under) != self._page(self._given[-1]):
            return False
        return self._is_like(under) or label_of(self._text(title - 1)) in phrases(
            *names_of("total")
        )

    def _opens_other(self, text: str, *, summed: bool) -> bool:
        """Whether it is the title of pending rows, say, or of the taxes under a total."""
        others = ("statement.other_tables", *(("rows.after_total",) if summed else ()))
        return key_of(text) in phrases(*others) and not table_scope.names_table(self._table, text)

    def _is_aside(self, at: int) -> bool:
        """Whether it is a running balance or a remark, past which the table goes on."""
        text = self._text(at)[: row_forms.LONGEST_ROW]
        if row_forms.is_balance(text):
            return not (label_of(text) in phrases(*names_of("total")) and self._is_plain(at))
        return row_forms.opens_with(text, "rows.remarks") and self._is_plain(at)

    def _ends_section(self, at: int) -> bool:
        """Whether it is a subtotal with the next section's title under it."""
        titled = at + 1 < len(self.places) and not re.search(r"\d", self._text(at + 1))
        return titled and label_of(self._text(at)) in phrases("subtotal.labels")

    def _is_like(self, at: int) -> bool:
        if self._is_long(at):
            return False
        form, text = self._form(at), self._text(at)
        for row in self._forms:
            if row.prices and not form.prices:
                continue
            if row.parts == "t":
                like = bool(row.cells) and form.cells.strip() == row.cells.strip()
            elif form.cells and row.cells:
                like = form.parts == row.parts or _fills_columns(form.cells, row.cells)
                like = like or (form.parts.startswith("dtn") and form.prices > 0 < row.prices)
            elif row.parts[0] == row.parts[-1] == "t":  # a sentence
                like = form.parts == row.parts and text.split()[0] in self._openings
            else:
                # "Room 12 $40.00" has a figure more than "Breakfast $24.00".
                priced = form.prices == row.prices > 0 and _runs(form) == _runs(row)
                like = (priced or form.parts == row.parts) and len(text) < self._longest + 40
                like = like and not (row.cells and row.is_plain)
            if like:
                return True
        return False

    def _is_sum(self, at: int, *, inner: bool) -> bool:
        """A line with all the figures of a row needs more than a word such as "tax" to be one."""
        text = self._text(at)[: row_forms.LONGEST_ROW]
        if not re.search(r"\d", text):
            return False
        if (form := self._form(at)).is_plain or form not in self._forms:
            if row_forms.is_sum(text) or row_forms.reads_as_sum(text):
                return True
            if "d" not in form.parts and row_forms.ends_in_sum(text):
                return True
        elif "d" in form.parts:
            return row_forms.ends_in_sum(text) and _last_figure(text) == self._total
        elif label_of(text) in phrases(*names_of("total"), *names_of("subtotal"), "words.totals"):
            return True
        # Of 10, 20 and 30 the last is no sum, if a total of 60 follows.
        following = self._text(at + 1) if at + 1 < len(self.places) else ""
        total = self._total
        alike = not form.is_plain or label_of(text) == label_of(self._text(self._given[0]))
        if not self._given[1:] and (alike or at < self._given[0] or self._is_priced(at + 1)):
            return False  # a second row may well have the first one's price
        return (
            not inner and 0 < total == _last_figure(text) and _last_figure(following) != 2 * total
        )

    def _is_priced(self, at: int) -> bool:
        return at < len(self.places) and not self._is_long(at) and self._form(at).prices > 0

    @cached_property
    def _total(self) -> int:
        return sum(_last_figure(self._text(at)) for at in self._given)

    def _is_heading(self, at: int) -> bool:
        """Whether it has no figure, and its cells, or else its words, are mostly captions."""
        text = self._text(at)
        if len(text) > _LONGEST_HEADING or re.search(r"\d", text):
            return False
        cells = [cell for cell in CELLS.split(text) if cell.strip()]
        if len(cells) < 2 and any(form.cells for form in self._forms):
            return False
        cells = cells if cells[1:] else [word for word in text.split() if word[0].isupper()]
        known = [key_of(cell) in self._labels or _is_common(cell) for cell in cells]
        return len(cells) > 1 and known[-1] and sum(known) * 2 >= len(cells) and ":" not in text

    @cached_property
    def _labels(self) -> frozenset[str]:
        return every_label().union(*map(row_forms.headings_of, self._table.columns))

    @cached_property
    def _heading(self) -> str | None:
        """The key of the line that heads the first row's columns."""
        first = self._given[0]
        above = [at for at in range(first)[:-200:-1] if self._page(at) == self._page(first)]
        if all(form.parts == "t" for form in self._forms):  # the first line of their block
            block = list(takewhile(self._is_like, above))
            named = (at for at in block if not self._labels.isdisjoint(_keys(self._text(at))))
            found = next(chain(named, block[-1:]), None)
        else:
            found = next(filter(self._is_heading, above), None)
        return None if found is None else key_of(self._text(found)[:_LONGEST_HEADING])

    def _under_headings(self) -> Iterator[int]:
        """With no row to go by, the lines of figures under headings that name most columns."""
        columns = self._table.columns
        dated = {column for column in columns if column.type == "date"}
        names = PhraseIndex({key: c for c in columns for key in row_forms.headings_of(c)})
        for at in range(len(self.places)):
            text = unaccented(self._text(at))
            hits = (
                []
                if len(text) > _LONGEST_HEADING or re.search(r"\d", text)
                else list(names.find(text))
            )
            named = {hit.meaning for hit in hits}
            # Any table has a date and an amount.
            telling = {key_of(text[a:b]) for a, b, _ in hits} - phrases("words.general")
            enough = len(named) >= max(len(columns) / 2, 2) and (not dated or bool(named & dated))
            if enough and telling and self._is_heading(at):
                yield from self._block(at)

    def _block(self, heading: int) -> Iterator[int]:
        worded = all(column.type == "text" for column in self._table.columns)
        width = len(CELLS.split(self._text(heading)))
        for at in range(heading + 1, len(self.places)):
            text = self._text(at)
            if self._page(at) != self._page(heading) or self._is_long(at) or at in self._taken:
                return
            if row_forms.is_balance(text):
                continue
            form = self._form(at)
            filled = len(form.cells) == width if worded else "n" in form.parts or "d" in form.parts
            filled = filled and bool(form.cells if width > 1 else form.prices or "d" in form.parts)
            if filled and not (row_forms.is_sum(text) or row_forms.reads_as_sum(text)):
                yield at
            elif filled or at > heading + 1:
                return


def _runs(form: LineForm) -> str:
    return re.sub("n+", "n", form.parts)


def _fills_columns(cells: str, row: str) -> bool:
    """Whether most of the cells that both it and a row fill are of the same sort."""
    pairs = list(zip(cells, row, strict=False))
    shared = [one for one, other in pairs if one == other != " "]
    clashes = sum(one != other and " " not in (one, other) for one, other in pairs)
    return "n" in shared and len(shared) > 1 + clashes and abs(len(cells) - len(row)) < 2


def _is_common(cell: str) -> bool:
    tokens = tokens_of(cell)
    return 0 < len(tokens) < 4 and any(token.senses for token in tokens)


def _keys(line: str) -> set[str]:
    return set(map(key_of, CELLS.split(line[: row_forms.LONGEST_ROW])))


def _order(page: int, summary: int) -> int:
    return (page > summary) - (page < summary)


def _figures(line: str) -> list[int]:
    """Their digits alone, which add up rightly if the rows have equal decimals."""
    return [int(re.sub(r"\D", "", figure)) for figure in _GROUPED.findall(line[-200:])]


def _last_figure(line: str) -> int:
    return sum(_figures(line)[-1:])
