"""What commas do in a formula: `x, y > 0`, `i = 1, …, n`, `0 < a, b < 1` and `0,05`."""

from dataclasses import dataclass, field, replace

from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.inference import INDEX_LETTERS
from derive.reader.formulas.nodes import Node, Nodes, cut, has, only
from derive.reader.formulas.numbers import continues_numeral

_STATED = v.LINKS | v.QUANTIFIERS
_MIRRORED = {"<": ">", r"\le": r"\ge"}


@dataclass
class Clause:
    """A relation, with the bare items before it and, after `=`, the values behind it."""

    subjects: list[Nodes]
    nodes: Nodes
    values: list[Nodes] = field(default_factory=list)


def is_dots(nodes: Nodes) -> bool:
    return len(nodes) == 1 and nodes[0].text == v.DOTS


def is_decimal_comma(nodes: Nodes, at: int) -> bool:
    """Not in `i = 1,2` or `k = 0,1,…`."""
    if not 0 < at < len(nodes) - 1 or not continues_numeral(*nodes[at - 1 : at + 2]):
        return False
    whole, digits = nodes[at - 1].text, nodes[at + 1].text
    if len(digits) > 1:
        return True
    around = [node.text for node in (*nodes[max(at - 2, 0) : at - 1], *nodes[at + 2 : at + 3])]
    if "," in around or v.DOTS in around:
        return False
    counted = at > 2 and nodes[at - 3].text in INDEX_LETTERS and nodes[at - 2].text == "="
    return not (counted and whole == str(int(digits) - 1))


def items(nodes: Nodes) -> list[Nodes]:
    """Parted at commas, but not inside a number."""
    pieces: list[list[Node]] = [[]]
    for at, node in enumerate(nodes):
        if node.text not in (",", ";") or is_decimal_comma(nodes, at):
            pieces[-1].append(node)
        else:
            pieces.append([])
    return list(pieces)


def clauses(nodes: Nodes) -> list[Clause]:
    found: list[Clause] = []
    waiting: list[Nodes] = []
    for piece in items(nodes):
        if has(piece, _STATED):
            found.append(Clause(waiting, piece))
            waiting = []
        elif found and not waiting and _is_value(found[-1], piece):
            found[-1].values.append(piece)
        else:
            waiting.append(piece)
    return found + [Clause([], piece) for piece in waiting]


def _is_value(clause: Clause, piece: Nodes) -> bool:
    """Whether this item goes on with the list in `i = 1, …`."""
    sides, signs = cut(clause.nodes, v.RELATIONS)
    if len(signs) != 1 or signs[0].text not in ("=", r"\in") or not (piece and sides[1]):
        return False
    if clause.values and clause.values[-1][-1].text == v.DOTS:
        return True
    successor = len(piece) > 1 and piece[0].text == sides[1][0].text and piece[0].bare
    return successor or piece[0].kind == "number" or piece[0].text == "-" or has(piece, (v.DOTS,))


def with_shared_bounds(found: list[Clause]) -> list[Clause] | None:
    """0 < a, b < 1 as one clause for each bound, if that is what these are."""
    if len(found) != 2 or found[0].subjects or found[0].values or found[1].values:
        return None
    (low, *first), rising = cut(found[0].nodes, v.LINKS)
    (last, *high), falling = cut(found[1].nodes, v.LINKS)
    if len(rising) != 1 or len(falling) != 1 or not low or low[-1].kind != "number":
        return None
    names = [*first, *found[1].subjects]
    if not all(only(name, "letter") or is_dots(name) for name in (*names, last)):
        return None
    if rising[0].text not in _MIRRORED or falling[0].text not in _MIRRORED:
        return None
    above = replace(rising[0], text=_MIRRORED[rising[0].text])
    return [Clause(names, [*last, above, *low]), Clause(names, [*last, *falling, *high[0]])]
