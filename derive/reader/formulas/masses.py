"""A sum against a mass function is an expectation: Σₓ g(x) P(X = x), and Σ_ω X(ω) P(ω).

Where one sum over a letter has another shape, all those of the statement stay sums.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import TYPE_CHECKING

from derive.reader.formulas import logic, probability
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.declarations import Declaration, family_key
from derive.reader.formulas.inference import COUNT_LETTERS
from derive.reader.formulas.nodes import (
    Node,
    Nodes,
    bracket,
    cut,
    has,
    joined,
    mentions,
    source,
    split,
    walk,
)
from derive.reader.formulas.spelling import declaration, is_variable, label, plain_letter
from derive.terms import (
    OMEGA,
    ONE,
    OUTCOME,
    TRUE,
    Add,
    App,
    Div,
    Eq,
    Indicator,
    Lam,
    Mul,
    Neg,
    Prob,
    Sub,
    Sym,
    Term,
    conjunction,
    expect,
)
from derive.terms import replace as with_values

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

_PROBABILITIES = ("P", "p", r"\mathcal{P}", v.PROBABILITY)
_MASS_LETTERS = (*_PROBABILITIES, "f")
_LIKELIER_MASSES = (*_PROBABILITIES, "q", r"\pi")  # than a plain f
_PARTS = (",", ";", ":", v.MID)
_SAMPLE_SPACES = (r"\Omega", "S", r"\mathcal{S}")


@dataclass
class _Weighing:
    """The letters summed over, and for each value, such as x or xᵢ, the variable that takes it."""

    parser: "Parser"
    letters: list[str]
    of_outcomes: bool = False
    variables: dict[str, tuple[Node, Nodes]] = field(default_factory=dict)
    others: list[Nodes] = field(default_factory=list)
    guessed: str = ""

    def without_masses(self, nodes: Nodes, letters: Sequence[str]) -> Nodes | None:
        """The summand with 1 for the mass that each of its terms has as a factor."""
        terms, signs = cut(nodes, v.SIGNS)
        result: list[Node] = []
        for sign, term in zip([None, *signs], terms, strict=True):
            unweighted = self.product(term, letters) if term else ()
            if unweighted is None:
                return None
            result += [sign, *unweighted] if sign else unweighted
        return result

    def product(self, nodes: Nodes, letters: Sequence[str]) -> Nodes | None:
        for at, node in enumerate(nodes):
            before, rest = nodes[:at], nodes[at + 1 :]
            called = bool(rest) and rest[0].text in v.BRACKETS and rest[0].bare
            called &= source(node.sub or ()) not in letters  # pᵢ(xᵢ − μ) is a product
            if node.text == "f" and node.bare and _calls(nodes, _LIKELIER_MASSES):
                continue
            if (factor := self.mass(node, rest[0] if called else None, letters)) is not None:
                others = [*before, *rest[called:]]
                return None if _weighs(others, letters) else [*before, factor, *rest[called:]]
            if node.text == r"\sum" and (inner := self.inner_letter(node)) is not None:
                summand = self.product(rest, [*letters, inner])
                return None if summand is None else [*before, bracket(summand, node)]
            is_call = node.kind == "word" and called
            if node.text in ("/", *v.BINDERS) or (node.kind == "word" and not is_call):
                break  # what follows may be a denominator or an argument
        last = nodes[-1]
        is_factor = len(nodes) == 1 or nodes[-2].text in v.TIMES or nodes[-2].kind == "number"
        if last.text in v.BRACKETS and last.bare and is_factor and not has(nodes, ("/",)):
            items = self.without_masses(last.items, letters)
            return None if items is None else [*nodes[:-1], replace(last, items=items)]
        return None

    def inner_letter(self, sign: Node) -> str | None:
        sides, signs = cut(sign.sub or (), (r"\in",))
        letter = plain_letter(sides[0])
        if letter is None or sign.sup or self.of_outcomes or not letter.bare:
            return None
        if signs and not _is_range_of(self.parser, sides[-1], letter):
            return None
        self.letters.append(letter.text)
        return letter.text

    def mass(self, node: Node, brackets: Node | None, letters: Sequence[str]) -> Node | None:
        """A factor 1, if this is a mass at exactly these letters."""
        if node.text not in _MASS_LETTERS or node.sup or node.primes:
            return None
        unit = Node("number", "1", node.offset, node.first, node.last)
        one = replace(bracket([unit], node), text="{", gap=v.THIN)
        items = () if brackets is None else brackets.items
        if self.of_outcomes:
            point = items[0].items if len(items) == 1 and items[0].text == r"\{" else items
            is_mass = node.text in _PROBABILITIES and node.bare and source(point) == letters[0]
            is_mass &= not (
                self.parser.declared(node.text) or self.parser.table.constrains(node.text)
            )
            return one if is_mass else None
        if has(items, v.RELATIONS):
            stated = node.text in _PROBABILITIES and node.bare and not has(items, (v.MID,))
            others = self.equations(items, letters) if stated else None
            return one if others is not None and self.shares(joined(others, node)) else None
        return one if self.is_named_mass(node, items, letters) and self.shares(()) else None

    def shares(self, event: Nodes) -> bool:
        """Whether every mass so far has the same event beside its X = x."""
        self.others.append(event)
        return source(event) == source(self.others[0])

    def equations(self, event: Nodes, letters: Sequence[str]) -> list[Nodes] | None:
        """Take in the X = x of an event, and give its other parts."""
        others, found = [], []
        for part in split(event, (",", v.AND)):
            sides, signs = cut(part, v.RELATIONS)
            if not has(part, v.RELATIONS) or has(part, (v.OR, r"\cup", *v.QUANTIFIERS)):
                return None
            value = plain_letter(sides[-1]) if [sign.text for sign in signs] == ["="] else None
            if value and not mentions(sides[0], letters) and (own := _letter_of(value, letters)):
                found.append(own if self.takes(sides[0], value) else "")
            else:
                others.append(part)
        return others if sorted(found) == sorted(letters) else None

    def takes(self, variable: Nodes, value: Node) -> bool:
        _, known = self.variables.setdefault(label(value), (value, variable))
        return source(known) == source(variable)

    def is_named_mass(self, node: Node, items: Nodes, letters: Sequence[str]) -> bool:
        """p_X(x), f_{X,Y}(x, y), and p(x) or pᵢ where they can only be about X."""
        if not items and node.text == "p" and source(node.sub or ()) in letters:
            values = [item for item in walk(self.parser.statement) if _is_value(item, node)][:1]
            values, named = [value.unraised() for value in values], None
        else:
            values, named = [x for x in map(plain_letter, split(items)) if x], node.sub
            if len(values) != len(split(items)):
                return False
        if sorted(_letter_of(value, letters) for value in values) != sorted(letters):
            return False
        entry = self.parser.declared(family_key(node.text) if not items else label(node))
        if entry is not None:
            return len(values) == 1 and self.is_defined_mass(entry, values[0])
        if self.parser.table.constrains(label(node) if items else node.text):
            return False
        capitals = [replace(value.stripped(), text=value.text.upper()) for value in values]
        variables = [[x] for x in capitals] if named is None else split(named)
        variables = [[x] for x in named] if named and len(variables) < len(values) else variables
        if len(variables) != len(values) or not all(map(self.is_random, variables)):
            return False
        if named is None and not all(mentions(self.parser.statement, (x.text,)) for x in capitals):
            return False
        self.guessed = label(node)
        return all(map(self.takes, variables, values))

    def is_random(self, nodes: Nodes) -> bool:
        return len(nodes) == 1 and is_variable(self.parser, nodes[0])

    def is_defined_mass(self, entry: Declaration, value: Node) -> bool:
        """Whether the text defines it as P(X = x), or as P(X = xᵢ)."""
        point = Sym("x", serial=-1)
        if not isinstance(entry.value, Lam) or entry.symbol.signature != "real>real":
            return False
        match entry.value(point):
            case Prob(event) if isinstance(stated := event(OMEGA), Eq):
                variable, taken = stated.args
            case _:
                return False
        if not isinstance(variable, App) or variable.args != (OMEGA,):
            return False
        listed = isinstance(taken, App) and (taken.head.name, taken.args) == (value.text, (point,))
        current = self.parser.table.of(variable.head) is not None
        if not current or not (listed if entry.symbol.subscripts else taken == point):
            return False
        return self.takes([replace(value.stripped(), text=variable.head.name)], value)


def _calls(nodes: Nodes, names: Sequence[str]) -> bool:
    return any(node.text in names and after.text in v.BRACKETS for node, after in pairwise(nodes))


def _is_value(node: Node, mass: Node) -> bool:
    return node.text in ("x", "y") and source(node.sub or ()) == source(mass.sub or ())


def _letter_of(value: Node, letters: Sequence[str]) -> str:
    """The summed letter that this value is, or that it has as its index."""
    return next((name for name in (label(value), source(value.sub or ())) if name in letters), "")


def _weighs(nodes: Nodes, letters: Sequence[str]) -> bool:
    """Whether another probability or mean depends on the letters."""
    return any(
        node.text in (*_PROBABILITIES, *probability.AVERAGES, "E")
        and after.text in v.BRACKETS
        and mentions(after.items, letters)
        and has(after.items, v.RELATIONS)
        for node, after in pairwise(nodes)
    ) or any(_weighs(part, letters) for node in nodes for part in (node.items, *node.parts))


def _is_range_of(parser: "Parser", nodes: Nodes, value: Node) -> bool:
    """Whether a set is that of all the values: 𝒳 for x, R_X, X(Ω), Range(X) or ℝ."""
    name, capital = source(nodes), value.text.upper()
    if (entry := parser.declared(name)) is not None and entry.value is not None:
        return False
    if name in (r"\mathbb{R}", rf"\mathcal{{{capital}}}", rf"{capital}(\Omega)"):
        return True
    if len(nodes) == 1:
        return source(nodes[0].sub or ()) == capital and nodes[0].sup is None
    function = source(nodes[:-1]).lower()
    named = any(word in function for word in ("ran", "im", "supp", "val", "bild"))
    return named and nodes[-1].text == "(" and source(nodes[-1].items) == capital


def as_expectation(parser: "Parser", sign: Node, letters: Nodes, body: Nodes) -> Term | None:
    """The sum as an expectation, if it is one."""
    names = [label(letter) for letter in letters]
    term = None
    if names and any(node.text in _MASS_LETTERS for node in walk(body)):
        term = _over_outcomes(parser, sign, names, body)
        if term is None and not any(parser.inference.has("summed", name) for name in names):
            term = _over_values(parser, sign, letters, body)
    for name in names if term is None else ():
        parser.inference.learn("summed", name)
    return term


def _mean(body: Term, region: Term) -> Term:
    return expect(_without_ones(body if region == TRUE else body * Indicator(region)))


def _without_ones(term: Term) -> Term:
    """Drop the factors that stand where the masses were."""
    if not isinstance(term, Mul | Add | Sub | Div | Neg):
        return term
    parts = [_without_ones(part) for part in term.args]
    if isinstance(term, Mul) and ONE in parts:
        return parts[parts[0] == ONE]
    return term.rebuild(parts)


def _over_outcomes(parser: "Parser", sign: Node, names: list[str], body: Nodes) -> Term | None:
    pieces = split(sign.sub or (), _PARTS)
    space = source(pieces[0][2:]) if has(pieces[0][1:2], (r"\in",)) else ""
    if len(names) > 1 or sign.sup or (names[0] != r"\omega" and space not in _SAMPLE_SPACES):
        return None
    summand = _Weighing(parser, names, of_outcomes=True).without_masses(body, names)
    stated = [piece for piece in pieces if len(piece) > 1][space in _SAMPLE_SPACES :]
    if summand is None or not _is_argument_only([*summand, *joined(stated, sign)], names[0]):
        return None
    if names[0] != r"\omega" and not _is_of_variables(parser, summand, names[0]):
        return None
    parser.rely_on("a sum over outcomes is over a discrete sample space")
    outcome, parser.outcome = parser.outcome, names[0]
    try:
        term = probability.variable(parser, summand, sign)
        regions = [probability.event(parser, piece, sign) for piece in stated]
    finally:
        parser.outcome = outcome
    return None if _may_be_continuous(parser, term) else _mean(term, conjunction(regions))


def _is_argument_only(nodes: Nodes, outcome: str) -> bool:
    """Whether the outcome occurs only as in X(ω) and ω ∈ A."""
    parts = list(walk(nodes))
    uses = sum(
        (node.text == "(" and source(node.items) == outcome)
        or (node.text == outcome and after.text in (r"\in", r"\notin"))
        for node, after in zip(parts, [*parts[1:], parts[0]], strict=True)
    )
    return uses == sum(node.text == outcome for node in parts)


def _is_of_variables(parser: "Parser", nodes: Nodes, outcome: str) -> bool:
    """In Σ_{s ∈ S} f(s) p(s), s is an outcome only if f is a random variable."""
    parts = list(walk(nodes))
    called = [
        node
        for node, after in pairwise(parts)
        if after.text == "(" and source(after.items) == outcome
    ]
    return bool(called) and all(is_variable(parser, node) for node in called)


def _conditions(parser: "Parser", sign: Node) -> list[Nodes] | None:
    """What the head asks beyond "all the values", or None if it is a range of another kind."""
    conditions = []
    for piece in split(sign.sub or (), _PARTS):
        sides, signs = cut(piece, v.RELATIONS)
        letter = plain_letter(sides[0])
        if not signs:
            if piece and letter is None:
                return None
        elif letter is not None and signs[0].text == "=":
            if not _is_whole_list(sides[-1], sign.sup):
                return None
        elif (
            letter is None or signs[0].text != r"\in" or not _is_range_of(parser, sides[-1], letter)
        ):
            if signs[0].text == r"\in" and not _is_region(parser, sides[-1]):
                return None
            conditions.append(piece)
    return None if sign.sup and not has(sign.sub or (), ("=",)) else conditions


def _is_region(parser: "Parser", nodes: Nodes) -> bool:
    """An interval, or a set that the text introduces. A sum over a list is written out."""
    if len(nodes) != 1 or nodes[0].text == r"\{":
        return False
    entry = declaration(parser, nodes[0])
    is_interval = nodes[0].kind == "group" and has(nodes[0].items, (",",))
    return is_interval or (entry is not None and entry.kind == "set")


def _is_whole_list(low: Nodes, high: Nodes | None) -> bool:
    """x₁, x₂, … can be all the values of any discrete variable, and x₁, …, xₙ cannot."""
    return source(low) == "1" and source(high or ()) in (r"\infty", r"+\infty")


def _over_values(parser: "Parser", sign: Node, letters: Nodes, body: Nodes) -> Term | None:
    names = [label(letter) for letter in letters]
    weighing, conditions = _Weighing(parser, list(names)), _conditions(parser, sign)
    summand = None if conditions is None else weighing.without_masses(body, names)
    if summand is None or conditions is None:
        return None
    if any(parser.inference.has("summed", name) for name in weighing.letters):
        return None
    indexed = [value for name, (value, _) in weighing.variables.items() if name not in names]
    indexed = [value for value in indexed if value.sub]
    if has(sign.sub or (), ("=",)) and not indexed:
        return None  # over integers, which need not be all the values
    if any(parser.declared(family_key(x.text)) or parser.table.constrains(x.text) for x in indexed):
        return None  # a list that the text introduces may leave values out, or repeat them
    if not indexed and _counts(parser, names, conditions):
        return None
    with ExitStack() as scope:
        bound = [scope.enter_context(parser.binding(x)) for x in dict.fromkeys(weighing.letters)]
        values = {
            parser.number([value], sign): probability.variable(parser, variable, sign)
            for value, variable in weighing.variables.values()
        }
        parts = [logic.conditions(parser, piece, sign) for piece in conditions]
        written = [parser.number(summand, sign), *parts]
        other = conjunction(probability.event(parser, x, sign) for x in weighing.others[:1] if x)
    if any(_may_be_continuous(parser, variable) for variable in values.values()):
        return None
    if any(OMEGA in x.symbols for x in written):
        return None  # the sum itself is random
    written.append(other)
    term, *regions = (with_values(x, values) for x in written)
    if any(not x.symbols.isdisjoint(bound) for x in (term, *regions)):
        return None
    parser.rely_on("a sum over the values of a variable is over all of them, and it is discrete")
    if weighing.guessed:
        parser.rely_on(f"{weighing.guessed} is the mass function")
        parser.doubt(f"{weighing.guessed} is not defined, and is taken to be the mass function")
    return _mean(term, conjunction(x for x in regions if x != TRUE))


def _may_be_continuous(parser: "Parser", variable: Term) -> bool:
    random = (x for x in parser.table.expand(variable).symbols if OUTCOME in x.domain)
    return not parser.table.constrained.isdisjoint(random)


def _counts(parser: "Parser", names: list[str], conditions: list[Nodes]) -> bool:
    """Σ_{k ≥ 1} is over the integers, unless the statement also has Σₖ for all the values."""
    if not conditions:
        for name in names:
            parser.inference.learn("all values", name)
        return False
    counting = [name for name in names if name in COUNT_LETTERS]
    return not all(parser.inference.has("all values", name) for name in counting)
