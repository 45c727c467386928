"""Real functions at one point: an exact rational where that is cheap, else a finite Arb ball.

A comparison of balls that gives False means "unknown", so none is ever negated here.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeAlias

from flint import arb, ctx, fmpq, fmpz

from derive import terms
from derive.terms import Term

Number: TypeAlias = Any  # fmpq or arb, whose mixed arithmetic the stubs of FLINT do not describe

NIL, UNIT = fmpq(0), fmpq(1)


class Unknown(Exception):
    """Neither the value nor its existence is certain. More precision may help."""


class OutOfReach(Unknown):
    """Unknown at every precision: too much work, or a node that cannot be evaluated."""


class Undefined(Exception):
    """Certainly outside the domain of `term`, whose loose variables had the values `bound`."""

    term: Term | None = None
    bound: tuple[Any, ...] = ()


def exact(value: Fraction | int) -> Number:
    return fmpq(value.numerator, value.denominator)


def fraction(number: Number) -> Fraction:
    """An exact number, as Python's."""
    return Fraction(int(number.p), int(number.q))


def is_exact(number: Number) -> bool:
    return type(number) is fmpq


def _room() -> int:
    """Bits that an exact number may take. They grow with the precision, so ties resolve at last."""
    return 64 * int(ctx.prec)


def settle(number: Number) -> Number:
    """Every result passes here, so that no nan can vanish and no rational can grow unchecked."""
    if type(number) is fmpq:
        bits = number.height_bits()
        return number if bits < 4096 or bits <= _room() else arb(number)
    if not number.is_finite():
        raise Unknown
    if number.is_exact():
        mantissa, exponent = number.man_exp()
        if abs(exponent) < _room() // 2:
            return fmpq(mantissa) * fmpq(2) ** int(exponent)
    return number


def sign(number: Number) -> int | None:
    if number > 0:
        return 1
    if number < 0:
        return -1
    return 0 if is_exact(number) else None


def require(truth: bool | None) -> None:
    """Pass only where a condition of definedness certainly holds."""
    if truth is None:
        raise Unknown
    if not truth:
        raise Undefined


def less(left: Number, right: Number) -> bool | None:
    return True if left < right else False if left >= right else None


def at_most(left: Number, right: Number) -> bool | None:
    return True if left <= right else False if left > right else None


def equal(left: Number, right: Number) -> bool | None:
    if is_exact(left) and is_exact(right):
        return bool(left == right)
    return False if left < right or left > right else None


def negation(truth: bool | None) -> bool | None:
    return None if truth is None else not truth


def is_integer(number: Number) -> bool | None:
    if is_exact(number):
        return bool(number.q == 1)
    return None if number.contains_integer() else False


def integer(number: Number) -> int:
    require(is_integer(number))
    return int(number.p)


def hull(first: Number, second: Number) -> Number:
    return arb(first).union(arb(second))


def divide(left: Number, right: Number) -> Number:
    require(negation(equal(right, NIL)))
    return left / right


def minimum(left: Number, right: Number) -> Number:
    return left if left <= right else right if right <= left else hull(left, right)


def maximum(left: Number, right: Number) -> Number:
    return left if left >= right else right if right >= left else hull(left, right)


def floor(number: Number) -> Number:
    return fmpq(number.floor()) if is_exact(number) else number.floor()


def power(base: Number, exponent: Number, literal: bool = False) -> Number:
    """A negative base needs an integer exponent, or a `literal` one with an odd denominator."""
    if is_exact(exponent) and exponent == 0:
        return UNIT
    side = sign(base)
    if side == 1:
        return _positive_power(base, exponent)
    if side == 0:
        require(less(NIL, exponent))
        return NIL
    if not is_exact(exponent):
        raise Undefined if side == -1 and is_integer(exponent) is False else Unknown
    if not (exponent.q == 1 or (literal and exponent.q % 2 == 1)):
        raise Undefined if side == -1 else Unknown
    if side == -1:
        return _positive_power(-base, exponent) * (-1 if exponent.p % 2 else 1)
    if exponent < 0:
        raise Unknown
    reach = settle(_positive_power(base.abs_upper(), exponent))
    return hull(-reach, reach)


def _positive_power(base: Number, exponent: Number) -> Number:
    if is_exact(base) and is_exact(exponent):
        bits, degree = base.height_bits(), int(exponent.q)
        if degree <= bits and bits * abs(exponent.p) <= _room() * degree:
            root = base if degree == 1 else fmpq(base.p.root(degree), base.q.root(degree))
            if degree == 1 or root**degree == base:
                return root ** int(exponent.p)
    return UNIT if is_exact(base) and base == 1 else arb(base) ** arb(exponent)


def log(number: Number) -> Number:
    require(less(NIL, number))
    return arb(number).log()


def log_base(base: Number, number: Number) -> Number:
    ball = settle(divide(settle(log(number)), settle(log(base))))
    if is_exact(base) and is_exact(number) and abs(ball) < _room():
        guess = exact(Fraction(float(ball)).limit_denominator(12))
        if equal(_positive_power(base, guess), number):
            return guess
    return ball


def factorial(number: Number) -> Number:
    count = integer(number)
    require(count >= 0)
    if count * count.bit_length() <= _room():
        return fmpq(math.factorial(count))
    return arb(count + 1).gamma()


def gamma(number: Number) -> Number:
    require(less(NIL, number))
    return factorial(number - 1) if is_integer(number) else arb(number).gamma()


def binomial(top: Number, bottom: Number) -> Number:
    count, chosen = integer(top), integer(bottom)
    require(count >= 0)
    chosen = min(chosen, count - chosen)
    if chosen < 0:
        return NIL
    if count < 2**32 and min(count, chosen * count.bit_length()) <= _room():
        return fmpq(fmpz.bin_uiui(count, chosen))
    return arb(count + 1).gamma() / arb(chosen + 1).gamma() / arb(count - chosen + 1).gamma()


def _unit_ball(number: Number) -> arb:
    require(at_most(abs(number), UNIT))
    return arb(number)


FUNCTIONS: dict[type[Term], Callable[..., Number]] = {
    terms.Pi: lambda: arb.pi(),
    terms.Neg: lambda x: -x,
    terms.Add: lambda x, y: x + y,
    terms.Sub: lambda x, y: x - y,
    terms.Mul: lambda x, y: x * y,
    terms.Div: divide,
    terms.Min: minimum,
    terms.Max: maximum,
    terms.Abs: abs,
    terms.Floor: floor,
    terms.Ceil: lambda x: -floor(-x),
    terms.Exp: lambda x: arb(x).exp(),
    terms.Log: log,
    terms.LogBase: log_base,
    terms.Sin: lambda x: arb(x).sin(),
    terms.Cos: lambda x: arb(x).cos(),
    terms.Tan: lambda x: arb(x).tan(),
    terms.Arcsin: lambda x: _unit_ball(x).asin(),
    terms.Arccos: lambda x: _unit_ball(x).acos(),
    terms.Arctan: lambda x: arb(x).atan(),
    terms.Sinh: lambda x: arb(x).sinh(),
    terms.Cosh: lambda x: arb(x).cosh(),
    terms.Tanh: lambda x: arb(x).tanh(),
    terms.Erfc: lambda x: arb(x).erfc(),
    terms.NormalCdf: lambda x: (-arb(x) / arb(2).sqrt()).erfc() / 2,
    terms.Gamma: gamma,
    terms.Factorial: factorial,
    terms.Binomial: binomial,
}
