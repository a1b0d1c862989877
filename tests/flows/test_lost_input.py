"""What Prefect shows of a lost folder, and of a rerun that came to nothing."""

import pytest

import sourcemark
from sourcemark.testing import Error
from support.desk import bill

pytestmark = pytest.mark.xdist_group("prefect")


def test_a_night_is_red_until_a_removal_is_confirmed_and_so_is_a_rerun_with_no_reply(served):
    lost, _ = (served.desk.write(served.inbox / f"c{n}/bill.txt", bill(n)) for n in (41, 42))
    workspace, spec = served.desk.workspace, served.desk.folder / "spec.toml"
    sourcemark.run(served.inbox, spec, workspace=workspace, workers=1)
    lost.unlink()

    night = served.trigger("nightly")
    assert served.ending(night)["name"] == "Partial"
    [missing] = served.artifacts(night)["missing"]
    assert "confirm_removal" in missing["reason"]
    confirmed = served.trigger("nightly", confirm_removal=[missing["source"]])
    assert served.ending(confirmed)["name"] == "Completed"

    served.model.respond = lambda call: Error()
    rerun = served.trigger("rerun", custom_id=served.model.calls[-1].custom_id)
    assert served.ending(rerun)["name"] == "Partial"
