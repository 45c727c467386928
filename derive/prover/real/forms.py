"""Equivalent forms of a comparison. Each function proves `comparison ↔ 0 ⋈ polynomial`."""

from collections.abc import Iterator

from derive.kernel import logic
from derive.kernel.schematic import a, b, c, x, y
from derive.kernel.theorem import Theorem
from derive.prover.context import attempt
from derive.prover.elementary import exp_increasing
from derive.prover.normal.algebra import product
from derive.prover.real.algebra import identity, quotient, scaled
from derive.prover.real.field import Poly, is_plain, power
from derive.prover.real.lemmas import log_order, rounding_order, schema
from derive.prover.real.normal import normal
from derive.prover.real.scope import Scope
from derive.prover.real.signs import NEGATIVE, NONNEGATIVE, POSITIVE, guess, has_sign, sign
from derive.prover.rules import Stuck, chain, instance, mp, need, right_of
from derive.terms import ONE, ZERO, Ceil, Exp, Floor, Iff, IsInt, Le, Lt, Num, Pow, Term, eq

MOST_CHANGES = 3
HIGHEST_RAISED = 6


def standard(scope: Scope, relation: Term) -> Theorem:
    """Without denominators or atoms of known sign, and factored."""
    key = (standard, relation, scope.tower.refinements)
    if key not in scope.memory:
        scope.memory[key] = _standard(scope, relation)
    return scope.memory[key]  # type: ignore[no-any-return]


def _standard(scope: Scope, relation: Term) -> Theorem:
    field = scope.field
    gap = normal(scope, relation.args[1] - relation.args[0])
    top, bottom = quotient(scope, right_of(gap))
    (above, numerators), (below, denominators) = field.factors(top), field.factors(bottom)
    content, dropped, kept = above / below, list[Term](), list[tuple[Poly, int]]()
    for factor, times in numerators + [(factor, -times) for factor, times in denominators]:
        base = field.term(factor)
        side = sign(scope, base).sign if times < 0 or len(factor) == 1 else None
        if side in (POSITIVE, NEGATIVE):
            flip = side == NEGATIVE and times % 2
            dropped.append(-power(base, times) if flip else power(base, times))
            content *= -1 if flip else 1
        elif times > 0:
            kept.append((factor, times))
        else:
            need(scope.provers.nonzero(scope, base))
            dropped.append(power(base, times - times % 2))
            kept += [(factor, 1)] if times % 2 else []
    odd = next((place for place, (_, times) in enumerate(kept) if times % 2), None)
    leading = Num((content > 0) - (content < 0))
    if content < 0 and odd is not None:
        kept[odd], leading = (-kept[odd][0], kept[odd][1]), ONE
    rest = product([leading, *(power(field.term(factor), times) for factor, times in kept)])
    scale = product([Num(abs(content) or 1), *dropped])
    equation = chain(gap, identity(scope, right_of(gap), scale * rest))
    return scaled(relation, equation, need(has_sign(scope, scale, POSITIVE)))


def polynomial(scope: Scope, relation: Term) -> Poly:
    """Of a standard comparison."""
    return scope.field.poly(relation.args[1])


def _moved(scope: Scope, relation: Term, left: Term, right: Term) -> Theorem:
    """0 ⋈ p ↔ left ⋈ right, where p is right − left."""
    kind = type(relation)
    law = schema(eq(c, b - a), Iff(kind(ZERO, c), kind(a, b)))
    same = identity(scope, relation.args[1], right - left)
    return mp(logic.instantiate(law, {a: left, b: right, c: relation.args[1]}), same)


def _mapped(scope: Scope, moved: Theorem, order: Theorem) -> Theorem:
    """Continue with the image of both sides, given (x < y ↔ a < b) ∧ (x ≤ y ↔ a ≤ b)."""
    relation, image = right_of(moved), order.conclusion.args[0].args[1]
    kind = type(relation)
    law = schema(Iff(x < y, a < b) & Iff(x <= y, a <= b), Iff(kind(x, y), kind(a, b)))
    values = dict(zip((x, y, a, b), (*relation.args, *image.args), strict=True))
    step = mp(logic.instantiate(law, values), order)
    return chain(moved, step, standard(scope, right_of(step)))


def two_sides(scope: Scope, poly: Poly, atom: Term) -> tuple[Term, Term] | None:
    """(left, right) with the polynomial as their difference, and the atom as a factor of one."""
    field = scope.field
    coefficients = field.coefficients(poly, atom)
    if len(coefficients) != 2:
        return None
    first, second = (each * field.poly(atom) ** k for k, each in coefficients.items())
    if -1 in guess(scope, field.term(second)) and -1 not in guess(scope, field.term(first)):
        first, second = second, first
    return field.factored(-first), field.factored(second)


def _atoms_by_size(scope: Scope, poly: Poly, kind: type[Term]) -> list[Term]:
    found = [atom for atom in scope.field.degrees(poly) if isinstance(atom, kind)]
    return sorted(found, key=lambda atom: -atom.size)


def exponentials(scope: Scope, relation: Term) -> list[Term]:
    """The exponentials of a standard comparison that are not constant, the largest first."""
    return [e for e in _atoms_by_size(scope, polynomial(scope, relation), Exp) if e.symbols]


def logged(scope: Scope, relation: Term) -> Theorem:
    """Take logarithms of two positive sides, where an exponential is a factor of one."""
    poly = polynomial(scope, relation)
    for atom in exponentials(scope, relation):
        sides = two_sides(scope, poly, atom)
        if sides is None or any(guess(scope, side) - POSITIVE for side in sides):
            continue
        proofs = [has_sign(scope, side, POSITIVE) for side in sides]
        if all(proofs):
            order = mp(instance(log_order(), x=sides[0], y=sides[1]), *map(need, proofs))
            return _mapped(scope, _moved(scope, relation, *sides), order)
    raise Stuck


def exponentiated(scope: Scope, relation: Term) -> Theorem:
    """Undo logarithms that have constant coefficients, where that leaves a simpler comparison."""
    field, poly = scope.field, polynomial(scope, relation)
    logs = [atom for atom in field.degrees(poly) if atom in scope.tower.logs]
    rest = poly
    for atom in logs:
        coefficients = field.coefficients(rest, atom)
        if max(coefficients) > 1 or not coefficients[1].is_constant():
            raise Stuck
        rest -= coefficients[1] * field.poly(atom)
    nested = any(isinstance(part, Exp) and part.symbols for atom in logs for part in atom.walk())
    if not any(atom.symbols for atom in logs) or (field.term(rest).symbols and not nested):
        raise Stuck
    order = instance(exp_increasing(), x=ZERO, y=relation.args[1])
    return _mapped(scope, logic.reflexivity(relation), order)


def around_roots(scope: Scope, relation: Term) -> Iterator[tuple[int, tuple[Term, Term]]]:
    """The degree of each root that is a factor of one of two sides, with those sides."""
    poly = polynomial(scope, relation)
    for atom in _atoms_by_size(scope, poly, Pow):
        rule = scope.tower.reductions.get(atom)
        is_low = rule is not None and rule.degree <= HIGHEST_RAISED and atom.symbols
        if rule and is_low and (sides := two_sides(scope, poly, atom)):
            yield rule.degree, sides


def raised(scope: Scope, relation: Term) -> Theorem:
    """Raise two nonnegative sides to a power."""
    for k, sides in around_roots(scope, relation):
        if any(-1 in guess(scope, side) for side in sides):
            continue
        proofs = [has_sign(scope, side, NONNEGATIVE) for side in sides]
        if all(proofs):
            law = schema(x >= 0, y >= 0, Iff(x < y, x**k < y**k) & Iff(x <= y, x**k <= y**k))
            order = mp(logic.instantiate(law, {x: sides[0], y: sides[1]}), *map(need, proofs))
            return _mapped(scope, _moved(scope, relation, *sides), order)
    raise Stuck


def unrounded(scope: Scope, relation: Term) -> Theorem:
    """Drop a floor or a ceiling that is compared with an integer."""
    if not isinstance(relation, Le | Lt):
        raise Stuck
    field, poly, order = scope.field, polynomial(scope, relation), type(relation)
    for atom in field.degrees(poly):
        coefficients = field.coefficients(poly, atom)
        if not isinstance(atom, Floor | Ceil) or max(coefficients) > 1:
            continue
        rest = coefficients.get(0, 0 * poly)
        if (coefficients[1] ** 2).is_one() and is_plain(field.term(rest)):
            is_above = coefficients[1].is_one()
            whole = field.term(-rest if is_above else rest)
            law = instance(rounding_order(order, type(atom), is_above), n=whole, x=atom.operand)
            step = mp(law, need(scope.easy(IsInt(whole))))
            moved = _moved(scope, relation, *((whole, atom) if is_above else (atom, whole)))
            return chain(moved, step, standard(scope, right_of(step)))
    raise Stuck


def simpler(scope: Scope, relation: Term) -> Iterator[Theorem]:
    """The forms of a standard comparison that lose a rounding, an exp, a log or a root."""
    for form in (unrounded, logged, exponentiated, raised):
        key = (form, relation)
        if key not in scope.memory:
            scope.memory[key] = None
            scope.memory[key] = attempt(form, scope, relation)
        if scope.memory[key]:
            yield scope.memory[key]


def every(scope: Scope, relation: Term, changes: int = MOST_CHANGES) -> Iterator[Theorem]:
    """A standard comparison and the forms that it leads to, those without exponentials first."""
    itself = logic.reflexivity(relation)
    has_exponential = bool(exponentials(scope, relation))
    if not has_exponential:
        yield itself
    for step in simpler(scope, relation) if changes else ():
        yield from (chain(step, form) for form in every(scope, right_of(step), changes - 1))
    if has_exponential:
        yield itself
