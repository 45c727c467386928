"""The named laws, as they are written after ∼."""

import re
from collections.abc import Callable
from functools import reduce
from typing import TYPE_CHECKING

from derive.reader.formulas import sets
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.nodes import (
    Node,
    Nodes,
    has,
    source,
    split,
    splits_at_semicolon,
    trimmed,
)
from derive.terms import (
    HALF,
    INFINITY,
    OMEGA,
    ONE,
    TWO,
    ZERO,
    BernoulliLaw,
    BinomialLaw,
    DiscreteUniformLaw,
    Eq,
    ExponentialLaw,
    GeometricLaw,
    HasLaw,
    InRange,
    NormalLaw,
    Num,
    Or,
    PoissonLaw,
    Pow,
    RademacherLaw,
    Sub,
    Sym,
    Term,
    UniformLaw,
    conjunction,
    disjunction,
    lam,
    prob,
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
_CHANCE = re.compile(r"prob(?!l)|w\.? ?p\b|Wahrsch|вероятн|概率")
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


def subgaussian_proxy(parser: "Parser", nodes: Nodes) -> Term | None:
    """σ² in subG(σ²). Without the square, books differ on whether it is the variance proxy."""
    if _written_name(nodes).lower() not in ("subg", "sg") or nodes[-1].text != "(":
        return None
    proxy = parser.number(nodes[-1].items, nodes[-1])
    if not any(isinstance(part, Pow) and part.right == TWO for part in proxy.walk()):
        raise nodes[0].error("its parameter may be a variance proxy or the root of one")
    parser.doubt(f"{source(nodes)} may be meant to have mean 0")
    return proxy


def is_table(nodes: Nodes) -> bool:
    """Whether these are cases that list values with their probabilities."""
    rows = nodes[0].items if len(nodes) == 1 and nodes[0].text == "cases" else ()
    return any(item.kind == "text" and _CHANCE.search(item.note) for item in rows)


def table(parser: "Parser", nodes: Nodes) -> Callable[[Term], Term] | None:
    """That a variable takes these values, each with the probability that is given."""
    if not is_table(nodes):
        return None
    near = nodes[0]
    rows = [_row(parser, row, near) for row in split(near.items, (v.ROW,)) if row]
    parser.count(near, 4 * len(rows))
    values = [value for value, _ in rows]
    given = [chance for _, chance in rows if chance is not None]
    if len(given) < len(rows) - 1 or len(set(values)) < len(values):
        raise near.error("its rows do not give each value one probability")
    if any(OMEGA in term.symbols for term in (*values, *given)):
        raise near.unsupported("mixtures")
    rest = reduce(Sub, [ONE, *given])
    chances = {value: rest if chance is None else chance for value, chance in rows}
    if len(rows) == 2 and {*chances} == {ZERO, ONE} and chances[ZERO] == ONE - chances[ONE]:
        return lambda variable: HasLaw(lam(OMEGA, variable), BernoulliLaw(chances[ONE]))
    if any(value.symbols for value in values):
        parser.rely_on("the values in a table of probabilities are distinct")

    def states(variable: Term) -> Term:
        masses = [Eq(prob(Eq(variable, value)), chance) for value, chance in chances.items()]
        return conjunction([disjunction(Eq(variable, value) for value in values), *masses])

    return states


def _row(parser: "Parser", row: Nodes, near: Node) -> tuple[Term, Term | None]:
    """A value, and its probability unless that is what the others leave."""
    row = [item for item in row if item.text != "&"]
    at = next((at for at, item in enumerate(row) if item.kind == "text"), None)
    if at is None:
        raise near.error("one of its rows has no probability")
    value, words = parser.number(trimmed(row[:at]), near), row[at]
    if words.text == v.OTHERWISE and not trimmed(row[at + 1 :]):
        return value, None
    if not _CHANCE.search(words.note) or re.search(
        r"\d|least|most", re.sub(r"\$.*\$", "", words.note)
    ):
        raise words.error("this is not understood as a probability")
    return value, parser.number(trimmed([*words.items, *row[at + 1 :]]), words)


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
