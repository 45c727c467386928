"""Terms in floating point, at many points at once. The results only steer search.

A value is nan where it is undefined or has overflowed, and carries a running estimate of its
rounding error, so that cancellation is not taken for a counterexample.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from derive import terms
from derive.terms import Bound, Lam, Term

Array: TypeAlias = NDArray[Any]
Columns: TypeAlias = Mapping[Term, Array]
Estimate: TypeAlias = tuple[Array, Array]  # a value and its error

TIE = 1e-100  # the size of a margin that is within rounding error
ROUNDING = 2.0**-50
_EXACT: Any = np.float64(0)


class NotNumeric(Exception):
    """A subterm has no column and cannot be computed."""


def unknowns(formulas: Iterable[Term]) -> list[Term]:
    """The symbols and the largest real subterms that are not elementary, in order of appearance."""
    found: dict[Term, None] = {}
    pending = list(formulas)[::-1]
    while pending:
        term = pending.pop()
        if type(term) in _ELEMENTARY:
            pending.extend(reversed(term.args))
        elif term.sort == terms.REAL:
            found[term] = None
    return list(found)


def is_numeric(term: Term) -> bool:
    """Whether columns for its `unknowns` are enough to evaluate a term or formula."""
    if type(term) in _ELEMENTARY:
        return all(map(is_numeric, term.args))
    return term.sort in (terms.REAL, terms.END)


class Floats:
    """Evaluates at `size` points. Any closed real subterm may have a column.

    Each binder adds a leading axis. A sum of more than `longest` terms is nan.
    """

    def __init__(self, columns: Columns, size: int, longest: int = 64) -> None:
        self.size, self.longest = size, longest
        self.bound: list[Array] = []
        self.known: dict[Term, Estimate] = {}
        for atom, column in columns.items():
            self.assign(atom, column)

    def assign(self, atom: Term, column: Array) -> None:
        """Give a column to an atom that has not been evaluated yet."""
        self.known[atom] = column, ROUNDING * np.abs(column)

    def values(self, term: Term) -> Array:
        with np.errstate(all="ignore"):
            return self._filled(self.estimate(term)[0])

    def margins(self, formula: Term) -> Array:
        """In [−1, 1]: positive where true, negative where false, ±TIE where too close to tell."""
        with np.errstate(all="ignore"):
            return self._filled(self.margin(formula))

    def holds(self, formula: Term) -> Array:
        """Where the formula is defined and true, up to rounding."""
        return self.margins(formula) > 0

    def fails(self, formula: Term) -> Array:
        """Where the formula is defined, and false by more than rounding explains."""
        return self.margins(formula) < -TIE

    def _filled(self, array: Array) -> Array:
        return array if np.ndim(array) and len(array) == self.size else np.full(self.size, array)

    def other_estimate(self, term: Term) -> Estimate:
        raise NotNumeric(repr(term))

    def other_margin(self, formula: Term) -> Array:
        raise NotNumeric(repr(formula))

    def estimate(self, term: Term) -> Estimate:
        if not term.loose and (known := self.known.get(term)):
            return known
        kind = type(term)
        if rule := _RULES.get(kind):
            value, error = rule(self, term)
        elif operation := _OPERATIONS.get(kind):
            value, error = operation(*self.estimate(term.args[0]), *self.estimate(term.args[1]))
        elif function := _FUNCTIONS.get(kind):
            operand, error = self.estimate(term.args[0])
            value = function[0](operand)
            error = error * np.abs(function[1](operand, value))
        else:
            value, error = self.other_estimate(term)
        result = value, error + ROUNDING * np.abs(value)
        if not term.loose:
            self.known[term] = result
        return result

    def margin(self, formula: Term) -> Array:
        rule = _MARGINS.get(type(formula))
        return rule(self, formula) if rule else self.other_margin(formula)

    def axis(self, nodes: Array) -> Array:
        """These nodes, along the axis of the next binder."""
        return nodes.reshape(-1, *[1] * (len(self.bound) + 1))

    def at(self, function: Lam, points: Array) -> Any:
        """The estimate or the margin of a binder's body, at points along its `axis`."""
        self.bound.append(points)
        try:
            body = function.body
            return self.margin(body) if body.sort == terms.BOOL else self.estimate(body)
        finally:
            self.bound.pop()

    def _span(self, low: Array, high: Array) -> tuple[Array, Array, Array]:
        """The integers from `low`, which of them are at most `high`, and nan if too many are."""
        count = high - low + 1
        short = count <= self.longest
        points = low + self.axis(np.arange(max(np.max(np.where(short, count, 0)), 1)))
        return points, points <= high, np.where(short, 0.0, np.nan)

    def _indexed(self, term: terms.Indexed) -> Estimate:
        low, high = _integral(self.estimate(term.low)[0]), _integral(self.estimate(term.high)[0])
        points, inside, spoiled = self._span(low, high)
        values, errors = self.at(term.function, points)
        operation, neutral = _FOLDS[type(term)]
        total = operation.reduce(np.where(inside, values, neutral)) + spoiled
        if isinstance(term, terms.Product):
            errors = np.where(values == 0, 0, errors * np.abs(total / values))
        if math.isinf(neutral):
            total = np.where(low <= high, total, np.nan)
        return total, np.where(inside, errors, 0).sum(axis=0)

    def _quantifier(self, formula: terms.Forall | terms.Exists) -> Array:
        universal, guard = isinstance(formula, terms.Forall), formula.predicate.body
        if universal:
            guard = guard.left if isinstance(guard, terms.Implies) else terms.TRUE
        while isinstance(guard, terms.And):
            guard = guard.left
        match guard:
            case terms.InRange(Bound(0), low, high) if high.sort == terms.REAL:
                anywhere = self.axis(np.zeros(1))
                first, last = (self.at(Lam(x, terms.REAL, ""), anywhere)[0] for x in (low, high))
                first, last = (x[0] if np.ndim(x) == anywhere.ndim else x for x in (first, last))
                points, inside, spoiled = self._span(np.ceil(first), last)
                margins = np.where(inside, self.at(formula.predicate, points), 2 * universal - 1)
                result: Array = (
                    margins.min(axis=0) if universal else margins.max(axis=0)
                ) + spoiled
                return result
        return self.other_margin(formula)

    def _product(self, term: terms.Mul) -> Estimate:
        (a, da), (b, db) = self.estimate(term.left), self.estimate(term.right)
        if isinstance(term.right, terms.Log | terms.LogBase) and not np.all(a):
            vanishes = (a == 0) & (self.estimate(term.right.operand)[0] == 0)
            b, db = np.where(vanishes, 0, b), np.where(vanishes, 0, db)
        return a * b, np.abs(a) * db + np.abs(b) * da

    def _power(self, term: terms.Pow) -> Estimate:
        (a, da), (b, db) = self.estimate(term.left), self.estimate(term.right)
        literal = terms.rational(term.right)
        if literal is not None and literal > 0:
            value = a**b
            if literal.denominator % 2 and literal.denominator > 1:
                value = np.abs(a) ** b * np.sign(a) ** (literal.numerator % 2)
            return value, np.where(a == 0, da**b, np.abs(b * value / a) * da)
        value = np.where(np.isnan(a + b) | ((a == 0) & (b < 0)), np.nan, a**b)
        spread = np.abs(b / a) * da + np.abs(np.log(np.abs(a))) * db
        return value, np.where(a == 0, 0, np.abs(value) * spread)

    def _choice(self, term: terms.Ite) -> Estimate:
        side = self.margin(term.condition)
        (a, da), (b, db) = self.estimate(term.then), self.estimate(term.otherwise)
        return np.where(side > 0, a, b) + 0 * side, np.where(side > 0, da, db)

    def _comparison(self, formula: terms.Relation) -> Array:
        (a, da), (b, db) = self.estimate(formula.left), self.estimate(formula.right)
        gap = b - a
        size = np.abs(gap)
        relative = gap / (np.abs(a) + np.abs(b))
        if isinstance(formula, terms.Eq):
            relative = -np.abs(relative)
        tie = -TIE if isinstance(formula, terms.Lt) else TIE
        return np.where(size > 4 * (da + db) + 1e-290, relative, np.where(size >= 0, tie, np.nan))

    def _within(self, formula: terms.InRange | terms.Between) -> Array:
        point, low, high = formula.args
        closed = isinstance(formula, terms.InRange)
        result = self.margin(terms.IsInt(point) if closed else terms.TRUE)
        for left, right in ((low, point), (point, high)):
            if left == terms.INFINITY or right == terms.MINUS_INFINITY:
                return self.margin(terms.FALSE)
            if left.sort == right.sort:
                result = np.minimum(result, self.margin(left <= right if closed else left < right))
        return result


def _either(left: Array, right: Array) -> Array:
    return np.where(left > 0, np.fmax(left, right), np.maximum(left, right))


def _integral(x: Array) -> Array:
    nearest = np.rint(x)
    return np.where(np.abs(x - nearest) < 1e-9, nearest, np.nan)


def _is_integer(x: Array) -> Array:
    margin: Array = np.where(np.isnan(_integral(x)), -1.0, 1.0) + 0 * x
    return margin


def _lifted(function: Callable[[float], float]) -> Callable[[Array], Array]:
    return np.vectorize(function, otypes=[float])


def _log_gamma(x: Array) -> Array:
    return _lifted(math.lgamma)(np.where((x > 0) & (x < 1e300), x, np.nan))


@cache
def _log_factorials() -> Array:
    return _log_gamma(np.arange(1.0, 4097))


def log_factorial(n: Array) -> Array:
    """Of whole numbers: from a table, and past it by Stirling's series."""
    small = (n >= 0) & (n < 4096)
    stirling = (n + 0.5) * np.log(n) - n + math.log(2 * math.pi) / 2 + 1 / (12 * n)
    value: Array = np.where(small, _log_factorials()[np.where(small, n, 0).astype(int)], stirling)
    return value


def _binomial(n: Array, _: Array, k: Array, __: Array) -> Estimate:
    n, k = _integral(n), _integral(k)
    whole = log_factorial(n)
    value = np.rint(np.exp(whole - log_factorial(k) - log_factorial(n - k)))
    value = np.where((k < 0) | (k > n), 0 * whole, value)
    return value, 4 * ROUNDING * whole * value


def _divide(a: Array, da: Array, b: Array, db: Array) -> Estimate:
    value = np.where(b == 0, np.nan, a / b)
    return value, (da + np.abs(value) * db) / np.abs(b)


def _constant(value: Any) -> Estimate:
    try:
        return np.float64(value), _EXACT  # type: ignore[return-value]
    except OverflowError:
        return _constant(math.inf if value > 0 else -math.inf)


def _erfc(x: Array) -> Array:
    return _lifted(math.erfc)(x)


# Each function, and a bound on its slope in terms of its operand and its value.
_FUNCTIONS: dict[type[Term], tuple[Callable[[Array], Array], Callable[[Array, Array], Any]]] = {
    terms.Neg: (np.negative, lambda x, y: 1),
    terms.Abs: (np.abs, lambda x, y: 1),
    terms.Exp: (np.exp, lambda x, y: y),
    terms.Log: (lambda x: np.log(np.where(x > 0, x, np.nan)), lambda x, y: 1 / x),
    terms.Floor: (lambda x: np.floor(x + ROUNDING * np.abs(x)), lambda x, y: 0),
    terms.Ceil: (lambda x: np.ceil(x - ROUNDING * np.abs(x)), lambda x, y: 0),
    terms.Sin: (np.sin, lambda x, y: 1),
    terms.Cos: (np.cos, lambda x, y: 1),
    terms.Tan: (np.tan, lambda x, y: 1 + y * y),
    terms.Arcsin: (np.arcsin, lambda x, y: (1 + ROUNDING - x * x) ** -0.5),
    terms.Arccos: (np.arccos, lambda x, y: (1 + ROUNDING - x * x) ** -0.5),
    terms.Arctan: (np.arctan, lambda x, y: 1 / (1 + x * x)),
    terms.Sinh: (np.sinh, lambda x, y: 1 + np.abs(y)),
    terms.Cosh: (np.cosh, lambda x, y: y),
    terms.Tanh: (np.tanh, lambda x, y: 1 - y * y),
    terms.Erfc: (_erfc, lambda x, y: 2 * np.exp(-x * x)),
    terms.NormalCdf: (lambda x: _erfc(-x / math.sqrt(2)) / 2, lambda x, y: np.exp(-x * x / 2)),
    terms.Gamma: (lambda x: np.exp(_log_gamma(x)), lambda x, y: y * (8 + 1 / x)),
    terms.Factorial: (lambda x: np.rint(np.exp(log_factorial(_integral(x)))), lambda x, y: 8 * y),
}
_OPERATIONS: dict[type[Term], Callable[[Array, Array, Array, Array], Estimate]] = {
    terms.Add: lambda a, da, b, db: (a + b, da + db),
    terms.Sub: lambda a, da, b, db: (a - b, da + db),
    terms.Div: _divide,
    terms.Min: lambda a, da, b, db: (np.minimum(a, b), np.where(a < b, da, db)),
    terms.Max: lambda a, da, b, db: (np.maximum(a, b), np.where(a > b, da, db)),
    terms.Binomial: _binomial,
}
_FOLDS: dict[type[Term], tuple[np.ufunc, float]] = {
    terms.Sum: (np.add, 0.0),
    terms.Product: (np.multiply, 1.0),
    terms.Maximum: (np.maximum, -math.inf),
    terms.Minimum: (np.minimum, math.inf),
}
_RULES: dict[type[Term], Callable[[Floats, Any], Estimate]] = {
    terms.Num: lambda _, term: _constant(term.value),
    terms.Pi: lambda _, __: _constant(math.pi),
    Bound: lambda self, term: (self.bound[-1 - term.index], _EXACT),
    terms.Mul: Floats._product,
    terms.Pow: Floats._power,
    terms.LogBase: lambda self, term: self.estimate(terms.Log(term.operand) / terms.Log(term.base)),
    terms.Ite: Floats._choice,
    terms.Indicator: lambda self, term: (np.heaviside(self.margin(term.condition), 0), _EXACT),
    **dict.fromkeys(_FOLDS, Floats._indexed),
}
_MARGINS: dict[type[Term], Callable[[Floats, Any], Array]] = {
    terms.Truth: lambda _, __: _EXACT + 1,
    terms.Falsity: lambda _, __: _EXACT - 1,
    terms.Not: lambda self, f: -self.margin(f.operand),
    terms.And: lambda self, f: -_either(-self.margin(f.left), -self.margin(f.right)),
    terms.Or: lambda self, f: _either(self.margin(f.left), self.margin(f.right)),
    terms.Implies: lambda self, f: _either(-self.margin(f.left), self.margin(f.right)),
    terms.Iff: lambda self, f: self.margin((f.left >> f.right) & (f.right >> f.left)),
    terms.IsInt: lambda self, f: _is_integer(self.estimate(f.operand)[0]),
    **dict.fromkeys((terms.Eq, terms.Le, terms.Lt), Floats._comparison),
    **dict.fromkeys((terms.InRange, terms.Between), Floats._within),
    **dict.fromkeys((terms.Forall, terms.Exists), Floats._quantifier),
}
_ELEMENTARY = frozenset([*_FUNCTIONS, *_OPERATIONS, *_RULES, *_MARGINS]).difference(
    _FOLDS, [Bound, terms.Forall, terms.Exists]
)
