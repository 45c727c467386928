"""One set of hypotheses, with points that satisfy them and the atoms of its normal form."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from derive.kernel import logic
from derive.kernel.theorem import Theorem
from derive.prover.context import Context, Search
from derive.prover.floats import Array
from derive.prover.real.field import Field, is_plain
from derive.prover.real.opening import opened
from derive.prover.real.points import FEW_POINTS, draw, points_of
from derive.terms import (
    TRUE,
    Term,
)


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
        super().__init__(search, tuple(part for fact in facts for part in opened(fact)))
        self.provers, self.columns = provers, columns
        self.aside = {**aside, **self.known}
        self.points = points_of(columns)
        self.field = Field(lambda bottom: provers.nonzero(self, bottom) is not None)
        self.tower = Tower()
        self.plain = [fact for fact in self.facts if is_plain(fact.conclusion)]
        self.normal_facts: dict[Term, list[Theorem]] = {}  # the forms of each other fact
        self.false_over_reals: set[Term] = set()  # goals for which the solver has a model
        self.learned: list[Theorem] = []  # signs that were carried over to normal forms

    def within(self, facts: Iterable[Theorem], columns: Mapping[Term, Array]) -> "Scope":
        """A scope whose facts follow from these ones, or are discharged by the caller."""
        self.search.spend(1)
        inner = Scope(self.search, self.provers, facts, columns, self.aside)
        inner.done = self.done
        return inner

    def supposing(self, formula: Term) -> "Scope":
        """The caller discharges the formula from what it proves there."""
        facts = [*self.facts, logic.assume(formula)]
        kept = self.points.surely(formula)
        columns = {x: column[kept] for x, column in self.columns.items()}
        if np.count_nonzero(kept) < FEW_POINTS:
            self.search.spend(2)
            drawn = draw(tuple(fact.conclusion for fact in facts), TRUE, tuple(self.columns))
            columns = {x: np.concatenate([columns[x], drawn[x]]) for x in columns}
        inner = self.within(facts, columns)
        inner.done |= {formula}
        return inner

    def linearly(self, goal: Term, premises: tuple[Theorem, ...]) -> Theorem | None:
        """Real analysis has better ways with what the solver gives up on."""
        return None

    def has_decided(self, condition: Term) -> bool:
        """Whether this scope is within one case of a split on the condition."""
        return condition in self.done or ~condition in self.done

    def fails(self, formula: Term) -> bool:
        """Whether the formula is false at some point, by more than rounding explains."""
        return bool(self.points.fails(formula).any())


Solve = Callable[[Scope, Term], Theorem | None]
