"""The `[investigate]` table."""

from sourcemark.pipeline.settings.section import Section


class InvestigateSettings(Section):
    pass
