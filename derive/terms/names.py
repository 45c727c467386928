"""The LaTeX names of symbols: their Unicode spelling, and names that do not clash."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, count

from derive.terms.core import Term
from derive.terms.variables import App, Sym

GREEK = re.compile(
    r"(?:var)?(alpha|beta|gamma|delta|epsilon|zeta|eta|theta|iota|kappa|lambda|mu|nu|xi|pi|rho"
    r"|sigma|tau|upsilon|phi|chi|psi|omega)",
    re.IGNORECASE,
)
_SIGNS = {"ell": "ℓ", "star": "*", "ast": "*", "prime": "′", "infty": "∞", "dagger": "†"}
_ACCENTS = {
    "hat": "\u0302",
    "widehat": "\u0302",
    "tilde": "\u0303",
    "widetilde": "\u0303",
    "bar": "\u0304",
    "overline": "\u0304",
    "dot": "\u0307",
    "check": "\u030c",
    "underline": "\u0332",
    "vec": "\u20d7",
}
_SCRIPTS = {
    "_": dict(zip("0123456789+−=aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True)),
    "^": dict(zip("0123456789+−ijkmn*′", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁱʲᵏᵐⁿ*′", strict=True)),
}
_ALPHABETS = ("ijklr", "nmkN", "xyzuv", "tsuv", "hgf")
FONT = re.compile(r"\\(?:math[a-z]+|text[a-z]*|boldsymbol|bm|operatorname)(?![A-Za-z])\s*")


def script(mark: str, text: str) -> str:
    """A subscript (`mark` is _) or superscript (^), in small letters where Unicode has them."""
    letters, packed = _SCRIPTS[mark], text.replace(" ", "")
    if all(letter in letters for letter in packed):
        return "".join(letters[letter] for letter in packed)
    return f"{mark}{text}" if len(text) == 1 else f"{mark}({text})"


def unicode_name(latex: str) -> str:
    text = re.sub(r"\\([A-Za-z]+) *", _letter, FONT.sub("", latex))
    for _ in range(text.count("\\")):  # accents may be stacked
        text = re.sub(r"\\([A-Za-z]+) *\{*([^\\{}])", _accent, text)
    text = re.sub(
        r"([_^])(?:\{+([^{}]*)\}|([^{]))",
        lambda found: script(found[1], (found[2] or found[3] or "").replace("-", "−")),
        text,
    )
    return unicodedata.normalize("NFC", re.sub(r"[\\{}]", "", text).replace("'", "′"))


def _letter(command: re.Match[str]) -> str:
    if greek := GREEK.fullmatch(command[1]):
        case = "CAPITAL" if greek[1][0].isupper() else "SMALL"
        name = greek[1].upper().replace("LAMBDA", "LAMDA")  # Unicode's spelling
        return unicodedata.lookup(f"GREEK {case} LETTER {name}")
    return _SIGNS.get(command[1], command[0])


def _accent(command: re.Match[str]) -> str:
    return command[2] + _ACCENTS[command[1]] if command[1] in _ACCENTS else command[0]


def class_name(size: Term) -> str | None:
    """𝓗, if this is the symbol |𝓗|."""
    found = re.fullmatch(r"\|(.+)\|", size.name) if isinstance(size, Sym) else None
    return found[1] if found else None


def is_opaque(symbol: Sym) -> bool:
    """Whether it stands for notation with no known meaning. Its name is that notation in braces."""
    return symbol.name.startswith("{")


def is_enumerator(symbol: Sym) -> bool:
    """Whether it is [𝓗], which takes the code of an element of 𝓗 to the element as a number."""
    return symbol.name.startswith("[")


def in_order(symbols: Iterable[Sym]) -> list[Sym]:
    """Those that a user wrote come first, so that they keep their names."""
    return sorted(symbols, key=lambda symbol: (abs(symbol.serial), symbol.name, symbol.signature))


def primed(name: str, primes: int) -> str:
    return (f"{{{name}}}" if primes and "^" in name else name) + "'" * primes


def unused_name(name: str, taken: Collection[str]) -> str:
    """`name`, else a letter that is used for the same purpose, else `name` with primes."""
    letters = next((letters for letters in _ALPHABETS if name in tuple(letters)), "")
    candidates = chain([name], letters, (primed(name, primes) for primes in count(1)))
    return next(candidate for candidate in candidates if candidate not in taken)


def subscripts(term: Term) -> Iterator[Sym]:
    """The symbols that stand alone as the index of a family."""
    for node in term.walk():
        if isinstance(node, App):
            yield from (a for a in node.args[: node.head.subscripts] if isinstance(a, Sym))
