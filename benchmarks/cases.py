"""Run labelled steps in one process, and print verdicts with CPU times.

python -m benchmarks.cases real-012 prob-03 exp-log traps

Each word selects by the start of an id, by area or by file. With none, all cases run.
"""

import argparse
import statistics
import sys
import time
import tomllib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from derive.checker.report import Report
from derive.checker.run import check_text
from derive.render.check_text import as_text

CASES = Path(__file__).parent.parent / "tests" / "cases"
MISSES = CASES / "misses.txt"

Grade = Literal["right", "missed", "wrong"]


@dataclass(frozen=True)
class Case:
    id: str
    file: str
    area: str
    truth: bool
    given: str
    claim: str

    def check(self) -> Report:
        report = check_text(f"{self.given}\n\nThen\n\n$$\n{self.claim}\n$$\n")
        for file in report.files:
            file.steps = [step for step in file.steps if step.place.line > 1]
        return report


def load() -> list[Case]:
    return [
        Case(case["id"], path.stem, case["area"], case["truth"], " ".join(case["given"]), claim)
        for path in sorted(CASES.glob("*.toml"))
        for case in tomllib.loads(path.read_text(encoding="utf-8")).get("case", [])
        if (claim := case.get("claim"))
    ]


def known_misses() -> set[str]:
    return set(MISSES.read_text(encoding="utf-8").split())


def grade(report: Report, truth: bool) -> Grade:
    """A true step must be proved, and a false one must come with a counterexample."""
    witnessed = any(
        step.verdict in ("refuted", "conditional") and step.counterexample for step in report.steps
    )
    if witnessed if truth else report.proved:
        return "wrong"
    return "right" if (report.proved if truth else witnessed) else "missed"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("words", nargs="*")
    parser.add_argument("--truth", choices=["true", "false"], help="only the true or the false")
    parser.add_argument("-a", "--all", action="store_true", help="list the right answers too")
    parser.add_argument("-v", "--verbose", action="store_true", help="print what is listed in full")
    parser.add_argument("--record", action="store_true", help=f"bring {MISSES.name} up to date")
    options = parser.parse_args()
    misses = known_misses()
    grades, times = Counter[Grade](), []
    for case in load():
        chosen = any(case.id.startswith(w) or w in (case.area, case.file) for w in options.words)
        if (options.words and not chosen) or options.truth == str(not case.truth).lower():
            continue
        start = time.process_time()
        report = case.check()
        times.append(time.process_time() - start)
        grades[mark := grade(report, case.truth)] += 1
        misses = misses | {case.id} if mark == "missed" else misses - {case.id}
        if mark != "right" or options.all or case.id in options.words:
            verdicts = ", ".join(step.verdict for step in report.steps) or "no step"
            print(
                f"{mark:6} {case.id} {times[-1]:5.2f} s  {case.truth!s:5} {verdicts}: {case.claim}"
            )
            if options.verbose:
                print(case.given, as_text(report, verbose=True), "", sep="\n")
            sys.stdout.flush()
    if not times:
        parser.error("no case was selected")
    if options.record:
        MISSES.write_text("".join(f"{name}\n" for name in sorted(misses)), encoding="utf-8")
    print(
        f"{grades['right']} of {len(times)} right, {grades['wrong']} wrong; CPU: median"
        f" {statistics.median(times):.3f} s, longest {max(times):.2f} s, total {sum(times):.1f} s"
    )
    return int(grades["wrong"] > 0)


if __name__ == "__main__":
    sys.exit(main())
