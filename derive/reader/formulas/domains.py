"""The variables that a sum, a supremum or a quantifier binds, and the set that they range over."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING

from derive.reader.formulas import logic, sets, symbols
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.arithmetic import linear, shifted
from derive.reader.formulas.declarations import Declaration, Kind
from derive.reader.formulas.inference import COUNT_LETTERS
from derive.reader.formulas.nodes import Node, Nodes, cut, has, mentions, only, split, walk
from derive.terms import (
    INFINITY,
    ONE,
    TRUE,
    App,
    Ceil,
    Eq,
    Floor,
    InRange,
    IsInt,
    Le,
    Lt,
    Mul,
    Num,
    Pow,
    Sym,
    Term,
    conjunction,
    conjuncts,
)

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser


@dataclass(frozen=True)
class Range:
    """Where one variable lies. A `discrete` one is an integer, or the code of an element."""

    variable: Sym
    discrete: bool
    low: Term | None
    high: Term | None
    conditions: tuple[Term, ...]

    @property
    def guard(self) -> Term:
        if not self.discrete:
            return conjunction(self.conditions)
        if self.low is not None:
            high = INFINITY if self.high is None else self.high
            return conjunction([InRange(self.variable, self.low, high), *self.conditions])
        upper = [] if self.high in (None, INFINITY) else [Le(self.variable, self.high)]
        return conjunction([IsInt(self.variable), *upper, *self.conditions])


def variables_of(parser: "Parser", head: Nodes, body: Nodes) -> list[Node]:
    """The letters that a head such as `1 ≤ i < j ≤ n` binds."""
    found: list[Node] = []
    listing = False
    for piece in split(head, (",", ";", ":", v.AND, v.MID)):
        sides, signs = cut(piece, v.RELATIONS)
        if not signs and (listing or not piece):
            continue
        listing = len(signs) == 1 and signs[0].text == "="
        if len(sides[0]) == 1 and sides[0][0].text == "(":
            sides = [*split(sides[0][0].items), ()]
            signs = []
        letters = [_variable(side) for side in sides]
        if len(signs) > 1 and any(letters[1:-1]):
            letters = letters[1:-1]
        elif signs and letters[0] is not None and letters[0].text not in parser.bound:
            letters = letters[
                : 1 + _is_second_index(parser, letters[0], signs[0], letters[1], body)
            ]
        elif signs and signs[0].text not in (*v.ORDERS, r"\ne"):
            letters = letters[:1]
        elif signs and letters[0] is not None and letters[1] is not None:
            free = letters[1].text not in parser.bound and mentions(body, (letters[1].text,))
            letters = [letters[1] if free and letters[1].text in "ijkl" else letters[0]]
        if signs and found and not listing and mentions(piece, [node.text for node in found]):
            continue
        found += [node for node in letters if node is not None]
    return list({symbols.label(node): node for node in found}.values())


def _variable(nodes: Nodes) -> Node | None:
    node = only(nodes, "letter")
    return node if node is not None and symbols.marks(node)[1] is None else None


def _is_second_index(
    parser: "Parser", first: Node, sign: Node, second: Node | None, body: Nodes
) -> bool:
    """Under `i ≠ j` both vary, but under `j ≠ i` or `i ≤ n` only the first."""
    if second is None or second.text in parser.bound or not mentions(body, (second.text,)):
        return False
    if sign.text not in (r"\ne", *v.ORDERS) or first.text + second.text not in (
        "ij",
        "jk",
        "kl",
        "st",
    ):
        return False
    both = parser.declared(second.text) is None or parser.declared(first.text) is not None
    other = f"{second.text} is {'fixed' if both else 'bound too'}"
    return both != parser.choose(second, other)


def read(
    parser: "Parser",
    head: Nodes,
    upper: Nodes | None,
    body: Nodes,
    read_body: Callable[[], Term],
    near: Node,
    discrete: bool = False,
    letters: Sequence[Node] = (),
) -> tuple[list[Range], Term]:
    """The ranges, outermost first, and the body. `upper` is the limit written above."""
    letters = letters or variables_of(parser, head, body)
    if not letters:
        raise near.error("the variable that it binds is not clear")
    high = None if upper is None else parser.end(upper, near)
    sides, signs = cut(head, v.RELATIONS)
    low = None
    if len(signs) > 0 and signs[0].text == "=" and upper is not None and not has(head, (v.DOTS,)):
        start, *rest = split(head[len(sides[0]) + 1 :], (",", ";", ":"))
        if not only(sides[0], "letter") and len(letters) != len(split(sides[0])):
            raise near.error("the variable that it binds is not clear")
        low, head = parser.number(start, near), head[len(sides[0]) + len(start) + 2 :]
    owner = _class_in(parser, head, discrete or near.text in ("max", "min"))
    with ExitStack() as scope:
        variables = []
        for letter in letters:
            whole = discrete or upper is not None or _counts(parser, letter, body)
            kind: Kind = "element" if owner else "integer" if whole else "real"
            variables.append(
                scope.enter_context(parser.binding(symbols.label(letter), kind, owner))
            )
        kinds = [parser.bound[variable.name].kind for variable in variables]
        guard = logic.conditions(parser, head, near) if has(head, v.RELATIONS) else TRUE
        if (
            guard is TRUE
            and not has(head, v.RELATIONS)
            and any(not _variable(p) for p in split(head) if p)
        ):
            raise near.error("its range is not understood")
        term = read_body()
        for variable in variables:
            term = parser.capture(variable, term)
        parts = [part for part in conjuncts(guard) if part != TRUE]
        ranges = []
        for at in reversed(range(len(variables))):
            variable = variables[at]
            own = [part for part in parts if variable in part.symbols or not at]
            parts = [part for part in parts if variable not in part.symbols]
            found = _range(parser, variable, kinds[at] != "real", own)
            ranges.append(_completed(parser, found, low, high, term, ranges))
    return ranges[::-1], term


def _class_in(parser: "Parser", head: Nodes, finite: bool) -> Declaration | None:
    for piece in split(head, (",", ";", ":", v.MID)):
        sides, signs = cut(piece, (r"\in",))
        if len(signs) == 1:
            return sets.named_class(parser, sides[1], finite)
    return None


def _counts(parser: "Parser", letter: Node, body: Nodes) -> bool:
    """Whether a bound letter is an integer, by its name or by its use as a subscript."""
    if letter.text in COUNT_LETTERS and letter.text not in "TKM":
        return True
    for node in walk(body):
        if node.kind == "letter" and node.sub is not None and mentions(node.sub, (letter.text,)):
            family = parser.lookup(node.text + "_")
            if letter.text in "tsr" or (family is not None and family.low is not None):
                return True
    return False


def is_whole(parser: "Parser | None", term: Term) -> bool:
    """Whether a term is an integer by its form, its declarations or its letters."""
    for atom, coefficient in linear(term).items():
        if coefficient.denominator != 1:
            return False
        if isinstance(atom, Sym):
            entry = None if parser is None else parser.declaration_of(atom)
            declared = entry is not None and not entry.inferred
            if not (entry.kind != "real" if entry and declared else atom.name in COUNT_LETTERS):
                return False
        elif isinstance(atom, Mul) or (isinstance(atom, Pow) and atom.left == Num(2)):
            if not all(is_whole(parser, arg) for arg in atom.args):
                return False
        elif not isinstance(atom, Floor | Ceil | Num):
            return False
    return True


def _range(parser: "Parser | None", variable: Sym, discrete: bool, parts: list[Term]) -> Range:
    discrete |= any(
        isinstance(part, InRange | IsInt) and part.args[0] == variable for part in parts
    )
    low = high = None
    rest = []
    for part in parts if discrete else ():
        free = [variable not in arg.symbols for arg in part.args]
        strict = isinstance(part, Lt)
        if isinstance(part, InRange) and part.index == variable and low is None and high is None:
            low, high = part.low, part.high
        elif isinstance(part, Le | Lt) and part.right == variable and free[0] and low is None:
            whole = is_whole(parser, part.left)
            low = shifted(
                part.left if whole else (Floor if strict else Ceil)(part.left), int(strict)
            )
        elif (
            isinstance(part, Le | Lt)
            and part.left == variable
            and free[1]
            and high in (None, INFINITY)
        ):
            whole = is_whole(parser, part.right)
            high = shifted(
                part.right if whole else (Ceil if strict else Floor)(part.right), -int(strict)
            )
        elif part != IsInt(variable):
            rest.append(part)
    return Range(variable, discrete, low, high, tuple(rest if discrete else parts))


def integer_range(variable: Sym, guard: Term) -> tuple[Term, Term, list[Term]] | None:
    """The ends of the integers that satisfy `guard`, and its other conjuncts."""
    found = _range(None, variable, True, conjuncts(guard))
    if found.low is None:
        return None
    return found.low, INFINITY if found.high is None else found.high, list(found.conditions)


def _completed(
    parser: "Parser",
    found: Range,
    low: Term | None,
    high: Term | None,
    body: Term,
    inner: list[Range],
) -> Range:
    """Missing limits come from those written, from a later variable, or from a family in the body."""
    if not found.discrete:
        return found
    variable, conditions = found.variable, found.conditions
    if low is not None and found.low is not None:
        conditions += (found.low <= variable,)
    if high is not None and found.high is not None and found.high != INFINITY:
        conditions += (variable <= found.high,)
    low = found.low if low is None else low
    high = found.high if high is None else high
    for later in inner:
        above = later.low is not None and linear(later.low).get(variable) == 1
        if high is None and above and later.high is not None and variable not in later.high.symbols:
            high = later.high
    if (low is None or high is None) and not _is_listed(found):
        usual = _family_range(parser, variable, body)
        if usual is not None:
            parser.rely_on("missing limits are those with which the family was introduced")
            low, high = usual[0] if low is None else low, usual[1] if high is None else high
        elif low is None and high is not None:
            parser.doubt(f"the lower limit of {variable.name} is not given, and is taken to be 1")
            low = ONE
    return Range(variable, True, low, high, conditions)


def _is_listed(found: Range) -> bool:
    return bool(listed_values(found))


def listed_values(found: Range) -> list[Term]:
    """The values of a variable that ranges over a set such as {−1, 1}."""
    if len(found.conditions) != 1 or found.low is not None or found.high is not None:
        return []
    values, pending = [], list(found.conditions)
    while pending:
        part = pending.pop()
        if type(part).__name__ == "Or":
            pending += part.args[::-1]
        elif (
            isinstance(part, Eq)
            and part.left == found.variable
            and found.variable not in part.right.symbols
        ):
            values.append(part.right)
        else:
            return []
    return values


def _family_range(parser: "Parser", variable: Sym, body: Term) -> tuple[Term, Term] | None:
    for term in (*body.walk(), *parser.table.expand(body).walk()):
        if not isinstance(term, App) or variable not in term.args:
            continue
        entry = parser.table.of(term.head)
        position = term.args.index(variable)
        if entry is None:
            continue
        if position < term.head.subscripts and entry.low is not None and entry.high is not None:
            return entry.low, entry.high
    return None
