"""Each way to a false "proved" that the design guards against, as a short document."""

import json

from derive.checker.run import check_text

REAL = r"Let $x$ be a real number. "
VARIABLE = r"Let $X$ be a random variable. "
CANCELS = r" Then $$\mathbb{E}[X] - \mathbb{E}[X] = 0.$$"
FAMILY = r"Let $X_1, \dots, X_n$ be independent random variables. "
SUPPOSED = REAL + r"Suppose $x \ge 0$. Then $$|x| = x.$$ "
INDEPENDENT = r"Let $X, Y$ be independent random variables. "
FACTORS = r"$$\mathbb{E}[XY] = \mathbb{E}[X]\mathbb{E}[Y].$$"

TRAPS = {
    "a vanished denominator": REAL + r"Then $$\frac{x}{x} = 1.$$",
    "a vanished logarithm": REAL + r"Then $$e^{\ln x} = x.$$",
    "a vanished root": REAL + r"Then $$(\sqrt{x})^2 = x.$$",
    "a domain that an alternative excuses": REAL
    + r"Assume $1/x > 2$ or $x = 0$. Then $$x^2 > 0.$$",
    "a hypothesis that is undefined at one end": VARIABLE
    + r"Assume $\mathbb{P}(X > t) \le 1/t$ for all $t \ge 0$. Then $$\mathbb{P}(X > 0) \le 1/9.$$",
    "a hypothesis that is undefined on half its range": r"Let $g$ be a function. "
    r"Assume $g(x) \le \sqrt{x}$ for all $x$. Let $y$ be a real number. Then $$g(y)^2 + y \ge 0.$$",
    "contradictory hypotheses": r"Let $x > 0$. Assume $x < 0$. Then $$x = 7.$$",
    "a captured index": r"Let $n$ be a positive integer and let $i = 2$. "
    r"Then $$\sum_{i=1}^n i = 2n.$$",
    "a bound variable with a free one's hypothesis": r"Let $x > 0$. "
    r"Then $$\int_{-1}^1 |x|\,dx = \int_{-1}^1 x\,dx.$$",
    "a subscript for an argument": r"Let $f$ be a function. "
    r"Let $f_1, f_2, \dots$ be real numbers. Then $$f_1 = f(1).$$",
    "divergent series cancelled": r"$$\sum_{n=1}^\infty \frac{1}{n} "
    r"- \sum_{n=1}^\infty \frac{1}{n} = 0.$$",
    "a mean that exists for some rates only": r"Let $X \sim \mathrm{Exp}(1)$ and let $t \ne 1$. "
    r"Then $$\mathbb{E}[e^{tX}] = \frac{1}{1 - t}.$$",
    "a strict infimum": r"Let $f$ be a function. Assume $f(x) > 0$ for all $x$. "
    r"Then $$\inf_x f(x) > 0.$$",
    "a strict inclusion of events": VARIABLE + r"Let $a < b$. "
    r"Then $$\mathbb{P}(X \le a) < \mathbb{P}(X \le b).$$",
    "a floor differentiated": REAL + r"Then $$\frac{d}{dx}\lfloor x \rfloor = 0.$$",
    "a maximum differentiated": REAL + r"Then $$\frac{d}{dx}\max(x, 0) \ge 0.$$",
    "a nan times zero": r"$$0 \cdot \arcsin 2 = 0.$$",
    "a nan under a maximum": r"$$\max(1, \ln(-1)) \ge 1.$$",
    "a pole inside a ball": r"$$|\tan(\pi/2)| \ge 0.$$",
    "a product or an argument": r"Let $a, b$ be real numbers. Let $\lambda$ be a function. "
    r"Then $$\lambda(b - a) = -\lambda(a - b).$$",
    "a random factor pulled out": VARIABLE + r"Then $$\mathbb{E}[X^2] = X\,\mathbb{E}[X].$$",
    "an infinite mean": VARIABLE + r"Assume $X \ge 0$ and $\mathbb{E}[X] = \infty$." + CANCELS,
    "a law with no mean": r"Let $X$ be a standard Cauchy random variable." + CANCELS,
    "a heavy tail": VARIABLE + r"Assume $\mathbb{P}(X > t) \ge 1/t$ for all $t \ge 1$." + CANCELS,
    "above an infinite mean": r"Let $X, Y$ be non-negative random variables. "
    r"Assume $\mathbb{E}[Y] = \infty$. Assume $X \ge Y$." + CANCELS,
    "an infinite variance": r"Let $X$ be a random variable with infinite variance. "
    r"Then $$\mathrm{Var}(X) < \mathrm{Var}(X) + 1.$$",
    "a reversed range": r"Let $n$ be an integer. Then $$\sum_{i=1}^n 1 = n.$$",
    "pairwise for mutual": r"Let $X, Y, Z$ be pairwise independent random variables. "
    r"Then $$\mathbb{E}[XYZ] = \mathbb{E}[X]\mathbb{E}[Y]\mathbb{E}[Z].$$",
    "factoring on the diagonal": FAMILY + r"Let $1 \le i \le n$ and $1 \le j \le n$. "
    r"Then $$\mathbb{E}[X_iX_j] = \mathbb{E}[X_i]\mathbb{E}[X_j].$$",
    "uncountably many null sets": VARIABLE
    + r"Assume $\mathbb{P}(X = t) = 0$ for all $t \in \mathbb{R}$. Then $$\mathbb{P}(X = X) = 0.$$",
    "a strict limit": r"Let $a_1, a_2, \dots$ be real numbers. Assume $a_n > 0$ for all $n \ge 1$. "
    r"Assume $\lim_{n \to \infty} a_n = L$. Then $$L > 0.$$",
    "increasing across a pole": r"Let $x < y$ with $x \ne 0$ and $y \ne 0$. "
    r"Then $$-\frac{1}{x} < -\frac{1}{y}.$$",
    "a kink": REAL + r"Then $$\frac{d}{dx}|x| = 1.$$",
    "overlapping balls": r"$$\ln 2 + \ln 3 < \ln 6.$$",
    "a choice against its constraint": r"Let $0 < \lambda < 1$ and $t > 0$. "
    r"Setting $\lambda = t$ gives $$t^2 \le t.$$",
    "a hypothesis outside its lemma": "**Lemma.** Let $x > 0$. Then $$|x| = x.$$\n\n"
    "*Proof.* Clear. ∎\n\n" + REAL + "Then $$|x| = x.$$",
    "after the cases": REAL + "\n\nCase 1: $x \\ge 0$. Then $$|x| = x.$$\n\n"
    "Case 2: $x < 0$. Then $$|x| = -x.$$\n\nIn both cases, $$|x| = -x.$$",
    "after a contradiction": REAL + r"Suppose for contradiction that $x > 1$. Then $$x^2 > 1.$$ "
    r"This is a contradiction. Hence $$x > 0.$$",
    "otherwise": SUPPOSED + r"Otherwise, $$|x| = x.$$",
    "if not": SUPPOSED + r"If not, $$|x| = x.$$",
    "conditioning on a null tail": VARIABLE + r"Assume $0 \le X \le 1$. "
    r"Assume $\mathbb{E}[X \mid X > t] \le 2$ for all $t$. Then $$\mathbb{P}(X > 1) > 0.$$",
    "a dropped assumption": SUPPOSED + r"Now drop this assumption. Then $$|x| = x.$$",
    "without independence": INDEPENDENT + r"Without independence, we still have " + FACTORS,
    "even if dependent": INDEPENDENT + r"Even if $X$ and $Y$ are dependent, " + FACTORS,
    "a negated hypothesis": REAL + r"We do not assume that $x > 0$. Then $$|x| = x.$$",
    "one of two alternatives": REAL + r"Assume either $x > 1$ or $x < -1$. Then $$x > 0.$$",
    "the square of a mean": VARIABLE + r"Then $$\mathbb{E}[X]^2 = \mathbb{E}[X^2].$$",
    "a product under a slash": r"Let $a > 0$ and $n > 0$. Then $$a/2n = \frac{an}{2}.$$",
}


def test_each_last_step_is_read_and_is_not_proved(derive, tmp_path):
    for name, text in TRAPS.items():
        (tmp_path / f"{name}.md").write_text(text, encoding="utf-8")
    run = derive("check", tmp_path, "--format", "json", "--jobs", "1")
    verdicts = {file["path"]: file["steps"][-1]["verdict"] for file in json.loads(run.out)["files"]}
    assert len(verdicts) == len(TRAPS)
    assert {path: v for path, v in verdicts.items() if v in ("proved", "unread")} == {}
    assert "internal error" not in run.out


def test_a_mean_of_an_open_law_is_still_finite_by_convention():
    assert check_text(VARIABLE + CANCELS).proved


def test_a_remark_on_dependence_withdraws_nothing_after_it():
    assert check_text(INDEPENDENT + "Without independence this fails. We have " + FACTORS).proved


def test_what_holds_in_each_case_is_proved_after_them():
    cases = "\n\nCase 1: $x \\ge 0$. Then $$|x| = x.$$\n\nCase 2: $x < 0$. Then $$|x| = -x.$$\n\n"
    assert check_text(REAL + cases + r"In both cases, $$|x| \ge x.$$").proved


def test_a_complex_number_is_not_taken_for_a_real():
    assert not check_text(r"Let $z$ be a complex number. Then $$z^2 \ge 0.$$").proved
