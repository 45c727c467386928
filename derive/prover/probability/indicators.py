"""Small facts about indicators and means, for tactics that must not search."""

from derive.kernel import logic
from derive.kernel.axioms.probability import (
    DOMINATED,
    EXPECT_CONSTANT,
    EXPECT_FAITHFUL,
    EXPECT_SCALE,
    PROBABILITY,
)
from derive.kernel.schematic import A, X, c
from derive.kernel.theorem import Theorem
from derive.prover.context import Context, lemma
from derive.prover.normal.operators import Expectation
from derive.prover.normal.separate import combination
from derive.prover.rules import chain, instance, mp, need, rewritten, right_of
from derive.terms import (
    OMEGA,
    ONE,
    ZERO,
    Abs,
    Indicator,
    Term,
    almost_surely,
    apply,
    eq,
    expect,
    integrable,
    lam,
    prob,
)


def _dominated(context: Context, body: Term, limit: Term, limit_finite: Theorem) -> Theorem:
    sure = logic.generalise(OMEGA, need(context.arith(Abs(body) <= Abs(limit))))
    return mp(instance(DOMINATED, X=lam(OMEGA, body), Y=lam(OMEGA, limit)), limit_finite, sure)


@lemma
def indicator_finite(context: Context) -> Theorem:
    return _dominated(context, Indicator(A), ONE, logic.conjunct(instance(EXPECT_CONSTANT, c=1), 0))


@lemma
def restriction_finite(context: Context) -> Theorem:
    """Integrable X → X·1_A is integrable."""
    theorem = _dominated(context, X * Indicator(A), X, logic.assume(integrable(X)))
    return logic.discharge(integrable(X), theorem)


@lemma
def scaled_indicator(context: Context) -> Theorem:
    """c·1_A is integrable, with mean c·P(A)."""
    both = mp(instance(EXPECT_SCALE, c=c, X=lam(OMEGA, Indicator(A))), indicator_finite())
    return rewritten(both, logic.symmetry(PROBABILITY))


def valued(both: Theorem, equation: Theorem) -> Theorem:
    """From "integrable, with mean u" and u = v, conclude "integrable, with mean v"."""
    return logic.conjoin(logic.conjunct(both, 0), chain(logic.conjunct(both, 1), equation))


def event_in(probability: Term, outcome: Term) -> Term:
    return apply(probability.args[0], [outcome])


def mean_in(both: Theorem) -> Term:
    return right_of(logic.conjunct(both, 1))


def combined(
    mean: Expectation, parts: list[tuple[Term, Theorem]], constant: Term = ZERO
) -> Theorem:
    """From the mean of each Xⱼ, that c₁X₁ + (c₂X₂ + (… + constant)) is integrable, and its mean."""
    mean.context.remember(*(logic.conjunct(both, 0) for _, both in parts))
    pairs = tuple((weight, body_in(mean, both)) for weight, both in parts)
    spread = mean.linear(pairs, constant)
    values = logic.rewrite(right_of(spread), *(logic.conjunct(both, 1) for _, both in parts))
    whole = combination(pairs, constant)
    return logic.conjoin(mean.finite(whole), chain(spread, values))


def body_in(mean: Expectation, both: Theorem) -> Term:
    """The variable that is said to be integrable, at the mean's outcome."""
    return apply(both.conclusion.args[0].args[0], [mean.variable])


@lemma
def null_event(context: Context) -> Theorem:
    """P(A) = 0 → almost surely not A."""
    given = eq(prob(A), 0)
    nonnegative = logic.generalise(OMEGA, need(context.arith(Indicator(A) >= 0)))
    small = need(context.arith(expect(Indicator(A)) <= 0, PROBABILITY, logic.assume(given)))
    rule = instance(EXPECT_FAITHFUL, X=lam(OMEGA, Indicator(A)))
    vanishes = mp(rule, indicator_finite(), nonnegative, small)
    return logic.discharge(given, need(context.knowing(vanishes).prove(almost_surely(~A))))
