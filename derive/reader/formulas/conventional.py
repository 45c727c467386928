"""The usual meaning of a letter that the text has not declared: e, π, E, P, Φ, X̄, M_X and others.

A meaning that is only likely comes with a doubt, so that no step is refuted on it.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from derive.reader.formulas import (
    binders,
    calls,
    events,
    extents,
    indicators,
    opaque,
    probability,
    sets,
)
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.declarations import family_key
from derive.reader.formulas.inference import INDEX_LETTERS, base_letter
from derive.reader.formulas.nodes import Node, Nodes, has, mentions, only, source, split, walk
from derive.reader.formulas.spelling import (
    declaration,
    exponent_of,
    is_atomic,
    is_variable,
    label,
    spelling,
    varies,
)
from derive.terms import (
    INFINITY,
    OMEGA,
    ONE,
    PI,
    TRUE,
    Binomial,
    Exp,
    Gamma,
    NormalCdf,
    Not,
    Sum,
    Term,
    expect,
    lam,
    prob,
    sqrt,
    variance,
)

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

_ERRORS = frozenset(
    rf"{font}{{{name}}}"
    for font in (r"\mathrm", r"\text")
    for name in ("in", "out", "train", "test")
)
ORDER_SYMBOLS = v.words(r"O o \Theta \Omega")


def may_apply(parser: "Parser", node: Node) -> bool:
    """E[X] and P(X > a) are operators even where E is an event, or P a matrix."""
    entry, following = parser.declared(label(node)), parser.peek()
    if entry is None or varies(parser, node) or _is_law_of_sample(node, following):
        return True
    if following is None or following.text not in v.BRACKETS or entry.value is not None:
        return False
    if node.text in ("P", "p", r"\mathcal{P}"):
        return has(following.items, events.EVENT_SIGNS) or (
            node.text != "p" and events.is_event(parser, following.items)
        )
    factor = entry.kind in ("real", "integer") and not entry.arity and following.text != "["
    variables = any(is_variable(parser, item) for item in walk(following.items))
    return node.text in ("E", "D") and variables and not factor


def meaning(parser: "Parser", node: Node) -> Term | None:
    text = node.text
    if node.primes:
        return _primed_event(parser, node)
    if _is_law_of_sample(node, parser.peek()):
        parser.rely_on("Dᵐ is the law of the sample")
        return probability.operator(parser, node.stripped(), v.PROBABILITY)
    if text.startswith(r"\bar{"):
        return _barred(parser, node)
    if text in LETTERS and (term := LETTERS[text](parser, node)) is not None:
        return term
    sign = only(node.sub, "sign")
    if sign is not None and sign.text in ("+", "-") and parser.declared(text) is not None:
        part = parser.signed_part(parser.number([node.stripped()], node), sign)
        return parser.power(part, node.sup, node)
    following = parser.peek()
    if following is not None and following.text == "(" and base_letter(text) in ORDER_SYMBOLS:
        raise node.error(v.NO_ASYMPTOTICS)
    return None


def _is_law_of_sample(node: Node, brackets: Node | None) -> bool:
    """Dᵐ({S : …})."""
    if (
        brackets is None
        or base_letter(node.text) != "D"
        or source(node.sup or ()) not in ("m", "n")
    ):
        return False
    inner = brackets.items[0].items if only(brackets.items, "group") else brackets.items
    return brackets.text in v.BRACKETS and has(inner[:1], ("S",)) and has(inner, (":",))


def _operand(parser: "Parser") -> Nodes:
    """The content of the bracket that follows, if one does."""
    following = parser.peek()
    return following.items if following is not None and following.text in v.BRACKETS else ()


def _is_member(parser: "Parser", node: Node) -> bool:
    return node.sub is not None and parser.declared(family_key(node.text)) is not None


def _guess(parser: "Parser", node: Node, what: str) -> None:
    parser.rely_on(f"{label(node)} is {what}")
    parser.doubt(f"{label(node)} is not defined, and is taken to be {what}")


def _euler(parser: "Parser", node: Node) -> Term | None:
    if node.sub is not None or node.sup != exponent_of(node):
        return None
    return Exp(ONE if node.sup is None else real_exponent(parser, node.sup, node))


def real_exponent(parser: "Parser", nodes: Nodes, near: Node) -> Term:
    for node in nodes if len(nodes) > 1 and not has(nodes, v.BINDERS) else ():
        if node.text in ("i", r"\imath") and node.bare and parser.declared(node.text) is None:
            raise node.error("complex numbers are not supported")
    return parser.number(nodes, near)


def _pi(parser: "Parser", node: Node) -> Term | None:
    operand = _operand(parser)
    called = is_atomic(operand) or has(operand, (v.MID, ";"))
    if node.sub is not None or node.sup != exponent_of(node) or called:
        return None
    return parser.power(PI, node.sup, node)


def _sure_event(parser: "Parser", node: Node) -> Term | None:
    return parser.scripted(TRUE, node) if parser.events and node.sub is None else None


def _special_function(parser: "Parser", node: Node) -> Term | None:
    operand = _operand(parser)
    if not operand or has(operand, (";", v.MID)) or node.sub or source(node.sup or ()) == "-1":
        return None
    if node.text == r"\Phi":
        parser.rely_on("Φ is the standard normal distribution function")
    brackets = parser.take()
    term = (NormalCdf if node.text == r"\Phi" else Gamma)(parser.number(operand, brackets))
    return parser.scripted(parser.scripted(term, node), brackets)


def _probability(parser: "Parser", node: Node) -> Term | None:
    operand, following = _operand(parser), parser.peek()
    stated = has(operand, events.EVENT_SIGNS)
    if node.sup is not None and node.sup[0].kind != "number" and not stated:
        return None
    if node.text == "p":
        named = len(operand) == 1 and events.is_event(parser, operand) and not parser.events
        usual = node.sub is None and not parser.table.plain and (stated or named)
    elif operand:
        usual = stated or node.sub is None
    else:
        usual = following is not None and node.bare and events.starts_event(parser, following)
    return probability.operator(parser, node, v.PROBABILITY) if usual else None


def _expectation(parser: "Parser", node: Node) -> Term | None:
    if parser.table.plain or parser.events or _is_member(parser, node):
        return None
    if source(node.sub or ()) in _ERRORS:
        return None
    measured = node.bare or (
        node.sup is None and not has(node.sub or (), INDEX_LETTERS) and only(node.sub, "letter")
    )
    usual = _operand(parser) or (measured and parser.starts_factor())
    return probability.operator(parser, node, v.EXPECTATION) if usual else None


def _named_expectation(parser: "Parser", node: Node) -> Term | None:
    following = parser.peek()
    if parser.events or following is None or following.text != "[":
        return None
    _guess(parser, node, "the expectation")
    return probability.operator(parser, node, v.EXPECTATION)


def _variance(parser: "Parser", node: Node) -> Term | None:
    """D X and V(X), and σ(X) for the standard deviation."""
    following, operand = parser.peek(), _operand(parser)
    if node.text == r"\sigma" and node.sub is not None:
        return _moment(parser, node)
    if parser.table.plain or parser.events or following is None or node.sub is not None:
        return None
    squared = base_letter(node.text) == "D" and source(node.sup or ()) == "2"
    if node.text == r"\sigma":
        usual = is_atomic(operand) and is_variable(parser, operand[0])
    else:
        nodes = walk(operand) if operand else [following] * (following.gap < v.THIN)
        usual = (node.bare or squared) and any(_may_vary(parser, item) for item in nodes)
    if not usual or has(operand, calls.SEPARATORS):
        return None
    if node.text != r"\sigma":
        parser.rely_on(f"{node.text} is the variance")
        if not parser.table.decimal_comma:
            _guess(parser, node, "the variance")
        if squared:
            return probability.squared_deviation(parser, node)
        return probability.operator(parser, node, "Var")
    _guess(parser, node, "the standard deviation")
    if source(node.sup or ()) == "2":
        return probability.operator(parser, node.stripped(), "Var")
    return probability.operator(parser, node, "sd")


def _moment(parser: "Parser", node: Node) -> Term | None:
    """μ_X and σ_X in a claim, where the text has had neither."""
    sub = node.sub or ()
    if not parser.is_claim or parser.lookup(label(node)) or _is_member(parser, node):
        return None
    is_term = len(sub) == 1 or has(sub[1:], v.SIGNS)  # σ_{XY} is a covariance
    if not is_term or node.sup != exponent_of(node) or not any(is_variable(parser, x) for x in sub):
        return None
    variable = probability.variable(parser, sub, node)
    if node.text == r"\mu":
        _guess(parser, node, "the mean of its subscript")
        return parser.power(expect(variable), node.sup, node)
    _guess(parser, node, "the standard deviation of its subscript")
    if source(node.sup or ()) == "2":
        return variance(variable)
    return parser.power(sqrt(variance(variable)), node.sup, node)


def _capital_sigma(parser: "Parser", node: Node) -> Term | None:
    """Σ before an indexed term is a sum, and Πᵢ a product."""
    sign = replace(node, kind="sign", text=r"\sum" if node.text == r"\Sigma" else r"\prod")
    if node.text == r"\Pi" and node.sub is None:
        return None
    if (node.sup is not None and node.sub is None) or not parser.starts_factor():
        return None
    index = extents.implicit_index(parser, sign)
    if not index or (node.sub is not None and source(node.sub) != index[0].text):
        return None
    return binders.binder(parser, sign)


def _cardinality(parser: "Parser", node: Node) -> Term | None:
    if not node.bare or not _operand(parser):
        return None
    brackets = parser.take()
    size = sets.size(parser, brackets.items, brackets)
    unknown = [node, brackets.stripped()]
    return parser.scripted(opaque.term(parser, unknown) if size is None else size, brackets)


def _correlation(parser: "Parser", node: Node) -> Term | None:
    pieces = split(_operand(parser))
    variables = [piece for piece in pieces if is_atomic(piece) and is_variable(parser, piece[0])]
    if node.sub is not None or not len(pieces) == len(variables) == 2 or parser.touched is not None:
        return None
    _guess(parser, node, "the correlation")
    return probability.operator(parser, node, "Corr")


def _may_vary(parser: "Parser", node: Node) -> bool:
    usual = node.text == r"\eta" or (node.text == "S" and node.sub is not None)
    return is_variable(parser, node) or (usual and declaration(parser, node) is None)


def _indicator(parser: "Parser", node: Node) -> Term | None:
    if parser.table.plain or parser.events:
        return None
    stated = any(item.text in v.RELATIONS for item in walk([*(node.sub or ()), *_operand(parser)]))
    named = not _is_member(parser, node) and indicators.names_set(
        parser, node.sub or _operand(parser)
    )
    return indicators.indicator(parser, node) if stated or named else None


def _of_variable(parser: "Parser", node: Node) -> Term | None:
    """The moment generating function or the distribution function of the subscript."""
    sub, operand = node.sub or (), _operand(parser)
    if not operand or node.sup is not None or has([*sub, *operand], calls.SEPARATORS):
        return None
    if _is_member(parser, node) or not any(is_variable(parser, item) for item in sub):
        return None
    brackets = parser.take()
    variable = probability.under_operator(parser, lambda: parser.number(sub, node), node)
    point = parser.number(operand, brackets)
    if OMEGA in point.symbols:
        return parser.scripted(opaque.term(parser, [node], [point], random=False), brackets)
    kind = "moment generating" if node.text == "M" else "distribution"
    _guess(parser, node, f"the {kind} function of its subscript")
    term = expect(Exp(point * variable)) if node.text == "M" else prob(variable <= point)
    return parser.scripted(term, brackets)


def _mean(parser: "Parser", node: Node) -> Term | None:
    """Mξ is the expectation in Russian."""
    following = parser.peek()
    if not node.bare or following is None or parser.table.plain or not parser.starts_factor():
        return _of_variable(parser, node)
    styled = bool(node.note) or following.text == "[" or is_atomic(following.items)
    variables = [item for item in walk([following]) if is_variable(parser, item)]
    if not (mentions([following], (r"\xi", r"\eta", r"\zeta")) or (styled and variables)):
        return None
    _guess(parser, node, "the expectation")
    return (
        None
        if parser.choose("M", "M is a number")
        else probability.operator(parser, node, v.EXPECTATION)
    )


def _combinations(parser: "Parser", node: Node) -> Term | None:
    """C with n below and k above."""
    exponent = exponent_of(node)
    if node.sub is None or exponent is None or _is_member(parser, node) or parser.table.plain:
        return None
    if source(node.sub) in ("0", "1", "2") or has([*node.sub, *exponent], ("(", ",", "/", "text")):
        return None
    _guess(parser, node, "a binomial coefficient")
    return Binomial(parser.number(node.sub, node), parser.number(exponent, node))


def _differential(parser: "Parser", node: Node) -> Term | None:
    """Refuse dy/dx, which would otherwise be read as a quotient of products."""
    ahead = [item.text for item in parser.nodes[parser.at : parser.at + 4]]
    if "/" in ahead[:2] and ahead[ahead.index("/") + 1 :][:1] == ["d"] and ahead[-1] != "d":
        raise node.error(r"write a derivative with \frac")
    return None


def _primed_event(parser: "Parser", node: Node) -> Term | None:
    plain = replace(node, primes=0)
    entry = declaration(parser, plain)
    if node.primes > 1 or entry is None or entry.kind != "event" or declaration(parser, node):
        return None
    _guess(parser, node, "the complement of an event")
    return Not(parser.event([plain], node))


def _barred(parser: "Parser", node: Node) -> Term | None:
    """The complement of an event, or the mean of a sample."""
    if _is_member(parser, node):
        return None
    plain = replace(node, text=node.text.removeprefix(r"\bar{")[:-1])
    known = parser.lookup(spelling(parser, plain).key)
    if parser.events or (known is not None and known.kind == "event"):
        brackets = [parser.take()] if known is not None and known.arity else []
        return Not(parser.event([plain, *brackets], node))
    sample = parser.declared(family_key(plain.text))
    if sample is None or sample.symbol.signature != "real>outcome>real" or sample.low != ONE:
        return None
    counted = node.sub is None or all(item.kind != "text" for item in node.sub)
    size = sample.high if node.sub is None or not counted else parser.number(node.sub, node)
    if size is None or size == INFINITY or not counted or node.sup != exponent_of(node):
        return None
    _guess(parser, node, "the mean of the sample")
    with parser.binding("i") as index:
        total = Sum(ONE, size, lam(index, sample.symbol(index, OMEGA)))
    return parser.power(ONE / size * total, node.sup, node)


LETTERS: dict[str, Callable[["Parser", Node], Term | None]] = {
    "e": _euler,
    r"\pi": _pi,
    r"\Omega": _sure_event,
    r"\Phi": _special_function,
    r"\Gamma": _special_function,
    "P": _probability,
    "p": _probability,
    r"\mathcal{P}": _probability,
    "E": _expectation,
    r"\mathrm{Exp}": _named_expectation,
    r"\mathcal{E}": _named_expectation,
    "D": _variance,
    "V": _variance,
    r"\mathbf{D}": _variance,
    r"\mathbf{V}": _variance,
    r"\sigma": _variance,
    r"\mu": _moment,
    r"\Sigma": _capital_sigma,
    r"\Pi": _capital_sigma,
    r"\mathcal{I}": _indicator,
    r"\mathrm{card}": _cardinality,
    r"\mathrm{Card}": _cardinality,
    r"\rho": _correlation,
    "I": _indicator,
    r"\chi": _indicator,
    "M": _mean,
    r"\mathbf{M}": _mean,
    "F": _of_variable,
    "C": _combinations,
    "d": _differential,
}
