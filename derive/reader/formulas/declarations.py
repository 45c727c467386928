"""What each name stands for. The parser consults this table, and never changes it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from derive.terms import (
    BOOL,
    ONE,
    OUTCOME,
    REAL,
    DensityLaw,
    ExponentialLaw,
    HasLaw,
    NormalLaw,
    SameLaw,
    Sym,
    Term,
    UniformLaw,
    arrow,
    substitute,
)

# A "class" is a finite set, and a "set" any other. "unsupported" is a vector, a matrix or the like.
Kind = Literal["real", "integer", "event", "element", "class", "set", "unsupported", "complex"]
_CONTINUOUS = DensityLaw | ExponentialLaw | NormalLaw | UniformLaw


@dataclass(frozen=True)
class Name:
    """A name as it is introduced: `x`, `\\mu_1`, `f(x, y)`, `X_i`, or `Z_1(h), \\dots, Z_n(h)`.

    `text` includes a subscript that is only a label, as in `L_S`. With dots there is one index,
    from `low` to `high`. `kind`, `random` and `member_of` are what the formula itself says of it.
    """

    text: str
    indices: tuple[Sym, ...] = ()
    arguments: tuple[Sym, ...] = ()
    low: Term | None = None
    high: Term | None = None
    kind: Kind | None = None
    random: bool = False
    member_of: "Declaration | None" = None

    @property
    def key(self) -> str:
        return family_key(self.text) if self.indices else self.text

    @property
    def parameters(self) -> tuple[Sym, ...]:
        return self.indices + self.arguments


def family_key(text: str) -> str:
    """A family has a key of its own, so that X and X₁, X₂, … can both be in scope."""
    return text + "_"


@dataclass(frozen=True, slots=True)
class Declaration:
    """The signature of `symbol` says whether it is indexed, a function or random.

    `low` and `high` are the range of a family's index, or of a class. The symbol of a class is its
    size. A set with `member_of` is part of that class, and tests codes. `over` has, for each
    parameter, the class whose elements it takes, if any. `value` is the definition, with earlier
    definitions written out. `inferred` is set if only its use says this.
    """

    key: str
    symbol: Sym
    kind: Kind = "real"
    low: Term | None = None
    high: Term | None = None
    member_of: "Declaration | None" = None
    over: tuple["Declaration | None", ...] = ()
    value: Term | None = None
    inferred: bool = False

    @property
    def random(self) -> bool:
        return OUTCOME in self.symbol.signature

    @property
    def arity(self) -> int:
        """The number of arguments that are written in brackets."""
        symbol = self.symbol
        return symbol.signature.count(">") - symbol.subscripts - (OUTCOME in symbol.signature)

    @property
    def enumerator(self) -> Sym:
        """For a class: the function from the code of an element to the element as a number."""
        return Sym(f"[{self.key}]", arrow(REAL, REAL), self.symbol.serial)


def introduce(
    name: Name, kind: Kind, random: bool, arity: int, serial: int = 0, inferred: bool = False
) -> Declaration:
    if kind == "class":
        size = Sym(f"|{name.text}|", REAL, serial)
        return Declaration(name.key, size, kind, ONE, size, inferred=inferred)
    sorts = [REAL] * (len(name.indices) + arity + (kind == "set"))
    if random or name.random or kind == "event":
        sorts.append(OUTCOME)
    sorts.append(BOOL if kind in ("event", "set") else REAL)
    symbol = Sym(name.text, arrow(*sorts), serial, len(name.indices))
    return Declaration(name.key, symbol, kind, name.low, name.high, inferred=inferred)


@dataclass
class Declarations:
    """One scope. `child` opens an inner scope, and `copy` takes a snapshot.

    `log_base` is the base of `\\log` where the text gives one. `plain` turns off what is usually
    inferred from a letter: nothing is then random, and `|H|` is the size of a class.
    """

    entries: dict[str, Declaration] = field(default_factory=dict)
    parent: "Declarations | None" = None
    log_base: Term | None = None
    plain: bool = False
    decimal_comma: bool = False  # in this language 3,689 is not some thousands
    # Variables with a continuous law, and other functions and families that a hypothesis is about.
    constrained: set[Sym] = field(default_factory=set)

    def child(self) -> "Declarations":
        return replace(self, entries={}, parent=self)

    def copy(self) -> "Declarations":
        entries = {entry.key: entry for entry in self} if self.parent else self.entries.copy()
        settings = self.log_base, self.plain, self.decimal_comma
        return Declarations(entries, None, *settings, self.constrained.copy())

    def note(self, hypothesis: Term) -> None:
        """Take in what rules out the usual meaning of a sum or an integral against a law."""
        functions = [symbol for symbol in hypothesis.symbols if symbol.domain]
        self.constrained.update(symbol for symbol in functions if OUTCOME not in symbol.domain)
        for part in hypothesis.walk() if functions else ():
            if isinstance(part, HasLaw) and isinstance(part.law, _CONTINUOUS):
                self.constrained |= part.variable.symbols
            elif isinstance(part, SameLaw) and not self.constrained.isdisjoint(part.symbols):
                self.constrained |= part.symbols

    def constrains(self, name: str) -> bool:
        return any(symbol.name == name for symbol in self.constrained)

    def get(self, key: str) -> Declaration | None:
        found = self.entries.get(key)
        return found if found or self.parent is None else self.parent.get(key)

    def __iter__(self) -> Iterator[Declaration]:
        """The declarations in force."""
        if self.parent is None:
            return iter(self.entries.values())
        outer = [entry for entry in self.parent if entry.key not in self.entries]
        return iter([*outer, *self.entries.values()])

    def add(self, *declarations: Declaration) -> None:
        for declaration in declarations:
            self.entries[declaration.key] = declaration

    def of(self, symbol: Sym) -> Declaration | None:
        """The declaration in force that has this symbol."""
        name = symbol.name
        key = family_key(name) if symbol.subscripts else name.strip("|")
        found = self.get(key)
        return found if found and (found.symbol is symbol or found.symbol == symbol) else None

    def declare(
        self,
        name: Name,
        kind: Kind | None = None,
        *,
        random: bool = False,
        arity: int | None = None,
        member_of: Declaration | None = None,
        serial: int = 0,
        inferred: bool = False,
    ) -> Declaration:
        """Add a name. `arity` makes a bare name a function; `serial` tells it from a namesake."""
        arity = len(name.arguments) if arity is None else arity
        entry = introduce(name, kind or name.kind or "real", random, arity, serial, inferred)
        known = [self.of(parameter) for parameter in name.parameters]
        over = tuple(None if parameter is None else parameter.member_of for parameter in known)
        entry = replace(entry, over=over, member_of=member_of or name.member_of)
        self.add(entry)
        return entry

    def expand(self, term: Term) -> Term:
        """The term with the definitions in force written out."""
        found = [self.of(symbol) for symbol in term.symbols]
        values = {d.symbol: d.value for d in found if d is not None and d.value is not None}
        return substitute(term, values) if values else term
