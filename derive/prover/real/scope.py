"""One set of hypotheses, with points that satisfy them and the atoms of its normal form."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from derive.kernel import logic
from derive.kernel.ring import whole_exponent
from derive.kernel.theorem import Theorem
from derive.prover import floats
from derive.prover.context import Context, Search
from derive.prover.floats import Array, Floats
from derive.prover.real.field import Field
from derive.prover.samples import Sampler
from derive.terms import (
    BOOL,
    REAL,
    TRUE,
    Add,
    Div,
    Indicator,
    Ite,
    Mul,
    Neg,
    Num,
    Sub,
    Sym,
    Term,
    rational,
)

POINTS = 128
FEW_POINTS = 24
MODERATE = 30  # at points this small, a value that is not finite is undefined, not an overflow


class Reduction(NamedTuple):
    """atom^degree = value, where the value is a polynomial in other atoms."""

    degree: int
    value: Term
    theorem: Theorem


@dataclass
class Tower:
    """The transcendental and algebraic atoms. Each `pair` is a theorem Exp(u) = v."""

    exponents: list[Term] = field(default_factory=list)  # linearly independent over ℚ
    angles: list[Term] = field(default_factory=list)  # likewise
    logs: dict[Term, Theorem] = field(default_factory=dict)  # the pair of each Log atom
    roots: dict[Term, int] = field(default_factory=dict)  # the degree in use for each radicand
    reductions: dict[Term, Reduction] = field(default_factory=dict)
    pairs: dict[Term, Theorem] = field(default_factory=dict)  # by u, as they were written too
    refinements: int = 0  # how often an atom has become a power of a new one


@dataclass(frozen=True)
class Provers:
    """What the normal form calls back for its side conditions."""

    nonzero: Callable[["Scope", Term], Theorem | None]
    settle: Callable[["Scope", Term], Theorem | None]


class Scope(Context):
    """Its facts mention no opaque term but real symbols.

    `aside` holds further facts, which are looked up but never sent to the solver.
    """

    def __init__(
        self,
        search: Search,
        provers: Provers,
        facts: Iterable[Theorem],
        columns: Mapping[Term, Array],
        aside: Mapping[Term, Theorem],
    ) -> None:
        super().__init__(search, tuple(facts))
        self.provers, self.columns = provers, columns
        self.aside = {**aside, **self.known}
        self.points = points_of(columns)
        self.field = Field(lambda bottom: provers.nonzero(self, bottom) is not None)
        self.tower = Tower()
        self.plain = [fact for fact in self.facts if is_plain(fact.conclusion)]
        self.normal_facts: dict[Term, list[Theorem]] = {}  # the forms of each other fact
        self.learned: list[Theorem] = []  # signs that were carried over to normal forms

    def within(self, facts: Iterable[Theorem], columns: Mapping[Term, Array]) -> "Scope":
        """A scope whose facts follow from these ones, or are discharged by the caller."""
        self.search.spend(1)
        return Scope(self.search, self.provers, facts, columns, self.aside)

    def supposing(self, formula: Term) -> "Scope":
        """The caller discharges the formula from what it proves there."""
        facts = [*self.facts, logic.assume(formula)]
        kept = self.points.holds(formula)
        columns = {x: column[kept] for x, column in self.columns.items()}
        if np.count_nonzero(kept) < FEW_POINTS:
            self.search.spend(2)
            drawn = draw(tuple(fact.conclusion for fact in facts), TRUE, tuple(self.columns))
            columns = {x: np.concatenate([columns[x], drawn[x]]) for x in columns}
        return self.within(facts, columns)

    def fails(self, formula: Term) -> bool:
        """Whether the formula is false at some point, by more than rounding explains."""
        return bool(self.points.fails(formula).any())


@lru_cache(maxsize=256)
def draw(
    hypotheses: tuple[Term, ...], goal: Term, more: tuple[Term, ...] = ()
) -> dict[Term, Array]:
    """Seeded columns for all the symbols, with points on the goal's edges. They may be empty."""
    variables = list(dict.fromkeys([*floats.atoms([*hypotheses, goal]), *more]))
    near = [part for part in comparisons(goal) if part != goal or is_plain(goal)]
    near += [part.args[0] for part in goal.walk() if isinstance(part, Ite | Indicator)]
    return Sampler(hypotheses, variables, near).draw(POINTS, np.random.default_rng(0))[0]


def points_of(columns: Mapping[Term, Array]) -> Floats:
    return Floats(columns, len(next(iter(columns.values()), [0])))


@lru_cache(maxsize=16384)
def is_plain(term: Term) -> bool:
    """Polynomial in the symbols, so that the solver needs nothing else to understand it."""
    if isinstance(term, Div):
        return bool(rational(term.right)) and is_plain(term.left)
    if term.sort != REAL or isinstance(term, Sym | Num | Add | Sub | Mul | Neg):
        return all(map(is_plain, term.args))
    return (whole_exponent(term) or -1) > 0 and is_plain(term.args[0])


def comparisons(formula: Term) -> list[Term]:
    """The parts of a formula that its connectives join."""
    if any(arg.sort == BOOL for arg in formula.args):
        return [part for arg in formula.args for part in comparisons(arg)]
    return [formula]
