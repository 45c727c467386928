"""Symbols that words define: "the mean of X", "the indicator of A", "a minimiser of R"."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from derive import terms as t
from derive.reader.formulas import (
    Declaration,
    FormulaError,
    Name,
    Parsed,
    close,
    read_function,
    read_hypothesis,
    read_names,
    read_term,
)
from derive.reader.prose.description import Attribute, Description
from derive.reader.prose.notation import (
    is_name,
    letter_of,
    sides,
    spelled,
)
from derive.reader.prose.properties import density, feature
from derive.reader.prose.scope import Scope, Setting
from derive.reader.prose.subjects import NotUnderstoodError, Subject
from derive.reader.prose.symbols import (
    Content,
    Nature,
    declared_with,
    define,
    introduce,
    member,
    term_of,
)
from derive.reader.prose.tags import FEATURES, FUNCTIONS, NOUNS
from derive.reader.tokens import Token
from derive.terms import OMEGA, Sym, Term

INTRODUCING = {"let", "define", "choose", "all", "exists"}
DEFINING = {"indicator", "event_that", "own_average", *(f"{name}_of" for name in FEATURES)}
_CONSTANTS = ("e", "\\pi", "\\Phi", "\\Gamma")  # unless the text gives them a meaning


@dataclass
class WordReader:
    role: str
    setting: Setting
    content: Content = field(default_factory=Content)

    @property
    def scope(self) -> Scope:
        return self.setting.scope

    def _define_features(self, description: Description, found: list[Subject]) -> None:
        """ "X has distribution function F" defines F."""
        for attribute in list(description.attributes):
            if attribute.tag in FUNCTIONS and len(found) == 1 and found[0].index is None:
                match read_names(sides(attribute.arguments[0])[0][0], self.scope.table):
                    case [name] if len(name.parameters) == len(name.arguments) <= 1:
                        points = name.arguments or (Sym("x", serial=1),)
                        body = feature(attribute.tag, found[0].term, points[0])
                        entry = declared_with(name, body, self.scope, points)
                        define(entry, self.setting, self.content)
                        if not sides(attribute.arguments[0])[1] or self._state_formula(
                            attribute, name
                        ):
                            description.attributes.remove(attribute)

    def _state_formula(self, attribute: Attribute, name: Name) -> bool:
        """In "with mgf M(t) = eᵗ" it holds for all t, unless t has a range or must have one."""
        tokens = attribute.arguments[0]
        stated = self.scope.table.expand(self._learn(read_hypothesis(tokens, self.scope.table)))
        entry = self.scope.table.get(name.arguments[0].name) if name.arguments else None
        if entry is None or not isinstance(stated, t.Eq):
            return False
        if entry.inferred:
            nodes = [node for node in stated.right.walk() if entry.symbol in node.symbols]
            is_whole = attribute.tag == "mgf" and not any(map(_may_have_pole, nodes))
            if not (is_whole or isinstance(stated.right, t.Ite)):
                return False
            stated = t.forall(entry.symbol, stated)
        self.content.formulas.append(stated)
        return True

    def _mention(self, names: list[Name]) -> None:
        """Unknown words introduce these, so what was known of a namesake no longer holds."""
        for name in names:
            old = self.scope.table.get(name.key)
            if old is not None and not old.inferred and self.role in INTRODUCING:
                entry = introduce(name, Nature(), True, self.setting, self.content)
                self.scope.table.add(replace(entry, inferred=True))
            elif name.key in _CONSTANTS and self.role in INTRODUCING:
                introduce(name, Nature(), True, self.setting, self.content)

    def _class(self, candidates: Sequence[Sequence[Token]]) -> Declaration | None:
        for tokens in candidates:
            try:
                names = read_names(tokens, self.scope.table)
            except FormulaError:
                continue
            entry = self.scope.table.get(names[0].key)
            if entry is not None and entry.kind in ("class", "set"):
                return entry
        return None

    def _learn(self, parsed: Parsed) -> Term:
        if parsed.doubts or parsed.readings:
            self.content.unclear |= set(map(letter_of, parsed.term.symbols))
        return self.scope.learn(parsed)

    def _only_name(self, description: Description) -> Name:
        match [n for f in description.subjects for n in read_names(f.tokens, self.scope.table)]:
            case [name]:
                return name
        raise NotUnderstoodError

    def _define_by_value(self, description: Description) -> bool:
        """ "Let Y be X²", as against "let X be N(0, 1)"."""
        if description.tags - {"is", "real", "function", "variable"} or self.role not in (
            "let",
            "define",
        ):
            return False
        tokens = description.arguments("is")[0]
        if spelled(tokens).startswith(("N(", "U(", "B(", "\\math", "\\text", "\\operatorname")):
            return False
        if "variable" in description.tags and is_name(tokens):
            return False
        body = self._learn(read_term(tokens, self.scope.table))
        entry = declared_with(self._only_name(description), body, self.scope)
        define(entry, self.setting, self.content)
        return True

    def _define_by_words(self, description: Description) -> bool:
        """ "Let I be the indicator of A", "where F is the distribution function of X"."""
        attribute = next(a for a in description.attributes if a.tag in DEFINING)
        if attribute.tag == "own_average":
            return self._define_sample_mean(description)
        kind = attribute.tag.removesuffix("_of")
        if kind == "variance" and description.complete and "^" in description.subjects[0].text:
            square = self._learn(read_term(description.subjects[0].tokens, self.scope.table))
            self.content.formulas.append(
                t.eq(self._described(kind, attribute.arguments[0], ()), square)
            )
            return True
        name = self._only_name(description)
        if not attribute.arguments or not description.complete:
            self._mention([name])
            raise NotUnderstoodError
        tokens = attribute.arguments[0]
        if kind == "density":
            variable = self._random(tokens)
            function = description.subjects[0].tokens
            self.content.formulas.append(density(variable, function, self.scope))
            return True
        points = name.arguments or (Sym("x", serial=1),) if kind in FUNCTIONS else ()
        body = self._described(kind, tokens, points)
        old = self.scope.table.get(name.key)
        is_same = old is not None and old.value is None and (self.role == "where" or old.inferred)
        if old is not None and is_same and not points and self.scope.about(old.symbol):
            self.content.formulas.append(t.eq(term_of(old, name.parameters), body))
            return True
        define(declared_with(name, body, self.scope, points), self.setting, self.content)
        return True

    def _define_sample_mean(self, description: Description) -> bool:
        """ "Their average" is that of the one sample in scope."""
        name, table = self._only_name(description), self.scope.table
        samples = [e for e in table if e.symbol.signature == "real>outcome>real" and e.low == t.ONE]
        match [entry for entry in samples if not entry.inferred and entry.value is None]:
            case [sample] if description.complete and len(name.parameters) < 2:
                size = name.indices[0] if name.indices else sample.high
                if size is not None and size != t.INFINITY:
                    index = t.fresh("i", [size])
                    total = t.Sum(t.ONE, size, t.lam(index, term_of(sample, (index,))))
                    define(
                        declared_with(name, total / size, self.scope), self.setting, self.content
                    )
                    return True
        self._mention([name])
        raise NotUnderstoodError

    def _described(self, kind: str, tokens: Sequence[Token], points: tuple[Sym, ...]) -> Term:
        if kind in ("indicator", "event_that"):
            reader = read_hypothesis if sides(tokens)[1] else read_term
            event = self._learn(reader(tokens, self.scope.table))
            if event.sort != t.BOOL:
                raise NotUnderstoodError
            return event if kind == "event_that" else t.Indicator(event)
        if kind in ("average", "sum") or "dots" in spelled(tokens):
            return self._total(kind, tokens)
        variable = self._random(tokens)
        if points:
            return feature(kind, variable, points[0])
        if kind == "mean":
            return t.expect(variable)
        return t.variance(variable) if kind == "variance" else t.sqrt(t.variance(variable))

    def _random(self, tokens: Sequence[Token]) -> Term:
        variable = self._learn(read_term(tokens, self.scope.table))
        if OMEGA not in self.scope.table.expand(variable).symbols:
            raise NotUnderstoodError
        return variable

    def _total(self, kind: str, tokens: Sequence[Token]) -> Term:
        match read_names(tokens, self.scope.table):
            case [name] if name.low == t.ONE and name.high is not None and kind != "mean":
                entry = self.scope.table.get(name.key)
                if entry is not None and kind in ("average", "sum"):
                    member = t.lam(name.indices[0], term_of(entry, name.parameters))
                    total = t.Sum(t.ONE, name.high, member)
                    return total if kind == "sum" else total / name.high
        raise NotUnderstoodError

    def _declare_classes(self, description: Description) -> bool:
        tags = description.tags
        finite = bool(tags & {"finite", "size"})
        for formula in description.subjects:
            for name in read_names(formula.tokens, self.scope.table):
                if not (finite or description.complete or name.parameters):
                    self._mention([name])  # its use will show whether it is finite
                    continue
                anew = self.role in INTRODUCING
                nature = Nature("class" if finite else "set")
                size = introduce(name, nature, anew, self.setting, self.content).symbol
                if finite:
                    self.content.formulas += [t.IsInt(size), size >= int("nonempty" in tags)]
                for tokens in description.arguments("size"):
                    value = self._learn(read_term(tokens, self.scope.table))
                    self.content.formulas.append(t.eq(size, value))
        known = {"finite", "size", "nonempty"} if finite else set()
        return tags <= NOUNS | known

    def _declare_extreme(self, description: Description, attribute: Attribute) -> bool:
        """ "Let ĥ be a minimiser of R̂ over 𝓗." It is random if the function is."""
        name = self._only_name(description)
        domain = self._class(description.arguments("in", "values"))
        if not attribute.arguments:
            raise NotUnderstoodError
        function = self._learn(read_function(attribute.arguments[0], self.scope.table))
        if domain is None and "in" not in description.tags:
            entries = filter(None, map(self.scope.table.of, function.symbols))
            domain = next((over for entry in entries for over in entry.over if over), None)
        if domain is None or not isinstance(function, t.Lam):
            raise NotUnderstoodError
        random = OMEGA in self.scope.table.expand(function).symbols
        nature = Nature("element", random, member_of=domain)
        anew = self.role in INTRODUCING
        best = term_of(introduce(name, nature, anew, self.setting, self.content), name.parameters)
        other = t.fresh("h", [function, best])
        pair = function(best), function(other)
        better = pair[0] <= pair[1] if attribute.tag == "minimiser" else pair[0] >= pair[1]
        beats_all = t.forall(other, member(other, domain) >> close(better))
        self.content.formulas += [member(best, domain), beats_all]
        return True


def _may_have_pole(node: Term) -> bool:
    if isinstance(node, t.Pow):
        return bool(node.left.symbols) and (t.rational(node.right) or -1) < 0
    return isinstance(node, t.Log) or (isinstance(node, t.Div) and bool(node.right.symbols))
