"""Real steps decided by derive, SymPy, z3 and cvc5: python -m benchmarks.real [TOOL...]

derive reads each step from LaTeX, in one process. A peer gets the step already parsed, in a forked
process that is killed after 3 s. Times are CPU seconds, after a warm-up. It needs a Unix.
"""

import gc
import json
import os
import signal
import statistics
import time
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import sympy

from benchmarks import sampling, tables
from benchmarks.cases import Case, grade, load
from benchmarks.real_peers import PEERS, Form
from derive.checker.pool import COLLECT_EVERY

FORMS = Path(__file__).with_name("real_forms.json")
LIMIT = 3.0
_DISTRIBUTIONS = {"z3": "z3-solver"}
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


def report(tool: str, cases: list[Case], outcomes: list[Outcome]) -> None:
    pairs = list(zip(cases, outcomes, strict=True))
    times = [each.seconds for each in outcomes]
    tables.row(
        tool,
        sum(each.answer is case.truth for case, each in pairs),
        sum(each.answer is (not case.truth) for case, each in pairs),
        f"{1000 * statistics.median(times):.0f}",
        f"{sum(times):.1f}",
    )


def stopped(outcome: Outcome) -> Outcome:
    """As it would have been under the peers' limit."""
    return outcome if outcome.seconds <= LIMIT else Outcome(None, LIMIT)


def main() -> None:
    parser = sampling.parser(__doc__)
    parser.add_argument("tools", nargs="*", default=["derive", *PEERS], metavar="TOOL")
    options = parser.parse_args()
    tools = options.tools
    if unknown := set(tools) - {"derive", *PEERS}:
        parser.error(f"no such tool: {', '.join(sorted(unknown))}")
    forms = json.loads(FORMS.read_text(encoding="utf-8"))
    cases = [case for case in load() if case.file == "real"][:: options.every]
    warm_up()
    tables.heading("Tool", f"Decided, of {len(cases)}", "Wrong", "Median, ms", "Total, s")
    results = []
    for peer in (tool for tool in tools if tool in PEERS):
        results.append([run_peer(peer, forms[case.id]) for case in cases])
        report(f"{peer} {version(_DISTRIBUTIONS.get(peer, peer))}", cases, results[-1])
    if results[1:]:
        report("any of them", cases, [together(list(row)) for row in zip(*results, strict=True)])
    if "derive" in tools:
        outcomes = [run_derive(case) for case in cases]
        report(f"derive, within {LIMIT:g} s", cases, list(map(stopped, outcomes)))
        report("derive", cases, outcomes)


if __name__ == "__main__":
    main()
