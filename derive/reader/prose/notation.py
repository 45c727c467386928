"""What can be told about a formula from its tokens alone, before it is parsed."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from derive.reader.tokens import Token
from derive.terms import Sym

if TYPE_CHECKING:
    from derive.reader.prose.sentences import Formula, Piece

_SIGNS = {"=", "<", ">", "≤", "≥", "≠", "∈", "∼", "≈", "→"} | {
    "\\" + name
    for name in [
        "le",
        "leq",
        "leqslant",
        "ge",
        "geq",
        "geqslant",
        "lt",
        "gt",
        "ne",
        "neq",
        "in",
        "sim",
        "approx",
        "to",
        "rightarrow",
        "subset",
        "subseteq",
        "coloneqq",
        "triangleq",
        "equiv",
        "longrightarrow",
    ]
}
_DEPTHS = (
    dict.fromkeys(_SIGNS, 0)
    | dict.fromkeys(("{", "(", "[", "\\{"), 1)
    | dict.fromkeys(("}", ")", "]", "\\}"), -1)
)
_GREEK = [
    "alpha",
    "beta",
    "gamma",
    "delta",
    "epsilon",
    "zeta",
    "eta",
    "theta",
    "iota",
    "kappa",
    "lambda",
    "mu",
    "nu",
    "xi",
    "rho",
    "sigma",
    "tau",
    "upsilon",
    "phi",
    "chi",
    "psi",
    "ell",
]
_GREEK_LETTERS = dict(zip("αβγδεζηθικλμνξρστυφχψℓ", _GREEK, strict=True))
_LETTER = re.compile(r"\\[A-Za-z]+|[^\W\d_]")
_HEAVY = re.compile(r"\\(sum|prod|int|mathbb\{[EP]|Pr|operatorname|lim|exp)|[EP](\\left)?[(\[]")
_OPERATOR = re.compile(r"(\\(math\w+|operatorname|text)\{|\\)?(E|Pr?|Var|V|D)\b")
_BARE_OPERATOR = re.compile(r"[ED](?:[A-Za-z](?![A-Za-z])|\\xi|\\eta)")
_NAME = re.compile(r"(?!\d|.*\\(?:d?frac|sqrt|log|ln))[\w{}^*',\\]+(\([^()]*\))?:?")
_DEPENDENCE = re.compile(r"(\\?[A-Za-z]+):?=\1(\([A-Za-z\\,]+\))(?:$|[<>]|\\[gl]e|\\in)")
_SHORT = 24  # tokens


def sides(tokens: Sequence[Token]) -> tuple[list[list[Token]], list[Token]]:
    """The parts between the outermost relation signs, and those signs."""
    parts, signs = [], []
    depth = start = 0
    for at, token in enumerate(tokens):
        if (change := _DEPTHS.get(token.text)) is None:
            continue
        depth += change
        if not change and depth <= 0:
            parts.append(list(tokens[start:at]))
            signs.append(token)
            start = at + 1
    return [*parts, list(tokens[start:])], signs


def spelled(tokens: Iterable[Token]) -> str:
    return "".join([text for text, _ in tokens if text != " "])


def is_equation(piece: "Piece | None") -> bool:
    """Whether it begins as a definition does: a name, then `=`."""
    if piece is None or isinstance(piece, tuple):
        return False
    parts, signs = sides(piece.tokens)
    if not signs or signs[0].text not in ("=", "\\coloneqq", "\\triangleq", "\\equiv"):
        return False
    return is_name(parts[0])


def is_name(tokens: Sequence[Token]) -> bool:
    name = spelled(tokens)
    return _NAME.fullmatch(name) is not None and not (
        _HEAVY.match(name) or _BARE_OPERATOR.match(name)
    )


def signature(tokens: Sequence[Token]) -> list[list[Token]]:
    """A and B of `f: A → B`."""
    parts, signs = sides(tokens)
    is_arrow = len(signs) == 1 and signs[0].text in ("\\to", "\\rightarrow", "\\longrightarrow")
    colons = [k for k, token in enumerate(parts[0]) if token.text in (":", "\\colon")]
    return [parts[0][colons[0] + 1 :], parts[1]] if is_arrow and colons else []


def dependence(tokens: Sequence[Token]) -> dict[str, frozenset[str]]:
    """`p = p(n)` says only that p depends on n."""
    found = _DEPENDENCE.match(spelled(tokens)) if len(tokens) < _SHORT else None
    if found is None:
        return {}
    return {letter_of(found[1]): frozenset(map(letter_of, _LETTER.findall(found[2])))}


def is_approach(formula: "Formula") -> bool:
    """Whether it is like `n → ∞` or `x → 0`."""
    if not any(mark in formula.text for mark in ("\\to", "→", "arrow")):
        return False
    parts, signs = sides(formula.tokens)
    is_arrow = len(signs) == 1 and (signs[0].text in ("\\to", "→") or "arrow" in signs[0].text)
    return is_arrow and sum(token.text != " " for token in parts[0]) == 1


def is_heavy(formula: "Formula") -> bool:
    """Whether it has a probability, an expectation, a sum or the like."""
    return _HEAVY.search(formula.text) is not None


def is_moment(formula: "Formula") -> bool:
    """Whether it gives a mean, a variance or a probability a plain value, as `E[X] = μ` does."""
    parts, signs = sides(formula.tokens)
    if [sign.text for sign in signs] != ["="]:
        return False
    left, right = map(spelled, parts)
    return _OPERATOR.match(left) is not None and not _HEAVY.search(right) and len(parts[1]) < _SHORT


def is_short_condition(piece: "Piece") -> bool:
    """Whether it looks like `t > 0`, `0 < p < 1` or `i = 1, …, n`."""
    if isinstance(piece, tuple) or not piece.is_relation:
        return False
    if len([text for text, _ in piece.tokens if text != " "]) > _SHORT or is_heavy(piece):
        return False
    parts, _ = sides(piece.tokens)
    names = [spelled(part) for part in parts if letters(part)]
    return any(_NAME.fullmatch(name) and not set("^(") & set(name) for name in names)


def letters(tokens: Iterable[Token]) -> set[str]:
    """The letters that a formula uses, without their accents, fonts and subscripts."""
    return set(map(_letter, {text for text, _ in tokens})) - {""}


@lru_cache(maxsize=4096)
def letter_of(symbol: Sym | str) -> str:
    name = symbol if isinstance(symbol, str) else symbol.name
    return next(filter(None, map(_letter, _LETTER.findall(name))), name)


@lru_cache(maxsize=4096)
def _letter(text: str) -> str:
    if len(text) == 1:
        return _GREEK_LETTERS.get(text, text) if text.isalpha() else ""
    name = text[1:].removeprefix("var")
    return name if name.lower() in _GREEK else ""


def joined(*parts: Sequence[Token] | str) -> list[Token]:
    """One formula from several, with single tokens between them."""
    tokens: list[Token] = []
    for part in parts:
        offset = tokens[-1].offset if tokens else 0
        tokens += [Token(part, offset)] if isinstance(part, str) else part
    return tokens


def focus(tokens: Sequence[Token]) -> set[str]:
    """The letters that a condition is about: i in `1 ≤ i ≤ n`, and t in `t < b`."""
    parts, _ = sides(tokens)
    named = [letters(part) for part in (parts[1:-1] if len(parts) > 2 else parts)]
    return set().union(*named) if len(parts) > 2 else next(filter(None, named), set())


def heads(tokens: Sequence[Token]) -> set[str]:
    """The letters of a list of names, without their indices."""
    kept = []
    depth, skip = 0, False
    for token in tokens:
        if not (depth or skip):
            kept.append(token)
        depth += token.text == "{" and (skip or depth > 0)
        depth -= token.text == "}" and depth > 0
        skip = token.text in ("_", "^") and not depth
    return letters(kept)
