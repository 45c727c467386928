"""Unicode mathematics as the LaTeX that it stands for."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from derive.reader.formulas.vocabulary import GREEK, SYNONYMS

_FONTS = {"DOUBLE-STRUCK": r"\mathbb", "SCRIPT": r"\mathcal", "BOLD": r"\mathbf"}
_ACCENTS = {"\u0302": r"\hat", "\u0304": r"\bar", "\u0305": r"\bar", "\u0303": r"\tilde"}


def spelled_out(texts: Sequence[str]) -> tuple[list[str], list[int]]:
    """The tokens in LaTeX, and for each the index of the one that it comes from."""
    spelled: list[str] = []
    origins: list[int] = []
    open_script = ""
    for index, text in enumerate(texts):
        origin = index
        pieces = (text,) if text.isascii() or len(text) > 1 else _latex(text)
        if text in _ACCENTS and spelled:
            pieces, origin = (_ACCENTS[text], spelled.pop()), origins.pop()
        # A run of raised or lowered characters is one script.
        mark = pieces[0] if len(pieces) > 1 and pieces[0] in "^_" else ""
        if mark and mark == open_script:
            del spelled[-1], origins[-1]
            pieces = (*pieces[1:], "}")
        elif mark:
            pieces = (mark, "{", *pieces[1:], "}")
        open_script = mark
        spelled += pieces
        origins += [origin] * len(pieces)
    return spelled, origins


@lru_cache(maxsize=1024)
def _latex(character: str) -> tuple[str, ...]:
    if character in SYNONYMS:
        return (SYNONYMS[character],)
    name = unicodedata.name(character, "")
    if name.startswith("GREEK") and " LETTER " in name:
        letter = name.split(" LETTER ")[1].replace("LAMDA", "LAMBDA")  # Unicode's spelling
        command = "\\" + (letter.title() if "CAPITAL" in name else letter.lower())
        return (command if command in GREEK else character,)
    tag, _, codes = unicodedata.decomposition(character).partition(" ")
    plain = unicodedata.normalize("NFKD", character)
    if tag == "<font>" and len(plain) == 1:
        font = [command for key, command in _FONTS.items() if key in name]
        return (*font[:1], *_latex(plain))
    if tag in ("<super>", "<sub>") and len(plain) == 1:
        return ("^" if tag == "<super>" else "_", *_latex(plain))
    if tag == "<fraction>":
        top, _, bottom = plain.partition("⁄")
        return (r"\frac", "{", *top, "}", "{", *bottom, "}")
    if codes and len(plain) == 2 and plain[1] in _ACCENTS:
        return (_ACCENTS[plain[1]], *_latex(plain[0]))
    return (" " if character.isspace() or unicodedata.category(character) == "Cf" else character,)
