"""From a file, a text or one formula to its steps."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from derive.reader.items import Directive, Format, Math, Source, Span, Text
from derive.reader.model import Document
from derive.reader.prose.blocks import read_items
from derive.reader.scanner import Scanner, scan_text, tokenize


@contextmanager
def _uncollected() -> Iterator[None]:
    """Nearly all that reading allocates stays in use, so a search for garbage is wasted."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


@_uncollected()
def read_file(path: str | Path, root: str | Path | Scanner | None = None) -> Document:
    """Raises `ReadError`. For many files, pass one `Scanner(root)`, which caches its searches."""
    scanner = root if isinstance(root, Scanner) else Scanner(root)
    return read_items(scanner.scan(path), str(path))


@_uncollected()
def read_text(text: str, path: str = "<text>", format: Format = "markdown") -> Document:
    return read_items(scan_text(text, path, format), path)


def read_claim(formula: str, given: str = "") -> Document:
    """One formula or chain, under hypotheses that are sentences or bare formulas."""
    source = Source("<formula>", formula)
    span = Span(source, 0, len(formula))
    tokens = [token for token in tokenize(formula) if token.text != "$"]
    return read_items([*_as_comment(given), Math(span, tokens, display=True)], source.path)


def _as_comment(given: str) -> list[Directive]:
    if not given.strip():
        return []
    has_delimiters = any(mark in given for mark in ("$", "\\(", "\\["))
    text = given if has_delimiters else f"${given}$"
    items = [item for item in scan_text(text, "<given>") if isinstance(item, Text | Math)]
    return [Directive(Span(Source("<given>", text), 0, len(text)), text, items)]
