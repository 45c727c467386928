"""E and finite Σ as linear, monotone operators, so that what they share is written once."""

from abc import ABC, abstractmethod

from derive.kernel import logic
from derive.kernel.axioms.analysis import SUM_EMPTY, SUM_STEP
from derive.kernel.axioms.probability import (
    DOMINATED,
    EXPECT_ADD,
    EXPECT_CONSTANT,
    EXPECT_MONOTONE,
    EXPECT_SCALE,
)
from derive.kernel.schematic import X, X_i, Xs, Y, c, i, m, n
from derive.kernel.theorem import Theorem
from derive.prover import sums
from derive.prover.context import Context, attempt, for_range, lemma
from derive.prover.normal.separate import Pairs, combination
from derive.prover.rules import (
    chain,
    discharge_all,
    instance,
    is_trivial,
    left_of,
    mp,
    need,
    right_of,
    under,
)
from derive.prover.surely import at_outcome, surely
from derive.terms import (
    OMEGA,
    ONE,
    ZERO,
    Integrable,
    IsInt,
    Lam,
    Sum,
    Sym,
    Term,
    almost_surely,
    eq,
    expect,
    for_each,
    integrable,
    lam,
)


def finite(context: Context, variable: Lam) -> Theorem:
    """That a random variable is integrable."""
    if not variable.body.loose:
        return logic.conjunct(instance(EXPECT_CONSTANT, c=variable.body), 0)
    goal = Integrable(variable)
    return need(context.recall(goal) or context.home(goal).prove(goal))


@lemma
def expect_congruent(context: Context) -> Theorem:
    """Integrable Y → X = Y almost surely → X is integrable, and E X = E Y."""
    given = [integrable(Y), almost_surely(eq(X, Y))]
    context = context.assuming(*given)
    x_finite = context.apply(DOMINATED)
    x, y = lam(OMEGA, X), lam(OMEGA, Y)
    halves = [context.apply(EXPECT_MONOTONE, x_finite, X=u, Y=v) for u, v in ((x, y), (y, x))]
    same = need(context.arith(eq(expect(X), expect(Y)), *halves))
    return discharge_all(given, logic.conjoin(x_finite, same))


@lemma
def expect_linear(context: Context) -> Theorem:
    """Integrable X → Integrable Y → cX + Y is integrable, and E[cX + Y] = c·E X + E Y."""
    given = [integrable(X), integrable(Y)]
    context = context.assuming(*given)
    scaled = context.apply(EXPECT_SCALE)
    added = context.knowing(scaled).apply(EXPECT_ADD, X=lam(OMEGA, c * X))
    goal = integrable(c * X + Y) & eq(expect(c * X + Y), c * expect(X) + expect(Y))
    return discharge_all(given, need(context.arith(goal, scaled, added)))


@lemma
def expect_sum(context: Context) -> Theorem:
    """IsInt m → IsInt n → each Xᵢ is integrable → so is their sum, and E Σ = Σ E."""

    def total(end: Term) -> Term:
        return Sum(m, end, lam(i, X_i))

    def rewriting(end: Term, rule: Theorem, given: list[Term]) -> list[Theorem]:
        same = logic.abstract(OMEGA, mp(rule, *map(logic.assume, given)))
        wrapped = (expect(total(end)), integrable(total(end)))
        return [discharge_all(given, logic.congruence(each, same)) for each in wrapped]

    def empty(end: Term) -> list[Theorem]:
        rule = instance(SUM_EMPTY, n=end, f=lam(i, X_i))
        return [*rewriting(end, rule, [end < m]), instance(EXPECT_CONSTANT, c=0)]

    def step(k: Term) -> list[Theorem]:
        rule = instance(SUM_STEP, n=k, f=lam(i, X_i))
        added = instance(EXPECT_ADD, X=lam(OMEGA, total(k)), Y=lam(OMEGA, Xs(k + 1, OMEGA)))
        return [*rewriting(k + 1, rule, [IsInt(k), m <= k + 1]), added]

    claim = integrable(total(n)) & eq(expect(total(n)), Sum(m, n, lam(i, expect(X_i))))
    return sums.by_induction(context, [for_each(i, m, n, integrable(X_i))], claim, empty, step)


class Operator(ABC):
    """Bodies are terms in `variable`, and theorems about them are proved in `inner`."""

    context: Context
    variable: Sym
    inner: Context
    unit: Term  # the operator's value on the constant 1

    def close(self, body: Term) -> Lam:
        return lam(self.variable, body)

    @abstractmethod
    def of(self, body: Term) -> Term: ...

    @abstractmethod
    def congruent(self, equation: Theorem) -> Theorem:
        """From a = b for the variable, conclude that the operator gives the same on both."""

    @abstractmethod
    def monotone(self, inequality: Theorem) -> Theorem:
        """The same for a ≤ b."""

    @abstractmethod
    def linear(self, pairs: Pairs, constant: Term) -> Theorem:
        """The operator on `combination(pairs, constant)` is that combination of its values."""


class Expectation(Operator):
    def __init__(self, context: Context) -> None:
        self.context, self.unit = context, ONE
        self.variable, self.inner = at_outcome(context)

    def of(self, body: Term) -> Term:
        return expect(body, self.variable)

    def finite(self, body: Term) -> Theorem:
        return finite(self.context, self.close(body))

    def transfer(self, equation: Theorem, right_finite: Theorem) -> Theorem:
        """From a = b with b integrable, conclude that a is integrable and E a = E b."""
        left, right = map(self.close, logic.sides(equation))
        sure = surely(self.context, self.variable, equation)
        return mp(instance(expect_congruent(), X=left, Y=right), right_finite, sure)

    def carry(self, equation: Theorem, both: Theorem) -> Theorem:
        """From a = b, and "b is integrable with mean v", conclude the same of a."""
        moved = self.transfer(equation, logic.conjunct(both, 0))
        value = chain(logic.conjunct(moved, 1), logic.conjunct(both, 1))
        return logic.conjoin(logic.conjunct(moved, 0), value)

    def congruent(self, equation: Theorem) -> Theorem:
        left, right = logic.sides(equation)
        if is_trivial(equation):
            return logic.reflexivity(self.of(left))
        if not any(self.variable in each.symbols for each in equation.hypotheses):
            return under(self.of(left), self.variable, equation)
        if right_finite := attempt(self.finite, right):
            return logic.conjunct(self.transfer(equation, right_finite), 1)
        swapped = self.transfer(logic.symmetry(equation), self.finite(left))
        return logic.symmetry(logic.conjunct(swapped, 1))

    def monotone(self, inequality: Theorem) -> Theorem:
        low, high = inequality.conclusion.args
        rule = instance(EXPECT_MONOTONE, X=self.close(low), Y=self.close(high))
        sure = surely(self.context, self.variable, inequality)
        return mp(rule, self.finite(low), self.finite(high), sure)

    def linear(self, pairs: Pairs, constant: Term) -> Theorem:
        if pairs:
            (coefficient, core), rest = pairs[0], combination(pairs[1:], constant)
            core_finite = self.finite(core)
            later = self.linear(pairs[1:], constant)
            rule = instance(expect_linear(), c=coefficient, X=self.close(core), Y=self.close(rest))
            self.context.search.spend(rule.conclusion.size / 200)
            both = mp(rule, core_finite, self.finite(rest))
        else:
            both = instance(EXPECT_CONSTANT, c=constant)
        self.context.remember(logic.conjunct(both, 0))
        step = logic.conjunct(both, 1)
        return chain(step, logic.congruence(right_of(step), later)) if pairs else step


class Summation(Operator):
    def __init__(self, context: Context, low: Term, high: Term, name: str = "i") -> None:
        self.context, self.low, self.high, self.unit = context, low, high, high - low + 1
        self.variable, self.inner = context.ranging(low, high, name)

    def of(self, body: Term) -> Term:
        return Sum(self.low, self.high, self.close(body))

    def each(self, theorem: Theorem) -> Theorem:
        return for_range(self.variable, self.low, self.high, theorem)

    def law(self, rule: Theorem, *premises: Theorem, **values: Term) -> Theorem:
        """A law of sums or products, on this range."""
        return self.context.apply(rule, *premises, m=self.low, n=self.high, **values)

    def termwise(self, rule: Theorem, relation: Theorem) -> Theorem:
        left, right = map(self.close, relation.conclusion.args)
        return self.law(rule, self.each(relation), f=left, g=right)

    def congruent(self, equation: Theorem) -> Theorem:
        if is_trivial(equation):
            return logic.reflexivity(self.of(left_of(equation)))
        return self.termwise(sums.sum_congruent(), equation)

    def monotone(self, inequality: Theorem) -> Theorem:
        return self.termwise(sums.sum_monotone(), inequality)

    def linear(self, pairs: Pairs, constant: Term) -> Theorem:
        if not pairs and constant == ZERO:
            return self.law(sums.sum_of_zeros())
        if not pairs:
            return self.law(sums.sum_constant(), c=constant)
        (coefficient, core), rest = pairs[0], combination(pairs[1:], constant)
        step = self.law(sums.sum_linear(), c=coefficient, f=self.close(core), g=self.close(rest))
        return chain(step, logic.congruence(right_of(step), self.linear(pairs[1:], constant)))
