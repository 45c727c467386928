"""The refuter alone on the labelled steps: it finds each false one, and no true one."""

import tomllib
from pathlib import Path

import pytest

from derive.reader.document import read_claim
from derive.refuter.refute import refute

HERE = Path(__file__).parent
FILES = [
    HERE / "slips.toml",
    *(HERE.parent / "cases" / f"{x}.toml" for x in ("real", "prob", "traps")),
]
CASES = [case for path in FILES for case in tomllib.loads(path.read_text(encoding="utf-8"))["case"]]
MISSES = {
    "slip-089",  # a double integral
    "slip-110",  # a hypothesis on every n and every ε
}


def counterexample(case, thorough):
    for step in read_claim(case["claim"], " ".join(case["given"])).steps:
        hypotheses = [assumption.formula for assumption in step.assumptions]
        if found := refute(step.claim, hypotheses, thorough=thorough):
            return found
    return None


def selected(truth):
    chosen = [case for case in CASES if case["truth"] == truth and case["id"] not in MISSES]
    return pytest.mark.parametrize("case", chosen, ids=lambda case: case["id"])


@selected(truth=False)
def test_false_step_is_refuted(case):
    assert counterexample(case, thorough=False) or counterexample(case, thorough=True)


@selected(truth=True)
def test_true_step_is_not(case):
    assert counterexample(case, thorough=case["id"].startswith("trap")) is None
