"""Binding and substitution. Bound variables are de Bruijn indices, so nothing can be captured."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from derive.terms.core import Term
from derive.terms.sorts import REAL, Sort, SortError, fits
from derive.terms.variables import App, Bound, Lam, Sym


def lam(variable: Sym, body: Term) -> Lam:
    """Bind every occurrence of `variable` in `body`."""

    wanted = variable.symbols  # sets are compared by their stored hashes

    def bind(term: Term, depth: int) -> Term:
        if wanted.isdisjoint(term.symbols):
            return term
        if not term.args:
            return Bound(depth, variable.sort)
        depth += isinstance(term, Lam)
        return term.rebuild([bind(arg, depth) for arg in term.args])

    return Lam(bind(_shift(body, 1), 0), variable.sort, variable.name)


def lams(variables: Sequence[Sym], body: Term) -> Term:
    for variable in reversed(variables):
        body = lam(variable, body)
    return body


def apply(function: Term, arguments: Sequence[Term]) -> Term:
    """The body of nested binders at these arguments."""
    for argument in arguments:
        if not isinstance(function, Lam) or argument.sort != function.over:
            raise SortError(f"{function!r} cannot be applied to {argument!r}")
        function = _open(function.body, argument)
    return function


def _open(body: Term, argument: Term) -> Term:
    def fill(bound: Bound, depth: int) -> Term:
        if bound.index > depth:
            return Bound(bound.index - 1, bound.sort)
        if bound.sort != argument.sort:
            raise SortError(f"a bound {bound.sort} cannot be {argument!r}")
        return _shift(argument, depth)

    return _map_loose(body, fill, 0)


def _shift(term: Term, by: int) -> Term:
    if not (by and term.loose):
        return term
    return _map_loose(term, lambda bound, _: Bound(bound.index + by, bound.sort), 0)


def _map_loose(term: Term, change: Callable[[Bound, int], Term], depth: int) -> Term:
    if term.loose <= depth:
        return term
    if isinstance(term, Bound):
        return change(term, depth)
    depth += isinstance(term, Lam)
    return term.rebuild([_map_loose(arg, change, depth) for arg in term.args])


def substitute(term: Term, values: Mapping[Sym, Term]) -> Term:
    """Replace free symbols, all at once. A function symbol is replaced by a `Lam`."""
    for symbol, value in values.items():
        if value.loose or not fits(value.sort, symbol.signature):
            raise SortError(f"{symbol!r} is a {symbol.signature}, and cannot be {value!r}")
    targets = frozenset(values)

    def visit(term: Term) -> Term:
        if targets.isdisjoint(term.symbols):
            return term
        if isinstance(term, Sym):
            return values[term]
        args = [visit(arg) for arg in term.args]
        if isinstance(term, App) and term.head in targets:
            return apply(values[term.head], args)
        return term.rebuild(args)

    return visit(term)


def replace(term: Term, values: Mapping[Term, Term]) -> Term:
    """Replace closed subterms by closed terms, outermost first and all at once."""
    if term in values:
        return values[term]
    args = [replace(arg, values) for arg in term.args]
    unchanged = all(new is old for new, old in zip(args, term.args, strict=True))
    return term if unchanged else term.rebuild(args)


def fresh(name: str, avoid: Iterable[Term], signature: Sort = REAL) -> Sym:
    """A symbol that is free in none of these terms."""
    serial = max((symbol.serial for term in avoid for symbol in term.symbols), default=0)
    return Sym(name, signature, serial + 1)


def unbind(function: Lam, *avoid: Term) -> tuple[Sym, Term]:
    """Open a binder at a symbol that is free neither in it nor in `avoid`."""
    variable = fresh(function.name, (function, *avoid), function.over)
    return variable, function(variable)
