"""Real steps decided by derive, SymPy, z3 and cvc5: python -m benchmarks.real [TOOL...]

derive reads each step from LaTeX, in one process. A peer gets the step already parsed, in a forked
process that is killed after 3 s. Times are CPU seconds, after a warm-up. It needs a Unix.
"""

import argparse
import gc
import json
import os
import signal
import statistics
import time
from pathlib import Path
from typing import NamedTuple

import sympy

from benchmarks.cases import Case, grade, load
from benchmarks.real_peers import PEERS, Form
from derive.checker.pool import COLLECT_EVERY

FORMS = Path(__file__).with_name("real_forms.json")
LIMIT = 3.0
_STATUS = {True: 10, False: 11, None: 0}


class Outcome(NamedTuple):
    answer: bool | None
    seconds: float


def run_derive(case: Case) -> Outcome:
    start = time.process_time()
    mark = grade(case.check(), case.truth)
    answers = {"right": case.truth, "wrong": not case.truth, "missed": None}
    return Outcome(answers[mark], time.process_time() - start)


def run_peer(peer: str, form: Form) -> Outcome:
    if (child := os.fork()) == 0:
        signal.setitimer(signal.ITIMER_PROF, LIMIT)  # SIGPROF kills, even inside native code
        try:
            os._exit(_STATUS[PEERS[peer](form)])
        finally:
            os._exit(0)  # the peer cannot express the case, or gave up with an error
    _, status, usage = os.wait4(child, 0)
    answers = {code: answer for answer, code in _STATUS.items()}
    return Outcome(answers.get(os.waitstatus_to_exitcode(status)), usage.ru_utime + usage.ru_stime)


def together(outcomes: list[Outcome]) -> Outcome:
    answer = next((each.answer for each in outcomes if each.answer is not None), None)
    return Outcome(answer, sum(each.seconds for each in outcomes))


def warm_up() -> None:
    """Load what is imported lazily, on steps that are not among the cases."""
    sympy.ask(sympy.simplify(sympy.sympify("log(2*x) - sqrt(x)")) > 0)
    for truth, claim in ((True, r"\ln(2x) \le 2\sqrt{x}"), (False, r"\ln(2x) \le \sqrt{x}")):
        Case("", "", "", truth, "Let $x > 0$.", claim).check()
    gc.freeze()
    gc.set_threshold(COLLECT_EVERY)  # as in a worker


def table(cases: list[Case], results: dict[str, list[Outcome]]) -> list[str]:
    areas = sorted({case.area for case in cases})
    sizes = [f"{area} ({sum(case.area == area for case in cases)})" for area in areas]
    rows = [["tool", *sizes, f"all ({len(cases)})", "wrong", "median ms", "total s"]]
    rows.append(["---"] * len(rows[0]))
    for tool, outcomes in results.items():
        pairs = list(zip(cases, outcomes, strict=True))
        right = [case.area for case, each in pairs if each.answer is case.truth]
        wrong = sum(each.answer is (not case.truth) for case, each in pairs)
        times = [each.seconds for each in outcomes]
        counts = map(str, [*map(right.count, areas), len(right), wrong])
        rows.append([tool, *counts, f"{1000 * statistics.median(times):.0f}", f"{sum(times):.1f}"])
    return [f"| {' | '.join(row)} |" for row in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tools", nargs="*", default=["derive", *PEERS], metavar="TOOL")
    tools = parser.parse_args().tools
    if unknown := set(tools) - {"derive", *PEERS}:
        parser.error(f"no such tool: {', '.join(sorted(unknown))}")
    forms = json.loads(FORMS.read_text(encoding="utf-8"))
    cases = [case for case in load() if case.file == "real"]
    warm_up()
    peers = [tool for tool in tools if tool in PEERS]
    results = {peer: [run_peer(peer, forms[case.id]) for case in cases] for peer in peers}
    if len(peers) > 1:
        results["peers together"] = [
            together(list(row)) for row in zip(*results.values(), strict=True)
        ]
    if "derive" in tools:
        results["derive"] = [run_derive(case) for case in cases]
    print(*table(cases, results), sep="\n")


if __name__ == "__main__":
    main()
