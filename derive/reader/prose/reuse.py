"""Authors reuse letters, so what was guessed of one gives way where it spoils a later formula."""

from derive.reader.formulas import Chain, Statement, read_statement
from derive.reader.model import Reading
from derive.reader.prose.notation import letter_of, letters
from derive.reader.prose.scope import Scope

_UNREAD = 10  # an unread link is as bad as this many opaque terms


def read_anew(
    statement: Statement, previous: Statement | None, mode: str | None, scope: Scope
) -> Chain:
    """The better of the readings with and without the guesses. Declarations always stand."""
    chain = read_statement(statement, scope.table, previous, mode)
    named = letters(statement.tokens) if _faults(chain) else set()
    guesses = [
        entry.key
        for entry in (scope.table if named else ())
        if entry.inferred and letter_of(entry.symbol) in named and not scope.about(entry.symbol)
    ]
    if guesses:
        trial = scope.table.copy()
        for key in guesses:
            del trial.entries[key]
        other = read_statement(statement, trial, previous, mode)
        if _faults(other) < _faults(chain):
            scope.restore(dict.fromkeys(guesses))
            chain = other
    scope.table.add(*chain.inferred)
    return chain


def as_earlier(
    statement: Statement, previous: Statement | None, mode: str | None, scope: Scope
) -> dict[int, Reading]:
    """Each link, by its offset, as it reads if its undeclared symbols mean what they last did."""
    named = letters(statement.tokens) if scope.ended else set()
    lapsed = [
        ended
        for key, ended in scope.ended.items()
        if letter_of(key) in named and scope.table.get(key) and _is_lapsed(key, scope)
    ]
    if not lapsed:
        return {}
    old, place = max(lapsed, key=lambda ended: ended.place.line)
    table = scope.table.copy()
    revived = [e for e in old.table if not e.inferred and _is_lapsed(e.key, scope)]
    table.add(*revived)
    symbols = {entry.symbol for entry in revived}
    about = [held.assumption for held in old.held if held.assumption.formula.symbols & symbols]
    assumptions = tuple(each for each in about if each.kind == "hypothesis")
    doubts = tuple(old.doubts_about(frozenset(symbols), set()))
    description = f"the symbols mean what they did from line {place.line}"
    return {
        link.offset: Reading(table.expand(link.claim), description, assumptions, doubts)
        for link in read_statement(statement, table, previous, mode).links
        if link.claim is not None and link.claim.symbols & symbols
    }


def _is_lapsed(key: str, scope: Scope) -> bool:
    entry = scope.table.get(key)
    return entry is None or (entry.inferred and not scope.about(entry.symbol))


def _faults(chain: Chain) -> int:
    claims = [link.claim for link in chain.links]
    symbols = {symbol for claim in claims if claim is not None for symbol in claim.symbols}
    opaque = sum(symbol.name.startswith("{") for symbol in symbols)
    return _UNREAD * sum(claim is None for claim in claims) + opaque
