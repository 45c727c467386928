"""Names, definitions, what is inferred of undeclared symbols, and opaque terms."""

import pytest

from derive import terms as t
from derive.reader.formulas import (
    Declarations,
    FormulaError,
    integer_range,
    read_definition,
    read_formula,
    read_function,
    read_hypothesis,
    read_law,
    read_membership,
    read_names,
    subjects,
)
from derive.reader.scanner import tokenize
from derive.terms import OMEGA, Sym


def define(table, latex):
    defining = read_definition(tokenize(latex), table)
    table.add(defining.declaration)
    return defining


def signatures(latex, table=None):
    parsed = read_hypothesis(tokenize(latex), table or Declarations())
    return {entry.key: entry.symbol.signature for entry in parsed.inferred}


@pytest.mark.parametrize(
    ("latex", "names"),
    [
        (r"a, \mu_1, L_S, h^\star", [("a", None), (r"\mu_1", None), ("L_S", None), ("h^*", None)]),
        (r"U_1, \dots, U_m, c", [("U_", "m"), ("c", None)]),
        (r"u_1, u_2, \ldots u_m, w_1, ..., w_k", [("u_", "m"), ("w_", "k")]),
        (r"U_1, U_2, \dots", [("U_", "∞")]),
        (r"(U_n)_{n \ge 1}", [("U_", "∞")]),
        (r"\{U_i\}_{i=1}^m", [("U_", "m")]),
        (r"\{U_t : t \in [m]\}", [("U_", "m")]),
        (r"U_i", [("U_", None)]),
    ],
)
def test_lists_of_names(table, latex, names):
    read = read_names(tokenize(latex), table)
    assert [(name.key, None if name.high is None else str(name.high)) for name in read] == names


@pytest.mark.parametrize("latex", ["a + b", "X_1", "2", "a^2", r"U_1, U_3, \dots, U_n", "f(x, x)"])
def test_what_is_not_a_name(table, latex):
    with pytest.raises(FormulaError):
        read_names(tokenize(latex), table)


def test_a_family_of_functions_on_a_class(table):
    (name,) = read_names(tokenize(r"Z_1(h), \dots, Z_n(h)"), table)
    entry = table.declare(name, random=True)
    assert entry.symbol.signature == "real>real>outcome>real"
    assert read_formula("Z_2(h)", table) == entry.symbol(2, Sym("h"), OMEGA)


@pytest.mark.parametrize(
    ("latex", "found"),
    [
        (r"u, w \in [0, 1]", [("u", None, False), ("w", None, False)]),
        ("0 < u < w < 1", [("u", None, False), ("w", None, False)]),
        (r"U \sim N(0, 1)", [("U", None, True)]),
        (r"j = 1, \dots, n", [("j", "integer", False)]),
        (r"j \in \mathbb{N}", [("j", "integer", False)]),
        (r"u \in \mathcal{H}", [("u", "element", False)]),
        (r"u \in \mathbb{R}^d", [("u", "unsupported", False)]),
        (r"u = \arg\min_{h \in \mathcal{H}} \hat{R}(h)", [("u", "element", True)]),
        (r"E[X^2] < \infty", []),
    ],
)
def test_subjects_of_a_hypothesis(table, latex, found):
    assert [(n.key, n.kind, n.random) for n in subjects(tokenize(latex), table)] == found


def test_parts_of_a_hypothesis_in_words(table):
    x, h = Sym("x"), Sym("h")
    assert read_membership(x, tokenize(r"[0, \infty)"), table).term == (x >= 0)
    assert read_law(tokenize(r"\{1, 2, 3\}"), table, True).term == t.DiscreteUniformLaw(
        t.ONE, t.Num(3)
    )
    assert read_function(tokenize(r"\hat R"), table).term(h) == read_formula(r"\hat{R}(h)", table)
    assert integer_range(x, (x > 0) & (x <= Sym("n"))) == (t.ONE, Sym("n"), [])


def test_iid_over_the_sign_adds_independence(table):
    family = read_formula(r"X_1, \dots, X_n \overset{iid}{\sim} N(0, 1)", table)
    pair = read_formula(r"X, Y \stackrel{\text{i.i.d.}}{\sim} N(0, 1)", table)
    assert isinstance(t.conjuncts(family)[-1], t.IndependentFamily)
    assert t.conjuncts(pair)[-1] == read_formula(r"X \perp Y", table)


@pytest.mark.parametrize(
    ("latex", "kind"),
    [
        (r"\operatorname{Var}(X) < \infty", t.And),
        (r"\sum_n P(G_n) < \infty", t.Summable),
        (r"\sum_n P(G_n) = \infty", t.TendsToInfinity),
        (r"\int_0^1 f(x) dx < \infty", t.HasIntegral),
        (r"E[X^2] = \infty", t.Not),
        (r"\sup_x f(x) < \infty", t.Exists),
    ],
)
def test_infinity_is_a_predicate(table, latex, kind):
    assert isinstance(read_formula(latex, table), kind)


def test_definitions_are_written_out(table):
    define(table, r"S_n = X_1 + \dots + X_n")
    define(table, r"\phi(x, y) = x - 2y")
    assert define(table, r"C := \{S_m > \phi(y, x)\}").explicit
    define(table, "J = [0, 1]")
    assert read_formula("P(C)", table) == read_formula(r"P(\sum_{i=1}^m X_i > y - 2x)", table)
    assert read_formula(r"x \in J", table) == read_formula(r"0 \le x \le 1", table)


@pytest.mark.parametrize(
    "latex", ["u = u + 1", "E(U) = 0", "E_X[X] = 0", "u + 1 = 2", r"u \le 1", "u_{n+1} = 1"]
)
def test_what_is_not_a_definition(table, latex):
    with pytest.raises(FormulaError):
        read_definition(tokenize(latex), table)


def test_a_bound_variable_captures_no_definition_except_under_a_limit(table, links):
    define(table, "u = 1/n")
    (link,) = links(r"\sum_{n=1}^3 u = 3u")
    assert table.expand(link.claim) == read_formula(r"\sum_{i=1}^3 1/n = 3 (1/n)", table)
    assert len(link.readings) == 1
    assert read_formula(r"\lim_{n \to \infty} u", table) == read_formula(
        r"\lim_{i \to \infty} 1/i", table
    )


def test_names_declared_one_by_one_are_members_of_their_family(table):
    table.declare(*read_names(tokenize("u_1"), table))
    assert Sym("u_1") not in read_formula(r"\sum_{j=1}^n u_j", table).symbols
    assert Sym("u_1") in read_formula(r"\sum_{j=1}^n u_j \ge u_1", table).right.symbols
    table.declare(*read_names(tokenize("u_2"), table))
    assert Sym("u_1") in read_formula(r"\sum_{j=1}^n u_j", table).symbols


def test_elements_of_a_class_are_not_their_codes(table):
    code = Sym("h")
    assert read_formula("R(h)", table).args == (code,)
    assert read_formula(r"\hat{h} = h", table).event(OMEGA).right == code
    assert read_formula("h + 1", table).left != code
    assert read_formula("f(h)", table).args != (code,)


RANDOM, REAL = "outcome>real", "real"


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        ("P(R > t) < E[R]/t", {"R": RANDOM, "t": REAL}),
        ("E[C R] = C E[R]", {"C": REAL, "R": RANDOM}),
        ("E[R S] = E[R] E[S]", {"R": RANDOM, "S": RANDOM}),
        (r"P(|x - \mu| > \epsilon) < 1", {"x": RANDOM, r"\mu": REAL, r"\epsilon": REAL}),
        (r"E[\hat\theta] = \theta", {r"\hat{\theta}": RANDOM, r"\theta": REAL}),
        ("E[c] = c", {"c": REAL}),
        ("Var(c) = 0", {"c": REAL}),
        ("E[a^2] = E[a]^2", {"a": RANDOM}),
        ("h_S < 1", {"h_S": RANDOM}),
        (r"P(C \cap D) < 1", {"C": "outcome>bool", "D": "outcome>bool"}),
        (r"u_1 < \sum_{i=1}^2 u_i", {"u_": "real>real"}),
        ("u_1 < 2", {"u_1": REAL}),
        (r"\psi(1 + t) < q(1 - q)", {r"\psi": "real>real", "t": REAL, "q": REAL}),
        ("M(1 + t) < M(t)", {"M": "real>real", "t": REAL}),
    ],
)
def test_undeclared_symbols_are_inferred_from_their_use(latex, expected):
    assert signatures(latex) == expected


def test_a_definition_follows_a_symbol_that_turns_out_random(links):
    table = Declarations()
    table.add(*define(table, "T = R - 1").body.inferred)
    (link,) = links("E[T^2] = E[T]^2", table)
    assert Sym("R", RANDOM) in table.expand(link.claim).symbols


def test_the_mean_of_a_capital_is_not_taken_for_a_constant(table, links):
    table.declare(*read_names(tokenize("U"), table))
    (link,) = links("E[U^2] = E[U]^2")
    assert [symbol.signature for symbol in link.claim.symbols] == [RANDOM]
    assert link.doubts


def test_a_sum_without_limits_takes_them_from_another(links):
    (link,) = links(r"\sum_j u_j = \sum_{i=1}^n u_i", Declarations())
    assert link.claim.left == link.claim.right


@pytest.mark.parametrize(
    "term",
    [
        r"\|v - x\|_2",
        r"\langle v, x \rangle",
        r"v^\top x",
        r"E_\theta[x X]",
        r"E_X[x X Y]",
        r"E_{u \sim D}[x u]",
        r"P(\text{run $x$ fails})",
        r"P((X, x) \in S)",
        r"\sum_{u \subseteq S} x",
        r"\limsup_n x a_n",
        r"f^{-1}(x)",
        r"f(x^-)",
        r"P(C^{(x)} \cup A)",
        r"E^Q[x X]",
        r"X_{(x)}",
        r"\phi(x \mid y)",
    ],
)
def test_an_opaque_term_depends_on_its_variables_and_bars_refutation(table, links, term):
    (link,) = links(f"{term} = {term}")
    assert link.claim.left == link.claim.right
    assert Sym("x") in link.claim.symbols
    assert link.doubts
    assert Sym("x") not in read_formula(rf"\sup_{{x > 0}} {term}", table).symbols


def test_a_partial_expectation_stays_random(table):
    assert OMEGA in read_formula("E_X[X Y]", table).symbols
    assert OMEGA in read_formula(r"E_{u \sim D}[u Y]", table).symbols
    assert read_formula(r"E_{u \sim D}[u]", table) != read_formula(r"E_{u \sim Q}[u]", table)


@pytest.mark.parametrize(
    ("latex", "key"), [("f(a, b) = 1", "f"), ("E[A] = 1", "A"), ("r(t) = 1", "r")]
)
def test_a_letter_that_is_used_in_another_way_is_another_symbol(table, links, latex, key):
    (link,) = links(latex)
    assert key in {symbol.name for symbol in link.claim.symbols}
    assert table.get(key).symbol not in link.claim.symbols
    assert link.doubts


@pytest.mark.parametrize("latex", ["V(X) = E[X^2]", "u(z) := E[(z - E[z])^2]"])
def test_a_functional_of_a_random_variable_is_not_a_function_of_its_value(table, latex):
    with pytest.raises(FormulaError):
        read_definition(tokenize(latex), table)
    assert define(table, r"F(z) = P(X \le z)").declaration.arity == 1


def test_two_laws_for_one_sample_are_two_measures(links):
    (link,) = links(r"E_{S \sim D}[L_S] = E_{S \sim Q}[L_S]")
    assert link.claim.left != link.claim.right


def test_operators_keep_their_letters_where_those_are_also_declared(table):
    expected = read_formula("E[X] + P(X > 0)", table)
    table.declare(*read_names(tokenize("E"), table), "event")
    table.declare(*read_names(tokenize("P"), table), "unsupported")
    assert read_formula("E[X] + P(X > 0)", table) == expected


def test_an_integral_is_never_over_a_finite_class(table):
    integral = read_formula(r"\int_{\mathcal{H}} x dx", table)
    assert table.get(r"\mathcal{H}").enumerator not in integral.symbols


def test_a_set_as_a_subscript_is_a_label(table):
    assert read_formula(r"a_\mathcal{H}", table) == Sym(r"a_{\mathcal{H}}")


def test_an_index_without_a_range_is_not_known_to_be_positive(links):
    (link,) = links(r"\sum_k k u_k \ge \sum_k u_k", Declarations())
    smaller, larger = (side.function(Sym("k")) for side in link.claim.args)
    assert larger.right == smaller
    assert larger.left != Sym("k")


def test_a_part_of_a_class_is_ranged_over_by_its_codes(table):
    define(table, r"\mathcal{B} = \{h \in \mathcal{H} : R(h) > a\}")
    for written, explicit in [
        (r"\sum_{h \in \mathcal{B}} R(h)", r"\sum_{h \in \mathcal{H} : R(h) > a} R(h)"),
        (
            r"\forall h \in \mathcal{B} : R(h) < b",
            r"\forall h \in \mathcal{H} : R(h) > a \implies R(h) < b",
        ),
        (r"|\mathcal{B}|", r"\sum_{h \in \mathcal{H}} \mathbf{1}\{R(h) > a\}"),
        (r"\hat{h} \in \mathcal{B}", r"\hat{h} \in \mathcal{H} \land R(\hat{h}) > a"),
    ]:
        assert read_formula(written, table) == read_formula(explicit, table)
