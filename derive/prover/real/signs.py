"""Signs of terms, with proofs. Products are taken apart; samples guess the rest for the solver."""

from collections.abc import Callable
from functools import cache
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np

from derive.kernel import logic
from derive.kernel.enclose import evaluate
from derive.kernel.ring import whole_exponent
from derive.kernel.schematic import x, y
from derive.kernel.theorem import Theorem
from derive.prover.context import attempt
from derive.prover.elementary import basic_facts, exp_positive
from derive.prover.real import lemmas
from derive.prover.real.field import is_plain, structure
from derive.prover.real.scope import Scope
from derive.prover.rules import instance, mp, need, rewritten
from derive.terms import (
    ZERO,
    Abs,
    Div,
    Exp,
    Mul,
    Neg,
    Not,
    Pow,
    Relation,
    Sym,
    Term,
    eq,
    ne,
    rational,
)

SIGN_WORK = 4000

Sign: TypeAlias = frozenset[int]  # the signs that a term may have
POSITIVE, NEGATIVE, NIL = frozenset({1}), frozenset({-1}), frozenset({0})
NONNEGATIVE, NONPOSITIVE, NONZERO = POSITIVE | NIL, NEGATIVE | NIL, POSITIVE | NEGATIVE
ANY = NONZERO | NIL

_STATEMENTS: dict[Sign, Callable[[Term], Term]] = {
    POSITIVE: lambda term: term > ZERO,
    NEGATIVE: lambda term: term < ZERO,
    NIL: lambda term: eq(term, ZERO),
    NONNEGATIVE: lambda term: term >= ZERO,
    NONPOSITIVE: lambda term: term <= ZERO,
    NONZERO: lambda term: ne(term, ZERO),
}


class Signed(NamedTuple):
    sign: Sign
    theorem: Theorem | None = None


UNKNOWN = Signed(ANY)


def statement(term: Term, wanted: Sign) -> Term:
    return _STATEMENTS[wanted](term)


def has_sign(scope: Scope, term: Term, wanted: Sign) -> Theorem | None:
    """A proof of `statement(term, wanted)`."""
    return scope.aside.get(statement(term, wanted)) or weakened(term, sign(scope, term), wanted)


def weakened(term: Term, signed: Signed, wanted: Sign) -> Theorem | None:
    if signed.theorem is None or not signed.sign <= wanted:
        return None
    if signed.sign == wanted:
        return signed.theorem
    rule = lemmas.schema(statement(x, signed.sign), statement(x, wanted))
    return mp(logic.instantiate(rule, {x: term}), signed.theorem)


def nonzero(scope: Scope, term: Term) -> Theorem | None:
    key = (nonzero, term)
    if key not in scope.memory:
        scope.memory[key] = None
        scope.memory[key] = has_sign(scope, term, NONZERO) or _nonzero(scope, term)
        if scope.memory[key] and 0 in sign(scope, term).sign:
            learn(scope, term, scope.memory[key])
    return scope.memory[key]  # type: ignore[no-any-return]


def _nonzero(scope: Scope, term: Term) -> Theorem | None:
    def part(inner: Term) -> Signed:
        theorem = nonzero(scope, inner)
        return Signed(NONZERO, theorem) if theorem else UNKNOWN

    if isinstance(term, Mul | Div | Neg) or whole_exponent(term):
        return weakened(term, from_parts(term, part), NONZERO)
    return _ask(scope, term, NONZERO)


def sign(scope: Scope, term: Term) -> Signed:
    """The narrowest sign that is cheap to prove."""
    key = (sign, term)
    if key not in scope.memory:
        scope.memory[key] = UNKNOWN  # which stops a question that leads back to itself
        scope.memory[key] = _sign(scope, term)
        _note(scope, scope.memory[key])
    return scope.memory[key]  # type: ignore[no-any-return]


def learn(scope: Scope, term: Term, theorem: Theorem) -> None:
    """Keep a statement of the term's sign, in place of what was known of it."""
    scope.aside[theorem.conclusion] = theorem
    scope.memory.pop((sign, term), None)


def _note(scope: Scope, signed: Signed) -> None:
    if signed.theorem is not None:
        scope.aside[signed.theorem.conclusion] = signed.theorem


def carry(scope: Scope, equation: Theorem) -> None:
    """From a = b, give b the sign of a."""
    old, new = logic.sides(equation)
    if old == new or not old.symbols:
        return
    for theorem in (sign(scope, old).theorem, scope.aside.get(ne(old, 0))):
        if theorem is not None:
            moved = rewritten(theorem, equation)
            if moved.conclusion not in scope.aside:
                scope.aside[moved.conclusion] = moved
                scope.learned.append(moved)
            if len(sign(scope, old).sign) == 1:
                return


def guess(scope: Scope, term: Term) -> Sign:
    """The signs that the samples show beyond rounding error, with 0 if it is hit exactly."""
    with np.errstate(all="ignore"):
        value, error = scope.points.estimate(term)
        found = [k for k in (1, -1) if (k * value > 4 * error + 1e-290).any()]
        return frozenset([*found, 0] if is_plain(term) and (value == 0).any() else found)


def _sign(scope: Scope, term: Term) -> Signed:
    if not term.symbols:
        for each in (POSITIVE, NEGATIVE, NIL):
            if theorem := attempt(evaluate, statement(term, each)):
                return Signed(each, theorem)
    stated = next(
        (Signed(s, t) for s in _STATEMENTS if (t := scope.aside.get(statement(term, s)))), UNKNOWN
    )
    if len(stated.sign) == 2 and (other := scope.aside.get(ne(term, 0))) and 0 in stated.sign:
        strict = stated.sign - NIL
        law = lemmas.schema(statement(x, stated.sign), ne(x, 0), statement(x, strict))
        stated = Signed(strict, mp(logic.instantiate(law, {x: term}), need(stated.theorem), other))
    if len(stated.sign) == 1:
        return stated
    built = from_parts(term, lambda part: sign(scope, part))
    best = min(stated, built, key=lambda signed: len(signed.sign))
    if len(best.sign) == 1 or (best is built and isinstance(term, Mul | Div | Neg | Pow | Abs)):
        return best
    seen = guess(scope, term)
    if seen >= NONZERO:
        return best
    sides = [seen - NIL] if seen - NIL else [POSITIVE, NEGATIVE]
    wishes = [*([] if 0 in seen else sides), *(side | NIL for side in sides)]
    for wanted in [NIL, *wishes] if seen == NIL else wishes:
        if wanted == best.sign:
            break
        if theorem := _ask(scope, term, wanted, best.theorem):
            return Signed(wanted, theorem)
    return best


def _ask(scope: Scope, term: Term, wanted: Sign, hint: Theorem | None = None) -> Theorem | None:
    goal = statement(term, wanted)
    near = set(structure(term)[0])
    learned = [t for t in scope.learned if near.issubset(t.conclusion.walk())]
    premises = [*scope.plain, *learned, *basic_facts(term), *([hint] if hint else [])]
    if not is_plain(term):
        inner = [sign(scope, atom) for atom in structure(term)[0] if atom != term]
        premises += [signed.theorem for signed in inner if signed.theorem]
    theorem = scope.arith(goal, *premises, work=SIGN_WORK)
    if theorem or (is_plain(term) and len(scope.plain) == len(scope.known)):
        return theorem
    return attempt(scope.provers.settle, scope, goal)


def from_parts(term: Term, sign_of: Callable[[Term], Signed]) -> Signed:
    """The sign of a product, quotient or power, from those of its operands."""
    if isinstance(term, Exp):
        return Signed(POSITIVE, instance(exp_positive(), x=term.operand))
    exponent = whole_exponent(term)
    if isinstance(term, Pow) and exponent is None:
        return _of_real_power(term, sign_of(term.left))
    if not isinstance(term, Mul | Div | Neg | Abs | Pow):
        return UNKNOWN
    children = term.args if exponent is None else term.args[:1]
    parts = [sign_of(child) for child in children]
    kind: type = type(term)
    law = _law(kind, exponent, *(part.sign for part in parts))
    if law is None:
        return UNKNOWN
    values: dict[Sym, Term] = dict(zip((x, y), children, strict=False))
    theorem = mp(logic.instantiate(law[1], values), *(p.theorem for p in parts if p.theorem))
    if exponent is not None and statement(term, law[0]) != theorem.conclusion:
        theorem = rewritten(theorem, _literal(term, exponent))
    return Signed(law[0], theorem)


def _literal(term: Term, exponent: int) -> Theorem:
    """x**k with k as a numeral equals the power as it was written."""
    written = evaluate(eq(exponent, term.args[1]))
    return logic.congruence(term.args[0] ** exponent, written)


@cache
def _law(kind: type, exponent: int | None, *signs: Sign) -> tuple[Sign, Theorem] | None:
    if 0 in signs[-1] and (kind is Div or (exponent or 0) < 0):
        return None
    if exponent is not None:
        shape, result = x**exponent, frozenset(k ** abs(exponent) for k in signs[0])
    elif kind in (Neg, Abs):
        shape, result = kind(x), frozenset(-k if kind is Neg else abs(k) for k in signs[0])
    else:
        shape, result = kind(x, y), frozenset(j * k for j, k in product(*signs))
    if result == ANY:
        return None
    guards = [statement(v, s) for v, s in zip((x, y), signs, strict=False) if s != ANY]
    return result, lemmas.schema(*guards, statement(shape, result))


def _of_real_power(term: Pow, base: Signed) -> Signed:
    values = {"x": term.left, "y": term.right}
    if base.theorem and base.sign == POSITIVE:
        return Signed(POSITIVE, mp(instance(lemmas.power_positive(), **values), base.theorem))
    nonnegative = weakened(term.left, base, NONNEGATIVE)
    if nonnegative and (rational(term.right) or 0) > 0:
        rule = instance(lemmas.power_nonnegative(), **values)
        return Signed(NONNEGATIVE, mp(rule, nonnegative, evaluate(term.right > 0)))
    return UNKNOWN


def stated(scope: Scope, formula: Term) -> Theorem | None:
    """A formula that compares a term with 0, by its sign."""
    relation = formula.args[0] if isinstance(formula, Not) else formula
    for term in relation.args if isinstance(relation, Relation) and ZERO in relation.args else ():
        for wanted in _STATEMENTS:
            if term != ZERO and statement(term, wanted) == formula:
                return nonzero(scope, term) if wanted == NONZERO else has_sign(scope, term, wanted)
    return None
