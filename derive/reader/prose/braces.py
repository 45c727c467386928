"""A note such as `\\underbrace{E[X]}_{= 0}` is a reason that the author gives for the next link."""

from collections.abc import Iterator, Sequence

from derive.reader.formulas import FormulaError, Link, close, read_hypothesis
from derive.reader.model import Assumption, Reading
from derive.reader.prose.notation import joined, sides, spelled
from derive.reader.prose.scope import Setting
from derive.reader.tokens import Token

_BRACES = ("\\underbrace", "\\overbrace")


def with_notes(link: Link, tokens: Sequence[Token], setting: Setting) -> list[Reading]:
    """The link under the notes that stand in it, if there are any."""
    found = []
    for term, note in _notes(tokens):
        if link.claim is not None and link.start <= term[-1].offset and term[0].offset <= link.last:
            try:
                stated = read_hypothesis([*term, *note], setting.table).term
            except FormulaError:
                continue
            found.append(
                Assumption(close(setting.table.expand(stated)), setting.place, setting.text)
            )
    if link.claim is None or not found:
        return []
    return [Reading(link.claim, "the notes at the braces hold", tuple(found))]


def _notes(tokens: Sequence[Token]) -> Iterator[tuple[list[Token], list[Token]]]:
    for at in (at for at, token in enumerate(tokens) if token.text in _BRACES):
        term, rest = _group([token for token in tokens[at + 1 :] if token.text != " "])
        note = _group(rest[1:])[0] if rest and rest[0].text in ("_", "^") else []
        if note and all(token.text.isdigit() for token in note) and "dots" not in spelled(term):
            note = joined("=", note)
        parts, signs = sides(note)
        if term and len(signs) == 1 and not parts[0]:
            yield term, note


def _group(tokens: list[Token]) -> tuple[list[Token], list[Token]]:
    """The first argument, without its braces, and what follows it."""
    if not tokens or tokens[0].text != "{":
        return tokens[:1], tokens[1:]
    depth = 0
    for at, token in enumerate(tokens):
        depth += (token.text == "{") - (token.text == "}")
        if not depth:
            return tokens[1:at], tokens[at + 1 :]
    return [], []
