"""Choosing a variable, a function and an anchor for the mean value rule. Samples test each plan."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

import numpy as np

from derive import terms
from derive.kernel.theorem import Theorem
from derive.prover.context import attempt
from derive.prover.floats import ROUNDING, Array
from derive.prover.isolate import isolate
from derive.prover.real import forms, signs
from derive.prover.real.algebra import identity, quotient, scaled
from derive.prover.real.field import Poly
from derive.prover.real.leaf import inner_atoms
from derive.prover.real.normal import expanded, normal
from derive.prover.real.points import MODERATE, Points, is_regular, points_of
from derive.prover.real.scope import Scope
from derive.prover.real.slopes import Slopes
from derive.prover.rules import chain, need, right_of
from derive.terms import ONE, ZERO, Exp, Num, Relation, Sym, Term

MOST_POINTS = 64
MOST_ANCHORS = 10
MOST_DIRECTIONS = 12
MOST_SPLIT = 4
LONGEST_DERIVATIVE = 24  # monomials
LARGEST_LIMIT = 100  # nodes of a function whose limit is asked for
FAR = 1e5


@dataclass(frozen=True)
class Shape:
    """A function whose sign is that of the goal: a standard form of it over a positive divisor."""

    form: Theorem  # goal ↔ 0 ⋈ p
    divisor: Poly


@dataclass(frozen=True, eq=False)
class Direction:
    """A function and a variable to differentiate it in."""

    form: Theorem
    divisor: Term
    variable: Sym
    factors: list[Poly]  # of the derivative
    difficulty: float

    @property
    def function(self) -> Term:
        top = right_of(self.form).args[1]
        return top if self.divisor == ONE else top / self.divisor


@dataclass(frozen=True)
class Plan:
    direction: Direction
    anchor: Term
    tight: bool  # the function vanishes at the anchor

    @property
    def variable(self) -> Sym:
        return self.direction.variable

    @property
    def function(self) -> Term:
        return self.direction.function


@dataclass(frozen=True)
class Descent:
    """A plan whose anchor is ∞ (1) or −∞ (−1), where the function tends to 0."""

    direction: Direction
    side: int


class Planner:
    """The ways to differentiate one standard inequality, the simplest derivative first."""

    def __init__(self, scope: Scope, goal: Term, written: Term) -> None:
        self.scope, self.goal = scope, goal
        shapes = list(_shapes(scope, goal, written))
        self._slopes = Slopes(scope)
        self._trials: dict[Direction, tuple[list[Term], Array, Array]] = {}
        self._directions = []
        for shape in shapes:
            top = forms.polynomial(scope, right_of(shape.form))
            divisor = scope.field.factored(shape.divisor)
            for variable in sorted(right_of(shape.form).symbols, key=hash):
                if divisor != ONE and variable not in divisor.symbols:
                    continue
                found = attempt(self._slopes.factors, (top, shape.divisor), variable)
                if found and max(map(len, found)) <= LONGEST_DERIVATIVE:
                    difficulty = self._slopes.difficulty(found, variable)
                    self._directions.append(
                        Direction(shape.form, divisor, variable, found, difficulty)
                    )
        self._directions.sort(key=lambda direction: direction.difficulty)
        del self._directions[MOST_DIRECTIONS:]

    def functions(self) -> list[Term]:
        return [direction.function for direction in self._directions]

    def _trial(self, direction: Direction) -> tuple[list[Term], Array, Array]:
        """The anchors, with the outcome of their test."""
        if direction not in self._trials:
            roots = [self._slopes.root(factor, direction.variable) for factor in direction.factors]
            anchors = _anchors(self.scope, direction.function, direction.variable, roots)
            self._trials[direction] = anchors, *_tested(self.scope, direction, anchors)
        return self._trials[direction]

    def plans(self) -> Iterator[Plan | Descent]:
        """Those that the samples bear out."""
        scope = self.scope
        for direction in self._directions:
            anchors, wrong, tight = self._trial(direction)
            good = [k for k in np.argsort(~tight, kind="stable") if not wrong[k].any()]
            found: list[Plan | Descent] = [
                Plan(direction, right_of(simple), bool(tight[place]))
                for place in good[:2]
                if (simple := attempt(expanded, scope, anchors[place]))
            ]
            if not found:
                found = [Descent(direction, k) for k in (1, -1) if self._vanishes(direction, k)]
            if found and signs.has_sign(scope, direction.divisor, signs.POSITIVE):
                yield from found

    def prefers_cases(self) -> bool:
        """Whether the first plan has a far harder derivative than a split might allow."""
        first = next(self.plans(), None)
        return bool(first and first.direction.difficulty > 2 * self._directions[0].difficulty + 8)

    def conditions(self) -> Iterator[Term]:
        """Comparisons on each side of which some plan is borne out."""
        scope = self.scope
        for direction in self._directions[:MOST_SPLIT]:
            anchors, wrong, _ = self._trial(direction)
            edges = [self._slopes.field.term(factor) >= 0 for factor in direction.factors]
            edges += [direction.variable <= anchor for anchor in anchors]
            for edge in sorted(edges, key=lambda edge: edge.size):
                inside = scope.points.holds(edge)[: wrong.shape[1]]
                sides = [side for side in (inside, ~inside) if side.any()]
                covered = [(~wrong[:, side].any(axis=1)).any() for side in sides]
                if len(sides) == 2 and all(covered) and wrong.any(axis=1).all():
                    yield edge

    def _falls(self, direction: Direction, side: int) -> bool:
        """Whether the function keeps falling as the variable goes to ∞ (1) or to −∞ (−1)."""
        variable = direction.variable
        further = variable + side * (3 * terms.Abs(variable) + 1)
        is_free = (side * self.scope.columns[variable]).max() > MODERATE
        return bool(is_free and not _tested(self.scope, direction, [further])[0].any())

    def _vanishes(self, direction: Direction, side: int) -> bool:
        """Whether it falls to 0 there, as only its limit can show."""
        scope, variable = self.scope, direction.variable
        if direction.function.size > LARGEST_LIMIT or _is_tame(direction.function, variable):
            return False
        if not self._falls(direction, side):
            return False
        far = side * FAR * (1 + np.abs(scope.columns[variable]))
        distant = points_of({**scope.columns, variable: far}).values(direction.function)
        return bool(
            (np.abs(distant) > np.abs(scope.points.values(direction.function)) / 10).mean() < 0.5
        )

    def reciprocals(self) -> Iterator[Sym]:
        """The variables in whose reciprocal some function rises from 0, and may be smooth there."""
        tame = (each for each in self._directions if _is_tame(each.function, each.variable))
        return iter(dict.fromkeys(each.variable for each in tame if self._falls(each, 1)))

    def equivalence(self, direction: Direction) -> Theorem:
        """goal ↔ 0 ⋈ the function."""
        form, divisor = direction.form, direction.divisor
        if divisor == ONE:
            return form
        relation = right_of(form)
        equation = identity(self.scope, relation.args[1] - ZERO, divisor * direction.function)
        positive = need(signs.has_sign(self.scope, divisor, signs.POSITIVE))
        return chain(form, scaled(relation, equation, positive))


def _is_tame(function: Term, variable: Sym) -> bool:
    """Without the functions that vanish faster than any power, or whose limit is not elementary."""
    atoms = [atom for atom in inner_atoms(function) if variable in atom.symbols]
    return all(isinstance(atom, terms.Log | terms.Pow) for atom in atoms)


def _shapes(scope: Scope, goal: Term, written: Term) -> Iterator[Shape]:
    field = scope.field
    bottom = quotient(scope, right_of(normal(scope, written.args[1] - written.args[0])))[1]
    for form in {right_of(each): each for each in forms.every(scope, goal)}.values():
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


def _anchors(scope: Scope, function: Term, variable: Sym, roots: list[Term | None]) -> list[Term]:
    others = sorted(function.symbols - {variable}, key=hash)
    found = [ZERO, ONE, *others, *roots]
    for fact in scope.facts:
        relation = fact.conclusion
        relation = relation.operand if isinstance(relation, terms.Not) else relation
        if isinstance(relation, Relation) and variable in relation.symbols:
            found.append(isolate(variable, relation.left, relation.right))
    # At a symbol that the function lacks, the goal is the same again, unless a fact settles it.
    hard = {s for fact in scope.known if inner_atoms(fact) for s in fact.symbols}
    found = [a for a in found if not isinstance(a, Sym) or a in hard or a in others]
    column = scope.columns[variable]
    # A bound that several facts give together shows as a round extreme that many points share.
    ends = [end for end in (column.min(), column.max()) if np.count_nonzero(column == end) > 3]
    found += [Num(Fraction(end)) for end in ends if abs(end) < FAR and 4 * end % 1 == 0]
    moving = [atom for atom in inner_atoms(function) if variable in atom.symbols]
    for atom in moving:
        found.append(isolate(variable, atom.args[0], ONE if isinstance(atom, terms.Log) else ZERO))
    for first, second in combinations(moving, 2):
        if type(first) is type(second):
            found.append(isolate(variable, first.args[0], second.args[0]))
    distinct: dict[bytes, Term] = {}
    for anchor in found:
        if anchor is not None and variable not in anchor.symbols:
            values = np.round(np.arctan(scope.points.values(anchor)[:8]), 9) + 0
            distinct.setdefault(values.tobytes(), anchor)
    return list(distinct.values())[:MOST_ANCHORS]


def _tested(scope: Scope, direction: Direction, anchors: list[Term]) -> tuple[Array, Array]:
    """For each anchor, the points to which the function does not rise from a nonnegative value
    there, and whether that value is 0.
    """
    function, variable = direction.function, direction.variable
    count = min(scope.points.size, MOST_POINTS)
    scope.search.spend(1 + function.size / 40)
    steps = np.array([0, 0.01, 0.3, 0.31, 0.65, 0.66, 0.99, 1]).reshape(-1, 1, 1)
    columns: dict[Term, Array] = {x: scope.columns[x][:count] for x in function.symbols}
    with np.errstate(all="ignore"):
        moderate = np.all([np.abs(column) < MODERATE for column in columns.values()], axis=0)
        estimates = [
            np.broadcast_arrays(*scope.points.estimate(a), scope.columns[variable]) for a in anchors
        ]
        starts, slack, here = np.array(estimates)[..., :count].swapaxes(0, 1)
        points = Points(columns, count)
        along = starts * (1 - steps) + here * steps
        points.known[variable] = along, slack * (1 - steps) + ROUNDING * np.abs(along)
        value, error = points.estimate(function)
        error = 8 * error + 1e-280
        defined = is_regular(points, function)
        undefined = ~defined.all(axis=0) & defined[-1] & moderate & (np.abs(starts) < MODERATE)
        undefined |= np.isnan(starts) & moderate
        falls = (np.diff(value, axis=0) < -error[1:] - error[:-1]).any(axis=0)
        nowhere = ~defined[0].any(axis=1, keepdims=True)
        wrong = undefined | falls | (value[0] < -error[0]) | nowhere
        return wrong, ~(value[0] > error[0]).any(axis=1)
