"""`tidy`: a value written plainly, with e⁰, log 1, Γ(3/2) and the like worked out."""

from fractions import Fraction

from derive import terms
from derive.kernel import logic
from derive.kernel.axioms import functions, table
from derive.kernel.theorem import Theorem
from derive.prover.calculus.deduction import deduce, follows, holds, perhaps
from derive.prover.calculus.integers import gamma_of_integer
from derive.prover.context import Context, attempt, remembered
from derive.prover.elementary import exp_of_zero
from derive.prover.facts import binds
from derive.prover.floats import Floats, NotNumeric
from derive.prover.normal import algebra
from derive.prover.rules import Stuck, chain, evaluated, is_trivial, need, right_of, then
from derive.terms import HALF, ONE, REAL, ZERO, Exp, Log, Num, Pow, Term, eq, rational

MOST_GAMMA_STEPS = 12
_CIRCULAR = (terms.Sin, terms.Cos, terms.Tan)
_INVERSE_CIRCULAR = (terms.Arcsin, terms.Arccos, terms.Arctan)
PIECEWISE = (terms.Abs, terms.Min, terms.Max, terms.Ite, terms.Indicator)


def tidy(context: Context, term: Term) -> Theorem:
    """term = a canonical rational function of tidy leaves."""
    if not term.args:
        return logic.reflexivity(term)
    changes = [_leaf(context, leaf) for leaf in algebra.leaves(term) if leaf.args]
    changes = [change for change in changes if not is_trivial(change)]
    inside = logic.rewrite(term, *changes)
    return attempt(then, inside, lambda each: algebra.canonical(context, each)) or inside


def equal(context: Context, left: Term, right: Term) -> Theorem:
    """left = right, for two ways of writing one elementary value."""
    if left == right:
        return logic.reflexivity(left)
    if direct := attempt(algebra.identity, context, left, right):
        return direct
    first, second = tidy(context, left), tidy(context, right)
    goal = eq(right_of(first), right_of(second))
    middle = attempt(algebra.identity, context, *goal.args) or perhaps(context, goal)
    return chain(first, need(middle), logic.symmetry(second))


@remembered
def _leaf(context: Context, term: Term) -> Theorem:
    if binds(term):
        return logic.reflexivity(term)
    inside = logic.congruence(term, *(tidy(context, arg) for arg in term.args if arg.sort == REAL))
    outside = attempt(_special, context, right_of(inside))
    if outside is None:
        return inside
    return chain(inside, outside, tidy(context, right_of(outside)))


def branches(term: Term) -> tuple[Term, Term, Term]:
    """A piecewise node as a condition, its value where that holds, and its value elsewhere."""
    match term:
        case terms.Abs(inner):
            return inner >= 0, inner, -inner
        case terms.Min(left, right):
            return left <= right, left, right
        case terms.Max(left, right):
            return left <= right, right, left
        case terms.Ite(condition, first, second):
            return condition, first, second
        case terms.Indicator(condition):
            return condition, ONE, ZERO
    raise Stuck


def resolved(context: Context, term: Term) -> Theorem | None:
    """A piecewise node equals one of its branches, where the facts tell which."""
    condition, first, second = branches(term)
    continuous = not isinstance(term, terms.Ite | terms.Indicator)
    opposite = condition.args[1] <= condition.args[0] if continuous else ~condition
    for case, value in ((condition, first), (opposite, second)):
        if known := perhaps(context, case):
            return follows(context, eq(term, value), known)
    return None


def _special(context: Context, term: Term) -> Theorem | None:
    if isinstance(term, PIECEWISE):
        return resolved(context, term)
    match term:
        case Exp(operand) if operand == ZERO:
            return exp_of_zero()
        case Exp(Log(operand)):
            return deduce(context, functions.EXP_LOG, x=operand)
        case terms.Gamma(operand):
            return _gamma(context, operand)
        case Pow(base, exponent) if base == ZERO:
            return deduce(context, functions.POWER_OF_ZERO, x=base, y=exponent)
        case Pow(base, _) if base == ONE:
            return holds(context, eq(term, 1))
        case Pow(_, exponent) if exponent in (ZERO, ONE):
            return context.arith(eq(term, ONE if exponent == ZERO else term.left))
        case Log(Exp(operand)):
            return holds(context, eq(term, operand))
    return None if term.symbols else evaluated(term) or _angle(context, term)


def _angle(context: Context, term: Term) -> Theorem | None:
    """Circular functions at the angles where floats suggest a simple value."""
    if not isinstance(term, _CIRCULAR + _INVERSE_CIRCULAR):
        return None
    unit = ONE if isinstance(term, _CIRCULAR) else terms.PI
    try:
        twelfths = 12 * float(Floats({}, 1).values(term / unit)[0])
    except NotNumeric:
        return None
    if not abs(twelfths) < 100 or abs(twelfths - round(twelfths)) > 1e-9:
        return None
    return holds(context, eq(term, Num(Fraction(round(twelfths), 12)) * unit))


def _gamma(context: Context, operand: Term) -> Theorem | None:
    """Γ at an integer is a factorial. Elsewhere whole steps are taken down towards (0, 1]."""
    if operand == HALF:
        return table.GAMMA_OF_HALF
    before = algebra.simplified(operand - 1)
    shifted = logic.congruence(terms.Gamma(operand), algebra.identity(context, operand, before + 1))
    if context.easy(terms.InRange(before, ZERO, terms.INFINITY)):
        return chain(shifted, deduce(context, gamma_of_integer(), n=before))
    offset = rational(operand.right if isinstance(operand, terms.Add) else operand)
    if offset is None or not 1 <= offset <= MOST_GAMMA_STEPS:
        return None
    step = deduce(context, table.GAMMA_STEP, need(perhaps(context, before > 0)), x=before)
    return chain(shifted, logic.conjunct(step, 0))
