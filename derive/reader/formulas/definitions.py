"""`name = body` as a definition."""

from contextlib import ExitStack
from dataclasses import replace

from derive.reader.formulas import chains, names, sets, symbols
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.declarations import Declarations, Kind, Name
from derive.reader.formulas.nodes import Node, Nodes, has, only
from derive.reader.formulas.parser import Parser
from derive.reader.formulas.results import Defining
from derive.terms import BOOL, OMEGA, Lam, Sym, Term, lam, lams


def define(left: Nodes, sign: Node, right: Nodes, table: Declarations, serial: int) -> Defining:
    if sign.text == "=:":
        left, right = right, left
    name = names.single(Parser(table), left, sign)
    if (
        name.text in ("E", "P", "p", r"\mathcal{P}")
        and left[1:]
        and sign.text == "="
        and (name.text != "p" or name.arguments[0].name.isupper())
    ):
        raise sign.error("its left side is not a name")
    is_set = _is_set(right)
    body = chains.parsed(table, sign, lambda parser: _function(parser, name, right, sign, is_set))
    if any(
        symbol.name == name.text
        and bool(symbol.subscripts) == bool(name.indices)
        and symbol.serial in (0, serial) + _serials(table, name)
        for symbol in body.term.symbols
    ):
        raise sign.error(f"{name.text} occurs on both sides")
    value = table.expand(body.term)
    opened = value(*name.parameters) if name.parameters and isinstance(value, Lam) else value
    kind: Kind = "set" if is_set else "event" if opened.sort == BOOL else "real"
    random = OMEGA in value.symbols or kind == "event"
    scope = table.child()
    scope.add(*body.inferred)
    if kind == "event" or random:
        value = _with_outcome(value)
    entry = scope.declare(name, kind, random=random, serial=serial)
    if not is_set and name.random and not random:
        value = _with_outcome(value)
    return Defining(name, replace(entry, value=value), body, sign.text in (":=", "=:"))


def _serials(table: Declarations, name: Name) -> tuple[int, ...]:
    entry = table.get(name.key)
    return () if entry is None else (entry.symbol.serial,)


def _with_outcome(value: Term) -> Term:
    """Bind ω innermost, as the last parameter."""
    if not isinstance(value, Lam):
        return lam(OMEGA, value)
    variable = Sym(value.name, serial=-1 - value.size)
    return lam(variable, _with_outcome(value(variable)))


def _is_set(nodes: Nodes) -> bool:
    group = only(nodes, "group")
    if group is None:
        return bool(only(nodes, "letter")) and nodes[0].text in (
            r"\mathbb{R}",
            r"\mathbb{N}",
            r"\mathbb{Z}",
        )
    if group.text == r"\{" and has(group.items, (":", v.MID)):
        return group.items[0].text != r"\omega"
    listed = has(group.items, (",",)) and not has(group.items, v.RELATIONS)
    return (listed and group.text in ("[", r"\{")) or (listed and group.note == "]")


def _function(parser: Parser, name: Name, body: Nodes, sign: Node, is_set: bool) -> Term:
    """The body, as a function of the name's parameters."""
    with ExitStack() as scope:
        variables = []
        for position, parameter in enumerate(name.parameters):
            known = parser.table.of(parameter)
            kind: Kind = "integer" if position < len(name.indices) else "real"
            kind, owner = (
                (kind, None) if known is None or known.inferred else (known.kind, known.member_of)
            )
            variables.append(scope.enter_context(parser.binding(parameter.name, kind, owner)))
        if is_set:
            contains = sets.membership(parser, body, sign)
            element = scope.enter_context(parser.binding("x"))
            term: Term = lam(element, contains(element))
        else:
            term = parser.read(body, sign)
            term = term if term.sort == BOOL else parser.real(term, sign)
        if symbols.class_of(parser, term) is not None:
            raise sign.error("a second name for an element of a class is not supported")
        for variable in variables[: len(name.indices)]:
            term = parser.capture(variable, term)
        return lams(variables, term)
