"""Formulas as text that `sympy.sympify` reads. SymPy's own printer would rearrange them first."""

from keyword import iskeyword

from flint import fmpz

from derive import terms as t
from derive.sizing.algebra import mul, sub
from derive.sizing.points import LAMBERT_LOWER, LAMBERT_PRINCIPAL, QUANTILE
from derive.terms import Term
from derive.terms.sympy_bridge import plain_name, to_sympy

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_CALLS: dict[type[Term], str] = {
    t.Exp: "exp",
    t.Log: "log",
    t.Min: "Min",
    t.Max: "Max",
    t.Abs: "Abs",
    t.Floor: "floor",
    t.Ceil: "ceiling",
    t.Binomial: "binomial",
    t.Factorial: "factorial",
}
_OPERATORS: dict[type[Term], tuple[str, int, int, int]] = {  # its level, and those of its sides
    t.Add: (" + ", _SUM, _SUM, _PRODUCT),
    t.Sub: (" - ", _SUM, _SUM, _PRODUCT),
    t.Mul: ("*", _PRODUCT, _PRODUCT, _POWER),
    t.Div: ("/", _PRODUCT, _PRODUCT, _POWER),
    t.Pow: ("**", _POWER, _ATOM, _ATOM),
}


def sympy_text(term: Term, level: int = _SUM) -> str:
    text, own = _written(term)
    return text if own >= level else f"({text})"


def _written(term: Term) -> tuple[str, int]:
    match term:
        case t.Num(value):
            text = "/".join(str(fmpz(part)) for part in value.as_integer_ratio())
            level = _SUM if value < 0 else _ATOM if value.denominator == 1 else _PRODUCT
            return text.removesuffix("/1"), level
        case t.Sym():
            name = plain_name(term)
            return f"Symbol({name!r})" if iskeyword(name) else name, _ATOM
        case t.Neg(operand):
            return "-" + sympy_text(operand, _PRODUCT), _SUM
        case t.Pow(base, exponent) if exponent == t.HALF:
            return f"sqrt({sympy_text(base)})", _ATOM
        case t.LogBase(base, operand):
            return _written(t.Log(operand) / t.Log(base))
        case t.App(head, (operand,)) if head in (LAMBERT_LOWER, LAMBERT_PRINCIPAL):
            return f"LambertW({sympy_text(operand)}{', -1' * (head == LAMBERT_LOWER)})", _ATOM
        case t.App(head, (level_,)) if head == QUANTILE:
            return f"sqrt(2)*erfcinv({sympy_text(mul(2, sub(1, level_)))})", _PRODUCT
    if type(term) in _OPERATORS:
        sign, level, left, right = _OPERATORS[type(term)]
        return sympy_text(term.args[0], left) + sign + sympy_text(term.args[1], right), level
    if type(term) in _CALLS:
        return f"{_CALLS[type(term)]}({', '.join(map(sympy_text, term.args))})", _ATOM
    return ("pi", _ATOM) if term == t.PI else (str(to_sympy(term)), _SUM)
