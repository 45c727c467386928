"""The variables that a sum, a supremum or a quantifier binds, and what they range over."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from derive.reader.formulas import logic, sets
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.arithmetic import linear
from derive.reader.formulas.declarations import Declaration, Kind, family_key
from derive.reader.formulas.inference import COUNT_LETTERS, looks_random
from derive.reader.formulas.nodes import Node, Nodes, cut, has, joined, mentions, split, walk
from derive.reader.formulas.ranges import Range, range_of
from derive.reader.formulas.spelling import declaration, label, plain_letter
from derive.terms import (
    INFINITY,
    ONE,
    OUTCOME,
    TRUE,
    App,
    Binomial,
    InRange,
    Num,
    Sym,
    Term,
    conjuncts,
)

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

MAX_VARIABLES = 12
_PARTS = (",", ";", ":", v.AND, v.MID)
_NOT_NUMBERS = (r"\mathbf", r"\vec", r"\mathcal", r"\omega")
_USUALLY_BOUND = v.words("i j k x y z")
_CONSECUTIVE = ("ij", "jk", "kl", r"k\ell", "st", "ik")


@dataclass(frozen=True)
class Head:
    """What is written under a binder, and over it. `discrete` is set where it needs integers."""

    binder: Node
    below: Nodes
    letters: Sequence[Node]
    above: Nodes | None = None
    discrete: bool = False


def variables_of(parser: "Parser", head: Nodes, body: Nodes) -> list[Node]:
    """The letters that a head such as `1 ≤ i < j ≤ n` binds."""
    found: dict[str, Node] = {}
    listing = False
    for piece in split(head, _PARTS):
        sides, signs = cut(piece, v.RELATIONS)
        if not signs and listing:
            continue
        listing = [sign.text for sign in signs] == ["="]
        if signs and not listing and mentions(piece, [node.text for node in found.values()]):
            continue
        letters = _bound_by(parser, sides, signs, body) if signs else [plain_letter(piece)]
        found |= {label(letter): letter for letter in letters if letter is not None}
    return list(found.values())


def _bound_by(
    parser: "Parser", sides: list[Nodes], signs: list[Node], body: Nodes
) -> Sequence[Node | None]:
    if signs[0].text == r"\in" and (members := sets.tuple_of(sides[0])):
        return members
    letters = [plain_letter(side) for side in sides]
    first, second = letters[:2]
    if any(letters[1:-1]):
        return letters[1:-1]
    if first is not None and (second is None or signs[0].text not in (r"\ne", *v.ORDERS)):
        return [first]
    if first is None or second is None or not _is_open(parser, first, body):
        shown = [node for side in sides for node in walk(side) if node.kind == "letter"]
        used = [node.unraised() for node in shown if not node.sub and _is_open(parser, node, body)]
        usual = [node for node in used if node.text in _USUALLY_BOUND]
        return [*usual, *used, first or second][:1]
    if first.text + second.text not in _CONSECUTIVE or not _is_open(parser, second, body):
        return [first]
    # Under i ≠ j both vary, unless the text has fixed j alone.
    both = parser.declared(second.text) is None or parser.declared(first.text) is not None
    other = f"{second.text} is {'fixed' if both else 'bound too'}"
    return [first, second] if both != parser.choose(second, other) else [first]


def _is_open(parser: "Parser", letter: Node, body: Nodes) -> bool:
    return letter.text not in parser.bound and mentions(body, (letter.text,))


def read(
    parser: "Parser", head: Head, body: Nodes, read_body: Callable[[], Term]
) -> tuple[list[Range], Term]:
    """The ranges, outermost first, and the body."""
    if not head.letters:
        raise head.binder.error("the variable that it binds is not clear")
    if len(head.letters) > MAX_VARIABLES:
        raise head.binder.error(f"it binds more than {MAX_VARIABLES} variables")
    for letter in head.letters:
        if looks_random(letter.text) or letter.text.startswith(_NOT_NUMBERS):
            raise letter.unsupported("bound variables that are not numbers")
    high = None if head.above is None else parser.end(head.above, head.binder)
    lows, below = _starts(parser, head)
    owner = _class_of(parser, head, body)
    with ExitStack() as scope:
        variables = [
            scope.enter_context(parser.binding(label(letter), kind, owner))
            for letter in head.letters
            for kind in [_kind(parser, head, letter, owner, body)]
        ]
        parts = _conditions(parser, below, head.binder)
        if owner is not None and not has(below, (r"\in",)):
            parts += [InRange(variable, ONE, owner.symbol) for variable in variables]
        term = read_body()
        ranges: list[Range] = []
        for variable in reversed(variables):
            term = parser.capture(variable, term, likely=False)
            own = [part for part in parts if variable in part.symbols or variable is variables[0]]
            parts = [part for part in parts if variable not in part.symbols]
            discrete = parser.bound[variable.name].kind != "real"
            found = range_of(variable, discrete, own, partial(_counts, parser))
            found = _with_written_ends(found, lows.get(variable.name), high)
            if found.low is not None and not found.low.symbols.isdisjoint(variables):
                found = replace(found, follows=True)
            ranges.append(_with_usual_ends(parser, found, term, ranges))
    return ranges[::-1], term


def _starts(parser: "Parser", head: Head) -> tuple[dict[str, Term], Nodes]:
    """The lower limits in `i = 1` or `i, j = 1`, and the rest of the head."""
    pieces = split(head.below, (",", ";", ":"))
    listed = any(piece and not has(piece, v.RELATIONS) for piece in pieces[-1:])
    if not has(head.below, ("=",)) or listed or has(head.below, (v.DOTS,)):
        return {}, head.below
    names = [label(letter) for letter in head.letters]
    lows: dict[str, Term] = {}
    waiting: list[str] = []
    rest: list[Nodes] = []
    for piece in pieces:
        name = label(piece[0]) if piece else ""
        if name in names and len(piece) == 1:
            waiting.append(name)
        elif name in names and name not in lows and piece[1].text == "=":
            lows |= dict.fromkeys([*waiting, name], parser.number(piece[2:], piece[1]))
            waiting = []
        else:
            rest.append(piece)
    return lows, joined(rest, head.binder)


def _conditions(parser: "Parser", nodes: Nodes, binder: Node) -> list[Term]:
    pieces = split(nodes, (":", v.MID, v.AND))
    if has(nodes, (r"\subseteq", r"\supseteq", r"\sim", "text")):
        raise binder.unsupported("ranges of this kind")
    for piece in pieces:
        if piece and not has(piece, v.RELATIONS) and not all(map(plain_letter, split(piece))):
            raise binder.unsupported("ranges of this kind")
    stated = [piece for piece in pieces if has(piece, v.RELATIONS)]
    guards = [logic.conditions(parser, piece, binder) for piece in stated]
    return [part for guard in guards for part in conjuncts(guard) if part != TRUE]


def _class_of(parser: "Parser", head: Head, body: Nodes) -> Declaration | None:
    """The class after ∈, or for a bare letter the class that the body's functions are over."""
    finite = head.discrete or head.binder.text in ("max", "min")
    if has(head.below, (r"\in",)):
        if sets.tuple_of(head.below[:1]):
            return None
        return sets.class_named_in(parser, head.below, finite)
    if head.above is not None or has(split(head.below, (":",))[0], ("=", *v.ORDERS)):
        return None
    names = [letter.text for letter in head.letters]
    nodes = list(walk(body))
    for node in nodes:
        entry = declaration(parser, node)
        owners = [owner for owner in entry.over if owner and owner.kind == "class"] if entry else []
        called = any(
            n.text == "(" and n.first == node.last + 1 and mentions(n.items, names)
            for n in nodes
            if owners
        )
        if owners and (called or mentions(node.sub or (), names)):
            parser.rely_on("missing limits are those with which the family was introduced")
            return owners[-1]
    if names != ["h"] or not mentions(parser.statement, (sets.HYPOTHESES,)):
        return None
    return sets.named_class(parser, [replace(head.letters[0], text=sets.HYPOTHESES)], finite)


def _kind(
    parser: "Parser", head: Head, letter: Node, owner: Declaration | None, body: Nodes
) -> Kind:
    """A bound letter is an integer by its use as the index of a family, or else by its name."""
    if owner is not None:
        return "element"
    if head.discrete or head.above is not None or has(head.below, ("=",)):
        return "integer"
    if any(node.text == r"\mathbb{R}" or _is_interval(node) for node in head.below):
        return "real"
    counting = letter.text in COUNT_LETTERS
    for node in walk(body):
        if node.kind == "letter" and node.sub is not None and mentions(node.sub, (letter.text,)):
            family = parser.lookup(family_key(node.text))
            if counting or letter.text in "tsr" or (family is not None and family.low is not None):
                return "integer"
    if not counting or letter.text.isupper() or has(head.below, (r"\in",)):
        return "real"
    # Nobody writes m > 0 for m = 1, 2, … under an extremum.
    whole = head.binder.text in v.QUANTIFIERS or not has(head.below, ("<", ">"))
    whole |= any(node.text in (r"\binom", "!") for node in walk(body))
    other = f"{letter.text} ranges over the {'reals' if whole else 'integers'}"
    return "integer" if whole != parser.choose(letter, other) else "real"


def _is_interval(node: Node) -> bool:
    return node.text in ("(", "[") and has(node.items, (",", ";"))


def _counts(parser: "Parser", symbol: Sym) -> bool:
    entry = parser.declaration_of(symbol)
    if entry is None or entry.inferred:
        return symbol.name in COUNT_LETTERS or symbol.name.startswith("|")
    return entry.kind != "real"


def _with_written_ends(found: Range, low: Term | None, high: Term | None) -> Range:
    conditions = found.conditions
    if low is not None and found.low is not None:
        conditions += (found.low <= found.variable,)
    if high is not None and found.high is not None and found.high != INFINITY:
        conditions += (found.variable <= found.high,)
    low, high = found.low if low is None else low, found.high if high is None else high
    return Range(found.variable, found.discrete, low, high, conditions)


def _with_usual_ends(parser: "Parser", found: Range, body: Term, inner: list[Range]) -> Range:
    """Missing limits come from a later variable, as in i < j ≤ n, or from a family in the body."""
    variable, low, high = found.variable, found.low, found.high
    if not found.discrete or found.values:
        return found
    families = _families(parser, variable, body)
    if low is not None and high is not None:
        if not any(symbol.serial < 0 for symbol in low.symbols | high.symbols):
            parser.inference.learn_range(families, low, high)
        return found
    for later in inner:
        above = later.low is not None and linear(later.low).get(variable) == 1
        if high is None and above and later.high is not None and variable not in later.high.symbols:
            high = later.high
    if low is not None and high is not None:
        return replace(found, high=high)
    usual = next(filter(None, map(parser.inference.range_of, families)), None)
    if usual is not None:
        parser.rely_on("missing limits are those with which the family was introduced")
        return replace(
            found, low=usual[0] if low is None else low, high=usual[1] if high is None else high
        )
    if low is None and high is not None:
        low = _lowest(parser, variable, body)
        return replace(found, low=low, high=high)
    return found


def _lowest(parser: "Parser", variable: Sym, body: Term) -> Term:
    """Binomial coefficients start at 0, and anything else at 1."""
    start = int(not any(isinstance(part, Binomial) for part in body.walk()))
    parser.rely_on(f"a missing lower limit is {start}")
    if start and any(OUTCOME in symbol.domain and symbol.subscripts for symbol in body.symbols):
        return ONE  # a sample starts at X₁
    parser.doubt(f"the lower limit of {variable.name} is not given")
    return Num(
        1 - start if parser.choose("lowest", f"a missing lower limit is {1 - start}") else start
    )


def _families(parser: "Parser", variable: Sym, body: Term) -> list[str]:
    """The keys of the families that this variable indexes, in the body or its definitions."""
    expanded = parser.table.expand(body)
    terms = body.walk() if expanded is body else (*body.walk(), *expanded.walk())
    return [
        family_key(term.head.name)
        for term in terms
        if isinstance(term, App) and term.head.subscripts == 1 and term.args[0] == variable
    ]
