"""Limits by continuity: each part converges, and the operation is continuous there."""

from typing import TYPE_CHECKING

from derive import terms
from derive.kernel import derivative
from derive.kernel.axioms import functions
from derive.kernel.axioms.limits import TENDS_CONTINUOUS, TENDS_PRODUCT
from derive.kernel.ring import ring
from derive.kernel.theorem import Theorem
from derive.prover.calculus import laws, opaque
from derive.prover.calculus.deduction import deduce, follows, last_changed, perhaps
from derive.prover.calculus.laws import value_of
from derive.prover.calculus.values import branches, tidy
from derive.prover.context import Context, attempt
from derive.prover.facts import is_opaque
from derive.prover.rules import Stuck, instance, mp, need, right_of
from derive.terms import ONE, ZERO, Abs, Implies, Lam, Term, eq, lam

if TYPE_CHECKING:
    from derive.prover.calculus.limits import Limits


def differentiated(context: Context, function: Lam, point: Term) -> Theorem:
    """The kernel's derivative at the point, with its conditions met."""
    theorem = derivative.differentiate(function, point)
    while isinstance(theorem.conclusion, Implies):
        theorem = mp(theorem, need(perhaps(context, theorem.conclusion.left)))
    return theorem


def tidied(context: Context, limit: Theorem) -> Theorem:
    return last_changed(limit, tidy(context, value_of(limit)))


def outer_function(context: Context, term: Term, place: int) -> Lam:
    """The term's outermost operation, as a function of one argument."""
    variable = context.fresh("u")
    return lam(
        variable, term.rebuild([variable if k == place else a for k, a in enumerate(term.args)])
    )


def by_continuity(limits: "Limits", term: Term) -> Theorem:
    scope, context = limits.scope, limits.scope.context
    moving = [k for k, arg in enumerate(term.args) if scope.x in arg.symbols]
    if term == scope.x:
        if not scope.approach.args:
            raise Stuck
        return instance(laws.moves(type(scope.approach)), a=scope.approach.args[0])
    if is_opaque(term):
        return opaque.limit_of_atom(limits, term)
    match term:
        case terms.Add() | terms.Sub() | terms.Min() | terms.Max():
            return deduce(context, laws.binary(type(term)), *map(limits.regular, term.args))
        case terms.Neg(operand) | Abs(operand):
            return deduce(context, laws.unary(type(term)), limits.regular(operand))
        case terms.Mul():
            return _product(limits, term)
        case terms.Div(top, bottom) if top != ONE:
            return limits.through(ring(term, top * (1 / bottom)))
        case terms.Pow(base, exponent) if 1 in moving:
            positive = need(limits.eventual(base > 0))
            return limits.through(
                deduce(context, functions.POWER_OF_POSITIVE, positive, y=exponent)
            )
        case terms.LogBase(base, operand):
            return limits.through(instance(functions.LOG_BASE, y=base, x=operand))
        case terms.Ite() | terms.Indicator():
            return limits.through(branch_taken(limits, term))
        case terms.Floor() | terms.Ceil():
            return limits.through(_rounded(limits, term))
        case terms.Exp(operand) | terms.Erfc(operand) if not attempt(limits.regular, operand):
            if found := _at_infinity(limits, term):
                return found
    if len(moving) != 1:
        raise Stuck
    inner = tidied(context, limits.regular(term.args[moving[0]]))
    outer = outer_function(context, term, moving[0])
    if isinstance(term, terms.Pow) and value_of(inner) == ZERO and perhaps(context, term.right > 0):
        return attempt(_smooth, context, outer, inner) or _root_at_zero(
            limits, outer, inner, term.left
        )
    return _smooth(context, outer, inner)


def _at_infinity(limits: "Limits", term: terms.Unary) -> Theorem | None:
    """The limit of exp or erfc at an infinite end. None where the argument converges after all."""
    context, operand = limits.scope.context, term.operand
    far = limits.expanding(lambda expander: expander.outcome(operand), deepest=0)
    if isinstance(far.conclusion, terms.Tends):
        return None
    rises = laws.body_of(far, limits.scope.x) == operand
    if isinstance(term, terms.Exp):
        return deduce(context, laws.exp_vanishes(), far)
    small = deduce(context, laws.composed(terms.UPWARD), far, laws.erfc_vanishes())
    if rises:
        return small
    limits.known[terms.Erfc(-operand)] = small
    reflection = instance(functions.ERFC_REFLECTION, x=operand)
    return limits.through(follows(context, eq(term, 2 - terms.Erfc(-operand)), reflection))


def _smooth(context: Context, outer: Lam, inner: Theorem) -> Theorem:
    slope = differentiated(context, outer, value_of(inner))
    return deduce(context, laws.differentiable(), inner, slope)


def _root_at_zero(limits: "Limits", outer: Lam, inner: Theorem, base: Term) -> Theorem:
    context = limits.scope.context
    unbroken = context.apply(derivative.continuity(ZERO, ONE, outer))
    inside = limits.scope.eventually(need(limits.eventual((base >= 0) & (base <= 1))))
    return deduce(context, TENDS_CONTINUOUS, unbroken, inner, inside)


def _product(limits: "Limits", term: terms.Mul) -> Theorem:
    """Both factors converge, or one vanishes and the other, being opaque, is bounded."""
    context = limits.scope.context
    found = [attempt(limits.regular, factor) for factor in term.args]
    if found[0] and found[1]:
        return deduce(context, TENDS_PRODUCT, found[0], found[1])
    place = 0 if found[0] else 1
    small, other = term.args[place], term.args[1 - place]
    if not any(map(is_opaque, (part for part in small.walk() if part.args))):
        raise Stuck
    if value_of(tidied(context, need(found[place]))) != ZERO:
        raise Stuck
    for bound in opaque.sizes(limits, other):
        size = bound.conclusion.args[1] * Abs(small)
        if (limit := attempt(limits.finite, size)) and value_of(limit) == ZERO:
            close = limits.scope.eventually(follows(context, Abs(term - 0) <= size, bound))
            return deduce(context, laws.squeezed(), close, limit)
    raise Stuck


def branch_taken(limits: "Limits", term: Term) -> Theorem:
    """A piecewise node equals the branch that it eventually takes."""
    condition, first, second = branches(term)
    for case, value in ((condition, first), (~condition, second)):
        if known := limits.eventual(case):
            return follows(limits.scope.context, eq(term, value), known)
    raise Stuck


def _rounded(limits: "Limits", term: terms.Unary) -> Theorem:
    """⌊u⌋ is eventually constant, where u converges and stays on one side of the nearest jump."""
    context, operand = limits.scope.context, term.operand
    down = isinstance(term, terms.Floor)
    rule = functions.FLOOR if down else functions.CEILING
    value = value_of(tidied(context, limits.regular(operand)))
    centre = right_of(tidy(context, term.rebuild([value])))
    for level in (centre, centre - 1 if down else centre + 1):
        low, high = (level, level + 1) if down else (level - 1, level)
        between = (
            (low <= operand) & (operand < high) if down else (low < operand) & (operand <= high)
        )
        if (known := limits.eventual(between)) and (whole := context.easy(terms.IsInt(level))):
            return follows(context, eq(term, level), known, whole, instance(rule, x=operand))
    raise Stuck
