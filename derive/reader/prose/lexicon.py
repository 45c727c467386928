"""Words and what they mean to the grammar. `languages/` has one file a language."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files
from operator import itemgetter
from typing import NamedTuple

_HAN = "\u3400-\u9fff"
_LETTER = rf"[^\W\d_{_HAN}]"
_WORDS = re.compile(
    rf"{_LETTER}(?:\.{_LETTER})+(?:'?s)?(?!{_LETTER})\.?"  # an abbreviation
    rf"|(?:cf|eq|eqn|resp|thm|vs|fig|sec|Eq|Thm|Fig|Sec|Prop|Def)\.|{_LETTER}+|[{_HAN}]"
    r"|(?:(?<!\S)[-−])?\d+(?:[.,/]\d+)?|[.!?。．,，、;；:：()（）—–]|--+|(?<=\s)-(?=\s)"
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


@dataclass
class _Node:
    """The phrases that begin with the same words."""

    tags: tuple[str, ...] = ()
    words: dict[str, "_Node"] = field(default_factory=dict)
    stems: dict[str, "_Node"] = field(default_factory=dict)

    def after(self, word: str) -> Iterator["_Node"]:
        if word in self.words:
            yield self.words[word]
        if self.stems:
            for end in range(len(word), max(len(word) - 6, 1), -1):
                if word[:end] in self.stems:
                    yield self.stems[word[:end]]

    def longest(self, words: list[str], start: int) -> tuple[int, tuple[str, ...]]:
        """Where the longest phrase from `start` ends, and what it means."""
        best = (start, self.tags) if self.tags else (0, ())
        if start < len(words):
            for node in self.after(words[start]):
                found = node.longest(words, start + 1)
                if found[0] > best[0]:
                    best = found
        return best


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


@dataclass(frozen=True)
class Lexicon:
    """The vocabulary of some languages. Where they disagree, the first is taken."""

    languages: tuple[str, ...] = ("english",)

    def words(self, text: str) -> list[Word]:
        written = _WORDS.findall(text)
        plain = [_plain(word) for word in written]
        roots = [_phrases(language) for language in self.languages]
        found: list[Word] = []
        start = 0
        while start < len(written):
            word = written[start]
            end, tags = max((root.longest(plain, start) for root in roots), key=itemgetter(0))
            if not tags or word in _PUNCTUATION:
                tag = _PUNCTUATION.get(word, "number" if word[-1].isdigit() else UNKNOWN)
                end, tags = start + 1, (tag,)
            found += [Word(tag, " ".join(written[start:end])) for tag in tags]
            start = end
        return found


def lexicon_for(texts: Iterable[str]) -> Lexicon:
    """The language that knows most of the first words, then English."""
    sample: list[str] = []
    for text in texts:
        sample += _WORDS.findall(text)
        if len(sample) > _SAMPLE_WORDS:
            break
    text = " ".join(sample)

    def known(language: str) -> int:
        words = Lexicon((language,)).words(text)
        return sum(len(word.text) for word in words if word.tag != UNKNOWN)

    languages = [name for name, script in _SCRIPTS.items() if script.search(text)]
    if not languages and known("english") < 0.7 * sum(map(len, sample)):
        languages = [max(_LATIN, key=known)]
    return Lexicon(tuple(dict.fromkeys([*languages, "english"])))
