"""A slice of `benchmarks.replay`, and that it would notice a fault."""

import pytest

from benchmarks.replay import Replay, proofs, second_opinion
from derive.checker.library import folder
from derive.kernel.arith import Query
from derive.kernel.axioms._axiom import axiom
from derive.kernel.theorem import RuleError
from derive.terms import FALSE, IsInt, Sym


def test_a_chapter_replays_and_cvc5_agrees_with_z3():
    replay = Replay()
    for theorem in proofs([folder() / "30-markov.md"]):
        replay.run(theorem)
    assert {"arith", "ring", "instantiate", "generalise"} <= replay.rules.keys()
    assert {second_opinion(*query) for query in replay.queries} == {"unsat"}


def test_an_axiom_that_is_not_listed_is_refused():
    with pytest.raises(RuleError):
        Replay().run(axiom(FALSE))


@pytest.mark.parametrize(("integers", "answer"), [(False, "sat"), (True, "unsat")])
def test_cvc5_tells_a_true_query_from_a_false_one(integers, answer):
    n = Sym("n")
    assert second_opinion(Query(n >= 1, [IsInt(n), n > 0], integers).text, integers) == answer
