"""A hypothesis or a definition reaches as far as its words say, and no farther."""

import pytest

from derive.checker.run import Checker


def verdict(text):
    return Checker(jobs=0).text(text).steps[-1].verdict


@pytest.mark.parametrize(
    "text",
    [
        r"Let $f(x) = x$ for $x > 0$. Then $$f(-1) = -1$$",
        r"Let $f(x) = x^2$ on $[0,1]$. Then $$f(3) = 9$$",
        r"Assume first that $x > 0$. Then $|x| = x$. For general $x$, $$|x| = x$$",
        r"Assume $X \ge 0$. Then $E[X] \ge 0$. In the general case, $$E[X] \ge 0$$",
        r"It is tempting to assume that $x > 0$. But $$|x| = x$$",
        r"There is no need to assume $x > 0$. Then $$|x| = x$$",
        r"Rather than assume that $x > 0$, we let it be real. Then $$|x| = x$$",
        r"Later we will assume that $x > 0$. For now $$|x| = x$$",
        r"Let $\delta > 0$. One may take $\delta = 0.05$. In general $$\delta < 1$$",
        r"Let $Y = X$ on $A$ and $Y = 0$ on its complement. Then $$E[Y] = 0$$",
        r"Let $Y = X$ in distribution. Then $$E[XY] = E[X^2]$$",
        r"Let $a = 3$ up to rounding. Then $$a - 3 = 0$$",
        r"Let $\theta = 90$ degrees. Then $$\sin\theta < 1$$",
        "Let $X = 1$ when the coin shows heads, and $X = 0$ when it shows tails. $$E[X] = 0$$",
        "Let $X$ be a random variable, with $X = 1$ for heads. $$E[X] = 1$$",
        "Suppose $x > 0$. Then $x + 1 > 1$.\n\nIn general, $$x > 0$$",
        "Assume one of the following:\n\n- $x > 0$\n- $y > 0$\n\nThen $$x > 0$$",
        "1. Suppose $x > 0$. Then $$|x| = x$$\n2. Show that $$x + 1 > 1$$",
        "(a) Suppose $x > 0$. Then $$|x| = x$$\n\n(b) Show that $$x + 1 > 1$$",
        r"~~Assume $x > 0$.~~ Then $$|x| = x$$",
        r"<del>Assume $x > 0$.</del> Then $$|x| = x$$",
        r"\sout{Assume $x > 0$.} Then $$|x| = x$$",
        r"Let $X$ be a random variable with geometric mean $1$. Then $$E[X] = 1$$",
    ],
)
def test_beyond_its_reach_nothing_is_proved(text):
    assert verdict(text) != "proved"


@pytest.mark.parametrize(
    "text",
    [
        r"Let $f(x) = x^2$ for $x > 0$. Let $y > 1$. Then $$f(y) + f(2) > 5$$",
        r"Let $f(x) = x \ln x$ for $x > 0$. Let $y > 0$. Then $$f'(y) = \ln y + 1$$",
        r"Let $f(x) = x^2$ on $[0,1]$. Then $$\int_0^1 f(x) dx = 1/3$$",
        r"Let $f(x) = x^2$ for $x \ge 0$. Then $$\sum_{k=1}^3 f(k) = 14$$",
        r"Let $f(x) = x^2$ for $x \ge 0$. Then for all $t > 0$, $$f(t) > 0$$",
        r"Let $X$ be a random variable and suppose $Y = X$ in distribution. Then $$E[Y] = E[X]$$",
        "- Assume $x > 0$.\n- Then $$|x| = x$$\n- And $$x + 1 > 1$$",
    ],
)
def test_within_its_reach_it_is_used(text):
    assert verdict(text) == "proved"


@pytest.mark.parametrize(
    "text",
    [
        r"Let $X$ be a random variable. If it is nonnegative, then $$P(X \ge 1) \le E[X]$$",
        r"Let $X$ and $Y$ be random variables. Under independence, $$E[XY] = E[X]E[Y]$$",
        r"Let $X, Y$ be random variables. We have $$E[XY] = E[X]E[Y]$$ for independent variables.",
        r"Let $X, Y$ be random variables. We have $$E[XY] = E[X]E[Y]$$ if they are independent.",
        r"Let $X, Y$ be random variables. Then $$E[XY] = E[X]E[Y] \quad \text{(if independent)}$$",
        r"Let $x$ be real. The roots satisfy $$x^2 - 3x + 2 = 0$$",
        r"Let $\lambda > 0$ and $t > 0$. Optimising over $\lambda$ gives $$\lambda = 2t$$",
        r"Let $\lambda > 0$ and $t > 0$. At the minimum, $$\lambda - 2t = 0$$",
        r"Let $n \ge 1$ and $\epsilon > 0$. Rearranging, $$n \ge 2/\epsilon^2$$",
        r"Let $n \ge 1$ be an integer. Asymptotically, $$n^2 \le 2^n$$",
        r"Let $n \ge 1$ be an integer. By the induction hypothesis, $$n^2 \le 2^n$$",
        r"Let $x > 0$. Ignoring higher-order terms, $$e^x = 1 + x$$",
        r"Let $X$ be a random variable. With high probability, $$X \le E[X] + 10$$",
        r"Let $X$ be a random variable. On the good event, $$X \le E[X] + 10$$",
        r"Let $X$ be a random variable. For some outcome, $$X \le E[X]$$",
        r"Let $X$ be a random variable. The algorithm fails precisely when $$X \ge E[X] + 1$$",
        r"Let $X$ be a random variable. For a continuous distribution, $$P(X \ge 1) = P(X > 1)$$",
        r"Let $X$ be a random variable. The table shows $$E[X^2] = 4$$",
        r"Let $X$ be a random variable. We are told that $$E[X^2] = 4$$ Then $$E[X^2] < 5$$",
    ],
)
def test_a_formula_that_is_qualified_in_words_raises_no_alarm(text):
    assert verdict(text) != "refuted"


@pytest.mark.parametrize(
    "text",
    [
        r"Let $X, Y$ be random variables. By independence, $$E[XY] = E[X]E[Y]$$",
        r"Let $x > 0$. By the inequality of the means, $$x + 1/x \ge 3$$",
        r"Let $X \ge 0$ have mean 1. By Markov's inequality, $$P(X \ge 2) \le 1/3$$",
    ],
)
def test_a_reason_in_words_excuses_no_error(text):
    assert verdict(text) == "refuted"


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (r"$M$ is the share of votes, with $E[M] = p$. $$E[2M] = 2p$$", "proved"),
        (r"Let $X$ be a random variable with $\mu = E X > 0$. $$\mu \ge 0$$", "proved"),
        (r"Hence, with $Z$ standard normal, $$P(Z \ge 2) = 1 - \Phi(2)$$", "proved"),
        (r"Let $B$ be the set of bad arms. $$\sum_{h \in B} c = |B| c$$", "conditional"),
        (r"$$\sum_{i=1}^n \frac{n}{i} = n H_n$$", "conditional"),
        (r"Let $X \sim \mathrm{subG}(s^2)$. $$E e^{X - E X} \le e^{s^2/2}$$", "proved"),
        (r"Let $X, Y$ be drawn i.i.d. from $N(0, 1)$. $$E[XY] = 0$$", "proved"),
        (r"Let $X$ be a 0-1 random variable. $$E[X^2] = E[X]$$", "proved"),
        (r"Assume $E[e^{sX}] \le e^{s^2}$ for all $|s| < 2$. $$E[e^X] \le e$$", "proved"),
        (r"Assume $E[e^{sX}] \le e^{s^2}$. $$E[e^X] \le e$$", "conditional"),
        (r"Assume $E|X|^k \le k!$, $k \ge 2$. $$E|X|^2 \le 2$$", "conditional"),
        (r"Let $s > 0$. Let $X$ have $E[e^{sX}] \le e^{s^2}$. $$E[e^X] \le e$$", "refuted"),
        (r"Let $\phi$ and $\varphi$ be real. $$\phi - \varphi = 0$$", "conditional"),
        (r"$$\prod_{j=1}^m (1 - j/n) \le \prod_{j=1}^m e^{-j/n}$$", "conditional"),
    ],
)
def test_what_is_said_in_passing_counts(text, wanted):
    assert verdict(text) == wanted
