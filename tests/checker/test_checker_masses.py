"""A variable that is given by its probabilities: in a table, one by one, or by a formula."""

import pytest

from derive.checker.run import Checker

X = "Let $X$ be a random variable with "
KINDS = {
    "a table": (
        r"Let $X = \begin{cases} 5 & \text{w.p. } 1/5 \\ 0 & \text{w.p. } 4/5 \end{cases}$.",
        "Var(X) = 4",
        "Var(X) = 5",
    ),
    "three values": (
        X + "$P(X = 1) = 0.2$, $P(X = 2) = 0.5$ and $P(X = 4) = 0.3$.",
        "E[1/X] = 0.525",
        "E[1/X] = 0.5",
    ),
    "a symbolic value": (
        r"Let $n \ge 1$. " + X + "$P(X = n) = 1/n$ and $P(X = 0) = 1 - 1/n$.",
        "E[X^2] = n",
        "E[X^2] = 1",
    ),
    "too few values": (
        X + "$P(X = 1) = 0.2$ and $P(X = 2) = 0.5$.",
        "P(X = 1) < P(X = 2)",
        "E[X] = 1.2",
    ),
    "both signs": (X + r"$P(X = \pm 2) = 1/2$.", "Var(X) = 4", "Var(X) = 2"),
    "a die": (X + r"$P(X = k) = 1/6$ for $k = 1, \dots, 6$.", "Var(X) = 35/12", "Var(X) = 3"),
}


def verdict(given, claim):
    return Checker(jobs=0).text(f"{given} Then $${claim}$$").steps[-1].verdict


@pytest.mark.parametrize(("given", "true", "false"), KINDS.values(), ids=KINDS)
def test_a_mean_is_proved_or_refuted(given, true, false):
    assert (verdict(given, true), verdict(given, false)) == ("proved", "refuted")


def test_a_formula_over_all_integers_gives_a_series():
    given = r"Let $c > 0$. Suppose $P(X = k) = e^{-c} c^k/k!$, $k = 0, 1, 2, \dots$."
    assert verdict(given, "E[e^{tX}] = e^{c(e^t - 1)}") == "proved"
    assert verdict(given, "E[e^{tX}] = e^{ct}") != "proved"


def test_a_formula_with_a_heavy_tail_gives_no_mean():
    given = X + r"$P(X = k) = \frac{1}{k(k+1)}$ for $k = 1, 2, \dots$."
    assert verdict(given, "E[X] < E[X] + 1") != "proved"


@pytest.mark.parametrize(
    ("given", "claim"),
    [
        (r"Let $X$ have cdf $F(x) = 1 - e^{-x}$ for $x \ge 0$.", r"P(X \le 2) = 1 - e^{-2}"),
        ("Let $X$ have mgf $M(t) = 1/(1 - t)$ for $t < 1$.", "E[e^{X/2}] = 2"),
        (X + "mgf $M(t) = e^{t^2}$.", "E[e^{2X}] = e^4"),
        (r"Let $X$ be uniform on $\{2, 4, 8\}$.", "E[X] = 14/3"),
        (r"Let $X$ take values in $\{1, 3\}$ with equal probability.", "E[X] = 2"),
    ],
)
def test_a_law_may_be_given_by_a_function_or_a_list(given, claim):
    assert verdict(given, claim) == "proved"


def test_a_transform_without_its_range_is_not_used():
    assert verdict("Let $X$ have mgf $M(t) = 1/(1 - t)$.", "E[e^{2X}] = -1") == "undecided"


def test_a_stated_probability_is_the_parameter_of_a_trial():
    given = r"Let $X_1, \dots, X_n$ be Poisson trials with $P(X_i = 1) = p_i$."
    assert verdict(given, r"e^{\sum_{i=1}^n p_i} = e^{E[\sum_{i=1}^n X_i]}") == "proved"
