"""Looking for a point where a ground statement fails: floats suggest, and `Point` certifies."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np
from flint import ctx

from derive import terms
from derive.kernel.numbers import OutOfReach, Undefined, Unknown
from derive.prover.floats import TIE, Array, Columns, Estimate, Floats
from derive.prover.samples import Points, Sampler
from derive.refuter import crossing, nodes, simple
from derive.refuter.nodes import Meter
from derive.refuter.point import Analyst, Point, locate, node_cost
from derive.terms import Lam, Term

_LINEAGES = 32
# Nodes that floats cannot evaluate. A statement with one is tried exactly at a few simple points.
_ANALYTIC = (
    terms.Series,
    terms.Summable,
    terms.Integral,
    terms.HasIntegral,
    terms.Extremum,
    terms.Approach,
    terms.Derivative,
    terms.HasDerivative,
    terms.ContinuousOn,
    terms.Shape,
)
_SCALES = (1e-3, 0.03, 0.2, 0.5, 1, 2, 3, 5, 12, 50)
_GRID = np.array([0, *_SCALES, *(-scale for scale in _SCALES)], dtype=float)

Guess = Mapping[Term, Fraction | Term]


@dataclass(frozen=True)
class Effort:
    points: int  # in each round
    starts: int
    rounds: int  # of local search, after each start
    longest: int  # terms in a sum
    attempts: int  # exact evaluations where floats are blind
    scrutiny: int  # exact evaluations where floats see a tie or overflow
    precisions: tuple[int, ...]
    work: int  # after which no new round starts


@dataclass(frozen=True)
class Hit:
    """Every hypothesis is true at `point`, and the claim is false there, or `undefined`."""

    point: Point
    precision: int
    undefined: bool


class Rough(Floats):
    """Tests a quantifier over infinitely many values on a grid. What it cannot compute is nan."""

    def __init__(
        self, columns: Columns, size: int, longest: int = 64, meter: Meter | None = None
    ) -> None:
        super().__init__(columns, size, longest)
        self.meter = meter or Meter()
        self.meter.work += 6 * len(columns) + 30

    def at(self, function: Lam, points: Array) -> Any:
        cells = self.size * math.prod(len(axis) for axis in (*self.bound, points))
        self.meter.work += min(function.size, 120) * (1 + cells // 12_000)
        return super().at(function, points)

    def other_estimate(self, term: Term) -> Estimate:
        if isinstance(term, crossing.Crossing):
            return crossing.estimate(self, term)
        if isinstance(term, nodes.Attempt):
            return self.estimate(term.operand)
        return np.full(1, np.nan), np.zeros(1)

    def other_margin(self, formula: Term) -> Array:
        if isinstance(formula, nodes.Both):
            return np.asarray(np.minimum(self.margin(formula.left), self.margin(formula.right)))
        if isinstance(formula, nodes.Finite):
            return np.where(np.isnan(self.estimate(formula.mean)[0]), -TIE, 1.0)
        if not isinstance(formula, terms.Forall) or len(self.bound) > 1:
            return np.full(1, np.nan)
        grid = self.axis(_GRID[::3] if self.bound else _GRID)
        margins = self.at(formula.predicate, grid) + 0 * grid
        return np.asarray(np.fmin.reduce(margins))


class Search:
    def __init__(
        self,
        claim: Term,
        hypotheses: Sequence[Term],
        variables: Sequence[Term],
        effort: Effort,
        analyst: Analyst,
    ) -> None:
        self.claim, self.hypotheses = claim, hypotheses
        self.effort, self.analyst = effort, analyst
        self.rng = np.random.default_rng(0)
        self.meter = Meter()
        usable = numeric(hypotheses)
        self.blind = len(usable) < len(hypotheses) or not numeric([claim])
        turns = (
            x for x in nodes.subterms([claim]) if isinstance(x, terms.Relation) and not x.loose
        )
        near = [x for x in islice(turns, 12) if x is not claim or not isinstance(x, terms.Eq)]
        self.sampler = Sampler(usable, variables, near, self._floats)
        self.size = sum(1 for _ in nodes.subterms(usable))
        self.tried: set[tuple[Fraction | Term, ...]] = set()
        self.undefined: Hit | None = None
        self.defined_somewhere = False

    def run(self) -> Hit | None:
        """A point where the claim is false. One where it is undefined is left in `undefined`."""
        if self.blind and not self.effort.attempts:
            self.defined_somewhere = True  # for all that is known
            return None
        for start in range(self.effort.starts if self.sampler.recipes else 1):
            points = self.sampler.draw(self.effort.points if self.sampler.recipes else 1, self.rng)
            if not len(points.origins):
                return None
            margins = self._margins(points)
            self.defined_somewhere |= not np.isnan(margins).all()
            hit = self._first(self._suspects(points, margins))
            if hit is None and start == 0:
                hit = self._first(self._doubts(points, margins))
            if hit is None and self.sampler.recipes and not self.blind:
                hit = self._descend(points, margins)
            if hit or self.blind or self.meter.work > self.effort.work:
                return hit
        return None

    def simplest(self, hit: Hit) -> Hit:
        """A hit of the same kind at rounder numbers."""
        guess = simple.coordinates(hit.point.values)
        stalls = 2 if self.blind or not guess else 0
        limit = self.meter.work + 2 * self.effort.work + 4000
        while stalls < 2 and self.meter.work < limit and np.isfinite(list(guess.values())).all():
            rounder = simple.roundings(guess, self.effort.points, self.rng)
            points = self.sampler.vary(rounder, self.effort.points, 0, self.rng)
            margins = self._margins(points)
            costs = simple.costs(points)
            wanted = np.isnan(margins) if hit.undefined else margins < 0
            rows = np.flatnonzero(wanted & (costs < simple.cost(guess) - 1e-6))
            found = (
                self._judge(x) for x in self._guesses(points, rows[np.argsort(costs[rows])], 4)
            )
            better = next((x for x in found if x and x.undefined == hit.undefined), None)
            if better and simple.cost(now := simple.coordinates(better.point.values)) < simple.cost(
                guess
            ):
                hit, guess = better, now
            else:
                stalls += 1
        return hit

    def _floats(self, columns: Columns, size: int) -> Rough:
        self.meter.work += self.size * (not columns)  # a new round of the sampler
        return Rough(columns, size, self.effort.longest, self.meter)

    def _margins(self, points: Points) -> Array:
        if not len(points.origins):
            return np.zeros(0)
        floats = self._floats(points.columns, len(points.origins))
        margins = floats.margins(self.claim)
        self.meter.work += len(floats.known) + 12 * len(points.columns)
        return margins

    def _guesses(self, points: Points, rows: Iterable[int], limit: int) -> Iterator[Guess]:
        """Up to `limit` of these rows that have not been tried, as rationals."""
        for row in islice(rows, 12 * limit):
            guess = {x: simple.rational(column[row]) for x, column in points.columns.items()}
            if (key := tuple(guess.values())) not in self.tried:
                self.tried.add(key)
                yield guess
                limit -= 1
                if not limit:
                    return

    def _by_cost(self, points: Points, wanted: Array, limit: int) -> Iterator[Guess]:
        rows = np.flatnonzero(wanted)
        if len(rows):
            order = np.argsort(simple.costs(points.take(rows)), kind="stable")
            yield from self._guesses(points, rows[order], limit)

    def _suspects(self, points: Points, margins: Array) -> Iterator[Guess]:
        failing = margins < -TIE
        yield from self._by_cost(points, failing, max(3, self.effort.attempts * self.blind))
        rows = np.flatnonzero(failing)
        yield from self._guesses(points, rows[np.argsort(margins[rows], kind="stable")], 2)

    def _doubts(self, points: Points, margins: Array) -> Iterator[Guess]:
        """Points at which floats cannot tell: ties, overflow, and what may be undefined."""
        attempts = self.effort.attempts if self.blind else self.effort.scrutiny
        yield from self._by_cost(points, margins == -TIE, 2 + attempts // 4)
        yield from self._by_cost(points, np.isnan(margins), 1 + attempts)
        if attempts:
            unclear = np.flatnonzero(~(np.abs(margins) > TIE))
            yield from self._guesses(points, unclear, attempts)
            yield from self._by_cost(points, np.full(len(margins), True), 2)
            yield from self._past_edges(points)

    def _past_edges(self, points: Points) -> Iterator[Guess]:
        """On and around the places where the claim turns, which may be beyond the floats."""
        if self.sampler.recipes and (last := self.sampler.recipes[-1]).edges:
            guess = {x: simple.rational(column[0]) for x, column in points.columns.items()}
            for edge in last.edges[:2]:
                for there in (edge, 2 * edge, edge / 2, edge**2):
                    yield {**guess, last.variable: terms.Ceil(there) if last.integer else there}

    def _descend(self, points: Points, margins: Array) -> Hit | None:
        """Several lineages, so that one tight point does not draw the whole search."""
        scores = np.where(margins > TIE, margins, np.inf)
        ranked = np.argsort(scores, kind="stable")[: np.count_nonzero(scores < np.inf)]
        if not len(ranked):
            return None
        chosen = ranked[(np.linspace(0, 0.9, _LINEAGES) ** 2 * len(ranked)).astype(int)]
        parents, scores = points.take(chosen), scores[chosen]
        litter = np.arange(self.effort.points) % _LINEAGES
        chance = min(0.7, 2 / len(self.sampler.recipes))
        for _ in range(self.effort.rounds):
            if self.meter.work > self.effort.work:
                break
            children = self.sampler.vary(
                parents.take(litter).columns, len(litter), chance, self.rng
            )
            margins = self._margins(children)
            if hit := self._first(self._suspects(children, margins)):
                return hit
            lineages = litter[children.origins]
            rows = np.flatnonzero((margins > TIE) & (margins <= scores[lineages]))
            rows = rows[np.argsort(-margins[rows], kind="stable")]  # the best is written last
            scores[lineages[rows]] = margins[rows]
            for x, column in parents.columns.items():
                column[lineages[rows]] = children.columns[x][rows]
        return None

    def _first(self, guesses: Iterable[Guess]) -> Hit | None:
        for guess in guesses:
            if self.meter.work > 3 * self.effort.work:
                break
            hit = self._judge(guess)
            if hit and not hit.undefined:
                return hit
            self.undefined = self.undefined or hit
        return None

    def _judge(self, guess: Guess) -> Hit | None:
        for precision in self.effort.precisions[: 1 if self.blind else None]:
            try:
                with ctx.workprec(precision):
                    return self._certify(guess, precision)
            except (OutOfReach, Undefined):
                break
            except Unknown:
                continue
        return None

    def _certify(self, guess: Guess, precision: int) -> Hit | None:
        point = locate(self.sampler.recipes, guess, self.analyst)
        start, last = point.work, self.blind or precision == self.effort.precisions[-1]
        try:
            try:
                verdict = self._is_true(point, self.claim, last)
            except Undefined:
                verdict = None
            self.defined_somewhere |= verdict is not None
            if verdict or not all(self._is_met(point, h, last) for h in self.hypotheses):
                return None
            return Hit(point, precision, undefined=verdict is None)
        except Unknown:
            self.defined_somewhere = True  # for all that is known
            raise
        finally:
            self.meter.work += 10 + (len(point.known) + (start - point.work) * node_cost()) // 3

    def _is_true(self, point: Point, claim: Term, last: bool) -> bool:
        """A strict comparison is false at a tie, which no ball shows, but a proof may."""
        if (verdict := point.truth(claim)) is not None:
            return verdict
        if (
            last
            and isinstance(claim, terms.Lt)
            and self.analyst.proves(point, claim.right <= claim.left)
        ):
            return False
        if last and isinstance(claim, terms.Not) and self.analyst.proves(point, claim.operand):
            return False
        raise Unknown

    def _is_met(self, point: Point, hypothesis: Term, last: bool) -> bool:
        if (verdict := point.truth(hypothesis)) is not None:
            return verdict
        if last and self.analyst.proves(point, hypothesis):
            return True
        raise Unknown


def numeric(formulas: Sequence[Term]) -> list[Term]:
    """Those that floats can evaluate."""
    return [formula for formula in formulas if not _is_analytic(formula)]


@lru_cache(maxsize=16384)
def _is_analytic(term: Term) -> bool:
    return isinstance(term, _ANALYTIC) or any(map(_is_analytic, term.args))
