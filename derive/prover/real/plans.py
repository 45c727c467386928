"""Choosing a variable, a function and an anchor for the mean value rule. Samples test each plan."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from derive import terms
from derive.kernel import logic
from derive.kernel.derivative import derivative
from derive.kernel.ring import Quotient
from derive.kernel.theorem import Theorem
from derive.prover.context import attempt
from derive.prover.floats import Array, Floats
from derive.prover.isolate import isolate
from derive.prover.real import forms, signs
from derive.prover.real.algebra import identity, quotient, reduced, scaled
from derive.prover.real.field import Field, Poly
from derive.prover.real.leaf import inner_atoms
from derive.prover.real.normal import expanded, normal
from derive.prover.real.scope import MODERATE, Scope
from derive.prover.rules import Stuck, chain, need, right_of
from derive.terms import ONE, ZERO, Exp, Pow, Relation, Sym, Term, rational, replace

MOST_POINTS = 64
MOST_ANCHORS = 10


@dataclass(frozen=True)
class Shape:
    """A function whose sign is that of the goal: a standard form of it over a positive divisor."""

    form: Theorem  # goal ↔ 0 ⋈ p
    divisor: Poly


@dataclass(frozen=True)
class Plan:
    variable: Sym
    function: Term
    anchor: Term
    tight: bool  # the function vanishes at the anchor
    equivalence: Callable[[], Theorem]  # goal ↔ 0 ⋈ function


def plans(scope: Scope, goal: Term, written: Term) -> Iterator[Plan]:
    """Those that the samples bear out, the simplest derivative first."""
    field, calculus = scope.field, Slopes(scope)
    ranked = []
    for shape in _shapes(scope, goal, written):
        top = forms.polynomial(scope, right_of(shape.form))
        for variable in sorted(right_of(shape.form).symbols, key=hash):
            if not shape.divisor.is_one() and variable not in field.term(shape.divisor).symbols:
                continue
            if found := attempt(calculus.factors, (top, shape.divisor), variable):
                ranked.append((calculus.difficulty(found, variable), variable, shape, found))
    ranked.sort(key=lambda entry: entry[0])
    for _, variable, shape, factors in ranked:
        top = right_of(shape.form).args[1]
        divisor = field.factored(shape.divisor)
        function = top if divisor == ONE else top / divisor
        anchors = _anchors(scope, function, variable, [calculus.root(f, variable) for f in factors])
        for anchor, tight in _borne_out(scope, function, variable, anchors):
            if simple := attempt(expanded, scope, anchor):

                def equivalence(shape: Shape = shape, function: Term = function) -> Theorem:
                    return _equivalence(scope, shape, function)

                if shape.divisor.is_one() or signs.has_sign(scope, divisor, signs.POSITIVE):
                    yield Plan(variable, function, right_of(simple), tight, equivalence)


def _equivalence(scope: Scope, shape: Shape, function: Term) -> Theorem:
    relation = right_of(shape.form)
    if function == relation.args[1]:
        return shape.form
    divisor = function.args[1]
    equation = identity(scope, relation.args[1] - ZERO, divisor * function)
    positive = need(signs.has_sign(scope, divisor, signs.POSITIVE))
    return chain(shape.form, scaled(relation, equation, positive))


def _shapes(scope: Scope, goal: Term, written: Term) -> Iterator[Shape]:
    field = scope.field
    bottom = quotient(scope, right_of(normal(scope, written.args[1] - written.args[0])))[1]
    for form in (logic.reflexivity(goal), *forms.simpler(scope, goal)):
        poly = forms.polynomial(scope, right_of(form))
        divisors = [field.one, *([bottom] if right_of(form) == goal else [])]
        for atom, degree in field.degrees(poly).items():
            if isinstance(atom, Exp) and atom.symbols:
                divisors += [field.poly(atom) ** k for k in field.coefficients(poly, atom)]
            elif atom.symbols and not isinstance(atom, Sym) and atom not in scope.tower.reductions:
                divisors.append(field.coefficients(poly, atom)[degree])
        seen = []
        for divisor in divisors:
            divisor = divisor / divisor.leading_coefficient()
            side = signs.guess(scope, field.term(divisor))
            if divisor not in seen and side in (signs.POSITIVE, signs.NEGATIVE):
                seen.append(divisor)
                yield Shape(form, divisor * min(side))


class Slopes:
    """Derivatives without proofs, in a field where everything may be divided by."""

    def __init__(self, scope: Scope) -> None:
        self.scope, self.field = scope, Field(lambda _: True)
        for atom in scope.field.atoms:
            self.field.quotient(atom)
        self._slopes: dict[tuple[Term, Sym], Quotient] = {}

    def _of_atom(self, atom: Term, variable: Sym) -> Quotient:
        if (atom, variable) not in self._slopes:
            roots = [
                p for p in atom.walk() if isinstance(p, Pow) and p in self.scope.tower.reductions
            ]
            lower = {r.left ** ((rational(r.right) or 0) - 1): r / r.left for r in roots}
            slope = replace(derivative(atom, variable)[0], lower)
            self._slopes[atom, variable] = self.field.quotient(slope)
        return self._slopes[atom, variable]

    def _of_poly(self, poly: Poly, variable: Sym) -> Quotient:
        top, bottom = 0 * poly, self.field.one
        for atom in self.field.degrees(poly):
            if variable in atom.symbols:
                above, below = self._of_atom(atom, variable)
                partial = poly.derivative(self.field.atoms.index(atom)) * above
                common = bottom.gcd(below)
                top = top * (below / common) + partial * (bottom / common)
                bottom *= below / common
        return top, bottom

    def factors(self, function: Quotient, variable: Sym) -> list[Poly]:
        """Those factors of the derivative's numerator that depend on the variable."""
        self.scope.search.spend(0.5)
        shared = len(self.scope.field.atoms)
        if self.field.atoms[:shared] != self.scope.field.atoms:
            raise Stuck
        top, bottom = function
        (a, b), (c, d) = self._of_poly(top, variable), self._of_poly(bottom, variable)
        slope = a * d * bottom - c * b * top
        slope = reduced(self.scope, slope / slope.gcd(b * d * bottom * bottom))[0]
        found = [
            factor for factor, _ in self.field.factors(slope)[1] if self._moving(factor, variable)
        ]
        return found or [self.field.one]

    def _moving(self, poly: Poly, variable: Sym) -> dict[Term, int]:
        degrees = self.field.degrees(poly)
        return {atom: degree for atom, degree in degrees.items() if variable in atom.symbols}

    def difficulty(self, factors: list[Poly], variable: Sym) -> float:
        """Grows with the transcendental terms that are left, and with what multiplies them."""
        total = 0.0
        for factor in factors:
            degrees = self.field.degrees(factor)
            hard = [
                atom
                for atom in degrees
                if atom.symbols and atom.args and atom not in self.scope.tower.reductions
            ]
            if len(factor) > 1:
                weight = sum(degrees[atom] * (3 + (variable in atom.symbols)) for atom in hard)
                beside = sum(
                    self._moving(each, variable).get(variable, 0)
                    for atom in hard
                    for k, each in self.field.coefficients(factor, atom).items()
                    if k
                )
                mixed = len(self._moving(factor, variable)) > 1
                total += weight * (1 + mixed) + beside + len(factor) / 10
        return total

    def root(self, factor: Poly, variable: Sym) -> Term | None:
        """Where a factor vanishes, if the variable can be isolated."""
        moving = self._moving(factor, variable)
        if len(moving) != 1:
            return None
        (atom,) = moving
        coefficients = self.field.coefficients(factor, atom)
        degree = max(coefficients)
        if not coefficients.keys() <= {0, degree}:
            return None
        value = self.field.ratio(-coefficients.get(0, 0 * factor), coefficients[degree])
        return isolate(variable, atom if degree == 1 else atom**degree, value)


def _anchors(scope: Scope, function: Term, variable: Sym, roots: list[Term | None]) -> list[Term]:
    others = sorted(function.symbols - {variable}, key=hash)
    found = [ZERO, ONE, *others, *roots]
    for fact in scope.facts:
        relation = fact.conclusion
        relation = relation.operand if isinstance(relation, terms.Not) else relation
        if isinstance(relation, Relation) and variable in relation.symbols:
            found.append(isolate(variable, relation.left, relation.right))
    moving = [atom for atom in inner_atoms(function) if variable in atom.symbols]
    for atom in moving:
        found.append(isolate(variable, atom.args[0], ONE if isinstance(atom, terms.Log) else ZERO))
    for first, second in combinations(moving, 2):
        if type(first) is type(second):
            found.append(isolate(variable, first.args[0], second.args[0]))
    distinct: dict[bytes, Term] = {}
    for anchor in found:
        if anchor is not None and variable not in anchor.symbols:
            values = scope.points.values(anchor)[:8].astype(np.float32) + 0
            distinct.setdefault(values.tobytes(), anchor)
    return list(distinct.values())[:MOST_ANCHORS]


def _borne_out(
    scope: Scope, function: Term, variable: Sym, anchors: list[Term]
) -> list[tuple[Term, bool]]:
    """The anchors where the function is nonnegative and from which it rises, the tight first."""
    count = min(scope.points.size, MOST_POINTS)
    if not count:
        return []
    scope.search.spend(1 + function.size / 40)
    steps = np.array([0, 0.01, 0.3, 0.31, 0.65, 0.66, 0.99, 1]).reshape(-1, 1, 1)
    starts = np.array([scope.points.values(anchor)[:count] for anchor in anchors])
    columns: dict[Term, Array] = {x: scope.columns[x][:count] for x in function.symbols}
    with np.errstate(all="ignore"):
        moderate = np.all([np.abs(column) < MODERATE for column in columns.values()], axis=0)
        columns[variable] = starts + steps * (columns[variable] - starts)
        points = Floats(columns, count)
        value, error = points.estimate(function)
        error = 8 * error + 1e-280
        # Each atom must be defined too, which 0·log 0 is not.
        defined = np.isfinite(sum((points.estimate(a)[0] for a in inner_atoms(function)), value))
        undefined = ~defined.all(axis=0) & defined[-1] & moderate & (np.abs(starts) < MODERATE)
        undefined |= np.isnan(starts) & moderate
        falls = (np.diff(value, axis=0) < -error[1:] - error[:-1]).any(axis=0)
        bad = (undefined | falls | (value[0] < -error[0])).any(axis=1) | ~defined[0].any(axis=1)
        tight = ~(value[0] > error[0]).any(axis=1)
    found = [(a, bool(t)) for a, wrong, t in zip(anchors, bad, tight, strict=True) if not wrong]
    return sorted(found, key=lambda entry: not entry[1])[:2]
