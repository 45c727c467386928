"""One formula, read as names, a hypothesis, a term, a set, a law or a definition."""

from collections.abc import Sequence

from derive.reader.formulas import definitions, laws, logic, names, relations, sets, symbols
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.commands import lex
from derive.reader.formulas.declarations import Declarations, Name
from derive.reader.formulas.nodes import Nodes, cut, has, only
from derive.reader.formulas.parser import Parser
from derive.reader.formulas.readings import parsed
from derive.reader.formulas.results import Defining, FormulaError, Parsed
from derive.reader.formulas.spelling import spelling
from derive.reader.scanner import tokenize
from derive.reader.tokens import Token
from derive.terms import BOOL, Term, lam

Tokens = Sequence[Token]


def _nodes(tokens: Tokens) -> Nodes:
    nodes = [node for node in lex(tokens) if node.text not in (v.ROW, "&")]
    while nodes and nodes[-1].text in (",", ".", ";", ":"):
        nodes.pop()
    if not nodes:
        raise FormulaError("the formula is empty", "", tokens[0].offset if tokens else 0)
    return nodes


def read_formula(latex: str, table: Declarations | None = None) -> Term:
    """A term, or a closed formula. Without a table every letter is a real number."""
    nodes = _nodes(tokenize(latex))
    table = Declarations(plain=True) if table is None else table

    def read(parser: Parser) -> Term:
        stated = has(nodes, v.STATEMENT_SIGNS | {"text"} if len(nodes) > 1 else ())
        return parser.formula(nodes, nodes[0]) if stated else parser.read(nodes, nodes[0])

    term = table.expand(parsed(table, nodes, read).term)
    return logic.close(term) if term.sort == BOOL else term


def read_term(tokens: Tokens, table: Declarations) -> Parsed:
    nodes = _nodes(tokens)
    return parsed(table, nodes, lambda parser: parser.read(nodes, nodes[0]))


def read_hypothesis(tokens: Tokens, table: Declarations, mode: str | None = None) -> Parsed:
    """Any formula, as one conjunction. `mode` is that of an arrow without a label."""
    nodes = _nodes(tokens)
    if not has(nodes, v.STATEMENT_SIGNS) and not has(nodes[0].items, v.STATEMENT_SIGNS):
        raise nodes[0].error("this states nothing")
    return parsed(table, nodes, lambda parser: logic.formula(parser, nodes, nodes[0], mode))


def read_membership(element: Term, tokens: Tokens, table: Declarations) -> Parsed:
    """That `element` is in the set."""
    nodes = _nodes(tokens)
    return parsed(table, nodes, lambda parser: sets.membership(parser, nodes, nodes[0])(element))


def read_law(tokens: Tokens, table: Declarations, uniform: bool = False) -> Parsed:
    """A named law, or with `uniform` the uniform law on a set."""
    nodes = _nodes(tokens)
    read = laws.uniform if uniform else laws.law
    return parsed(table, nodes, lambda parser: read(parser, nodes, nodes[0]))


def read_function(tokens: Tokens, table: Declarations) -> Parsed:
    """A function named without its argument. Over a class, it takes the code of an element."""
    nodes = _nodes(tokens)
    letter = only(nodes[:1], "letter")
    if letter is None or (nodes[1:] and (len(nodes) > 2 or len(nodes[1].items) != 1)):
        raise nodes[0].error("this is not the name of a function")

    def read(parser: Parser) -> Term:
        name = spelling(parser, letter)
        indices = [parser.number(index, letter) for index in name.indices]
        with parser.binding("h") as point:
            return lam(
                point, parser.real(symbols.applied(parser, letter, name, indices, [point]), letter)
            )

    return parsed(table, nodes, read)


def read_names(tokens: Tokens, table: Declarations) -> list[Name]:
    nodes = _nodes(tokens)
    return names.listed(Parser(table), nodes, nodes[0])


def subjects(tokens: Tokens, table: Declarations) -> list[Name]:
    """The names that a hypothesis is about, with what it says that they are."""
    try:
        return names.subjects(Parser(table), _nodes(tokens))
    except FormulaError:
        return []


def read_definition(tokens: Tokens, table: Declarations, serial: int = 0) -> Defining:
    """The first link of `name = body`."""
    nodes = _nodes(tokens)
    sides, signs = cut(nodes, v.LINKS)
    if not signs or signs[0].text not in relations.EQUALITIES:
        raise (signs or nodes)[0].error("this is not a definition")
    return definitions.define(sides[0], signs[0], sides[1], table, serial)
