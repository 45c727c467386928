"""The mean value rule: a function is nonnegative if it is so at an anchor and rises from there."""

from functools import cache
from itertools import islice

import numpy as np

from derive.kernel import logic
from derive.kernel.derivative import continuity, differentiate
from derive.kernel.schematic import a, b
from derive.kernel.theorem import Theorem
from derive.prover.context import attempt
from derive.prover.floats import Array
from derive.prover.real import signs
from derive.prover.real.leaf import inner_atoms
from derive.prover.real.lemmas import antecedents, schema
from derive.prover.real.monotone import above_its_limit, at, monotone
from derive.prover.real.plans import Descent, Plan, Planner
from derive.prover.real.scope import Scope, Solve
from derive.prover.rules import (
    back,
    cases,
    conjoin_all,
    instance,
    mp,
    need,
)
from derive.terms import (
    DOWNWARD,
    UPWARD,
    ZERO,
    Between,
    Le,
    Lt,
    Relation,
    Sym,
    Tends,
    Term,
    conjuncts,
    lam,
    substitute,
)

MOST_PLANS = 4
LIMIT_WORK = 500


def by_mean_value(planner: Planner, solve: Solve) -> Theorem | None:
    """`solve` proves the goals at the anchor and on the derivative."""
    scope, order = planner.scope, Lt if isinstance(planner.goal, Lt) else Le
    for plan in islice(planner.plans(), MOST_PLANS):
        if isinstance(plan, Plan):
            theorem = attempt(_follow, scope, order, plan, solve)
        else:
            theorem = attempt(_descend, scope, order, plan, solve)
        if theorem:
            theorem = back(planner.equivalence(plan.direction), theorem)
            return logic.because("mean value theorem", theorem)
    return None


def _descend(scope: Scope, order: type[Relation], plan: Descent, solve: Solve) -> Theorem:
    direction, side, variable = plan.direction, plan.side, plan.direction.variable
    if order is Lt:  # a limit gives only ≤, so the first step is taken apart
        return _follow(scope, Lt, Plan(direction, variable + side, tight=True), solve)
    function, far = lam(variable, direction.function), scope.fresh(variable.name)
    here = scope.columns[variable]
    beyond = variable <= far if side > 0 else far <= variable
    columns = {**scope.columns, far: here + side * (1 + np.abs(here))}
    inner = scope.within([*scope.facts, logic.assume(beyond)], columns)
    falls = _grows(inner, Le, Plan(direction, far, tight=True), side < 0, solve)
    with scope.limited(LIMIT_WORK):
        limit = need(scope.prove(Tends(UPWARD if side > 0 else DOWNWARD, function, ZERO)))
    law = instance(above_its_limit(side), f=function, a=variable)
    return mp(law, limit, logic.generalise(far, logic.discharge(beyond, falls)))


def _follow(scope: Scope, order: type[Relation], plan: Plan, solve: Solve) -> Theorem:
    variable, anchor = plan.variable, plan.anchor
    function = lam(variable, plan.function)
    at_anchor = solve
    if isinstance(anchor, Sym) and anchor not in plan.function.symbols:
        at_anchor = scope.provers.settle  # a search would meet the same goal again
    start = at_anchor(scope, function(anchor) > 0) if order is Lt and not plan.tight else None
    growth = Le if start or order is Le else Lt
    start = start or need(at_anchor(scope, function(anchor) >= 0))
    first = type(start.conclusion)
    law = schema(first(ZERO, a), growth(a, b), order(ZERO, b))
    law = mp(logic.instantiate(law, {a: function(anchor), b: plan.function}), start)

    def side(inner: Scope, rising: bool) -> Theorem:
        return _grows(inner, growth, plan, rising, solve)

    above = anchor <= variable
    for rising, order_of_ends in ((True, above), (False, variable <= anchor)):
        if not scope.fails(order_of_ends) and solve(scope, order_of_ends):
            return mp(law, side(scope, rising))
    halves = side(scope.supposing(above), True), side(scope.supposing(~above), False)
    return mp(law, cases(above, *halves))


def _grows(scope: Scope, order: type[Relation], plan: Plan, rising: bool, solve: Solve) -> Theorem:
    """f(anchor) ⋈ f(variable), where the variable is on one side of the anchor."""
    variable, function = plan.variable, lam(plan.variable, plan.function)
    low, high = (plan.anchor, variable) if rising else (variable, plan.anchor)
    ends = order(low, high)
    ordered = scope.arith(ends, *scope.plain) or need(solve(scope, ends))

    point = scope.fresh(variable.name)
    between = Between(point, low, high)
    inside = _segment(scope, plan, point, between, ordered, rising)
    smooth = differentiate(function, point)
    conditions, claim = antecedents(smooth.conclusion)
    slope = claim.args[2]
    scope.search.spend(slope.size / 40)
    smooth = mp(smooth, *(_condition(inside, each, solve) for each in conditions))
    signed = need(solve(inside, order(ZERO, slope) if rising else order(slope, ZERO)))
    everywhere = logic.generalise(point, logic.discharge(between, logic.conjoin(smooth, signed)))

    continuous = continuity(low, high, function)
    closed, defined = at(continuous.conclusion.args[0], point).args
    whole = _segment(scope, plan, point, closed, ordered, rising)
    proofs = conjoin_all(_condition(whole, each, solve) for each in conjuncts(defined))
    continuous = mp(continuous, logic.generalise(point, logic.discharge(closed, proofs)))

    law = instance(monotone(order, rising), a=low, b=high, f=function, g=lam(point, slope))
    return mp(law, ordered, continuous, everywhere)


def _condition(scope: Scope, condition: Term, solve: Solve) -> Theorem:
    return need(signs.stated(scope, condition) or solve(scope, condition))


def _segment(
    scope: Scope, plan: Plan, point: Sym, bounds: Term, ordered: Theorem, rising: bool
) -> Scope:
    """The facts about a point between the anchor and the variable, which they no longer mention."""
    variable, assumed = plan.variable, logic.assume(bounds)
    is_open = isinstance(bounds, Between)
    here, start = scope.columns[variable], scope.points.values(plan.anchor)
    share = np.resize(_shares()[0 if is_open else 1], len(here))
    with np.errstate(all="ignore"):
        column = start + share * (here - start)
    kept = np.isfinite(column) & ((column != start) | (not is_open))
    columns = {key: each[kept] for key, each in {**scope.columns, point: column}.items()}
    probe = scope.within((), columns)

    near = Lt if is_open else Le
    wishes: list[Term] = [near(plan.anchor, point) if rising else near(point, plan.anchor)]
    facts = [fact for fact in scope.facts if variable not in fact.conclusion.symbols]
    moving = [fact for fact in scope.facts if variable in fact.conclusion.symbols]
    for fact in moving:
        if isinstance(moved := substitute(fact.conclusion, {variable: point}), Le | Lt):
            wishes += [moved.left < moved.right, moved.left <= moved.right]
    premises = [assumed, ordered, *scope.plain, *moving]
    premises += filter(None, [signs.sign(scope, plan.anchor).theorem])
    for wish in dict.fromkeys(wishes):
        implied = isinstance(wish, Le) and any(
            t.conclusion == (wish.left < wish.right) for t in facts
        )
        if not implied and not probe.fails(wish):
            facts += filter(None, [scope.arith(wish, *premises, work=signs.SIGN_WORK)])
    if is_open and any(variable in a.symbols for t in moving for a in inner_atoms(t.conclusion)):
        # Such a fact seldom carries over, but it may serve as an anchor.
        far = point < variable if rising else variable < point
        facts += [*moving, need(scope.arith(far, assumed))]
    return scope.within(facts, columns)


@cache
def _shares() -> tuple[Array, Array]:
    """Positions along an open segment and along a closed one, many of them near its ends."""
    inside = np.random.default_rng(2).beta(0.7, 0.5, 61).clip(1e-3, 1 - 1e-6)
    return inside, np.concatenate([[0, 1], inside[:5]])
