"""Symbols and terms in an order that is the same in every process."""

from collections.abc import Iterable

from derive.terms import Sym, Term


def symbols_of(terms: Iterable[Term]) -> frozenset[Sym]:
    return frozenset().union(*(term.symbols for term in terms))


def by_name(symbols: Iterable[Sym]) -> list[Sym]:
    return sorted(symbols, key=lambda symbol: (symbol.name, symbol.signature, symbol.serial))


def in_order(terms: Iterable[Term]) -> list[Term]:
    """The shortest first."""
    return sorted(terms, key=lambda term: (term.size, repr(term)))
