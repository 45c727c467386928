"""Notation that is out of scope, read as an unknown function of every variable that it mentions.

Whatever is proved of such a term holds of the real thing. A counterexample does not carry over, so
each one is reported as a doubt.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING
from zlib import crc32

from derive.reader.formulas import symbols
from derive.reader.formulas.declarations import family_key
from derive.reader.formulas.inference import base_letter, looks_random
from derive.reader.formulas.nodes import Node, Nodes, source, walk
from derive.terms import OMEGA, OUTCOME, REAL, Sort, Sym, Term, arrow

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

APPLY = r"\operatorname{apply}"  # apply(h, x) is h(x), for a function that is an element of a class


def term(
    parser: "Parser",
    nodes: Nodes,
    arguments: Sequence[Term] = (),
    sort: Sort = REAL,
    random: bool | None = None,
) -> Term:
    """`random` says whether it depends on ω. By default it does if it may."""
    variables: dict[Term, None] = {}
    serials, may_be_random = [], parser.touched is not None
    for node, following in _pairs(list(walk(nodes))):
        if node.kind == "bad":
            raise node.error("")
        if node.kind != "letter":
            continue
        if base_letter(node.text) in ("O", "o", r"\Theta") and following == "(":
            raise node.error("asymptotic notation is not supported")
        keys = (symbols.label(node), family_key(node.text), node.text)
        entry = next(filter(None, map(parser.lookup, keys if node.sub else keys[::2])), None)
        if entry is None:
            may_be_random |= looks_random(node.text)
            variables[Sym(node.text)] = None
            continue
        serials.append(max(entry.symbol.serial, 0))
        may_be_random |= entry.random
        mentioned = [entry.symbol] if entry.value is None else entry.value.symbols
        scalars = sorted((s for s in mentioned if s.signature == REAL), key=lambda s: s.label)
        variables.update(dict.fromkeys(scalars))
    text = source(nodes)
    parser.doubt(f"the meaning of {text} is not known")
    parameters = [*variables, *arguments]
    if may_be_random if random is None else random:
        parameters.append(OMEGA)
    sorts = [OUTCOME if parameter is OMEGA else REAL for parameter in parameters]
    serial = crc32(bytes(str(serials), "ascii")) % 10**6 if any(serials) else 0
    symbol = Sym(f"{{{text}}}", arrow(*sorts, sort), serial, len(variables))
    return symbol(*parameters) if parameters else symbol


def is_opaque(term: Term) -> bool:
    return any(symbol.name.startswith("{") for symbol in term.symbols)


def _pairs(nodes: list[Node]) -> list[tuple[Node, str]]:
    return list(zip(nodes, [*(node.text for node in nodes[1:]), ""], strict=False))
