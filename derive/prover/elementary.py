"""The first facts about exp, log, powers and rounding: signs, and monotonicity."""

from functools import lru_cache

from derive.kernel import logic
from derive.kernel.axioms import functions
from derive.kernel.ring import ring, whole_exponent
from derive.kernel.schematic import x, y
from derive.kernel.theorem import Theorem
from derive.prover.context import Context, lemma
from derive.prover.facts import is_opaque
from derive.prover.rules import instance, need
from derive.terms import HALF, ZERO, Ceil, Exp, Floor, Iff, Log, Pow, Term, eq, sqrt


def exp_of_sum(total: Term, left: Term, right: Term) -> Theorem:
    """e^total = e^left · e^right, where total is left + right as a polynomial."""
    regroup = logic.congruence(Exp(total), ring(total, left + right))
    return logic.transitivity(regroup, instance(functions.EXP_ADD, x=left, y=right))


@lemma
def exp_of_zero(context: Context) -> Theorem:
    tangent = instance(functions.EXP_TANGENT, x=0)
    return need(context.arith(eq(Exp(ZERO), 1), exp_of_sum(ZERO, ZERO, ZERO), tangent))


@lemma
def exp_positive(context: Context) -> Theorem:
    square, inverse = exp_of_sum(x, x / 2, x / 2), exp_of_sum(ZERO, x, -x)
    return need(context.arith(Exp(x) > 0, square, inverse, exp_of_zero()))


@lemma
def exp_increasing(context: Context) -> Theorem:
    """x < y ↔ eˣ < eʸ, and the same for ≤."""
    premises = [exp_of_sum(y, x, y - x), exp_of_sum(x, y, x - y)]
    premises += [instance(functions.EXP_TANGENT, x=gap) for gap in (y - x, x - y)]
    premises += [instance(exp_positive(), x=each) for each in (x, y)]
    goal = Iff(x < y, Exp(x) < Exp(y)) & Iff(x <= y, Exp(x) <= Exp(y))
    return need(context.arith(goal, *premises, work=500_000))


@lemma
def log_sign(context: Context) -> Theorem:
    goal = (x > 0) >> (Iff(x > 1, Log(x) > 0) & Iff(x >= 1, Log(x) >= 0))
    order = instance(exp_increasing(), x=0, y=Log(x))
    return need(context.arith(goal, order, functions.EXP_LOG, exp_of_zero()))


@lemma
def power_sign(context: Context) -> Theorem:
    goal = ((x > 0) >> (x**y > 0)) & ((eq(x, 0) & (y > 0)) >> eq(x**y, 0))
    positive = instance(exp_positive(), x=y * Log(x))
    return need(context.arith(goal, positive, functions.POWER_OF_POSITIVE, functions.POWER_OF_ZERO))


@lemma
def square_root(context: Context) -> Theorem:
    half = HALF * Log(x)
    premises = [exp_of_sum(Log(x), half, half), functions.EXP_LOG]
    premises += [instance(rule, y=HALF) for rule in (functions.POWER_OF_POSITIVE, power_sign())]
    return need(context.arith((x >= 0) >> ((sqrt(x) >= 0) & eq(sqrt(x) ** 2, x)), *premises))


@lru_cache(maxsize=4096)
def basic_facts(term: Term) -> tuple[Theorem, ...]:
    """What is worth knowing of each elementary function in the term, whatever the goal."""
    if is_opaque(term):
        return ()
    inner = tuple(dict.fromkeys(fact for arg in term.args for fact in basic_facts(arg)))
    match term:
        case Exp(operand):
            return (*inner, instance(exp_positive(), x=operand))
        case Log(operand):
            return (*inner, instance(log_sign(), x=operand))
        case Pow(base, exponent) if exponent == HALF:
            return (*inner, instance(square_root(), x=base))
        case Pow(base, exponent) if whole_exponent(term) is None:
            return (*inner, instance(power_sign(), x=base, y=exponent))
        case Floor(operand):
            return (*inner, instance(functions.FLOOR, x=operand))
        case Ceil(operand):
            return (*inner, instance(functions.CEILING, x=operand))
    return inner
