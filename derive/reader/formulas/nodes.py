"""The tree of what is written: symbols with their scripts, and brackets with their content."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from derive.reader.formulas.results import FormulaError, UnsupportedError

NodeKind = Literal["number", "letter", "word", "sign", "group", "command", "text", "bad"]
Nodes: TypeAlias = Sequence["Node"]


@dataclass(slots=True, eq=False)
class Node:
    """`text` is the canonical spelling, a group's opening bracket, or the sign that words mean.

    It covers the tokens from `first` to `last`, and `gap` is the white space before it. `note`
    holds the words of a text, the reason for a bad node, a group's closing bracket, or a bracket's
    size. What is set over or under a relation is its `sup` or `sub`.
    """

    kind: NodeKind
    text: str
    offset: int
    first: int
    last: int
    gap: int = 0
    items: Nodes = ()
    parts: Sequence[Nodes] = ()
    sub: Nodes | None = None
    sup: Nodes | None = None
    primes: int = 0
    note: str = ""

    @property
    def bare(self) -> bool:
        return self.sub is None and self.sup is None and not self.primes

    def stripped(self) -> "Node":
        return self._with_scripts(None, 0)

    def unraised(self) -> "Node":
        return self._with_scripts(self.sub, self.primes)

    def _with_scripts(self, sub: Nodes | None, primes: int) -> "Node":
        place = self.offset, self.first, self.last, self.gap
        return Node(
            self.kind, self.text, *place, self.items, self.parts, sub, None, primes, self.note
        )

    def unsupported(self, what: str) -> UnsupportedError:
        error = self.error(f"{what} are not supported")
        return UnsupportedError(error.reason, error.token, error.offset)

    def spoiled(self, reason: str) -> "Node":
        """A node that is an error to read. The rest of its formula can still be read."""
        shown = self.note if self.kind == "text" else self.text
        return Node("bad", f" {shown}", self.offset, self.first, self.last, self.gap, note=reason)

    def error(self, reason: str) -> FormulaError:
        if self.kind == "bad":
            return FormulaError(self.note, self.text.strip(), self.offset)
        shown = self.text if self.kind == "group" else source([self.stripped()])
        return FormulaError(reason, shown if len(shown) < 40 else self.text, self.offset)


def walk(nodes: Iterable[Node]) -> Iterator[Node]:
    pending = list(nodes)[::-1]
    while pending:
        node = pending.pop()
        yield node
        if node.sub or node.sup or node.items or node.parts:
            for children in (node.sup, node.sub, *reversed(node.parts), node.items):
                if children:
                    pending += children[::-1]


def mentions(nodes: Iterable[Node], letters: Container[str]) -> bool:
    return any(node.kind == "letter" and node.text in letters for node in walk(nodes))


def find(nodes: Nodes, signs: Container[str]) -> int | None:
    for index, node in enumerate(nodes):
        if node.text in signs:
            return index
    return None


def has(nodes: Nodes, signs: Container[str]) -> bool:
    for node in nodes:  # noqa: SIM110 - the parser's hottest loop, and `any` is twice as slow
        if node.text in signs:
            return True
    return False


def cut(nodes: Nodes, signs: Container[str]) -> tuple[list[Nodes], list[Node]]:
    """The stretches between these signs, and the signs."""
    pieces: list[Nodes] = []
    between, start = [], 0
    for index, node in enumerate(nodes):
        if node.text in signs:
            pieces.append(nodes[start:index])
            between.append(node)
            start = index + 1
    pieces.append(nodes[start:])
    return pieces, between


def split(nodes: Nodes, signs: Container[str] = (",",)) -> list[Nodes]:
    return cut(nodes, signs)[0]


def splits_at_semicolon(nodes: Nodes) -> list[Nodes]:
    """The items of a list. Where it has semicolons, its commas are decimal."""
    return split(nodes, (";",) if has(nodes, (";",)) else (",",))


def joined(pieces: Iterable[Nodes], near: Node) -> Nodes:
    comma = Node("sign", ",", near.offset, near.first, near.last, gap=1)
    return [node for piece in pieces for node in (comma, *piece)][1:]


def bracket(nodes: Nodes, near: Node) -> Node:
    """These nodes in round brackets."""
    return Node("group", "(", near.offset, near.first, near.last, items=nodes, note=")")


def trimmed(nodes: Nodes) -> Nodes:
    """Without punctuation at the end."""
    return nodes[:-1] if nodes and nodes[-1].text in (",", ".", ";", ":") else nodes


def only(nodes: Nodes | None, kind: NodeKind) -> Node | None:
    """The node, if there is just one and it is of this kind."""
    return nodes[0] if nodes and len(nodes) == 1 and nodes[0].kind == kind else None


def script(mark: str, nodes: Nodes) -> str:
    text = source(nodes)
    short = len(text) == 1 or (len(nodes) == 1 and nodes[0].bare and text[1:].isalpha())
    return f"{mark}{text}" if short else f"{mark}{{{text}}}"


def source(nodes: Nodes) -> str:
    """Canonical LaTeX: two spellings of one formula give the same text."""
    text = ""
    for node in nodes:
        piece = (node.text if node.kind == "letter" else _spelling(node)) + "'" * node.primes
        if node.sub is not None:
            piece += script("_", node.sub)
        if node.sup is not None:
            piece += script("^", node.sup)
        glued = text[-1:].isalnum() and piece[:1].isalnum()
        if glued and ((text[-1].isdigit() and piece[0].isdigit()) or _ends_in_command(text)):
            text += " "
        text += piece
    return text


def _ends_in_command(text: str) -> bool:
    return "\\" in text and text.rpartition("\\")[2].isalpha()


def _spelling(node: Node) -> str:
    match node.kind:
        case "group":
            space = " " if node.text[-1].isalpha() else ""
            return f"{node.text}{space}{source(node.items)}{node.note}"
        case "command" if node.text == "cases":
            return rf"\begin{{cases}}{source(node.items)}\end{{cases}}"
        case "command":
            degree = f"[{source(node.items)}]" if node.items else ""
            return node.text + degree + "".join(f"{{{source(part)}}}" for part in node.parts)
        case "text":
            return rf"\text{{{_MARKUP.sub('', node.note.strip())}}}"
        case "word":
            return _OPERATORS.get(node.text) or rf"\operatorname{{{node.text}}}"
    return node.text.strip()


_MARKUP = re.compile(r"[\\{}$%&#^_~]")
_OPERATORS = {
    "expectation": r"\mathbb{E}",
    "probability": r"\mathbb{P}",
    "indicator": r"\mathbf{1}",
}
