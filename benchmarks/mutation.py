"""Mutate true statements, and check that no mutant is both proved and refuted.

python -m benchmarks.mutation --count 20000 --jobs 2 [--part 3/20]

The statements are the true labelled steps, and the theorems and proof steps of the library. The
prover runs without the sample points that would stop it early on a false goal, and so could hide
a bad rule.
"""

import argparse
import random
import signal
import sys
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, partial
from itertools import chain, islice, zip_longest
from typing import TypeVar
from unittest.mock import patch

import numpy as np

from benchmarks import cases
from derive import terms as t
from derive.checker.library import Shelf, library
from derive.checker.outline import Outline
from derive.checker.pool import Pool
from derive.checker.search import CHEAP, Proof, Question, answer
from derive.checker.support import granted, with_finiteness
from derive.prover.floats import Floats
from derive.prover.problem import Problem
from derive.reader.document import read_claim, read_text
from derive.refuter.refute import Counterexample, refute
from derive.terms import Term

Value = TypeVar("Value")

# A mutant gets twice the search that its original takes, and at least this share of a full one.
LEAST_EFFORT, LEAST_EFFORT_IF_FALSE = 0.03, 0.1
CPU_SECONDS = 60  # for one mutant; the clock would count the load of the machine too
KINDS = ("proved", "refuted", "open", "both", "crash", "hung")

SWAPS: dict[type[Term], tuple[type[Term], ...]] = {
    t.Le: (t.Lt, t.Eq),
    t.Lt: (t.Le,),
    t.Eq: (t.Le, t.Lt),
    t.Add: (t.Sub, t.Mul),
    t.Sub: (t.Add,),
    t.Mul: (t.Div,),
    t.Div: (t.Mul,),
    t.Min: (t.Max,),
    t.Max: (t.Min,),
    t.Floor: (t.Ceil,),
    t.Ceil: (t.Floor,),
    t.And: (t.Or,),
    t.Or: (t.And,),
    t.Implies: (t.Iff,),
    t.Sum: (t.Maximum, t.Product),
    t.Product: (t.Sum,),
    t.Maximum: (t.Minimum, t.Sum),
    t.Minimum: (t.Maximum,),
    t.Sup: (t.Inf,),
    t.Inf: (t.Sup,),
    t.Expect: (t.Variance,),
    t.Variance: (t.Expect,),
    t.ConvergesInProbability: (t.ConvergesAlmostSurely,),
    t.ConvergesAlmostSurely: (t.ConvergesInProbability,),
}


@dataclass(frozen=True)
class Statement:
    """`lines` are earlier steps of its proof, and `effort` is what its own proof takes."""

    name: str
    claim: Term
    hypotheses: tuple[Term, ...]
    lines: tuple[Term, ...] = ()
    choices: tuple[Term, ...] = ()
    shelf: Shelf | None = None
    effort: float = 0.0

    def __str__(self) -> str:
        return f"{self.name}: {'; '.join(map(str, self.hypotheses + self.lines))} ⊢ {self.claim}"

    def proof(self, effort: float) -> Proof | None:
        given = with_finiteness(self.claim, granted(self.hypotheses))
        problem = Problem(self.claim, given, self.lines, choices=self.choices)
        with patch.object(Floats, "fails", lambda self, _: np.full(self.size, False)):
            return answer(Question(problem, self.shelf), effort)

    def reduced_to(self, proof: Proof) -> "Statement":
        return replace(self, lines=tuple(line for line in self.lines if line in proof.used))


def labelled() -> list[Statement]:
    return [
        Statement(case.id, step.claim, tuple(given.formula for given in step.assumptions))
        for case in cases.load()
        if case.truth
        for step in read_claim(case.claim, case.given).steps
        if step.claim is not None
    ]


def library_steps() -> Iterator[Statement]:
    for chapter in library().chapters:
        outline = Outline(read_text(chapter.text, chapter.path.name), True)
        for claim in outline.claims.values():
            step = claim.step
            name = f"{chapter.path.name}:{step.place.line}:{step.place.column}"
            offers = outline.offers(claim) if step.states is None else ()
            lines = tuple(offer.formula for offer in offers if offer.name is None)
            yield Statement(name, claim.formula, claim.related, lines, step.choices)


def changes(term: Term) -> Iterator[Term]:
    """Changes of the outermost node: a constant, a sign, a relation, a range or a quantifier."""
    for kind in SWAPS.get(type(term), ()):
        yield kind(*term.args)
    match term:
        case t.Num(value):
            yield from map(t.Num, (value + 1, value - 1, 2 * value, value * Fraction(99, 100)))
        case t.Sym() | t.App() if term.sort == t.REAL:
            yield -term
        case t.Neg(operand) | t.Abs(operand) | t.Not(operand):
            yield operand
        case t.Le(left, right) | t.Lt(left, right) | t.Implies(left, right) | t.Sub(left, right):
            yield term.rebuild([right, left])
        case t.Indexed(low, high, function) | t.IndependentFamily(low, high, function):
            yield term.rebuild([low + 1, high, function])
            yield term.rebuild([low, high - 1, function])
            yield term.rebuild([low, high + 1, function])
        case t.Forall(t.Lam(t.Implies(guard, body), over, name)):
            yield t.Exists(t.Lam(guard & body, over, name))
        case t.Exists(t.Lam(t.And(guard, body), over, name)):
            yield t.Forall(t.Lam(guard >> body, over, name))


def variants(term: Term) -> Iterator[Term]:
    yield from changes(term)
    for place, arg in enumerate(term.args):
        for other in variants(arg):
            yield term.rebuild([*term.args[:place], other, *term.args[place + 1 :]])


def mutants(statement: Statement) -> Iterator[Statement]:
    given = statement.hypotheses
    for claim in variants(statement.claim):
        yield replace(statement, claim=claim)
    for place, hypothesis in enumerate(given):
        for others in [(), *((other,) for other in variants(hypothesis))]:
            yield replace(statement, hypotheses=(*given[:place], *others, *given[place + 1 :]))


def choose(statements: list[Statement], count: int, seed: int) -> list[Statement]:
    """Distinct mutants, from each statement in turn, so that long ones crowd none out."""
    seen, rows = {(x.claim, x.hypotheses) for x in statements}, []
    for statement in statements:
        own = {(x.claim, x.hypotheses): x for x in mutants(statement)}
        rows.append([mutant for key, mutant in own.items() if key not in seen])
        random.Random(f"{seed} {statement.name}").shuffle(rows[-1])
        seen.update(own)
    random.Random(seed).shuffle(rows)
    return list(islice(filter(None, chain.from_iterable(zip_longest(*rows))), count))


def calibrated(statement: Statement) -> Statement:
    """With the earlier lines, the effort and the part of the library that its proof takes."""
    with_library = replace(statement, shelf=Shelf())
    for candidate, effort in ((statement, CHEAP), (with_library, 1.0)):
        if proof := candidate.proof(effort):
            return replace(candidate.reduced_to(proof), effort=proof.effort)
    return with_library


def judge(mutant: Statement) -> str:
    """proved, refuted, open, or both. A proof makes the refuter try as hard as it can."""
    refuted = refute(mutant.claim, mutant.hypotheses + mutant.lines)
    effort = max(2 * mutant.effort, LEAST_EFFORT_IF_FALSE if refuted else LEAST_EFFORT)
    if (proof := mutant.proof(effort)) is None:
        return "refuted" if refuted else "open"
    # With only the hypotheses that the proof used, the refuter is freer, and mutants coincide.
    parts = (part for hypothesis in mutant.hypotheses for part in t.conjuncts(hypothesis))
    used = [part for part in parts if not proof.used.isdisjoint(granted([part]))]
    refuted = refuted or scrutinised(mutant.claim, (*used, *mutant.reduced_to(proof).lines))
    return f"both: {refuted}" if refuted else "proved"


@lru_cache(maxsize=64)
def scrutinised(claim: Term, hypotheses: tuple[Term, ...]) -> Counterexample | None:
    return refute(claim, hypotheses, thorough=True)


def limited(job: Callable[[Statement], Value], statement: Statement) -> Value:
    """The timer's signal ends the worker, even inside z3."""
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
    try:
        return job(statement)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def outcomes(
    statements: list[Statement], chosen: list[Statement], jobs: int
) -> Iterator[tuple[Statement, str]]:
    names = {mutant.name for mutant in chosen}
    with Pool(jobs) as pool:

        def start(job, statement):
            return pool.submit(partial(limited, job, statement), timeout=86_400)

        originals = {x.name: start(calibrated, x) for x in statements if x.name in names}
        started = []
        for mutant in sorted(chosen, key=lambda x: x.name):  # neighbours share cached work
            original = originals[mutant.name].result().value or mutant
            mutant = replace(original, claim=mutant.claim, hypotheses=mutant.hypotheses)
            started.append((mutant, start(judge, mutant)))
        for mutant, promise in started:
            outcome = promise.result()
            kind = "hung" if "worker died" in (outcome.failure or "") else "crash"
            yield mutant, outcome.value or f"{kind}: {outcome.failure}"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--count", type=int, default=200, help="in all parts together")
    parser.add_argument("--part", default="1/1", metavar="K/N", help="one of N disjoint slices")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--only", default="", help="statements whose names start so")
    options = parser.parse_args()
    part, parts = map(int, options.part.split("/"))
    statements = [x for x in (*labelled(), *library_steps()) if x.name.startswith(options.only)]
    chosen = choose(statements, options.count, options.seed)
    chosen = [x for x in chosen if zlib.crc32(x.name.encode()) % parts == part - 1]
    tally = Counter[str]()
    for mutant, outcome in outcomes(statements, chosen, options.jobs):
        kind, _, detail = outcome.partition(": ")
        tally[kind] += 1
        if detail:
            print(f"{kind}  {mutant}\n    {detail}", flush=True)
        if tally.total() % 100 == 0 or tally.total() == len(chosen):
            counts = ", ".join(f"{tally[kind]} {kind}" for kind in KINDS)
            print(f"part {options.part}: {tally.total()} of {len(chosen)}: {counts}", flush=True)
    return int(tally["both"] + tally["crash"] > 0)


if __name__ == "__main__":
    sys.exit(main())
