"""Sums, products, unions, intersections, extrema and limits."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import TYPE_CHECKING

from derive.reader.formulas import domains, dots, integrals, opaque, sets, symbols
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.domains import Range
from derive.reader.formulas.inference import COUNT_LETTERS, INDEX_LETTERS
from derive.reader.formulas.nodes import (
    Node,
    Nodes,
    cut,
    find,
    has,
    mentions,
    only,
    source,
    split,
    walk,
)
from derive.terms import (
    ALONG_INTEGERS,
    DOWNWARD,
    INFINITY,
    MINUS_INFINITY,
    ONE,
    TRUE,
    UPWARD,
    ZERO,
    Above,
    Add,
    Below,
    Inf,
    Ite,
    Limit,
    Max,
    Maximum,
    MaxOver,
    Min,
    Minimum,
    MinOver,
    Mul,
    Near,
    Num,
    Product,
    Series,
    Sum,
    Sup,
    Sym,
    Term,
    conjunction,
    exists,
    for_each,
    for_some,
    forall,
    lam,
    substitute,
)

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

_EXTREMA = {"max": MaxOver, "min": MinOver, "sup": Sup, "inf": Inf}
_UNIONS = (r"\bigcup", r"\cup", v.OR)
_OF_EVENTS = (*_UNIONS, r"\bigcap", r"\cap", v.AND)
_BREAKS = v.SIGNS | v.SET_OPERATIONS


def binder(parser: "Parser", node: Node) -> Term:
    name = node.text
    if name == r"\int":
        return integrals.integral(parser, node)
    if name in _EXTREMA and node.sub is None and (term := _of_list(parser, node)) is not None:
        return term
    head = node.sub or _implicit_head(parser, node)
    if name in ("lim", "limsup", "liminf"):
        return _limit(parser, node, head)
    letters = domains.variables_of(parser, head, parser.nodes[parser.at :])
    body = _extent(parser, node, letters)
    if name.startswith("arg") or not _is_understood(parser, head, letters):
        return _opaque(parser, node, body)
    events = name in _OF_EVENTS
    ranges, term = domains.read(
        parser,
        head,
        node.sup,
        body,
        lambda: (parser.event if events else parser.number)(body, node),
        node,
        discrete=name in (r"\sum", r"\prod") or (events and not _is_continuous(head)),
        letters=letters,
    )
    if node.sub is None:
        parser.doubt(f"the index of {source([node])} is not given")
    for found in reversed(ranges):
        term = _bound(parser, node, found, term)
        if term is None:
            return _opaque(parser, node, body)
    return term


def _is_continuous(head: Nodes) -> bool:
    return bool(head) and head[0].text in (r"\epsilon", r"\delta", r"\lambda", r"\theta", "x")


def _opaque(parser: "Parser", node: Node, body: Nodes) -> Term:
    if node.text in _OF_EVENTS:
        return opaque.term(parser, [node, *body], sort="bool", random=True)
    bare = (
        not any(
            item.kind == "word" and item.text in (v.PROBABILITY, v.EXPECTATION) for item in body[:1]
        )
        or len(body) != 2
    )
    return opaque.term(parser, [node, *body], random=None if bare else False)


def _is_understood(parser: "Parser", head: Nodes, letters: list[Node]) -> bool:
    """Tuples, subsets and the outcomes of the sample space cannot be bound."""
    if not letters or has(head, ("text", r"\subseteq", r"\times", r"\sim")) or head[0].text == "(":
        return False
    if any(node.text.startswith((r"\mathbf", r"\vec", r"\mathcal", r"\omega")) for node in letters):
        return False
    sides, signs = cut(head, (r"\in",))
    return not any(
        side and symbols.marks(side[0])[1] and side[0].text[:7] != r"\mathbb" for side in sides[1:]
    ) and not any(source(side[0].sup or ()) in ("n", "d", "k", "m") for side in sides[1:] if side)


def _implicit_head(parser: "Parser", node: Node) -> Nodes:
    """The one index letter in the subscripts of what follows."""
    end = next(
        (at for at in range(parser.at + 1, len(parser.nodes)) if parser.nodes[at].text in v.SIGNS),
        None,
    )
    found = {
        index.text: index
        for item in walk(parser.nodes[parser.at : end])
        if item.kind == "letter"
        for index in item.sub or ()
        if index.text in INDEX_LETTERS and index.text not in parser.bound
    }
    if len(found) > 1 and node.text[:3] != "lim":
        found.pop("n", None)
    return list(found.values()) if len(found) == 1 else ()


def _rebinds(node: Node, names: list[str]) -> bool:
    binds = node.text in v.BINDERS or (node.text in v.SET_OPERATIONS and node.sub is not None)
    if not binds or node.text == r"\int":
        return False
    if node.sub is None:
        return node.text not in _EXTREMA
    sides = cut(node.sub, v.RELATIONS)[0]
    return any(item.text in names for side in (sides[1:-1] or sides[:1]) for item in side)


def _uses(nodes: Nodes, names: list[str]) -> bool:
    for node in nodes:
        if _rebinds(node, names):
            return False
        if node.kind == "letter" and node.text in names:
            return True
        inner = (node.items, node.sub or (), node.sup or (), *node.parts)
        if any(_uses(term, names) for part in inner if part for term in split(part, _BREAKS)):
            return True
    return False


def _extent(parser: "Parser", node: Node, letters: list[Node]) -> Nodes:
    """The operand: up to the next sign, and on through the later terms that use the index."""
    rest, names = parser.nodes[parser.at :], [letter.text for letter in letters]
    breaks = [
        at
        for at, item in enumerate(rest)
        if at
        and item.text in _BREAKS
        and item.sub is None
        and rest[at - 1].text not in v.OPERATIONS
        and rest[at - 1].text not in v.BINDERS
    ]
    ends = [*breaks, len(rest)]
    end = ends[0]
    for start, stop in zip(breaks, ends[1:], strict=True):
        if _uses(rest[start:stop], names):
            end = stop
    for at in range(1, end if end == ends[0] else 0):
        joined = rest[at - 1].text in v.OPERATIONS
        divided = rest[at - 1].text == "/" and not _uses(rest[at:end], names)
        if _rebinds(rest[at], names) or (divided and node.text != r"\prod"):
            end = at - joined
            break
    if node.text == r"\prod" or node.text in _EXTREMA:
        end = _without_constants(parser, rest[:end], names)
    parser.at += end
    return rest[:end]


def _without_constants(parser: "Parser", body: Nodes, names: list[str]) -> int:
    """A factor that is set apart, and lacks the index, may stand outside a product or a maximum."""
    for at in range(1, len(body)):
        apart = body[at].text in (*v.TIMES, "/") or body[at].gap >= v.THIN
        if apart and _uses(body[:at], names) and not _uses(body[at:], names):
            other = f"{source(body[at:])} is outside the product or extremum"
            return at if parser.choose(body[at], other) else len(body)
    return len(body)


def _bound(parser: "Parser", node: Node, found: Range, body: Term) -> Term | None:
    name, variable = node.text, found.variable
    values = domains.listed_values(found)
    if name in _OF_EVENTS:
        found = (
            _with_limits(parser, found, endless=True) if found.discrete and not values else found
        )
        guard = conjunction(found.conditions) if values else found.guard
        if name in _UNIONS:
            return exists(variable, body if guard == TRUE else guard & body)
        return forall(variable, body if guard == TRUE else guard >> body)
    if values:
        distinct = all(isinstance(value, Num) for value in values) and len(set(values)) == len(
            values
        )
        operation = {r"\sum": Add, r"\prod": Mul, "max": Max, "sup": Max}.get(name, Min)
        terms = [substitute(body, {variable: value}) for value in values]
        return reduce(operation, terms) if distinct or name in _EXTREMA else None
    if name in _EXTREMA:
        if found.discrete and not found.conditions and found.high is None:
            found = _with_limits(
                parser, found, endless=name in ("sup", "inf") or found.low is not None
            )
        if found.low is None or found.high is None or found.high == INFINITY or found.conditions:
            if found.guard == TRUE and not has(node.sub or (), v.RELATIONS):
                parser.doubt(f"the range of {variable.name} is not given, and is taken to be ℝ")
            return _EXTREMA[name](lam(variable, found.guard), lam(variable, body))
        return (Maximum if name in ("max", "sup") else Minimum)(
            found.low, found.high, lam(variable, body)
        )
    if found.low is None and found.high is None and variable.name not in INDEX_LETTERS:
        return _over_values(parser, node, found, body)
    if (
        any(
            symbol.result == "bool" and symbol.domain == ("real",)
            for c in found.conditions
            for symbol in c.symbols
        )
        and found.low is None
    ):
        return None
    found = _with_limits(parser, found, endless=parser.endless or found.low is not None)
    if found.conditions:
        body = Ite(conjunction(found.conditions), body, ZERO if name == r"\sum" else ONE)
    if found.high != INFINITY:
        return (Sum if name == r"\sum" else Product)(found.low, found.high, lam(variable, body))
    if name == r"\sum":
        return Series(found.low, lam(variable, body))
    with parser.binding("N") as last:
        return Limit(ALONG_INTEGERS, lam(last, Product(found.low, last, lam(variable, body))))


def _over_values(parser: "Parser", node: Node, found: Range, body: Term) -> Term | None:
    """Σₓ with no range is over a set that only the letter x names."""
    if any(symbol.result == "bool" for part in found.conditions for symbol in part.symbols):
        return None
    name = Node(
        "letter", rf"\mathcal{{I}}^{{{found.variable.name}}}", node.offset, node.first, node.last
    )
    owner = sets.named_class(parser, [name], finite=True)
    if owner is None:
        return None
    if found.conditions:
        body = Ite(conjunction(found.conditions), body, ZERO if node.text == r"\sum" else ONE)
    body = substitute(body, {found.variable: owner.enumerator(found.variable)})
    return (Sum if node.text == r"\sum" else Product)(ONE, owner.symbol, lam(found.variable, body))


def _with_limits(parser: "Parser", found: Range, endless: bool) -> Range:
    """Limits that the text gives nowhere: from 1, to ∞ or to an unknown count."""
    if found.low is not None and found.high is not None:
        return found
    if found.low is None:
        parser.doubt(f"the range of {found.variable.name} is not given")
        endless = parser.endless or (endless and found.variable.name == "n")
    high = found.high
    if high is None:
        high = INFINITY if endless else Sym(r"|\mathcal{I}|")
    if high != INFINITY and found.high is None:
        parser.rely_on("sums and unions without limits are over one finite set of indices")
    return replace(found, low=ONE if found.low is None else found.low, high=high)


def _of_list(parser: "Parser", node: Node) -> Term | None:
    """max(a, b), max{X₁, …, Xₙ} and sup{f(x) : x > 0}."""
    brackets = parser.peek()
    if brackets is None or brackets.kind != "group" or node.sup is not None:
        return None
    items, upper = brackets.items, node.text in ("max", "sup")
    if (colon := find(items, (":", v.MID))) is not None:
        parser.at += 1
        body, head = items[:colon], items[colon + 1 :]
        if has(body, v.RELATIONS) or (only(body, "letter") and body[0].bare):
            return parser.scripted(opaque.term(parser, [node, brackets.stripped()]), brackets)
        term = parser.number(
            [replace(node, sub=head), replace(brackets.stripped(), text="(", note=")", items=body)],
            node,
        )
        return parser.scripted(term, brackets)
    if not has(items, (",", ";")):
        return None
    parser.at += 1
    if has(items, (v.DOTS,)):
        run = dots.listed(parser, items, brackets)
        if run.high == INFINITY:
            raise node.error("write the supremum of a sequence with a subscript")
        term = (Maximum if upper else Minimum)(
            run.low, run.high, lam(run.index, parser.real(run.body, node))
        )
    else:
        pieces = split(items, (";",) if has(items, (";",)) else (",",))
        parser.counted(node, range(min(len(pieces), 200)))
        term = reduce(Max if upper else Min, [parser.number(piece, brackets) for piece in pieces])
    return parser.scripted(term, brackets)


def approach(parser: "Parser", head: Nodes, near: Node, body: Nodes) -> tuple[Node, Term]:
    """The variable of `x → a`, and how it moves."""
    sides, signs = cut(head, (*v.ARROWS, "="))
    letter = only(sides[0], "letter")
    if letter is None or len(signs) > 1 or not sides[-1]:
        raise near.error("the variable of the limit is not clear")
    if not signs:
        return letter, ALONG_INTEGERS
    target, last = list(sides[1]), sides[1][-1]
    side = {r"\uparrow": "-", r"\downarrow": "+"}.get(signs[0].text)
    mark = only(last.sup or last.sub, "sign")
    if mark is not None and mark.text in ("+", "-"):
        side, target[-1] = mark.text, last.stripped()
    elif last.text in ("+", "-") and len(target) > 1:
        side = target.pop().text
    point = parser.end(target, near)
    if point == MINUS_INFINITY:
        return letter, DOWNWARD
    if point != INFINITY:
        return letter, {"+": Above, "-": Below, None: Near}[side](point)
    entry = parser.declared(letter.text)
    indexes = any(
        node.sub and mentions(node.sub, (letter.text,))
        for node in walk(body)
        if node.kind == "letter"
    )
    named = (
        letter.text in COUNT_LETTERS and target[0].text != "+"
        if entry is None
        else entry.kind == "integer"
    )
    return letter, ALONG_INTEGERS if named or indexes or letter.text == "n" else UPWARD


def varying(
    parser: "Parser", letter: Node, way: Term, read: Callable[[], Term]
) -> tuple[Sym, Term]:
    """Read a term as a function of the variable of a limit."""
    kind = "integer" if way == ALONG_INTEGERS else "real"
    with parser.binding(symbols.label(letter), kind) as variable:
        body = parser.capture(variable, read())
    if variable not in body.symbols and body.symbols:
        raise letter.error("it is not known how the term depends on this variable")
    return variable, body


def _limit(parser: "Parser", node: Node, head: Nodes) -> Term:
    if not head:
        return _opaque(parser, node, _extent(parser, node, []))
    letter, way = approach(parser, head, node, parser.nodes[parser.at :])
    body = _extent(parser, node, [letter])
    events = parser.events
    if node.text != "lim" and not events:
        return _opaque(parser, node, body)
    if events and (node.text == "lim" or way != ALONG_INTEGERS):
        return opaque.term(parser, [node, *body], sort="bool", random=True)
    variable, term = varying(
        parser, letter, way, lambda: (parser.event if events else parser.number)(body, node)
    )
    return (
        often(parser, variable, term, node.text == "limsup")
        if events
        else Limit(way, lam(variable, term))
    )


def often(parser: "Parser", index: Sym, event: Term, infinitely: bool) -> Term:
    """Infinitely often, or from some point on."""
    start = Sym("m", serial=index.serial - 1)
    if infinitely:
        return for_each(start, ONE, INFINITY, for_some(index, start, INFINITY, event))
    return for_some(start, ONE, INFINITY, for_each(index, start, INFINITY, event))
