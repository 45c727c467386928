"""Solved bounds against labelled answers, and against mpmath."""

import random
import tomllib
from fractions import Fraction
from pathlib import Path

import mpmath
import pytest
import sympy

import derive
from derive.sizing.values import COUNTS, read_values

CASES = Path(__file__).parent.parent / "cases"
LABELLED = tomllib.loads((CASES / "sizes.toml").read_text(encoding="utf-8"))["case"]
FURTHER = tomllib.loads((CASES / "more_sizes.toml").read_text(encoding="utf-8"))["case"]


def real(value):
    value = Fraction(value)
    return mpmath.mpf(value.numerator) / value.denominator


def erfcinv(y):
    start = mpmath.sqrt(-mpmath.log(y)) if y < 0.01 else mpmath.erfinv(1 - y)
    return mpmath.findroot(lambda x: mpmath.log(mpmath.erfc(x) / y), start)


def function(expression, names):
    symbols = [sympy.Symbol(name) for name in names]
    return sympy.lambdify(symbols, expression, [{"erfcinv": erfcinv}, "mpmath"])


def evaluate(formula, values):
    expression = sympy.sympify(formula, {name: sympy.Symbol(name) for name in values})
    return function(expression, values)(*map(real, values.values()))


def oracle(result, values):
    """Whether the bound holds at a value of the unknown, by mpmath alone."""
    whole = {sympy.Symbol(name): int(v) for name, v in values.items() if v.denominator == 1}
    sides = [side.to_sympy() for side in result.bound.args]
    sides = [
        side.replace(sympy.Sum, lambda *args: sympy.Sum(*args).xreplace(whole)) for side in sides
    ]
    left, right = (function(side, [result.unknown, *values]) for side in sides)
    strict = type(result.bound).__name__ == "Lt"

    def holds(at):
        arguments = [real(at), *map(real, values.values())]
        try:
            low, high = mpmath.mpmathify(left(*arguments)), mpmath.mpmathify(right(*arguments))
        except ZeroDivisionError:
            return False
        if low.imag or high.imag:
            return False
        return not strict if mpmath.almosteq(low, high, mpmath.eps * 2**20, 0) else low < high

    return holds


def confirm(result, values):
    assert result.value is not None, result.reason
    with mpmath.workdps(100 + len(result.value)):
        holds = oracle(result, values)
        if result.unknown in COUNTS:
            least = int(result.value)
            assert least == 1 or not holds(least - 1)
            assert all(holds(n) for n in (*range(least, least + 4), 2 * least, 77 * least))
        else:
            value, step = Fraction(result.value), Fraction(1 if result.above else -1, 10**28)
            assert holds(value)
            assert not holds(value * (1 - step))


@pytest.mark.parametrize("case", LABELLED, ids=lambda case: case["name"])
def test_labelled_value_and_formula(case):
    result = derive.size(case["bound"], case["values"], unknown=case["unknown"])
    if case["unknown"] in COUNTS:
        assert result.value == case["answer"]
    else:
        assert abs(Fraction(result.value) / Fraction(case["answer"]) - 1) < Fraction(1, 10**28)
    if "formula" in case:
        values = {k: v * Fraction(998, 999) for k, v in read_values(case["values"]).items()}
        with mpmath.workdps(80):
            ratio = evaluate(result.formula, values) / evaluate(case["formula"], values)
            assert abs(ratio - 1) < 1e-25


@pytest.mark.parametrize("case", [c for c in LABELLED if "formula" in c], ids=lambda c: c["name"])
def test_the_formula_needs_no_values(case):
    result = derive.size(case["bound"], unknown=case["unknown"])
    values = read_values(case["values"])
    assert result.value is None
    with mpmath.workdps(80):
        assert abs(evaluate(result.formula, values) / evaluate(case["formula"], values) - 1) < 1e-25


@pytest.mark.parametrize("case", FURTHER, ids=lambda case: case["name"])
def test_further_bounds(case):
    values = read_values(dict(word.split("=") for word in case["values"].split()))
    result = derive.size(case["bound"], values, unknown=case["unknown"])
    confirm(result, values)
    assert result.formula is not None or not case["closed"]


def random_bound(rng):
    """A sum of falling terms, some of which rise first."""
    shapes = [
        "{c}*n**{k}*exp(-{r}*n)",
        "{c}*sqrt(log({k}*n + 1)/n)",
        "{c}/(n + {k})**{k}",
        "{c}*(1 - {r})**n*(n + {k})",
        "{c}*exp(-{r}*sqrt(n))*log(n + {k})",
        "{c}*Min(1/n, {r})",
        "{c}*erfc({r}*sqrt(n))",
        "{c}*log(log(n + 2))/sqrt(n + {k})",
        "{c}*n/(n**2 + {k}/{r}**2)",
        "binomial(n + {k}, {k})*(1 - {r})**n",
    ]
    parts = [
        rng.choice(shapes).format(
            c=rng.choice(["0.001", "0.3", "2", "50"]),
            k=rng.randint(1, 6),
            r=rng.choice(["0.3", "0.05", "0.004"]),
        )
        for _ in range(rng.randint(1, 3))
    ]
    return " + ".join(parts) + " <= delta"


@pytest.mark.parametrize("seed", range(60))
def test_random_bounds(seed):
    rng = random.Random(seed)
    values = {"delta": Fraction(rng.randint(1, 99), 10 ** rng.randint(2, 6))}
    result = derive.size(random_bound(rng), values)
    confirm(result, values)
    with mpmath.workdps(50):
        holds, least = oracle(result, values), int(result.value)
        assert all(holds(least + int(1.5**k)) for k in range(45))
