"""The claiming clauses of a sentence become steps."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile

from derive import terms as t
from derive.reader.formulas import (
    FormulaError,
    Link,
    Name,
    Statement,
    close,
    read_names,
    read_statement,
    split_display,
    subjects,
)
from derive.reader.prose.assertion import (
    doubts_of,
    is_asserted,
    is_datum,
    is_requirement,
    tag_before,
)
from derive.reader.prose.assuming import put_in_force
from derive.reader.prose.binders import Binding, bind, is_limit, ordered
from derive.reader.prose.braces import notes_in, with_notes
from derive.reader.prose.clauses import Clause
from derive.reader.prose.description import Description
from derive.reader.prose.hypotheses import ClauseReader, read_clause
from derive.reader.prose.lexicon import UNKNOWN, Word
from derive.reader.prose.notation import (
    heads,
    is_approach,
    is_heavy,
    is_short_condition,
    joined,
    letter_of,
    letters,
    sides,
    spelled,
)
from derive.reader.prose.phrases import descriptions, mode_after
from derive.reader.prose.reuse import as_earlier, read_anew
from derive.reader.prose.scope import EVERYTHING, Scope, Setting
from derive.reader.prose.sentences import Formula, Piece
from derive.reader.prose.steps import Claim, Output, StepMaker
from derive.reader.prose.symbols import Content, define, imply_lengths, is_new, is_one_outcome
from derive.reader.prose.tags import ADJECTIVES, NOUNS, PAUSES, SILENT
from derive.reader.tokens import Token
from derive.terms import Sym

_BEFORE_SUBJECT = {"", "and", "that", *PAUSES, *NOUNS}


@dataclass
class Claimer:
    """Reads one claiming clause."""

    clause: Clause
    setting: Setting
    output: Output
    bindings: list[Binding] = field(default_factory=list)

    @property
    def scope(self) -> Scope:
        return self.setting.scope

    def read(self) -> None:
        if not self.clause.formulas:
            self._note_conditions()
            if "variable" in self.clause.tags and self.clause.tags & ADJECTIVES:
                # "The variables are centred" may be all that says so.
                self.scope.doubt(self.scope.random_letters, self.setting.text, passing=True)
            return
        binders = [binder for binder in ordered(self.clause.binders) if not is_limit(binder)]
        self.bindings = [bind(binder, self.setting) for binder in binders]
        limits = [binder for binder in self.clause.binders if is_limit(binder)]
        for limit in limits if self.clause.last == "formula" else ():
            self.clause.pieces += [Word("as"), *limit.formulas]
        maker, before = StepMaker(self.setting, self.output, self.bindings), self.scope.steps
        for claim in self._claims():
            maker.add(claim)
        outer = self.bindings[: maker.plain(t.TRUE)]
        if self.scope.steps > before:
            inherited = [*outer, *self._antecedents()]
            self.output.conditions.append([(b, b.assumptions(self.setting)) for b in inherited])
        for binding in reversed(self.bindings):
            self._finish(binding, any(binding is other for other in outer))

    def _antecedents(self) -> list[Binding]:
        """The proof of a theorem `A ⟹ B` may take A for granted."""
        formula, *others = self.clause.formulas
        arrows = [] if others or self.output.states is None else formula.statement.arrows
        if len(arrows) != 1 or not arrows[0] or formula.tokens[0].text == "\\forall":
            return []
        parts = split_display(formula.tokens[: arrows[0]])
        binding = bind(Clause("if", [Formula(formula.math, x) for x in parts[:1]]), self.setting)
        binding.release(self.scope)
        return [binding] if len(parts) == 1 and parts[0].has_relation else []

    def _note_conditions(self) -> None:
        """Conditions with no formula to qualify may be meant for the lines that follow."""
        opens_list = self.output.states is not None and self.setting.text.endswith((":", "："))
        for binder in self.clause.binders:
            if opens_list and binder.role in ("all", "for"):
                put_in_force(read_clause(binder.pieces, "let", self.setting), "let", self.setting)
                continue
            named = {letter for f in binder.formulas for letter in letters(f.tokens)}
            self.scope.doubt(named, self.setting.text, passing=True)

    def _finish(self, binding: Binding, is_outer: bool) -> None:
        """A variable lives on after "for t > 0, …". Other conditions end, and leave a doubt."""
        scope, content = self.scope, binding.content
        variables = [entry.symbol for entry in binding.variables]
        is_first = all(old is None or old.inferred for old in content.shadowed.values())
        lasts = binding.role in ("all", "for") and is_outer and self.output.states is None
        if lasts and variables and is_first and not (content.unclear or binding.trailing):
            for assumption in binding.assumptions(self.setting):
                scope.hold(assumption, binding.role, variables)
            return
        binding.release(scope)
        may_go_on = binding.role == "if" or (binding.role == "for" and not variables)
        if binding.level is not None:
            named = {letter for f in self.clause.formulas for letter in letters(f.tokens)}
            scope.doubt(named, self.setting.text, passing=True)
        if binding.role == "exists" or (
            may_go_on and not (binding.trailing or binding.is_pointwise)
        ):
            guards = [guard for guard in binding.guards if not scope.holds(close(guard))]
            symbols = {symbol for guard in guards for symbol in guard.symbols}
            doubted = {*map(letter_of, [*symbols, *variables]), *content.unclear}
            scope.doubt(doubted - {EVERYTHING}, self.setting.text, passing=True)

    def _claims(self) -> Iterator[Claim]:
        pieces = self.clause.pieces
        used: set[Formula] = set()
        yield from self._claims_in_words(used)
        self._doubt_named(pieces)
        for index, piece in enumerate(pieces):
            if isinstance(piece, Formula) and piece.is_relation and piece not in used:
                yield from self._statement(piece, index)
            elif isinstance(piece, Formula) and not piece.is_relation:
                self.output.previous = piece.statement

    def _doubt_named(self, pieces: list[Piece]) -> None:
        """ "The chance p of failure" says what an undeclared p is, in words that are not known."""
        if self.clause.tags & ADJECTIVES and self.clause.role == "claim":
            for formula in self.clause.formulas:
                if "dots" in formula.text and not formula.is_relation:
                    self.scope.doubt(heads(formula.tokens), self.setting.text, passing=True)
        for word, name, after in zip(pieces, pieces[1:], pieces[2:], strict=False):
            is_named = word.tag == UNKNOWN and after.tag in ("of", "that")
            if is_named and isinstance(name, Formula) and len(name.tokens) == 1:
                entry = self.scope.table.get(name.text)
                if entry is None or entry.inferred:
                    self.scope.doubt(letters(name.tokens), self.setting.text, passing=True)

    def _statement(self, formula: Formula, index: int) -> Iterator[Claim]:
        pieces, scope, output = self.clause.pieces, self.scope, self.output
        before = tag_before(pieces, index)
        is_named = before in ("event", "hedge") and not formula.displayed and not is_heavy(formula)
        if is_named or (is_approach(formula) and before in ("as", UNKNOWN)):
            return
        statement = formula.statement
        is_adjacent = formula.displayed if index == 0 else pieces[index - 1].tag == "formula"
        follows = (
            formula.displayed
            or index == 0
            or "formula" in {p.tag for p in pieces[max(index - 3, 0) : index]}
        )
        previous = output.previous if (statement.continues and follows) or is_adjacent else None
        if _introduces(formula, scope):
            put_in_force(read_clause([formula], "where", self.setting), "where", self.setting)
            return
        mode = mode_after(pieces, index)
        statement = _with_limit(statement, pieces[index + 1 : index + 4])
        chain = read_anew(statement, previous, mode, scope)
        links = list(chain.links)
        asserted = formula.displayed or is_asserted(pieces, index, self.clause.role)
        if self.clause.resumed:
            links = links[1:]
        elif links and self._defines(links[0], asserted, formula):
            links = list(read_statement(statement, scope.table, previous, mode).links)[1:]
        elif is_short_condition(formula) and not asserted and letters(formula.tokens):
            scope.doubt(letters(formula.tokens), self.setting.text, passing=True)
            return
        output.previous = statement
        output.chains += not statement.continues
        doubts = doubts_of(self.clause, formula, self.setting, asserted or len(chain.links) > 1)
        source = formula.math.span.source
        earlier = as_earlier(statement, previous, mode, scope) if links else {}
        notes = list(notes_in(formula.math.tokens))
        for link in links:
            text = " ".join(source.text[link.start : _end_of(link, formula)].split())
            is_wish = link is links[-1] and is_requirement(link, self.setting)
            is_wish |= len(chain.links) == 1 and link.position == 1 and is_datum(link, self.setting)
            own = (self.setting.text,) if is_wish else doubts
            if link.offset in earlier:
                link = replace(link, readings=(*link.readings, earlier[link.offset]))
            if notes and (noted := with_notes(link, notes, self.setting)):
                link = replace(link, readings=(*noted, *link.readings))
            yield Claim(source.place(link.offset), text, link, formula.math, own)

    def _defines(self, link: Link, asserted: bool, formula: Formula) -> bool:
        """Take `name = …` as a definition where the name is new, or is given another number."""
        defining, scope = link.defines, self.scope
        if defining is None or any(binding.level is not None for binding in self.bindings):
            return False
        if any(entry.key == defining.name.key for b in self.bindings for entry in b.variables):
            return False
        if not defining.explicit and _takes_variable(defining.name, scope):
            return False
        old, value = scope.table.get(defining.name.key), defining.declaration.value
        is_number = value is not None and not value.symbols and not asserted
        is_renewed = is_number and old is not None and old.value is not None
        if not (defining.explicit or is_new(defining.name, scope) or is_renewed):
            return False
        entry = defining.declaration
        if is_one_outcome(entry, self.setting):
            return False
        symbol = entry.symbol
        serial = scope.serial_for(entry.key)
        entry = replace(entry, symbol=Sym(symbol.name, symbol.signature, serial, symbol.subscripts))
        setting = replace(self.setting, place=formula.math.span.source.place(link.offset))
        content = Content()
        scope.learn(defining.body)
        imply_lengths(defining, scope, content)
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

    def _claims_in_words(self, used: set[Formula]) -> Iterator[Claim]:
        """ "X and Y are independent": a claim, or a declaration where the names are new."""
        for segment in _segments(self.clause.pieces):
            yield from self._described(segment, used)

    def _described(self, segment: list[Piece], used: set[Formula]) -> Iterator[Claim]:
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
                reader.content.formulas[:] = map(self.scope.table.expand, reader.content.formulas)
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
    ) -> Iterator[Claim]:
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
        doubts = doubts_of(self.clause, formula, self.setting, True)
        if content.introduced or (self.output.states is None and self.output.proves is None):
            doubts = (self.setting.text,)  # it may be the first that the text says of them
        yield Claim(place, text, link, formula.math, doubts)


def _takes_variable(name: Name, scope: Scope) -> bool:
    """`D(X) = npq` is about the law of X, and defines no function of a number."""
    capitals = {letter for letter in map(letter_of, name.arguments) if letter.isupper()}
    random = (letter_of(entry.symbol) for entry in scope.table if entry.random)
    return bool(capitals) and not capitals.isdisjoint([*scope.random_letters, *random])


def _introduces(formula: Formula, scope: Scope) -> bool:
    """Whether it says what a new name is, as `ĥ = argmin …` and `σ² = Var X` do."""
    parts, signs = sides(formula.tokens)
    if len(parts) != 2:
        return False
    left = spelled(parts[0])
    try:
        if "arg" in spelled(parts[1][:6]):
            return any(is_new(name, scope) for name in subjects(formula.tokens, scope.table))
        if (
            signs[0].text != "="
            or not left.startswith("\\sigma")
            or not left.endswith(("^2", "^{2}"))
        ):
            return False
        square = max(index for index, token in enumerate(parts[0]) if token.text == "^")
        names = read_names(parts[0][:square], scope.table)
        return "sigma" not in letters(parts[1]) and all(is_new(name, scope) for name in names)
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
    later = [offset for _, offset in formula.math.tokens if offset > link.last]
    if later:
        return min(later)
    last = next((text for text, offset in formula.tokens if offset == link.last), " ")
    return link.last + len(last)


def _segments(pieces: list[Piece]) -> Iterator[list[Piece]]:
    """The stretches that may each be one claim in words: from a subject to the next pause."""
    start = None
    has_verb = False
    for index, piece in enumerate([*pieces, None]):
        tag = "semicolon" if piece is None else piece.tag
        if start is None:
            is_subject = isinstance(piece, Formula) and not piece.is_relation
            if is_subject and tag_before(pieces, index) in _BEFORE_SUBJECT:
                start, has_verb = index, False
        elif tag in ("is", "has", "converges"):
            has_verb = True
        elif tag in PAUSES and (has_verb or tag != "comma"):
            if has_verb:
                yield pieces[start:index]
            start = None
        elif not has_verb and tag not in {"formula", "and", "comma", *SILENT}:
            start = None
