from benchmarks import mutation


def test_no_mutant_is_both_proved_and_refuted():
    statements = mutation.labelled()[::90]
    chosen = mutation.choose(statements, 16, seed=1)
    outcomes = dict(mutation.outcomes(statements, chosen, jobs=1))
    assert len(outcomes) == 16
    assert {str(x): y for x, y in outcomes.items() if ":" in y} == {}
    assert {"proved", "refuted"} <= set(outcomes.values())
