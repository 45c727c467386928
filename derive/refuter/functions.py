"""Functions and sequences to try for a function symbol. Their listed shapes are trusted."""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from functools import reduce

from derive import terms
from derive.terms import ONE, ZERO, Exp, Num, Term

# A shape, and whether it is that of −f.
Property = tuple[type[Term], bool]

_CONVEX, _CONCAVE = {(terms.Convex, False)}, {(terms.Convex, True)}
_RISING, _FALLING = {(terms.NonDecreasing, False)}, {(terms.NonDecreasing, True)}
_INCREASING = _RISING | {(terms.Increasing, False)}
_DECREASING = _FALLING | {(terms.Increasing, True)}


@dataclass(frozen=True)
class Candidate:
    """Where `at` is undefined, the function has some other value, which is never used."""

    at: Callable[[Term], Term]
    shapes: frozenset[Property] = frozenset()

    def of(self, arguments: Sequence[Term]) -> Term:
        return self.at(reduce(terms.Sub, arguments))


def _candidate(at: Callable[[Term], Term], *shapes: Set[Property]) -> Candidate:
    return Candidate(at, frozenset().union(*shapes))


FUNCTIONS = (
    _candidate(lambda x: x**2, _CONVEX),
    _candidate(lambda x: x, _CONVEX, _CONCAVE, _INCREASING),
    _candidate(lambda x: -(x**2), _CONCAVE),
    _candidate(lambda x: 1 + Exp(x), _CONVEX, _INCREASING),
    _candidate(lambda x: -x, _CONVEX, _CONCAVE, _DECREASING),
    _candidate(lambda _: ONE, _CONVEX, _CONCAVE, _RISING, _FALLING),
    _candidate(lambda x: terms.Max(x, ZERO), _CONVEX, _RISING),
    _candidate(lambda x: terms.Min(x, ONE), _CONCAVE, _RISING),
    _candidate(lambda x: Exp(-x), _CONVEX, _DECREASING),
    _candidate(lambda x: terms.Indicator(x >= 1), _RISING),
    _candidate(lambda x: 1 - Exp(-x), _CONCAVE, _INCREASING),
    _candidate(terms.Abs, _CONVEX),
    _candidate(lambda x: x**3, _INCREASING),
    _candidate(lambda x: x**2 - 1, _CONVEX),
    _candidate(lambda x: terms.Min(terms.Max(x, ZERO), ONE), _RISING),
    _candidate(lambda x: 1 - Exp(x), _CONCAVE, _DECREASING),
    _candidate(lambda x: 1 / (1 + x**2)),
    _candidate(terms.sqrt),
)
SEQUENCES = (
    _candidate(lambda n: 1 / n),
    _candidate(lambda n: Num(-1) ** n),
    _candidate(lambda n: 1 / n**2),
    _candidate(lambda n: n),
    _candidate(lambda n: 1 - 1 / n),
    _candidate(lambda n: Num(-1) ** n / terms.sqrt(n)),
    _candidate(lambda n: -1 / n),
    _candidate(lambda n: Num(2) ** -n),
    _candidate(terms.sqrt),
)


def shape_of(formula: Term) -> tuple[terms.Sym, Property] | None:
    """The function symbol f and its property, if the formula says that f or −f has a shape."""
    if isinstance(formula, terms.Shape):
        body = formula.function.body
        negated = isinstance(body, terms.Neg)
        match body.args[0] if negated else body:
            case terms.App(head, (terms.Bound(0),)):
                return head, (type(formula), negated)
    return None
