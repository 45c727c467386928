"""The rules of differentiation, for a formula with parts that the kernel cannot differentiate."""

from derive.kernel import logic
from derive.kernel.axioms import analysis
from derive.kernel.axioms.limits import TENDS_PRODUCT
from derive.kernel.ring import ring
from derive.kernel.schematic import F, G, a, b, c, f, g, x
from derive.kernel.theorem import Theorem
from derive.prover.calculus import laws
from derive.prover.calculus.convergence import differentiated, outer_function
from derive.prover.calculus.deduction import deduce, follows
from derive.prover.calculus.eventually import Scope
from derive.prover.calculus.laws import body_of, value_of
from derive.prover.calculus.transforms import of_transform
from derive.prover.context import Context, attempt, lemma
from derive.prover.facts import about, is_opaque
from derive.prover.normal import algebra
from derive.prover.rules import Stuck, back, discharge_all, instance, mp, need, restated
from derive.terms import Add, Div, HasDerivative, Lam, Mul, Near, Sub, Term, eq, lam


def _quotient(derivative: Theorem) -> Theorem:
    function, point, value = derivative.conclusion.args
    return mp(instance(analysis.HAS_DERIVATIVE, f=function, a=point, c=value), derivative)


def _unbroken(context: Context, derivative: Theorem) -> Theorem:
    return deduce(context, laws.differentiable(), laws.moves(Near), derivative)


def _from_quotient(scope: Scope, function: Lam, same: Theorem, limit: Theorem) -> Theorem:
    found = deduce(scope.context, laws.congruent(), scope.eventually(same), limit)
    return back(instance(analysis.HAS_DERIVATIVE, f=function, c=value_of(limit)), found)


@lemma
def _of_two(context: Context, operation: type[Term]) -> Theorem:
    """The derivative of a sum, a difference or a product."""
    guards = [HasDerivative(F, a, b), HasDerivative(G, a, c)]
    first, second = (_quotient(logic.assume(guard)) for guard in guards)
    if operation is Mul:
        first = deduce(context, TENDS_PRODUCT, first, _unbroken(context, logic.assume(guards[1])))
        fixed = instance(laws.constant(), approach=Near(a), c=f(a))
        second = deduce(context, TENDS_PRODUCT, fixed, second)
    limit = deduce(context, laws.binary(Sub if operation is Sub else Add), first, second)
    scope, function = Scope(context, Near(a)), lam(x, operation(f(x), g(x)))
    quotient = (function(scope.x) - function(a)) / (scope.x - a)
    same = algebra.identity(scope.inner, quotient, body_of(limit, scope.x))
    return discharge_all(guards, _from_quotient(scope, function, same, limit))


@lemma
def _of_composition(context: Context) -> Theorem:
    """The chain rule. Where f(x) = f(a), the outer quotient is given its limit."""
    guards = [HasDerivative(F, a, b), HasDerivative(G, f(a), c)]
    inner, outer = map(logic.assume, guards)
    patched = deduce(context, laws.patched(), _unbroken(context, inner), _quotient(outer))
    limit = deduce(context, TENDS_PRODUCT, patched, _quotient(inner))
    scope, function = Scope(context, Near(a)), lam(x, g(f(x)))
    level = eq(f(scope.x), f(a))
    flat = logic.discharge(level, logic.congruence(function(scope.x), logic.assume(level)))
    quotient = (function(scope.x) - function(a)) / (scope.x - a)
    same = follows(context, eq(quotient, body_of(limit, scope.x)), flat, *scope.inner.facts)
    return discharge_all(guards, _from_quotient(scope, function, same, limit))


def by_rules(context: Context, function: Lam, point: Term) -> Theorem:
    """`HasDerivative`, from the derivatives of the unknown functions and transforms inside."""
    if found := attempt(differentiated, context, function, point):
        return found
    variable = context.fresh(function.name)
    body = function(variable)
    if is_opaque(body):
        stated = about(context, HasDerivative, function(point))
        own = (fact for fact in stated if fact.conclusion.args[:2] == (function, point))
        return attempt(of_transform, context, function, point) or need(next(own, None))
    if isinstance(body, Add | Sub | Mul):
        halves = (by_rules(context, lam(variable, arg), point) for arg in body.args)
        return deduce(context, _of_two(type(body)), *halves)
    moving = [k for k, arg in enumerate(body.args) if variable in arg.symbols]
    if isinstance(body, Div) and len(moving) == 2:
        product = body.left * (1 / body.right)
        known = by_rules(context, lam(variable, product), point)
        return restated(known, logic.abstract(variable, ring(product, body)))
    if len(moving) != 1 or body.args[moving[0]].sort != body.sort:
        raise Stuck
    inner = lam(variable, body.args[moving[0]])
    outer = differentiated(context, outer_function(context, body, moving[0]), inner(point))
    known = by_rules(context, inner, point)
    return deduce(context, _of_composition(), known, outer, g=outer.conclusion.args[0])
