"""Sample points that steer the search. One that is in doubt must never rule out a true goal."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from derive.prover import floats
from derive.prover.floats import TIE, Array, Estimate, Floats
from derive.prover.real.field import is_plain
from derive.prover.samples import Sampler
from derive.terms import (
    BOOL,
    Abs,
    Ceil,
    Eq,
    Erfc,
    Exp,
    Floor,
    Indicator,
    Ite,
    Log,
    NormalCdf,
    Pow,
    Sym,
    Term,
)

POINTS = 128
FEW_POINTS = 24
UNDERFLOW = 1e-280
WILD = 1e9  # beyond this scale, and below its inverse, floats mislead
MODERATE = 30  # at points this small, a value that is not finite is undefined, not an overflow


class Points(Floats):
    """Takes a tie for a truth only where rounding cannot have made it."""

    def estimate(self, term: Term) -> Estimate:
        if known := self.known.get(term):
            return known
        value, error = super().estimate(term)
        if isinstance(term, Ite | Indicator) and not _ties_are_true(term.condition):
            error = np.where(np.abs(self.margin(term.condition)) > TIE, error, np.inf)
        elif isinstance(term, Exp | Pow | Erfc | NormalCdf) and not is_plain(term):
            base, spread = self.estimate(term.args[0])
            is_exact = (base == 0) & (spread < 1)
            error = np.where((np.abs(value) > UNDERFLOW) | is_exact, error, np.inf)
        elif isinstance(term, Floor | Ceil):
            operand, spread = self.estimate(term.operand)
            distance = np.abs(operand - np.rint(operand))
            is_exact = (distance == 0) & (spread < 1e-4) & is_plain(term.operand)
            error = np.where((distance > 4 * spread) | is_exact, error, 1 + spread)
        self.known[term] = value, error
        return value, error

    def surely(self, formula: Term) -> Array:
        return self.margins(formula) > (0 if _ties_are_true(formula) else TIE)

    def ties_at_round_point(self, relation: Term) -> bool:
        """Whether the sides agree where each symbol is a half of a small integer."""
        columns = [self.values(symbol) for symbol in relation.symbols]
        is_round = np.all([(np.abs(x) <= 2) & (2 * x % 1 == 0) for x in columns], axis=0)
        return bool((is_round & (np.abs(self.margins(relation)) <= TIE)).any())

    def is_moderate(self) -> Array:
        small = [np.abs(v) < MODERATE for x, (v, _) in self.known.items() if isinstance(x, Sym)]
        return np.all(small, axis=0) if small else np.full(self.size, True)


@lru_cache(maxsize=4096)
def _ties_are_true(formula: Term) -> bool:
    """An equation always ties. Elsewhere a symbol on one side can absorb the rounding."""

    def is_bare(side: Term) -> bool:
        return isinstance(side.operand if isinstance(side, Abs) else side, Sym)

    found = comparisons(formula)
    has_equation = any(isinstance(part, Eq) for part in found)
    return has_equation or all(any(map(is_bare, part.args)) for part in found)


def comparisons(formula: Term) -> list[Term]:
    """The parts of a formula that its connectives join."""
    if any(arg.sort == BOOL for arg in formula.args):
        return [part for arg in formula.args for part in comparisons(arg)]
    return [formula]


def points_of(columns: Mapping[Term, Array]) -> Points:
    return Points(columns, len(next(iter(columns.values()), [0])))


@lru_cache(maxsize=256)
def draw(
    hypotheses: tuple[Term, ...], goal: Term, more: tuple[Term, ...] = ()
) -> dict[Term, Array]:
    """Seeded columns for all the symbols, with points on the goal's edges. They may be empty."""
    variables = list(dict.fromkeys([*floats.unknowns([*hypotheses, goal]), *more]))
    near = [part for part in comparisons(goal) if part != goal]
    near += [part.args[0] for part in goal.walk() if isinstance(part, Ite | Indicator)]
    columns = Sampler(hypotheses, variables, near).draw(POINTS, np.random.default_rng(0))[0]
    points = points_of(columns)
    kept = np.full(points.size, True)
    for each in hypotheses:
        kept &= _ties_are_true(each) or points.surely(each)
    sizes = [np.abs(column) for column in columns.values()]
    tame = kept & np.all([(x < WILD) & ((x > 1 / WILD) | (x == 0)) for x in sizes], axis=0)
    kept = tame if np.count_nonzero(tame) >= FEW_POINTS else kept
    return {x: column[kept] for x, column in columns.items()}


def is_regular(points: Floats, term: Term) -> Array:
    """Where a term is finite without the help of 0·log 0, which intervals and derivatives lack."""
    logs = [part for part in term.walk() if isinstance(part, Log)]
    with np.errstate(all="ignore"):
        return np.isfinite(
            sum((points.estimate(each)[0] for each in logs), points.estimate(term)[0])
        )
