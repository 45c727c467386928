"""Indicators of events and of sets, in their many styles."""

from typing import TYPE_CHECKING

from derive.reader.formulas import calls, events, sets
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.nodes import Node, Nodes, has, mentions, only, walk
from derive.reader.formulas.spelling import declaration, is_atomic
from derive.terms import Indicator, Term

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser


def names_set(parser: "Parser", nodes: Nodes) -> bool:
    """Whether these nodes, under a bare I or 1, are an event or an interval."""
    if len(nodes) != 1:
        product = bool(nodes) and all(node.text in ("A", "B") for node in nodes)
        return product or has(nodes, events.EVENT_SIGNS)
    node = nodes[0]
    if node.kind == "group":
        return _is_interval(nodes) or has(node.items, events.EVENT_SIGNS)
    entry = declaration(parser, node)
    return node.text in ("A", "B") if entry is None else entry.kind in ("event", "set")


def is_indicator(parser: "Parser", number: Node, ahead: int) -> bool:
    """Whether this is the plain 1 of 1_A or 1{X > a}. Its bracket is `ahead` of the cursor."""
    if number.text != "1":
        return False
    following = parser.peek(ahead)
    stated = (
        following is not None and following.text in v.BRACKETS and has(following.items, v.RELATIONS)
    )
    return stated or number.sub is not None


def _is_interval(nodes: Nodes) -> bool:
    group = only(nodes, "group")
    return group is not None and has(group.items, (",", ";")) and not has(group.items, v.RELATIONS)


def indicator(parser: "Parser", node: Node) -> Term:
    following = parser.peek()
    if node.sub is None:
        if following is None or following.text not in v.BRACKETS:
            raise node.unsupported("identity matrices, and indicators without an event,")
        parser.at += 1
        return _raised(parser, events.event(parser, following.items, following), node, following)
    if following is None or following.text != "(":
        return _raised(parser, events.event(parser, node.sub, node), node)
    stated = any(item.text in v.RELATIONS for item in walk(node.sub))
    point = following.items
    repeated = is_atomic(point) and following.bare and mentions(node.sub, (point[0].text,))
    if calls.is_outcome(parser, point) or (stated and repeated):
        return _raised(parser, events.event(parser, node.sub, node), node, parser.take())
    entry = declaration(parser, node.sub[0])
    if (
        stated
        or (entry and entry.kind == "event")
        or not (is_atomic(point) or _is_interval(node.sub))
    ):
        return _raised(parser, events.event(parser, node.sub, node), node)
    member = sets.membership(parser, node.sub, node)(parser.number(point, following))
    return _raised(parser, member, node, parser.take())


def _raised(parser: "Parser", event: Term, node: Node, brackets: Node | None = None) -> Term:
    term = parser.power(Indicator(event), node.sup, node)
    return term if brackets is None else parser.scripted(term, brackets)
