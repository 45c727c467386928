"""Verdicts do not depend on the load, on what ran before, or on another step's worker."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from derive.checker import search
from derive.checker.run import Checker
from derive.prover.calculus.rearranging import by_cauchy_schwarz
from derive.prover.context import attempt
from derive.prover.problem import Problem
from derive.prover.prove import start
from derive.terms import ONE, IsInt, Num, Sum, Sym, lam

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses signals and forked workers")

ROOT = Path(__file__).parents[2]
DOCUMENT = ROOT / "examples" / "hoeffding.md"


def steps(output):
    return [step | {"seconds": 0} for step in json.loads(output)["files"][0]["steps"]]


def test_a_starved_check_gives_the_same_report(derive, tmp_path):
    """Pausing the processes is what load does to them, and takes nothing from other tests."""
    arguments, report = ["check", DOCUMENT, "--format", "json"], tmp_path / "report.json"
    with subprocess.Popen(
        [sys.executable, "-O", "-m", "derive", *arguments, "--jobs", "3", "-o", report],
        cwd=ROOT,
        env=os.environ | {"PYTHONHASHSEED": "12345"},
        start_new_session=True,
    ) as process:
        while process.poll() is None:
            for change in (signal.SIGSTOP, signal.SIGCONT):
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, change)
                time.sleep(0.02)
    unhindered = steps(derive(*arguments, "--jobs", "1").out)
    assert steps(report.read_text(encoding="utf-8")) == unhindered
    assert "proved" in {step["verdict"] for step in unhindered}


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_killed_worker_costs_one_step(monkeypatch, jobs):
    refute = search.refute

    def fatal(claim, *others, **named):
        if Num(7) in claim.walk():
            os.kill(os.getpid(), signal.SIGKILL)
        return refute(claim, *others, **named)

    monkeypatch.setattr(search, "refute", fatal)
    text = r"Let $x > 0$. Then $$x + 2 > 2.$$ Also $$7x > x.$$ Also $$x^2 < x.$$ Also $$3x > x.$$"
    with Checker(jobs=jobs) as checker:
        found = checker.text(text).steps
    assert [step.verdict for step in found] == ["proved", "undecided", "refuted", "proved"]
    assert "the worker died" in str(found[1].notes)


def test_the_search_does_not_depend_on_which_equal_terms_are_one_object():
    """Caches decide that, and so whatever was checked before."""
    i, n, a = Sym("i"), Sym("n"), Sym("a", "real>real", subscripts=1)
    for one in (ONE, Num(1)):
        total, count = (Sum(ONE, n, lam(i, body)) for body in (a(i), one))
        goal = total * count <= 1
        assert attempt(by_cauchy_schwarz, start(Problem(goal, (IsInt(n), n >= 1))), goal) is None
