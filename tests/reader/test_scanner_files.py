import os

import pytest

from derive.reader import limits
from derive.reader.items import Math, Notice, Text
from derive.reader.limits import ReadError
from derive.reader.scanner import Scanner, scan


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def formulas(items):
    return ["".join(t.text for t in item.tokens) for item in items if isinstance(item, Math)]


def notices(items):
    return [item.message for item in items if isinstance(item, Notice)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1", "utf-16"])
@pytest.mark.parametrize(
    "prose", ["é", "Sia già così, perché", "Größe\xa0für", "So ±½ × µ ²", "sia×sia"]
)
def test_encodings_and_line_ends(tmp_path, encoding, prose):
    path = tmp_path / "ü b.md"
    path.write_bytes(f"{prose}\r\n$a\xa0=\r\nb$\r\n".encode(encoding))
    text, math = [item for item in scan(path) if isinstance(item, Text | Math)]
    assert text.text.split() == prose.split()
    assert formulas([math]) == ["a = b"]
    assert (math.span.place.line, math.span.place.column) == (2, 1)


def test_an_included_file_has_its_own_path(tmp_path):
    write(tmp_path, {"a.tex": r"\usepackage{amsmath,own}\input{p/b}", "p/b.tex": "\n$\\f$"})
    write(tmp_path, {"own.sty": r"\def\f{x}"})
    [math] = scan(tmp_path / "a.tex")
    assert formulas([math]) == ["x"]
    assert (math.span.place.path, math.span.place.line) == (str(tmp_path / "p/b.tex"), 2)


def test_a_chapter_has_the_macros_in_force_where_its_main_file_includes_it(tmp_path):
    main = "\\documentclass{own}\n\\begin{document}\\include{c/one}\\def\\f{y}\\input{c/two}"
    write(tmp_path, {"main.tex": main, "style/own.cls": r"\def\f{x}", ".git/HEAD": ""})
    write(tmp_path, {"c/one.tex": r"$\f$", "c/two.tex": r"$\f$"})
    write(tmp_path, {"c/other.tex": r"\documentclass{article}\def\f{z}"})
    scanner = Scanner()
    assert formulas(scanner.scan(tmp_path / "c/one.tex")) == ["x"]
    assert formulas(scanner.scan(tmp_path / "c/two.tex")) == ["y"]


def test_a_root_is_searched_once(tmp_path, monkeypatch):
    write(tmp_path, {f"{number}.tex": "$a$" for number in range(5)})
    walks, walk = [], os.walk
    monkeypatch.setattr(os, "walk", lambda root: walks.append(root) or walk(root))
    scanner = Scanner(tmp_path)
    for path in tmp_path.iterdir():
        scanner.scan(path)
    assert len(walks) == 1


@pytest.mark.parametrize(
    "files",
    [
        {"js/mathjax.js": r'MathJax = {tex: {macros: {f: ["\\hat{#1}", 1]}}};'},
        {"_config.yml": 'mathjax3_config:\n  tex:\n    macros:\n      "f": ["\\\\hat{#1}", 1]'},
        {"_quarto.yml": "include-in-header: own.tex", "own.tex": r"\def\f#1{\hat{#1}}"},
        {"index.Rmd": r"\newcommand{\f}[1]{\hat{#1}}"},
        {"_macros.qmd": r"$\newcommand{\f}[1]{\hat{#1}}$"},
    ],
)
def test_macros_of_a_site(tmp_path, files):
    write(tmp_path, {"pages/a.md": r"$\f{p}$", **files})
    assert formulas(scan(tmp_path / "pages/a.md", tmp_path)) == [r"\hat{p}"]


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("../outside", "lies outside"),
        ("link", "lies outside"),
        ("data.csv", "not a TeX file"),
        ("a", "includes itself"),
        ("absent", "not found"),
    ],
)
def test_refused_includes(tmp_path, name, reason):
    write(tmp_path, {"outside.tex": "$x$", "in/data.csv": "$x$"})
    write(tmp_path, {"in/a.tex": f"\\input{{{name}}} $a$"})
    (tmp_path / "in/link.tex").symlink_to(tmp_path / "outside.tex")
    items = scan(tmp_path / "in/a.tex", tmp_path / "in")
    assert formulas(items) == ["a"]
    assert reason in notices(items)[0]


def test_includes_that_multiply_are_refused(tmp_path):
    write(tmp_path, {f"{n}.tex": f"\\input{{{n + 1}}}" * 2 for n in range(20)})
    with pytest.raises(ReadError, match="past the limit"):
        scan(tmp_path / "0.tex")


def test_unreadable_files(tmp_path, monkeypatch):
    (tmp_path / "binary.md").write_bytes(bytes(range(256)))
    write(tmp_path, {"large.md": "a" * 2000, "empty.md": ""})
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1000)
    assert scan(tmp_path / "empty.md") == []
    for name in ("binary.md", "large.md", "absent.md"):
        with pytest.raises(ReadError, match=name):
            scan(tmp_path / name)


def test_a_package_is_found_by_the_name_that_it_declares(tmp_path):
    write(tmp_path, {"a.tex": r"\usepackage{own}$\f$", "b.sty": r"\ProvidesPackage{own}\def\f{x}"})
    assert formulas(scan(tmp_path / "a.tex")) == ["x"]


def test_the_name_of_an_include_may_hold_macros(tmp_path):
    write(tmp_path, {"a.tex": r"\def\folder{p}\input{\folder/b}", "p/b.tex": "$x$"})
    assert formulas(scan(tmp_path / "a.tex")) == ["x"]


@pytest.mark.parametrize(
    ("encoding", "prose"),
    [
        ("cp1251", "Пусть случайная величина принимает только положительные значения, и тогда"),
        ("gbk", "设随机变量只取正值，那么下面的不等式对一切正数都成立"),
    ],
)
def test_national_encodings(tmp_path, encoding, prose):
    (tmp_path / "a.md").write_bytes(f"{prose} $a = b$".encode(encoding))
    text, math = [item for item in scan(tmp_path / "a.md") if isinstance(item, Text | Math)]
    assert text.text.strip() == prose
    assert formulas([math]) == ["a = b"]


def test_accents_that_are_saved_apart_from_their_letters(tmp_path):
    write(tmp_path, {"a.md": "**The\u0301ore\u0300me 1.** Une variable ale\u0301atoire."})
    begin, text, *_ = scan(tmp_path / "a.md")
    assert (begin.kind, text.text.strip()) == ("theorem", "Une variable aléatoire.")
