"""What is in force at a point of the text: declarations, hypotheses and doubts."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from derive.reader.formulas import Declaration, Declarations, Parsed
from derive.reader.model import Assumption, Definition, Place
from derive.reader.prose.notation import letter_of
from derive.reader.prose.sentences import Formula
from derive.terms import Sym, Term, fits, substitute

EVERYTHING = ""  # the letter of a doubt that concerns every symbol
CHANCE = "chance"  # what a symbol depends on, if it may be random
_DOUBTS_A_LETTER = 2
_CHOICES = 6
_TIES = 30  # the latest hypotheses on a symbol, through which a doubt spreads


class Doubt(NamedTuple):
    text: str
    time: int


class Lapsed(str):
    """A doubt that a symbol may still mean what it did in a scope that has ended."""


class Rival(str):
    """A doubt about a condition of only some conclusions, which a step's own condition settles."""


class Ended(NamedTuple):
    """The scope of a theorem or a section that is over, and where that began."""

    scope: "Scope"
    place: Place


@dataclass(frozen=True, eq=False)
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
    doubts: dict[str, tuple[Doubt, ...]] = field(default_factory=dict)
    passing: dict[str, tuple[Doubt, ...]] = field(default_factory=dict)
    cleared: dict[Sym, int] = field(default_factory=dict)  # older doubts are about a namesake
    clock: int = 0
    gone: dict[str, str] = field(default_factory=dict)  # by key: what an earlier section had
    ended: dict[str, Ended] = field(default_factory=dict)  # by key: where it last meant something
    recent: set[Sym] = field(default_factory=set)  # declared since the last step or paragraph
    loose: set[Sym] = field(default_factory=set)  # bounded, but not said to be real or integer
    depends: dict[str, frozenset[str]] = field(default_factory=dict)  # letters, and on which
    domains: dict[Sym, Term] = field(default_factory=dict)  # where a function's formula is given
    topic: Formula | None = None  # the random variable that "its" refers to
    contrary: list[Held] = field(default_factory=list)  # assumed for a contradiction
    in_proof: bool = False
    steps: int = 0
    random_letters: frozenset[str] = frozenset()
    serials: Counter[str] = field(default_factory=Counter)
    # Views of `held`, so that a long document is read in linear time.
    _firm: tuple[Assumption, ...] = ()
    _soft: tuple[Held, ...] = ()
    _about: dict[Sym, tuple[Held, ...]] = field(default_factory=dict)

    def child(self) -> "Scope":
        return replace(
            self,
            table=self.table.copy(),
            definitions=dict(self.definitions),
            doubts=dict(self.doubts),
            passing={},
            cleared=dict(self.cleared),
            gone=dict(self.gone),
            recent=set(),
            depends=dict(self.depends),
            loose=set(self.loose),
            _about=dict(self._about),
        )

    def remember(self, inner: "Scope", place: Place) -> None:
        """Authors go on using a theorem's symbols after it, and a section's in the next."""
        own = [e for e in inner.table if not e.inferred and self.table.get(e.key) != e]
        telling = [e.key for e in own if e.value is not None or inner.is_entangled(e.symbol)]
        telling += [e.key for e in own if e.random and inner.about(e.symbol)]
        self.ended = self.ended | inner.ended | dict.fromkeys(telling, Ended(inner, place))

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
            self._add(Held(assumption, frozenset(variables), role, self.steps))

    def _add(self, held: Held) -> None:
        self.held += (held,)
        self.table.note(held.assumption.formula)
        if held.variables:
            self._soft += (held,)
        else:
            self._firm += (held.assumption,)
        for symbol in held.assumption.formula.symbols:
            self._about[symbol] = (*self.about(symbol), held)

    def holds(self, formula: Term) -> bool:
        rarest = min(map(self.about, formula.symbols), key=len, default=())
        return any(held.assumption.formula == formula and not held.variables for held in rarest)

    def about(self, symbol: Sym) -> tuple[Held, ...]:
        return self._about.get(symbol, ())

    def drop(self, dropped: Iterable[Held]) -> None:
        gone = set(dropped)
        if not gone:
            return
        self.held = tuple(held for held in self.held if held not in gone)
        self._soft = tuple(held for held in self._soft if held not in gone)
        if not all(held.variables for held in gone):
            self._firm = tuple(held.assumption for held in self.held if not held.variables)
        for symbol in {s for held in gone for s in held.assumption.formula.symbols}:
            self._about[symbol] = tuple(held for held in self.about(symbol) if held not in gone)

    def is_entangled(self, symbol: Sym) -> bool:
        """Whether a hypothesis ties it to another symbol."""
        return any(len(held.assumption.formula.symbols) > 1 for held in self.about(symbol))

    def dependents(self, symbol: Sym) -> list[Declaration]:
        return [
            d
            for d in self.table.entries.values()
            if d.value is not None and symbol in d.value.symbols
        ]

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
        needed, extra = set(symbols), []
        for held in reversed(self._soft):
            if held.variables & needed:
                needed |= held.assumption.formula.symbols
                extra.append(held.assumption)
        return self._firm + tuple(reversed(extra))

    def doubt(self, letters: Iterable[str], text: str, *, passing: bool = False) -> None:
        doubts = self.passing if passing else self.doubts
        self.clock += 1
        for letter in letters:
            others = [doubt for doubt in doubts.get(letter, ()) if doubt.text != text]
            doubts[letter] = (*others[1 - _DOUBTS_A_LETTER :], Doubt(text, self.clock))

    def forget_guesses(self) -> None:
        """What was inferred from the use of a letter does not reach into a new part of the text."""
        guesses = [d for d in self.table if d.inferred and not self.about(d.symbol)]
        used = {s for d in self.table if d.value is not None for s in d.value.symbols}
        self.restore({entry.key: None for entry in guesses if entry.symbol not in used})

    def doubts_about(self, symbols: frozenset[Sym], restated: set[str]) -> list[str]:
        """Those that concern these symbols, or others that a hypothesis ties to them.

        A step with a condition of its own on a letter is free of the passing doubts about it.
        """
        entries = filter(None, map(self.table.of, sorted(symbols, key=repr) if self.gone else ()))
        stale = [self.gone[e.key] for e in entries if e.inferred and e.key in self.gone]
        if not symbols or not (self.doubts or self.passing):
            return stale
        related = set(symbols)
        pending = list(symbols)
        while pending:
            for held in self.about(pending.pop())[-_TIES:]:
                pending += held.assumption.formula.symbols - related
                related |= held.assumption.formula.symbols
        found = {*self.doubts.get(EVERYTHING, ()), *self.passing.get(EVERYTHING, ())}
        for symbol in related:
            letter = letter_of(symbol)
            passing = () if letter in restated else self.passing.get(letter, ())
            since = self.cleared.get(symbol, 0)
            lasting = self.doubts.get(letter, ())
            if letter in restated:
                lasting = tuple(doubt for doubt in lasting if not isinstance(doubt.text, Rival))
            found.update(doubt for doubt in (*lasting, *passing) if doubt.time > since)
        return stale + [doubt.text for doubt in sorted(found, key=lambda doubt: -doubt.time)]

    def end_paragraph(self) -> None:
        self.recent.clear()
        if self.in_proof:
            return
        self.passing.clear()
        for held in self._soft:
            for variable in held.variables:
                if (entry := self.table.of(variable)) is not None:
                    self.table.add(replace(entry, inferred=True))
        self.drop(self._soft)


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
