"""Evening out what typesetting does to words: spaces, ligatures, quotation marks and hyphens."""

import re
import unicodedata

INVISIBLE = "\u00ad\u200b\u200c\u200d\u2060\ufeff"
ACCENTS = "\u0300-\u036f"
_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}
PLAIN_MARKS = str.maketrans(
    dict.fromkeys("‘’‚‛ʼ‹›", "'")
    | dict.fromkeys("“”„‟«»", '"')
    | dict.fromkeys("\u2010\u2011", "-")
)
SPACE = re.compile(r"[^\S ]")

_BREAK = r" *\r?\n *"
_HYPHEN_AT_LINE_END = re.compile(rf"[-‐]{_BREAK}")
_UNEVEN = (
    rf"(?P<gone>\u00ad{_BREAK})|(?P<gap>[\s{INVISIBLE}]{{2,}}|[{INVISIBLE}])"
    rf"|[{''.join(_LIGATURES)}]|\w[{ACCENTS}]+"
)
# A hyphen at a line's end is followed by a space, is part of the word, or only breaks it. The
# last holds between letters alone, so that two numbers never become one.
_FOLDS = (
    re.compile(_UNEVEN),
    re.compile(rf"(?P<joint>(?<=\w[-‐]){_BREAK}(?=\w))|{_UNEVEN}"),
    re.compile(rf"(?P<joint>(?<=[^\W\d])[-‐]{_BREAK}(?=[^\W\d]))|{_UNEVEN}"),
)


def evened(text: str) -> str:
    """The form in which two texts are compared."""
    return even(text, _FOLDS[0]).translate(PLAIN_MARKS)


def even(text: str, pattern: re.Pattern[str]) -> str:
    return SPACE.sub(" ", pattern.sub(replacement_for, text)).strip()


def folds_for(text: str) -> tuple[re.Pattern[str], ...]:
    return _FOLDS if _HYPHEN_AT_LINE_END.search(text) else _FOLDS[:1]


def replacement_for(match: re.Match[str]) -> str:
    if match.lastgroup == "gap":
        return " " if match[0].strip(INVISIBLE) else ""
    if match.lastgroup:
        return ""
    return _LIGATURES.get(match[0]) or unicodedata.normalize("NFC", match[0])
