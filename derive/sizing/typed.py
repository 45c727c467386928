"""A bound as the user typed it: LaTeX, SymPy's syntax, or a SymPy expression."""

import ast
import re
from collections.abc import Callable
from functools import reduce
from itertools import pairwise

import sympy

from derive import terms as t
from derive.errors import InputError
from derive.sizing.values import read_name, read_number
from derive.terms import Sym, Term
from derive.terms.names import GREEK
from derive.terms.sympy_bridge import from_sympy

DELTA, EPSILON, N = Sym(r"\delta"), Sym(r"\epsilon"), Sym("n")
SYMBOLS = {"n": N, "delta": DELTA, "epsilon": EPSILON}
LONGEST_BOUND = 2_000
_MOST_NODES = 400

_FUNCTIONS: dict[str, Callable[..., Term]] = {
    "exp": t.Exp,
    "log": lambda x, base=None: t.Log(x) if base is None else t.LogBase(base, x),
    "ln": t.Log,
    "sqrt": t.sqrt,
    "abs": t.Abs,
    "floor": t.Floor,
    "ceil": t.Ceil,
    "ceiling": t.Ceil,
    "erfc": t.Erfc,
    "erf": lambda x: 1 - t.Erfc(x),
    "phi": t.NormalCdf,
    "binomial": t.Binomial,
    "factorial": t.Factorial,
    "min": lambda *args: reduce(t.Min, args),
    "max": lambda *args: reduce(t.Max, args),
}
_OPERATORS: dict[type[ast.AST], Callable[[Term, Term], Term]] = {
    ast.Add: t.Add,
    ast.Sub: t.Sub,
    ast.Mult: t.Mul,
    ast.Div: t.Div,
    ast.Pow: lambda base, power: t.Exp(power) if base == t.Exp(t.ONE) else base**power,
    ast.LtE: Term.__le__,
    ast.Lt: Term.__lt__,
    ast.GtE: Term.__ge__,
    ast.Gt: Term.__gt__,
    ast.Eq: t.Eq,
}
_CONSTANTS = {"pi": t.PI, "e": t.Exp(t.ONE), "E": t.Exp(t.ONE)}
_SPELLED = re.compile(rf"\*|\b(?:{'|'.join(_FUNCTIONS)}|eps|{GREEK.pattern})\b", re.IGNORECASE)
_PROBABILITY = re.compile(r"\s*(\\Pr|\\mathbb\s*\{?P\}?|P)\s*(\\left|\\[bB]igg?l?)?\s*([(\[]|\\\{)")
_EVENT = re.compile(r"\\[lg]eq?(?:slant)?(?![A-Za-z])|[<>≤≥]")  # which P(1 − P) is not
_AT_MOST = re.compile(r"\\leq?(?:slant)?(?![A-Za-z])|≤|<=?")


def read_bound(bound: object) -> tuple[Term, list[str]]:
    """An inequality between numbers, and what was assumed to get it."""
    term = _from_text(bound) if isinstance(bound, str) else _from_object(bound)
    if term.size > _MOST_NODES:
        raise InputError(f"the bound has more than {_MOST_NODES} parts")
    assumed = []
    if term.sort == t.REAL:
        term, assumed = term <= DELTA, ["the expression is to be at most δ"]
    if not all(isinstance(part, t.Le | t.Lt) for part in t.conjuncts(term) or [term]):
        raise InputError(
            r"the bound must be an inequality, such as '2e^{-2n\epsilon^2} \le \delta'"
        )
    if functions := sorted(str(symbol) for symbol in term.symbols if symbol.domain):
        raise InputError(f"every symbol of a bound is a number, but {functions[0]} is not")
    return term, assumed


def _from_object(bound: object) -> Term:
    try:
        return from_sympy(bound)
    except t.SortError as error:
        raise InputError(str(error)) from error


def _from_text(text: str) -> Term:
    if len(text) > LONGEST_BOUND:
        raise InputError(f"the bound is longer than {LONGEST_BOUND} characters")
    text = _after_probability(text.strip().strip("$"))
    if not re.search(r"[\\{}|]", text) and _SPELLED.search(text):
        return _from_python(text)
    from derive.reader.formulas import FormulaError, read_formula

    try:
        return read_formula(text)
    except FormulaError as error:
        raise InputError(
            f"cannot read the bound at character {error.offset + 1}: {error}"
        ) from error


def _after_probability(text: str) -> str:
    """In P(…) ≤ bound ≤ δ, the event plays no part."""
    if not _PROBABILITY.match(text):
        return text
    for sign in _AT_MOST.finditer(text):
        before = text[: sign.start()]
        if sum(map(before.count, "([{")) == sum(map(before.count, ")]}")):
            return text[sign.end() :] if _EVENT.search(before) else text
    return text


def _from_python(text: str) -> Term:
    """Parsed, and never evaluated."""
    source = re.sub(r"\blambda\b", "lamda", text).replace("^", "**")
    source = source.replace("≤", "<=").replace("≥", ">=").strip()
    try:
        return _convert(ast.parse(source, mode="eval").body, source)
    except (SyntaxError, TypeError, RecursionError, MemoryError) as error:
        raise InputError(
            r"cannot read the bound: write LaTeX, as in '2e^{-2n\epsilon^2} \le \delta', "
            "or SymPy's syntax, as in '2*exp(-2*n*epsilon**2) <= delta'"
        ) from error


def _convert(node: ast.expr, source: str) -> Term:
    match node:
        case ast.Constant(int() | float()):
            return t.Num(read_number(ast.get_source_segment(source, node), "a number"))
        case ast.Name(name):
            if name in _CONSTANTS:
                return _CONSTANTS[name]
            return from_sympy(sympy.Symbol(read_name(name)))
        case ast.UnaryOp(ast.USub(), operand):
            return -_convert(operand, source)
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            return _OPERATORS[type(operator)](_convert(left, source), _convert(right, source))
        case ast.Compare(first, signs, rest) if all(type(sign) in _OPERATORS for sign in signs):
            sides = pairwise(_convert(side, source) for side in (first, *rest))
            links = zip(signs, sides, strict=True)
            return t.conjunction(_OPERATORS[type(sign)](*pair) for sign, pair in links)
        case ast.Call(ast.Name(name), args, []) if name.lower() in _FUNCTIONS:
            return _FUNCTIONS[name.lower()](*(_convert(arg, source) for arg in args))
    raise InputError(f"cannot read {ast.unparse(node)!r} in the bound")
