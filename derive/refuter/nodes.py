"""Nodes that exist only inside the refuter, once a statement has been put in a concrete model."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from derive.kernel.numbers import Undefined
from derive.terms import (
    FALSE,
    INFINITY,
    MINUS_INFINITY,
    ONE,
    TRUE,
    And,
    Between,
    Ceil,
    Div,
    Exp,
    Floor,
    Formula,
    Mul,
    Pow,
    Sym,
    Term,
    Unary,
    conjunction,
    rational,
)
from derive.terms.core import Real


class Unsupported(Exception):
    """This model cannot express the statement."""


class Diverges(Undefined):
    """The terms are defined, and their sum or integral is not finite."""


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


class Finite(Formula):
    """False, and not undefined, where the series or integral that gives `mean` diverges."""

    mean: Real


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


def alternates(x: Sym, body: Term) -> bool:
    """Whether the parity of x may matter."""
    return any(
        isinstance(part, Floor | Ceil)
        or (
            isinstance(part, Pow)
            and x in part.right.symbols - part.left.symbols
            and not (rational(part.left) or 0) > 0
        )
        for part in subterms([body])
    )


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
