"""Interval arithmetic, and where to cut a line so that intervals and derivatives share the work."""

from fractions import Fraction
from math import ceil, floor, inf, isfinite, log2

import numpy as np

from derive.kernel import logic
from derive.kernel.enclose import enclose
from derive.kernel.theorem import Theorem
from derive.prover.context import attempt
from derive.prover.floats import Array, Floats
from derive.prover.real.points import is_regular
from derive.prover.real.scope import Scope
from derive.prover.rules import mp, need
from derive.terms import Implies, Le, Lt, Num, Sym, Term, rational

MOST_SYMBOLS = 3
MOST_NODES = 15_000  # evaluated on all the pieces of one box
FAR = 1e4  # samples beyond this show no bound
GRID = 400
TIGHT = 1e-7  # a relative margin that intervals will not reach


def _bound(scope: Scope, symbol: Sym, side: int) -> Fraction | float:
    """A short rational that provably bounds the symbol above (1) or below (−1), or an infinity."""
    extreme = float(np.max(side * scope.columns[symbol]))
    if extreme < FAR:
        short = Fraction(extreme).limit_denominator(1000)
        guesses = [short] if abs(short - extreme) < 1e-9 else []
        for fact in scope.known:
            if isinstance(fact, Le | Lt) and fact.args[side < 0] == symbol:
                stated = rational(fact.args[side > 0])
                guesses += [] if stated is None else [side * stated]
        guesses += [Fraction(ceil(extreme * parts - 1e-9), parts) for parts in (100, 10, 1)]
        for end in [side * each for each in sorted(set(guesses))]:
            goal = symbol <= Num(end) if side > 0 else Num(end) <= symbol
            if proof := scope.aside.get(goal) or scope.provers.settle(scope, goal):
                scope.aside[goal] = proof
                return end
    return side * inf


def box_of(scope: Scope, symbol: Sym) -> tuple[Fraction | float, Fraction | float]:
    key = (box_of, symbol)
    if key not in scope.memory:
        scope.memory[key] = _bound(scope, symbol, -1), _bound(scope, symbol, 1)
    return scope.memory[key]  # type: ignore[no-any-return]


def _grid(low: Fraction | float, high: Fraction | float) -> Array:
    """From end to end, denser near the ends. An infinite end is a large number."""
    share: Array = (1 - np.cos(np.linspace(0, np.pi, GRID + 1))) / 2
    if isfinite(low) and isfinite(high):
        return float(low) + share * float(high - low)
    reach: Array = np.concatenate([[0], np.geomspace(1e-3, FAR, GRID)])
    if isfinite(low) or isfinite(high):
        return float(low) + reach if isfinite(low) else float(high) - reach[::-1]
    return np.concatenate([-reach[:0:-1], reach])


def by_intervals(scope: Scope, goal: Term) -> Theorem | None:
    """For an inequality that has room to spare on the whole closed box."""
    if len(goal.symbols) > MOST_SYMBOLS or not scope.points.size:
        return None
    if (np.abs(scope.points.margins(goal)) < TIGHT).any():
        return None
    box = {symbol: box_of(scope, symbol) for symbol in sorted(goal.symbols, key=hash)}
    stride = (1, 20, 50)[len(box) - 1]
    axes = np.meshgrid(*(_grid(*ends)[::stride] for ends in box.values()))
    columns: dict[Term, Array] = dict(zip(box, (axis.ravel() for axis in axes), strict=True))
    points = Floats(columns, axes[0].size)
    margins = points.margins(goal)
    near = np.all([np.abs(column) < 20 for column in columns.values()], axis=0)
    if (margins < TIGHT).any() or (near & ~is_regular(points, goal.args[1])).any():
        return None
    bounded = all(isfinite(end) for ends in box.values() for end in ends)
    for pieces in (16, 96, MOST_NODES // goal.size) if bounded else (24,):
        scope.search.spend(pieces * goal.size / 100)
        if theorem := attempt(enclose, goal, box, pieces):
            while isinstance(theorem.conclusion, Implies):
                theorem = mp(theorem, need(scope.aside.get(theorem.conclusion.left)))
            return logic.because("interval arithmetic", theorem)
    return None


def _short(low: float, high: float) -> Fraction:
    """A number of few binary digits in the middle half of an interval."""
    step = Fraction(2) ** floor(log2((high - low) / 2))
    return round(Fraction((low + high) / 2) / step) * step


def cuts(scope: Scope, symbol: Sym, goal: Term, functions: list[Term]) -> list[Fraction]:
    """Points that fence off each hard place of a goal in one symbol, short of any turn near it.

    A hard place is an infinite end, or a point where the goal is tight or undefined.
    """
    low, high = box_of(scope, symbol)
    grid = _grid(low, high)
    points = Floats({symbol: grid}, len(grid))
    scope.search.spend(2)
    functions = [each for each in functions if each.symbols == {symbol}]
    with np.errstate(all="ignore"):
        turns = sorted(float(grid[k]) for each in functions for k in _turns(points, each))
        gap = points.values(goal.args[1])
        minima = [k for k in _turns(points, goal.args[1]) if gap[k] <= min(gap[k - 1], gap[k + 1])]
        # Between two nodes, a zero shows as a value no greater than the rise to the next node.
        hard = [
            float(grid[k])
            for k in minima
            if 2 * gap[k] <= max(gap[k - 1], gap[k + 1]) or not points.margins(goal)[k] > TIGHT
        ]
    ends = [(float(low), 0), (float(high), -1)]
    regular = is_regular(points, goal.args[1])
    roomy = regular & (points.margins(goal) > TIGHT)
    hard += [end for end, k in ends if isfinite(end) and not roomy[k]]
    marks = [*turns, *hard, *(end for end, _ in ends if isfinite(end))]
    undefined = any(isfinite(end) and not regular[k] for end, k in ends)
    if not marks or not (turns or undefined or isinstance(goal, Lt)):
        return []
    # An infinite end is fenced off beyond every mark.
    outermost = [min(marks) - 1 - abs(min(marks))] if low == -inf else []
    outermost += [max(marks) + 1 + abs(max(marks))] if high == inf else []
    found = {_short(*sorted((end, min(marks, key=lambda m: abs(m - end))))) for end in outermost}
    for place in hard:
        blur = 1e-2 * (1 + abs(place)) if place not in (low, high) else 1e-9
        if before := [mark for mark in marks if mark < place - blur]:
            found.add(_short(max(before), place))
        if after := [mark for mark in marks if mark > place + blur]:
            found.add(_short(place, min(after)))
    return sorted(cut for cut in found if low < cut < high)


def _turns(points: Floats, function: Term) -> list[int]:
    """The nodes where the function changes direction, by more than rounding."""
    value, error = (np.broadcast_to(each, points.size) for each in points.estimate(function))
    step = np.diff(value)
    clear = np.flatnonzero(np.abs(step) > 8 * (error[1:] + error[:-1]))
    changes = np.flatnonzero(np.diff(np.sign(step[clear])))
    return [int(clear[k] + 1 + clear[k + 1]) // 2 for k in changes]
