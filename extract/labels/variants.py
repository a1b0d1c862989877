"""The ways in which a document may word a field's own label."""

from collections.abc import Iterator

from sourcemark.domain.spec import Field
from sourcemark.extract.labels.phrase_index import words_of
from sourcemark.extract.labels.vocabulary import phrases

# A longer description explains its field, and no document would use it as a label.
_LONGEST_DESCRIPTION = 4


def own_labels(field: Field) -> list[list[str]]:
    """The words of each of its labels. With none, its name and any short description serve."""
    if field.labels:
        return [words for label in field.labels if (words := words_of(label))]
    described = [word for word in words_of(field.description) if word != "s"]
    if described and described[0] in phrases("words.articles"):
        del described[0]
    named = words_of(field.name)
    labels = [named, _without_type(named)]
    if len(described) <= _LONGEST_DESCRIPTION and not _too_general(described):
        labels.append(described)
    return [words for words in labels if words]


def _without_type(words: list[str]) -> list[str]:
    """`is_insured`, `vendor_name` and `rent_amount` are labelled without the word for a type."""
    if words and words[0] in ("is", "has"):
        return words[1:]
    if words and words[-1] in ("name", "amount", "count", "flag") and not _too_general(words[:-1]):
        return words[:-1]
    return []


def _too_general(words: list[str]) -> bool:
    return "".join(words) in phrases("words.general", "words.ranks")


def rewordings(field: Field) -> Iterator[str]:
    """The keys of its labels as they are also written: `date of the claim`, `claim no`."""
    links = phrases("words.links")
    for words in own_labels(field):
        if field.many:
            yield "".join(words).removesuffix("s")
            yield "".join(words) + "s"
            yield "s".join(words) + "s"
        for head, rest in _heads(words):
            numbered = head in phrases("words.number")
            for each in phrases("words.number") if numbered else (head,):
                yield from (each + link + rest for link in links)
                yield f"{rest}s{each}"
                if numbered or head in phrases("words.general"):
                    yield from (each + rest, rest + each)


def bare_nouns(field: Field) -> set[str]:
    """The `contract` of `contract number`, and the `rental` of `rental period`."""
    heads = phrases("words.spans" if field.range else "words.number")
    return {rest for words in own_labels(field) for head, rest in _heads(words) if head in heads}


def _heads(words: list[str]) -> Iterator[tuple[str, str]]:
    """What the label names, and the words that say of what."""
    links = phrases("words.links")
    for at in range(1, len(words) - 1):
        for after in (at + 2, at + 1):
            if after < len(words) and "".join(words[at:after]) in links:
                yield "".join(words[:at]), "".join(words[after:])
                return
    if len(words) > 1:
        yield words[-1], "".join(words[:-1])
        if words[0] in phrases("words.number", "words.general"):
            yield words[0], "".join(words[1:])
