from itertools import permutations

import pytest

import derive
from derive import terms
from derive.workbench.modes import MODES

WEAKER = {
    "almost-sure": {"probability", "distribution"},
    "l2": {"l1", "probability", "distribution"},
    "l1": {"probability", "distribution"},
    "probability": {"distribution"},
    "distribution": set(),
}


@pytest.mark.parametrize("limit", [None, "constant"])
@pytest.mark.parametrize(("premise", "conclusion"), list(permutations(MODES, 2)))
def test_each_pair_has_a_proof_or_a_counterexample(premise, conclusion, limit):
    answer = derive.implies(premise, conclusion, limit)
    is_converse = (premise, conclusion, limit) == ("distribution", "probability", "constant")
    assert answer.holds == (conclusion in WEAKER[premise] or is_converse)
    assert (answer.as_json()["counterexample"] is None) == answer.holds
    if answer.holds:
        assert all(isinstance(each, terms.Valid) for each in answer.theorem.hypotheses)
        assert {each.name for each in answer.theorem.hypotheses} == set(answer.by)


def test_an_unknown_mode_is_refused():
    with pytest.raises(derive.InputError, match="is not a mode"):
        derive.implies("l3", "l1")
