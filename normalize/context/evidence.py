"""Gather the values on a document's pages that show how it writes the rest."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import islice

from sourcemark.normalize.context.captions import says, scale_of, wording
from sourcemark.normalize.context.scale_headings import scale_headings
from sourcemark.normalize.lexicon.currencies import (
    Currency,
    listed_names,
    signs_and_codes,
    without_stray_word,
    wordlike,
)
from sourcemark.normalize.lexicon.folds import Index, as_index_words
from sourcemark.normalize.lexicon.languages import LANGUAGES, in_any_language, spellings, table
from sourcemark.normalize.lexicon.locales import Order
from sourcemark.normalize.lexicon.phrases import Phrases, word_before

# A whole chain of digits and marks, named for what it shows. Its first digit is matched apart,
# which lets the search skip straight to digits.
_TELLING = re.compile(
    r"""[0-9](?:
        (?: (?P<group>\d\d)
          | (?P<point>(?<!0)\d{0,2}+(?:(?:[,']\d\d\d?)*[,']\d{3}\.\d\d?(?:\d\d)?|(?:,\d{3}){2,}))
          | (?P<comma>(?<!0)\d{0,2}+(?:(?:\.\d{3})+,\d+|(?:\.\d{3}){2}|(?:\.\d{3})+\.000))
          | (?P<date>\d?(?P<mark>[./-])\d\d?(?P=mark)(?:19|20)?\d\d)
          | (?P<decimals>\d*+[.,]\d\d?|(?<=0)[.,]\d{3,}+)
        )(?!\d|[.,'/-]\d)
        | \d*+(?>(?:[.,'/-]\d++)*))""",
    re.VERBOSE,
)
_MEASURED = re.compile(r" ?(?:[€$£%]|(?:eur|euros?|usd|gbp|chf|kg)\b)")
_PRICED = ("$", "€", "£", "eur", "usd", "gbp", "chf")
_PRICE_BEFORE = re.compile(r"\d[.,]\d{2,3} ?\Z")
_PRICE_AFTER = re.compile(r" ?\d{1,9}[.,]\d\d")
_CLOCK = re.compile(r" ?(?:uhr|uur|h|[ap]\.?m)\b")
_SIGN = re.compile(r"[$£¥₠-₿฿֏؋৳៛]")
_KEY_LINE = re.compile(r"^[^\s:]+: ", re.MULTILINE)
_PATH_LINE = re.compile(r"^(?=[^\s:]*+: )[^\s:]*\w[.\[_][\w@]", re.MULTILINE)
_SAMPLE = 2000  # characters that show whether a page is a rendering of JSON or XML
_LOOKS = 200  # places at which each currency word is examined, on each page


class FigureEvidence:
    """What the dates and numbers of some pages show, added up."""

    def __init__(self) -> None:
        self.orders: set[Order] = set()
        self.sure_marks: set[str] = set()  # from 1,234.50 or 12.50 €
        self.likely_marks: Counter[str] = Counter()  # from a bare 12.50, which may be a clause
        self.groups: set[str] = set()

    def add(self, page: Index) -> None:
        for found in _TELLING.finditer(page.folded):
            if found.lastgroup == "point":
                self.sure_marks.add(".")
                self.groups.add("," if "," in found[0] else "'")
            elif found.lastgroup == "comma":
                self.sure_marks.add(",")
                self.groups.add(".")
            elif found.lastgroup == "decimals":
                self._add_decimals(page.folded, found)
            elif found.lastgroup == "date":
                self._add_date(page.folded, found)
            elif found.lastgroup == "group":
                self._add_group(page, found)

    def _add_group(self, page: Index, group: re.Match[str]) -> None:
        """Three digits after a space are a group if they are zeros, or the space is a fixed one."""
        start = group.start()
        spaced = start > 1 and page.folded[start - 1] == " " and page.folded[start - 2].isdigit()
        if spaced and (group[0] == "000" or page.text[start - 1] != " "):
            self.groups.add(" ")

    def _add_date(self, folded: str, date: re.Match[str]) -> None:
        start = date.start()
        first, second, _ = map(int, date[0].split(date["mark"]))
        if not 0 < min(first, second) <= 12 < max(first, second) <= 31:
            return
        before = folded[max(0, start - 2) : start]
        if before[-1:].isalpha() or (before[:1].isalpha() and before[1:] in ("-", "/", "_")):
            return  # part of a reference
        short = not date[0][-4:].isdigit()
        clause = short and date["mark"] == "." and len(date[0]) < len("04.13.10")
        if not (clause or (short and _is_numbered(folded, start))):
            self.orders.add("DMY" if first > 12 else "MDY")

    def _add_decimals(self, folded: str, number: re.Match[str]) -> None:
        start, end = number.span()
        mark = "." if "." in number[0] else ","
        if mark in self.sure_marks:
            return
        before = folded[max(0, start - 4) : start].rstrip()
        if _MEASURED.match(folded, end) or before.endswith(_PRICED):
            self.sure_marks.add(mark)
        elif number[0][-2] != mark or folded[end : end + 1] in ("\t", "\n", ""):
            opens_line = folded[start - 1 : start] in ("", "\n") and folded[end : end + 1] == " "
            numbering = opens_line or _CLOCK.match(folded, end) or _is_numbered(folded, start)
            if mark == "," or not numbering:
                self.likely_marks[mark] += 1


def _is_numbered(folded: str, start: int) -> bool:
    return word_before(folded, start) in in_any_language("references", "numbered")


def is_keyed(page: Index) -> bool:
    """Whether a page is a rendering of JSON or XML, with one `path: value` a line."""
    sample = page.folded[:_SAMPLE]
    lines = sample.count("\n")
    if sample.count(": ") < 0.8 * lines:
        return False
    return len(_KEY_LINE.findall(sample)) >= 0.8 * lines and bool(_PATH_LINE.search(sample))


@cache
def _frequent_words() -> dict[str, frozenset[bytes]]:
    return {name: as_index_words(spellings(table(name)["frequent"])) for name in LANGUAGES}


def language_of(pages: list[Index], *, needed: int) -> str | None:
    """The language that clearly leads in frequent words, with at least so many of them."""
    hits = {
        name: frozenset().union(*(frequent & page.words for page in pages))
        for name, frequent in _frequent_words().items()
    }
    best = max(hits, key=lambda name: len(hits[name]))
    ours = hits.pop(best)
    # Each rival is compared on the words that the two do not share.
    leads = all(len(ours - rival) > 1.5 * len(rival - ours) for rival in hits.values())
    return best if leads and len(ours) >= needed else None


@cache
def _currency_words() -> frozenset[bytes]:
    """The words that may be, or end, a currency's name."""
    written = {written for written, _ in signs_and_codes() + listed_names(LANGUAGES)}
    return as_index_words(written)


def currencies_named(
    page: Index, phrases: Phrases[Currency], local: str | None
) -> Iterator[tuple[Currency, bool]]:
    """Each currency that a page names, and whether only to give its rate. Lookalikes are none."""
    folded = page.folded
    for word in page.words & _currency_words():
        common = word.decode() in wordlike()
        for start in islice(page.offsets(word), _LOOKS):
            if common and not page.text[start : start + len(word)].isupper():
                continue
            if currency := _named_at(page, phrases, start, start + len(word), local):
                rated = says("exchange", folded[max(0, start - 32) : start].rpartition("\n")[2])
                yield currency, rated
                if currency.form != "name" and not rated:  # "dollars" may be Canadian the next time
                    break
    if "$" not in folded and folded.isascii():
        return
    seen = set()
    for sign in _SIGN.finditer(folded):
        start, end = sign.span()
        around = folded[max(0, start - 2) : end + 2]
        if around == around.upper():  # with no letters, as "US$" and "$ CA" have
            if sign[0] in seen:
                continue
            seen.add(sign[0])
        if currency := _named_at(page, phrases, start, end, local):
            yield currency, False


def presented_in(page: Index, phrases: Phrases[Currency]) -> set[str]:
    """The currencies that a page's scale headings name, or that it is said to be presented in."""
    clauses = set()
    for heading in scale_headings(page):
        line = page.text.rfind("\n", 0, heading.start) + 1
        clauses.add(scale_of(page, line, heading.end + 40, [heading]).clause)
    for lead in wording("presented").finditer(page.folded):
        clauses.add(page.text[lead.end() : lead.end() + 45].replace("\n", " "))
    found = (one for words in clauses for one, _ in currencies_named(Index(words), phrases, None))
    return {code for one in found if len(one.members) == 1 for code in one.members}


def _named_at(
    page: Index, phrases: Phrases[Currency], start: int, end: int, local: str | None
) -> Currency | None:
    folded = page.folded
    found = [f for f in (phrases.before(folded, end), phrases.after(folded, start)) if f]
    if not found:
        return None
    found = [without_stray_word(page, one) for one in found]
    currency, start, end = max(found, key=lambda f: (-len(f[0].members), f[2] - f[1]))
    before, after = folded[max(0, start - 3) : start].rstrip(), folded[end : end + 3].lstrip()
    beside_number = before[-1:].isdigit() or after[:1].isdigit()
    written = page.text[start:end]
    if currency.wordlike:
        price = _PRICE_BEFORE.search(folded, max(0, start - 6), start)
        shouted = page.text[max(0, start - 40) : end + 40].isupper()
        priced = bool(price or _PRICE_AFTER.match(folded, end))
        coded = currency.form == "code" and priced and not shouted
        meant = coded or (beside_number and local in currency.members)
    elif currency.form == "code":
        meant = currency.any_case or (beside_number and written[-3:].isupper())
    elif currency.form == "name":  # "pounds" and "livres" are as often weights and books
        meant = len(currency.members) == 1 or (beside_number and "GBP" not in currency.members)
    else:
        meant = beside_number or not written.isalpha() or (written.isupper() and "(" in before)
    return currency if meant else None
