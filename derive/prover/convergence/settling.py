"""At one outcome, an event that moves with a variable ends up agreeing with a fixed one."""

from collections.abc import Iterator

from derive.kernel import logic
from derive.kernel.axioms.functions import INDUCTION
from derive.kernel.schematic import P, a, k, m, p
from derive.kernel.theorem import Theorem
from derive.prover.calculus import laws
from derive.prover.calculus.deduction import follows
from derive.prover.calculus.limits import Limits
from derive.prover.context import Context, for_range, lemma
from derive.prover.facts import is_opaque
from derive.prover.first_order import by_witnesses
from derive.prover.quantifiers import range_of
from derive.prover.rules import Stuck, discharge_all, instance, mp
from derive.terms import (
    ALONG_INTEGERS,
    BOOL,
    FALSE,
    INFINITY,
    ONE,
    TRUE,
    Abs,
    Connective,
    Eq,
    Eventually,
    Exists,
    Forall,
    Iff,
    InRange,
    IsInt,
    Ite,
    Not,
    Relation,
    Tends,
    Term,
    eq,
    for_each,
    for_some,
    lam,
    substitute,
)


def conditions(term: Term) -> Iterator[Term]:
    """The comparisons, quantifiers and event symbols that the term tests."""
    if term.sort == BOOL and not isinstance(term, Connective | Not):
        yield term
    elif not is_opaque(term):
        for arg in term.args:
            yield from conditions(arg)


def settled(limits: Limits, term: Term) -> Theorem:
    """Eventually, term = itself with each condition at its limit."""
    moving = [each for each in dict.fromkeys(conditions(term)) if limits.scope.x in each.symbols]
    steps = (
        _comparison(limits, c) if isinstance(c, Relation) else _event(limits, c) for c in moving
    )
    return logic.rewrite(term, *steps)


def _comparison(limits: Limits, condition: Relation) -> Theorem:
    scope, gap = limits.scope, condition.right - condition.left
    limit = limits.outcome(gap)
    if not isinstance(limit.conclusion, Tends):
        rising = laws.body_of(limit, scope.x) == gap and not isinstance(condition, Eq)
        far = scope.use(laws.at_least(limit, ONE))
        return follows(scope.context, Iff(condition, TRUE if rising else FALSE), far)
    value = limit.conclusion.value
    close = scope.use(laws.closer_than(scope.context, limit, Ite(eq(value, 0), ONE, Abs(value))))
    # Where the limit is 0, the side from which the gap comes decides.
    ends = (FALSE, eq(value, 0)) if isinstance(condition, Eq) else (value > 0, value >= 0)
    for at_zero, end in zip((~condition, condition), ends, strict=True):
        if side := scope.inner.easy(eq(value, 0) >> at_zero):
            return follows(scope.context, Iff(condition, end), close, side)
    raise Stuck


@lemma
def _persists(context: Context) -> Theorem:
    """If p(k) gives p(k + 1) from m on, then p(a) gives p(k) for each later k."""
    steps = for_each(k, m, INFINITY, p(k) >> p(k + 1))
    start, holds = logic.assume(InRange(a, m, INFINITY)), logic.assume(p(a))
    step = InRange(k, a, INFINITY) >> (p(k) >> p(k + 1))
    later = follows(context, step, logic.specialise(logic.assume(steps), k), start)
    whole = follows(context, IsInt(a), start)
    onward = mp(instance(INDUCTION, m=a, p=P), whole, holds, logic.generalise(k, later))
    return discharge_all([steps], for_range(a, m, INFINITY, logic.discharge(p(a), onward)))


def _event(limits: Limits, condition: Term) -> Theorem:
    scope, context, x = limits.scope, limits.scope.context, limits.scope.x
    if scope.approach != ALONG_INTEGERS:
        raise Stuck
    index = context.fresh("k")
    inner = context.assuming(InRange(index, ONE, INFINITY))
    member = substitute(condition, {x: index})
    union, intersection = for_some(index, 1, INFINITY, member), for_each(index, 1, INFINITY, member)

    def ends_as(end: Term, *premises: Theorem) -> Theorem:
        halves = (
            Eventually(ALONG_INTEGERS, scope.close(h)) for h in (condition >> end, end >> condition)
        )
        both = [scope.use(by_witnesses(context, half, *premises)) for half in halves]
        return logic.tautology(Iff(condition, end), *both)

    if ends := range_of(condition):
        if x in ends[1].symbols and isinstance(condition, Exists | Forall):
            each = condition.predicate(index).args[1]
            unbounded = for_some if isinstance(condition, Exists) else for_each
            return ends_as(unbounded(index, ends[0], INFINITY, each))
        return ends_as(intersection if isinstance(condition, Exists) else union)
    for growing, end in ((member, union), (~member, intersection)):
        if step := inner.easy(growing >> substitute(growing, {index: index + 1})):
            known = for_range(index, ONE, INFINITY, step)
            return ends_as(end, mp(instance(_persists(), m=1, p=lam(index, growing)), known))
    raise Stuck
