"""Named laws, families of events, conditioning and limits: true steps, and false neighbours."""

from functools import cache

import pytest

from derive.checker.library import Shelf
from derive.checker.support import granted, with_finiteness
from derive.prover.problem import Problem
from derive.prover.prove import prove
from derive.reader.document import read_claim

COUNT = "Let $n$ be a positive integer. "
SEQUENCE = (
    r"Let $X_1, X_2, \dots$ be a sequence of random variables. Let $X$ be a random variable. "
)
EVENTS = r"Let $A_1, A_2, \dots$ be a sequence of events. "

# Hypotheses, the steps that follow from them, and steps that do not.
TOPICS = {
    "bernoulli": (
        r"Let $p \in [0,1]$. Let $X \sim \mathrm{Bernoulli}(p)$. Let $t \in \mathbb{R}$.",
        [r"E[e^{tX}] = 1 - p + pe^t", r"E[|X - p|] = 2p(1-p)"],
        [r"E[X^2] = p^2"],
    ),
    "binomial": (
        COUNT
        + r"Let $p \in (0,1)$. Let $X \sim \mathrm{Binomial}(n,p)$. Let $k \in \{0, \dots, n\}$.",
        [
            r"\operatorname{Var}(X) = np(1-p)",
            r"P(X \ge 1) = 1 - (1-p)^n",
            r"P(X \ge k) = \sum_{j=k}^n \binom{n}{j} p^j (1-p)^{n-j}",
        ],
        [r"P(X > k) = \sum_{j=k}^n \binom{n}{j} p^j (1-p)^{n-j}"],
    ),
    "poisson": (
        r"Let $\lambda > 0$. Let $N \sim \mathrm{Poisson}(\lambda)$.",
        [r"E[2^N] = e^{\lambda}", r"P(N \ge 2) = 1 - e^{-\lambda} - \lambda e^{-\lambda}"],
        [r"E[N^2] = \lambda^2"],
    ),
    "geometric": (
        COUNT + r"Let $p \in (0,1)$. Let $G \sim \mathrm{Geometric}(p)$.",
        [r"\operatorname{Var}(G) = \frac{1-p}{p^2}", r"P(G > n) = (1-p)^n"],
        [r"E[2^G] = \frac{2p}{2p - 1}"],
    ),
    "exponential": (
        r"Let $r > 0$. Let $X \sim \mathrm{Exp}(r)$. Let $s \ge 0$. Let $t < r$. Let $u$ be real.",
        [r"E[e^{tX}] = \frac{r}{r - t}", r"E[\min(X, s)] = \frac{1 - e^{-rs}}{r}"],
        [r"E[e^{uX}] = \frac{r}{r - u}", r"P(X > u) = e^{-ru}"],
    ),
    "normal": (
        r"Let $X, Y$ be independent $N(0,1)$ random variables. Let $t > 0$.",
        [r"E[X^4] = 3", r"P(|X| \le t) = 2\Phi(t) - 1", r"P(X + Y \le 1) = \Phi(1/\sqrt{2})"],
        [r"P(X + Y \le 1) = \Phi(1/2)"],
    ),
    "dice": (
        r"Let $X, Y$ be independent random variables, each uniform on $\{1, 2, 3\}$.",
        [r"P(X + Y = 4) = 1/3", r"E[\max(X, Y)] = 22/9"],
        [],
    ),
    "density": (
        r"Let $X$ be a random variable with density $f$. Let $a < b$ be real numbers.",
        [r"P(a \le X \le b) = \int_a^b f(x)\,dx", r"\int_{-\infty}^\infty f(x)\,dx = 1"],
        [r"\int_0^\infty f(x)\,dx = 1"],
    ),
    "coins": (
        COUNT + r"Let $p \in [0,1]$. Let $X_1, \dots, X_n$ be i.i.d. $\mathrm{Bernoulli}(p)$.",
        [r"P(\sum_{i=1}^n X_i = 0) = (1-p)^n"],
        [],
    ),
    "finite family": (
        COUNT + r"Let $A_1, \dots, A_n$ be events.",
        [r"P(\bigcup_{i=1}^n A_i) \ge \sum_{i=1}^n P(A_i) - \sum_{i<j} P(A_i \cap A_j)"],
        [r"P(\bigcap_{i=1}^n A_i) = \prod_{i=1}^n P(A_i)"],
    ),
    "independent maximum": (
        COUNT + r"Let $X_1, \dots, X_n$ be i.i.d. random variables. Let $t \in \mathbb{R}$.",
        [r"P(\max_{i \le n} X_i \le t) = P(X_1 \le t)^n"],
        [r"P(\min_{i \le n} X_i \le t) = P(X_1 \le t)^n"],
    ),
    "rare events": (
        EVENTS + r"Assume $P(A_n) \le 2^{-n}$ for all $n$.",
        [r"P(A_n \text{ infinitely often}) = 0", r"P(\bigcup_{n=2}^\infty A_n) \le 1/2"],
        [r"P(\bigcup_{n=1}^\infty A_n) \le 1/2"],
    ),
    "null events": (
        EVENTS + r"Assume $P(A_n) = 0$ for all $n$.",
        [r"P(\bigcup_{n=1}^\infty A_n) = 0"],
        [],
    ),
    "shrinking events": (
        EVENTS + r"Assume $A_{n+1} \subseteq A_n$ for all $n$.",
        [r"P(A_n) \to P(\bigcap_{k=1}^\infty A_k)"],
        [],
    ),
    "small moments": (
        SEQUENCE + r"Assume $E[X_n^4] \le 3/n^2$ for all $n$.",
        [r"X_n \xrightarrow{a.s.} 0"],
        [],
    ),
    "distribution function": (
        r"Let $X$ be a random variable. Let $a \in \mathbb{R}$.",
        [r"P(X \le a + 1/n) \to P(X \le a)", r"\lim_{t \to \infty} P(|X| > t) = 0"],
        [r"P(X \le a - 1/n) \to P(X \le a)"],
    ),
    "conditioning": (
        r"Let $X, Y, Z$ be random variables.",
        [
            r"E[XY + 2Z \mid Y] = Y E[X \mid Y] + 2E[Z \mid Y]",
            r"E[E[X \mid Y, Z] \mid Y] = E[X \mid Y]",
            r"|E[X \mid Y]| \le E[|X| \mid Y]",
            r"\mathrm{Var}(X) = E[\mathrm{Var}(X \mid Y)] + \mathrm{Var}(E[X \mid Y])",
        ],
        [
            r"E[X \mid Y] = E[X]",
            r"E[XZ \mid Y] = Z E[X \mid Y]",
            r"E[E[X \mid Z] \mid Y] = E[X \mid Y]",
        ],
    ),
    "in probability": (
        SEQUENCE + r"Assume $X_n \xrightarrow{P} X$. Let $\epsilon > 0$.",
        [r"3X_n + 1 \xrightarrow{P} 3X + 1", r"P(|X_n - X| < \epsilon) \to 1"],
        [r"X_n \xrightarrow{a.s.} X", r"X_n \xrightarrow{L^1} X"],
    ),
    "almost surely": (
        SEQUENCE + r"Assume $X_n \xrightarrow{a.s.} X$.",
        [r"e^{X_n} \xrightarrow{P} e^X", r"E[\cos X_n] \to E[\cos X]"],
        [r"E[X_n] \to E[X]"],
    ),
    "in mean square": (
        SEQUENCE + r"Assume $X_n \xrightarrow{L^2} X$.",
        [r"E[X_n] \to E[X]", r"X_n \xrightarrow{d} X"],
        [],
    ),
    "large numbers": (
        r"Let $\sigma > 0$. Let $X_1, X_2, \dots$ be i.i.d. random variables with mean $\mu$ and"
        r" variance $\sigma^2$. Define $M_n = \frac1n \sum_{i=1}^n X_i$.",
        [r"M_n \xrightarrow{L^2} \mu", r"\sqrt{n}(M_n - \mu) \xrightarrow{d} N(0,\sigma^2)"],
        [r"\sqrt{n}(M_n - \mu) \xrightarrow{d} N(0,1)"],
    ),
}


@cache
def lemmas():
    return tuple(Shelf().lemmas())


def attempt(given, latex, effort):
    (step,) = read_claim(latex, given).steps
    assert step.claim is not None
    hypotheses = with_finiteness(step.claim, granted(each.formula for each in step.assumptions))
    return prove(Problem(step.claim, hypotheses, lemmas=lemmas()), effort)


def steps(column):
    return [(topic, step) for topic, row in TOPICS.items() for step in row[column]]


@pytest.mark.parametrize(("topic", "step"), steps(1))
def test_a_true_step_is_proved(topic, step):
    assert attempt(TOPICS[topic][0], step, 1.0) is not None


@pytest.mark.parametrize(("topic", "step"), steps(2))
def test_its_false_neighbour_is_not(topic, step):
    assert attempt(TOPICS[topic][0], step, 0.2) is None
