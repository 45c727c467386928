"""Habits of lecture notes: remarks inside chains, other measures, and sums that stay sums."""

import pytest

from derive import terms as t
from derive.reader.document import read_text
from derive.reader.formulas import Declarations, close, read_formula


def parts(term, kind):
    return [part for part in term.walk() if isinstance(part, kind)]


@pytest.mark.parametrize(
    "display",
    [
        r"a &= b \\ &\le \left\{ \text{by convexity} \right\} \le c",
        r"a = [\text{symmetry}] = b \le c",
        r"a = /\text{expand}/ = b \le c",
        r"a = [u = x^2] = b \le c",
        r"a &= b \quad [E[Y] = 0] \\ &\le c",
        r"a &= b \quad (a) \\ &\le c \quad (\dagger)",
        r"a &= b \quad \leftarrow \text{linearity} \\ &\le c \quad \ldots (4)",
        r"a &= b && \triangleright \text{expand} \\ &\le c",
        r"a &= b ~~~~ (Jensen) \\ &\le c \ \ by \ convexity",
        r"a &= b \\ &\vdots \\ &\le c",
        r"(1) \quad a = b, \\ \text{(ii)}\ b \le c",
        r"a = b \le c (c > 0)",
        r"\forall c > 0 \; a = b \le c",
        r"即 a &= b (由对称性) \\ &\le c \quad 凸性",
        r"a &= b && \text{Jensen with } x = 2 \\ &\le c",
        r"a = \dots = b \le \cdots \le c",
        r"a =_{\text{def}} b \le^{\text{Jensen}} c",
        r"\begin{aligned}[] a &= b \\ &\le c \end{aligned}",
        r"\begin{matrix} a & = & b \\ & \le & c \end{matrix}",
    ],
)
def test_remarks_are_no_terms_of_a_chain(table, links, display):
    claims = [link.claim for link in links(display)]
    assert claims == [read_formula(claim, table) for claim in ("a = b", r"b \le c")]


def test_a_row_goes_on_from_the_chain_and_not_from_the_reason_beside_it(table, links):
    claims = [link.claim for link in links(r"a &= b && 1 + x \le e^x \\ &\le c")]
    assert claims == [read_formula(x, table) for x in ("a = b", r"b \le c", r"1 + x \le e^x")]


def test_an_arrow_between_relations_says_hence_unless_it_can_be_a_limit(table, links):
    (link,) = links(r"2a \le b \rightarrow a \le b/2")
    assert link.claim == read_formula(r"2a \le b \implies a \le b/2", table)
    assert isinstance(links(r"a_n \le 1/n \to 0 < a")[1].claim, t.Tends)


@pytest.mark.parametrize(
    "latex",
    [
        r"\sum_x P(X = x)^2",
        r"\sum_x x / P(X = x)",
        r"\sum_x P(X = x) \log P(X = x)",
        r"\sum_x \sum_y x P(X = x) P(Y = y) + \sum_y y",
        r"\sum_x x Y P(X = x)",
        r"\sum_x x P(X = x) + \sum_x x",
        r"\sum_{k=1}^n k P(X = k)",
        r"\sum_{k \ge 1} k P(X = k)",
        r"\sum_{i=1}^k x_i P(X = x_i)",
        r"\sum_{x \in T} x P(X = x)",
        r"\sum_x x \, u(x)",
    ],
)
def test_other_sums_are_not_taken_for_expectations(table, latex):
    assert not parts(read_formula(latex, table), t.Expect)


@pytest.mark.parametrize(
    ("given", "total"),
    [
        (r"Let $X \sim N(1, 1)$.", r"\sum_x x P(X = x)"),
        (r"Let $Y \sim U(0, 1)$, and let $X = 2Y$.", r"\sum_x x P(X = x)"),
        (r"Let $X \sim N(1, 1)$.", r"\sum_\omega X(\omega) P(\omega)"),
        (r"Assume $P(X = x_i) = 2 p_i$ for all $i$.", r"\sum_i x_i p_i"),
        (r"Assume $p(1) = 2$.", r"\sum_x x p(x)"),
        (r"Let $X \sim \mathrm{Poisson}(1)$.", r"\sum_{i=1}^n x_i P(X = x_i)"),
        (r"Let $x_1, x_2, \dots$ be real numbers.", r"\sum_i x_i P(X = x_i)"),
        (r"Assume $F(1) = 2$.", r"\int x \, dF(x)"),
    ],
)
def test_hypotheses_rule_out_the_usual_meaning_of_a_sum(given, total):
    (step,) = read_text(f"{given} Then $$E[X] = {total}.$$").steps
    assert not parts(step.claim.right, t.Expect)


def test_a_mass_function_that_is_only_guessed_leaves_a_doubt(links):
    (link,) = links(r"E[X] = \sum_x x p(x)", Declarations())
    assert link.claim.left == link.claim.right
    assert link.doubts


def test_the_mass_is_p_where_a_sum_has_both_f_and_p(links):
    (link,) = links(r"E[f(X)] = \sum_x f(x) p(x)", Declarations())
    assert link.claim.left == link.claim.right


def test_sums_over_pairs_share_their_range(links):
    (link,) = links(
        r"\sum_{(x, y) \in T} 2 g(x, y) = 2 \sum_{(x, y) \in T} g(x, y)", Declarations()
    )
    left, right = (parts(side, t.Sum) for side in link.claim.args)
    assert [total.high for total in left] == [total.high for total in right]
    assert len(left) == 2


def test_each_measure_has_variables_of_its_own(table, links):
    (link,) = links(r"E_P[X] + E_Q[X] = E_P[X] + E[X]")
    (first, second), (third, plain) = (side.args for side in link.claim.args)
    assert first == third
    assert len({first, second, plain}) == 3
    assert all(isinstance(mean, t.Expect) for mean in (first, second))
    assert link.doubts


def test_a_plain_mean_does_not_change_with_the_measure_around_it():
    (step,) = read_text(r"Let $c = E[X]$. Then $$E_Q[X - c] = 0.$$").steps
    assert not parts(step.claim, t.Expect)


def test_the_true_risk_is_not_random(links):
    for sample, law in (("L_S", r"L_{\mathcal{D}}"), (r"\hat{R}", "R"), ("E_{in}", "E_{out}")):
        (link,) = links(rf"P(|{sample}(h) - {law}(h)| > t) \le c", Declarations())
        random = [symbol for symbol in link.claim.symbols if t.OUTCOME in symbol.domain]
        assert len(random) == 1
        assert random[0].name[:3] == sample[:3]


def test_moments_with_a_subscript_are_those_of_the_subscript(table, links):
    (link,) = links(r"\sigma_X^2 = E[X^2] - \mu_X^2")
    assert link.claim == read_formula(r"\operatorname{Var}(X) = E[X^2] - (E X)^2", table)
    assert link.doubts


def test_bold_variables_are_numbers_only_where_they_are_compared(links):
    (link,) = links(r"P(\mathbf{X} \ge t) \le E[\mathbf{X}]/t", Declarations())
    assert isinstance(close(link.claim), t.Le)
    (link,) = links(r"E[\mathbf{X} \mathbf{Y}] = E[\mathbf{Y} \mathbf{X}]", Declarations())
    assert link.claim is None


@pytest.mark.parametrize(
    "latex", [r"\Phi^{-1}(1 - a)", r"\hat{\text{err}}(a)", "u^{(k)} + u^{(k+1)}"]
)
def test_marked_names_are_no_products_or_powers(table, latex):
    assert not parts(read_formula(latex, table), t.Mul | t.Pow)


@pytest.mark.parametrize(
    "display",
    [
        r"a = \sum_{k=1}^12 k",
        r"a = \left( \begin{array}{c} x \\ y \end{array} \right)",
        r"X = \begin{cases} 1 & \text{w.p. } p \\ \vdots \\ 6 & \text{w.p. } q \end{cases}",
        r"a = n!!",
    ],
)
def test_what_would_be_misread_is_unread(links, display):
    (link,) = links(display)
    assert link.claim is None


def test_a_derivative_of_a_defined_function_is_a_claim():
    document = read_text(r"Let $g(s) = s^3$. Then $$g'(s) = 2s^2,$$ and $$g^{(2)}(s) = 6s.$$")
    assert [type(step.claim.left) for step in document.steps] == [t.Derivative] * 2


def test_a_capital_index_that_the_body_uses_defines_a_family():
    text = r"Let $C_N = \sum_{k=1}^N k$. Then $$C_{N+1} \ge C_N.$$"
    (step,) = read_text(text).steps
    assert all(isinstance(side, t.Sum) for side in step.claim.args)


def test_square_brackets_define_an_event_for_the_usual_letters():
    (step,) = read_text(r"Let $B = [X > 2]$. Then $$P(B) \le 1.$$").steps
    assert step.claim == read_formula(r"P(X > 2) \le 1", Declarations())


def test_the_variance_of_a_member_defines_no_function():
    (_, step) = read_text(r"We have $$D[X_n] = c.$$ So $$D[X_1 + X_2] = 2c.$$").steps
    assert isinstance(step.claim.left, t.Variance)


@pytest.mark.parametrize(
    "text", [r"$2a =$ $a$ $+ a$ $\le$ $b$", "$2a$\n\n$= a + a$ (clearly)\n\n$\\le b$"]
)
def test_a_chain_that_is_typed_in_pieces(text):
    claims = [step.claim for step in read_text(text).steps]
    assert claims == [read_formula("2a = a + a"), read_formula(r"a + a \le b")]


def test_a_bar_is_escaped_in_a_table():
    (step,) = read_text(r"| rule | $P(\|X\| > 1) \le 1$ |").steps
    assert step.claim == read_formula(r"P(|X| > 1) \le 1", Declarations())


@pytest.mark.parametrize("name", ["M", "G"])
def test_a_declared_name_varies_with_a_bound_letter_in_its_subscript(name):
    text = (
        rf"Let ${name}_{{X_i}}(t)$ be a function. Then $$\prod_{{i=1}}^n {name}_{{X_i}}(t) \ge 0.$$"
    )
    (step,) = read_text(text).steps
    (product,) = parts(step.claim, t.Product)
    assert product.function.body.loose


def test_convergence_inside_braces_is_an_event(links):
    (link,) = links(r"\{\omega : W_n(\omega) \to X(\omega)\} \subseteq A")
    assert isinstance(link.claim.left, t.Tends)


def test_a_count_may_share_its_letter_with_a_function():
    (step,) = read_text(r"Let $m(x) = 2x$. Then $$2^m \ge 0.$$").steps
    assert step.claim is not None
    assert step.doubts


def test_a_parameter_after_a_semicolon_is_no_event(links):
    (link,) = links(r"P(X > a; \theta) \le 1")
    assert not parts(link.claim, t.And)
    assert link.doubts


def test_a_stop_may_part_thousands_where_the_comma_is_decimal(links):
    (link,) = links(r"2 \cdot 5.000 \ge 1", Declarations(decimal_comma=True))
    assert [t.rational(claim.right) for claim in (link.claim, link.readings[0].claim)] == [
        10000,
        10,
    ]


@pytest.mark.parametrize(
    ("given", "claim"),
    [(r"z \in \mathbb{C}", "|z|^2 = z^2"), (r"z \in [0, \infty]", "z - 1 < z")],
)
def test_values_that_are_not_real_are_not_read_as_reals(given, claim):
    (step,) = read_text(f"Let ${given}$. Then $${claim}.$$").steps
    assert step.claim is None


def test_the_square_of_a_vector_is_a_number_only_on_another_reading():
    (step,) = read_text(r"Let $z$ be a vector. Then $$z^2 \ge 0.$$").steps
    assert not parts(step.claim, t.Pow)
    assert parts(step.readings[0].claim, t.Pow)


def test_a_mixed_number_has_two_readings_and_neither_is_assumed(links):
    (link,) = links(r"4\frac{1}{2} = 2")
    assert t.rational(link.claim.left) is None
    assert {t.rational(reading.claim.left) for reading in link.readings} == {2, 4.5}


@pytest.mark.parametrize("latex", ["U^T = U", r"\cos x + i \sin x = 1", "Tr(U) = 1"])
def test_what_may_be_a_matrix_or_complex_leaves_a_doubt(links, latex):
    (link,) = links(latex)
    assert link.doubts


@pytest.mark.parametrize("given", ["p = p(n)", "p := p(n, k)"])
def test_a_parameter_that_is_written_as_a_function_depends_on_its_argument(given):
    (step,) = read_text(rf"Let ${given}$. Then $$\lim_{{n \to \infty}} p/n = 0.$$").steps
    assert [caveat.text for caveat in step.caveats] == ["p does not vary with n"]


@pytest.mark.parametrize("sign", [r"\overset{d}{=}", r"\stackrel{\mathcal{L}}{=}", "=_d"])
def test_equality_in_law_defines_nothing(sign):
    document = read_text(f"Let $X {sign} Y$. Then $$U {sign} X.$$")
    (step,) = document.steps
    assert not document.definitions
    assert isinstance(step.claim, t.SameLaw)
    assert isinstance(step.assumptions[0].formula, t.SameLaw)


@pytest.mark.parametrize("latex", ["[2.5]", r"\{x\}"])
def test_brackets_around_one_number_may_take_a_part_of_it(links, latex):
    (link,) = links(f"{latex} = 2.5")
    assert link.doubts
    assert [bool(parts(reading.claim, t.Floor)) for reading in link.readings] == [True, False]
