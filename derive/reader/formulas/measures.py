"""E and P with a subscript. They are the plain operators if it names all that is random."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from derive.reader.formulas import opaque, probability
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.declarations import Declaration
from derive.reader.formulas.inference import INDEX_LETTERS
from derive.reader.formulas.nodes import (
    Node,
    Nodes,
    bracket,
    find,
    has,
    mentions,
    only,
    source,
    split,
    walk,
)
from derive.reader.formulas.results import UnsupportedError
from derive.reader.formulas.spelling import is_variable, plain_letter, spelling
from derive.terms import (
    OMEGA,
    OUTCOME,
    REAL,
    App,
    CondExpect,
    Expect,
    Lam,
    Sym,
    Term,
    arrow,
    lam,
    lams,
    substitute,
)

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

_DRAWING = (r"\sim", r"\gets", r"\leftarrow", r"\in")
_PARAMETERS = v.words(r"\theta \mu \lambda p")
_USUALLY_DRAWN = v.words(r"S X Y Z x y z \sigma \epsilon \xi")
_STAND_IN = -1  # the serial of a bound symbol


def subscripted(parser: "Parser", node: Node, sub: Nodes, read: Callable[[], Term]) -> Term:
    start, letters = parser.at, _letters(sub)
    names = {letter.text for letter in letters}
    bracketed = start < len(parser.nodes) and parser.nodes[start].kind == "group"
    first = list(walk(parser.nodes[start : start + 1 if bracketed else None]))
    if (bar := find(sub, (v.MID,))) and node.text != v.PROBABILITY and not has(sub, _DRAWING):
        return _given(parser, node, sub[:bar], sub[bar + 1 :], read)
    term: Term | None
    if _is_measure(parser, sub, first):
        with suppress(UnsupportedError):
            term = _under_measure(parser, node, sub, read(), parser.nodes[start : parser.at])
            return parser.power(term, node.sup, node)
        parser.at = start
    labelled = any(item.sub and mentions(item.sub, names) for item in first)
    try:
        if has(sub, _DRAWING) and letters and not labelled:
            term, others = _over_drawn(parser, sub, letters, read)
        else:
            term, others = _over_named(parser, sub, names, first, read)
    except UnsupportedError:
        if parser.at != start + 1 or parser.nodes[start].kind != "group":
            raise
        term, others = None, True
    operand = parser.nodes[start : parser.at]
    # An inner E_y leaves the outer x random.
    averages = (item for item in walk(operand) if item.text in probability.AVERAGES)
    nested = any(item.sub and not has(item.sub, (v.MID,)) for item in averages)
    if term is None or others or nested:
        return opaque.term(parser, [node, *operand], random=others)
    parser.doubt(f"the subscript of {source([node])} is taken to name all that is random")
    return parser.power(term, node.sup, node)


def _given(
    parser: "Parser", node: Node, drawn: Nodes, given: Nodes, read: Callable[[], Term]
) -> Term:
    """E_{X|Y} is the mean given Y, if nothing else is random."""
    start, term = parser.at, read()
    names = {item.text for item in (*drawn, *given)}
    is_plain = bool(given) and not has(given, v.RELATIONS) and node.sup is None
    if (
        isinstance(term, Expect)
        and is_plain
        and all(x.name in names for x in _random_symbols(parser, term))
    ):
        return probability.conditional_mean(parser, given, node)(term.variable(OMEGA))
    return opaque.term(parser, [node, *parser.nodes[start : parser.at]], random=True)


def _averaged(term: Term) -> set[Sym]:
    """The random symbols of a term, without those that a conditional mean has integrated out."""
    if isinstance(term, CondExpect):
        return _averaged(term.args[1])
    own = {term.head} if isinstance(term, App) and OUTCOME in term.head.domain else set()
    return own.union(*map(_averaged, term.args))


def _is_measure(parser: "Parser", sub: Nodes, operand: Nodes) -> bool:
    """Whether a subscript names another probability, as θ, Q and H₀ do."""
    letter = plain_letter(sub)
    if parser.touched is not None or not (
        letter or only(sub, "text") or source(sub) in (r"\mathbb{P}", "0", "1")
    ):
        return False
    if any(item.sub and item.text in ("E", "P", *probability.AVERAGES) for item in operand):
        return False
    if letter is None:
        return True
    if is_variable(parser, letter) or letter.text in _USUALLY_DRAWN | INDEX_LETTERS:
        return False
    return letter.text in _PARAMETERS or not mentions(operand, (letter.text,))


def _under_measure(parser: "Parser", node: Node, sub: Nodes, term: Term, operand: Nodes) -> Term:
    """Under another probability each variable is another one, of which nothing is known."""
    if parser.choose(("measure", source(sub)), f"the subscript {source(sub)} can be left out"):
        return term
    term = parser.table.expand(term)
    values: dict[Sym, Term] = {}
    for symbol in sorted(_random_symbols(parser, term), key=repr):
        name = Node("letter", symbol.name, node.offset, node.first, node.last)
        marks = [replace(name, kind="number", text=str(symbol.serial))] * bool(symbol.serial)
        nodes = [replace(name, sup=[bracket([*sub, *marks], node)])]
        points = [Sym("i", serial=_STAND_IN - 99 - at) for at in range(len(symbol.domain) - 1)]
        other = opaque.term(parser, nodes, points, symbol.result, random=True)
        values[symbol] = lams([*points, OMEGA], other)
    # A plain E inside, which may come from a definition, is under the first probability.
    means = sum(isinstance(part, Lam) and part.over == OUTCOME for part in term.walk())
    if not values or means > len(term.args):
        return opaque.term(parser, [node, *operand])
    return substitute(term, values)


def _letters(sub: Nodes) -> list[Node]:
    """The X and Y of E_{X,Y}, or the x of E_{x∼D}, if the subscript has nothing else."""
    sign = find(sub, _DRAWING)
    if sign is not None and has(sub[sign:], (",",)):
        return []
    if sign is None and has(sub, (v.DOTS,)) and len({x.text for x in sub} - {",", v.DOTS}) == 1:
        return [sub[0].stripped()]
    names = split(sub[0].items if sign == 1 and sub[0].kind == "group" else sub[:sign])
    letters = [letter for name in names if (letter := plain_letter(name)) and letter.bare]
    return letters if len(letters) == len(names) else []


def _random_symbols(parser: "Parser", term: Term) -> set[Sym]:
    return {symbol for symbol in parser.table.expand(term).symbols if OUTCOME in symbol.domain}


def _over_drawn(
    parser: "Parser", sub: Nodes, letters: list[Node], read: Callable[[], Term]
) -> tuple[Term | None, bool]:
    """x is a variable that only this subscript names. Also says whether more is random."""
    outer = parser.bound
    standing = {x.text: Sym(x.text, arrow(OUTCOME, REAL), _STAND_IN) for x in letters}
    parser.bound = outer | {key: Declaration(key, symbol) for key, symbol in standing.items()}
    try:
        term = read()
    finally:
        parser.bound = outer
    random = _random_symbols(parser, term)
    varying = any(is_variable(parser, item) and item.text not in standing for item in walk(sub))
    values = {
        standing[x.text]: lam(OMEGA, opaque.term(parser, [replace(x, sub=sub)], random=True))
        for x in letters
    }
    others = varying or bool(random - set(standing.values()))
    return substitute(term, values) if random else None, others


def _over_named(
    parser: "Parser", sub: Nodes, names: set[str], operand: Nodes, read: Callable[[], Term]
) -> tuple[Term | None, bool]:
    """X covers X and each Xᵢ, and S covers L_S. Also says whether more is random."""
    covered = set()
    for node in operand:
        if node.kind == "letter" and mentions([node], names):
            name = spelling(parser, node)
            covered.add(name.text)
            if mentions([node], names & _USUALLY_DRAWN):
                parser.inference.learn("random", name.key)
    term = read()
    written = _averaged(term)
    others = any(symbol.name not in covered for symbol in written)
    # Two laws for one letter are two measures.
    agreed = all(parser.laws.setdefault(name, source(sub)) == source(sub) for name in names)
    return term if written and agreed else None, others
