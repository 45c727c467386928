"""The sign of a product, from the signs that its factors show on the samples."""

from functools import partial

from derive.kernel import logic
from derive.kernel.schematic import a, b, c, x
from derive.kernel.theorem import Theorem
from derive.prover.normal.algebra import product
from derive.prover.real import forms, signs
from derive.prover.real.algebra import identity
from derive.prover.real.field import is_plain, power
from derive.prover.real.lemmas import schema
from derive.prover.real.scope import Scope, Solve
from derive.prover.rules import mp, need, restated
from derive.terms import ZERO, Eq, Le, Lt, Num, Term, substitute


def by_factors(scope: Scope, goal: Term, solve: Solve) -> Theorem | None:
    """For a standard inequality. The factors that change sign are proved together."""
    field = scope.field
    content, factors = field.factors(forms.polynomial(scope, goal))
    if isinstance(goal, Eq) or sum(times for _, times in factors) < 2:
        return None
    together, parts = field.one * (1 if content > 0 else -1), list[Term]()
    for factor, times in factors:
        seen = signs.guess(scope, field.term(factor)) - signs.NIL
        if times % 2 == 0:
            parts.append(power(field.term(factor), times))
        elif len(seen) == 1:
            (side,) = seen
            together *= side
            parts += [field.term(side * factor)] * times
        else:
            together *= factor**times
    if not parts:
        return None
    parts += [] if together.is_one() else [field.term(together)]
    wanted = signs.POSITIVE if isinstance(goal, Lt) else signs.NONNEGATIVE
    proofs, sign_of = {}, partial(signs.sign, scope)
    for part in sorted(dict.fromkeys([Num(abs(content)), *parts]), key=lambda part: part.size):
        built = signs.sign(scope, part) if is_plain(part) else signs.from_parts(part, sign_of)
        proof = signs.weakened(part, built, wanted)
        proofs[part] = proof or need(solve(scope, type(goal)(ZERO, part)))

    def signed(term: Term) -> signs.Signed:
        if term in proofs:
            return signs.Signed(wanted, proofs[term])
        return signs.from_parts(term, signed)

    return _restated(scope, need(signed(product([Num(abs(content)), *parts])).theorem), goal)


def by_discriminant(scope: Scope, goal: Term, solve: Solve) -> Theorem | None:
    """For a standard inequality that is quadratic in a symbol, and holds for all its values."""
    field, poly, order = scope.field, forms.polynomial(scope, goal), type(goal)
    for atom, degree in field.degrees(poly).items():
        if degree != 2:
            continue
        found = field.coefficients(poly, atom)
        third, second, first = (field.term(found.get(k, 0 * poly)) for k in range(3))
        guards = [a >= 0, c >= 0, b**2 <= 4 * a * c] if order is Le else [a > 0, b**2 < 4 * a * c]
        law = schema(*guards, order(ZERO, a * x**2 + b * x + c))
        values = {a: first, b: second, c: third, x: atom}
        parts = [substitute(guard, values) for guard in guards]
        if not any(map(scope.fails, parts)):
            theorem = mp(logic.instantiate(law, values), *(need(solve(scope, p)) for p in parts))
            return _restated(scope, theorem, goal)
    return None


def _restated(scope: Scope, theorem: Theorem, goal: Term) -> Theorem:
    same = identity(scope, theorem.conclusion.args[1], goal.args[1])
    return restated(theorem, same)
