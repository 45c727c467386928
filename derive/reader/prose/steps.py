"""A claim under its binders, with all that is in scope, is a step."""

from dataclasses import dataclass, field, replace

from derive import terms as t
from derive.reader.formulas import (
    Link,
    Statement,
    close,
)
from derive.reader.items import Directive, Math
from derive.reader.model import Assumption, Definition, Document, Place, Reading, Step
from derive.reader.prose.binders import Binding, index_ranges, wrapped
from derive.reader.prose.caveats import dependences, domains, spellings
from derive.reader.prose.filtrations import with_known_factors
from derive.reader.prose.generality import for_every_value
from derive.reader.prose.notation import (
    letter_of,
)
from derive.reader.prose.scope import Lapsed, Scope, Setting
from derive.reader.prose.usual import usual_readings
from derive.terms import OMEGA, Sym, Term
from derive.terms.names import subscripts

_JOINT = {"identical", "uncorrelated", "centred", "bounded"}
_MOMENTS = ("mu", "sigma")
_NEAREST = 12
_LONGEST_HINT = 200


@dataclass
class Output:
    """Where steps go, and what one statement needs to know of the one before it."""

    document: Document
    states: int | None = None
    proves: int | None = None
    caveat: str | None = None  # a doubt about every step, as in a definition
    own_subgaussian: str | None = None  # the text's own definition, which may include mean zero
    chains: int = 0
    previous: Statement | None = None
    skips: list[Directive] = field(default_factory=list)
    skipped: Math | None = None
    # The conditions under which each run of steps was claimed, for a proof to inherit.
    conditions: list[list[tuple[Binding, list[Assumption]]]] = field(default_factory=list)
    implicit: dict[Term, Assumption] = field(default_factory=dict)

    def is_skipped(self, math: Math) -> bool:
        span = math.span
        due = [s for s in self.skips if s.span.source is not span.source or s.span.start < span.end]
        if due:
            self.skips = [skip for skip in self.skips if not any(skip is one for one in due)]
            self.skipped = math
        return math is self.skipped


@dataclass(frozen=True)
class Claim:
    """A link or a claim in words, before its conditions are added."""

    place: Place
    source: str
    link: Link
    math: Math
    doubts: tuple[str, ...] = ()


@dataclass
class StepMaker:
    """Makes the steps of one clause."""

    setting: Setting
    output: Output
    bindings: list[Binding]
    earlier: list[Term] = field(default_factory=list)  # links that share a witness or an event

    @property
    def scope(self) -> Scope:
        return self.setting.scope

    def plain(self, claim: Term) -> int:
        """How many of the outer binders can be taken as hypotheses."""
        for count, binding in enumerate(self.bindings):
            is_event = binding.is_pointwise and OMEGA in claim.symbols and not binding.variables
            is_declaring = any(not e.inferred for e in binding.content.introduced if e.random)
            if not binding.is_plain or (is_event and not is_declaring):
                return count
        return len(self.bindings)

    def add(self, claim: Claim) -> None:
        output, scope, link = self.output, self.scope, claim.link
        if output.is_skipped(claim.math):
            output.document.skipped.append(claim.place)
            return
        step = Step(
            claim.place,
            link.position,
            claim.source,
            None,
            unread=str(link.error),
            chain=output.chains,
            states=output.states,
            proves=output.proves,
        )
        if link.claim is not None:
            try:
                step = self._complete(step, claim, link.claim)
            except t.SortError as error:
                step = replace(step, unread=f"its conditions are not supported: {error}")
        output.document.steps.append(step)
        scope.steps += 1
        scope.recent.clear()

    def _complete(self, step: Step, claim: Claim, written: Term) -> Step:
        scope, link = self.scope, claim.link
        expanded = scope.table.expand(written)
        plain = self.plain(expanded)
        inner = self.bindings[plain:]
        ranges = index_ranges(written, scope)
        if expanded is not written:
            ranges |= index_ranges(expanded, scope)
        shared = any(not binding.is_plain for binding in inner)
        if any(b.level is not None for b in inner) and OMEGA not in expanded.symbols:
            shared = False

        closed: dict[int, tuple[Term, Term]] = {}  # the forms of a step are often one term

        def finished(formula: Term, *, expand: bool = True) -> Term:
            if expand:
                formula = expanded if formula is written else scope.table.expand(formula)
                formula = t.conjunction([*self.earlier, formula]) if shared else formula
            if id(formula) not in closed:
                closed[id(formula)] = formula, under_binders(formula)
            return closed[id(formula)][1]

        def under_binders(formula: Term) -> Term:
            for depth, binding in reversed(list(enumerate(inner))):
                in_event = any(outer.level is not None for outer in inner[:depth])
                formula = wrapped(binding, formula, ranges, scope, pointwise=in_event)
            return close(formula)

        formula = finished(written)
        stated = [a for b in self.bindings[:plain] for a in b.assumptions(self.setting)]
        conditions = [a for a in stated if not scope.holds(a.formula)]
        restated = {letter_of(s) for a in stated for s in a.formula.symbols}
        symbols = formula.symbols.union(*(a.formula.symbols for a in conditions))
        spoken = {s for a in conditions if len(a.formula.symbols) > 1 for s in a.formula.symbols}
        assumptions = scope.assumptions_for(symbols)
        conditions += self._implicit(ranges, formula, [*assumptions[-20:], *conditions])
        doubts = [
            *link.doubts,
            *claim.doubts,
            *scope.doubts_about(symbols | written.symbols, restated),
        ]
        is_unsure = any(b.content.unclear for b in self.bindings) or (
            not shared and any(b.level is not None for b in inner) and bool(expanded.symbols)
        )
        doubts += [self.setting.text] if is_unsure else []
        doubts += self._unsaid(formula, spoken) + self._perhaps_more(formula)
        doubts += [self.output.caveat] if self.output.caveat and formula.symbols else []
        step = replace(
            step,
            claim=formula,
            unread=None,
            written=finished(written if link.written is None else link.written, expand=False),
            so_far=None if link.so_far is None else finished(link.so_far),
            readings=tuple(
                replace(r, claim=finished(r.claim), doubts=_revived(r, doubts))
                for r in link.readings
            ),
            assumptions=assumptions + tuple(conditions) if conditions else assumptions,
            definitions=self._definitions(written),
            undeclared=frozenset(s for s in symbols if self._is_undeclared(s, ranges)),
            doubts=tuple(dict.fromkeys(doubts)),
            caveats=(
                *dependences(formula, scope),
                *domains(written, scope, finished),
                *spellings(link, claim.math),
            ),
            conventions=link.conventions,
            hints=(*link.hints, *self._hints()),
            choices=scope.choices,
        )
        usual = [
            reading if reading.doubts is None else replace(reading, doubts=step.doubts)
            for reading in usual_readings(formula, self.setting, spoken)
        ]
        usual += with_known_factors(formula) + for_every_value(formula, scope)
        step = replace(step, readings=(*step.readings, *usual)) if usual else step
        if shared:
            self.earlier.append(expanded)
        return step

    def _implicit(
        self, ranges: dict[Sym, Term], claim: Term, known: list[Assumption]
    ) -> list[Assumption]:
        """An index lies within the range of its family."""
        found = []
        for index, guard in ranges.items():
            entry = self.scope.declared(index)
            is_placed = any(
                isinstance(a.formula, t.InRange) and a.formula.index == index for a in known
            )
            is_open = entry is None or (entry.kind == "real" and entry.value is None)
            if index in claim.symbols and is_open and not is_placed:
                text = f"${index.name}$ is in the range of its family"
                assumption = Assumption(guard, self.setting.place, text)
                found.append(self.output.implicit.setdefault(guard, assumption))
                if guard == t.InRange(index, t.ONE, t.INFINITY) and index.name in "nmN":
                    # It is still a count in the next link, which may not show the sequence.
                    self.scope.hold(found[-1], variables=[index])
        return found

    def _unsaid(self, claim: Term, spoken: set[Sym]) -> list[str]:
        """What a reader would take for granted of symbols that the text never introduces."""
        entries = [entry for entry in map(self.scope.table.of, claim.symbols) if entry is not None]
        unknown = [
            e
            for e in entries
            if e.inferred and not (self.scope.about(e.symbol) or e.symbol in spoken)
        ]
        found = []
        if self.setting.tags & _JOINT and any(entry.random for entry in unknown):
            found.append(self.setting.text)
        if any(entry.random for entry in entries):
            moments = sorted(e.symbol.name for e in unknown if letter_of(e.symbol) in _MOMENTS)
            found += [f"${name}$ may be meant as a mean or a deviation" for name in moments]
        return found

    def _perhaps_more(self, claim: Term) -> list[str]:
        """Hypotheses that may be meant more strongly than they were read."""
        found = []
        for family in (symbol for symbol in claim.symbols if symbol.domain):
            for held in self.scope.about(family)[-_NEAREST:]:
                formula = held.assumption.formula
                indices = set(subscripts(formula)) - claim.symbols
                if any(letter_of(index) in "ijk" for index in indices):
                    found.append(held.assumption.text)  # of one member, or of all
                own = self.output.own_subgaussian
                if own and any(isinstance(node, t.SubGaussian) for node in formula.walk()):
                    found.append(own)
        return sorted(found)

    def _is_undeclared(self, symbol: Sym, ranges: dict[Sym, Term]) -> bool:
        entry = self.scope.table.of(symbol)
        is_unsaid = entry is not None and (entry.inferred or symbol in self.scope.loose)
        return is_unsaid and symbol not in ranges

    def _definitions(self, written: Term) -> tuple[Definition, ...]:
        found = (self.scope.definitions.get(symbol) for symbol in written.symbols)
        used = [d for d in found if d is not None and self.scope.table.of(d.symbol) is not None]
        return tuple(sorted(used, key=lambda d: (d.place.line, d.symbol.name)))

    def _hints(self) -> tuple[str, ...]:
        words = " ".join(
            self.setting.text.split("$")[0].split("\\[")[0].split("\\begin")[0].split()
        )
        return (words[:_LONGEST_HINT],) if len(words.split()) > 1 else ()


def _revived(reading: Reading, doubts: list[str]) -> tuple[str, ...] | None:
    """A reading that brings back an earlier scope has its doubts, and none about having left it."""
    if reading.doubts is None:
        return None
    return (*reading.doubts, *(doubt for doubt in doubts if not isinstance(doubt, Lapsed)))
