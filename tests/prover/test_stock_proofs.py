"""The links of standard proofs, each kind with a false twin, and what giving up may cost."""

from functools import cache

import pytest

from derive.checker.library import Shelf
from derive.checker.support import granted
from derive.kernel.definedness import obligations
from derive.prover.problem import Problem
from derive.prover.prove import prove, search
from derive.prover.provisos import provisos
from derive.reader.document import read_text
from derive.terms import Approx, Sym, eq, forall

COUNT = "Let $n$ be a positive integer. "
FAMILY = COUNT + r"Let $X_1, \dots, X_n$ be random variables. "
EVENTS = COUNT + r"Let $A_1, A_2, \dots$ be a sequence of events. "
PAIR = r"Let $X$ and $Y$ be random variables. Let $c > 0$. "

# Hypotheses, a step that follows from them where it is defined, and one that does not.
KINDS = {
    "the support of a density": (
        "Let $U$ be a non-negative random variable with density $g$.",
        r"\int_{-\infty}^\infty u g(u) du = \int_0^\infty u g(u) du",
        r"\int_{-\infty}^\infty u g(u) du = \int_1^\infty u g(u) du",
    ),
    "a variance as an integral": (
        r"Let $U$ be a random variable with density $g$, mean $m$ and variance $v$.",
        r"v = \int_{-\infty}^\infty (u - m)^2 g(u) du",
        r"v = \int_{-\infty}^\infty u^2 g(u) du",
    ),
    "integrals over several ranges": (
        r"Let $g$ be a function with $g(u) \ge 0$ for all $u$. Let $c > 0$.",
        r"\int_{-\infty}^\infty u^2 g(u) du \ge c^2 \int_{-\infty}^{-c} g(u) du"
        r" + c^2 \int_c^\infty g(u) du",
        r"\int_{-\infty}^\infty u^2 g(u) du \ge c^2 \int_{-c}^\infty g(u) du",
    ),
    "a change of variable": (
        PAIR,
        r"\int_0^\infty P(|X|^3 > u) du = \int_0^\infty 3 s^2 P(|X| > s) ds",
        r"\int_0^\infty P(|X|^3 > u) du = \int_0^\infty s^2 P(|X| > s) ds",
    ),
    "a sum over some values": (
        "Let $U$ be a discrete random variable. Let $c > 0$.",
        r"\sum_{u \ge c} P(U = u) = P(U \ge c)",
        r"\sum_{u > c} P(U = u) = P(U \ge c)",
    ),
    "a sum over pairs of values": (
        "Let $U$ and $V$ be discrete random variables.",
        r"\sum_u \sum_v (u - 2v) P(U = u, V = v) = E[U] - 2 E[V]",
        r"\sum_u \sum_v u v P(U = u, V = v) = E[U] E[V]",
    ),
    "terms split off a series": (
        PAIR,
        r"\sum_{j=0}^\infty \frac{c^j}{j!} E[X^j] = 1 + c E[X]"
        r" + \sum_{j=2}^\infty \frac{c^j E[X^j]}{j!}",
        r"\sum_{j=0}^\infty \frac{c^j}{j!} E[X^j] = 1 + \sum_{j=2}^\infty \frac{c^j E[X^j]}{j!}",
    ),
    "a shifted series": (
        PAIR,
        r"\sum_{j=2}^\infty c^{j-2} E[X^j] = \sum_{j=0}^\infty c^j E[X^{j+2}]",
        r"\sum_{j=2}^\infty c^j E[X^j] = \sum_{j=0}^\infty c^j E[X^{j+2}]",
    ),
    "the mean of a power series": (
        PAIR,
        r"E[e^{cX}] = \sum_{j=0}^\infty \frac{c^j E[X^j]}{j!}",
        r"E[e^{cX}] = \sum_{j=1}^\infty \frac{c^j E[X^j]}{j!}",
    ),
    "a count of events": (
        EVENTS,
        r"E[\sum_{j=1}^\infty 1_{A_j}] = \sum_{j=1}^\infty P(A_j)",
        r"E[\sum_{j=2}^\infty 1_{A_j}] = \sum_{j=1}^\infty P(A_j)",
    ),
    "a series of tails": (
        PAIR,
        r"\sum_{j=1}^\infty P(|X| \ge cj) \le E[|X|]/c",
        r"\sum_{j=0}^\infty P(|X| \ge cj) \le E[|X|]/c",
    ),
    "one more event in a sum": (
        EVENTS,
        r"\sum_{j=1}^{n+1} P(A_j) = P(A_{n+1}) + \sum_{j=1}^n P(A_j)",
        r"\sum_{j=1}^{n+1} P(A_j) = P(A_n) + \sum_{j=1}^n P(A_j)",
    ),
    "one more event in a union": (
        EVENTS,
        r"P(\bigcup_{j=1}^{n+1} A_j) \le P(\bigcup_{j=1}^n A_j) + P(A_{n+1})",
        r"P(\bigcup_{j=1}^{n+1} A_j) = P(\bigcup_{j=1}^n A_j) + P(A_{n+1})",
    ),
    "a union over thresholds": (
        PAIR,
        r"P(X > Y) = P(\bigcup_{j=1}^\infty \{X - Y \ge 1/j\})",
        r"P(X \ge Y) = P(\bigcup_{j=1}^\infty \{X - Y \ge 1/j\})",
    ),
    "a supremum in an event": (
        r"Let $Z_1, Z_2, \dots$ be random variables. Let $c > 0$.",
        r"P(\sup_{j \ge 1} Z_j > c) = P(\bigcup_{j=1}^\infty \{Z_j > c\})",
        r"P(\sup_{j \ge 1} Z_j \ge c) = P(\bigcup_{j=1}^\infty \{Z_j \ge c\})",
    ),
    "the union bound for a maximum": (
        FAMILY,
        r"P(\max_{1 \le j \le n} X_j > 1) \le \sum_{j=1}^n P(X_j \ge 1)",
        r"P(\max_{1 \le j \le n} X_j \ge 1) \le \sum_{j=1}^n P(X_j > 1)",
    ),
    "a maximum below a sum": (
        FAMILY,
        r"\ln E[\max_{1 \le j \le n} e^{X_j}] \le \ln \sum_{j=1}^n E[e^{X_j}]",
        r"E[\max_{1 \le j \le n} X_j] \le \sum_{j=1}^n E[X_j]",
    ),
    "pairs above the diagonal": (
        FAMILY,
        r"Var(\sum_{i=1}^n X_i) = \sum_{i=1}^n Var(X_i)"
        r" + 2 \sum_{i=1}^{n-1} \sum_{j=i+1}^n Cov(X_i, X_j)",
        r"Var(\sum_{i=1}^n X_i) = \sum_{i=1}^n Var(X_i)"
        r" + \sum_{i=1}^{n-1} \sum_{j=i+1}^n Cov(X_i, X_j)",
    ),
    "increments": (
        COUNT + r"Let $M_0, \dots, M_n$ be random variables.",
        r"\sum_{j=1}^n (M_j - M_{j-1}) = M_n - M_0",
        r"\sum_{j=1}^n (M_j - M_{j-1}) = M_n - M_1",
    ),
    "Cauchy–Schwarz": (
        PAIR,
        r"E[X 1_{\{Y > c\}}] \le \sqrt{E[X^2] P(Y > c)}",
        r"E[X 1_{\{Y > c\}}] \le \sqrt{E[X^2]} P(Y > c)",
    ),
    "Jensen for a weighted sum": (
        COUNT + r"Let $w_1, \dots, w_n$ and $y_1, \dots, y_n$ be positive numbers. "
        r"Assume $\sum_{j=1}^n w_j = 1$.",
        r"\sum_{j=1}^n w_j \ln y_j \le \ln \sum_{j=1}^n w_j y_j",
        r"\sum_{j=1}^n \ln y_j \le \ln \sum_{j=1}^n w_j y_j",
    ),
    "a mean given an event": (PAIR, r"E[X | X > c] \ge c", r"E[X | Y > c] \ge c"),
    "a high power in an event": (
        COUNT + PAIR,
        r"P(X^6 \ge n^6 c^6) \le \frac{E[X^6]}{n^6 c^6}",
        r"P(X^5 \ge n^5 c^5) \le \frac{E[X^5]}{n^5 c^5}",
    ),
    "a moment of a bounded variable": (
        PAIR + r"Assume $|X| \le c$. Let $k \ge 2$ be an integer.",
        r"E[X^2 |X|^{k-2}] \le c^{k-2} E[X^2]",
        r"E[X^2 |X|^{k-2}] \le c^{k-1} E[X^2]",
    ),
    "an infimum through the exponential": (
        r"Let $\psi$ be a function. Let $c > 0$.",
        r"\inf_{s > 0} e^{\psi(s) - cs} = \exp(-\sup_{s > 0} (cs - \psi(s)))",
        r"\inf_{s > 0} e^{\psi(s) - cs} = \exp(-\inf_{s > 0} (cs - \psi(s)))",
    ),
    "one deep difference": (
        FAMILY,
        r"E[(1 + \sum_{j=1}^n X_j (X_j + 1))^{12}] = E[(\sum_{j=1}^n (X_j^2 + X_j) + 1)^{12}]",
        r"E[(1 + \sum_{j=1}^n X_j (X_j + 1))^{12}] = E[(\sum_{j=1}^n (X_j^2 + 1) + 1)^{12}]",
    ),
    "laws of limits": (
        EVENTS,
        r"\lim_{j \to \infty} P(A_j^c) = 1 - \lim_{j \to \infty} P(A_j)",
        r"\lim_{j \to \infty} P(A_j^c) \le \lim_{j \to \infty} P(A_j)",
    ),
    "an iterated integral of a product": (
        "Let $g$ and $h$ be functions.",
        r"\int_0^1 \int_0^2 u g(u) h(v) dv du = (\int_0^1 u g(u) du) (\int_0^2 h(v) dv)",
        r"\int_0^1 \int_0^2 u g(u) h(v) dv du = (\int_0^2 u g(u) du) (\int_0^1 h(v) dv)",
    ),
    "the derivative of a transform": (
        PAIR + "Let $s$ be real.",
        r"\frac{d^2}{ds^2} E[e^{sX}] = E[X^2 e^{sX}]",
        r"\frac{d^2}{ds^2} E[e^{sX}] = E[X e^{sX}]",
    ),
    "the chain rule around a transform": (
        PAIR + "Let $s$ be real.",
        r"\frac{d}{ds} \ln E[e^{2sX}] = 2 E[X e^{2sX}] / E[e^{2sX}]",
        r"\frac{d}{ds} \ln E[e^{2sX}] = E[X e^{2sX}] / E[e^{2sX}]",
    ),
    "a second derivative off the poles": (
        "Let $u > 0$.",
        r"\frac{d^2}{du^2} (u \ln u + |u|) = 1/u",
        r"\frac{d^2}{du^2} (u \ln u + |u - 1|) = 2/u",
    ),
    "a logarithm in an event": (PAIR, r"P(e^X < c) = P(X < \ln c)", r"P(e^X < c) = P(X \le \ln c)"),
    "a bound on a size as one on a power": (
        COUNT + PAIR,
        r"P(|X/n| \ge c) = P(X^4 \ge n^4 c^4)",
        r"P(X/n \ge c) = P(X^4 \ge n^4 c^4)",
    ),
    "a mean over disjoint events": (
        PAIR + COUNT + r"Let $B_1, \dots, B_n$ be disjoint events.",
        r"\sum_{j=1}^n E[|X| 1_{B_j}] \le E[|X|]",
        r"\sum_{j=1}^n E[X 1_{B_j}] \le E[X]",
    ),
    "Markov with a stated mean": (
        PAIR + r"Assume $E[e^{X - Y^2}] \le 1$.",
        r"P(e^{X - Y^2} \ge e^c) \le e^{-c}",
        r"P(e^{X - Y^2} \ge e^c) \le e^{-2c}",
    ),
    "a binomial tail": (
        COUNT + r"Let $p \in (0,1)$. Let $S \sim \mathrm{Binomial}(n,p)$. Let $c > 0$.",
        r"P(|S/n - p| > c) \le 2 e^{-2nc^2}",
        r"P(|S/n - p| > c) \le 2 e^{-3nc^2}",
    ),
    "the area under a tail": (
        PAIR,
        r"E[|X|^3] = 3 \int_0^\infty s^2 P(|X| \ge s) ds",
        r"E[X^3] = 3 \int_0^\infty s^2 P(X \ge s) ds",
    ),
    "an intersection of a sequence": (
        r"Let $A_1, A_2, \dots$ be independent events.",
        r"P(\bigcap_{j=2}^\infty A_j) = \lim_{n \to \infty} \prod_{j=2}^n P(A_j)",
        r"P(\bigcap_{j=1}^\infty A_j) = \lim_{n \to \infty} \prod_{j=2}^n P(A_j)",
    ),
    "the area under a part of a tail": (
        PAIR,
        r"E[X] \le c + \int_c^\infty P(X > s) ds",
        r"E[X] \le \int_c^\infty P(X > s) ds",
    ),
    "one member against the sum": (
        COUNT + r"Let $Z_1, \dots, Z_n$ be i.i.d. random variables with variance $v$.",
        r"Cov(Z_n, \sum_{j=1}^n Z_j) = v",
        r"Cov(Z_n, \sum_{j=1}^n Z_j) = nv",
    ),
    "a convex function of an average": (
        COUNT + r"Let $g$ be a convex function. Let $y_1, \dots, y_n$ be real numbers.",
        r"g(\frac{1}{n} \sum_{j=1}^n y_j) \le \frac{1}{n} \sum_{j=1}^n g(y_j)",
        r"g(\sum_{j=1}^n y_j) \le \sum_{j=1}^n g(y_j)",
    ),
    "the tangent of a convex function": (
        "Let $g$ be a convex function. Let $u$ and $v$ be real.",
        r"g(u) + g'(u) (v - u) \le g(v)",
        r"g(u) + g'(v) (v - u) \le g(v)",
    ),
    "a mean beside a function of it": (
        PAIR + "Let $g$ be a function.",
        r"E[g(E[X]) (X + 1)] = g(E[X]) E[X] + g(E[X])",
        r"E[g(X) (X + 1)] = g(E[X]) E[X] + g(E[X])",
    ),
    "a stated fourth moment": (
        PAIR + "Assume $E[X^4] = c$.",
        r"(E[X^2])^2 \le c",
        r"E[X^2] \le c",
    ),
    "two limits of one sequence": (
        PAIR + r"Let $Z_1, Z_2, \dots$ be random variables. "
        r"Suppose $Z_n \xrightarrow{P} X$ and $Z_n \xrightarrow{P} Y$.",
        r"\lim_{n \to \infty} (P(|Z_n - X| \ge c) + P(|Z_n - Y| \ge c)) = 0",
        r"\lim_{n \to \infty} (P(|Z_n - X| \ge c) + P(|Z_n| \ge c)) = 0",
    ),
}


@cache
def lemmas():
    return tuple(Shelf().lemmas())


def problem(given, latex, lenient=True):
    """As the checker puts it, with the step taken to be defined."""
    step = read_text(f"{given}\n\nThen\n\n$$\n{latex}\n$$\n").steps[-1]
    assumed = [*step.assumptions, *(a for reading in step.readings for a in reading.assumptions)]
    duties = [*obligations(step.claim), *(provisos(step.claim) if lenient else ())]
    return Problem(step.claim, (*granted(a.formula for a in assumed), *duties), lemmas=lemmas())


@pytest.mark.parametrize("kind", KINDS)
def test_the_true_link_is_proved_with_little_work(kind):
    given, true, _ = KINDS[kind]
    assert prove(problem(given, true), 0.25) is not None


@pytest.mark.parametrize("kind", KINDS)
def test_its_false_twin_is_not(kind):
    given, _, false = KINDS[kind]
    assert prove(problem(given, false), 0.12) is None


def test_a_series_and_a_mean_are_exchanged_only_where_that_is_known_to_be_allowed():
    given, true, _ = KINDS["the mean of a power series"]
    assert prove(problem(given, true, lenient=False), 0.12) is None
    assert prove(problem(given + r"Assume $|X| \le 1$.", true, lenient=False), 0.25) is not None


def test_instantiating_facts_is_counted():
    f, x = Sym("f", "real>real"), Sym("x")
    endless = forall(x, (f(2 * x) > 0) >> (f(x) > 0))
    assert search(Problem(f(Sym("a")) > 0, (endless,)), 0.02)[0] is None


def test_an_approximation_among_the_hypotheses_is_passed_over():
    x, y = Sym("x"), Sym("y")
    assert prove(Problem(x**3 + x >= 2, (Approx(x, y**3), x >= 1))) is not None
    assert prove(Problem(eq(x, y**3), (Approx(x, y**3),))) is None
