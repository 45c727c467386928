"""Nodes that exist only inside the refuter, once a statement has been put in a concrete model."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from derive.terms import (
    FALSE,
    INFINITY,
    MINUS_INFINITY,
    ONE,
    TRUE,
    And,
    Between,
    Div,
    Exp,
    Formula,
    Mul,
    Sym,
    Term,
    Unary,
    conjunction,
)


class Unsupported(Exception):
    """This model cannot express the statement."""


@dataclass
class Meter:
    """Counts roughly the nodes evaluated, so that several searches can share a budget."""

    work: int = 0


class Unreached(Term):
    """A number about which nothing is known, not even that it exists."""


class Undecided(Formula):
    """The unknown rest of a formula: `necessary & UNDECIDED`, or `sufficient | UNDECIDED`."""


class Wobble(Term):
    """Some number in [−1, 1], which may vary with everything."""


class Attempt(Unary):
    """A term that the statement did not write, so that its being undefined refutes nothing."""


class Both(And):
    """Two instances of a quantifier, each of which must be defined whatever the other says."""


UNREACHED, UNDECIDED, WOBBLE = Unreached(), Undecided(), Wobble()
DIVERGES = ONE / 0


def each(formulas: Iterable[Term]) -> Term:
    parts = [part for part in dict.fromkeys(formulas) if part != TRUE]
    if len(parts) < 2:
        return parts[0] if parts else TRUE
    return Both(each(parts[: len(parts) // 2]), each(parts[len(parts) // 2 :]))


def any_of(formulas: Iterable[Term]) -> Term:
    return ~each(~part for part in formulas)


def comparisons(between: Between) -> Term:
    point, low, high = between.args
    if low == INFINITY or high == MINUS_INFINITY:
        return FALSE
    return conjunction(a < b for a, b in ((low, point), (point, high)) if a.sort == b.sort)


def logarithm(term: Term) -> Term | None:
    """Of a product of exponentials."""
    if isinstance(term, Mul | Div):
        left, right = map(logarithm, term.args)
        if left is not None and right is not None:
            return left + right if isinstance(term, Mul) else left - right
    return term.operand if isinstance(term, Exp) else None


def subterms(roots: Iterable[Term]) -> Iterator[Term]:
    """Each subterm once, parents first. Ground terms share too much for `Term.walk`."""
    seen: set[Term] = set()
    pending = list(roots)[::-1]
    while pending:
        term = pending.pop()
        if term not in seen:
            seen.add(term)
            yield term
            pending.extend(reversed(term.args))


class Symbols:
    """Makes symbols that occur in none of the given terms."""

    def __init__(self, avoid: Iterable[Term]) -> None:
        self.serial = max((x.serial for term in avoid for x in term.symbols), default=0)

    def __call__(self, name: str, sort: str = "real") -> Sym:
        self.serial += 1
        return Sym(name, sort, self.serial)
