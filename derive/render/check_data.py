"""A check's report for programs: JSON, and annotations for GitHub Actions."""

from typing import Any

from derive.checker.report import CheckedStep, FileReport, Report
from derive.reader.model import Place
from derive.refuter.witness import Counterexample
from derive.render.escape import printable
from derive.render.phrases import defining, details, plain, summary, with_latex
from derive.terms.latex import to_latex

Data = dict[str, Any]


def as_data(report: Report) -> Data:
    return {"files": [_file(file) for file in report.files]}


def _file(file: FileReport) -> Data:
    return {
        "path": file.path,
        "steps": [_step(step) for step in file.steps],
        "definitions": [
            _place(item.place) | {"latex": " = ".join(map(to_latex, defining(item)))}
            for item in file.definitions
        ],
        "notices": [_place(item.place) | {"message": item.message} for item in file.notices],
        "skipped": [_place(place) for place in file.skipped],
        "errors": file.errors,
    }


def _place(place: Place) -> Data:
    cell = {} if place.cell is None else {"cell": place.cell}
    return {"line": place.line, "column": place.column} | cell


def _step(step: CheckedStep) -> Data:
    data = _place(step.place) | {
        "position": step.position,
        "claim": step.source if step.claim is None else to_latex(step.claim),
        "verdict": step.verdict,
        "given": [to_latex(formula) for formula in step.given],
        "by": list(step.by),
        "cited": list(step.cited),
        "needs": [with_latex(need) for need in step.needs],
        "repair": step.repair and with_latex(step.repair),
        "counterexample": step.counterexample and _counterexample(step.counterexample),
        "notes": [with_latex(note) for note in step.notes],
        "conventions": list(step.conventions),
        "seconds": round(step.seconds, 4),
    }
    if step.sides is not None:
        data["left"], data["right"] = step.sides
    if step.proof:
        data["proof"] = [with_latex(line) for line in step.proof]
    return data


def _counterexample(found: Counterexample) -> Data:
    data: Data = {"values": found.values, "left": found.left, "right": found.right}
    return data if found.undefined is None else data | {"undefined": to_latex(found.undefined)}


_LEVELS = {"refuted": "error", "conditional": "warning", "undecided": "notice", "unread": "notice"}


def annotations(report: Report) -> str:
    """Errors come first, since GitHub shows only so many."""
    lines = [f"::error::{_message(error)}" for error in report.errors]
    for verdict, level in _LEVELS.items():
        for step in report.steps:
            if step.verdict == verdict:
                text = "\n".join(f"{label} {plain(row)}".strip() for label, row in details(step))
                lines.append(_annotation(level, step.place, verdict, text))
    for file in report.files:
        lines += [_annotation("warning", n.place, "notice", n.message) for n in file.notices]
    return "\n".join([*lines, summary(report)])


def _annotation(level: str, place: Place, title: str, text: str) -> str:
    path = _message(place.path).replace(":", "%3A").replace(",", "%2C")
    where = f"file={path},line={place.line},col={place.column},title=derive%3A {title}"
    return f"::{level} {where}::{_message(text)}"


def _message(text: str) -> str:
    return printable(text).replace("%", "%25").replace("\n", "%0A")
