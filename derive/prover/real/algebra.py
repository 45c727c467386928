"""Identities of rational functions, modulo the equations of roots, with proofs."""

from collections.abc import Sequence
from fractions import Fraction

from flint import fmpq_mat

from derive.kernel import logic
from derive.kernel.numbers import fraction
from derive.kernel.ring import Quotient, ring
from derive.kernel.schematic import a, b, c, x, y
from derive.kernel.theorem import Theorem
from derive.prover.real.field import Poly, power, structure
from derive.prover.real.lemmas import schema
from derive.prover.real.scope import Scope
from derive.prover.real.signs import nonzero
from derive.prover.rules import Stuck, chain, mp
from derive.terms import ZERO, Term, eq


def reduced(scope: Scope, poly: Poly) -> tuple[Poly, dict[Term, Poly]]:
    """The polynomial with the powers of roots lowered, and the multiple of each equation used."""
    field, used = scope.field, dict[Term, Poly]()
    while reducible := [
        (atom, rule)
        for atom, degree in (field.degrees(poly).items() if scope.tower.reductions else ())
        if (rule := scope.tower.reductions.get(atom)) and degree >= rule.degree
    ]:
        for atom, rule in reducible:
            multiple, remainder = divmod(poly, field.poly(atom) ** rule.degree)
            poly = remainder + multiple * field.poly(rule.value)
            used[atom] = used[atom] + multiple if atom in used else multiple
    return poly, used


def quotient(scope: Scope, term: Term) -> Quotient:
    """Reduced, and with no root as a factor of the denominator."""
    field = scope.field
    top, bottom = field.quotient(term)
    if not scope.tower.reductions:
        return top, bottom
    bottom = reduced(scope, bottom)[0]
    if bottom.is_zero():
        raise Stuck
    for atom, degree in field.degrees(bottom.term_content()).items():
        if rule := scope.tower.reductions.get(atom):
            conjugate = field.poly(atom) ** (rule.degree - degree)
            top, bottom = top * conjugate, bottom * conjugate
    top, bottom = reduced(scope, top)[0], reduced(scope, bottom)[0]
    common = top.gcd(bottom)
    return top / common, bottom / common


def simplest(scope: Scope, term: Term) -> Term:
    return scope.field.ratio(*quotient(scope, term))


def _by_ring(scope: Scope, left: Term, right: Term) -> Theorem:
    proofs = [nonzero(scope, bottom) for bottom in structure(left, right)[1]]
    scope.search.spend((left.size + right.size) / 60)
    return ring(left, right, *filter(None, proofs))


def identity(scope: Scope, left: Term, right: Term) -> Theorem:
    """left = right, as rational functions of the atoms."""
    if left == right:
        return logic.reflexivity(left)
    field = scope.field
    top, bottom = field.quotient(left - right)
    remainder, used = reduced(scope, top)
    if not remainder.is_zero():
        raise Stuck
    # left − right is a combination of equations, whose terms are added and then taken off.
    total, removals = right, []
    for atom, multiple in used.items():
        rule = scope.tower.reductions[atom]
        weight = field.ratio(multiple, bottom)
        values = {b: total, c: weight, x: power(atom, rule.degree), y: rule.value}
        removal = logic.instantiate(schema(eq(x, y), eq(b + c * (x - y), b)), values)
        removals.append(mp(removal, rule.theorem))
        total = logic.sides(removals[-1])[0]
    return chain(_by_ring(scope, left, total), *reversed(removals))


def simplified(scope: Scope, equation: Theorem) -> Theorem:
    """Continue a = b to the simplest form of b."""
    term = logic.sides(equation)[1]
    return chain(equation, identity(scope, term, simplest(scope, term))) if term.args else equation


def combination(scope: Scope, term: Term, basis: Sequence[Term]) -> list[Fraction] | None:
    """Rational coefficients that make the term out of these, preferring the earlier ones."""
    if not basis:
        return None
    quotients = [scope.field.quotient(each) for each in (*basis, term)]
    common = scope.field.one
    for _, bottom in quotients:
        common *= bottom / bottom.gcd(common)
    columns = [reduced(scope, top * (common / bottom))[0].to_dict() for top, bottom in quotients]
    monomials = dict.fromkeys(monomial for column in columns[:-1] for monomial in column)
    if any(monomial not in monomials for monomial in columns[-1]):
        return None
    rows, rank = fmpq_mat([[each.get(m, 0) for each in columns] for m in monomials]).rref()
    found = [Fraction(0)] * len(basis)
    for row in rows.tolist()[:rank]:
        pivot = next(place for place, entry in enumerate(row) if entry)
        if pivot == len(basis):
            return None
        found[pivot] = fraction(row[-1])
    return found


def scaled(relation: Term, equation: Theorem, positive: Theorem) -> Theorem:
    """From right − left = c·p and c > 0, conclude that left ⋈ right ↔ 0 ⋈ p."""
    kind, (factor, rest) = type(relation), logic.sides(equation)[1].args
    law = schema(eq(b - a, c * x), c > 0, logic.equation(kind(a, b), kind(ZERO, x)))
    values = {a: relation.args[0], b: relation.args[1], c: factor, x: rest}
    return mp(logic.instantiate(law, values), equation, positive)
