"""The shape of a sentence: what it assumes, what it claims, and under which conditions.

This looks only at words and punctuation. What the formulas mean is decided later.
"""

from dataclasses import dataclass, field, replace
from itertools import takewhile

from derive.reader.formulas import split_display
from derive.reader.prose.lexicon import UNKNOWN, Word
from derive.reader.prose.notation import (
    focus,
    is_equation,
    is_moment,
    is_short_condition,
    joined,
    letters,
    sides,
)
from derive.reader.prose.rewording import reworded
from derive.reader.prose.sentences import Formula, Piece, formulas_in
from derive.reader.prose.tags import (
    ADJECTIVES,
    ASSUMING,
    BINDING,
    CHANCES,
    CLAIMING,
    LAWS,
    NOUNS,
    PAUSES,
    SIGNS,
    SILENT,
)

_JOINING = {"and", *PAUSES}
_BEFORE_VERB = {"filler", "partly", "we", "now", "further", "then", "thus", "if", "by", "since"}
_BEFORE_VERB |= _JOINING
_AWAITING = {"such_that", "with", "defined_as"}
_AFTER_NAME = {
    "dash": ("is", "colon"),
    "denote": ("is", "define"),
    "so_that": ("such_that", "thus"),
}
_REACH = 8  # words between a quantifier and its variable


@dataclass
class Clause:
    """`role` is the tag of the word that opens it, or "claim" where there is none.

    `binders` are its quantifiers and conditions, outermost first. A binder is `trailing` if it
    comes after what it qualifies.
    """

    role: str
    pieces: list[Piece] = field(default_factory=list)
    binders: list["Clause"] = field(default_factory=list)
    trailing: bool = False
    resumed: bool = False  # it goes on from an earlier clause, or from a definition

    @property
    def formulas(self) -> list[Formula]:
        return formulas_in(self.pieces)

    @property
    def tags(self) -> set[str]:
        return {piece.tag for piece in self.pieces}

    @property
    def last(self) -> str:
        """The tag of the last piece that matters."""
        tags = (piece.tag for piece in reversed(self.pieces))
        return next((tag for tag in tags if tag not in SILENT and tag not in PAUSES), "")

    @property
    def hungry(self) -> bool:
        """Whether its content is still to come."""
        return self.last in _AWAITING or not self.last


def clauses(pieces: list[Piece], role: str = "claim") -> list[Clause]:
    """The assuming and claiming clauses of a sentence, each with its binders."""
    pieces, asides = _without_asides([_in_context(pieces, k) for k in range(len(pieces))])
    pieces = reworded(pieces)
    found = _attach(_nested(_Splitter(pieces, [Clause(role)]).split()))
    for aside in asides:
        found += _attach(_Splitter(aside, [Clause("claim")]).split())
    return found


def _in_context(pieces: list[Piece], index: int) -> Piece:
    """Some words mean one thing after a lone name, and another elsewhere."""
    piece = pieces[index]
    if piece.tag not in _AFTER_NAME:
        return piece
    before = pieces[index - 1] if index else None
    is_name = isinstance(before, Formula) and not before.is_relation
    is_name |= piece.tag == "denote" and index > 1 and pieces[index - 2].tag == "let"
    is_name &= piece.tag != "dash" or pieces[index - 2].tag != "in"
    return Word(_AFTER_NAME[piece.tag][not is_name], piece.text)


def _parameters(inside: list[Piece]) -> Formula | None:
    """The brackets of Bernoulli($p$) or Binomial($n$, $p$), as if they stood in the formula."""
    formulas = formulas_in(inside)
    if not formulas or any(f.is_relation for f in formulas):
        return None
    if any(piece.tag not in ("formula", "comma") for piece in inside):
        return None
    listed = [part for formula in formulas for part in (",", formula.tokens)][1:]
    return Formula(formulas[0].math, split_display(joined("(", *listed, ")"))[0])


def _without_asides(pieces: list[Piece]) -> tuple[list[Piece], list[list[Piece]]]:
    """Brackets that hold a condition stay in the sentence. Others are read on their own."""
    kept: list[Piece] = []
    asides = []
    opened: list[int] = []
    for piece in pieces:
        if piece.tag == "open":
            opened.append(len(kept))
        elif piece.tag != "close":
            kept.append(piece)
        elif opened:
            start = opened.pop()
            inside = kept[start:]
            if start and kept[start - 1].tag in LAWS and (parameters := _parameters(inside)):
                kept[start:] = [parameters]
            elif len(inside) == 1 and is_short_condition(inside[0]) and start:
                kept.insert(start, Word("for" if kept[start - 1].tag == "formula" else "with"))
            elif all(piece.tag in ADJECTIVES | NOUNS | {"filler"} for piece in inside):
                continue
            elif inside and inside[0].tag not in {*BINDING, "where", "with", "assume", "hedge"}:
                del kept[start:]
                asides.append(inside)
    return kept, asides


@dataclass
class _Splitter:
    pieces: list[Piece]
    found: list[Clause]

    def split(self) -> list[Clause]:
        for index, piece in enumerate(self.pieces):
            if (role := self._opens(index)) is not None:
                is_denied = role in ASSUMING and "not" in (
                    self._tag(index - 1),
                    self._tag(index - 2),
                )
                self.found.append(Clause(role, [Word("not")] * is_denied))
                continue
            if self._ends_before(index):
                self.found.append(self._resumption(index))
            self.found[-1].pieces.append(piece)
        return self.found

    def _tag(self, index: int) -> str:
        return self.pieces[index].tag if 0 <= index < len(self.pieces) else ""

    def _word_after(self, index: int) -> str:
        return self._tag(index + 1 + (self._tag(index + 1) == "comma"))

    def _formula_ahead(self, index: int) -> Formula | None:
        for piece in self.pieces[index + 1 : index + _REACH]:
            if isinstance(piece, Formula):
                return piece
            if piece.tag in {"is", *PAUSES, *CLAIMING, *BINDING, *ASSUMING}:
                break
        return None

    def _role_of_with(self, following: Piece | None) -> str | None:
        """After a claim it explains. Before one it gives an example, or picks a parameter."""
        if not isinstance(following, Formula):
            return None
        if not following.is_relation:  # "with Z standard normal"
            after = self._tag(self.pieces.index(following) + 1)
            return "where" if after in ADJECTIVES else None
        if any(formula.is_relation for formula in self.found[-1].formulas):
            return "where"
        if following.displayed:
            return None
        is_choice = is_equation(following) and letters(sides(following.tokens)[0][-1])
        if is_moment(following) and self.found[-1].formulas:
            return "let"
        return "choose" if is_choice else "for"

    def _names_next(self, index: int) -> bool:
        """ "Consider t > 0" introduces t. "Consider the event X > t" and an identity do not."""
        formula = self._formula_ahead(index)
        if formula is None or not formula.is_relation or is_equation(formula):
            return True
        before = self._tag(self.pieces.index(formula, index) - 1)
        is_named = self._tag(index) == "consider" and before not in ("event", UNKNOWN, "goal")
        return is_named and (is_short_condition(formula) or before == "variable")

    def _describes_next(self, index: int) -> bool:
        """As in "for a non-negative random variable X", or "for t positive"."""
        if self._tag(index + 1) == "formula" and self._tag(index + 3) in _JOINING:
            return self._tag(index + 2) in {*SIGNS, "real", "integer", "even", "odd"}
        tags = list(takewhile("formula".__ne__, map(self._tag, range(index + 1, index + _REACH))))
        is_known = all(tag in SILENT or tag in NOUNS or tag in ADJECTIVES for tag in tags)
        return is_known and bool(set(tags) - SILENT - {"gloss"})

    def _counts_variables(self) -> bool:
        """As in "For n independent random variables Xᵢ"."""
        tags = list(takewhile("formula".__ne__, map(self._tag, range(2, _REACH + 2))))
        is_known = all(tag in SILENT | NOUNS | ADJECTIVES | {"possessive"} for tag in tags)
        return self._tag(1) == "formula" and is_known and tags[-1:] == ["variable"]

    def _opens(self, index: int) -> str | None:
        """The role of the clause that this word opens, if it opens one."""
        tag, before, current = self._tag(index), self._tag(index - 1), self.found[-1]
        at_start = not before or before in _BEFORE_VERB
        following = self.pieces[index + 1] if index + 1 < len(self.pieces) else None
        if tag == "set":
            return "define" if at_start else None
        if tag == "case" and before == UNKNOWN and self._tag(index + 1) != "formula":
            return None  # "the extreme case of the first bound"
        if tag == "define" and self._word_after(index) == "that":
            return "assume"
        if tag == "given":
            return "let" if not before or before in ("now", "comma", "then", "thus") else None
        if tag == "for" and not before and self._counts_variables():
            return "let"
        if tag == "and" and "all" in current.tags and not current.formulas and following:
            return "all" if is_short_condition(following) else None
        if tag == "for" and self._describes_next(index):
            return "all"
        if tag == "choose" and self._formula_ahead(index) is None:
            return None
        if tag == "where" and self._word_after(index) == "we":
            return "thus"  # "where we used …"
        if tag in ("write", "consider"):
            if self._names_next(index):
                return "define" if tag == "write" else "let"
            return "thus" if tag == "write" else None
        if tag == "implies" and current.role in ASSUMING and before == "formula":
            return None
        if tag == "assumption":
            is_stated = self._tag(index + 1) in ("that", "colon", "formula")
            return "assume" if is_stated and before != "by" else None
        if tag in ("for", "all", "exists"):
            formula = self._formula_ahead(index)
            if tag == "exists" and self._tag(index + 1) in (UNKNOWN, "not"):
                return tag if formula is not None and formula.is_relation else None
            if formula is None or (tag != "for" and not formula.displayed):
                return None if formula is None else tag
            hedged = "hedge" in (self._tag(index + 1), self._tag(index + 2))
            plain = formula is following or not formula.displayed
            return tag if plain and (formula.is_relation or hedged or tag != "for") else None
        if tag == "each" and current.role in ("all", "for") and before == "and":
            return "all"
        if tag == "with" and current.role in {"claim", *CLAIMING}:
            return self._role_of_with(following)
        if tag == "by" and self._tag(index + 2) == "likelihood":
            return "chance"
        if tag in CHANCES:
            return tag if self._tag(index + 1) in ("formula", "number") else None
        if tag == "have" and current.role in {*ASSUMING, "if", "exists"} and current.hungry:
            return None
        if tag == "have" and before == "formula" and self._tag(index + 1) != "formula":
            return None
        if tag in ("where", "if") and current.role == "case" and current.hungry:
            return None
        if tag == "choose" and isinstance(following, Formula) and following.displayed:
            return tag if is_equation(following) else None
        if tag in ASSUMING and current.role in ("wlog", "if", "case") and not current.formulas:
            return None
        if tag == "since" and current.role in ASSUMING and before not in PAUSES:
            return None
        if tag == "that_is" and current.role not in ASSUMING:
            return "thus"
        if tag == "iff" and current.role in ASSUMING:
            return None
        if tag == "as" and at_start and isinstance(following, Formula):
            return None if "\\to" in following.text or "arrow" in following.text else "since"
        return tag if tag in ASSUMING or tag in BINDING or tag in CLAIMING else None

    def _ends_before(self, index: int) -> bool:
        """Whether an assuming or binding clause is over, with no word to say so."""
        current, piece, before = self.found[-1], self.pieces[index], self._tag(index - 1)
        if current.role not in ASSUMING and current.role not in BINDING:
            last = next((p for p in reversed(current.pieces) if isinstance(p, Formula)), None)
            is_display = isinstance(piece, Formula) and piece.displayed and last is not None
            return is_display and before in {"formula", *_JOINING} and not _shares(piece, last)
        if isinstance(piece, Formula) and _is_arithmetic(piece):
            return True  # arithmetic is checked wherever it stands
        if current.role in CHANCES:
            return bool(current.pieces) and piece.tag not in _JOINING
        if not current.formulas:
            is_wordy = UNKNOWN in current.tags or "we" in current.tags
            is_wordy |= current.role == "if" and bool(current.tags & ADJECTIVES)
            return before in PAUSES and is_wordy and current.role != "assume"
        if current.role == "exists" and current.last == "such_that":
            return True
        if current.hungry or piece.tag in _JOINING or piece.tag in _AWAITING:
            return False
        if current.role == "if" and self._then_follows(index):
            return False
        if before == "semicolon" and current.role not in ("let", "assume"):
            return True
        if not isinstance(piece, Formula):
            return self._words_end_clause(index)
        return self._formula_ends_clause(index, piece)

    def _then_follows(self, index: int) -> bool:
        ends = (p.tag for p in self.pieces[index : index + 60] if p.tag in {*CLAIMING, "if"})
        return next(ends, "") == "then"

    def _words_end_clause(self, index: int) -> bool:
        tag, before = self._tag(index), self._tag(index - 1)
        if self.found[-1].role in BINDING or self.found[-1].role in ("choose", "case"):
            return before in PAUSES or (before == "and" and tag in (UNKNOWN, "by"))
        is_turn = tag == "by" or (before == "and" and tag == "we")
        return before == "colon" or (before in _JOINING and is_turn)

    def _formula_ends_clause(self, index: int, piece: Formula) -> bool:
        current, before = self.found[-1], self._tag(index - 1)
        last = current.formulas[-1]
        if last.math is piece.math:
            own = (
                piece.statement.is_condition
                or current.role in ASSUMING
                or (before == "and" and is_short_condition(piece))
            )
            own &= not last.statement.qualifies_next or piece.statement.qualifies_next
            return not (own or (is_short_condition(piece) and not piece.displayed))
        if current.role in ASSUMING:
            if not piece.is_relation or (before == "and" and is_equation(piece)):
                return False
            if piece.displayed and current.role in ("choose", "where", "case"):
                return True
            if before == "and":
                return False
            if piece.displayed and current.role != "assume" and not is_equation(piece):
                return True
            shaped = is_equation(piece) or is_short_condition(piece)
            if not piece.displayed and before == "comma":
                shaped |= current.role == "where" or self._then_follows(index)
                shaped |= is_moment(piece) and (is_moment(last) or not last.is_relation)
            return before in {*PAUSES, "formula"} and not shaped
        if piece.displayed:
            return before != "and"
        if before not in {*_JOINING, "formula"}:
            return False
        if self._tag(index + 1) in BINDING and before != "comma" and self._is_trailing():
            return True
        if before == "and":
            return self._is_trailing() and piece.is_relation and not is_short_condition(piece)
        is_last = not formulas_in(self.pieces[index + 1 : index + 40]) and not self._is_trailing()
        followed = self._tag(index + 1) in ("is", "has", "converges", *BINDING)
        return is_last or followed or (piece.is_relation and not is_short_condition(piece))

    def _is_trailing(self) -> bool:
        content = next((c for c in reversed(self.found) if c.role not in BINDING), None)
        return content is not None and content.last == "formula"

    def _resumption(self, index: int) -> Clause:
        """After a binder, an assuming clause goes on if it was cut short, or with "and"."""
        if self.found[-1].role in BINDING:
            governing = next((c for c in reversed(self.found) if c.role not in BINDING), None)
            if governing is not None and governing.role in ASSUMING:
                cut_short = governing.hungry or governing.last == "and"
                if cut_short or self._tag(index - 1) == "and":
                    return Clause(governing.role, resumed=True)
        return Clause("claim")


def _nested(found: list[Clause]) -> list[Clause]:
    """In "if φ for all i, then …" and "if for all i we have φ, then …", i belongs to φ."""
    result: list[Clause] = []
    for clause in found:
        before = result[-1] if result else Clause("")
        if before.role == "if" and clause.role in ("all", "for") and _qualifies(clause, before):
            before.binders.append(replace(clause, trailing=bool(before.formulas)))
        elif before.role == "if" and before.binders and not before.formulas:
            before.pieces += clause.pieces
        else:
            result.append(clause)
    return result


def _qualifies(binder: Clause, condition: Clause) -> bool:
    if not condition.formulas:
        return condition.hungry
    named = {letter for formula in binder.formulas[:1] for letter in focus(formula.tokens)}
    is_used = any(named & letters(formula.tokens) for formula in condition.formulas)
    return is_used and condition.pieces[-1].tag not in _JOINING


def _attach(found: list[Clause]) -> list[Clause]:
    """Give each binder to the clauses that it qualifies."""
    result: list[Clause] = []
    leading: list[Clause] = []
    unqualified: list[Clause] = []  # claims that a trailing binder would reach
    previous: Clause | None = None
    for index, clause in enumerate(found):
        if clause.role == "if" and _is_figurative(clause):
            continue
        if clause.role in BINDING:
            if unqualified and previous is not None and _trails(previous, found[index + 1 :]):
                clause.trailing = True
                for target in reached(clause, unqualified):
                    place = sum(not binder.trailing for binder in target.binders)
                    target.binders.insert(place, clause)
            elif previous is not None and previous.role in BINDING and not previous.trailing:
                leading.append(clause)
            else:
                leading = [binder for binder in leading if binder.role != clause.role] + [clause]
        else:
            if (
                clause.role in ("have", "then")
                and previous is not None
                and previous.role in BINDING
            ):
                _continue_assumption(clause, result)
            was_qualified = previous is not None and previous.trailing
            if clause.formulas:
                if was_qualified or clause.role != "claim" or _is_assuming(unqualified):
                    unqualified = []
                unqualified.append(clause)
            clause.binders = list(leading)
            result.append(clause)
            if clause.role in ASSUMING and clause.resumed:
                leading = []
        previous = clause
    if previous is not None and previous.role in BINDING and not previous.trailing:
        result.append(Clause("claim", binders=leading))
    return result


def _is_arithmetic(formula: Formula) -> bool:
    return formula.is_relation and not (formula.statement.continues or letters(formula.tokens))


def _is_figurative(clause: Clause) -> bool:
    """ "If we take expectations" is no condition."""
    is_personal = bool(clause.pieces) and clause.pieces[0].tag == "we"
    has_relation = any(formula.is_relation for formula in clause.formulas)
    is_described = clause.tags & ADJECTIVES or ("is" in clause.tags and clause.tags & NOUNS)
    return is_personal and not (has_relation or is_described)


def reached(condition: Clause, earlier: list[Clause]) -> list[Clause]:
    """A condition inside a display is about that display alone."""
    first = condition.formulas[0] if condition.formulas else None
    own = [clause for clause in earlier if _shares(first, clause.formulas[-1])]
    return own or earlier


def _shares(first: Piece | None, second: Piece | None) -> bool:
    return isinstance(first, Formula) and isinstance(second, Formula) and first.math is second.math


def _is_assuming(found: list[Clause]) -> bool:
    return any(clause.role in ASSUMING for clause in found)


def _continue_assumption(clause: Clause, earlier: list[Clause]) -> None:
    """In "assume that for all t we have φ" and "assume that if ψ then φ", φ is assumed."""
    if earlier and earlier[-1].role in ASSUMING and earlier[-1].hungry:
        clause.role, clause.resumed = earlier[-1].role, True


def _trails(previous: Clause, rest: list[Clause]) -> bool:
    if previous.role in BINDING and not previous.trailing:
        return False
    if not previous.formulas and previous.role not in BINDING:
        return previous.last == "" and previous.role == "claim" and not rest
    if previous.last in _AWAITING:
        return False
    if previous.pieces and previous.pieces[-1].tag not in _JOINING:
        return True
    content = next((clause for clause in rest if clause.role not in BINDING), None)
    if content is None or not content.formulas:
        return True
    return content.role not in ("claim", "then", "have", "let", "define") and not content.resumed
