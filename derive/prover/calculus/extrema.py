"""Suprema and infima over a real parameter: a bound at every point, and a value at a good one."""

from collections.abc import Iterator

from derive import terms
from derive.kernel import logic
from derive.kernel.axioms import analysis
from derive.kernel.definedness import domain
from derive.kernel.schematic import F, P, a, b, f, p, x
from derive.kernel.theorem import Theorem
from derive.prover.calculus import laws
from derive.prover.calculus.deduction import (
    by_replacing,
    deduce,
    follows,
    holds,
    perhaps,
    within,
    worth_trying,
)
from derive.prover.calculus.derivatives import tangent
from derive.prover.calculus.laws import value_of
from derive.prover.calculus.limits import eventually, limit_of, limits_along
from derive.prover.calculus.optimisers import balance_points, critical_points, ends, plain_points
from derive.prover.context import Context, attempt, lemma, remembered
from derive.prover.facts import atoms, is_arithmetic, is_elementary
from derive.prover.isolate import isolate
from derive.prover.matching import match
from derive.prover.real.decide import plausible
from derive.prover.rules import Stuck, cases, discharge_all, eliminate, instance, mp, need
from derive.prover.shapes import polarities
from derive.terms import (
    ZERO,
    Exists,
    Extremum,
    Inf,
    MaxOver,
    MinOver,
    Sup,
    Term,
    eq,
    forall,
)

POINT_WORK = 400
MOST_POINTS = 8


def is_upper(kind: type) -> bool:
    return kind in (Sup, MaxOver)


def inward(kind: type, inner: Term, outer: Term) -> Term:
    """inner ≤ outer for a supremum, and the reverse for an infimum."""
    return inner <= outer if is_upper(kind) else outer <= inner


def _meaning(kind: type, point: Term, bound: Term) -> list[Theorem]:
    rule = analysis.SUPREMUM if is_upper(kind) else analysis.INFIMUM
    return [instance(rule, a=point, b=bound), analysis.MAX_IS_SUP, analysis.MIN_IS_INF]


def _opened(context: Context, formula: Term) -> tuple[terms.Sym, Theorem]:
    if not isinstance(formula, Exists):
        raise Stuck
    name = context.fresh("w")
    return name, logic.assume(formula.predicate(name))


@lemma
def _member(context: Context, kind: type[Extremum]) -> Theorem:
    """A defined extremum bounds each value."""
    guard = domain(kind(P, F))[-1]
    name, given = _opened(context, guard)
    known = _meaning(kind, a, name if kind in (Sup, Inf) else f(name))
    claim = follows(context, inward(kind, f(a), kind(P, F)), given, logic.assume(p(a)), *known)
    return discharge_all([guard, p(a)], eliminate(logic.assume(guard), name, claim))


@lemma
def _tightest(context: Context, kind: type[Extremum]) -> Theorem:
    """A bound on each value bounds the extremum, over a domain that is not empty."""
    guards = [domain(kind(P, F))[0], forall(x, p(x) >> inward(kind, f(x), b))]
    name, given = _opened(context, guards[0])
    claim = follows(
        context,
        inward(kind, kind(P, F), b),
        given,
        logic.assume(guards[1]),
        *_meaning(kind, name, b),
    )
    return discharge_all(guards, eliminate(logic.assume(guards[0]), name, claim))


class Landscape:
    """One extremum. In `inner`, `x` is an arbitrary point of its domain."""

    def __init__(self, context: Context, term: Extremum) -> None:
        self.context, self.term, self.kind = context, term, type(term)
        self.x = context.fresh(term.function.name)
        self.inside, self.body = term.domain(self.x), term.function(self.x)
        self.inner = context.assuming(self.inside)

    def each(self, theorem: Theorem) -> Theorem:
        return logic.generalise(self.x, logic.discharge(self.inside, theorem))

    def member(self, point: Term) -> Theorem | None:
        inside = self.term.domain(point)
        return perhaps(self.context, inside) if is_arithmetic(inside) else self.context.easy(inside)

    def candidates(self) -> list[Term]:
        lows, highs = ends(self.inside, self.x)
        found = attempt(critical_points, self.body, self.x) or []
        if any(
            isinstance(part, terms.IsInt | terms.InRange) for part in terms.conjuncts(self.inside)
        ):
            found += [rounded(point) for point in found for rounded in (terms.Ceil, terms.Floor)]
        return list(dict.fromkeys([*found, *lows, *highs]))

    def approaches(self) -> list[Term]:
        """The ways out of the domain."""
        lows, highs = ends(self.inside, self.x)
        whole = any(
            isinstance(part, terms.IsInt | terms.InRange) for part in terms.conjuncts(self.inside)
        )
        ways: list[Term] = [*map(terms.Below, highs), *map(terms.Above, lows)]
        ways += [] if highs else [terms.ALONG_INTEGERS if whole else terms.UPWARD]
        return ways if lows else [*ways, terms.DOWNWARD]

    def bound(self, value: Term, point: Term | None = None) -> Theorem | None:
        """That each value is within `value`, which may be that at a stationary point."""
        goal = inward(self.kind, self.body, value)
        if not worth_trying(self.inner, goal):
            return None
        found = None
        if point is not None and is_elementary(goal):
            found = attempt(self._unimodal, point, goal)
        found = found or within(self.inner, POINT_WORK, goal)
        return found and self.each(found)

    def _unimodal(self, point: Term, goal: Term) -> Theorem:
        with self.context.limited(POINT_WORK):
            flat = tangent(self.inner, self.term.function, point, self.x, ZERO, is_upper(self.kind))
        return follows(self.context, goal, flat)

    def at_end(self, way: Term) -> Theorem | None:
        """That the extremum is past the limit at this end."""
        context, term = self.context, self.term
        limit = limit_of(context, way, term.function)
        if limit is None or not isinstance(limit.conclusion, terms.Tends):
            return None
        scope = limits_along(context, way).scope
        inside = scope.use(need(eventually(context, way, term.domain)))
        fixed = instance(laws.constant(), approach=way, c=term)
        pair = (limit, fixed) if is_upper(self.kind) else (fixed, limit)
        return deduce(context, laws.order(), *pair, scope.eventually(self.at(scope.x, inside)))

    def at(self, point: Term, inside: Theorem) -> Theorem:
        defined = need(self.context.prove(domain(self.term)[-1]))
        return mp(
            instance(_member(self.kind), p=self.term.domain, f=self.term.function, a=point),
            defined,
            inside,
        )

    def congruent(self, other: Extremum, same: Theorem) -> Theorem:
        """From f(x) = g(x) in `inner`, that the extrema of f and g over the domain are equal."""
        views, halves = (self, landscape(self.context, other)), []
        for own, twin in (views, views[::-1]):
            member = twin.at(self.x, logic.assume(self.inside))
            bound = inward(self.kind, own.term.function(self.x), twin.term)
            each = self.each(follows(self.context, bound, member, same))
            halves.append(own.within_bound(each, twin.term))
        return follows(self.context, eq(self.term, other), *halves)

    def within_bound(self, each: Theorem, value: Term) -> Theorem:
        inhabited = need(self.context.prove(domain(self.term)[0]))
        rule = instance(_tightest(self.kind), p=self.term.domain, f=self.term.function, b=value)
        return mp(rule, inhabited, each)


@remembered
def landscape(context: Context, term: Extremum) -> Landscape:
    return Landscape(context, term)


def as_quantifier(context: Context, test: Term) -> Theorem | None:
    """For a comparison of an extremum with c: it is within c exactly if each value is."""
    found = [side for side in test.args if isinstance(side, Extremum)]
    if not isinstance(test, terms.Relation) or len(found) != 1:
        return None
    view = landscape(context, found[0])
    (level,) = (side for side in test.args if side != view.term)
    whole, bound = (inward(view.kind, each, level) for each in (view.term, view.body))
    member = view.at(view.x, logic.assume(view.inside))
    each = view.each(follows(context, bound, member, logic.assume(whole)))
    converse = view.within_bound(logic.assume(each.conclusion), level)
    halves = logic.discharge(whole, each), logic.discharge(each.conclusion, converse)
    return logic.tautology(terms.Iff(whole, each.conclusion), *halves)


@remembered
def optimum(context: Context, term: Extremum) -> tuple[Term, Theorem, Theorem] | None:
    """The best point, that it is in the domain, and that no other does better."""
    view = landscape(context, term)
    for point in view.candidates():
        if (inside := view.member(point)) and (bound := view.bound(term.function(point), point)):
            return point, inside, bound
    return None


def extremum_value(context: Context, term: Extremum) -> Theorem | None:
    view = landscape(context, term)
    if best := optimum(context, term):
        point, inside, bound = best
        value = term.function(point)
        rule = analysis.SUPREMUM if is_upper(type(term)) else analysis.INFIMUM
        known = [
            mp(instance(rule, p=term.domain, f=term.function, a=point, b=value), inside, bound)
        ]
        known += [
            instance(r, p=term.domain, f=term.function)
            for r in (analysis.MAX_IS_SUP, analysis.MIN_IS_INF)
        ]
        return logic.because("optimisation", follows(context, eq(term, value), *known))
    for way in view.approaches() if isinstance(term, Sup | Inf) else ():
        limit = limit_of(context, way, term.function)
        if (
            limit
            and isinstance(limit.conclusion, terms.Tends)
            and (each := view.bound(value_of(limit)))
        ):
            halves = view.within_bound(each, value_of(limit)), need(view.at_end(way))
            return logic.because(
                "optimisation", follows(context, eq(term, value_of(limit)), *halves)
            )
    return None


def _mentioned(view: Landscape, goal: Term) -> list[Term]:
    """Points that the goal, the facts or the author suggest."""
    context, x = view.context, view.x
    patterns = [
        part
        for part in (view.body, *atoms(view.body), view.inside)
        if x in part.symbols and part != x
    ]
    stated = [goal, *reversed(context.known)]
    closed = dict.fromkeys(part for formula in stated for part in formula.walk() if not part.loose)
    found = [
        values[x]
        for part in closed
        for pattern in patterns
        if type(part) is type(pattern) and (values := match(pattern, part, [x]))
    ]
    return [*found, *context.search.problem.choices]


def _reached(view: Landscape, goal: Term) -> Iterator[Theorem]:
    """That the extremum is past its value at each promising point, or at an end."""
    points = _mentioned(view, goal)
    if is_elementary(view.body):
        points = [*points[:2], *view.candidates(), *balance_points(view.body, view.x), *points[2:]]
    points += sorted(
        (s for s in goal.symbols if s.sort == terms.REAL), key=lambda s: (-s.serial, s.name)
    )[:2]
    for point in list(
        dict.fromkeys([*points[:MOST_POINTS], *plain_points(view.inside, view.x)[:2]])
    ):
        if point.sort == terms.REAL and (inside := view.member(point)):
            yield view.at(point, inside)
    for way in view.approaches() if is_elementary(view.body) else ():
        if found := attempt(view.at_end, way):
            yield found


def compare_extremum(context: Context, goal: Term) -> Theorem | None:
    """The tactic for a comparison that holds an extremum."""
    found = [
        (atom, sign) for atom, sign in dict.fromkeys(polarities(goal)) if isinstance(atom, Extremum)
    ]
    if not found or not isinstance(goal, terms.Relation):
        return None
    if isinstance(goal, terms.Eq):
        # The half that bounds a bare extremum comes first: it may show a sign that the other needs.
        low, high = goal.args
        if isinstance(low, Inf | MinOver) or isinstance(high, Sup | MaxOver):
            low, high = high, low
        first = need(context.prove(low <= high))
        inner = context.knowing(first) if len(found) > 1 else context
        return follows(context, goal, first, need(inner.prove(high <= low)))
    for term, sign in found:
        if (
            sign == (-1 if is_upper(type(term)) else 1)
            and (value := isolate(term, *goal.args)) is not None
        ):
            view = landscape(context, term)
            bound = inward(type(term), view.body, value)
            each = worth_trying(view.inner, bound) and view.inner.prove(bound)
            known = view.within_bound(view.each(each), value) if each else None
            if known and (
                theorem := context.arith(goal, known) or holds(context.knowing(known), goal)
            ):
                return logic.because("a bound at every point", theorem)
    for term, sign in found:
        if sign != (-1 if is_upper(type(term)) else 1):
            for fact in _reached(landscape(context, term), goal):
                if theorem := by_replacing(context, goal, term, fact):
                    return logic.because("a value at a chosen point", theorem)
            break
    return None


def by_position(context: Context, goal: Term, term: Extremum) -> Theorem | None:
    """By cases: on which side of an end the critical point is, or else which end is the better."""
    view = landscape(context, term)
    if not is_elementary(view.body) or len([m for m in context.done if isinstance(m, Term)]) > 1:
        return None
    lows, highs = ends(view.inside, view.x)
    points = attempt(critical_points, view.body, view.x) or []
    tests = [low < point for point in points for low in lows]
    tests += [point < high for point in points for high in highs]
    tests += [
        term.function(low) <= term.function(high) for low in lows for high in highs if not points
    ]
    for test in tests:
        if test not in context.done and not (plausible(context, test) or plausible(context, ~test)):
            halves = [context.having_done(test).assuming(case) for case in (test, ~test)]
            return cases(test, *(need(half.prove(goal)) for half in halves))
    return None
