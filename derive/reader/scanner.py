"""From a file to its stream of items."""

import re
from pathlib import Path

from derive.reader.items import Format, Item
from derive.reader.tokens import Token


def scan(path: str | Path, root: str | Path | None = None) -> list[Item]:
    """The items of a file and of those that it includes. Raises `ReadError`."""
    raise NotImplementedError


def scan_text(text: str, path: str = "<text>", format: Format = "markdown") -> list[Item]:
    """The items of a text that is in no file, and so includes none."""
    raise NotImplementedError


def tokenize(latex: str) -> list[Token]:
    """The tokens of one formula, written without delimiters, under the default macros."""
    found = re.finditer(r"\\(?:begin|end)\{[^{}]*\}|\\[A-Za-z]+|\\.|\s+|.", latex, re.DOTALL)
    return [Token(" " if match[0].isspace() else match[0], match.start()) for match in found]
