"""Authors reuse letters, so what was guessed of one gives way where it spoils a later formula."""

from derive.reader.formulas import Chain, Statement, read_statement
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


def _faults(chain: Chain) -> int:
    claims = [link.claim for link in chain.links]
    symbols = {symbol for claim in claims if claim is not None for symbol in claim.symbols}
    opaque = sum(symbol.name.startswith("{") for symbol in symbols)
    return _UNREAD * sum(claim is None for claim in claims) + opaque
