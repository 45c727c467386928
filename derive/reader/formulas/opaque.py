"""Notation that is out of scope, read as an unknown function of every variable that it mentions.

Whatever is proved of such a term holds of the real thing. A counterexample does not carry over, so
each one is reported as a doubt. The symbol's name is the LaTeX in braces, and the variables are its
subscripts.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING
from zlib import crc32

from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.declarations import Declaration, family_key
from derive.reader.formulas.inference import base_letter, looks_random
from derive.reader.formulas.nodes import Node, Nodes, source, walk
from derive.reader.formulas.spelling import label
from derive.terms import OMEGA, OUTCOME, REAL, Sort, Sym, Term, arrow

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser


def term(
    parser: "Parser",
    nodes: Nodes,
    arguments: Sequence[Term] = (),
    sort: Sort = REAL,
    random: bool | None = None,
) -> Term:
    """`random` says whether it depends on ω. By default it does if it may."""
    parts = list(walk(nodes))
    _check(parts)
    variables: dict[Sym, None] = {}
    serials, may_be_random = [], parser.touched is not None
    for node in parts:
        if node.kind != "letter":
            continue
        entry = _entry(parser, node)
        if entry is None or entry.inferred:
            may_be_random |= looks_random(node.text) or (entry is not None and entry.random)
            variables.update({Sym(node.text): None, Sym(label(node)): None})
            continue
        serials.append(max(entry.symbol.serial, 0))
        may_be_random |= entry.random
        mentioned = [entry.symbol] if entry.value is None else entry.value.symbols
        scalars = [symbol for symbol in mentioned if symbol.signature == REAL]
        variables.update(dict.fromkeys(sorted(scalars, key=lambda symbol: symbol.name)))
    text = source(nodes)
    parser.doubt(f"the meaning of {text} is not known")
    outcomes = [OMEGA] * (may_be_random if random is None else random)
    sorts = [REAL] * (len(variables) + len(arguments)) + [OUTCOME] * len(outcomes)
    # The same text about symbols that were bound again is another term.
    words = [node.note for node in parts if node.kind == "text" and node.items]
    serial = crc32(str((serials, words)).encode()) if any(serials) or words else 0
    symbol = Sym(f"{{{text}}}", arrow(*sorts, sort), serial, len(variables))
    return symbol(*variables, *arguments, *outcomes) if sorts else symbol


def _entry(parser: "Parser", node: Node) -> Declaration | None:
    family = parser.lookup(family_key(node.text)) if node.sub else None
    return parser.declared(label(node)) or family or parser.lookup(node.text)


def _check(parts: list[Node]) -> None:
    """O(1) is not the same term each time that it is written."""
    for node in parts:
        if node.kind == "bad":
            raise node.error("")
        if node.kind == "sign" and node.text not in v.KNOWN_SIGNS:
            raise node.error(v.NO_SUCH_COMMAND)
        if node.text in v.ASYMPTOTIC:
            raise node.error(v.NO_ASYMPTOTICS)
    if any(node.text == "(" for node in parts):
        for node in parts:
            if node.kind == "letter" and base_letter(node.text) in ("O", "o", r"\Theta"):
                _check_order(node, parts)


def _check_order(symbol: Node, parts: list[Node]) -> None:
    if any(node.text == "(" and 0 < node.first - symbol.last <= 3 for node in parts):
        raise symbol.error(v.NO_ASYMPTOTICS)


def inner_product(parser: "Parser", first: Node) -> Term:
    """wᵀx and xᵀAx are numbers. Any other product with a transpose may not be."""
    start = parser.at
    while _is_vector(first) and (node := parser.peek()) is not None and node.kind == "letter":
        parser.at += 1
        if _is_vector(node) and node.sup is None:
            return term(parser, [first, *parser.nodes[start : parser.at]])
    raise first.unsupported("vectors and matrices")


def _is_vector(node: Node) -> bool:
    return base_letter(node.text).lstrip("\\")[:1].islower()
