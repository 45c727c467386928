"""Bringing symbols into scope, and defining them.

A symbol that is bound again is a new one, so it keeps no hypothesis that it was not shown to meet.
"""

from dataclasses import dataclass, field, replace

from derive import terms as t
from derive.reader.formulas import Declaration, Declarations, Defining, Kind, Name
from derive.reader.model import Definition
from derive.reader.prose.lexicon import UNKNOWN
from derive.reader.prose.notation import letter_of
from derive.reader.prose.scope import CHANCE, Scope, Setting
from derive.terms import OMEGA, Sym, Term

COUNTING_LETTERS = set("ijkmnNKT")
_SYMBOL_KINDS = ("event", "class", "set", "unsupported", "complex")


@dataclass(frozen=True)
class Nature:
    """What the words say a symbol is. None leaves it to the notation."""

    kind: Kind | None = None
    random: bool | None = None
    is_function: bool = False
    member_of: Declaration | None = None

    @property
    def is_given(self) -> bool:
        return self != Nature()


@dataclass
class Content:
    """What a clause says. Its formulas are open in ω, and have defined symbols as written."""

    formulas: list[Term] = field(default_factory=list)
    introduced: list[Declaration] = field(default_factory=list)
    shadowed: dict[str, Declaration | None] = field(default_factory=dict)
    unclear: set[str] = field(default_factory=set)  # the letters of what was not understood
    implied: list[Term] = field(default_factory=list)  # "X₁, …, Xₙ" makes n a positive integer


def term_of(entry: Declaration, parameters: tuple[Term, ...]) -> Term:
    if not entry.symbol.domain:
        return entry.symbol
    return entry.symbol(*parameters, *[OMEGA] * entry.random)


def member(element: Term, domain: Declaration) -> Term:
    if domain.kind == "class":
        return t.InRange(element, t.ONE, domain.symbol)
    return domain.symbol(element)


def is_new(name: Name, scope: Scope) -> bool:
    """Whether nothing is known of a name, so that `name = …` can only define it."""
    entry = scope.table.get(name.key)
    return entry is None or (entry.inferred and not scope.about(entry.symbol))


def is_one_outcome(entry: Declaration, setting: Setting) -> bool:
    """ "X = 1 for heads" does not make X a constant."""
    is_constant = entry.value is not None and not (entry.value.symbols or entry.arity)
    is_random = entry.random or letter_of(entry.symbol) in setting.scope.random_letters
    return is_constant and is_random and UNKNOWN in setting.tags


def introduce(
    name: Name, nature: Nature, anew: bool, setting: Setting, content: Content
) -> Declaration:
    """The declaration of a name. If it is not `anew`, one that fits is kept."""
    scope, old = setting.scope, setting.table.get(name.key)
    if old is not None and (old.inferred or not anew) and _fits(old, name, nature):
        if old.inferred:
            content.shadowed.setdefault(name.key, old)
            old = _promoted(old, name, nature, scope)
            content.introduced.append(old)
            if anew and nature.is_given:
                scope.cleared[old.symbol] = scope.clock
        return old
    if old is not None and not nature.is_given and old.kind == "integer" and not name.parameters:
        nature = Nature("integer")
    random = nature.random
    if random is None:
        known = old is not None and old.random
        random = known or (name.text in scope.random_letters and nature.kind is None)
    content.shadowed.setdefault(name.key, old)
    if nature.is_given and scope.depends.get(letter_of(name.text)) == frozenset([CHANCE]):
        del scope.depends[letter_of(name.text)]
    entry = scope.table.declare(
        name,
        nature.kind,
        random=random,
        arity=1 if nature.is_function and not name.arguments else None,
        member_of=nature.member_of,
        serial=scope.serial_for(name.key),
    )
    content.introduced.append(entry)
    if old is not None and old.symbol.signature == entry.symbol.signature:
        _pass_on(old.symbol, entry.symbol, scope)
    scope.recent.add(entry.symbol)
    if nature.is_given or name.random or (old is not None and not old.inferred):
        scope.cleared[entry.symbol] = scope.clock
    if not nature.is_given and name.kind is None and name.text in COUNTING_LETTERS:
        scope.loose.add(entry.symbol)
    return entry


def _pass_on(old: Sym, new: Sym, scope: Scope) -> None:
    """M_X is the transform of whatever X now is."""
    for entry in scope.dependents(old) if t.OUTCOME in old.domain and not old.subscripts else ():
        if entry.value is not None and entry.key.endswith(f"_{old.name}"):
            scope.table.add(
                replace(entry, value=t.substitute(entry.value, {old: t.lam(OMEGA, new(OMEGA))}))
            )


def _fits(entry: Declaration, name: Name, nature: Nature) -> bool:
    kind = nature.kind or name.kind
    if (kind in _SYMBOL_KINDS or (kind and entry.kind in _SYMBOL_KINDS)) and kind != entry.kind:
        return False
    if (nature.random or name.random) and not entry.random:
        return False
    if nature.random is False and entry.random and entry.inferred:
        return False
    if name.arguments or nature.is_function:
        return entry.arity == max(len(name.arguments), 1)
    return len(name.indices) == entry.symbol.subscripts


def _promoted(entry: Declaration, name: Name, nature: Nature, scope: Scope) -> Declaration:
    """A symbol that was only in use is now declared, and stays the same symbol."""
    wanted = Declarations(parent=scope.table).declare(name, nature.kind, member_of=nature.member_of)
    if name.low is not None or entry.kind in ("real", "integer"):
        entry = replace(entry, low=wanted.low, high=wanted.high)
    if wanted.kind in ("integer", "element"):
        entry = replace(entry, kind=wanted.kind, member_of=wanted.member_of)
    entry = replace(entry, inferred=False)
    scope.table.add(entry)
    scope.recent.add(entry.symbol)
    if not nature.is_given and name.kind is None and name.text in COUNTING_LETTERS:
        scope.loose.add(entry.symbol)
    return entry


def imply_count(name: Name, scope: Scope, content: Content) -> None:
    """The last index of a list is an integer, and the list is not empty."""
    last = name.high
    if not isinstance(last, Sym) or name.low is None or last.name.startswith("|"):
        return
    entry = scope.table.of(last) or Declaration(last.name, last, inferred=True)
    if entry.value is None and (entry.inferred or last in scope.loose):
        scope.table.add(replace(entry, kind="integer", inferred=False))
        scope.loose.discard(last)
        content.implied += [t.IsInt(last), last >= name.low]


def imply_lengths(defining: Defining, scope: Scope, content: Content) -> None:
    """To define S as X₁ + … + Xₙ is to list the Xᵢ."""
    for node in defining.body.term.walk():
        if isinstance(node, t.Indexed) and node.low == t.ONE:
            is_list = any(symbol.subscripts for symbol in node.function.symbols)
            if is_list and node.high not in defining.name.parameters:
                imply_count(Name("", low=node.low, high=node.high), scope, content)
                _end_at(node, scope)


def _end_at(total: t.Indexed, scope: Scope) -> None:
    """In "S = X₁ + … + Xₙ, where P(Xᵢ = 1) = pᵢ", neither family goes on past n."""
    held = [held for symbol in total.function.symbols for held in scope.about(symbol)]
    tied = total.function.symbols.union(*(each.assumption.formula.symbols for each in held))
    for entry in filter(None, map(scope.table.of, tied)):
        is_open = entry.symbol.subscripts == 1 and entry.high in (None, t.INFINITY)
        if is_open and not total.high.loose and (entry.inferred or entry.low is None):
            scope.table.add(replace(entry, low=t.ONE, high=total.high))


def define(entry: Declaration, setting: Setting, content: Content, *, chosen: bool = False) -> None:
    """Add a declaration that has a value. A `chosen` value is for a parameter in use."""
    scope, old = setting.scope, setting.table.get(entry.key)
    if entry.value is None or (old is not None and old.value == entry.value):
        return
    content.shadowed.setdefault(entry.key, old)
    content.introduced.append(entry)
    scope.table.add(entry)
    scope.cleared[entry.symbol] = scope.clock
    definition = Definition(entry.symbol, entry.value, setting.place, setting.text)
    scope.definitions[entry.symbol] = definition
    setting.listed.append(definition)
    if entry.symbol.signature == t.REAL and (chosen or scope.in_proof):
        scope.choose(entry.value)
    if old is None:
        return
    if old.value is None and (chosen or old.inferred):
        scope.specialise(old.symbol, entry.value)
    if scope.is_entangled(old.symbol):
        content.unclear.add(letter_of(old.symbol))


def declared_with(
    name: Name, body: Term, scope: Scope, points: tuple[Sym, ...] = ()
) -> Declaration:
    """A declaration whose value is `body`, for a name that words define."""
    body = scope.table.expand(body)
    parameters = (*name.indices, *(points or name.arguments))
    entry = Declarations(parent=scope.table).declare(
        name,
        "event" if body.sort == t.BOOL else "real",
        random=OMEGA in body.symbols,
        arity=len(points) or None,
        serial=scope.serial_for(name.key),
    )
    return replace(entry, value=t.lams((*parameters, *[OMEGA] * entry.random), body))
