"""Mutate true statements, and check that no mutant is both proved and refuted.

python -m benchmarks.mutation --count 20000 --jobs 2

The statements are the true labelled steps and the theorems of the library. The prover runs without
the sample points that would stop it early on a false goal, and so could hide a bad rule.
"""

import argparse
import random
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from unittest.mock import patch

import numpy as np

from benchmarks import cases
from derive import terms as t
from derive.checker.library import library
from derive.prover.floats import Floats
from derive.prover.problem import Problem
from derive.prover.prove import prove
from derive.reader.document import read_claim
from derive.refuter.refute import refute
from derive.terms import Term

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
    name: str
    claim: Term
    hypotheses: tuple[Term, ...]

    def __str__(self) -> str:
        return f"{self.name}: {'; '.join(map(str, self.hypotheses))} ⊢ {self.claim}"


def labelled() -> list[Statement]:
    return [
        Statement(case.id, step.claim, tuple(given.formula for given in step.assumptions))
        for case in cases.load()
        if case.truth
        for step in read_claim(case.claim, case.given).steps
        if step.claim is not None
    ]


def theorems() -> list[Statement]:
    return [
        Statement(name, lemma.conclusion, lemma.hypotheses)
        for name, entry in library().items()
        for lemma in entry.lemmas
    ]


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
    everything = [x for s in statements for x in dict.fromkeys(mutants(s)) if x != s]
    return random.Random(seed).sample(everything, min(count, len(everything)))


def judge(mutant: Statement, effort: float) -> str:
    """proved, refuted, open, or both. A proof makes the refuter try as hard as it can."""
    with patch.object(Floats, "fails", lambda self, _: np.full(self.size, False)):
        proved = prove(Problem(mutant.claim, mutant.hypotheses), effort) is not None
    refuted = refute(mutant.claim, mutant.hypotheses)
    if proved and not refuted:
        refuted = refute(mutant.claim, mutant.hypotheses, thorough=True)
    if proved:
        return f"both: {refuted}" if refuted else "proved"
    return "refuted" if refuted else "open"


def guarded(mutant: Statement, effort: float) -> str:
    try:
        return judge(mutant, effort)
    except Exception as error:  # a crash is a finding too, and must not end the campaign
        return f"crash: {error!r}"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--effort", type=float, default=0.25, help="of the prover, up to 1")
    parser.add_argument("--only", default="", help="statements whose names start so")
    options = parser.parse_args()
    statements = [x for x in (*labelled(), *theorems()) if x.name.startswith(options.only)]
    chosen, tally = choose(statements, options.count, options.seed), Counter[str]()
    with ProcessPoolExecutor(options.jobs) as pool:
        outcomes = pool.map(partial(guarded, effort=options.effort), chosen, chunksize=8)
        for mutant, outcome in zip(chosen, outcomes, strict=True):
            kind, _, detail = outcome.partition(": ")
            tally[kind] += 1
            if detail:
                print(f"{kind}  {mutant}\n    {detail}", flush=True)
    counts = ", ".join(
        f"{tally[kind]} {kind}" for kind in ("proved", "refuted", "open", "both", "crash")
    )
    print(f"{len(chosen)} mutants of {len(statements)} statements: {counts}")
    return int(tally["both"] + tally["crash"] > 0)


if __name__ == "__main__":
    sys.exit(main())
