"""Each rule gives what it should, and refuses what would be false."""

import pickle
import random
from contextlib import suppress
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest

import derive
from derive.kernel import logic
from derive.kernel.arith import Solver, arith
from derive.kernel.axioms import probability
from derive.kernel.definedness import finiteness, obligations
from derive.kernel.derivative import continuity, derivative, differentiate
from derive.kernel.enclose import enclose, evaluate
from derive.kernel.evaluate import truth, value
from derive.kernel.ring import ring
from derive.kernel.theorem import RuleError, Sequent, Theorem
from derive.terms import (
    BOOL,
    FALSE,
    OMEGA,
    ONE,
    TRUE,
    ZERO,
    Abs,
    And,
    Arcsin,
    Arctan,
    Cos,
    Exp,
    Floor,
    Iff,
    Implies,
    Indicator,
    InRange,
    IsInt,
    Log,
    LogBase,
    Max,
    Min,
    Num,
    Or,
    Sin,
    Sum,
    Sym,
    Tanh,
    Valid,
    almost_surely,
    eq,
    expect,
    for_each,
    integrable,
    lam,
    ne,
    sqrt,
    substitute,
)

x, y, n, i = map(Sym, "xyni")
X = Sym("X", "outcome>real")
SOLVER = Solver()


def follows(goal, *premises, integers=False):
    try:
        arith(SOLVER, 200_000, integers, goal, *map(logic.assume, premises))
    except RuleError:
        return False
    return True


def test_only_rules_make_theorems():
    theorem = logic.assume(x > 0)
    with pytest.raises(RuleError):
        Theorem(frozenset(), FALSE)
    with pytest.raises(RuleError):
        theorem.conclusion = FALSE
    with pytest.raises(RuleError):
        type("Forged", (Theorem,), {})
    with pytest.raises(RuleError):
        pickle.loads(pickle.dumps(theorem))


@pytest.mark.parametrize(
    "rule",
    [
        lambda forged: logic.conjoin(forged, forged),
        lambda forged: logic.discharge(TRUE, forged),
        lambda forged: logic.instantiate(forged, {}),
    ],
)
def test_a_look_alike_is_not_a_premise(rule):
    with pytest.raises(RuleError):
        rule(Sequent(frozenset(), FALSE))


def test_only_the_kernel_defines_rules_and_axioms():
    package = Path(derive.__file__).parent
    for path in package.rglob("*.py"):
        text, place = path.read_text(encoding="utf-8"), path.relative_to(package).parts
        assert place[0] == "kernel" or "@inference" not in text
        assert place[:2] == ("kernel", "axioms") or "_axiom import" not in text


def test_hypotheses_are_carried_and_discharged():
    both = logic.conjoin(logic.assume(x > 0), logic.assume(y > 0))
    assert both.hypotheses == {x > 0, y > 0}
    assert logic.discharge(x > 0, both).hypotheses == {y > 0}
    assert logic.instantiate(both, {x: ONE}).hypotheses == {ONE > 0, y > 0}


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: logic.modus_ponens(logic.assume((x > 0) >> (y > 0)), logic.assume(y > 0)),
        lambda: logic.conjunct(logic.assume((x > 0) | (y > 0)), 0),
        lambda: logic.generalise(x, logic.assume(x > 0)),
        lambda: logic.generalise(OMEGA, logic.assume(X(OMEGA) > 0)),
        lambda: logic.abstract(x, logic.assume(eq(x, 0))),
        lambda: logic.specialise(logic.assume(almost_surely(X(OMEGA) > 0)), OMEGA),
        lambda: logic.transitivity(logic.assume(eq(x, 0)), logic.assume(eq(y, 1))),
        lambda: logic.symmetry(logic.assume(x <= y)),
        lambda: logic.rewrite(x, logic.assume(x <= y)),
        lambda: logic.assume(lam(x, x > 0).body),
        lambda: logic.assume(x),
        lambda: logic.cite(x > 0),
        lambda: ring(x / x, ONE),
        lambda: ring(x / x, ONE, logic.assume(ne(y, 0))),
        lambda: ring(x**-1 * x, ONE),
        lambda: ring(sqrt(x) ** 2, x),
        lambda: evaluate(Log(1 + Num(Fraction(1, 10**12))) <= 0),
        lambda: evaluate(eq(ZERO / ZERO, 0)),
        lambda: enclose(1 / x > 0, {x: (0, 1)}, 50),
        lambda: differentiate(lam(x, Abs(x)), ZERO),
        lambda: differentiate(lam(x, Max(x, ZERO)), ZERO),
        lambda: differentiate(lam(x, Floor(x)), ZERO),
        lambda: differentiate(lam(x, Indicator(x > 0)), ZERO),
        lambda: differentiate(lam(x, Sum(ONE, x, lam(i, i))), ONE),
        lambda: continuity(ZERO, ONE, lam(x, Floor(x))),
    ],
)
def test_misuse_is_refused(misuse):
    with pytest.raises(RuleError):
        misuse()


def test_a_cited_statement_stays_a_hypothesis_of_its_instances():
    validity = Valid(x >= 0, "wrong")
    theorem = logic.instantiate(logic.cite(validity), {x: Num(-1)})
    assert theorem.hypotheses == {validity}


def test_a_random_factor_cannot_leave_an_expectation():
    theorem = logic.instantiate(probability.EXPECT_CONSTANT, {Sym("c"): X(OMEGA)})
    assert theorem.conclusion.right != eq(expect(X(OMEGA)), X(OMEGA))
    assert OMEGA in theorem.conclusion.right.left.symbols


def test_tautology_agrees_with_brute_force():
    chooser, letters = random.Random(0), [Sym(name, BOOL) for name in "pqr"]

    def formula(depth):
        if depth == 0:
            return chooser.choice([*letters, TRUE, FALSE])
        inner = chooser.choice([And, Or, Implies, Iff])(formula(depth - 1), formula(depth - 1))
        return ~inner if chooser.random() < 0.3 else inner

    seen = set()
    for _ in range(300):
        goal = formula(3)
        rows = product([TRUE, FALSE], repeat=3)
        valid = all(truth(substitute(goal, dict(zip(letters, r, strict=True)))) for r in rows)
        seen.add(valid)
        if valid:
            assert logic.tautology(goal).conclusion == goal
        else:
            with pytest.raises(RuleError):
                logic.tautology(goal)
    assert seen == {True, False}


def random_term(chooser, depth, operations):
    if depth == 0:
        return chooser.choice([x, y, Num(chooser.randint(-2, 3))])
    left, right = (random_term(chooser, chooser.randrange(depth), operations) for _ in range(2))
    return chooser.choice(operations)(left, right)


ARITHMETIC = [
    lambda a, b: a + b,
    lambda a, b: a - b,
    lambda a, b: a * b,
    lambda a, b: a / b,
    lambda a, _: a**2,
    lambda a, _: a**-1,
    lambda a, _: -a,
]
POINTS = [
    {x: Num(Fraction(a, 2)), y: Num(Fraction(b, 2))} for a in range(-3, 4) for b in (-2, 0, 1)
]


@pytest.mark.parametrize("integers", [False, True])
def test_what_arithmetic_proves_is_never_false_at_a_point(integers):
    chooser, proved = random.Random(1), 0
    operations = [*ARITHMETIC, Min, Max, lambda a, _: Abs(a), lambda a, b: Indicator(a < b)]
    for _ in range(250):
        goal = random_term(chooser, 3, operations) <= random_term(chooser, 3, operations)
        premise = chooser.choice([x > 0, IsInt(x), InRange(y, ZERO, x), x * y >= 0])
        if follows(goal, premise, integers=integers):
            proved += 1
            assert all(truth(substitute(premise >> goal, p)) is not False for p in POINTS)
    assert proved > 15


def test_what_ring_proves_is_never_false_at_a_point():
    chooser, proved = random.Random(4), 0
    for _ in range(1500):
        left, right = (random_term(chooser, 2, ARITHMETIC) for _ in range(2))
        with suppress(RuleError):
            claim = ring(left, right, logic.assume(ne(x, 0))).conclusion
            proved += left != right
            assert all(truth(substitute(ne(x, 0) >> claim, p)) is not False for p in POINTS)
    assert proved > 10


def test_arithmetic_does_not_divide_by_zero_or_assume_integers():
    assert not follows(eq(x / x, 1))
    assert not follows(eq(1 / ZERO, 0))
    assert follows(eq(x / x, 1), x > 0)
    assert not follows(n >= 1, n > 0, integers=True)
    assert follows(n >= 1, n > 0, IsInt(n), integers=True)
    assert not follows(IsInt(n / 2), IsInt(n), integers=True)
    assert not follows(IsInt(n), IsInt(n) | (x > 0), integers=True)


def test_a_query_that_runs_out_leaves_nothing_behind():
    solver = Solver()
    hard = (x**7 - y**5 * x + n**3 * y) ** 3 >= x * y * n - 5
    with pytest.raises(RuleError):
        arith(solver, 1, False, hard, logic.assume(x * x * y < n * n * n))
    with pytest.raises(RuleError):
        arith(solver, 20_000, False, x * x * y < n * n * n)
    assert arith(solver, 20_000, False, x * x >= 0).conclusion == (x * x >= 0)


def test_derivatives_agree_with_difference_quotients():
    chooser, checked, step = random.Random(2), 0, Fraction(1, 10**15)
    smooth = [lambda a, _, f=f: f(a) for f in (Exp, Log, Sin, Cos, Arctan, Tanh, sqrt)]
    for _ in range(300):
        term = substitute(random_term(chooser, 3, [*ARITHMETIC, *smooth, pow]), {y: Num(2)})
        slope, conditions = derivative(term, x)
        point = Fraction(chooser.randint(-6, 6), 4)
        at = {x: Num(point)}
        if all(truth(substitute(c, at)) for c in [*conditions, *obligations(term)]):
            rise = substitute(term, {x: Num(point + step)}) - substitute(term, at)
            error = Abs(rise / step - substitute(slope, at))
            assert truth(error <= (1 + Abs(substitute(slope, at))) / 10**6), term
            checked += 1
    assert checked > 150


def test_a_pole_is_a_condition_of_differentiating_and_of_continuity():
    assert differentiate(lam(x, -1 / x), y).conclusion.left == ne(y, 0)
    everywhere = continuity(Num(-1), ONE, lam(x, -1 / x)).conclusion.left
    assert truth(everywhere.predicate(0)) is False


@pytest.mark.parametrize(
    ("term", "point"),
    [
        (1 / x, 0),
        (x**-2, 0),
        (sqrt(x), 0),
        (x ** Fraction(1, 3), 0),
        (x**y, 0),
        (x**x, 0),
        (Log(x), 0),
        (LogBase(x, Num(2)), 1),
        (Arcsin(x), 1),
        (Sum(ONE, Num(3), lam(i, 1 / (x - i))), 2),
    ],
)
def test_a_condition_of_the_derivative_fails_where_there_is_none(term, point):
    at = {x: Num(point), y: Num(Fraction(1, 2))}
    assert False in [truth(substitute(each, at)) for each in derivative(term, x)[1]]


def test_a_power_of_zero_is_not_continuous_in_its_exponent():
    everywhere = continuity(ZERO, ONE, lam(x, ZERO**x)).conclusion.left
    assert truth(everywhere.predicate(0)) is False


@pytest.mark.parametrize(
    ("term", "duties"),
    [
        (x / x, [ne(x, 0)]),
        (Exp(Log(x)), [x > 0]),
        (sqrt(x) ** 2, [x >= 0]),
        (x ** Fraction(1, 3), []),
        ((x > 0) >> (1 / x > 0), [(x > 0) >> ne(x, 0)]),
        (Sum(ONE, n, lam(i, 1 / (i - 3))), [for_each(i, 1, n, ne(i - 3, 0)), IsInt(n)]),
        (expect(1 / X(OMEGA)), [almost_surely(ne(X(OMEGA), 0)), integrable(1 / X(OMEGA))]),
    ],
)
def test_obligations_come_from_the_term_as_written(term, duties):
    assert obligations(term) == duties


def test_obligations_hold_exactly_where_evaluation_is_defined():
    chooser = random.Random(3)
    partial = [lambda a, _: Log(a), lambda a, _: sqrt(a), lambda a, b: a * Log(b), pow]
    for _ in range(300):
        term = random_term(chooser, 2, [*ARITHMETIC, *partial])
        for point in chooser.sample(POINTS, 5):
            met = (truth(substitute(duty, point)) for duty in obligations(term))
            if all(met):
                assert value(substitute(term, point)) is not None


def test_infinite_means_do_not_cancel():
    mean = expect(X(OMEGA))
    assert finiteness(eq(mean - mean, 0)) == [integrable(X(OMEGA))]
