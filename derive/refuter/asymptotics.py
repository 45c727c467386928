"""Expanding a term as its variable runs to infinity, or towards a point."""

from collections.abc import Callable
from functools import reduce
from operator import mul

from flint import arb, fmpq

from derive import terms
from derive.kernel import numbers
from derive.kernel.numbers import FUNCTIONS, NIL, UNIT, Number, OutOfReach, Undefined, Unknown
from derive.refuter import nodes
from derive.refuter.expansions import CONSTANT, Expansion, Part, compare, power_scale
from derive.refuter.point import Point
from derive.terms import Exp, Sym, Term

_HALF = fmpq(1, 2)


def running(start: int, factor: int = 1, offset: Number = NIL, power: int = 1) -> Expansion:
    """offset + factor·y^power, for y ≥ start."""
    return Expansion(start).of([Part(power_scale(power), fmpq(factor)), Part(CONSTANT, offset)])


class Expander:
    """Expands terms in `x`, which is the function `course` of y, and so shows them defined.

    With `whole`, y is an integer. With a `phase`, in quarter turns, only those y are meant at which
    the first argument of sin or cos that runs away has that phase.
    """

    def __init__(
        self, point: Point, x: Sym, course: Expansion, whole: bool = False, phase: int | None = None
    ) -> None:
        self.point, self.x, self.course = point, x, course
        self.whole, self.phase = whole, phase
        self.angle: Term | None = None
        self.known: dict[Term, Expansion] = {x: course}

    def __call__(self, term: Term) -> Expansion:
        if term not in self.known:
            self.point.analyst.spend(25)
            self.known[term] = self._expand(term)
        return self.known[term]

    def _varies(self, term: Term) -> bool:
        return self.x in term.symbols or any(x == nodes.WOBBLE for x in nodes.subterms([term]))

    def _expand(self, term: Term) -> Expansion:
        constant = self.course.constant
        if not self._varies(term):
            return constant(self.point.value(term))
        match term:
            case nodes.Wobble():
                return constant(arb(0, 1), steady=False)
            case nodes.Attempt(operand):
                try:
                    return self(operand)
                except Undefined:
                    raise OutOfReach from None
            case terms.Neg(operand):
                return -self(operand)
            case terms.Add(left, right):
                return self(left) + self(right)
            case terms.Sub(left, right):
                return self(left) - self(right)
            case terms.Mul(left, right):
                if isinstance(right, terms.Log | terms.LogBase) and not self(left).parts:
                    return self(left) if self(right.operand).sign() >= 0 else self(right)
                return self(left) * self(right)
            case terms.Div(left, right):
                return self(left) * _power(self(right), -UNIT)
            case terms.Pow(base, exponent):
                return self._raised(self(base), exponent)
            case Exp(operand):
                return self(operand).exp()
            case terms.Log(operand):
                numbers.require(self(operand).sign() == 1)
                return self(operand).log()
            case terms.Abs(operand):
                return _absolute(self(operand))
            case terms.Floor(operand):
                return self._floor(self(operand))
            case terms.Ite(condition, then, otherwise):
                return self(then if self.holds(condition) else otherwise)
            case terms.Indicator(condition):
                return constant(UNIT if self.holds(condition) else NIL)
            case terms.Max(left, right) | terms.Min(left, right):
                larger = (self(left) - self(right)).sign() >= 0
                return self(left if larger == isinstance(term, terms.Max) else right)
            case terms.Sin(angle) | terms.Cos(angle):
                return self._wave(angle, isinstance(term, terms.Cos))
            case terms.Arctan(operand) | terms.Erfc(operand):
                return self._sigmoid(term, operand)
            case terms.Gamma(operand):
                return self._gamma(operand)
            case terms.Factorial(operand) if self._is_whole(self(operand)):
                return self._gamma(operand + 1)
            case terms.Binomial(top, bottom) if self._is_whole(self(top)):
                return self._binomial(top, bottom)
        if rewrite := _REWRITES.get(type(term)):
            return self(rewrite(*term.args))
        raise OutOfReach

    def holds(self, formula: Term) -> bool:
        """The truth of a formula, which is the same for all y."""
        if not self._varies(formula):
            if (truth := self.point.truth(formula)) is None:
                raise Unknown
            return truth
        match formula:
            case terms.Between():
                return self.holds(nodes.comparisons(formula))
            case nodes.Finite(mean):
                self(nodes.Attempt(mean))
                return True
            case terms.Not(operand):
                return not self.holds(operand)
            case terms.And(left, right):
                return self.holds(left) and self.holds(right)
            case terms.Or(left, right):
                return self.holds(left) or self.holds(right)
            case terms.Implies(left, right):
                return not self.holds(left) or self.holds(right)
            case terms.Relation(left, right):
                side = (self(right) - self(left)).sign()
                return side in {terms.Eq: (0,), terms.Le: (0, 1), terms.Lt: (1,)}[type(formula)]
        raise OutOfReach

    def _raised(self, base: Expansion, exponent: Term) -> Expansion:
        if not self._varies(exponent):
            return _power(base, self.point.value(exponent))
        power, side = self(exponent), base.sign()
        if side == 0:
            numbers.require(power.sign() >= 0)
            return base if power.sign() else base.constant(UNIT)
        size = (power * base.scaled(side).log()).exp()
        if side == 1 or self._is_whole(power.scaled(_HALF)):
            return size
        if self._is_whole((power + base.constant(UNIT)).scaled(_HALF)):
            return -size
        raise OutOfReach

    def _is_whole(self, expansion: Expansion) -> bool:
        return all(self._is_whole_part(part) for part in expansion.parts)

    def _is_whole_part(self, part: Part) -> bool:
        powers = range(8 if self.whole else 1)
        polynomial = any(compare(part.scale, power_scale(k)) == 0 for k in powers)
        return part.steady and polynomial and numbers.is_integer(part.factor) is True

    def _floor(self, expansion: Expansion) -> Expansion:
        whole = expansion.of(filter(self._is_whole_part, expansion.parts))
        rest = expansion - whole
        if rest.growth() < 0 and abs(rest.values()) < 1:
            return whole - whole.constant(UNIT if rest.sign() < 0 else NIL)
        if rest.growth() == 0 and numbers.is_exact(
            cell := numbers.settle(numbers.floor(rest.values()))
        ):
            return whole + whole.constant(cell)
        return expansion - expansion.constant(numbers.hull(NIL, UNIT), steady=False)

    def _wave(self, angle: Term, turns: int) -> Expansion:
        def derivative(k: int, z: Number) -> Number:
            value = FUNCTIONS[terms.Cos if (k + turns) % 2 else terms.Sin](z)
            return value if (k + turns) % 4 < 2 else -value

        expansion = self(angle)
        if expansion.growth() <= 0:
            return expansion.smooth(derivative)
        jumps = any(isinstance(x, terms.Floor | terms.Ceil) for x in nodes.subterms([angle]))
        if self.phase is None or jumps or not expansion.sign() or self.angle not in (None, angle):
            return expansion.constant(arb(0, 1), steady=False)
        self.angle = angle
        return expansion.constant(numbers.settle(derivative(self.phase, NIL)))

    def _sigmoid(self, term: Term, operand: Term) -> Expansion:
        expansion, arctan = self(operand), isinstance(term, terms.Arctan)

        def derivative(k: int, z: Number) -> Number:
            if k == 0:
                return FUNCTIONS[type(term)](z)
            return 1 / (1 + z * z) if arctan else -2 * arb(-z * z).exp() / arb.pi().sqrt()

        if expansion.growth() <= 0:
            return expansion.smooth(derivative, order=1)
        if arctan:
            return self(expansion.sign() * terms.PI / 2 - terms.Arctan(1 / operand))
        if expansion.sign() < 0:
            return self(2 - terms.Erfc(-operand))
        share = 1 + nodes.WOBBLE / (2 * operand**2)
        return self(share * Exp(-(operand**2)) / (operand * terms.sqrt(terms.PI)))

    def _gamma(self, u: Term) -> Expansion:
        """Stirling's formula, whose remainder is below 1/(12u) for every u > 0."""
        if self(u).growth() <= 0 or self(u).sign() != 1:
            raise OutOfReach
        logarithm = (u - terms.HALF) * terms.Log(u) - u + terms.Log(2 * terms.PI) / 2
        return self(Exp(logarithm + nodes.WOBBLE / (12 * u)))

    def _binomial(self, top: Term, bottom: Term) -> Expansion:
        if self(top).sign() < 0:
            raise Undefined
        for chosen in (bottom, top - bottom):
            if self(chosen).growth() <= 0 and self._is_whole(self(chosen)):
                k = numbers.integer(self(chosen).limit())
                if 0 <= k <= 12:
                    return self(reduce(mul, [(top - j) / (j + 1) for j in range(k)], terms.ONE))
        if self(bottom).sign() < 0 or self(top - bottom).sign() < 0:
            numbers.require(self._is_whole(self(bottom)) or None)
            return self.course.of([])
        return self(terms.Factorial(top) / terms.Factorial(bottom) / terms.Factorial(top - bottom))


def _absolute(expansion: Expansion) -> Expansion:
    try:
        return expansion.scaled(expansion.sign())
    except Unknown:
        return expansion * expansion.constant(arb(0, 1), steady=False)


def _power(base: Expansion, exponent: Number) -> Expansion:
    whole = numbers.is_integer(exponent)
    if whole and 0 <= exponent <= 8:
        return reduce(mul, [base] * int(exponent.p), base.constant(UNIT))
    side = base.sign()
    if side == 0:
        return base.constant(numbers.power(NIL, exponent))
    if side < 0 and not whole:
        raise OutOfReach
    return base.scaled(side).power(exponent).scaled(numbers.power(fmpq(side), exponent))


_REWRITES: dict[type[Term], Callable[..., Term]] = {
    terms.LogBase: lambda base, x: terms.Log(x) / terms.Log(base),
    terms.Ceil: lambda x: -terms.Floor(-x),
    terms.Tan: lambda x: terms.Sin(x) / terms.Cos(x),
    terms.Sinh: lambda x: (Exp(x) - Exp(-x)) / 2,
    terms.Cosh: lambda x: (Exp(x) + Exp(-x)) / 2,
    terms.Tanh: lambda x: terms.Sinh(x) / terms.Cosh(x),
    terms.Arcsin: lambda x: 2 * terms.Arctan(x / (1 + terms.sqrt(1 - x**2))),
    terms.Arccos: lambda x: terms.PI / 2 - terms.Arcsin(x),
    terms.NormalCdf: lambda x: terms.Erfc(-x / terms.sqrt(2)) / 2,
}
