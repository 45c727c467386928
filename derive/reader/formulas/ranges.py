"""The range of a bound variable, from the conditions on it."""

from collections.abc import Callable
from dataclasses import dataclass

from derive.reader.formulas.arithmetic import linear, shifted
from derive.reader.formulas.inference import COUNT_LETTERS
from derive.terms import (
    INFINITY,
    TWO,
    Ceil,
    Eq,
    Floor,
    InRange,
    IsInt,
    Le,
    Lt,
    Mul,
    Num,
    Or,
    Pow,
    Sym,
    Term,
    conjunction,
    conjuncts,
)


@dataclass(frozen=True)
class Range:
    """A `discrete` variable is an integer, or the code of an element. Only it has ends."""

    variable: Sym
    discrete: bool
    low: Term | None
    high: Term | None
    conditions: tuple[Term, ...]
    follows: bool = False  # it starts after another variable of its binder, as j in i < j

    @property
    def guard(self) -> Term:
        high = INFINITY if self.high is None else self.high
        if self.low is not None:
            return conjunction([InRange(self.variable, self.low, high), *self.conditions])
        if not self.discrete or self.values:
            return conjunction(self.conditions)
        upper = [] if high == INFINITY else [self.variable <= high]
        return conjunction([IsInt(self.variable), *upper, *self.conditions])

    @property
    def values(self) -> list[Term]:
        """The values of a variable that ranges over a listed set, such as {−1, 1}."""
        if len(self.conditions) != 1 or self.low is not None or self.high is not None:
            return []
        values, pending = [], list(self.conditions)
        while pending:
            match pending.pop():
                case Or(left, right):
                    pending += [right, left]
                case Eq(left, value) if left == self.variable and left not in value.symbols:
                    values.append(value)
                case _:
                    return []
        return values


def is_whole(term: Term, counts: Callable[[Sym], bool]) -> bool:
    """Whether a term is an integer by its form, if `counts` says which symbols are."""
    for atom, coefficient in linear(term).items():
        if isinstance(atom, Sym):
            whole = counts(atom)
        elif isinstance(atom, Mul) or (isinstance(atom, Pow) and atom.right == TWO):
            whole = all(is_whole(arg, counts) for arg in atom.args)
        else:
            whole = isinstance(atom, Floor | Ceil | Num)
        if not whole or coefficient.denominator != 1:
            return False
    return True


def range_of(
    variable: Sym, discrete: bool, parts: list[Term], counts: Callable[[Sym], bool]
) -> Range:
    """The first bound on each side is an end, and the other parts are conditions."""
    if not discrete and not any(is_integral(variable, part) for part in parts):
        return Range(variable, False, None, None, tuple(parts))
    low = high = None
    rest = []
    for part in sorted(parts, key=lambda part: not isinstance(part, InRange)):
        below, above = _bounds(variable, part, counts)
        if (
            (below is None and above is None)
            or (below is not None and low is not None)
            or (above is not None and high not in (None, INFINITY))
        ):
            rest.append(part)
        else:
            low, high = low if below is None else below, high if above is None else above
    return Range(variable, True, low, high, tuple(p for p in rest if p != IsInt(variable)))


def is_integral(variable: Sym, part: Term) -> bool:
    return isinstance(part, InRange | IsInt) and part.args[0] == variable


def _bounds(
    variable: Sym, part: Term, counts: Callable[[Sym], bool]
) -> tuple[Term | None, Term | None]:
    """The least and the greatest integer that this part allows."""
    strict = isinstance(part, Lt)
    match part:
        case InRange(index, low, high) if index == variable:
            return low, high
        case Le(end, other) | Lt(end, other) if other == variable and other not in end.symbols:
            counting = not strict and isinstance(end, Sym) and end.name in COUNT_LETTERS
            is_kept = counting or is_whole(end, counts)
            whole = end if is_kept else Floor(end) if strict else Ceil(end)
            return shifted(whole, int(strict)), None
        case Le(other, end) | Lt(other, end) if other == variable and other not in end.symbols:
            whole = end if is_whole(end, counts) else Ceil(end) if strict else Floor(end)
            return None, shifted(whole, -int(strict))
    return None, None


def integer_range(variable: Sym, guard: Term) -> tuple[Term, Term, list[Term]] | None:
    """The ends of the integers that satisfy `guard`, and its other conjuncts."""
    found = range_of(variable, True, conjuncts(guard), lambda symbol: symbol.name in COUNT_LETTERS)
    if found.low is None:
        return None
    return found.low, INFINITY if found.high is None else found.high, list(found.conditions)
