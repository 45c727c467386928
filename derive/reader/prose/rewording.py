"""Sentences that say several things at once, put into an order that the grammar knows."""

from derive.reader.formulas import split_display
from derive.reader.prose.lexicon import UNKNOWN, Word
from derive.reader.prose.notation import (
    focus,
    heads,
    is_name,
    is_short_condition,
    letters,
    sides,
    spelled,
)
from derive.reader.prose.sentences import Formula, Piece
from derive.reader.prose.tags import ADJECTIVES, ASSUMING, CLAIMING, NOUNS, SILENT

_OWNED = {"mean", "variance", "deviation", "density", "cdf", "mgf"}
_USUAL_VARIABLES = ("X", "Y", "Z", "\\xi")
_PASSED_OVER = {"and", "comma", "semicolon", "occurs"}
_LONGEST_DESCRIPTION = 12


def reworded(pieces: list[Piece]) -> list[Piece]:
    if [piece.tag for piece in pieces[:2]] == ["is", "formula"]:  # "Ist X positiv, so …"
        pieces = [Word("if"), pieces[1], pieces[0], *pieces[2:]]
    return _with_lists(_with_range_first(_with_terms_first(_as_indicator(_one_by_one(pieces)))))


def _with_lists(pieces: list[Piece]) -> list[Piece]:
    """In "P(X = k) = pₖ, k = 0, 1, …", the comma stands for "for"."""
    for at in range(len(pieces) - 2):
        match pieces[at : at + 3]:
            case [Formula() as first, Word("comma"), Formula() as listed] if "dots" in listed.text:
                is_list = listed.text[1:2] == "=" and "," in listed.text and first.is_relation
                if is_list and listed.text[0] in letters(first.tokens):
                    return [*pieces[: at + 1], Word("for"), *_with_lists(pieces[at + 2 :])]
    return pieces


def _as_indicator(pieces: list[Piece]) -> list[Piece]:
    """ "I = 1 if …, and I = 0 otherwise", or "I be 1 if …, and 0 otherwise"."""
    tags = [piece.tag for piece in pieces]
    if "otherwise" not in tags or "if" not in tags:
        return pieces
    end = tags.index("otherwise")
    zero = end - 1 - (tags[end - 1] == "if_not")
    start = max((k for k in range(zero) if tags[k] == "if"), default=0)
    first = start - (1 if pieces[start - 1].text.endswith("=1") else 3)
    name = pieces[first] if first >= 0 else None
    if not isinstance(name, Formula) or pieces[start - 1].text.rpartition("=")[2] != "1":
        return pieces
    left = sides(name.tokens)[0][0]
    if not is_name(left) or pieces[zero].text not in ("0", f"{spelled(left)}=0"):
        return pieces
    condition = [piece for piece in pieces[start + 1 : zero] if piece.tag not in _PASSED_OVER]
    is_plain = [piece.tag for piece in condition] == ["formula"]
    subject = Formula(name.math, split_display(left)[0])
    indicated: list[Piece] = condition if is_plain else [Word(UNKNOWN)]
    said: list[Piece] = [subject, Word("is"), Word("variable"), Word("indicator"), *indicated]
    opener = [] if ASSUMING.intersection(tags[:first]) else [Word("let")]
    return [*pieces[:first], *opener, *said, *pieces[end + 1 :]]


def _with_terms_first(pieces: list[Piece]) -> list[Piece]:
    """ "Let S be the sum of independent X₁, …, Xₙ" introduces those, and then S."""
    for k in range(1, len(pieces) - 5):
        match [piece.tag for piece in pieces[k - 1 : k + 5]]:
            case ["let", "formula", "is", "article", "sum" | "average", "of"]:
                rest = pieces[k + 5 :]
                lists = [
                    j for j, p in enumerate(rest) if isinstance(p, Formula) and "dots" in p.text
                ]
                at = lists[0] if lists else 0
                known = {*ADJECTIVES, *NOUNS, *SILENT, "formula"}
                if 0 < at <= _LONGEST_DESCRIPTION and all(p.tag in known for p in rest[:at]):
                    ends = [j for j, p in enumerate(rest) if p.tag in ASSUMING | CLAIMING]
                    end = ends[0] if ends else len(rest)
                    terms = [rest[at], Word("is"), *rest[:at], *rest[at + 1 : end]]
                    total = [Word("let"), *pieces[k : k + 5], rest[at], Word("comma")]
                    return [*pieces[:k], *terms, *total, *rest[end:]]
    return pieces


def _one_by_one(pieces: list[Piece]) -> list[Piece]:
    """ "μ and σ² are the mean and variance of X" says one thing of each."""
    kept = [k for k, piece in enumerate(pieces) if piece.tag not in SILENT]
    tags = [pieces[k].tag for k in kept]
    for start in range(len(tags) - 8) if "mean" in tags else ():
        match tags[start : start + 9]:
            case ["formula", "and", "formula", "is", "mean", "and", spread, "of", "formula"] if (
                spread in ("variance", "deviation")
            ):
                first, both, second, verb, mean, _, other, *owner = (
                    pieces[k] for k in kept[start : start + 9]
                )
                rest = pieces[kept[start + 8] + 1 :]
                if "respectively" in (tags := [piece.tag for piece in rest[:2]]):
                    rest = rest[tags.index("respectively") + 2 :]
                the = Word("article")
                said = [first, verb, the, mean, *owner, both, second, verb, the, other, *owner]
                return [*pieces[: kept[start]], *said, *rest]
    return pieces


def _with_range_first(pieces: list[Piece]) -> list[Piece]:
    """ "Let Xᵢ, i = 1, …, n, be …" is "for all i = 1, …, n, let Xᵢ be …"."""
    for k in range(len(pieces) - 3):
        family, link, condition = pieces[k : k + 3]
        if not (isinstance(family, Formula) and isinstance(condition, Formula)):
            continue
        if family.is_relation or link.tag not in ("comma", "for", "all", "with"):
            continue
        indices = letters(family.tokens) - heads(family.tokens)
        if is_short_condition(condition) and focus(condition.tokens) <= indices:
            rest = pieces[k + 3 + (pieces[k + 3].tag == "comma") :]
            openers = [j for j in range(k) if pieces[j].tag in ASSUMING]
            start = openers[-1] if openers else k
            quantifier: list[Piece] = [Word("all"), condition, Word("comma")]
            return [*pieces[:start], *quantifier, *pieces[start : k + 1], *rest]
    return pieces


def with_owners(pieces: list[Piece], topic: Formula | None) -> list[Piece]:
    """ "Its density is f" and "f is its density" are about the variable that was named last."""
    for k, piece in enumerate(pieces[:-1]):
        if piece.tag == "its" and pieces[k + 1].tag in _OWNED and topic is not None:
            before, feature, rest = pieces[:k], pieces[k + 1], pieces[k + 2 :]
            if before and before[-1].tag == "is":
                return [
                    *before,
                    Word("article"),
                    feature,
                    Word("of"),
                    topic,
                    *with_owners(rest, topic),
                ]
            if [p.tag for p in rest[:2]] == ["is", "formula"]:
                return [*before, topic, Word("has"), feature, *with_owners(rest[1:], topic)]
        elif isinstance(piece, Formula) and piece.text in _USUAL_VARIABLES:
            topic = piece
    return pieces


def topic_of(pieces: list[Piece]) -> Formula | None:
    named = (p for p in reversed(pieces) if isinstance(p, Formula) and p.text in _USUAL_VARIABLES)
    return next(named, None)
