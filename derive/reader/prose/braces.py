"""A note such as `\\underbrace{E[X]}_{= 0}` is a reason that the author gives for the next link."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from derive.reader.formulas import FormulaError, Link, close, read_hypothesis
from derive.reader.model import Assumption, Reading
from derive.reader.prose.notation import joined, sides, spelled
from derive.reader.prose.scope import Setting
from derive.reader.tokens import Token

_BRACES = ("\\underbrace", "\\overbrace")

Note = tuple[list[Token], list[Token]]  # a term, and a relation with no left side


def notes_in(tokens: Sequence[Token]) -> Iterator[Note]:
    shown = [token for token in tokens if token.text != " "]
    for at in (at for at, token in enumerate(shown) if token.text in _BRACES):
        term, end = _argument(shown, at + 1)
        note = _argument(shown, end + 1)[0] if spelled(shown[end : end + 1]) in ("_", "^") else []
        if spelled(note).isdigit() and "dots" not in spelled(term):
            note = joined("=", note)
        parts, signs = sides(note)
        if term and len(signs) == 1 and not parts[0]:
            yield term, note


def with_notes(link: Link, notes: list[Note], setting: Setting) -> list[Reading]:
    """The link under the notes that stand in it, if there are any."""
    found = []
    for term, note in notes:
        if link.start <= term[-1].offset and term[0].offset <= link.last:
            with suppress(FormulaError):
                stated = setting.table.expand(read_hypothesis([*term, *note], setting.table).term)
                found.append(Assumption(close(stated), setting.place, setting.text))
    if link.claim is None or not found:
        return []
    return [Reading(link.claim, "the notes at the braces hold", tuple(found))]


def _argument(tokens: list[Token], start: int) -> tuple[list[Token], int]:
    """Without its braces, and where it ends."""
    depth = 0
    for at in range(start, len(tokens)):
        depth += (tokens[at].text == "{") - (tokens[at].text == "}")
        if depth <= 0:
            return tokens[start + 1 : at] if at > start else tokens[at : at + 1], at + 1
    return [], len(tokens)
