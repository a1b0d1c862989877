"""Bank files, exports and printed statements give signed transactions that add up."""

import pytest

from sourcemark.extract.spec.load import load_spec
from sourcemark.ingest.read import read_bytes
from support.paper import pdf
from support.proving import answer, at, proved
from support.standards import by_rules, camt, content_of, mt940, ofx, values

DATES = "2026-01-02, 2026-01-03, 2026-01-04"


def read(file, name="a.csv", locale=None):
    return values(by_rules(content_of(file, name, locale), "bank_statement"))


def amounts(found):
    return found["transactions.amount"].replace(" EUR", "")


@pytest.mark.parametrize("write", [mt940, camt, ofx])
def test_bank_files_are_read_exactly(write):
    found = read(write(), "statement", "de_DE")
    assert found["account"] == "DE02120300000000202051"
    assert found["transactions.amount"] == "-30.5 EUR, 1000 EUR, -9.50 EUR"
    assert found["transactions.date"] == DATES
    assert found["transactions.party"].startswith("Ulme GmbH")
    assert found["transactions.reference"].startswith("Rent")
    assert found.get("opening_balance") == (None if write is ofx else "100 EUR")
    assert found["closing_balance"] == "1060.00 EUR"


def test_a_balance_with_no_currency_keeps_its_digits():
    assert read(mt940().replace("EUR1060", "1060"))["closing_balance"] == "1060.00 EUR"


@pytest.mark.parametrize(
    ("header", "rows", "expected"),
    [
        ("Details,Debit,Credit", "Shop,1.00,0.00|Swap,2.00,5.00", "-1.00, -2.00?, 5.00?"),
        ("Details,Debit,Credit", "Total,1.00,|Pay,,5.00|Total,1.00,5.00", "-1.00?, 5.00"),
        ("Details,Amount", "Shop,-1.00|Total debits,-1.00", "-1.00"),
        ("Status,Amount", "Completed,-1.00|Failed,-2.00", "-1.00"),
        ("Type,Amount", "Deposit,1.00|Interest,2.00", "1.00, 2.00?"),
        ("Type,Amount,Balance", "Deposit,5.00,5.00|Fee,2.00,3.00", "5.00, -2.00"),
        ("Direction,Amount", "OUT,1.00|IN,2.00", "-1.00, 2.00"),
        ("Text,Amount", "Fee,-1.00\nPending payments\nDate,Text,Amount|Rent,-2.00", "-1.00"),
        ("Text,Amount", "Fee,-1.00|Available balance,9.00", "-1.00"),
        ("Card member,Amount", "Kim,1.00|Kim,-2.00", "1.00?, -2.00?"),
        ("Card member,Amount", "Kim,1.00|Kim,-2.00|Kim,-4.00", "1.00?, -2.00?, -4.00?"),
        ("Currency,Amount (GBP)", "USD,-1.00|CHF,-2.00", "-1.00 GBP, -2.00 GBP"),
        ("Original currency,Amount", "USD,-1.00|USD,-2.00", "-1.00, -2.00"),
        ("Text,Amount", "Cafe,1.00|Bus,2.00", "1.00?, 2.00?"),
        ("Text,Amount", "Cafe,1.00|Bus,2.00|Paid,-9.00", "1.00?, 2.00?, -9.00?"),
        ("Counterparty,Amount", "Kim,1.00|Lee,2.00|Tax,-9.00", "1.00, 2.00, -9.00"),
        ("Text,Amount", "ATM,-1.00|Pay,5.00|Net,4.00|Bus,-2.00", "-1.00, 5.00, 4.00?, -2.00"),
        ("Text,Amount", "Cafe,1.00|Shop,-5.00", "1.00?, -5.00?"),
        ("Text,Amount", "Cafe,1.00|Payment - thank you,-5.00", "-1.00, 5.00"),
        ("Text,Amount", "Cafe,-1.00|Payment - thank you,5.00", "-1.00, 5.00"),
        ("Card no,Type,Amount", "7,Purchase,1.00|7,Credit,-5.00|7,Fee,2.00", "-1.00, 5.00, -2.00"),
        ("Counterparty,Type,Amount", "Kim,Sale,9.00|Kim,Refund,-5.00", "9.00, -5.00"),
        ("Text,Amount,Balance", "Purchase,1.00,9.00|Purchase,2.00,11.00", "1.00?, 2.00?"),
        ("Card no,Debit,Credit", "7,1.00,|7,,-5.00", "-1.00, 5.00"),
        ("Text,Debit,Credit", "Cafe,1.00,|Back,,-5.00", "-1.00, 5.00?"),
        ("Debit,Credit", "1.00,|4.00,|-2.00,", "-1.00, -4.00, 2.00"),
        ("Amount,D/C", "1.00,D|4.00,D|-2.00,D", "-1.00, -4.00, 2.00"),
        ("Text,Amount,Balance", "Start,9.00,9.00|Cafe,-2.00,7.00", "9.00?, -2.00"),
        ("Payee,Amount", "Kim,1.00|Visa payment thank you,-5.00", "1.00?, -5.00?"),
        ("Status,Debit", "Held,1.00|Held,2.00|Cleared,4.00", "-1.00?, -2.00?, -4.00"),
        ("Info,Debit", "Posted,1.00|Open,2.00", "-1.00, -2.00?"),
        ("Soll/Haben,Ref.10", "-1.00,a|-2.00,b", "-1.00, -2.00"),
        ("Amount,Shop,Town,Note,Receipt", "-1.00,Kim,Ely,,", "-1.00"),
        ("Debit,Lodged", "1.00,|,2.00", "-1.00, 2.00?"),
        ("Amount,Text", "-1.00,SHOP.COM/BILL|-2.00,INVOICE 12", "-1.00, -2.00"),
        ("Decline reason,Debit", ",1.00|Frozen,2.00", "-1.00, -2.00?"),
        ("Posted date,Debit", "2026-03-03,1.00|,2.00", "-1.00, -2.00?"),
        ("Debit", "1.00\nPending items|2.00\nPosted items|4.00", "-1.00, -2.00?, -4.00"),
        ("Debit", "1.00|2.00|3.00|4.00|5.00|9.00", "-1.00, -2.00, -3.00?, -4.00, -5.00, -9.00?"),
        ("Text,Debit,Credit", "Salary,,9.00|A,2.00,|B,7.00,", "9.00, -2.00, -7.00"),
        (
            "Amount",
            "-1.00|-2.00|-4.00|-8.00|-9.00|30.00|41.00|52.00|63.00|74.00",
            "-1.00, -2.00, -4.00, -8.00, -9.00, 30.00, 41.00, 52.00, 63.00, 74.00",
        ),
        ("Debit", "7.00|2.00|5.00", "-7.00?, -2.00, -5.00"),
        ("Debit,Credit", ",9.00|2.00,|7.00,", "9.00?, -2.00, -7.00?"),
        ("Text,Amount", "Cafe,-1.00|Pending - fuel,-5.00", "-1.00, -5.00?"),
        ("Status,Amount", "Booked,-1.00|Held,-2.00|Booked,-4.00", "-1.00, -2.00?, -4.00"),
        ("Amount,Billed", "-1.00,-1.00|-3.00,-2.50", "-1.00, -3.00?"),
        ("Amount,Balance", "-1.00,9.00|-2.00,|-3.00,4.00|-7.00,", "-1.00, -2.00, -3.00, -7.00?"),
        ("Amount,Balance", "-1.00,9.00|-2.00,1.00", "-1.00?, -2.00?"),
    ],
)
def test_only_booked_amounts_of_a_known_sign_and_currency_are_established(header, rows, expected):
    file = f"Date,{header}" + "".join(f"\n2026-03-02,{row}" for row in rows.split("|"))
    assert amounts(read(file)) == expected.replace("?", " (to_verify)")


@pytest.mark.parametrize(
    ("closing", "opening", "expected"),
    [("7.00", "10.00", "-3.00, -1.00?"), ("13.00", "10.00 (inferred)", "-3.00?, -1.00?")],
)
def test_only_rows_that_lead_from_balance_to_balance_are_established(closing, opening, expected):
    rows = f",Opening balance,10.00\n2026-03-02,Rent,-3.00\n,Closing balance,{closing}"
    found = read(f"Date,Text,Amount\n{rows}\n2026-04-02,Next month's fee,-1.00")
    assert amounts(found) == expected.replace("?", " (to_verify)")
    assert found["opening_balance"] == opening


@pytest.mark.parametrize("title", ["Extrato de conta corrente", "RELEVÉ N° 11", "Kontoauszug"])
def test_a_title_that_suppliers_use_too_may_be_a_bank_s(title):
    found = read(f"{title}\nData\tDescrição\tValor\n2026-03-02\tFatura 12\t-1.50", "a.txt")
    assert amounts(found) == "-1.50"


def test_a_sum_that_heads_a_section_is_no_row():
    rows = ",Opening balance,10.00\n,Cards,-3.00\n2026-03-02,A,-1.00\n2026-03-03,B,-2.00"
    assert amounts(read(f"Date,Text,Amount\n{rows}\n,Closing balance,7.00")) == "-1.00, -2.00"


def test_a_title_that_names_a_card_gives_no_side():
    rows = "Date,Text,Amount\n2026-03-02,Cafe,4.00\n2026-03-03,Shop,{}9.00"
    assert amounts(read("Credit card\n" + rows.format(""))) == "4.00 (to_verify), 9.00 (to_verify)"
    assert amounts(read("IBAN\nDebit account\n" + rows.format("-"))) == "4.00, -9.00"


def test_a_value_date_gives_way_to_any_other():
    found = read("Value date,Entry date,Amount\n2026-02-15,2026-02-14,-1.00")
    assert found["transactions.date"] == "2026-02-14"


def test_the_day_of_booking_comes_before_any_other():
    found = read("Transaction Date,Posted Date,Debit\n2026-02-14,2026-02-16,1.00\n2026-02-17,,2.00")
    assert found["transactions.date"] == "2026-02-16, 2026-02-17"


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("Cafe,-1.50,|Pay,20,", "-1.50?, 20?"),
        ("Cafe,-1.50,8.50|Pay,20.00,28.50", "-1.50?, 20.00?"),
        ("Cafe,1.50,|Pay,,20.00", "unverified, unverified"),
    ],
)
@pytest.mark.parametrize("header", ["", "Dato,Tekst,Beløb,Rest\n"])
def test_rows_under_no_known_header_are_never_lost_in_silence(header, rows, expected):
    file = header + "\n".join(f"2026-03-02,{row}" for row in rows.split("|"))
    assert amounts(read(file)) == expected.replace("?", " (to_verify)")


@pytest.mark.parametrize(("tag", "doubt"), [("CURRENCY", " (to_verify)"), ("ORIGCURRENCY", "")])
def test_an_ofx_amount_in_a_currency_of_its_own_is_doubted(tag, doubt):
    own = f"<MEMO>Rent<{tag}><CURRATE>1.1<CURSYM>USD</{tag}>"
    assert amounts(read(ofx().replace("<MEMO>Rent", own), "a.ofx")) == f"-30.5{doubt}, 1000, -9.50"


def test_pending_entries_are_no_transactions_even_if_there_are_no_others():
    found = read(camt().replace("BOOK", "PDNG"), "a.xml")
    assert found.keys().isdisjoint(["transactions.amount", "transactions.date"])
    assert found["closing_balance"] == "1060.00 EUR (to_verify)"


def test_one_lost_cent_among_many_rows_shows():
    pairs = ":61:260104C1,00NTRFa\r\n:61:260104D1,00NTRFb\r\n" * 10
    file = mt940().replace(":62F:C260104EUR1060,00", pairs + ":62F:C260104EUR1060,01")
    assert read(file)["closing_balance"] == "1060.01 EUR (to_verify)"


def test_a_damaged_bank_file_is_never_whole_and_never_logged(caplog):
    assert read_bytes(mt940().replace("260103C", "26x103C").encode(), "a.sta").partial
    assert read_bytes(mt940().rpartition(":62F")[0].encode(), "a.sta").partial
    assert read_bytes(ofx().replace("</STMTTRN>", "</BANKTRANLIST>", 1).encode(), "a.ofx").partial
    assert "cut short" in read_bytes(ofx()[:300].encode(), "a.ofx").error
    assert not caplog.records


EXPORTS = {
    "two columns": """Statement of account\n\nDate,Details,Paid out,Paid in,Balance
        2026-01-01,Opening balance,,,100.00\n2026-01-02,Total Energies,30.50,,69.50
        2026-01-03,Pay,,"1,000.00","1,069.50"\n2026-01-04,Fee,9.50,0.00,"1,060.00"
        ,Total,40.00,"1,000.00",""",
    "an indicator": """Buchungstag;Verwendungszweck;Umsatz;Soll/Haben\n2026-01-02;Miete;30,50;S
        2026-01-03;Lohn;1.000,00;H\n2026-01-04;Entgelt;9,50;S""",
    "an indicator first": """Datum;Naam;Af Bij;Bedrag (EUR)\n20260102;Huur;Af;30,50
        20260103;Loon;Bij;1000,00\n20260104;Kosten;Af;9,50""",
    "suffixes": """Date,Details,Amount\n2026-01-02,Rent,30.50 DR\n2026-01-03,Pay,1000.00 CR
        2026-01-04,Fee,9.50DR""",
    "letters": """Data;Histórico;Valor\n2026-01-02;Renda;30,50 D\n2026-01-03;Salário;1.000,00 C
        2026-01-04;Taxa;9,50 D""",
    "debits with a minus": """Date;Libellé;Débit euros;Crédit euros\n2026-01-02;Loyer;-30,50;
        2026-01-03;Paie;;1 000,00\n2026-01-04;Frais;-9,50;""",
    "only a balance": """Fecha;Concepto;Importe;Saldo\n;Saldo anterior;;100,00
        2026-01-02;Alquiler;30,50;69,50\n2026-01-03;Nómina;1.000,00;1.069,50
        2026-01-04;Comisión;9,50;1.060,00""",
    "a shop's name": """Date,Payee,Amount\n2026-01-02,New Balance Store,-30.50
        2026-01-03,Pay,1000.00\n2026-01-04,Fee,-9.50\n,Closing balance,1060.00\n,Limit,500.00""",
    "titled sections": """Withdrawals\nDate,Amount\n2026-01-02,30.50\nDeposits\nDate,Amount
        2026-01-03,1000.00\nOther debits\nDate,Amount\n2026-01-04,9.50
        Daily ending balance\nDate,Amount\n2026-01-04,1060.00""",
    "dare and avere": """Data;Descrizione;Dare;Avere\n2026-01-02;Affitto;30,50;
        2026-01-03;Stipendio;;1.000,00\n2026-01-04;Spese;9,50;""",
}


@pytest.mark.parametrize("file", EXPORTS.values(), ids=EXPORTS)
def test_an_export_gives_the_sign_however_it_is_shown(file):
    found = read(file)
    assert (amounts(found), found["transactions.date"]) == ("-30.50, 1000.00, -9.50", DATES)


def test_a_row_that_an_export_lost_shows_in_the_running_balance():
    file = "Date,Amount,Balance\n2026-01-09,-1.00,5.00\n2026-01-08,2.00,6.00\n2026-01-02,4.00,9.00"
    found = read(file)
    assert amounts(found) == "-1.00, 2.00 (to_verify), 4.00"
    assert found["closing_balance"] == "5.00 (inferred)"


def test_an_amount_that_cannot_be_read_leaves_a_gap_that_shows():
    found = read("Date,Debit,Credit\n2026-01-02,1.00,\n2026-01-03,#REF!,\n2026-01-04,,2.00")
    assert amounts(found) == "-1.00, unverified, 2.00"


def printed():
    def page(*rows):
        def draw(canvas):
            for index, row in enumerate(rows):
                for column, cell in enumerate(row.split("|")):
                    put = canvas.drawString if column < 2 else canvas.drawRightString
                    put((40, 120, 380, 460, 550)[column], 740 - 14 * index, cell)

        return draw

    header = "Date|Description|Paid out|Paid in|Balance"
    head = (
        "Bank statement",
        "Account number: 12345678",
        "Period: 1 to 31 January 2026",
        "",
        header,
    )
    first = ("1 Jan 2026|Balance brought forward|||100.00 DR", "2 Jan 2026|Card payment to")
    first += ("|Ulme GmbH|30.50||130.50 DR", "|Balance carried forward|||130.50 DR", "Page 1 of 2")
    second = ("|Balance brought forward|||130.50 DR", "3 Jan 2026|Pay||1,000.00", "|for December")
    second += ("|Fee|9.50||860.00", "|Balance carried forward|||860.00", "|Totals|40.00|1,000.00")
    return content_of(pdf(page(*head, *first), page(header, *second)))


def test_a_printed_statement_goes_on_over_pages_and_wrapped_lines():
    assert values(by_rules(printed(), "bank_statement")) == {
        "account": "12345678",
        "period_start": "2026-01-01",
        "period_end": "2026-01-31",
        "opening_balance": "-100.00",
        "closing_balance": "860.00",
        "transactions.date": "2026-01-02, 2026-01-03, 2026-01-03",
        "transactions.amount": "-30.50, 1000.00, -9.50",
        "transactions.reference": "Card payment to (inferred), Pay (inferred), Fee",
    }


def test_a_model_s_figure_takes_its_column_s_sign_and_a_dropped_row_shows():
    spec = load_spec("bank_statement")
    reply = answer(
        spec,
        opening_balance=[at("100.00")],
        closing_balance=[at("860.00", page=2)],
        transactions=[{"amount": [at("30.50")]}, {"amount": [at("9.50", page=2)]}],
    )
    found = values(proved(printed(), spec, reply))
    assert found["transactions.amount"] == "-30.50, -9.50"
    assert found["closing_balance"] == "860.00 (to_verify)"


@pytest.mark.parametrize("days", [("28 Dec", "2 Jan"), ("12/28", "01/02"), ("28.12.", "02.01.")])
def test_a_date_with_no_year_takes_it_from_the_period(days):
    table = "Date,Details,Amount\n{},Rent,-30.50\n{},Pay,20.00\n".format(*days)
    found = read(f"Period,15 December 2025 to 14 January 2026,\n{table}")
    assert found["transactions.date"] == "2025-12-28 (inferred), 2026-01-02 (inferred)"
    assert "transactions.date" not in read(table)
