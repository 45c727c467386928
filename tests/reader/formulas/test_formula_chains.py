"""Displays as statements and links."""

from fractions import Fraction

import pytest

from derive import terms as t
from derive.reader.formulas import close, read_formula, read_statement, split_display
from derive.reader.scanner import tokenize


def statements(latex):
    return split_display(tokenize(latex))


@pytest.mark.parametrize(
    ("display", "claims"),
    [
        (r"a = b \le c", ["a = b", r"b \le c"]),
        (r"a &= b \\ &\le c \,.", ["a = b", r"b \le c"]),
        (r"a & = & b \\ & < & c,", ["a = b", "b < c"]),
        (r"a = b = \\ = c", ["a = b", "b = c"]),
        (r"a &= b + \\ &\quad + c", ["a = b + c"]),
        (r"a &= b \\ &\quad - c \\ &= x", ["a = b - c", "b - c = x"]),
        (r"a &= \left( b + c \right. \\ &\left. + x \right) y", ["a = (b + c + x) y"]),
        (r"a + b \\ &= c", ["a + b = c"]),
        (r"a &\le b \\ -b &\le -a", [r"a \le b", r"-b \le -a"]),
        (r"a = b, \qquad c = x", ["a = b", "c = x"]),
        (r"a = b \quad \text{and} \quad c = x", ["a = b", "c = x"]),
        (r"a &= b & c &= x", ["a = b", "c = x"]),
        (r"a &= b && \text{(as $x > 0$)} \\ &= c && (\text{by } x = 1)", ["a = b", "b = c"]),
        (r"a &= b \quad \text{(for each } x > 0) \\ &= c", ["a = b", "b = c"]),
        (r"a &= b \\ \intertext{and so} &= c", ["a = b", "b = c"]),
        (r"a \overset{(i)}{\le} b \stackrel{\text{Jensen}}{=} c", [r"a \le b", "b = c"]),
        (r"\underbrace{a + b}_{\le 1} c = \boxed{x}", ["(a + b) c = x"]),
        (r"a \le b \qquad (1)", [r"a \le b"]),
        (r"a \le b \implies c \le x", [r"a \le b \implies c \le x"]),
        (r"a < b \iff b > a \iff c < x", [r"a < b \iff b > a", r"b > a \iff c < x"]),
        (
            r"0 < x < 1 \Rightarrow x^3 < x^2 \le 1",
            [r"0 < x < 1 \implies x^3 < x^2", r"0 < x < 1 \implies x^2 \le 1"],
        ),
        (r"|x| < a \implies -a < x < a", [r"|x| < a \implies (-a < x < a)"]),
        (r"\implies a = b = c", ["a = b", "b = c"]),
        (r"x > 0 \text{ or } x < 1", [r"x > 0 \lor x < 1"]),
        (r"\exists x > 0 : x^2 = a", [r"\exists x > 0 : x^2 = a"]),
        (r"a, b \ge 0", [r"a \ge 0 \land b \ge 0"]),
        (r"x = 0,05", ["x = 0.05"]),
        (r"P(A) \le 1/n \to 0", [r"P(A) \le 1/n", r"1/n \xrightarrow{n \to \infty} 0"]),
        (r"f(x) \to 0 \quad (x \to \infty)", [r"f(x) \xrightarrow{x \to \infty} 0"]),
        (r"W_n \to X \quad \text{in probability}", [r"W_n \xrightarrow{P} X"]),
        (r"\{X > 1\} \subset \{X > 0\} = A", [r"X > 1 \implies X > 0", r"X > 0 \iff A"]),
        (r"f : [0, 1] \to \mathbb{R}", []),
        (r"a_1 < a_2 < \dots < a_n < 1", ["a_1 < a_2", r"a_2 < \dots < a_n", "a_n < 1"]),
        (r"a + b", []),
    ],
)
def test_links(table, links, display, claims):
    assert [close(link.claim) for link in links(display)] == [
        read_formula(c, table) for c in claims
    ]


def test_a_link_knows_its_sign_and_its_text(links):
    display = r"a + b &= c \\ &\le x^{2}"
    first, second = links(display)
    assert (first.offset, first.position) == (display.index("="), 1)
    assert (second.offset, second.position) == (display.index(r"\le"), 2)
    assert display[second.start : second.last + 1] == r"c \\ &\le x^{2}"


@pytest.mark.parametrize("term", [r"\foo", "b)", "O(1)", "|b"])
def test_an_unreadable_term_spoils_only_its_own_links(links, term):
    read = links(rf"a = c = {term} = x = y")
    assert [link.claim is None for link in read] == [False, True, True, False]
    assert read[1].error.offset == read[2].error.offset >= 8


def test_an_unclosed_bracket_hides_no_step_and_invents_none(links):
    (link,) = links(r"P(X \ge a \le b")
    assert "never closed" in link.error.reason
    assert [link.claim is None for link in links(r"a = P(X \ge b \\ = c \\ = x")] == [
        True,
        True,
        False,
    ]


def test_so_far_relates_the_first_term_to_the_last(table, links):
    so_far = [link.so_far for link in links(r"a = b \ge c > x \le y")]
    assert so_far[:3] == [read_formula(f, table) for f in ("a = b", r"a \ge c", "a > x")]
    assert so_far[3] is None


def test_a_chain_goes_on_from_an_earlier_formula(table):
    (first,), (second,) = statements("a = b"), statements(r"\le c")
    assert second.continues
    assert read_statement(second, table, first).links[0].claim == read_formula(r"b \le c", table)
    assert "left side" in read_statement(second, table).links[0].error.reason


@pytest.mark.parametrize(
    ("display", "lead"),
    [
        (r"f(x) \le a, \quad x > 0", ""),
        (r"f(x) \le a \quad \text{for all } x > 0", "for all"),
        (r"f(x) \le a \text{ if $x > 0$}", "if"),
        (r"f(x) \le a \qquad \forall x > 0", "for all"),
        (r"f(x) \le a \qquad (x > 0)", "where"),
        (r"\forall x > 0: \; f(x) \le a", "for all"),
        (r"\forall x > 0, \quad f(x) \le a", "for all"),
    ],
)
def test_conditions_are_set_apart(display, lead):
    (condition,) = [statement for statement in statements(display) if statement.is_condition]
    assert "".join(token.text for token in condition.tokens) == "x > 0"
    assert (condition.lead, condition.qualifies_next) == (lead, display.startswith(r"\forall"))


def test_reasons_become_hints(links):
    first, second = links(r"a &\overset{\text{Jensen}}{\le} b \\ &\le c && \text{(by Markov)}")
    assert (first.hints, second.hints) == (("Jensen",), ("(by Markov)",))


def test_each_row_of_a_ladder_is_a_chain_of_its_own(links):
    assert [link.position for link in links(r"n &\ge a + b \\ n &\ge c \\ m &\ge c")] == [1, 1, 1]


@pytest.mark.parametrize(
    ("rounded", "low", "high"),
    [
        ("3.14", "3.135", "3.145"),
        ("3.140", "3.1395", "3.1405"),
        ("-0{,}5", "-0.55", "-0.45"),
        ("3500", "3450", "3550"),
        (r"1.3 \times 10^{-2}", "0.0125", "0.0135"),
        ("1.3e-2", "0.0125", "0.0135"),
        (r"5.2\%", "0.0515", "0.0525"),
    ],
)
def test_approximation_is_rounding(links, rounded, low, high):
    (link,) = links(rf"\pi \approx {rounded}")
    assert link.claim == (t.Num(Fraction(low)) <= t.PI) & (t.Num(Fraction(high)) >= t.PI)
    assert isinstance(link.written, t.Approx)


def test_each_decimal_rounds_its_own_part(table, links):
    (link,) = links(r"\frac{\sqrt{2}}{n} \approx \frac{1.41}{n}")
    assert link.claim == read_formula(r"1.405 \le \sqrt{2} \le 1.415", table)


@pytest.mark.parametrize(
    "display", [r"e^x \approx 1 + x", r"\pi \approx \frac{22}{7}", r"x \approx 0"]
)
def test_any_other_approximation_has_no_meaning(links, display):
    assert isinstance(links(display)[0].claim, t.Approx)


def test_digits_before_dots_may_be_cut_or_rounded(table, links):
    assert links(r"\pi = 3.141\dots")[0].claim == read_formula(r"3.140 < \pi < 3.142", table)


@pytest.mark.parametrize(
    ("written", "other"),
    [
        (r"a/2 \cdot 10^6", r"\frac{a}{2 \cdot 10^6}"),
        (r"1/2n", r"\frac{1}{2} n"),
        (r"E(X - a)^2", r"(E[X - a])^2"),
        (r"E[X - a]^2", r"E[(X - a)^2]"),
        (r"\ln 2n", r"\ln(2) n"),
        (r"\ln n / m", r"\ln(n/m)"),
        (r"\ln(1 + x)^2", r"\ln((1 + x)^2)"),
        (r"\log x", r"\log_2 x"),
        (r"\prod_i a_i \cdot c", r"(\prod_i a_i) c"),
        (r"3{,}689", "3.689"),
    ],
)
def test_another_reading_is_offered(table, links, written, other):
    (link,) = links(f"y = {written}")
    assert [reading.claim for reading in link.readings] == [read_formula(f"y = {other}", table)]


@pytest.mark.parametrize(
    "written", ["E[X]^2", "E(X)^2", "e^{-x^2/2t}", r"\lambda(b - a)", r"\ln x"]
)
def test_a_settled_convention_has_one_reading(links, written):
    assert links(f"y = {written}")[0].readings == ()


def test_conventions_are_reported(links):
    assert links(r"\log 1000 = 3")[0].conventions == ("log is natural",)
    assert links(r"\log 1000 = 3")[0].readings == ()


def test_a_second_range_is_a_condition_too():
    found = statements(r"f(x) \le a \text{ for all } x > 0 \text{ and } a > 1")
    assert [statement.is_condition for statement in found] == [False, True, True]
