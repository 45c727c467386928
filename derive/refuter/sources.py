"""Independent sources of randomness, and expectations over them as real terms.

A random variable at the sample point is a placeholder symbol, whose value one source decides.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from itertools import combinations, product
from math import prod
from operator import add, mul

from derive import terms
from derive.kernel.definedness import obligations
from derive.refuter.laws import Distribution, merge_normals, weighted
from derive.refuter.nodes import UNREACHED, Attempt, Unsupported, each
from derive.terms import ONE, Num, Sym, Term, conjunction, eq
from derive.terms.names import in_order


@dataclass(eq=False)
class Source:
    """One of a family `tag`. Sources of different families are independent.

    It has finitely many states with these `weights`, or is one variable with this `law`.
    """

    tag: Hashable
    index: tuple[Term, ...]
    weights: tuple[Term, ...] = ()
    law: Term | None = None
    nullable: bool = False  # whether a weight may be 0
    independent: bool = True  # of the others in its family
    named: Term | None = None  # the law that the weights spell out
    span: tuple[Term, Term] | None = None  # of the trials, if it counts their successes
    values: dict[Sym, tuple[Term, ...]] = field(default_factory=dict)

    @property
    def distribution(self) -> Distribution | None:
        return None if self.law is None else Distribution(next(iter(self.values)), self.law)

    def is_finite(self) -> bool:
        return (law := self.distribution) is None or law.is_finite()

    def depends_on(self, variable: Sym) -> bool:
        parts = (*self.index, *self.weights, *([] if self.law is None else [self.law]))
        return any(variable in part.symbols for part in parts)


class Space:
    def __init__(self, outcomes: int, work: int) -> None:
        self.outcomes = outcomes  # the most that one expectation may range over
        self.work = work  # nodes that may still be built
        self.source_of: dict[Sym, Source] = {}
        self.distinct: list[set[Term]] = []  # pairs of indices that are known to differ
        self._states: dict[tuple[Source, int], dict[Term, Term]] = defaultdict(dict)

    def spend(self) -> None:
        self.work -= 1
        if self.work < 0:
            raise Unsupported

    def at(self, source: Source, state: int, term: Term) -> Term:
        """The term when a source is in this state. Shared subterms are rebuilt once."""
        known = self._states[source, state]

        def visit(part: Term) -> Term:
            if part.symbols.isdisjoint(source.values):
                return part
            if isinstance(part, Sym):
                return source.values[part][state]
            if part not in known:
                self.spend()
                known[part] = part.rebuild([visit(arg) for arg in part.args])
            return known[part]

        return visit(term)

    def place(self, placeholder: Sym, source: Source, values: Iterable[Term] = ()) -> Sym:
        source.values[placeholder] = tuple(values)
        self.source_of[placeholder] = source
        return placeholder

    def touched(self, *bodies: Term) -> list[Source]:
        placeholders = in_order({x for body in bodies for x in body.symbols if x in self.source_of})
        return list(dict.fromkeys(self.source_of[x] for x in placeholders))

    def sources(self, *bodies: Term) -> list[Source]:
        """Those that the bodies depend on, which must be known to be independent."""
        found = self.touched(*bodies)
        if prod(len(source.weights) or 3 for source in found) > self.outcomes:
            raise Unsupported
        if not all(a.tag != b.tag or self._apart(a, b) for a, b in combinations(found, 2)):
            raise Unsupported
        return found

    def _apart(self, first: Source, second: Source) -> bool:
        if not first.independent:
            return False
        return len(first.index) != len(second.index) or any(
            (isinstance(i, Num) and isinstance(j, Num) and i != j) or {i, j} in self.distinct
            for i, j in zip(first.index, second.index, strict=True)
        )

    def expect(self, body: Term) -> Term:
        """An iterated mean may be finite by cancellation, as E[X·exp(Y²)] for a symmetric X."""
        mean = self._iterated(body)
        infinite = [s.distribution for s in self.touched(body) if not s.is_finite()]
        if (
            len(infinite) < 2
            or _is_nonnegative(body)
            or all(law and law.is_tame(body) for law in infinite)
        ):
            return mean
        return mean + 0 * Attempt(self._iterated(body**2))

    def _iterated(self, body: Term) -> Term:
        normals = {
            next(iter(s.values)): s.law
            for s in self.sources(body)
            if isinstance(s.law, terms.NormalLaw)
        }
        if len(normals) > 1 and (merged := merge_normals(normals, body)):
            body = merged[0].expect(merged[1])
            body = terms.Ite(merged[0].law.args[1] > 0, body, UNREACHED)
        # Finite sums come last, so that none can cancel what diverges.
        for source in sorted(self.sources(body), key=Source.is_finite):
            if law := source.distribution:
                body = law.expect(body)
            else:
                scale = weighted if source.nullable else mul
                body = reduce(
                    add, [scale(w, self.at(source, k, body)) for k, w in enumerate(source.weights)]
                )
        return body

    def probability(self, event: Term) -> Term:
        return self.expect(terms.Indicator(event))

    def surely(self, formula: Term) -> Term:
        parts = terms.conjuncts(formula)
        if len(parts) > 1 and not obligations(formula):
            return each(map(self.surely, parts))
        for source in self.sources(formula):
            if law := source.distribution:
                formula = law.surely(formula)
            else:
                cases = [(w, self.at(source, k, formula)) for k, w in enumerate(source.weights)]
                formula = each((w > 0) >> x if source.nullable else x for w, x in cases)
        return formula

    def outcomes_of(self, *bodies: Term) -> Iterator[tuple[Term, list[Term]]]:
        """The probability of each outcome, with the value of each body there."""
        sources = self.sources(*bodies)
        if any(source.law is not None for source in sources):
            raise Unsupported
        for states in product(*[range(len(source.weights)) for source in sources]):
            weight: Term = ONE
            values = list(bodies)
            for source, state in zip(sources, states, strict=True):
                weight = weight * source.weights[state]
                values = [self.at(source, state, value) for value in values]
            yield weight, values

    def atoms(self, variable: list[Term]) -> list[list[Term]]:
        return [list(x) for x in dict.fromkeys(tuple(x) for _, x in self.outcomes_of(*variable))]

    def mass(self, variable: list[Term], value: list[Term]) -> Term:
        return self.probability(conjunction(map(eq, variable, value)))

    def same_law(self, first: list[Term], second: list[Term]) -> Term:
        """The masses of the first sum to 1, so the second can have no others."""
        return conjunction(eq(self.mass(first, x), self.mass(second, x)) for x in self.atoms(first))

    def independent(self, first: list[Term], second: list[Term]) -> Term:
        pairs = list(product(self.atoms(first), self.atoms(second)))
        if len(pairs) > self.outcomes:
            raise Unsupported
        return conjunction(
            eq(self.mass(first + second, x + y), self.mass(first, x) * self.mass(second, y))
            for x, y in pairs
        )

    def disjoint(self, first: list[Term], second: list[Term]) -> bool:
        """Whether these depend on different sources, and so are independent."""
        pairs = product(self.touched(*first), self.touched(*second))
        return all(a is not b and (a.tag != b.tag or self._apart(a, b)) for a, b in pairs)


def _is_nonnegative(term: Term) -> bool:
    match term:
        case terms.Pow(base, Num(power)):
            return power % 2 == 0 or _is_nonnegative(base)
        case terms.Mul(left, right):
            return left == right or (_is_nonnegative(left) and _is_nonnegative(right))
    return isinstance(term, terms.Indicator | terms.Exp | terms.Abs)
