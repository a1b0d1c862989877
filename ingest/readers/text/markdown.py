"""Markdown as it was typed, but for what its page would hide or strike out."""

import re
from dataclasses import replace

from sourcemark.ingest.readers import HIDDEN, STRUCK, ReaderOutput
from sourcemark.ingest.readers.text import plain

# Code comes first, as the marks inside it are shown.
_MARKED = re.compile(
    r"""```(?s:.*?)(?:```|\Z) | `[^`\n]++`
      | (?P<comment><!--(?s:(?!<!--).)*?-->)
      | (?P<struck>(?<!~)~~(?![\s~])[^~\n]++(?<!\s)~~(?!~))
      | (?<![\w*])\*\*(?P<figure>[$€£]?\d[\d.,]*+)\*\*(?![\d*])""",
    re.VERBOSE,
)
_LEFT_OUT = {"comment": HIDDEN, "struck": STRUCK}


def read(data: bytes) -> ReaderOutput:
    output = plain.read(data)

    def shown(marked: re.Match[str]) -> str:
        if marked.lastgroup in _LEFT_OUT:
            output.remark(_LEFT_OUT[marked.lastgroup])
            return ""
        return marked["figure"] or marked[0]  # "**$2** million" is one amount

    output.pages = [replace(page, text=_MARKED.sub(shown, page.text)) for page in output.pages]
    return output
