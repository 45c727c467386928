"""Names as a text introduces them, alone or as the subjects of a hypothesis."""

from dataclasses import replace
from typing import TYPE_CHECKING

from derive.reader.formulas import domains, dots, laws, lists, relations, sets, spaces
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.declarations import Name
from derive.reader.formulas.inference import looks_random
from derive.reader.formulas.nodes import (
    Node,
    Nodes,
    cut,
    find,
    has,
    joined,
    only,
    source,
    split,
    walk,
)
from derive.reader.formulas.results import FormulaError, UnsupportedError
from derive.reader.formulas.spelling import (
    Spelling,
    declaration,
    exponent_of,
    label,
    spelling,
)
from derive.terms import INFINITY, ONE, REAL, InRange, IsInt, Sym, Term, conjuncts, fresh

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

_NOT_A_NAME = "this is not a name"


def _parameter(parser: "Parser", nodes: Nodes, near: Node) -> Sym:
    """A parameter: the symbol that the text has for this letter, or a new one."""
    letter = only(nodes, "letter")
    if letter is None or exponent_of(letter) is not None:
        raise near.error(_NOT_A_NAME)
    entry = parser.table.get(label(letter))
    usable = entry is not None and entry.symbol.signature == REAL and entry.kind != "class"
    return entry.symbol if entry is not None and usable else Sym(label(letter))


def single(parser: "Parser", nodes: Nodes, near: Node) -> Name:
    """x, μ₁, Xᵢ, f(x, y) or Zᵢ(h)."""
    if not 0 < len(nodes) <= 2:
        raise (nodes[0] if nodes else near).error(_NOT_A_NAME)
    node = nodes[0]
    if node.kind == "text" and node.note.strip().isalpha():
        node = replace(node, kind="letter", text=rf"\mathrm{{{node.note.strip()}}}")
    if node.kind != "letter" or exponent_of(node) is not None:
        raise node.error(_NOT_A_NAME)
    if has((node.sub or ())[1:], v.SIGNS) and any(looks_random(x.text) for x in node.sub or ()):
        raise node.error(_NOT_A_NAME)  # M_{X + Y} is the function M of another variable
    arguments: tuple[Sym, ...] = ()
    random = len(nodes) == 2 and source(nodes[1].items) == r"\omega"
    if len(nodes) == 2 and (nodes[1].text not in ("(", "[") or not nodes[1].bare):
        raise nodes[1].error(_NOT_A_NAME)
    if len(nodes) == 2 and not random:
        pieces = split(nodes[1].items, (",", ";"))
        dot = [Node("letter", "x", node.offset, node.first, node.last)]
        arguments = tuple(
            _parameter(parser, dot if source(p) == r"\cdot" else p, nodes[1]) for p in pieces
        )
    spelled = spelling(parser, node)
    if spelled.indices and not all(only(index, "letter") for index in spelled.indices):
        if parser.declared(spelled.key) or any(item.kind == "letter" for item in node.sub or ()):
            raise node.error("this is a member of a family, not a name")
        spelled = Spelling(label(node), None, [])
    indices = tuple(_parameter(parser, index, node) for index in spelled.indices)
    if len({*indices, *arguments}) < len(indices) + len(arguments):
        raise node.error("a parameter occurs twice")
    return Name(spelled.text, indices, arguments, random=random)


def listed(parser: "Parser", nodes: Nodes, near: Node) -> list[Name]:
    colon = find(nodes, (":",))
    if colon is not None and has(nodes[colon:], (r"\to", r"\mapsto")):
        return [_mapping(name, nodes[colon + 1 :]) for name in listed(parser, nodes[:colon], near)]
    pieces = [piece for piece in _items(nodes) if piece]
    parser.count(near, len(pieces))
    names: list[Name] = []
    while pieces:
        end = next((at for at, piece in enumerate(pieces) if piece[0].text == v.DOTS), None)
        letter = pieces[0][0].text
        if end and all(piece[0].text == letter for piece in pieces[:end]):
            stop = end + 1
            while stop < len(pieces) and pieces[stop][0].text in (letter, v.DOTS):
                stop += 1
            names.append(_family(parser, pieces[:stop], end))
            pieces = pieces[stop:]
        elif only(pieces[0], "group"):
            names += _enclosed(parser, pieces.pop(0)[0])
        else:
            names.append(single(parser, pieces.pop(0), near))
    if not names:
        raise near.error(_NOT_A_NAME)
    return names


def _items(nodes: Nodes) -> list[Nodes]:
    items: list[Nodes] = []
    for piece in split(nodes, (",", v.AND)):
        parts, found = cut(piece, (v.DOTS,))
        items.append(parts[0])
        for sign, part in zip(found, parts[1:], strict=True):
            items += [[sign], part]
    return items


def _mapping(name: Name, signature: Nodes) -> Name:
    """f : A × B → C. A map on Ω is a random variable."""
    domain = split(signature, (r"\to", r"\mapsto"))[0]
    if source(domain) == r"\Omega":
        return replace(name, random=True)
    count = len(split(domain, (r"\times",)))
    return replace(name, arguments=tuple(Sym(f"x_{at}" if at else "x") for at in range(count)))


def _family(parser: "Parser", pieces: list[Nodes], gap: int) -> Name:
    first = pieces[0]
    members = [piece for piece in pieces if piece[0].text != v.DOTS]
    if any(piece[0].sub is None or source(piece[1:]) != source(first[1:]) for piece in members):
        raise first[0].error(dots.UNCLEAR)
    indices = joined([piece[0].sub or piece for piece in pieces], first[0])
    if gap == 1 and len(members) == 1:
        low: Term = parser.number(first[0].sub or (), first[0])
        high: Term = INFINITY
    else:
        run = dots.listed(parser, indices, first[0])
        if run.body != run.index:
            raise first[0].error("its indices are not consecutive")
        low, high = run.low, run.high
    plain = single(parser, [replace(first[0], sub=None), *first[1:]], first[0])
    index = fresh("i", [low, high, *plain.arguments])
    return replace(plain, indices=(index,), low=low, high=high)


def _enclosed(parser: "Parser", group: Node) -> list[Name]:
    """(Xₙ)ₙ≥₁, {Aᵢ}ᵢ₌₁ⁿ or (X₁, …, Xₙ)."""
    if group.text not in ("(", r"\{"):
        raise group.error(_NOT_A_NAME)
    colon = find(group.items, (":", v.MID, ";"))
    inner = group.items if colon is None else group.items[:colon]
    head = group.sub if colon is None else group.items[colon + 1 :]
    if head is None and len(split(inner)) == 2 and has(split(inner)[1], v.RELATIONS):
        inner, head = split(inner)
    names = listed(parser, inner, group)
    if len(names) != 1 or len(names[0].indices) != 1 or names[0].low is not None:
        if head is not None or not group.bare or (len(names) == 1 and names[0].low is None):
            raise group.error(_NOT_A_NAME)
        return names
    if head is None or only(head, "letter"):
        return [replace(names[0], low=ONE, high=INFINITY)]
    sub = [Node("letter", names[0].indices[0].name, group.offset, group.first, group.last)]
    heading = domains.Head(group, head, sub, group.sup, discrete=True)
    (found,), _ = domains.read(parser, heading, (), lambda: ONE)
    if found.low is None or found.conditions:
        return names
    return [replace(names[0], low=found.low, high=INFINITY if found.high is None else found.high)]


def subjects(parser: "Parser", nodes: Nodes) -> list[Name]:
    found: dict[str, Name] = {}
    for clause in (clause for part in split(nodes, (v.AND,)) for clause in lists.clauses(part)):
        sides, signs = cut(clause.nodes, v.RELATIONS)
        if not signs:
            continue
        sign, right = signs[0], sides[1]
        sides[0] = joined([*clause.subjects, sides[0]], sign)
        for side in sides if sign.text in (*v.ORDERS, r"\ne") else sides[:1]:
            for name in _names_or_none(parser, side, sign):
                found.setdefault(
                    name.key, _described(parser, name, sign, right, bool(clause.values))
                )
    return list(found.values())


def _names_or_none(parser: "Parser", nodes: Nodes, near: Node) -> list[Name]:
    if len(nodes) == 1 and nodes[0].text == "|" and source(nodes[0].items).islower():
        nodes = nodes[0].items if len(nodes[0].items) == 1 else nodes  # |s| < 1 is a range of s
    try:
        names = listed(parser, nodes, near)
    except FormulaError:
        return []
    constants = ("e", r"\pi", "E", "P", r"\mathcal{P}", r"\omega")
    return [name for name in names if name.text not in constants or parser.declared(name.key)]


def _described(parser: "Parser", name: Name, sign: Node, right: Nodes, counted: bool) -> Name:
    random = (
        sign.text == r"\sim"
        or laws.is_table(right)
        or (looks_random(name.key) and not name.arguments)
    )
    name = replace(name, random=name.random or random)
    if relations.is_optimiser(sign, right):
        owner = sets.class_named_in(parser, right[0].sub or ())
        random = any(_is_random(parser, node) for node in walk(right[1:]))
        return replace(name, kind="element" if owner else None, member_of=owner, random=random)
    if counted or (sign.text == "=" and has(right, (v.DOTS,)) and not has(right, v.OPERATIONS)):
        return replace(name, kind="integer")
    if sign.text in (r"\subseteq", r"\supseteq"):
        return replace(name, kind="event" if source(right) == r"\Omega" else None)
    if sign.text != r"\in":
        return name
    if right and right[0].text == r"\mathbb{C}":
        return replace(name, kind="complex" if right[0].sup is None else "unsupported")
    if not name.random and _reaches_infinity(right):
        return replace(name, kind="unsupported")
    if spaces.is_space(right):
        return replace(name, random=True) if not name.text.islower() else name
    if owner := sets.named_class(parser, right) or sets.superclass(parser, right):
        return replace(name, kind="element", member_of=owner)
    try:
        element = Sym("x", serial=-1)
        parts = conjuncts(sets.membership(parser, right, sign)(element))
    except FormulaError as error:
        return replace(name, kind="unsupported" if isinstance(error, UnsupportedError) else None)
    whole = any(isinstance(part, InRange | IsInt) and part.args[0] == element for part in parts)
    return replace(name, kind="integer" if whole else None)


def _reaches_infinity(nodes: Nodes) -> bool:
    """[0, ∞] and the line with both its ends hold more than numbers."""
    if len(nodes) != 1:
        return False
    node, ends = nodes[0], split(nodes[0].items)
    closed = [
        end for end, is_in in ((ends[0], node.text == "["), (ends[-1], node.note == "]")) if is_in
    ]
    return node.text == r"\bar{\mathbb{R}}" or any(has(end, (r"\infty",)) for end in closed)


def _is_random(parser: "Parser", node: Node) -> bool:
    """Whether this letter may depend on the sample, as an undeclared estimate may."""
    if node.kind != "letter":
        return False
    entry = declaration(parser, node)
    estimate = node.sub is not None or node.text.startswith((r"\hat", r"\bar"))
    return estimate or looks_random(node.text) if entry is None else entry.random
