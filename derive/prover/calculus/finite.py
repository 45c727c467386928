"""Closed forms of finite sums and products of symbolic length."""

from collections.abc import Callable
from math import comb

from derive import terms
from derive.kernel import logic
from derive.kernel.axioms import table
from derive.kernel.schematic import F, f, g, i, m, n
from derive.kernel.theorem import Theorem
from derive.prover import sums
from derive.prover.calculus.antidifferences import antidifference, antiquotient
from derive.prover.calculus.deduction import deduce, follows
from derive.prover.calculus.discrete import decided, same
from derive.prover.calculus.monomials import (
    Monomial,
    at,
    expanded,
    geometric,
    linear,
    natural_number,
    plain,
    raised,
)
from derive.prover.calculus.ranges import Range, equation, finite, range_of
from derive.prover.context import Context, attempt, lemma
from derive.prover.normal import algebra
from derive.prover.rules import Stuck, left_of, need, right_of
from derive.terms import ONE, ZERO, Binomial, Product, Sum, Sym, Term, eq, for_each, ne

HIGHEST_MOMENT = 4


@lemma
def _telescope(context: Context) -> Theorem:
    guards = [m <= n + 1, for_each(i, m, n, eq(f(i), g(i + 1) - g(i)))]
    return sums.by_induction(context, guards, eq(Sum(m, n, F), g(n + 1) - g(m)))


@lemma
def _telescope_product(context: Context) -> Theorem:
    guards = [m <= n + 1, for_each(i, m, n, eq(f(i) * g(i), g(i + 1)))]
    return sums.by_induction(context, guards, eq(Product(m, n, F) * g(m), g(n + 1)))


def telescoped(span: Range, total: terms.Lam, agree: Theorem) -> Theorem:
    """From f(k) = T(k + 1) − T(k), the sum of f."""
    values = {"m": span.low, "n": span.high, "f": span.close(left_of(agree)), "g": total}
    return logic.because(
        "telescoping", deduce(span.context, _telescope(), span.each(agree), **values)
    )


def _by_antidifference(span: Range, body: Term) -> Theorem | None:
    guess = antidifference(body, span.x)
    if guess is None:
        return None
    total = span.close(guess)
    return telescoped(span, total, same(span.inner, body, total(span.x + 1) - guess))


def in_binomials(degree: int) -> list[tuple[int, int]]:
    """The j and weights with k^degree = Σ weight·C(k, j)."""
    weights = [
        sum((-1) ** (j - s) * comb(j, s) * s**degree for s in range(j + 1))
        for j in range(degree + 1)
    ]
    return [(j, weight) for j, weight in enumerate(weights) if weight]


def moment(part: Monomial, k: Sym) -> list[tuple[int, int]]:
    degree = natural_number(part.exponent(k))
    if degree is None or degree > HIGHEST_MOMENT:
        raise Stuck
    return in_binomials(degree)


def _narrowed(span: Range, whole: Theorem) -> Theorem:
    """From the value of a sum over a wider range, that over this one."""
    context, wide = span.context, left_of(whole)
    low, high, function = wide.args
    if (low, high) == (span.low, span.high):
        return whole
    front = deduce(context, sums.sum_split(), a=low, m=span.low, n=high, f=function)
    rear = deduce(context, sums.sum_split(), a=span.low, m=span.high + 1, n=high, f=function)
    before, (middle, after) = right_of(front).args[0], right_of(rear).args
    ends = logic.congruence(middle, algebra.identity(context, middle.args[1], span.high))
    return follows(
        context, eq(right_of(ends), right_of(whole) - before - after), whole, front, rear, ends
    )


def _binomial_part(span: Range, part: Monomial) -> list[tuple[Term, Theorem]]:
    k, context = span.x, span.context
    chosen = [base for base, _ in part.powers if isinstance(base, Binomial)]
    if not chosen:
        raise Stuck
    top = chosen[0].top
    if (
        len(part.without(*chosen).powers) == 0
        and sum(natural_number(e) or 3 for _, e in part.powers) == 2
    ):
        one, other = sorted([chosen[0], chosen[-1]], key=lambda each: each.bottom != k)
        law = deduce(context, table.VANDERMONDE, m=one.top, n=other.top, j=span.high)
        return [(part.coefficient, finite(_narrowed(span, law)))]
    falling = [
        (b, line[0]) for b, e in part.powers if k not in b.symbols and (line := linear(e, k))
    ]
    falling = [(b, slope) for b, slope in falling if at(part.exponent(b), k, top) == ZERO]
    second = plain(algebra.product(raised(base, -slope) for base, slope in falling))
    first, rest = geometric(part.without(*(base for base, _ in falling)), k)
    if rest.without(k).powers != ((chosen[0], ONE),) or k in top.symbols:
        raise Stuck
    laws = [
        (w, deduce(context, table.BINOMIAL_THEOREM, n=top, j=j, a=first, b=second))
        for j, w in moment(rest, k)
    ]
    return [(weight * rest.coefficient, finite(_narrowed(span, law))) for weight, law in laws]


def _by_binomial_theorem(span: Range, body: Term) -> Theorem:
    parts = [pair for part in expanded(body, span.x) for pair in _binomial_part(span, part)]
    return logic.because("the binomial theorem", equation(span.combined(body, parts)))


def sum_value(context: Context, term: Sum) -> Theorem | None:
    span, body = range_of(context, term)
    methods: list[Callable[[Range, Term], Theorem | None]] = [_by_antidifference]
    tops = [
        part.top
        for part in body.walk()
        if isinstance(part, Binomial) and span.x in part.bottom.symbols
    ]
    whole = len(tops) > 1 or any(natural_number(plain(top - span.high)) is not None for top in tops)
    if whole and natural_number(plain(span.low)) is not None:
        methods.insert(0, _by_binomial_theorem)
    return next(filter(None, (attempt(method, span, body) for method in methods)), None)


def product_value(context: Context, term: Product) -> Theorem | None:
    span, body = range_of(context, term)
    guess = antiquotient(body, span.x)
    if guess is None:
        return None
    total = span.close(guess)
    agree = span.each(same(span.inner, body * guess, total(span.x + 1)))
    law = deduce(
        context, _telescope_product(), agree, m=span.low, n=span.high, f=term.function, g=total
    )
    apart = need(decided(context, ne(total(span.low), 0)))
    value = follows(context, eq(term, total(span.high + 1) / total(span.low)), law, apart)
    return logic.because("telescoping", value)
