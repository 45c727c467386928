"""Replay the library's proofs through the kernel alone, with cvc5 checking z3.

python -m benchmarks.replay [FILE...]

The prover finds each proof once. Every inference in it is then made again from its recorded
inputs, down to the listed axioms, and each query that z3 refuted is put to cvc5.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from unittest.mock import patch

import cvc5

from derive.checker import search
from derive.checker.inquiry import Options
from derive.checker.library import folder
from derive.checker.run import Checker
from derive.kernel import logic
from derive.kernel.arith import Query, Solver, arith
from derive.kernel.axioms import trusted
from derive.kernel.derivative import continuity, differentiate
from derive.kernel.enclose import enclose, evaluate
from derive.kernel.ring import ring
from derive.kernel.theorem import RuleError, Theorem

RULES = vars(logic) | {
    rule.__name__: rule for rule in (arith, ring, differentiate, continuity, evaluate, enclose)
}
Z3_WORK = 10_000_000  # a query costs more or less with the solver's history
CVC5_MILLISECONDS = 20_000
# Each of the methods for non-linear arithmetic decides some queries that the others do not.
CVC5_METHODS = ({}, {"nl-cov": "true", "nl-ext": "none"}, {"nl-cov": "false", "nl-ext": "full"})


def proofs(paths: Iterable[Path]) -> list[Theorem]:
    """Each theorem that the checker accepted on its way to proving these files."""
    with patch.object(search, "hypotheses_used", wraps=search.hypotheses_used) as accepted:
        report = Checker(Options(strict=True), jobs=0).files(paths)
    for step in report.steps:
        if step.verdict != "proved":
            print(f"{step.place.path}:{step.place.line}: {step.verdict}, so not replayed")
    return [call.args[0] for call in accepted.call_args_list]


class Replay:
    def __init__(self) -> None:
        self.done = {axiom: axiom for axiom in trusted().values()}
        self.rules = Counter[str]()
        self.queries: dict[tuple[str, bool], None] = {}
        self._solver = Solver()

    def run(self, theorem: Theorem) -> None:
        pending = [theorem]
        while pending:
            if waiting := [x for x in pending[-1].premises if x not in self.done]:
                pending += waiting
            elif (step := pending.pop()) not in self.done:
                self.done[step] = self._again(step)

    def _again(self, step: Theorem) -> Theorem:
        if step.rule not in RULES:
            raise RuleError(f"{step!r} comes from neither a rule nor a listed axiom")
        inputs = [self.done[x] if isinstance(x, Theorem) else x for x in step.inputs]
        if step.rule == "arith":
            inputs[:2] = self._solver, Z3_WORK
            integers, goal, *premises = inputs[2:]
            query = Query(goal, (premise.conclusion for premise in premises), integers)
            self.queries[query.text, integers] = None
        again = RULES[step.rule](*inputs)
        if (again.hypotheses, again.conclusion) != (step.hypotheses, step.conclusion):
            raise RuleError(f"{step.rule} gives {again!r}, not {step!r}")
        self.rules[step.rule] += 1
        return again


def second_opinion(query: str, integers: bool) -> str:
    """cvc5's answer: unsat, sat or unknown."""
    script = f"(set-logic {'QF_UFNIRA' if integers else 'QF_NRA'}){query}"
    for method in CVC5_METHODS:
        solver = cvc5.Solver(cvc5.TermManager())
        for option, value in {"tlimit-per": str(CVC5_MILLISECONDS), **method}.items():
            solver.setOption(option, value)
        parser = cvc5.InputParser(solver)
        parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "query")
        while not (command := parser.nextCommand()).isNull():
            command.invoke(solver, parser.getSymbolManager())
        if not (answer := solver.checkSat()).isUnknown():
            return "unsat" if answer.isUnsat() else "sat"
    return "unknown"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", nargs="*", type=Path, default=[folder()])
    theorems, replay = proofs(parser.parse_args().files), Replay()
    for theorem in theorems:
        replay.run(theorem)
    print(f"{len(theorems)} proofs, {replay.rules.total()} inferences replayed", flush=True)
    answers = Counter[str]()
    for query, integers in replay.queries:
        answers[answer := second_opinion(query, integers)] += 1
        if answer != "unsat":
            print(f"{answer}: {query}", flush=True)
    print(
        f"{len(replay.queries)} distinct z3 queries: cvc5 confirms {answers['unsat']}, "
        f"denies {answers['sat']} and leaves {answers['unknown']} open"
    )
    return int(answers["unsat"] < len(replay.queries))


if __name__ == "__main__":
    sys.exit(main())
