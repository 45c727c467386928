"""Integrals at a point: Arb's rigorous quadrature inside, and expansions at improper ends."""

from collections.abc import Callable
from functools import reduce
from itertools import pairwise
from operator import mul
from typing import Any

from flint import acb, arb, fmpq

from derive import terms
from derive.kernel import numbers
from derive.kernel.numbers import NIL, Number, OutOfReach, Undefined, Unknown
from derive.refuter import nodes
from derive.refuter.asymptotics import Expander, running
from derive.refuter.point import Point
from derive.terms import Sym, Term

Complex = Any
End = tuple[int, Number]  # ±1 for an infinite end; else 0, and the point


def integral(point: Point, term: terms.Integral | terms.HasIntegral) -> Number:
    x, body = terms.unbind(term.function)
    low, high = _end(point, term.low), _end(point, term.high)
    order = numbers.sign(high[1] - low[1]) if low[0] == high[0] == 0 else high[0] - low[0]
    if not order:
        if order is None or low[0]:
            raise OutOfReach
        return NIL
    if order < 0:
        low, high = high, low
    ends = [low, *[(0, gap) for gap in _gaps(point, term.function, low, high)], high]
    pieces = [_Piece(point, x, body, *pair) for pair in pairwise(ends)]
    return sum(piece.value() for piece in pieces) * (1 if order > 0 else -1)


def _end(point: Point, end: Term) -> End:
    if end.sort == terms.END:
        return (1 if end == terms.INFINITY else -1), NIL
    return 0, point.value(end)


def _gaps(point: Point, function: terms.Lam, low: End, high: End) -> list[Number]:
    """Likely inner points at which the integrand has no value. A whole gap makes it undefined."""
    likely = [*map(fmpq, range(-3, 4)), *point.values.values(), (low[1] + high[1]) / 2]
    gaps = []
    for z in sorted(set(filter(numbers.is_exact, likely))):
        if (low[0] or low[1] < z) and (high[0] or z < high[1]):
            try:
                point.at(function, z)
            except Undefined:
                gaps.append(z)
            except Unknown:
                continue
    return gaps


class _Piece:
    def __init__(self, point: Point, x: Sym, body: Term, low: End, high: End) -> None:
        self.point, self.x, self.body, self.low, self.high = point, x, body, low, high
        self.integrand = _Integrand(point, x, body)

    def value(self) -> Number:
        (first, left), (last, right) = self._tail(self.low, 1), self._tail(self.high, -1)
        if not first < last:
            raise OutOfReach
        analyst, size = self.point.analyst, self.body.size
        analyst.spend(100 * size)
        inside = acb.integral(
            self.integrand,
            acb(first),
            acb(last),
            rel_tol=2.0**-36,
            abs_tol=2.0**-50,
            eval_limit=2500,
            use_heap=True,
        )
        analyst.spend(self.integrand.calls * size // 3)
        return numbers.settle(left + inside.real + right)

    def _tail(self, end: End, inward: int) -> tuple[Number, Number]:
        """Where quadrature stops short of an end, and the integral beyond."""
        infinite, centre = end
        if not infinite and self.integrand(acb(arb(centre) + arb(0, 1e-9)), False).is_finite():
            return centre, NIL
        reach = 16 + int(float(abs(arb(self.low[1]))) + float(abs(arb(self.high[1]))))
        best = None
        for start in (4 * reach, 256 * reach, 2**18 * reach) if infinite else (2**20, 2**40):
            course = running(start, infinite) if infinite else running(start, inward, centre, -1)
            try:
                expansion = Expander(self.point, self.x, course)(self.body)
                if not infinite:
                    expansion *= running(start, power=-2)
                if expansion.diverges():
                    raise nodes.Diverges
                tail = expansion.tail(discrete=False)
            except OutOfReach:
                raise
            except Unknown:
                continue
            best = fmpq(infinite * start) if infinite else centre + fmpq(inward, start), tail
            if arb(tail).rad() < 1e-9:
                break
        if best is None:
            raise OutOfReach
        return best


class _Integrand:
    """The body on complex balls: nan unless it is defined and, if asked, holomorphic there."""

    def __init__(self, point: Point, x: Sym, body: Term) -> None:
        self.x, self.body, self.calls = x, body, 0
        self.constants: dict[Term, Complex] = {}
        self.point = point

    def __call__(self, z: Complex, analytic: bool) -> Complex:
        self.calls += 1
        try:
            return self._value(self.body, z, analytic)
        except (Unknown, Undefined):
            return acb("nan")

    def _value(self, term: Term, z: Complex, analytic: bool) -> Complex:
        if self.x not in term.symbols:
            if (number := self.constants.get(term)) is None:
                real = term if term.sort == terms.REAL else terms.Indicator(term)
                number = self.constants[term] = acb(self.point.value(real))
            return number
        if isinstance(term, Sym):
            return z
        if isinstance(term, terms.Between):
            return self._value(nodes.comparisons(term), z, analytic)
        if isinstance(term, terms.Ite):
            test = self._value(term.condition, z, analytic)
            if test == 0 or test == 1:
                return self._value(term.then if test == 1 else term.otherwise, z, analytic)
        if (function := _COMPLEX.get(type(term))) is None:
            raise OutOfReach
        value = function(analytic, *[self._value(arg, z, analytic) for arg in term.args])
        if not value.is_finite():
            raise Unknown
        return value


def _positive(z: Complex) -> Complex:
    if not z.real > 0:
        raise Unknown
    return z


def _power(_: bool, base: Complex, exponent: Complex) -> Complex:
    whole = exponent.real.unique_fmpz() if exponent.is_exact() and exponent.imag == 0 else None
    if whole is not None and exponent.real == whole and 0 <= whole <= 16:
        return reduce(mul, [base] * int(whole), acb(1))
    if whole is not None and exponent.real == whole:
        return base**whole
    return (exponent * _positive(base).log()).exp()


def _step(analytic: bool, low: Complex, high: Complex) -> Complex:
    """The indicator of low ≤ high or of low < high, which agree wherever it is exact."""
    gap = (high - low).real
    if gap > 0 or gap < 0:
        return acb(int(gap > 0))
    if analytic:
        raise Unknown
    return acb(arb(0.5, 0.5))


# A formula stands for its indicator.
_COMPLEX: dict[type[Term], Callable[..., Complex]] = {
    terms.Neg: lambda _, z: -z,
    terms.Add: lambda _, z, w: z + w,
    terms.Sub: lambda _, z, w: z - w,
    terms.Mul: lambda _, z, w: z * w,
    terms.Div: lambda _, z, w: z / w,
    terms.Pow: _power,
    terms.Exp: lambda _, z: z.exp(),
    terms.Log: lambda _, z: _positive(z).log(),
    terms.LogBase: lambda _, base, z: _positive(z).log() / _positive(base).log(),
    terms.Sin: lambda _, z: z.sin(),
    terms.Cos: lambda _, z: z.cos(),
    terms.Tan: lambda _, z: z.tan(),
    terms.Sinh: lambda _, z: z.sinh(),
    terms.Cosh: lambda _, z: z.cosh(),
    terms.Tanh: lambda _, z: z.tanh(),
    terms.Arctan: lambda _, z: z.atan() + 0 * _positive(1 + z * z),
    terms.Erfc: lambda _, z: z.erfc(),
    terms.NormalCdf: lambda _, z: (-z / acb(2).sqrt()).erfc() / 2,
    terms.Gamma: lambda _, z: _positive(z).gamma(),
    terms.Abs: lambda analytic, z: z.real_abs(analytic=analytic),
    terms.Floor: lambda analytic, z: z.real_floor(analytic=analytic),
    terms.Ceil: lambda analytic, z: z.real_ceil(analytic=analytic),
    terms.Max: lambda analytic, z, w: z.real_max(w, analytic=analytic),
    terms.Min: lambda analytic, z, w: z.real_min(w, analytic=analytic),
    terms.Indicator: lambda _, test: test,
    terms.Ite: lambda _, test, z, w: test * z + (1 - test) * w,
    terms.Le: _step,
    terms.Lt: _step,
    terms.Eq: lambda analytic, z, w: _step(analytic, z, w) * _step(analytic, w, z),
    terms.Not: lambda _, test: 1 - test,
    terms.And: lambda _, first, second: first * second,
    terms.Or: lambda _, first, second: first + second - first * second,
    nodes.Both: lambda _, first, second: first * second,
    nodes.Attempt: lambda _, z: z,
}
