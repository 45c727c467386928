"""Which hypotheses concern a claim."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from derive.terms import Sym, Term


def connected(
    formulas: Sequence[Term], seeds: Iterable[Sym], most: int | None = None
) -> list[Term]:
    """The formulas that a path of shared symbols joins to the seeds, in their own order.

    Past `most` of them, the nearer ones are kept. A formula with no symbol is always kept.
    """
    mentions: dict[Sym, list[int]] = defaultdict(list)
    kept = set()
    for number, formula in enumerate(formulas):
        if not formula.symbols:
            kept.add(number)
        for symbol in formula.symbols:
            mentions[symbol].append(number)
    frontier = set(seeds)
    while frontier:
        found = {number for symbol in frontier for number in mentions.pop(symbol, ())} - kept
        if most is not None and len(kept) + len(found) > most:
            # A formula that brings in no further symbol says the most about those at hand.
            ranked = sorted(found, key=lambda n: (len(formulas[n].symbols - frontier), -n))
            kept.update(ranked[: max(most - len(kept), 0)])
            break
        kept |= found
        frontier = {symbol for number in found for symbol in formulas[number].symbols}
    return [formulas[number] for number in sorted(kept)]


def symbols_of(terms: Iterable[Term]) -> frozenset[Sym]:
    return frozenset().union(*(term.symbols for term in terms))


def by_name(symbols: Iterable[Sym]) -> list[Sym]:
    return sorted(symbols, key=lambda symbol: (symbol.name, symbol.signature, symbol.serial))


def in_order(terms: Iterable[Term]) -> list[Term]:
    """An order that is the same in every process."""
    return sorted(terms, key=lambda term: (term.size, repr(term)))
