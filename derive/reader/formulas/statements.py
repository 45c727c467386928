"""A display as statements: rows joined, and comments and conditions set apart."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.lexer import lex
from derive.reader.formulas.logic import is_decimal_comma
from derive.reader.formulas.nodes import Node, Nodes, cut, find, has, only, source, split, walk
from derive.reader.formulas.results import FormulaError
from derive.reader.tokens import Token

_PUNCTUATION = (",", ";", ".")
_OPEN_ENDED = v.LINKS | v.OPERATIONS
_REASON = re.compile(
    r"\s*(\(|\[|（|(by|since|because|using|from|due to|as(?!\s*$)|via|per il|par|car|nach|da|por|по|так как)\b|由|因为|根据)",
    re.IGNORECASE,
)
_QUALIFYING = (v.IF, v.FORALL, v.EXISTS)
_LEADS = {v.FORALL: "for all", v.EXISTS: "for some"}


@dataclass
class Statement:
    """One chain, relation or lone term.

    `lead` and `trail` are the words before and after it. A condition qualifies the statement before
    it, or with `qualifies_next` the one after. `comments` has the reasons that stand beside the
    links, by the offset of their sign, and `conditions` the nodes of those that qualify it.
    """

    nodes: list[Node]
    tokens: Sequence[Token] = ()
    lead: str = ""
    trail: str = ""
    is_condition: bool = False
    qualifies_next: bool = False
    ladder: bool = False
    comments: dict[int, list[str]] = field(default_factory=dict)
    conditions: list[Nodes] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    @property
    def has_relation(self) -> bool:
        return (
            has(self.nodes, v.LINKS)
            or (any(node.kind == "bad" and node.text.strip() in "([" for node in self.nodes)
            and any(v.SYNONYMS.get(text, text) in v.LINKS for text, _ in self.tokens))
        )

    @property
    def continues(self) -> bool:
        return self.nodes[0].text in v.RELATIONS


def split_display(tokens: Sequence[Token]) -> list[Statement]:
    try:
        nodes = lex(tokens)
    except FormulaError as error:
        bad = Node("bad", " (", error.offset, 0, len(tokens) - 1, note=error.reason)
        return [Statement([bad], tokens)]
    splitter = _Splitter()
    for row in split(nodes, (v.ROW,)):
        splitter.add_row(row)
    statements = splitter.statements
    for statement in statements:
        first, last = statement.nodes[0].first, max(node.last for node in statement.nodes)
        spoiled = statement.nodes[-1].kind == "bad"
        statement.tokens = tokens[first : None if spoiled else last + 1]
    _classify(statements)
    return statements


@dataclass
class _Piece:
    """A stretch of one row. `aligned` says where its first `&` stands."""

    nodes: list[Node] = field(default_factory=list)
    lead: Node | None = None
    words: list[str] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    punctuated: bool = False


class _Splitter:
    def __init__(self) -> None:
        self.statements: list[Statement] = []
        self.main: Statement | None = None  # the statement that the next row may go on with
        self.punctuated = False

    def add_row(self, row: Nodes) -> None:
        aligned = find(row, ("&",))
        own_left = (
            aligned is not None and 0 < aligned < len(row) - 1 and row[aligned + 1].text in v.LINKS
        )
        for position, piece in enumerate(_pieces(row)):
            if piece.nodes and not self.continue_with(piece, position == 0, own_left, aligned):
                lead = "" if piece.lead is None else _words(piece.lead)
                statement = Statement(piece.nodes, lead=lead)
                statement.is_condition = piece.lead is not None and piece.lead.text in _QUALIFYING
                inline = position > 0 and self.main is not None and piece.lead is None
                statement.is_condition |= inline and _looks_like_condition(piece.nodes, self.main)
                self.statements.append(statement)
                self.main = self.main if statement.is_condition and self.main else statement
            self.annotate(piece)
            self.punctuated = piece.punctuated or (self.punctuated and not piece.nodes)

    def continue_with(
        self, piece: _Piece, starts_row: bool, own_left: bool, aligned: int | None
    ) -> bool:
        main, nodes = self.main, piece.nodes
        if main is None or (piece.lead is not None and nodes[0].text not in v.RELATIONS):
            return False
        ending, opening = main.nodes[-1].text, nodes[0].text
        if ending in _OPEN_ENDED and opening == ending:
            main.nodes.pop()
        elif opening in v.LINKS or ending in _OPEN_ENDED:
            if opening in v.IMPLICATIONS and not has(main.nodes, v.LINKS):
                return False
        elif not starts_row or own_left or main.is_condition:
            return False
        elif opening == "-" and has(nodes, v.LINKS) and has(main.nodes, v.LINKS):
            if self.punctuated or source(split(main.nodes, v.LINKS)[0]) == source(
                split(nodes, v.LINKS)[0]
            ):
                return False
            main.doubts.append(
                "a row that starts with a minus sign is taken to go on with the row above"
            )
        elif (opening not in v.OPERATIONS and (
            self.punctuated or (has(nodes, v.LINKS) and has(main.nodes, v.LINKS))
        )) or (opening not in v.OPERATIONS and not has(main.nodes, v.LINKS) and has(nodes, v.LINKS)):
            return False
        main.nodes += nodes
        return True

    def annotate(self, piece: _Piece) -> None:
        if not self.statements:
            return
        last = self.statements[-1]
        if piece.words:
            last.trail = " ".join([last.trail, *piece.words]).strip()
        owner = self.main or last
        sign = next((node for node in reversed(owner.nodes) if node.text in v.LINKS), None)
        if sign is not None and piece.comments:
            owner.comments.setdefault(sign.offset, []).extend(piece.comments)


def _words(node: Node) -> str:
    return " ".join(node.note.split()).strip(",:; ") if node.kind == "text" else _LEADS[node.text]


def _remark(nodes: Nodes) -> str:
    """Words and formulas as one line of text."""
    parts = [
        node.note
        if node.kind == "text"
        else node.text.strip()
        if node.kind == "bad"
        else f" {source([node])} "
        for node in nodes
        if node.text != "&"
    ]
    return " ".join("".join(parts).split())


def _pieces(row: Nodes) -> list[_Piece]:
    pieces = [_Piece()]
    apart = False  # a column or a wide space lies between the last node and this one
    columns = 0
    for at, node in enumerate(row):
        piece = pieces[-1]
        complete = bool(piece.nodes) and piece.nodes[-1].text not in _OPEN_ENDED | v.BINDERS | {
            ",",
            ":",
        }
        if node.text == "&":
            columns += 1
            apart |= columns > 1 and (has(piece.nodes, v.LINKS) or row[at - 1].text == "&")
            continue
        apart |= node.gap >= v.WIDE
        idle = complete or not piece.nodes
        if idle and _is_comment(
            row, at, apart or not piece.nodes, bool(piece.nodes) or len(pieces) > 1
        ):
            piece.comments.append(_remark(row[at:]))
            break
        if has(piece.nodes[:1], (v.EXISTS,)):
            piece.nodes.append(node)
        elif (
            idle
            and node.text == "("
            and at
            and (apart or not piece.nodes or node.gap >= v.THIN)
            and has(node.items, v.LINKS | v.QUANTIFIERS)
            and not has(row[at + 1 :], _OPEN_ENDED)
        ):
            inner = _pieces(node.items)
            inner[0].lead = inner[0].lead or replace(node, kind="text", text=v.IF, note="where")
            pieces += [*inner, _Piece()]
        elif idle and _is_wording(row, at, apart, piece):
            if piece.lead is not None and not piece.nodes:
                piece.words.append(_words(piece.lead))
            pieces.append(_Piece(lead=node))
        elif node.text in _PUNCTUATION and _ends_statement(row, at, piece):
            piece.punctuated = True
            pieces.append(
                _Piece(
                    lead=piece.lead
                    if piece.lead
                    and piece.lead.text in _QUALIFYING
                    and node.text == ","
                    and _looks_like_condition(split(row[at + 1 :], _PUNCTUATION)[0], None)
                    else None
                )
            )
        elif node.text == ":" and piece.lead is not None and piece.lead.text in _QUALIFYING:
            pieces.append(_Piece())
        elif (
            apart
            and complete
            and node.text not in _OPEN_ENDED
            and (has(piece.nodes, v.LINKS) or piece.lead is not None)
        ):
            pieces.append(_Piece([node]))
        else:
            piece.nodes.append(node)
        apart = False
    return _with_trails(pieces)


def _with_trails(pieces: list[_Piece]) -> list[_Piece]:
    """Words that lead to no relation trail the statement before them."""
    kept = []
    for piece in pieces:
        lead = piece.lead
        if (
            lead is not None
            and not has(piece.nodes, v.LINKS)
            and not (piece.nodes and lead.text in _LEADS)
        ):
            if piece.nodes and not kept:
                kept.append(piece)
                continue
            formula = f" ${source(piece.nodes)}$" if piece.nodes else ""
            piece.words.append(_words(lead) + formula)
            piece.nodes, piece.lead = [], None
        if piece.nodes or piece.words or piece.comments or piece.punctuated:
            kept.append(piece)
    return kept


def _is_comment(row: Nodes, at: int, apart: bool, after_something: bool) -> bool:
    node = row[at]
    if node.kind == "text":
        closed = (
            node.note.strip().endswith((")", "]")) and not after_something and at + 1 < len(row)
        )
        return bool(_REASON.match(node.note)) and not closed
    if node.text == r"\because":
        return True
    if node.text not in ("(", "[") or any(
        item.text not in (*_PUNCTUATION, "&") for item in row[at + 1 :]
    ):
        return False
    worded = any(item.text == "text" or item.text == r"\because" for item in node.items)
    numbered = len(node.items) == 1 and (
        node.items[0].kind == "number" or node.items[0].text == "*"
    )
    return after_something and ((worded and (apart or node.gap > 0)) or (apart and numbered))


def _is_wording(row: Nodes, at: int, apart: bool, piece: _Piece) -> bool:
    """Whether words or a quantifier part two statements, and are no part of a term."""
    node = row[at]
    if node.text == v.FORALL or (
        node.text == v.EXISTS and (node.kind == "text" or bool(piece.nodes))
    ):
        return True
    if node.kind != "text":
        return False
    following = row[at + 1 :]
    following = following[1:] if following and following[0].text == "&" else following
    if not piece.nodes:
        named = bool(following) and (
            following[0].text in v.RELATIONS or (following[0].text == "(" and " " not in node.note)
        )
        return node.text != "text" or not named
    if node.text in (v.OFTEN, v.EVENTUALLY, *v.IMPLICATIONS):
        return False
    if node.text == v.OR:
        return False
    return (
        node.text != "text"
        or apart
        or not node.note.isalpha()
        or (not following and node.gap > 0 and has(piece.nodes, v.LINKS))
    )


def _ends_statement(row: Nodes, at: int, piece: _Piece) -> bool:
    rest = [node for node in row[at + 1 :] if node.text != "&"]
    if (
        not rest
        or not piece.nodes
        or rest[0].kind == "text"
        or rest[0].text == v.FORALL
        or rest[0].gap >= v.WIDE
    ):
        return True
    if row[at].text == ".":
        return rest[0].text in v.LINKS or rest[0].gap >= v.THIN
    if is_decimal_comma(row, at):
        return False
    following = split(rest, (",", ";", "text", v.IF, v.FORALL))[0]
    if not has(piece.nodes, v.LINKS):
        return (
            piece.lead is not None
            and piece.lead.text == v.FORALL
            and has(following, v.LINKS)
            and not _looks_like_condition(following, None)
        )
    if has(following, v.LINKS):
        sides = cut(piece.nodes, v.ORDERS)[0]
        shared = (
            len(sides) == 2
            and only(sides[0], "number")
            and only(sides[1], "letter")
            and following[0].kind == "letter"
            and following[1].text in ("<", r"\le")
        )
        return not shared
    listing = bool(following) and (
        following[0].kind == "number"
        or following[0].text == v.DOTS
        or piece.nodes[-1].text == v.DOTS
    )
    return not listing and has(rest, v.LINKS)


def _is_simple(nodes: Nodes) -> bool:
    parts = list(walk(nodes))
    return len(parts) <= 9 and not any(node.kind == "word" for node in parts)


def _looks_like_condition(nodes: Nodes, main: Statement | None) -> bool:
    """A range for a bare name, such as t > 0 or i = 1, …, n."""
    sides, signs = cut(nodes, v.LINKS)
    if not signs or not all(_is_simple(side) for side in sides):
        return False
    texts = {sign.text for sign in signs}
    listing = texts == {"="} and has(sides[-1], (",", v.DOTS))
    if not listing and not texts <= v.ORDERS | {r"\in", r"\ne", r"\to"}:
        return False
    names = [side for side in sides if all(_is_name(piece) for piece in split(side))]
    if main is None or not names:
        return bool(names)
    used = {node.text for node in walk(main.nodes)}
    return any(
        node.text in used for side in names for node in walk(side) if node.kind == "letter"
    ) and not (
        _looks_like_condition(main.nodes, None)
        and not listing
        and not main.is_condition
        and all(_is_simple(side) and len(side) == 1 for side in split(main.nodes, v.LINKS))
    )


def _is_name(nodes: Nodes) -> bool:
    inner = nodes[0].items if len(nodes) == 1 and nodes[0].text == "|" else nodes
    return only(inner, "letter") is not None


def _classify(statements: list[Statement]) -> None:
    main: Statement | None = None
    leading: list[Statement] = []
    for statement in statements:
        if statement.is_condition and main is None:
            statement.qualifies_next = True
            leading.append(statement)
        elif not statement.is_condition:
            if main is not None and main.has_relation and statement.has_relation:
                lefts = (source(split(item.nodes, v.LINKS)[0]) for item in (main, statement))
                statement.ladder = len(set(lefts)) == 1
            main = statement
            main.conditions += [item.nodes for item in leading]
            leading = []
        if main is not None and statement is not main:
            if statement.is_condition or statement.lead == "as":
                main.conditions.append(statement.nodes)
    for before, statement in zip(statements, statements[1:], strict=False):
        if statement.lead == "as" and not statement.is_condition:
            statement.is_condition = True
            before.conditions.append(statement.nodes)
        if statement.is_condition and statement.lead == _LEADS[v.EXISTS]:
            before.doubts.append(f"it holds only for some {source(statement.nodes)}")
