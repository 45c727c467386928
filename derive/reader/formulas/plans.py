"""Which links a statement has, and what stands on each side of each."""

from dataclasses import dataclass, replace

from derive.reader.formulas import lists
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.inference import COUNT_LETTERS
from derive.reader.formulas.nodes import Node, Nodes, cut, find, has, mentions, walk
from derive.reader.formulas.spelling import plain_letter

_JOINING = v.QUANTIFIERS | {v.OR, v.AND, v.OFTEN, v.EVENTUALLY, r"\neg"}
_MIN_TOKENS = 3  # of a side that is more than a name or a bound


@dataclass(slots=True)
class Plan:
    """`sign` between `left` and `right`, given the statement and the arrow in `antecedent`."""

    sign: Node
    position: int
    left: Nodes
    right: Nodes
    antecedent: tuple[Nodes, Node] | None = None
    whole: bool = False  # the sides and the sign are one formula, with no chain in it


def plans_of(nodes: Nodes) -> list[Plan]:
    stages, arrows = cut(nodes, v.IMPLICATIONS)
    if arrows and not stages[0]:
        return plans_of(nodes[1:]) if len(stages) > 1 and stages[1] else []
    if not arrows or nodes[0].text in v.QUANTIFIERS:
        return [] if _is_notation(nodes) else _links(nodes, None)
    plans = _links(stages[0], None) if _is_derivation(stages[0]) else []
    position = 0
    for before, arrow, after in zip(stages, arrows, stages[1:], strict=False):
        links = _links(after, (before, arrow))
        if arrow.text == v.IMPLIES and len(links) > 1 and not _is_range(after):
            plans += links
            position = 0
        else:
            position += 1
            plans.append(Plan(arrow, position, before, after, whole=True))
    return plans


def with_implications(nodes: Nodes) -> Nodes:
    """A plain arrow between two relations says "hence", if what is before it can have no limit."""
    if not has(nodes, (r"\to",)):
        return nodes
    sides, signs = cut(nodes, v.LINKS)
    meant = {
        sign
        for before, sign, after, side in zip(signs, signs[1:], signs[2:], sides[1:], strict=False)
        if sign.text == r"\to"
        and sign.bare
        and {before.text, after.text} <= v.ORDERS | {"="}
        and not mentions(side, COUNT_LETTERS)
        and not any(node.sub for node in walk(side))
    }
    return [replace(node, text=v.IMPLIES) if node in meant else node for node in nodes]


def _is_notation(nodes: Nodes) -> bool:
    """`f : A → B` and `x ↦ x²` state nothing."""
    colon, sign = find(nodes, (":",)), find(nodes, v.LINKS)
    if has(nodes, (r"\mapsto",)):
        return True
    mapping = colon is not None and sign is not None and colon < sign and nodes[sign].text == r"\to"
    return mapping and nodes[0].text not in v.QUANTIFIERS


def _is_range(nodes: Nodes) -> bool:
    """a ≤ x ≤ b is one statement about x."""
    sides, signs = cut(nodes, v.RELATIONS)
    ordered = all(sign.text in v.ORDERS for sign in signs)
    return len(signs) == 2 and ordered and plain_letter(sides[1]) is not None


def _is_derivation(nodes: Nodes) -> bool:
    """An antecedent with several links is argued for, unless it only states a range."""
    sides, signs = cut(nodes, v.RELATIONS)
    long = sum(side[-1].last - side[0].first >= _MIN_TOKENS for side in sides if side)
    return len(signs) > 1 and has(signs, ("=",)) and long > 1


def _links(nodes: Nodes, antecedent: tuple[Nodes, Node] | None) -> list[Plan]:
    sides, signs = cut(nodes, v.LINKS)
    if signs and _is_one_formula(nodes, sides, signs):
        sign = signs[-1] if nodes[0].text in v.QUANTIFIERS else signs[0]
        at = nodes.index(sign)
        return [Plan(sign, 1, nodes[:at], nodes[at + 1 :], antecedent, whole=True)]
    plans = []
    for at, sign in enumerate(signs):
        left, right = sides[at], sides[at + 1]
        if lists.is_dots(right) and left and (at or len(signs) > 1):
            # The links on both sides of dots are one. Trailing dots need two terms before them.
            if at + 1 < len(signs):
                right = [*right, signs[at + 1], *sides[at + 2]]
            else:
                left = [*sides[at - 1], signs[at - 1], *left]
            plans.append(Plan(sign, at + 1, left, right, antecedent, whole=True))
        elif not (at and lists.is_dots(left)):
            plans.append(Plan(sign, at + 1, left, right, antecedent))
    return plans


def _is_one_formula(nodes: Nodes, sides: list[Nodes], signs: list[Node]) -> bool:
    """Lists, quantifiers and connectives make one statement of several relations."""
    if any(len(lists.items(side)) > 1 for side in sides if has(side, (",", ";"))):
        return True
    if any(
        node.text in v.QUANTIFIERS or (node.text in _JOINING and node.kind == "text")
        for node in nodes
    ):
        return True
    return not has(signs, ("=",)) and any(has(side, (v.AND, v.OR)) for side in sides[1:-1])
