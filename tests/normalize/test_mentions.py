"""What holds for the mentions of any text."""

import random
import sys
from contextlib import suppress
from itertools import pairwise

import pytest

from sourcemark import normalize
from sourcemark.normalize import find_mentions, scanner
from sourcemark.normalize.common_forms import read_plain
from sourcemark.normalize.context.conventions import survey
from sourcemark.normalize.mentions import read_as, scan

WORDS = """
    1 2 03 12 31 250 000 2026 45000 1735689600 12.50 1.5 12,50 1,234.56 1.234,56 1.234
    2026-03-12 12/03/2026 March mars May Q1 week 10:30 EUR USD $ € £ kr RM dollars cents
    million thousands m k bn Mio. kg % h ft in to and of at Total No Tel Date minus one
    CR US A x e ½ ² ¹ ^ + - ( ) . , : / '
"""
PIECES = [*WORDS.split(), "12 March 2026"]
GAPS = [" ", " ", " ", " ", "", "\n", "\t", ". ", "  "]


@pytest.fixture(scope="module")
def jumbles():
    """Each text with its conventions and its mentions, and whether the shortcut read any."""
    draw, found, read = random.Random(0), [], []

    def watched(*arguments):
        read.append(read_plain(*arguments))
        return read[-1]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scanner, "read_plain", watched)
        for _ in range(3000):
            pieces = draw.choices(PIECES, k=draw.randint(2, 9))
            text = "".join(piece + draw.choice(GAPS) for piece in pieces)
            conventions = survey([text], draw.choice([None, "en_US", "fr_FR", "de_DE"]))
            read.clear()
            found.append((text, conventions, scan(text, conventions), any(read)))
    return found


@pytest.mark.parametrize(
    "text",
    [
        "+33 1 23 45 67 89",
        "(555) 123-4567",
        "01.23.45.67.89",
        "Tel 06-12-34-56-78",
        "FR76 3000 6000 0112 3456 7890 189 EUR",
        "Account 12345678 EUR",
        "RCS 552 100 554 EUR",
        "version 1.2.10",
        "v2.10.2024",
        "macOS 10.11.12",
        "192.168.10.12",
        "W1 2FT",
        "1012 KG Amsterdam",
        "75008 Paris",
        "sort code 12-03-26",
        "INV-2026-03-12",
        "PO 12-03-2026-001",
        "No. 2026/03",
        "Act 12/2019",
        "SKU AB-500ML",
        "KR87654321012",
        "Form 10-K",
        "https://example.org/2026/03/12/a?b=5m",
        "EUR/USD 1.0850",
    ],
)
def test_an_identifier_yields_no_mention(text):
    assert find_mentions(text) == []


def test_a_mention_spans_the_words_that_state_it():
    text = "Le 1er août 2026, un écart de (4,2 Md€)\tpour 12,5 m²."
    spans = [(m.kind, text[m.start : m.end]) for m in find_mentions(text, "fr_FR")]
    assert spans == [("date", "1er août 2026"), ("money", "(4,2 Md€)"), ("quantity", "12,5 m²")]


def test_mentions_never_overlap_or_cross_a_cell_and_have_a_value_or_candidates(jumbles):
    for text, _, mentions, _ in jumbles:
        assert all(one.end <= other.start for one, other in pairwise(mentions)), text
        for mention in mentions:
            assert "\t" not in text[mention.start : mention.end], text
            assert (mention.value is None) == (len(mention.candidates) > 1), text


def test_the_shortcut_for_plain_values_changes_no_reading(jumbles, monkeypatch):
    monkeypatch.setattr(scanner, "read_plain", lambda *_: None)
    taken = [each[:3] for each in jumbles if each[3]]
    assert len(taken) > 100
    for text, conventions, mentions in taken:
        assert scan(text, conventions) == mentions, text


def test_any_words_give_a_value_of_the_kind_asked_for_or_are_refused(jumbles):
    draw = random.Random(1)
    for text, conventions, mentions, _ in jumbles[:1000]:
        kind, start = (
            draw.choice(["date", "money", "quantity", "number"]),
            draw.randrange(len(text)),
        )
        mention = read_as(kind, text, start, min(len(text), start + 5), conventions, mentions)
        assert mention is None or mention.kind == kind, text
        with suppress(ValueError):
            assert type(getattr(normalize, f"parse_{kind}")(text[:start])).__name__.lower() == kind


def calls_to_read(text):
    """Count function calls, which unlike seconds do not depend on the machine's load."""
    calls = 0

    def count(*_):
        nonlocal calls
        calls += 1

    sys.setprofile(count)
    try:
        find_mentions(text)
    finally:
        sys.setprofile(None)
    return calls


@pytest.mark.parametrize(
    "unit",
    ["1 ", "123 ", "1,2.3-4/", "one hundred and ", "12 March ", "in thousands\n$1\t", "zwei"],
)
def test_work_grows_in_step_with_the_text(unit):
    find_mentions(unit * 10)
    assert calls_to_read(unit * 200) < 5 * calls_to_read(unit * 50)


@pytest.mark.parametrize("unit", ["9", "1,", "1.2,3-4/5'", "zwei", " "])
def test_a_very_long_run_that_states_nothing_yields_nothing(unit):
    assert find_mentions("€" + unit * (200_000 // len(unit))) == []


def test_a_parser_refuses_a_whole_document_and_says_what_to_use():
    with pytest.raises(ValueError, match="use find_mentions"):
        normalize.parse_money("1" * 2000)
