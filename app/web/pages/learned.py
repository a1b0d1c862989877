"""Training the learned engine again, and putting a model to use."""

from typing import Annotated

from fastapi import APIRouter, Form
from fastapi.responses import HTMLResponse, RedirectResponse

from sourcemark.ledger.store import models, runs
from sourcemark.web.visit import Visit

router = APIRouter()


@router.get("/learning")
def show(visit: Visit) -> HTMLResponse:
    spec = runs.spec_of(visit.db, visit.run)
    training = visit.site.trainings.latest.get(spec.name)
    running = bool(training and training.running)
    with visit.site.ledger.reading() as db:  # after that, or a model just stored could be missed
        model = models.in_use(db, spec.name)
    return visit.page("learning.html", spec=spec, training=training, running=running, model=model)


@router.post("/learning")
def train(visit: Visit, from_findings: Annotated[bool, Form()] = False) -> RedirectResponse:
    visit.site.trainings.start(runs.spec_of(visit.db, visit.run), from_findings=from_findings)
    return RedirectResponse(visit.to("/learning"), 303)


@router.post("/learning/use")
def use(visit: Visit, model: Annotated[str, Form()]) -> RedirectResponse:
    from sourcemark.pipeline.operations.accuracy.learn import put_to_use

    put_to_use(visit.site.ledger, model)
    return RedirectResponse(visit.to("/learning"), 303)
