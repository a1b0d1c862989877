"""Gather what a document shows of its language, day order, decimal mark and currency."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Generic, NamedTuple, TypeVar

from sourcemark.normalize.currencies import Currency, codes, currency_phrases
from sourcemark.normalize.folding import fold_page, letters_of
from sourcemark.normalize.headings import scale_headings
from sourcemark.normalize.languages import LANGUAGES, meanings, spellings, table
from sourcemark.normalize.lexicon import lexicon_for
from sourcemark.normalize.locales import Customs, Order, check_locale, customs_of
from sourcemark.normalize.values import Basis

__all__ = ["Conventions", "check_locale", "survey"]

T = TypeVar("T")

_CHAIN = re.compile(r"[0-9][0-9.,'/-]*+")
_NUMERIC_DATE = re.compile(r"(\d\d?)([./-])(\d\d?)\2((?:19|20)?\d\d)")
_POINT_DECIMAL = re.compile(r"[1-9]\d{0,2}(?:(?:[,']\d\d\d?)*[,']\d{3}\.\d+|(?:,\d{3}){2,})")
_COMMA_DECIMAL = re.compile(r"[1-9]\d{0,2}(?:(?:\.\d{3})+,\d+|(?:\.\d{3}){2}|(?:\.\d{3})+\.000)")
_DECIMALS = re.compile(r"(?:\d+([.,])\d\d?|0([.,])\d{3,})")
_MEASURED = re.compile(r" ?(?:[€$£%]|(?:eur|euros?|usd|gbp|chf|kg)\b)")
_CLOCK = re.compile(r" ?(?:uhr|uur|h|[ap]\.?m)\b")
_SIGN = re.compile(r"[$£¥₠-₿฿]")
_KEY_LINE = re.compile(r"^[^\s:]+: ", re.MULTILINE)
_PATH_LINE = re.compile(r"^(?=[^\s:]*+: )[^\s:]*\w[.\[_][\w@]", re.MULTILINE)
_SAMPLE = 2000  # characters that show whether a page is a rendering of JSON or XML
_LOOKS = 20  # places at which each currency word is examined, on each page


class Settled(NamedTuple, Generic[T]):
    """A convention and what settled it, or None and why nothing does."""

    value: T | None
    basis: Basis
    why: str


@dataclass(frozen=True, slots=True)
class Conventions:
    """How one document writes its values."""

    locale: str | None
    language: str | None
    order: Settled[Order]
    decimal: Settled[str]
    currency: str | None = None  # the one currency that the document names
    named: frozenset[str] = frozenset()  # every currency that it names
    groups: frozenset[str] = frozenset()  # the marks with which it is seen to group thousands
    keyed: bool = False  # a rendering of JSON or XML, one `path: value` a line
    scale_heading: str | None = None  # its first heading such as "in thousands"

    @property
    def customs(self) -> Customs | None:
        return customs_of(self.locale) if self.locale else None

    def resolve(self, currency: Currency) -> tuple[str | None, Basis]:
        """The currency that a sign or name means here, if just one."""
        return _resolve(currency, self.named, self.customs)


def survey(pages: Sequence[str], locale: str | None) -> Conventions:
    """Read a document once for the evidence that settles its ambiguous values."""
    locale = None if locale is None else check_locale(locale)
    customs = customs_of(locale) if locale else None
    evidence = _Evidence()
    for page in pages:
        evidence.add(page, locale)
    language = _language(evidence.words, customs)
    named = frozenset(
        c for sign in evidence.currencies if len(sign.members) == 1 for c in sign.members
    )
    meant = {_resolve(sign, named, customs)[0] for sign in evidence.currencies}
    currency = meant.pop() if len(meant) == 1 else None
    spoken = customs_of(language) if language in LANGUAGES and language else None
    sure_of_marks = (
        spoken and table(spoken.language).get("marks_need_currency", currency) == currency
    )
    marks = evidence.sure_marks or evidence.likely_marks
    if not evidence.sure_marks and customs and evidence.marks_in_numbering(customs.decimal):
        marks = Counter([customs.decimal])
    return Conventions(
        locale,
        language,
        _settle(
            "day order", evidence.orders, locale, customs and customs.order, spoken and spoken.order
        ),
        _settle(
            "decimal mark",
            set(marks),
            locale,
            customs and customs.decimal,
            spoken.decimal if spoken and sure_of_marks else None,
            weak=not evidence.sure_marks,
        ),
        currency,
        named,
        frozenset(evidence.groups),
        evidence.keyed,
        evidence.scale_heading,
    )


def _settle(
    what: str,
    seen: set[T],
    locale: str | None,
    given: T | None,
    spoken: T | None,
    *,
    weak: bool = False,
) -> Settled[T]:
    if given == "YMD" and len(seen) == 1:
        given = None  # such a locale says nothing of a date that ends with its year
    if given is not None:
        if seen - {given}:
            return Settled(None, "form", f"the document contradicts the {what} of {locale}")
        return Settled(given, "locale", f"{what} from the locale {locale}")
    if len(seen) > 1 or (weak and spoken is not None and seen - {spoken}):
        return Settled(None, "form", f"the document uses more than one {what}")
    if seen:
        return Settled(next(iter(seen)), "document", f"{what} from the document's other values")
    if spoken is not None:
        return Settled(spoken, "language", f"{what} from the document's language")
    return Settled(None, "form", f"nothing settles the {what}; give a locale")


def _resolve(
    currency: Currency, named: frozenset[str], customs: Customs | None
) -> tuple[str | None, Basis]:
    if len(currency.members) == 1:
        return currency.usual, "form"
    in_document = currency.members & named
    local = currency.members & {customs.currency} if customs else frozenset()
    if len(in_document | local) == 1:
        return next(iter(in_document | local)), "document" if in_document else "locale"
    return None if in_document else currency.usual, "form"


@cache
def _frequent_words() -> dict[str, frozenset[bytes]]:
    return {
        name: frozenset(word.encode() for word in spellings(table(name)["frequent"]) if word[1:])
        for name in LANGUAGES
    }


def _language(words: set[bytes], customs: Customs | None) -> str | None:
    """The language that clearly leads in frequent words, or else the locale's."""
    hits = {name: frequent & words for name, frequent in _frequent_words().items()}
    best = max(hits, key=lambda name: len(hits[name]))
    # Each rival is compared on the words that the two do not share.
    needed = 4 if customs else 2
    if len(hits[best]) >= needed and all(
        len(hits[best] - rival) > 1.5 * len(rival - hits[best])
        for name, rival in hits.items()
        if name != best
    ):
        return best
    return customs.language if customs else None


@cache
def _currency_words() -> frozenset[bytes]:
    """The words that may be, or end, a currency's name."""
    data = table("currencies")
    listed = [
        w
        for choices in (*data["signs"].values(), *data["names"].values())
        for w in spellings(choices)
    ]
    listed += [name for name, _ in meanings(LANGUAGES, "money", "names")]
    listed += [code.lower() for code in codes()]
    listed += [prefix + code.lower() for prefix in "ktm" for code in data["major"].split()]
    return frozenset(word.encode() for word in listed if word.isalpha())


@cache
def _wordlike_words() -> frozenset[bytes]:
    return frozenset(table("currencies")["wordlike"].lower().encode().split())


class _Evidence:
    """What the pages show, added up."""

    def __init__(self) -> None:
        self.words: set[bytes] = set()
        self.orders: set[Order] = set()
        self.sure_marks: Counter[str] = Counter()  # from 1,234.50 or 12.50 €
        self.likely_marks: Counter[str] = Counter()  # from a bare 12.50, which may be a clause
        self.groups: set[str] = set()
        self.currencies: set[Currency] = set()
        self.keyed = False
        self.scale_heading: str | None = None

    def marks_in_numbering(self, decimal: str) -> bool:
        """Whether the bare decimals that go against the locale are too few to be amounts."""
        return self.likely_marks[decimal] >= 0.8 * self.likely_marks.total() > 0

    def add(self, page: str, locale: str | None) -> None:
        folded = fold_page(page)
        letters = letters_of(folded)
        words = set(letters.split())
        self.words |= words
        self._add_numbers(page, folded)
        self.currencies.update(_currencies(page, folded, letters, words, locale))
        sample = folded[:_SAMPLE]
        if ": " in sample and _PATH_LINE.search(sample):
            self.keyed |= len(_KEY_LINE.findall(sample)) >= 0.8 * sample.count("\n")
        if self.scale_heading is None and (found := scale_headings(page)):
            self.scale_heading = found[0].words

    def _add_numbers(self, page: str, folded: str) -> None:
        for found in _CHAIN.finditer(folded):
            chain, start = found[0].rstrip(".,'/-"), found.start()
            if chain.isdigit():
                if len(chain) == 3 and start > 1 and folded[start - 1] == " ":
                    grouped = chain == "000" or page[start - 1] != " "
                    if grouped and folded[start - 2].isdigit():
                        self.groups.add(" ")
            elif date := _NUMERIC_DATE.fullmatch(chain):
                self._add_date(folded, start, date)
            elif _POINT_DECIMAL.fullmatch(chain):
                self.sure_marks["."] += 1
                self.groups.add("," if "," in chain else "'")
            elif _COMMA_DECIMAL.fullmatch(chain):
                self.sure_marks[","] += 1
                self.groups.add(".")
            elif decimals := _DECIMALS.fullmatch(chain):
                self._add_decimals(folded, start, chain, decimals[1] or decimals[2])

    def _add_date(self, folded: str, start: int, date: re.Match[str]) -> None:
        first, second = int(date[1]), int(date[3])
        if not 0 < min(first, second) <= 12 < max(first, second) <= 31:
            return
        if (
            len(date[4]) == 2
            and (
                (date[2] == "." and len(date[0]) < 8)  # the clause 4.13.10
                or folded[start - 1 : start].isalpha()
                or lexicon_for(None).references.before(folded, start)
            )
        ):
            return
        self.orders.add("DMY" if first > 12 else "MDY")

    def _add_decimals(self, folded: str, start: int, chain: str, mark: str) -> None:
        end = start + len(chain)
        before = folded[max(0, start - 4) : start].rstrip()
        if _MEASURED.match(folded, end) or before.endswith(("$", "€", "£", "eur", "usd", "chf")):
            self.sure_marks[mark] += 1
        elif chain[-2] != mark or folded[end : end + 1] in ("\t", "\n", ""):
            opens_line = folded[start - 1 : start] in ("", "\n") and folded[end : end + 1] == " "
            numbering = mark == "." and (
                opens_line
                or before.endswith("§")
                or _CLOCK.match(folded, end)
                or lexicon_for(None).references.before(folded, start)
            )
            if not numbering:
                self.likely_marks[mark] += 1


def _currencies(
    page: str, folded: str, letters: bytes, words: set[bytes], locale: str | None
) -> Iterator[Currency]:
    """The currencies that a page names, leaving out words that only look like one."""
    spans = (
        [sign.span() for sign in _SIGN.finditer(folded)]
        if "$" in page or not page.isascii()
        else []
    )
    wordlike = _wordlike_words() - {(locale and customs_of(locale).currency or "").lower().encode()}
    for word in (words & _currency_words()) - wordlike:
        start = -1
        for _ in range(_LOOKS):
            if (start := letters.find(b" %b " % word, start + 1)) < 0:
                break
            spans.append((start, start + len(word)))
    phrases = currency_phrases(LANGUAGES, locale)
    for start, end in spans:
        found = [f for f in (phrases.before(folded, end), phrases.after(folded, start)) if f]
        if not found:
            continue
        currency, start, end = max(found, key=lambda f: (-len(f[0].members), f[2] - f[1]))
        before, after = folded[max(0, start - 3) : start].rstrip(), folded[end : end + 3].lstrip()
        beside_number = before[-1:].isdigit() or after[:1].isdigit()
        written = page[start:end]
        if currency.wordlike:
            if locale and beside_number and customs_of(locale).currency in currency.members:
                yield currency
        elif currency.form == "code":
            if currency.any_case or (beside_number and written[-3:].isupper()):
                yield currency
        elif currency.form == "name":
            # "Pounds" and "livres" are as often weights and books.
            if len(currency.members) == 1 or (beside_number and "GBP" not in currency.members):
                yield currency
        elif beside_number or not written.isalpha() or (written.isupper() and before[-1:] == "("):
            yield currency
