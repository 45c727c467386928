"""One relation between two sides, or between the members of a family."""

import re
from dataclasses import replace
from functools import partial, reduce
from typing import TYPE_CHECKING

from derive.reader.formulas import (
    binders,
    calls,
    convergence,
    dots,
    finiteness,
    laws,
    numbers,
    opaque,
    probability,
    sets,
    spaces,
    symbols,
)
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.arithmetic import shifted
from derive.reader.formulas.declarations import family_key
from derive.reader.formulas.nodes import Node, Nodes, has, only, source, split
from derive.reader.formulas.spelling import declaration, spelling
from derive.terms import (
    BOOL,
    END,
    FALSE,
    HALF,
    INFINITY,
    OMEGA,
    TRUE,
    TWO,
    Approx,
    Div,
    Eq,
    HasLaw,
    Iff,
    Independent,
    IndependentFamily,
    Indicator,
    Mul,
    Not,
    Pair,
    SameLaw,
    SubGaussian,
    Term,
    conjunction,
    disjunction,
    for_each,
    forall,
    lam,
    rational,
)

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

EQUALITIES = ("=", ":=", "=:", r"\equiv")
_INCLUSIONS = (r"\subseteq", r"\supseteq")
_NEGATED = {negated: sign for sign, negated in v.NEGATIONS.items()}


def _gives_each_sign(parser: "Parser", left: Nodes, sign: Node, right: Nodes) -> bool:
    """P(X = ±1) = 1/2 does, and P(X = ±1) = 1 does not."""
    is_chance = len(left) == 2 and left[0].text in ("P", v.PROBABILITY)
    if not (is_chance and has(left[1].items, (r"\pm",)) and has(left[1].items, ("=",))):
        return False
    match chance := parser.number(right, sign):
        case _ if (value := rational(chance)) is not None:
            return value <= HALF.value
        case Div(_, Mul(two, _) | two) if two == TWO:
            return True
    parser.doubt("the probability may be that of each sign")
    return False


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
    if left[0].text == "plim" and text == "=" and len(left) > 1:
        arrow = replace(sign, text=r"\to", sub=left[0].sub, sup=None)
        return convergence.tends(parser, left[1:], arrow, right, convergence.PROBABLY)
    if is_optimiser(sign, right):
        return binders.optimal(parser, left, right[0], right[1:])
    if is_optimiser(sign, left) and text == "=":
        return binders.optimal(parser, right, left[0], left[1:])
    if text == r"\in" and (members := sets.tuple_of(left)) and parser.bound:
        values = [parser.number([member], sign) for member in members]
        return opaque.term(parser, right, values, BOOL)
    if text == r"\in" and (order := spaces.order_of(parser, right)) is not None:
        return spaces.has_moment(_variable(parser, left, sign), order)
    if text in EQUALITIES and (law := laws.table(parser, right)) is not None:
        return law(_variable(parser, left, sign))
    if text == "=" and _gives_each_sign(parser, left, sign, right):
        parser.rely_on("P(X = ±a) = p gives that probability to each sign")
        return conjunction(relate(parser, sets.with_sign(left, x), sign, right) for x in "+-")
    if text == "=" and has(right, (r"\pm",)):
        subject = parser.number(left, sign)
        signed = (parser.number(sets.with_sign(right, x), sign) for x in "+-")
        return disjunction(Eq(subject, value) for value in signed)
    if text == r"\sim" and sign.bare and all(map(_is_numeric, right)):
        return relate(parser, left, replace(sign, text=r"\approx"), right)
    if text in (r"\in", r"\sim"):
        return _about(parser, _subject(parser, left, sign), sign, right)
    if text == r"\perp":
        return Independent(*(lam(OMEGA, _joint(parser, side, sign)) for side in (left, right)))
    if text in _INCLUSIONS and (_is_set(parser, left) or _is_set(parser, right)):
        first, second = (sets.membership(parser, side, sign) for side in (left, right))
        with parser.binding("x") as element:
            return forall(element, compare(parser, first(element), sign, second(element)))
    if not sign.bare and is_in_law(parser, sign):
        return SameLaw(*(lam(OMEGA, _variable(parser, side, sign)) for side in (left, right)))
    if text in ("=", r"\approx") and (shown := numbers.truncated(parser, right)) is not None:
        return shown(parser.number(left, sign))
    events = _are_events(left, sign, right)
    return compare(parser, parser.side(left, sign, events), sign, parser.side(right, sign, events))


def _is_numeric(node: Node) -> bool:
    return node.kind == "number" or node.text in (*v.TIMES, ",", r"\%")


def is_in_law(parser: "Parser", sign: Node) -> bool:
    """What is set over a sign is a reason, but a script makes it another relation, as in ≤ₛₜ."""
    label = [*(sign.sup or ()), *(sign.sub or ())]
    text = source(label)
    mode = convergence.mode_of(text)
    if mode == convergence.WEAKLY and sign.text == "=":
        return True
    reason = sign.note == v.STACKED or has(label, ("(", "?", "!")) or mode == convergence.SURELY
    reason |= any(len(node.note) > 2 for node in label if node.kind == "text") and mode is None
    if not reason or re.fullmatch(r"(\\\w+\{)?(st|cx|icx)\}?", text):
        raise sign.unsupported("relations with a script")
    if (
        text in ("?", "!")
        or has(label, v.ARROWS)
        or mode in (convergence.WEAKLY, convergence.PROBABLY)
    ):
        parser.doubt(f"the sign is marked with {text}")
    return False


def is_optimiser(sign: Node, right: Nodes) -> bool:
    named = len(right) > 1 and right[0].text in ("argmin", "argmax") and right[0].sub is not None
    return named and sign.text in (*EQUALITIES, r"\in")


def _are_events(left: Nodes, sign: Node, right: Nodes) -> bool:
    return sign.text in _INCLUSIONS or (
        sign.text in EQUALITIES and any(map(_is_event, (left, right)))
    )


def _is_event(nodes: Nodes) -> bool:
    group = only(nodes, "group")
    if group is None:
        return has(nodes, v.OF_SETS)
    return has(group.items, v.RELATIONS) if group.text == r"\{" else _is_event(group.items)


def compare(parser: "Parser", left: Term, sign: Node, right: Term) -> Term:
    text = sign.text
    if text in v.ASYMPTOTIC:
        raise sign.error(v.NO_ASYMPTOTICS)
    if text in _INCLUSIONS:
        left, right = parser.boolean(left, sign), parser.boolean(right, sign)
        return left >> right if text == r"\subseteq" else right >> left
    if text not in EQUALITIES and text not in v.ORDERS and text != r"\approx":
        raise sign.unsupported("relations of this kind")
    if left.sort == right.sort == BOOL and text in EQUALITIES:
        return left if right == TRUE else Not(left) if right == FALSE else Iff(left, right)
    if END in (left.sort, right.sort):
        return finiteness.with_infinity(parser, left, sign, right)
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
    if (letter := only(nodes, "letter")) is not None:
        parser.inference.learn("random", spelling(parser, letter).key)
    term = probability.under_operator(parser, partial(parser.read, nodes, sign), sign)
    return Indicator(term) if term.sort == BOOL else parser.real(term, sign)


def _joint(parser: "Parser", nodes: Nodes, sign: Node) -> Term:
    group = only(nodes, "group")
    listed = group is not None and group.bare and group.text == "("
    pieces = split(group.items) if group is not None and listed else [nodes]
    parser.count(sign, len(pieces))
    return reduce(Pair, [_variable(parser, piece, sign) for piece in pieces])


def _subject(parser: "Parser", nodes: Nodes, sign: Node) -> Term:
    if sign.text == r"\sim":
        return _variable(parser, nodes, sign)
    if calls.is_outcome(parser, nodes):
        return OMEGA
    term = parser.read(nodes, sign)
    if term.sort == BOOL:
        raise sign.unsupported("σ-algebras")
    return parser.real(term, sign)


def _about(parser: "Parser", subject: Term, sign: Node, right: Nodes) -> Term:
    """A relation whose left side is already a term."""
    if subject == OMEGA:
        if parser.touched is None and not parser.events and source(right) != r"\Omega":
            raise sign.unsupported("statements about one outcome")
        return parser.event(right, sign)
    if sign.text == r"\in" and (order := spaces.order_of(parser, right)) is not None:
        return spaces.has_moment(subject, order)
    if (
        sign.text in (r"\in", r"\sim")
        and (proxy := laws.subgaussian_proxy(parser, right)) is not None
    ):
        return SubGaussian(lam(OMEGA, subject), proxy)
    if sign.text == r"\in":
        return sets.membership(parser, right, sign)(subject)
    if sign.text == r"\sim":
        return HasLaw(lam(OMEGA, subject), laws.law(parser, right, sign))
    return compare(parser, subject, sign, parser.read(right, sign))


def _is_set(parser: "Parser", nodes: Nodes) -> bool:
    """Whether these nodes are a set of numbers or of hypotheses, and not an event."""
    node = nodes[0]
    if node.kind == "group":
        return has(node.items, (",",)) and not has(node.items, v.RELATIONS)
    entry = declaration(parser, node)
    if entry is None:
        return node.text.startswith((r"\mathbb", r"\mathcal{H}", r"\mathcal{F}"))
    return entry.kind in ("class", "set")


def _says_independent(sign: Node) -> bool:
    text = source(sign.sup or sign.sub or ()).lower().replace(".", "").replace(" ", "")
    return sign.text == r"\sim" and ("iid" in text or "ind" in text)


def jointly(parts: list[Term], sign: Node) -> list[Term]:
    """What "iid" over ∼ adds to the laws: each variable is independent of the others."""
    variables = [part.variable(OMEGA) for part in parts if isinstance(part, HasLaw)]
    if len(variables) < 2 or not _says_independent(sign):
        return []
    return [
        Independent(lam(OMEGA, one), lam(OMEGA, reduce(Pair, variables[:at] + variables[at + 1 :])))
        for at, one in enumerate(variables[: 1 if len(variables) == 2 else None])
    ]


def of_family(parser: "Parser", run: dots.Run, sign: Node, right: Nodes) -> list[Term]:
    """X₁, …, Xₙ ≥ 0."""
    if has(right, v.RELATIONS) or sign.text in v.ARROWS:
        raise sign.error("it is not understood after a list with dots")
    for symbol in run.body.symbols if sign.text == r"\sim" else ():
        parser.inference.learn("random", family_key(symbol.name))
    body = _about(parser, parser.real(run.body, sign), sign, right)
    parts = [for_each(run.index, run.low, run.high, body)]
    if not _says_independent(sign):
        return parts
    family = lam(run.index, lam(OMEGA, run.body))
    if run.high != INFINITY:
        return [*parts, IndependentFamily(run.low, run.high, family)]
    with parser.binding("n") as last:
        return [*parts, for_each(last, run.low, INFINITY, IndependentFamily(run.low, last, family))]


def along_dots(
    parser: "Parser", sides: list[Nodes], signs: list[Node], gap: int
) -> tuple[Term, range]:
    """a₁ ≤ a₂ ≤ … ≤ aₙ, with the positions of the signs that this covers."""
    sign = signs[max(gap - 1, 0)]
    start, stop = gap - 1, gap + 1
    if not gap or not all(sides) or (stop < len(sides) and signs[gap].text != sign.text):
        raise sign.error(dots.UNCLEAR)
    while start and (signs[start - 1].text, sides[start - 1][0].text) == (
        sign.text,
        sides[start][0].text,
    ):
        start -= 1
    events = sign.text in _INCLUSIONS
    before, after = dots.terms(parser, (sides[start:gap], sides[stop : stop + 1]), sign, events)
    run = dots.along_chain(before, after, sign)
    if run is None:  # the dots stand for steps that are left out
        return compare(parser, before[-1], sign, after[0]), range(gap - 1, gap + 1)
    first, second = run.body, run.at(shifted(run.index, 1))
    step = (
        compare(parser, first, sign, second) if run.rising else compare(parser, second, sign, first)
    )
    last = run.high if run.high == INFINITY else shifted(run.high, -1)
    return for_each(run.index, run.low, last, step), range(gap - run.before, gap + run.after)
