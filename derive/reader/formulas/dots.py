"""The general term of `u₁ + … + uₙ`, inferred from both ends and checked on every term shown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import isqrt
from typing import TYPE_CHECKING

from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.arithmetic import difference, folded, linear, shifted
from derive.reader.formulas.nodes import Node, Nodes, split
from derive.reader.formulas.numbers import integer
from derive.terms import (
    BOOL,
    INFINITY,
    ONE,
    REAL,
    TWO,
    Add,
    App,
    Div,
    Lam,
    Mul,
    Num,
    Product,
    Series,
    Sub,
    Sum,
    Sym,
    Term,
    for_each,
    for_some,
    fresh,
    lam,
    substitute,
)

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

_UNCLEAR = "the terms that the dots stand for are not clear"


@dataclass(frozen=True)
class Run:
    """`body` for `index` from `low` to `high`. It covers so many terms before and after the dots."""

    index: Sym
    low: Term
    high: Term
    body: Term
    before: int = 1
    after: int = 1

    def at(self, value: Term) -> Term:
        return substitute(self.body, {self.index: value})


def fold(
    parser: "Parser", operands: list[Term | None], signs: list[Node], multiplying: bool = False
) -> tuple[list[Term], list[Node]]:
    """Replace dots, which are None, and the terms around them by one term."""
    terms = [operand for operand in operands if operand is not None]
    if len(terms) == len(operands):
        return terms, signs
    at = next(at for at, operand in enumerate(operands) if operand is None)
    sign = signs[at - 1]
    same = [multiplying or other.text == sign.text for other in signs]
    start, stop = at - 1, at + 1
    while start and same[start - 1]:
        start -= 1
    while stop < len(operands) and operands[stop] is not None and same[stop - 1]:
        stop += 1
    start += (
        not multiplying
        and start > 0
        and signs[start - 1].text in ("-", r"\setminus") != sign.text
        and sign.text != "-"
    )
    before = [term for term in operands[start:at] if term is not None]
    after = [term for term in operands[at + 1 : stop] if term is not None]
    if sign.text == "-" and before:
        before = before[1:]
    if not after and at + 1 < len(operands):
        raise sign.error(_UNCLEAR)
    run = infer(before, after, sign)
    if not after:
        parser.doubt("trailing dots are taken to go on for ever")
    first, last = at - run.before, at + run.after
    joined = [*operands[:first], _joined(run, sign, multiplying), *operands[last + 1 :]]
    return fold(parser, joined, [*signs[:first], *signs[last:]], multiplying)


def _joined(run: Run, sign: Node, multiplying: bool) -> Term:
    if run.body.sort == BOOL and (multiplying or sign.text in (r"\cap", v.AND)):
        return for_each(run.index, run.low, run.high, run.body)
    if run.body.sort == BOOL and sign.text in (r"\cup", v.OR):
        return for_some(run.index, run.low, run.high, run.body)
    function = lam(run.index, run.body)
    if run.body.sort == REAL and not multiplying and sign.text in ("+", "-"):
        return (
            Series(run.low, function) if run.high == INFINITY else Sum(run.low, run.high, function)
        )
    if run.body.sort == REAL and multiplying and run.high != INFINITY:
        return Product(run.low, run.high, function)
    raise sign.error(_UNCLEAR)


def around(nodes: Nodes) -> tuple[list[Nodes], list[Nodes]]:
    """The items of a list before and after its dots. The commas beside the dots may be missing."""
    first, *rest = split(nodes, (v.DOTS,))
    after = [piece for part in rest for piece in split(part) if piece]
    endless = len(rest) > 1 and not any(split(rest[-1]))
    return [piece for piece in split(first) if piece], [] if endless else after


def listed(parser: "Parser", nodes: Nodes, near: Node, events: bool = False) -> Run:
    """A list with dots, all of which is one run."""
    dotted, parser.dotted = parser.dotted, True
    try:
        before, after = ([parser.read(n, near, events) for n in side] for side in around(nodes))
    finally:
        parser.dotted = dotted
    run = infer(before, [] if after == [INFINITY] else after, near)
    if run.before != len(before) or run.after < len(after) - (after == [INFINITY]):
        raise near.error(_UNCLEAR)
    return run


def infer(before: Sequence[Term], after: Sequence[Term], near: Node) -> Run:
    if not before or any(term.sort not in (REAL, BOOL) for term in (*before, *after)):
        raise near.error(_UNCLEAR)
    names = {symbol.name for term in (*before, *after) for symbol in term.symbols}
    index = fresh(next((name for name in "ijk" if name not in names), "i"), [*before, *after])
    guesses = _between(before[-1], after[0], index) if after else _onward(before, index)
    runs = [_extended(run, step, before, after) for run, step in guesses]
    run = max(runs, key=lambda run: run.before + run.after, default=None)
    if run is None:
        raise near.error(_UNCLEAR)
    # A term of the same shape that the pattern misses shows that the pattern is wrong.
    if run.before < len(before) and _alike(before[-run.before - 1], before[-run.before]):
        raise near.error(_UNCLEAR)
    return run


def _alike(first: Term, second: Term) -> bool:
    pairs = _differences(first, second)
    return bool(pairs) and all(not a.symbols and not b.symbols for a, b in pairs)


def _extended(run: Run, step: int, before: Sequence[Term], after: Sequence[Term]) -> Run:
    """Take in the neighbours that the pattern explains. `run` goes from left to right by `step`."""
    start, stop, taken, trailing = run.low, run.high, 1, min(len(after), 1)
    while taken < len(before) and _is(run, shifted(start, -step), before[-taken - 1]):
        start, taken = shifted(start, -step), taken + 1
    while trailing < len(after) and _is(run, shifted(stop, step), after[trailing]):
        stop, trailing = shifted(stop, step), trailing + 1
    low, high = (start, stop) if step > 0 else (stop, start)
    return Run(run.index, low, high, run.body, taken, trailing)


def _is(run: Run, value: Term, term: Term) -> bool:
    return folded(run.at(value)) == folded(term)


def _between(first: Term, last: Term, index: Sym) -> Iterator[tuple[Run, int]]:
    """Patterns from `first` to `last`, the likeliest first."""
    general = _generalised(_unfolded(first, last), _unfolded(last, first), index)
    scaled = any(abs(value) != 1 for atom, value in linear(last).items() if atom != ONE)
    if general is not None and not (general.body == index and scaled):
        yield from _directed(general)
    fixed = first.symbols
    for symbol in sorted(last.symbols - fixed, key=lambda symbol: symbol.name):
        if symbol.signature == REAL:
            run = Run(index, ONE, symbol, substitute(last, {symbol: index}))
            start = next((Num(k) for k in (1, 0, 2, 3, 4, 5) if _is(run, Num(k), first)), None)
            if start is not None:
                yield Run(index, start, symbol, run.body), 1
    if general is not None and general.body == index and scaled:
        yield from _directed(general)


def _directed(run: Run) -> Iterator[tuple[Run, int]]:
    span = linear(run.high - run.low)
    slopes = [value for atom, value in span.items() if atom != ONE] or list(span.values())
    if any(value > 0 for value in slopes):
        yield run, 1
    if any(value < 0 for value in slopes):
        yield run, -1


def _unfolded(term: Term, like: Term) -> Term:
    """1/3 as a quotient again, where it is compared with one."""
    fractional = isinstance(like, Div) or (isinstance(like, Num) and like.value.denominator > 1)
    if isinstance(term, Num) and fractional and term.text is None:
        return Div(Num(term.value.numerator), Num(term.value.denominator))
    return term


def _onward(before: Sequence[Term], index: Sym) -> Iterator[tuple[Run, int]]:
    """Patterns for trailing dots. Bare numbers must show theirs three times."""
    last = before[-1]
    if len(before) == 1:
        if isinstance(last, App) and last.args and integer(last.args[0]) is not None:
            yield Run(index, last.args[0], INFINITY, last.rebuild([index, *last.args[1:]])), 1
        return
    first, last = _unfolded(before[-2], last), _unfolded(last, before[-2])
    general = _generalised(first, last, index)
    if (
        general is None
        or (a := integer(general.low)) is None
        or (b := integer(general.high)) is None
    ):
        return
    if b == a + 1:
        yield Run(index, general.high, INFINITY, general.body), 1
    guesses: list[tuple[int, Term]] = []
    if b > 0 and isqrt(b) ** 2 == b:
        guesses.append((isqrt(b), index**TWO))
    if a > 0 and b % a == 0 and b > a:
        guesses += [(k, Num(b // a) ** index) for k in range(1, 9) if (b // a) ** k == b]
    if b > a + 1:
        guesses.append((b // (b - a), shifted(Num(b - a) * index, b % (b - a))))
    for position, value in guesses:
        run = Run(index, Num(position), INFINITY, general.at(value))
        if _extended(run, 1, before, ()).before >= 3:
            yield run, 1


def _differences(first: Term, last: Term) -> list[tuple[Term, Term]]:
    if first == last:
        return []
    if not _same_head(first, last):
        return [(first, last)]
    pairs = zip(first.args, last.args, strict=True)
    return [pair for a, b in pairs for pair in _differences(a, b)]


def _same_head(first: Term, last: Term) -> bool:
    if type(first) is not type(last) or first.label != last.label or not first.args:
        return False
    # n − 1 against m − 2 is one index against another, not two changes.
    return not (
        isinstance(first, Add | Sub)
        and all(map(_is_plain, (*first.args, *last.args)))
        and first.args[0] != last.args[0]
        and first.args[1] != last.args[1]
    )


def _is_plain(term: Term) -> bool:
    return isinstance(term, Sym | Num)


def _generalised(first: Term, last: Term, index: Sym) -> Run | None:
    """The term that is `first` at one index and `last` at another, if there is one."""
    pairs = _differences(first, last)
    if not pairs or not all(_is_index(term) for pair in pairs for term in pair):
        return None
    low, high = pairs[0]
    forms: dict[tuple[Term, Term], Term] = {}
    for a, b in pairs:
        if (shift := difference(a, low)) is not None and shift == difference(b, high):
            forms[a, b] = shifted(index, shift)
        elif difference(a + low, b + high) == 0:
            forms[a, b] = folded(a + low) - index
        else:
            return None

    def build(a: Term, b: Term) -> Term:
        if a == b or (a, b) in forms:
            return forms.get((a, b), a)
        return a.rebuild([build(x, y) for x, y in zip(a.args, b.args, strict=True)])

    return Run(index, low, high, build(first, last))


def _is_index(term: Term) -> bool:
    if term.sort != REAL or term.loose or isinstance(term, Lam):
        return False
    coefficients: dict[Term, Fraction] = linear(term)
    whole = all(value.denominator == 1 for value in coefficients.values())
    return whole and all(
        not isinstance(atom, Div)
        and not (isinstance(atom, Mul) and atom.size > 3)
        and (not atom.args or atom.size <= 3)
        for atom in coefficients
    )
