"""`derive show`, and what can be done with its exports."""

import json

import pytest

from derive.checker.library import library
from derive.errors import InputError
from derive.kernel import axioms
from derive.render import export, markup, mathml
from derive.render.show import show


def test_the_list_has_every_theorem_and_all_that_is_trusted(derive):
    data = json.loads(derive("show", "--format", "json").out)
    assert [theorem["name"] for theorem in data["theorems"]] == library().names()
    assert {theorem["status"] for theorem in data["theorems"]} <= {"proved", "cited"}
    assert set(axioms.trusted()) < {item["name"] for item in data["trusted"]}
    assert all(item["statement"] for item in data["theorems"] + data["trusted"])
    text = derive("show").out
    assert all(item["name"] in text for item in data["theorems"] + data["trusted"])


def test_one_theorem(derive):
    assert "P(X ≥ a) ≤ E[X]/a" in derive("show", "markov").out
    assert derive("show", "markov", "--format", "latex").out.startswith(r"\begin{theorem}")
    run = derive("show", "markow")
    assert run.status == 2
    assert "markov" in run.err


def test_an_exported_proof_passes_strict_mode_and_compiles(derive, tmp_path, program):
    path = tmp_path / "hoeffding.tex"
    assert derive("show", "hoeffding", "--proof", "--format", "latex", "-o", path).status == 0
    latex = path.read_text(encoding="utf-8")
    assert "(Hoeffding's lemma)" in latex
    assert derive("check", "--library", path).status == 0
    program("pdflatex")
    assert export.as_pdf(latex).startswith(b"%PDF")


def test_exported_markdown_passes_strict_mode(derive, tmp_path):
    path = tmp_path / "markov.md"
    assert derive("show", "markov", "--proof", "--format", "markdown", "-o", path).status == 0
    assert derive("check", "--library", path).status == 0


def test_the_book_compiles(derive, tmp_path, program):
    program("pdflatex")
    path = tmp_path / "book.pdf"
    assert derive("show", "--proof", "--no-reasons", "--format", "pdf", "-o", path).status == 0
    assert path.read_bytes().startswith(b"%PDF")


def test_every_formula_of_the_book_becomes_mathml():
    page = show(proof=True, reasons=False).as_html()
    assert page.count("<section") == len(library())
    assert "\\" not in page.partition("<body")[2]


def test_tex_runs_no_program(program):
    program("pdflatex")
    body = r"\ifnum\pdfshellescape=0 \errmessage{escape is off}\fi text"
    with pytest.raises(InputError, match="escape is off"):
        export.as_pdf(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}")


def test_prose_stays_text():
    assert markup.to_latex(r"50% of a_b & *c* \input{x} $x_1$") == (
        r"50\% of a\_b \& \emph{c} \textbackslash{}input\{x\} $x_1$"
    )
    assert "<b>" not in markup.to_html(r"<b>bold</b> $\text{<b>}$")
    assert "href" not in mathml.formula(r"\href{page.html}{x}").replace(r"\href", "")
