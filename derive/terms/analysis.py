"""Nodes of real analysis. Outside its domain a function has some value that no rule reveals."""

from typing import Annotated

from derive.terms.core import Binary, Bool, End, Formula, Real, Term, Unary
from derive.terms.sorts import APPROACH, END
from derive.terms.variables import Function, Predicate


class Pi(Term): ...


class Exp(Unary):
    """Euler's number is Exp(1), and e^x is always Exp(x)."""


class Log(Unary):
    """The natural logarithm."""


class LogBase(Term):
    base: Real
    operand: Real


class Abs(Unary): ...


class Min(Binary): ...


class Max(Binary): ...


class Floor(Unary): ...


class Ceil(Unary): ...


class Sin(Unary): ...


class Cos(Unary): ...


class Tan(Unary): ...


class Arcsin(Unary): ...


class Arccos(Unary): ...


class Arctan(Unary): ...


class Sinh(Unary): ...


class Cosh(Unary): ...


class Tanh(Unary): ...


class Erfc(Unary):
    """erf x is written 1 − Erfc(x)."""


class NormalCdf(Unary): ...


class Gamma(Unary):
    """Defined for positive arguments."""


class Factorial(Unary):
    """Defined on the natural numbers."""


class Binomial(Term):
    """Defined for a natural `top` and an integer `bottom`; 0 where bottom is outside 0..top."""

    top: Real
    bottom: Real


class Ite(Term):
    condition: Bool
    then: Real
    otherwise: Real


class Indicator(Term):
    condition: Bool


class Infinity(Term):
    sort = END


class MinusInfinity(Term):
    sort = END


class IsInt(Formula):
    operand: Real


class InRange(Formula):
    """`index` is an integer with low ≤ index ≤ high.

    A finite class 𝓗 is the range from 1 to the symbol named |\\mathcal{H}|.
    """

    index: Real
    low: Real
    high: End


class Between(Formula):
    """low < point < high."""

    point: Real
    low: End
    high: End


class Indexed(Term):
    """An operation over the integers from `low` to `high`."""

    low: Real
    high: Real
    function: Function


class Sum(Indexed):
    """0 over an empty range."""


class Product(Indexed):
    """1 over an empty range."""


class Maximum(Indexed):
    """Undefined over an empty range."""


class Minimum(Indexed):
    """Undefined over an empty range."""


class Series(Term):
    """The limit of the partial sums from `low`."""

    low: Real
    function: Function


class Summable(Formula):
    """The partial sums from `low` have a finite limit."""

    low: Real
    function: Function


class Extremum(Term):
    """Over the reals that satisfy `domain`."""

    domain: Predicate
    function: Function


class Sup(Extremum): ...


class Inf(Extremum): ...


class MaxOver(Extremum):
    """A supremum that is defined only where it is attained."""


class MinOver(Extremum):
    """An infimum that is defined only where it is attained."""


class Integral(Term):
    """Oriented, and possibly improper at its ends."""

    low: End
    high: End
    function: Function


class HasIntegral(Formula):
    """Integrable in the gauge sense, which covers Lebesgue's integral and the improper ones."""

    low: End
    high: End
    function: Function


class Approach(Term):
    sort = APPROACH


class AlongIntegers(Approach):
    """n → ∞ over the integers."""


class Upward(Approach):
    """x → ∞ over the reals."""


class Downward(Approach):
    """x → −∞ over the reals."""


class Near(Approach):
    """x → point from both sides, with x ≠ point."""

    point: Real


class Above(Approach):
    point: Real


class Below(Approach):
    point: Real


Approaching = Annotated[Term, APPROACH]


class Eventually(Formula):
    approach: Approaching
    predicate: Predicate


class Tends(Formula):
    """To a finite `value`. Continuity at a is Tends(Near(a), f, f(a))."""

    approach: Approaching
    function: Function
    value: Real


class TendsToInfinity(Formula):
    approach: Approaching
    function: Function


class Limit(Term):
    approach: Approaching
    function: Function


class Derivative(Term):
    function: Function
    point: Real


class HasDerivative(Formula):
    function: Function
    point: Real
    value: Real


class ContinuousOn(Formula):
    """The restriction to the closed interval [low, high] is continuous."""

    low: Real
    high: Real
    function: Function


class Shape(Formula):
    """A property of a function on the whole line. Its opposite is the property of −f."""

    function: Function


class Convex(Shape): ...


class NonDecreasing(Shape): ...


class Increasing(Shape):
    """Strictly."""


PI, INFINITY, MINUS_INFINITY = Pi(), Infinity(), MinusInfinity()
ALONG_INTEGERS, UPWARD, DOWNWARD = AlongIntegers(), Upward(), Downward()
