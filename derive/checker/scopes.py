"""Which assumptions concern a claim, at a cost that does not grow with those that do not."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from operator import is_not

from derive.checker.support import granted
from derive.reader.model import Assumption
from derive.terms import Sym, Term

_CLOSED, _SUPPOSED = "closed", "supposed"


class ScopeIndex:
    """For a symbol or a granted formula: each assumption of a document that has it, and where."""

    def __init__(self) -> None:
        self.entries: dict[Hashable, dict[tuple[int, Term], None]] = defaultdict(dict)
        self._last: tuple[Assumption, ...] = ()

    def scope(self, assumptions: tuple[Assumption, ...]) -> "Scope":
        """Only what differs from the scope before is entered."""
        if assumptions is not self._last:
            changed = [*map(is_not, assumptions, self._last), True].index(True)
            for position, assumption in enumerate(assumptions[changed:], changed):
                formula = assumption.formula
                keys: list[Hashable] = [*(formula.symbols or [_CLOSED]), *granted([formula])]
                for key in keys + [_SUPPOSED] * (assumption.kind == "supposition"):
                    self.entries[key][position, formula] = None
            self._last = assumptions
        return Scope(assumptions, self)


@dataclass(frozen=True, eq=False)
class Scope:
    assumptions: tuple[Assumption, ...]
    index: ScopeIndex

    def __contains__(self, item: object) -> bool:
        """Whether an assumption mentions this symbol, or grants this formula."""
        return bool(self._positions(item))

    def _positions(self, key: Hashable) -> list[int]:
        here = self.assumptions
        return [
            position
            for position, formula in self.index.entries.get(key, ())
            if position < len(here) and here[position].formula == formula
        ]

    def supposed(self) -> list[Term]:
        found = (self.assumptions[position] for position in sorted(self._positions(_SUPPOSED)))
        return [assumption.formula for assumption in found if assumption.kind == "supposition"]

    def connected(
        self,
        seeds: Iterable[Sym],
        most: int | None = None,
        links: Callable[[Term], Iterable[Sym]] = lambda formula: formula.symbols,
    ) -> tuple[Term, ...]:
        """The assumptions that a path of shared symbols joins to the seeds, in their own order.

        Past `most` of them, the nearer ones are kept. One with no symbol is always kept.
        """
        here, kept = self.assumptions, set(self._positions(_CLOSED))
        seen = frontier = set(seeds)
        while frontier:
            found = {position for symbol in frontier for position in self._positions(symbol)} - kept
            if most is not None and len(kept) + len(found) > most:
                # An assumption that brings in no further symbol says the most about those at hand.
                ranked = sorted(found, key=lambda at: (len(here[at].formula.symbols - seen), -at))
                kept.update(ranked[: max(most - len(kept), 0)])
                break
            kept |= found
            frontier = {symbol for at in found for symbol in links(here[at].formula)} - seen
            seen = seen | frontier
        return tuple(here[position].formula for position in sorted(kept))
