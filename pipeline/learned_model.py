"""Giving the `learned` engine its model: by name when a run is asked for, whole when it works."""

from dataclasses import replace
from pathlib import Path

from sourcemark.domain.errors import ConfigError
from sourcemark.domain.spec import Spec
from sourcemark.extract.engines import Engine
from sourcemark.extract.engines.cascade import CascadeEngine
from sourcemark.extract.engines.learned import LearnedEngine, loaded
from sourcemark.extract.engines.learned.candidates import askable
from sourcemark.extract.engines.learned.model import VERSION
from sourcemark.ledger.database import Db, Ledger
from sourcemark.ledger.store import models
from sourcemark.pipeline.context import Observer
from sourcemark.pipeline.options import RunOptions

_TRAIN = "train one with `sourcemark learn`, or give another --engine"


def with_model(options: RunOptions, workspace: Path, spec: Spec, observer: Observer) -> RunOptions:
    """The options, naming the model in use for the spec if their engine needs one."""
    engine = options.make_engine()
    if not isinstance(engine.first if isinstance(engine, CascadeEngine) else engine, LearnedEngine):
        return options
    stored = None
    if workspace.is_dir():
        with Ledger(workspace) as ledger, ledger.reading() as db:
            stored = models.in_use(db, spec.name)
    if stored is None:
        raise ConfigError(
            f'{workspace} has no model in use for the spec "{spec.name}": none was trained, or it '
            f"was erased with a case that it learned from; {_TRAIN}"
        )
    model = loaded(stored.body)
    if model.version != VERSION:
        raise ConfigError(f"{stored.name} was trained by another version of Sourcemark; {_TRAIN}")
    current = {field.name for field in model.fields(spec)}
    if not current:
        raise ConfigError(f"every field that {stored.name} learned has changed since; {_TRAIN}")
    if changed := sorted(model.asked.keys() & {each.name for each in askable(spec)} - current):
        observer.warn(
            f"these fields have changed since {stored.name} was trained, so the rules answer them "
            f"until `sourcemark learn` is run again: {', '.join(changed)}"
        )
    return options.model_copy(update={"learned": stored.name})


def equipped(db: Db, engine: Engine) -> Engine:
    """The engine, with all that it needs to answer."""
    if isinstance(engine, CascadeEngine):
        return replace(engine, first=equipped(db, engine.first))
    if not isinstance(engine, LearnedEngine):
        return engine
    if (stored := models.get(db, engine.learned)) is None:
        raise ConfigError(f"{engine.name} was erased with a case that it learned from; {_TRAIN}")
    return replace(engine, body=stored.body)
