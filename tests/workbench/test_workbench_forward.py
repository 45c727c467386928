import pytest
import sympy

import derive
from derive import StepError, terms, theorems
from derive.checker.run import check_text
from derive.checker.support import granted

MOMENTS = r"Let $X$ be a random variable with mean $\mu$ and variance $\sigma^2$, and let $t > 0$."


def chebyshev():
    given = derive.given(MOMENTS)
    markov = given.apply(theorems.markov, X=r"(X - \mu)^2", a="t^2")
    return given.start(r"P(|X - \mu| \ge t)").then(markov).equals(r"\sigma^2 / t^2")


def hoeffding():
    given = derive.given(
        r"Let $X_1, \dots, X_n$ be independent, with mean $\mu$, taking values in $[0, 1]$.",
        r"Define $S = \sum_{i=1}^n (X_i - \mu)$. Let $t > 0$ and $\lambda > 0$.",
    )
    return (
        given.apply(theorems.chernoff, X="S")
        .equals(r"e^{-\lambda t} \prod_{i=1}^n E[e^{\lambda (X_i - \mu)}]")
        .at_most(r"e^{-\lambda t} \prod_{i=1}^n e^{\lambda^2/8}", by=theorems.hoeffding_lemma)
        .equals(r"e^{-\lambda t + n \lambda^2/8}")
        .optimise("lambda")
    )


def sample_complexity():
    given = derive.given(
        r"Let $\mathcal{H}$ be a finite non-empty set, and let $\epsilon > 0$.",
        r"For each $h \in \mathcal{H}$, let $Z_1(h), \dots, Z_n(h)$ be independent random "
        r"variables with mean $R(h)$, taking values in $[0, 1]$.",
        r"Fix $h \in \mathcal{H}$.",
    )
    one = given.apply(theorems.hoeffding_mean, X="Z_i(h)", mu="R(h)", a=0, b=1).simplify()
    return one.union("h").solve("n")


@pytest.mark.parametrize(
    ("derivation", "last", "by"),
    [
        (chebyshev, "σ²/t²", ["markov"]),
        (hoeffding, "exp(−2t²/n)", ["chernoff", "hoeffding-lemma"]),
        (sample_complexity, "δ", ["union-bound", "hoeffding-mean"]),
    ],
)
def test_a_derivation_is_a_kernel_theorem_whose_export_checks(derivation, last, by):
    fact = derivation()
    assert (str(fact.last), fact.by) == (last, by)
    assumed = {each for each in fact.theorem.hypotheses if not isinstance(each, terms.Valid)}
    assert assumed <= set(granted(fact.given.hypotheses))
    assert check_text(derive.export(fact, "markdown"), strict=True).proved


def test_theorems_are_found_by_attribute_and_by_name():
    assert theorems.hoeffding_lemma == theorems["hoeffding-lemma"]
    assert isinstance(theorems.markov.statement, sympy.Basic)
    assert not hasattr(theorems, "fermat")


def test_an_unmet_hypothesis_is_named():
    with pytest.raises(StepError, match="markov needs X ≥ 0, which is false") as error:
        derive.given(MOMENTS).apply("markov", a="t")
    assert "X" in error.value.counterexample.values


def test_a_wrong_step_shows_a_counterexample():
    with pytest.raises(StepError, match="is false if"):
        chebyshev().at_most(r"\sigma^2 / t")


def test_a_parameter_cannot_be_random():
    with pytest.raises(derive.InputError, match="is random"):
        derive.given(MOMENTS).apply("chernoff", lambda_="X^2")


def test_a_choice_must_meet_the_constraints():
    chain = derive.given(MOMENTS, r"\lambda > 0").start(r"0").at_most(r"\lambda t")
    with pytest.raises(StepError, match="the choice"):
        chain.optimise("lambda", at=-1)


def test_a_fact_does_not_leave_its_hypotheses():
    given = derive.given(MOMENTS)
    with pytest.raises(derive.InputError, match="not given here"):
        given.have("t > 1", by=given.let("t > 2").have("t > 1"))


def test_sympy_is_taken_and_a_float_is_its_decimal():
    a = sympy.Symbol("a")
    assert str(derive.given(a > 0).start(0.1 * a).equals(a / 10).last) == "a/10"


def test_a_theorem_about_events_takes_events():
    given = derive.given(r"Let $X_1, \dots, X_n$ be random variables.")
    fact = given.apply(theorems.union_bound, A=r"X_i \ge 1")
    assert str(fact.last) == "Σᵢ₌₁ⁿ P(Xᵢ ≥ 1)"
    assert check_text(derive.export(fact, "markdown"), strict=True).proved


def test_a_notebook_shows_the_chain_with_its_reasons():
    assert r"\text{(Markov's inequality)}" in chebyshev()._repr_latex_()


def test_a_size_and_a_theorem_export_too():
    size = derive.size("hoeffding", epsilon=0.05, delta=0.01)
    assert derive.export(size, "fragment").startswith(r"\begin{theorem}")
    assert "<math" in derive.export(size, "html")
    assert "*Proof.*" in derive.export(theorems.markov, "markdown")


def test_what_is_no_term_and_no_result_is_refused():
    with pytest.raises(derive.InputError, match="NoneType"):
        derive.given(MOMENTS).apply("markov", a=None)
    with pytest.raises(derive.InputError, match="can be exported"):
        derive.export(3)


def test_contradictory_hypotheses_are_refused():
    with pytest.raises(derive.InputError, match="contradict"):
        derive.given("t > 1", "t < 0")


SAMPLE = r"Let $Y_1, \dots, Y_m$ be i.i.d. with mean $\theta$ and values in $[0, 3]$. Let $s > 0$."


@pytest.mark.parametrize(
    "values", [{}, {"X": "Y"}, {"X": "Y_j", "n": "m"}, {"X": "Y_i", "mu": "theta", "b": 3}]
)
def test_symbols_with_no_value_are_read_off_the_hypotheses(values):
    fact = derive.given(SAMPLE).apply("hoeffding-mean", epsilon="s", **values).simplify()
    assert str(fact.last) == "2·exp(−2m·s²/9)"


def test_a_variance_gives_its_root():
    given = derive.given("Let $Y$ have mean $1$ and variance $v$. Let $t > 0$.")
    assert str(given.apply("chebyshev")) == "P(|Y − 1| ≥ t) ≤ v/t²"


def test_a_symbol_that_nothing_fixes_is_asked_for():
    with pytest.raises(StepError, match="give a value for epsilon") as error:
        derive.given(SAMPLE).apply("hoeffding-mean")
    assert error.value.counterexample is None


def test_a_sentence_that_was_not_understood_bars_a_counterexample():
    with pytest.raises(StepError, match=r"Not understood: .*nice") as error:
        derive.given("Let $X$ be a nice variable with the usual properties.").have("E[X] > 0")
    assert error.value.counterexample is None


def test_what_sympys_symbols_assume_is_a_hypothesis():
    p = sympy.Symbol("p", positive=True)
    assert repr(derive.given().have(p + 1 / p >= 2).given) == "p > 0"
    assert str(derive.given().start(p).less_than(2 * p)) == "p < 2p"
    assert derive.check(formula=p + 1 / p >= 2, jobs=0).proved


def test_sympys_own_operations_see_the_symbols_of_a_result():
    sigma, t = sympy.symbols("sigma t")
    bound = chebyshev().last
    assert bound.subs({sigma: 1, t: 2}) == sympy.Rational(1, 4)
    assert sympy.diff(bound, t) == -2 * sigma**2 / t**3
    assert sympy.simplify(bound) == sigma**2 / t**2


def test_a_reason_stays_text():
    fact = chebyshev().because(r"5% of $x$ & \input{y}")
    assert "(5 of x input y)" in derive.export(fact, "latex")


def test_a_reason_names_what_the_link_uses():
    first, _, last = chebyshev().links
    assert (first.reason, last.reason) == ("the same event", "from the hypotheses")
    reasons = [link.reason for link in hoeffding().links]
    assert reasons[1:4] == ["independence", "Hoeffding's lemma", "the terms are equal"]


def test_a_chain_goes_on_only_with_a_fact():
    with pytest.raises(derive.InputError, match="takes a fact"):
        chebyshev().then(theorems.markov)
