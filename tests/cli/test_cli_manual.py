"""The examples of the README and of the manual."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from derive.checker.run import Checker, check_text

ROOT = Path(__file__).parent.parent.parent
CHECKING = (ROOT / "docs" / "checking.md").read_text(encoding="utf-8")


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


@pytest.fixture(autouse=True)
def beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        *(f"docs/{name}.md" for name in ("checking", "export", "deriving", "library", "sizes")),
    ],
)
def test_commands_print_what_is_shown(derive, page):
    (first, *rest) = blocks((ROOT / page).read_text(encoding="utf-8"), "console")
    for session in "".join([first, *rest]).split("$ derive ")[1:]:
        command, _, shown = session.partition("\n")
        pattern = "(?s:.*)".join(map(re.escape, shown.split("...\n")))
        assert re.fullmatch(pattern, derive(*shlex.split(command)).out), command


def test_the_table_of_verdicts():
    rows = re.findall(r"^\|(.*?)\| `(.+?)` \| `(\w+)` \|$", CHECKING, re.MULTILINE)
    assert len(rows) > 5
    for given, formula, verdict in rows:
        (step,) = Checker(jobs=0).formula(formula, [given]).steps
        assert step.verdict == verdict, formula


def test_the_python_example():
    (code,) = blocks(CHECKING, "python")
    names = {}
    exec(code, names)
    assert names["report"].status == 1


def test_the_demo_is_proved(derive):
    assert derive("check", "examples/hoeffding.md").status == 0


@pytest.mark.parametrize("name", ["sizes", "counterexamples"])
def test_other_python_examples_hold_what_they_assert(name):
    (code,) = blocks((ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8"), "python")
    exec(code, {})


def test_the_derivations_in_python():
    names = {}
    for code in blocks((ROOT / "docs" / "deriving.md").read_text(encoding="utf-8"), "python"):
        exec(code, names)
    assert str(names["hoeffding"].last) == "exp(−2t²/n)"
    assert names["uniform"].size(H=10**6, epsilon=0.05, delta=0.05).value == "3501"


def test_the_examples_of_a_new_theorem_and_a_new_tactic():
    page = (ROOT / "docs" / "extending.md").read_text(encoding="utf-8")
    assert check_text(*blocks(page, "markdown"), strict=True).proved
    exec(*blocks(page, "python"), {})
    paths = re.findall(r"`((?:derive|tests)/[\w/.]+)`", page)
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_library_page_lists_each_file():
    listed = re.findall(r"`(\d\d-.*?)`", (ROOT / "docs" / "library.md").read_text(encoding="utf-8"))
    assert listed == sorted(path.name for path in (ROOT / "proofs").glob("[0-9]*.md"))


def test_the_hook_fails_only_on_a_refuted_step(derive):
    hook = (ROOT / ".pre-commit-hooks.yaml").read_text(encoding="utf-8")
    entry, files = (
        re.search(rf"^  {key}: '?(.*?)'?$", hook, re.M)[1] for key in ("entry", "files")
    )
    program, *arguments = shlex.split(entry)
    Path("open.md").write_text(r"$$P(X \ge 3) \le 1/4$$", encoding="utf-8")
    assert program == "derive"
    assert derive(*arguments, "open.md").status == 0
    assert derive(*arguments, "open.md", "examples/slips.tex").status == 1
    assert [name for name in ("a.tex", "b.ipynb", "c.py") if not re.search(files, name)] == ["c.py"]


def test_links_lead_somewhere_and_the_readme_has_every_page():
    pages = sorted((ROOT / "docs").glob("*.md"))
    for page in (ROOT / "README.md", *pages):
        targets = re.findall(r"\]\(([\w./-]+\.(?:md|png))[#)]", page.read_text(encoding="utf-8"))
        assert [target for target in targets if not (page.parent / target).exists()] == []
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in pages if f"(docs/{page.name})" not in readme] == []
