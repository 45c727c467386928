"""Exchanging an expectation with a series."""

from derive.kernel import logic
from derive.kernel.axioms import passage
from derive.kernel.axioms.limits import SERIES_COMPARISON
from derive.kernel.schematic import X_i, Xs, i, m
from derive.kernel.theorem import Theorem
from derive.prover import sums
from derive.prover.calculus.closed_form import closed_form
from derive.prover.calculus.deduction import deduce, follows, within
from derive.prover.calculus.discrete import decided
from derive.prover.calculus.eventually import Scope
from derive.prover.calculus.integers import power_bound
from derive.prover.calculus.ranges import (
    by_partial_sums,
    equation,
    existence,
    partial_sums,
    range_of,
)
from derive.prover.calculus.series import large_scope, partial_sum_below, series_value
from derive.prover.context import Context, attempt, lemma
from derive.prover.facts import atoms, is_arithmetic
from derive.prover.normal.form import unfold
from derive.prover.normal.operators import Expectation, expect_sum, finite
from derive.prover.probability.pointwise import under_one_expectation
from derive.prover.probability.ranges import bound_of
from derive.prover.provisos import random_terms, sizes
from derive.prover.rules import (
    Stuck,
    back,
    chain,
    conjoin_all,
    discharge_all,
    left_of,
    need,
    parts,
    right_of,
)
from derive.prover.surely import surely
from derive.terms import (
    ALONG_INTEGERS,
    INFINITY,
    OMEGA,
    Abs,
    Div,
    Expect,
    Indicator,
    Integrable,
    IsInt,
    Mul,
    Pow,
    Prob,
    Series,
    Sum,
    Summable,
    Sym,
    Term,
    almost_surely,
    apply,
    eq,
    for_each,
    integrable,
    lam,
)

FINITE_WORK = 200
_Z = Sym("Zs", Xs.signature, subscripts=1)


@lemma
def _dominated_series(context: Context) -> Theorem:
    """If |Xᵢ| ≤ Zᵢ and Σ Zᵢ is integrable, so is Σ Xᵢ, and Σ E Xᵢ converges to its mean."""
    size = lam(i, _Z(i, OMEGA))
    given = [
        IsInt(m),
        for_each(i, m, INFINITY, integrable(X_i)),
        for_each(i, m, INFINITY, almost_surely(Abs(X_i) <= size(i))),
        almost_surely(Summable(m, size)),
        integrable(Series(m, size)),
    ]
    context = context.assuming(*given)
    scope = Scope(context, ALONG_INTEGERS)
    both = scope.inner.apply(expect_sum(), n=scope.x)

    mean = Expectation(scope.inner)
    terms, bounds = (lam(i, family(i, mean.variable)) for family in (Xs, _Z))
    sized = sizes(Series(m, terms)).function
    facts = [
        mean.inner.apply(sums.sum_triangle(), m=m, n=scope.x, f=terms),
        mean.inner.apply(sums.sum_monotone(), m=m, n=scope.x, f=sized, g=bounds),
        mean.inner.apply(partial_sum_below(), m=m, n=scope.x, f=bounds),
    ]
    below = follows(context, Abs(Sum(m, scope.x, terms)) <= Series(m, bounds), *facts)
    bounded = scope.eventually(surely(scope.inner, mean.variable, below))

    mean = Expectation(context)
    terms, bounds = (lam(i, family(i, mean.variable)) for family in (Xs, _Z))
    late = large_scope(mean.inner, [], m)
    small = late.eventually(need(late.inner.easy(Abs(terms(late.x)) <= bounds(late.x))))
    converges = deduce(mean.inner, SERIES_COMPARISON, small, m=m)
    pointwise = surely(context, mean.variable, partial_sums(converges))

    limit = deduce(context, passage.DOMINATED_LIMIT, logic.assume(given[4]), bounded, pointwise)
    summed = by_partial_sums(scope, logic.symmetry(equation(both)), logic.conjunct(limit, 1))
    sure = surely(context, mean.variable, converges)
    return discharge_all(given, conjoin_all([summed, logic.conjunct(limit, 0), sure]))


def _sized(context: Context, term: Term) -> Theorem:
    """|term| ≤ the same with the absolute value moved to the bases of its powers."""
    match term:
        case Mul(left, right):
            first, second = _sized(context, left), _sized(context, right)
            return deduce(context, bound_of(Mul), first, second)
        case Div(top, bottom) if positive := decided(context, bottom > 0):
            first = _sized(context, top)
            return follows(context, Abs(term) <= first.conclusion.args[1] / bottom, first, positive)
        case Pow(base, exponent):
            return deduce(context, power_bound(), _sized(context, base), n=exponent)
    return context.easy(Abs(term) <= term) or follows(context, Abs(term) <= Abs(term))


def _exchanged(context: Context, series: Series) -> list[Theorem]:
    """Σ E Xᵢ = E Σ Xᵢ, that the latter is finite, and that Σ Xᵢ converges almost surely."""
    span, body = range_of(context, series)
    mean, each = Expectation(context), Expectation(span.inner)
    stated = random_terms(series, mean.variable)
    if stated is None and isinstance(body, Prob):
        stated = Series(series.low, span.close(Indicator(body.event(mean.variable))))
    if stated is None:
        raise Stuck
    term = mean.close(stated.function(span.x))
    same = unfold(body) or logic.reflexivity(body)
    if right_of(same) != Expect(term):
        same = need(under_one_expectation(span.inner, eq(body, Expect(term)), slopes=False))
    finites = span.each(finite(span.inner, term))
    there = term(each.variable)
    plain = follows(context, Abs(there) <= Abs(there))
    for below in filter(None, [attempt(_sized, each.inner, there), plain]):
        size = each.close(below.conclusion.args[1])(mean.variable)
        if known := attempt(_finite_total, mean, Series(series.low, span.close(size))):
            bounds = span.each(surely(span.inner, each.variable, below))
            law = deduce(context, _dominated_series(), finites, bounds, *known)
            summed, others = logic.conjunct(law, 0), parts(logic.conjunct(law, 1))
            value = equation(span.congruent(same, summed))
            return _worked_out(Expectation(context.knowing(*others)), value) or [value, *others]
    raise Stuck


def _worked_out(mean: Expectation, value: Theorem) -> list[Theorem]:
    """With the series inside the expectation summed, if it has a closed form."""
    variable = right_of(value).args[0]
    closed = closed_form(mean.inner, apply(variable, [mean.variable]))
    if closed is None:
        return []
    both = mean.transfer(logic.symmetry(closed), mean.finite(left_of(closed)))
    return [chain(value, logic.symmetry(equation(both))), existence(both)]


def _finite_total(mean: Expectation, total: Series) -> tuple[Theorem, Theorem]:
    """That a random series converges almost surely, and is integrable."""
    context = mean.context
    if stated := context.recall(Integrable(mean.close(total))):
        converges = need(within(mean.inner, FINITE_WORK, Summable(total.low, total.function)))
        return surely(context, mean.variable, converges), stated
    with context.limited(FINITE_WORK):
        value = need(series_value(mean.inner, total.low, total.function))
        closed = need(closed_form(mean.inner, total))
        whole = mean.transfer(closed, mean.finite(right_of(closed)))
    return surely(context, mean.variable, existence(value)), logic.conjunct(whole, 0)


def by_interchange(context: Context, goal: Term) -> Theorem | None:
    """A comparison of an expectation with a series of expectations."""
    found = atoms(goal)
    if context.outcomes or not is_arithmetic(goal):
        return None
    if not any(isinstance(atom, Expect) for atom in found):
        return None
    series = [atom for atom in found if isinstance(atom, Series)]
    known = [facts for each in series if (facts := attempt(_exchanged, context, each))]
    if not known:
        return None
    form = logic.rewrite(goal, *(facts[0] for facts in known))
    inner = context.knowing(*(fact for facts in known for fact in facts[1:]))
    return logic.because("dominated convergence", back(form, need(inner.prove(right_of(form)))))
