"""The `[nightly]` and `[prefect]` tables."""

from sourcemark.pipeline.settings.section import Section


class NightlySettings(Section):
    pass


class PrefectSettings(Section):
    pass
