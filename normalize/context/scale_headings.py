"""Find the headings, such as "in thousands of euros", that scale the figures under them."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from sourcemark.normalize.context.column_periods import DATED, SHORT_YEAR, YEAR, follows_figure
from sourcemark.normalize.context.scale_lookalikes import Lookalike, lookalike_in_name, lookalikes
from sourcemark.normalize.lexicon.currencies import (
    MINOR,
)
from sourcemark.normalize.lexicon.folds import Index, as_index_words
from sourcemark.normalize.lexicon.heading_words import (
    WORDS_TOO,
    any_of,
    common_codes,
    common_money,
    names_currency,
    rarer_money,
    scale_powers,
    sure_alone,
)
from sourcemark.normalize.lexicon.languages import (
    LANGUAGES,
    in_any_language,
    meanings,
)
from sourcemark.normalize.lexicon.number_words import number_words
from sourcemark.normalize.lexicon.phrases import word_before

# Three zeros that continue no number, unless it is the 1 of "x 1.000".
_ZEROS = re.compile(r"000(?<![02-9]000)(?<![02-9][.,]000)(?<!\d1000)(?<!\d1[.,]000)")
_BEFORE = re.compile(r"(?<![a-z\d])(?P<word>[a-z]++|\d++)(?: ?[€$])?(?P<gap> \(|[\s-]*+)\Z")
_LONE_LETTER = re.compile(
    r"(?<![€$£])(?<!\br)[-'.][a-z](?![a-z€$£])|(?<![€$£a-z] )\([a-z]\)|\([bt]\)"
)
_FIGURE_AFTER = re.compile(
    rf"\.? ?-?(?!{DATED}|{SHORT_YEAR}|{YEAR}\s{{1,40}}{YEAR}"
    rf"|(?:(?:\d\d?\.? ?[a-z]+\.? |[\d.-]{{1,14}}[./])?{YEAR}(?:[e*¹²³]| \([a-z]+\))?\s+){{2}})\d"
)
_OF = r"(?:of |de |d' ?|di |van |von )"
# "Million Dollar Bakery": a heading would have the plural, or a code.
_IN_A_NAME = re.compile(r"[A-Z]\w{4,} [A-Z]\w{3,}(?<![sS]) (?!(?i:except))[A-Z]")
_OF_SOMETHING = re.compile(f" {_OF}")
_YEARS = re.compile(r"(?<![\d.,])(?:19|20)\d\d\b[^\n]{0,40}?\s(?:\d\d[./]\d\d[./])?(?:19|20)\d\d\b")
_LAST_WORD = re.compile(r"[a-z]+(?=[),\t]|\Z)")
_SHORT = re.compile(r"[a-z]{1,4}|[^\w\s]")
_WORD = re.compile(r"[a-z]+|\d+")
_BETWEEN_WORDS = re.compile(r"_|(?<=[a-z]{2})(?=[A-Z][a-z])")
_BRACKETED_LETTER = re.compile(r"\((?:K|M|MM|B)\)")
_ALONE = {"hundred": 2, "hundreds": 2}  # scales only in the forms that name them
_REACH = 100  # characters of a heading's line that may qualify it


class ScaleHeading(NamedTuple):
    """Words such as "in thousands of euros"."""

    start: int
    end: int
    power: int
    words: str
    sure: bool  # it is not "to the nearest thousand" or "in thousands of shares"
    has_currency: bool = False
    guessed: bool = False  # it only looks like a heading, so its currency is unknown too


@cache
def _cues() -> frozenset[bytes]:
    """Every heading holds one of these words or three zeros, which are quick to look for."""
    short = ("k", "t", "m", "b", "mn", "bn")
    glued = [word for s in short for code in common_codes() for word in (s + code, code + s)]
    return as_index_words([*scale_powers(), *glued, "hundred", "hundreds"])


@cache
def _heading() -> re.Pattern[str]:
    thousand = r"(?:(?:mil|miles de|milhares de|thousand|thousands of|lakh) )?"
    scale = thousand + any_of(scale_powers().keys() - {"t", "b", "cr", "crs", "grand"})
    safe = rf"(?:{thousand}{any_of(sure_alone())}|miles(?= de )|(?<=en )miles)"
    zeros = r"000(?:[.,']000)?(?:'?s)?"
    money, lead = common_money(), any_of(in_any_language("money", "headings"))
    opens, closes = r"(?:(?<=[(,:] )|(?<![^\t\n(]))", r"(?=,-|\.? *(?:[)\t\n]|, |\Z))"
    a_thousand = r"1[., ']?000(?:[., ']?000)?"
    forms = [
        r"(?:₹|rs\.?|inr) ?(?:in )?(?P<indian>crs?|(?<=in )hundreds?|'00s?)",
        rf"{lead}[ \n](?P<led>{safe})",  # in thousands
        rf"{any_of(in_any_language('money', 'rounded'))} (?P<rounded>{safe})",
        rf"(?:\( ?|(?<=[:, ] )|(?<![^\t\n]))(?P<alone>(?!k\b|mn\b){safe})"
        rf"(?=\.? *(?:[),\t\n]|\Z)|(?<!s) {_OF}|(?<=s) {_OF}(?!{money})"
        r"|(?<=s) of *[\t\n])",  # (millions)
        rf"(?:{lead} )?{money}(?:[ (']{{0,2}}| in |/(?!m+\b|k\b))(?:(?<=[€$£] )1 )?"
        rf"(?P<after>{scale}|'? ?{zeros}|(?<=\$)b)",  # $m, EUR '000
        rf"(?:{lead} )?(?P<before>t|b(?=[a-z]{{3}}\b)|{scale})"
        rf"\.? ?{_OF}?(?:u\.?s\.? )?{money}",  # k€, Mio. EUR
        rf"{opens}(?:(?:{lead}|\*) ){{0,2}}(?=[^\t\n]{{0,12}}{money})(?:{money} ?)?"
        rf"(?P<unit>{a_thousand})(?: ?{money})?{closes}",  # in CHF 1'000
        rf"(?:(?:in|en|x) ?(?:{money} ?)?|\((?=0|')|(?='))(?P<zeros>(?:1[., ]?|' ?)?{zeros})",
        rf"(?:{opens}|(?<=\d{{4}} )){any_of(filter(_SHORT.fullmatch, rarer_money()))}\.?[ ']"
        rf"(?P<rare>{safe}|{zeros}|(?<=')m(?:il)?){closes}",  # R'000, KRW billion
    ]
    return re.compile(rf"(?<![a-z0-9])(?:{'|'.join(forms)})(?![a-z0-9²³]|[.,]\d)")


def _find(page: Index) -> list[ScaleHeading]:
    """The headings that are understood, in order."""
    folded, found, done = page.folded, [], 0
    zeros = [cue.start() for cue in _ZEROS.finditer(folded)]
    zeros += [cue.start() for cue in re.finditer("'00(?!0)", folded)]
    for cue in sorted(page.offsets_of_any(page.words & _cues()) + zeros):
        if cue < done or not _may_head(folded, cue):
            continue
        near = _heading().search(folded, max(done, cue - 30), cue + 50)
        heading = near and near.start() <= cue and _heading().match(folded, near.start())
        if heading:
            done = heading.end()
            if not _states_amount(page, heading) and not _is_other_letter(page, heading):
                found.append(_described(page, heading))
    return found


@lru_cache(maxsize=8)
def scale_headings(page: Index) -> list[ScaleHeading]:
    """The scale headings on a page, in order, with those that only look like one."""
    found = _find(page)
    guessed = [_guessed(page, one) for one in lookalikes(page, [one.start for one in found])]
    ends = {one.end for one in guessed}
    return sorted([one for one in found if one.end not in ends] + guessed)


def _guessed(page: Index, found: Lookalike) -> ScaleHeading:
    words = " ".join(page.text[found.start : found.end].split())
    return ScaleHeading(*found, words, sure=False, guessed=True)


def _may_head(folded: str, cue: int) -> bool:
    """Pass over the commonest cues that are no heading: "5 million", "10-K", "(b)", "don't"."""
    if folded[cue] in "0'":
        return True
    return not (_LONE_LETTER.match(folded, max(0, cue - 1)) or follows_figure(folded, cue))


def _states_amount(page: Index, heading: re.Match[str]) -> bool:
    """Whether the words are part of one amount, as in "five million euros" or "k€ 500"."""
    folded, (start, end), form = page.folded, heading.span(), heading.lastgroup
    counted = follows_figure(folded, start)
    if form == "zeros":  # "paid in 1,000 instalments", "2 x 1000 ml"
        named = re.match(r" ?(?!eur|usd)[a-z%]", folded[end : end + 5])
        return heading[0][0] in "ixe" and (counted or bool(named))
    if form == "unit":
        return not _heads_columns(folded, heading)
    if form not in ("alone", "before", "after"):
        return False
    word, written = heading[form], heading[0]
    if form != "alone" and (counted or _FIGURE_AFTER.match(folded, end)):
        return True
    if form == "after":  # "euro mille", "€ 1 million"
        one = " 1 " in written and not written.startswith("x ")
        named = re.search(r"[a-z]{4} \w+\Z|[a-z] (?:mille|mila|lac|thou|mia|miles)\Z", written)
        return one or (word in WORDS_TOO and bool(named))
    spelled = heading.start(form) == start and (len(word) > 3 or word == "mil")
    return spelled and _is_in_sentence(page, start, end)


def _heads_columns(folded: str, heading: re.Match[str]) -> bool:
    """Whether "EUR 1,000" is a table's unit: it follows "in", or stands alone by the years."""
    start = folded.rfind("\n", 0, heading.start()) + 1
    line, _, below = folded[start : start + 4 * _REACH].partition("\n")
    rest = _YEARS.sub("", line.replace(heading[0], ""))
    if re.search(r"\b(?:in|en|em|x) ", heading[0]):
        return not follows_figure(folded, heading.start())
    if re.search(r"\d[.,]\d|[a-z]{7}", rest) or not line.lstrip(" \t(").startswith(heading[0]):
        return False
    above = folded[max(0, start - _REACH) : start].rstrip("\n").rpartition("\n")[2]
    below = below.partition("\n")[0]
    near = (above if line.count(heading[0]) > 1 else below, line)
    return any(_YEARS.search(words) and words.count(" ") < 9 for words in near)


def _is_in_sentence(page: Index, start: int, end: int) -> bool:
    """Whether a scale word goes on from the words before it, even on the line above."""
    before = _BEFORE.search(page.folded, max(0, start - _REACH), start)
    if not before or "\t" in before["gap"]:
        return False
    word, gap, small = before["word"], before["gap"], page.text[start].islower()
    if word.isdigit():
        return small or gap == " ("
    if any(number_words(language).knows(word) for language in LANGUAGES):
        return True
    if not small and names_currency(word):  # "Millions of yen Thousands of dollars"
        return False
    labels_a_cell = page.folded[end : end + 1] in ("\t", ":")
    return not labels_a_cell and "(" not in gap and (small or gap == " ")


def _is_other_letter(page: Index, heading: re.Match[str]) -> bool:
    """Whether a letter is no scale, as in "Price per m €", "Preis/t EUR" and "Mrs"."""
    form = heading.lastgroup
    if form == "rare":
        return page.text[heading.start()].islower()
    if form not in ("before", "after") or len(heading[form]) > 2:
        return False
    start, end = heading.span(form)
    if form == "after":
        currency = _WORD.findall(page.folded, heading.start(), start)
        return bool(currency) and page.folded[start - 1] not in "€$£¥₹" and len(currency[-1]) > 4
    currency = _WORD.findall(page.folded, end, heading.end())
    if currency and currency[-1] in ("rs", "rm", "kr"):
        return True
    word = word_before(page.folded, start)
    tonnes = page.text[start : start + 2] == "t "
    return tonnes or word == "/" or word in in_any_language("units", "per") - {"a", "an"}


def _described(page: Index, heading: re.Match[str]) -> ScaleHeading:
    (start, end), scale = heading.span(), heading[heading.lastgroup or 0]
    rest = page.folded[end : end + _REACH].partition("\n")[0]
    counted = _OF_SOMETHING.match(rest) and _LAST_WORD.search(rest)  # "of Korean won"
    rare = heading.lastgroup == "rare" or bool(counted and counted[0] in rarer_money())
    has_currency = rare or names_currency(heading[0] + rest[:30])
    in_name = heading.start("before") == start and _IN_A_NAME.match(page.text, start)
    of_something = not has_currency and _OF_SOMETHING.match(rest)
    power = scale.count("0") or sum(scale_powers().get(word, 0) for word in scale.split())
    sure = heading.lastgroup != "rounded" and not (in_name or of_something)
    if scale == "mil" and not (b"de" in page.words or re.search(r"r\$|reais|€|eur", heading[0])):
        power, sure = 0, False  # a million in English, and a thousand in Spanish
    words = page.text[start:end].replace("\n", " ")
    return ScaleHeading(start, end, power or _ALONE.get(scale, 0), words, sure, has_currency)


@lru_cache(maxsize=1024)
def scale_in_name(name: str, *, whole: bool) -> ScaleHeading | None:
    """The one scale that a label states. A `whole` cell or key may just end with it."""
    spaced = Index(_BETWEEN_WORDS.sub(" ", name))
    if found := _find(spaced):
        return found[0] if len({heading.power for heading in found}) == 1 else None
    if alike := lookalike_in_name(name):
        return _guessed(Index(name), alike)
    if letter := _BRACKETED_LETTER.search(name):
        return ScaleHeading(0, len(name), 0, letter[0], sure=False)
    *_, before, last = ["", "", *_WORD.findall(spaced.folded)]
    if not (whole or before == "in" or " " not in name.strip()):
        return None
    if before.isdigit() or before in in_any_language("units", "per") or before == "pour":
        return None
    if any(last == word for word, _ in meanings(LANGUAGES, "money", "minor") if word[3:]):
        return ScaleHeading(0, len(name), MINOR, name.strip(" :"), sure=True, has_currency=True)
    if last in sure_alone() and (before or name.strip() not in ("k", "K", "MN")):
        # "Vitamin K" and "Top million" may be anything.
        sure = not before or before == "in" or " " not in name.strip() or last.endswith("s")
        return ScaleHeading(0, len(name), scale_powers()[last], name.strip(" :"), sure)
    return None


def states_units(page: Index, start: int, end: int) -> bool:
    """Whether some words say what amounts are in: "in thousands", "all prices in US dollars"."""
    if any(start < heading.end and heading.start < end for heading in scale_headings(page)):
        return True
    return _in_currency().search(page.folded, start, end) is not None


@cache
def _in_currency() -> re.Pattern[str]:
    lead = any_of(in_any_language("money", "headings"))
    return re.compile(rf"(?<![a-z]){lead} (?:[a-z.]+ )?{common_money()}\)?\Z")
