"""Certified evaluation of terms and formulas at a point.

A result is returned only where the term is certainly defined. A truth value of None means defined
but undecided. Otherwise `Undefined` (certainly) or `Unknown` is raised.
"""

from collections.abc import Callable, Iterable
from typing import Any

from flint import ctx

from derive import terms
from derive.kernel import numbers
from derive.kernel.numbers import (
    FUNCTIONS,
    NIL,
    UNIT,
    Number,
    OutOfReach,
    Undefined,
    Unknown,
    negation,
    settle,
)
from derive.terms import And, Bound, Implies, InRange, Lam, Term

PRECISIONS = (64, 256, 2048, 16384)
WORK = 1_000_000  # nodes visited under binders, at up to 256 bits


def truth(formula: Term) -> bool | None:
    """Whether a closed formula is true. None unless it is certainly defined, and decided."""
    for precision in PRECISIONS:
        try:
            with ctx.workprec(precision):
                verdict = Evaluator(WORK * 256 // max(precision, 256)).truth(formula)
        except (Undefined, OutOfReach):
            return None
        except Unknown:
            continue
        if verdict is not None:
            return verdict
    return None


def value(term: Term, precision: int = 64) -> Number:
    """A closed term as an `fmpq`, or as an `arb` computed with `precision` bits."""
    with ctx.workprec(precision):
        return Evaluator().value(term)


def every(truths: Iterable[bool | None]) -> bool | None:
    """Conjunction. It takes all its parts, because each must be defined."""
    seen = set(truths)
    return False if False in seen else None if None in seen else True


def some(truths: Iterable[bool | None]) -> bool | None:
    return negation(every(map(negation, truths)))


class Evaluator:
    """Evaluates at the current precision of Arb.

    A subclass gives symbols and further nodes a meaning, in `other_value` and `other_truth`.
    """

    def __init__(self, work: int = WORK) -> None:
        self.work = work
        self.bound: list[Any] = []  # the values of the bound variables, innermost last

    def other_value(self, term: Term) -> Number:
        raise OutOfReach

    def other_truth(self, formula: Term) -> bool | None:
        raise OutOfReach

    def value(self, term: Term) -> Number:
        kind = type(term)
        try:
            if rule := _VALUES.get(kind):
                return settle(rule(self, term))
            if function := FUNCTIONS.get(kind):
                return settle(function(*[self.value(arg) for arg in term.args]))
            return settle(self.other_value(term))
        except Undefined as failure:
            if failure.term is None:
                failure.term, failure.bound = term, tuple(self.bound)
            raise

    def truth(self, formula: Term) -> bool | None:
        rule = _TRUTHS.get(type(formula))
        return rule(self, formula) if rule else self.other_truth(formula)

    def at(self, function: Lam, argument: Any) -> Any:
        """The value or the truth of a binder's body."""
        body = function.body
        self.spend(body.size)
        self.bound.append(argument)
        try:
            return self.truth(body) if body.sort == terms.BOOL else self.value(body)
        finally:
            self.bound.pop()

    def spend(self, work: int) -> None:
        self.work -= work
        if self.work < 0:
            raise OutOfReach

    def integers(self, low: int, high: int) -> list[Number]:
        if high - low > self.work:
            raise OutOfReach
        return [numbers.exact(index) for index in range(low, high + 1)]

    def candidates(self, guard: Term) -> list[Number]:
        """Finitely many values of the next bound variable, outside which `guard` is false."""
        while isinstance(guard, And):
            guard = guard.left
        if not isinstance(guard, InRange) or guard.index != Bound(0, terms.REAL):
            raise OutOfReach
        self.bound.append(None)  # an end that depends on the variable is out of reach
        try:
            low, high = self.value(guard.low), self.value(guard.high)
        finally:
            self.bound.pop()
        first, last = -settle(numbers.floor(-low)), settle(numbers.floor(high))
        return self.integers(numbers.integer(first), numbers.integer(last))

    def _variable(self, term: Bound) -> Number:
        if term.index >= len(self.bound) or self.bound[-1 - term.index] is None:
            raise OutOfReach
        return self.bound[-1 - term.index]

    def _product(self, term: terms.Mul) -> Number:
        factor, other = self.value(term.left), term.right
        if isinstance(other, terms.Log | terms.LogBase) and numbers.sign(factor) in (0, None):
            *base, operand = [self.value(arg) for arg in other.args]
            if numbers.sign(operand) == 0:  # 0·log 0 = 0, in any valid base
                numbers.require(numbers.equal(factor, NIL))
                return numbers.log_base(base[0], UNIT) if base else NIL
        return factor * self.value(other)

    def _power(self, term: terms.Pow) -> Number:
        base = self.value(term.left)
        literal = numbers.sign(base) != 1 and terms.rational(term.right) is not None
        return numbers.power(base, self.value(term.right), literal)

    def _choice(self, term: terms.Ite) -> Number:
        condition = self.truth(term.condition)
        if condition is not None:
            return self.value(term.then if condition else term.otherwise)
        try:
            return numbers.hull(self.value(term.then), self.value(term.otherwise))
        except Undefined:
            raise Unknown from None

    def _indexed(self, term: terms.Indexed) -> Number:
        low, high = numbers.integer(self.value(term.low)), numbers.integer(self.value(term.high))
        return fold(type(term), [self.at(term.function, i) for i in self.integers(low, high)])

    def _comparison(self, formula: terms.Relation) -> bool | None:
        left, right = self.value(formula.left), self.value(formula.right)
        if formula.left == formula.right:
            return not isinstance(formula, terms.Lt)
        return _COMPARISONS[type(formula)](left, right)

    def _within(self, formula: InRange | terms.Between) -> bool | None:
        point, low, high = formula.args
        here = self.value(point)
        compare = numbers.at_most if isinstance(formula, InRange) else numbers.less
        parts = [numbers.is_integer(here)] if isinstance(formula, InRange) else []
        if low != terms.MINUS_INFINITY:
            parts.append(low != terms.INFINITY and compare(self.value(low), here))
        if high != terms.INFINITY:
            parts.append(high != terms.MINUS_INFINITY and compare(here, self.value(high)))
        return every(parts)

    def _guarded(self, formula: terms.Connective) -> bool | None:
        """∧, ∨ and →, whose right side need be defined only where the left does not decide."""
        left, decisive = self.truth(formula.left), not isinstance(formula, And)
        if isinstance(formula, Implies):
            left = negation(left)
        if left is not None:
            return decisive if left == decisive else self.truth(formula.right)
        try:
            return decisive if self.truth(formula.right) == decisive else None
        except Undefined:
            raise Unknown from None

    def _equivalence(self, formula: terms.Iff) -> bool | None:
        left, right = self.truth(formula.left), self.truth(formula.right)
        return None if left is None or right is None else left == right

    def _quantifier(self, formula: terms.Forall | terms.Exists) -> bool | None:
        universal, body = isinstance(formula, terms.Forall), formula.predicate.body
        if universal and not isinstance(body, Implies):
            return self.other_truth(formula)
        try:
            points = self.candidates(body.args[0] if universal else body)
        except OutOfReach:
            return self.other_truth(formula)
        return (every if universal else some)(self.at(formula.predicate, x) for x in points)


def fold(operation: type[Term], values: list[Number]) -> Number:
    """The `Sum`, `Product`, `Maximum` or `Minimum` of these values."""
    step, total = _FOLDS[operation]
    if total is None:
        numbers.require(bool(values))
        total = values[0]
    for number in values:
        total = settle(FUNCTIONS[step](total, number))
    return total


def indicator(truth: bool | None) -> Number:
    return numbers.hull(NIL, UNIT) if truth is None else UNIT if truth else NIL


_FOLDS: dict[type[Term], tuple[type[Term], Number]] = {
    terms.Sum: (terms.Add, NIL),
    terms.Product: (terms.Mul, UNIT),
    terms.Maximum: (terms.Max, None),
    terms.Minimum: (terms.Min, None),
}
_COMPARISONS: dict[type[Term], Callable[[Number, Number], bool | None]] = {
    terms.Eq: numbers.equal,
    terms.Le: numbers.at_most,
    terms.Lt: numbers.less,
}
_VALUES: dict[type[Term], Callable[[Evaluator, Any], Number]] = {
    terms.Num: lambda _, term: numbers.exact(term.value),
    Bound: Evaluator._variable,
    terms.Mul: Evaluator._product,
    terms.Pow: Evaluator._power,
    terms.Ite: Evaluator._choice,
    terms.Indicator: lambda self, term: indicator(self.truth(term.condition)),
    **dict.fromkeys(_FOLDS, Evaluator._indexed),
}
_TRUTHS: dict[type[Term], Callable[[Evaluator, Any], bool | None]] = {
    terms.Truth: lambda _, __: True,
    terms.Falsity: lambda _, __: False,
    terms.Not: lambda self, formula: negation(self.truth(formula.operand)),
    terms.IsInt: lambda self, formula: numbers.is_integer(self.value(formula.operand)),
    terms.Iff: Evaluator._equivalence,
    **dict.fromkeys(_COMPARISONS, Evaluator._comparison),
    **dict.fromkeys((InRange, terms.Between), Evaluator._within),
    **dict.fromkeys((And, terms.Or, Implies), Evaluator._guarded),
    **dict.fromkeys((terms.Forall, terms.Exists), Evaluator._quantifier),
}
