"""Cutting the line into intervals on each of which a function has one formula."""

from collections.abc import Iterator
from math import floor

from derive.kernel.ring import RationalFunctions
from derive.prover.calculus.deduction import perhaps
from derive.prover.calculus.values import PIECEWISE, branches
from derive.prover.context import Context
from derive.prover.facts import is_opaque
from derive.prover.isolate import isolate
from derive.prover.normal import algebra
from derive.prover.rules import Stuck
from derive.terms import (
    REAL,
    ZERO,
    Between,
    Floor,
    Iff,
    InRange,
    IsInt,
    Num,
    Relation,
    Sym,
    Term,
    rational,
    replace,
    sqrt,
    substitute,
)

MOST_CUTS = 6


def _comparisons(term: Term, x: Sym) -> Iterator[Relation]:
    """Those in x on which the term branches."""
    if x not in term.symbols or is_opaque(term):
        return
    if isinstance(term, Relation):
        yield term
    elif isinstance(term, Between | InRange):
        point, low, high = term.args
        for pair in ((low, point), (point, high)):
            if pair[0].sort == pair[1].sort:
                yield from _comparisons(pair[0] <= pair[1], x)
    else:
        for part in branches(term) if isinstance(term, PIECEWISE) else term.args:
            yield from _comparisons(part, x)


def _roots(gap: Term, x: Sym) -> list[Term]:
    """A guess that includes every point at which the gap changes sign."""
    for part in gap.walk():
        if x in part.symbols and not part.loose and isinstance(part, PIECEWISE):
            cases = (replace(gap, {part: value}) for value in branches(part)[1:])
            return [root for each in cases for root in _roots(each, x)]
    field = RationalFunctions([gap], lambda _: True)
    factors = [factor for side in field.quotient(gap) for factor, _ in side.factor()[1]]
    found: list[Term | None] = []
    for factor in (algebra.written(algebra.monomials(field, each)) for each in factors):
        holders = [leaf for leaf in algebra.leaves(factor) if x in leaf.symbols]
        match algebra.coefficients(factor, x) if holders == [x] else None:
            case [c, b, a]:
                spread = algebra.simplified((b / (2 * a)) ** 2 - c / a)
                if (rational(spread) or 0) >= 0:
                    found += [-b / (2 * a) + sign * sqrt(spread) for sign in (-1, 1)]
            case _ if holders:
                found.append(isolate(x, factor, ZERO))
    return [algebra.simplified(root) for root in found if root is not None]


def _last_before(context: Context, comparison: Relation, x: Sym, root: Term) -> list[Term]:
    """The integers k near the root such that the comparison may differ at k and at k + 1."""
    literal = rational(root)
    if literal is not None and literal.denominator > 1:
        return [Num(floor(literal))]
    if not context.easy(IsInt(root)):
        return [Floor(root)]
    before, at, after = (substitute(comparison, {x: root + step}) for step in (-1, 0, 1))
    sides = ((algebra.simplified(root - 1), before), (root, after))
    return [end for end, neighbour in sides if not context.easy(Iff(at, neighbour))]


def _at_most(context: Context, left: Term, right: Term) -> bool:
    gap = rational(algebra.simplified(right - left))
    return gap >= 0 if gap is not None else perhaps(context, left <= right) is not None


def cuts(context: Context, body: Term, x: Sym, low: Term, high: Term, whole: bool) -> list[Term]:
    """Where the body may change formula from `low` to `high`, in increasing order.

    Over the integers (`whole`), a cut is the last point of a piece.
    """
    found: list[Term] = []
    for comparison in dict.fromkeys(_comparisons(body, x)):
        for root in dict.fromkeys(_roots(comparison.left - comparison.right, x)):
            found += _last_before(context, comparison, x, root) if whole else [root]
    start = low - 1 if whole else low
    ordered: list[Term] = []
    for cut in dict.fromkeys(found):
        below = low.sort == REAL and _at_most(context, cut, start)
        if below or (high.sort == REAL and _at_most(context, high, cut)):
            continue
        place = sum(_at_most(context, other, cut) for other in ordered)
        ordered.insert(place, cut)
        neighbours = [start, *ordered, high][place : place + 3]
        for left, right in (neighbours[:2], neighbours[1:]):
            if left.sort == right.sort and not _at_most(context, left, right):
                raise Stuck
        if len(ordered) > MOST_CUTS:
            raise Stuck
    return ordered
