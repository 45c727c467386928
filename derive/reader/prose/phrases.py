"""Noun phrases: which formulas a clause is about, and what its words say of them.

Languages order adjectives and nouns differently, so the order is free. A description is read up
to its first unknown word, and not at all where a word such as "not" or "almost" may change it.
"""

import re
from dataclasses import dataclass, field

from derive.reader.prose.description import Attribute, Description
from derive.reader.prose.lexicon import Word
from derive.reader.prose.lookaround import EXISTING, MOMENTS, TAKING, Lookaround, is_descriptive
from derive.reader.prose.notation import heads, is_equation, is_name, letters, sides
from derive.reader.prose.sentences import Formula, Piece, formulas_in
from derive.reader.prose.tags import (
    ADJECTIVES,
    FEATURES,
    FUNCTIONS,
    LAWS,
    NOUNS,
    PAUSES,
    SIGNS,
    SILENT,
)
from derive.reader.tokens import Token

MODES = {
    "almost_surely": "almost surely",
    "in_probability": "probability",
    "in_distribution": "distribution",
    "in_l2": "L2",
    "in_l1": "L1",
}
BLOCKERS = {"not", "or", "hedge", "given", "otherwise", "goal", "iff", "implies"}
_LINKS = {"is", "has", "with", "such_that", "defined_as", "that_is", "of", "as", "possessive"}
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")  # or a decimal, so the comma stays
_SKIPPED = {*SILENT, "is", "of", "by", "have"}


def descriptions(pieces: list[Piece]) -> list[Description]:
    return [found for found in _Parser(pieces).parse() if found.subjects or not found.complete]


def mode_after(pieces: list[Piece], index: int) -> str | None:
    """The mode of convergence that the words after a formula name."""
    following = [piece for piece in pieces[index + 1 : index + 4] if piece.tag != "comma"]
    if following and following[0].tag in MODES:
        return MODES[following[0].tag]
    if len(following) > 1 and following[0].tag == "in":
        return _space_mode(following[1])
    return None


def _space_mode(piece: Piece) -> str | None:
    name = "".join(c for c in piece.text.replace("\\mathcal", "") if c not in "{}^_")
    return name if isinstance(piece, Formula) and name in ("L1", "L2") else None


def _is_law(formula: Formula) -> bool:
    return formula.text.endswith(")")


def _is_range(formula: Formula) -> bool:
    return formula.text.startswith(("\\{", "[")) and "_" not in formula.text


def tokens_of(piece: Piece) -> list[Token]:
    if isinstance(piece, Formula):
        return list(piece.tokens)
    text = piece.text if _THOUSANDS.fullmatch(piece.text) else piece.text.replace(",", ".")
    return [Token("\\%" if character == "%" else character, 0) for character in text]


@dataclass
class _Parser(Lookaround):
    stated: list[Description] = field(default_factory=list)

    def parse(self) -> list[Description]:
        while self.index < len(self.pieces):
            piece = self.pieces[self.index]
            if isinstance(piece, Formula):
                self._formula(piece)
            else:
                self._word(piece)
            self.index += 1
        return self.found + self.stated

    def _word(self, word: Word) -> None:
        tag, current = "class" if word.tag == "set" else word.tag, self.current
        if tag == "or" and self._joins_relations():
            self.found.append(Description(alternative=True, secondary=True))
        elif tag == "respectively":
            last = current.attributes[-1].arguments if current.attributes else []
            self.index += len(last) == len(current.subjects) > 1  # or else it is a hedge
        elif tag == "in" and (length := self._space_length()):
            self.index += length
        elif tag in BLOCKERS or (tag == "partly" and self._adjective_follows()):
            self._block()
        elif tag == "altered":
            current.is_altered = True
            current.attributes = [a for a in current.attributes if a.tag in ("variable", "random")]
        elif self._leads_to_another(tag):
            self._unknown()
        elif tag in MODES:
            current.mode = MODES[tag]
        elif (tag == "in" and self._tag(1) == "formula" and self._in_space()) or (
            tag == "as" and self._tag(1) == "formula" and "\\infty" in self._ahead(1).text
        ):
            self.index += 1
        elif tag in TAKING or (tag == "of" and current.tags & {"element", "partition"}):
            is_limited = self._tag(-1) in SIGNS and current.has_verb
            if tag == "in" and (is_limited or self._tag(-1) in ("symmetric", "centred")):
                current.attributes.append(Attribute("restricted"))
            self._with_arguments("values" if tag == "of" else tag)
        elif tag == "event" and self._event_follows():
            self._with_arguments("event_that")
        elif tag == "finite" and self._tag(-1) == "formula" and self._tag(-2) in MOMENTS:
            current.attributes.append(Attribute(f"finite_{self._tag(-2)}"))
        elif (tag in ADJECTIVES or tag == "integer") and self._qualifies_another(tag):
            self._other_adjective(tag)
        elif tag in NOUNS or tag in ADJECTIVES:
            current.attributes.append(Attribute(tag))
        elif tag == "comma" and (length := self._gloss_length()):
            self.index += length
        elif tag == "and" or tag in PAUSES:
            if current.subjects and self._new_subject_follows():
                self.found.append(Description(secondary=current.secondary))
        elif (
            tag == "by"
            and current.subjects
            and self._tag(1) == "formula"
            and is_equation(self._next())
        ):
            current.has_verb = True
        elif tag == "for" and self._tag(-1) == "formula" and not current.attributes:
            current.has_verb = True  # "write M for the …"
            current.complete &= self._tag(1) == "article"
        elif tag == "depends":
            rest = formulas_in(self.pieces[self.index :])
            current.attributes.append(Attribute(tag, [list(formula.tokens) for formula in rest]))
            current.attributes.append(Attribute("gloss"))
            self._unknown()
        elif tag == "count":
            later = {piece.tag for piece in self.pieces[self.index + 1 :]}
            if current.has_verb and later.isdisjoint({"hedge", "count"}):  # it may be a difference
                current.attributes += [Attribute("gloss"), Attribute(tag)]
            self._unknown()
        elif tag in _LINKS:
            current.has_verb |= bool(current.subjects) and tag in ("is", "has", "defined_as")
        elif (tag == "number" and current.has_verb and not is_descriptive(self._next())) or (
            tag not in SILENT and tag not in ("have", "number", "assume", "let", "if", "valued")
        ):
            self._unknown()

    def _other_adjective(self, tag: str) -> None:
        feature = self._past_adjectives(1)
        is_before = self._tag(-1) != "formula" and feature in MOMENTS
        if is_before and (tag in SIGNS or tag == "finite"):
            self.current.attributes.append(Attribute(f"{tag}_{feature}"))
        else:
            self.current.complete = False

    def _in_space(self) -> bool:
        mode = _space_mode(self._ahead(1))
        moves = "converges" in self.current.tags or any(
            subject.is_relation for subject in self.current.subjects
        )
        if mode is not None and moves:
            self.current.mode = mode
        elif mode is not None:
            tag = "integrable" if mode == "L1" else "square_integrable"
            self.current.attributes.append(Attribute(tag))
        return mode is not None

    def _formula(self, formula: Formula) -> None:
        current, before = self.current, self._previous_tag()
        if not current.subjects and self._tag(1) == "possessive" and self._tag(2) in MOMENTS:
            current.subjects.append(formula)  # "X's mean is μ"
            self.index += 1
        elif current.subjects and self._tag(1) == "possessive" and self._tag(2) in TAKING:
            current.attributes = [a for a in current.attributes if a.tag not in NOUNS]
            tag = self._tag(2) + "_of" if self._tag(2) in FEATURES else self._tag(2)
            current.attributes.append(Attribute(tag, [list(formula.tokens)]))
            self.index += 2
        elif formula.statement.continues and current.subjects:
            current.complete = False
        elif self._tag(1) == "valued" or (self._tag(1) == "variable" and _is_range(formula)):
            current.attributes.append(Attribute("values", [list(formula.tokens)]))
            self.index += self._tag(1) == "valued"
        elif self._is_count(formula):
            current.count = formula
        elif not current.subjects or self._coordinates(formula, before):
            current.subjects.append(formula)
        elif (formula.is_relation and before in {"with", "such_that", "that_is", "defined_as"}) or (
            before == "with" and self._tag(1) in ADJECTIVES
        ):
            self.found.append(Description([formula], secondary=True))
        elif before == "and" or before in PAUSES:
            secondary = current.secondary and formula.is_relation
            self.found.append(Description([formula], secondary=secondary))
        elif formula.is_relation or before == "such_that" or self._tag(1) in ("is", "has"):
            # After "the mean of", and after "given" or "whose", it is not a subject.
            is_subject = formula.is_relation or before == "such_that" or self._tag(-1) == "that"
            current.complete &= is_subject
            self.found.append(Description([formula], secondary=True, blocked=not is_subject))
        else:
            tag = "scale" if self._tag(1) == "subgaussian" else "is"
            tag = "parameters" if before in LAWS and formula.text.startswith("(") else tag
            is_value = before == "variable" and current.has_verb and not is_name(formula.tokens)
            is_said = is_value or _is_law(formula)
            if current.tags & NOUNS - {"sequence"} and tag == "is" and not is_said:
                current.complete = False
            else:
                current.attributes.append(Attribute(tag, [list(formula.tokens)]))

    def _with_arguments(self, tag: str) -> None:
        current, offset = self.current, 1
        current.has_verb |= tag == "converges" and bool(current.subjects)
        owner = False
        while self._tag(offset) in _SKIPPED or self._tag(offset) in self._before_argument(tag):
            owner |= self._tag(offset) == "of" and self._tag(-1) == "article"
            current.mode = MODES.get(self._tag(offset), current.mode)
            offset += 1
        if tag in FEATURES and self._tag(-1) == "finite":
            current.attributes[-1] = Attribute("finite_" + tag)
        elif tag in MOMENTS and self._is_said_to_exist(offset):
            current.attributes.append(Attribute("finite_" + tag))
            if self._tag(offset) != "formula":
                self.index += offset if self._tag(offset) in EXISTING else 0
                if self._tag(1) != "formula":
                    return
                offset = 1
        if tag in MOMENTS and self._tag(offset) in (
            "at_most",
            "at_least",
            "bounded_by",
        ):
            tag += "_at_least" if self._tag(offset) == "at_least" else "_at_most"
            offset += 1
        if self._tag(offset) not in ("formula", "number") or not self._has_subject(tag):
            self._without_argument(tag)
            return
        arguments = [self._ahead(offset)]
        pair = tag == "between" or (tag == "parameter" and "binomial" in current.tags)
        while self._lists_another(offset, pair and len(arguments) == 1):
            offset += 2
            arguments.append(self._ahead(offset))
        self.index += offset
        name = tag + "_of" if owner and tag in FEATURES else tag
        if name in ("average", "sum") and current.has_verb and "," not in arguments[0].text:
            name = "is"  # "be the sum X + Y"
        current.attributes.append(Attribute(name, [tokens_of(piece) for piece in arguments]))
        if tag == "density" and is_equation(arguments[0]):
            self._given_density(formulas_in(arguments))
        elif tag not in ("event_that", "indicator", *FUNCTIONS):
            relations = [formula for formula in formulas_in(arguments) if formula.is_relation]
            self.stated += [Description([formula], secondary=True) for formula in relations]

    def _given_density(self, definition: list[Formula]) -> None:
        """In "with density f(x) = 2x on [0, 1]", f is defined first, and is 0 elsewhere."""
        found = Description(definition)
        if self._tag(1) in ("in", "values") and self._tag(2) == "formula":
            found.attributes.append(Attribute("support", [tokens_of(self._ahead(2))]))
            self.index += 2
        self.found.insert(-1, found)

    def _before_argument(self, tag: str) -> set[str]:
        if tag == "converges":
            return {"to", "variable", "real", *MODES}
        return {"indicator": {"event"}, "copy": {"variable"}}.get(tag, set())

    def _without_argument(self, tag: str) -> None:
        current = self.current
        if tag == "values" and (rest := {p.tag for p in self.pieces[self.index :][:5]}) & {
            "integer",
            "real",
        }:
            current.attributes.append(Attribute("variable" if "integer" in rest else "neutral"))
        elif tag == "values" and self._tag(1) in SIGNS:
            current.attributes.append(Attribute("neutral"))
        elif tag == "parameter" and not current.tags & LAWS:
            current.attributes.append(Attribute("gloss"))
        elif tag == "average" and current.subjects:
            current.attributes.append(Attribute("own_average"))
        elif tag == "converges" or (tag == "indicator" and current.subjects):
            current.attributes.append(Attribute(tag))
        elif not any(known.endswith("_" + tag) for known in current.tags):
            self._unknown()

    def _block(self) -> None:
        """Nothing is taken from the rest of the clause, nor from the description under way."""
        current = self.current
        aside = self._tag(-1) == "comma" and self._tag() == "not" and bool(current.tags & NOUNS)
        is_defining = bool(current.subjects) and is_equation(current.subjects[-1])
        aside = aside or (is_defining and (self._tag(-2), self._tag(-1)) == ("comma", "is"))
        rest = self.pieces[self.index + 1 :]
        if aside and not formulas_in(rest):
            current.complete = False
        else:
            for found in self.found if self._tag() == "or" else [current]:
                found.blocked, found.complete = True, False
            self.stated.clear()
            self.found += [
                Description([formula], secondary=True, complete=False, blocked=True)
                for formula in formulas_in(rest)
            ]
        self.index = len(self.pieces)

    def _unknown(self) -> None:
        """Skip to where a formula is plainly stated again, or a new subject begins."""
        current = self.current
        current.complete = False
        if not current.tags & NOUNS:
            current.attributes.clear()
        rest = self.pieces[self.index :]
        changed = self._changed_by(rest)
        current.attributes = [a for a in current.attributes if a.tag not in changed]
        current.sounds_random |= any(p.tag in ("count", "random", "observed") for p in rest)
        if any(piece.tag == "no_number" for piece in rest):
            current.attributes.append(Attribute("unsupported"))
        after_relation = self._tag(-1) == "formula" and current.subjects[-1:]
        if after_relation and current.subjects[-1].is_relation and not current.has_verb:
            current.blocked = len(letters(current.subjects[-1].tokens)) > 1
        own = {
            letter
            for subject in current.subjects
            for letter in (letters if subject.is_relation else heads)(subject.tokens)
        }
        is_near = bool(after_relation)
        while self.index + 1 < len(self.pieces):
            piece = self._ahead(1)
            is_near &= piece.tag not in ("and", *PAUSES)
            if piece.tag in BLOCKERS:
                current.blocked |= is_near and piece.tag == "not"  # "… does not hold"
                self.found.append(Description(complete=False))
                return
            if isinstance(piece, Formula) and self._resumes_at(piece, own):
                if current.subjects:
                    self.found.append(Description(secondary=piece.is_relation))
                else:
                    current.attributes.clear()
                return
            if isinstance(piece, Formula) and piece.is_relation:
                may_define = is_equation(piece) and len(sides(piece.tokens)[1]) == 1
                may_define &= self._tag() not in ("event", "that", "of")
                if may_define and not current.subjects:
                    self.found[-1] = Description(only_defines=True)
                    return
                self.stated.append(
                    Description(
                        [piece], complete=may_define, blocked=not may_define, only_defines=True
                    )
                )
            self.index += 1
