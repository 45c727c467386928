"""What notes leave unsaid gives a condition or a doubt, and neither a proof nor an alarm."""

import pytest

from derive.checker import rounds
from derive.checker.inquiry import Options
from derive.checker.run import Checker


def steps(text, **options):
    return Checker(Options(**options), jobs=0).text(text).steps


def needs(step):
    return ["".join(map(str, need)) for need in step.needs]


@pytest.mark.parametrize(
    ("text", "need"),
    [
        (r"$$E[(X - \mu)^2] = \sigma^2$$", r"\mu is the mean of X"),
        (r"$$E[\bar X_n] = \mu$$", r"\bar{X} is the mean of the Xᵢ"),
        (
            "**Lemma.** Let $c = 3a$ for a real $a$. Then $2c = 6a$. ∎\n\n"
            "A new paragraph follows.\n\nAlso $$c + a = 4a.$$",
            "the symbols mean what they did from line 1",
        ),
    ],
)
def test_a_usual_meaning_is_a_condition(text, need):
    step = steps(text)[-1]
    assert step.verdict == "conditional"
    assert needs(step)[0].startswith(need)


def test_needs_are_few_and_plain():
    (step,) = steps(r"Let $k > 0$. Then $$\frac{s^2}{(ks)^2} = \frac{1}{k^2}.$$")
    assert needs(step) == ["s ≠ 0"]


@pytest.mark.parametrize(
    "text",
    [
        r"Let $x$ be real. We differentiate: $$\frac{d}{dx}(x^2 - 2x) = 2x - 2 = 0.$$",
        r"Let $n \ge 1$ and $0 < \delta < 1$. Then $$e^{-2n} \le e^{-n} \le \delta.$$",
        r"We have $$\frac{y}{2} + \frac{y}{2} = y \ge 2y.$$",
        r"Let $X_1, \dots, X_n$ be random variables and fix $i$. Assume $E X_i \le 1$. "
        r"Then $$E \sum_{j=1}^n X_j \le n.$$",
    ],
)
def test_what_may_be_a_requirement_or_meant_for_a_range_is_no_alarm(text):
    assert steps(text)[-1].verdict == "undecided"


@pytest.mark.parametrize(
    "text",
    [
        r"Let $X \ge 0$ and $t > 0$. Then $$t \mathbf{1}\{x \ge t\} \le X.$$",
        "**Lemma.** Let $X$ be a random variable. Then $E|X|^r \\ge 0$.\n\n"
        "*Proof.* We have $$E|X|^r \\le E[X].$$ ∎",
    ],
)
def test_an_undeclared_symbol_does_not_hide_a_slip(text):
    assert steps(text)[-1].verdict == "refuted"


@pytest.mark.parametrize(("ending", "verdict"), [("", "undecided"), ("This is absurd.", "proved")])
def test_an_absurd_supposition_proves_only_where_that_is_the_aim(ending, verdict):
    text = "**Lemma.** Let $x > 0$. Then $2x > 0$.\n\n*Proof.* Suppose $x < 0$. Then $$x > 5.$$"
    text += f" {ending} ∎"
    assert steps(text)[-1].verdict == verdict


HARD = r"Let $0 < x < 1$. Then $$\ln(1 + x) \ge \frac{2x}{2 + x} + \frac{x^3}{50}.$$"
EASY = "".join(f"\n\n$$ {k} + 1 = {k + 1} $$" for k in range(40))


def test_a_long_document_gives_its_hard_steps_more_search(monkeypatch):
    assert steps(HARD + EASY)[0].verdict == "proved"
    monkeypatch.setattr(rounds, "FRUITLESS", 0)
    monkeypatch.setattr(rounds, "LEAST_FRUITLESS", 0)
    starved = steps(HARD + EASY)[0]
    assert (starved.verdict, starved.notes[-1]) == ("undecided", (rounds.CUT_SHORT,))
    assert steps(HARD + EASY, thorough=True)[0].verdict == "proved"


@pytest.mark.parametrize(
    ("given", "claim"),
    [
        (r"Let $x$ be real. Assume that $\sqrt{x} > 1$ does not hold.", r"x \ge 0"),
        ("Let $X$ be a random variable and let $t$ depend on $X$.", "E[tX] = tE[X]"),
        ("Let $c$ be a number that depends on $n$.", r"\lim_{n\to\infty} c/n = 0"),
        ("Let $X$ be a random variable, and let $N$ be a stopping time.", "E[NX] = N E[X]"),
        ("Let $X$ be a random variable. Let $k$ be the number of successes.", "E[kX] = k E[X]"),
        ("Let $X$ be a random variable with density $1/x^2$ for $x > 1$.", "E[X] < E[X] + 1"),
        ("Let $X$ be a random variable with $P(X > t) = 1/t$ for $t > 1$.", "E[X] < E[X] + 1"),
        ("Let $X$ be a continuous random variable.", r"\sum_x x P(X = x) = E[X]"),
        ("Let $S, T$ be linear operators.", "ST = TS"),
        ("Let $g, h$ be elements of a group.", "gh = hg"),
        ("Let $i$ be the imaginary unit.", r"i^2 \ge 0"),
        ("Let $T$ be a waiting time, possibly infinite.", "T < T + 1"),
        ("Let $e$ be the number of edges.", r"\ln e = 1"),
        (r"Let $\pi$ be a prior probability.", r"\pi > 3"),
        (r"Let $\Phi$ be a potential.", r"\Phi(0) = 1/2"),
        ("Let $C$ be a constant that may change from line to line.", "C - C = 0"),
        ("Let $X$ be a random variable with a positive, finite variance.", "X > 0"),
        ("Let $X$ be a random variable with finite non-zero variance.", r"X \ne 0"),
        ("Let $X$ be the number of wins minus the number of losses.", r"X \ge 0"),
        ("Let $a$ and $b$ be real. Assume $a > b, b > 0$.", "a > 100"),
        ("Soit $X$ une variable aléatoire et $c$ un réel positif.", r"X \ge 0"),
        ("Sea $X$ una variable aleatoria y $g$ una función no negativa.", r"X \ge 0"),
        ("Consider a random variable $X$ and positive $c$.", r"X \ge 0"),
        ("Given a positive number $c$ and $X$ a random variable.", r"X \ge 0"),
        ("Fix a positive integer $n$ and $x$.", r"x \ge 0"),
        ("Let $X$ be a random variable with $E[X]$ positive.", r"X \ge 0"),
        ("Let $X$ be a random variable that is positive on $A$.", r"X \ge 0"),
        ("Let $X$ be a random variable that may be negative.", r"X \le 0"),
        ("Let $X$ be an estimator of a positive constant.", r"X \ge 0"),
        ("Let $a$ and $b$ be real numbers, the first positive.", r"b \ge 0"),
        ("Let $x$ be a real number with integer part $k$.", r"x^2 \ge x"),
        ("Let $X$ and $Y$ be functions of independent random variables.", "E[XY] = E[X]E[Y]"),
        (r"Let $X$ be a random variable symmetric about $\mu$.", "E[X] = 0"),
        (r"Let $X$ be a random variable centred at $\mu$.", "E[X] = 0"),
        ("Let $X$ be a standard normal random variable truncated to $[0, 1]$.", "Var(X) = 1"),
        (r"Let $X$ be a Bernoulli random variable with values in $\{-1, 1\}$.", r"X \ge 0"),
        ("Let $X$ be a symmetric Bernoulli random variable.", r"X \ge 0"),
        ("Let $X$ be a centred Bernoulli random variable.", r"X \ge 0"),
        ("Let $X$ be a discrete uniform random variable on $[1, 6]$.", "P(X = 1) = 0"),
        ("Let $X$ be a random variable with mean 2 million.", "E[X] = 2"),
        ("Let $X$ be a random variable with mean 1,000.", "E[X] = 1"),
        ("Let $X$ be a random variable with mean 5%.", "E[X] = 5"),
        ("Let $X, Y$ be a random sample drawn without replacement.", "E[XY] = E[X]E[Y]"),
        ("Let $X, Y, Z$ be random variables, independent in pairs.", "E[XYZ] = E[X]E[Y]E[Z]"),
        ("Let $f$ be a function that is positive at $0$.", r"f(1) \ge 0"),
        ("Let $f$ be an increasing function of $|x|$.", r"f(-2) \le f(1)"),
        ("Let $f$ be an increasing function up to $1$.", r"f(1) \le f(2)"),
        ("Let $f$ be a convex function for $x > 0$.", r"2f(-1) \le f(-2) + f(0)"),
        ("Let $f$ be an even function.", r"f(1) = 2 \lfloor f(1)/2 \rfloor"),
    ],
)
def test_words_that_change_the_meaning_prevent_a_proof(given, claim):
    assert steps(f"{given} Then $${claim}$$")[-1].verdict != "proved"


@pytest.mark.parametrize(
    ("given", "claim"),
    [
        ("Soit $X$ une variable aléatoire et $c$ un réel positif.", r"c \ge 0"),
        ("Consider a random variable $X$ and positive $c$.", "c > 0"),
        ("Let $X$ be a random variable with $E[X]$ positive.", "E[X] > 0"),
        ("Let $X$ be a symmetric Bernoulli random variable.", "E[X] = 0"),
        ("Let $X$ be a random variable with mean 5%.", "E[X] = 1/20"),
        ("Let $f$ be an odd function.", "f(-y) = -f(y)"),
        (r"Let $u = 3$ and $v = u + 1$. Substituting $u$ and $v$, we get $v = 4$.", "v - u = 1"),
    ],
)
def test_each_word_goes_to_its_own_subject(given, claim):
    assert steps(f"{given} Then $${claim}$$")[-1].verdict == "proved"


def test_a_range_may_follow_its_variable():
    assert steps("For $c$ positive and $x$ real, $$c + x^2 > 0$$")[-1].verdict == "proved"


@pytest.mark.parametrize(
    "text",
    [
        r"Let $X$ have density $f$. $$\int_{-\infty}^\infty x^2 f(x) dx = E[X]$$",
        r"Let $X$ be a random variable. $$\int_{-\infty}^\infty x^2 f_x(x) dx = E[X]$$",
        r"Let $X$ be a random variable and $g$ a function. Assume $g(X) = X^2$. "
        r"$$E[g(X)] \ge E[X]$$",
        r"Let $y_1, \dots, y_n$ be i.i.d. random variables. $$E[\sum_{i=1}^n Y_i] \le n$$",
        "Earlier, $$c^2 + b^2 = |z|^2.$$\n\n**Theorem.** If $c > 0$ then $c + 1 > c$.\n\n"
        "*Proof.* We have $$(c + 1)^2 = c^2 + 1.$$ ∎",
    ],
)
def test_an_error_is_found_behind_what_is_left_unspecified(text):
    assert steps(text)[-1].verdict == "refuted"


@pytest.mark.parametrize(
    "text",
    [
        "**Lemma.** In every world where $T_n$ converges, then $M_n$ converges to $0$.",
        "Let $X$ be a random variable. We keep in mind that the random variables are centred, "
        "hence $$E[X] = 0.$$",
    ],
)
def test_a_condition_in_words_raises_no_alarm(text):
    assert steps(text)[-1].verdict == "undecided"


def test_a_note_at_a_brace_is_a_condition():
    text = r"$$\underbrace{E[X]}_{0} + \overbrace{E[Y]}^{\le 1} \le 1$$"
    (step,) = steps(text)
    assert (step.verdict, needs(step)) == ("conditional", ["the notes at the braces hold"])


def test_a_proof_has_the_antecedent_of_its_theorem():
    text = "**Theorem.** $a > 1 \\land b > 1 \\implies ab > 1$.\n\n*Proof.* $$ab > b > 1$$ ∎"
    assert [step.verdict for step in steps(text)] == ["proved"] * 3


def test_the_variable_of_a_function_is_not_an_earlier_choice():
    text = r"Take $x = 2$. Let $f(x) = x^3$ for $x > 0$. For $x > 0$, $$f'(x) = 3x^2$$"
    assert steps(text)[-1].verdict == "proved"
    assert steps(text.replace("3x^2", "12"))[-1].verdict != "proved"


def test_taking_out_what_is_known_is_conditional_on_an_unspecified_algebra():
    (step,) = steps(r"$$E[UV \mid \mathcal{F}] = U E[V \mid \mathcal{F}]$$")
    assert step.verdict == "conditional"
    assert needs(step) == ["each factor of a conditional mean is determined by its condition"]
    (step,) = steps(r"Let $X, Y, Z$ be random variables. $$E[XY \mid Z] = X E[Y \mid Z]$$")
    assert step.verdict == "refuted"
