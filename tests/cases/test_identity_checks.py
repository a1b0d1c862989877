import json

import pytest

from sourcemark.testing import Reply
from support.clients import reports_of
from support.proving import reply

# A passport's title, another paper's, and the label of their dates.
LANGUAGES = {
    "en": ("PASSPORT", "Certificate of Insurance", "Expiry date"),
    "fr": ("Carte nationale d'identité", "Attestation d'assurance", "Date d'expiration"),
    "de": ("REISEPASS", "Betriebshaftpflichtversicherung", "Gültig bis"),
    "es": ("Pasaporte", "Póliza de seguro", "Fecha de caducidad"),
    "it": ("Carta d'identità", "Patente di guida", "Data di scadenza"),
    "nl": ("Paspoort", "Verzekeringsbewijs", "Geldig tot"),
    "pt": ("Cartão de Cidadão", "Apólice de seguro", "Data de validade"),
}
PAST, FUTURE = "2020-01-31", "2090-01-31"


def paper(title, day, label="Expiry date"):
    return f"{title}\nNo. X{day[:4]}77\n{label}: {day}\n"


def outcomes(desk, cases, check="id-in-date", **options):
    """Each case's outcome. A case's later files were published later."""
    for case, texts in cases.items():
        for number, text in enumerate(texts):
            path = desk.write(f"inbox/{case}/{number}.txt", text)
            desk.write(f"{path}.meta.json", json.dumps({"published": f"202{number}-01-01"}))
    desk.run(spec="kyc", **options)
    checks = {case: report["checks"] for case, report in reports_of(desk, cases).items()}
    return {
        case: next(e["outcome"] for e in own if e["id"] == check) for case, own in checks.items()
    }


def test_only_an_identity_paper_is_one_in_each_language(desk):
    cases = {}
    for language, (passport, other, label) in LANGUAGES.items():
        cases[f"{language}-fail"] = [paper(passport, PAST, label), paper(other, FUTURE, label)]
        cases[f"{language}-pass"] = [paper(passport, FUTURE, label), paper(other, PAST, label)]
    assert outcomes(desk, cases) == {case: case[3:] for case in cases}


@pytest.mark.parametrize("engine", ["rules", "direct"])
def test_no_other_paper_makes_a_pass(desk, server, engine):
    def respond(call):
        day = FUTURE if FUTURE in call.text else PAST
        pointer = {"page": 1, "quote": f"Expiry date: {day}", "value": day}
        names = "legal_name registration_number incorporation_date status financial_year revenue"
        silent = {name: [] for name in [*names.split(), "beneficial_owner"]}
        return Reply(reply(**silent, id_expiry_date=[pointer]))

    server.respond = respond
    travel = "Travel insurance\nPassport number: 533401372\nProof of identity is required"
    cases = {
        "unknown-insurance": [paper("Certificate of Insurance", FUTURE)],
        "unknown-travel": [paper(travel, FUTURE)],
        "unknown-unlisted": [paper("Climbing wall pass\nPassport no. 5334013", FUTURE)],
        "unknown-untitled": [paper("", PAST), paper("Passport", FUTURE)],
        "unknown-one-file": [paper("Passport\nBo", FUTURE) + paper("Passport\nAda", PAST)],
        "pass-issued": [paper("Passport\nDate of issue: 2020-01-31", FUTURE)],
        "fail-two-people": [paper("Passport\nAda Ash", PAST), paper("Passport\nBo Birch", FUTURE)],
        "pass-two-people": [
            paper("Passport\nAda Ash", FUTURE),
            paper("Passport\nBo Birch", FUTURE),
        ],
        "pass-unlisted": [paper("Passport", FUTURE), paper("Climbing wall pass", FUTURE)],
    }
    assert outcomes(desk, cases, engine=engine) == {case: case.partition("-")[0] for case in cases}


def test_another_companys_entry_does_not_overrule_the_clients(desk):
    closed = "Company name: Acme Ltd\nStatus: dissolved\n"
    cases = {
        "unknown": [closed, "Company name: Other Ltd\nStatus: active\n"],
        "pass": [closed, "Company name: Acme Ltd\nStatus: active\n"],
    }
    assert outcomes(desk, cases, "still-active") == {case: case for case in cases}
