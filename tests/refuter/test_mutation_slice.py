from benchmarks import mutation


def test_no_mutant_is_both_proved_and_refuted():
    statements = mutation.labelled()[::90]
    chosen = mutation.choose(statements, 16, seed=1)
    outcomes = dict(mutation.outcomes(statements, chosen, jobs=1))
    assert len(outcomes) == 16
    assert {str(x): y for x, y in outcomes.items() if ":" in y} == {}
    assert {"proved", "refuted"} <= set(outcomes.values())


def test_a_function_of_another_symbol_is_left_out_of_a_grid():
    (statement,) = (x for x in mutation.labelled() if x.name == "more-prob-027")
    (mutant,) = (x for x in mutation.mutants(mutation.calibrated(statement)) if "η⁴/3" in str(x))
    assert mutation.judge(mutant) == "proved"
