"""A term as a sum of kernels, which hold the unknown, with coefficients, which do not."""

from fractions import Fraction

from derive import terms as t
from derive.sizing.algebra import Powers, add, exp, factors, log, mul, power, product, summands
from derive.sizing.points import Point
from derive.terms import ONE, ZERO, Num, Sym, Term

Sum = dict[Term, Term]  # kernel → coefficient; the constant is under ONE

_MOST_KERNELS = 24
_HIGHEST_POWER = 4


class TooLarge(Exception):
    """The expansion has outgrown anything that a closed form could come of."""


class Expansion:
    """`sample` gives the signs of constants."""

    def __init__(self, x: Sym, sample: Point) -> None:
        self.x, self.sample = x, sample

    def split(self, term: Term) -> tuple[Term, Powers]:
        """A product as its constant and the factors that hold x."""
        coefficient, powers = factors(term)
        varying = {base: powers.pop(base) for base in list(powers) if self.x in base.symbols}
        return product(coefficient, powers), varying

    def through_roots(self, term: Term) -> tuple[Term, Powers]:
        """The same, with each root of a product shared out among its factors."""
        constant, varying = self.split(term)
        powers: Powers = {}
        for base, exponent in varying.items():
            is_product = isinstance(base, t.Mul | t.Div)
            scale, inner = self.split(base) if is_product else (ONE, {base: Fraction(1)})
            constant = mul(constant, power(scale, exponent))
            for factor, times in inner.items():
                powers[factor] = powers.get(factor, 0) + times * exponent
        return constant, {base: exponent for base, exponent in powers.items() if exponent}

    def collect(self, term: Term) -> Sum:
        """Like kernels are added, and constants go into brackets. Nothing else is opened."""
        pairs: list[tuple[Term, Term]] = []
        for key, weight in summands(term).items():
            constant, varying = self.split(mul(weight, key))
            kernel = product(Fraction(1), varying)
            inner = self.collect(kernel) if isinstance(kernel, t.Add | t.Sub) else {kernel: ONE}
            pairs += [(part, mul(constant, scale)) for part, scale in inner.items()]
        return _merged(pairs)

    def expand(self, term: Term) -> Sum:
        """Multiplied out, with constants taken out of logarithms, roots and exponentials."""
        pairs: list[tuple[Term, Term]] = []
        for kernel, coefficient in self.collect(term).items():
            result: Sum = {ONE: coefficient}
            for base, exponent in factors(kernel)[1].items():
                result = _times(result, self._raised(base, exponent))
            pairs += result.items()
        return _merged(pairs)

    def _raised(self, base: Term, exponent: Fraction) -> Sum:
        inner = self._opened(base)
        if exponent.denominator == 1 and 0 < exponent <= _HIGHEST_POWER:
            result = inner
            for _ in range(exponent.numerator - 1):
                result = _times(result, inner)
            return result
        if len(inner) == 1:
            [(kernel, constant)] = inner.items()
            if exponent.denominator == 1 or self.sample.sign(constant) == 1:
                powers = {part: times * exponent for part, times in factors(kernel)[1].items()}
                return {product(Fraction(1), powers): power(constant, exponent)}
        return {product(Fraction(1), {total(inner): exponent}): ONE}

    def _opened(self, base: Term) -> Sum:
        match base:
            case t.Add() | t.Sub() | t.Mul() | t.Div() | t.Neg() | t.Pow(_, Num()):
                return self.expand(base)
            case t.Log(operand):
                opened = self.logarithm(operand)
                return {base: ONE} if opened == base else self.expand(opened)
            case t.Exp(operand):
                return self._exponential(operand)
            case t.Pow(fixed, exponent) if self.x not in fixed.symbols:
                return self._exponential(mul(exponent, log(fixed)))
        return {base: ONE}

    def _exponential(self, exponent: Term) -> Sum:
        """e^{2cx + d} is e^d·(e^{cx})², so that like exponentials meet."""
        parts = self.expand(exponent)
        constant = exp(parts.pop(ONE, ZERO))
        powers: Powers = {}
        for kernel, coefficient in parts.items():
            times, rest = factors(mul(coefficient, kernel))
            powers[t.Exp(product(Fraction(1), rest))] = times
        return {product(Fraction(1), powers): constant}

    def logarithm(self, operand: Term) -> Term:
        """The logarithm of a product, as a sum over its factors that hold x."""
        constant, varying = self.split(operand)
        if self.sample.sign(constant) != 1:
            return t.Log(operand)
        parts = [log(constant)]
        for base, exponent in varying.items():
            match base:
                case t.Exp(inner):
                    opened = inner
                case t.Pow(inner, times):
                    opened = mul(times, self.logarithm(inner))
                case t.Mul() | t.Div():
                    opened = self.logarithm(base)
                case _:
                    opened = t.Log(base)
            parts.append(mul(exponent, opened))
        return add(*parts)


def total(parts: Sum) -> Term:
    return add(*(mul(coefficient, kernel) for kernel, coefficient in parts.items()))


def _times(left: Sum, right: Sum) -> Sum:
    if len(left) * len(right) > _MOST_KERNELS:
        raise TooLarge
    pairs = []
    for first, a in left.items():
        for second, b in right.items():
            number, powers = factors(first * second)
            pairs.append((product(Fraction(1), powers), mul(number, a, b)))
    return _merged(pairs)


def _merged(pairs: list[tuple[Term, Term]]) -> Sum:
    groups: dict[Term, list[Term]] = {}
    for kernel, coefficient in pairs:
        groups.setdefault(kernel, []).append(coefficient)
    if len(groups) > _MOST_KERNELS:
        raise TooLarge
    sums = {kernel: add(*group) if group[1:] else group[0] for kernel, group in groups.items()}
    return {kernel: coefficient for kernel, coefficient in sums.items() if coefficient != ZERO}
