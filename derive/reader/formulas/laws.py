"""The named laws, as they are written after ∼."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from derive.reader.formulas import sets
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.nodes import Node, Nodes, has, source, splits_at_semicolon
from derive.terms import (
    HALF,
    INFINITY,
    ONE,
    BernoulliLaw,
    BinomialLaw,
    DiscreteUniformLaw,
    Eq,
    ExponentialLaw,
    GeometricLaw,
    InRange,
    NormalLaw,
    Num,
    Or,
    PoissonLaw,
    RademacherLaw,
    Sym,
    Term,
    UniformLaw,
)

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

_NAMES = v.synonyms(
    {
        "bernoulli": "bernoulli bern ber be b",
        "binomial": "binomial binom bin bi binomiale",
        "geometric": "geometric geom geo",
        "poisson": "poisson poiss pois poi po",
        "exponential": "exponential expo exp",
        "normal": "normal norm n gaussian gauss",
        "rademacher": "rademacher rad",
        "uniform": "uniform unif uni u",
    }
)
_LAWS: dict[tuple[str, int], Callable[..., Term]] = {
    ("bernoulli", 1): BernoulliLaw,
    ("binomial", 2): BinomialLaw,
    ("geometric", 1): GeometricLaw,
    ("poisson", 1): PoissonLaw,
    ("exponential", 1): ExponentialLaw,
    ("normal", 2): NormalLaw,
    ("rademacher", 0): RademacherLaw,
}
_CONVENTIONS = {
    "geometric": "a geometric variable counts the trials up to and including the first success",
    "exponential": "the parameter of an exponential law is its rate",
    "normal": "the second parameter of a normal law is its variance",
}


def _written_name(nodes: Nodes) -> str:
    head = nodes[:-1] if nodes and nodes[-1].kind == "group" else nodes
    return re.sub(r"\\[A-Za-z]+|[{} ]", "", source(head))


def is_law(nodes: Nodes) -> bool:
    """Whether the limit of a sequence is a law, such as N(0, 1), and not a variable."""
    name = _written_name(nodes)
    listed = bool(nodes) and has(nodes[-1].items, (",", ";"))
    return (
        name.lower() in _NAMES and len(nodes) > 1 and (listed or (len(name) > 1 and name != "exp"))
    )


def law(parser: "Parser", nodes: Nodes, near: Node) -> Term:
    if not nodes:
        raise near.error("a law is missing here")
    written = _written_name(nodes)
    name = _NAMES.get(written.lower())
    brackets = nodes[-1] if nodes[-1].kind == "group" else None
    if (
        name is None
        or (written.islower() and len(written) == 1)
        or (brackets and not brackets.bare)
    ):
        raise nodes[0].error("this law is not known, and asymptotic equivalence is not supported")
    if name == "uniform" and brackets is not None:
        inner = brackets.items
        whole = (len(inner) == 1 and inner[0].kind == "group") or has(inner, (v.DOTS,))
        return uniform(parser, inner if whole else [brackets], brackets)
    items = () if brackets is None else brackets.items
    pieces = splits_at_semicolon(items) if items else []
    parameters = [parser.number(piece, nodes[-1]) for piece in pieces]
    if written == "B" and len(parameters) == 2:
        name = "binomial"
    if name == "rademacher" and parameters == [HALF]:
        parameters = []
    if (name, len(parameters)) not in _LAWS:
        raise nodes[0].error(f"this law is not known with {len(parameters)} parameters")
    if name in _CONVENTIONS:
        parser.rely_on(_CONVENTIONS[name])
    return _LAWS[name, len(parameters)](*parameters)


def uniform(parser: "Parser", nodes: Nodes, near: Node) -> Term:
    if len(nodes) == 1 and (ends := sets.interval_ends(parser, nodes[0])) is not None:
        return UniformLaw(*(parser.real(end, near) for end in ends))
    element = Sym("x", serial=-1)
    contains = sets.listed if has(nodes, (v.DOTS,)) else sets.membership
    match contains(parser, nodes, near)(element):
        case InRange(index, low, high) if index == element and high != INFINITY:
            return DiscreteUniformLaw(low, high)
        case Or(Eq(_, Num() as first), Eq(_, Num() as second)):
            if {first, second} == {Num(-1), ONE}:
                return RademacherLaw()
            if second.value - first.value == 1 and first.value.denominator == 1:
                return DiscreteUniformLaw(first, second)
    raise near.error("a uniform law is understood only on an interval or a range of integers")
