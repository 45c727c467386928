"""Lemmas on whole powers, factorials and binomial coefficients, by induction."""

from collections.abc import Callable

from derive.kernel import logic
from derive.kernel.axioms import functions
from derive.kernel.schematic import a, b, k, m, n
from derive.kernel.theorem import Theorem
from derive.prover.calculus.deduction import follows
from derive.prover.context import Context, for_range, lemma
from derive.prover.rules import discharge_all, instance, mp, need
from derive.terms import (
    INFINITY,
    ONE,
    ZERO,
    Abs,
    Binomial,
    Factorial,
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
    """The claim for each integer from `low`. `step(k, context)` has the claim at k, and proves k + 1."""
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


@lemma
def power_whole(context: Context) -> Theorem:
    def step(j: Term) -> list[Theorem]:
        rule = mp(
            _next_power(a, j), *(follows(context, g, logic.assume(natural(j))) for g in guards(j))
        )
        product = follows(
            context, IsInt(a**j * a), logic.assume(IsInt(a**j)), logic.assume(IsInt(a))
        )
        return [mp(logic.symmetry(logic.congruence(IsInt(a ** (j + 1)), rule)), product)]

    def guards(j: Term) -> list[Term]:
        return [IsInt(j), (j >= 0) | ~eq(a, 0)]

    return _for_naturals(context, [IsInt(a)], IsInt(a**n), [], step)


@lemma
def factorial_positive(context: Context) -> Theorem:
    return _for_naturals(
        context,
        [],
        Factorial(n) >= 1,
        [functions.FACTORIAL_OF_ZERO],
        lambda j: [instance(functions.FACTORIAL_STEP, n=j)],
    )


def _next_factorial(context: Context, larger: Term, smaller: Term) -> list[Theorem]:
    return [
        _same(context, Factorial(larger), larger, smaller + 1),
        instance(functions.FACTORIAL_STEP, n=smaller),
    ]


@lemma
def binomial_sign(context: Context) -> Theorem:
    """C(n, k) is positive for k from 0 to n, and otherwise 0."""
    inside = (k >= 0) & (k <= n)
    claim = (inside & (Binomial(n, k) > 0)) | (~inside & eq(Binomial(n, k), 0))
    guards = [natural(n), IsInt(k)]
    known = [instance(factorial_positive(), n=each) for each in (n, k, n - k)]
    known += [functions.BINOMIAL, functions.BINOMIAL_OUTSIDE, *map(logic.assume, guards)]
    return discharge_all(guards, follows(context, claim, *known))


def _by_range(context: Context, claim: Term, top: Term, known: list[Theorem]) -> Theorem:
    """For natural n and k: the cases k + 1 ≤ top, k = top and top < k, with arithmetic in each."""
    guards = [natural(n), natural(k)]
    given = [logic.assume(guard) for guard in guards]
    splits = [k + 1 <= top, eq(k, top), top + 1 <= k]
    covered = follows(context, splits[0] | splits[1] | splits[2], *given)
    each = [
        logic.discharge(split, follows(context, claim, logic.assume(split), *given, *known))
        for split in splits
    ]
    return discharge_all(guards, logic.tautology(claim, covered, *each))


def _defined(*binomials: tuple[Term, Term]) -> list[Theorem]:
    found = []
    for top, bottom in binomials:
        rules = functions.BINOMIAL, functions.BINOMIAL_OUTSIDE
        found += [instance(rule, n=top, k=bottom) for rule in rules]
        found += [instance(factorial_positive(), n=each) for each in (bottom, top - bottom)]
    return found


@lemma
def binomial_of_zero(context: Context) -> Theorem:
    known = [*_defined((n, ZERO)), _same(context, Factorial(n - 0), n - 0, n)]
    return follows(
        context, natural(n) >> eq(Binomial(n, ZERO), ONE), *known, functions.FACTORIAL_OF_ZERO
    )


@lemma
def binomial_next_bottom(context: Context) -> Theorem:
    """(k + 1)·C(n, k + 1) = (n − k)·C(n, k), for all natural n and k."""
    known = _defined((n, k), (n, k + 1))
    known += [
        instance(functions.FACTORIAL_STEP, n=k),
        *_next_factorial(context, n - k, n - (k + 1)),
    ]
    return _by_range(context, eq((k + 1) * Binomial(n, k + 1), (n - k) * Binomial(n, k)), n, known)


@lemma
def binomial_next_both(context: Context) -> Theorem:
    """(k + 1)·C(n + 1, k + 1) = (n + 1)·C(n, k), for all natural n and k."""
    known = _defined((n, k), (n + 1, k + 1))
    known += [instance(functions.FACTORIAL_STEP, n=each) for each in (n, k)]
    known.append(_same(context, Factorial(n + 1 - (k + 1)), n + 1 - (k + 1), n - k))
    claim = eq((k + 1) * Binomial(n + 1, k + 1), (n + 1) * Binomial(n, k))
    return _by_range(context, claim, n, known)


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
