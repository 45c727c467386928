"""Whether a bracket after a name holds arguments or a factor: f(1 + r) against μ(1 + r)."""

from dataclasses import replace
from typing import TYPE_CHECKING

from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.declarations import Declaration
from derive.reader.formulas.inference import base_letter, looks_random
from derive.reader.formulas.nodes import Node, Nodes, has, only, source, split
from derive.reader.formulas.spelling import Spelling, is_atomic, is_variable, label
from derive.terms import Term

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

SEPARATORS = (",", ";", r"\|", v.MID)
VECTOR_STYLES = (r"\mathbf", r"\vec")
_FUNCTION_LETTERS = v.words(r"f g F \phi \psi \Psi \ell \Lambda")
_FACTOR_LETTERS = v.words(r"a b c d i j k m n s t x y \lambda \epsilon \delta \eta \alpha C N T")
_NOT_IN_ARGUMENTS = v.RELATIONS | v.SET_OPERATIONS - {v.AND, v.OR} | {v.DOTS, v.MID, ":"}
_NOT_IN_BRACES = _NOT_IN_ARGUMENTS | {","}


def opens(node: Node | None) -> bool:
    return node is not None and node.text in ("(", "[") and bool(node.items)


def names_function(node: Node) -> bool:
    return node.text.startswith(r"\mathrm") or base_letter(node.text) in _FUNCTION_LETTERS


def take_brackets(
    parser: "Parser", node: Node, name: Spelling, entry: Declaration | None
) -> Node | None:
    """Take the bracket after a name if it holds arguments. That of X(ω) comes back empty."""
    brackets = parser.peek()
    if brackets is not None and brackets.text == r"\{" and not has(brackets.items, _NOT_IN_BRACES):
        is_function = names_function(node) if entry is None else entry.arity == 1
        return parser.take() if is_function and brackets.items else None
    if brackets is None or not opens(brackets):
        return None
    of_outcome = entry is not None and not entry.arity and source(brackets.items) == parser.outcome
    if (entry is None and is_outcome(parser, brackets.items)) or of_outcome:
        parser.inference.learn("random", name.key)
        return replace(parser.take(), items=())
    return parser.take() if _is_call(parser, node, name, entry, brackets) else None


def is_outcome(parser: "Parser", nodes: Nodes) -> bool:
    letter = only(nodes, "letter")
    if letter is None or not letter.bare:
        return False
    return letter.text == parser.outcome and parser.declared(letter.text) is None


def _is_call(
    parser: "Parser", node: Node, name: Spelling, entry: Declaration | None, brackets: Node
) -> bool:
    content = brackets.items
    atomic = is_atomic(content)
    if entry is not None and entry.arity:
        return not (looks_random(node.text) and has(content[1:], v.SIGNS))
    if parser.events:
        return entry is None and atomic
    if brackets.gap >= v.THIN:
        return False
    if brackets.text == "(" and has(content, SEPARATORS) and not _is_one_decimal(content):
        return True
    if name.exponent is not None and (entry is not None or not atomic):
        return False
    if entry is not None:
        named = atomic and content[0].kind == "letter" and brackets.text == "("
        if entry.kind == "element" or (named and node.text not in _FACTOR_LETTERS):
            return True
        if not parser.inference.has("function", name.key):
            return False
    return not parser.table.plain and _is_guessed_call(parser, node, name, brackets)


def _is_guessed_call(parser: "Parser", node: Node, name: Spelling, brackets: Node) -> bool:
    """For an undeclared name. Brackets that a factor would not need are a sign of a call."""
    content = brackets.items
    earlier = parser.table.get(name.key)
    known = parser.inference.has("function", name.key) or bool(earlier and earlier.arity)
    factor = node.text in _FACTOR_LETTERS and not known
    shifted = len(content) == 3 and content[0].text in ("t", "n") and content[2].kind == "number"
    if shifted and node.sub is not None and (node.text.isupper() or node.text.startswith(r"\hat")):
        return True  # Tᵢ(t − 1)
    if names_function(node) or (is_atomic(content) and not factor):
        return True
    if brackets.text == "[" or any(item.text == node.text and item.bare for item in content):
        return False
    if is_atomic(content):
        likely = content[0].kind == "letter" and not brackets.gap
    elif factor or (not known and (has(content[1:], v.SIGNS) or brackets.sup is not None)):
        return False
    else:
        likely = True
    other = f"{name.text} is a {'factor' if likely else 'function'}"
    return likely != parser.choose(("call", name.key), other)


def _is_one_decimal(nodes: Nodes) -> bool:
    """Whether the one comma here is that of a number such as 0,05."""
    pieces = split(nodes, SEPARATORS)
    if len(pieces) != 2 or not all(pieces) or pieces[0][-1].text != "0":
        return False
    digits = pieces[1][0]
    return digits.kind == "number" and len(digits.text) > 1 and not digits.gap


def arguments(parser: "Parser", brackets: Node) -> list[Term] | None:
    """The arguments of a call, or None if they are not just a list of numbers."""
    if not brackets.items:
        return []
    pieces = split(brackets.items, SEPARATORS)
    if has(brackets.items, _NOT_IN_ARGUMENTS) or not all(_is_number(parser, p) for p in pieces):
        return None
    if _is_one_decimal(brackets.items) and parser.table.decimal_comma:
        pieces = [brackets.items]
    return [parser.number(piece, brackets) for piece in pieces]


def _is_number(parser: "Parser", nodes: Nodes) -> bool:
    if len(nodes) != 1:
        return True
    node = nodes[0]
    if source(node.sup or ()) in ("+", "-") and not is_variable(parser, node):
        return False  # F(a⁻) is a limit from one side
    if node.kind == "group":
        return not has(node.items, (*v.RELATIONS, ",", ":")) and node.text != r"\{"
    if node.kind != "letter":
        return source(nodes) not in (r"\cdot", r"\emptyset")
    entry = parser.declared(label(node))
    if entry is None:
        return not node.text.startswith((*VECTOR_STYLES, r"\mathcal", r"\mathbb", r"\Omega"))
    is_value = not entry.arity and entry.kind in ("real", "integer", "element")
    return is_value or (looks_random(node.text) and entry.kind != "unsupported")
