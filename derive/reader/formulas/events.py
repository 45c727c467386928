"""Telling an event from a number by how it is written, and reading the content of P(…) or {…}."""

from dataclasses import replace
from typing import TYPE_CHECKING

from derive.reader.formulas import opaque
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.inference import base_letter, looks_random
from derive.reader.formulas.nodes import Node, Nodes, find, has, mentions, source, walk
from derive.reader.formulas.results import UnsupportedError
from derive.reader.formulas.spelling import declaration
from derive.terms import BOOL, Term

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

EVENT_SIGNS = v.STATEMENT_SIGNS | v.OF_SETS | {r"\neg"}
_EVENT_LETTERS = v.words("A B C E")
_NOT_EVENTS = v.words(r"\mathcal{F} \mathcal{G} \mathcal{H} \mathcal{B} \sigma")


def is_event(parser: "Parser", nodes: Nodes) -> bool:
    """Whether these nodes are an event, and not a variable or a σ-algebra."""
    if not nodes or has(nodes, EVENT_SIGNS) or has(nodes, ("text", "limsup", "liminf", "lim")):
        return bool(nodes)
    node = nodes[0]
    if node.text == r"\Omega":
        return True
    if node.kind != "letter":
        return is_event(parser, node.parts[0] if node.text == r"\bar" else node.items)
    plain = node.text.removeprefix(r"\bar{")[:-1] if node.text.startswith(r"\bar") else node.text
    for text in (node.text, plain):
        if (entry := declaration(parser, replace(node, text=text, primes=0))) is not None:
            lone = len(nodes) == 1 and (entry.value is None or entry.kind == "set")
            return entry.kind == "event" or (lone and base_letter(text) in _EVENT_LETTERS)
    small = base_letter(node.text).lstrip("\\")[:1].islower() and r"\mathrm" not in node.text
    return not (looks_random(node.text) or node.text in _NOT_EVENTS or small)


def is_named_event(parser: "Parser", nodes: Nodes) -> bool:
    """Whether an item before a comma is an event, as in P(A, X > 0), and not a subject."""
    if len(nodes) != 1 or nodes[0].kind != "letter":
        return has(nodes, v.OF_SETS) or (len(nodes) == 1 and has(nodes[0].items, v.LINKS))
    entry = declaration(parser, nodes[0])
    if entry is None:
        return parser.touched is not None and nodes[0].text in _EVENT_LETTERS
    return entry.kind == "event"


def starts_event(parser: "Parser", node: Node) -> bool:
    """Whether P without brackets is followed by its argument."""
    if node.kind != "letter":
        return node.text in (r"\bigcup", r"\bigcap", "lim", "limsup", "liminf")
    entry = declaration(parser, node)
    return node.text in ("A", "B") if entry is None else entry.kind == "event"


def event(parser: "Parser", nodes: Nodes, near: Node) -> Term:
    """An event that is out of scope, or partly in words, is opaque as a whole."""
    colon, saved = find(nodes, (":", v.MID)), (parser.outcome, parser.pointwise)
    parser.pointwise |= near.text == r"\{"
    if colon is not None and _names_outcome(nodes[:colon], nodes[colon + 1 :]):
        parser.outcome, nodes = nodes[0].text, nodes[colon + 1 :]
    try:
        united = bool(nodes) and nodes[0].text in v.OF_SETS and not has(nodes, v.STATEMENT_SIGNS)
        if united or not any(node.text == "text" and not _is_term(nodes, node) for node in nodes):
            return parser.formula(nodes, near)
    except UnsupportedError:
        pass
    finally:
        parser.outcome, parser.pointwise = saved
    return opaque.term(parser, nodes, sort=BOOL, random=True)


def operand(parser: "Parser", nodes: Nodes, near: Node) -> Term:
    """What a union or an intersection is of."""
    return event(parser, nodes, near) if has(nodes, ("text",)) else parser.event(nodes, near)


def _is_term(nodes: Nodes, words: Node) -> bool:
    """Whether these words are an operand, or name a mode of convergence."""
    at = nodes.index(words)
    before, after = nodes[at - 1 : at], nodes[at + 1 : at + 2]
    joined = v.OPERATIONS | v.LINKS | {",", "("}
    operand = all(node.text in joined for node in (*before, *after))
    return operand or (not after and has(nodes, v.ARROWS))


def _names_outcome(head: Nodes, body: Nodes) -> bool:
    """The head of {ω ∈ Ω : …}. Another letter is an outcome if it is never used as a number."""
    if not head or head[0].kind != "letter":
        return False
    if head[0].text == "S" and not has(head, (",",)):
        return True  # the sample
    if source(head[1:]) not in ("", r"\in\Omega"):
        return False
    if head[0].text == r"\omega" or len(head) > 1:
        return True
    calls = sum(node.text == "(" and source(node.items) == head[0].text for node in walk(body))
    uses = sum(
        mentions([node.stripped()], (head[0].text,)) for node in walk(body) if not node.items
    )
    return head[0].text in ("w", "s") and calls == uses
