"""What a letter means: a declared name, an undeclared one, a call, a product or a constant."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from derive.reader.formulas import derivatives, opaque, probability
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.declarations import Declaration, Declarations, Kind, Name, family_key
from derive.reader.formulas.inference import INDEX_LETTERS, base_letter, looks_random
from derive.reader.formulas.nodes import (
    Node,
    Nodes,
    has,
    mentions,
    only,
    script,
    source,
    split,
    walk,
)
from derive.terms import (
    BOOL,
    OMEGA,
    ONE,
    PI,
    REAL,
    TRUE,
    ZERO,
    App,
    Eq,
    Exp,
    Gamma,
    Infinity,
    Ite,
    Max,
    Neg,
    NormalCdf,
    Not,
    Num,
    Sum,
    Sym,
    Term,
    arrow,
    lam,
    substitute,
)

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

SEPARATORS = (",", ";", v.MID, r"\|")
_FUNCTION_LETTERS = v.words(r"f g F \phi \psi \Psi \ell \Lambda")
_FACTOR_LETTERS = v.words(r"a b c d i j k m n s t x y \lambda \epsilon \delta \eta \alpha C N T")
_ORDER_SYMBOLS = v.words(r"O o \Theta \Omega")
_VECTOR_STYLES = (r"\mathbf", r"\vec")


@dataclass(slots=True)
class Spelling:
    """A letter taken apart. `indices` are its subscripts, unless they are a label in `text`."""

    text: str
    exponent: Nodes | None
    indices: list[Nodes]

    @property
    def key(self) -> str:
        return family_key(self.text) if self.indices else self.text


def marks(node: Node) -> tuple[str, Nodes | None]:
    """The primes and the star that are part of a name, and the exponent that is left."""
    text, exponent = "'" * node.primes, node.sup
    if exponent and exponent[0].text == "*":
        return text + "^*", exponent[1:] or None
    return text, exponent


def label(node: Node) -> str:
    """The name of a letter whose subscript is part of its name."""
    return node.text + ("" if node.sub is None else script("_", node.sub)) + marks(node)[0]


def spelling(parser: "Parser", node: Node) -> Spelling:
    if node.bare:
        return Spelling(node.text, None, [])
    suffix, exponent = marks(node)
    text = node.text + suffix
    if node.sub is None or not _is_indexed(parser, node, text, node.sub):
        return Spelling(label(node), exponent, [])
    return Spelling(text, exponent, _indices(parser, node.sub, parser.lookup(family_key(text))))


def _is_indexed(parser: "Parser", node: Node, text: str, sub: Nodes) -> bool:
    if label(node) in parser.bound:
        return False
    if mentions(sub, parser.bound):
        return not any(_is_random(parser, item) for item in sub)
    if parser.declared(label(node)) is not None or parser.table.plain:
        return False
    if any(item.kind in ("word", "text") or item.text == "*" for item in sub):
        return False
    family = parser.lookup(family_key(text))
    letters = [item for item in walk(sub) if item.kind == "letter"]
    if not letters:
        numeric = any(item.kind == "number" for item in sub)
        return numeric and (
            family is not None or parser.dotted or parser.inference.has("family", text)
        )
    if any(item.text.startswith(r"\mathrm") for item in letters):
        return False
    if all(_is_index(parser, item) for item in letters):
        return True
    if any(looks_random(item.text) for item in letters):
        return False
    if family is not None and not family.inferred:
        return True
    return (parser.dotted and len(letters) == 1) or parser.inference.has("family", text)


def _is_random(parser: "Parser", node: Node) -> bool:
    if node.kind != "letter":
        return False
    entry = parser.declared(node.text if node.sub is None else family_key(node.text))
    return looks_random(node.text) if entry is None else entry.random and entry.kind == "real"


def _is_index(parser: "Parser", letter: Node) -> bool:
    entry = parser.declared(label(letter))
    if entry is None:
        return letter.text in INDEX_LETTERS or letter.text in (r"\alpha", r"\delta", r"\epsilon")
    if entry.kind == "real":
        return entry.symbol.signature == REAL and not letter.text.isupper()
    return entry.kind in ("integer", "element")


def _indices(parser: "Parser", sub: Nodes, family: Declaration | None) -> list[Nodes]:
    count = None if family is None or family.inferred else family.symbol.subscripts
    if len(sub) == 1 and count == len(sub[0].text) > 1 and sub[0].text.isdigit():
        return [[replace(sub[0], text=digit)] for digit in sub[0].text]
    if len(sub) > 1 and count != 1 and all(item.kind in ("letter", "number") for item in sub):
        if count == len(sub) or sub[0].kind == "letter":
            return [[item] for item in sub]
    return split(sub)


def letter(parser: "Parser", node: Node) -> Term:
    if node.bare and (entry := parser.bound.get(node.text)) and not _opens(parser.peek()):
        return value(parser, entry, [], node)
    if node.primes and (term := derivatives.primed(parser, node)) is not None:
        return term
    if parser.declared(label(node)) is None and (term := _conventional(parser, node)) is not None:
        return term
    name = spelling(parser, node)
    if _is_obscure(parser, node, name):
        return _obscure(parser, node)
    entry = parser.declared(name.key)
    if entry is not None and entry.symbol.subscripts != len(name.indices):
        raise node.error(f"it was introduced with {entry.symbol.subscripts} subscripts")
    if entry is not None and entry.kind == "unsupported":
        raise node.error("vectors and matrices are not supported")
    if entry is None and node.text.startswith(_VECTOR_STYLES):
        raise node.error("vectors and matrices are not supported")
    indices = [parser.number(index, node) for index in name.indices]
    brackets = _call_brackets(parser, node, name, entry)
    arguments = [] if brackets is None else arguments_in(parser, brackets)
    if brackets is not None and arguments is None:
        return parser.scripted(opaque.term(parser, [node, brackets.stripped()]), brackets)
    term = applied(parser, node, name, indices, arguments or [])
    term = _signed_part(parser, term, name, node)
    return term if brackets is None else parser.scripted(term, brackets)


def applied(
    parser: "Parser", node: Node, name: Spelling, indices: list[Term], arguments: list[Term]
) -> Term:
    entry = parser.declared(name.key)
    if entry is not None and entry.kind in ("class", "set"):
        raise node.error("a set stands where a number or an event is needed")
    if entry is not None and arguments and not entry.arity:
        return _unexpected_call(parser, entry, indices, arguments, node)
    if entry is not None and entry.arity != len(arguments):
        raise node.error(f"it is a function of {entry.arity}, here of {len(arguments)} arguments")
    if entry is None or _may_be_random(parser, entry):
        entry = _infer(parser, name, [*indices, *arguments], entry)
    term = value(parser, entry, [*indices, *arguments], node)
    return _with_members(parser, term, name, indices) if entry.inferred and indices else term


def _signed_part(parser: "Parser", term: Term, name: Spelling, node: Node) -> Term:
    sign = only(name.exponent, "sign")
    if sign is not None and sign.text in ("+", "-") and term.sort == REAL:
        parser.rely_on("X⁺ is max(X, 0), and X⁻ is max(−X, 0)")
        return Max(term if sign.text == "+" else Neg(term), ZERO)
    return parser.power(term, name.exponent, node)


def _opens(node: Node | None) -> bool:
    return node is not None and node.kind == "group" and node.text in ("(", "[")


def value(parser: "Parser", entry: Declaration, parameters: list[Term], node: Node) -> Term:
    """The term of a name. An element of a class is a code only where a code is expected."""
    symbol = entry.symbol
    term: Term = symbol
    if symbol.signature != REAL:
        coded = [_code(entry, at, parameter, node) for at, parameter in enumerate(parameters)]
        term = App(symbol, (*coded, OMEGA) if entry.random else tuple(coded))
    if entry.value is not None and not entry.random:
        term = _with_randomness(parser, entry, term)
    return (
        term
        if (owner := entry.member_of) is None or owner.kind != "class"
        else owner.enumerator(term)
    )


def _code(entry: Declaration, position: int, parameter: Term, node: Node) -> Term:
    owner = entry.over[position] if position < len(entry.over) else None
    if owner is None or owner.kind != "class":
        return parameter
    if isinstance(parameter, App) and parameter.head == owner.enumerator:
        return parameter.args[0]
    if not parameter.symbols:
        raise node.error(f"it takes an element of {owner.key}, not a number")
    return parameter


def class_of(parser: "Parser", term: Term) -> Declaration | None:
    """The class of which this term is an element."""
    if not isinstance(term, App) or term.head.subscripts != 1:
        return None
    owner = parser.lookup(term.head.name) or parser.inference.found.get(term.head.name)
    return owner if owner and owner.kind == "class" and owner.enumerator == term.head else None


def _may_be_random(parser: "Parser", entry: Declaration) -> bool:
    """A text often gives the range of a variable without saying that it is random."""
    if entry.kind not in ("real", "integer") or entry.random or entry.value is not None:
        return False
    if entry.symbol.serial < 0 or entry.arity or parser.table.plain:
        return False
    _touch(parser, entry.key)
    return parser.inference.has("random", entry.key)


def _touch(parser: "Parser", key: str) -> None:
    if parser.touched is None:
        parser.inference.outside.add(key)
    else:
        parser.touched.append(key)
        parser.inference.inside.add(key)


def _with_randomness(parser: "Parser", entry: Declaration, term: Term) -> Term:
    """A definition may be older than the discovery that one of its symbols is random."""
    changes: dict[Sym, Term] = {}
    for symbol in entry.value.symbols if entry.value is not None else ():
        known = parser.table.get(family_key(symbol.name) if symbol.subscripts else symbol.name)
        if known is None or not known.inferred or known.kind != "real" or known.arity:
            continue
        _touch(parser, known.key)
        if symbol.subscripts < 2 and parser.inference.is_random(known.key):
            index = Sym("i")
            indices: list[Term] = [index] * symbol.subscripts
            name = Spelling(symbol.name, None, [()] * symbol.subscripts)
            random = _infer(parser, name, indices, None).symbol(*indices, OMEGA)
            changes[symbol] = lam(index, random) if indices else random
    return substitute(parser.table.expand(term), changes) if changes else term


def _infer(
    parser: "Parser", name: Spelling, parameters: list[Term], declared: Declaration | None
) -> Declaration:
    inference, key = parser.inference, name.key
    count, earlier = len(name.indices), parser.table.get(name.key)
    arity = len(parameters) - count
    if count:
        inference.learn("family", name.text)
    if arity:
        inference.learn("function", key)
    if parser.events:
        inference.learn("event", key)
    was_event = earlier is not None and earlier.kind == "event" and not arity
    kind: Kind = "event" if parser.events or (was_event and parser.touched is None) else "real"
    composed = arity and any(OMEGA in parameter.symbols for parameter in parameters)
    if not composed:
        _touch(parser, key)
    random = kind == "event" or (
        inference.is_random(key)
        and not (composed and kind == "real" and not inference.has("random", key))
    )
    shape = Name(name.text, (OMEGA,) * count)
    entry = Declarations().declare(shape, kind, random=random, arity=arity, inferred=True)
    if declared is not None:
        parser.doubt(f"{name.text} is taken to be random, which the text does not say")
        return replace(entry, low=declared.low, high=declared.high)
    for known in (inference.found.get(key), earlier):
        if known is not None and known.symbol == entry.symbol:
            return known
    entry = replace(entry, over=tuple(class_of(parser, parameter) for parameter in parameters))
    inference.found[key] = entry
    return entry


def _with_members(parser: "Parser", term: Term, name: Spelling, indices: list[Term]) -> Term:
    """x₁ and x₂, declared one by one, are also the first members of a family xₖ."""
    if len(indices) != 1 or term.sort != REAL:
        return term
    for number in range(9, -1, -1):
        member = parser.declared(f"{name.text}_{number}")
        if member is not None and member.kind != "event" and not member.arity:
            known = member.symbol(OMEGA) if member.random else member.symbol
            term = Ite(Eq(indices[0], Num(number)), known, term)
    return term


def _unexpected_call(
    parser: "Parser", entry: Declaration, indices: list[Term], arguments: list[Term], node: Node
) -> Term:
    """h(x) for an element of a class, or for a name that was introduced as a number."""
    itself = value(parser, entry, indices, node)
    if entry.kind != "element":
        parser.doubt(f"{entry.symbol.name} is a number, and is also used as a function")
    apply = Sym(opaque.APPLY, arrow(*[REAL] * (len(arguments) + 2)))
    return apply(parser.real(itself, node), *arguments)


def arguments_in(parser: "Parser", brackets: Node) -> list[Term] | None:
    """The arguments of a call, or None if they are not just a list of numbers."""
    if not brackets.items:
        return []
    if has(brackets.items, (v.DOTS, ":", *v.RELATIONS)) or has(brackets.items, (v.MID, r"\|")):
        return None
    pieces = split(brackets.items, SEPARATORS)
    if any(_is_not_a_number(parser, piece) for piece in pieces):
        return None
    return [parser.number(piece, brackets) for piece in pieces]


def _is_not_a_number(parser: "Parser", nodes: Nodes) -> bool:
    node = only(nodes, "letter")
    if node is None:
        return len(nodes) == 1 and nodes[0].text == r"\cdot"
    entry = parser.declared(label(node))
    if entry is None:
        return node.text.startswith((*_VECTOR_STYLES, r"\mathcal"))
    return bool(entry.arity) or entry.kind in ("class", "set", "event", "unsupported")


def _call_brackets(
    parser: "Parser", node: Node, name: Spelling, entry: Declaration | None
) -> Node | None:
    """Take the bracket after a name if it holds arguments, and not a factor."""
    brackets = parser.peek()
    if brackets is None or not _opens(brackets) or not brackets.items:
        return None
    if source(brackets.items) == r"\omega" and parser.declared(r"\omega") is None:
        if entry is None:
            parser.inference.learn("random", name.key)
        if entry is None or entry.random:
            parser.at += 1
            return replace(brackets, items=())
    if not _is_call(parser, node, name, entry, brackets):
        return None
    parser.at += 1
    return brackets


def has_decimal_comma(nodes: Nodes) -> bool:
    """Whether the one comma here is that of a number such as 0,05."""
    pieces = split(nodes, SEPARATORS)
    if len(pieces) != 2 or not all(pieces) or pieces[0][-1].text != "0":
        return False
    digits = pieces[1][0]
    return digits.kind == "number" and len(digits.text) > 1 and not digits.gap


def is_atomic(nodes: Nodes) -> bool:
    return len(nodes) == 1 and nodes[0].kind in ("letter", "number") and marks(nodes[0])[1] is None


def _is_call(
    parser: "Parser", node: Node, name: Spelling, entry: Declaration | None, brackets: Node
) -> bool:
    content = brackets.items
    if entry is not None and entry.arity:
        return True
    if parser.events or brackets.gap >= v.THIN:
        return parser.events and entry is None and is_atomic(content)
    if brackets.text == "(" and has(content, SEPARATORS) and not has_decimal_comma(content):
        return True
    if name.exponent is not None and (entry is not None or not is_atomic(content)):
        return False
    if entry is not None:
        named = is_atomic(content) and content[0].kind == "letter" and brackets.text == "("
        return entry.kind == "element" or (named and node.text not in _FACTOR_LETTERS)
    if parser.table.plain:
        return False
    earlier = parser.table.get(name.key)
    known = parser.inference.has("function", name.key) or bool(earlier and earlier.arity)
    if is_atomic(content) and (known or node.text not in _FACTOR_LETTERS):
        return True
    if node.text.startswith(r"\mathrm") or base_letter(node.text) in _FUNCTION_LETTERS:
        return True
    if brackets.text == "[" or any(item.text == node.text and item.bare for item in content):
        return False
    if node.text in _FACTOR_LETTERS and not known and not is_atomic(content):
        return False
    needed = has(content[1:], v.SIGNS) or brackets.sup is not None
    likely = known or (not needed and node.text not in _FACTOR_LETTERS)
    likely |= is_atomic(content) and content[0].kind == "letter" and not brackets.gap
    if needed and not known:
        return False
    other = f"{name.text} is a {'factor' if likely else 'function'}"
    return likely != parser.choose(("call", name.key), other)


def _is_obscure(parser: "Parser", node: Node, name: Spelling) -> bool:
    """X₍₁₎, X⁽ⁿ⁾, f⁻¹(y) and M_{Xᵢ}(t) name something that is not known."""
    entry = parser.declared(name.key)
    if node.sub is not None and (entry is None or name.indices):
        inner = [item for item in walk(node.sub) if item.kind == "letter"]
        if has(node.sub, (":", v.MID, v.DOTS, *v.RELATIONS)) or only(node.sub, "group"):
            return True
        if not name.indices and (mentions(inner, parser.bound) or any(i.sub for i in inner)):
            return True
    if name.exponent is None:
        return False
    following = parser.peek()
    called = following is not None and _opens(following)
    function = called and (
        bool(entry.arity) if entry else is_atomic(following.items if following else ())
    )
    if function and source(name.exponent) == "-1":
        return True
    order = only(name.exponent, "group")
    if order is None or order.text != "(" or not order.bare or node.text == "e":
        return False
    return function or len(order.items) == 1 or has(order.items, (",",))


def _obscure(parser: "Parser", node: Node) -> Term:
    brackets = parser.peek()
    called = brackets is not None and brackets.text == "(" and not has(brackets.items[1:], v.SIGNS)
    order = only(node.sup, "group") is not None or source(node.sup or ()) == "-1"
    head = (
        node
        if order or marks(node)[1] is None or node.sup != marks(node)[1]
        else replace(node, sup=None)
    )
    exponent = None if head is node else node.sup
    if brackets is None or not (called or (_opens(brackets) and node.text in _FUNCTION_LETTERS)):
        return parser.power(
            opaque.term(parser, [head], random=_is_random(parser, node) or None), exponent, node
        )
    parser.at += 1
    arguments = arguments_in(parser, brackets)
    if arguments is None:
        term = opaque.term(parser, [head, brackets.stripped()])
    else:
        term = opaque.term(parser, [head], arguments)
    return parser.scripted(parser.power(term, exponent, node), brackets)


def _conventional(parser: "Parser", node: Node) -> Term | None:
    """The usual meaning of a letter that the text has not declared."""
    text, following = node.text, parser.peek()
    if text == "e" and node.sub is None and not node.primes:
        return _exponential(parser, node)
    if text == r"\pi" and node.sub is None and marks(node)[0] == "":
        called = following is not None and _opens(following) and is_atomic(following.items)
        return None if called else parser.power(PI, node.sup, node)
    if text == r"\Omega" and parser.events and node.bare:
        return TRUE
    if text.startswith(r"\bar{"):
        return _barred(parser, node)
    if following is not None and following.text == "(" and not parser.events:
        if base_letter(text) in _ORDER_SYMBOLS:
            raise node.error("asymptotic notation is not supported")
        if text in (r"\Phi", r"\Gamma") and node.sub is None and source(node.sup or ()) != "-1":
            parser.at += 1
            operand = parser.number(following.items, following)
            if text == r"\Phi":
                parser.rely_on("Φ is the standard normal distribution function")
            term = (NormalCdf if text == r"\Phi" else Gamma)(operand)
            return parser.scripted(parser.scripted(term, node), following)
    if text == "d" and (term := derivatives.slashed(parser, node)) is not None:
        return term
    return probability.by_letter(parser, node)


def _exponential(parser: "Parser", node: Node) -> Term:
    if node.sup is None:
        return Exp(ONE)
    return Exp(real_exponent(parser, node.sup, node))


def real_exponent(parser: "Parser", nodes: Nodes, near: Node) -> Term:
    for node in nodes if len(nodes) > 1 else ():
        if node.text in ("i", r"\imath") and node.bare and parser.declared(node.text) is None:
            raise node.error("complex numbers are not supported")
    return parser.number(nodes, near)


def _barred(parser: "Parser", node: Node) -> Term | None:
    """The complement of an event, or the mean of a sample."""
    plain = replace(node, text=node.text[5:-1])
    if parser.declared(family_key(node.text)) is not None and node.sub is not None:
        return None
    known = parser.lookup(spelling(parser, plain).key)
    if parser.events or (known is not None and known.kind == "event"):
        return Not(parser.event([plain], node))
    sample = parser.declared(family_key(plain.text))
    if sample is None or not sample.random or sample.kind == "event" or sample.arity:
        return None
    if sample.low != ONE or sample.symbol.subscripts != 1 or marks(node)[0]:
        return None
    size = sample.high if node.sub is None else parser.number(node.sub, node)
    if size is None or isinstance(size, Infinity):
        return None
    parser.rely_on("a bar over the letter of a sample is its mean")
    parser.doubt(f"{node.text} is not defined, and is taken to be the sample mean")
    with parser.binding("i") as index:
        total = Sum(ONE, size, lam(index, sample.symbol(index, OMEGA)))
    return parser.power(ONE / size * total, node.sup, node)


def phrase(parser: "Parser", node: Node) -> Term:
    """Words as a term: one word is a name, and several are an opaque event or number."""
    word = node.note.strip()
    if word.isalpha() and not parser.events:
        return letter(parser, replace(node, kind="letter", text=rf"\mathrm{{{word}}}"))
    if word.startswith("("):
        raise node.error("a comment inside a term is not understood")
    sort = BOOL if parser.events else REAL
    return parser.scripted(opaque.term(parser, [node.stripped()], sort=sort, random=True), node)
