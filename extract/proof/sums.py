"""Arithmetic that confirms or doubts a value: a field's `sum_of`."""

from collections import defaultdict
from dataclasses import replace
from decimal import Decimal

from sourcemark.domain.findings import Finding, doubted
from sourcemark.domain.spec import Field, Spec
from sourcemark.domain.values import measured
from sourcemark.extract.statements import is_balance

# An amount, and its currency or unit if it has one.
_Summand = tuple[Decimal, str | None]


def check_sums(spec: Spec, findings: list[Finding]) -> list[Finding]:
    """The findings, with each value that has a `sum_of` confirmed, doubted or left alone."""
    sums = {field.name: field for field in spec.fields if field.sum_of}
    if not sums:
        return findings
    by_field = defaultdict(list)
    for finding in findings:
        by_field[finding.field].append(finding)
    return [
        _checked(finding, sums[finding.field], by_field)
        if finding.field in sums and finding.status == "found"
        else finding
        for finding in findings
    ]


def _checked(finding: Finding, field: Field, by_field: dict[str, list[Finding]]) -> Finding:
    total = measured(finding.value)
    failed = []
    exact = is_balance(field)  # a bank rounds nothing, and slack for each row would hide a lost one
    for terms in field.sum_of:
        # A balance that has moved, with no transaction found, shows that all were missed.
        kept = (term for term in terms if not (exact and _has_no_rows(term, by_field)))
        figures = _figures(tuple(kept), by_field)
        if not figures or len({unit for _, unit in (total, *figures)} - {None}) > 1:
            continue
        formula = " + ".join(terms).replace("+ -", "- ")
        amounts = [amount for amount, _ in figures]
        totals = (total[0], -total[0]) if field.negative else (total[0],)
        if any(sum(amounts) == each if exact else _adds_up(amounts, each) for each in totals):
            return replace(finding, basis=f"{finding.basis} It equals {formula}.")
        failed.append(formula)
    return doubted(finding, f"it does not equal {' or '.join(failed)}") if failed else finding


def _has_no_rows(term: str, by_field: dict[str, list[Finding]]) -> bool:
    table, dot, _ = term.partition(".")
    return bool(dot) and [finding.status for finding in by_field[table]] == ["not_stated"]


def _figures(terms: tuple[str, ...], by_field: dict[str, list[Finding]]) -> list[_Summand]:
    """Every signed figure of a sum; none if a term is unknown or its table is not whole."""
    figures = []
    for term in terms:
        name = term.removeprefix("-")
        stated = [finding for finding in by_field[name] if finding.status != "not_stated"]
        table_gaps = by_field[name.partition(".")[0]] if "." in name else []
        if not stated or table_gaps or any(finding.status != "found" for finding in stated):
            return []
        for amount, unit in (measured(finding.value) for finding in stated):
            # Documents write what is taken off with a minus sign or without.
            figures.append((amount if name == term else -abs(amount), unit))
    return figures


def _adds_up(amounts: list[Decimal], total: Decimal) -> bool:
    """Each term with decimals may have been rounded by half of the last place written."""
    exponent = min(int(amount.as_tuple().exponent) for amount in (total, *amounts))
    slack = Decimal(len(amounts)).scaleb(exponent) / 2 if exponent < 0 else 0
    return abs(sum(amounts) - total) <= slack
