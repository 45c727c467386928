"""To and from ordinary SymPy, which evaluates. Nothing that passes through it is thereby proved."""

import numbers
import re
from collections.abc import Callable, Collection, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from itertools import chain, count
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from derive import terms as t
from derive.terms.core import Term
from derive.terms.names import FONT, GREEK, in_order
from derive.terms.sorts import SortError
from derive.terms.variables import Lam, Sym

LARGEST_EXPONENT = 100_000  # of ten in a decimal, which is expanded to an exact fraction

# Nodes that SymPy has too, with the same arguments.
_TWINS: dict[type[Term], Any] = {
    t.Exp: sympy.exp,
    t.Log: sympy.log,
    t.Abs: sympy.Abs,
    t.Floor: sympy.floor,
    t.Ceil: sympy.ceiling,
    t.Sin: sympy.sin,
    t.Cos: sympy.cos,
    t.Tan: sympy.tan,
    t.Arcsin: sympy.asin,
    t.Arccos: sympy.acos,
    t.Arctan: sympy.atan,
    t.Sinh: sympy.sinh,
    t.Cosh: sympy.cosh,
    t.Tanh: sympy.tanh,
    t.Erfc: sympy.erfc,
    t.Gamma: sympy.gamma,
    t.Factorial: sympy.factorial,
    t.Binomial: sympy.binomial,
    t.Pow: sympy.Pow,
    t.Eq: sympy.Eq,
    t.Le: sympy.Le,
    t.Lt: sympy.Lt,
    t.Not: sympy.Not,
    t.Implies: sympy.Implies,
}
# Likewise, but SymPy's take any number of arguments.
_FOLDED: dict[type[Term], Any] = {
    t.Add: sympy.Add,
    t.Mul: sympy.Mul,
    t.Min: sympy.Min,
    t.Max: sympy.Max,
    t.And: sympy.And,
    t.Or: sympy.Or,
}
_CONSTANTS: dict[Term, Any] = {
    t.PI: sympy.pi,
    t.Exp(t.ONE): sympy.E,
    t.INFINITY: sympy.oo,
    t.MINUS_INFINITY: -sympy.oo,
    t.TRUE: sympy.true,
    t.FALSE: sympy.false,
}
_SPELLED_OUT: dict[type[Term], Callable[..., Any]] = {
    t.Sub: lambda left, right: left - right,
    t.Div: lambda left, right: left / right,
    t.Neg: lambda operand: -operand,
    t.Iff: sympy.Equivalent,
    t.LogBase: lambda base, operand: sympy.log(operand, base),
    t.NormalCdf: lambda point: sympy.erfc(-point / sympy.sqrt(2)) / 2,
    t.Ite: lambda condition, then, other: sympy.Piecewise((then, condition), (other, True)),
    t.Indicator: lambda condition: sympy.Piecewise((1, condition), (0, True)),
    t.IsInt: lambda operand: sympy.Contains(operand, sympy.S.Integers),
    t.InRange: lambda index, low, high: sympy.And(
        sympy.Contains(index, sympy.S.Integers), low <= index, index <= high
    ),
    t.Between: lambda point, low, high: sympy.And(low < point, point < high),
}
_MIRRORS: dict[type[Term], Any] = {t.Eq: sympy.Eq, t.Le: sympy.Ge, t.Lt: sympy.Gt}
_OPERATORS: dict[type[Term], str] = {
    t.Expect: "E",
    t.Prob: "P",
    t.Variance: "Var",
    t.Covariance: "Cov",
}


def plain_name(symbol: Sym) -> str:
    """The name as it is typed in a command: epsilon for \\varepsilon, H for |\\mathcal{H}|."""
    name = FONT.sub("", symbol.name).replace("'", "_prime").replace("*", "star")
    name = re.sub(r"\\var(?=epsilon|theta|phi|rho|sigma|pi|kappa)", "", name)
    name = re.sub(r"\\(?:wide)?(hat|tilde|bar|overline) *\{?(\\?\w+)\}?", r"\2_\1", name)
    return "_".join(re.findall(r"[^\W_]+", name.replace("_overline", "_bar"))) or "x"


def _unused(name: str, taken: Collection[str]) -> str:
    candidates = chain([name], (f"{name}_{number}" for number in count(2)))
    return next(candidate for candidate in candidates if candidate not in taken)


def to_sympy(term: Term) -> Any:
    """The term in ordinary SymPy, over symbols with no assumptions.

    What SymPy lacks (a random variable, E, P) becomes an undefined function or predicate. A sum
    whose range is reversed is 0 here, but follows SymPy's own convention there.
    """
    names: dict[Sym, str] = {}
    for symbol in in_order(term.symbols):
        reserved = _OPERATORS.values() if symbol.domain else ()
        names[symbol] = _unused(plain_name(symbol), {*names.values(), *reserved})
    return _export(term, names)


def _export(term: Term, names: Mapping[Sym, str]) -> Any:
    def opened(function: Lam) -> tuple[Any, Any]:
        variable = t.fresh(function.name, names, function.over)
        wanted = "omega" if function.over == t.OUTCOME else plain_name(variable)
        name = _unused(wanted, {names[symbol] for symbol in term.symbols})
        return sympy.Symbol(name), _export(function(variable), {**names, variable: name})

    def over(kind: Any, function: Lam, *ends: Term) -> Any:
        variable, body = opened(function)
        return kind(body, (variable, *(_export(end, names) for end in ends)))

    match term:
        case t.Num(value):
            return sympy.Rational(value.numerator, value.denominator)
        case Sym():
            return sympy.Symbol(names[term])
        case t.Bound():
            raise SortError("a term with a loose bound variable has no form in SymPy")
        case Lam():
            variable, body = opened(term)
            return body if term.over == t.OUTCOME else sympy.Lambda(variable, body)
        case t.Pow(base, exponent) if (power := t.rational(exponent)) and _is_odd_root(power):
            # SymPy's principal root of a negative number is complex.
            radicand = _export(base, names)
            return sympy.sign(radicand) ** (power.numerator % 2) * abs(radicand) ** power
        case t.Sum(low, high, function) | t.Product(low, high, function):
            return over(
                sympy.Sum if isinstance(term, t.Sum) else sympy.Product, function, low, high
            )
        case t.Series(low, function):
            return over(sympy.Sum, function, low, t.INFINITY)
        case t.Integral(low, high, function):
            return over(sympy.Integral, function, low, high)
        case t.Derivative(function, point):
            variable, body = opened(function)
            return sympy.Subs(sympy.Derivative(body, variable), variable, _export(point, names))
        case t.Limit(approach, function):
            variable, body = opened(function)
            far = t.MINUS_INFINITY if approach == t.DOWNWARD else t.INFINITY
            target = _export(approach.args[0] if approach.args else far, names)
            sides: dict[type[Term], str] = {t.Near: "+-", t.Below: "-"}
            return sympy.Limit(body, variable, target, sides.get(type(approach), "+"))
    if term in _CONSTANTS:
        return _CONSTANTS[term]
    kind, args = type(term), [_export(arg, names) for arg in term.args]
    if isinstance(term, t.Relation) and term.flipped:
        return _MIRRORS[kind](*reversed(args))
    if known := _TWINS.get(kind) or _FOLDED.get(kind) or _SPELLED_OUT.get(kind):
        return known(*args)
    name = names[term.head] if isinstance(term, t.App) else _OPERATORS.get(kind, kind.__name__)
    if isinstance(term, t.Valid):
        name = term.name
    if term.sort == t.BOOL:
        return sympy.AppliedPredicate(sympy.Predicate(name), *args)
    return sympy.Function(name)(*args)


def _is_odd_root(power: Fraction) -> bool:
    return power.denominator > 1 and power.denominator % 2 == 1


def from_sympy(expression: object) -> Term:
    """A term for ordinary SymPy or a Python number. A float means the decimal that it prints as.

    The assumptions of SymPy's symbols are not carried over: state them as hypotheses.
    """
    return _import(expression, {})


def _import(expression: Any, symbols: dict[Any, Sym]) -> Term:
    def convert(part: Any) -> Term:
        return _import(part, symbols)

    match expression:
        case Term():
            return expression
        case bool():
            return t.TRUE if expression else t.FALSE
        case numbers.Rational():
            return t.Num(Fraction(int(expression.numerator), int(expression.denominator)))
        case float() | Decimal() | sympy.Float():
            return _decimal(str(expression))
        case sympy.Symbol():
            return _symbol(expression, t.REAL, symbols)
        case AppliedUndef() if expression.name not in _OPERATORS.values():
            signature = t.arrow(*[t.REAL] * (len(expression.args) + 1))
            return _symbol(expression.func, signature, symbols)(*map(convert, expression.args))
        case sympy.Add():
            return _sum(expression.as_ordered_terms(), convert)
        case sympy.Mul() | sympy.Pow() if (quotient := _quotient(expression, convert)) is not None:
            return quotient
        case sympy.Ge() | sympy.Gt():
            relation = t.Le if isinstance(expression, sympy.Ge) else t.Lt
            return relation(convert(expression.rhs), convert(expression.lhs), flipped=True)
        case sympy.Ne():
            return t.ne(*map(convert, expression.args))
        case sympy.Equivalent(args=(left, right)):
            return t.Iff(convert(left), convert(right))
        case sympy.erf(args=(operand,)):
            return 1 - t.Erfc(convert(operand))
        case sympy.log(args=(operand, base)):
            return t.LogBase(convert(base), convert(operand))
        case sympy.Piecewise(args=(*cases, last)) if last.cond is sympy.true:
            return reduce(
                lambda rest, case: t.Ite(convert(case.cond), convert(case.expr), rest),
                reversed(cases),
                convert(last.expr),
            )
        case sympy.Sum() | sympy.Product() | sympy.Integral():
            return _ranged(expression, symbols)
        case sympy.Basic():
            for constant, twin in _CONSTANTS.items():
                if expression is twin:
                    return constant
            for kind, twin in chain(_TWINS.items(), _FOLDED.items()):
                if type(expression) is twin:
                    args = map(convert, expression.args)
                    return reduce(kind, args) if kind in _FOLDED else kind(*args)
    raise SortError(f"derive has no term for a value of type {type(expression).__name__}")


def _decimal(text: str) -> Term:
    mantissa, _, exponent = text.lower().partition("e")
    if not Decimal(mantissa).is_finite() or abs(int(exponent or 0)) > LARGEST_EXPONENT:
        raise SortError(f"{text} is not finite, or has an exponent beyond {LARGEST_EXPONENT}")
    shown = None if exponent else re.sub(r"(\.\d+?)0+$", r"\1", mantissa)
    return t.Num(Fraction(Decimal(text)), shown)


def _symbol(original: Any, signature: str, symbols: dict[Any, Sym]) -> Sym:
    """SymPy's symbols may share a name and still differ. These then differ in `serial`."""
    if (original, signature) not in symbols:
        name = _latex_name(original.name)
        serial = sum(
            (known.name, known.signature) == (name, signature) for known in symbols.values()
        )
        symbols[original, signature] = Sym(name, signature, serial)
    return symbols[original, signature]


def _latex_name(name: str) -> str:
    if not name.isidentifier():
        return name
    head, _, index = name.partition("_")
    if GREEK.fullmatch(head) and head[1:].islower():
        head = "\\" + head
    elif len(head) > 1:
        head = rf"\mathrm{{{head}}}"
    if len(index) > 1:
        index = "{" + index.replace("_", ",") + "}"
    return f"{head}_{index}" if index else head


def _sum(parts: list[Any], convert: Callable[[Any], Term]) -> Term:
    total = convert(parts[0])
    for part in parts[1:]:
        total = total - convert(-part) if part.could_extract_minus_sign() else total + convert(part)
    return total


def _quotient(product: Any, convert: Callable[[Any], Term]) -> Term | None:
    """SymPy keeps −x as (−1)·x and x/y as x·y⁻¹."""
    coefficient, rest = product.as_coeff_Mul()
    if coefficient is sympy.S.NegativeOne:
        return -convert(rest)
    above, below = [], []
    for factor in sympy.Mul.make_args(product):
        if factor.is_Rational:
            above += [factor.p] * (factor.p != 1)
            below += [factor.q] * (factor.q != 1)
        elif factor.is_Pow and factor.exp.is_Rational and factor.exp.is_negative:
            below.append(factor.base if factor.exp == -1 else sympy.Pow(factor.base, -factor.exp))
        else:
            above.append(factor)
    if not below:
        return None
    return reduce(t.Mul, map(convert, above or [1])) / reduce(t.Mul, map(convert, below))


def _ranged(expression: Any, symbols: dict[Any, Sym]) -> Term:
    body = _import(expression.function, symbols)
    for variable, *ends in expression.limits:
        if len(ends) != 2:
            raise SortError("an integral needs both of its ends")
        low, high = (_import(end, symbols) for end in ends)
        function = t.lam(_symbol(variable, t.REAL, symbols), body)
        if isinstance(expression, sympy.Integral):
            body = t.Integral(low, high, function)
        elif isinstance(expression, sympy.Product):
            body = t.Product(low, high, function)
        else:
            body = t.Series(low, function) if high == t.INFINITY else t.Sum(low, high, function)
    return body
