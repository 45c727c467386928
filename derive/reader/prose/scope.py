"""What is in force at a point of the text: declarations, hypotheses and doubts."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from derive.reader.formulas import Declaration, Declarations, Parsed
from derive.reader.model import Assumption, Definition, Place
from derive.reader.prose.notation import letter_of
from derive.terms import Sym, Term, fits, substitute

EVERYTHING = ""  # the letter of a doubt that concerns every symbol
_DOUBTS_A_LETTER = 2
_CHOICES = 6


@dataclass(frozen=True)
class Held:
    """An assumption in force. One with `variables` matters only to the steps that use them."""

    assumption: Assumption
    variables: frozenset[Sym] = frozenset()
    role: str = ""
    steps_before: int = 0


@dataclass
class Scope:
    """`child` takes a snapshot, so nothing that happens in a block is seen outside it.

    Doubts are filed under the letters that they concern. `passing` ones end with the paragraph.
    """

    table: Declarations = field(default_factory=Declarations)
    held: tuple[Held, ...] = ()
    definitions: dict[Sym, Definition] = field(default_factory=dict)
    choices: tuple[Term, ...] = ()
    doubts: dict[str, tuple[str, ...]] = field(default_factory=dict)
    passing: dict[str, tuple[str, ...]] = field(default_factory=dict)
    recent: set[Sym] = field(default_factory=set)  # declared since the last step or paragraph
    loose: set[Sym] = field(default_factory=set)  # bounded, but not said to be real or integer
    in_proof: bool = False
    steps: int = 0
    random_letters: frozenset[str] = frozenset()
    serials: Counter[str] = field(default_factory=Counter)
    _shared: tuple[tuple[Held, ...], tuple[Assumption, ...], frozenset[Sym]] = ((), (), frozenset())

    def child(self) -> "Scope":
        return replace(
            self,
            table=self.table.copy(),
            definitions=dict(self.definitions),
            doubts=dict(self.doubts),
            passing={},
            recent=set(),
            loose=set(self.loose),
        )

    def serial_for(self, key: str) -> int:
        """A serial that tells a new symbol from any namesake that is in scope."""
        if self.table.get(key) is None:
            return 0
        self.serials[key] += 1
        return self.serials[key]

    def declared(self, symbol: Sym) -> Declaration | None:
        found = self.table.of(symbol)
        return None if found is None or found.inferred else found

    def learn(self, parsed: Parsed) -> Term:
        self.table.add(*parsed.inferred)
        return parsed.term

    def assumption(self, formula: Term, place: Place, text: str) -> Assumption:
        return Assumption(formula, place, text, "supposition" if self.in_proof else "hypothesis")

    def hold(self, assumption: Assumption, role: str = "", variables: Iterable[Sym] = ()) -> None:
        if variables or not self.holds(assumption.formula):
            self.held += (Held(assumption, frozenset(variables), role, self.steps),)

    def holds(self, formula: Term) -> bool:
        return any(h.assumption.formula == formula and not h.variables for h in self.held)

    def about(self, symbol: Sym) -> list[Held]:
        return [held for held in self.held if symbol in held.assumption.formula.symbols]

    def drop(self, dropped: Iterable[Held]) -> None:
        gone = {id(held) for held in dropped}
        if gone:
            self.held = tuple(held for held in self.held if id(held) not in gone)

    def is_entangled(self, symbol: Sym) -> bool:
        """Whether a hypothesis ties it to another symbol."""
        return any(len(held.assumption.formula.symbols) > 1 for held in self.about(symbol))

    def dependents(self, symbol: Sym) -> list[Declaration]:
        return [d for d in self.table if d.value is not None and symbol in d.value.symbols]

    def forget(self, symbol: Sym) -> None:
        """Drop the hypotheses about a symbol that nothing can refer to any more."""
        if self.table.of(symbol) is not None or self.dependents(symbol):
            return
        about = self.about(symbol)
        others = {s for held in about for s in held.assumption.formula.symbols} - {symbol}
        if all(self.table.of(other) is None for other in others):
            self.drop(about)
        else:
            self.drop(held for held in about if symbol in held.variables)

    def specialise(self, old: Sym, value: Term) -> None:
        """Put a value for a symbol into the definitions that use it."""
        if not fits(value.sort, old.signature):
            return
        for entry in self.dependents(old):
            if entry.value is not None:
                self.table.add(replace(entry, value=substitute(entry.value, {old: value})))

    def restore(self, shadowed: Mapping[str, Declaration | None]) -> None:
        for key, entry in shadowed.items():
            if entry is None:
                self.table.entries.pop(key, None)
            else:
                self.table.add(entry)

    def choose(self, value: Term) -> None:
        self.choices = (*self.choices[1 - _CHOICES :], value)

    def assumptions_for(self, symbols: frozenset[Sym]) -> tuple[Assumption, ...]:
        """Steps of one scope get the same tuple."""
        if self._shared[0] is not self.held:
            firm = tuple(held.assumption for held in self.held if not held.variables)
            variables = frozenset().union(*(held.variables for held in self.held))
            self._shared = (self.held, firm, variables)
        _, firm, variables = self._shared
        if variables.isdisjoint(symbols):
            return firm
        needed = set(symbols)
        for held in reversed(self.held):
            if held.variables & needed:
                needed |= held.assumption.formula.symbols
        return tuple(h.assumption for h in self.held if not h.variables or h.variables & needed)

    def doubt(self, letters: Iterable[str], text: str, *, passing: bool = False) -> None:
        doubts = self.passing if passing else self.doubts
        for letter in letters:
            if text not in doubts.get(letter, ()):
                doubts[letter] = (*doubts.get(letter, ())[1 - _DOUBTS_A_LETTER :], text)

    def doubts_about(self, symbols: frozenset[Sym]) -> list[str]:
        """Those that concern these symbols, or others that a hypothesis ties to them."""
        if not symbols or not (self.doubts or self.passing):
            return []
        related = set(symbols)
        for held in reversed(self.held):
            if not related.isdisjoint(held.assumption.formula.symbols):
                related |= held.assumption.formula.symbols
        letters = sorted({EVERYTHING, *map(letter_of, related)})
        found = [d.get(letter, ()) for d in (self.doubts, self.passing) for letter in letters]
        return [text for texts in found for text in texts]

    def end_paragraph(self) -> None:
        self.recent.clear()
        if self.in_proof:
            return
        self.passing.clear()
        for held in self.held:
            for variable in held.variables:
                if (entry := self.table.of(variable)) is not None:
                    self.table.add(replace(entry, inferred=True))
        self.drop(held for held in self.held if held.variables)


@dataclass(frozen=True)
class Setting:
    """A sentence that is being read in a scope. New definitions are added to `listed`."""

    scope: Scope
    place: Place
    text: str
    tags: frozenset[str]
    listed: list[Definition]

    @property
    def table(self) -> Declarations:
        return self.scope.table

    def assumption(self, formula: Term) -> Assumption:
        return self.scope.assumption(formula, self.place, self.text)
