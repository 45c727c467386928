"""Grounding sums and quantifiers: written out when short, and else counted or left in place."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from math import ceil, floor, inf
from typing import TYPE_CHECKING

from derive import terms
from derive.refuter import nodes
from derive.refuter.crossing import Crossing
from derive.refuter.nodes import Unsupported
from derive.refuter.structure import heads_in, range_guard
from derive.terms import ONE, ZERO, Ite, Lam, Num, Sym, Term, eq, lam, rational

if TYPE_CHECKING:
    from derive.refuter.grounding import Grounding

_LONGEST = 12
_STEPS: dict[type[Term], Callable[[Term, Term], Term]] = {
    terms.Sum: terms.Add,
    terms.Product: terms.Mul,
    terms.Maximum: terms.Max,
    terms.Minimum: terms.Min,
}


def _short(low: Term, high: Term) -> list[Term] | None:
    first, last = rational(low), rational(high)
    if first is None or last is None or last - first >= _LONGEST:
        return None
    return [Num(k) for k in range(ceil(first), floor(last) + 1)]


def _length(low: Term, high: Term) -> Term:
    return high if low == ONE else high - low + 1


def indexed(ground: "Grounding", term: terms.Indexed) -> Term:
    low, high, kind = ground(term.low), ground(term.high), type(term)
    if not heads_in(term.function):
        return kind(low, high, ground.function(term.function))
    points = _short(low, high)
    if points and all(rational(end) in (points[0].label, points[-1].label) for end in (low, high)):
        return reduce(_STEPS[kind], [ground(term.function(k)) for k in points])
    if points == [] and rational(low) == (rational(high) or 0) + 1:
        return kind(low, high, lam(ground.open("i"), ZERO))
    i = ground.open(term.function.name, ground.least(low))
    body = ground(term.function(i))
    if (split := _split(ground, i, low, high, body)) is None:
        return kind(low, high, ground.close(i, body))
    count, first, second = split
    rest = _length(low, high) - count
    if kind is terms.Sum:
        return count * second + rest * first
    if kind is terms.Product:
        return second**count * first**rest
    return Ite(count <= 0, first, Ite(rest <= 0, second, _STEPS[kind](first, second)))


def _split(
    ground: "Grounding", i: Sym, low: Term, high: Term, body: Term
) -> tuple[Term, Term, Term] | None:
    """For a body with only two values along the range: how often it has the second, and both."""
    if i in body.symbols:
        return None
    moving = ground.moving(i, body)
    if len(moving) > 1 or not ground.can_require(low, high):
        return None
    ground.require_range(low, high)
    if not moving:
        return ZERO, body, body
    source = moving[0]
    exact = [k for k in source.index if i in k.symbols] == [i]
    if (
        len(source.weights) != 2
        or not source.independent
        or not exact
        or i in source.weights[1].symbols
    ):
        raise Unsupported
    count = ground.members.count(source, i, _length(low, high), (low, high))
    return count, ground.space.at(source, 0, body), ground.space.at(source, 1, body)


def series(ground: "Grounding", term: terms.Series | terms.Summable) -> Term:
    low = ground(term.low)
    start = _tail_start(ground, low, term.function)
    head = [ground(term.function(k)) for k in _short(low, start - 1) or ()]
    i = ground.open(term.function.name, ground.least(start))
    function = ground.close(i, ground(term.function(i)))
    tail: Term = type(term)(start, function)
    if not function.body.loose:
        vanishes = eq(function.body, 0)
        tail = vanishes if isinstance(term, terms.Summable) else Ite(vanishes, ZERO, nodes.DIVERGES)
    if isinstance(term, terms.Summable):
        return nodes.each([*(eq(x, x) for x in head), tail])
    return reduce(terms.Add, [*head, tail])


def _tail_start(ground: "Grounding", low: Term, function: Lam) -> Term:
    """From where on the members of each family repeat."""
    members, first = ground.members, rational(low)
    varying = any(
        head not in members.functions
        and not members.is_uniform(head, 0)
        and head.domain[0] == terms.REAL
        for head in heads_in(function)
    )
    whole = first is not None and first.denominator == 1 and first > -2
    return Num(members.top) if varying and whole and _short(low, Num(members.top - 1)) else low


def _range(ground: "Grounding", predicate: Lam) -> terms.InRange | None:
    x = ground.open(predicate.name)
    guard = range_guard(predicate(x))
    if isinstance(guard, terms.InRange | terms.App):
        guard = ground(guard)
        if isinstance(guard, terms.InRange) and guard.index == x:
            return None if x in guard.low.symbols | guard.high.symbols else guard
    return None


def quantifier(ground: "Grounding", formula: terms.Forall | terms.Exists) -> Term:
    predicate, universal = formula.predicate, isinstance(formula, terms.Forall)
    guarded = isinstance(predicate.body, terms.Implies) == universal
    span = _range(ground, predicate) if guarded and heads_in(predicate) else None
    if span is None:
        return type(formula)(ground.function(predicate))
    join = nodes.each if universal else nodes.any_of
    low, high = span.low, span.high
    if (points := _short(low, high)) is not None:
        return join([ground(predicate(k)) for k in points])
    head = []
    if high == terms.INFINITY:
        start = _tail_start(ground, low, predicate)
        head, low = [ground(predicate(k)) for k in _short(low, start - 1) or ()], start
    i = ground.open(predicate.name, ground.least(low))
    ground.memo[range_guard(predicate(i))] = terms.TRUE
    body = ground(predicate(i))
    return join([*head, _over(ground, i, low, high, body, universal)])


def _over(ground: "Grounding", i: Sym, low: Term, high: Term, body: Term, universal: bool) -> Term:
    if body == (terms.TRUE if universal else terms.FALSE):
        return body
    if high == terms.INFINITY:
        if i not in body.symbols and not ground.moving(i, body):
            return body
    elif (ever := _ever(ground, i, low, high, ~body if universal else body)) is not None:
        return ~ever if universal else ever
    elif split := _split(ground, i, low, high, body):
        count, first, second = split
        if first == second:
            return body
        cases = [(count < _length(low, high), first), (count > 0, second)]
        if universal:
            return nodes.each(occurs >> case for occurs, case in cases)
        return nodes.any_of(occurs & case for occurs, case in cases)
    guard = terms.InRange(i, low, high)
    if universal:
        return terms.Forall(ground.close(i, guard >> body))
    return terms.Exists(ground.close(i, guard & body))


def _ever(ground: "Grounding", t: Sym, low: Term, high: Term, event: Term) -> Term | None:
    """That an event about the first t trials happens for some t, as an event of its own."""
    match ground.space.touched(event):
        case [source] if isinstance(source.law, terms.BinomialLaw) and source.law.trials == t:
            fresh_trials = any(t in i.symbols for i in source.index)  # as in a triangular array
            if low != ONE or source.span != (ONE, t) or fresh_trials:
                raise Unsupported
            ground.require_range(low, high)
            chance = Crossing(
                high, source.law.success, lam(t, lam(next(iter(source.values)), event))
            )
            own = ground.members.source_with(terms.BernoulliLaw(chance), source.tag, source.index)
            return next(iter(own.values)) >= 1
    return None


def extremum(ground: "Grounding", term: terms.Extremum) -> Term:
    plain = range_guard(term.domain.body) is term.domain.body
    span = _range(ground, term.domain) if plain else None
    if span is None or span.high == terms.INFINITY:
        return term.rebuild([ground(arg) for arg in term.args])
    kind = terms.Maximum if isinstance(term, terms.Sup | terms.MaxOver) else terms.Minimum
    ground.require(terms.IsInt(span.low) & terms.IsInt(span.high))
    return indexed(ground, kind(span.low, span.high, term.function))


def least(index: Term, known: dict[Sym, Fraction | float]) -> Fraction | float:
    """A lower bound on a term that is certainly an integer, or else −∞."""
    match index:
        case Sym():
            return known.get(index, -inf)
        case terms.Add(left, right):
            return least(left, known) + least(right, known)
        case terms.Sub(left, Num(value)) if value.denominator == 1:
            return least(left, known) - value
        case terms.Mul(Num(value), right) if value > 0 and value.denominator == 1:
            return value * least(right, known)
        case Num(value) if value.denominator == 1:
            return value
    return -inf
