"""The three commands, with good input and bad."""

import json
from fractions import Fraction

import pytest

from derive.cli.main import main
from derive.sizing.values import decimal, read_number

HOEFFDING = r"2e^{-2n\epsilon^2} \le \delta"


@pytest.fixture
def run(capsys):
    def command(*words):
        with pytest.raises(SystemExit) as stop:
            main(list(words))
        return stop.value.code, *capsys.readouterr()

    return command


@pytest.mark.parametrize("text", ["0.05", "0,05", "0{,}05", "5%", ".05", "1/20", "5e-2", "5*10^-2"])
def test_ways_to_write_a_twentieth(text):
    assert read_number(text, "delta") == Fraction(1, 20)


def test_large_values():
    assert read_number("2^1000", "H") == 2**1000
    assert read_number("1,000,000", "n") == read_number("10^{6}", "n") == 10**6


def test_decimals_round_one_way():
    assert [decimal(Fraction(2, 3), 3, up) for up in (True, False)] == ["0.667", "0.666"]
    assert decimal(Fraction(9999, 10**12), 2) == "1e-8"
    assert decimal(Fraction(12345), 2) == "13000"


def test_json(run):
    status, out, _ = run("size", HOEFFDING, "epsilon=0.05", "delta=1%", "--format", "json")
    answer = json.loads(out)
    assert status == 0
    assert (answer["unknown"], answer["value"]) == ("n", "1060")
    assert answer["formula"] == "log(2/delta)/(2*epsilon**2)"
    assert answer["latex"].startswith(r"n \ge \frac{")


def test_missing_values_leave_the_formula(run):
    status, out, _ = run("size", HOEFFDING, "epsilon=0.05")
    assert status == 0
    assert "n ≥ ln(2/δ)/(2ε²)" in out
    assert "give delta" in out


def test_a_given_count_is_judged(run):
    _, out, _ = run("size", HOEFFDING, "epsilon=0.02", "delta=0.05", "n=4600")
    assert "n = 4612" in out
    assert "n = 4600 the bound fails" in out


def test_a_confidence_given_as_the_risk_is_pointed_out(run):
    assert "give delta=0.05" in run("size", HOEFFDING, "epsilon=0.05", "delta=95%")[1]


def test_the_event_may_be_written_too(run):
    bound = r"\Pr(|\bar X - \mu| \le \epsilon) \le 2e^{-2n\epsilon^2}"
    assert "n = 1060" in run("size", bound, "epsilon=0.05", "delta=0.01")[1]


def test_no_such_size_has_its_own_status(run):
    status, out, _ = run("size", r"\frac{1}{n} + 0.1 \le \delta", "delta=0.05")
    assert status == 1
    assert "no such n" in out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["size", HOEFFDING, "delta=1"], "must be below 1"),
        (["size", HOEFFDING, "epsilon=-0.1"], "epsilon must be positive"),
        (["size", HOEFFDING, "epsilon=abc"], "epsilon=abc is not a number"),
        (["size", HOEFFDING, "epsilon=1/0"], "divides by zero"),
        (["size", HOEFFDING, "epsilon=10^999999999"], "past the limit"),
        (["size", HOEFFDING, "epsilon=1e999999999999"], "past the limit"),
        (["size", HOEFFDING, "n=1,000"], "two readings"),
        (["size", HOEFFDING, "n=2.5"], "must be whole"),
        (["size", HOEFFDING, "detla=0.1"], "did you mean delta"),
        (["size", HOEFFDING, "delta", "0.1"], "NAME=VALUE"),
        (["size", HOEFFDING, "delta=0.1", "δ=0.2"], "given twice"),
        (["size", HOEFFDING, "--for", "x"], "no parameter x"),
        (["size", HOEFFDING, "--digits", "0"], "digits must be"),
        (["size", r"\frac{1}{n \le 2"], "cannot read the bound"),
        (["size", "__import__('os').getcwd()*n <= 1"], "cannot read"),
        (["size", r"P(1-P)/n \le \delta"], "every symbol of a bound is a number"),
        (["size", "n = 5"], "must be an inequality"),
        (["size", r"x \le y"], "choose with --for"),
        (["size", "binomial", "epsilon=0.1"], "needs delta"),
        (["size", "binomial", "p=2", "epsilon=0.1", "delta=0.1"], "p is a probability"),
        (["size", "binomial", "epsilon=1e-9", "delta=0.1"], "needs epsilon ≥"),
        (["compare", "epsilon=0.1"], "exactly two"),
        (["ab", "a=91.3", "b=90.8", "n=500"], "a=91.3%"),
        (["ab", "a=0.9", "n=500"], "both scores"),
        (["ab", "a=0.9", "b=0.8", "n=500", "disagree=0.01"], "between 0.1 and 0.3"),
    ],
)
def test_bad_input_names_its_cause(run, words, message):
    status, out, error = run(*words)
    assert (status, out) == (2, "")
    assert message in error


def test_tables(run):
    assert (
        "| Hoeffding | 1060 |" in run("compare", "eps=.05", "delta=.01", "--format", "markdown")[1]
    )
    answer = json.loads(run("ab", "a=91.3%", "b=90.8%", "n=500", "--format", "json")[1])
    assert [method["n"] for method in answer["methods"]] == [295_111, 51_165]
    assert "impossible" in run("ab", "a=91.3%", "b=90.8%", "n=500")[1]


@pytest.mark.parametrize(
    "words",
    [
        ["hoeffding"],
        ["pac", "--format", "latex"],
        ["chebyshev", "--for", "epsilon"],
        [r"|H|(1-\epsilon)^m \le \delta"],
        [r"4(2n)^d e^{-n\epsilon^2/8} \le \delta"],
    ],
)
def test_a_proof_is_proved(run, tmp_path, words):
    path = tmp_path / ("steps.tex" if "latex" in words else "steps.md")
    assert run("size", *words, "--proof", "-o", str(path))[0] == 0
    if words[0].isalpha():  # the others take longer, and `--proof` has checked them once
        assert run("check", str(path))[0] == 0


def test_a_proof_of_a_smaller_size_is_not_proved(run, tmp_path):
    document = run("size", "hoeffding", "--proof")[1]
    path = tmp_path / "steps.md"
    path.write_text(document.replace(r"}{2 \epsilon^2}", r"}{3 \epsilon^2}", 1), encoding="utf-8")
    assert run("check", str(path))[0] == 1
