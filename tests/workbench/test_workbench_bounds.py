import json
import shutil
from functools import cache

import pytest

import derive
from derive.checker.run import check_text
from derive.cli.main import main

MEAN = r"P(|\bar X_n - \mu| \ge \epsilon)"
SAMPLE = r"Let $X_1, \dots, X_n$ be {} with mean $\mu${}."
VARIANCE, RANGE = r" and variance $\sigma^2$", ", taking values in $[0, 1]$"
CHEBYSHEV, HOEFFDING = "σ²/(n·ε²)", "2·exp(−2n·ε²)"
BOTH = SAMPLE.format("i.i.d.", VARIANCE + RANGE)
POISSON = r"Let $X \sim \mathrm{Poisson}(\lambda)$."
NORMAL = r"Let $X \sim N(0, \sigma^2)$."

bound = cache(derive.bound)


@pytest.mark.parametrize(
    ("given", "expected", "advice"),
    [
        (SAMPLE.format("i.i.d.", VARIANCE), [CHEBYSHEV], "A range"),
        (SAMPLE.format("independent", RANGE), ["1/(4n·ε²)", HOEFFDING], "Bernstein"),
        (BOTH, [CHEBYSHEV, HOEFFDING, "2·exp(−n·ε²/(2·(σ² + ε/3)))"], "Chernoff"),
        (SAMPLE.format("pairwise independent", VARIANCE + RANGE), [CHEBYSHEV], "independence"),
        (SAMPLE.format("random variables", VARIANCE + RANGE), [], "Uncorrelated"),
    ],
)
def test_the_hypotheses_decide_the_bounds(given, expected, advice):
    found = bound(MEAN, given)
    assert [str(each.fact.last) for each in found] == expected
    assert advice in " ".join(found.advice)


@pytest.mark.parametrize(
    ("given", "expected", "condition"),
    [(POISSON, "exp(t − t·ln(t/λ) − λ)", "t > λ"), (NORMAL, "exp(−t²/(2σ²))", "t > 0")],
)
def test_a_law_gives_a_chernoff_bound_whose_export_checks(given, expected, condition):
    best = bound(r"P(X \ge t)", given)[-1]
    assert (str(best.fact.last), best.fact.by) == (expected, ["chernoff"])
    assert list(map(str, best.conditions)) == [condition]
    assert check_text(derive.export(best, "latex"), "latex", strict=True).proved


@pytest.mark.parametrize(
    ("probability", "given", "expected"),
    [
        (
            r"P(\bar X_n \ge q)",
            r"Let $X_1, \dots, X_n$ be i.i.d. Bernoulli($p$).",
            "exp(−n·(q·ln(q/p) + (1 − q)·ln((1 − q)/(1 − p))))",
        ),
        (
            r"P(\sum_{i=1}^n (X_i - E[X_i]) \ge t)",
            r"Let $X_1, \dots, X_n$ be independent with $a_i \le X_i \le b_i$.",
            "exp(−2t²/(Σᵢ₌₁ⁿ (bᵢ − aᵢ)²))",
        ),
        (
            MEAN,
            SAMPLE.format("independent,", r", and sub-Gaussian with variance proxy $v$"),
            "2·exp(−n·ε²/(2v))",
        ),
        (
            r"P(X \ge t)",
            r"Let $v > 0$. Assume $E[e^{sX}] \le e^{s^2 v/2}$ for all $s \in \mathbb{R}$.",
            "exp(−t²/(2v))",
        ),
        (
            r"P(\bar X_n \ge t)",
            r"Let $X_1, \dots, X_n$ be independent with $E[e^{sX_i}] \le e^{s^2/2}$ "
            "for all $s$ and all $i$.",
            "exp(−n·t²/2)",
        ),
        (r"P(X \ge t)", r"Assume $E[e^{sX}] \le 1/(1-s)$ for all $s \in (0,1)$.", "t·exp(1 − t)"),
        (r"P(X \ge t)", r"Assume $\log E[e^{sX}] \le s^2/2$ for all $s > 0$.", "exp(−t²/2)"),
        (r"P(|X| \ge t)", "E[X^4] = 3", "3/t⁴"),
        (r"P(|X| \ge t)", r"E[e^{X^2}] \le 2", "2/exp(t²)"),
        ("P(X < 10)", r"Let $X \ge 0$ have mean $2$.", "4/5"),
        ("P(40 < X < 60)", "Let $X$ have mean $50$ and variance $25$.", "3/4"),
        (
            r"P(\max_{1 \le i \le n} X_i \ge t)",
            r"Let $X_1, \dots, X_n$ be $N(0, 1)$.",
            "n·exp(−t²/2)",
        ),
        (MEAN.replace(r"\ge", "<"), SAMPLE.format("uncorrelated", VARIANCE), f"1 − {CHEBYSHEV}"),
    ],
)
def test_the_best_bound_of_each_kind_and_its_export(probability, given, expected):
    best = bound(probability, given)[-1]
    assert str(best.fact.last) == expected
    assert check_text(derive.export(best, "latex"), "latex", strict=True).proved


def test_a_variance_needs_no_sign_of_its_root():
    assert {str(each) for found in bound(MEAN, BOTH) for each in found.conditions} == {"ε > 0"}


def test_a_condition_is_put_on_each_parameter():
    found = bound(r"P(|X - \mu| \ge k\sigma)", r"X \sim N(\mu, \sigma^2)")
    assert list(map(str, found[0].conditions)) == ["k > 0", "σ > 0"]


def test_a_large_power_is_not_worked_out():
    best = bound(r"P(|X - 50| \ge 10)", r"X \sim \mathrm{Bin}(100, 1/2)")[-1]
    assert "(5/4)¹⁰⁰" in str(best.fact.last)


def test_a_sentence_that_was_not_understood_is_quoted():
    given = "Let $X$ be a nice variable with the usual properties."
    assert f"Not understood: “{given}”" in bound(r"P(X \ge t)", given).advice


def test_numbers_give_decimals():
    found = bound(r"P(X \ge 75)", r"X \sim \mathrm{Bin}(100, 1/2)")
    assert [each.value for each in found] == ["0.6667", "0.04", "0.03846", "2.084e-6"]


def test_the_command_gives_html_with_mathml(derive):
    page = derive("bound", r"P(X \ge t)", "--given", POISSON, "--format", "html").out
    assert page.count("<section") == len(bound(r"P(X \ge t)", POISSON))
    assert "<math" in page
    assert "\\" not in page.partition("<body")[2]


def test_words_with_no_dollars_are_refused():
    with pytest.raises(derive.InputError, match="between"):
        derive.bound("P(X > 10)", "X is nonnegative with mean 2")


def test_the_export_for_a_mean_checks():
    assert check_text(derive.export(bound(MEAN, BOTH), "latex"), "latex", strict=True).proved


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")
def test_the_export_compiles():
    assert derive.export(bound(MEAN, BOTH), "pdf").startswith(b"%PDF")


def test_the_command_gives_json_with_sizes(capsys):
    with pytest.raises(SystemExit):
        main(["bound", MEAN, "--given", SAMPLE.format("i.i.d.", VARIANCE), "--format", "json"])
    (row,) = json.loads(capsys.readouterr().out)["bounds"]
    assert row["by"] == ["chebyshev-mean"]
    assert row["size"] == r"n \ge \frac{\sigma^2}{\delta \epsilon^2}"


@pytest.mark.parametrize("text", ["x + 1", "P(X = 1)", r"P(X \ge", ""])
def test_what_is_not_a_tail_is_refused(text):
    with pytest.raises(derive.InputError):
        derive.bound(text, NORMAL)
