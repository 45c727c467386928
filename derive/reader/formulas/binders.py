"""Sums, products, unions, intersections and extrema."""

from dataclasses import replace
from functools import partial, reduce
from typing import TYPE_CHECKING

from derive.reader.formulas import (
    domains,
    dots,
    events,
    extents,
    integrals,
    limits,
    masses,
    opaque,
    sets,
    symbols,
)
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.declarations import Declaration
from derive.reader.formulas.domains import Head
from derive.reader.formulas.extents import EXTREMA
from derive.reader.formulas.inference import INDEX_LETTERS
from derive.reader.formulas.nodes import (
    Node,
    Nodes,
    bracket,
    find,
    has,
    mentions,
    source,
    split,
    splits_at_semicolon,
)
from derive.reader.formulas.ranges import Range
from derive.reader.formulas.results import UnsupportedError
from derive.reader.formulas.spelling import plain_letter
from derive.terms import (
    ALONG_INTEGERS,
    BOOL,
    INFINITY,
    ONE,
    TRUE,
    ZERO,
    Add,
    App,
    Eq,
    Inf,
    InRange,
    Ite,
    Limit,
    Max,
    Maximum,
    MaxOver,
    Min,
    Minimum,
    MinOver,
    Mul,
    Num,
    Product,
    Series,
    Sum,
    Sup,
    Sym,
    Term,
    conjunction,
    exists,
    forall,
    implication,
    lam,
    substitute,
)

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

INDICES = r"\mathcal{I}"  # the set that a sum without limits is over
_OVER_REALS = {"max": MaxOver, "min": MinOver, "sup": Sup, "inf": Inf}
_UNIONS = (r"\bigcup", r"\cup", v.OR)
_OF_EVENTS = (*_UNIONS, r"\bigcap", r"\cap", v.AND)
_VALUES = v.words("x y z v")  # a sum over these is not over the integers, unless it says so
_CONTINUOUS = v.words(r"\epsilon \delta \lambda \theta x")


def binder(parser: "Parser", node: Node) -> Term:
    name = node.text
    if name == r"\int":
        return integrals.integral(parser, node)
    if name in EXTREMA and node.sub is None and (term := _of_list(parser, node)) is not None:
        return term
    if name == r"\sum" and node.bare and _binds_two(parser, parser.peek()):
        return binder(parser, parser.take())
    node = _with_index(parser, node)
    below = node.sub or extents.implicit_index(parser, node)
    if name.startswith("lim"):
        return limits.limit(parser, node, below)
    letters = domains.variables_of(parser, below, parser.nodes[parser.at :])
    body = extents.take_operand(parser, node, [letter.text for letter in letters])
    if name == r"\sum" and (mean := masses.as_expectation(parser, node, letters, body)) is not None:
        return mean
    if node.sub is None:
        parser.doubt(f"it is not said what {name} is over")
    try:
        if name.startswith("arg") or not letters:
            raise node.unsupported("ranges of this kind")
        of_events = name in _OF_EVENTS
        loose = _CONTINUOUS if of_events else () if has(below, (r"\in", "=")) else _VALUES
        discrete = name not in EXTREMA and letters[0].text not in loose
        head = Head(node, below, letters, node.sup, discrete)
        read = partial(events.operand, parser) if of_events else parser.number
        ranges, term = domains.read(parser, head, body, partial(read, body, node))
        for found in reversed(ranges):
            term = _bound(parser, node, found, term)
    except UnsupportedError:
        return unknown(parser, node, body)
    return term


def _binds_two(parser: "Parser", node: Node | None) -> bool:
    """Whether this is the second sign of ΣΣ, with both indices under it."""
    if node is None or node.text != r"\sum" or node.sub is None:
        return False
    return len(domains.variables_of(parser, node.sub, parser.nodes[parser.at + 1 :])) == 2


def _with_index(parser: "Parser", node: Node) -> Node:
    """The usual form of limits that are written as i = 1..n, from 1 to n, or "all x"."""
    below = node.sub or ()
    if node.sup and has(node.sup[1:2], ("=",)) and source(node.sup[:2]) == source(below[:2]):
        return replace(node, sup=node.sup[2:])
    ends = split(below, (":", v.DOTS))
    is_span = len(ends) == 2 and has(ends[0][1:2], ("=",)) and not has(below, (",",))
    if is_span and ends[1] and node.sup is None and not has(ends[1], v.RELATIONS):
        return replace(node, sub=ends[0], sup=ends[1])
    if len(below) > 1 and v.phrase_key(below[0].note) in ("all", "for all", "alle"):
        return replace(node, sub=below[1:])
    if not node.sup or not below or below[0].kind != "number" or has(below, v.RELATIONS):
        return node
    index = extents.implicit_index(parser, node)
    if not index or mentions(node.sup, (index[0].text,)):
        return node
    return replace(node, sub=[*index, replace(below[0].stripped(), kind="sign", text="="), *below])


def unknown(parser: "Parser", node: Node, body: Nodes) -> Term:
    """The binder and its operand as one opaque term."""
    if not body:
        raise node.error("nothing follows it")
    if node.text in _OF_EVENTS or parser.events:
        return opaque.term(parser, [node, *body], sort=BOOL, random=True)
    averaged = len(body) == 2 and body[0].text in (v.PROBABILITY, v.EXPECTATION)
    fixed = averaged and body[0].bare and not has(body[1].items, (v.MID,))
    fixed |= has((node.sub or ())[:1], (r"\omega",))
    return opaque.term(parser, [node, *body], random=False if fixed else None)


def _bound(parser: "Parser", node: Node, found: Range, body: Term) -> Term:
    if node.text in _OF_EVENTS:
        if found.discrete and not found.values:
            found = with_ends(parser, found, endless=_starts_tail(found.variable, body))
        return quantified(found, body, universal=node.text not in _UNIONS)
    if values := found.values:
        distinct = all(isinstance(x, Num) for x in values) and len(set(values)) == len(values)
        if not distinct and node.text not in EXTREMA:
            raise node.unsupported("sums over lists of symbols")
        operation = {r"\sum": Add, r"\prod": Mul, "max": Max, "sup": Max}.get(node.text, Min)
        return reduce(operation, [substitute(body, {found.variable: x}) for x in values])
    if node.text in EXTREMA:
        return _extremum(parser, node, found, body)
    return _accumulated(parser, node, found, body)


def _starts_tail(variable: Sym, body: Term) -> bool:
    """Whether an endless range starts at this variable, as that of n does in ⋂ₖ ⋃_{n ≥ k}."""
    ranges = (part for part in body.walk() if isinstance(part, InRange))
    return any(part.high == INFINITY and variable in part.low.symbols for part in ranges)


def quantified(found: Range, body: Term, universal: bool) -> Term:
    """A range is the outermost guard, apart from any further conditions."""
    guards = [found.guard]
    if found.low is not None and found.conditions:
        guards = [replace(found, conditions=()).guard, conjunction(found.conditions)]
    guards = [guard for guard in guards if guard != TRUE]
    if universal:
        return forall(found.variable, implication(guards, body))
    return exists(found.variable, conjunction([*guards, body]))


def _extremum(parser: "Parser", node: Node, found: Range, body: Term) -> Term:
    variable = found.variable
    if found.discrete and not found.conditions:
        found = with_ends(parser, found, endless=node.text in ("sup", "inf"))
    if found.low is None or found.high is None or found.high == INFINITY or found.conditions:
        if not has(node.sub or (), v.RELATIONS):
            parser.doubt(f"the range of {variable.name} is not given")
        return _OVER_REALS[node.text](lam(variable, found.guard), lam(variable, body))
    kind = Maximum if node.text in ("max", "sup") else Minimum
    return kind(found.low, found.high, lam(variable, body))


def _accumulated(parser: "Parser", node: Node, found: Range, body: Term) -> Term:
    """A sum or a product. Terms that fail the conditions of its range count as 0 or 1."""
    variable, summing = found.variable, node.text == r"\sum"
    if found.conditions:
        body = Ite(conjunction(found.conditions), body, ZERO if summing else ONE)
    if found.low is None and found.high is None:
        if tested := any(x.result == BOOL for part in found.conditions for x in part.symbols):
            parser.inference.learn("values", variable.name)
        if any(item.text == r"\mathbb{Z}" for item in node.sub or ()):
            raise node.unsupported("sums over all integers")
        if (owner := _unknown_values(parser, variable, body, tested)) is not None:
            body = substitute(body, {variable: owner.enumerator(variable)})
            found = replace(found, low=ONE, high=owner.symbol)
    (low, high), function = _ends(parser, found), lam(variable, body)
    if high != INFINITY:
        return (Sum if summing else Product)(low, high, function)
    if summing:
        return Series(low, function)
    with parser.binding("N") as last:
        return Limit(ALONG_INTEGERS, lam(last, Product(low, last, function)))


def _unknown_values(
    parser: "Parser", variable: Sym, body: Term, tested: bool
) -> Declaration | None:
    """The set of Σₓ, or of Σₖ where k is more than an index: its values need not be 1, 2, …."""
    name = variable.name
    if (
        name in INDEX_LETTERS
        and not tested
        and ("n" in parser.bound or name == "n" or parser.endless)
    ):
        return None
    limits = {end for part in body.walk() if isinstance(part, Sum) for end in (part.low, part.high)}
    plain = App | Eq | Sum
    operations = (x for x in body.walk() if not isinstance(x, plain) and x not in limits)
    if (
        name not in INDEX_LETTERS
        or body == variable
        or any(variable in part.args for part in operations)
    ):
        parser.inference.learn("values", name)
    if not parser.inference.has("values", name):
        return None
    return sets.unknown_class(parser, f"{INDICES}^{{{name}}}")


def _ends(parser: "Parser", found: Range, endless: bool = False) -> tuple[Term, Term]:
    """Limits that the text gives nowhere are 1, and ∞ or an unknown count."""
    if found.low is not None and found.high is None and found.follows and not parser.endless:
        parser.doubt(f"the range of {found.variable.name} is not given")
        return found.low, sets.unknown_class(parser, INDICES).symbol
    if found.low is not None:
        return found.low, INFINITY if found.high is None else found.high
    parser.rely_on("a missing lower limit is 1")
    parser.doubt(f"the range of {found.variable.name} is not given")
    if "n" in parser.bound and found.variable.name != "n":
        return ONE, parser.bound["n"].symbol
    if endless or parser.endless or found.variable.name == "n":
        return ONE, INFINITY
    return ONE, sets.unknown_class(parser, INDICES).symbol


def with_ends(parser: "Parser", found: Range, endless: bool = False) -> Range:
    low, high = _ends(parser, found, endless)
    return replace(found, low=low, high=high)


def _of_list(parser: "Parser", node: Node) -> Term | None:
    """max(a, b), max{X₁, …, Xₙ} and sup{f(x) : x > 0}."""
    brackets = parser.peek()
    if brackets is None or brackets.text not in v.BRACKETS or node.sup is not None:
        return None
    items, upper = brackets.items, node.text in ("max", "sup")
    if (colon := find(items, (":", v.MID))) is not None:
        term = _of_set(parser, node, brackets, items[:colon], items[colon + 1 :])
    elif has(items, (v.DOTS,)):
        run = dots.listed(parser, items, brackets)
        function = lam(run.index, parser.real(run.body, node))
        found = Range(run.index, True, run.low, run.high, ())
        term = _extremum(parser, replace(node, sub=None), found, function(run.index))
    elif has(items, (",", ";")):
        pieces = splits_at_semicolon(items)
        parser.count(brackets, len(pieces))
        term = reduce(Max if upper else Min, [parser.number(piece, brackets) for piece in pieces])
    else:
        return None
    return parser.scripted(term, parser.take())


def _of_set(parser: "Parser", node: Node, brackets: Node, body: Nodes, head: Nodes) -> Term:
    if has(body, v.RELATIONS) or (plain_letter(body) and body[0].bare) or len(split(body)) > 1:
        return opaque.term(parser, [node, brackets.stripped()])
    return parser.number([replace(node, sub=head), bracket(body, brackets)], node)


def optimal(parser: "Parser", point: Nodes, node: Node, body: Nodes) -> Term:
    """That `point` is in the argmin or the argmax."""
    parser.rely_on("x = argmin f says that x is a minimiser, of which there may be several")
    below = node.sub or ()
    head = Head(node, below, domains.variables_of(parser, below, body))
    ranges, term = domains.read(parser, head, body, partial(parser.number, body, node))
    if len(ranges) != 1:
        raise node.unsupported("minimisers in several variables")
    found = ranges[0]
    if found.discrete:
        found = with_ends(parser, found)
    best = parser.number(point, node)
    owner = sets.class_named_in(parser, below)
    owner = owner or symbols.class_of(parser, best)
    best = best if owner is None else sets.code_in(parser, best, owner, node)
    member, value = (substitute(part, {found.variable: best}) for part in (found.guard, term))
    better = value <= term if node.text == "argmin" else value >= term
    return conjunction(part for part in (member, quantified(found, better, True)) if part != TRUE)
