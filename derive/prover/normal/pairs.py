"""A sum over pairs i < j or i ≠ j, as the full double sum less its diagonal."""

from derive.kernel import logic
from derive.kernel.axioms.analysis import SUM_EMPTY, SUM_STEP
from derive.kernel.schematic import h, i, j, m, n
from derive.kernel.theorem import Theorem
from derive.prover import sums
from derive.prover.context import Context, lemma
from derive.prover.normal import algebra
from derive.prover.normal.algebra import moved
from derive.prover.normal.operators import Summation
from derive.prover.normal.separate import combination
from derive.prover.rules import discharge_all, instance, need, right_of, under
from derive.terms import (
    INFINITY,
    ONE,
    ZERO,
    Eq,
    InRange,
    IsInt,
    Ite,
    Not,
    Num,
    Sum,
    Term,
    eq,
    forall,
    lam,
    ne,
)

_SYMMETRIC = forall(i, forall(j, eq(h(i, j), h(j, i))))


def _row(index: Term, low: Term, high: Term) -> Term:
    return Sum(low, high, lam(j, h(index, j)))


def _over(end: Term, body: Term) -> Term:
    return Sum(m, end, lam(i, body))


def _half(end: Term) -> Term:
    return (_over(end, _row(i, m, end)) - _over(end, h(i, i))) / 2


@lemma
def _below_diagonal(context: Context) -> Theorem:
    def empty(end: Term) -> list[Theorem]:
        return [instance(SUM_EMPTY, n=end, f=lam(i, _row(i, m, end)))]

    def step(k: Term) -> list[Theorem]:
        inner = context.assuming(IsInt(m), InRange(k, m - 1, INFINITY))
        longer = inner.apply(SUM_STEP, n=k, f=lam(j, h(i, j)))
        rows, column = lam(i, _row(i, m, k)), lam(i, h(i, k + 1))
        mirror = logic.specialise(logic.specialise(logic.assume(_SYMMETRIC), i), k + 1)
        return [
            under(_over(k + 1, _row(i, m, k + 1)), i, longer),
            inner.apply(sums.sum_add(), n=k + 1, f=rows, g=column),
            *(inner.apply(SUM_STEP, n=k, f=each) for each in (rows, column)),
            under(_over(k, h(i, k + 1)), i, mirror),
            logic.congruence(_row(k + 1, m, k + 1 - 1), algebra.identity(inner, k + 1 - 1, k)),
        ]

    return sums.by_induction(
        context, [_SYMMETRIC], eq(_over(n, _row(i, m, i - 1)), _half(n)), empty, step
    )


@lemma
def _above_diagonal(context: Context) -> Theorem:
    given = [IsInt(m), IsInt(n), _SYMMETRIC]
    total = Summation(context.assuming(*given), m, n)
    inner, k = total.inner, total.variable
    f, parts = lam(j, h(k, j)), (_row(k, m, n), _row(k, m, k - 1), h(k, k))
    split = inner.apply(sums.sum_split(), a=m, m=k + 1, f=f)
    facts = [logic.congruence(_row(k, m, k + 1 - 1), algebra.identity(inner, k + 1 - 1, k - 1 + 1))]
    facts += [inner.apply(SUM_STEP, n=k - 1, f=f), split]
    facts += [logic.congruence(h(k, k - 1 + 1), algebra.identity(inner, k - 1 + 1, k))]
    pairs = tuple(zip(map(Num, (1, -1, -1)), parts, strict=True))
    each = need(context.arith(eq(_row(k, k + 1, n), combination(pairs, ZERO)), *facts))
    known = total.congruent(each), total.linear(pairs, ZERO), total.law(_below_diagonal())
    goal = eq(_over(n, _row(i, i + 1, n)), _half(n))
    return discharge_all(given, need(context.arith(goal, *known)))


def over_pairs(context: Context, term: Sum) -> Theorem | None:
    total = Summation(context, term.low, term.high, term.function.name)
    index, body = total.variable, term.function(total.variable)
    match body:
        case Ite(Not(Eq(left, right)), value, otherwise) if otherwise == ZERO and index in (
            left,
            right,
        ):
            other = left if right == index else right
            inside = need(context.easy(InRange(other, term.low, term.high)))
            apart = need(context.arith(ne(index, other) >> eq(body, value)))
            f, g = term.function, total.close(value)
            rule = total.law(sums.sum_except(), total.each(apart), a=other, f=f, g=g)
            return context.arith(eq(term, total.of(value) - g(other)), rule, inside)
        case Sum(low, high) if (low, term.high) == (index + 1, high - 1):
            rule = context.apply(SUM_STEP, m=term.low, n=term.high, f=term.function)
            empty = context.apply(
                SUM_EMPTY, m=term.high + 1 + 1, n=high, f=term.function(term.high + 1).args[2]
            )
            longer = moved(context, rule.conclusion.args[0], term.low, high)
            return context.arith(eq(term, right_of(longer)), rule, empty, longer)
        case Sum(low, high) if high == index - 1 and algebra.simplified(term.low - low) == ONE:
            rule = context.apply(sums.sum_split(), a=low, m=term.low, n=term.high, f=term.function)
            whole, first = rule.conclusion.args[0], right_of(rule).args[0]
            return context.arith(eq(term, whole), rule, need(context.prove(eq(first, ZERO))))
        case Sum(low, high, function) if (low, high) in (
            (index + 1, term.high),
            (term.low, index - 1),
        ):
            first, second = context.fresh("i"), context.fresh("j")
            terms = lam(index, function)
            mirror = need(context.prove(eq(terms(first, second), terms(second, first))))
            symmetric = logic.generalise(first, logic.generalise(second, mirror))
            return total.law(
                _below_diagonal() if low == term.low else _above_diagonal(), symmetric, h=terms
            )
    return None
