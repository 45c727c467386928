"""Sines and cosines of normal terms, as polynomials in those of independent angles."""

from fractions import Fraction
from functools import reduce
from math import pi

from derive.kernel import logic
from derive.kernel.axioms.functions import PYTHAGORAS
from derive.kernel.enclose import evaluate
from derive.kernel.schematic import x, y
from derive.kernel.theorem import Theorem
from derive.prover.real import circle
from derive.prover.real.algebra import combination, identity, simplest
from derive.prover.real.field import constant
from derive.prover.real.lemmas import schema
from derive.prover.real.scope import Reduction, Scope
from derive.prover.rules import Stuck, chain, instance, mp, need, right_of
from derive.terms import PI, Abs, Arcsin, Arctan, Cos, Num, Sin, Term, eq

MOST_MULTIPLE = 8


def circular(scope: Scope, term: Sin | Cos) -> Theorem:
    """The right side may hold roots that are not yet in normal form."""
    found = _point(scope, term.operand)
    same = identity(scope, term.operand, _angle(found))
    return chain(logic.congruence(term, same), logic.conjunct(found, isinstance(term, Cos)))


def special_value(scope: Scope, term: Arcsin | Arctan) -> Theorem:
    """A closed inverse sine or tangent that is a multiple of π/4 or of π/6."""
    twelfths = 12 * float(scope.points.values(term)[0]) / pi if scope.points.size else 0.5
    if term.symbols or not abs(twelfths - round(twelfths, 0)) < 1e-9:
        raise Stuck
    own, special = _inverse(scope, term), _turn(Fraction(round(twelfths), 12))
    angle, (sine, cosine) = _angle(special), _coordinates(special)
    equal = [
        need(scope.provers.settle(scope, eq(*pair)))
        for pair in zip(_coordinates(own), (sine, cosine), strict=True)
    ]
    moved = logic.conjoin(*(chain(logic.conjunct(own, k), equal[k]) for k in (0, 1)))
    law = mp(instance(circle.same_point(), a=term, b=angle, x=sine, y=cosine), moved, special)
    return mp(law, evaluate(Abs(term - angle) <= PI))


def _angle(found: Theorem) -> Term:
    return found.conclusion.args[0].args[0].args[0]


def _coordinates(found: Theorem) -> list[Term]:
    return [equation.args[1] for equation in found.conclusion.args]


def _point(scope: Scope, angle: Term) -> Theorem:
    tower, field = scope.tower, scope.field
    top, bottom = field.quotient(angle)
    inverses: list[Term] = [
        atom for atom in field.degrees(top) if isinstance(atom, Arcsin | Arctan)
    ]
    basis = [PI, *inverses, *tower.angles]
    weights = dict(zip(basis, combination(scope, angle, basis) or (), strict=False))
    if not weights or not all(
        _is_small(each, weight, inverses) for each, weight in weights.items()
    ):
        linear = field.coefficients(top, PI).get(1) if bottom.is_one() else None
        turns = constant(linear) if linear is not None else Fraction(0)
        turns = turns if _is_small(PI, turns, []) else Fraction(0)
        rest = simplest(scope, angle - Num(turns) * PI)
        tower.angles += [] if rest in tower.angles else [rest]
        weights = {PI: turns, rest: Fraction(1)}
    points = [_turn(weights.pop(PI))]
    for each, weight in weights.items():
        if weight:
            base = _inverse(scope, each) if each in inverses else _atom(scope, each, weight)
            points.append(_multiple(base, weight.numerator))
    return reduce(_added, points)


def _is_small(angle: Term, weight: Fraction, inverses: list[Term]) -> bool:
    if angle == PI:
        return 12 % weight.denominator == 0 and abs(weight) <= MOST_MULTIPLE
    finest = 1 if angle in inverses else MOST_MULTIPLE
    return weight.denominator <= finest and abs(weight.numerator) <= MOST_MULTIPLE


def _inverse(scope: Scope, angle: Term) -> Theorem:
    operand = angle.args[0]
    if isinstance(angle, Arctan):
        return instance(circle.point_of_arctangent(), x=operand)
    inside = need(scope.provers.settle(scope, Abs(operand) <= 1))
    return mp(instance(circle.point_of_arcsine(), x=operand), inside)


def _atom(scope: Scope, angle: Term, weight: Fraction) -> Theorem:
    """The point of the angle over the weight's denominator, which becomes the independent one."""
    tower = scope.tower
    finer = simplest(scope, angle / weight.denominator)
    if finer != angle:
        whole = _multiple(circle.reflexive_point(finer), weight.denominator)
        same = identity(scope, angle, _angle(whole))
        for place, wave in enumerate((Sin(angle), Cos(angle))):
            law = chain(logic.congruence(wave, same), logic.conjunct(whole, place))
            tower.reductions[wave] = Reduction(1, right_of(law), law)
        tower.angles = [finer if each == angle else each for each in tower.angles]
        tower.refinements += 1
    law = schema(eq(x**2 + y**2, 1), eq(y**2, 1 - x**2))
    law = mp(instance(law, x=Sin(finer), y=Cos(finer)), instance(PYTHAGORAS, x=finer))
    tower.reductions[Cos(finer)] = Reduction(2, right_of(law), law)
    return circle.reflexive_point(finer)


def _turn(turns: Fraction) -> Theorem:
    """The point at turns·π, a multiple of π/12."""
    twelfths = int(12 * turns)
    eighths = twelfths % 2
    quarters, sixths = divmod((twelfths - 3 * eighths) // 2, 3)
    points = [_multiple(circle.right_angle(), quarters)]
    points += [circle.special_angle(4)] if eighths else []
    points += [_multiple(circle.special_angle(6), sixths)] if sixths else []
    return reduce(_added, points)


def _multiple(found: Theorem, times: int) -> Theorem:
    if times < 0:
        sine, cosine = _coordinates(found)
        found = mp(instance(circle.point_of_opposite(), a=_angle(found), x=sine, y=cosine), found)
    return reduce(_added, [found] * abs(times)) if times else circle.point_of_zero()


def _added(first: Theorem, second: Theorem) -> Theorem:
    if first is circle.point_of_zero():
        return second
    values = dict(zip("xyct", _coordinates(first) + _coordinates(second), strict=True))
    law = instance(circle.point_of_sum(), a=_angle(first), b=_angle(second), **values)
    return mp(law, first, second)
