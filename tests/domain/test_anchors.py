from sourcemark.domain.anchors import Rows
from sourcemark.domain.findings import Citation, Finding

TEXT = "1 May 2026\nRent 700\nFood 50\nFood 50\n"


def rows(*lines, shift=0):
    """Each line is a cell's words for each column, and then where in the text to look for them."""
    found = {}
    for number, (cells, after) in enumerate(lines, 1):
        for column, words in cells.items():
            start = TEXT.index(words, after * (column != "date")) + shift
            cited = Citation(1, start, start + len(words), words)
            cell = Finding(f"lines.{column}", "found", number, citation=cited)
            found[f"source-{number}{column}{start}"] = cell
    return found


def followed(before, place, after, *, same_text=True):
    """The number of the row in which a decision on the cell at `place` ends up."""
    cell = list(before.values())[place]
    found = Rows(after).find(cell.field, Rows(before).anchor(cell, None), same_text=same_text)
    return found and after[found].row


RENT = ({"item": "Rent", "amount": "700"}, 0)
FOOD = ({"item": "Food", "amount": "50"}, 0)
FOOD_AGAIN = ({"item": "Food", "amount": "50"}, TEXT.rindex("Food"))


def test_rows_with_the_same_words_are_told_apart_by_their_places():
    before = rows(FOOD, FOOD_AGAIN)
    assert followed(before, 3, rows(FOOD_AGAIN, RENT, FOOD)) == 1
    assert followed(before, 3, rows(RENT, FOOD)) is None


def test_a_date_that_every_row_cites_ties_a_decision_to_none():
    rent, food = (({"date": "1 May 2026", "amount": each}, 0) for each in ("700", "50"))
    assert followed(rows(rent, food), 1, rows(food)) is None
    assert followed(rows(rent, food), 1, rows(food, rent)) == 2


def test_once_a_newer_reader_moves_the_text_only_distinct_words_find_a_row():
    before, after = rows(RENT, FOOD), rows(FOOD, FOOD_AGAIN, RENT, shift=9)
    assert followed(before, 1, after, same_text=False) == 3
    assert followed(before, 3, after, same_text=False) is None
