"""There are no extended reals: `< ∞` and `= ∞` say something of the other side."""

from typing import TYPE_CHECKING

from derive.reader.formulas import binders
from derive.reader.formulas.nodes import Node
from derive.terms import (
    ALONG_INTEGERS,
    END,
    INFINITY,
    MINUS_INFINITY,
    OMEGA,
    TRUE,
    TWO,
    UPWARD,
    ZERO,
    Abs,
    Binary,
    Covariance,
    Eq,
    Exp,
    Expect,
    HasIntegral,
    Inf,
    Integrable,
    Integral,
    Limit,
    Max,
    Maximum,
    Neg,
    Num,
    Pow,
    Series,
    Sum,
    Summable,
    Sup,
    TendsToInfinity,
    Term,
    Unary,
    Variance,
    conjunction,
    exists,
    for_each,
    forall,
    fresh,
    integrable,
    lam,
    unbind,
)
from derive.terms.names import is_opaque

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

_MIRRORED = {"<": ">", ">": "<", r"\le": r"\ge", r"\ge": r"\le"}
_MAY_BE_INFINITE = Expect | Variance | Covariance | Series | Integral | Sup | Inf | Limit


def with_infinity(parser: "Parser", left: Term, sign: Node, right: Term) -> Term:
    text = sign.text
    if left.sort == END:
        left, right, text = right, left, _MIRRORED.get(text, text)
    term = parser.table.expand(parser.real(left, sign))
    if any(is_opaque(symbol) or binders.INDICES in symbol.name for symbol in term.symbols):
        raise sign.error("it is not known when such a term is finite")
    if (text, right) in (("<", INFINITY), (">", MINUS_INFINITY)):
        return _finite(term, right == INFINITY, sign)
    if (text, right) in ((r"\le", INFINITY), (r"\ge", MINUS_INFINITY)):
        return TRUE
    if text in ("=", r"\equiv"):
        return _infinite(term, right == INFINITY, sign)
    raise sign.error("∞ is understood only in `< ∞`, `≤ ∞` and `= ∞`")


def _finite(term: Term, above: bool, sign: Node) -> Term:
    match term:
        case _ if not _may_be_infinite(term):
            return Eq(term, term) if term.args else TRUE
        case Expect(variable):
            value = variable(OMEGA)
            return integrable(value.operand if isinstance(value, Abs) else value)
        case Variance(variable):
            return Integrable(variable) & integrable(variable(OMEGA) ** TWO)
        case Covariance(first, second):
            return Integrable(first) & Integrable(second) & integrable(first(OMEGA) * second(OMEGA))
        case Series(low, function):
            return Summable(low, function)
        case Integral(low, high, function):
            return HasIntegral(low, high, function)
        case Sup(domain, function) | Inf(domain, function) if above == isinstance(term, Sup):
            bound = fresh("M", [term])
            point, value = unbind(function, domain, bound)
            within = value <= bound if above else value >= bound
            return exists(bound, forall(point, domain(point) >> within))
        case Limit():
            return Eq(term, term)
        case Sum(low, high, function) | Maximum(low, high, function):
            index, value = unbind(function, low, high)
            return for_each(index, low, high, _finite(value, above, sign))
        case Binary() | Unary():
            return conjunction(
                _finite(arg, above, sign) for arg in term.args if _may_be_infinite(arg)
            )
    raise sign.error("it is not known when such a term is finite")


def _may_be_infinite(term: Term) -> bool:
    return any(isinstance(part, _MAY_BE_INFINITE) for part in term.walk())


def _infinite(term: Term, upward: bool, sign: Node) -> Term:
    def signed(value: Term) -> Term:
        return value if upward else Neg(value)

    match term:
        case Limit(approach, function):
            point, value = unbind(function)
            return TendsToInfinity(approach, lam(point, signed(value)))
        case Series(low, function):
            last = fresh("N", [term])
            return TendsToInfinity(ALONG_INTEGERS, lam(last, signed(Sum(low, last, function))))
        case Expect(variable):
            value = signed(variable(OMEGA))
            even = (
                isinstance(value, Pow)
                and isinstance(value.right, Num)
                and not value.right.value % 2
            )
            if even or isinstance(value, Abs | Exp):
                return ~_finite(term, upward, sign)
            return ~Integrable(variable) & integrable(Max(Neg(value), ZERO))
        case Variance(variable) if upward:
            return Integrable(variable) & ~integrable(variable(OMEGA) ** TWO)
        case Sup(domain, function) | Inf(domain, function) if upward == isinstance(term, Sup):
            bound = fresh("M", [term])
            point, value = unbind(function, domain, bound)
            return forall(bound, exists(point, domain(point) & (signed(value) > bound)))
        case Integral(low, high, function) if high == INFINITY:
            last = fresh("b", [term])
            return TendsToInfinity(UPWARD, lam(last, signed(Integral(low, last, function))))
    raise sign.error("it is not known what it means for such a term to be infinite")
