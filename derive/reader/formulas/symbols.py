"""The term of a letter, whether the text declares it or not."""

from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from derive.reader.formulas import calls, conventional, derivatives, opaque
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.declarations import Declaration, Kind, Name, family_key, introduce
from derive.reader.formulas.inference import base_letter, looks_random
from derive.reader.formulas.nodes import Node, has, mentions, only, source, walk
from derive.reader.formulas.spelling import (
    Spelling,
    exponent_of,
    is_atomic,
    is_variable,
    label,
    spelling,
    varies,
)
from derive.terms import (
    BOOL,
    OMEGA,
    OUTCOME,
    REAL,
    App,
    Eq,
    Ite,
    Num,
    Sort,
    Sym,
    Term,
    arrow,
    lam,
    substitute,
)
from derive.terms.names import is_enumerator, is_opaque

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

_APPLY = r"\operatorname{apply}"  # apply(h, x) is h(x), where h is itself a value
_NAMESAKE = 1_000_000  # added to a serial, for another symbol with the same name
_OF_VECTORS = v.words(r"\| \top \langle \preceq \succeq tr det")
_NOT_AN_INDEX = v.RELATIONS | {":", v.MID, v.DOTS}


def letter(parser: "Parser", node: Node) -> Term:
    following = parser.peek()
    alone = following is None or (following.kind != "group" and following.text != r"\circ")
    if node.sup and parser.is_claim and _is_squared_vector(parser, node):
        return opaque.term(parser, [node])
    if alone and node.bare and not (node.text in conventional.LETTERS or "{" in node.text):
        return applied(parser, node, Spelling(node.text, None, []), [], [])
    if node.primes and (term := derivatives.primed(parser, node)) is not None:
        return term
    if (
        conventional.may_apply(parser, node)
        and (term := conventional.meaning(parser, node)) is not None
    ):
        return term
    name = spelling(parser, node)
    entry = parser.declared(name.key)
    if not node.bare and (term := _obscure(parser, node, name, entry)) is not None:
        return term
    if entry is None and node.text.startswith(calls.VECTOR_STYLES):
        _require_scalar(parser, node)
    indices = [parser.number(index, node) for index in name.indices]
    if parser.accept(r"\circ"):
        return _composed(parser, node, name, indices)
    brackets = calls.take_brackets(parser, node, name, entry)
    if brackets is None:
        return parser.power(applied(parser, node, name, indices, []), name.exponent, node)
    arguments = calls.arguments(parser, brackets)
    if arguments is None:
        return parser.scripted(opaque.term(parser, [node, brackets.stripped()]), brackets)
    term = applied(parser, node, name, indices, arguments)
    return parser.scripted(parser.power(term, name.exponent, node), brackets)


def _is_squared_vector(parser: "Parser", node: Node) -> bool:
    """No vector has a square, so its letter may well have come to mean a number."""
    entry = parser.declared(label(node))
    if entry is None or entry.kind != "unsupported" or source(node.sup or ()) != "2":
        return False
    if node.text == r"\sigma":  # a variance
        return False
    return not parser.choose(("scalar", entry.key), f"{entry.key} is a real number here")


def _require_scalar(parser: "Parser", node: Node) -> None:
    """Some authors set every random variable in bold. Only a number is compared."""
    parts = list(walk(parser.statement))
    compared = any(has(part.items, v.ORDERS) and has(part.items, (node.text,)) for part in parts)
    usual = node.text.startswith(r"\mathbf") and parser.touched is not None
    if not (usual and compared) or has(parts, _OF_VECTORS):
        raise node.unsupported("vectors and matrices")
    parser.doubt(f"{node.text} is taken to be a number")


def _composed(parser: "Parser", node: Node, name: Spelling, indices: list[Term]) -> Term:
    """f ∘ X is f(X)."""
    inner = parser.real(parser.factor(), node)
    if OMEGA not in inner.symbols or name.exponent is not None:
        raise node.unsupported("compositions of functions")
    return applied(parser, node, name, indices, [inner])


def applied(
    parser: "Parser", node: Node, name: Spelling, indices: list[Term], arguments: list[Term]
) -> Term:
    """The name at these indices and arguments."""
    parameters = [*indices, *arguments]
    entry = parser.declared(name.key)
    if entry is None:
        term = _value(parser, _infer(parser, name, parameters), parameters, node)
        return _with_members(parser, term, name, indices) if indices else term
    if (entry.kind == "element" or entry.symbol.serial < 0) and arguments and not entry.arity:
        itself = parser.real(_value(parser, entry, indices, node), node)
        return Sym(_APPLY, arrow(*[REAL] * (len(arguments) + 2)))(itself, *arguments)
    if not _fits(parser, node, entry, len(indices), len(arguments)):
        parser.doubt(f"{name.text} is used in another way than it was introduced")
        entry = _infer(parser, name, parameters, namesake=entry)
    elif _turns_out_random(parser, entry):
        parser.doubt(f"{name.text} is taken to be random, which the text does not say")
        entry = _infer(parser, name, parameters, namesake=entry)
    return _value(parser, entry, parameters, node)


def _fits(parser: "Parser", node: Node, entry: Declaration, indices: int, arguments: int) -> bool:
    """Letters are reused freely: one that cannot be what it was declared is another symbol."""
    if entry.kind == "complex":
        raise node.unsupported("complex numbers")
    if entry.kind == "unsupported":
        # No vector has a square.
        if source(node.sup or ()) == "2" and base_letter(node.text).lstrip("\\")[:1].islower():
            parser.inference.learn("scalar", entry.key)
        if not parser.inference.has("scalar", entry.key):
            raise node.unsupported("vectors, matrices and infinite values")
        return False
    if entry.arity and not arguments and not (looks_random(node.text) or node.text in "mnN"):
        raise node.unsupported("functions without their arguments")
    is_value = entry.kind not in ("class", "set") or parser.events
    if not is_value and not looks_random(node.text):
        raise node.unsupported("sets in the place of numbers")
    return entry.kind not in ("class", "set") and (indices, arguments) == (
        entry.symbol.subscripts,
        entry.arity,
    )


def _value(parser: "Parser", entry: Declaration, parameters: list[Term], node: Node) -> Term:
    """An element of a class is a number here, and is a code only where a code is expected."""
    term: Term = entry.symbol
    if entry.symbol.signature != REAL:
        coded = [_code(entry, at, parameter, node) for at, parameter in enumerate(parameters)]
        term = App(entry.symbol, (*coded, OMEGA) if entry.random else tuple(coded))
    if entry.value is not None and not entry.random:
        term = _with_randomness(parser, entry.value, term)
    owner = entry.member_of
    return owner.enumerator(term) if owner is not None and owner.kind == "class" else term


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
    if not isinstance(term, App) or not is_enumerator(term.head):
        return None
    key = term.head.name[1:-1]
    owner = parser.inference.found.get(key) or parser.lookup(key)
    return owner if owner and owner.kind == "class" and owner.enumerator == term.head else None


def _turns_out_random(parser: "Parser", entry: Declaration) -> bool:
    """A text often gives the range of a variable without saying that it is random."""
    if entry.kind not in ("real", "integer") or entry.value is not None or entry.symbol.serial < 0:
        return False
    if entry.random or entry.arity or parser.table.plain:
        return False
    parser.touch(entry.key)
    return parser.inference.has("random", entry.key)


def _with_randomness(parser: "Parser", definition: Term, term: Term) -> Term:
    """A definition may be older than the discovery that one of its symbols is random."""
    changes: dict[Sym, Term] = {}
    index = Sym("i")
    for symbol in sorted(definition.symbols, key=lambda symbol: symbol.name):
        count = symbol.subscripts
        known = parser.table.get(family_key(symbol.name) if count else symbol.name)
        if known is None or not known.inferred or symbol.signature != arrow(*[REAL] * (count + 1)):
            continue
        parser.touch(known.key)
        if count < 2 and known.kind == "real" and parser.inference.is_random(known.key):
            indices: list[Term] = [index] * count
            entry = _infer(parser, Spelling(symbol.name, None, [()] * count), indices)
            random = entry.symbol(*indices, OMEGA)
            changes[symbol] = lam(index, random) if count else random
    return substitute(parser.table.expand(term), changes) if changes else term


def _infer(
    parser: "Parser", name: Spelling, parameters: list[Term], namesake: Declaration | None = None
) -> Declaration:
    """An undeclared name. With a declared `namesake` it is a symbol of this statement alone."""
    inference, key = parser.inference, name.key
    count = len(name.indices)
    arity = len(parameters) - count
    earlier = parser.table.get(key)
    if name.key == "i" and has(parser.statement, ("sin", "cos")):
        parser.doubt("i may be the imaginary unit")
    if name.text.startswith(r"\mathrm"):
        parser.doubt(f"it is not said what {name.text} is")
    if count:
        inference.learn("family", name.text)
    if arity:
        inference.learn("function", key)
    was_event = earlier is not None and earlier.kind == "event" and parser.touched is None
    kind: Kind = "event" if parser.events or (was_event and not arity) else "real"
    if arity and any(OMEGA in parameter.symbols for parameter in parameters):
        random = False  # F(X) is random through X
        if parser.touched is None:
            parser.doubt(f"{name.text} may depend on the law of its argument")
    else:
        parser.touch(key)
        random = inference.is_random(key) or (namesake is not None and namesake.random)
    shape = kind, random or kind == "event", arity, count
    for known in (inference.found.get(key), earlier) if namesake is None else ():
        if known and shape == (known.kind, known.random, known.arity, known.symbol.subscripts):
            return known
    serial = 0 if namesake is None else max(namesake.symbol.serial, 0) + _NAMESAKE
    entry = _undeclared(name.text, *shape, serial)
    if any(over := tuple(class_of(parser, value) for value in parameters)):
        entry = replace(entry, over=over)
    if namesake is None:
        inference.found[key] = entry
    return entry


@lru_cache(maxsize=4096)
def _undeclared(
    text: str, kind: Kind, random: bool, arity: int, indices: int, serial: int
) -> Declaration:
    return introduce(Name(text, (Sym("i"),) * indices), kind, random, arity, serial, inferred=True)


def as_sort(parser: "Parser", term: Term, sort: Sort) -> Term | None:
    """A lone name that was introduced as an event and is used as a number, or the other way."""
    head = term.head if isinstance(term, App) else term
    if not isinstance(head, Sym) or head.serial < 0 or is_opaque(head) or is_enumerator(head):
        return None
    entry = parser.table.of(head)
    if entry is None or entry.arity or (sort == BOOL and not base_letter(head.name).isupper()):
        return None
    parser.doubt(f"{head.name} is used in another way than it was introduced")
    indices = term.args[: head.subscripts]
    signature = arrow(*[REAL] * len(indices), OUTCOME, sort)
    return Sym(head.name, signature, head.serial + _NAMESAKE, len(indices))(*indices, OMEGA)


def _with_members(parser: "Parser", term: Term, name: Spelling, indices: list[Term]) -> Term:
    """x₁ and x₂, declared one by one, are also the first members of a family xₖ."""
    if len(indices) != 1 or term.sort != REAL or isinstance(indices[0], Num):
        return term
    members = [parser.declared(key) for key in _member_keys(name.text)]
    if not any(members):
        return term
    lone = sum(member is not None for member in members) == 1
    for number, member in reversed(list(enumerate(members))):
        if member and (parser.dotted or (lone and not _is_named(parser, member))):
            parser.doubt(f"{member.key} is introduced apart from the other {name.text}ᵢ")
        elif member is not None and member.kind in ("real", "integer") and not member.arity:
            known = member.symbol(OMEGA) if member.random else member.symbol
            term = Ite(Eq(indices[0], Num(number)), known, term)
    return term


@lru_cache(maxsize=1024)
def _member_keys(text: str) -> tuple[str, ...]:
    return tuple(f"{text}_{number}" for number in range(10))


def _is_named(parser: "Parser", entry: Declaration) -> bool:
    return entry.value is not None or entry.key in map(label, walk(parser.statement))


def _obscure(
    parser: "Parser", node: Node, name: Spelling, entry: Declaration | None
) -> Term | None:
    """X₍₁₎, X⁽ⁿ⁾, f⁻¹(y), φ_{X − μ}(t) and wᵀx name something that is not known."""
    if name.exponent is not None and source(name.exponent) in v.TRANSPOSES:
        return opaque.inner_product(parser, node)
    brackets = parser.peek()
    called = brackets is not None and calls.opens(brackets) and _is_function(node, entry, brackets)
    if called and (term := derivatives.of_order(parser, node)) is not None:
        return term
    if name.exponent is not None and _is_mark(parser, node, name, entry, called):
        head = node
    elif (entry is None or name.indices or varies(parser, node)) and _has_obscure_subscript(
        parser, node, name
    ):
        head = node if exponent_of(node) is None or node.sup != name.exponent else node.unraised()
    else:
        return None
    exponent = None if head is node else name.exponent
    if brackets is None or not called:
        is_event = parser.events or (entry is not None and entry.kind == "event")
        random = is_event or is_variable(parser, node) or None
        term = opaque.term(parser, [head], sort=BOOL if is_event else REAL, random=random)
        return parser.power(term, exponent, node)
    arguments = calls.arguments(parser, parser.take())
    nodes = [head, brackets.stripped()] if arguments is None else [head]
    term = opaque.term(parser, nodes, arguments or ())
    return parser.scripted(parser.power(term, exponent, node), brackets)


def _is_function(node: Node, entry: Declaration | None, brackets: Node) -> bool:
    if entry is not None:
        return bool(entry.arity) or has(brackets.items, calls.SEPARATORS)
    unneeded = (
        brackets.text == "(" and not has(brackets.items[1:], v.SIGNS) and brackets.sup is None
    )
    inverted = source(node.sup or ()) == "-1"
    if inverted and node.text == r"\Phi":
        return True
    labelled = node.sub is not None or (inverted and node.text.isupper())
    return calls.names_function(node) or is_atomic(brackets.items) or (labelled and unneeded)


def _is_mark(
    parser: "Parser", node: Node, name: Spelling, entry: Declaration | None, called: bool
) -> bool:
    """Whether a superscript is an order, an inverse or a label, and not a power."""
    exponent = name.exponent or ()
    first = exponent[0]
    if called and (source(exponent) == "-1" or (entry is None and first.kind != "number")):
        return base_letter(node.text) not in "abcpqxyz" or first.text == "("
    of_events = parser.events or (entry is not None and entry.kind == "event")
    if len(exponent) > 1 or (of_events and first.kind != "group"):
        return False
    if first.kind == "group":
        brief = len(first.items) == 1 or has(first.items, (",",))
        return first.text == "(" and first.bare and (called or brief or _is_marked(parser, node))
    return first.kind in ("text", "word") or first.text.startswith(r"\mathrm")


def _is_marked(parser: "Parser", letter: Node) -> bool:
    """x⁽ᵗ⁺¹⁾ is no power in a statement that has x⁽ᵗ⁾."""
    marks = (only(node.sup, "group") for node in walk(parser.statement) if node.text == letter.text)
    return any(mark and mark.text == "(" and len(mark.items) == 1 for mark in marks)


def _has_obscure_subscript(parser: "Parser", node: Node, name: Spelling) -> bool:
    """A subscript that is neither an index nor a label free of variables."""
    if node.sub is None:
        return False
    if has(node.sub, _NOT_AN_INDEX) or only(node.sub, "group") is not None:
        return True
    indexed = any(item.sub and item.kind == "letter" for item in walk(node.sub))
    return not name.indices and (indexed or mentions(node.sub, parser.bound))


def phrase(parser: "Parser", node: Node) -> Term:
    """Words as a term: one word is a name, and several are an opaque event or number."""
    word = node.note.strip()
    if word.isalpha() and not parser.events:
        return letter(parser, replace(node, kind="letter", text=rf"\mathrm{{{word}}}"))
    if word == v.REFERENCE:
        raise node.error("a reference is not a term")
    sort = BOOL if parser.events else REAL
    return parser.scripted(opaque.term(parser, [node.stripped()], sort=sort, random=True), node)
