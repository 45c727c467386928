"""A rigorous argument that an inequality holds at every count of a range, which may be endless.

Each subterm f carries enclosures of its value at the start, of its values on the range, of x·f′ and
of x·f′/f. The last is what decides: it adds over products, so nᵈ·e^(−cn) has d − cn, and falls from
n = d/c on. By the mean value theorem the other three then bound the values.
"""

from dataclasses import dataclass
from functools import reduce

from flint import arb

from derive import terms as t
from derive.kernel import numbers
from derive.kernel.numbers import OutOfReach, Undefined, Unknown
from derive.sizing.points import Condition
from derive.sizing.spans import ANYTHING, NOUGHT, ONE, POSITIVE, UP, ZERO, Span, around
from derive.terms import Term

_LONGEST_SUM = 2_000


@dataclass(frozen=True, slots=True)
class Trend:
    """`sign` is 0 unless f has that strict sign throughout. Only then does `rate` say anything."""

    start: Span
    values: Span
    slope: Span  # x·f′
    rate: Span  # x·f′/f
    sign: int


def _constant(value: Span) -> Trend:
    return Trend(value, value, ZERO, ZERO if value.sign else ANYTHING, value.sign)


def _negated(u: Trend) -> Trend:
    return Trend(-u.start, -u.values, -u.slope, u.rate, -u.sign)


class Stretch:
    """The counts from `low` to `high`, or with no end if that is None.

    If `linear`, slopes lack their factor x. That suits exponentials which pull against each other.
    """

    def __init__(self, condition: Condition, low: int, high: int | None, linear: bool) -> None:
        self.point, self.x = condition.point, condition.unknown
        start = around(low)
        values = Span(start.low, UP if high is None else around(high).high)
        length = values - start if linear else (values * start.inverse(1)).log()
        self.length = length & POSITIVE | ZERO
        slope, rate = (ONE, values.inverse(1)) if linear else (values, ONE)
        self.known: dict[Term, Trend] = {self.x: Trend(start, values, slope, rate, 1)}

    def holds(self, formula: Term) -> bool:
        """True only if the formula is defined and true at each count."""
        match formula:
            case t.And(left, right):
                return self.holds(left) and self.holds(right)
            # A rounding makes no difference against a whole number.
            case t.Le(t.Ceil(left), right) if self._is_whole(right):
                return self.holds(left <= right)
            case t.Le(left, t.Floor(right)) if self._is_whole(left):
                return self.holds(left <= right)
            case t.Lt(t.Ceil() as left, right) if self._is_whole(right):
                return self.holds(left <= right - 1)
            case t.Le(t.Div(t.Ceil() as top, bottom), right) if self.holds(bottom > 0):
                return self.holds(top <= right * bottom)
            case t.Le(left, right) | t.Lt(left, right):
                try:
                    gap = self.trend(right - left)
                except (Unknown, Undefined):
                    return False
                return gap.sign == 1 or (isinstance(formula, t.Le) and gap.values.low >= NOUGHT)
        return False

    def _is_whole(self, term: Term) -> bool:
        if self.x not in term.symbols:
            number = self.point.number(term)
            return number is not None and numbers.is_integer(number) is True
        if isinstance(term, t.Add | t.Sub | t.Mul | t.Neg):
            return all(map(self._is_whole, term.args))
        return term == self.x

    def trend(self, term: Term) -> Trend:
        if term not in self.known:
            fixed = self.x not in term.symbols
            found = _constant(around(self.point.value(term))) if fixed else self._varying(term)
            self.known[term] = found
        return self.known[term]

    def _varying(self, term: Term) -> Trend:
        match term:
            case t.Neg(u):
                return _negated(self.trend(u))
            case t.Add(u, v):
                return self.add(self.trend(u), self.trend(v))
            case t.Sub(u, v):
                return self.add(self.trend(u), _negated(self.trend(v)))
            case t.Mul(u, v):
                return self.multiply(self.trend(u), self.trend(v))
            case t.Div(u, v):
                return self.multiply(self.trend(u), self.invert(self.trend(v)))
            case t.Exp(u):
                return self.exp(self.trend(u))
            case t.Log(u):
                return self.log(self.trend(u))
            case t.LogBase(base, u):
                return self.trend(t.Log(u) / t.Log(base))
            case t.Pow(u, v):
                return self.power(u, v)
            case t.Max(u, v):
                return self.maximum(self.trend(u), self.trend(v))
            case t.Min(u, v):
                return self.trend(-t.Max(-u, -v))
            case t.Abs(u):
                return self.trend(t.Max(u, -u))
            case t.Erfc(u):
                return self.erfc(self.trend(u))
            case t.NormalCdf(u):
                return self.trend(t.Erfc(-u / t.sqrt(2)) / 2)
            case t.Sinh(u) | t.Cosh(u):
                other = t.Exp(-u) if isinstance(term, t.Cosh) else -t.Exp(-u)
                return self.trend((t.Exp(u) + other) / 2)
            case t.Tanh(u):
                return self.trend(1 - 2 / (t.Exp(2 * u) + 1))
            # What jumps or waves is a smooth part plus a constant, for each value of that constant.
            case t.Ceil(u):
                return self.add(self.trend(u), _constant(ZERO | ONE))
            case t.Floor(u):
                return self.add(self.trend(u), _constant(ZERO | -ONE))
            case t.Sin(u) | t.Cos(u):
                self.trend(u)  # it must be defined
                return _constant(ONE | -ONE)
            case t.Gamma(u):
                return self.gamma(self.trend(u))
            case t.Factorial(u) if self._is_whole(u):
                return self.trend(t.Gamma(u + 1))
            case t.Binomial(top, bottom) if self._is_whole(top) and self._is_whole(bottom):
                return self.binomial(top, bottom)
            case t.Sum(low, high, function) if self.x not in low.symbols | high.symbols:
                first, last = (numbers.integer(self.point.value(end)) for end in (low, high))
                if last - first < _LONGEST_SUM:
                    parts = [self.trend(function(index)) for index in range(first, last + 1)]
                    return reduce(self.add, parts) if parts else _constant(ZERO)
        raise OutOfReach

    def refined(self, start: Span, values: Span, slope: Span, rate: Span, sign: int) -> Trend:
        """Each enclosure narrows the others."""
        if not sign:
            values &= start + slope * self.length
            sign, rate = values.sign, ANYTHING
            if not sign:
                return Trend(start, values, slope, rate, 0)
        side = POSITIVE if sign > 0 else -POSITIVE
        start, values = start & side, values & side
        rate &= slope * values.inverse(sign)
        values &= start * (rate * self.length).exp()
        slope &= rate * values
        return Trend(start, values & start + slope * self.length, slope, rate, sign)

    def add(self, u: Trend, v: Trend) -> Trend:
        values, rate, sign = u.values + v.values, ANYTHING, 0
        if u.sign and u.sign == v.sign:
            rate, sign = u.rate | v.rate, u.sign
        for main, other in ((u, v), (v, u)):
            if main.sign:  # f = main·(1 + share)
                share = self.multiply(other, self.invert(main))
                scale = ONE + share.values
                if scale.sign:
                    sign = main.sign * scale.sign
                    rate &= main.rate + share.slope * scale.inverse(scale.sign)
                    values &= main.values * scale
        return self.refined(u.start + v.start, values, u.slope + v.slope, rate, sign)

    def multiply(self, u: Trend, v: Trend) -> Trend:
        slope = u.slope * v.values + u.values * v.slope
        return self.refined(
            u.start * v.start, u.values * v.values, slope, u.rate + v.rate, u.sign * v.sign
        )

    def invert(self, u: Trend) -> Trend:
        if not u.sign:
            raise Unknown
        values = u.values.inverse(u.sign)
        return Trend(u.start.inverse(u.sign), values, -u.rate * values, -u.rate, u.sign)

    def exp(self, u: Trend) -> Trend:
        values = u.values.exp()
        return Trend(u.start.exp(), values, u.slope * values, u.slope, 1)

    def log(self, u: Trend) -> Trend:
        if u.sign != 1:
            raise Unknown
        return self.refined(u.start.log(), u.values.log(), u.rate, ANYTHING, 0)

    def power(self, base: Term, exponent: Term) -> Trend:
        u, v = self.trend(base), self.trend(exponent)
        if u.sign == 1:
            return self.exp(self.multiply(v, self.log(u)))
        if exponent in (t.TWO, t.Num(3), t.Num(4)):
            square = self.multiply(u, u)
            values = square.values & POSITIVE
            square = Trend(square.start, values, square.slope, square.rate, square.sign)
            if exponent == t.TWO:
                return square
            return self.multiply(square, u if exponent == t.Num(3) else square)
        raise Unknown

    def maximum(self, u: Trend, v: Trend) -> Trend:
        """Its slope is that of one side or the other, except at kinks, where it is continuous."""
        if lead := self.add(u, _negated(v)).sign:
            return u if lead > 0 else v
        start = Span(max(u.start.low, v.start.low), max(u.start.high, v.start.high))
        values = Span(max(u.values.low, v.values.low), max(u.values.high, v.values.high))
        sign = u.sign if u.sign == v.sign else 0
        return self.refined(start, values, u.slope | v.slope, u.rate | v.rate, sign)

    def erfc(self, u: Trend) -> Trend:
        def image(span: Span) -> Span:
            return (-span).rising(lambda z: z.neg(exact=True).erfc(), NOUGHT, arb(2))

        # −erfc′/erfc is positive and increasing, and for z ≥ 0 lies between 2z and 2z + 2.
        reach = Span(max(u.values.low, NOUGHT), max(u.values.high, NOUGHT))
        hazard = (reach + (ZERO | ONE)) * around(2)
        return self.refined(image(u.start), image(u.values), ANYTHING, -hazard * u.slope, 1)

    def gamma(self, u: Trend) -> Trend:
        if u.sign != 1 or not u.start.high.is_finite():
            raise Unknown
        digamma = u.values.log() - (u.values.inverse(1) | ZERO)  # ln z − 1/z < ψ(z) < ln z
        start = around(u.start.low.union(u.start.high).lgamma()).exp()
        return self.refined(start, POSITIVE, ANYTHING, digamma * u.slope, 1)

    def binomial(self, top: Term, bottom: Term) -> Trend:
        if self.x in bottom.symbols:
            return self.trend(t.Factorial(top) / (t.Factorial(bottom) * t.Factorial(top - bottom)))
        u, k = self.trend(top), numbers.integer(self.point.value(bottom))
        if k < 0 or u.sign != 1 or not u.values.low >= k or not u.start.high.is_finite():
            raise Unknown
        # The logarithmic slope of z(z − 1)…(z − k + 1) is a sum of k terms z/(z − i).
        most = (ONE - around(max(k - 1, 0)) * u.values.inverse(1)).inverse(1)
        start = around(u.start.low.union(u.start.high).bin(k))
        return self.refined(start, POSITIVE, ANYTHING, around(k) * (ONE | most) * u.rate, 1)
