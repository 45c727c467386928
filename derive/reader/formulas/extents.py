"""How far the operand of a sum, a product, an extremum or a limit reaches."""

from collections.abc import Collection
from itertools import pairwise
from typing import TYPE_CHECKING

from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.inference import INDEX_LETTERS
from derive.reader.formulas.nodes import Node, Nodes, cut, has, source, split, walk
from derive.reader.formulas.spelling import plain_letter

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

EXTREMA = v.words("max min sup inf")
_BREAKS = v.SIGNS | v.SET_OPERATIONS


def is_binder(node: Node) -> bool:
    return node.text in v.BINDERS or (node.text in v.SET_OPERATIONS and node.sub is not None)


def _binds(node: Node, names: Collection[str]) -> bool:
    if node.text == r"\Sigma" and node.bare:
        return True
    if not is_binder(node) or node.text == r"\int":
        return False
    if node.sub is None:
        return node.text not in EXTREMA
    sides = cut(split(node.sub, (":", ";"))[0], v.RELATIONS)[0]
    chained = len(sides) > 2 and all(item.text != "," for item in node.sub)
    return any(
        item.text in names or (item.kind == "group" and has(item.items, names))
        for side in (sides[1:-1] if chained else sides[:1])
        for item in side
    )


def _integrates(nodes: Nodes, names: Collection[str]) -> bool:
    return any(d.text == "d" and letter.text in names for d, letter in pairwise(nodes))


def uses(nodes: Nodes, names: Collection[str]) -> bool:
    """Whether one of these letters is free in a product."""
    for at, node in enumerate(nodes):
        if _binds(node, names) or (node.text == r"\int" and _integrates(nodes[at:], names)):
            return node.text == r"\int" and uses([*(node.sub or ()), *(node.sup or ())], names)
        if node.text == "[" and node.sub and node.sub[0].text in names and has(node.sub, ("=",)):
            continue  # evaluated at x = a
        if node.kind == "letter" and node.text in names:
            return True
        inner = (node.items, node.sub, node.sup, *node.parts)
        if any(uses(term, names) for part in inner if part for term in split(part, _BREAKS)):
            return True
    return False


def _breaks(nodes: Nodes) -> list[int]:
    """Where the terms of a sum end."""
    ends = [
        at
        for at, node in enumerate(nodes)
        if at and node.text in _BREAKS and node.sub is None and nodes[at - 1].text not in v.AWAITING
    ]
    return [*ends, len(nodes)]


def take_operand(parser: "Parser", binder: Node, names: Collection[str]) -> Nodes:
    """Up to the next sign, and on through the later terms that use the index."""
    rest = parser.nodes[parser.at :]
    ends = _breaks(rest)
    end = ends[0]
    for start, stop in pairwise(ends):
        if uses(rest[start:stop], names):
            end = stop
        elif any(_binds(node, names) for node in rest[start:stop]):
            break
    if end == ends[0]:
        end = _end_of_product(parser, binder, rest[:end], names)
    parser.at += end
    return rest[:end]


def _end_of_product(parser: "Parser", binder: Node, body: Nodes, names: Collection[str]) -> int:
    """Σ aᵢ Σ bᵢ is two sums. A last factor without the index may be outside a product."""
    for at in range(1, len(body)):
        node = body[at]
        if _binds(node, names):
            return at - (body[at - 1].text in v.OPERATIONS)
        apart = node.text in v.TIMES or node.text == "/" or node.gap >= v.THIN
        if not apart or uses(body[at:], names) or not uses(body[:at], names):
            continue
        if node.text == "/" and binder.text == r"\sum":
            return at
        other = f"{source(body[at:])} is outside {source([binder.stripped()])}"
        if binder.text in (r"\prod", *EXTREMA) and parser.choose(binder, other):
            return at
    return len(body)


def implicit_index(parser: "Parser", binder: Node) -> Nodes:
    """For a binder with no subscript: the one index letter in the subscripts of what follows."""
    rest = parser.nodes[parser.at :]
    operand = list(walk(rest[: _breaks(rest)[0]]))
    values = [
        node.items[-1] for node in operand if [item.text for item in node.items[-2:-1]] == ["="]
    ]
    if (
        binder.text == r"\sum"
        and values
        and plain_letter(values[:1])
        and values[0].bare
        and values[0].text not in parser.bound
    ):
        return values[:1]  # Σ x P(X = x)
    found = {
        index.text: index
        for node in operand
        if node.kind == "letter"
        for index in node.sub or ()
        if index.text in INDEX_LETTERS and index.text not in parser.bound
    }
    if len(found) > 1 and not binder.text.startswith("lim"):
        found.pop("n", None)
    return list(found.values()) if len(found) == 1 else ()
