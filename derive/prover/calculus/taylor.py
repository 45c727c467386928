"""Taylor's formula, with a remainder whose coefficient converges."""

from derive.kernel import logic
from derive.kernel.axioms.limits import L_HOPITAL
from derive.kernel.derivative import differentiate
from derive.kernel.ring import ring
from derive.kernel.schematic import a, b, c, x, y, z
from derive.kernel.theorem import Theorem
from derive.prover.calculus import laws
from derive.prover.calculus.deduction import deduce, follows, last_changed
from derive.prover.calculus.laws import body_of, value_of
from derive.prover.calculus.values import equal, tidy
from derive.prover.context import Context, lemma, remembered
from derive.prover.normal import algebra
from derive.prover.rules import chain, instance, mp, need, right_of
from derive.terms import ZERO, Implies, Ite, Lam, Near, Num, Term, eq, ne


def _polynomial(coefficients: list[Term], step: Term) -> Term:
    """By Horner's rule."""
    return coefficients[0] + step * _polynomial(coefficients[1:], step) if coefficients else ZERO


@remembered
def _remainder(context: Context, outer: Lam, point: Term, order: int) -> tuple[list[Term], Theorem]:
    """The coefficients up to `order`, and that (φ − lower terms)/(u − point)^order → the last."""
    from derive.prover.calculus.limits import Limits

    limits = Limits(context, Near(point))
    scope, u = limits.scope, limits.scope.x
    coefficients = [right_of(tidy(context, outer(point)))]

    def slope_of(body: Term) -> Theorem:
        theorem = differentiate(scope.close(body), u)
        while isinstance(theorem.conclusion, Implies):
            theorem = mp(theorem, need(limits.eventual(theorem.conclusion.left)))
        return theorem

    def carried(quotient: Term, limit: Theorem) -> Theorem:
        apart = [follows(context, ne(t, 0), scope.inner.known[ne(u, point)]) for t in powers]
        return limits.carried(ring(quotient, body_of(limit, u), *apart), limit)

    powers = [(u - point) ** k for k in (order, max(order - 1, 0), Num(order - 1) + 1)]
    if not order:
        limit, error = limits.regular(outer(u)), outer(u) - 0
    else:
        slope = scope.close(slope_of(outer(u)).conclusion.args[2])
        lower, inner = _remainder(context, slope, point, order - 1)
        coefficients += [algebra.simplified(each / (k + 1)) for k, each in enumerate(lower)]
        error = outer(u) - _polynomial(coefficients[:-1], u - point)
        changes, vanishes = slope_of(error), limits.regular(error)
        vanishes = last_changed(vanishes, equal(context, value_of(vanishes), ZERO))
        inner = carried(changes.conclusion.args[2] / powers[1], inner)
        limit = deduce(context, L_HOPITAL, scope.eventually(changes), vanishes, inner, n=order - 1)
    limit = last_changed(limit, equal(context, value_of(limit), coefficients[-1]))
    return coefficients, carried(error / (u - point) ** order, limit)


@lemma
def _factored(context: Context, order: int) -> Theorem:
    """x is y at b = a. Then x − (y + (b − a)·z) is a multiple of a power of b − a."""
    lower = y + (b - a) * z
    last = Ite(eq(b, a), c, (x - lower) / (b - a) ** order)
    return follows(context, (eq(b, a) >> eq(x, y)) >> eq(x, lower + last * (b - a) ** order))


def taylor(
    context: Context, outer: Lam, argument: Term, limit: Theorem, order: int
) -> tuple[Theorem, Theorem]:
    """φ(w) as a polynomial in w − a, where w → a, and the limit of its last coefficient."""
    point = value_of(limit)
    coefficients, remainder = _remainder(context, outer, point, order)
    there = eq(argument, point)
    moved = logic.congruence(outer(argument), logic.assume(there))
    value = logic.discharge(there, chain(moved, tidy(context, outer(point))))
    higher = _polynomial(coefficients[1:-1], argument - point)
    values = {"x": outer(argument), "y": coefficients[0], "z": higher, "c": coefficients[-1]}
    formula = mp(instance(_factored(order), a=point, b=argument, **values), value)
    return formula, deduce(context, laws.patched(), limit, remainder)
