"""Seeded points that satisfy hypotheses: at every scale, on boundaries, with equations solved."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np

from derive import terms
from derive.prover.floats import Array, Columns, Floats, is_numeric, unknowns
from derive.prover.isolate import isolate, occurs
from derive.terms import Term

_POOL = 1 << 13
_ROUND = (0, 0, 0, 1, 1, 1, 1, 2, 2, 1 / 2, 1 / 2, 3, 4, 1 / 3, 1 / 4, 5, 1 / 10, 10)


def sample(
    hypotheses: Iterable[Term], about: Iterable[Term] = (), count: int = 256, seed: int = 0
) -> Floats:
    """Up to `count` points (maybe none) for the atoms of the hypotheses and of `about`.

    Hypotheses that are not elementary, such as quantified ones, are ignored.
    """
    usable = [part for h in hypotheses for part in terms.conjuncts(h) if is_numeric(part)]
    sampler = Sampler(usable, unknowns([*usable, *about]))
    points = sampler.draw(count, np.random.default_rng(seed))
    return Floats(points.columns, len(points.origins))


class Points(NamedTuple):
    columns: dict[Term, Array]
    origins: Array  # for each point, the row that it was made from

    def take(self, rows: Array | slice) -> "Points":
        return Points({x: column[rows] for x, column in self.columns.items()}, self.origins[rows])


@dataclass
class Recipe:
    """How one variable is drawn, once the variables before it have been."""

    variable: Term
    integer: bool = False
    equation: Term | None = None  # which determines the variable
    solution: Term | None = None  # of that equation, if it has one in closed form
    lows: list[Term] = field(default_factory=list)
    highs: list[Term] = field(default_factory=list)
    edges: list[Term] = field(default_factory=list)  # where some other comparison turns
    checks: list[Term] = field(default_factory=list)


class Sampler:
    """Draws `variables` one at a time, and keeps the points that pass each hypothesis.

    Points also gather where the comparisons in `near` are tight.
    """

    def __init__(
        self,
        hypotheses: Iterable[Term],
        variables: Sequence[Term],
        near: Iterable[Term] = (),
        floats: Callable[[Columns, int], Floats] = Floats,
    ) -> None:
        self.floats = floats
        parts = dict.fromkeys(part for h in hypotheses for part in _parts(h))
        recipes = {x: Recipe(x, terms.IsInt(x) in parts) for x in variables}
        uses = {part: [x for x in variables if occurs(x, part)] for part in (*parts, *near)}
        self.closed = [part for part in parts if not uses[part]]
        self.recipes = _ordered(recipes, parts)
        place = {recipe.variable: index for index, recipe in enumerate(self.recipes)}
        for part, used in uses.items():
            if used:
                _learn(recipes[max(used, key=place.__getitem__)], part, part in parts)

    def draw(self, count: int, rng: np.random.Generator) -> Points:
        """At most `count` points."""
        for size in (count, 4 * count):
            points = self.vary({}, size, 1, rng)
            if len(points.origins) >= count // 8:
                break
        return points.take(slice(count))

    def vary(self, parents: Columns, size: int, chance: float, rng: np.random.Generator) -> Points:
        """Move each coordinate of `size` parents with this chance, and solve the equations anew."""
        points, old = Points({}, np.arange(size)), dict(parents)
        floats = self.floats({}, size)
        alive = np.full(size, all(floats.holds(part).all() for part in self.closed))
        with np.errstate(all="ignore"):
            for recipe in self.recipes:
                x = recipe.variable
                column = old.get(x)
                if column is None or chance:
                    column = _choose(recipe, floats, points.columns, column, chance, rng)
                if recipe.solution is not None:
                    # Where the solution is 0/0, the equation may hold for every value.
                    solved = floats.values(recipe.solution)
                    column = np.where(np.isfinite(solved), solved, column)
                elif recipe.equation is not None:
                    column = self._root(terms.Sub(*recipe.equation.args), x, column, points.columns)
                points.columns[x] = column
                floats.assign(x, column)
                alive &= np.isfinite(column)
                for check in recipe.checks:
                    alive &= floats.holds(check)
                survivors = np.count_nonzero(alive)
                if not survivors:
                    return Points({y.variable: np.zeros(0) for y in self.recipes}, np.arange(0))
                if 2 * survivors < size and chance and recipe is not self.recipes[-1]:
                    rows = np.resize(np.flatnonzero(alive), size)
                    points, old = points.take(rows), {y: cells[rows] for y, cells in old.items()}
                    floats, alive = self.floats(points.columns, size), np.full(size, True)
        return points.take(alive)

    def _root(self, gap: Term, variable: Term, start: Array, columns: Columns) -> Array:
        """The secant method. A point that does not converge then fails its check."""

        def at(points: Array) -> Array:
            return self.floats({**columns, variable: points}, len(points)).values(gap)

        old, new = start * 1.001 + 1e-6, start
        before = at(old)
        for _ in range(14):
            now = at(new)
            step = np.where(now == before, 0, now * (new - old) / (now - before))
            old, new, before = new, new - step, now
        return new


def _parts(hypothesis: Term) -> list[Term]:
    """Conjuncts, with ranges and bounds on an absolute value written as comparisons."""
    match hypothesis:
        case terms.And(left, right):
            return _parts(left) + _parts(right)
        case terms.InRange(x, low, high):
            return [terms.IsInt(x), low <= x, *([x <= high] if high.sort == terms.REAL else [])]
        case terms.Between(x, low, high):
            return [a < b for a, b in ((low, x), (x, high)) if a.sort == b.sort]
        case terms.Not(terms.Le(left, right)):
            return _parts(right < left)
        case terms.Not(terms.Lt(left, right)):
            return _parts(right <= left)
        case terms.Le(terms.Abs(x), limit) | terms.Lt(terms.Abs(x), limit):
            return [hypothesis.rebuild(pair) for pair in ((x, limit), (-limit, x))]
    return [hypothesis]


def _ordered(recipes: dict[Term, Recipe], parts: Iterable[Term]) -> list[Recipe]:
    """Give each equation a variable to determine, and put it after those that it depends on."""
    needs: dict[Term, list[Term]] = {}

    def depends(x: Term, on: Term) -> bool:
        return x == on or any(depends(y, on) for y in needs.get(x, ()))

    def solve(equation: Term, eliminations: int) -> None:
        used = [x for x in recipes if occurs(x, equation)]
        free = [
            x for x in used if x not in needs and not any(depends(y, x) for y in used if y != x)
        ]
        # Later variables first, but whole numbers last, and a side that is one variable before all.
        free.sort(key=lambda x: (recipes[x].integer, x not in equation.args, -used.index(x)))
        guesses = ((x, isolate(x, *equation.args)) for x in free)
        x, solution = next((pair for pair in guesses if pair[1] is not None), (None, None))
        if x is None:
            known = {y: value for y in used if (value := recipes[y].solution) is not None}
            if not free and known and eliminations and equation.size < 400:
                solve(terms.replace(equation, known), eliminations - 1)
            if not free or recipes[free[0]].integer:
                return
            x = free[0]
        recipes[x].equation, recipes[x].solution = equation, solution
        needs[x] = [y for y in used if y != x]

    bounded: set[Term] = set()  # those with a compound bound are drawn last
    for part in parts:
        if isinstance(part, terms.Eq):
            solve(part, 3)
        elif isinstance(part, terms.Relation):
            sides = (part.args, part.args[::-1])
            bounded.update(x for x, other in sides if other.symbols and other not in recipes)
    order: dict[Term, Recipe] = {}

    def visit(x: Term) -> None:
        if x not in order:
            for y in needs.get(x, ()):
                visit(y)
            order[x] = recipes[x]

    for x in sorted(recipes, key=lambda x: x in bounded):
        visit(x)
    return list(order.values())


def _learn(recipe: Recipe, part: Term, required: bool) -> None:
    x = recipe.variable
    if required and (part != terms.IsInt(x) or recipe.solution is not None):
        recipe.checks.append(part)
    if not isinstance(part, terms.Relation) or recipe.solution is not None:
        return
    ordering = required and not isinstance(part, terms.Eq)
    if ordering and part.right == x and not occurs(x, part.left):
        recipe.lows.append(part.left)
    elif ordering and part.left == x and not occurs(x, part.right):
        recipe.highs.append(part.right)
    elif len(recipe.edges) < 6 and (edge := isolate(x, part.left, part.right)) is not None:
        recipe.edges.append(edge)


@cache
def _pool() -> Array:
    """Rows of magnitudes, shares of an interval, signs, uniform numbers and small steps.

    Slices of one pool cost far less than fresh random numbers.
    """
    rng = np.random.default_rng(1)
    kind, plain = rng.random(_POOL), rng.choice(_ROUND, _POOL)
    spread = np.select([kind < 0.7, kind < 0.9, kind < 0.985], [1.2, 4.0, 12.0], 80.0)
    size = np.where(kind < 0.35, plain, np.exp(spread * rng.standard_normal(_POOL)))
    share = np.where(size <= 1, size, np.where(kind < 0.35, 1 - 1 / (size + 1e-300), 1))
    share = np.where(kind < 0.35, np.where(kind < 0.1, kind < 0.05, share), size / (1 + size))
    sign = rng.choice([-1.0, 1.0], _POOL)
    step = rng.standard_normal(_POOL) * 10 ** (0.5 - 3.5 * rng.random(_POOL) ** 2)
    return np.array([size, share, sign, rng.random(_POOL), step])


def _choose(
    recipe: Recipe,
    floats: Floats,
    earlier: Columns,
    parent: Array | None,
    chance: float,
    rng: np.random.Generator,
) -> Array:
    count, start = floats.size, int(rng.integers(_POOL))
    block = _pool()[:, start : start + count]
    if block.shape[1] < count:
        block = _pool().take(np.arange(start, start + count), axis=1, mode="wrap")
    size, share, sign, luck, step = block
    low = np.max([floats.values(end) for end in recipe.lows], axis=0) if recipe.lows else None
    high = np.min([floats.values(end) for end in recipe.highs], axis=0) if recipe.highs else None
    if recipe.integer:
        size = np.floor(size * np.where(luck < 0.7, 1, 8))
    if low is not None and high is not None:
        column = np.where(
            (luck > 0.7) & (low + size < high), low + size, low + share * (high - low)
        )
    elif low is not None or high is not None:
        column = low + size if low is not None else high - size
    else:
        column = sign * size
    if earlier:
        twin = list(earlier.values())[start % len(earlier)]
        column = np.where(luck < 0.08, twin * np.where(luck < 0.06, 1, 1 + step), column)
    for index, edge in enumerate(recipe.edges):
        there = floats.values(edge) * np.where(sign > 0, 1, 1 + step)
        turn = (luck * 1000).astype(int) % (2 * len(recipe.edges) + 1) == index
        column = np.where(turn & np.isfinite(there), there, column)
    if parent is not None:
        fate = rng.random(count) / chance
        base = 0 if low is None else low
        moved = np.where(sign > 0, base + (parent - base) * np.exp(step), parent + step)
        if high is not None:
            moved = np.where(luck < 0.4, high - (high - parent) * np.exp(step), moved)
        column = np.where(fate < 0.2, column, np.where(fate < 1, moved, parent))
    if recipe.integer:
        column = np.floor(column + (luck * 64) % 1 * 0.999)
    if low is not None:
        column = np.maximum(column, np.ceil(low) if recipe.integer else low)
    if high is not None:
        column = np.minimum(column, np.floor(high) if recipe.integer else high)
    return np.asarray(column)
