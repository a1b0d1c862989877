"""What a Dask worker does with a chunk, and what Prefect may be told."""

import pickle

import pytest

from sourcemark.domain.errors import ConfigError
from sourcemark.flows import forms, redact
from sourcemark.flows.dask.chunks import Chunk, WorkerRequirements, release, work_on
from sourcemark.ingest.workers import Lost
from support.mishaps import act


def outcome(items, needs=None):
    chunk = Chunk(needs or WorkerRequirements(release(), (), None), act, items)
    return pickle.loads(work_on(pickle.dumps(chunk)))[0]


def test_an_item_that_crashes_its_reader_costs_that_item_alone():
    first, crashed, last = outcome(["one", "crash", "three"])
    assert (first, type(crashed), last) == ("one", Lost, "three")


def test_an_exception_is_carried_back_and_not_raised_where_prefect_would_store_it():
    assert isinstance(outcome(["raise"]), KeyError)


def test_a_worker_that_differs_from_the_coordinator_does_no_work(tmp_path):
    witness = tmp_path / "witness"
    witness.write_text("another machine's")
    for needs, complaint in [
        (WorkerRequirements("0.0.1", (), None), "install the same release"),
        (WorkerRequirements(release(), (str(tmp_path / "inbox"),), None), "cannot read"),
        (
            WorkerRequirements(release(), (), (witness, "the coordinator's")),
            "does not share the workspace",
        ),
    ]:
        error = outcome(["one"], needs)
        assert isinstance(error, ConfigError)
        assert complaint in str(error)


def test_a_fault_is_told_by_its_kind_and_place_alone():
    with pytest.raises(ValueError, match="Zanzibar") as raised:
        int("Zanzibar")
    told = redact.of_error(raised.value)
    assert "ValueError at test_chunks.py" in told
    assert "Zanzibar" not in told


@pytest.mark.parametrize(
    ("reason", "told"),
    [
        ("it expired in its batch", "it expired in its batch"),
        ("invalid_request_error: cannot parse\nZanzibar", "invalid_request_error"),
        ('the attachment "Zanzibar.pdf" was not read', "the attachment"),
    ],
)
def test_a_reason_is_cut_before_anything_that_a_document_could_have_said(reason, told, monkeypatch):
    monkeypatch.setattr(forms, "current", dict)  # which would import Prefect
    entry = dict.fromkeys(("custom_id", "source", "category", "attempts", "retryable", "new"))
    assert redact.of_missing(entry | {"reason": reason}, hide_paths=False)["reason"] == told
