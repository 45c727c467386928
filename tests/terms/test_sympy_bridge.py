from fractions import Fraction

import pytest
import sympy

from derive import terms as t
from derive.terms import OMEGA, Num, SortError, Sym, lam
from derive.terms.sympy_bridge import from_sympy, plain_name, to_sympy

x, y, n, k, epsilon = sympy.symbols("x y n k epsilon")


@pytest.mark.parametrize(
    ("latex", "plain"),
    [
        (r"\epsilon", "epsilon"),
        (r"\varepsilon", "epsilon"),
        (r"|\mathcal{H}|", "H"),
        ("|H|", "H"),
        (r"\mu_{12}", "mu_12"),
        (r"\hat{p}", "p_hat"),
        ("x'", "x_prime"),
    ],
)
def test_plain_names(latex, plain):
    assert plain_name(Sym(latex)) == plain


@pytest.mark.parametrize(
    "expression",
    [
        2 * sympy.exp(-2 * n * epsilon**2),
        n >= sympy.log(2 / x) / (2 * epsilon**2),
        -x / 3 - y + sympy.pi * sympy.E,
        1 / sympy.sqrt(x) + sympy.Max(x, y, 1),
        sympy.Sum(x**k / sympy.factorial(k), (k, 0, sympy.oo)),
        sympy.Product(k, (k, 1, n)) + sympy.Integral(sympy.sin(x), (x, 0, y)),
        sympy.Piecewise((x, x > 0), (0, True)),
        sympy.And(sympy.Ne(x, 0), sympy.Function("f")(x, y) < 1),
    ],
    ids=str,
)
def test_round_trip(expression):
    assert to_sympy(from_sympy(expression)) == expression


def test_symbols_that_are_spelled_alike_stay_apart():
    assert len(to_sympy(Sym(r"\epsilon") - Sym(r"\varepsilon")).free_symbols) == 2
    assert len(to_sympy(Sym("H") - Sym(r"|\mathcal{H}|")).free_symbols) == 2
    assert len(from_sympy(x - sympy.Symbol("x", positive=True)).symbols) == 2


def test_a_bound_name_captures_nothing():
    index, other = Sym("k"), Sym("y")
    term = t.substitute(t.Sum(t.ONE, Num(3), lam(index, index * other)), {other: index})
    assert to_sympy(term).doit() == 6 * k


def test_odd_roots_are_real():
    assert to_sympy(Num(-8) ** Fraction(1, 3)) == -2
    assert to_sympy(Num(-8) ** Fraction(2, 3)) == 4


def test_expectation_is_an_undefined_function():
    variable = Sym("X", "outcome>real")(OMEGA)
    assert str(to_sympy(t.expect(variable) + t.prob(variable > 1))) == (
        "E(X(omega)) + P(X(omega) > 1)"
    )


@pytest.mark.parametrize("number", [0.05, 5e-2, sympy.Float("0.05"), Fraction(1, 20)])
def test_a_float_is_the_decimal_that_it_prints_as(number):
    assert from_sympy(number) == Num(Fraction(1, 20))


@pytest.mark.parametrize(
    "foreign",
    [
        "x + 1",
        None,
        float("nan"),
        float("inf"),
        sympy.Float(10) ** 10**7,
        sympy.I,
        sympy.zeta(x),
        x + sympy.oo,
        sympy.Integral(x, x),
        sympy.Function("E")(x),
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_has_no_term_is_refused(foreign):
    with pytest.raises(SortError):
        from_sympy(foreign)
