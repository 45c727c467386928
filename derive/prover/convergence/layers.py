"""The area under a tail, ∫ w(t)·P(Y > t) dt up to ∞, as an expectation."""

from derive.kernel import logic
from derive.kernel.axioms import limits
from derive.kernel.schematic import F, G, c, f, g, x, y
from derive.kernel.theorem import Theorem
from derive.prover.calculus.deduction import deduce, follows, within
from derive.prover.calculus.integrals import substituted
from derive.prover.calculus.monomials import plain, single
from derive.prover.calculus.ranges import Range, equation, existence, range_of
from derive.prover.calculus.series import itself
from derive.prover.context import Context, lemma
from derive.prover.convergence.library import conclusions
from derive.prover.facts import atoms
from derive.prover.normal import algebra
from derive.prover.normal.operators import Expectation
from derive.prover.rules import Stuck, back, chain, discharge_all, need, right_of
from derive.terms import (
    INFINITY,
    ONE,
    REAL,
    TWO,
    ZERO,
    Abs,
    Expect,
    HasIntegral,
    Integral,
    Le,
    Lt,
    Max,
    Prob,
    Relation,
    Series,
    Term,
    Variance,
    eq,
    forall,
    prob,
)

LAYER_WORK = 250


@lemma
def _between_jumps(context: Context) -> Theorem:
    """If 0 ≤ g ≤ f, and f(y) ≤ g(x) wherever x < y, their integrals from 0 to ∞ agree."""
    above = forall(x, (g(x) >= 0) & (g(x) <= f(x)))
    below = forall(x, forall(y, (x < y) >> (f(y) <= g(x))))
    guards = [above, below, HasIntegral(ZERO, INFINITY, G)]
    known = itself(logic.assume(guards[2]))
    span, target = (Range(context.assuming(c > 1), Integral, ZERO, INFINITY, name) for name in "tu")
    point, small, large = span.x, Integral(ZERO, INFINITY, G), Integral(ZERO, INFINITY, F)
    squeezed = substituted(span, g(point / c) / c, point / c, target, known)
    wider = span.combined(g(point / c), [(c, squeezed)])
    facts = [logic.specialise(logic.assume(above), point), *span.inner.facts]
    facts.append(logic.specialise(logic.specialise(logic.assume(below), point / c), point))
    size = span.each(follows(context, Abs(f(point)) <= g(point / c), *facts))
    exists = deduce(context, limits.INTEGRAL_DOMINATED, size, span.ordered(), existence(wider))
    bounds = [
        span.monotone(follows(context, low <= high, *facts), exists, known, wider)
        for low, high in ((g(point), f(point)), (f(point), g(point / c)))
    ]
    claim = exists.conclusion & (small <= large) & (large <= c * small)
    each = logic.discharge(c > 1, follows(context, claim, exists, wider, *bounds))
    cases = (logic.instantiate(each, {c: value}) for value in (TWO, (large / small + 1) / 2))
    return discharge_all(guards, follows(context, exists.conclusion & eq(large, small), *cases))


def _as_mean(context: Context, integral: Integral) -> Theorem:
    """From 0 the weight may be a power of t. From elsewhere it is a constant."""
    span, body = range_of(context, integral)
    mean = Expectation(context)
    tails = [atom for atom in atoms(body) if isinstance(atom, Prob) and span.x in atom.symbols]
    event = tails[0].event(mean.variable) if len(tails) == 1 else None
    if not isinstance(event, Le | Lt) or event.left != span.x or span.x in event.right.symbols:
        raise Stuck
    weight = single(algebra.simplified(body / tails[0]), span.x)
    if weight.without(span.x).powers:
        raise Stuck
    power = plain(weight.exponent(span.x) + 1)
    variable = event.right if power == ONE else event.right**power
    if integral.low != ZERO:
        if power != ONE:
            raise Stuck
        variable = Max(variable - integral.low, ZERO)
    laws = conclusions(context, "layer-cake", X=mean.close(variable))
    area, exists = need(next(laws, None)), need(next(laws, None))
    if isinstance(event, Le):
        weak = span.close(prob(span.x <= variable, mean.variable))
        same = context.apply(_between_jumps(), exists, f=weak, g=exists.conclusion.args[2])
        area, exists = chain(area, logic.symmetry(equation(same))), existence(same)
    if integral.low != ZERO:
        target, tail = range_of(context, right_of(area))
        moved = span.x - integral.low
        shifted = substituted(span, target.close(tail)(moved), moved, target, itself(exists))
        area, exists = chain(area, logic.symmetry(equation(shifted))), existence(shifted)
    scaled = plain(weight.coefficient / power) * right_of(area)
    same = need(within(context.knowing(exists), LAYER_WORK, eq(integral, scaled)))
    return chain(same, logic.congruence(scaled, logic.symmetry(area)))


def by_layers(context: Context, goal: Term) -> Theorem | None:
    found = atoms(goal) if isinstance(goal, Relation) and not context.outcomes else ()
    areas = [a for a in found if isinstance(a, Integral) and a.high == INFINITY]
    areas = [area for area in areas if area.low.sort == REAL]
    if len(areas) != 1 or not any(isinstance(atom, Expect | Variance | Series) for atom in found):
        return None
    form = logic.rewrite(goal, _as_mean(context, areas[0]))
    return back(form, need(context.prove(right_of(form))))
