"""What finite sums, series and integrals have in common: they are linear, and act term by term.

An evaluation is a theorem "it exists, and it equals a value". A finite sum always exists.
"""

from collections.abc import Iterator

from derive import terms
from derive.kernel import logic
from derive.kernel.axioms import analysis, limits
from derive.kernel.schematic import F, G, a, b, c, f, g, i, m, n
from derive.kernel.theorem import Theorem
from derive.prover import sums
from derive.prover.calculus import laws
from derive.prover.calculus.deduction import deduce, follows, holds, last_changed
from derive.prover.calculus.discrete import same
from derive.prover.calculus.eventually import Scope
from derive.prover.context import Context, lemma
from derive.prover.isolate import occurs
from derive.prover.rules import (
    Stuck,
    back,
    chain,
    discharge_all,
    instance,
    left_of,
    mp,
    need,
    right_of,
)
from derive.terms import (
    ALONG_INTEGERS,
    INFINITY,
    ONE,
    TRUE,
    ZERO,
    Between,
    InRange,
    Integral,
    IsInt,
    Lam,
    Series,
    Sum,
    Summable,
    Term,
    eq,
    for_each,
    lam,
)


def existence(evaluation: Theorem) -> Theorem:
    return logic.conjunct(evaluation, 0)


def equation(evaluation: Theorem) -> Theorem:
    return logic.conjunct(evaluation, 1)


def worth(evaluation: Theorem) -> Term:
    return evaluation.conclusion.args[1].args[1]


def function_of(evaluation: Theorem) -> Lam:
    function = evaluation.conclusion.args[1].args[0].args[-1]
    if not isinstance(function, Lam):
        raise TypeError(f"{evaluation!r} is no evaluation")
    return function


def using(evaluation: Theorem, *others: Theorem) -> Theorem:
    """The evaluation, with the values of other evaluations put in its own."""
    change = logic.rewrite(worth(evaluation), *map(equation, others))
    return logic.conjoin(existence(evaluation), chain(equation(evaluation), change))


def finite(value: Theorem) -> Theorem:
    return logic.conjoin(logic.tautology(TRUE), value)


def partial_sums(summable: Theorem) -> Theorem:
    """From "summable", that the partial sums tend to the series."""
    low, function = summable.conclusion.args
    return mp(instance(analysis.SUMMABLE, m=low, f=function), summable)


@lemma
def series_as_limit(context: Context) -> Theorem:
    guard = terms.Tends(ALONG_INTEGERS, lam(n, Sum(m, n, F)), c)
    value = chain(analysis.SERIES, deduce(context, analysis.LIMIT, logic.assume(guard)))
    exists = back(analysis.SUMMABLE, last_changed(logic.assume(guard), logic.symmetry(value)))
    return logic.discharge(guard, logic.conjoin(exists, value))


def by_partial_sums(scope: Scope, same_sums: Theorem, limit: Theorem) -> Theorem:
    """Evaluate a series whose partial sums eventually equal something with this limit."""
    found = deduce(scope.context, laws.congruent(), scope.eventually(same_sums), limit)
    return deduce(scope.context, series_as_limit(), found)


@lemma
def _sum_linear(context: Context) -> Theorem:
    whole = Sum(m, n, lam(i, a * f(i) + b * g(i)))
    return sums.by_induction(context, [], eq(whole, a * Sum(m, n, F) + b * Sum(m, n, G)))


@lemma
def sum_nonnegative(context: Context) -> Theorem:
    return sums.by_induction(context, [for_each(i, m, n, f(i) >= 0)], Sum(m, n, F) >= 0)


@lemma
def _series_linear(context: Context) -> Theorem:
    guards = [IsInt(m), Summable(m, F), Summable(m, G)]
    scope = Scope(context.assuming(*guards), ALONG_INTEGERS)
    halves = [
        deduce(
            context,
            limits.TENDS_PRODUCT,
            instance(laws.constant(), approach=ALONG_INTEGERS, c=weight),
            partial_sums(logic.assume(guard)),
        )
        for weight, guard in zip((a, b), guards[1:], strict=True)
    ]
    spread = scope.inner.apply(_sum_linear(), n=scope.x)
    return discharge_all(
        guards, by_partial_sums(scope, spread, deduce(context, laws.binary(terms.Add), *halves))
    )


@lemma
def _series_congruent(context: Context) -> Theorem:
    guards = [IsInt(m), for_each(i, m, INFINITY, eq(f(i), g(i))), Summable(m, G)]
    scope = Scope(context.assuming(*guards), ALONG_INTEGERS)
    agree = scope.inner.apply(sums.sum_congruent(), n=scope.x)
    return discharge_all(
        guards, by_partial_sums(scope, agree, partial_sums(logic.assume(guards[2])))
    )


@lemma
def _series_monotone(context: Context) -> Theorem:
    guards = [IsInt(m), for_each(i, m, INFINITY, f(i) <= g(i)), Summable(m, F), Summable(m, G)]
    scope = Scope(context.assuming(*guards), ALONG_INTEGERS)
    below = scope.eventually(scope.inner.apply(sums.sum_monotone(), n=scope.x))
    both = (partial_sums(logic.assume(guard)) for guard in guards[2:])
    return discharge_all(guards, deduce(context, laws.order(), *both, below))


class Range:
    """An operator over one range. In `inner`, the variable `x` is an arbitrary point of it."""

    def __init__(
        self, context: Context, kind: type[Term], low: Term, high: Term, name: str
    ) -> None:
        self.context, self.kind, self.low, self.high = context, kind, low, high
        self.guard: Term
        if kind is Integral:
            self.x = context.fresh(name)
            self.guard = Between(self.x, low, high)
            ends = [(u, v) for u, v in ((low, self.x), (self.x, high)) if u.sort == v.sort]
            inside = [follows(context, u < v, logic.assume(self.guard)) for u, v in ends]
            self.inner = context.knowing(*inside)
            self.inner.remember(logic.assume(self.guard))
        else:
            self.x, self.inner = context.ranging(low, high, name)
            self.guard = InRange(self.x, low, high)

    def close(self, body: Term) -> Lam:
        return lam(self.x, body)

    def of(self, body: Term) -> Term:
        ends = (self.low,) if self.kind is Series else (self.low, self.high)
        return self.kind(*ends, self.close(body))

    def each(self, theorem: Theorem) -> Theorem:
        return logic.generalise(self.x, logic.discharge(self.guard, theorem))

    def added(self, weight: Term, first: Theorem, factor: Term, second: Theorem) -> Theorem:
        """The evaluation of weight·f + factor·g."""
        context, exist = self.context, (existence(first), existence(second))
        if self.kind is Sum:
            functions = {"f": function_of(first), "g": function_of(second)}
            law = finite(
                deduce(
                    context, _sum_linear(), m=self.low, n=self.high, a=weight, b=factor, **functions
                )
            )
        else:
            rule = _series_linear() if self.kind is Series else limits.INTEGRAL_LINEAR
            law = deduce(context, rule, *exist, a=weight, b=factor)
        return using(law, first, second)

    def congruent(self, agree: Theorem, evaluation: Theorem) -> Theorem:
        """From f(x) = g(x) in `inner`, and an evaluation of g, that of f. The ends are in order."""
        context = self.context
        if left_of(agree) == right_of(agree):
            return evaluation
        if self.kind is Sum:
            law = finite(deduce(context, sums.sum_congruent(), self.each(agree)))
        elif self.kind is Series:
            law = deduce(context, _series_congruent(), self.each(agree), existence(evaluation))
        else:
            either = self.guard | Between(self.x, self.high, self.low)
            inside = follows(
                context, self.guard, logic.assume(either), logic.specialise(self.ordered(), self.x)
            )
            there = logic.discharge(either, mp(logic.discharge(self.guard, agree), inside))
            law = deduce(
                context,
                limits.INTEGRAL_CONGRUENT,
                logic.generalise(self.x, there),
                existence(evaluation),
            )
        return using(law, evaluation)

    def monotone(self, below: Theorem, *exist: Theorem) -> Theorem:
        """From f(x) ≤ g(x) in `inner`, the same of the whole. Both are shown to exist."""
        context, each = self.context, self.each(below)
        if self.kind is Sum:
            return deduce(context, sums.sum_monotone(), each)
        inner = context.knowing(*exist)
        if self.kind is Series:
            return deduce(inner, _series_monotone(), each)
        return deduce(inner, limits.INTEGRAL_MONOTONE, each, self.ordered())

    def ordered(self) -> Theorem:
        """That no point lies between the upper end and the lower."""
        x = self.context.fresh("x")
        real = self.low.sort == self.high.sort == terms.REAL
        known = [need(holds(self.context, self.low <= self.high))] if real else []
        return logic.generalise(x, follows(self.context, ~Between(x, self.high, self.low), *known))

    def combined(self, body: Term, parts: list[tuple[Term, Theorem]]) -> Theorem:
        """Evaluate a body that equals this weighted sum of what is evaluated."""
        if not parts:
            raise Stuck
        (weight, total), *rest = parts
        for factor, part in rest or ([] if weight == ONE else [(ZERO, total)]):
            weight, total = ONE, self.added(weight, total, factor, part)
        return self.congruent(same(self.inner, body, function_of(total)(self.x)), total)


def range_of(context: Context, term: Term) -> tuple[Range, Term]:
    """The range of a sum, series or integral, or of the claim that it exists, and its body."""
    function = term.args[-1]
    if not isinstance(function, Lam):
        raise Stuck
    kinds: dict[type, type[Term]] = {Summable: Series, terms.HasIntegral: Integral}
    kind = kinds.get(type(term), type(term))
    found = Range(
        context, kind, term.args[0], INFINITY if kind is Series else term.args[1], function.name
    )
    return found, function(found.x)


def looser(span: Range, body: Term) -> Iterator[Term]:
    """Larger bodies that may have a closed form: by √u ≤ (1 + u)/2, or exp(−xᵖ) ≤ exp(−x)."""
    moving = [part for part in body.walk() if span.x in part.symbols and not part.loose]
    powers = [part for part in moving if isinstance(part, terms.Pow)]
    for root in (power for power in powers if terms.rational(power.right) == terms.HALF.value):
        yield terms.replace(body, {root: (1 + root.left) / 2})
    exponents = [part.args[-1] for part in moving if isinstance(part, terms.Exp | terms.Pow)]
    for power in powers:
        is_steep = power.left == span.x and (terms.rational(power.right) or 0) > 1
        if is_steep and any(occurs(power, u) for u in exponents) and span.inner.easy(span.x >= 1):
            yield terms.replace(body, {power: span.x})
