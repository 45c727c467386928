"""Syntactic matching, with function symbols applied to bound variables as patterns."""

from collections.abc import Collection

from derive.terms import App, Lam, Sym, Term, fits, fresh, lams, substitute

Values = dict[Sym, Term]


def match(
    pattern: Term,
    term: Term,
    variables: Collection[Sym],
    values: Values | None = None,
    local: tuple[Sym, ...] = (),
) -> Values | None:
    """Values of `variables`, extending `values`, at which the pattern is the term.

    `local` are the variables of binders that were opened on the way, which no value may mention.
    """
    found = dict(values or {})
    return found if _match(pattern, term, frozenset(variables), found, local) else None


def _match(
    pattern: Term, term: Term, variables: frozenset[Sym], found: Values, local: tuple[Sym, ...]
) -> bool:
    if variables.isdisjoint(pattern.symbols):
        return pattern == term
    if isinstance(pattern, Sym):
        return _assign(pattern, term, found, local)
    if isinstance(pattern, App) and pattern.head in variables:
        return _match_application(pattern, term, variables, found, local)
    if type(pattern) is not type(term) or pattern.label != term.label:
        return False
    if isinstance(pattern, Lam) and isinstance(term, Lam):
        bound = fresh(term.name, (pattern, term, *local, *found.values()), term.over)
        return _match(pattern(bound), term(bound), variables, found, (*local, bound))
    return all(
        _match(part, other, variables, found, local)
        for part, other in zip(pattern.args, term.args, strict=True)
    )


def _assign(symbol: Sym, value: Term, found: Values, local: tuple[Sym, ...]) -> bool:
    if not fits(value.sort, symbol.signature) or not value.symbols.isdisjoint(local):
        return False
    return found.setdefault(symbol, value) == value


def _match_application(
    pattern: App, term: Term, variables: frozenset[Sym], found: Values, local: tuple[Sym, ...]
) -> bool:
    if all(symbol in found for symbol in pattern.symbols & variables):
        return substitute(pattern, found) == term
    bound = [arg for arg in pattern.args if isinstance(arg, Sym) and arg in local]
    if len(set(bound)) == len(pattern.args):
        return _assign(pattern.head, lams(bound, term), found, local)
    if not isinstance(term, App) or term.head.signature != pattern.head.signature:
        return False
    parameters = [Sym("x", sort, -1 - k) for k, sort in enumerate(term.head.domain)]
    return _assign(pattern.head, lams(parameters, term.head(*parameters)), found, local) and all(
        _match(part, other, variables, found, local)
        for part, other in zip(pattern.args, term.args, strict=True)
    )
