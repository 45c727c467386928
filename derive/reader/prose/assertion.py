"""Whether a sentence asserts its formula, or only mentions it, wishes for it or qualifies it."""

from itertools import pairwise

from derive import terms as t
from derive.reader.formulas import Link
from derive.reader.prose.clauses import Clause
from derive.reader.prose.lexicon import UNKNOWN
from derive.reader.prose.notation import (
    heads,
    is_name,
    is_short_condition,
    letter_of,
    letters,
    sides,
)
from derive.reader.prose.scope import Setting
from derive.reader.prose.sentences import Formula, Piece
from derive.reader.prose.tags import ADJECTIVES, PAUSES, SILENT
from derive.terms import Sym

_TOLERANCES = {"delta", "epsilon", "alpha"}
_BEFORE_CLAIM = {"", "and", "or", "that", "such_that", "that_is", "formula", *PAUSES}


def doubts_of(
    clause: Clause, formula: Formula, setting: Setting, asserted: bool
) -> tuple[str, ...]:
    """The sentence, if it may not mean the formula as it stands."""
    pieces, index = clause.pieces, clause.pieces.index(formula)
    start = max((k for k in range(index) if pieces[k].tag in PAUSES), default=0)
    near = {piece.tag for piece in pieces[max(start, index - 4) : index + 2]}
    parts, signs = sides(formula.tokens)
    is_alone = len(signs) < 2
    is_solved = is_name(parts[0]) and "goal" in setting.tags
    nearby = clause.tags.union(*(binder.tags for binder in clause.binders))
    is_wish = (is_solved or "goal" in nearby) and is_alone
    is_open = is_wish or bool(near & {"not", "or", "hedge", "otherwise"})
    is_open |= "loosely" in setting.tags or _has_worded_condition(clause)
    is_aside = clause.role == "claim" and not formula.displayed and is_alone
    is_aside |= clause.role == "since" and not setting.scope.in_proof
    is_mention = not asserted or (is_aside and is_name(parts[0]) and not formula.displayed)
    is_mention |= clause.role == "iff" and is_alone
    is_mention |= is_alone and UNKNOWN in setting.tags and _may_describe(clause, formula, setting)
    return (setting.text,) if letters(formula.tokens) and (is_open or is_mention) else ()


def _has_worded_condition(clause: Clause) -> bool:
    """As in "if they are independent" and "for a continuous distribution"."""
    if any(binder.tags & ADJECTIVES and not binder.formulas for binder in clause.binders):
        return True
    tags = [piece.tag for piece in clause.pieces if piece.tag not in SILENT]
    return any(first in ("for", "all") and second in ADJECTIVES for first, second in pairwise(tags))


def _may_describe(clause: Clause, formula: Formula, setting: Setting) -> bool:
    """Whether the relation may say which outcomes are meant, or what a variable is like."""
    scope = setting.scope
    if letters(formula.tokens).isdisjoint(scope.random_letters):
        return False
    is_pointwise = heads(formula.tokens) & scope.random_letters
    return bool(is_pointwise and clause.tags & {"event", "exists"})


def is_datum(link: Link, setting: Setting) -> bool:
    """Words that are not known may give a value to what the hypotheses leave free."""
    if not isinstance(link.claim, t.Relation) or UNKNOWN not in setting.tags:
        return False
    scope = setting.scope
    left, right = (scope.table.expand(side) for side in link.claim.args)
    if not left.symbols.isdisjoint(right.symbols):
        return False
    for side, other in ((left, right), (right, left)):
        if isinstance(side, Sym) and other.symbols and not scope.is_entangled(side):
            return True
        is_free = side.symbols and not any(map(scope.about, side.symbols))
        if isinstance(side, t.Expect | t.Variance | t.Prob) and is_free and not other.symbols:
            return True
    return False


def is_requirement(link: Link, setting: Setting) -> bool:
    """A chain may end in what is wanted, as in "… ≤ δ", and f′(x) = 0 is there to be solved."""
    if not isinstance(link.claim, t.Relation) or not link.claim.symbols:
        return False
    rest, last = link.claim.args[:: -1 if link.claim.flipped else 1]
    whole = link.claim if link.so_far is None else link.so_far
    if last == t.ZERO and isinstance(whole, t.Eq) and isinstance(whole.left, t.Derivative):
        return isinstance(whole.left.args[1], Sym)
    if link.position == 1 or last.size > 3:
        return False
    scope = setting.scope
    left, right = (scope.table.expand(side).symbols for side in (rest, last))
    is_apart = len(right) == 1 and left.isdisjoint(right) and not scope.is_entangled(*right)
    return "goal" in setting.tags or (is_apart and letter_of(*right) in _TOLERANCES)


def tag_before(pieces: list[Piece], index: int) -> str:
    tags = (pieces[k].tag for k in range(index - 1, -1, -1))
    return next((tag for tag in tags if tag not in SILENT or tag == "that"), "")


def is_asserted(pieces: list[Piece], index: int, role: str) -> bool:
    """Whether an inline formula stands as a sentence of its own, and not as a noun."""
    after = pieces[index + 1].tag if index + 1 < len(pieces) else ""
    before = tag_before(pieces, index)
    if before not in _BEFORE_CLAIM or after in ("is", "has", "possessive"):
        return False
    if role == "claim" and before in ("and", "or", "comma", "formula"):
        earlier = [k for k in range(index) if pieces[k].tag == "formula"]
        if earlier and earlier[-1] >= index - 2 and is_short_condition(pieces[earlier[-1]]):
            return is_asserted(pieces, earlier[-1], role)
    return True
