"""`read` shows what the boundary sees."""

from email.message import EmailMessage


def test_read_gives_pages_mentions_and_attachments_with_metadata_apart(desk):
    mail = EmailMessage()
    mail["Subject"], mail["Date"] = "Facture", "Thu, 12 Mar 2026 10:00:00 +0100"
    mail.set_content("Échéance : 03/04/2026")
    mail.add_attachment("Total : 4,2 Md€\nPoids : 1,5 t\n", filename="détail.txt")
    seen = desk.json("read", desk.write("mail.eml", bytes(mail)), "--locale", "fr_FR")
    assert seen["metadata"]["subject"] == "Facture"
    assert "2026-04-03" in [each["value"] for each in seen["mentions"]]
    [attached] = seen["attachments"]
    assert attached.keys() == seen.keys()
    assert [(each["kind"], each["text"]) for each in attached["mentions"]] == [
        ("money", "4,2 Md€"),
        ("quantity", "1,5 t"),
    ]
    assert not desk.workspace.exists()


def test_an_unreadable_file_says_why(desk):
    result = desk.cli("read", desk.write("empty.pdf", b""))
    assert result.exit_code == 3
    assert "empty" in result.stdout + result.stderr
