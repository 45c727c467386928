"""The union bound over a sequence of events."""

from collections.abc import Iterator

from derive.kernel.theorem import Theorem
from derive.prover.calculus.closed_form import worked_out
from derive.prover.calculus.deduction import follows, within
from derive.prover.calculus.ranges import Range
from derive.prover.context import Context, attempt, for_range
from derive.prover.convergence.library import cited
from derive.prover.convergence.squeezing import bounds_on
from derive.prover.probability.estimates import UPPER
from derive.prover.probability.indicators import null_event
from derive.prover.probability.pointwise import under_one_expectation
from derive.prover.rules import instance, mp, need, right_of
from derive.terms import INFINITY, Exists, Series, Summable, Sym, Term, eq, lam, prob

NULL_WORK = 30
SUMMABLE_WORK = 400


def countable_union(context: Context, event: Exists, low: Term, outcome: Sym) -> Iterator[Theorem]:
    """Each is P(some Aᵢ from `low` on) ≤ B."""
    span = Range(context, Series, low, INFINITY, event.predicate.name)
    index, inner = span.x, span.inner
    each = prob(event.predicate(index).args[1], outcome)
    if null := within(inner, NULL_WORK, eq(each, 0)):
        never = for_range(index, low, INFINITY, mp(instance(null_event(), A=each.args[0]), null))
        yield need(under_one_expectation(context.knowing(never), eq(prob(event, outcome), 0)))
    finite = within(context, SUMMABLE_WORK, Summable(low, lam(index, each)))
    union = finite and attempt(cited, context, "countable-union-bound", finite)
    if not finite or not union:
        return
    yield union
    for theorem, bound in bounds_on(inner, each, UPPER):
        if larger := within(context, SUMMABLE_WORK, Summable(low, lam(index, bound))):
            compared = span.monotone(follows(context, each <= bound, theorem), finite, larger)
            value = worked_out(context, Series(low, lam(index, bound)))
            goal = prob(event, outcome) <= right_of(value)
            yield follows(context, goal, union, compared, value)
