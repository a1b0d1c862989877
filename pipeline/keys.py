"""The hashes by which a run finds the earlier work that it can reuse or carry on."""

from collections.abc import Iterable
from dataclasses import replace

from sourcemark.domain.keys import digest
from sourcemark.domain.spec import Spec
from sourcemark.extract.engines import Engine, rules
from sourcemark.extract.proof.version import PROVER
from sourcemark.pipeline.options import RunOptions


def work_key(engine: Engine, spec: Spec) -> str:
    """All that a job's final proof depends on, beside its reading and locale."""
    # Only what is read after the proof is left out, so a new key of the spec counts by itself.
    fields = tuple(replace(each, scope="document", prefer=None) for each in spec.fields)
    read = replace(
        spec,
        name=spec.kind,
        fields=fields,
        checks=(),
        requires=(),
        verdict=None,
        second_approval=(),
    )
    unasked = () if spec.for_engines is spec else (rules.VERSION,)
    return digest(read.version, PROVER, engine.key(spec), *unasked)


def series_of(paths: Iterable[str], spec_name: str) -> str:
    """What the runs over the same absolute paths, under a spec of the same name, have in common."""
    return digest(sorted(paths), spec_name)


def intent_of(options: RunOptions, spec: Spec) -> str:
    """What the runs that do the same work have in common."""
    series, work = series_of(options.paths, spec.name), work_key(options.make_engine(), spec)
    engine = options.fallback_engine or options.engine
    return digest(series, work, engine, options.locale, options.case_pattern)
