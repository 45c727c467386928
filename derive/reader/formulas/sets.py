"""Sets of numbers, which occur only through membership and size."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from derive.reader.formulas import dots, numbers, opaque, symbols
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.arithmetic import shifted
from derive.reader.formulas.declarations import Declaration, Kind, Name, introduce
from derive.reader.formulas.inference import INDEX_LETTERS
from derive.reader.formulas.nodes import (
    Node,
    Nodes,
    bracket,
    cut,
    find,
    has,
    only,
    source,
    split,
    splits_at_semicolon,
    walk,
)
from derive.reader.formulas.spelling import declaration, exponent_of, label, plain_letter, spelling
from derive.terms import (
    BOOL,
    END,
    FALSE,
    INFINITY,
    MINUS_INFINITY,
    OMEGA,
    ONE,
    TRUE,
    ZERO,
    And,
    Eq,
    Indicator,
    InRange,
    IsInt,
    Lam,
    Not,
    Or,
    Sum,
    Term,
    conjunction,
    conjuncts,
    disjunction,
    exists,
    for_some,
    lam,
    substitute,
)

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

Membership = Callable[[Term], Term]
NUMBER_SETS = {
    f"{font}{{{letter}}}": letter for font in (r"\mathbb", r"\mathbf") for letter in "RNZ"
}
HYPOTHESES = r"\mathcal{H}"


def membership(parser: "Parser", nodes: Nodes, near: Node) -> Membership:
    if not nodes:
        raise near.error("a set is missing here")
    with parser.nested(near):
        pieces, signs = cut(nodes, () if has(nodes, (r"\pm",)) else (r"\cup", r"\setminus", "-"))
        if not signs:
            pieces, signs = cut(nodes, (r"\cap",))
        if not signs:
            return _single(parser, nodes)
        parser.count(near, len(signs))
        tests = [membership(parser, piece, nodes[0]) for piece in pieces]

    def contains(element: Term) -> Term:
        formula = tests[0](element)
        for sign, test in zip(signs, tests[1:], strict=True):
            other = test(element)
            if sign.text == r"\cup":
                formula = Or(formula, other)
            else:
                other = other if sign.text == r"\cap" else Not(other)
                formula = other if formula == TRUE else And(formula, other)
        return formula

    return contains


def _single(parser: "Parser", nodes: Nodes) -> Membership:
    node = nodes[0]
    if node.text == r"\emptyset" and len(nodes) == 1:
        return lambda _: FALSE
    if (around := _around(parser, nodes)) is not None:
        return around
    if len(nodes) > 1 or node.kind not in ("letter", "group"):
        if node.kind == "bad" or has(nodes, (",", ":", *v.LINKS)) or node.kind == "number":
            raise node.error("this is not understood as a set")
        return lambda element: opaque.term(parser, nodes, [element], BOOL)
    if node.text == r"\mathbb{C}":
        raise node.unsupported("complex numbers")
    if node.text in NUMBER_SETS:
        return _number_set(parser, node)
    if source(node.sup or ()) in ("c", "C", v.COMPLEMENT):
        inner = _single(parser, [replace(node, sup=None)])
        return lambda element: Not(inner(element))
    if exponent_of(node) is not None:
        raise node.unsupported("vectors and matrices")
    if node.kind == "letter":
        return _named(parser, node)
    if not node.bare:
        raise node.error("the meaning of its script is not known")
    if node.text == r"\{":
        return _braced(parser, node)
    return _interval(parser, node)


def _around(parser: "Parser", nodes: Nodes) -> Membership | None:
    """μ ± ε, [μ ± ε] and (1 ± ε)μ are the intervals between their two values."""
    inner = nodes[0].items if len(nodes) == 1 and nodes[0].text in ("(", "[") else nodes
    if not has(list(walk(inner)), (r"\pm",)) or nodes[0].text == r"\{" or has(inner, (",", ";")):
        return None
    low, high = (parser.number(with_sign(inner, sign), nodes[0]) for sign in "-+")
    if inner is not nodes and nodes[0].text == "(":
        return lambda element: (low < element) & (element < high)
    return lambda element: (low <= element) & (element <= high)


def with_sign(nodes: Nodes, sign: str) -> Nodes:
    """With this sign for ±."""
    return [
        replace(node, text=sign)
        if node.text == r"\pm"
        else replace(
            node, items=with_sign(node.items, sign), parts=[with_sign(x, sign) for x in node.parts]
        )
        for node in nodes
    ]


def tuple_of(nodes: Nodes) -> list[Node]:
    """The letters of (x, y) or {i, j}, or none."""
    group = only(nodes, "group")
    if group is None or group.text not in ("(", r"\{") or not group.bare:
        return []
    pieces = split(group.items)
    letters = [letter for letter in map(plain_letter, pieces) if letter is not None]
    return letters if len(letters) == len(pieces) > 1 else []


def _number_set(parser: "Parser", node: Node) -> Membership:
    letter = NUMBER_SETS[node.text]
    mark = source([*(node.sub or ()), *(node.sup or ())]).replace(" ", "")
    if letter == "N" and mark in ("", "0", "+", "*", "1", ">0", r"\ge0", r"\ge1"):
        if mark:
            low = ZERO if mark in ("0", r"\ge0") else ONE
        else:
            parser.rely_on("ℕ starts at 1")
            low = ZERO if parser.choose("naturals", "ℕ starts at 0") else ONE
        return lambda element: InRange(element, low, INFINITY)
    if letter == "Z" and mark in ("+", ">0", r"\ge0", r"\ge1"):
        return lambda element: InRange(element, ZERO if mark == r"\ge0" else ONE, INFINITY)
    tests: dict[str, Membership] = {
        "R": lambda _: TRUE,
        "Z": IsInt,
        "R*": lambda x: Not(Eq(x, ZERO)),
        "R+": lambda x: x >= ZERO,
        r"R\ge0": lambda x: x >= ZERO,
        "R0+": lambda x: x >= ZERO,
        "R-": lambda x: x <= ZERO,
        "R<0": lambda x: x < ZERO,
    } | {"R" + mark: lambda x: x > ZERO for mark in (">0", "++", "+*", "*+")}
    if letter + mark not in tests:
        raise node.unsupported("vectors and matrices")
    if mark == "+":
        parser.doubt("ℝ₊ may or may not contain 0")
    return tests[letter + mark]


def named_class(parser: "Parser", nodes: Nodes, finite: bool = False) -> Declaration | None:
    """The finite class that these nodes name. With `finite`, an undeclared name is one."""
    node = only(nodes, "letter")
    if node is None or node.text in (*NUMBER_SETS, r"\mathbb{C}") or exponent_of(node) is not None:
        return None
    name = spelling(parser, node)
    if (entry := parser.declared(name.key)) is not None or name.indices:
        return entry if entry is not None and entry.kind == "class" else None
    if finite:
        parser.inference.learn("class", name.key)
    earlier = parser.table.get(name.key)
    if not parser.inference.has("class", name.key) and not (earlier and earlier.kind == "class"):
        return None
    return unknown_class(parser, name.text)


def unknown_class(parser: "Parser", text: str) -> Declaration:
    if not parser.table.plain:
        parser.rely_on("a set that is summed over or counted is finite")
        parser.doubt(f"nothing is known of the set {text}")
    return _inferred(parser, text, "class")


def class_named_in(parser: "Parser", head: Nodes, finite: bool = False) -> Declaration | None:
    """The class after the ∈ of a range."""
    for piece in split(head, (",", ";", ":", v.AND, v.MID)):
        sides, signs = cut(piece, (r"\in",))
        if len(signs) == 1:
            return named_class(parser, sides[1], finite) or superclass(parser, sides[1])
    return None


def superclass(parser: "Parser", nodes: Nodes) -> Declaration | None:
    """The class 𝓗 of {h ∈ 𝓗 : …}, or of a name for such a set."""
    if len(nodes) != 1:
        return None
    if (entry := declaration(parser, nodes[0])) is not None:
        return entry.member_of if entry.kind == "set" else None
    colon = find(nodes[0].items, (":", v.MID)) if nodes[0].text == r"\{" else None
    return None if colon is None else class_named_in(parser, nodes[0].items[:colon])


def code_in(parser: "Parser", element: Term, owner: Declaration, near: Node) -> Term:
    if symbols.class_of(parser, element) != owner:
        raise near.error(f"its value is not known to be an element of {owner.key}")
    return element.args[0]


def _inferred(parser: "Parser", text: str, kind: Kind) -> Declaration:
    entry = introduce(Name(text), kind, random=False, arity=0, inferred=True)
    if parser.table.get(text) != entry:
        parser.inference.found[text] = entry
    return entry


def _named(parser: "Parser", node: Node) -> Membership:
    if (owner := named_class(parser, [node])) is not None:
        return _in_class(parser, owner, lambda _: TRUE)
    name = spelling(parser, node)
    entry = parser.declared(name.key)
    if entry is None and not name.indices:
        parser.doubt(f"nothing is known of the set {name.text}")
        entry = _inferred(parser, name.text, "set")
    if entry is None or entry.kind != "set" or entry.arity != 1:
        return lambda element: opaque.term(parser, [node], [element], BOOL)
    indices = [parser.number(index, node) for index in name.indices]
    predicate = entry.value if isinstance(entry.value, Lam) else entry.symbol
    outcomes = [OMEGA] * entry.random
    return _in_class(parser, entry.member_of, lambda x: predicate(*indices, x, *outcomes))


def _in_class(parser: "Parser", owner: Declaration | None, test: Membership) -> Membership:
    """Membership of the elements of a class whose codes pass the test."""
    if owner is None:
        return test

    def contains(element: Term) -> Term:
        if symbols.class_of(parser, element) == owner:
            return _within(owner, element.args[0], test)
        with parser.binding("k") as code:
            return exists(code, _within(owner, code, test) & Eq(element, owner.enumerator(code)))

    return contains


def _within(owner: Declaration, code: Term, test: Membership) -> Term:
    parts = dict.fromkeys([InRange(code, ONE, owner.symbol), *conjuncts(test(code))])
    return conjunction(parts)


def interval_ends(parser: "Parser", node: Node) -> tuple[Term, Term] | None:
    pieces = splits_at_semicolon(node.items)
    if node.kind != "group" or node.text not in ("(", "[", "]") or len(pieces) != 2:
        return None
    return parser.end(pieces[0], node), parser.end(pieces[1], node)


def _interval(parser: "Parser", node: Node) -> Membership:
    pieces = split(node.items, (",", ":", v.DOTS))
    if node.text == r"\llbracket" or (node.text == "[" and has(node.items, (":", v.DOTS))):
        low = parser.number(pieces[0], node) if len(pieces) > 1 else ONE
        high = parser.end(pieces[-1], node)
        if len([piece for piece in pieces if piece]) <= 2:
            return lambda element: InRange(element, low, high)
    if len(pieces) == 1 and node.text == "[" and not has(node.items, (";",)):
        count = parser.number(node.items, node)
        return lambda element: InRange(element, ONE, count)
    if len(pieces) == 1 and node.text in ("(", "{") and not has(node.items, (";",)):
        return membership(parser, node.items, node)
    if (ends := interval_ends(parser, node)) is None:
        raise node.error("this is not understood as a set")
    start, stop = ends
    if start == INFINITY or stop == MINUS_INFINITY:
        raise node.error("the ends of this interval are the wrong way round")

    def contains(element: Term) -> Term:
        bounds = []
        if start.sort != END:
            bounds.append(start <= element if node.text == "[" else start < element)
        if stop.sort != END:
            bounds.append(element <= stop if node.note == "]" else element < stop)
        return conjunction(bounds)

    return contains


def _braced(parser: "Parser", node: Node) -> Membership:
    colon = find(node.items, (":", v.MID))
    if colon is None:
        return listed(parser, node.items, node)
    head, condition = node.items[:colon], node.items[colon + 1 :]
    if not head or head[0].kind != "letter" or (head[1:] and head[1].text not in v.RELATIONS):
        return lambda element: opaque.term(parser, [node], [element], BOOL)
    owner = class_named_in(parser, head)
    with parser.binding(label(head[0]), "element" if owner else "real", owner) as variable:
        parts = [parser.formula(part, node) for part in (head, condition) if len(part) > 1]
    formula = conjunction(part for part in parts if part != TRUE)
    return _in_class(parser, owner, lambda element: substitute(formula, {variable: element}))


def listed(parser: "Parser", nodes: Nodes, near: Node) -> Membership:
    """1, 2, 3, or 1, …, n."""
    if has(nodes, (v.DOTS,)):
        run = dots.listed(parser, nodes, near)
        if run.body == run.index:
            return lambda element: InRange(element, run.low, run.high)
        return lambda element: for_some(run.index, run.low, run.high, Eq(element, run.body))
    items = _elements(parser, nodes, near)
    consecutive = all(shifted(first, 1) == second for first, second in pairwise(items))
    if len(items) > 2 and consecutive and numbers.integer(items[0]) is not None:
        return lambda element: InRange(element, items[0], items[-1])
    return lambda element: disjunction(Eq(element, item) for item in items)


def _elements(parser: "Parser", nodes: Nodes, near: Node) -> list[Term]:
    items: list[Term] = []
    parser.count(near, len(split(nodes)))
    for piece in splits_at_semicolon(nodes) if nodes else ():
        if piece and piece[0].text == r"\pm":
            positive = parser.number(piece[1:], piece[0])
            items += [numbers.negated(positive), positive]
        else:
            items.append(parser.number(piece, near))
    return items


def size(parser: "Parser", nodes: Nodes, bars: Node) -> Term | None:
    """|𝓗|, or None where the bars are an absolute value."""
    node = only(nodes, "letter")
    if node is not None and parser.table.plain and node.text == "H" and node.bare:
        node = replace(node, text=HYPOTHESES)
    if node is not None and (owner := named_class(parser, [node], r"\mathcal" in node.text)):
        return owner.symbol
    if (owner := superclass(parser, nodes)) is not None:
        contains = membership(parser, nodes, bars)
        with parser.binding("h") as code:
            _, *conditions = conjuncts(contains(owner.enumerator(code)))
            return Sum(ONE, owner.symbol, lam(code, Indicator(conjunction(conditions))))
    if (count := counted(parser, nodes, bars)) is not None:
        return count
    return opaque.term(parser, [bars.stripped()]) if _is_set(parser, nodes) else None


def counted(parser: "Parser", nodes: Nodes, near: Node) -> Term | None:
    """The size of {i ≤ n : Xᵢ > a} is a sum of indicators."""
    group = only(nodes, "group")
    colon = find(group.items, (":", v.MID)) if group and group.text == r"\{" else None
    if group is None or not colon or not group.bare:
        return None
    head, condition = group.items[:colon], group.items[colon + 1 :]
    if not has(head, INDEX_LETTERS) or not has(condition, v.RELATIONS):
        return None
    total = Node("sign", r"\sum", near.offset, near.first, near.last, sub=head)
    return parser.number([total, replace(bracket(condition, near), text="[", note="]")], near)


def _is_set(parser: "Parser", nodes: Nodes) -> bool:
    if len(nodes) != 1:
        return has(nodes, v.OF_SETS)
    node = nodes[0]
    if node.kind != "letter":
        return node.text == r"\{" and has(node.items, (",", ":", v.MID))
    entry = parser.lookup(spelling(parser, node).key)
    declared = entry is not None and entry.kind in ("set", "event", "unsupported")
    return declared or node.text.startswith((r"\mathcal", r"\Omega"))
