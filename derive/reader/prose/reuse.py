"""Authors reuse letters. One that cannot have its old meaning in a formula is new there."""

from derive.reader.formulas import Chain, Declaration, Statement, read_statement
from derive.reader.prose.notation import letter_of, letters
from derive.reader.prose.scope import Scope

_UNREAD = 10  # an unread link is as bad as this many doubts


def read_anew(
    statement: Statement,
    previous: Statement | None,
    mode: str | None,
    scope: Scope,
    set_aside: dict[str, Declaration | None],
) -> tuple[Chain, tuple[str, ...]]:
    """The best reading, with its doubts. Declarations that it overrides go into `set_aside`."""
    table = scope.table
    best = read_statement(statement, table, previous, mode)
    dropped: list[Declaration] = []
    for candidates in _suspects(statement, scope) if _faults(best) else ():
        trial = table.copy()
        for entry in candidates:
            del trial.entries[entry.key]
        other = read_statement(statement, trial, previous, mode)
        if _faults(other) < _faults(best):
            best, dropped = other, candidates
            if not _faults(best):
                break
    declared = [entry for entry in dropped if not entry.inferred]
    set_aside.update({entry.key: entry for entry in declared})
    scope.restore(dict.fromkeys(entry.key for entry in dropped))
    table.add(*best.inferred)
    return best, tuple(f"${entry.symbol.name}$ had another meaning before" for entry in declared)


def _faults(chain: Chain) -> int:
    """Links that are unread, opaque terms, and symbols that are used against their declaration."""
    claims = [link.claim for link in chain.links]
    symbols = {symbol for claim in claims if claim is not None for symbol in claim.symbols}
    doubts = {doubt for link in chain.links for doubt in link.doubts}
    opaque = sum(symbol.name.startswith("{") for symbol in symbols)
    clashes = sum("another way" in doubt for doubt in doubts)
    return _UNREAD * sum(claim is None for claim in claims) + opaque + clashes


def _suspects(statement: Statement, scope: Scope) -> list[list[Declaration]]:
    """What to try without: the guesses, then also each declaration that is more than a number."""
    named = letters(statement.tokens)
    entries = [entry for entry in scope.table if letter_of(entry.symbol) in named]
    guesses = [entry for entry in entries if entry.inferred]
    special = [
        entry
        for entry in entries
        if not entry.inferred and (entry.kind in ("set", "unsupported", "event") or entry.arity)
    ]
    return [found for found in (guesses, *([entry, *guesses] for entry in special[:3])) if found]
