"""The mean of a function of a variable over some integers is a sum or a series."""

from derive.kernel import logic
from derive.kernel.axioms import analysis, passage
from derive.kernel.axioms.probability import DOMINATED
from derive.kernel.schematic import G, X, a, b, f, g, i, m, n, x
from derive.kernel.theorem import Theorem
from derive.prover import sums
from derive.prover.calculus import laws
from derive.prover.calculus.deduction import deduce, follows
from derive.prover.calculus.eventually import Scope, past
from derive.prover.calculus.ranges import series_as_limit
from derive.prover.context import Context, lemma
from derive.prover.normal.operators import Expectation, Summation, expect_sum
from derive.prover.probability.indicators import combined, scaled_indicator, valued
from derive.prover.rules import cases, chain, discharge_all, instance, mp, need
from derive.terms import (
    ALONG_INTEGERS,
    INFINITY,
    OMEGA,
    ONE,
    Abs,
    Iff,
    Indicator,
    InRange,
    IsInt,
    Sum,
    Summable,
    Term,
    almost_surely,
    eq,
    for_each,
    integrable,
    lam,
    prob,
)


def _part(point: Term, high: Term) -> Term:
    return f(point) * Indicator(InRange(point, m, high))


def _terms(high: Term, size: Term) -> Term:
    return for_each(i, m, high, eq(size * prob(eq(X, i)), g(i)))


@lemma
def two_values(context: Context) -> Theorem:
    """X is a or b → f(X) is integrable, with mean (f(b) − f(a))·P(X = b) + f(a)."""
    given = almost_surely(eq(X, a) | eq(X, b))
    mean = Expectation(context.assuming(given))
    point = lam(OMEGA, X)(mean.variable)
    jump = instance(scaled_indicator(), c=f(b) - f(a), A=lam(OMEGA, eq(X, b)))
    affine = eq(f(point), 1 * ((f(b) - f(a)) * Indicator(eq(point, b))) + f(a))
    there = need(context.arith(affine, *mean.inner.facts, integers=True))
    return logic.discharge(given, mean.carry(there, combined(mean, [(ONE, jump)], f(a))))


@lemma
def picked_term(context: Context) -> Theorem:
    """Σ f(i)·1{x = i} is f(x) if x is in the range, and otherwise 0."""
    claim = eq(Sum(m, n, lam(i, f(i) * Indicator(eq(x, i)))), _part(x, n))

    def step(k: Term) -> list[Theorem]:
        last = eq(x, k + 1)
        grown = Iff(InRange(x, m, k + 1), InRange(x, m, k) | last)
        known = logic.assume(InRange(k, m - 1, INFINITY))
        same, whole = (
            logic.discharge(last, logic.congruence(each, logic.assume(last)))
            for each in (f(x), IsInt(x))
        )
        halves = (logic.assume(case) for case in (IsInt(x), ~IsInt(x)))
        return [cases(IsInt(x), *(follows(context, grown, known, whole, h) for h in halves)), same]

    return sums.by_induction(context, [], claim, step=step)


@lemma
def range_mean(context: Context) -> Theorem:
    """If f(i)·P(X = i) = g(i) from m to n, then f(X)·1{X in that range} has mean Σ g."""
    given = [IsInt(m), IsInt(n), _terms(n, f(i))]
    context = context.assuming(*given)
    mean, total = Expectation(context), Summation(context, m, n)
    index = total.variable
    each = instance(scaled_indicator(), c=f(index), A=lam(OMEGA, eq(X, index)))
    family = total.close(lam(OMEGA, f(index) * Indicator(eq(X, index))))
    both = total.law(expect_sum(), total.each(logic.conjunct(each, 0)), Xs=family)
    term = total.inner.apply(logic.specialise(logic.assume(given[2]), index))
    both = valued(both, total.congruent(chain(logic.conjunct(each, 1), term)))
    there = context.apply(picked_term(), x=lam(OMEGA, X)(mean.variable))
    return discharge_all(given, mean.carry(logic.symmetry(there), both))


def _partial(scope: Scope, size: Term) -> Theorem:
    """`range_mean` up to the scope's variable, from the terms for all later indices."""
    total = Summation(scope.inner, m, scope.x)
    term = total.inner.apply(logic.specialise(logic.assume(_terms(INFINITY, size)), total.variable))
    return scope.inner.apply(range_mean(), total.each(term), n=scope.x, f=lam(i, size))


def _fills_up(context: Context, size: Term) -> Theorem:
    """Almost surely the part up to n tends to the whole."""
    scope = Scope(context, ALONG_INTEGERS)
    value = lam(i, size)(X)
    late = scope.use(past(context, ALONG_INTEGERS, lam(x, x >= X), X))
    whole, part = (value * Indicator(InRange(X, m, end)) for end in (INFINITY, scope.x))
    same = scope.eventually(follows(context, eq(part, whole), late))
    fixed = instance(laws.constant(), approach=ALONG_INTEGERS, c=whole)
    return logic.generalise(OMEGA, deduce(context, laws.congruent(), same, fixed))


@lemma
def series_mean(context: Context) -> Theorem:
    """The same from m on, for an integrable part: Σ g converges to its mean."""
    whole = _part(X, INFINITY)
    given = [IsInt(m), _terms(INFINITY, f(i)), integrable(whole)]
    context = context.assuming(*given)
    scope = Scope(context, ALONG_INTEGERS)
    size = follows(context, Abs(_part(X, scope.x)) <= Abs(whole))
    size_finite = deduce(
        context,
        DOMINATED,
        logic.assume(given[2]),
        logic.generalise(OMEGA, follows(context, Abs(Abs(whole)) <= Abs(whole))),
    )
    bounded = scope.eventually(logic.generalise(OMEGA, size))
    limit = deduce(context, passage.DOMINATED_LIMIT, size_finite, bounded, _fills_up(context, f(i)))
    same = scope.eventually(logic.symmetry(logic.conjunct(_partial(scope, f(i)), 1)))
    sums_tend = deduce(context, laws.congruent(), same, logic.conjunct(limit, 1))
    both = deduce(context, series_as_limit(), sums_tend)
    value = logic.symmetry(logic.conjunct(both, 1))
    return discharge_all(given, logic.conjoin(logic.conjunct(both, 0), value))


@lemma
def series_finite(context: Context) -> Theorem:
    """If |f(i)|·P(X = i) = g(i) from m on, and Σ g converges, the part is integrable."""
    size = Abs(f(i))
    given = [IsInt(m), _terms(INFINITY, size), Summable(m, G)]
    context = context.assuming(*given)
    scope = Scope(context, ALONG_INTEGERS)
    both = _partial(scope, size)
    sign = follows(context, Abs(f(X)) * Indicator(InRange(X, m, scope.x)) >= 0)
    each = scope.eventually(logic.conjoin(logic.conjunct(both, 0), logic.generalise(OMEGA, sign)))
    sums_tend = mp(instance(analysis.SUMMABLE, f=G), logic.assume(given[2]))
    means = deduce(context, laws.congruent(), scope.eventually(logic.conjunct(both, 1)), sums_tend)
    limit = deduce(context, passage.FATOU, each, means, _fills_up(context, size))
    sizes = Abs(_part(X, INFINITY)) <= Abs(Abs(f(X)) * Indicator(InRange(X, m, INFINITY)))
    sure = logic.generalise(OMEGA, follows(context, sizes))
    return discharge_all(given, deduce(context, DOMINATED, logic.conjunct(limit, 0), sure))
