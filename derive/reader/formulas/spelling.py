"""A letter taken apart: which of its scripts are its name, its indices and its exponent."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.declarations import Declaration, family_key
from derive.reader.formulas.inference import INDEX_LETTERS, looks_random
from derive.reader.formulas.nodes import Node, Nodes, mentions, script, split, walk
from derive.terms import REAL

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

_PARAMETER_LETTERS = INDEX_LETTERS | v.words(r"\alpha \delta \epsilon")


@dataclass(slots=True)
class Spelling:
    """`indices` are the subscripts, unless they are a label and so part of `text`."""

    text: str
    exponent: Nodes | None
    indices: list[Nodes]

    @property
    def key(self) -> str:
        return family_key(self.text) if self.indices else self.text


def exponent_of(node: Node) -> Nodes | None:
    """The superscript, without a star that is part of the name."""
    return (node.sup[1:] or None) if node.sup and node.sup[0].text == "*" else node.sup


def _marks(node: Node) -> str:
    return "'" * node.primes + ("^*" if node.sup and node.sup[0].text == "*" else "")


def label(node: Node) -> str:
    """The name of a letter whose subscript is part of its name."""
    if node.bare:
        return node.text
    return node.text + ("" if node.sub is None else script("_", node.sub)) + _marks(node)


def is_atomic(nodes: Nodes) -> bool:
    """One name or number, around which a factor would need no brackets."""
    return len(nodes) == 1 and nodes[0].kind in ("letter", "number") and not exponent_of(nodes[0])


def plain_letter(nodes: Nodes | None) -> Node | None:
    """The letter, if that is all there is, and it has no exponent."""
    return nodes[0] if nodes and is_atomic(nodes) and nodes[0].kind == "letter" else None


def spelling(parser: "Parser", node: Node) -> Spelling:
    if node.bare:
        return Spelling(node.text, None, [])
    text = node.text + _marks(node)
    if node.sub is None or not _is_indexed(parser, node, text, node.sub):
        return Spelling(label(node), exponent_of(node), [])
    return Spelling(text, exponent_of(node), _indices(node.sub, parser.declared(family_key(text))))


def declaration(parser: "Parser", node: Node) -> Declaration | None:
    """What the text declares this letter to be."""
    return parser.declared(spelling(parser, node).key) if node.kind == "letter" else None


def varies(parser: "Parser", node: Node) -> bool:
    """Whether a name has a bound letter in its subscript, as M_{Xᵢ} has under a product over i."""
    if not parser.bound or node.sub is None or label(node) in parser.bound:
        return False
    return mentions(node.sub, parser.bound)


def is_variable(parser: "Parser", node: Node) -> bool:
    """Whether this letter is a random variable, by its declaration or by its looks."""
    if node.kind != "letter":
        return False
    key = label(node)
    entry = parser.lookup(key) or (parser.lookup(family_key(node.text)) if node.sub else None)
    if entry is not None and (entry.random or not entry.inferred):
        return entry.random and entry.kind in ("real", "integer")
    return looks_random(key) or parser.inference.has(
        "random", key if not node.sub else node.text + "_"
    )


def _is_indexed(parser: "Parser", node: Node, text: str, sub: Nodes) -> bool:
    """Xᵢ and z_α are members of a family, but L_S, σ_X and a lone μ₁ are names."""
    name = label(node)
    if name in parser.bound:
        return False
    if parser.bound and mentions(sub, parser.bound):
        return not any(is_variable(parser, item) for item in sub)
    if len(sub) == 1 and sub[0].kind == "number" and parser.dotted and parser.is_counted(node):
        return True
    if parser.declared(name) is not None or parser.table.plain:
        return False
    parts = list(walk(sub))
    if any(item.kind in ("word", "text") or item.text.startswith(r"\mathrm") for item in sub):
        return False
    family = parser.lookup(family_key(text))
    letters = [item for item in parts if item.kind == "letter"]
    if not letters and not any(item.kind == "number" for item in parts):
        return False
    if letters and all(_is_index(parser, item) for item in letters):
        return True
    if any(_is_label(parser, item) for item in letters):
        return False
    if family is not None and not (letters and family.inferred):
        return True
    return (len(letters) < 2 and parser.is_counted(node)) or parser.inference.has("family", text)


def _is_label(parser: "Parser", letter: Node) -> bool:
    entry = parser.declared(label(letter))
    named = entry is not None and (entry.arity or entry.kind not in ("real", "integer", "element"))
    return bool(named) or looks_random(letter.text) or letter.text.startswith(r"\mathcal")


def _is_index(parser: "Parser", letter: Node) -> bool:
    entry = parser.declared(label(letter))
    if entry is None:
        return letter.text in _PARAMETER_LETTERS
    if entry.kind == "real":
        return entry.symbol.signature == REAL and not letter.text.isupper()
    return entry.kind in ("integer", "element")


def _indices(sub: Nodes, family: Declaration | None) -> list[Nodes]:
    """aᵢⱼ has two indices, and so has a₁₂ if the family has. X₂ₙ has one."""
    count = None if family is None else family.symbol.subscripts
    first = sub[0]
    if len(sub) == 1 and first.text.isdigit() and count == len(first.text) > 1:
        return [[replace(first, text=digit)] for digit in first.text]
    juxtaposed = len(sub) > 1 and all(item.kind in ("letter", "number") for item in sub)
    if juxtaposed and (count == len(sub) or (count is None and first.kind == "letter")):
        return [[item] for item in sub]
    return split(sub)
