"""Ways of putting a hypothesis, each beside a plainer one that must read the same."""

import pytest

from derive.reader.document import read_text

SAMPLE = r"Let $X_1, \dots, X_n$ be random variables. "


def reading(given, claim="X + Y + a + b = 0"):
    (step,) = read_text(f"{given}\n\nThen $$ {claim} $$").steps
    return str(step.claim), {str(each.formula) for each in step.assumptions}


@pytest.mark.parametrize(
    ("habit", "plain"),
    [
        ("Let $A_1$, $A_2$, …, $A_n$ be independent.", r"Let $A_1, \dots, A_n$ be independent."),
        (r"Let $X_1$, $\dots$, $X_n$ be i.i.d.", r"Let $X_1, \dots, X_n$ be i.i.d."),
        ("Let $X_1$, $X_2$, ... be independent.", r"Let $X_1, X_2, \dots$ be independent."),
        (r"Let $X$ be a $\{0,1\}$ random variable.", r"Let $X$ take values in $\{0,1\}$."),
        ("Let $X$ be a random variable bounded by the interval $[a,b]$.", r"Let $X \in [a,b]$."),
        (r"Let $X$ be centred on a probability space $\Omega$.", "Let $X$ be centred."),
        ("Let $X$ have a positive and finite mean.", r"Assume $E[X] > 0$ and $E|X| < \infty$."),
        ("Let $X$ be a discrete variable that assumes only negative values.", "Let $X < 0$."),
        (r"Let $X: \Omega \to [0, 1]$ be a random variable.", r"Let $X \in [0, 1]$."),
        (
            "Soit $X$ une v.a. à valeurs positives, d'espérance finie.",
            r"Let $X \ge 0$ be integrable.",
        ),
        ("Sea $X$ una v.a. con varianza $a$ finita.", "Let $X$ have finite variance $a$."),
        ("Es sei $X$ eine Zufallsgröße, die nur nichtnegative Werte annimmt.", r"Let $X \ge 0$."),
        ("设 $X$ 是非负随机变量，且期望存在。", r"Let $X \ge 0$ be integrable."),
        (
            r"Let $X_1, \dots, X_n$ be a random sample from a population with mean $a$.",
            r"Let $X_1, \dots, X_n$ be i.i.d. with mean $a$.",
        ),
        ("Let $X$ be a random variable, and $f$ be its density.", "Let $X$ have density $f$."),
        ("考虑随机变量 $X$。设其方差为 $a$。", "Let $X$ have variance $a$."),
        (
            "Let $X = 1$ with probability $a$, and $X = 0$ with probability $1 - a$.",
            r"Let $X \sim \mathrm{Bernoulli}(a)$ and $P(X = 1) = a$ and $P(X = 0) = 1 - a$.",
        ),
        ("Let $a > 0$ be given.", "Let $a > 0$."),
        ("Assume $a > b, b > 0$.", "Assume $a > b$ and $b > 0$."),
        (r"Assume $E[X] = 2, X \ge 0$.", r"Assume $E[X] = 2$ and $X \ge 0$."),
        ("Assume $P(X > t) < 1/t, t > 0$.", "Assume that $P(X > t) < 1/t$ for all $t > 0$."),
        (
            "Let $b > 1$. Let $a > b$ be an integer.",
            "Let $b > 1$. Let $a$ be an integer with $a > b$.",
        ),
        ("Let $X$ and $Y$ have means $a$ and $b$ respectively.", "Assume $EX = a$ and $EY = b$."),
        ("Define the random variable $Y$ by $Y = e^X$.", "Let $Y = e^X$."),
        ("Let $Y$ be the random variable $X^2 + 1$.", "Let $Y = X^2 + 1$."),
        ("Let the running total $Y = 2X$.", "Let $Y = 2X$."),
        ("Let $Y$ be 1 if $X > a$ and 0 otherwise.", "Let $Y$ be the indicator of $X > a$."),
        ("Put $Y = 1$ if $X > a$, and $Y = 0$ otherwise.", "Let $Y$ be the indicator of $X > a$."),
        ("Let $Y$ be an indicator variable for a win.", "Let $Y$ be a Bernoulli variable."),
        ("Let $X$ be the number of red cards drawn.", r"Let $X \ge 0$."),
        (
            "Let $X$ be a random variable. Let $a$ and $b$ be the mean and variance of $X$.",
            "Let $X$ be a random variable. Let $a = E[X]$ and $b = Var(X)$.",
        ),
        (
            SAMPLE + "Denote by $Y$ their empirical mean.",
            SAMPLE + r"Let $Y$ be the average of $X_1, \dots, X_n$.",
        ),
        (
            r"Let $Y$ be the sum of $n$ independent variables $X_1, \dots, X_n$ with mean $a$.",
            r"Let $X_1, \dots, X_n$ be independent with mean $a$. Let $Y = \sum_{i=1}^n X_i$.",
        ),
        (
            SAMPLE[:-2] + r" such that $X_i$ is Poisson with parameter $a_i$ for $i \in [n]$.",
            SAMPLE + r"Assume that $X_i \sim \mathrm{Poisson}(a_i)$.",
        ),
        (
            r"For $n$ independent random variables $X_i \in [0,1], i \in [n]$, let $Y = X_1$.",
            r"Let $X_1, \dots, X_n$ be independent, with values in $[0,1]$. Let $Y = X_1$.",
        ),
        (
            r"Let $X$ be a random variable with $E e^{tX} \le e^{t^2}$ for all $t$.",
            r"Let $X$ be a random variable. Assume that $E e^{tX} \le e^{t^2}$ for all $t$.",
        ),
        (
            r"Suppose $X$ has the normal $(a, b)$ distribution and we want to bound its tail.",
            r"Let $X \sim N(a, b)$.",
        ),
    ],
)
def test_a_habit_reads_as_its_plain_form(habit, plain):
    assert reading(habit) == reading(plain)
    assert reading(plain) != reading("")


@pytest.mark.parametrize(
    "sentence",
    [
        "Let $A$ be the event that $i$ is the least index such that $X_i > 1$.",
        "On average there is one $X_i$ with $X_i > 4$.",
        "The limiting case of this bound, $a = b$, is of no interest.",
        r"We say that $X$ is light, and write $X \in L$, if $E[X] < 1$.",
    ],
)
def test_a_mention_assumes_nothing(sentence):
    step = read_text(f"Let $a$, $b$ be real. {sentence}\n\nThen $$X_1 + X + a + b = 0$$").steps[-1]
    assert step.assumptions == ()


@pytest.mark.parametrize(
    "condition",
    [
        r"$E e^{tX} \le e^{t^2}$ for all $t \ge 0$",
        r"for all $t \ge 0$ we have $E e^{tX} \le e^{t^2}$",
    ],
)
def test_a_quantifier_inside_a_condition_stays_there(condition):
    (step,) = read_text(f"If {condition}, then $P(X > 2) < 1$.").steps
    assert [str(each.formula) for each in step.assumptions] == ["∀t ≥ 0: E[exp(t·X)] ≤ exp(t²)"]


def test_a_list_goes_on_with_its_sentence():
    text = r"If $X$ and $Y$ are \begin{itemize} \item independent, \item centred \end{itemize}"
    text += " then $E[XY] = 0$."
    (step,) = read_text(text, format="latex").steps
    assert len(step.assumptions) == 3


def test_a_function_is_described_on_its_domain_only():
    _, assumed = reading(r"Let $g: [0, 1] \to [0, \infty)$ be an increasing function.", "g(a) = 0")
    assert len(assumed) == 2
    assert all("x ≤ 1" in formula for formula in assumed)


@pytest.mark.parametrize(
    "statement",
    [
        r"Let $c = 1 + 1 = 2$. For all $t > 0$, $ct > 0$.",
        r"For all $t > 0$, $2t > 0$. Moreover, if $k = t^2$, then $k \ge 0$.",
        "For all $t > 0$ we have:\n\n- $2t > 0$\n- $3t > 0$",
    ],
)
def test_a_proof_has_the_conditions_of_its_theorem(statement):
    text = f"**Theorem.** {statement}\n\n*Proof.* Clearly $t + t > 0$. ∎"
    assert "t > 0" in {str(each.formula) for each in read_text(text).steps[-1].assumptions}


@pytest.mark.parametrize(
    "text",
    [
        "Sei $x$ reell. Angenommen $x < 0$. Dann gilt $x < 1$, ein Widerspruch. Also $x^3 \\ge 0$.",
        "Soit $x$ un réel. Supposons $x < 0$. Alors $x < 1$, ce qui est absurde. Donc $x > 0$.",
        "Предположим, что $x < 0$. Тогда $x < 1$, противоречие. Значит, $x^3 \\ge 0$.",
    ],
)
def test_a_contradiction_ends_its_supposition_in_any_language(text):
    steps = read_text(rf"\begin{{proof}} {text} \end{{proof}}", format="latex").steps
    assert [len(step.assumptions) for step in steps] == [1, 0]


@pytest.mark.parametrize(
    ("habit", "plain"),
    [
        ("A die is rolled $n$ times.", "Let $n$ be a positive integer."),
        ("We draw a sample of size $n$.", "Let $n$ be a positive integer."),
        (r"Let $\mathcal{H}$ be finite.", r"Let $\mathcal{H}$ be a finite set."),
        ("Take $X$ with $E[X] = 1$, $Var(X) = 2$.", "Let $X$ have mean 1 and variance 2."),
        (
            "Let $Y = X$, where $X$ is centred, $P(X > 1) < a$.",
            "Let $Y = X$. Let $EX = 0$ and $P(X > 1) < a$.",
        ),
    ],
)
def test_what_is_said_in_passing_is_assumed(habit, plain):
    assert reading(habit, "X + n = 0")[1] == reading(plain, "X + n = 0")[1] != set()
