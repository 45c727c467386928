"""The chance that a running count of successes ever meets a condition, without listing 2ⁿ paths."""

from typing import Annotated, Any

import numpy as np

from derive import terms
from derive.kernel import numbers
from derive.kernel.evaluate import Evaluator, indicator
from derive.kernel.numbers import NIL, UNIT, Number
from derive.prover.floats import ROUNDING, Estimate, Floats
from derive.terms import BOOL, REAL, Lam, Term

_LONGEST = 20  # in floats, whose work grows with the square


class Crossing(Term):
    """P(condition(t, Kₜ) for some t ≤ trials), with Kₜ the successes among the first t trials."""

    trials: Annotated[Term, REAL]
    success: Annotated[Term, REAL]
    condition: Annotated[Lam, terms.arrow(REAL, REAL, BOOL)]


def exact(point: Evaluator, term: Crossing) -> Number:
    trials, p = numbers.integer(point.value(term.trials)), point.value(term.success)
    alive, met = [UNIT], NIL  # the mass of the paths that have not met it, by their count
    for t in point.integers(1, trials):
        alive = [
            (1 - p) * stay + p * rise
            for stay, rise in zip([*alive, NIL], [NIL, *alive], strict=True)
        ]
        inner: Any = term.condition(terms.Num(int(t.p)))
        for k, mass in enumerate(alive):
            meets = indicator(point.at(inner, numbers.exact(k)))
            met, alive[k] = met + meets * mass, (1 - meets) * mass
    return met


def estimate(floats: Floats, term: Crossing) -> Estimate:
    if floats.bound:
        return np.full(1, np.nan), np.zeros(1)
    trials, p = floats.values(term.trials), floats.values(term.success)
    longest = int(np.max(np.where(trials <= _LONGEST, trials, 1), initial=1))
    floats.bound.append(floats.axis(np.arange(1.0, longest + 1)))
    inner: Any = term.condition.body
    margins = floats.at(inner, floats.axis(np.arange(longest + 1.0)))
    floats.bound.pop()
    meets = np.broadcast_to(margins > 0, (longest + 1, longest, floats.size))
    alive, met = np.zeros((longest + 1, floats.size)), np.zeros(floats.size)
    alive[0] = 1
    for t in range(longest):
        alive = (1 - p) * alive + p * np.roll(alive, 1, axis=0)
        met += np.where(t < trials, (alive * meets[:, t]).sum(axis=0), 0)
        alive = np.where(meets[:, t], 0, alive)
    return np.where(trials <= _LONGEST, met, np.nan), ROUNDING * longest * met
