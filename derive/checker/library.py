"""The theorems of `proofs/`. They are loaded here, and re-proved by `derive check --library`."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, cached_property, partial
from itertools import islice
from pathlib import Path

from derive.checker.kept import kept
from derive.checker.support import granted, with_finiteness
from derive.errors import InputError
from derive.prover.problem import Lemma
from derive.reader.document import read_text
from derive.reader.model import Definition, Document, Result, Step
from derive.terms import Term

_NAME = re.compile(r"<!--\s*derive:\s*name\s+(\S+?)\s*-->")
_PROOF = re.compile(r"^\*Proof\.\*(?:(?!\n\n\*\*|\n#)[^∎])*∎", re.MULTILINE)


@dataclass(frozen=True)
class Entry:
    """A theorem. `statement` and `proof` are Markdown, and `steps` are its conclusions."""

    name: str
    chapter: "Chapter"
    result: Result
    steps: tuple[Step, ...]

    @property
    def title(self) -> str:
        return self.result.title

    @property
    def kind(self) -> str:
        return self.result.kind

    @property
    def statement(self) -> str:
        return self.result.statement

    @property
    def proof(self) -> str | None:
        return self.chapter.proofs[self.name]

    @property
    def cited(self) -> str | None:
        return self.result.cited

    @property
    def status(self) -> str:
        return "cited" if self.cited else "proved"

    @property
    def hypotheses(self) -> tuple[Term, ...]:
        return tuple(dict.fromkeys(a.formula for step in self.steps for a in step.assumptions))

    @property
    def conclusions(self) -> tuple[Term, ...]:
        """With definitions written out."""
        return tuple(lemma.conclusion for lemma in self.lemmas)

    @property
    def written(self) -> tuple[Term, ...]:
        return tuple(step.written for step in self.steps if step.written is not None)

    @property
    def definitions(self) -> tuple[Definition, ...]:
        return tuple(dict.fromkeys(item for step in self.steps for item in step.definitions))

    @cached_property
    def lemmas(self) -> tuple[Lemma, ...]:
        """One for each conclusion, under all that is in scope there."""
        return tuple(
            Lemma(
                self.name,
                with_finiteness(step.claim, granted(a.formula for a in step.assumptions)),
                step.claim,
            )
            for step in self.steps
            if step.claim is not None
        )


class Chapter:
    """A file of the library. It is parsed on first use, and without its proofs if that will do."""

    def __init__(self, path: Path) -> None:
        self.path, self.text = path, path.read_text(encoding="utf-8")
        self.names: list[str] = _NAME.findall(self.text)

    @cached_property
    def entries(self) -> dict[str, Entry]:
        statements = _PROOF.sub(lambda proof: "*Proof.* ∎" + "\n" * proof[0].count("\n"), self.text)
        read = partial(read_text, path=self.path.name)
        return self._entries(kept(self.path.stem, statements, read))

    @cached_property
    def proofs(self) -> dict[str, str | None]:
        return {name: entry.result.proof for name, entry in self.read(self.text).items()}

    def read(self, text: str) -> dict[str, Entry]:
        return self._entries(read_text(text, self.path.name))

    def _entries(self, document: Document) -> dict[str, Entry]:
        return {
            result.name: Entry(
                result.name, self, result, tuple(s for s in document.steps if s.states == number)
            )
            for number, result in enumerate(document.results)
            if result.name
        }


class Library(Mapping[str, Entry]):
    """Theorems by name, each after those that its proof may use."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.chapters = [Chapter(path) for path in paths]
        self._homes = {name: chapter for chapter in self.chapters for name in chapter.names}

    def __getitem__(self, name: str) -> Entry:
        if name not in self._homes:
            near = [known for known in self._homes if name.lower() in known]
            near = near[:5] or get_close_matches(name.lower(), self._homes)
            advice = f"did you mean {' or '.join(near)}?" if near else "`derive show` lists them"
            raise InputError(f"no theorem is named {name!r}; {advice}")
        return self._homes[name].entries[name]

    def __contains__(self, name: object) -> bool:
        return name in self._homes

    def __iter__(self) -> Iterator[str]:
        return iter(self._homes)

    def __len__(self) -> int:
        return len(self._homes)

    def names(self) -> list[str]:
        return list(self._homes)


def folder() -> Path:
    """A wheel has the proofs inside the package, and a checkout beside it."""
    package = Path(__file__).resolve().parent.parent
    return package / "proofs" if (package / "proofs").is_dir() else package.parent / "proofs"


@cache
def library() -> Library:
    return Library(sorted(path for path in folder().glob("*.md") if path.name != "README.md"))


@dataclass(frozen=True)
class Shelf:
    """The part of the library that a step may use."""

    before: int | None = None  # only this many theorems from the start
    without: frozenset[str] = frozenset()
    cited: bool = True

    def lemmas(self) -> list[Lemma]:
        return [
            lemma
            for entry in islice(library().values(), self.before)
            if entry.name not in self.without and (self.cited or not entry.cited)
            for lemma in entry.lemmas
        ]
