"""Derivatives, and what their signs give: bounds on increments, monotonicity and convexity."""

from collections.abc import Iterator
from functools import partial

from derive import terms
from derive.kernel import derivative, logic
from derive.kernel.axioms import analysis
from derive.kernel.schematic import F, G, a, b, c, f, g, x
from derive.kernel.theorem import Theorem
from derive.prover.calculus import laws
from derive.prover.calculus.chain_rule import by_rules
from derive.prover.calculus.convergence import differentiated
from derive.prover.calculus.deduction import deduce, follows, holds, last_changed, perhaps
from derive.prover.calculus.eventually import Scope
from derive.prover.calculus.limits import eventually, limit_of, limits_along
from derive.prover.calculus.ranges import Range
from derive.prover.calculus.values import PIECEWISE, branches, equal, tidy
from derive.prover.context import Context, attempt, lemma
from derive.prover.rules import (
    Stuck,
    back,
    chain,
    discharge_all,
    eliminate,
    instance,
    mp,
    need,
    right_of,
    then,
    witness,
)
from derive.terms import (
    Between,
    ContinuousOn,
    Derivative,
    Exists,
    HasDerivative,
    Lam,
    Term,
    eq,
    forall,
    lam,
)


def derivative_at(context: Context, function: Lam, point: Term) -> Theorem | None:
    """`HasDerivative`, by the rules where they apply and else as a limit."""
    if found := attempt(differentiated, context, function, point):
        return logic.because("differentiation", found)
    if found := attempt(_nearby, context, function, point):
        return found
    if found := attempt(by_rules, context, function, point):
        return logic.because("differentiation", found)
    variable = context.fresh(function.name)
    quotient = lam(variable, (function(variable) - function(point)) / (variable - point))
    limit = need(limit_of(context, terms.Near(point), quotient))
    return back(
        instance(analysis.HAS_DERIVATIVE, f=function, a=point, c=limit.conclusion.args[-1]), limit
    )


@lemma
def _agreeing(context: Context) -> Theorem:
    """Functions that agree at a point and near it have the same derivative there."""
    near = terms.Eventually(terms.Near(a), lam(x, eq(f(x), g(x))))
    guards = [near, eq(f(a), g(a)), HasDerivative(G, a, c)]
    scope = Scope(context, terms.Near(a))
    values = scope.use(logic.assume(near)), logic.assume(guards[1])
    same = scope.eventually(logic.rewrite((f(scope.x) - f(a)) / (scope.x - a), *values))
    limit = mp(instance(analysis.HAS_DERIVATIVE, f=G), logic.assume(guards[2]))
    found = deduce(context, laws.congruent(), same, limit)
    return discharge_all(guards, back(analysis.HAS_DERIVATIVE, found))


def _open_conditions(context: Context, function: Lam, point: Term) -> Iterator[Lam]:
    """What must hold near the point for the inner derivatives and the cases to have a formula."""
    variable = context.fresh("x")
    body = function(variable)
    while inner := [p for p in body.walk() if _needs_a_formula(p) and not p.loose]:
        if isinstance(part := inner[0], Derivative):
            value = part.function(part.point)
        else:
            test, first, second = branches(part)
            taken = perhaps(context, lam(variable, test)(point))
            value = first if taken else second
            yield lam(variable, test if taken else ~test)
        body = terms.replace(body, {part: value})
    _, conditions = attempt(derivative.derivative, body, variable) or (body, [])
    yield from (lam(variable, each) for each in conditions)


def _needs_a_formula(term: Term) -> bool:
    return isinstance(term, (Derivative, *PIECEWISE))


def _nearby(context: Context, function: Lam, point: Term) -> Theorem | None:
    """For a function that is itself a derivative, or is given by cases, from its local formula."""
    from derive.prover.calculus.closed_form import worked_out

    scope = limits_along(context, terms.Near(point)).scope
    body = function(scope.x)
    if not any(_needs_a_formula(part) and not part.loose for part in body.walk()):
        return None
    for condition in _open_conditions(context, function, point):
        if scope.x in condition(scope.x).symbols and (
            found := attempt(eventually, context, scope.approach, condition)
        ):
            scope.learn(found)
    near, here = (
        then(worked_out(inside, function(place)), partial(tidy, inside))
        for inside, place in ((scope.inner, scope.x), (context, point))
    )
    formula = scope.close(right_of(near))
    if any(_needs_a_formula(part) and part.loose for part in formula.walk()):
        return None
    here = chain(here, equal(context, right_of(here), formula(point)))
    known = need(derivative_at(context, formula, point))
    values = {"f": function, "g": formula, "a": point}
    return deduce(context, _agreeing(), scope.eventually(near), here, known, **values)


def prove_derivative(context: Context, goal: HasDerivative) -> Theorem | None:
    found = need(derivative_at(context, goal.function, goal.point))
    if goal.value == Derivative(goal.function, goal.point):
        return last_changed(found, logic.symmetry(deduce(context, analysis.DERIVATIVE, found)))
    return last_changed(found, need(context.prove(eq(found.conclusion.args[2], goal.value))))


@lemma
def _increment(context: Context, above: bool) -> Theorem:
    def compared(slope: Term, bound: Term) -> Term:
        return slope <= bound if above else bound <= slope

    inside = Between(x, a, b)
    guards = [a < b, ContinuousOn(a, b, F), forall(x, inside >> HasDerivative(F, x, g(x)))]
    mean = mp(analysis.MEAN_VALUE, *map(logic.assume, guards))
    guards.append(forall(x, inside >> compared(g(x), c)))
    point = context.fresh("t")
    if not isinstance(mean.conclusion, Exists):
        raise Stuck
    known = (
        logic.assume(mean.conclusion.predicate(point)),
        logic.specialise(logic.assume(guards[3]), point),
    )
    claim = follows(context, compared(f(b) - f(a), c * (b - a)), *known)
    return discharge_all(guards, eliminate(mean, point, claim))


def increment(
    context: Context, function: Lam, low: Term, high: Term, slope: Term, above: bool
) -> Theorem:
    """f(high) − f(low) ≤ slope·(high − low) if `above`, else ≥, because f′ is so between them."""
    span = Range(context, terms.Integral, low, high, function.name)
    there = differentiated(span.inner, function, span.x)
    value = there.conclusion.args[2]
    bound = need(holds(span.inner, value <= slope if above else slope <= value))
    unbroken = context.apply(derivative.continuity(low, high, function))
    found = deduce(context, _increment(above), unbroken, span.each(there), span.each(bound))
    return logic.because("the mean value theorem", found)


def tangent(
    context: Context, function: Lam, centre: Term, point: Term, slope: Term, above: bool
) -> Theorem:
    """The line through f(centre) with this slope is above f at the point, or below it."""
    line = function(centre) + slope * (point - centre)
    goal = function(point) <= line if above else line <= function(point)
    same = eq(point, centre)
    value = logic.rewrite(function(point), logic.assume(same))
    known = [logic.discharge(same, value)]
    for low, high, side in ((centre, point, above), (point, centre, not above)):
        bound = context.easy(~(low < high))
        if bound is None:
            bound = logic.discharge(
                low < high,
                increment(context.assuming(low < high), function, low, high, slope, side),
            )
        known.append(bound)
    return follows(context, goal, *known)


def prove_convex(context: Context, goal: terms.Convex) -> Theorem | None:
    """Each tangent lies below the graph. At a kink, the slope on one side serves."""
    function, centre, point = goal.function, context.fresh("a"), context.fresh("x")
    slope = _one_sided(function(centre), centre)
    line = function(centre) + slope * (point - centre) <= function(point)
    below = holds(context, line) or tangent(context, function, centre, point, slope, False)
    meaning = instance(analysis.SUPPORTING_LINES, f=function)
    existence = logic.specialise(logic.assume(right_of(meaning)), centre).conclusion
    if not isinstance(existence, Exists):
        raise Stuck
    supported = witness(existence.predicate, slope, logic.generalise(point, below))
    return logic.because("convexity", back(meaning, logic.generalise(centre, supported)))


def _one_sided(term: Term, variable: terms.Sym) -> Term:
    kink = next(
        (
            p
            for p in term.walk()
            if isinstance(p, PIECEWISE) and variable in p.symbols and not p.loose
        ),
        None,
    )
    if kink is None:
        return derivative.derivative(term, variable)[0]
    condition, *sides = branches(kink)
    return terms.Ite(
        condition, *(_one_sided(terms.replace(term, {kink: side}), variable) for side in sides)
    )
