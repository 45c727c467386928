"""A display as statements: rows are joined, and comments and conditions are set apart."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.commands import lex
from derive.reader.formulas.nodes import Node, Nodes, find, has, source, split, walk
from derive.reader.formulas.results import FormulaError
from derive.reader.formulas.rows import REASON, Piece, is_range, pieces_of, words_of
from derive.reader.tokens import Token

_LAYOUT = (v.ROW, "&")
_AFTER_NOTE = (*_LAYOUT, *v.BRACKETS, "|", "/")


@dataclass
class Statement:
    """One chain, relation or lone term.

    `lead` and `trail` are the words before and after it. A condition qualifies the statement before
    it, or with `qualifies_next` the one after, and that statement has its nodes in `conditions`.
    `comments` holds the reasons that stand beside the links, by the offset of their sign.
    """

    nodes: list[Node]
    tokens: Sequence[Token] = ()
    lead: str = ""
    trail: str = ""
    is_condition: bool = False
    qualifies_next: bool = False
    comments: dict[int, list[str]] = field(default_factory=dict)
    conditions: list[Nodes] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    @property
    def has_relation(self) -> bool:
        """A bracket that is never closed may hide one."""
        for node in self.nodes:
            if node.text in v.LINKS:
                return True
            if node.kind == "bad" and node.items:
                return has(list(walk(self.nodes)), v.LINKS)
        return False

    @property
    def arrows(self) -> list[int]:
        """Where each ⟹ stands among the tokens."""
        return [node.first - self.nodes[0].first for node in self.nodes if node.text == v.IMPLIES]

    @property
    def continues(self) -> bool:
        return self.nodes[0].text in v.RELATIONS


def split_display(tokens: Sequence[Token]) -> list[Statement]:
    try:
        nodes = lex(tokens)
    except FormulaError as error:
        sign = Node("sign", "=", error.offset, 0, len(tokens) - 1)
        bad = Node("bad", "", error.offset, 0, len(tokens) - 1, items=[sign], note=error.reason)
        return [Statement([bad], tokens)]
    if len(nodes) == 1 and nodes[0].kind not in ("sign", "text"):
        return [Statement(list(nodes), tokens[nodes[0].first : nodes[0].last + 1])]
    joiner = _Joiner()
    for row in split(_without_interjections(nodes), (v.ROW,)):
        joiner.add_row([node for node in row if node.text != r"\vdots"])
    for statement in joiner.statements:
        statement.tokens = tokens[statement.nodes[0].first : statement.nodes[-1].last + 1]
    _attach_conditions(joiner.statements)
    return joiner.statements


def _without_interjections(nodes: Nodes) -> Nodes:
    """In `a = [by symmetry] = b` and `a = [u = x²] = b`, the bracket is a note on one sign."""
    kept: list[Node] = []
    for node in nodes:
        if node.text in v.RELATIONS and kept and kept[-1].text in _AFTER_NOTE and len(kept) > 2:
            shown = [
                at for at, x in enumerate(kept[-8:], max(len(kept) - 8, 0)) if x.text not in _LAYOUT
            ]
            signs = [at for at in shown if kept[at].text in v.RELATIONS]
            between = [kept[at] for at in shown if signs and at > signs[-1]]
            if signs and node.text in ("=", kept[signs[-1]].text) and (note := _note(between)):
                kept[signs[-1] :] = [replace(kept[signs[-1]], sup=note, note=v.STACKED)]
                continue
        kept.append(node)
    return kept


def _note(nodes: Nodes) -> Nodes:
    if [node.text for node in nodes] == ["/", "text", "/"]:
        return nodes[1:2]
    if len(nodes) != 1 or nodes[0].kind != "group" or not nodes[0].bare:
        return ()
    items = nodes[0].items
    if nodes[0].text == "[" and has(items[1:2], ("=",)) and items[0].text in "ustyz":
        return [replace(nodes[0], text="(", note=")")]  # a substitution
    is_event = nodes[0].text == r"\{" and not any(REASON.match(item.note) for item in items[:1])
    return items if has(items[:1], ("text",)) and not is_event else ()


class _Joiner:
    def __init__(self) -> None:
        self.statements: list[Statement] = []
        self.main: Statement | None = None  # the statement that the next row may go on with
        self.aligned: Statement | None = None  # the one with the first `&` of the last row
        self.punctuated = False

    def add_row(self, row: Nodes) -> None:
        column = find(row, ("&",))
        own_left = bool(column) and has(row[column:][1:2], v.LINKS)
        if self.aligned is not None and column == 0 and has(row[1:2], v.RELATIONS):
            self.main = self.aligned  # what stood beside the row above was a remark
        self.aligned = None
        for position, piece in enumerate(pieces_of(row)):
            if (
                piece.nodes
                and self.main
                and self.goes_on(self.main, piece, not (position or own_left))
            ):
                if (
                    self.main.nodes[-1].text == piece.nodes[0].text
                    and piece.nodes[0].text in v.AWAITING
                ):
                    self.main.nodes.pop()  # the sign is repeated after the break
                self.main.nodes += piece.nodes
            elif piece.nodes:
                self.start(piece, beside=position > 0)
            if not position and column is not None and has(piece.nodes, v.RELATIONS):
                is_aligned = piece.nodes[-1].first > row[column].first
                self.aligned = self.main if is_aligned else None
            elif has(piece.nodes[:1], v.IMPLICATIONS):
                self.aligned = None
            self.annotate(piece)
            self.punctuated = piece.punctuated or (self.punctuated and not piece.nodes)

    def goes_on(self, main: Statement, piece: Piece, may_go_on: bool) -> bool:
        """`may_go_on` is set if the piece starts a row, and has no left side before its `&`."""
        opening = piece.nodes[0].text
        if opening in v.RELATIONS:
            return True
        if opening in v.IMPLICATIONS:
            return main.has_relation and piece.lead is None
        if piece.lead is not None or main.is_condition:
            return False
        if main.nodes[-1].text in v.AWAITING:
            return True
        both_stated = main.has_relation and has(piece.nodes, v.LINKS)
        if not may_go_on or opening not in v.OPERATIONS:
            return may_go_on and not self.punctuated and not has(piece.nodes, v.LINKS)
        if opening == "-" and both_stated:
            if self.punctuated or _left_side(main.nodes) == _left_side(piece.nodes):
                return False
            main.doubts.append("a row that starts with a minus is taken to continue the last")
        return True

    def start(self, piece: Piece, beside: bool) -> None:
        statement = Statement(piece.nodes)
        if piece.lead is not None:
            statement.lead = words_of(piece.lead)
            further = (
                piece.lead.text == v.AND and self.statements and self.statements[-1].is_condition
            )
            statement.is_condition = piece.qualifies or bool(further and is_range(piece.nodes))
        elif beside and self.main is not None:
            statement.is_condition = _qualifies(piece.nodes, self.main)
        self.statements.append(statement)
        if self.main is None or not statement.is_condition:
            self.main = statement

    def annotate(self, piece: Piece) -> None:
        if self.main is None:
            return
        last = self.statements[-1]
        last.trail = " ".join([last.trail, *piece.words]).strip()
        if last.nodes[-1].kind == "number" and re.match(r"\S*\d", " ".join(piece.words)):
            last.doubts.append("the words after the number may be part of it")
        signs = (node for node in reversed(self.main.nodes) if node.text in v.LINKS)
        if piece.comments and (sign := next(signs, None)) is not None:
            self.main.comments.setdefault(sign.offset, []).extend(piece.comments)


def _left_side(nodes: Nodes) -> str:
    return source(nodes[: find(nodes, v.LINKS)])


def _qualifies(nodes: Nodes, main: Statement) -> bool:
    """A range for one of the statement's letters does, unless the statement is such a range."""
    if not is_range(nodes) or main.is_condition:
        return False
    used = {node.text for node in walk(main.nodes) if node.kind == "letter"}
    alike = is_range(main.nodes) and all(len(side) == 1 for side in split(main.nodes, v.LINKS))
    listing = has(nodes, (v.DOTS,))
    return any(node.text in used for node in walk(nodes)) and (listing or not alike)


def _attach_conditions(statements: list[Statement]) -> None:
    if len(statements) > 1 and all(statement.is_condition for statement in statements):
        statements[-1].is_condition, statements[-1].lead = False, ""  # ∀ x > 0, x < eˣ
    mains = [statement for statement in statements if not statement.is_condition]
    owner, leading = mains[0] if mains else None, True
    for statement in statements:
        if not statement.is_condition:
            owner, leading = statement, False
            continue
        statement.qualifies_next = leading
        if owner is not None:
            owner.conditions.append(statement.nodes)
            if v.PHRASES.get(v.phrase_key(statement.lead)) == v.EXISTS:
                owner.doubts.append(f"it is stated only for some {source(statement.nodes)}")
