"""The things that a description is about, and what can be said of several at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from derive import terms as t
from derive.reader.formulas import (
    close,
)
from derive.reader.tokens import Token
from derive.terms import OMEGA, Sym, Term

Tokens = Sequence[Token]


class NotUnderstoodError(Exception):
    """The words are known, but say nothing that a formula can of this subject."""


@dataclass(frozen=True)
class Subject:
    """A number, variable or event. A family is open in `index`, and a function in `point`."""

    term: Term
    tokens: Tokens
    index: Sym | None = None
    low: Term = t.ONE
    high: Term = t.INFINITY
    point: Sym | None = None
    is_member: bool = False  # the sentence itself quantifies over the index

    def at(self, index: Term) -> Term:
        return self.term if self.index is None else t.substitute(self.term, {self.index: index})

    def each(self, formula: Term) -> Term:
        """The formula for all members of a family, and at all points of a function."""
        formula = close(formula)
        if self.point is not None and self.point in formula.symbols:
            formula = t.forall(self.point, formula)
        if self.index is None or self.is_member:
            return formula
        return t.for_each(self.index, self.low, self.high, formula)


def as_variable(term: Term) -> t.Lam:
    return t.lam(OMEGA, t.Indicator(term) if term.sort == t.BOOL else term)


def some(subject: Subject) -> Term:
    if subject.index is None:
        return subject.term
    return t.for_some(subject.index, subject.low, subject.high, subject.term)


def _fresh_index(family: Subject, name: str, *avoid: Term) -> Sym:
    return t.fresh(name, [family.term, family.low, family.high, *avoid])


def independent_family(family: Subject) -> Term:
    i = _fresh_index(family, "i")
    members = t.lam(i, as_variable(family.at(i)))
    if family.high != t.INFINITY:
        return t.IndependentFamily(family.low, family.high, members)
    n = _fresh_index(family, "n", i)
    return t.for_each(n, family.low, t.INFINITY, t.IndependentFamily(family.low, n, members))


def identical_family(family: Subject) -> Term:
    i = _fresh_index(family, "i")
    same = t.SameLaw(as_variable(family.at(i)), as_variable(family.at(family.low)))
    return t.for_each(i, family.low, family.high, same)


def mutually_independent(variables: list[Term]) -> Iterator[Term]:
    numbers = [t.Indicator(x) if x.sort == t.BOOL else x for x in variables]
    for position, first in enumerate(numbers[: 1 if len(numbers) == 2 else None]):
        *others, rest = numbers[:position] + numbers[position + 1 :]
        for other in reversed(others):
            rest = t.Pair(other, rest)
        yield t.Independent(as_variable(first), as_variable(rest))


def pair(tag: str, first: Term, second: Term) -> Term:
    if tag == "independent":
        return t.Independent(as_variable(first), as_variable(second))
    if tag == "uncorrelated":
        return t.eq(t.Covariance(as_variable(first), as_variable(second)), 0)
    return close(t.ne(first, second) if tag == "distinct" else ~(first & second))


def all_pairs(tag: str, family: Subject) -> Term:
    i = _fresh_index(family, "i")
    j = _fresh_index(family, "j", i)
    body = t.ne(i, j) >> pair(tag, family.at(i), family.at(j))
    return t.for_each(i, family.low, family.high, t.for_each(j, family.low, family.high, body))
