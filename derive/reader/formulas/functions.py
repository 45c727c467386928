"""Brackets, fractions, roots, cases and the named functions."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from derive.reader.formulas import (
    conventional,
    derivatives,
    events,
    integrals,
    laws,
    numbers,
    opaque,
    probability,
    sets,
    spaces,
    symbols,
)
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.nodes import Node, Nodes, has, only, source, split, trimmed, walk
from derive.reader.formulas.spelling import is_atomic, is_variable, plain_letter
from derive.terms import (
    HALF,
    OMEGA,
    ONE,
    REAL,
    TWO,
    ZERO,
    Abs,
    Arccos,
    Arcsin,
    Arctan,
    Binomial,
    Ceil,
    Cos,
    Cosh,
    Erfc,
    Exp,
    Floor,
    Indicator,
    Ite,
    Le,
    Log,
    LogBase,
    Lt,
    Mul,
    Not,
    Num,
    Pow,
    Sin,
    Sinh,
    Tan,
    Tanh,
    Term,
)

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

BASE_TWO = "log is in base 2"
_FUNCTIONS: dict[str, Callable[[Term], Term]] = {
    "exp": Exp,
    "ln": Log,
    "sin": Sin,
    "cos": Cos,
    "tan": Tan,
    "cot": lambda x: Cos(x) / Sin(x),
    "sec": lambda x: ONE / Cos(x),
    "csc": lambda x: ONE / Sin(x),
    "arcsin": Arcsin,
    "arccos": Arccos,
    "arctan": Arctan,
    "sinh": Sinh,
    "cosh": Cosh,
    "tanh": Tanh,
    "coth": lambda x: Cosh(x) / Sinh(x),
    "sech": lambda x: ONE / Cosh(x),
    "csch": lambda x: ONE / Sinh(x),
    "arsinh": lambda x: Log(x + (x**TWO + ONE) ** HALF),
    "artanh": lambda x: HALF * Log((ONE + x) / (ONE - x)),
    "abs": Abs,
    "sqrt": lambda x: x**HALF,
    "floor": Floor,
    "ceil": Ceil,
    "erf": lambda x: ONE - Erfc(x),
    "erfc": Erfc,
    "sgn": lambda x: Indicator(x > ZERO) - Indicator(x < ZERO),
    "logit": lambda x: Log(x / (ONE - x)),
}
_OCCURS = v.words("occurs happens holds eintritt")
_PARTS = {"[": "the floor", r"\{": "the fractional part"}
_OTHERS = re.compile(r"\bother")
_ROUNDINGS = {r"\lfloor": Floor, r"\lceil": Ceil}


def group(parser: "Parser", node: Node) -> Term:
    following = parser.peek()
    inverse = source(node.sup or ()) == "-1" and plain_letter(node.items) is not None
    if inverse and following is not None and following.text == "(":
        return parser.scripted(opaque.term(parser, [node, parser.take().stripped()]), following)
    term = _content(parser, node)
    if node.sub is None or node.text == r"\|":
        return (
            parser.scripted(term, node) if node.sub is None else parser.power(term, node.sup, node)
        )
    sign = only(node.sub, "sign")
    if sign is not None and sign.text in ("+", "-"):
        return parser.power(parser.signed_part(term, sign), node.sup, node)
    if node.text in v.BRACKETS and (node.sup is not None or has(node.sub, ("=",))):
        return integrals.evaluated(parser, term, node)
    raise node.unsupported("brackets with a subscript")


def _content(parser: "Parser", node: Node) -> Term:
    items, bracket = node.items, node.text
    if bracket == "|":
        size = sets.size(parser, items, node)
        return Abs(parser.number(items, node)) if size is None else size
    if bracket in _ROUNDINGS:
        return _ROUNDINGS[bracket](parser.number(items, node))
    if bracket == r"\|":
        moment = spaces.norm(parser, node)
        return Abs(opaque.term(parser, [node.unraised()])) if moment is None else moment
    if bracket == r"\langle":
        return opaque.term(parser, [node.stripped()])
    if bracket + node.note in ("(]", "[)", "][", "[[", "]]"):
        raise node.error("an interval stands where a number is needed")
    if bracket in ("[", r"\{") and not parser.events and _is_lone_number(parser, items):
        return _needless(parser, node)
    if not has(items, v.STATEMENT_SIGNS) and not (bracket == r"\{" and has(items, (":", v.MID))):
        return parser.read(items, node, parser.events)
    event = events.event(parser, items, node)
    iverson = bracket in ("[", r"\llbracket") and not parser.events
    return Indicator(event) if iverson else event


def _is_lone_number(parser: "Parser", nodes: Nodes) -> bool:
    """x or 2.5, around which brackets would be needless."""
    return is_atomic(nodes) and not is_variable(parser, nodes[0])


def _needless(parser: "Parser", node: Node) -> Term:
    """[x] may be the floor, and {x} the fractional part. In a claim no reading is assumed."""
    term, shown = parser.read(node.items, node), source([node.stripped()])
    if term.sort != REAL:
        return term
    if parser.choose(("part", node.text), f"{shown} is {_PARTS[node.text]}"):
        return Floor(term) if node.text == "[" else term - Floor(term)
    if not parser.is_claim or parser.choose("grouping", f"the brackets of {shown} only group"):
        return term
    return opaque.term(parser, [node.stripped()], random=OMEGA in term.symbols)


def command(parser: "Parser", node: Node) -> Term:
    term: Term
    if node.text == "cases":
        term = _cases(parser, node)
    elif node.text == r"\frac":
        if (derivative := derivatives.fraction(parser, node)) is not None:
            return derivative
        term = numbers.quotient(*(parser.number(part, node) for part in node.parts))
    elif node.text == r"\binom":
        term = Binomial(*(parser.number(part, node) for part in node.parts))
    elif node.text == r"\sqrt":
        power = numbers.quotient(ONE, parser.number(node.items, node)) if node.items else HALF
        term = Pow(parser.number(node.parts[0], node), power)
    elif node.text == r"\underline" and not has(list(walk(node.parts[0])), v.RELATIONS):
        term = parser.number(node.parts[0], node)  # a result, set off
    elif node.text == r"\bar" and (parser.events or has(node.parts[0], v.SET_OPERATIONS)):
        term = Not(parser.event(node.parts[0], node))
    else:
        term = opaque.term(parser, [node.stripped()])
    return parser.scripted(term, node)


def _cases(parser: "Parser", node: Node) -> Term:
    """Outside all its conditions the term is undefined, as 0/0 is."""
    if laws.is_table([node]):
        raise node.unsupported("tables of probabilities inside a term")
    term: Term = ZERO / ZERO
    rows = [row[row[0].text == "&" :] for row in split(node.items, (v.ROW,)) if row]
    parser.count(node, 4 * len(rows))
    for row in reversed(rows):
        marks = [at for at, item in enumerate(row) if item.text in ("&", v.IF, v.OTHERWISE)]
        marks = marks or [
            at for at, item in enumerate(row) if at and (item.gap >= v.WIDE or item.text == ",")
        ]
        if not marks:
            raise node.error("one of its rows has no condition")
        value = parser.number(trimmed(row[: marks[0]]), node)
        condition = trimmed([item for item in row[marks[0] :] if item.text not in ("&", v.IF)])
        condition = condition[has(condition[:1], (",",)) :]
        if condition and v.phrase_key(condition[-1].note) in _OCCURS:
            condition = condition[:-1]
        others = any(item.text == v.OTHERWISE or _OTHERS.search(item.note) for item in condition)
        if others and row is rows[-1] and not has(condition, v.RELATIONS):
            term = value
        else:
            term = Ite(events.event(parser, condition, node), value, term)
    if not rows:
        raise node.error("it has no rows")
    return _exhaustive(term)


def _exhaustive(term: Term) -> Term:
    """Drop the second of two conditions where it is just the negation of the first."""
    match term:
        case Ite(first, then, Ite(second, otherwise, _)) if _opposite(first, second):
            return Ite(first, then, otherwise)
    return term


def _opposite(first: Term, second: Term) -> bool:
    if first == Not(second) or second == Not(first):
        return True
    return {type(first), type(second)} == {Le, Lt} and first.args == second.args[::-1]


def word(parser: "Parser", node: Node) -> Term:
    name = node.text
    following = parser.peek()
    if name == "Var" and node.note == "D" and source(node.sup or ()) == "2":
        return probability.squared_deviation(parser, node)
    if name == "Var" and following is not None and has(following.items, (r"\|",)):
        return symbols.letter(parser, replace(node, kind="letter", text="D"))  # a divergence
    if name in probability.AVERAGES or name == v.INDICATOR:
        return probability.operator(parser, node, name)
    if name in ("det", "tr", "arg"):
        return opaque.term(parser, [node, parser.take()])
    exponent = node.sup
    if source(exponent or ()) == "-1":
        name, exponent = "arc" + name, None
    if node.primes or (name not in _FUNCTIONS and name not in ("log", "lg")):
        raise node.error("this function is not known")
    function = _logarithm(parser, node) if name in ("log", "lg") else _FUNCTIONS[name]
    if node.sub is not None and name != "log":
        raise node.error("the meaning of its subscript is not known")
    if following is not None and following.kind == "group" and following.text in ("(", "[", r"\{"):
        return parser.power(_bracketed(parser, function, parser.take(), name), exponent, node)
    return parser.power(function(_bare_argument(parser, node)), exponent, node)


def _logarithm(parser: "Parser", node: Node) -> Callable[[Term], Term]:
    base = parser.table.log_base
    if node.sub is not None:
        base = parser.number(node.sub, node)
    elif node.text == "lg":
        base = Num(10) if parser.choose("lg", "lg is in base 10") else TWO
    elif base is None:
        parser.rely_on("log is natural")
        base = TWO if parser.choose(BASE_TWO, BASE_TWO) else None
    return Log if base is None or base == Exp(ONE) else lambda x: LogBase(base, x)


def _bracketed(parser: "Parser", function: Callable[[Term], Term], node: Node, name: str) -> Term:
    """log(x)² is a square, but log(1 + x)ⁿ is the logarithm of a power."""
    if name == "exp":
        return parser.scripted(Exp(conventional.real_exponent(parser, node.items, node)), node)
    operand = parser.number(node.items, node)
    if node.sup is not None and node.sub is None and name in ("log", "ln", "lg"):
        inside = source(node.sup) != "2"
        other = f"the exponent is {'outside' if inside else 'inside'} the logarithm"
        if inside != parser.choose(node, other):
            return function(parser.scripted(operand, node))
    return parser.scripted(function(operand), node)


def _bare_argument(parser: "Parser", function: Node) -> Term:
    """Plain factors that follow without a space: log 2n is log(2n), and log n / n a quotient."""
    start = parser.peek()
    if function.text == "exp" and start is not None and start.text == "-":
        return parser.real(parser.signed_product(), function)
    operand = parser.real(parser.signed_factor(), function)
    if start is None or start.text in ("{", r"\frac") or start.kind in ("word", "sign"):
        extends = start is not None and start.text == r"\frac"
        return _with_factors(parser, function, operand, False) if extends else operand
    operand = _with_factors(parser, function, operand, True)
    slash, divisor = parser.peek(), parser.peek(1)
    if slash is None or slash.text != "/" or divisor is None or divisor.kind == "word":
        return operand
    if operand == ONE:
        return parser.divide(operand, parser.take())
    inside = isinstance(operand, Num) and divisor.kind != "number" and not slash.gap
    other = f"the division is {'outside' if inside else 'inside'} the {function.text}"
    return (
        parser.divide(operand, parser.take()) if inside != parser.choose(slash, other) else operand
    )


def _with_factors(parser: "Parser", function: Node, operand: Term, likely: bool) -> Term:
    while (node := parser.peek()) is not None and parser.starts_factor():
        if node.kind in ("word", "sign", "text") or node.gap >= v.THIN:
            break
        plain = node.kind == "letter" or node.text in ("|", r"\sqrt")
        joins = likely and plain and not (node.gap and not isinstance(operand, Num))
        other = f"{source([node])} is {'outside' if joins else 'inside'} the {function.text}"
        if joins == parser.choose(node, other):
            break
        operand = Mul(operand, parser.real(parser.juxtaposed(None, node), node))
    return operand
