import os
import pickle
import subprocess
import sys
from fractions import Fraction

import pytest
import sympy

from derive import terms as t
from derive.terms import OMEGA, Num, SortError, Sym, lam

x, y = Sym("x"), Sym("y")
X = Sym("X", "real>outcome>real", subscripts=1)


def test_nothing_evaluates():
    assert (x / x).args == (x, x)
    assert t.Exp(t.Log(x)) != x
    assert t.substitute(x - y, {y: x}) == t.Sub(x, x)
    assert Num(1) + 1 != Num(2)


def test_a_formula_has_no_truth_value():
    with pytest.raises(TypeError):
        bool(x < y)


@pytest.mark.parametrize(
    "build",
    [
        lambda: x + 0.5,
        lambda: x + sympy.Symbol("y"),
        lambda: sympy.Symbol("y") * x,
        lambda: x + (x < y),
        lambda: x + t.INFINITY,
        lambda: t.And(x, y),
        lambda: t.Expect(lam(x, x)),
        lambda: X(1),
        lambda: t.substitute(x, {x: x < y}),
    ],
)
def test_ill_sorted_terms_cannot_be_built(build):
    with pytest.raises(SortError):
        build()


def test_display_is_outside_equality():
    assert lam(x, x + 1) == lam(y, y + 1)
    assert (x >= y) == (y <= x)
    assert Num(Fraction(1, 2), "0.5") == t.HALF


def test_substitution_captures_nothing():
    function = t.substitute(lam(x, x + y), {y: x})
    assert function(1) == Num(1) + x


def test_a_random_index_is_not_captured_by_an_expectation():
    chosen = Sym("h", "outcome>real")(OMEGA)
    mean = t.substitute(t.expect(X(x, OMEGA)), {x: chosen})
    assert OMEGA in mean.symbols
    assert mean != t.expect(X(chosen, OMEGA))


def test_pickling_keeps_the_term_and_its_display():
    term = t.for_each(x, 1, y, t.expect(X(x, OMEGA)) >= Num(Fraction(1, 2), "0.50"))
    copy = pickle.loads(pickle.dumps(term))
    assert (copy, hash(copy), str(copy)) == (term, hash(term), str(term))


@pytest.mark.parametrize("seed", ["1", "2"])
def test_hashes_are_the_same_in_every_process(seed):
    program = "from derive.terms import Sym, forall; x = Sym('x'); print(hash(forall(x, x < 2)))"
    environment = {**os.environ, "PYTHONHASHSEED": seed}
    printed = subprocess.check_output([sys.executable, "-c", program], env=environment)
    assert int(printed) == hash(t.forall(x, x < 2))


def test_a_subscript_is_not_an_argument():
    sequence, function = Sym("f", "real>real", subscripts=1), Sym("f", "real>real")
    assert sequence(1) != function(1)
