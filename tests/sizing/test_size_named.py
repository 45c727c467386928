"""Bounds from the library, `compare` and `ab`."""

from fractions import Fraction

import mpmath
import pytest

import derive


@pytest.mark.parametrize(
    ("name", "options", "least"),
    [
        ("chebyshev", {"sigma": 0.5, "epsilon": 0.05, "delta": 0.01}, 10_000),
        ("hoeffding", {"epsilon": 0.05, "delta": 0.01}, 1060),
        ("hoeffding", {"epsilon": 0.02, "delta": 0.05}, 4612),
        ("hoeffding", {"epsilon": 0.01, "confidence": "95%"}, 18_445),
        ("hoeffding", {"epsilon": 0.005, "delta": 0.05}, 73_778),
        ("hoeffding", {"epsilon": 0.0025, "delta": 0.05}, 295_111),
        ("hoeffding", {"epsilon": 0.005, "delta": 0.01}, 105_967),
        ("hoeffding", {"epsilon": 0.001, "delta": 0.01}, 2_649_159),
        ("hoeffding", {"epsilon": 0.1, "delta": 0.01, "a": -1, "b": 1}, 1060),
        ("hoeffding", {"epsilon": 0.05, "delta": 0.01, "sides": 1}, 922),
        ("hoeffding", {"epsilon": 0.05, "delta": 0.05, "H": "10^6"}, 3501),
        ("hoeffding", {"epsilon": 0.02, "delta": 0.05, "anytime": True}, 30_419),
        ("pac", {"H": "10^6", "epsilon": 0.05, "delta": 0.05}, 3501),
        ("pac", {"H": "10^6", "epsilon": 0.05, "delta": 0.001}, 4284),
        ("pac", {"|H|": "10^6", "ε": 0.025, "δ": 0.05}, 14_004),
        ("bernstein", {"sigma": 0.3, "b": 1, "epsilon": 0.01, "delta": 0.05}, 6886),
        ("bennett", {"sigma": 0.1, "b": 1, "epsilon": 0.01, "delta": 0.001}, 1789),
        ("chernoff-kl", {"p": 0.9, "epsilon": 0.01, "delta": 0.05}, 6833),
    ],
)
def test_named_sizes(name, options, least):
    assert derive.size(name, **options).value == str(least)


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("chebyshev", {"sigma": 0.5, "n": 1000, "epsilon": 0.05}, lambda: mpmath.mpf(1) / 10),
        ("hoeffding", {"n": 1000, "epsilon": 0.05}, lambda: 2 * mpmath.exp(-5)),
        ("hoeffding", {"n": 500, "delta": 0.05}, lambda: mpmath.sqrt(mpmath.log(40) / 1000)),
        ("hoeffding", {"n": 1000, "delta": 0.01}, lambda: mpmath.sqrt(mpmath.log(200) / 2000)),
        ("hoeffding", {"n": "10^6", "delta": 0.05}, lambda: mpmath.sqrt(mpmath.log(40) / 2e6)),
        (
            "hoeffding",
            {"n": "10^6", "delta": 0.05, "b": 4},
            lambda: 4 * mpmath.sqrt(mpmath.log(40) / 2e6),
        ),
        ("pac", {"n": 1000, "H": 1000, "delta": 0.01}, lambda: mpmath.sqrt(mpmath.log(2e5) / 2000)),
        ("pac", {"n": 1000, "H": 1e6, "delta": 0.01}, lambda: mpmath.sqrt(mpmath.log(2e8) / 2000)),
        ("markov", {"mu": 2, "delta": 0.01}, lambda: mpmath.mpf(200)),
        ("cantelli", {"sigma": 2, "delta": 0.05}, lambda: 2 * mpmath.sqrt(19)),
    ],
)
def test_fifty_digits_agree_with_mpmath(name, values, expected):
    with mpmath.workdps(70):
        value = mpmath.mpf(derive.size(name, values, digits=50).value)
        assert 0 <= value / expected() - 1 < mpmath.mpf(10) ** -49


def test_the_pac_formula_and_its_boundary():
    assert "n ≥ (ln|H| + ln(2/δ))/(2ε²)" in str(derive.size("pac"))
    real = derive.size(
        r"2|H|e^{-2x\epsilon^2} \le \delta", H=10**6, epsilon=0.05, delta=0.05, digits=50
    )
    with mpmath.workdps(70):
        assert 0 <= mpmath.mpf(real.value) - 200 * mpmath.log(4 * 10**7) < mpmath.mpf(10) ** -46
    assert real.value.startswith("3500.878002415642081392080885141380517871742137824")


def test_assumptions_come_from_the_theorem():
    two, one = (" ".join(derive.size("hoeffding", sides=k).assumptions) for k in (2, 1))
    assert "two-sided" in two
    assert "independent" in two
    assert "a = 0, b = 1" in two
    assert "one-sided" in one


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("hoefding", {}, "did you mean hoeffding"),
        ("jensen", {}, "not a tail bound"),
        ("hoeffding", {"a": 2, "b": 1}, "needs a < b"),
        ("hoeffding", {"epsilom": 0.1}, "did you mean epsilon"),
        ("cantelli", {"sides": 2}, "one-sided"),
        ("markov", {"anytime": True}, "has no n"),
    ],
)
def test_misuse_of_a_name(name, options, message):
    with pytest.raises(derive.InputError, match=message):
        derive.size(name, **options)


def test_compare_sizes():
    table = derive.compare(p=0.9, epsilon=0.01, delta=0.05)
    assert {row.name: int(row.value) for row in table.rows} == {
        "Markov": 360_000,
        "Chebyshev": 18_000,
        "Hoeffding": 18_445,
        "Bernstein": 6886,
        "KL-Chernoff": 6833,
        "Exact binomial": 3501,
        "Exact binomial, worst p": 9701,
        "Normal approximation": 3458,
    }
    normal = table["Normal approximation"]
    assert not normal.guarantee
    assert float(normal.true_risk) == pytest.approx(0.0504, abs=1.1e-4)


def test_compare_probabilities():
    table = derive.compare(p=0.5, n=1000, epsilon=0.05)
    values = [table[name].value for name in ("Chebyshev", "Hoeffding", "Exact binomial")]
    assert values == ["0.1", "0.01348", "0.001731"]


@pytest.mark.parametrize("p", ["0.001", "0.05", "0.5", "0.95"])
@pytest.mark.parametrize(
    "given",
    [{"n": 40, "delta": 0.05}, {"n": 40, "epsilon": 0.05}, {"epsilon": 0.05, "delta": 0.05}],
)
def test_no_guarantee_beats_the_exact_answer(p, given):
    table = derive.compare(given, p=p)
    best = Fraction(table["Exact binomial"].value)
    assert all(Fraction(row.value) >= best for row in table.rows if row.guarantee)


def test_two_close_scores():
    result = derive.ab(a="91.3%", b="90.8%", n=500)
    assert [(m.guarantee, m.distinguishable, m.n) for m in result.methods] == [
        (True, False, 295_111),
        (False, False, 51_165),
    ]
    assert len(result.warnings) == 1
    assert "456.5" in result.warnings[0]
    assert derive.ab(a=0.913, b=0.908, n=500, disagree="6%").methods[1].n == 18_830


def test_scores_that_differ():
    result = derive.ab(a="85.1%", b="80.0%", n=1319)
    assert [m.distinguishable for m in result.methods] == [False, True]
    assert not result.warnings  # 1122 of 1319 rounds to 85.1%
    assert derive.ab(a=0.9, b=0.5, n=1000).methods[0].distinguishable


def test_equal_scores():
    result = derive.ab(a=0.5, b=0.5, n=100)
    assert [(m.distinguishable, m.n) for m in result.methods] == [(False, None)] * 2


def test_notebooks_get_mathematics_and_tables():
    assert r"n \ge 1060" in derive.size("hoeffding", epsilon=0.05, delta=0.01)._repr_latex_()
    assert "<td>295111</td>" in derive.ab(a=0.913, b=0.908, n=1000)._repr_html_()
