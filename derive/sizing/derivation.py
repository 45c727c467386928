"""The steps between a bound and its formula, as claims for the checker to prove."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from math import inf

from derive import terms as t
from derive.errors import InputError
from derive.kernel.intervals import End, holds_on_box
from derive.sizing.algebra import factors, mul, tidy
from derive.sizing.points import LAMBERT_LOWER, QUANTILE, Point
from derive.sizing.results import Size
from derive.sizing.typed import DELTA
from derive.terms import Sym, Term
from derive.terms.names import class_name, in_order, unused_name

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
    x, safe = size.symbol, _safe_point(size)
    relation = t.Lt if isinstance(size.bound, t.Lt) else t.Le
    oriented = (_oriented(relation, *sides, safe) for sides in reversed(size.steps[1:]))
    formula = size.beyond(size.boundary)
    steps = [step for step in oriented if step is not None and step not in (formula, size.bound)]
    lines = [formula, *dict.fromkeys(steps), size.bound]
    hypotheses = [*size.conditions, *signs(size, lines)]
    symbols = in_order(size.bound.symbols)
    # The checker knows no inverse function, so each becomes a number that solves its equation.
    inverses = dict.fromkeys(part for part in size.boundary.walk() if isinstance(part, t.App))
    for inverse in inverses:
        name = unused_name("z" if inverse.head == QUANTILE else "w", [s.name for s in symbols])
        symbols.append(w := Sym(name))
        argument = inverse.args[0]
        if inverse.head == QUANTILE:
            hypotheses += [
                t.eq(t.NormalCdf(w), argument),
                w > 0 if safe.sign(inverse) == 1 else w <= 0,
            ]
        else:
            branch = w <= -1 if inverse.head == LAMBERT_LOWER else w > -1
            hypotheses += [t.eq(w * t.Exp(w), argument), branch]
            lines = _by_tangent(lines, x, size.boundary, inverse, safe)
        lines = [t.replace(line, {inverse: w}) for line in lines]
        hypotheses = [t.replace(each, {inverse: w}) for each in hypotheses]
    return Derivation(tuple(symbols), tuple(dict.fromkeys(hypotheses)), tuple(lines))


def _by_tangent(lines: list[Term], x: Sym, boundary: Term, w: Term, safe: Point) -> list[Term]:
    """Before the first line with a logarithm of x: W's equation in logarithms, and a tangent."""
    for place, line in enumerate(lines):
        logs = [part for part in line.walk() if isinstance(part, t.Log) and x in part.symbols]
        if place and logs:
            sign, inner = safe.sign(w) or 1, logs[0].operand
            equation = t.eq(t.Log(mul(sign, w)) + w, t.Log(mul(sign, w.args[0])))
            touch = tidy(t.substitute(inner, {x: boundary}))
            meeting = t.substitute(t.eq(*line.args), {x: boundary})
            tangent = logs[0] <= t.Log(touch) + inner / touch - 1
            return [*lines[:place], equation, meeting, tangent, *lines[place:]]
    return lines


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
