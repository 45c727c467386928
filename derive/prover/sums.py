"""The algebra of finite sums and products, each law proved by induction on the upper end."""

from collections.abc import Callable

from derive.kernel import logic
from derive.kernel.axioms import analysis
from derive.kernel.axioms.functions import EXP_ADD, INDUCTION, POWER_STEP
from derive.kernel.schematic import F, G, a, b, c, f, g, h, i, j, m, n
from derive.kernel.theorem import Theorem
from derive.prover.context import Context, for_range, lemma
from derive.prover.elementary import exp_of_zero
from derive.prover.rules import cases, discharge_all, instance, mp, need, under
from derive.terms import (
    INFINITY,
    ZERO,
    Abs,
    Exp,
    Forall,
    InRange,
    IsInt,
    Lam,
    Product,
    Sum,
    Sym,
    Term,
    eq,
    for_each,
    implication,
    lam,
    ne,
    substitute,
)

_RULES: dict[type, tuple[Theorem, Theorem]] = {
    Sum: (analysis.SUM_EMPTY, analysis.SUM_STEP),
    Product: (analysis.PRODUCT_EMPTY, analysis.PRODUCT_STEP),
}
Extra = Callable[[Term], list[Theorem]]


def _nothing(_: Term) -> list[Theorem]:
    return []


def by_induction(
    context: Context,
    guards: list[Term],
    claim: Term,
    empty: Extra = _nothing,
    step: Extra = _nothing,
) -> Theorem:
    """IsInt m → IsInt n → guards → claim, where the sums in the claim run up to n.

    Guards that do not mention n come first. One that does is a comparison, or "for each i from m to
    n". `empty(n)` gives what else is needed where n < m, and `step(k)` what leads from k to k + 1.
    """
    fixed = [guard for guard in guards if n not in guard.symbols]
    statement = lam(n, implication(guards[len(fixed) :], claim))
    whole = [logic.assume(IsInt(m)), logic.assume(IsInt(n))]

    def ends(end: Term, which: int, argument: Term) -> list[Theorem]:
        moving = [t for t in claim.walk() if type(t) in _RULES and not t.loose]
        found = []
        for term in dict.fromkeys(t for t in moving if n in t.args[1].symbols):
            low, high, function = term.args
            top = substitute(high, {n: argument})
            found.append(instance(_RULES[type(term)][which], m=low, n=top, f=function))
            if which and high != n:
                moved = term.rebuild([low, top + 1, function])
                same = context.arith(eq(top + 1, substitute(high, {n: end})))
                found.append(logic.congruence(moved, need(same)))
        return found

    def settle(goal: Term, premises: list[Theorem]) -> Theorem:
        premises = [*premises, *map(logic.assume, fixed)]
        theorem = context.arith(goal, *premises, work=200_000)
        return need(theorem or context.arith(goal, *premises, integers=True, work=200_000))

    def when_empty(end: Term, given: list[Theorem]) -> Theorem:
        return settle(statement(end), [*given, *ends(end, 0, end), *empty(end)])

    k = context.fresh("k")
    known = [whole[0], logic.assume(InRange(k, m - 1, INFINITY)), logic.assume(statement(k))]
    for guard in guards:
        if isinstance(guard, Forall):
            known += _last_term(context, lam(n, guard), k, known[:2])
    onward = settle(statement(k + 1), [*known, *ends(k + 1, 1, k), *step(k)])
    onward = for_range(k, m - 1, INFINITY, logic.discharge(statement(k), onward))
    start = need(context.arith(IsInt(m - 1), whole[0])), when_empty(m - 1, whole[:1])
    everywhere = mp(instance(INDUCTION, m=m - 1, p=statement), *start, onward)
    late = settle(statement(n), [logic.specialise(everywhere, n), *whole, logic.assume(~(n < m))])
    theorem = cases(n < m, when_empty(n, [*whole, logic.assume(n < m)]), late)
    return discharge_all([IsInt(m), IsInt(n), *fixed], theorem)


def _last_term(context: Context, guard: Lam, k: Sym, given: list[Theorem]) -> list[Theorem]:
    """What holds for each index up to k + 1 holds up to k, and at k + 1."""
    longer, shorter = logic.assume(guard(k + 1)), guard(k)
    index = context.fresh("i")
    each = need(context.arith(_at(shorter, index), logic.specialise(longer, index), *given))
    last = logic.specialise(longer, k + 1)
    return [logic.discharge(longer.conclusion, t) for t in (logic.generalise(index, each), last)]


def _at(universal: Term, value: Term) -> Term:
    return logic.specialise(logic.assume(universal), value).conclusion


def _sum(body: Term) -> Term:
    return Sum(m, n, lam(i, body))


def _product(body: Term) -> Term:
    return Product(m, n, lam(i, body))


def _each(body: Term) -> Term:
    return for_each(i, m, n, body)


@lemma
def sum_add(context: Context) -> Theorem:
    return by_induction(context, [], eq(_sum(f(i) + g(i)), Sum(m, n, F) + Sum(m, n, G)))


@lemma
def sum_linear(context: Context) -> Theorem:
    claim = eq(_sum(c * f(i) + g(i)), c * Sum(m, n, F) + Sum(m, n, G))
    return by_induction(context, [], claim)


@lemma
def sum_of_zeros(context: Context) -> Theorem:
    return by_induction(context, [], eq(_sum(ZERO), 0))


@lemma
def sum_constant(context: Context) -> Theorem:
    """m ≤ n + 1 → Σ c = (n − m + 1)·c."""
    return by_induction(context, [m <= n + 1], eq(_sum(c), (n - m + 1) * c))


@lemma
def sum_monotone(context: Context) -> Theorem:
    return by_induction(context, [_each(f(i) <= g(i))], Sum(m, n, F) <= Sum(m, n, G))


@lemma
def sum_strictly_monotone(context: Context) -> Theorem:
    def step(k: Term) -> list[Theorem]:
        return [instance(analysis.SUM_EMPTY, n=k, f=each) for each in (F, G)]

    claim = Sum(m, n, F) < Sum(m, n, G)
    return by_induction(context, [m <= n, _each(f(i) < g(i))], claim, step=step)


@lemma
def sum_congruent(context: Context) -> Theorem:
    return by_induction(context, [_each(eq(f(i), g(i)))], eq(Sum(m, n, F), Sum(m, n, G)))


@lemma
def term_of_sum(context: Context) -> Theorem:
    """A sum of non-negative terms is no less than the term at a, if a is in its range."""
    each, bounded = _each(f(i) >= 0), ~InRange(a, m, n) | (f(a) <= Sum(m, n, F))
    whole = by_induction(context, [IsInt(a), each], (Sum(m, n, F) >= 0) & bounded)
    given = [IsInt(m), IsInt(n), each]
    return discharge_all(given, need(context.arith(bounded, whole, *map(logic.assume, given))))


@lemma
def sum_triangle(context: Context) -> Theorem:
    return by_induction(context, [], Abs(Sum(m, n, F)) <= _sum(Abs(f(i))))


@lemma
def sum_except(context: Context) -> Theorem:
    """Two sums whose terms agree except at a."""
    guard = _each(ne(i, a) >> eq(f(i), g(i)))
    gap = Sum(m, n, F) - Sum(m, n, G)
    claim = ((a <= n) & eq(gap, f(a) - g(a))) | ((n < a) & eq(gap, 0))
    return by_induction(context, [IsInt(a), m <= a, guard], claim)


@lemma
def sum_split(context: Context) -> Theorem:
    """Σ from a to n is Σ from a to m − 1 plus Σ from m to n."""
    claim = eq(Sum(a, n, F), Sum(a, m - 1, F) + Sum(m, n, F))
    return by_induction(context, [a <= m, m <= n + 1], claim)


@lemma
def sum_shift(context: Context) -> Theorem:
    """Σ f(i + a) from m to n is Σ f from m + a to n + a."""
    claim = eq(_sum(f(i + a)), Sum(m + a, n + a, F))
    return by_induction(context, [IsInt(a)], claim)


@lemma
def sum_swap(context: Context) -> Theorem:
    """Σᵢ₌ₘⁿ Σⱼ₌ₐᵇ h(i, j) = Σⱼ Σᵢ h(i, j)."""

    def across(end: Term) -> Term:
        return Sum(a, b, lam(j, Sum(m, end, lam(i, h(i, j)))))

    def termwise(end: Term, rule: Theorem, given: list[Term], argument: Term) -> Theorem:
        each = mp(instance(rule, n=argument, f=lam(i, h(i, j))), *map(logic.assume, given))
        return discharge_all(given, under(across(end), j, each))

    def empty(end: Term) -> list[Theorem]:
        zeros = instance(sum_of_zeros(), m=a, n=b)
        return [termwise(end, analysis.SUM_EMPTY, [end < m], end), zeros]

    def step(k: Term) -> list[Theorem]:
        earlier, last = lam(j, Sum(m, k, lam(i, h(i, j)))), lam(j, h(k + 1, j))
        added = instance(sum_add(), m=a, n=b, f=earlier, g=last)
        return [termwise(k + 1, analysis.SUM_STEP, [IsInt(k), m <= k + 1], k), added]

    claim = eq(_sum(Sum(a, b, lam(j, h(i, j)))), across(n))
    return by_induction(context, [IsInt(a), IsInt(b)], claim, empty, step)


@lemma
def product_congruent(context: Context) -> Theorem:
    return by_induction(context, [_each(eq(f(i), g(i)))], eq(Product(m, n, F), Product(m, n, G)))


@lemma
def product_multiply(context: Context) -> Theorem:
    claim = eq(_product(f(i) * g(i)), Product(m, n, F) * Product(m, n, G))
    return by_induction(context, [], claim)


@lemma
def product_monotone(context: Context) -> Theorem:
    claim = (Product(m, n, F) >= 0) & (Product(m, n, F) <= Product(m, n, G))
    return by_induction(context, [_each((f(i) >= 0) & (f(i) <= g(i)))], claim)


@lemma
def product_positive(context: Context) -> Theorem:
    return by_induction(context, [_each(f(i) > 0)], Product(m, n, F) > 0)


@lemma
def product_constant(context: Context) -> Theorem:
    """m ≤ n + 1 → Π c = c^(n − m + 1)."""

    def power(end: Term, exponent: Term, *given: Term) -> Theorem:
        same = context.arith(eq(end - m + 1, exponent), *map(logic.assume, given))
        return discharge_all(given, logic.congruence(c ** (end - m + 1), need(same)))

    def empty(end: Term) -> list[Theorem]:
        return [power(end, ZERO, eq(end + 1, m))]

    def step(k: Term) -> list[Theorem]:
        return [power(k + 1, k - m + 1 + 1), instance(POWER_STEP, x=c, n=k - m + 1)]

    return by_induction(context, [m <= n + 1], eq(_product(c), c ** (n - m + 1)), empty, step)


@lemma
def product_of_exps(context: Context) -> Theorem:
    def rewriting(end: Term, rule: Theorem, given: list[Term]) -> Theorem:
        equation = mp(rule, *map(logic.assume, given))
        return discharge_all(given, logic.congruence(Exp(Sum(m, end, F)), equation))

    def empty(end: Term) -> list[Theorem]:
        return [rewriting(end, instance(analysis.SUM_EMPTY, n=end), [end < m]), exp_of_zero()]

    def step(k: Term) -> list[Theorem]:
        longer = rewriting(k + 1, instance(analysis.SUM_STEP, n=k), [IsInt(k), m <= k + 1])
        return [longer, instance(EXP_ADD, x=Sum(m, k, F), y=f(k + 1))]

    return by_induction(context, [], eq(_product(Exp(f(i))), Exp(Sum(m, n, F))), empty, step)
