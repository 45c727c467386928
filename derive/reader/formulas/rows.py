"""One row of a display, parted at punctuation, wide spaces and words."""

import re
from dataclasses import dataclass, field, replace

from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.inference import base_letter
from derive.reader.formulas.lists import is_decimal_comma
from derive.reader.formulas.nodes import Node, Nodes, cut, has, only, source, split, trimmed, walk

QUALIFYING = (v.IF, v.AS, v.FORALL, v.EXISTS)
_PUNCTUATION = (",", ";", ".")
_MAY_PART = frozenset([*_PUNCTUATION, *v.QUANTIFIERS, "&", r"\because"])
_POINTERS = v.words(r"\triangleright \blacktriangleright \rhd \leftarrow \gets \mid \dots \% \#")
_LABEL = re.compile(
    r"[a-h]|[ivx]+|[IVX]+|(\*|\\d?dagger|\\diamond|\\triangle|\\#)+|\d+(\.\d+)*[a-z']?"
)
_WORD = re.compile(r"\\mathrm\{[^\W\d_]{5,}\}")
_IN_REMARKS = v.LINKS | {"text", v.FORALL}
_TAKE_EVENTS = v.words(r"P p I 1 E D \chi \delta \mu \nu")
_NAMED_REASON = re.compile(
    r"(?!\s*(for|if|when|where|and|so|hence|thus|which)\b).*"
    r"(markov|cheby|jensen|chernoff|hoeffding|inequality|linearity|independence|lemma|theorem)",
    re.IGNORECASE,
)
_LEADS = {v.FORALL: "for all", v.EXISTS: "for some"}
_RANGE_SIGNS = v.ORDERS | {r"\in", r"\ne", r"\to"}
_LINKING = v.words("hence so thus then therefore but that donc also quindi ossia")
_LOOKAHEAD = 80  # nodes
REASON = re.compile(
    r"\s*([(\[（]|由|因为|根据|(by|since|because|using|from|due to|via|as(?!\s*$)"
    r"|par|car|nach|wegen|per il|per la|por|по|так как)\b)",
    re.IGNORECASE,
)


@dataclass
class Piece:
    """`lead` is the words before it, `words` those after it, and `comments` the reasons given."""

    nodes: list[Node] = field(default_factory=list)
    lead: Node | None = None
    words: list[str] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    punctuated: bool = False

    @property
    def is_complete(self) -> bool:
        return bool(self.nodes) and self.nodes[-1].text not in v.AWAITING

    @property
    def qualifies(self) -> bool:
        return self.lead is not None and self.lead.text in QUALIFYING


def words_of(node: Node) -> str:
    return " ".join(node.note.split()).strip(",:; ") if node.kind == "text" else _LEADS[node.text]


def pieces_of(row: Nodes) -> list[Piece]:
    if not any(map(_may_part, row)):
        return [Piece(list(row))] if row else []
    return _with_trails(_Row(row).pieces())


def _may_part(node: Node) -> bool:
    if node.gap >= v.THIN or node.kind == "text" or node.text in _MAY_PART:
        return True
    return node.text in ("(", "[") and (node.gap > 0 or has(node.items, _IN_REMARKS))


def _is_numbering(row: Nodes, at: int) -> bool:
    """The (1) or (ii) in front of a statement."""
    node = row[at]
    if node.text not in ("(", "text"):
        return False
    rest = [item for item in row[at + 1 : at + _LOOKAHEAD] if item.text != "&"]
    if not rest or rest[0].text in v.AWAITING - v.BINDERS:
        return False
    if node.text == "text":
        label, is_apart = node.note.strip(), True
    else:
        label, is_apart = source([node]), row[at + 1].gap >= v.WIDE or row[at + 1].text == "&"
    starts = not at or row[at - 1].text in _PUNCTUATION
    numbers = label.endswith(")") and _LABEL.fullmatch(label.strip("()")) is not None
    return starts and is_apart and numbers and has(rest, v.LINKS)


class _Row:
    """The nodes without their `&`. Those in `apart` follow a wide space, or start a new column."""

    def __init__(self, row: Nodes) -> None:
        row = [node for at, node in enumerate(row) if not _is_numbering(row, at)]
        self.nodes = [node for node in row if node.text != "&"]
        self.apart = {node for node in self.nodes if node.gap >= v.WIDE}
        columns, stated = 0, False
        for before, node in zip([None, *row], row, strict=False):
            if (
                before is not None
                and before.text == "&"
                and columns > 1
                and (stated or columns > 2)
            ):
                self.apart.add(node)
            columns += node.text == "&"
            stated |= node.text in v.LINKS

    def pieces(self) -> list[Piece]:
        pieces = [Piece()]
        for at, node in enumerate(self.nodes):
            piece = pieces[-1]
            if not (_may_part(node) or node in self.apart or node.text == ":"):
                piece.nodes.append(node)
                continue
            free = piece.is_complete or not piece.nodes
            if free and self.starts_comment(at):
                piece.comments.append(_remark(self.nodes[at:]))
                break
            if has(piece.nodes[:1], (v.EXISTS,)):
                piece.nodes.append(node)
            elif free and self.is_bracketed_condition(at):
                inner = pieces_of(node.items)
                inner[0].lead = inner[0].lead or replace(node, kind="text", text=v.IF, note="where")
                pieces += [*inner, Piece()]
            elif free and self.is_wording(at, piece):
                pieces.append(Piece(lead=node))
            elif node.text in _PUNCTUATION and self.ends_statement(at, piece):
                piece.punctuated = True
                more = piece.qualifies and node.text == "," and is_range(self.item_after(at))
                pieces.append(Piece(lead=piece.lead if more else None))
            elif node.text == ":" and piece.qualifies:
                pieces.append(Piece())
            elif self.starts_statement(node, piece) or self.ends_quantifier(at, piece):
                pieces.append(Piece([node]))
            else:
                piece.nodes.append(node)
        return pieces

    def after(self, at: int) -> Nodes:
        return self.nodes[at + 1 : at + _LOOKAHEAD]

    def item_after(self, at: int) -> Nodes:
        return split(self.after(at), (*_PUNCTUATION, "text", v.IF, v.FORALL))[0]

    def starts_statement(self, node: Node, piece: Piece) -> bool:
        if node not in self.apart or not piece.is_complete or node.text in v.AWAITING - v.BINDERS:
            return False
        return piece.lead is not None or has(piece.nodes, v.LINKS)

    def ends_quantifier(self, at: int, piece: Piece) -> bool:
        """In ∀t > 0 f(t) ≤ 1, a small space is all that parts the range from the statement."""
        node = self.nodes[at]
        if piece.lead is None or piece.lead.text != v.FORALL or node.gap < v.THIN:
            return False
        is_operand = node.text not in v.AWAITING - v.BINDERS and has(self.after(at), v.LINKS)
        return is_operand and piece.is_complete and is_range(piece.nodes)

    def starts_comment(self, at: int) -> bool:
        """A comment runs to the end of the row, whatever formulas it has in it."""
        node = self.nodes[at]
        if node.kind == "text":
            label = not at and node.note.strip().endswith((")", "]")) and len(self.nodes) > 1
            is_beside = node in self.apart and has(self.nodes[:at], v.LINKS)
            named = is_beside and _NAMED_REASON.match(node.note) and ":" not in node.note
            return bool(named or REASON.match(node.note)) and not label
        if node.text == r"\because" or (at and node in self.apart and self.is_aside(at)):
            return True
        if node.text not in ("(", "[") or not at:
            return False
        if any(item.text not in _PUNCTUATION for item in self.after(at)):
            return False
        if node.gap >= v.THIN and any(_is_word(item) for item in node.items):
            return True
        if node.items and node.items[0].kind == "text" and not node.items[0].note.isascii():
            return bool(REASON.match(node.items[0].note)) or node.gap > 0
        worded = has(node.items, ("text", r"\because")) and (node in self.apart or node.gap > 0)
        numbered = source(node.items).strip("*").isdigit() or not source(node.items).strip("*")
        return worded or (numbered and node in self.apart)

    def is_aside(self, at: int) -> bool:
        """What stands apart after a relation, and is a pointer, a label or a reason in brackets."""
        node, rest = self.nodes[at], trimmed(self.nodes[at:])
        if not has(self.nodes[:at], v.LINKS) or self.nodes[at - 1].text in v.AWAITING | {";"}:
            return False
        if node.text in _POINTERS or (node.kind == "bad" and node.text.strip() == "|"):
            return node.text != v.DOTS or len(rest) > 1
        if node.text == "[" and len(rest) == 1:
            return has(node.items, v.LINKS) and not is_range(node.items)
        return (
            node.text == "(" and len(rest) == 1 and _LABEL.fullmatch(source(node.items)) is not None
        )

    def is_bracketed_condition(self, at: int) -> bool:
        node = self.nodes[at]
        if not at or node.text != "(":
            return False
        if not (node in self.apart or node.gap >= v.THIN):
            return not trimmed(self.after(at)) and _is_proviso(self.nodes[at - 1], node)
        return has(node.items, v.LINKS | v.QUANTIFIERS) and not has(
            self.after(at), v.AWAITING - {","}
        )

    def is_wording(self, at: int, piece: Piece) -> bool:
        """Whether words or a quantifier part two statements, and are no part of a term."""
        node, following = self.nodes[at], self.after(at)[:1]
        if node.text in v.QUANTIFIERS:
            return node.text == v.FORALL or node.kind == "text" or bool(piece.nodes)
        if node.kind != "text" or node.text in (v.OFTEN, v.EVENTUALLY, v.OR, *v.IMPLICATIONS):
            return False
        if node.text != "text":
            return True
        if not piece.nodes:
            called = has(following, ("(",)) and " " not in node.note
            tight = node.note.isalpha() and node.note.islower() and node.note not in _LINKING
            if tight and following and following[0].gap < v.WIDE and following[0].kind != "text":
                return False  # an operator, such as plim
            return not (called or has(following, v.RELATIONS | v.OPERATIONS))
        spaced = node.gap >= v.THIN or (node.gap > 0 and not node.note.isupper())
        trailing = not following and spaced and has(piece.nodes, v.LINKS)
        return node in self.apart or not node.note.isalpha() or trailing

    def ends_statement(self, at: int, piece: Piece) -> bool:
        rest = self.after(at)
        if not rest or not piece.nodes or rest[0].kind == "text" or rest[0].text == v.FORALL:
            return True
        if self.nodes[at].text == ".":
            return rest[0].text in v.LINKS or rest[0].gap >= v.THIN or rest[0] in self.apart
        following = self.item_after(at)
        if is_decimal_comma(self.nodes, at):
            return False
        if not has(piece.nodes, v.LINKS):
            quantified = piece.lead is not None and piece.lead.text == v.FORALL
            return rest[0] in self.apart or (
                quantified and has(following, v.LINKS) and not is_range(following)
            )
        if rest[0] in self.apart:
            return True
        if has(following, v.LINKS):
            return not _shares_bounds(piece.nodes, following)
        listing = rest[0].kind == "number" or v.DOTS in (rest[0].text, piece.nodes[-1].text)
        return not listing and has(rest, v.LINKS)


def _is_proviso(before: Node, brackets: Node) -> bool:
    """(t > 0) or (n → ∞) right after a term. That of P(t > 0) or 1(t > 0) is an argument."""
    items = brackets.items
    if has(items[:1], (v.FORALL,)) or (is_range(items) and has(items, v.ARROWS)):
        return before.kind != "word" and before.text != "P"
    takes_event = before.kind in ("word", "text") or base_letter(before.text) in _TAKE_EVENTS
    return is_range(items) and not takes_event and not any(x.text.isupper() for x in items)


def _is_word(node: Node) -> bool:
    """A long word that is typed as mathematics."""
    return node.kind == "letter" and node.bare and _WORD.fullmatch(node.text) is not None


def _shares_bounds(first: Nodes, second: Nodes) -> bool:
    """0 < a, b < 1 is one statement."""
    kinds = [
        node.kind if node.kind != "sign" else node.text.replace(r"\le", "<")
        for node in (*first, *second[:2])
    ]
    return kinds == ["number", "<", "letter", "letter", "<"]


def _remark(nodes: Nodes) -> str:
    """Words and formulas as one line of text."""
    parts = (node.note if node.kind == "text" else f" {source([node])} " for node in nodes)
    return " ".join("".join(parts).split())


def _with_trails(pieces: list[Piece]) -> list[Piece]:
    """Words that lead to no relation trail the statement before them."""
    kept: list[Piece] = []
    for piece in pieces:
        lead = piece.lead
        stated = has(piece.nodes, v.LINKS) or (
            piece.nodes and (not kept or (lead and lead.text in _LEADS))
        )
        if lead is not None and not stated:
            formula = f" ${source(piece.nodes)}$" if piece.nodes else ""
            piece = replace(piece, nodes=[], lead=None, words=[words_of(lead) + formula])
        if piece.nodes or piece.words or piece.comments or piece.punctuated:
            kept.append(piece)
    return kept


def is_range(nodes: Nodes) -> bool:
    """A short condition on a bare name, such as t > 0 or i = 1, …, n."""
    sides, signs = cut(nodes, v.LINKS)
    texts = {sign.text for sign in signs}
    listing = texts == {"="} and has(sides[-1], (",", v.DOTS))
    if not signs or not (listing or texts <= _RANGE_SIGNS) or not all(map(_is_simple, sides)):
        return False
    named = sides if len(sides[0]) == 1 else sides[:-1]
    return any(all(map(_is_name, split(side))) for side in named)


def _is_simple(nodes: Nodes) -> bool:
    parts = list(walk(nodes))
    return len(parts) < 10 and not any(node.kind == "word" for node in parts)


def _is_name(nodes: Nodes) -> bool:
    inner = nodes[0].items if len(nodes) == 1 and nodes[0].text == "|" else nodes
    return only(inner, "letter") is not None
