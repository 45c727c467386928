"""The claiming clauses of a sentence become steps."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile

from derive import terms as t
from derive.reader.formulas import (
    Declaration,
    FormulaError,
    Link,
    Statement,
    close,
    read_names,
    read_statement,
    split_display,
    subjects,
)
from derive.reader.items import Directive, Math
from derive.reader.model import Assumption, Definition, Document, Place, Reading, Step
from derive.reader.prose.assuming import put_in_force
from derive.reader.prose.binders import Binding, bind, index_ranges, is_limit, ordered, wrapped
from derive.reader.prose.clauses import PAUSES, SILENT, Clause
from derive.reader.prose.hypotheses import ClauseReader, read_clause
from derive.reader.prose.lexicon import UNKNOWN, Word
from derive.reader.prose.notation import (
    is_approach,
    is_heavy,
    is_short_condition,
    joined,
    letter_of,
    letters,
    sides,
    spelled,
)
from derive.reader.prose.phrases import NOUNS, Description, descriptions, mode_after
from derive.reader.prose.reuse import read_anew
from derive.reader.prose.scope import Scope, Setting
from derive.reader.prose.sentences import Formula, Piece
from derive.reader.prose.symbols import Content, define, is_new
from derive.reader.tokens import Token
from derive.terms import OMEGA, Sym, Term

_BEFORE_CLAIM = {"", "and", "or", "that", "such_that", "that_is", "formula", *PAUSES}
_LONGEST_HINT = 200


@dataclass
class Output:
    """Where steps go, and what one statement needs to know of the one before it."""

    document: Document
    states: int | None = None
    proves: int | None = None
    caveat: str | None = None  # a doubt about every step, as in a definition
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
class _Claim:
    """A link or a claim in words, before its conditions are added."""

    place: Place
    source: str
    link: Link
    math: Math
    doubts: tuple[str, ...] = ()


@dataclass
class Claimer:
    """Reads one claiming clause."""

    clause: Clause
    setting: Setting
    output: Output
    bindings: list[Binding] = field(default_factory=list)
    earlier: list[Term] = field(default_factory=list)  # links that share a witness or an event
    made: int = 0
    set_aside: dict[str, Declaration | None] = field(default_factory=dict)

    @property
    def scope(self) -> Scope:
        return self.setting.scope

    def read(self) -> None:
        if not self.clause.formulas:
            self._note_conditions()
            return
        binders = [binder for binder in ordered(self.clause.binders) if not is_limit(binder)]
        self.bindings = [bind(binder, self.setting) for binder in binders]
        limits = [binder for binder in self.clause.binders if is_limit(binder)]
        for limit in limits if self.clause.last == "formula" else ():
            self.clause.pieces += [Word("as"), *limit.formulas]
        for claim in self._claims():
            self._add(claim)
        self.scope.restore(self.set_aside)
        if self.made:
            plain = self.bindings[: self._plain(t.TRUE)]
            self.output.conditions.append([(b, b.assumptions(self.setting)) for b in plain])
        for binding in reversed(self.bindings):
            self._finish(binding)

    def _note_conditions(self) -> None:
        """Conditions with no formula to qualify may be meant for the lines that follow."""
        for binder in self.clause.binders:
            named = {letter for f in binder.formulas for letter in letters(f.tokens)}
            self.scope.doubt(named, self.setting.text, passing=True)

    def _finish(self, binding: Binding) -> None:
        """A variable lives on after "for t > 0, …". Other conditions end, and leave a doubt."""
        scope, content = self.scope, binding.content
        variables = [entry.symbol for entry in binding.variables]
        is_first = all(old is None or old.inferred for old in content.shadowed.values())
        is_outer = self.bindings.index(binding) < self._plain(t.TRUE)
        lasts = binding.role in ("all", "for") and is_outer and self.output.states is None
        if lasts and variables and is_first and not (content.unclear or binding.trailing):
            for assumption in binding.assumptions(self.setting):
                scope.hold(assumption, binding.role, variables)
            return
        binding.release(scope)
        may_go_on = binding.role == "if" or (binding.role == "for" and not variables)
        if binding.role == "exists" or (
            may_go_on and not (binding.trailing or binding.is_pointwise)
        ):
            guards = [guard for guard in binding.guards if not scope.holds(close(guard))]
            symbols = {symbol for guard in guards for symbol in guard.symbols}
            doubted = {*map(letter_of, [*symbols, *variables]), *content.unclear}
            scope.doubt(doubted, self.setting.text, passing=True)

    def _claims(self) -> Iterator[_Claim]:
        pieces = self.clause.pieces
        used: set[Formula] = set()
        yield from self._claims_in_words(used)
        for index, piece in enumerate(pieces):
            if isinstance(piece, Formula) and piece.is_relation and piece not in used:
                yield from self._statement(piece, index)

    def _statement(self, formula: Formula, index: int) -> Iterator[_Claim]:
        pieces, scope, output = self.clause.pieces, self.scope, self.output
        before = _tag_before(pieces, index)
        is_named = before in ("event", "hedge") and not formula.displayed and not is_heavy(formula)
        if is_named or (is_approach(formula) and before in ("as", UNKNOWN)):
            return
        statement = formula.statement
        is_adjacent = formula.displayed if index == 0 else pieces[index - 1].tag == "formula"
        follows = formula.displayed or "formula" in {
            p.tag for p in pieces[max(index - 3, 0) : index]
        }
        previous = output.previous if (statement.continues and follows) or is_adjacent else None
        if _is_extreme(formula) and _is_new(formula, scope):
            put_in_force(read_clause([formula], "let", self.setting), "let", self.setting)
            return
        mode = mode_after(pieces, index)
        statement = _with_limit(statement, pieces[index + 1 : index + 4])
        chain, conflict = read_anew(statement, previous, mode, scope, self.set_aside)
        links = list(chain.links)
        asserted = formula.displayed or _is_asserted(pieces, index, self.clause.role)
        if links and self._defines(links[0], asserted, formula):
            links = list(read_statement(statement, scope.table, previous, mode).links)[1:]
        elif is_short_condition(formula) and not asserted and letters(formula.tokens):
            scope.doubt(letters(formula.tokens), self.setting.text, passing=True)
            return
        output.previous = statement
        output.chains += not statement.continues
        doubts = conflict + self._doubts(formula, index, asserted or len(chain.links) > 1)
        source = formula.math.span.source
        for link in links:
            text = " ".join(source.text[link.start : _end_of(link, formula)].split())
            yield _Claim(source.place(link.offset), text, link, formula.math, doubts)

    def _doubts(self, formula: Formula, index: int, asserted: bool) -> tuple[str, ...]:
        """The sentence, if it may only mention the formula, wish for it, or deny it."""
        pieces = self.clause.pieces
        start = max((k for k in range(index) if pieces[k].tag in PAUSES), default=0)
        near = {piece.tag for piece in pieces[max(start, index - 4) : index + 2]}
        is_wish = "goal" in self.setting.tags and len(sides(formula.tokens)[1]) < 2
        is_open = is_wish or bool(near & {"not", "or", "hedge", "otherwise"})
        is_mention = not asserted and not is_heavy(formula)
        return (self.setting.text,) if letters(formula.tokens) and (is_open or is_mention) else ()

    def _defines(self, link: Link, asserted: bool, formula: Formula) -> bool:
        """Take `name = …` as a definition where the name is new, or is given another number."""
        defining, scope = link.defines, self.scope
        if defining is None or any(binding.level is not None for binding in self.bindings):
            return False
        if any(entry.key == defining.name.key for b in self.bindings for entry in b.variables):
            return False
        old, value = scope.table.get(defining.name.key), defining.declaration.value
        is_number = value is not None and not value.symbols and not asserted
        is_renewed = is_number and old is not None and old.value is not None
        if not (defining.explicit or is_new(defining.name, scope) or is_renewed):
            return False
        entry = defining.declaration
        symbol = entry.symbol
        serial = scope.serial_for(entry.key)
        entry = replace(entry, symbol=Sym(symbol.name, symbol.signature, serial, symbol.subscripts))
        setting = replace(self.setting, place=formula.math.span.source.place(link.offset))
        content = Content()
        scope.learn(defining.body)
        define(entry, setting, content)
        self._localise(entry.key, content)
        if defining.body.doubts or defining.body.readings:
            content.unclear.add(letter_of(symbol))
        put_in_force(content, "define", setting)
        return True

    def _localise(self, key: str, content: Content) -> None:
        """What is defined under "if" is defined only there."""
        for binding in self.bindings:
            conditions = [g for g in binding.guards if not isinstance(g, t.InRange | t.IsInt)]
            if conditions and (binding.role == "if" or binding.trailing):
                binding.content.shadowed.setdefault(key, content.shadowed.get(key))
                content.unclear.add(letter_of(key))

    def _claims_in_words(self, used: set[Formula]) -> Iterator[_Claim]:
        """ "X and Y are independent": a claim, or a declaration where the names are new."""
        for segment in _segments(self.clause.pieces):
            yield from self._described(segment, used)

    def _described(self, segment: list[Piece], used: set[Formula]) -> Iterator[_Claim]:
        everything = [d for d in descriptions(segment) if d.subjects]
        for number, first in enumerate(everything):
            found = [first, *takewhile(lambda d: d.secondary, everything[number + 1 :])]
            if not first.has_verb or first.subjects[0].is_relation:
                continue
            described = [description for description in found if not description.blocked]
            if found[0].blocked or not found[0].attributes:
                self._doubt_undeclared(found[0])
                continue
            is_declaration = self._is_declaration(found[0])
            if not (is_declaration or (found[0].complete and found[0].tags - NOUNS)):
                continue
            reader = ClauseReader("where" if is_declaration else "claim", self.setting)
            for description in described:
                reader.read(description)
                used.update(description.subjects)
            if is_declaration:
                put_in_force(reader.content, "where", self.setting)
            else:
                reader.content.implied.clear()
                self.scope.restore(reader.content.shadowed)
                yield from self._worded(found[0], reader.content, segment)

    def _doubt_undeclared(self, description: Description) -> None:
        """ "X is the number of heads" is all that the text says of X."""
        if self._is_declaration(description):
            named = {letter for f in description.subjects for letter in letters(f.tokens[:3])}
            self.scope.doubt(named, self.setting.text)

    def _is_declaration(self, description: Description) -> bool:
        if self.clause.role != "claim" or self.bindings or "converges" in description.tags:
            return False
        try:
            names = [
                n for f in description.subjects for n in read_names(f.tokens, self.scope.table)
            ]
        except FormulaError:
            return False
        if self.scope.in_proof and description.tags - NOUNS:
            return all(self.scope.table.get(name.key) is None for name in names)
        return all(is_new(name, self.scope) for name in names)

    def _worded(
        self, description: Description, content: Content, segment: list[Piece]
    ) -> Iterator[_Claim]:
        formula = description.subjects[0]
        offset = formula.tokens[0].offset
        link = Link(offset, 1, "", offset, offset)
        if content.unclear or not content.formulas:
            if self.output.states is None:
                return
            link = replace(link, error=FormulaError("this claim in words is not understood"))
        else:
            claim = t.conjunction(content.formulas)
            link = replace(link, claim=claim, written=claim, so_far=claim)
        self.output.chains += 1
        text = " ".join(f"${p.text}$" if isinstance(p, Formula) else p.text for p in segment)
        place = formula.math.span.source.place(offset)
        doubts = self._doubts(formula, self.clause.pieces.index(formula), True)
        yield _Claim(place, text, link, formula.math, doubts)

    def _plain(self, claim: Term) -> int:
        """How many of the outer binders can be taken as hypotheses."""
        for count, binding in enumerate(self.bindings):
            is_event = binding.is_pointwise and OMEGA in claim.symbols and not binding.variables
            is_declaring = any(not e.inferred for e in binding.content.introduced if e.random)
            if not binding.is_plain or (is_event and not is_declaring):
                return count
        return len(self.bindings)

    def _add(self, claim: _Claim) -> None:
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
        self.made += 1

    def _complete(self, step: Step, claim: _Claim, written: Term) -> Step:
        scope, link = self.scope, claim.link
        expanded = scope.table.expand(written)
        plain = self._plain(expanded)
        inner = self.bindings[plain:]
        ranges = index_ranges(written, scope) | index_ranges(expanded, scope)
        shared = any(not binding.is_plain for binding in inner)
        if any(b.level is not None for b in inner) and OMEGA not in expanded.symbols:
            shared = False

        def finished(formula: Term, *, expand: bool = True) -> Term:
            if expand:
                earlier = self.earlier if shared else []
                formula = t.conjunction([*earlier, scope.table.expand(formula)])
            for depth, binding in reversed(list(enumerate(inner))):
                in_event = any(outer.level is not None for outer in inner[:depth])
                formula = wrapped(binding, formula, ranges, scope, pointwise=in_event)
            return close(formula)

        formula = finished(written)
        stated = [a for b in self.bindings[:plain] for a in b.assumptions(self.setting)]
        conditions = [a for a in stated if not scope.holds(a.formula)]
        restated = {letter_of(s) for a in stated for s in a.formula.symbols}
        symbols = formula.symbols.union(*(a.formula.symbols for a in conditions))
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
        doubts += [self.output.caveat] if self.output.caveat and formula.symbols else []
        step = replace(
            step,
            claim=formula,
            unread=None,
            written=finished(written if link.written is None else link.written, expand=False),
            so_far=None if link.so_far is None else finished(link.so_far),
            readings=tuple(Reading(finished(r.claim), r.description) for r in link.readings),
            assumptions=assumptions + tuple(conditions) if conditions else assumptions,
            definitions=self._definitions(written),
            undeclared=frozenset(s for s in symbols if self._is_undeclared(s, ranges)),
            doubts=tuple(dict.fromkeys(doubts)),
            conventions=link.conventions,
            hints=(*link.hints, *self._hints()),
            choices=scope.choices,
        )
        if (density := self._density(formula)) is not None:
            step = replace(step, readings=(*step.readings, density))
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
        return found

    def _density(self, claim: Term) -> Reading | None:
        """An undeclared f in ∫ x f(x) dx is often meant as the density of X."""
        table = self.scope.table
        for integral in (node for node in claim.walk() if isinstance(node, t.Integral)):
            for symbol in sorted(integral.function.symbols, key=repr):
                letter, _, label = symbol.name.partition("_")
                entry = table.of(symbol)
                if entry is None or not entry.inferred or letter not in ("f", "p"):
                    continue
                owner = table.get(label.strip("{}") or integral.function.name.upper()) or table.get(
                    "X"
                )
                if (
                    symbol.signature == "real>real"
                    and owner
                    and owner.symbol.domain == (t.OUTCOME,)
                ):
                    x = t.fresh("x", [claim])
                    variable = t.lam(OMEGA, table.expand(owner.symbol(OMEGA)))
                    law = t.HasLaw(variable, t.DensityLaw(t.lam(x, symbol(x))))
                    return Reading(law >> claim, f"{symbol.name} is the density of {owner.key}")
        return None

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


def _is_extreme(formula: Formula) -> bool:
    parts, _ = sides(formula.tokens)
    return len(parts) == 2 and "arg" in spelled(parts[1][:6])


def _is_new(formula: Formula, scope: Scope) -> bool:
    try:
        return any(is_new(name, scope) for name in subjects(formula.tokens, scope.table))
    except FormulaError:
        return False


def _with_limit(statement: Statement, following: list[Piece]) -> Statement:
    """ "f(x) → 1 as x → 0" is one statement."""
    match [piece for piece in following if piece.tag != "comma"]:
        case [Word(tag="as" | "for" | "if"), Formula() as approach, *_] if is_approach(approach):
            words = joined(statement.tokens, "\\text", "{", *" as ", "}", approach.tokens)
            found = split_display(words)
            if "→" in map(_arrow, sides(statement.tokens)[1]) and found[0].conditions:
                return found[0]
    return statement


def _arrow(sign: Token) -> str:
    return "→" if sign.text == "\\to" or "arrow" in sign.text else sign.text


def _end_of(link: Link, formula: Formula) -> int:
    later = (token.offset for token in formula.math.tokens if token.offset > link.last)
    last = next((token.text for token in formula.tokens if token.offset == link.last), " ")
    return min(later, default=link.last + len(last))


def _tag_before(pieces: list[Piece], index: int) -> str:
    tags = (pieces[k].tag for k in range(index - 1, -1, -1))
    return next((tag for tag in tags if tag not in SILENT or tag == "that"), "")


def _is_asserted(pieces: list[Piece], index: int, role: str) -> bool:
    """Whether an inline formula stands as a sentence of its own, and not as a noun."""
    after = pieces[index + 1].tag if index + 1 < len(pieces) else ""
    before = _tag_before(pieces, index)
    if before not in _BEFORE_CLAIM or after in ("is", "has", "possessive"):
        return False
    if role == "claim" and before in ("and", "or", "comma", "formula"):
        earlier = [k for k in range(index) if pieces[k].tag == "formula"]
        if earlier and earlier[-1] >= index - 2 and is_short_condition(pieces[earlier[-1]]):
            return _is_asserted(pieces, earlier[-1], role)
    return True


def _segments(pieces: list[Piece]) -> Iterator[list[Piece]]:
    """The stretches that may each be one claim in words: from a subject to the next pause."""
    start = None
    has_verb = False
    for index, piece in enumerate([*pieces, None]):
        tag = "semicolon" if piece is None else piece.tag
        if start is None:
            is_subject = isinstance(piece, Formula) and not piece.is_relation
            before = _tag_before(pieces, index)
            if is_subject and before in {"", "and", "that", *PAUSES, *NOUNS}:
                start, has_verb = index, False
        elif tag in ("is", "has", "converges"):
            has_verb = True
        elif tag in PAUSES and (has_verb or tag != "comma"):
            if has_verb:
                yield pieces[start:index]
            start = None
        elif not has_verb and tag not in {"formula", "and", "comma", *SILENT}:
            start = None
