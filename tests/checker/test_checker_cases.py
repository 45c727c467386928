"""The labelled steps and documents. `tests/cases/misses.txt` lists those not yet decided."""

import tomllib

import pytest

from benchmarks.cases import CASES, grade, known_misses, load
from derive.checker.report import FileReport, Report
from derive.checker.run import Checker

MISSES = known_misses()
DOCUMENTS = tomllib.loads((CASES / "documents.toml").read_text(encoding="utf-8"))["doc"]


def acceptable(name):
    return {"right", "missed"} if name in MISSES else {"right"}


@pytest.mark.parametrize("case", load(), ids=lambda case: case.id)
def test_step(case):
    report = case.check()
    assert grade(report, case.truth) in acceptable(case.id)
    assert not any("internal error" in str(note) for step in report.steps for note in step.notes)


@pytest.mark.parametrize("document", DOCUMENTS, ids=lambda document: document["file"])
def test_document(document):
    steps = Checker(jobs=0).files([CASES / document["file"]]).steps
    for line in document["true"] + document["false"]:
        report = Report([FileReport("", [step for step in steps if step.place.line == line])])
        name = f"{document['file']}:{line}"
        assert grade(report, line in document["true"]) in acceptable(name), name
