"""Series of probabilities: summed as one expectation, or compared with a series of bounds."""

from itertools import pairwise

from derive.kernel import logic
from derive.kernel.axioms import limits
from derive.kernel.schematic import i, m, n, x
from derive.kernel.theorem import Theorem
from derive.prover import sums
from derive.prover.calculus import laws
from derive.prover.calculus.deduction import deduce, follows, within
from derive.prover.calculus.eventually import Scope
from derive.prover.calculus.limits import limit_of
from derive.prover.calculus.ranges import by_partial_sums
from derive.prover.calculus.series import large_scope
from derive.prover.context import Context, attempt, for_range, lemma, remembered
from derive.prover.convergence.squeezing import bounds_on
from derive.prover.facts import about, atoms, contains, is_arithmetic
from derive.prover.isolate import isolate
from derive.prover.laws.counting import series_mean
from derive.prover.normal import algebra
from derive.prover.normal.operators import Expectation, Summation
from derive.prover.probability.estimates import UPPER
from derive.prover.probability.families import by_counting, said_disjoint
from derive.prover.probability.indicators import event_in
from derive.prover.probability.pointwise import under_one_expectation
from derive.prover.probability.signs import signs
from derive.prover.rules import Stuck, back, chain, instance, left_of, need, right_of
from derive.prover.schemas import function_symbols
from derive.prover.surely import at_outcome
from derive.terms import (
    ALONG_INTEGERS,
    INFINITY,
    ZERO,
    Abs,
    AlongIntegers,
    App,
    Ceil,
    Eq,
    Floor,
    Iff,
    Indicator,
    IsInt,
    Lam,
    Le,
    Lt,
    Max,
    Min,
    Prob,
    Series,
    Sum,
    Summable,
    Term,
    eq,
    for_some,
    lam,
    prob,
)

COMPARISON_WORK = 500


@lemma
def _reached(context: Context) -> Theorem:
    """How many integers from m to n are at most the integer x."""
    count = Sum(m, n, lam(i, Indicator(i <= x)))
    return sums.by_induction(context, [IsInt(x)], eq(count, Max(ZERO, Min(x, n) - m + 1)))


def _counted(context: Context, low: Term, high: Term, events: Lam) -> tuple[Term, Theorem]:
    """The last k at which N ≥ k, and from it Σ 1{N ≥ k} over a range."""
    total = Summation(context, low, high)
    event = events(total.variable)
    edge = isolate(total.variable, *event.args) if isinstance(event, Le | Lt) else None
    if edge is None:
        raise Stuck
    edge, strict = algebra.simplified(edge), isinstance(event, Lt)
    last = Ceil(edge) - 1 if strict else Floor(edge)
    if context.easy(IsInt(edge)):
        last = algebra.simplified(edge - int(strict))
    below = total.variable < edge if strict else total.variable <= edge
    sides = (event, below, total.variable <= last)
    known = [need(total.inner.easy(Iff(*pair))) for pair in pairwise(sides)]
    same = follows(context, eq(Indicator(event), Indicator(total.variable <= last)), *known)
    return last, chain(total.congruent(same), total.law(_reached(), x=last))


def _of_tails(scope: Scope, low: Term, function: Lam) -> Theorem:
    """Σ P(N ≥ k) up to the scope's variable."""
    mean, index = Expectation(scope.inner), scope.context.fresh("k")
    events = lam(index, event_in(function(index), mean.variable))
    _, count = _counted(mean.inner, low, scope.x, events)
    swapped = need(
        under_one_expectation(scope.inner, eq(Sum(low, scope.x, function), mean.of(left_of(count))))
    )
    return chain(swapped, mean.congruent(count))


def count_of_levels(context: Context, low: Term, function: Lam) -> Theorem | None:
    """The evaluation of Σ 1{N ≥ k}."""
    if not isinstance(function.body, Indicator):
        return None
    scope = large_scope(context, [], low, "n")
    last, count = _counted(scope.inner, low, scope.x, lam(scope.x, function(scope.x).args[0]))
    late = scope.use(laws.at_least(laws.moves(AlongIntegers), last))
    value = Max(ZERO, last - low + 1)
    same = follows(context, eq(left_of(count), value), count, late)
    return by_partial_sums(scope, same, instance(laws.constant(), approach=ALONG_INTEGERS, c=value))


def _of_disjoint(scope: Scope, low: Term, function: Lam) -> Theorem:
    index, (outcome, _) = scope.context.fresh("i"), at_outcome(scope.context)
    union = prob(for_some(index, low, scope.x, event_in(function(index), outcome)), outcome)
    return need(by_counting(scope.inner, eq(Sum(low, scope.x, function), union)))


def _of_masses(context: Context, low: Term, function: Lam) -> Theorem | None:
    """Σ f(k)·P(N = k) is the mean of f(N) over those values."""
    (index, inner), (outcome, _) = context.ranging(low, INFINITY, "k"), at_outcome(context)
    term = function(index)
    for mass in (leaf for leaf in algebra.leaves(term) if isinstance(leaf, Prob)):
        event, weight = mass.event(outcome), algebra.simplified(term / mass)
        if isinstance(event, Eq) and event.right == index and index not in event.left.symbols:
            each = for_range(index, low, INFINITY, algebra.identity(inner, weight * mass, term))
            values = {"X": lam(outcome, event.left), "f": lam(index, weight), "g": function}
            both = context.apply(series_mean(), each, m=low, **values)
            return logic.conjoin(logic.conjunct(both, 0), logic.symmetry(logic.conjunct(both, 1)))
    return None


@remembered
def _summed(context: Context, low: Term, function: Lam) -> Theorem | None:
    """That the series converges, and its sum."""
    if theorem := attempt(_of_masses, context, low, function):
        return theorem
    event = function.body.event.body if isinstance(function.body, Prob) else None
    if isinstance(event, Le | Lt):
        method = _of_tails
    elif isinstance(event, App) and said_disjoint(context, event):
        method = _of_disjoint
    else:
        return None
    scope = large_scope(context, [], low, "n")
    same = method(scope, low, function)
    return by_partial_sums(
        scope, same, need(limit_of(context, ALONG_INTEGERS, scope.close(right_of(same))))
    )


def _compared(context: Context, goal: Summable) -> Theorem | None:
    stated = about(context, Summable, *function_symbols(goal))
    if not isinstance(goal.function.body, Prob) or stated:
        return None
    scope = large_scope(context, [], goal.low, "n")
    atom = goal.function(scope.x)
    for theorem, bound in bounds_on(scope.inner, atom, UPPER):
        if larger := within(context, COMPARISON_WORK, Summable(goal.low, scope.close(bound))):
            size = follows(context, Abs(atom) <= bound, theorem, *signs(scope.inner, atom))
            return deduce(context, limits.SERIES_COMPARISON, scope.eventually(size), larger)
    return None


def by_series_of_probabilities(context: Context, goal: Term) -> Theorem | None:
    if not contains(goal, Prob):
        return None
    if isinstance(goal, Summable):
        both = attempt(_summed, context, goal.low, goal.function)
        return logic.conjunct(both, 0) if both else _compared(context, goal)
    found = (atom for atom in atoms(goal) if isinstance(atom, Series))
    values = [
        both for each in found if (both := attempt(_summed, context, each.low, each.function))
    ]
    if not values or not is_arithmetic(goal):
        return None
    summed = logic.rewrite(goal, *(logic.conjunct(both, 1) for both in values))
    return back(summed, need(context.prove(right_of(summed))))
