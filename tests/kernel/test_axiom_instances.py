"""Every axiom on seeded instances: small finite spaces, named laws and ordinary functions.

Instances are evaluated exactly or in Arb balls, without the prover. An axiom that quantifies over
the reals is tested on an example, with its quantifiers running over a grid.
"""

from contextlib import suppress
from itertools import islice

import numpy as np
import pytest
from flint import ctx, fmpq
from float_model import Model
from guard_witnesses import WITNESSES

from derive import terms as t
from derive.kernel.axioms import trusted
from derive.kernel.evaluate import every, some
from derive.kernel.numbers import Undefined, Unknown
from derive.prover.samples import Sampler
from derive.refuter import nodes, simple
from derive.refuter.analyst import FullAnalyst
from derive.refuter.instances import Instance
from derive.refuter.layouts import layouts
from derive.refuter.point import locate
from derive.refuter.refute import refute
from derive.refuter.search import Rough, numeric
from derive.refuter.structure import Structure
from derive.terms import HALF, INFINITY, ONE, ZERO, Exp

AXIOMS = trusted()
STAND_INS = {
    t.APPROACH: [t.ALONG_INTEGERS, t.Near(ONE), t.DOWNWARD],
    t.END: [ZERO, ONE, INFINITY, t.MINUS_INFINITY],
    t.LAW: [t.BernoulliLaw(HALF), t.PoissonLaw(t.TWO)],
}
X = t.Sym("argument")


def decay(x):
    return t.Ite(x > 0, Exp(-x), ZERO)


_EVENTUALLY = [{"p": lambda x: x > 1, "a": 1}, {"p": lambda x: x < 1, "a": 1}]
_SHAPES = [{"f": f} for f in (t.Abs, lambda x: x, lambda x: t.Min(x, ONE))]
_SERIES = [{"m": 1, "f": lambda k: HALF**k}]
_DENSITY = {"g": decay, "f": lambda x: x, "integrand": lambda x: x * Exp(-x), "t": 1}
_DENSITY |= {"low": ZERO, "high": INFINITY}
_UNIT = {"low": ZERO, "high": ONE, "f": lambda x: x**2, "g": lambda x: x}
EXAMPLES = {
    "eventually-along-integers": _EVENTUALLY,
    "eventually-upward": _EVENTUALLY,
    "eventually-downward": _EVENTUALLY,
    "eventually-above": _EVENTUALLY,
    "eventually-below": _EVENTUALLY,
    "eventually-near": [*_EVENTUALLY, {"p": lambda x: x > 0, "a": 1}],
    "eventually-always": [{"p": lambda x: x**2 >= 0}],
    "eventually-consequence": [{"p": lambda x: x > 0, "q": lambda x: x > -1}],
    "non-decreasing": _SHAPES,
    "increasing": _SHAPES,
    "supporting-lines": _SHAPES,
    "summable": _SERIES,
    "series": _SERIES,
    "induction": [{"m": 1, "p": lambda k: k <= k**2}],
    "mean-value": [{"a": 0, "b": 2, "f": lambda x: x**2, "g": lambda x: 2 * x}],
    "tends-continuous": [{"a": 0, "b": 4, "c": 1, "f": lambda x: x, "g": lambda x: x**2}],
    "l-hopital": [{"a": 0, "n": 1, "c": 1, "f": lambda x: 1 - t.Cos(x), "g": t.Sin}],
    "fundamental-theorem": [
        {"a": 1, "b": 2, "m": 1, "n": 4, "g": lambda x: x**2, "f": lambda x: 2 * x}
    ],
    "fundamental-theorem-upward": [
        {"a": 0, "m": -1, "n": 0, "g": lambda x: -Exp(-x), "f": lambda x: Exp(-x)}
    ],
    "fundamental-theorem-downward": [{"b": 0, "m": 0, "n": 1, "g": Exp, "f": Exp}],
    "integral-restricted": [_UNIT | {"start": HALF, "stop": ONE}],
    "integral-monotone": [_UNIT],
    "integral-dominated": [_UNIT],
    "integral-continuous": [{"a": 0, "b": 1, "f": Exp}],
    "integral-substitution": [
        _UNIT
        | {"start": ZERO, "stop": t.TWO, "g": lambda x: 2 - 2 * x}
        | {"slope": lambda _: t.Num(-2), "inverse": lambda y: 1 - y / 2}
    ],
    "density": [_DENSITY],
    "density-mean": [_DENSITY],
    "density-integrable": [_DENSITY],
    "extreme-value": [{"a": -1, "b": 2, "f": lambda x: 1 - x**2}],
    "erfc-tail": [{}],
}


class Paired(FullAnalyst):
    """A pairing of the rationals: one to one, so it extends to a measurable bijection ℝ² → ℝ."""

    def value(self, point, term):
        if isinstance(term, t.Pair):
            code = ",".join(str(point.value(part)) for part in term.args).encode()
            return fmpq(int.from_bytes(code))
        if isinstance(term, t.First | t.Second):
            code = int(point.value(term.operand))
            parts = code.to_bytes((code.bit_length() + 7) // 8).decode().split(",")
            return fmpq(parts[isinstance(term, t.Second)])
        return super().value(point, term)


class OnGrid(FullAnalyst):
    """Quantifiers over a grid, which is finer and wider for ∀, and equations to ten digits."""

    def truth(self, point, formula):
        if isinstance(formula, t.Forall):
            grid = [fmpq(k, 4) for k in (*range(-12, 13), -40, 40)]
            return every(point.at(formula.predicate, x) is not False for x in grid)
        if isinstance(formula, t.Exists):
            return some(point.at(formula.predicate, fmpq(k, 2)) for k in range(-4, 5))
        if formula == nodes.UNDECIDED:
            return None
        if isinstance(formula, t.ContinuousOn):
            middle = (formula.low + formula.high) / 2
            formula = t.Tends(t.Near(middle), formula.function, formula.function(middle))
        if isinstance(formula, t.Shape | t.Tends | t.HasDerivative | t.Eventually):
            with suppress(Unknown):
                return super().truth(point, formula)
            return True if isinstance(formula, t.Shape) else None
        return super().truth(point, formula)


def filled(name, values=None):
    """The guards and the claim, with symbols that are neither numbers nor functions filled in."""
    parts = AXIOMS[name].inputs
    symbols = sorted({x for part in parts for x in part.symbols}, key=lambda x: x.name)
    given = {x: (values or {}).get(x.name) for x in symbols}
    chosen = {
        x: t.lam(X, value(X)) if x.domain else t.as_term(value)
        for x, value in given.items()
        if value is not None
    }
    others = [x for x in reversed(symbols) if x.sort in STAND_INS and x not in chosen]
    for turn in range(3 if others else 1):
        for k, x in enumerate(others):
            chosen[x] = STAND_INS[x.sort][(turn + k) % len(STAND_INS[x.sort])]
        yield [t.substitute(part, chosen) for part in parts]


def outcomes(guards, claim, analyst):
    """The claim's parts where the guards hold: true, false, or None for balls that overlap."""
    structure = Structure(claim, guards)
    for layout in islice(layouts(structure), 10):
        try:
            instance = Instance(structure, layout, 16, 1500, nodes.Meter())
        except nodes.Unsupported:
            continue
        sampler = Sampler(numeric(instance.hypotheses), instance.variables, floats=Rough)
        points = sampler.draw(64 if instance.variables else 1, np.random.default_rng(0))
        rows = np.argsort(simple.costs(points), kind="stable")
        for row in rows[: 36 : 3 if instance.plain else 18]:
            guess = {x: simple.rational(column[row]) for x, column in points.columns.items()}
            with ctx.workprec(96), suppress(Undefined, Unknown):
                point = locate(sampler.recipes, guess, analyst)
                verdicts = map(point.truth, instance.hypotheses)
                if all(x or (x is None and isinstance(analyst, OnGrid)) for x in verdicts):
                    for part in t.conjuncts(instance.claim) or [t.TRUE]:
                        yield point.truth(part)


def exact_outcomes(guards, claim):
    return outcomes(guards, claim, Paired(fuel=30_000, proofs=0))


@pytest.mark.parametrize("name", sorted(AXIOMS.keys() - EXAMPLES.keys()))
def test_axiom_holds_on_instances(name):
    seen = set()
    for *guards, claim in filled(name):
        seen.update(exact_outcomes(guards, claim))
        counterexample = refute(claim, guards)
        assert counterexample is None or counterexample.kind == "undefined"
    assert seen, "no instance could be evaluated: add an example"
    assert False not in seen


def test_pairing_tells_the_parts_apart():
    x, y = t.Sym("x"), t.Sym("y")
    assert set(exact_outcomes([t.ne(x, y)], t.eq(t.First(t.Pair(x, y)), y))) == {False}


@pytest.mark.parametrize("name", EXAMPLES)
def test_axiom_holds_on_examples(name):
    for values in EXAMPLES[name]:
        seen = {
            outcome
            for *guards, claim in filled(name, values)
            for outcome in outcomes(guards, claim, OnGrid(proofs=0))
        }
        assert seen
        assert False not in seen


def fails_without(name, place):
    for *guards, claim in filled(name):
        others = guards[:place] + guards[place + 1 :]
        # The guard itself is false, or else this would be no case against leaving it out.
        if refute(claim, [*others, ~guards[place]]) or False in exact_outcomes(others, claim):
            return True
    return False


def truths(name, values):
    model = Model(values, values.get("junk", 17.0))
    return [model.holds(part) for part in AXIOMS[name].inputs]


@pytest.mark.parametrize("name", WITNESSES)
def test_axiom_holds_on_an_infinite_space(name):
    assert all(truths(name, WITNESSES[name][0]))


GUARDS = [(name, place) for name, axiom in AXIOMS.items() for place in range(len(axiom.inputs) - 1)]


@pytest.mark.parametrize(("name", "place"), GUARDS)
def test_axiom_fails_without_the_guard(name, place):
    instance, changes = WITNESSES.get(name, ({}, {}))
    if place in changes:
        *guards, claim = truths(name, instance | changes[place])
        assert guards == [other != place for other in range(len(guards))]
        assert not claim
    else:
        assert fails_without(name, place)
