"""Each way of writing something is read as the same term as its most explicit spelling."""

from fractions import Fraction

import pytest

from derive import terms as t
from derive.reader.formulas import FormulaError, read_formula
from derive.terms import OMEGA, Num, Sym

a, b, n, x = map(Sym, "abnx")
i = Sym("i", serial=1)
X = Sym("X", "outcome>real")(OMEGA)
X_i = Sym("X", "real>outcome>real", subscripts=1)(i, OMEGA)
A, B = (Sym(name, "outcome>bool")(OMEGA) for name in "AB")
SIZE = Sym(r"|\mathcal{H}|")


@pytest.mark.parametrize(
    ("latex", "term"),
    [
        ("a - b - x", (a - b) - x),
        ("a + b x^2", a + b * x**2),
        ("-a^2 b", -(a**2 * b)),
        ("-2a", Num(-2) * a),
        ("-2^a", -(Num(2) ** a)),
        (r"\frac{1}{3}", Num(Fraction(1, 3))),
        (r"\frac{2}{6}", Num(2) / 6),
        (r"\sqrt{x}", t.sqrt(x)),
        (r"\sqrt[3]{x}", x ** Fraction(1, 3)),
        ("e", t.Exp(t.ONE)),
        (r"e^{\pi}", t.Exp(t.PI)),
        (r"\log_2 x", t.LogBase(t.TWO, x)),
        (r"2n!", 2 * t.Factorial(n)),
        (r"\lceil x \rceil \binom{n}{2}", t.Ceil(x) * t.Binomial(n, t.TWO)),
        (r"\max(a, b, x)", t.Max(t.Max(a, b), x)),
        (r"a \le x < b", (a <= x) & (x < b)),
        (r"\sum_{i=1}^n X_i", t.Sum(t.ONE, n, t.lam(i, X_i))),
        (r"\sum_{i=0}^\infty x^i", t.Series(t.ZERO, t.lam(i, x**i))),
        (r"\sup_{x > 0} a x", t.Sup(t.lam(x, x > 0), t.lam(x, a * x))),
        (r"\int_0^x a x \, dx", t.Integral(t.ZERO, x, t.lam(x, a * x))),
        (r"\lim_{x \to 0^+} x", t.Limit(t.Above(t.ZERO), t.lam(x, x))),
        (r"\lim_{n \to \infty} n", t.Limit(t.ALONG_INTEGERS, t.lam(x, x))),
        (r"\lim_{x \to \infty} x", t.Limit(t.UPWARD, t.lam(x, x))),
        (r"\frac{d}{dx} x^2", t.Derivative(t.lam(x, x**2), x)),
        (r"\mathbb{E}[X]", t.expect(X)),
        (r"\mathbb{P}(X > a)", t.prob(a < X)),
        (r"\mathbb{P}(A \mid B)", t.CondProb(t.lam(OMEGA, A), t.lam(OMEGA, B))),
        (r"\operatorname{Var}(X)", t.variance(X)),
        (r"\mathbf{1}\{A\}", t.Indicator(A)),
        (r"A \subseteq B", t.almost_surely(A >> B)),
        (r"X \le a", t.almost_surely(a >= X)),
        (r"\mathbb{E}|X| < \infty", t.integrable(X)),
        (r"X \sim N(a, b)", t.HasLaw(t.lam(OMEGA, X), t.NormalLaw(a, b))),
        (
            r"\max_{h \in \mathcal{H}} R(h)",
            t.Maximum(t.ONE, SIZE, t.lam(i, Sym("R", "real>real")(i))),
        ),
        (r"\forall i \le n : X_i > 0", t.for_each(i, 1, n, t.almost_surely(X_i > 0))),
        (r"P(\exists i \le n : X_i > 0)", t.prob(t.for_some(i, 1, n, X_i > 0))),
    ],
)
def test_terms(table, latex, term):
    assert read_formula(latex, table) == term


SAME = r"""
\varepsilon + \varphi                            ## \epsilon + \phi
\overline{u} + \widehat u + u^\star + u^{\ast}   ## \bar{u} + \hat{u} + u^* + u^*
\tau^2_u + u_{0}                                 ## \tau_u^2 + u_0
\tfrac12 \dfrac{a}{b} \frac ab {a \over b}       ## \frac{1}{2} \frac{a}{b} \frac{a}{b} \frac{a}{b}
{n \choose k}                                    ## \binom{n}{k}
C_n^k                                            ## \binom{n}{k}
\left( a + b \right) \Bigl[ x \Bigr] \{ y \}     ## (a + b) x y
{t^*}^2 + {(a + b)}^2                            ## (t^*)^2 + (a + b)^2
2^10                                             ## 2^{10}
\mathrm{e}^x + \exp x + \exp\{x\} + exp(x)       ## e^x + e^x + e^x + e^x
\mu(1 + r) + n(c/n)^2                            ## \mu \cdot (1 + r) + n \cdot (c/n)^2
a_i(e^s - 1)                                     ## a_i \cdot (e^s - 1)
a \times b * c                                   ## a \cdot b \cdot c
e^{-r^2/2t}                                      ## e^{-(\frac{r^2}{2t})}
a/b/c                                            ## \frac{\frac{a}{b}}{c}
a/2 \cdot b                                      ## \frac{a}{2} \cdot b
n/2 \log n                                       ## \frac{n}{2} \ln(n)
\log 2n + \log n \log m                          ## \ln(2n) + \ln(n) \ln(m)
\log n / n + \log 1/\delta                       ## \frac{\ln(n)}{n} + \ln(\frac{1}{\delta})
\log\log n + \ln^2 x + \ln(x)^2                  ## \ln(\ln(n)) + (\ln x)^2 + (\ln x)^2
\ln(1 + x)^n                                     ## \ln((1 + x)^n)
\sin^{-1} x + \sin 2x \cos x                     ## \arcsin(x) + \sin(2x) \cos(x)
\operatorname{erf}(x)                            ## 1 - \operatorname{erfc}(x)
\big| |x| - |y| \big|                            ## \left| \left| x \right| - \left| y \right| \right|
||x| - |y||                                      ## \left| \left| x \right| - \left| y \right| \right|
|a + 2|x| - b|                                   ## \left| a + 2 \left| x \right| - b \right|
|a||b| + \lvert x \rvert + \mid y \mid           ## (|a|) (|b|) + |x| + |y|
(x - a)_+ + X^+ + x_+ + X^-                      ## \max(x - a, 0) + \max(X, 0) + \max(x, 0) + \max(-X, 0)
a \wedge b                                       ## \min\{a, b\}
α² ≤ √2·β₁ − ½                                   ## \alpha^2 \le \sqrt{2} \cdot \beta_1 - \frac{1}{2}
ℙ(X ≥ ε) ≤ 𝔼[X]⁻¹                                ## P(X \ge \epsilon) \le E[X]^{-1}
p̂ + x̄                                            ## \hat{p} + \bar{x}
a <= b                                           ## a \leqslant b
a \not= b                                        ## a \neq b
0{,}05 + 0,05 + .05 + 5\% + 5e-2 + 1e-3          ## 0.05 + 0.05 + 0.05 + 0.05 + 0.05 + 0.001
\ln(2/0,05)                                      ## \ln(2/0.05)
1{,}000 + 2,004,002 + 10\,000 + 1.234.567        ## 1000 + 2004002 + 10000 + 1234567
2e - 1                                           ## 2 \cdot e - 1
\sum_i X_i + \sum X_i + \sum_{i \le n} X_i       ## \sum_{i=1}^n X_i + \sum_{i=1}^n X_i + \sum_{i=1}^n X_i
\sum\limits_{i \in [n]} a_i                      ## \sum_{i=1}^n a_i
\sum_{i \in \{1, \dots, n\}} a_i                 ## \sum_{i=1}^n a_i
\sum_{0 < i < n} a_i                             ## \sum_{i=1}^{n-1} a_i
\sum_{j \ge 2} x^j                               ## \sum_{j=2}^\infty x^j
\sum_{j \ge t} x^j                               ## \sum_{j=\lceil t \rceil}^\infty x^j
\sum_j W_j                                       ## \sum_{j=1}^\infty W_j
\sum_j a_j - b                                   ## (\sum_{j=1}^n a_j) - b
\sum_j a_j - b_j + c                             ## (\sum_{j=1}^n (a_j - b_j)) + c
\sum_j a_j + b_j + \sum_j a_j                    ## (\sum_{j=1}^n (a_j + b_j)) + \sum_{j=1}^n a_j
\sum_j a_j / \sum_j b_j                          ## \frac{\sum_j a_j}{\sum_j b_j}
\prod_j a_j \prod_j b_j                          ## (\prod_j a_j) (\prod_j b_j)
\sum_{1 \le i < j \le n} a_i a_j                 ## \sum_{i=1}^n \sum_{j=i+1}^n a_i a_j
\sum_{i < j} a_i a_j                             ## \sum_{i=1}^n \sum_{j=i+1}^n a_i a_j
\sum_{i,j=1}^n a_i a_j                           ## \sum_{i=1}^n \sum_{j=1}^n a_i a_j
\sum_{i \ne j} a_i a_j                           ## \sum_{i=1}^n \sum_{j=1}^n \begin{cases} a_i a_j & i \ne j \\ 0 & \text{else} \end{cases}
\sum_{\substack{j=1 \\ j \ne k}}^n a_j           ## \sum_{j=1}^n \begin{cases} a_j & j \ne k \\ 0 & \text{else} \end{cases}
\sum_{u \in \{-1, 1\}} e^u                       ## e^{-1} + e^1
\sum_h R(h)                                      ## \sum_{h \in \mathcal{H}} R(h)
\underset{h \in \mathcal{H}}{\sup} R(h)          ## \max_{h \in \mathcal{H}} R(h)
\max_{i = 1, \ldots, n} X_i                      ## \max_{1 \le i \le n} X_i
\max\{X_1, \dots, X_n\} + \max_i X_i             ## \max_{1 \le i \le n} X_i + \max_{1 \le i \le n} X_i
\sup\{f(x) : x > 0\}                             ## \sup_{x > 0} f(x)
\max_{x \in [0, 1]} f(x)                         ## \max_{0 \le x \le 1} f(x)
\sup_{|x| \le 1} f(x)                            ## \sup_{y : |y| \le 1} f(y)
X_1 + \dots + X_n                                ## \sum_{i=1}^n X_i
c + X_1 + X_2 + \cdots + X_{n-1} + X_n - b       ## c + \sum_{i=1}^n X_i - b
X_1 + ... X_n                                    ## \sum_{i=1}^n X_i
c - a_1 - \dots - a_n                            ## c - \sum_{i=1}^n a_i
a_n + \dots + a_1                                ## \sum_{i=1}^n a_i
a_1 a_2 + \dots + a_{n-1} a_n                    ## \sum_{i=1}^{n-1} a_i a_{i+1}
a_1/n + \dots + a_n/n                            ## \sum_{i=1}^n \frac{a_i}{n}
1 + x + x^2 + \dots + x^n                        ## \sum_{i=0}^n x^i
1 + \frac12 + \dots + \frac1n                    ## \sum_{i=1}^n \frac1i
1 + 3 + \dots + (2n - 1)                         ## \sum_{i=1}^n (2i - 1)
2 + 4 + \dots + 2n                               ## \sum_{i=1}^n 2i
1 + 2 + 4 + \dots + 2^n                          ## \sum_{i=0}^n 2^i
1 + 4 + 9 + \dots + n^2                          ## \sum_{i=1}^n i^2
1 + 2 + \dots + 100                              ## \sum_{i=1}^{100} i
1 + x + \frac{x^2}{2!} + \frac{x^3}{3!} + \cdots ## \sum_{i=0}^\infty \frac{x^i}{i!}
1 + \frac14 + \frac19 + \cdots                   ## \sum_{i=1}^\infty \frac{1}{i^2}
\frac12 + \frac14 + \frac18 + \cdots             ## \sum_{i=1}^\infty \frac{1}{2^i}
1 - x + x^2 - \dots                              ## \sum_{i=0}^\infty (-1)^i x^i
c + x - \frac{x^2}{2} + \frac{x^3}{3} - \cdots   ## c + \sum_{i=1}^\infty (-1)^{i+1} \frac{x^i}{i}
x + x^2 + x^3 \cdots                             ## \sum_{i=1}^\infty x^i
\underbrace{p + \dots + p}_{k \text{ times}}     ## \sum_{i=1}^k p
p + p + \dots + p                                ## \sum_{i=1}^n p
\Sigma_{i=1}^n a_i                               ## \sum_{i=1}^n a_i
\sum_{n/2 < j} x^j n                             ## \sum_{j > n/2} x^j n
\sum_{|x - \mu| > 1} x \mu                       ## \sum_{x : |x - \mu| > 1} x \mu
1/\sqrt{2\pi}e^{-x}                              ## \frac{1}{\sqrt{2\pi}} e^{-x}
\mathsf{M} X + M[X] + P^n(X > a)                 ## E[X] + E[X] + P(X > a)
W_n \Rightarrow N(0, 1)                          ## W_n \xrightarrow{d} N(0, 1)
E_{S \sim D^m}[L_S] + E_X[X_1]                   ## E[L_S] + E[X_1]
a_1 a_2 \cdots a_n                               ## \prod_{i=1}^n a_i
1 \cdot 2 \cdot \ldots \cdot n                   ## \prod_{i=1}^n i
n(n-1) \cdots (n-k)                              ## \prod_{i=0}^k (n - i)
P(A_1 \cup \dots \cup A_n)                       ## P(\bigcup_{i=1}^n A_i)
P(A_1 \cap A_2 \cap \cdots \cap A_n)             ## P(\cap_{i=1}^n A_i)
\int_0^1 x + a \,\mathrm{d}x                     ## \int_0^1 (x + a) dx
\int_1^a \frac{dx}{x}                            ## \int_1^a \frac{1}{x} dx
\int_{\mathbb{R}} f(x) dx + \int_{[a,b]} x dx    ## \int_{-\infty}^{\infty} f(x) dx + \int_a^b x dx
\int_0^1 \int_0^y x y dx dy                      ## \int_0^1 (\int_0^y x y \, dx) \, dy
\int_A X \, dP + \int_\Omega X(\omega) dP(\omega) ## E[X 1_A] + E[X]
\int x^2 dF_X(x)                                 ## E[X^2]
\left[ x^2 \right]_0^a                           ## a^2 - 0^2
\left. x^2 + x \right|_{x=0}^{x=a}               ## (a^2 + a) - (0^2 + 0)
e^{-x} \Big|_0^\infty                            ## (\lim_{x \to \infty} e^{-x}) - e^{-(0)}
\lim_{x \downarrow 0} x + \lim_{x \to 0-} x      ## (\lim_{x \to 0^+} x) + \lim_{x \to 0^-} x
f'(x) + f''(x)                                   ## \frac{d}{dx} f(x) + \frac{d^2}{dx^2} f(x)
\frac{df}{dx} + (x^2)'                           ## f'(x) + \frac{\partial x^2}{\partial x}
\left. \frac{d}{dt} f(t) \right|_{t=0}           ## f'(0)
f \circ X                                        ## f(X)
\left\{ \begin{array}{ll} 1, & \text{if } x > 0 \\ 0, & \text{otherwise.} \end{array} \right. ## \begin{cases} 1 & x > 0 \\ 0 & x \le 0 \end{cases}
E X + E(X) + \mathbf{E}\{X\} + \mathrm{E}\,X + {\rm E}[X] + P[X] ## E[X] + E[X] + E[X] + E[X] + E[X] + E[X]
E X^2 + E e^{sX} + E|X|^p                        ## E[X^2] + E[e^{sX}] + E[|X|^p]
E XY - EX EY - EX\,t                             ## E[XY] - E[X] E[Y] - E[X] t
E(X - \mu)^2                                     ## E[(X - \mu)^2]
E(X)^2 + E[X]^2 + E^2[X] + E[X + Y]^2            ## (E[X])^2 + (E[X])^2 + (E[X])^2 + (E[X + Y])^2
E(X - a)(Y - b)                                  ## E[(X - a)(Y - b)]
E[X; A] + E[X \mid A]                            ## E[X 1_A] + \frac{E[X 1_A]}{P(A)}
E[X | Y] + E[X \mid \sigma(Y)]                   ## E[X \mid Y] + E[X \mid Y]
P(A | Y)                                         ## E[1_A \mid Y]
E_X[X^2]                                         ## E[X^2]
DX + \mathbb{V}[X] + Var(X) + \text{var}(X) + \sigma^2 ## \operatorname{Var}(X) + \operatorname{Var}(X) + \operatorname{Var}(X) + \operatorname{Var}(X) + \sigma^2
M_X(t) + F_X(x)                                  ## E[e^{tX}] + P(X \le x)
\bar{X}_n                                        ## \frac{1}{n} \cdot \sum_{i=1}^n X_i
\Pr[A] + P\{A\} + \mathbb{P}(A) + \Pr{A}         ## P(A) + P(A) + P(A) + P(A)
P(2|X| > a \,|\, |Y| > b)                        ## P(2 \lvert X \rvert > a \mid \lvert Y \rvert > b)
P(A, B) + P(AB) + P(A \text{ and } B) + P(A \wedge B) ## P(A \cap B) + P(A \cap B) + P(A \cap B) + P(A \cap B)
P(X > a, Y > b) + P(X > a \cap Y > b)            ## P(\{X > a\} \cap \{Y > b\}) + P(\{X > a\} \cap \{Y > b\})
P(X > a \text{ or } Y > b)                       ## P(\{X > a\} \cup \{Y > b\})
P(\bar{A}) + P(A') + P(\neg A) + P(\Omega \setminus A) ## P(A^c) + P(A^c) + P(A^c) + P(\Omega \cap A^c)
P(\overline{A \cup B}) + P(A - B)                ## P((A \cup B)^c) + P(A \cap B^c)
P(A \cup B \cap A)                               ## P(A \cup (B \cap A))
P(\{\omega \in \Omega : X(\omega) > a\})         ## P(X > a)
P(X \in [a, b)) + P(X \notin (a, \infty))        ## P(a \le X < b) + P(\{a < X\}^c)
P(X \in ]a, b])                                  ## P(a < X \le b)
P(G_n \text{ i.o.}) + P(\limsup_n G_n)           ## P(\bigcap_{m \ge 1} \bigcup_{n \ge m} G_n) + P(\bigcap_{m=1}^\infty \bigcup_{n=m}^\infty G_n)
P(\exists h \in \mathcal{H}, \hat R(h) > a)      ## P(\bigcup_{h \in \mathcal{H}} \{\hat{R}(h) > a\})
P(\exists h \in \mathcal{H} \text{ s.t. } \hat R(h) > a) ## P(\exists h \in \mathcal{H} : \hat{R}(h) > a)
P(\exists h \in \mathcal{H} \; \hat R(h) > a)    ## P(\exists h \in \mathcal{H} : \hat{R}(h) > a)
P(X_i > a \text{ for some } i) + P(X_i > a \text{ for any } i \le n) ## P(\exists i \le n : X_i > a) + P(\exists i \in [n] : X_i > a)
P(X_i > a \ \forall i = 1, \dots, n)             ## P(\bigcap_{i=1}^n \{X_i > a\})
P(X_1 > a, \dots, X_n > a)                       ## P(\bigcap_{i=1}^n \{X_i > a\})
\mathbb{1}_{X > a} + 1_{\{X > a\}} + I(X > a) + \mathbb{I}[X > a] + 1\{X > a\} + [X > a] ## \mathbf{1}\{X > a\} + \mathbf{1}\{X > a\} + \mathbf{1}\{X > a\} + \mathbf{1}\{X > a\} + \mathbf{1}\{X > a\} + \mathbf{1}\{X > a\}
I_A + \chi_A + \mathbf{1}_A(\omega)              ## \mathbf{1}\{A\} + \mathbf{1}\{A\} + \mathbf{1}\{A\}
\mathbf{1}_{[a, \infty)}(x - b)                  ## \mathbf{1}\{a \le x - b\}
W_n \to X \text{ in probability}                 ## W_n \xrightarrow{P} X
W_n \stackrel{\mathbb{P}}{\longrightarrow} X     ## W_n \xrightarrow[n \to \infty]{p} X
W_n \to X \text{ a.s.}                           ## W_n \overset{a.s.}{\to} X
W_n \rightsquigarrow X                           ## W_n \xrightarrow{\mathcal{D}} X
W_n \to_p X                                      ## W_n \xrightarrow{P} X
W_n \xrightarrow{L_2} X                          ## W_n \xrightarrow{\text{q.m.}} X
f(x) \to 0 \text{ as } x \to \infty              ## f(x) \xrightarrow{x \to \infty} 0
x, y \in (0, 1]                                  ## (0 < x \le 1) \land (0 < y \le 1)
0 < a, b < 1                                     ## a > 0, b > 0, a < 1, b < 1
k = 1, 2, \dots, n                               ## k \in \{1, \dots, n\}
k \in \mathbb{N}                                 ## k \in \{1, 2, \dots\}
X_1, \dots, X_n \ge 0                            ## \forall i \in [n] : X_i \ge 0
a_1 \le a_2 \le \dots \le a_n                    ## \forall i \in \{1, \dots, n-1\} : a_i \le a_{i+1}
G_1 \subseteq G_2 \subseteq \cdots               ## \forall i \ge 1 : G_i \subseteq G_{i+1}
X \sim \mathrm{Ber}(p)                           ## X \sim \text{Bernoulli}(p)
X \sim B(n, p)                                   ## X \sim \operatorname{Binomial}(n, p)
X \sim \exp(\lambda)                             ## X \sim \mathrm{Exponential}(\lambda)
X \sim U[a, b]                                   ## X \sim \mathrm{Uniform}(a, b)
X \sim \mathrm{Unif}\{\pm 1\}                    ## X \sim \mathrm{Rademacher}
X \sim \mathcal{U}(\{1, \dots, n\})              ## X \sim \mathrm{Uniform}\{1, \dots, n\}
\hat{h} \in \arg\min_{h \in \mathcal{H}} \hat{R}(h) ## \hat{h} \in \mathcal{H} \land \forall h \in \mathcal{H} : \hat{R}(\hat{h}) \le \hat{R}(h)
"""


@pytest.mark.parametrize("line", SAME.strip().splitlines())
def test_spellings(table, line):
    written, explicit = line.split("##")
    assert read_formula(written, table) == read_formula(explicit, table)


@pytest.mark.parametrize(
    ("latex", "token", "reason"),
    [
        (r"a + \foo", r"\foo", "no macro"),
        ("a + (b", "(", "never closed"),
        ("a + b)", ")", "closes nothing"),
        ("a +", "+", "nothing follows"),
        ("|a + b", "|", "do not pair"),
        (r"\frac{a}", "}", "missing"),
        ("x^12", "12", "needs braces"),
        ("x^a^b", "x", "two scripts"),
        ("2 3", "3", "side by side"),
        (r"a \pm b", r"\pm", "two values"),
        (r"a + \infty", "+", "not a number"),
        ("a + O(1/n)", "O", "asymptotic"),
        (r"\|a + O(1)\|", "O", "asymptotic"),
        (r"a \ll b", r"\ll", "asymptotic"),
        ("v + a", "v", "matrices"),
        (r"\mathbf{u} \mathbf{w}", r"\mathbf{u}", "matrices"),
        (r"E e^{itX}", "i", "complex"),
        ("f + 1", "f", "arguments"),
        ("R(1)", "R", "element"),
        (r"\{X > 0\} + 1", "+", "number"),
        (r"1 + 3 + \dots + n", "+", "dots"),
        (r"X_1 + X_3 + \dots + X_n", "+", "dots"),
        (r"1 - x + x^2 - \dots - x^n", "-", "dots"),
        (r"X \le_{st} Y", r"\le", "script"),
        ("a + {}_nC_k", "{", "script"),
        (r"\lim_{n \to \infty} E[X]", "n", "depends"),
        (r"a_n \to 1/n", r"\to", "depends"),
        (r"dy/dx", "d", "derivative"),
        (r"a \text{ times } b", r"\text{times}", "words"),
        ("1e-99999", "1", "at most"),
        pytest.param("9" * 1001, "9" * 1001, "at most", id="long number"),
        pytest.param("(" * 100 + "x" + ")" * 100, "(", "nested", id="deep brackets"),
        pytest.param("+".join("x" * 500), "+", "at most", id="long sum"),
    ],
)
def test_refusals(table, latex, token, reason):
    with pytest.raises(FormulaError, match=reason) as refusal:
        read_formula(latex, table)
    assert token.startswith(refusal.value.token)
    assert latex[refusal.value.offset :].startswith(token[:1])


def test_without_a_table_every_letter_is_a_number():
    assert read_formula(r"2|H| X_1 E(1 - a)") == 2 * SIZE * Sym("X_1") * Sym("E") * (1 - a)
    assert read_formula(r"\Phi(|\mathcal{H}|)") == t.NormalCdf(SIZE)


def test_a_decimal_keeps_its_digits():
    assert read_formula("0.50").text == "0.50"
    assert read_formula(r"-2{,}5\%").text == r"-2.5\%"
