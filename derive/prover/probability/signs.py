"""What holds of an expectation or a sum whatever the goal: its sign and its range."""

from derive.kernel import logic
from derive.kernel.axioms.probability import (
    CONDITIONAL_PROBABILITY,
    DOMINATED,
    PROBABILITY,
    VARIANCE,
)
from derive.kernel.schematic import A, B, X
from derive.kernel.theorem import Theorem
from derive.prover import sums
from derive.prover.context import Context, attempt, lemma, remembered
from derive.prover.facts import atoms, contains
from derive.prover.normal.operators import Expectation, Summation
from derive.prover.probability.indicators import indicator_finite
from derive.prover.probability.pointwise import briefly, expect_positive
from derive.prover.probability.ranges import value_range
from derive.prover.rules import instance, need, rewritten
from derive.prover.surely import surely
from derive.terms import (
    OMEGA,
    ONE,
    ZERO,
    CondProb,
    Exp,
    Expect,
    Indicator,
    Prob,
    Product,
    Sum,
    Term,
    Variance,
    apply,
    expect,
    integrable,
    lam,
    prob,
    variance,
)

SIGN_WORK = 30


def signs(context: Context, atom: Term) -> list[Theorem]:
    return attempt(_signs, context.home(atom), atom) or []


@remembered
def _signs(context: Context, atom: Term) -> list[Theorem]:
    if isinstance(atom, Prob):
        return [instance(_probability_range(), A=atom.event)]
    if isinstance(atom, CondProb):
        return [context.apply(_conditional_range(), A=atom.args[0], B=atom.args[1])]
    if isinstance(atom, Variance):
        return [context.apply(_variance_sign(), X=atom.variable)]
    if isinstance(atom, Expect):
        return _of_expectation(Expectation(context), atom)
    if isinstance(atom, Sum | Product):
        return _of_indexed(Summation(context, atom.low, atom.high, atom.function.name), atom)
    return []


@lemma
def _probability_range(context: Context) -> Theorem:
    mean = Expectation(context)
    one = Indicator(lam(OMEGA, A)(mean.variable))
    facts = [mean.linear((), ZERO), mean.linear((), ONE), PROBABILITY]
    context.remember(context.apply(DOMINATED, X=mean.close(one), Y=mean.close(ONE)))
    facts += [mean.monotone(need(context.arith(goal))) for goal in (one >= 0, one <= 1)]
    return need(context.arith((prob(A) >= 0) & (prob(A) <= 1), *facts))


@lemma
def _conditional_range(context: Context) -> Theorem:
    mean = Expectation(context)
    events = [lam(OMEGA, each) for each in (A & B, B)]
    ones = [Indicator(event(mean.variable)) for event in events]
    context.remember(*(instance(indicator_finite(), A=event) for event in events))
    facts = [mean.monotone(need(context.arith(ones[0] <= ones[1]))), CONDITIONAL_PROBABILITY]
    facts += [instance(rule, A=e) for rule in (PROBABILITY, _probability_range()) for e in events]
    ratio = CondProb(lam(OMEGA, A), events[1])
    return need(context.arith((prob(B) > 0) >> ((ratio >= 0) & (ratio <= 1)), *facts))


@lemma
def _variance_sign(context: Context) -> Theorem:
    square = integrable((X - expect(X)) ** 2)
    mean = Expectation(context.assuming(square))
    there = need(context.arith(apply(square.args[0], [mean.variable]) >= 0))
    facts = mean.monotone(there), mean.linear((), ZERO), VARIANCE
    return logic.discharge(square, need(context.arith(variance(X) >= 0, *facts)))


def _cheaply(context: Context, goal: Term) -> Theorem | None:
    """With the signs of inner atoms, but no search."""
    inner = context.knowing(*(fact for atom in atoms(goal) for fact in signs(context, atom)))
    if (theorem := inner.easy(goal)) or contains(goal, Indicator):
        return theorem
    return briefly(inner, goal, SIGN_WORK)


def _is_simple(end: Term) -> bool:
    """An involved bound would only slow every query that it is part of."""
    return not end.symbols or (end.size < 16 and not contains(end, Exp))


def _of_expectation(mean: Expectation, atom: Expect) -> list[Theorem]:
    body = atom.variable(mean.variable)
    low, high = value_range(mean.inner, body, mean.variable)
    if low is None and mean.inner.easy(body >= 0):
        low = ZERO
    found = []
    for end, below in ((low, True), (high, False)):
        if (
            end is not None
            and _is_simple(end)
            and (there := _cheaply(mean.inner, end <= body if below else body <= end))
        ):
            found.append(rewritten(mean.monotone(there), mean.linear((), end)))
    if low is not None and (positive := mean.inner.easy(body > 0)):
        sure = surely(mean.context, mean.variable, positive)
        found.append(mean.context.apply(expect_positive(), sure, X=atom.variable))
    return found


def _of_indexed(total: Summation, atom: Sum | Product) -> list[Theorem]:
    body, f = atom.function(total.variable), atom.function
    weak = _cheaply(total.inner, body >= 0)
    if weak is None:
        return []
    strict = _cheaply(total.inner, body > 0)
    if isinstance(atom, Product):
        if strict:
            return [total.law(sums.product_positive(), total.each(strict), f=f)]
        return [logic.conjunct(total.law(sums.product_monotone(), f=f, g=f), 0)]
    zero = total.linear((), ZERO)
    found = [rewritten(total.monotone(weak), zero)]
    if strict and total.context.easy(total.low <= total.high):
        found.append(rewritten(total.termwise(sums.sum_strictly_monotone(), strict), zero))
    return found
