"""A value that is too long for a spreadsheet's cell is still exported whole."""

import json

import openpyxl

SPEC = '[fields.lines]\ntype = "table"\n[fields.lines.columns.item]\ntype = "text"\n'


def test_a_table_too_long_for_a_cell_is_written_on_a_sheet_of_its_own(desk):
    items = [f"Pallet {number} in {'the north bay ' * 6}store" for number in range(400)]
    desk.write("spec.toml", SPEC + '[fields.lines.columns.amount]\ntype = "money"\n')
    desk.write("inbox/acme/a.csv", "\n".join(["Item,Amount", *(f"{i},5.00" for i in items)]))
    desk.run()
    desk.cli("export", "--wide", "--out", "out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    pieces = [piece for (piece,) in book["long text"].values]
    assert [row["item"] for row in json.loads("".join(pieces))] == items
    pointer = f"[too long for a cell: see 'long text'!A1:A{len(pieces)}]"
    assert pointer in list(book["findings"].values)[1]
