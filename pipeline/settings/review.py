"""The `[review]` table."""

from sourcemark.pipeline.settings.section import Section


class ReviewSettings(Section):
    pass
