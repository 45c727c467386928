"""Limits, derivatives and series at a point, from expansions."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from flint import arb

from derive import terms
from derive.kernel import numbers
from derive.kernel.derivative import derivative
from derive.kernel.evaluate import every, fold
from derive.kernel.numbers import NIL, UNIT, Number, OutOfReach, Undefined, Unknown
from derive.kernel.theorem import RuleError
from derive.refuter import nodes
from derive.refuter.asymptotics import Expander, running
from derive.refuter.expansions import Expansion
from derive.refuter.nodes import Diverges, alternates
from derive.refuter.point import Point
from derive.terms import Lam, Sym, Term

_FAR = 2**200


def _expanders(
    point: Point, approach: Term, x: Sym, body: Term, phase: int | None = None
) -> Iterator[Expander]:
    """Courses that together cover the approach."""
    if approach == terms.ALONG_INTEGERS:
        period = 2 if alternates(x, body) else 1
        for offset in range(period):
            yield Expander(point, x, running(_FAR, period, numbers.exact(offset)), whole=True)
        return
    for side, kinds in ((1, (terms.Upward, terms.Above)), (-1, (terms.Downward, terms.Below))):
        if isinstance(approach, (terms.Near, *kinds)):
            centre, power = (point.value(approach.args[0]), -1) if approach.args else (NIL, 1)
            yield Expander(point, x, running(_FAR, side, centre, power), phase=phase)


def _expansions(point: Point, approach: Term, function: Lam) -> list[Expansion]:
    """Along courses that cover the approach, and if the function oscillates, along a few more."""
    x, body = terms.unbind(function)
    match approach, body:
        case terms.AlongIntegers(), terms.Sum(low, high, f) if (
            high == x and x not in low.symbols | f.symbols
        ):
            with suppress(Diverges):
                return [Expansion(_FAR).constant(series(point, terms.Series(low, f)))]
    found = [expand(body) for expand in _expanders(point, approach, x, body)]
    if any(expansion.limit() is None for expansion in found):
        for phase in range(
            4 * any(isinstance(x, terms.Sin | terms.Cos) for x in nodes.subterms([body]))
        ):
            found += [expand(body) for expand in _expanders(point, approach, x, body, phase)]
    return found


def _escape(expansion: Expansion) -> int | None:
    """±1 if it tends to ±∞, 0 if it is bounded."""
    return numbers.sign(expansion.parts[0].factor) if expansion.growth() > 0 else 0


def _have_no_limit(expansions: list[Expansion]) -> bool:
    if any(map(_escape, expansions)):
        return True
    ends = [x.values() if x.limit() is None else x.limit() for x in expansions if x.growth() <= 0]
    return any(numbers.equal(a, b) is False for a, b in combinations(ends, 2))


def limit(point: Point, term: terms.Limit) -> Number:
    expansions = _expansions(point, term.approach, term.function)
    if _have_no_limit(expansions):
        raise Undefined
    ends = [expansion.limit() for expansion in expansions]
    if any(end is None for end in ends):
        raise OutOfReach
    return ends[0]


def tends(point: Point, formula: terms.Tends) -> bool | None:
    value, expansions = (
        point.value(formula.value),
        _expansions(point, formula.approach, formula.function),
    )
    if _have_no_limit(expansions):
        return False

    def reaches(expansion: Expansion) -> bool | None:
        if (end := expansion.limit()) is not None:
            return numbers.equal(end, value)
        return False if numbers.equal(expansion.values(), value) is False else None

    return every(map(reaches, expansions))


def tends_to_infinity(point: Point, formula: terms.TendsToInfinity) -> bool | None:
    escapes = map(_escape, _expansions(point, formula.approach, formula.function))
    return every(None if side is None else side == 1 for side in escapes)


def eventually(point: Point, formula: terms.Eventually) -> bool | None:
    x, body = terms.unbind(formula.predicate)
    return every(expand.holds(body) for expand in _expanders(point, formula.approach, x, body))


def slope(point: Point, term: terms.Derivative) -> Number:
    x, body = terms.unbind(term.function, term)
    point.value(term.function(term.point))
    try:
        formula, conditions = derivative(_written_out(body), x)
        if all(point.truth(terms.substitute(c, {x: term.point})) for c in conditions):
            return point.value(terms.substitute(formula, {x: term.point}))
    except (RuleError, Undefined, ValueError):
        pass  # the difference quotient may still tell
    return limit(point, terms.Limit(terms.Near(term.point), difference_quotient(term)))


def difference_quotient(term: terms.Derivative) -> Lam:
    x, body = terms.unbind(term.function, term)
    return terms.lam(x, (body - term.function(term.point)) / (x - term.point))


def _written_out(term: Term) -> Term:
    """With inner derivatives replaced by formulas that are undefined where they do not hold."""
    if isinstance(term, Lam):
        return term
    if isinstance(term, terms.Derivative):
        x, body = terms.unbind(term.function, term)
        formula, conditions = derivative(_written_out(body), x)
        # Each condition is open, and stays in force as the domain of a logarithm that adds nothing.
        for condition in conditions:
            match condition:
                case terms.Lt(left, right):
                    formula = formula + 0 * -terms.Log(right - left)
                case terms.Not(terms.Eq(left, right)):
                    formula = formula + 0 / (right - left)
                case _:
                    raise OutOfReach
        return terms.substitute(formula, {x: term.point})
    return term.rebuild([_written_out(arg) for arg in term.args]) if term.args else term


def series(point: Point, term: terms.Series | terms.Summable) -> Number:
    low = numbers.integer(point.value(term.low))
    x, body = terms.unbind(term.function)
    period = 2 if alternates(x, body) else 1
    best: tuple[int, Number] | None = None
    for start in (32, 256, 2048):
        start += max(low, 0)
        try:
            tail = _series_tail(point, x, body, start, period)
        except OutOfReach:
            raise
        except Unknown:
            continue
        best = start, tail
        if arb(tail).rad() < 1e-7:
            break
    if best is None:
        raise OutOfReach
    indices = point.integers(low, period * best[0] + period - 1)
    point.analyst.spend(len(indices) * body.size // 2)
    return fold(terms.Sum, [best[1], *(point.at(term.function, k) for k in indices)])


def _series_tail(point: Point, x: Sym, body: Term, start: int, period: int) -> Number:
    """The sum past period·start + period − 1, with alternating terms taken in pairs."""
    courses = [running(start, period, offset) for offset in (NIL, UNIT)[:period]]
    expansions = [Expander(point, x, course, whole=True)(body) for course in courses]
    total = sum(expansions[1:], expansions[0])
    if total.diverges() or any(x.growth() >= 0 and x.diverges() for x in expansions):
        raise Diverges
    if any(expansion.growth() >= 0 for expansion in expansions):
        raise Unknown
    return total.tail(discrete=True)
