"""The examples of the README and of the pages on checking and exporting."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from derive.checker.run import Checker

ROOT = Path(__file__).parent.parent.parent
CHECKING = (ROOT / "docs" / "checking.md").read_text(encoding="utf-8")


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


@pytest.fixture(autouse=True)
def beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", ["README.md", "docs/checking.md", "docs/export.md"])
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


def test_links_lead_somewhere():
    targets = re.findall(r"\]\((docs/[^)]+)\)", (ROOT / "README.md").read_text(encoding="utf-8"))
    assert targets
    assert [target for target in targets if not (ROOT / target).exists()] == []
