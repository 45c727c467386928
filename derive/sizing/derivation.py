"""The steps between a bound and its formula, as claims for the checker to prove."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from math import inf

from derive import terms as t
from derive.errors import InputError
from derive.kernel.intervals import End, holds_on_box
from derive.sizing.algebra import factors
from derive.sizing.points import Point
from derive.sizing.results import Size
from derive.sizing.typed import DELTA
from derive.terms import Sym, Term
from derive.terms.names import class_name, in_order

_HAIR = Fraction(1, 2**40)


@dataclass(frozen=True)
class Derivation:
    """Under `hypotheses`, each of `lines` follows from those before. The first is the formula."""

    symbols: tuple[Sym, ...]
    hypotheses: tuple[Term, ...]
    lines: tuple[Term, ...]


def derivation(size: Size) -> Derivation:
    if size.bound is None or size.boundary is None:
        raise InputError("there is no formula to prove")
    if any(isinstance(part, t.App) for part in size.boundary.walk()):
        raise InputError(
            "--proof needs an elementary formula, with no Lambert W or normal quantile"
        )
    safe = _safe_point(size)
    relation = t.Lt if isinstance(size.bound, t.Lt) else t.Le
    steps = [_oriented(relation, *sides, safe) for sides in reversed(size.steps[1:])]
    formula = size.beyond(size.boundary)
    lines = dict.fromkeys([formula, *(step for step in steps if step is not None)])
    lines.pop(size.bound, None)
    symbols = tuple(in_order(size.bound.symbols))
    hypotheses = tuple(dict.fromkeys([*size.conditions, *signs(size, [*lines, size.bound])]))
    return Derivation(symbols, hypotheses, (formula, *list(lines)[1:], size.bound))


def signs(size: Size, terms: list[Term]) -> list[Term]:
    """What was taken from the sample to rearrange these terms, unless the conventions give it."""
    safe, box = _safe_point(size), {symbol: _range(symbol) for symbol in size.sample}
    found = dict.fromkeys(sign for term in terms for sign in _signs(term, size.symbol, safe))
    return [sign for sign in found if not holds_on_box(sign, box)]


def _safe_point(size: Size) -> Point:
    scale = 1 + _HAIR if size.above else 1 - _HAIR
    return Point({**size.sample, size.symbol: size.sample[size.symbol] * scale})


def _oriented(relation: type[t.Relation], left: Term, right: Term, safe: Point) -> Term | None:
    """An equation on the way, as the inequality that holds on the safe side."""
    sign = safe.sign(right - left)
    if not sign:
        return None
    return relation(left, right) if sign > 0 else relation(right, left, flipped=True)


def _range(symbol: Sym) -> tuple[End, End]:
    """Nearly the range that the conventions give. It only decides what is too plain to state."""
    return 1 if class_name(symbol) else _HAIR, 1 - _HAIR if symbol == DELTA else inf


def _signs(line: Term, x: Sym, safe: Point) -> Iterator[Term]:
    """Of the brackets and logarithms among its factors."""
    for part in line.walk():
        if part.loose or not isinstance(part, t.Mul | t.Div | t.Pow | t.Log):
            continue
        inner = [part.args[0]] if isinstance(part, t.Log | t.Pow) else factors(part)[1]
        for base in inner:
            is_bracket = isinstance(base, t.Add | t.Sub | t.Log)
            must_be = isinstance(part, t.Log) or x not in base.symbols
            if is_bracket and must_be and base.symbols and (sign := safe.sign(base)):
                left, right = _sides(base)
                if not left.symbols:
                    left, right, sign = right, left, -sign
                yield left > right if sign > 0 else left < right


def _sides(base: Term) -> tuple[Term, Term]:
    """Two terms that compare as `base` does with 0."""
    match base:
        case t.Sub(left, right):
            return left, right
        case t.Log(t.Div(top, bottom)):
            return top, bottom
        case t.Log(operand):
            return operand, t.ONE
    return base, t.ZERO
