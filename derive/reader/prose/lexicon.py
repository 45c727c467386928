"""Words and what they mean to the grammar. `languages/` has one file a language."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

_HAN = "\u3400-\u9fff"
_LETTER = rf"[^\W\d_{_HAN}]"
_WORDS = re.compile(
    rf"{_LETTER}(?:\.{_LETTER})+(?:'?s)?(?!{_LETTER})\.?"  # an abbreviation
    rf"|(?:cf|eq|eqn|resp|thm|vs|fig|sec|Eq|Thm|Fig|Sec|Prop|Def)\.|{_LETTER}+|[{_HAN}]"
    r"|(?:(?<!\S)[-−])?\d+(?:[.,/]\d+)?(?:\s?%)?|[.!?。．,，、;；:：()（）—–]|--+|(?<=\s)-(?=\s)"
)
_PUNCTUATION = {
    **dict.fromkeys(".!?。．", "stop"),
    **dict.fromkeys(",，、", "comma"),
    **dict.fromkeys(";；", "semicolon"),
    **dict.fromkeys(":：", "colon"),
    **dict.fromkeys([*"—–-", "--", "---"], "dash"),
    **dict.fromkeys("(（", "open"),
    **dict.fromkeys(")）", "close"),
}
_LATIN = ("english", "italian", "german", "french", "spanish")
_SCRIPTS = {"chinese": re.compile(f"[{_HAN}]"), "russian": re.compile("[а-я]")}
_SAMPLE_WORDS = 2000
UNKNOWN = "unknown"


class Word(NamedTuple):
    """A word or a set phrase. `tag` is its key in the language files."""

    tag: str
    text: str = ""
    is_singular: bool = False  # an indefinite article


def _word(tag: str, text: str) -> Word:
    return Word("article", text, True) if tag == "indefinite" else Word(tag, text)


@dataclass
class _Node:
    """The phrases that begin with the same words."""

    tags: tuple[str, ...] = ()
    words: dict[str, "_Node"] = field(default_factory=dict)
    stems: dict[str, "_Node"] = field(default_factory=dict)

    def after(self, word: str) -> list["_Node"]:
        found = [self.words[word]] if word in self.words else []
        if self.stems:
            ends = range(len(word), max(len(word) - 6, 1), -1)
            found += [self.stems[word[:end]] for end in ends if word[:end] in self.stems]
        return found


class _Prefix(NamedTuple):
    """What some words mean as they stand, and the phrases that they may go on to be."""

    meaning: tuple[Word, ...]
    nodes: tuple[_Node, ...]


@lru_cache(maxsize=20_000)
def _plain(word: str) -> str:
    return unicodedata.normalize("NFC", word).casefold().rstrip(".").replace("ё", "е")


@cache
def _phrases(language: str) -> _Node:
    source = files(__package__).joinpath("languages", f"{language}.toml")
    root = _Node()
    for tags, phrases in tomllib.loads(source.read_text(encoding="utf-8")).items():
        for phrase in phrases.split(","):
            node = root
            for part in phrase.split():
                *first, last = map(_plain, _WORDS.findall(part))
                for word in first:
                    node = node.words.setdefault(word, _Node())
                branches = node.stems if part.endswith("*") else node.words
                node = branches.setdefault(last, _Node())
            node.tags = tuple(tags.split())
    return root


class Lexicon:
    """The vocabulary of some languages. Where they disagree, the first is taken."""

    def __init__(self, languages: tuple[str, ...] = ("english",)) -> None:
        self.languages = languages
        self._prefixes: dict[str, _Prefix] = {}  # each is looked up once

    def words(self, text: str) -> list[Word]:
        return self.tagged(_WORDS.findall(text))

    def tagged(self, written: list[str]) -> list[Word]:
        """The longest phrase is taken at each place."""
        known, count = self._prefixes, len(written)
        found: list[Word] = []
        end = 0
        while end < count:
            phrase = written[end]
            meaning, nodes = known.get(phrase) or self._first(phrase)
            end = ahead = end + 1
            while nodes and ahead < count:
                phrase = f"{phrase} {written[ahead]}"
                longer, nodes = known.get(phrase) or self._next(phrase, nodes, written[ahead])
                ahead += 1
                if longer:
                    meaning, end = longer, ahead
            found += meaning
        return found

    def _first(self, word: str) -> _Prefix:
        roots = () if word in _PUNCTUATION else tuple(map(_phrases, self.languages))
        meaning, nodes = self._next(word, roots, word)
        tag = _PUNCTUATION.get(word, "number" if word[-1].isdigit() or word[-1] == "%" else UNKNOWN)
        self._prefixes[word] = _Prefix(meaning or (Word(tag, word),), nodes)
        return self._prefixes[word]

    def _next(self, phrase: str, before: tuple[_Node, ...], word: str) -> _Prefix:
        plain = _plain(word)
        meaning: tuple[Word, ...] = ()
        unfinished = []
        for parent in before:
            for node in parent.after(plain):
                if node.tags and not meaning:
                    meaning = tuple([_word(tag, phrase) for tag in node.tags])
                if node.words or node.stems:
                    unfinished.append(node)
        prefix = self._prefixes[phrase] = _Prefix(meaning, tuple(unfinished))
        return prefix


def lexicon_for(texts: Iterable[str]) -> Lexicon:
    """The language that knows most of the first words, then English."""
    sample: list[str] = []
    for text in texts:
        sample += _WORDS.findall(text)
        if len(sample) > _SAMPLE_WORDS:
            break
    text = " ".join(sample)

    def known(language: str) -> int:
        words = Lexicon((language,)).tagged(sample)
        return sum(len(word.text) for word in words if word.tag != UNKNOWN)

    languages = [name for name, script in _SCRIPTS.items() if script.search(text)]
    share = 0.4 if len(sample) > _SAMPLE_WORDS // 4 else 0.7  # a few words may fit by chance
    if not languages and known("english") < share * sum(map(len, sample)):
        languages = [max(_LATIN, key=known)]
    return Lexicon(tuple(dict.fromkeys([*languages, "english"])))
