"""The spaces Lᵖ of random variables, and their norms."""

from itertools import pairwise
from typing import TYPE_CHECKING

from derive.reader.formulas import probability
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.inference import base_letter
from derive.reader.formulas.nodes import Node, Nodes, has, mentions, source, walk
from derive.reader.formulas.numbers import quotient
from derive.reader.formulas.spelling import declaration, is_atomic, is_variable
from derive.terms import (
    INFINITY,
    ONE,
    TWO,
    Abs,
    Term,
    almost_surely,
    exists,
    expect,
    fresh,
    integrable,
)

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser


def is_space(nodes: Nodes) -> bool:
    """Lᵖ, L₂ or 𝓛¹(Ω, 𝓕, P), but not L²(ℝ) or Lᵖ(μ)."""
    if not nodes or len(nodes) > 2 or nodes[0].kind != "letter":
        return False
    letter, over = nodes[0], [item.text for item in walk(nodes[1:])]
    of_outcomes = not over or not {r"\Omega", "P", v.PROBABILITY}.isdisjoint(over)
    return base_letter(letter.text) == "L" and of_outcomes and bool(letter.sup) != bool(letter.sub)


def order_of(parser: "Parser", nodes: Nodes) -> Term | None:
    if not is_space(nodes) or declaration(parser, nodes[0]) is not None:
        return None
    return parser.end(nodes[0].sup or nodes[0].sub or (), nodes[0])


def has_moment(variable: Term, order: Term) -> Term:
    if order == INFINITY:
        bound = fresh("M", [variable])
        return exists(bound, almost_surely(Abs(variable) <= bound))
    return integrable(
        variable if order == ONE else variable**TWO if order == TWO else Abs(variable) ** order
    )


def norm(parser: "Parser", bars: Node) -> Term | None:
    """‖X‖ₚ is (E|X|ᵖ)^(1/p), if X is a real random variable and is not itself under E or P."""
    order = bars.sub
    named = order is not None and is_space(order)
    if order is not None and named:
        order = order[0].sup or order[0].sub
    if order is None or not is_atomic(order) or not order[0].bare or parser.touched is not None:
        return None
    letters = [node for node in walk(bars.items) if node.kind == "letter"]
    entries = [declaration(parser, node) for node in letters]
    if any(entry and entry.kind not in ("real", "integer") for entry in entries):
        return None
    if not any(is_variable(parser, node) for node in letters):
        return None
    if not (named or all(entries) or _are_averaged(parser, letters)):
        return None
    parser.rely_on("‖X‖ₚ is the Lᵖ norm of a random variable")
    parser.doubt(f"{source([bars.unraised()])} is taken to be a norm in Lᵖ")
    power = parser.number(order, bars)
    moment = expect(Abs(probability.variable(parser, bars.items, bars)) ** power)
    return moment ** quotient(ONE, power)


def _are_averaged(parser: "Parser", letters: Nodes) -> bool:
    """Whether the statement has their means outside any norm, as it would not for vectors."""
    names, nodes = [letter.text for letter in letters], parser.statement
    return any(
        node.text in ("E", v.EXPECTATION)
        and mentions([operand], names)
        and not has(list(walk([operand])), (r"\|", r"\langle", r"\top", "T"))
        for node, operand in pairwise(nodes)
    )
