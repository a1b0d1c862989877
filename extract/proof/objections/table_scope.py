"""Which part of a document a table's wording asks for: `deductions` are no `earnings`."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain

from sourcemark.domain.spec import Field, Spec
from sourcemark.extract.content import Content
from sourcemark.extract.kinds.titles import contradiction
from sourcemark.extract.labels.phrase_index import PhraseIndex, key_of, unaccented, words_of
from sourcemark.extract.labels.qualifiers import wording
from sourcemark.extract.labels.vocabulary import lexicon, names_of, phrases, says
from sourcemark.extract.proof.objections import row_forms
from sourcemark.extract.proof.objections.surroundings import CELLS, folded_pages

_NUMBER_NEXT = re.compile(r"\W{0,3}(?:[A-Z]{3} ?)?\d")
_TITLE = re.compile(r"\W*[^\W\d][^\d\t]{0,48}\s*")


@lru_cache(maxsize=64)
def _names(table: Field) -> tuple[frozenset[str], ...]:
    """The words of its name and of each label, unless they would suit any table."""
    names = (name.replace("_", " ") for name in (table.name, *table.labels))
    own = (name for name in names if key_of(name) not in phrases("rows.any"))
    return tuple(filter(None, map(_stems, own)))


def _stems(words: str) -> frozenset[str]:
    return frozenset(word.removesuffix("s") for word in words_of(words))


def names_table(table: Field, line: str) -> bool:
    return any(name <= _stems(line[:200]) for name in _names(table))


def asks_one_side(table: Field) -> bool:
    """As `withdrawals` does, of a statement that has deposits too."""
    sides = lexicon("headings.out", "headings.in")
    return len({hit.meaning for hit in sides.find(table.name.replace("_", " "))}) == 1


def is_expected(content: Content, spec: Spec, table: Field) -> bool:
    """Whether to question a reply that calls it absent, since many tables share their headings."""
    if contradiction(content, spec):
        return False
    name = PhraseIndex(dict.fromkeys((key_of(table.name), *map(key_of, table.labels)), True))
    texts = content.derived(folded_pages)
    return any(lexicon("rows.any").find(table.name)) or any(any(name.find(t)) for t in texts)


def wants_only_some(table: Field) -> bool:
    """As "only the fees" and "payments over 500" do, and "items, excluding totals" does not."""
    said = unaccented(table.description)
    bounds = (hit.end for hit in lexicon("rows.bounds").find(said))
    signs = (sign.end() for sign in re.finditer("[<>≤≥]", said))
    if any(_NUMBER_NEXT.match(said, end) for end in chain(bounds, signs)):
        return True
    sums = lexicon(*names_of("total"), *names_of("subtotal"), "tax.labels", "words.totals")
    return any(lexicon("rows.some").find(said)) and not any(sums.find(said))


def section(
    table: Field,
    lines: Sequence[str],
    given: Sequence[int],
    is_heading: Callable[[int], bool],
    opens_section: Callable[[int], bool],
) -> range:
    """The lines from the title that names the table to its end. With no such title, all of them."""
    every = range(len(lines))
    named = [at for at in every if names_table(table, lines[at])] if _names(table) else []
    own = [at for at in named if _is_title(lines[at])]
    titles = [at for at in every if _is_title(lines[at])] if own else []
    above = [at for at in titles if at < given[0] and not is_heading(at)]
    if not own or not above or above[-1] != own[0] or own[-1] > given[-1]:
        return every
    sums = [at for at in named if at > given[-1] and _is_total(lines[at])]
    if sums:
        return range(own[0], sums[-1])
    if any(given[0] < at < given[-1] for at in titles):  # then they may be details, or parts of it
        return range(own[0], len(lines))
    ends = (at for at in titles if at > given[-1] and opens_section(at))
    return range(own[0], next(ends, len(lines)))


def unbooked(table: Field, lines: Sequence[str]) -> set[int]:
    """The lines that are pending or declined, if the table asks for booked ones."""
    found: set[int] = set()
    aside = False
    for at, line in enumerate(lines if says(wording(table)[1], "statement.booked") else ()):
        cells = [key_of(cell) for cell in CELLS.split(line[: row_forms.LONGEST_ROW])]
        if _is_title(line):
            aside = row_forms.opens_with(line, "statement.unbooked") and len(line.split()) < 3
        elif not re.search(r"\d", line):  # a heading, which a title for booked rows may lack
            aside = aside and _is_title(lines[at - 1])
        elif aside or not phrases("statement.no_entry").isdisjoint(cells):
            found.add(at)
    return found


def _is_total(line: str) -> bool:
    return row_forms.opens_with(line, "statement.totals") and not (
        row_forms.is_balance(line) or row_forms.opens_with(line, "subtotal.labels")
    )


def _is_title(line: str) -> bool:
    words = unaccented(line).split() if _TITLE.fullmatch(line) else []
    return 0 < len(words) < 5 and not words[0][0].islower()
