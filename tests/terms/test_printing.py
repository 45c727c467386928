import os
import shutil
import subprocess
from fractions import Fraction

import pytest
import sympy

from derive import terms as t
from derive.terms import OMEGA, Num, Sym, lam
from derive.terms.latex import to_latex
from derive.terms.text import to_text

a, b, c, h, i, n, u, x = map(Sym, "abchinux")
epsilon, delta, size = Sym(r"\varepsilon"), Sym(r"\delta"), Sym(r"|\mathcal{H}|")
S = Sym("S", "outcome>real")(OMEGA)
X = Sym("X", "real>outcome>real", subscripts=1)
A, B = Sym("A", "outcome>bool")(OMEGA), Sym("B", "outcome>bool")(OMEGA)
C = Sym("C", "real>outcome>bool", subscripts=1)
f = Sym("f", "real>real")


def total(body, high=n):
    return t.Sum(t.ONE, high, lam(i, body))


CASES = [
    (
        t.eq(t.prob(u <= S) + t.prob(t.Le(S, -u)), 2 * t.prob(t.Le(u, S, flipped=True))),
        "P(u ≤ S) + P(S ≤ −u) = 2·P(S ≥ u)",
        r"\mathbb{P}(u \le S) + \mathbb{P}(S \le -u) = 2 \mathbb{P}(S \ge u)",
    ),
    (
        n >= (t.Log(size) + t.Log(2 / delta)) / (2 * epsilon**2),
        "n ≥ (ln|H| + ln(2/δ))/(2ε²)",
        r"n \ge \frac{\ln |\mathcal{H}| + \ln\left(\frac{2}{\delta}\right)}{2 \varepsilon^2}",
    ),
    (a - (b - c), "a − (b − c)", "a - (b - c)"),
    (a - b - c, "a − b − c", "a - b - c"),
    (a * -b, "a·(−b)", "a (-b)"),
    ((-a) ** 2, "(−a)²", "(-a)^2"),
    (Num(-2) ** n, "(−2)ⁿ", "(-2)^n"),
    (-(a**2), "−a²", "-a^2"),
    ((a**b) ** c, "(a^b)^c", "(a^b)^c"),
    (a / b * c, "(a/b)·c", r"\frac{a}{b} c"),
    (a / (b / c), "a/(b/c)", r"\frac{a}{\frac{b}{c}}"),
    (2 * t.HALF, "2·(1/2)", r"2 \cdot \frac{1}{2}"),
    (Num(2) * 3, "2·3", r"2 \cdot 3"),
    (Sym("g") * (a + b), "g·(a + b)", r"g \cdot (a + b)"),
    (t.Log(x) * a, "ln(x)·a", r"\ln(x) a"),
    (a * t.Log(x) * b, "a·ln(x)·b", r"a \ln(x) b"),
    (t.Log(x) ** 2, "(ln x)²", r"(\ln x)^2"),
    (t.expect(S) ** 2, "(E[S])²", r"(\mathbb{E}[S])^2"),
    (t.Exp(Num(-5)), "e⁻⁵", "e^{-5}"),
    (t.Exp(-(x / 2)), "exp(−x/2)", r"\exp\left(-\frac{x}{2}\right)"),
    (Sym("e") + t.Exp(x), "e + exp(x)", r"e + \exp(x)"),
    (t.sqrt(a + b), "√(a + b)", r"\sqrt{a + b}"),
    (t.Abs(t.Abs(a) - b), "||a| − b|", r"\left||a| - b\right|"),
    (Num(Fraction(1, 20), "0.050"), "0.050", "0.050"),
    (t.ne(a, 0), "a ≠ 0", r"a \ne 0"),
    (Sym(r"\hat{\mu}_1") + Sym(r"\Lambda^*"), "μ̂₁ + Λ*", r"\hat{\mu}_1 + \Lambda^*"),
    (x + Sym("x", serial=1), "x + x′", "x + x'"),
    (total(X(i, OMEGA)) * a, "(Σᵢ₌₁ⁿ Xᵢ)·a", r"\left(\sum_{i=1}^{n} X_i\right) a"),
    (i * total(f(i) + 1), "i·Σⱼ₌₁ⁿ (f(j) + 1)", r"i \sum_{j=1}^{n} (f(j) + 1)"),
    (
        t.Sum(t.ONE, size, lam(h, f(h))),
        "Σ_(h ∈ H) f(h)",
        r"\sum_{h \in \mathcal{H}} f(h)",
    ),
    (t.prob((A | B) & ~A), "P((A ∪ B) ∩ Aᶜ)", r"\mathbb{P}((A \cup B) \cap A^c)"),
    (
        t.prob(t.for_some(i, 1, n, C(i, OMEGA))),
        "P(⋃ᵢ₌₁ⁿ Cᵢ)",
        r"\mathbb{P}\left(\bigcup_{i=1}^{n} C_i\right)",
    ),
    (t.almost_surely(A >> B), "A ⊆ B", r"A \subseteq B"),
    (t.almost_surely((a <= S) & (b > S)), "a ≤ S < b", r"a \le S < b"),
    (t.forall(x, (x > 0) >> (x >= a)), "∀x > 0: x ≥ a", r"\forall x > 0 : x \ge a"),
    (
        t.for_each(i, 1, n, t.almost_surely(t.Le(X(i, OMEGA), b))),
        "∀i ∈ {1, …, n}: Xᵢ ≤ b a.s.",
        r"\forall i \in \{1, \dots, n\} : X_i \le b \text{ a.s.}",
    ),
]


@pytest.mark.parametrize(("term", "text", "latex"), CASES, ids=[case[1] for case in CASES])
def test_both_notations(term, text, latex):
    assert (to_text(term), to_latex(term)) == (text, latex)


def test_an_outer_sample_point_shows_inside_an_inner_expectation():
    inner = Sym(r"\omega", t.OUTCOME, serial=1)
    term = t.expect(t.expect(S * S.head(inner), inner))
    assert to_text(term) == "E[E[S(ω)·S]]"


def test_a_huge_integer_prints_in_full():
    assert to_text(Num(10**5000)) == to_latex(Num(10**5000)) == "1" + "0" * 5000


def test_sympys_printers_work():
    term = t.Le(x / x + a, b)
    assert str(term) == sympy.sstr(term) == sympy.pretty(term) == "x/x + a ≤ b"
    assert sympy.latex(term) == to_latex(term)
    assert to_latex(term) in term._repr_latex_()


def one_of_each_node():
    samples = {
        "real": a + b,
        "end": n,
        "bool": a < b,
        "outcome": OMEGA,
        "approach": t.Above(a),
        "law": t.RademacherLaw(),
        "real>real": lam(x, x / 2),
        "real>bool": lam(x, x > 0),
        "outcome>real": lam(OMEGA, S),
        "outcome>bool": lam(OMEGA, A),
        "real>outcome>real": t.lams([i, OMEGA], X(i, OMEGA)),
    }
    kinds = [kind for kind in vars(t).values() if isinstance(kind, type)]
    leaves = [kind for kind in kinds if issubclass(kind, t.Term) and not kind.__subclasses__()]
    return [
        kind(*(samples[sort] for sort in kind._sorts))
        for kind in leaves
        if kind not in (Num, Sym, t.App, t.Bound, t.Lam, t.Valid)
    ]


@pytest.mark.parametrize("term", one_of_each_node(), ids=lambda term: type(term).__name__)
def test_every_node_has_its_own_form_and_reaches_sympy(term):
    assert not set(to_text(term)) & set("\\#@")
    assert rf"\operatorname{{{type(term).__name__}}}" not in to_latex(term)
    assert not term.to_sympy().atoms(t.Term)


@pytest.mark.skipif(not (shutil.which("pdflatex") or os.environ.get("CI")), reason="needs TeX")
def test_every_form_compiles(tmp_path):
    terms = one_of_each_node() + [case[0] for case in CASES]
    body = "\n".join(rf"\[ {to_latex(term)} \]" for term in terms)
    preamble = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
    (tmp_path / "forms.tex").write_text(preamble + body + r"\end{document}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "forms.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout
