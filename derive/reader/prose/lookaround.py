"""What the words around a place in a noun phrase show: whose an adjective is, and what is new."""

from dataclasses import dataclass, field
from itertools import takewhile

from derive.reader.prose.description import Description
from derive.reader.prose.lexicon import UNKNOWN, Word
from derive.reader.prose.notation import is_name, letters
from derive.reader.prose.sentences import Formula, Piece, formulas_in
from derive.reader.prose.tags import (
    ADJECTIVES,
    FEATURES,
    LAWS,
    NOUNS,
    PAUSES,
    SILENT,
    tag_set,
)

TAKING = FEATURES | tag_set(
    """proxy parameter values between at_most at_least above below bounded_by size converges
    independent_of copy minimiser maximiser indicator in to"""
)
MOMENTS = ("mean", "variance")
EXISTING = ("finite", "exists")
_COUNTS = set("kmnKMNT")
_PLAIN_ADJECTIVES = ADJECTIVES - LAWS - {"subgaussian"}  # no formula after them is their parameter
_RELATIVE = tag_set(
    """symmetric centred bounded convex concave increasing decreasing nondecreasing nonincreasing
    strictly_increasing strictly_decreasing"""
)


def is_descriptive(piece: Piece) -> bool:
    return piece.tag in NOUNS or piece.tag in ADJECTIVES or piece.tag in ("filler", "possessive")


@dataclass
class Lookaround:
    pieces: list[Piece]
    index: int = 0
    found: list[Description] = field(default_factory=lambda: [Description()])

    @property
    def current(self) -> Description:
        return self.found[-1]

    def _tag(self, offset: int = 0) -> str:
        index = self.index + offset
        return self.pieces[index].tag if 0 <= index < len(self.pieces) else ""

    def _qualifies_another(self, tag: str) -> bool:
        """Whether it is not about the subject, as in "with positive mean" or "mean μ positive"."""
        if not self.current.subjects or tag in ("centred", "unit_variance", *LAWS):
            return False
        if tag == "finite":
            return self._tag(1) != (noun := self._past_adjectives(1)) and noun in MOMENTS
        if self._tag(-1) == "formula" and self._tag(-2) in TAKING - {"in", "values"}:
            return True
        noun, opener = self._past_adjectives(1), self._past_adjectives(-1)
        if noun in FEATURES or noun in ("proxy", "parameter", "size"):
            return opener != "is" or self._previous_tag() in ("and", "comma")
        is_had = self._previous_tag() in ("and", "comma") and self._tag(1) == UNKNOWN
        is_had |= opener in ("is", "that_is") and self._is_postposed()  # "that is positive at 0"
        return noun == UNKNOWN and (is_had or opener in ("with", "has", "of"))

    def _is_postposed(self) -> bool:
        return bool(self.current.tags & NOUNS) and self._tag(-1) not in NOUNS

    def _leads_to_another(self, tag: str) -> bool:
        """As in "a function of independent variables" and "an estimator of a positive number"."""
        if tag != "of" or self._tag(-1) not in ("function", "variable"):
            return False
        if isinstance(argument := self._next(), Formula):
            return self._tag(-1) == "function" and not is_name(argument.tokens)
        is_singular = isinstance(following := self._next(), Word) and following.is_singular
        return self._tag(-1) == "function" or (is_singular and self._adjective_follows())

    def _changed_by(self, unknown: list[Piece]) -> set[str]:
        """What these words may change: "symmetric about μ", "bounded below", "… truncated"."""
        tags = [piece.tag for piece in takewhile(lambda piece: piece.tag not in PAUSES, unknown)]
        changed = _RELATIVE if {"formula", "number"} & {*tags[:3]} else _RELATIVE & {self._tag(-1)}
        return changed | {*LAWS, "independent"} if "altered" in tags else changed

    def _adjective_follows(self) -> bool:
        tags = (piece.tag for piece in self.pieces[self.index + 1 :])
        return next((t for t in tags if t not in {*SILENT, "is", "choose"}), "") in ADJECTIVES

    def _past_adjectives(self, direction: int) -> str:
        offset = direction
        while self._tag(offset) in ADJECTIVES or self._tag(offset) in ("and", "comma", *SILENT):
            offset += direction
        return self._tag(offset)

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
                if not number or piece.statement.continues:
                    return False
                last = rest[number - 1].tag
                is_described = last in _PLAIN_ADJECTIVES and not (
                    piece.is_relation and self.current.has_verb
                )
                return is_described or last in {*NOUNS, "parameter", "article", "each", "that"}
            if piece.tag not in {*NOUNS, *ADJECTIVES, *SILENT, "parameter"}:
                break
        return False

    def _is_count(self, formula: Formula) -> bool:
        """As in "n independent random variables"."""
        if formula.text not in _COUNTS or self._previous_tag() in ("and", "comma", "formula"):
            return False
        words = list(takewhile(is_descriptive, self.pieces[self.index + 1 :]))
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
        between = self.pieces[self.pieces.index(current.subjects[-1]) + 1 : self.index]
        if any(piece.tag in NOUNS or piece.tag in ADJECTIVES for piece in between):
            return False  # "Soit X une variable et c un réel" has no verb to end a description
        if formula.is_relation != current.subjects[-1].is_relation:
            return False
        if formula.is_relation:
            return self._tag(1) == "is" and self._tag(2) != "article"
        earlier = self.pieces[: self.pieces.index(current.subjects[0])]
        is_one = any(isinstance(piece, Word) and piece.is_singular for piece in earlier)
        if current.attributes and (is_one or self._tag(1) == "article" or self._tag(1) in NOUNS):
            return False  # "a positive number c and X"
        is_single = "article" in (piece.tag for piece in self.pieces[: self.index])
        return not (current.attributes and is_single and self._tag(1) in ("is", "has"))

    def _is_said_to_exist(self, offset: int) -> bool:
        """ "Mean finite", as some languages put it, or a bare "has a mean"."""
        is_had = self._previous_tag() == "has" and self._tag(offset) in ("", "and", *PAUSES)
        return bool(self.current.subjects) and (self._tag(offset) in EXISTING or is_had)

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

    def _resumes_at(self, formula: Formula, own: set[str]) -> bool:
        before = self._tag()
        if not formula.is_relation:
            verb_follows = self._tag(2) in ("is", "has")
            return (not own and before != "of") or (before in ("and", "comma") and verb_follows)
        if before in ("with", "such_that", "that_is", "defined_as", "as", "colon", "comma"):
            return not own or bool(own & letters(formula.tokens))
        return before == "and" or formula.displayed
