"""The terms at which a library theorem is applied: those given, and those that are implied."""

from collections.abc import Iterable, Mapping

from derive import terms as t
from derive.errors import InputError
from derive.prover.matching import Values, match
from derive.prover.problem import Lemma
from derive.sizing.values import read_name
from derive.terms import OMEGA, Sym, Term
from derive.terms.names import in_order, subscripts
from derive.terms.sympy_bridge import plain_name
from derive.workbench.setting import Setting


def substitution(setting: Setting, lemma: Lemma, given: Mapping[str, object]) -> Values:
    symbols = {plain_name(symbol): symbol for symbol in lemma.validity.statement.symbols}
    values: Values = {}
    for key, value in given.items():
        symbol = symbols.get(read_name(key.removesuffix("_")))
        if symbol is None:
            raise InputError(f"{lemma.name} has no {key}, only {', '.join(sorted(symbols))}")
        values[symbol] = _value(setting, symbol, value)
        if OMEGA in values[symbol].symbols:
            raise InputError(f"{key} must be a number in {lemma.name}, but {value} is random")
    for guard in sorted(lemma.hypotheses, key=lambda each: -each.size):
        if unknown := left_open(setting, guard, values):
            values |= _implied(t.substitute(guard, values), unknown, setting.hypotheses)
    return values


def left_open(setting: Setting, guard: Term, values: Values) -> list[Sym]:
    """The symbols of a theorem's hypothesis that have no value, and mean nothing in the setting."""
    meant = {symbol for value in values.values() for symbol in value.symbols}
    return in_order(guard.symbols - setting.symbols - meant - set(values))


def _value(setting: Setting, symbol: Sym, value: object) -> Term:
    names = iter("ih" if symbol.subscripts else "hx")
    places = [OMEGA if sort == t.OUTCOME else Sym(next(names)) for sort in symbol.domain]
    namesakes = [each for each in setting.symbols if str(value) == plain_name(each)]
    if len(namesakes) == 1 and namesakes[0].signature == symbol.signature:
        return t.lams(places, namesakes[0](*places) if places else namesakes[0])
    is_event = symbol.signature.endswith(t.BOOL)
    term = setting.term(f"P({value})" if is_event else value)
    if is_event and isinstance(term, t.Prob):
        term = term.event(OMEGA)
    indices = (set(subscripts(term)) - setting.symbols) if symbol.subscripts else set()
    if len(indices) == 1 and places[0] not in term.symbols:
        places[0] = indices.pop()
    return t.lams(places, term)


def _implied(guard: Term, unknown: list[Sym], hypotheses: Iterable[Term]) -> Values:
    """The values at which the guard is one of the hypotheses, if only one has its shape."""
    hypotheses = list(hypotheses)
    squares = {symbol**2: symbol for symbol in unknown if not symbol.domain}
    roots = {squares[part] for part in guard.walk() if part in squares}
    for pattern, rooted in ((guard, set()), (t.replace(guard, dict(squares)), roots)):
        found = [values for each in hypotheses if (values := match(pattern, each, unknown))]
        if len(found) == 1:
            return {s: t.sqrt(value) if s in rooted else value for s, value in found[0].items()}
    return {}
