"""Laws of exp, log and powers, proved from the axioms. Many are stated for a pair Exp(a) = x."""

from functools import cache

from derive.kernel import logic
from derive.kernel.arith import Solver, arith
from derive.kernel.axioms import functions
from derive.kernel.enclose import evaluate
from derive.kernel.ring import ring
from derive.kernel.schematic import a, b, c, k, n, t, x, y, z
from derive.kernel.theorem import Theorem
from derive.prover.context import Context, for_range, lemma
from derive.prover.elementary import exp_increasing, exp_of_zero, exp_positive, power_sign
from derive.prover.rules import discharge_all, instance, mp, need, rewritten
from derive.terms import (
    INFINITY,
    ONE,
    ZERO,
    Erfc,
    Exp,
    Floor,
    Iff,
    Implies,
    InRange,
    IsInt,
    Ite,
    Le,
    Log,
    Lt,
    Num,
    Relation,
    Term,
    eq,
    implication,
    lam,
)

SCHEMA_WORK = 1_000_000


@cache
def _solver() -> Solver:
    return Solver()


@cache
def schema(*guards_then_claim: Term) -> Theorem:
    """A small law of polynomial arithmetic, proved once. Its instances then cost no query."""
    law = implication(guards_then_claim[:-1], guards_then_claim[-1])
    return arith(_solver(), SCHEMA_WORK, False, law)


def antecedents(law: Term) -> tuple[list[Term], Term]:
    """The guards of guard₁ → guard₂ → … claim, and the claim."""
    guards = []
    while isinstance(law, Implies):
        guards.append(law.left)
        law = law.right
    return guards, law


def follows(context: Context, guards: list[Term], claim: Term, *premises: Theorem) -> Theorem:
    """guards → claim, by arithmetic in which equal arguments give equal values."""
    given = [*premises, *map(logic.assume, guards)]
    theorem = context.arith(claim, *given, work=SCHEMA_WORK)
    theorem = theorem or need(context.arith(claim, *given, integers=True, work=SCHEMA_WORK))
    return discharge_all(guards, theorem)


@lemma
def log_of_pair(context: Context) -> Theorem:
    premises = [functions.EXP_LOG, instance(exp_positive(), x=a)]
    premises.append(instance(exp_increasing(), x=a, y=Log(x)))
    return follows(context, [eq(Exp(a), x)], eq(Log(x), a), *premises)


@lemma
def pair_of_sum(context: Context) -> Theorem:
    guards = [eq(Exp(a), x), eq(Exp(b), y)]
    return follows(context, guards, eq(Exp(a + b), x * y), instance(functions.EXP_ADD, x=a, y=b))


@lemma
def pair_of_multiple(context: Context) -> Theorem:
    pair = logic.assume(eq(Exp(a), x))
    positive = rewritten(instance(exp_positive(), x=a), pair)
    as_power = rewritten(mp(functions.POWER_OF_POSITIVE, positive), mp(log_of_pair(), pair))
    return logic.discharge(pair.conclusion, logic.symmetry(as_power))


@lemma
def pair_sign(context: Context) -> Theorem:
    claim = (x > 0) & Iff(a > 0, x > 1) & Iff(a >= 0, x >= 1)
    premises = instance(exp_increasing(), x=0, y=a), instance(exp_positive(), x=a), exp_of_zero()
    return follows(context, [eq(Exp(a), x)], claim, *premises)


@lemma
def pair_order(context: Context) -> Theorem:
    claim = Iff(a < b, x < y) & Iff(a <= b, x <= y)
    guards = [eq(Exp(a), x), eq(Exp(b), y)]
    return follows(context, guards, claim, instance(exp_increasing(), x=a, y=b))


@lemma
def pair_tangent(context: Context) -> Theorem:
    """The tangent to exp at b lies below it at a."""
    split = logic.congruence(Exp(a), ring(a, b + (a - b)))
    premises = [split, instance(functions.EXP_ADD, x=b, y=a - b), instance(exp_positive(), x=b)]
    premises.append(instance(functions.EXP_TANGENT, x=a - b))
    claim = (y * (1 + a - b) < x) | (eq(a, b) & (y <= x))
    return follows(context, [eq(Exp(a), x), eq(Exp(b), y)], claim, *premises)


@lemma
def pair_tangents_at_zero(context: Context) -> Theorem:
    claim = ((1 + a < x) & (x * (1 - a) < 1)) | (eq(a, 0) & eq(x, 1))
    lower = instance(pair_tangent(), b=0, y=1)
    upper = instance(pair_tangent(), a=0, x=1, b=a, y=x)
    return follows(context, [eq(Exp(a), x)], claim, lower, upper, exp_of_zero(), pair_sign())


@lemma
def log_order(context: Context) -> Theorem:
    claim = Iff(x < y, Log(x) < Log(y)) & Iff(x <= y, Log(x) <= Log(y))
    premises = [instance(pair_order(), a=Log(x), b=Log(y)), functions.EXP_LOG]
    return follows(context, [x > 0, y > 0], claim, *premises, instance(functions.EXP_LOG, x=y))


@lemma
def power_of_power(context: Context) -> Theorem:
    """x ≥ 0 → x > 0 ∨ (y > 0 ∧ c > 0) → xʸ = z → y·c = t → zᶜ = xᵗ."""
    guards = [x >= 0, (x > 0) | ((y > 0) & (c > 0)), eq(x**y, z), eq(y * c, t)]
    _, _, inner, exponent = map(logic.assume, guards)
    positive = logic.assume(x > 0)
    pair = rewritten(logic.symmetry(mp(functions.POWER_OF_POSITIVE, positive)), inner)
    outer = mp(instance(pair_of_multiple(), a=y * Log(x), x=z, y=c), pair)
    same = need(context.arith(eq(c * (y * Log(x)), t * Log(x)), exponent))
    premises = [logic.discharge(x > 0, rewritten(outer, same)), power_sign()]
    premises += [instance(functions.POWER_OF_POSITIVE, y=t), instance(power_sign(), y=t)]
    premises += [instance(power_sign(), x=z, y=c), *map(logic.assume, guards)]
    return discharge_all(guards, follows(context, [], eq(z**c, x**t), *premises))


@lemma
def power_nonnegative(context: Context) -> Theorem:
    return follows(context, [x >= 0, y > 0], x**y >= 0, power_sign())


@lemma
def power_positive(context: Context) -> Theorem:
    return follows(context, [x > 0], x**y > 0, power_sign())


@lemma
def increasing(context: Context, order: type[Relation], kind: type[Term]) -> Theorem:
    """a ⋈ b → f(a) ⋈ f(b), for exp, floor or ceiling, and with a > 0 for log."""
    if kind in (Exp, Log):
        premises = [instance(exp_increasing() if kind is Exp else log_order(), x=a, y=b)]
    else:
        rounding = functions.FLOOR if kind is Floor else functions.CEILING
        premises = [instance(rounding, x=each) for each in (a, b)]
    guards = [*([a > 0] if kind is Log else []), order(a, b)]
    return follows(context, guards, order(kind(a), kind(b)), *premises)


@lemma
def power_increasing(context: Context, order: type[Relation]) -> Theorem:
    """x > 0 → 0 ≤ a → a ⋈ b → aˣ ⋈ bˣ."""
    premises = [
        instance(log_order(), x=a, y=b),
        instance(exp_increasing(), x=x * Log(a), y=x * Log(b)),
    ]
    for law in (functions.POWER_OF_POSITIVE, power_sign()):
        premises += [instance(law, x=each, y=x) for each in (a, b)]
    return follows(context, [x > 0, a >= 0, order(a, b)], order(a**x, b**x), *premises)


@lemma
def power_non_decreasing(context: Context) -> Theorem:
    """The same for x ≥ 0, as a⁰ = 1 whatever a is."""
    ones = [logic.congruence(each**x, logic.assume(eq(x, 0))) for each in (a, b)]
    flat = follows(context, [eq(x, 0)], a**x <= b**x, *ones)
    return follows(context, [x >= 0, a >= 0, a <= b], a**x <= b**x, flat, power_increasing(Le))


@lemma
def power_of_minus_one(context: Context) -> Theorem:
    """n is an integer → (−1)ⁿ is 1 or −1 as n is even or odd."""

    def steps(*exponents: Term) -> list[Theorem]:
        return [instance(functions.POWER_STEP, x=-1, n=each) for each in exponents]

    def even(half: Term) -> Term:
        return eq((-1) ** (2 * half), 1) & eq((-1) ** (-2 * half), 1)

    start = evaluate(even(ZERO))
    premises = [
        logic.assume(InRange(k, ZERO, INFINITY)),
        *steps(2 * k, 2 * k + 1, -2 * k - 1, -2 * k - 2),
    ]
    step = for_range(k, ZERO, INFINITY, follows(context, [even(k)], even(k + 1), *premises))
    induction = instance(functions.INDUCTION, m=0, p=lam(k, even(k)))
    each = mp(induction, evaluate(IsInt(ZERO)), start, step)
    half = Floor(n / 2)
    premises = [logic.specialise(each, half), logic.specialise(each, -half), *steps(2 * half)]
    premises += [instance(functions.FLOOR, x=n / 2), logic.assume(IsInt(n))]
    value = Ite(eq(n, 2 * half), ONE, Num(-1))
    return logic.discharge(IsInt(n), follows(context, [], eq((-1) ** n, value), *premises))


@lemma
def erfc_range(context: Context) -> Theorem:
    premises = functions.ERFC_REFLECTION, instance(functions.ERFC_REFLECTION, x=-x)
    return follows(context, [], (Erfc(x) > 0) & (Erfc(x) < 2), *premises)


@lemma
def integers_apart(context: Context) -> Theorem:
    """With this, arithmetic over the reals can compare two integers."""
    return follows(context, [IsInt(a), IsInt(b)], (a + 1 <= b) | eq(a, b) | (b + 1 <= a))


@lemma
def rounding_order(
    context: Context, order: type[Relation], kind: type[Term], is_above: bool
) -> Theorem:
    """For an integer n, n ⋈ ⌊x⌋ ↔ a comparison of n with x. Also for ⌈x⌉, and in either order."""
    step = int(order is Lt)
    if is_above:
        plain = n + step <= x if kind is Floor else n + step - 1 < x
    else:
        plain = x < n - step + 1 if kind is Floor else x <= n - step
    claim = Iff(order(n, kind(x)) if is_above else order(kind(x), n), plain)
    rounding = functions.FLOOR if kind is Floor else functions.CEILING
    return follows(context, [IsInt(n)], claim, rounding, instance(integers_apart(), a=n, b=kind(x)))
