"""An integral against a density that has no formula, as an expectation."""

from collections.abc import Sequence
from itertools import pairwise

from derive.kernel import logic
from derive.kernel.axioms import laws
from derive.kernel.theorem import Theorem
from derive.prover.calculus.aligning import restricted
from derive.prover.calculus.deduction import follows, perhaps, within
from derive.prover.calculus.ranges import Range, equation, existence, function_of
from derive.prover.calculus.series import itself
from derive.prover.context import Context, attempt, remembered
from derive.prover.facts import about, atoms, is_arithmetic
from derive.prover.laws import table
from derive.prover.laws.pieces import cuts
from derive.prover.normal import algebra
from derive.prover.normal.operators import Expectation
from derive.prover.probability.indicators import restriction_finite
from derive.prover.rules import Stuck, back, chain, instance, mp, need, right_of
from derive.prover.surely import at_outcomes
from derive.terms import (
    ONE,
    REAL,
    Abs,
    App,
    Between,
    DensityLaw,
    Div,
    HasIntegral,
    HasLaw,
    Indicator,
    Integrable,
    Integral,
    Lam,
    Mul,
    Term,
    apply,
    eq,
    lam,
)

FINITE_WORK = 150


def _without(term: Term, weight: Term) -> Term:
    """The term over one of its factors, with the others as they were written."""
    match term:
        case Mul(left, right) if weight in (left, right):
            return left if right == weight else right
        case Mul(left, right) | Div(left, right) if weight not in atoms(right):
            return term.rebuild([_without(left, weight), right])
        case Mul(left, right) if weight not in atoms(left):
            return left * _without(right, weight)
    return ONE if term == weight else algebra.simplified(term / weight)


def _of_one_sign(context: Context, fact: Theorem, factor: Lam, exists: Theorem) -> Theorem:
    """Where the integrand keeps its sign, the integral converges absolutely."""
    low, high, integrand = exists.conclusion.args
    span = Range(context, Integral, low, high, "x")
    value, body = factor(span.x), apply(integrand, [span.x])
    weight = apply(table.law_in(fact).args[0], [span.x])
    whole = itself(exists)
    if not (sign := perhaps(span.inner, value >= 0)):
        sign = need(perhaps(span.inner, value <= 0))
        whole = span.combined(-body, [(-ONE, whole)])
    size = function_of(whole)
    plain = follows(
        context, eq(Abs(value), sign.conclusion.args[1] - sign.conclusion.args[0]), sign
    )
    product = logic.congruence(Abs(value) * weight, plain)
    same = chain(product, algebra.identity(span.inner, right_of(product), size(span.x)))
    bound = follows(context, Abs(value) * weight <= size(span.x), same)
    rule = table.entry(laws.DENSITY_INTEGRABLE, fact, f=factor, low=low, high=high, integrand=size)
    return mp(rule, span.each(bound), existence(whole))


def _converges_absolutely(context: Context, fact: Theorem, factor: Lam, exists: Theorem) -> Theorem:
    """Piece by piece, between the points at which the factor changes sign."""
    low, high, _ = exists.conclusion.args
    if theorem := attempt(_of_one_sign, context, fact, factor, exists):
        return theorem
    x, mean = context.fresh("x"), Expectation(context)
    points = cuts(context, Abs(factor(x)), x, low, high, whole=False)
    if not points:
        raise Stuck
    pieces = [restricted(context, exists, *ends) for ends in pairwise([low, *points, high])]
    finites = [_of_one_sign(context, fact, factor, piece) for piece in pieces]
    context.remember(*finites)
    total = algebra.total(apply(each.conclusion.args[0], [mean.variable]) for each in finites)
    point = apply(fact.conclusion.args[0], [mean.variable])
    facts = [there for each in _avoided(fact, points) for there in at_outcomes(mean.inner, each)]
    part = factor(point) * Indicator(Between(point, low, high))
    same = need(mean.inner.knowing(*facts).easy(eq(part, total)))
    return logic.conjunct(mean.transfer(same, mean.finite(total)), 0)


def _avoided(fact: Theorem, points: Sequence[Term]) -> list[Theorem]:
    """That the variable almost surely takes none of these values."""
    real = (point for point in points if point.sort == REAL)
    return [logic.conjunct(table.entry(laws.DENSITY, fact, t=point), 1) for point in real]


def _part_finite(
    context: Context, fact: Theorem, factor: Lam, integral: Integral | HasIntegral
) -> Theorem:
    mean = Expectation(context)
    point = apply(fact.conclusion.args[0], [mean.variable])
    value, inside = factor(point), Between(point, *integral.args[:2])
    whole = Integrable(mean.close(value))
    converges = HasIntegral(integral.low, integral.high, integral.function)
    exists = None if context.recall(whole) else context.recall(converges)
    if exists and (found := attempt(_converges_absolutely, context, fact, factor, exists)):
        return found
    rule = instance(restriction_finite(), X=whole.variable, A=mean.close(inside))
    return mp(rule, need(within(context, FINITE_WORK, whole)))


@remembered
def _as_mean(context: Context, integral: Integral | HasIntegral) -> list[Theorem]:
    """That it exists, which expectation it is, and facts that help to compare that one."""
    low, high, x = integral.low, integral.high, context.fresh("x")
    for fact in about(context, HasLaw, integral):
        law = table.law_in(fact)
        if not isinstance(law, DensityLaw) or not isinstance(weight := law.density(x), App):
            continue
        if weight not in atoms(integral.function(x)):
            continue
        factor = lam(x, _without(integral.function(x), weight))
        if weight in atoms(factor(x)):
            continue
        same = algebra.identity(context, factor(x) * weight, integral.function(x))
        each = logic.generalise(x, logic.discharge(Between(x, low, high), same))
        values = {"f": factor, "integrand": integral.function, "low": low, "high": high}
        ordered = Range(context, Integral, low, high, "x").ordered()
        finite = _part_finite(context, fact, factor, integral)
        both = mp(table.entry(laws.DENSITY_MEAN, fact, **values), ordered, each, finite)
        value = logic.symmetry(logic.conjunct(both, 1))
        if REAL not in (low.sort, high.sort):
            mean = Expectation(context)
            part = apply(finite.conclusion.args[0], [mean.variable])
            whole = mean.transfer(follows(context, eq(part.args[0], part)), finite)
            finite, value = logic.conjunct(whole, 0), chain(value, logic.symmetry(equation(whole)))
        return [logic.conjunct(both, 0), value, finite, *_avoided(fact, (low, high))]
    raise Stuck


def by_density(context: Context, goal: Term) -> Theorem | None:
    if not context.search.has(DensityLaw):
        return None
    if isinstance(goal, HasIntegral):
        return _as_mean(context, goal)[0]
    integrals = [atom for atom in atoms(goal) if isinstance(atom, Integral)]
    found = [facts for each in integrals if (facts := attempt(_as_mean, context, each))]
    if not found or not is_arithmetic(goal):
        return None
    means = logic.rewrite(goal, *(facts[1] for facts in found))
    inner = context.knowing(*(fact for facts in found for fact in facts[2:]))
    return logic.because("the density", back(means, need(inner.prove(right_of(means)))))
