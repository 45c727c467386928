"""The general term of `u₁ + … + uₙ`, inferred from both ends and checked on every term shown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product, takewhile
from typing import TYPE_CHECKING

from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.arithmetic import difference, folded, linear, shifted
from derive.reader.formulas.nodes import Node, Nodes, split
from derive.reader.formulas.numbers import integer
from derive.reader.formulas.results import FormulaError
from derive.terms import (
    BOOL,
    INFINITY,
    ONE,
    REAL,
    Add,
    App,
    Div,
    Factorial,
    Num,
    Pow,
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

UNCLEAR = "the terms that the dots stand for are not clear"
_MAX_SHOWN = 12  # the last position at which trailing dots may start


@dataclass(frozen=True)
class Run:
    """`body` for `index` from `low` to `high`. It covers so many terms on each side of dots."""

    index: Sym
    low: Term
    high: Term
    body: Term
    before: int = 1
    after: int = 1
    rising: bool = True  # the index grows from left to right

    def at(self, value: Term) -> Term:
        return substitute(self.body, {self.index: value})


def fold(
    parser: "Parser", operands: list[Term | None], signs: list[Node], multiplying: bool = False
) -> tuple[list[Term], list[Node]]:
    """Replace dots, which are None, and the terms around them by one term."""
    at = next((at for at, operand in enumerate(operands) if operand is None), None)
    if at is None:
        return [operand for operand in operands if operand is not None], signs
    sign = signs[at - 1]
    # The sign in front of each operand. Only those with the sign of the dots can be in the run.
    fronts = ["+" if sign.text == "-" else sign.text, *(other.text for other in signs)]

    of_events = sign.text in (r"\cup", r"\cap") or parser.events
    sorted_as = parser.boolean if of_events else parser.real if sign.text in v.SIGNS else _kept

    def neighbours(places: range) -> list[Term]:
        alike = takewhile(lambda place: multiplying or fronts[place] == sign.text, places)
        shown = takewhile(lambda operand: operand is not None, (operands[i] for i in alike))
        return [sorted_as(operand, sign) for operand in shown if operand is not None]

    before, after = (
        neighbours(range(at - 1, -1, -1))[::-1],
        neighbours(range(at + 1, len(operands))),
    )
    if after and len(operands) == at + 3 and operands[-1] is None and len(before) > 1:
        # u₁ + u₂ + … + uₙ + … shows the general term of a series.
        run = replace(infer(before, after, sign), high=INFINITY)
        series = _joined(run, sign, multiplying)
        return fold(
            parser, [*operands[: at - run.before], series], signs[: at - run.before], multiplying
        )
    if not after and at + 1 < len(operands):
        raise sign.error(UNCLEAR)
    if not after:
        parser.doubt("trailing dots are taken to go on for ever")
    if before and after and before[-1] == after[0]:
        run = _repeated(parser, before, after, sign)
    elif not after and not multiplying and _alternates(fronts[1 : at + 1]):
        return _alternating(parser, operands[:at], signs)
    else:
        run = infer(before, after, sign)
    first, last = at - run.before, at + run.after
    joined = [*operands[:first], _joined(run, sign, multiplying), *operands[last + 1 :]]
    return fold(parser, joined, [*signs[:first], *signs[last:]], multiplying)


def _repeated(parser: "Parser", before: list[Term], after: list[Term], sign: Node) -> Run:
    """p + … + p has as many terms as its brace says, or else n."""
    count = next(
        (node.parts[0] for node in parser.dotted if node.text == v.DOTS and node.parts), None
    )
    if count is None:
        parser.rely_on("equal terms with dots between them are n in number")
        parser.doubt("the number of terms that the dots stand for is not given")
    term = after[0]
    high = parser.number(count or [replace(sign.stripped(), kind="letter", text="n")], sign)
    left, right = (len(list(takewhile(term.__eq__, side))) for side in (before[::-1], after))
    return Run(fresh("i", [term, high]), ONE, high, term, left, right)


def _alternates(signs: list[str]) -> bool:
    return len(signs) > 2 and set(signs[-3:]) == {"+", "-"} and signs[-3] == signs[-1]


def _alternating(
    parser: "Parser", operands: list[Term | None], signs: list[Node]
) -> tuple[list[Term], list[Node]]:
    """x − x²/2 + x³/3 − …, in which the first term that the pattern explains keeps its sign."""
    sign = signs[-1]
    fronts = ["+", *(other.text for other in signs)]
    start = max((at + 1 for at in range(len(signs)) if fronts[at] == fronts[at + 1]), default=0)
    terms = [parser.real(operand, sign) for operand in operands if operand is not None]
    run = infer(terms[start:], (), sign)
    first, low = len(terms) - run.before, integer(run.low)
    if low is None or run.before < 3:
        raise sign.error(UNCLEAR)
    power = shifted(run.index, (low + (fronts[first] == "-")) % 2)
    series = Series(run.low, lam(run.index, Num(-1) ** power * run.body))
    joining = [*signs[: first - 1], replace(sign, text="+")] if first else []
    return [*terms[:first], series], joining


def _kept(term: Term, node: Node) -> Term:
    return term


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
    raise sign.error(UNCLEAR)


def around(nodes: Nodes) -> tuple[list[Nodes], list[Nodes]]:
    """The items of a list before and after its dots. The commas beside the dots may be missing."""
    first, *rest = split(nodes, (v.DOTS,))
    after = [piece for part in rest for piece in split(part) if piece]
    endless = len(rest) > 1 and not any(split(rest[-1]))
    return [piece for piece in split(first) if piece], [] if endless else after


def terms(
    parser: "Parser", sides: Sequence[Sequence[Nodes]], near: Node, events: bool = False
) -> list[list[Term]]:
    """The items on each side of dots, among which x₁ is a member of a family."""
    shown = [node for side in sides for item in side for node in item]
    ending = [] if sides[-1] else [replace(near, kind="sign", text=v.DOTS)]
    dotted, parser.dotted = parser.dotted, [*shown, *ending]
    try:
        return [[parser.read(item, near, events) for item in side] for side in sides]
    finally:
        parser.dotted = dotted


def listed(parser: "Parser", nodes: Nodes, near: Node) -> Run:
    """A list with dots, all of which is one run."""
    parser.count(near, len(nodes) // 2)
    before, after = terms(parser, around(nodes), near)
    return whole_run(before, [] if after == [INFINITY] else after, near)


def whole_run(before: Sequence[Term], after: Sequence[Term], near: Node) -> Run:
    run = infer(before, after, near)
    if (run.before, run.after) != (len(before), len(after)):
        raise near.error(UNCLEAR)
    return run


def infer(before: Sequence[Term], after: Sequence[Term], near: Node) -> Run:
    if not before or any(term.sort not in (REAL, BOOL) for term in (*before, *after)):
        raise near.error(UNCLEAR)
    names = {symbol.name for term in (*before, *after) for symbol in term.symbols}
    index = fresh(next((name for name in "ijk" if name not in names), "i"), [*before, *after])
    guesses = (
        _between(before[-1], after[0], index)
        if after
        else sorted(_onward(before, index), key=lambda guess: guess[0].body.size)
    )
    runs = [_extended(run, step, before, after) for run, step in guesses]
    run = max(runs, key=lambda run: run.before + run.after, default=None)
    if run is None:
        raise near.error(UNCLEAR)
    # A term of the same shape that the pattern misses shows that the pattern is wrong.
    if run.before < len(before) and _alike(before[-run.before - 1], before[-run.before]):
        raise near.error(UNCLEAR)
    return run


def along_chain(before: Sequence[Term], after: Sequence[Term], near: Node) -> Run | None:
    """The pattern of a₁ ≤ … ≤ aₙ, or None where the two ends are not one term at two indices."""
    try:
        run = infer(before, after, near)
    except FormulaError:
        if after:
            return None
        raise
    indexed = (part for part in run.body.walk() if isinstance(part, App) and part.head.subscripts)
    return run if not after or any(run.index in part.symbols for part in indexed) else None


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
    return Run(run.index, low, high, run.body, taken, trailing, step > 0)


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
    """With 1/3 as a quotient again, and x as x¹, where the other term has that shape."""
    if isinstance(term, Num):
        fractional = isinstance(like, Div) or (isinstance(like, Num) and like.value.denominator > 1)
        if fractional and term.text is None and term != like:
            return Div(Num(term.value.numerator), Num(term.value.denominator))
    elif isinstance(like, Pow) and like.left == term:
        return term**ONE
    elif term != like and _same_head(term, like):
        return term.rebuild([_unfolded(a, b) for a, b in zip(term.args, like.args, strict=True)])
    return term


def _onward(before: Sequence[Term], index: Sym) -> Iterator[tuple[Run, int]]:
    """Patterns for trailing dots. One that does more than count must show three times."""
    last = before[-1]
    if len(before) == 1:
        if isinstance(last, App) and last.args and integer(last.args[0]) is not None:
            yield Run(index, last.args[0], INFINITY, last.rebuild([index, *last.args[1:]])), 1
        return
    first, last = _unfolded(before[-2], last), _unfolded(last, before[-2])
    pairs = _differences(first, last)
    values = [
        (a, b) for x, y in pairs if (a := integer(x)) is not None and (b := integer(y)) is not None
    ]
    if not pairs or len(values) < len(pairs):
        return
    counting = [b for a, b in values if b == a + 1]
    for position in counting[:1] or range(1, _MAX_SHOWN):
        forms = [_progression(a, b, position, index) for a, b in values]
        for choice in islice(product(*forms), _MAX_SHOWN):
            body = _rebuilt(first, last, dict(zip(pairs, choice, strict=True)))
            run = Run(index, Num(position), INFINITY, body)
            if len(counting) == len(values) or _extended(run, 1, before, ()).before > 2:
                yield run, 1


def _progression(a: int, b: int, position: int, index: Sym) -> list[Term]:
    """Terms in the index that are b at this position, and a just before it."""
    if b == a + 1:
        return [shifted(index, b - position)]
    forms = [index ** Num(power) for power in (2, 3, 4)] + [Factorial(index)]
    if b > a > 0 and b % a == 0:
        forms += [Num(b // a) ** shifted(index, shift) for shift in (0, -1, 1)]
    forms.append(shifted(Num(b - a) * index, b - (b - a) * position))

    def value(form: Term, at: int) -> int | None:
        return integer(folded(substitute(form, {index: Num(at)})))

    return [form for form in forms if (value(form, position - 1), value(form, position)) == (a, b)]


def _rebuilt(first: Term, last: Term, forms: dict[tuple[Term, Term], Term]) -> Term:
    """The common shape of two terms, with these forms where they differ."""
    if first == last or (first, last) in forms:
        return forms.get((first, last), first)
    pairs = zip(first.args, last.args, strict=True)
    return first.rebuild([_rebuilt(a, b, forms) for a, b in pairs])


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
    pairs = list(zip(first.args, last.args, strict=True))
    return not (
        isinstance(first, Add | Sub) and all(a != b and a.size == b.size == 1 for a, b in pairs)
    )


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
    return Run(index, low, high, _rebuilt(first, last, forms))


def _is_index(term: Term) -> bool:
    """Whether a term is simple enough to count with, as n + 1, 2n and 2ⁿ are."""
    if term.sort != REAL or term.loose:
        return False
    return all(
        coefficient.denominator == 1 and atom.size <= 3 and not isinstance(atom, Div)
        for atom, coefficient in linear(term).items()
    )
