"""Stripping what two sides share: each part is compared with its counterpart, by monotonicity."""

from collections.abc import Iterator

from derive import terms
from derive.kernel import logic
from derive.kernel.schematic import a, b, x, y
from derive.kernel.theorem import Theorem
from derive.prover.real import lemmas
from derive.prover.real.lemmas import antecedents, schema
from derive.prover.real.scope import Scope, Solve
from derive.prover.rules import mp
from derive.terms import Le, Lt, Term


def by_descent(scope: Scope, goal: Term, solve: Solve) -> Theorem | None:
    """For an inequality as it was written."""
    if not isinstance(goal, Le | Lt):
        return None
    for law in _candidates(goal):
        guards, claim = antecedents(law.conclusion)
        if claim != goal or any(map(scope.fails, guards)):
            continue
        if all(solve(scope, guard) for guard in sorted(guards, key=lambda guard: guard.size)):
            return mp(law, *(scope.aside[guard] for guard in guards))
    return None


def _candidates(goal: Le | Lt) -> Iterator[Theorem]:
    order, (left, right) = type(goal), goal.args
    if type(left) is type(right):
        pairs = [*zip((a, x), left.args, strict=False), *zip((b, y), right.args, strict=False)]
        for law in _laws(order, left, right):
            yield logic.instantiate(law, dict(pairs))
    if isinstance(right, terms.Add) and all(type(part) is type(left) for part in right.args):
        law = schema(b >= 0, y >= 0, order(a, b) | order(a, y), order(a, b + y))
        yield logic.instantiate(law, {a: left, b: right.left, y: right.right})


def _laws(order: type[Le | Lt], left: Term, right: Term) -> Iterator[Theorem]:
    """Each ends in f(a, x) ⋈ f(b, y), or in f(a) ⋈ f(b)."""
    match left:
        case terms.Neg():
            yield schema(order(b, a), order(-a, -b))
        case terms.Add():
            for first, second in ((b, y), (y, b)):
                yield schema(order(a, first), x <= second, order(a + x, b + y))
                yield schema(a <= first, order(x, second), order(a + x, b + y))
        case terms.Sub():
            yield schema(order(a, b), y <= x, order(a - x, b - y))
            yield schema(a <= b, order(y, x), order(a - x, b - y))
        case terms.Mul():
            yield schema(order(terms.ZERO, a), a <= b, order(x, y), y >= 0, order(a * x, b * y))
            yield schema(order(terms.ZERO, x), order(a, b), x <= y, b >= 0, order(a * x, b * y))
            if left.left == right.args[1] or left.right == right.args[0]:
                yield schema(order(terms.ZERO, a), a <= y, order(x, b), b >= 0, order(a * x, b * y))
                yield schema(order(terms.ZERO, x), x <= b, order(a, y), y >= 0, order(a * x, b * y))
        case terms.Div():
            yield schema(order(a, b), y > 0, y <= x, b >= 0, order(a / x, b / y))
            yield schema(order(terms.ZERO, a), a <= b, y > 0, order(y, x), order(a / x, b / y))
        case terms.Min() | terms.Max():
            yield schema(
                order(a, b), order(x, y), order(left.rebuild([a, x]), left.rebuild([b, y]))
            )
        case terms.Exp() | terms.Log() | terms.Floor() | terms.Ceil():
            if order is Le or isinstance(left, terms.Exp | terms.Log):
                yield lemmas.increasing(order, type(left))
        case terms.Pow() if left.right == right.args[1]:
            yield lemmas.power_non_decreasing() if order is Le else lemmas.power_increasing(order)
