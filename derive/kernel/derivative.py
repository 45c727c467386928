"""The kernel's own differentiator, and continuity of elementary functions."""

from collections.abc import Callable

from derive.kernel.definedness import domain
from derive.kernel.theorem import RuleError, inference
from derive.terms import (
    ONE,
    PI,
    ZERO,
    Abs,
    Add,
    Arccos,
    Arcsin,
    Arctan,
    ContinuousOn,
    Cos,
    Cosh,
    Div,
    Erfc,
    Exp,
    HasDerivative,
    InRange,
    IsInt,
    Lam,
    Log,
    LogBase,
    Max,
    Min,
    Mul,
    Neg,
    NormalCdf,
    Num,
    Pow,
    Sin,
    Sinh,
    Sub,
    Sum,
    Sym,
    Tan,
    Tanh,
    Term,
    conjunction,
    forall,
    implication,
    lam,
    ne,
    rational,
    sqrt,
    substitute,
    unbind,
)

_SLOPES: dict[type, Callable[[Term], Term]] = {
    Exp: Exp,
    Log: lambda u: 1 / u,
    Sin: Cos,
    Cos: lambda u: -Sin(u),
    Tan: lambda u: 1 / Cos(u) ** 2,
    Arcsin: lambda u: 1 / sqrt(1 - u**2),
    Arccos: lambda u: -1 / sqrt(1 - u**2),
    Arctan: lambda u: 1 / (1 + u**2),
    Sinh: Cosh,
    Cosh: Sinh,
    Tanh: lambda u: 1 / Cosh(u) ** 2,
    Erfc: lambda u: -2 * Exp(-(u**2)) / sqrt(PI),
    NormalCdf: lambda u: Exp(-(u**2) / 2) / sqrt(2 * PI),
}
_CONTINUOUS = (Add, Sub, Mul, Div, Neg, Pow, LogBase, Abs, Min, Max, *_SLOPES)


def derivative(term: Term, x: Sym) -> tuple[Term, list[Term]]:
    """The derivative in x, and the conditions under which it is one. Kinks are refused."""
    conditions: list[Term] = []
    return _slope(term, x, conditions), list(dict.fromkeys(conditions))


def _plus(left: Term, right: Term) -> Term:
    return right if left == ZERO else left if right == ZERO else left + right


def _minus(left: Term, right: Term) -> Term:
    return left if right == ZERO else -right if left == ZERO else left - right


def _times(left: Term, right: Term) -> Term:
    if ZERO in (left, right):
        return ZERO
    return right if left == ONE else left if right == ONE else left * right


def _slope(term: Term, x: Sym, conditions: list[Term]) -> Term:
    def d(inner: Term) -> Term:
        return _slope(inner, x, conditions)

    if x not in term.symbols:
        return ZERO
    match term:
        case Sym():
            return ONE
        case Add(u, v):
            return _plus(d(u), d(v))
        case Sub(u, v):
            return _minus(d(u), d(v))
        case Neg(u):
            return _minus(ZERO, d(u))
        case Mul(u, v):
            return _plus(_times(d(u), v), _times(u, d(v)))
        case Div(u, v):
            conditions.append(ne(v, 0))
            if x not in v.symbols:
                return d(u) / v
            return _minus(_times(d(u), v), _times(u, d(v))) / v**2
        case Pow(u, c) if x not in c.symbols:
            return _times(_power_slope(u, c, conditions), d(u))
        case Pow(u, v):
            conditions.append(u > 0)
            return _times(term, d(v * Log(u)))
        case LogBase(base, u):
            conditions.append(base > 0)
            return d(Log(u) / Log(base))
        case Sum(low, high, function) if x not in low.symbols | high.symbols:
            index, body = unbind(function, term)
            slope, inner = derivative(body, x)
            conditions += [forall(index, InRange(index, low, high) >> each) for each in inner]
            return Sum(low, high, lam(index, slope))
    if type(term) not in _SLOPES:
        raise RuleError(f"cannot differentiate {type(term).__name__}")
    u = term.args[0]
    conditions += [Abs(u) < 1] if isinstance(term, Arcsin | Arccos) else domain(term)
    return _times(_SLOPES[type(term)](u), d(u))


def _power_slope(base: Term, exponent: Term, conditions: list[Term]) -> Term:
    literal = rational(exponent)
    if literal is None:
        conditions.append((base > 0) | (IsInt(exponent) & ((exponent >= 1) | ne(base, 0))))
        return exponent * base ** (exponent - 1)
    if literal.denominator != 1:
        conditions.append(base > 0)
    elif literal < 0:
        conditions.append(ne(base, 0))
    return _times(Num(literal), base ** (literal - 1))


@inference
def differentiate(function: Lam, point: Term) -> Term:
    """conditions → f has the computed derivative at the point."""
    x, body = unbind(function, point)
    slope, conditions = derivative(body, x)
    claim = implication(conditions, HasDerivative(function, x, slope))
    return substitute(claim, {x: point})


@inference
def continuity(low: Term, high: Term, function: Lam) -> Term:
    """An elementary function that is defined on all of [low, high] is continuous there."""
    x, body = unbind(function, low, high)
    conditions = conjunction(dict.fromkeys(_continuous_where(body, x)))
    everywhere = forall(x, ((low <= x) & (x <= high)) >> conditions)
    return everywhere >> ContinuousOn(low, high, function)


def _continuous_where(term: Term, x: Sym) -> list[Term]:
    if x not in term.symbols or term == x:
        return []
    if not isinstance(term, _CONTINUOUS):
        raise RuleError(f"{type(term).__name__} may jump")
    inner = [condition for arg in term.args for condition in _continuous_where(arg, x)]
    if isinstance(term, Pow) and x in term.right.symbols:
        return [*inner, term.left > 0]  # 0^y jumps at y = 0
    return inner + domain(term)
