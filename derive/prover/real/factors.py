"""The sign of a product, from the signs that its factors show on the samples."""

from functools import partial

from derive.kernel import logic
from derive.kernel.theorem import Theorem
from derive.prover.real import forms, signs
from derive.prover.real.algebra import identity
from derive.prover.real.field import is_plain, power, product
from derive.prover.real.scope import Scope, Solve
from derive.prover.rules import mp, need
from derive.terms import ZERO, Eq, Lt, Num, Term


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

    whole = product([Num(abs(content)), *parts])
    theorem = need(signed(whole).theorem)
    return mp(logic.congruence(theorem.conclusion, identity(scope, whole, goal.args[1])), theorem)
