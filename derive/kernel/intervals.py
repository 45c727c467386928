"""Enclosures of terms on a box. Balls are poor on wide ranges, so Arb sees only end points."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from math import ceil, floor, inf
from typing import NamedTuple, TypeAlias

from flint import arb, ctx

from derive import terms
from derive.kernel import evaluate, numbers
from derive.kernel.numbers import FUNCTIONS, Number, Undefined, Unknown
from derive.terms import Sym, Term

End: TypeAlias = Fraction | float  # a float is ±inf, and is never attained
Box: TypeAlias = Mapping[Sym, tuple[End, End]]

PRECISION = 96
_BITS = 1024  # ends beyond 2^±BITS are rounded outward, so that they stay small
_ZERO, _ONE = Fraction(0), Fraction(1)


class Interval(NamedTuple):
    low: End
    high: End


def holds_on_box(formula: Term, box: Box, pieces: int = 1) -> bool:
    """True only if `formula` is defined and true on the whole closed box.

    The ends are rationals or ±math.inf. Up to `pieces` boxes are tried, by bisection.
    """
    pending = [_checked(box)]
    with ctx.workprec(PRECISION):
        for _ in range(pieces):
            piece = pending.pop()
            if not _holds(formula, piece):
                pending.extend(_halves(piece, formula))
            if not pending:
                return True
    return False


def enclosure(term: Term, box: Box) -> Interval | None:
    """Bounds on a term that is certainly defined on the whole box."""
    try:
        with ctx.workprec(PRECISION):
            return _enclose(term, _checked(box))
    except (Unknown, Undefined):
        return None


def _checked(box: Box) -> dict[Sym, Interval]:
    def end(given: End, infinite: float) -> End:
        if isinstance(given, float) and given != infinite:
            raise ValueError(f"{given} is not the end of a range")
        return given if isinstance(given, float) else Fraction(given)

    if any(low > high for low, high in box.values()):
        raise ValueError("the box is empty")
    return {x: Interval(end(low, -inf), end(high, inf)) for x, (low, high) in box.items()}


def _halves(box: dict[Sym, Interval], formula: Term) -> list[dict[Sym, Interval]]:
    """Boxes that cover `box`. The side to cut is the widest, with infinity brought near."""

    def squeezed(end: End) -> Fraction:
        return Fraction(1 if end > 0 else -1) if isinstance(end, float) else end / (8 + abs(end))

    sides = [x for x in box if x in formula.symbols]
    if not sides:
        return [box]
    side = max(sides, key=lambda x: squeezed(box[x].high) - squeezed(box[x].low))
    low, high = box[side]
    if low < 0 < high:
        cut: End = _ZERO
    elif high == inf or low == -inf:
        cut = 2 * low + 1 if high == inf else 2 * high - 1
    else:
        cut = (low + high) / 2
    return [{**box, side: Interval(low, cut)}, {**box, side: Interval(cut, high)}]


def _holds(formula: Term, box: dict[Sym, Interval]) -> bool:
    try:
        return _truth(formula, box) is True
    except (Unknown, Undefined):
        return False


def _truth(formula: Term, box: dict[Sym, Interval]) -> bool | None:
    """True or false on the whole box, or None. Every part must be defined on all of it."""
    match formula:
        case terms.Not(operand):
            return numbers.negation(_truth(operand, box))
        case terms.And(left, right):
            return evaluate.every([_truth(left, box), _truth(right, box)])
        case terms.Or(left, right):
            return evaluate.some([_truth(left, box), _truth(right, box)])
        case terms.Implies(left, right):
            return _truth(~left | right, box)
        case terms.Relation(left, right):
            low, high = _enclose(left - right, box)
            if isinstance(formula, terms.Eq):
                return True if low == high == 0 else False if low > 0 or high < 0 else None
            if isinstance(formula, terms.Lt):
                return True if high < 0 else False if low >= 0 else None
            return True if high <= 0 else False if low > 0 else None
    raise Unknown


def _enclose(term: Term, box: dict[Sym, Interval]) -> Interval:
    if not term.symbols:
        return _around(evaluate.Evaluator().value(term))
    if isinstance(term, Sym) and term in box:
        return box[term]
    match term:
        case terms.Ite(condition, then, otherwise):
            if (truth := _truth(condition, box)) is not None:
                return _enclose(then if truth else otherwise, box)
            return _hull(*_enclose(then, box), *_enclose(otherwise, box))
        case terms.Indicator(condition):
            return _enclose(terms.Ite(condition, terms.ONE, terms.ZERO), box)
        case terms.LogBase(base, operand):
            return _enclose(terms.Log(operand) / terms.Log(base), box)
        case terms.Pow(base, exponent):
            return _power(_enclose(base, box), exponent, box)
    if type(term) in _MONOTONE:
        return _monotone(type(term), _enclose(term.args[0], box))
    if type(term) in _OPERATIONS:
        return _OPERATIONS[type(term)](*[_enclose(arg, box) for arg in term.args])
    raise Unknown


def _around(number: Number) -> Interval:
    if numbers.is_exact(number):
        return _hull(numbers.fraction(number))
    return Interval(_outward(number.lower(), -1), _outward(number.upper(), 1))


def _outward(point: arb, direction: int) -> End:
    """An exact ball as an end, moved in `direction` if it is huge or tiny."""
    mantissa, exponent = map(int, point.man_exp())
    scale, sign = exponent + mantissa.bit_length(), 1 if mantissa > 0 else -1
    if scale > _BITS + 1:
        return direction * inf if sign == direction else Fraction(sign * 2**_BITS)
    if scale < -_BITS:
        return Fraction(sign, 2**_BITS) if sign == direction else _ZERO
    return mantissa * Fraction(2) ** exponent


def _hull(*ends: End) -> Interval:
    def short(end: End, side: int) -> End:
        if isinstance(end, float) or (abs(end.numerator) | end.denominator) < 4**_BITS:
            return end
        return _around(arb(numbers.exact(end)))[side]

    return Interval(short(min(ends), 0), short(max(ends), 1))


def _add(x: Interval, y: Interval) -> Interval:
    low = -inf if -inf in (x.low, y.low) else x.low + y.low
    return _hull(low, inf if inf in (x.high, y.high) else x.high + y.high)


def _negate(x: Interval) -> Interval:
    return Interval(-x.high, -x.low)


def _multiply(x: Interval, y: Interval) -> Interval:
    def product(a: End, b: End) -> End:
        if a == 0 or b == 0:
            return _ZERO
        if isinstance(a, float) or isinstance(b, float):
            return inf if (a > 0) == (b > 0) else -inf
        return a * b

    return _hull(*[product(a, b) for a in x for b in y])


def _invert(x: Interval) -> Interval:
    if x.low <= 0 <= x.high:
        raise Unknown
    return _hull(*[_ZERO if isinstance(end, float) else 1 / end for end in x])


def _absolute(x: Interval) -> Interval:
    return Interval(max(x.low, -x.high, _ZERO), max(-x.low, x.high))


def _at(function: Callable[[Number], Number], point: Fraction) -> Interval:
    return _around(numbers.settle(function(numbers.exact(point))))


def _monotone(kind: type[Term], x: Interval) -> Interval:
    """Each domain is an interval, so a function defined at both ends is defined between them."""
    if kind is terms.Cosh:
        x = _absolute(x)
    ends: list[End] = []
    for end, limit in zip(x, _MONOTONE[kind], strict=True):
        if not isinstance(end, float):
            ends.extend(_at(FUNCTIONS[kind], end))
        elif limit is None:
            raise Unknown
        else:
            ends.append(limit)
    return _hull(*ends)


def _power(base: Interval, exponent: Term, box: dict[Sym, Interval]) -> Interval:
    literal = terms.rational(exponent)
    if literal is None:
        logarithm = _multiply(_enclose(exponent, box), _monotone(terms.Log, base))
        return _monotone(terms.Exp, logarithm)
    if literal <= 0:
        return _invert(_power(base, terms.Num(-literal), box)) if literal else _hull(_ONE)
    if literal.denominator % 2 == 0 and base.low < 0:
        raise Unknown
    degree = numbers.exact(literal)
    ends: list[End] = []
    for end in base if literal.numerator % 2 else _absolute(base):
        finite = not isinstance(end, float)
        ends.extend(
            _at(lambda x: numbers.power(x, degree, True), Fraction(end)) if finite else [end]
        )
    return _hull(*ends)


def _half_turns(x: Interval, offset: Fraction) -> range:
    """Every k for which (k + offset)·π may lie in x."""
    low, high = _multiply(x, _invert(_around(arb.pi())))
    if isinstance(low, float) or isinstance(high, float) or high - low > 4:
        return range(2)
    return range(ceil(low - offset), floor(high - offset) + 1)


def _wave(kind: type[Term], x: Interval) -> Interval:
    """sin and cos are monotone between their peaks, where they are (−1)ᵏ."""
    turns = _half_turns(x, Fraction(kind is terms.Sin, 2))
    ends: list[End] = [-_ONE if k % 2 else _ONE for k in turns]
    if len(turns) < 2:
        ends.extend(bound for end in x for bound in _at(FUNCTIONS[kind], Fraction(end)))
    return _hull(*ends)


def _tangent(x: Interval) -> Interval:
    if _half_turns(x, Fraction(1, 2)):
        raise Unknown
    return _hull(*[bound for end in x for bound in _at(FUNCTIONS[terms.Tan], Fraction(end))])


# Bounds on the limits at −∞ and ∞, or None where the function is not defined there.
_MONOTONE: dict[type[Term], tuple[End | None, End | None]] = {
    terms.Exp: (_ZERO, inf),
    terms.Log: (None, inf),
    terms.Floor: (-inf, inf),
    terms.Ceil: (-inf, inf),
    terms.Sinh: (-inf, inf),
    terms.Cosh: (None, inf),
    terms.Tanh: (-_ONE, _ONE),
    terms.Arcsin: (None, None),
    terms.Arccos: (None, None),
    terms.Arctan: (Fraction(-355, 226), Fraction(355, 226)),
    terms.Erfc: (2 * _ONE, _ZERO),
    terms.NormalCdf: (_ZERO, _ONE),
}
_OPERATIONS: dict[type[Term], Callable[..., Interval]] = {
    terms.Neg: _negate,
    terms.Add: _add,
    terms.Sub: lambda x, y: _add(x, _negate(y)),
    terms.Mul: _multiply,
    terms.Div: lambda x, y: _multiply(x, _invert(y)),
    terms.Abs: _absolute,
    terms.Min: lambda x, y: Interval(min(x.low, y.low), min(x.high, y.high)),
    terms.Max: lambda x, y: Interval(max(x.low, y.low), max(x.high, y.high)),
    terms.Sin: lambda x: _wave(terms.Sin, x),
    terms.Cos: lambda x: _wave(terms.Cos, x),
    terms.Tan: _tangent,
}
