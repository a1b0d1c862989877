"""Short spellings of what the normaliser gives, so that its tests read as tables."""

from sourcemark.domain.values import canonical as shown
from sourcemark.normalize import Ambiguous, find_mentions
from sourcemark.normalize.context.conventions import survey
from sourcemark.normalize.mentions import read_as


def told(mention):
    """A mention as its value, "this or that" if ambiguous, with "?" if it carries a doubt."""
    if mention is None:
        return None
    if mention.value is None:
        return " or ".join(sorted(map(shown, mention.candidates)))
    return shown(mention.value) + ("?" if mention.doubt else "")


def parsed(parser, text, locale=None):
    try:
        return shown(parser(text, locale))
    except Ambiguous as error:
        return " or ".join(sorted(map(shown, error.candidates)))
    except ValueError:
        return None


def found(text, locale=None):
    return [told(mention) for mention in find_mentions(text, locale)]


def pointed(kind, marked, locale=None):
    """What a field of this kind gets from the words between « and »."""
    start, end = marked.index("«"), marked.index("»") - 1
    text = marked.replace("«", "").replace("»", "")
    return told(read_as(kind, text, start, end, survey([text], locale)))


def rows(table):
    """Lines of `locale | text | expected`. A dash is None, and \\t and \\n stand for themselves."""
    lines = [line.strip().split(" | ") for line in table.strip().splitlines()]
    return [
        tuple(
            None if cell == "-" else cell.replace("\\t", "\t").replace("\\n", "\n") for cell in line
        )
        for line in lines
    ]
