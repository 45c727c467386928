"""Recognise the words and environment names that open a theorem, a proof or another block."""

import re
import tomllib
import unicodedata
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files

from derive.reader.items import Begin, BlockKind, Span

_MARKER = re.compile(
    r"(?:[\d.]+\s+)?(?P<word>[^\W\d_]+)\.?\s*(?P<number>(?:[A-Z]\.?)?\d+(?:[.-]\d+)*[a-z]?\b"
    r"|[A-Z]\b(?!'))?\s*(?P<rest>.*)",
    re.DOTALL,
)
_OF = re.compile(r"(?:of|sketch|idea|outline|to|for|d[aeiu]\w{0,3}|von|теоремы|леммы)\b", re.I)
_LABEL = re.compile(r"\\@?[a-zA-Z]*ref\*?[{(]([^{}()]*)[})]|\]\(#([^()]*)\)|@([\w:-]+)")
_PROOF_WORD = re.compile(r"\b(?:proof|solution)\b", re.I)
_NUMBER = re.compile(r"(?<![\w.])(?:[A-Z]\.?)?\d+(?:\.\d+)*")
_MARKUP = re.compile(
    r"(\$[^$]*\$)|\\(?:cite[a-z]*|label|index|footnote)(?:\[[^\]]*\])?\{[^{}]*\}"
    r"|\\[A-Za-z]+|\\[^ ]|\]\([^()]*\)|<[^<>]*>|[{}*`\[\]]"
)
_AFFIXES = re.compile(r"^(?:my|sub|small|named|restatable|[nto](?=.{3}))|(?:env|box|wp|t)$")


@lru_cache(maxsize=1024)
def _folded(word: str) -> str:
    letters = unicodedata.normalize("NFD", word.casefold())
    return "".join(letter for letter in letters if letter.isalpha())


@cache
def _words() -> Mapping[str, tuple[BlockKind, str]]:
    table = tomllib.loads(files(__package__).joinpath("markers.toml").read_text(encoding="utf-8"))
    return {
        _folded(word): (kind, name)  # type: ignore[misc]
        for kind, names in table.items()
        for name, others in names.items()
        for word in (name, *others.split())
    }


def plain_title(title: str) -> str:
    """Without markup, but with its formulas as written."""
    text = _MARKUP.sub(lambda match: match[1] or "", title.replace("~", " ").replace("\\ ", " "))
    return " ".join(text.split())


@lru_cache(maxsize=1024)
def classify(name: str, printed: str = "") -> tuple[BlockKind, str] | None:
    """The kind and English name of an environment, from what it prints or what it is called."""
    words, key = _words(), _folded(name)
    candidates = [*map(_folded, plain_title(printed).split()), key, _AFFIXES.sub("", key, count=1)]
    candidates += [word for word in words if len(word) > 4 and word in key and word.isascii()]
    return next((words[word] for word in candidates if word in words), None)


def block(span: Span, kind: BlockKind, name: str, title: str, number: str = "") -> Begin:
    references: list[str] = []
    if kind == "proof":
        references = ["".join(groups) for groups in _LABEL.findall(title)]
        if not references and (
            classify("", _PROOF_WORD.sub("", title)) or _OF.match(title.strip())
        ):
            references = _NUMBER.findall(title)
    title = plain_title(title).strip(" .:：。—–-")
    if title[:1] in ("(", "（") and title[-1:] in (")", "）"):
        title = title[1:-1]
    return Begin(span, kind, name, title, number, references=tuple(references))


def marker(span: Span, text: str) -> Begin | None:
    """The block that a phrase such as "Lemma 2 (Markov)." or "Proof of Lemma 2" opens."""
    match = _MARKER.match(unicodedata.normalize("NFC", text).replace("~", " ").strip(" *_"))
    if match is None or (found := _words().get(_folded(match["word"]))) is None:
        return None
    rest, number = match["rest"], match["number"] or ""
    punctuated = not rest or rest[0] in ".:：。(（[—–-\\"
    if punctuated or number or (found[0] == "proof" and _OF.match(rest)):
        return block(span, *found, rest, number)
    return None
