"""A hypothesis such as E exp(sX) ≤ exp(s²), with a letter of its own, may be meant for every s."""

from collections.abc import Iterator

from derive import terms as t
from derive.reader.model import Assumption, Reading
from derive.reader.prose.scope import Scope
from derive.terms import Sym, Term
from derive.terms.names import in_order

_NEAREST = 8


def for_every_value(claim: Term, scope: Scope) -> list[Reading]:
    functions = (symbol for symbol in in_order(claim.symbols) if symbol.domain)
    stated = (held.assumption for symbol in functions for held in scope.about(symbol)[-_NEAREST:])
    general, names = [], []
    for assumption in dict.fromkeys(stated):
        formula = assumption.formula
        for letter in _own_letters(assumption, scope):
            ranges = [other.formula for other in _others(letter, assumption, scope)]
            formula = t.forall(letter, t.implication(ranges, formula))
            names.append(letter.name)
        if formula is not assumption.formula:
            general.append(Assumption(formula, assumption.place, assumption.text, assumption.kind))
    description = f"the hypothesis holds for every {', '.join(dict.fromkeys(names))}"
    return [Reading(claim, description, tuple(general))] if general else []


def _own_letters(assumption: Assumption, scope: Scope) -> list[Sym]:
    """Those on both its sides, of which nothing is said but a range in the same sentence."""
    relation = assumption.formula
    relation = relation.right if isinstance(relation, t.Implies) else relation
    if not isinstance(relation, t.Le | t.Lt):
        return []
    shared = in_order(relation.left.symbols & relation.right.symbols)
    return [x for x in shared if x.signature == t.REAL and _is_local(x, assumption, scope)]


def _others(letter: Sym, assumption: Assumption, scope: Scope) -> Iterator[Assumption]:
    return (held.assumption for held in scope.about(letter) if held.assumption is not assumption)


def _is_local(letter: Sym, assumption: Assumption, scope: Scope) -> bool:
    return all(
        other.place == assumption.place and not any(x.domain for x in other.formula.symbols)
        for other in _others(letter, assumption, scope)
    )
