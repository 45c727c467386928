"""`name = body` as a definition."""

from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from derive.reader.formulas import names, relations, sets, symbols
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.declarations import Declarations, Kind, Name
from derive.reader.formulas.inference import COUNT_LETTERS, base_letter, looks_random
from derive.reader.formulas.nodes import Node, Nodes, has, mentions, only
from derive.reader.formulas.parser import Parser
from derive.reader.formulas.readings import parsed
from derive.reader.formulas.results import Defining
from derive.reader.formulas.spelling import label
from derive.terms import BOOL, OMEGA, OUTCOME, Lam, Sym, Term, lam, lams, unbind


def define(left: Nodes, sign: Node, right: Nodes, table: Declarations, serial: int = 0) -> Defining:
    if not sign.bare and relations.is_in_law(Parser(table), sign):
        raise sign.error("this is not a definition")
    if sign.text == "=:":
        left, right = right, left
    name = names.single(Parser(table), left, sign)
    if (
        _is_operator(name, table)
        or relations.is_optimiser(sign, right)
        or _is_derivative(name, table)
    ):
        raise sign.error("this is not a definition")
    name = _with_index(name, left[0], right)
    is_set = _is_set(right)
    body = parsed(table, [sign, *right], partial(_function, name, right, sign, is_set))
    if any(_is_itself(symbol, name) for symbol in body.term.symbols):
        raise sign.error(f"{name.text} occurs on both sides")
    value = table.expand(body.term)
    kind: Kind = "set" if is_set else "event" if value.sort.endswith(BOOL) else "real"
    random = OMEGA in value.symbols or kind == "event" or name.random
    scope = table.child()
    scope.add(*body.inferred)
    owner = sets.superclass(Parser(scope), right) if is_set else None
    entry = scope.declare(name, kind, random=random, member_of=owner, serial=serial)
    entry = replace(entry, value=_with_outcome(value) if random else value)
    return Defining(name, entry, body, sign.text in (":=", "=:"))


def _is_operator(name: Name, table: Declarations) -> bool:
    """E(X) = 0 and p(A) = 1/2 define no function."""
    if len(name.arguments) != 1 or name.indices:
        return False
    entry = table.get(name.arguments[0].name)
    capital = base_letter(name.arguments[0].name).isupper() or (entry is not None and entry.random)
    if base_letter(name.text) in ("E", "P") and capital:
        return True
    return name.text in ("E", "P", r"\mathcal{P}") or (capital and name.text in ("p", "D", "V"))


def _is_derivative(name: Name, table: Declarations) -> bool:
    """f′(x) = … is a claim about a function that is already defined."""
    entry = table.get(name.key.replace("'", "")) if "'" in name.text else None
    return entry is not None and entry.value is not None and 0 < entry.arity == len(name.arguments)


def _with_index(name: Name, letter: Node, body: Nodes) -> Name:
    """B_N is a family where its body depends on N."""
    index = only(letter.sub, "letter")
    if name.indices or index is None or not index.bare or index.text not in COUNT_LETTERS:
        return name
    if not mentions(body, (index.text,)) or name.arguments:
        return name
    return replace(name, text=label(replace(letter, sub=None)), indices=(Sym(index.text),))


def _is_itself(symbol: Sym, name: Name) -> bool:
    return symbol.name == name.text and bool(symbol.subscripts) == bool(name.indices)


def _with_outcome(value: Term) -> Term:
    """Bind ω innermost, as the last parameter."""
    if not isinstance(value, Lam):
        return lam(OMEGA, value)
    variable, body = unbind(value)
    return lam(variable, _with_outcome(body))


def _is_set(nodes: Nodes) -> bool:
    group = only(nodes, "group")
    if group is None:
        return len(nodes) == 1 and nodes[0].text in sets.NUMBER_SETS
    if group.text == r"\{" and has(group.items, (":", v.MID)):
        return group.items[0].text not in (r"\omega", "w") and not has(group.items, v.QUANTIFIERS)
    listed = has(group.items, (",",)) and not has(group.items, v.RELATIONS)
    return listed and (group.text in ("[", r"\{") or group.note == "]")


def _function(name: Name, body: Nodes, sign: Node, is_set: bool, parser: Parser) -> Term:
    """The body, as a function of the name's parameters."""
    with ExitStack() as scope:
        variables = []
        for parameter in name.parameters:
            known = parser.table.of(parameter)
            kind: Kind = "integer" if parameter in name.indices else "real"
            if known is not None and not known.inferred:
                kind = known.kind
            owner = None if known is None else known.member_of
            variables.append(scope.enter_context(parser.binding(parameter.name, kind, owner)))
        if is_set:
            contains = sets.membership(parser, body, sign)
            element = scope.enter_context(parser.binding("x"))
            owner = sets.superclass(parser, body)
            term: Term = lam(element, contains(owner.enumerator(element) if owner else element))
        else:
            bracketed = len(body) == 1 and body[0].text == "[" and has(body[0].items, v.RELATIONS)
            term = parser.read(body, sign, bracketed and base_letter(name.text) in "ABCE")
            term = term if term.sort == BOOL else parser.real(term, sign)
        if symbols.class_of(parser, term) is not None:
            raise sign.unsupported("second names for the elements of a class")
        if any(_is_functional(parser, term, variable) for variable in variables):
            raise sign.unsupported("definitions whose parameter is a random variable")
        for position, variable in enumerate(variables):
            term = parser.capture(variable, term, likely=position < len(name.indices))
        return lams(variables, term)


def _is_functional(parser: Parser, body: Term, parameter: Sym) -> bool:
    """In V(X) = E[X²] the parameter is a whole random variable, and not one of its values."""
    known = parser.table.get(parameter.name)
    random = looks_random(parameter.name) or (known is not None and known.random)
    averaged = (part for part in body.walk() if isinstance(part, Lam) and part.over == OUTCOME)
    return any(
        parameter in part.symbols
        and (random or not any(s.domain[-1:] == (OUTCOME,) for s in part.symbols))
        for part in averaged
    )
