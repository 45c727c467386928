"""Quantifiers and conditions: "for all i", "if t > 0", "with probability at least 1 − δ"."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from derive import terms as t
from derive.reader.formulas import Declaration, FormulaError, close, integer_range, read_term
from derive.reader.model import Assumption
from derive.reader.prose.clauses import Clause
from derive.reader.prose.hypotheses import read_clause
from derive.reader.prose.notation import is_approach, letter_of, letters
from derive.reader.prose.phrases import tokens_of
from derive.reader.prose.scope import EVERYTHING, Scope, Setting
from derive.reader.prose.symbols import Content, member
from derive.reader.prose.tags import CHANCES
from derive.terms import OMEGA, Sym, Term
from derive.terms.names import subscripts

_LEAST_CONFIDENCE = Fraction(9, 10)
Ranges = dict[Sym, Term]


@dataclass
class Binding:
    """A binder as it was read. Its variables are in the table until `release`.

    `guards` are open in ω, with definitions written out. `level` is the bound on a probability.
    """

    role: str
    content: Content = field(default_factory=Content)
    guards: list[Term] = field(default_factory=list)
    level: Term | None = None
    trailing: bool = False
    text: str = ""
    _assumptions: list[Assumption] | None = None

    @property
    def variables(self) -> list[Declaration]:
        if self.role in ("if", "on_event"):
            return []
        return [entry for entry in self.content.introduced if entry.value is None]

    @property
    def is_pointwise(self) -> bool:
        return any(OMEGA in guard.symbols for guard in self.guards)

    @property
    def is_plain(self) -> bool:
        """Whether it can be taken as hypotheses of the step."""
        return self.role in ("all", "for", "if", "on_event")

    def assumptions(self, setting: Setting) -> list[Assumption]:
        if self._assumptions is None:
            formulas = [*self.content.implied, *self.guards]
            self._assumptions = [setting.assumption(close(formula)) for formula in formulas]
        return self._assumptions

    def release(self, scope: Scope) -> None:
        scope.restore(self.content.shadowed)


def bind(clause: Clause, setting: Setting) -> Binding:
    binding = Binding(clause.role, trailing=clause.trailing, text=setting.text)
    table = setting.table
    try:
        if clause.role in CHANCES:
            binding.level = table.expand(_level(clause, setting))
        elif clause.role == "on_event" and not any(f.is_relation for f in clause.formulas):
            binding.guards = [table.expand(_event(clause, setting))]
        else:
            binding.content = _content(clause, setting)
            found = [part for formula in binding.content.formulas for part in t.conjuncts(formula)]
            binding.guards = [table.expand(formula) for formula in found]
    except (FormulaError, t.SortError):
        binding.content.unclear = {EVERYTHING}
    if clause.role == "if":
        binding.guards = [generalised(guard, setting.scope) for guard in binding.guards]
    for entry in binding.variables:
        if found_range := _range(entry.symbol, binding.guards):
            table.add(replace(entry, low=found_range[0], high=found_range[1]))
    return binding


def _content(clause: Clause, setting: Setting) -> Content:
    """A condition may have quantifiers of its own."""
    inner = [bind(binder, setting) for binder in ordered(clause.binders)]
    try:
        content = read_clause(clause.pieces, clause.role, setting)
        if any(binding.content.unclear for binding in inner):
            raise FormulaError("its quantifier is not understood")
        if inner:
            quantify(content, inner, setting.scope)
        return content
    finally:
        release(inner, setting.scope)


def release(bindings: list[Binding], scope: Scope) -> None:
    for binding in reversed(bindings):
        binding.release(scope)


def quantify(content: Content, bindings: list[Binding], scope: Scope) -> None:
    formulas = []
    for written in content.formulas:
        formula = scope.table.expand(written)
        ranges = index_ranges(written, scope) | index_ranges(formula, scope)
        for depth, binding in reversed(list(enumerate(bindings))):
            in_event = any(outer.level is not None for outer in bindings[:depth])
            is_used = any(entry.symbol in formula.symbols for entry in binding.variables)
            if binding.level is not None and OMEGA not in formula.symbols:
                raise t.SortError("a probability is given for what is not an event")
            if isinstance(formula, t.Shape) and binding.variables and not is_used:
                raise t.SortError("a shape is given on part of the line")
            if is_used or not binding.variables:
                formula = wrapped(binding, formula, ranges, scope, pointwise=in_event)
        formulas.append(generalised(formula, scope))
    content.formulas = formulas
    content.implied += [formula for binding in bindings for formula in binding.content.implied]


def _level(clause: Clause, setting: Setting) -> Term:
    if not clause.pieces:
        raise FormulaError("no probability is given")
    level = setting.scope.learn(read_term(tokens_of(clause.pieces[0]), setting.table))
    if level.sort != t.REAL or (t.rational(level) or 0) > 1:
        raise FormulaError("not a probability")
    return level


def _event(clause: Clause, setting: Setting) -> Term:
    if len(clause.formulas) != 1:
        raise FormulaError("no event is named")
    event = setting.scope.learn(read_term(clause.formulas[0].tokens, setting.table))
    if event.sort != t.BOOL:
        raise FormulaError("not an event")
    return event


def _range(variable: Sym, guards: Sequence[Term]) -> tuple[Term, Term, list[Term]] | None:
    if variable.signature != t.REAL or not guards:
        return None
    found = integer_range(variable, t.conjunction(guards))
    return None if found is None else (found[0], found[1], list(found[2]))


def index_ranges(formula: Term, scope: Scope) -> Ranges:
    """For each symbol that indexes a declared family or a function on a class, where it lies."""
    found: Ranges = {}
    has_family = any(symbol.signature.startswith("real>") for symbol in formula.symbols)
    for node in formula.walk() if has_family else ():
        if isinstance(node, t.Indexed) and _ends_part_of_sequence(node, scope):
            found.setdefault(node.high, t.InRange(node.high, t.ONE, t.INFINITY))  # type: ignore[arg-type]
        if not isinstance(node, t.App) or (entry := scope.declared(node.head)) is None:
            continue
        for position, index in enumerate(node.args):
            if not isinstance(index, Sym) or index == OMEGA:
                continue
            over = entry.over[position] if position < len(entry.over) else None
            if over is not None:
                found[index] = member(index, over)
            elif position == 0 and node.head.subscripts:
                low = t.ONE if entry.low is None else entry.low
                high = t.INFINITY if entry.high is None else entry.high
                if (index not in found or high != t.INFINITY) and index not in high.symbols:
                    found[index] = t.InRange(index, low, high)
    return found


def _ends_part_of_sequence(total: t.Indexed, scope: Scope) -> bool:
    """In X₁ + … + Xₙ, n is an index of the sequence."""
    if total.low != t.ONE or not isinstance(total.high, Sym) or _is_size(total.high):
        return False
    families = (scope.declared(symbol) for symbol in total.function.symbols if symbol.subscripts)
    return any(entry and entry.high in (None, t.INFINITY) for entry in families)


def generalised(formula: Term, scope: Scope) -> Term:
    """A hypothesis on Xᵢ, where the text never says what i is, is one on the whole family."""
    if scope.in_proof:
        return formula
    for index, guard in index_ranges(formula, scope).items():
        is_family = isinstance(guard, t.InRange) and not _is_size(guard.high)
        if is_family and scope.declared(index) is None:
            formula = t.forall(index, guard >> close(formula))
    return formula


def _is_size(term: Term) -> bool:
    return isinstance(term, Sym) and term.name.startswith("|")


def wrapped(binding: Binding, body: Term, ranges: Ranges, scope: Scope, *, pointwise: bool) -> Term:
    """The body under one binder. It stays open in ω if it is `pointwise`, as inside an event."""
    if binding.level is not None:
        return _with_chance(binding.role, binding.level, body)
    guards = list(binding.guards)
    variables = [entry.symbol for entry in binding.variables]
    if any(variable.signature != t.REAL for variable in variables):
        raise t.SortError("only numbers can be quantified")
    if not (pointwise or binding.is_pointwise):
        body = close(body)
    elif not pointwise and OMEGA not in body.symbols:
        guards = [close(guard) for guard in guards]
    for variable in reversed(variables):
        own = [guard for guard in guards if variable in guard.symbols]
        guards = [guard for guard in guards if variable not in guard.symbols]
        if variable == variables[0] and binding.role == "exists":
            own, guards = own + guards, []
        own = _guards_of(variable, own, ranges, scope)
        if binding.role == "exists":
            body = t.exists(variable, t.conjunction([*own, body]))
        else:
            body = t.forall(variable, t.implication(own, body))
    if binding.role == "exists":
        return t.conjunction([*guards, body])
    return t.conjunction(guards) >> body if guards else body


def _guards_of(variable: Sym, guards: list[Term], ranges: Ranges, scope: Scope) -> list[Term]:
    """An index is an integer within the range of its family, whether or not that is said."""
    if any(isinstance(guard, t.InRange) and guard.index == variable for guard in guards):
        return guards
    is_integer = t.IsInt(variable) in guards
    bounds = [guard for guard in guards if guard != t.IsInt(variable)]
    natural = ranges.get(variable)
    is_count = variable in scope.loose and any(isinstance(guard, t.Le) for guard in guards)
    if (natural is not None or is_integer or is_count) and (found := _range(variable, bounds)):
        low, high, others = found
        if high == t.INFINITY and isinstance(natural, t.InRange):
            high = natural.high
        return [t.InRange(variable, low, high), *others]
    return guards if natural is None else [natural, *bounds]


def _with_chance(role: str, level: Term, event: Term) -> Term:
    if OMEGA not in event.symbols:
        return event
    if role == "chance_of" and (isinstance(event, t.Eq) or not _is_confidence(level)):
        return t.eq(t.prob(event), level)
    if role == "chance_at_most":
        return t.prob(event) <= level
    if role == "chance_above":
        return t.prob(event) > level
    return t.prob(event) >= (1 - level if role == "chance_except" else level)


def _is_confidence(level: Term) -> bool:
    """A bare "with probability 1 − δ" means at least that, and "with probability p" exactly."""
    if (value := t.rational(level)) is not None:
        return value >= _LEAST_CONFIDENCE
    named = set(map(letter_of, level.symbols.difference(subscripts(level))))
    return isinstance(level, t.Sub) and not named <= {"p", "q", "theta"}


def ordered(binders: Sequence[Clause]) -> list[Clause]:
    """Outermost first. "For some C" after a formula, and a condition on δ, go outside the rest."""
    levels = {
        letter
        for binder in binders
        if binder.role in CHANCES
        for formula in binder.formulas
        for letter in letters(formula.tokens)
    }

    def is_outer(binder: Clause) -> bool:
        named = {letter for formula in binder.formulas for letter in letters(formula.tokens)}
        return binder.role not in CHANCES and binder.trailing and bool(named & levels)

    result = sorted(binders, key=lambda binder: not is_outer(binder))
    return list(_dependencies_first(result))


def _dependencies_first(binders: list[Clause]) -> Iterator[Clause]:
    """Trailing quantifiers of one kind are read from left to right."""
    run: list[Clause] = []
    for binder in binders:
        if binder.trailing and binder.role in ("all", "for"):
            run.append(binder)
            continue
        yield from reversed(run)
        run = []
        yield binder
    yield from reversed(run)


def is_limit(clause: Clause) -> bool:
    """ "For n → ∞" belongs to the arrow before it."""
    return bool(clause.formulas) and all(map(is_approach, clause.formulas))
