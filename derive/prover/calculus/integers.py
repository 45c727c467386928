"""Lemmas on whole powers, factorials and binomial coefficients, by induction."""

from collections.abc import Callable

from derive.kernel import enclose, logic
from derive.kernel.axioms import functions, table
from derive.kernel.schematic import a, b, k, m, n
from derive.kernel.theorem import Theorem
from derive.prover.calculus.deduction import follows
from derive.prover.context import Context, for_range, lemma
from derive.prover.normal import algebra
from derive.prover.rules import (
    back,
    cases,
    chain,
    discharge_all,
    instance,
    mp,
    need,
    right_of,
    then,
)
from derive.terms import (
    INFINITY,
    ONE,
    ZERO,
    Abs,
    Binomial,
    Factorial,
    Gamma,
    InRange,
    IsInt,
    Lam,
    Operand,
    Term,
    as_term,
    eq,
    lam,
)

Facts = Callable[[Term], list[Theorem]]


def natural(number: Operand) -> Term:
    return InRange(as_term(number), ZERO, INFINITY)


def induct(
    context: Context, claim: Lam, base: Theorem, low: Term, step: Callable[[Term, Context], Theorem]
) -> Theorem:
    """The claim for each integer from `low`. `step(k, context)` goes from k to k + 1."""
    index = context.fresh(claim.name)
    inner = context.assuming(InRange(index, low, INFINITY), claim(index))
    onward = for_range(index, low, INFINITY, logic.discharge(claim(index), step(index, inner)))
    rule = instance(functions.INDUCTION, m=low, p=claim)
    return mp(rule, need(context.easy(IsInt(low))), base, onward)


def _for_naturals(
    context: Context, guards: list[Term], claim: Term, start: list[Theorem], step: Facts
) -> Theorem:
    """n natural → guards → claim, from these facts for n = 0 and for n = k + 1."""
    statement, given = lam(n, claim), [logic.assume(guard) for guard in guards]

    def onward(index: Term, inner: Context) -> Theorem:
        return follows(context, statement(index + 1), *inner.facts, *given, *step(index))

    base = follows(context, statement(ZERO), *given, *start)
    each = logic.specialise(induct(context, statement, base, ZERO, onward), n)
    return discharge_all([natural(n), *guards], mp(each, logic.assume(natural(n))))


def _next_power(base: Term, exponent: Term) -> Theorem:
    return instance(functions.POWER_STEP, x=base, n=exponent)


def _same(context: Context, term: Term, old: Term, new: Term) -> Theorem:
    """The term with one argument written another way."""
    return logic.congruence(term, follows(context, eq(old, new)))


@lemma
def power_bound(context: Context) -> Theorem:
    """|a| ≤ b gives |aⁿ| ≤ bⁿ."""
    return _for_naturals(
        context, [Abs(a) <= b], Abs(a**n) <= b**n, [], lambda j: [_next_power(t, j) for t in (a, b)]
    )


@lemma
def power_of_product(context: Context) -> Theorem:
    claim = eq((a * b) ** n, a**n * b**n)
    return _for_naturals(
        context, [], claim, [], lambda j: [_next_power(t, j) for t in (a, b, a * b)]
    )


@lemma
def power_of_sum(context: Context) -> Theorem:
    """a^(m + n) = aᵐ·aⁿ for natural m and n."""

    def step(j: Term) -> list[Theorem]:
        regrouped = _same(context, a ** (m + (j + 1)), m + (j + 1), m + j + 1)
        return [regrouped, _next_power(a, j), _next_power(a, m + j)]

    start = [_same(context, a ** (m + 0), m + 0, m)]
    return _for_naturals(context, [natural(m)], eq(a ** (m + n), a**m * a**n), start, step)


def _factorial_of_zero() -> Theorem:
    return enclose.evaluate(eq(Factorial(ZERO), 1))


@lemma
def gamma_of_integer(context: Context) -> Theorem:
    def step(j: Term) -> list[Theorem]:
        return [instance(functions.FACTORIAL_STEP, n=j), instance(table.GAMMA_STEP, x=j + 1)]

    start = [_factorial_of_zero(), enclose.evaluate(eq(Gamma(ZERO + 1), 1))]
    return _for_naturals(context, [], eq(Gamma(n + 1), Factorial(n)), start, step)


@lemma
def factorial_positive(context: Context) -> Theorem:
    return _for_naturals(
        context,
        [],
        Factorial(n) >= 1,
        [_factorial_of_zero()],
        lambda j: [instance(functions.FACTORIAL_STEP, n=j)],
    )


@lemma
def binomial_sign(context: Context) -> Theorem:
    """C(n, k) is positive for k from 0 to n, and otherwise 0."""
    inside = (k >= 0) & (k <= n)
    claim = (inside & (Binomial(n, k) > 0)) | (~inside & eq(Binomial(n, k), 0))
    guards = [natural(n), IsInt(k)]
    known = [instance(factorial_positive(), n=each) for each in (n, k, n - k)]
    known += [functions.BINOMIAL, functions.BINOMIAL_OUTSIDE, *map(logic.assume, guards)]
    return discharge_all(guards, follows(context, claim, *known))


def _as_factorials(context: Context, claim: Term, steps: list[Theorem]) -> Theorem:
    """An identity of binomials that are in range, given how their factorials are related."""
    binomials = dict.fromkeys(part for part in claim.walk() if isinstance(part, Binomial))
    written = [context.apply(functions.BINOMIAL, n=each.top, k=each.bottom) for each in binomials]
    form = then(logic.rewrite(claim, *written), lambda each: logic.rewrite(each, *steps))
    counts = dict.fromkeys(part for part in right_of(form).walk() if isinstance(part, Factorial))
    inner = context.knowing(
        *(context.apply(factorial_positive(), n=each.operand) for each in counts)
    )
    return back(form, algebra.identity(inner, *right_of(form).args))


def _recurrence(
    context: Context, claim: Term, inside: Term, steps: Callable[[Context], list[Theorem]]
) -> Theorem:
    """For natural n and k: by factorials `inside` the range, and because of zeros outside it."""
    guards = [natural(n), natural(k)]
    context = context.assuming(*guards)
    inner, outer = context.assuming(inside), context.assuming(~inside)
    binomials = dict.fromkeys(part for part in claim.walk() if isinstance(part, Binomial))
    signs = [context.apply(binomial_sign(), n=each.top, k=each.bottom) for each in binomials]
    gap = need(outer.easy(eq(k, n) | (n < k)))
    elsewhere = follows(context, claim, *signs, gap, logic.assume(~inside))
    return discharge_all(
        guards, cases(inside, _as_factorials(inner, claim, steps(inner)), elsewhere)
    )


def _next_factorial(context: Context, larger: Term, smaller: Term) -> Theorem:
    step = context.apply(functions.FACTORIAL_STEP, n=smaller)
    return chain(_same(context, Factorial(larger), larger, smaller + 1), step)


@lemma
def binomial_of_zero(context: Context) -> Theorem:
    steps = [_same(context, Factorial(n - 0), n - 0, n), _factorial_of_zero()]
    claim = eq(Binomial(n, ZERO), ONE)
    return logic.discharge(natural(n), _as_factorials(context.assuming(natural(n)), claim, steps))


@lemma
def binomial_next_bottom(context: Context) -> Theorem:
    """(k + 1)·C(n, k + 1) = (n − k)·C(n, k), for all natural n and k."""

    def steps(inner: Context) -> list[Theorem]:
        return [_next_factorial(inner, k + 1, k), _next_factorial(inner, n - k, n - (k + 1))]

    claim = eq((k + 1) * Binomial(n, k + 1), (n - k) * Binomial(n, k))
    return _recurrence(context, claim, k + 1 <= n, steps)


@lemma
def binomial_next_both(context: Context) -> Theorem:
    """(k + 1)·C(n + 1, k + 1) = (n + 1)·C(n, k), for all natural n and k."""

    def steps(inner: Context) -> list[Theorem]:
        gap = _same(inner, Factorial(n + 1 - (k + 1)), n + 1 - (k + 1), n - k)
        return [gap, *(_next_factorial(inner, each + 1, each) for each in (n, k))]

    claim = eq((k + 1) * Binomial(n + 1, k + 1), (n + 1) * Binomial(n, k))
    return _recurrence(context, claim, k <= n, steps)


@lemma
def binomial_ratio(context: Context) -> Theorem:
    """For a ≥ 1 and a·k ≤ m: aⁿ·C(k, n) ≤ C(m, n)."""
    guards = [natural(m), natural(k), a >= 1, a * k <= m]
    given = [logic.assume(guard) for guard in guards]

    def step(j: Term) -> list[Theorem]:
        inner = context.assuming(natural(j), *guards)
        known = [inner.apply(binomial_next_bottom(), n=top, k=j) for top in (m, k)]
        known += [inner.apply(binomial_sign(), n=top, k=i) for top, i in ((k, j), (m, j + 1))]
        known += [inner.apply(functions.POWER_STEP, x=a, n=j), need(inner.easy(a**j > 0))]
        claim = (a**j * Binomial(k, j) <= Binomial(m, j)) >> (
            a ** (j + 1) * Binomial(k, j + 1) <= Binomial(m, j + 1)
        )
        return [
            need(context.arith(claim, *known, *given[2:], logic.assume(natural(j)), work=2_000_000))
        ]

    start = [instance(binomial_of_zero(), n=top) for top in (m, k)]
    return _for_naturals(context, guards, a**n * Binomial(k, n) <= Binomial(m, n), start, step)


@lemma
def binomial_below_power(context: Context) -> Theorem:
    """C(m, n) ≤ mⁿ."""

    def step(j: Term) -> list[Theorem]:
        inner = context.assuming(natural(j), natural(m))
        known = [inner.apply(rule(), n=m, k=j) for rule in (binomial_next_bottom, binomial_sign)]
        return [*known, _next_power(m, j)]

    start = [instance(binomial_of_zero(), n=m)]
    return _for_naturals(context, [natural(m)], Binomial(m, n) <= m**n, start, step)
