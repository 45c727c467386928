"""One relation between two sides."""

from dataclasses import replace
from functools import reduce
from typing import TYPE_CHECKING

from derive.reader.formulas import convergence, laws, opaque, probability, sets, symbols
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.nodes import Node, Nodes, has, only, source, split
from derive.terms import (
    ALONG_INTEGERS,
    BOOL,
    END,
    INFINITY,
    MINUS_INFINITY,
    OMEGA,
    TRUE,
    TWO,
    ZERO,
    Abs,
    Add,
    Approx,
    Covariance,
    Div,
    Eq,
    Exp,
    Expect,
    HasIntegral,
    HasLaw,
    Iff,
    Independent,
    Indicator,
    Integrable,
    Integral,
    Limit,
    Max,
    Maximum,
    Mul,
    Neg,
    Not,
    Num,
    Pair,
    Pow,
    SameLaw,
    Series,
    Sub,
    Sum,
    Summable,
    Sup,
    TendsToInfinity,
    Term,
    Variance,
    conjunction,
    exists,
    forall,
    fresh,
    integrable,
    lam,
    unbind,
)

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

EQUALITIES = ("=", ":=", "=:", r"\equiv")
_NEGATED = {negated: sign for sign, negated in v.NEGATIONS.items()}
_EVENT_SIGNS = v.words(r"\cup \cap \setminus \bigcup \bigcap \emptyset")


def relate(
    parser: "Parser", left: Nodes, sign: Node, right: Nodes, mode: str | None = None
) -> Term:
    text = sign.text
    if not left or not right:
        raise sign.error(f"its {'right' if left else 'left'} side is missing")
    if text in _NEGATED:
        return Not(relate(parser, left, replace(sign, text=_NEGATED[text]), right, mode))
    if text in v.ARROWS:
        return convergence.tends(parser, left, sign, right, mode)
    if text in v.ASYMPTOTIC:
        raise sign.error("asymptotic notation is not supported")
    if text == r"\in":
        return _member(parser, left, sign, right)
    if text == r"\sim":
        return HasLaw(lam(OMEGA, _variable(parser, left, sign)), laws.law(parser, right, sign))
    if text == r"\perp":
        return Independent(*(lam(OMEGA, _joint(parser, side, sign)) for side in (left, right)))
    if text in (r"\subseteq", r"\supseteq"):
        small, large = (left, right) if text == r"\subseteq" else (right, left)
        return _included(parser, small, sign, large)
    if text not in EQUALITIES and text not in v.ORDERS and text != r"\approx":
        raise sign.error("this relation is not supported")
    if text == "=" and convergence.mode_of(source(sign.sup or ())) == convergence.WEAKLY:
        return SameLaw(*(lam(OMEGA, _variable(parser, side, sign)) for side in (left, right)))
    events = text in EQUALITIES and (_is_event(parser, left) or _is_event(parser, right))
    return compare(parser, parser.read(left, sign, events), sign, parser.read(right, sign, events))


def _is_event(parser: "Parser", nodes: Nodes) -> bool:
    if nodes[0].kind == "group" and len(nodes) == 1:
        inner = nodes[0].items
        stated = nodes[0].text == r"\{" and has(inner, v.RELATIONS)
        return stated or (nodes[0].text == "(" and bool(inner) and _is_event(parser, inner))
    return has(nodes, _EVENT_SIGNS)


def compare(parser: "Parser", left: Term, sign: Node, right: Term) -> Term:
    text = sign.text
    if left.sort == right.sort == BOOL and text in EQUALITIES:
        return Iff(left, right)
    if END in (left.sort, right.sort):
        return _with_infinity(parser, left, sign, right)
    left, right = parser.real(left, sign), parser.real(right, sign)
    if text in EQUALITIES:
        owner = symbols.class_of(parser, left)
        same = owner is not None and owner == symbols.class_of(parser, right)
        return Eq(left.args[0], right.args[0]) if same else Eq(left, right)
    if text == r"\approx":
        return Approx(left, right)
    if text in ("<", r"\le"):
        return left < right if text == "<" else left <= right
    return left > right if text == ">" else left >= right


def _variable(parser: "Parser", nodes: Nodes, sign: Node) -> Term:
    term = probability.under_operator(parser, lambda: parser.read(nodes, sign), sign)
    if (letter := only(nodes, "letter")) is not None:
        parser.inference.learn("random", symbols.spelling(parser, letter).key)
    return (
        Indicator(term) if term.sort == BOOL and sign.text == r"\perp" else parser.real(term, sign)
    )


def _joint(parser: "Parser", nodes: Nodes, sign: Node) -> Term:
    group = only(nodes, "group")
    pieces = (
        split(group.items) if group is not None and group.bare and group.text == "(" else [nodes]
    )
    return reduce(Pair, [_variable(parser, piece, sign) for piece in pieces])


def _member(parser: "Parser", left: Nodes, sign: Node, right: Nodes) -> Term:
    if source(left) == r"\omega" and parser.declared(r"\omega") is None:
        return parser.event(right, sign)
    group = only(left, "group")
    if group is not None and has(group.items, (",",)):
        return opaque.term(parser, [*left, sign, *right], sort=BOOL)
    element = parser.read(left, sign)
    if element.sort == BOOL:
        raise sign.error("σ-algebras are not supported")
    return sets.membership(parser, right, sign)(parser.real(element, sign))


def _included(parser: "Parser", small: Nodes, sign: Node, large: Nodes) -> Term:
    if not (_is_set(parser, small) or _is_set(parser, large)):
        return parser.event(small, sign) >> parser.event(large, sign)
    first, second = sets.membership(parser, small, sign), sets.membership(parser, large, sign)
    with parser.binding("x") as element:
        return forall(element, first(element) >> second(element))


def _is_set(parser: "Parser", nodes: Nodes) -> bool:
    node = nodes[0]
    if node.kind == "group":
        return has(node.items, (",",)) and not has(node.items, v.RELATIONS)
    entry = parser.declared(symbols.label(node))
    if entry is None:
        return node.text.startswith((r"\mathbb", r"\mathcal{H}", r"\mathcal{F}"))
    return entry.kind in ("class", "set")


def _with_infinity(parser: "Parser", left: Term, sign: Node, right: Term) -> Term:
    """There are no extended reals: `< ∞` and `= ∞` say something of the other side."""
    text = sign.text
    if left.sort == END:
        left, right, text = (
            right,
            left,
            {"<": ">", ">": "<", r"\le": r"\ge", r"\ge": r"\le"}.get(text, text),
        )
    term = parser.table.expand(parser.real(left, sign))
    if opaque.is_opaque(term) or any(
        symbol.name.startswith(r"|\mathcal{I}") for symbol in term.symbols
    ):
        raise sign.error("it is not known when such a term is finite")
    if (text, right) in (("<", INFINITY), (">", MINUS_INFINITY)):
        return _finite(term, sign)
    if text in EQUALITIES:
        return _infinite(term, right == INFINITY, sign)
    raise sign.error("∞ is understood only in `< ∞` and `= ∞`")


def _finite(term: Term, sign: Node) -> Term:
    match term:
        case Expect(variable):
            return Integrable(
                variable.rebuild([variable.body.args[0]])
                if isinstance(variable.body, Abs)
                else variable
            )
        case Variance(variable):
            return Integrable(variable) & integrable(variable(OMEGA) ** TWO)
        case Covariance(first, second):
            return Integrable(first) & Integrable(second) & integrable(first(OMEGA) * second(OMEGA))
        case Series(low, function):
            return Summable(low, function)
        case Integral(low, high, function):
            return HasIntegral(low, high, function)
        case Sup(domain, function):
            bound = fresh("M", [term])
            point, value = unbind(function, domain, bound)
            return exists(bound, forall(point, domain(point) >> (value <= bound)))
        case Add() | Sub() | Mul() | Div() | Neg() | Abs() | Pow():
            parts = [_finite(arg, sign) for arg in term.args if _may_be_infinite(arg)]
            return conjunction(parts) if parts else Eq(term, term)
    return TRUE if not term.args else Eq(term, term)


def _may_be_infinite(term: Term) -> bool:
    kinds = Expect | Variance | Covariance | Series | Integral | Sup | Limit | Sum | Maximum
    return any(isinstance(part, kinds) for part in term.walk())


def _infinite(term: Term, upward: bool, sign: Node) -> Term:
    def signed(value: Term) -> Term:
        return value if upward else Neg(value)

    match term:
        case Limit(approach, function):
            point, value = unbind(function)
            return TendsToInfinity(approach, lam(point, signed(value)))
        case Series(low, function):
            last = fresh("N", [term])
            return TendsToInfinity(ALONG_INTEGERS, lam(last, signed(Sum(low, last, function))))
        case Expect(variable):
            value = signed(variable(OMEGA))
            squared = isinstance(value, Pow) and value.right in (TWO, Num(4))
            if isinstance(value, Abs | Exp) or squared:
                return Not(_finite(term, sign))
            return ~Integrable(variable) & integrable(Max(Neg(value), ZERO))
        case Variance(variable) if upward:
            return Integrable(variable) & ~integrable(variable(OMEGA) ** TWO)
        case Sup(domain, function) if upward:
            bound = fresh("M", [term])
            point, value = unbind(function, domain, bound)
            return forall(bound, exists(point, domain(point) & (value > bound)))
    raise sign.error("it is not known what it means for such a term to be infinite")


def about(parser: "Parser", subject: Term, sign: Node, right: Nodes) -> Term:
    """A relation whose left side is already a term."""
    if sign.text == r"\in":
        return sets.membership(parser, right, sign)(subject)
    if sign.text == r"\sim":
        for symbol in subject.symbols:
            if symbol.subscripts:
                parser.inference.learn("random", symbol.name + "_")
        return HasLaw(lam(OMEGA, subject), laws.law(parser, right, sign))
    if sign.text not in v.ORDERS and sign.text not in EQUALITIES:
        raise sign.error("it is not understood after a list with dots")
    return compare(parser, subject, sign, parser.read(right, sign))


def independent(variables: list[Term]) -> list[Term]:
    """Mutual independence: each against all the others."""
    others = [[*variables[:at], *variables[at + 1 :]] for at in range(len(variables))]
    return [
        Independent(lam(OMEGA, variable), lam(OMEGA, reduce(Pair, rest)))
        for variable, rest in zip(
            variables, others[: 1 if len(variables) == 2 else None], strict=False
        )
        if rest
    ]
