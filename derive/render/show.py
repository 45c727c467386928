"""The library, or one of its theorems, in each format."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from derive.checker.library import Entry, library
from derive.checker.run import Progress
from derive.checker.trust import trusted
from derive.render import export
from derive.render.export import Chapter, Part, Passage
from derive.render.phrases import defining, plain, with_latex
from derive.render.reasons import with_reasons
from derive.terms.latex import to_latex

TITLE = "The derive library"

_DIRECTIVE = re.compile(r"<!--\s*derive:\s*(?:name|cited)\b.*?-->", re.DOTALL)


@dataclass(frozen=True)
class Shown:
    """One theorem, or with no `name` all of them. `reasons` go on each line of a proof."""

    name: str | None = None
    proof: bool = False
    reasons: bool = True
    progress: Progress | None = None

    @property
    def entries(self) -> list[Entry]:
        return list(library().values()) if self.name is None else [library()[self.name]]

    def as_data(self) -> dict[str, Any]:
        return {
            "theorems": [self._data(entry) for entry in self.entries],
            "trusted": [
                {"name": name, "statement": with_latex(statement)}
                for name, statement in trusted().items()
            ],
        }

    def _data(self, entry: Entry) -> dict[str, Any]:
        passage = _passage(entry, self.proof)
        return {
            "name": entry.name,
            "status": entry.status,
            "statement": passage.statement,
            "title": entry.title,
            "hypotheses": [to_latex(formula) for formula in entry.hypotheses],
            "conclusions": [to_latex(formula) for formula in entry.conclusions],
            "reference": entry.cited,
        } | ({"proof": passage.proof} if self.proof else {})

    def as_text(self) -> str:
        if self.name is None and not self.proof:
            return "\n".join(_listing())
        return "\n\n".join("\n".join(_theorem(entry, self.proof)) for entry in self.entries)

    def as_markdown(self) -> str:
        return export.as_markdown(self.parts())

    def as_latex(self, whole: bool | None = None) -> str:
        """A whole document, except for one statement on its own."""
        whole = (self.proof or self.name is None) if whole is None else whole
        return export.as_latex(self.parts(), TITLE if self.name is None else None, whole)

    def as_html(self) -> str:
        return export.as_html(self.parts(), self.name or TITLE)

    def as_pdf(self) -> bytes:
        return export.as_pdf(self.as_latex(whole=True))

    def parts(self) -> list[Part]:
        parts: list[Part] = [_passage(entry, self.proof) for entry in self.entries]
        if self.name is None:
            parts = list(_book(self.proof))
        return with_reasons(parts, self.progress) if self.proof and self.reasons else parts

    def __repr__(self) -> str:
        return self.as_text()

    def _repr_markdown_(self) -> str:
        return self.as_markdown()


def show(name: str | None = None, *, proof: bool = False, reasons: bool = True) -> Shown:
    """The library, or one theorem of it. It prints as text, and displays in a notebook."""
    return Shown(None if name is None else library()[name].name, proof, reasons)


def _passage(entry: Entry, with_proof: bool) -> Passage:
    statement = _DIRECTIVE.sub("", entry.statement).strip()
    proof = (entry.proof or "").strip().removesuffix("∎").strip() if with_proof else ""
    return Passage(statement, proof or None, entry.title, entry.kind, entry.name, entry.cited)


def _book(with_proofs: bool) -> Iterator[Part]:
    for chapter in library().chapters:
        heading, *lines = chapter.text.split("\n")
        yield Chapter(heading.lstrip("# "))
        entries = list(chapter.entries.values())
        starts = [0, *(entry.result.place.line - 2 for entry in entries), len(lines)]
        for entry, start, end in zip([None, *entries], starts, starts[1:], strict=False):
            text = "\n".join(lines[start:end])
            if entry is not None:
                yield _passage(entry, with_proofs)
                text = text.partition((entry.proof or entry.statement).strip())[2]
            if remark := text.strip().removeprefix("∎").strip():
                yield remark


def _listing() -> Iterator[str]:
    width, chapter = max(map(len, library()), default=0), None
    for entry in library().values():
        if chapter not in (None, entry.chapter):
            yield ""
        chapter = entry.chapter
        yield f"{entry.name:<{width}}  {entry.status:<6}  {entry.title}"
    yield from ("", "Trusted without proof")
    taken = trusted()
    yield from (f"   {name}: {plain(statement)}" for name, statement in taken.items())
    cited = sum(entry.status == "cited" for entry in library().values())
    yield from ("", f"{len(library()) - cited} proved, {cited} cited, {len(taken)} trusted")


def _theorem(entry: Entry, with_proof: bool) -> Iterator[str]:
    yield f"{entry.name}: {entry.title} ({entry.status})"
    rows = {
        "given": [str(formula) for formula in entry.hypotheses],
        "where": [" = ".join(map(str, defining(item))) for item in entry.definitions],
        "then": [str(formula) for formula in entry.written],
        "source": [entry.cited] if entry.cited else [],
        "proof": (_passage(entry, with_proof).proof or "").splitlines(),
    }
    for label, lines in rows.items():
        yield from (f"   {'' if n else label:<7} {line}".rstrip() for n, line in enumerate(lines))
