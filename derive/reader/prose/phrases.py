"""Noun phrases: which formulas a clause is about, and what its words say of them.

Languages order adjectives and nouns differently, so the order is free. A description is read up
to its first unknown word, and not at all where a word such as "not" or "almost" may change it.
"""

from dataclasses import dataclass, field
from itertools import takewhile

from derive.reader.prose.description import Attribute, Description
from derive.reader.prose.lexicon import UNKNOWN, Word
from derive.reader.prose.notation import heads, is_equation, is_name, letters, sides
from derive.reader.prose.sentences import Formula, Piece, formulas_in
from derive.reader.prose.tags import (
    ADJECTIVES,
    FEATURES,
    LAWS,
    NOUNS,
    PAUSES,
    SIGNS,
    SILENT,
    tag_set,
)
from derive.reader.tokens import Token

MODES = {
    "almost_surely": "almost surely",
    "in_probability": "probability",
    "in_distribution": "distribution",
    "in_l2": "L2",
    "in_l1": "L1",
}
_TAKING = FEATURES | tag_set(
    """proxy parameter values between at_most at_least above below bounded_by size converges
    independent_of copy minimiser maximiser indicator in to"""
)
BLOCKERS = {"not", "or", "hedge", "given", "otherwise", "goal", "iff", "implies"}
_LINKS = {"is", "has", "with", "such_that", "defined_as", "that_is", "of", "as", "possessive"}
_MOMENTS = ("mean", "variance")
_EXISTING = ("finite", "exists")
_COUNTS = set("kmnKMNT")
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


def _is_descriptive(piece: Piece) -> bool:
    return piece.tag in NOUNS or piece.tag in ADJECTIVES or piece.tag in ("filler", "possessive")


def _is_law(formula: Formula) -> bool:
    return formula.text.endswith(")")


def _is_range(formula: Formula) -> bool:
    return formula.text.startswith(("\\{", "[")) and "_" not in formula.text


def tokens_of(piece: Piece) -> list[Token]:
    if isinstance(piece, Formula):
        return list(piece.tokens)
    return [Token(character, 0) for character in piece.text.replace(",", ".")]


@dataclass
class _Parser:
    pieces: list[Piece]
    index: int = 0
    found: list[Description] = field(default_factory=lambda: [Description()])
    stated: list[Description] = field(default_factory=list)

    @property
    def current(self) -> Description:
        return self.found[-1]

    def _tag(self, offset: int = 0) -> str:
        index = self.index + offset
        return self.pieces[index].tag if 0 <= index < len(self.pieces) else ""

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
        elif tag in BLOCKERS:
            self._block()
        elif tag in MODES:
            current.mode = MODES[tag]
        elif (tag == "in" and self._tag(1) == "formula" and self._in_space()) or (
            tag == "as" and self._tag(1) == "formula" and "\\infty" in self._ahead(1).text
        ):
            self.index += 1
        elif tag in _TAKING or (tag == "of" and current.tags & {"element", "partition"}):
            self._with_arguments("values" if tag == "of" else tag)
        elif tag == "event" and self._event_follows():
            self._with_arguments("event_that")
        elif tag == "finite" and self._tag(-1) == "formula" and self._tag(-2) in _MOMENTS:
            current.attributes.append(Attribute(f"finite_{self._tag(-2)}"))
        elif tag in ADJECTIVES and self._qualifies_another(tag):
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
        elif (tag == "number" and current.has_verb and not _is_descriptive(self._next())) or (
            tag not in SILENT and tag not in ("have", "number", "assume", "let", "if", "valued")
        ):
            self._unknown()

    def _qualifies_another(self, tag: str) -> bool:
        """Whether it is not about the subject, as in "with positive mean" or "mean μ positive"."""
        if not self.current.subjects or tag in ("centred", "unit_variance", *LAWS):
            return False
        if tag == "finite":
            return self._tag(1) != (noun := self._past_adjectives(1)) and noun in _MOMENTS
        if self._tag(-1) == "formula" and self._tag(-2) in _TAKING - {"in", "values"}:
            return True
        noun, opener = self._past_adjectives(1), self._past_adjectives(-1)
        if noun in FEATURES or noun in ("proxy", "parameter", "size"):
            return opener != "is" or self._previous_tag() in ("and", "comma")
        is_had = self._previous_tag() in ("and", "comma") and self._tag(1) == UNKNOWN
        return noun == UNKNOWN and (is_had or opener in ("with", "has", "of"))

    def _past_adjectives(self, direction: int) -> str:
        offset = direction
        while self._tag(offset) in ADJECTIVES or self._tag(offset) in ("and", "comma", *SILENT):
            offset += direction
        return self._tag(offset)

    def _other_adjective(self, tag: str) -> None:
        feature = self._past_adjectives(1)
        is_before = self._tag(-1) != "formula" and feature in _MOMENTS
        if is_before and (tag in SIGNS or tag == "finite"):
            self.current.attributes.append(Attribute(f"{tag}_{feature}"))
        else:
            self.current.complete = False

    def _gloss_length(self) -> int:
        """The words of an apposition such as ", one for each voter", which assumes nothing."""
        rest = self.pieces[self.index + 1 :]
        tags = [piece.tag for piece in takewhile(lambda piece: piece.tag not in PAUSES, rest)]
        is_plain = set(tags) <= {UNKNOWN, "gloss", "all", "for", "of", "in", *SILENT}
        return (
            len(tags) if tags[:1] == ["article"] and is_plain and self.current.tags & NOUNS else 0
        )

    def _space_length(self) -> int:
        """The rest of "on a probability space Ω", which assumes nothing."""
        length = 1
        while self._tag(length) in SILENT:
            length += 1
        if self._tag(length) != "space":
            return 0
        return length + (
            self._tag(length + 1) == "formula" and "Omega" in self._ahead(length + 1).text
        )

    def _next(self) -> Piece:
        return self._ahead(1) if self._tag(1) else Word("")

    def _ahead(self, offset: int) -> Piece:
        return self.pieces[self.index + offset]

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

    def _joins_relations(self) -> bool:
        around = self.pieces[max(self.index - 1, 0) : self.index + 2]
        alone = len(formulas_in(self.pieces)) == sum(p.tag == "or" for p in self.pieces) + 1
        return alone and sum(formula.is_relation for formula in formulas_in(around)) == 2

    def _event_follows(self) -> bool:
        rest = [piece for piece in self.pieces[self.index + 1 :] if piece.tag != "that"]
        is_owned = len(rest) > 1 and rest[1].tag == "possessive"
        return self.current.has_verb and bool(rest) and rest[0].tag == "formula" and not is_owned

    def _new_subject_follows(self) -> bool:
        """Whether words such as "a positive constant c" come next."""
        rest = self.pieces[self.index + 1 :]
        for number, piece in enumerate(rest):
            if isinstance(piece, Formula):
                is_name = number > 0 and not piece.statement.continues
                return is_name and rest[number - 1].tag in {
                    *NOUNS,
                    "parameter",
                    "article",
                    "each",
                    "that",
                }
            if piece.tag not in {*NOUNS, *ADJECTIVES, *SILENT, "parameter"}:
                break
        return False

    def _formula(self, formula: Formula) -> None:
        current, before = self.current, self._previous_tag()
        if not current.subjects and self._tag(1) == "possessive" and self._tag(2) in _MOMENTS:
            current.subjects.append(formula)  # "X's mean is μ"
            self.index += 1
        elif current.subjects and self._tag(1) == "possessive" and self._tag(2) in _TAKING:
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
        elif formula.is_relation and before in {"with", "such_that", "that_is", "defined_as"}:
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

    def _is_count(self, formula: Formula) -> bool:
        """As in "n independent random variables"."""
        if formula.text not in _COUNTS or self._previous_tag() in ("and", "comma", "formula"):
            return False
        words = list(takewhile(_is_descriptive, self.pieces[self.index + 1 :]))
        has_noun = any(word.tag in ("variable", "event", "neutral", "real") for word in words)
        return has_noun and (self.current.has_verb or self._tag(len(words) + 1) == "formula")

    def _previous_tag(self) -> str:
        tags = (piece.tag for piece in reversed(self.pieces[: self.index]))
        return next((tag for tag in tags if tag not in SILENT), "")

    def _coordinates(self, formula: Formula, before: str) -> bool:
        """Whether it is a second subject, as in "X and Y are independent"."""
        current = self.current
        if before not in ("and", "comma") or current.has_verb or current.secondary:
            return False
        if formula.is_relation != current.subjects[-1].is_relation:
            return False
        if formula.is_relation:
            return self._tag(1) == "is" and self._tag(2) != "article"
        is_single = "article" in (piece.tag for piece in self.pieces[: self.index])
        return not (current.attributes and is_single and self._tag(1) in ("is", "has"))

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
        elif tag in _MOMENTS and self._is_said_to_exist(offset):
            current.attributes.append(Attribute("finite_" + tag))
            if self._tag(offset) != "formula":
                self.index += offset if self._tag(offset) in _EXISTING else 0
                if self._tag(1) != "formula":
                    return
                offset = 1
        if tag in _MOMENTS and self._tag(offset) in (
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
        if tag in ("density", "mass", "cdf", "mgf") and is_equation(arguments[0]):
            self._given_function(tag, formulas_in(arguments))
        elif tag not in ("event_that", "indicator"):
            relations = [formula for formula in formulas_in(arguments) if formula.is_relation]
            self.stated += [Description([formula], secondary=True) for formula in relations]

    def _is_said_to_exist(self, offset: int) -> bool:
        """ "Mean finite", as some languages put it, or a bare "has a mean"."""
        is_had = self._previous_tag() == "has" and self._tag(offset) in ("", "and", *PAUSES)
        return bool(self.current.subjects) and (self._tag(offset) in _EXISTING or is_had)

    def _given_function(self, tag: str, definition: list[Formula]) -> None:
        """In "with density f(x) = 2x on [0, 1]", f is defined first, and is 0 elsewhere."""
        found = Description(definition, blocked=tag != "density", complete=tag == "density")
        if self._tag(1) in ("in", "values") and self._tag(2) == "formula":
            found.attributes.append(Attribute("support", [tokens_of(self._ahead(2))]))
            self.index += 2
        self.found.insert(-1, found)

    def _lists_another(self, offset: int, expected: bool) -> bool:
        """Whether "and μ₂" after "means μ₁" is a second value, and not a new subject."""
        if self._tag(offset + 1) not in ("and", "comma"):
            return False
        if expected or self._tag(offset + 2) != "formula":
            return expected and self._tag(offset + 2) in ("formula", "number")
        other = self._ahead(offset + 2)
        is_plain = isinstance(other, Formula) and not other.is_relation
        return is_plain and self._tag(offset + 3) in ("", "and", "respectively", *PAUSES)

    def _has_subject(self, tag: str) -> bool:
        """Before its subject, "a parameter t" is only a noun."""
        return bool(self.current.subjects) or tag in ("values", "in")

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
        aside = self._tag(-1) == "comma" and self._tag() == "not" and current.tags & NOUNS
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

    def _resumes_at(self, formula: Formula, own: set[str]) -> bool:
        before = self._tag()
        if not formula.is_relation:
            verb_follows = self._tag(2) in ("is", "has")
            return (not own and before != "of") or (before in ("and", "comma") and verb_follows)
        if before in ("with", "such_that", "that_is", "defined_as", "as", "colon", "comma"):
            return not own or bool(own & letters(formula.tokens))
        return before == "and" or formula.displayed
