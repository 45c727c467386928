"""Reading one assuming clause: it declares symbols, defines them, and states formulas."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile

from derive import terms as t
from derive.reader.formulas import (
    Defining,
    FormulaError,
    Kind,
    Name,
    close,
    read_definition,
    read_hypothesis,
    read_membership,
    read_names,
    read_term,
    subjects,
)
from derive.reader.prose.description import Attribute, Description
from derive.reader.prose.notation import (
    dependence,
    focus,
    heads,
    is_equation,
    is_name,
    letter_of,
    letters,
    sides,
    signature,
    spelled,
)
from derive.reader.prose.phrases import MODES, descriptions
from derive.reader.prose.properties import RANDOM_WORDS, SHAPE_WORDS, Properties
from derive.reader.prose.scope import CHANCE, EVERYTHING, Held, Setting
from derive.reader.prose.sentences import Formula, Piece
from derive.reader.prose.subjects import NotUnderstoodError, Subject, as_variable
from derive.reader.prose.symbols import (
    Content,
    Nature,
    define,
    imply_count,
    imply_lengths,
    introduce,
    is_new,
    is_one_outcome,
    term_of,
)
from derive.reader.prose.tags import FUNCTIONS, NOUNS
from derive.reader.prose.worded import DEFINING, INTRODUCING, WordReader
from derive.reader.tokens import Token
from derive.terms import Sym

_TESTING = {"for", "if", "case", "assume", "wlog", "on_event"}  # `x = 1` is about the x in scope
_QUANTIFYING = {"all", "for", "exists"}
_OPERATORS = ("E[", "E(", "P[", "P(")
_KINDS: dict[str, Kind] = {
    "unsupported": "unsupported",
    "complex": "complex",
    "event": "event",
    "partition": "event",
    "disjoint": "event",
    "element": "element",
    "minimiser": "element",
    "maximiser": "element",
    "integer": "integer",
    "real": "real",
}


def read_clause(pieces: list[Piece], role: str, setting: Setting) -> Content:
    reader = ClauseReader(role, setting)
    for description in descriptions(pieces):
        reader.read(description)
    return reader.content


@dataclass
class ClauseReader(WordReader):
    def read(self, description: Description) -> None:
        understood = description.complete
        defined = len(self.setting.listed)
        if not description.blocked and "space" not in description.tags:
            try:
                understood &= self._read(description)
            except (FormulaError, NotUnderstoodError, t.SortError):
                understood = False
                if description.alternative:
                    self.content.formulas.clear()
        is_gloss = len(self.setting.listed) > defined and not description.blocked
        is_gloss &= description.tags.isdisjoint(FUNCTIONS)
        if not understood and self.role in INTRODUCING and self._may_be_random(description):
            names = {letter for subject in description.subjects for letter in heads(subject.tokens)}
            self.scope.depends |= dict.fromkeys(names - {"n", "m", "d"}, frozenset([CHANCE]))
        if not (understood or is_gloss or self._is_afterthought(description)):
            self.content.unclear |= _letters_of(description) or {EVERYTHING}

    def _may_be_random(self, description: Description) -> bool:
        """Whether unknown words may describe something that is observed, and not a constant."""
        if any(subject.is_relation for subject in description.subjects):
            return False
        return description.tags.isdisjoint(("real", "integer")) and description.sounds_random

    def _is_afterthought(self, description: Description) -> bool:
        """Words with no subject of their own are about the one before them."""
        return not description.subjects and bool(self.content.introduced or self.content.unclear)

    def _read(self, description: Description) -> bool:
        if description.tags & {"density", "mass"}:
            said_again = ("continuous", "discrete")
            description.attributes = [a for a in description.attributes if a.tag not in said_again]
        if "count" in description.tags:  # of something that may or may not be random
            is_random = all(
                heads(f.tokens) <= self.scope.random_letters for f in description.subjects
            )
            description.attributes = [Attribute("variable"), Attribute("nonnegative")] * is_random
        causes = letters(token for tokens in description.arguments("depends") for token in tokens)
        for formula in description.subjects if "depends" in description.tags else ():
            self.scope.depends |= dict.fromkeys(focus(formula.tokens), frozenset(causes))
        for formula in description.subjects:
            self.scope.depends |= dependence(formula.tokens)
        if description.only_defines:
            return self._define_new(description.subjects[0])
        if _is_unnamed_indicator(description):
            description.attributes = [
                Attribute("bernoulli") if a.tag == "indicator" else a
                for a in description.attributes
            ]
        if description.tags & DEFINING:
            return self._define_by_words(description)
        is_set = all(subject.text.startswith("\\mathcal") for subject in description.subjects)
        if is_set and "finite" in description.tags and description.tags <= {"finite", "nonempty"}:
            return self._declare_classes(description)
        if "class" in description.tags and not description.tags & {"event", "element"}:
            return self._declare_classes(description)
        if "is" in description.tags and self._define_by_value(description):
            return True
        extremes = [a for a in description.attributes if a.tag in ("minimiser", "maximiser")]
        if extremes:
            return self._declare_extreme(description, extremes[0])
        found = [
            s for formula in description.subjects for s in self._subjects(formula, description)
        ]
        if description.attributes and not found:
            return description.tags <= NOUNS
        if "continuous" in description.tags:
            self.scope.table.constrained.update(*(subject.term.symbols for subject in found))
        self._define_features(description, found)
        properties = Properties(description, found, self.scope)
        self.content.formulas += properties.formulas()
        return not properties.missed

    def _define_new(self, formula: Formula) -> bool:
        defining = self._definition(formula) if self.role in ("let", "define", "where") else None
        if defining is None or not is_new(defining.name, self.scope):
            return False
        self._define(defining)
        return True

    def _subjects(self, formula: Formula, description: Description) -> list[Subject]:
        if formula.is_relation and not signature(formula.tokens):
            return self._relation(formula, description)
        try:
            names = read_names(formula.tokens, self.scope.table)
        except FormulaError:
            names = []
        if not names or (
            formula.text.startswith(_OPERATORS) and "function" not in description.tags
        ):
            term = self._learn(read_term(formula.tokens, self.scope.table))
            return [Subject(term, formula.tokens)]
        nature, names = self._nature(description), self._counted(names, description)
        if not description.attributes and not description.complete:
            self._mention(names)
            return []
        anew = self._is_anew(description, names, nature)
        if "sequence" in description.tags and not any(name.indices for name in names):
            raise NotUnderstoodError
        return [self._subject(name, nature, anew, formula.tokens) for name in names]

    def _counted(self, names: list[Name], description: Description) -> list[Name]:
        """In "n variables Xᵢ", i runs from 1 to n."""
        if (
            description.count is None
            or not names
            or not names[0].indices
            or names[0].high is not None
        ):
            return names
        count = self._learn(read_term(description.count.tokens, self.scope.table))
        return [replace(names[0], low=t.ONE, high=count), *names[1:]]

    def _fix_count(self, names: list[Name], formula: Formula) -> None:
        """In Sₙ ~ Bin(n, p), n is one number, and not the index of a sequence."""
        parts, signs = sides(formula.tokens)
        for name in names if signs and signs[0].text in ("\\sim", "∼") else ():
            parameters = list(dropwhile(lambda token: token.text != "(", parts[1]))
            if name.low is None and name.indices and name.indices[0].name in heads(parameters):
                imply_count(
                    replace(name, low=t.ONE, high=name.indices[0]), self.scope, self.content
                )

    def _nature(self, description: Description) -> Nature:
        tags = description.tags
        kind = next((kind for tag, kind in _KINDS.items() if tag in tags), None)
        is_law = ("is" in tags and "function" not in tags) or self.role == "event"
        random = True if tags & RANDOM_WORDS or is_law else None
        if random is None and tags & {"real", "integer", "function"}:
            random = False
        is_function = "function" in tags or bool(tags & SHAPE_WORDS and not tags & NOUNS)
        member_of = self._class(description.arguments("values", "in"))
        if member_of is not None:
            kind = "element"
        return Nature(kind, random, is_function and not random, member_of)

    def _is_anew(self, description: Description, names: list[Name], nature: Nature) -> bool:
        """Whether the names stand for new symbols, where there are some by these names."""
        if description.secondary or self.role not in INTRODUCING:
            return False
        entries = [self.scope.table.get(name.key) for name in names]
        symbols = [entry.symbol for entry in entries if entry is not None and not entry.inferred]
        if self.role in _QUANTIFYING:
            return not any(self._ends_a_list(symbol) for symbol in symbols)
        has_noun = bool(description.tags & NOUNS) or any(name.kind for name in names)
        refines = "now" not in self.setting.tags and self.scope.recent.issuperset(symbols)
        if refines and not has_noun:
            return False
        if refines or not nature.is_given:
            ties = self.scope.is_entangled
            self.content.unclear |= {letter_of(s) for s in symbols if ties(s) or refines}
        return True

    def _ends_a_list(self, symbol: Sym) -> bool:
        return any(entry.high == symbol and entry.symbol.subscripts for entry in self.scope.table)

    def _subject(self, name: Name, nature: Nature, anew: bool, tokens: Sequence[Token]) -> Subject:
        index = self.scope.declared(name.indices[0]) if name.indices else None
        is_member = index is not None and name.low is None
        if index is not None and is_member:
            name = replace(name, low=index.low, high=index.high)
        elif name.indices:
            imply_count(name, self.scope, self.content)
        entry = introduce(name, nature, anew, self.setting, self.content)
        if entry.kind in ("class", "set", "unsupported") or len(name.indices) > 1:
            raise NotUnderstoodError
        points = name.arguments or tuple(Sym("x", serial=1 + k) for k in range(entry.arity))
        free = [point for point in points if nature.is_function or not self.scope.declared(point)]
        if len(free) > 1:
            raise NotUnderstoodError
        term = term_of(entry, (*name.indices, *points))
        if entry.kind == "integer" and nature.kind is None and entry in self.content.introduced:
            self.content.formulas += [] if name.kind else [t.IsInt(term)]
        subject = Subject(term, tokens, point=free[0] if free else None, is_member=is_member)
        if not name.indices:
            return subject
        low, high = (entry.low, entry.high) if name.low is None else (name.low, name.high)
        if low is None or high is None:
            low, high = t.ONE, t.INFINITY
        return replace(subject, index=name.indices[0], low=low, high=high)

    def _relation(self, formula: Formula, description: Description) -> list[Subject]:
        """State or define. The result is what the description's words are about."""
        table = self.scope.table
        may_define = not description.alternative and description.mode != MODES["in_distribution"]
        if may_define and (defining := self._definition(formula)) is not None:
            if self._holds_in_part(defining, description):
                self._mention([defining.name])
                raise NotUnderstoodError
            for tokens in description.arguments("in") if defining.declaration.arity == 1 else ():
                self._note_domain(defining.declaration.symbol, tokens)
            described = [a for a in description.attributes if a.tag not in NOUNS]
            for tokens in description.arguments("support"):
                defining = self._supported(defining, tokens)
            description.attributes.clear()
            self._define(defining)
            if any(attribute.tag in RANDOM_WORDS for attribute in described):
                self.content.unclear |= letters(formula.tokens)
            return []
        names = self._counted(subjects(formula.tokens, table), description)
        self._fix_count(names, formula)
        chosen = [name for name in names if letter_of(name.text) in focus(formula.tokens)]
        if description.tags & (NOUNS - {"gloss"}) and self.role not in _QUANTIFYING:
            # In "let N > n be an integer", n is the n in scope.
            is_bound = len(sides(formula.tokens)[1]) == 1 and all(
                is_new(n, self.scope) for n in chosen
            )
            chosen += [
                n for n in names if n not in chosen and (is_new(n, self.scope) or not is_bound)
            ]
        elif self.role not in _QUANTIFYING and any(is_new(name, self.scope) for name in names):
            chosen = [name for name in names if is_new(name, self.scope)]
        nature = self._nature(description)
        is_value = (
            is_equation(formula) and self.role not in _QUANTIFYING and "arg" not in formula.text
        )
        anew = not is_value and self._is_anew(description, chosen, nature)
        anew = anew and not self._repeats(formula, chosen)
        if anew and self.scope.in_proof and len(letters(formula.tokens)) > len(chosen):
            # "Let t < b" may only narrow the theorem's t.
            olds = filter(None, (table.get(name.key) for name in chosen))
            self.content.unclear |= {
                letter_of(o.symbol) for o in olds if self.scope.about(o.symbol)
            }
        found = [self._subject(name, nature, anew, formula.tokens) for name in chosen]
        if self.role not in _QUANTIFYING:
            for name in names:
                introduce(name, Nature(), False, self.setting, self.content)
        stated = self._learn(read_hypothesis(formula.tokens, table, mode=description.mode))
        if isinstance(stated, t.Relation) and description.mode == MODES["in_distribution"]:
            if not isinstance(stated, t.Eq):
                raise NotUnderstoodError
            stated = t.SameLaw(*map(as_variable, stated.args))
        if description.alternative:
            if not self.content.formulas:
                raise NotUnderstoodError
            stated = self.content.formulas.pop() | stated
        if not (isinstance(stated, t.Eq) and stated.left == stated.right):
            self.content.formulas.append(stated)
        return found

    def _holds_in_part(self, defining: Defining, description: Description) -> bool:
        """As in "X = 1 for heads", "Y = X on A", "Y = X in law" and "θ = 90 degrees"."""
        entry = defining.declaration
        is_placed = entry.random and any(map(is_name, description.arguments("in")))
        is_partial = is_placed and self.role != "choose"
        return description.is_altered or is_partial or is_one_outcome(entry, self.setting)

    def _note_domain(self, function: Sym, tokens: Sequence[Token]) -> None:
        if (
            spelled(tokens)[0] in "[("
            and "," in spelled(tokens)
            and function.signature == "real>real"
        ):
            x = Sym("x", serial=-1)
            inside = self._learn(read_membership(x, tokens, self.scope.table))
            self.scope.domains = self.scope.domains | {function: t.lam(x, inside)}

    def _supported(self, defining: Defining, support: Sequence[Token]) -> Defining:
        value = defining.declaration.value
        if not isinstance(value, t.Lam):
            raise NotUnderstoodError
        x, body = t.unbind(value)
        inside = self.scope.table.expand(self._learn(read_membership(x, support, self.scope.table)))
        value = t.lam(x, t.Ite(inside, body, t.ZERO))
        return replace(defining, declaration=replace(defining.declaration, value=value))

    def _repeats(self, formula: Formula, names: list[Name]) -> bool:
        """Whether "fix ε > 0" says again all that is known of ε, as a proof often does."""
        entries = [self.scope.table.get(name.key) for name in names]
        symbols = {entry.symbol for entry in entries if entry is not None and entry.value is None}
        if len(symbols) < len(names):
            return False
        stated = set(t.conjuncts(close(read_hypothesis(formula.tokens, self.scope.table).term)))
        known = {
            part
            for symbol in symbols
            for held in self.scope.about(symbol)
            for part in t.conjuncts(held.assumption.formula)
        }
        own = {part for part in known if part.symbols <= symbols and not isinstance(part, t.IsInt)}
        inherits = self.scope.in_proof and self.role == "let"
        if stated == known or (inherits and stated <= known and own <= stated):
            self.content.unclear -= set(map(letter_of, symbols))
            return True
        return False

    def _definition(self, formula: Formula) -> Defining | None:
        """The definition, if the formula is one and not a condition on a symbol in scope."""
        if self.role in ("all", "exists", "event"):
            return None
        try:
            defining = read_definition(formula.tokens, self.scope.table)
        except FormulaError:
            return None
        old, value = self.scope.table.get(defining.name.key), defining.declaration.value
        if len(sides(formula.tokens)[1]) > 1 and self.role in _TESTING:
            return None
        if old is not None and old.value is None and not defining.explicit and value is not None:
            if self.role in _TESTING and (old.symbol.signature == t.REAL or not old.inferred):
                return None
            specialises = not value.symbols or old.inferred or self.role == "where"
            if specialises and self.scope.is_entangled(old.symbol):
                self.scope.drop(filter(_is_value, self.scope.about(old.symbol)))
                return None
        elif old is not None and self.role in _TESTING and old.value is not None:
            return None if old.value.symbols else self._renumbered(formula, defining)
        return self._renumbered(formula, defining)

    def _renumbered(self, formula: Formula, defining: Defining) -> Defining:
        serial = self.scope.serial_for(defining.name.key)
        return read_definition(formula.tokens, self.scope.table, serial) if serial else defining

    def _define(self, defining: Defining) -> None:
        self._learn(defining.body)
        if defining.body.readings:
            self.content.unclear.add(letter_of(defining.name.text))
        chosen = self.role in ("choose", "let", "define") and not defining.name.parameters
        imply_lengths(defining, self.scope, self.content)
        define(defining.declaration, self.setting, self.content, chosen=chosen)


def _is_unnamed_indicator(description: Description) -> bool:
    """Whatever an indicator variable indicates, it is 0 or 1."""
    if "indicator" not in description.tags or (
        description.complete and description.arguments("indicator")
    ):
        return False
    is_family = all("_" in subject.text for subject in description.subjects)
    return "function" not in description.tags and ("variable" in description.tags or is_family)


def _is_value(held: Held) -> bool:
    formula = held.assumption.formula
    return isinstance(formula, t.Eq) and isinstance(formula.left, Sym) and not formula.right.symbols


def _letters_of(description: Description) -> set[str]:
    found: set[str] = set()
    for formula in description.subjects:
        found |= letters(formula.tokens) if formula.is_relation else heads(formula.tokens)
    return found
