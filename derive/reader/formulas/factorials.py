"""Double factorials and falling powers, in terms that the kernel has."""

import re
from dataclasses import replace
from functools import reduce
from typing import TYPE_CHECKING

from derive.reader.formulas.arithmetic import linear, shifted
from derive.reader.formulas.nodes import Node, Nodes
from derive.terms import ONE, TWO, ZERO, Add, Factorial, Num, Product, Term, lam

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

_UNDERLINED = re.compile(r"\\underline\{(.+)\}")


def double(term: Term, sign: Node) -> Term:
    """(2k)!! is 2ᵏ k!, and (2k − 1)!! is (2k)!/(2ᵏ k!)."""
    form = dict(linear(term))
    constant = form.pop(ONE, 0)
    if any(value % 2 for value in form.values()) or constant % 1:
        raise sign.error("it is not known whether the number is even or odd")
    halves = [atom if value == 2 else Num(value // 2) * atom for atom, value in form.items()]
    offset = (constant + 1) // 2
    half = shifted(reduce(Add, halves), offset) if halves else Num(offset)
    even = TWO**half * Factorial(half)
    return Factorial(TWO * half) / even if constant % 2 else even


def underlined(exponent: Node) -> Nodes | None:
    """What is underlined in the exponent of a falling power."""
    if exponent.text == r"\underline":
        return exponent.parts[0]
    found = _UNDERLINED.fullmatch(exponent.text)
    return None if found is None else [replace(exponent, text=found[1])]


def falling(parser: "Parser", base: Term, count: Term) -> Term:
    with parser.binding("i") as index:
        return Product(ZERO, shifted(count, -1), lam(index, base - index))
