"""Numerals as they are written, and what it means to be rounded to one."""

import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from math import gcd
from typing import TYPE_CHECKING

from derive.reader.formulas import opaque
from derive.reader.formulas.nodes import Node, Nodes, has, source
from derive.reader.formulas.vocabulary import DOTS
from derive.terms import Div, Mul, Neg, Num, Pow, Term, conjunction

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

MAX_DIGITS = 1000
MAX_EXPONENT = 4000  # of ten, in 1e-300

_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_DOTTED_THOUSANDS = re.compile(r"[1-9]\d{0,2}((\.\d{3}){2,}(,\d+)?|\.\d{3},\d+)")
_ONE_STOP = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_DECIMAL = re.compile(r"\d*[.,]?\d+")
_PERCENT = r"\%"


def continues_numeral(previous: Node, comma: Node, following: Node) -> bool:
    """Whether a comma between digits, with no space around it, can be part of one number."""
    if previous.kind != "number" or following.kind != "number" or comma.text != ",":
        return False
    return previous.bare and not comma.gap and not following.gap and following.text != "0"


def numeral(parser: "Parser", node: Node) -> Term:
    text, last, start = node.text, node, parser.at - 1
    while (digits := parser.peek(1)) and continues_numeral(last, parser.nodes[parser.at], digits):
        parser.at += 2
        text, last = f"{text},{digits.text}", digits
    if len(text) > MAX_DIGITS:
        raise node.error(f"a number has at most {MAX_DIGITS} digits")
    if (repeating := _repeating(parser, text)) is not None:
        return repeating
    ahead = parser.peek()
    if text.isdigit() and (ahead is None or ahead.text not in ("e", "E", _PERCENT)):
        return parser.scripted(_whole(text), last)
    text = _plain_decimal(parser, text, node)
    if last.bare:
        text += _exponent(parser, text, node)
    if "." in text and last.bare and parser.accept(DOTS):
        return opaque.term(parser, parser.nodes[start : parser.at], random=False)
    value = Fraction(text)
    if last.bare and parser.accept(_PERCENT):
        return Num(value / 100, text + _PERCENT)
    return parser.scripted(Num(value, None if text.isdigit() else text), last)


def _repeating(parser: "Parser", text: str) -> Term | None:
    """A decimal whose last digits are under a bar, or 0.(3)."""
    has_stop = text.isdigit() and has(parser.nodes[parser.at : parser.at + 1], (".",))
    bar = parser.peek(has_stop)
    marks = (r"\bar", "(") if has_stop and text == "0" else (r"\bar",)
    if bar is None or bar.text not in marks or not bar.bare or not (has_stop or "." in text):
        return None
    period = source(bar.items or [node for part in bar.parts for node in part])
    if not period.isdigit() or len(period) > MAX_DIGITS or not _DECIMAL.fullmatch(text):
        return None
    parser.at += 1 + has_stop
    shift = 10 ** len(text.partition(".")[2])
    return Num(Fraction(text) + Fraction(int(period), shift * (10 ** len(period) - 1)))


@lru_cache(maxsize=1024)
def _whole(digits: str) -> Num:
    return Num(int(digits))


def _plain_decimal(parser: "Parser", text: str, node: Node) -> str:
    if _THOUSANDS.fullmatch(text):
        if not _DECIMAL.fullmatch(text) or text.endswith("000"):
            return text.replace(",", "")
        comma = parser.table.decimal_comma
        other = "separates thousands" if comma else "is a decimal point"
        if comma == parser.choose("comma", f"the comma in {text} {other}"):
            return text.replace(",", "")
    elif parser.table.decimal_comma and _ONE_STOP.fullmatch(text):
        whole = text.endswith("000")
        other = "is a decimal point" if whole else "separates thousands"
        if whole != parser.choose("stop", f"the stop in {text} {other}"):
            text = text.replace(".", "")
    elif _DOTTED_THOUSANDS.fullmatch(text):
        text = text.replace(".", "")
    if not _DECIMAL.fullmatch(text):
        raise node.error(f"{text} is not a number")
    text = text.replace(",", ".")
    return "0" + text if text.startswith(".") else text


def _exponent(parser: "Parser", mantissa: str, node: Node) -> str:
    """The `e-3` of 1e-3, if that follows."""
    ahead = parser.nodes[parser.at : parser.at + 3]
    if len(ahead) < 2 or ahead[0].text not in ("e", "E"):
        return ""
    ahead = ahead if ahead[1].text in ("+", "-") else ahead[:2]
    digits = ahead[-1].text
    if not digits.isdigit() or any(item.gap or not item.bare for item in ahead):
        return ""
    text = "e" + "".join(item.text for item in ahead[1:])
    if len(ahead) == 3 and mantissa.isdigit() and mantissa != "1":
        euler = digits == "1" or ahead[1].text == "+"
        other = "a power of ten" if euler else "Euler's number"
        if euler != parser.choose(node, f"the e in {mantissa}{text} stands for {other}"):
            return ""
    if len(digits) > 6 or int(digits) > MAX_EXPONENT:
        raise node.error(f"the exponent of a numeral is at most {MAX_EXPONENT}")
    parser.at += len(ahead)
    return text


def truncated(parser: "Parser", nodes: Nodes) -> Callable[[Term], Term] | None:
    """For 0.583…, the claim that a number is within one unit of the last digit."""
    if len(nodes) < 2 or nodes[-1].text != DOTS or nodes[-2].kind != "number":
        return None
    if any(node.kind != "number" and node.text not in ("-", ",") for node in nodes[:-1]):
        return None
    number = parser.number(nodes[:-1], nodes[0])
    shown = _shown(number)
    if shown is None or integer(number) is not None:
        return None
    parser.rely_on("digits before dots are right to within one unit in the last place")
    value, unit = shown
    return lambda term: (Num(value - unit) < term) & (term < Num(value + unit))


def integer(term: Term) -> int | None:
    """The value of an integer that is written without a decimal point."""
    if isinstance(term, Num) and term.text is None and term.value.denominator == 1:
        return term.value.numerator
    return None


def quotient(top: Term, bottom: Term) -> Term:
    """A fraction in lowest terms is one number."""
    numerator, denominator = integer(top), integer(bottom)
    if numerator and denominator and denominator > 1 and gcd(numerator, denominator) == 1:
        return Num(Fraction(numerator, denominator))
    return Div(top, bottom)


def negated(term: Term) -> Term:
    if isinstance(term, Num) and term.value > 0:
        return Num(-term.value, term.text and "-" + term.text)
    return Neg(term)


def rounding(exact: Term, rounded: Term) -> Term | None:
    """That each decimal in `rounded` is the matching part of `exact`, correctly rounded."""
    pairs = _matching_parts(exact, rounded, whole=True)
    if not pairs:
        return None
    return conjunction(
        bound
        for part, (value, unit) in pairs
        for bound in (Num(value - unit / 2) <= part, part <= Num(value + unit / 2))
    )


Shown = tuple[Fraction, Fraction]  # a value, and the unit of its last digit


def _matching_parts(exact: Term, rounded: Term, whole: bool) -> list[tuple[Term, Shown]] | None:
    if exact == rounded and not whole:
        return []
    if (shown := _shown(rounded)) is not None:
        decimal = whole or integer(rounded) is None
        return [(exact, shown)] if decimal and not exact.loose else None
    if type(exact) is not type(rounded) or exact.label != rounded.label:
        return None
    pairs = []
    for left, right in zip(exact.args, rounded.args, strict=True):
        if (found := _matching_parts(left, right, whole=False)) is None:
            return None
        pairs += found
    return pairs


def _shown(term: Term) -> Shown | None:
    match term:
        case Num(value, str(text)):
            exponent = int(Decimal(text.removesuffix(_PERCENT)).as_tuple().exponent)
            return value, Fraction(10) ** (exponent - 2 * text.endswith(_PERCENT))
        case Num(value) if value and value.denominator == 1:
            unit = 1
            while value % (10 * unit) == 0:
                unit *= 10
            return value, Fraction(unit)
        case Mul(Num() as mantissa, Pow(base, power)) if integer(base) == 10:
            shown, scale = _shown(mantissa), integer(power)
            if shown is not None and scale is not None and abs(scale) <= MAX_EXPONENT:
                return shown[0] * Fraction(10) ** scale, shown[1] * Fraction(10) ** scale
    return None
