"""What a sentence assumes, and what it must not be taken to assume."""

import pytest

from derive.reader.document import read_claim, read_text
from derive.reader.model import Step


def last_step(given: str, claim: str = "X + a + b + x + t = 0") -> Step:
    document = read_text(f"{given}\n\nThen\n\n$$\n{claim}\n$$\n")
    assert len(document.steps) == 1, "a hypothesis became a step"
    return document.steps[-1]


def assumed(given: str) -> set[str]:
    return {str(assumption.formula) for assumption in last_step(given).assumptions}


@pytest.mark.parametrize(
    ("words", "formulas"),
    [
        ("Let $X$ be a non-negative random variable.", r"Let $X \ge 0$."),
        ("Let $X$ be centred.", "Let $X$ be a random variable. Assume $E[X] = 0$."),
        ("Let $X$ have mean 3 and variance $v$.", "Assume $E[X] = 3$ and $Var(X) = v$."),
        ("Let $X$ have expectation $E[X] = m$.", "Assume $E[X] = m$."),
        ("Let $X$ be a r.v. with finite mean.", r"Assume $E|X| < \infty$."),
        ("Let $X$ be a random variable between $a$ and $b$.", r"Assume $a \le X \le b$."),
        ("Let $X$ take values in $[0, 2]$.", r"Assume $0 \le X \le 2$ almost surely."),
        ("Let $X$ be standard normal.", r"Let $X \sim N(0, 1)$."),
        ("Let $X$ be Poisson with parameter $a$.", r"Let $X \sim \mathrm{Poisson}(a)$."),
        ("Let $X$ be exponential with mean $2$.", r"Let $X \sim \mathrm{Exp}(1/2)$."),
        ("Let $X$ be binomial with parameters $4$ and $p$.", r"Let $X \sim \mathrm{Bin}(4, p)$."),
        ("Let $X$ be a Bernoulli$(p)$ variable.", r"Let $X \sim \mathrm{Bernoulli}(p)$."),
        ("Let $X$ be a Bernoulli($p$) variable.", r"Let $X \sim \mathrm{Bernoulli}(p)$."),
        ("Let $X$ be Binomial($n$, $p$).", r"Let $X \sim \mathrm{Binomial}(n, p)$."),
        ("Fix a positive constant $a$ and a negative number $b$.", "Let $a > 0$, $b < 0$."),
        ("Let $X$ and $Y$ have means $a$ and $b$.", "Assume $E[X] = a$ and $E[Y] = b$."),
        (
            r"Consider $n$ independent random variables $X_i$.",
            r"Let $X_1, \dots, X_n$ be independent.",
        ),
        ("Suppose $X$ is a r.v. that only takes non-negative values.", r"Let $X \ge 0$."),
        ("Let $X$ be a $[0, 1]$-valued random variable.", r"Let $X \in [0, 1]$."),
        ("Let $X$ have variance at most $v$.", r"Assume $Var(X) \le v$."),
        ("Let $X$ denote a positive random variable.", "Let $X > 0$."),
        ("Choose $a$ so that $1/a < b$.", "Assume $1/a < b$."),
        (r"Recall that $\sigma^2 = Var(X)$.", r"Assume $\sigma^2 = Var(X)$."),
        (
            "Let $X = 1$ with probability $p$ and $X = 0$ with probability $1 - p$.",
            "Assume $P(X = 1) = p$ and $P(X = 0) = 1 - p$.",
        ),
        ("Let $X$ be a random variable with negative mean.", "Assume $E[X] < 0$."),
        ("Suppose that if $a > 0$ then $b > 0$.", r"Assume $a > 0 \implies b > 0$."),
        ("Let $a$ and $b$ be positive.", "Let $a, b > 0$."),
        ("Suppose we have $a > 0$.", "Let $a > 0$."),
        ("Assume for simplicity that $a > 0$.", "Let $a > 0$."),
        ("Assume the following:\n\n- $a > 0$\n- $b < 0$", "Let $a > 0$ and $b < 0$."),
        ("Let $a > 0$ be the tolerance.", "Let $a > 0$."),
        ("<!-- derive: $a > 0$ -->", "Let $a > 0$."),
        (
            r"Assume that for all $s > 0$ we have $E[e^{sX}] \le e^s$.",
            r"Assume $E[e^{sX}] \le e^s$ for every $s > 0$.",
        ),
        (
            r"Let $X_1, \dots, X_n$ be random variables with $X_i \le b_i$.",
            r"Let $X_1, \dots, X_n$ be random variables. Assume $X_i \le b_i$ for all $i$.",
        ),
        (
            r"Let $n \in \mathbb{Z}$, $n \ge 1$. Let $X_i$, $i = 1, \dots, n$, be independent.",
            r"Let $X_1, \dots, X_n$ be independent.",
        ),
    ],
)
def test_words_say_what_formulas_say(words: str, formulas: str) -> None:
    assert assumed(words) == assumed(formulas) != set()
    assert not [doubt for doubt in last_step(words).doubts if doubt in words]


@pytest.mark.parametrize(
    "sentence",
    [
        "Sia $X$ una variabile aleatoria non negativa con media $a$, e sia $t > 0$.",
        "Soit $X$ une variable aléatoire positive d'espérance $a$, et soit $t > 0$.",
        "Sea $X$ una variable aleatoria no negativa con media $a$, y sea $t > 0$.",
        "Sei $X$ eine nichtnegative Zufallsvariable mit Erwartungswert $a$, und sei $t > 0$.",
        "Пусть $X$ — неотрицательная случайная величина с матожиданием $a$, и пусть $t > 0$.",
        "设 $X$ 是非负随机变量，期望为 $a$，且 $t > 0$。",
    ],
)
def test_other_languages(sentence: str) -> None:
    assert assumed(sentence) == {"X ≥ 0", "E[X] = a", "t > 0"}


@pytest.mark.parametrize(
    "sentence",
    [
        "Let $X$ be a random variable, not necessarily positive.",
        "Let $X$ be positive or negative.",
        "Let $X$ be approximately standard normal.",
        "Let $X$ and $Y$ be conditionally independent.",
        "Let $X$ and $Y$ be independent given $Z$.",
        "Let $X$ and $Y$ be $k$-wise independent.",
        "Let $X$ be the number of heads minus that of tails in independent tosses.",
        "Let $X$ be positive with high probability.",
        "Assume that $X > 0$ with positive probability.",
        "Do not assume that $x > 0$.",
        "We no longer assume $x > 0$.",
        "Suppose it is not true that $x > 0$.",
        "Assume $x > 0$ unless $a = 1$.",
        "Assume $x > a$ if $b$ is a prime.",
        "Let $x$ be a positive definite form.",
        r"Let $X$ be a random variable with values $\ge -1$.",
        "Let $X$ be a random variable with positive skewness.",
        "Assume $x > 0$ implies $a > 0$.",
        "Let $t$ be the first time that $X_t > 0$.",
    ],
)
def test_what_is_not_understood_is_a_doubt_and_no_hypothesis(sentence: str) -> None:
    step = last_step(sentence)
    assert step.assumptions == ()
    assert sentence in step.doubts


def test_a_doubt_concerns_only_its_symbols() -> None:
    assert last_step("Let $p$ be a prime. Let $x > 0$.", "x^2 > 0").doubts == ()


def test_a_gloss_on_a_definition_is_no_doubt() -> None:
    step = last_step("Let $x > 0$. Set $u = 2x$, which is the best shift.", "u > x")
    assert (str(step.claim), step.doubts) == ("2x > x", ())


def test_an_independent_copy() -> None:
    found = assumed("Let $X$ be a random variable, and let $Y$ be an independent copy of $X$.")
    assert found == {"Y and X are independent", "Y has the law of X"}


def test_alternatives_stay_alternatives() -> None:
    assert assumed("Assume $a > 0$ or $b > 0$.") == {"a > 0 or b > 0"}


def test_pairwise_is_not_mutual() -> None:
    family = r"Let $X_1, \dots, X_n$ be {} random variables."
    mutual, pairwise = (
        assumed(family.format("independent")),
        assumed(family.format("pairwise independent")),
    )
    assert not any("independent" in formula for formula in mutual & pairwise)
    assert any("i ≠ j" in formula for formula in pairwise)


@pytest.mark.parametrize(
    ("given", "claim", "read"),
    [
        (r"Let $I$ be the indicator of $\{X > 1\}$.", "E[I] = 0", r"E[\mathbf{1}\{X > 1\}] = 0"),
        ("Let $A$ be the event that $X > 1$.", "P(A) = 0", "P(X > 1) = 0"),
        ("Let $F$ be the distribution function of $X$.", "F(2) = 0", r"P(X \le 2) = 0"),
        ("Let $M$ be the moment generating function of $X$.", "M(2) = 0", r"E[e^{2X}] = 0"),
        ("Let $X$ have distribution function $F$.", "F(2) = 0", r"P(X \le 2) = 0"),
        ("Let $m$ be the mean of $X$.", "m^2 = 0", "(E[X])^2 = 0"),
        ("Let $u = v + 1$, where $v = 3$.", "u^2 = 0", "(3 + 1)^2 = 0"),
        ("Define $g(x) = x^2$ for $x > 0$.", "g(2) = 0", "2^2 = 0"),
    ],
)
def test_definitions_are_written_out(given: str, claim: str, read: str) -> None:
    assert str(last_step(given, claim).claim) == str(last_step("", read).claim)


@pytest.mark.parametrize("support", ["on $[0, 1]$", r"for $0 \le x \le 1$"])
def test_a_density_is_zero_outside_its_range(support: str) -> None:
    cases = r"\begin{cases} 2x & 0 \le x \le 1 \\ 0 & \text{otherwise} \end{cases}"
    given = "Let $X$ have density $f(x) = {}$ {}."
    [law] = assumed(given.format("2x", support))
    assert {law} == assumed(given.format(cases, ""))
    assert "2x" in law


def test_a_piece_of_a_function_is_not_all_of_it() -> None:
    step = last_step(r"Let $g(x) = x$ for $x > 0$, and $g(x) = 0$ otherwise.", "g(-1) = -1")
    assert str(step.claim) != "−1 = −1"


def test_a_minimiser_of_a_random_function_is_random() -> None:
    step = last_step(
        r"Let $\mathcal{H}$ be a finite non-empty set. For each $h \in \mathcal{H}$, let $L(h)$ be "
        r"a random variable. Let $g$ be a minimiser of $L$ over $\mathcal{H}$.",
        "L(g) = 0",
    )
    assert step.claim is not None
    assert {s.signature for s in step.claim.symbols if s.name == "g"} == {"outcome>real"}


def test_undeclared_symbols_are_listed() -> None:
    assert {symbol.name for symbol in last_step("Let $a > 0$.", "a t > 0").undeclared} == {"t"}


def test_one_formula_keeps_its_own_columns() -> None:
    [step] = read_claim("x+y > 0", "x > 0").steps
    assert (step.place.column, str(step.assumptions[0].formula)) == (5, "x > 0")
