"""Each way of writing something is read as the same term as its most explicit spelling."""

from fractions import Fraction
from pathlib import Path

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


# Pairs of lines: a formula as it may be written, then more explicitly.
SPELLINGS = Path(__file__).with_name("spellings.txt").read_text("utf-8").strip().split("\n\n")


@pytest.mark.parametrize("pair", SPELLINGS)
def test_spellings(table, pair):
    written, explicit = pair.splitlines()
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
        ("a + {}_nB_k", "{", "script"),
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
