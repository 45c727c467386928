"""Arrows: limits of numbers, and the modes of convergence of random variables."""

import re
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from derive.reader.formulas import laws, limits, probability
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.extents import uses
from derive.reader.formulas.inference import INDEX_LETTERS
from derive.reader.formulas.nodes import Node, Nodes, has, mentions, only, source, split, walk
from derive.reader.formulas.spelling import label
from derive.terms import (
    ALONG_INTEGERS,
    INFINITY,
    MINUS_INFINITY,
    OMEGA,
    ONE,
    ZERO,
    ConvergesAlmostSurely,
    ConvergesInDistribution,
    ConvergesInMean,
    ConvergesInProbability,
    Exp,
    ExponentialLaw,
    Ite,
    Lam,
    Max,
    Min,
    Neg,
    NormalCdf,
    NormalLaw,
    Num,
    Sym,
    Tends,
    TendsToInfinity,
    Term,
    UniformLaw,
    for_each,
    fresh,
    lam,
    prob,
    sqrt,
    substitute,
)

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

SURELY, PROBABLY, WEAKLY = "almost surely", "probability", "distribution"
_MODES = v.synonyms(
    {
        SURELY: "as|almostsurely|ps|qc|cs|fs|ae|wp1|withprobability1|withprobabilityone|пн"
        "|presquesûrement|quasicertamente|fastsicher|casiseguro|почтинаверное|几乎必然",
        PROBABLY: "p|pr|prob|probability|inprobability|ip|enprobabilité|inprobabilità"
        "|enprobabilidad|inwahrscheinlichkeit|повероятности|依概率",
        WEAKLY: "d|l|w|dist|law|loi|distribution|indistribution|inlaw|weakly|enloi|inlegge"
        "|indistribuzione|enley|inverteilung|пораспределению|依分布",
        "L2": "qm|ms|inmeansquare|inquadraticmean|mq",
        "L1": "inmean",
    },
    "|",
)
_COUNTS = (*sorted(INDEX_LETTERS), "N", "T")
_IN_MEAN = re.compile(r"(?:in)?l(\d|[a-z])(?:omega|p)?|([12r])")


def mode_of(text: str) -> str | None:
    """The mode that these words, or this label of an arrow, name."""
    if not text:
        return None
    key = re.sub(r"\\(math\w+|text|operatorname|cal|rm)|[\W_]", "", text.lower())
    if key in _MODES:
        return _MODES[key]
    return f"L{match[1] or match[2]}" if (match := _IN_MEAN.fullmatch(key)) else None


def along(nodes: Nodes, head: Nodes) -> Nodes:
    """Put a trailing "as n → ∞" under each arrow."""
    return [replace(n, sub=head) if n.text in v.ARROWS and not n.sub else n for n in nodes]


def _labels(sign: Node) -> tuple[Nodes, str | None]:
    """What is written at an arrow: how the variable moves, and the mode."""
    head: Nodes = ()
    mode = WEAKLY if sign.text == r"\rightsquigarrow" else None
    for piece in (*split(sign.sup or ()), *split(sign.sub or ())):
        if has(piece, v.ARROWS) or (only(piece, "letter") and piece[0].text in INDEX_LETTERS):
            head = piece
        elif (named := mode_of(source(piece))) is not None:
            mode = named
        elif piece and piece[0].kind != "text" and piece[0].text not in ("(", "?"):
            raise sign.error("the label of this arrow is not understood")
    return head, mode


def tends(parser: "Parser", left: Nodes, sign: Node, right: Nodes, mode: str | None) -> Term:
    head, labelled = _labels(sign)
    mode = labelled or mode
    if only(left, "letter") and left[0].bare and not head and not _is_defined(parser, left[0]):
        raise sign.error("this says how a variable moves, and is not a claim")
    letter, way = limits.approach(parser, head or [_variable(parser, left, sign)], sign, left)
    read = partial(parser.number, left, sign)
    if mode is not None:
        read = partial(probability.under_operator, parser, read, sign)
    variable, sequence = limits.varying(parser, letter, way, read)
    if laws.is_law(right) and mode in (None, WEAKLY) and way == ALONG_INTEGERS:
        cdf = _cdf(laws.law(parser, right, sign), sign)
        return ConvergesInDistribution(lam(variable, lam(OMEGA, sequence)), cdf)
    target = parser.end(right, sign)
    if any(symbol.name == variable.name for symbol in parser.table.expand(target).symbols):
        raise sign.error(f"the limit itself depends on {letter.text}")
    formula = _converges(parser, variable, way, sequence, target, mode, sign)
    if sign.text in (r"\uparrow", r"\downarrow") and way == ALONG_INTEGERS:
        later = substitute(sequence, {variable: variable + ONE})
        step = sequence <= later if sign.text == r"\uparrow" else sequence >= later
        return formula & for_each(variable, ONE, INFINITY, step)
    return formula


def _is_defined(parser: "Parser", letter: Node) -> bool:
    entry = parser.lookup(letter.text)
    return entry is not None and entry.value is not None


def _converges(
    parser: "Parser",
    variable: Sym,
    way: Term,
    sequence: Term,
    target: Term,
    mode: str | None,
    sign: Node,
) -> Term:
    random = OMEGA in sequence.symbols
    if mode is None and random and parser.touched is None and not parser.pointwise:
        parser.rely_on("a plain arrow between random variables is almost sure convergence")
        parser.doubt("the mode of convergence is not given")
        mode = SURELY
    if target in (INFINITY, MINUS_INFINITY) and mode in (None, SURELY):
        return TendsToInfinity(
            way, lam(variable, sequence if target == INFINITY else Neg(sequence))
        )
    parser.real(target, sign)
    if mode is None or (mode == SURELY and way != ALONG_INTEGERS):
        return Tends(way, lam(variable, sequence), target)
    if way != ALONG_INTEGERS:
        raise sign.error("a mode of convergence is understood only for a sequence")
    family, limit = lam(variable, lam(OMEGA, sequence)), lam(OMEGA, target)
    if mode == WEAKLY:
        point = fresh("x", [target])
        return ConvergesInDistribution(family, lam(point, prob(target <= point)))
    if mode.startswith("L"):
        exponent = Node("letter", mode[1:], sign.offset, sign.first, sign.last)
        order = Num(int(mode[1:])) if mode[1:].isdigit() else parser.number([exponent], sign)
        return ConvergesInMean(family, limit, order)
    return (ConvergesAlmostSurely if mode == SURELY else ConvergesInProbability)(family, limit)


def _variable(parser: "Parser", nodes: Nodes, sign: Node) -> Node:
    """The variable that goes to ∞, where the arrow does not say: n, or else the only index."""
    letters = [node for node in walk(nodes) if node.kind == "letter"]
    counts = [name for name in _COUNTS if name not in parser.bound]
    free = {name for name in counts if any(uses(term, (name,)) for term in split(nodes, v.SIGNS))}
    free |= {
        name
        for node in walk(nodes)
        if node.text in v.BINDERS
        for name in counts
        if mentions(node.sup or (), (name,))
    }
    indices = {index.text for node in letters for index in walk(node.sub or ())} & free
    for entry in filter(None, map(parser.declared, map(label, letters))):
        defined = () if entry.value is None else entry.value.symbols
        free |= {symbol.name for symbol in defined if symbol.name in counts and not symbol.domain}
    candidates = indices or free
    if "n" not in candidates and len(candidates) != 1:
        raise sign.error("the variable of the limit is not clear")
    name = "n" if "n" in candidates else min(candidates)
    if len(indices) > 1 or (name != "n" and not indices):
        parser.doubt(f"the limit is taken to be as {name} → ∞")
    parser.rely_on("an arrow without a variable is a limit as the index goes to ∞")
    return Node("letter", name, sign.offset, sign.first, sign.last)


def _cdf(law: Term, sign: Node) -> Lam:
    x = fresh("x", [law])
    match law:
        case NormalLaw(mean, variance):
            standard = mean == ZERO and variance == ONE
            return lam(x, NormalCdf(x if standard else (x - mean) / sqrt(variance)))
        case ExponentialLaw(rate):
            return lam(x, Ite(x >= ZERO, ONE - Exp(-(rate * x)), ZERO))
        case UniformLaw(low, high):
            return lam(x, Max(ZERO, Min(ONE, (x - low) / (high - low))))
    raise sign.error("convergence to this law is not supported")
