from benchmarks import mutation


def test_no_mutant_is_both_proved_and_refuted():
    statements = mutation.labelled()[::9]
    outcomes = {x: mutation.judge(x, 0.05) for x in mutation.choose(statements, 16, seed=1)}
    assert {str(x): y for x, y in outcomes.items() if y.startswith("both")} == {}
    assert {"proved", "refuted"} <= set(outcomes.values())
