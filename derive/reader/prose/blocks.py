"""The scopes of sections, theorems, proofs and exercises."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from derive.reader.items import Begin, Break, Directive, End, Heading, Item, ListItem, Math, Text
from derive.reader.model import Assumption, Document, Notice, Place, Result
from derive.reader.prose.binders import Binding
from derive.reader.prose.lexicon import Lexicon, lexicon_for
from derive.reader.prose.notation import letter_of, spelled
from derive.reader.prose.reading import read_sentence
from derive.reader.prose.scope import EVERYTHING, Held, Lapsed, Rival, Scope
from derive.reader.prose.sentences import Sentence, sentences
from derive.reader.prose.steps import Output
from derive.reader.prose.tags import ASSUMING
from derive.reader.prose.withdrawal import end_item, withdrawals
from derive.terms import Term

_USUALLY_RANDOM = frozenset(["X", "Y", "Z", "W"])
_UNDER_OPERATOR = re.compile(r"(?:[EP]|Pr|Var)\}?(?:\\left)?[(\[]([A-Z]|\\xi)(?:[)\]<>=]|\\[lgr])")
_LETTERED = re.compile(r"\(?(?:[a-h]|[ivx]{1,4})\) ")
_STANDING_BLOCKS = ("assumption", "notation")
_STATEMENTS = 3  # the last ones before a proof, where no theorem is marked
_ABOVE = Lapsed("it may be meant under the hypotheses of an earlier statement")
_DEFINITION = "it stands in a definition"


@dataclass
class _Block:
    begin: Begin
    outer: Scope
    states: int | None
    proves: int | None
    caveat: str | None
    result: int | None = None


@dataclass
class _Stated:
    """A theorem or exercise, with the scope in which its proof is read."""

    begin: Begin
    scope: Scope
    result: int | None
    is_proved: bool = False


@dataclass
class _Section:
    """`standing` is what outlives the section: all that it sets up before its first step."""

    level: int
    standing: Scope
    place: Place
    steps: int = 0


@dataclass
class Walker:
    document: Document
    lexicon: Lexicon
    scope: Scope
    output: Output
    blocks: list[_Block] = field(default_factory=list)
    stated: list[_Stated] = field(default_factory=list)
    sections: list[_Section] = field(default_factory=list)
    name: str | None = None  # from a comment that comes before its theorem
    list_role: str = "claim"  # that of the items of a list, as after "assume that:"
    in_item: bool = False
    in_part: bool = False  # an item of a list, or a paragraph that is lettered by hand
    supposed: list[Held] = field(default_factory=list)  # in the latest part
    is_fresh: bool = False  # no step has come since the last statement ended

    def walk(self, items: Iterable[Item]) -> None:
        for unit in sentences(items, self.lexicon):
            match unit:
                case Sentence():
                    self._sentence(unit)
                case Break():
                    self.scope.end_paragraph()
                    self.in_item = self.in_part = False
                case ListItem():
                    self.scope.end_paragraph()
                    self._next_part()
                    self.in_item = True
                case Heading():
                    self._heading(unit)
                case Begin():
                    self._begin(unit)
                case End():
                    self._end(unit)
                case Directive():
                    self._directive(unit)
                case Notice():
                    self.document.notices.append(unit)
                    self.scope.doubt([EVERYTHING], unit.message, passing=True)

    def _next_part(self) -> None:
        end_item(self.scope, self.supposed)
        self.in_part, self.supposed = True, []

    def _sentence(self, sentence: Sentence) -> None:
        if _LETTERED.match(sentence.text):
            self._next_part()
        in_assumption = bool(self.blocks) and self.blocks[-1].begin.name == "assumption"
        role = self.list_role if self.in_item else "assume" if in_assumption else "claim"
        steps, held = len(self.document.steps), len(self.scope.held)
        openers = (p.tag for p in sentence.pieces if p.tag in ("naming", "let", "assume", "thus"))
        if next(openers, "") == "naming" and sentence.formulas:
            self._definition(sentence)
        else:
            with withdrawals(sentence, self.scope):
                read_sentence(sentence, self.scope, self.output, role)
        if "absurd" in sentence.tags:
            self.document.absurdities.append(sentence.spans[0].place)
        is_defining = "naming" in sentence.tags or self.output.caveat == _DEFINITION
        if is_defining and "subgaussian" in sentence.tags:
            self.output.own_subgaussian = sentence.text
        if self.in_part and role == "claim":
            self.supposed += self.scope.held[held:]
        if not self.in_item:
            opener = next((p.tag for p in reversed(sentence.pieces) if p.tag in _OPENERS), "")
            introduces = sentence.pieces[-1].tag in ("colon", "that", "such_that", "where")
            is_each = sentence.tags.isdisjoint(("hedge", "or"))  # not "one of the following"
            self.list_role = opener if introduces and is_each and opener in ASSUMING else "claim"
        if not self.blocks and len(self.document.steps) > steps:
            self.is_fresh = False
            for section in self.sections[-1:]:
                section.steps += 1
        if "throughout" in sentence.tags and not self.blocks and sentence.formulas:
            for section in self.sections:
                section.standing = self.scope.child()

    def _definition(self, sentence: Sentence) -> None:
        """ "We say that … if …" assumes nothing of the text that follows."""
        inner, caveat = self.scope.child(), self.output.caveat
        self.output.caveat = _DEFINITION
        read_sentence(sentence, inner, self.output)
        self.output.caveat = caveat
        _export(inner, self.scope, functions_only=False)

    def _heading(self, heading: Heading) -> None:
        """A section that only sets things up lasts. One with steps of its own takes its symbols."""
        if self.blocks:
            return
        self.scope.end_paragraph()
        while self.sections and self.sections[-1].level >= heading.level:
            section = self.sections.pop()
            if section.steps:
                inner, self.scope = self.scope, _after(self.scope, section.standing.child())
                self.scope.remember(inner, section.place)
        _start_afresh(self.scope)
        self.output.conditions.clear()
        self.sections.append(_Section(heading.level, self.scope.child(), heading.span.place))

    def _begin(self, begin: Begin) -> None:
        output = self.output
        self.scope.end_paragraph()
        block = _Block(begin, self.scope, output.states, output.proves, output.caveat)
        if begin.kind == "proof":
            self._begin_proof(block)
        elif begin.name not in _STANDING_BLOCKS:
            self.scope = self.scope.child()
            _start_afresh(self.scope)
            output.conditions.clear()
        if begin.kind == "theorem":
            block.result = output.states = len(self.document.results)
            output.proves = None
            result = Result(begin.span.place, begin.name, begin.title, "", name=self.name)
            self.document.results.append(result)
            self.name = None
        elif begin.kind == "definition" and begin.name not in _STANDING_BLOCKS:
            output.caveat = _DEFINITION
        self.blocks.append(block)
        if re.search(r"\$.*(=|<|>|\\[lg]e|\\in).*\$", begin.title):
            self.scope.doubt([EVERYTHING], begin.title)

    def _begin_proof(self, block: _Block) -> None:
        stated = self._statement_for(block.begin)
        if stated is None:
            self.scope = self._for_proof()
        else:
            self.scope, stated.is_proved = stated.scope.child(), True
            block.result = stated.result
        self.scope.in_proof = True
        self.output.states, self.output.proves = None, block.result

    def _statement_for(self, proof: Begin) -> _Stated | None:
        if self.blocks and self.blocks[-1].begin.kind in ("theorem", "exercise", "example"):
            outer = self.blocks[-1]
            return _Stated(outer.begin, self._for_proof(), outer.result)
        for stated in reversed(self.stated if proof.references else []):
            if {stated.begin.label, stated.begin.number} & set(proof.references):
                return stated
        waiting = [stated for stated in self.stated[-8:] if not stated.is_proved]
        if proof.references:
            self.scope.doubt([EVERYTHING], proof.title, passing=True)
            return None
        if self.stated and self.is_fresh and waiting[-1:] != self.stated[-1:]:
            return waiting[-1] if waiting else self.stated[-1]
        return waiting[-1] if waiting else None

    def _for_proof(self) -> Scope:
        """The scope of a statement, with the conditions that all its conclusions share."""
        scope = self.scope.child()
        scope.doubts |= {k: v for k, v in self.scope.passing.items() if k == EVERYTHING}
        runs = self.output.conditions if self.blocks else self.output.conditions[-_STATEMENTS:]
        everything = [pair for run in runs for pair in run]
        for binding, assumptions in everything:
            formulas = [assumption.formula for assumption in assumptions]
            sharing = [any([a.formula for a in own] == formulas for _, own in run) for run in runs]
            is_shared = all(sharing) if self.blocks else sharing[-1]
            if formulas and (is_shared or _is_unrivalled(binding, formulas, everything)):
                scope.table.add(*binding.content.introduced)
                for assumption in assumptions:
                    scope.hold(assumption)
                doubted = binding.content.unclear
            elif is_shared and not binding.content.unclear:
                scope.table.add(*binding.content.introduced)
                doubted = set()
            else:
                doubted = {letter_of(s) for formula in formulas for s in formula.symbols}
                doubted |= binding.content.unclear if is_shared else set()
            scope.doubt(doubted, binding.text if binding.content.unclear else Rival(binding.text))
        return scope

    def _end(self, end: End) -> None:
        block, output = self.blocks[-1], self.output
        if block.begin.kind in ("theorem", "exercise", "example"):
            is_proved = block.result is not None and self._result(block.result).proof is not None
            self.stated.append(_Stated(block.begin, self._for_proof(), block.result, is_proved))
            self.is_fresh = True
            constrained = (entry for entry in self.scope.table if self.scope.about(entry.symbol))
            block.outer.gone |= dict.fromkeys((entry.key for entry in constrained), _ABOVE)
        if block.result is not None:
            result = self._result(block.result)
            result = replace(
                result, choices=tuple(dict.fromkeys(result.choices + self.scope.choices))
            )
            if block.begin.kind == "proof":
                self.document.results[block.result] = replace(result, proof=end.body)
            else:
                self.document.results[block.result] = replace(result, statement=end.body)
        self.blocks.pop()
        if block.begin.kind == "definition":
            _export(self.scope, block.outer, functions_only=False)
        if self.scope is not block.outer and block.begin.kind != "proof":
            block.outer.remember(self.scope, block.begin.span.place)
        self.scope = block.outer
        output.states, output.proves, output.caveat = block.states, block.proves, block.caveat
        output.previous = None
        output.conditions.clear()

    def _result(self, index: int) -> Result:
        return self.document.results[index]

    def _directive(self, directive: Directive) -> None:
        command, _, argument = directive.text.strip().partition(" ")
        results = self.document.results
        current = next((b.result for b in reversed(self.blocks) if b.result is not None), None)
        if command.rstrip(".,:") == "skip":
            self.output.skips.append(directive)
        elif command == "name" and current is None:
            self.name = argument.strip()
        elif command == "name" and current is not None:
            results[current] = replace(results[current], name=argument.strip())
        elif command == "cited" and results:
            index = len(results) - 1 if current is None else current
            results[index] = replace(results[index], cited=argument.strip())
        else:
            self._hypotheses(directive)

    def _hypotheses(self, directive: Directive) -> None:
        texts = (item.text for item in directive.items if isinstance(item, Text))
        before = (self.scope.held, dict(self.scope.table.entries))
        time = self.scope.clock
        for unit in sentences(directive.items, lexicon_for(texts)):
            if isinstance(unit, Sentence):
                read_sentence(unit, self.scope, self.output, "assume")
        is_unclear = any(d.time > time for doubts in self.scope.doubts.values() for d in doubts)
        if is_unclear or before == (self.scope.held, self.scope.table.entries):
            message = f"this comment is not fully understood: {directive.text.strip()}"
            self.document.notices.append(Notice(directive.span.place, message))


_OPENERS = {*ASSUMING, "then", "thus", "have"}


def _is_unrivalled(
    binding: Binding, formulas: list[Term], everything: list[tuple[Binding, list[Assumption]]]
) -> bool:
    """Whether it is a "for all t > 0" of one conclusion, and the others put nothing else on t."""
    keys = {entry.key for entry in binding.variables}
    rivals = (
        [assumption.formula for assumption in own]
        for other, own in everything
        if other.role != "if" and any(s.name in keys for each in own for s in each.formula.symbols)
    )
    return bool(keys) and all(rival == formulas for rival in rivals)


def _start_afresh(scope: Scope) -> None:
    scope.forget_guesses()
    scope.gone = {key: text for key, text in scope.gone.items() if text != _ABOVE}


def _after(section: Scope, outer: Scope) -> Scope:
    """The scope after a section: its symbols are gone, and a step that uses one has a doubt."""
    _export(section, outer, functions_only=True)
    for entry in section.table:
        is_gone = outer.table.get(entry.key) != entry and not entry.inferred
        if is_gone and (entry.value is not None or section.is_entangled(entry.symbol)):
            text = f"${entry.symbol.name}$ was introduced in an earlier section"
            outer.gone[entry.key] = Lapsed(text)
    outer.gone = section.gone | outer.gone
    outer.table.log_base = section.table.log_base
    return outer


def _export(inner: Scope, outer: Scope, *, functions_only: bool) -> None:
    for entry in list(inner.table):
        old = outer.table.get(entry.key)
        is_wanted = entry.value is not None and (entry.arity > 0 or not functions_only)
        _, _, owner = entry.key.partition("_")
        is_wanted &= not (functions_only and owner in inner.random_letters)  # M_X goes with its X
        if is_wanted and (old is None or old.inferred) and entry.symbol in inner.definitions:
            outer.table.add(entry)
            outer.definitions[entry.symbol] = inner.definitions[entry.symbol]
            outer.cleared[entry.symbol] = outer.clock
            for doubt in inner.doubts.get(letter_of(entry.symbol), ()):
                if doubt.time > inner.cleared.get(entry.symbol, 0):
                    outer.doubt([letter_of(entry.symbol)], doubt.text)


def read_items(items: list[Item], path: str) -> Document:
    document = Document(path)
    lexicon = lexicon_for(item.text for item in items if isinstance(item, Text))
    formulas = (spelled(item.tokens) for item in items if isinstance(item, Math))
    random = {letter for formula in formulas for letter in _UNDER_OPERATOR.findall(formula)}
    scope = Scope(random_letters=(_USUALLY_RANDOM | random) if random else frozenset("XY"))
    scope.table.decimal_comma = lexicon.languages[0] not in ("english", "chinese")
    Walker(document, lexicon, scope, Output(document)).walk(items)
    return document
