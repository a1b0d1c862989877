"""Messages in the words of the form that started the flow run, not those of the command line."""

import re
from collections.abc import Mapping
from typing import Any

from sourcemark.domain.errors import ConfigError
from sourcemark.pipeline.settings import FILE, NightlySettings, RunSettings

Form = Mapping[str, Mapping[str, Any]]

# What stands in quotes is the user's own text, and what stands in backticks is a whole command.
_FLAG = re.compile(r'"[^"\n]*"|`[^`\n]*`|(?<!\S)--([a-z]+(?:-[a-z]+)*)(?![\w/]|\.\w)')
_TABLES = dict.fromkeys(RunSettings.model_fields, "run") | dict.fromkeys(
    NightlySettings.model_fields, "nightly"
)


def current() -> Form:
    """The schema of each field. A command's own flow run has no form."""
    from prefect.context import FlowRunContext

    context = FlowRunContext.get()
    fields = context.flow.parameters.properties if context and context.flow else {}
    return {} if "options" in fields else fields


def reword(text: str, form: Form) -> str:
    """Put a field or a setting in the place of each flag."""

    def named(flag: re.Match[str]) -> str:
        name = _option(flag)
        if name in form or name in _TABLES:
            return f'"{name}"'
        return "SOURCEMARK_WORKSPACE" if name == "workspace" else flag[0]

    return _FLAG.sub(named, text) if form else text


def explain(error: ConfigError, form: Form) -> str:
    """The message, and then where the wrong value is to be changed."""
    text = reword(str(error), form)
    name = error.option or next(filter(None, map(_option, _FLAG.finditer(str(error)))), "")
    said = text if text.endswith((".", "?")) else f"{text}."
    if name in form:
        takes = " ".join(form[name].get("description", "").split())
        return f'{said} Start a new custom run, and change the field "{name}": {takes}'
    if "confirm_removal" in form and name in _TABLES:  # a night's values are its settings
        return f'{said} Change "{name}" under [{_TABLES[name]}] in {FILE}, then press Retry.'
    return text


def _option(flag: re.Match[str]) -> str:
    return (flag[1] or "").replace("-", "_")
