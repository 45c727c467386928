"""Axioms of the integers and the elementary functions."""

from derive.kernel.axioms._axiom import axiom
from derive.kernel.schematic import P, k, m, n, p, x, y
from derive.terms import (
    INFINITY,
    PI,
    ZERO,
    Abs,
    Arccos,
    Arcsin,
    Arctan,
    Binomial,
    Ceil,
    Cos,
    Cosh,
    Erfc,
    Exists,
    Exp,
    Factorial,
    First,
    Floor,
    Iff,
    InRange,
    IsInt,
    Log,
    LogBase,
    NormalCdf,
    Pair,
    Second,
    Sin,
    Sinh,
    Tan,
    Tanh,
    eq,
    for_each,
    forall,
    ne,
    sqrt,
)

EXISTS = axiom(Iff(Exists(P), ~forall(x, ~p(x))))
INDUCTION = axiom(
    IsInt(m),
    p(m),
    for_each(k, m, INFINITY, p(k) >> p(k + 1)),
    for_each(k, m, INFINITY, p(k)),
)
FLOOR = axiom(IsInt(Floor(x)) & (Floor(x) <= x) & (x < Floor(x) + 1))
CEILING = axiom(IsInt(Ceil(x)) & (x <= Ceil(x)) & (Ceil(x) < x + 1))
PAIRING = axiom(eq(First(Pair(x, y)), x) & eq(Second(Pair(x, y)), y))

EXP_ADD = axiom(eq(Exp(x + y), Exp(x) * Exp(y)))
EXP_TANGENT = axiom((1 + x <= Exp(x)) & (ne(x, 0) >> (1 + x < Exp(x))))
EXP_LOG = axiom(x > 0, eq(Exp(Log(x)), x))
LOG_BASE = axiom(eq(LogBase(y, x), Log(x) / Log(y)))

POWER_OF_POSITIVE = axiom(x > 0, eq(x**y, Exp(y * Log(x))))
POWER_OF_ZERO = axiom(eq(x, 0), y > 0, eq(x**y, 0))
POWER_STEP = axiom(IsInt(n), (n >= 0) | ne(x, 0), eq(x ** (n + 1), x**n * x))
ODD_ROOT = axiom(
    x < 0,
    IsInt(m),
    IsInt(n),
    eq(y, m / (2 * n + 1)),
    eq(x**y, (-1) ** m * (-x) ** y),
)

SINH = axiom(eq(Sinh(x), (Exp(x) - Exp(-x)) / 2))
COSH = axiom(eq(Cosh(x), (Exp(x) + Exp(-x)) / 2))
TANH = axiom(eq(Tanh(x), Sinh(x) / Cosh(x)))

PYTHAGORAS = axiom(eq(Sin(x) ** 2 + Cos(x) ** 2, 1))
SIN_ADD = axiom(eq(Sin(x + y), Sin(x) * Cos(y) + Cos(x) * Sin(y)))
COS_ADD = axiom(eq(Cos(x + y), Cos(x) * Cos(y) - Sin(x) * Sin(y)))
SIN_POSITIVE = axiom(x > 0, x < PI, Sin(x) > 0)
RIGHT_ANGLE = axiom(eq(Sin(PI / 2), 1))
TAN = axiom(eq(Tan(x), Sin(x) / Cos(x)))
ARCSIN = axiom(Abs(x) <= 1, eq(Sin(Arcsin(x)), x) & (Abs(Arcsin(x)) <= PI / 2))
ARCCOS = axiom(Abs(x) <= 1, eq(Arccos(x), PI / 2 - Arcsin(x)))
ARCTAN = axiom(eq(Tan(Arctan(x)), x) & (Abs(Arctan(x)) < PI / 2))

NORMAL_CDF = axiom(eq(NormalCdf(x), Erfc(-x / sqrt(2)) / 2))
ERFC_REFLECTION = axiom(eq(Erfc(x) + Erfc(-x), 2) & (Erfc(x) > 0))

FACTORIAL_STEP = axiom(InRange(n, ZERO, INFINITY), eq(Factorial(n + 1), (n + 1) * Factorial(n)))
BINOMIAL = axiom(
    IsInt(n),
    InRange(k, ZERO, n),
    eq(Binomial(n, k), Factorial(n) / (Factorial(k) * Factorial(n - k))),
)
BINOMIAL_OUTSIDE = axiom(
    InRange(n, ZERO, INFINITY), IsInt(k), (k < 0) | (n < k), eq(Binomial(n, k), 0)
)
