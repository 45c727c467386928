"""A model of the kernel's logic in floats, which shares no code with the kernel or the refuter.

The sample space is the unit square, where a variable can lack a mean. Outside its domain a function
is `junk`. Quantifiers, limits and integrals are sampled, so examples need room to spare.
"""

import math
import operator
from functools import reduce
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import special, stats

from derive import terms as t


class Square(NamedTuple):
    """All sample points at once."""

    u: np.ndarray
    v: np.ndarray


def midpoints(count):
    return (np.arange(count) + 0.5) / count


COARSE, FINE = (Square(midpoints(n)[:, None], midpoints(n)[None, :]) for n in (64, 256))
EVERY, SOME = np.arange(-32, 33) / 8, np.arange(-8, 9) / 2
LEVELS = (-0.5, 0.3, 0.7, 1.5, 2.5)
SAMPLED = (t.Expect, t.Integral, t.Series)
TOTAL = {
    t.Add: operator.add,
    t.Sub: operator.sub,
    t.Mul: operator.mul,
    t.Neg: operator.neg,
    t.Abs: abs,
    t.Exp: np.exp,
    t.Indicator: lambda holds: np.where(holds, 1.0, 0.0),
    t.Infinity: lambda: np.inf,
    t.MinusInfinity: lambda: -np.inf,
    t.Lt: operator.lt,
    t.Not: np.logical_not,
    t.And: np.logical_and,
    t.Or: np.logical_or,
    t.Implies: lambda left, right: np.logical_or(np.logical_not(left), right),
    t.IsInt: lambda x: x % 1 == 0,
    t.InRange: lambda x, low, high: x % 1 == 0 and low <= x <= high,
    t.Between: lambda x, low, high: np.logical_and(low < x, x < high),
    # An approach is a few points far along it.
    t.AlongIntegers: lambda: np.array([1000.0, 1001.0]),
    t.Upward: lambda: np.array([1000.0, 1000.5]),
    t.Downward: lambda: np.array([-1000.0, -1000.5]),
    t.Above: lambda point: point + np.array([1e-6]),
    t.Below: lambda point: point - np.array([1e-6]),
    t.Near: lambda point: point + np.array([1e-6, -1e-6]),
    # A law is its distribution function.
    t.GeometricLaw: lambda chance: lambda x: stats.geom.cdf(x, chance),
    t.PoissonLaw: lambda rate: lambda x: stats.poisson.cdf(x, rate),
    t.ExponentialLaw: lambda rate: lambda x: stats.expon.cdf(x * rate),
    t.NormalLaw: lambda mean, variance: lambda x: stats.norm.cdf(x, mean, variance**0.5),
    t.DensityLaw: lambda density: lambda x: integral(-10, x, density),
}
PARTIAL = {
    t.Pow: np.power,
    t.Factorial: lambda n: special.gamma(n + 1) if n % 1 == 0 else np.nan,
    t.Binomial: lambda n, k: special.comb(n, k) if n % 1 == k % 1 == 0 else np.nan,
}


def every(truths):
    return reduce(np.logical_and, truths, True)


def close(left, right, tolerance=0.01):
    return abs(left - right) <= tolerance * (1 + abs(right))


def on(square, variable):
    return variable(square) + 0 * square.u * square.v


def is_integrable(variable):
    return close(abs(on(COARSE, variable)).mean(), abs(on(FINE, variable)).mean(), 0.1)


def integral(low, high, function, count=4000):
    first, last = np.arctan(low), np.arctan(high)
    x = np.tan(first + (last - first) * midpoints(count))
    return (last - first) * np.mean(function(x) * (1 + x**2))


def has_integral(low, high, function):
    return close(*(integral(low, high, lambda x: abs(function(x)), n) for n in (1000, 4000)))


def integers(low, high):
    return np.arange(math.ceil(low), math.floor(high) + 1.0)


def are_independent(*variables):
    samples = [on(COARSE, variable) for variable in variables]
    for levels in product(LEVELS, repeat=len(samples)):
        events = [sample <= level for sample, level in zip(samples, levels, strict=True)]
        if not close(every(events).mean(), math.prod(event.mean() for event in events)):
            return False
    return True


def has_law(variable, law):
    return all(close(np.mean(on(FINE, variable) <= level), law(level)) for level in LEVELS)


def tends(points, function, value):
    return every(close(function(x), value) for x in points)


def is_summable(low, function):
    return close(sum(map(function, integers(low + 50, low + 100))), 0)


def is_continuous(low, high, function):
    x = np.linspace(low, high, 2001)
    return low > high or abs(np.diff(function(x) + 0 * x)).max() < 0.1


class Model:
    """`values` gives each symbol a number or a Python function, by its name."""

    def __init__(self, values, junk=17.0):
        self.values, self.junk = values, junk

    def holds(self, formula):
        with np.errstate(all="ignore"):
            return bool(self.value(formula, ()))

    def value(self, term, bound):
        match term:
            case t.Num(number):
                return np.float64(number)
            case t.Sym(name):
                return np.float64(self.values[name])
            case t.Bound(index):
                return bound[index]
            case t.Lam(body):
                return lambda argument: self.value(body, (argument, *bound))
        args = [self.value(arg, bound) for arg in term.args]
        if isinstance(term, t.App):
            return self.values[term.head.name](*args)
        if isinstance(term, t.Eq | t.Le):
            is_rough = any(isinstance(part, SAMPLED) for part in term.walk())
            same = close(*args, 0.03 if is_rough else 1e-9)
            return same if isinstance(term, t.Eq) else np.logical_or(same, args[0] < args[1])
        if type(term) in PARTIAL:
            return self._total(PARTIAL[type(term)](*args))
        return TOTAL[type(term)](*args) if type(term) in TOTAL else self._operator(term, *args)

    def _total(self, result):
        return np.where(np.isfinite(result), result, self.junk)[()]

    def _operator(self, *node):
        match node:
            case t.Div(), top, bottom:
                return top * self._total(np.divide(1, bottom))
            case t.Forall(), predicate:
                return every(map(predicate, EVERY))
            case t.Exists(), predicate:
                return any(map(predicate, SOME))
            case t.Sum(), low, high, function:
                return sum(map(function, integers(low, high)))
            case t.Product(), low, high, function:
                return math.prod(map(function, integers(low, high)))
            case (t.Maximum() | t.Minimum()) as kind, low, high, function:
                best = max if isinstance(kind, t.Maximum) else min
                return best(map(function, integers(low, high)), default=self.junk)
            case (t.Sup() | t.Inf()) as kind, inside, function:
                best = max if isinstance(kind, t.Sup) else min
                return best(map(function, filter(inside, EVERY)), default=self.junk)
            case t.Summable(), low, function:
                return is_summable(low, function)
            case t.Series(), low, function:
                total = sum(map(function, integers(low, low + 100)))
                return total if is_summable(low, function) else self.junk
            case t.Eventually(), points, predicate:
                return every(map(predicate, points))
            case t.Tends(), points, function, value:
                return tends(points, function, value)
            case t.Limit(), points, function:
                value = function(points[0])
                return value if tends(points, function, value) else self.junk
            case t.HasDerivative(), function, x, slope:
                return tends((1e-9, -1e-9), lambda h: (function(x + h) - function(x)) / h, slope)
            case t.ContinuousOn(), *args:
                return is_continuous(*args)
            case t.HasIntegral(), *args:
                return has_integral(*args)
            case t.Integral(), *args:
                return integral(*args) if has_integral(*args) else self.junk
        return self._probabilistic(*node)

    def _probabilistic(self, *node):
        match node:
            case t.AlmostSurely(), event:
                return np.all(event(FINE))
            case t.Integrable(), variable:
                return is_integrable(variable)
            case t.Expect(), variable:
                return on(FINE, variable).mean() if is_integrable(variable) else self.junk
            case t.CondExpect(), variable, given, square:
                if not is_integrable(variable):
                    return self.junk + square.v  # nor need it be a function of what is given
                sample = on(square, variable)
                _, groups = np.unique(on(square, given).ravel(), return_inverse=True)
                means = np.bincount(groups, sample.ravel()) / np.bincount(groups)
                return means[groups].reshape(sample.shape)
            case t.Independent(), *variables:
                return are_independent(*variables)
            case t.IndependentFamily(), low, high, family:
                return are_independent(*map(family, integers(low, high)))
            case t.HasLaw(), variable, law:
                return has_law(variable, law)
            case t.SameLaw(), first, second:
                return has_law(first, lambda level: np.mean(on(FINE, second) <= level))
        raise NotImplementedError(type(node[0]))
