"""From bytes to text, and from a notebook to the text of its Markdown cells."""

import json
import json.decoder
import json.scanner
import re
from math import inf
from pathlib import Path
from typing import Any

from derive.reader import limits
from derive.reader.items import Source
from derive.reader.limits import ReadError

# Each with its head start on the library's measure of noise. That measure takes mathematics in
# UTF-8 for noise, and a few accents for Cyrillic.
_ENCODINGS = {"ascii": 300, "utf_8": 200, "utf_16": 100, "cp1252": 0.1, "cp1251": 0, "gb18030": 0}
_ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")


def with_unix_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    from charset_normalizer import from_bytes

    try:
        if path.exists() and not path.is_file():
            raise ReadError(f"{path}: not a regular file")
        if path.stat().st_size > limits.MAX_FILE_BYTES:
            raise ReadError(f"{path}: larger than the limit of {limits.MAX_FILE_BYTES:,} bytes")
        data = path.read_bytes()
    except OSError as error:
        raise ReadError(f"{path}: {error.strerror}") from error
    matches = from_bytes(data, cp_isolation=list(_ENCODINGS), threshold=inf)
    best = min(matches, key=lambda match: match.chaos - _ENCODINGS[match.encoding], default=None)
    if best is not None and "\0" in str(best):
        raise ReadError(f"{path}: not text, or UTF-16 with no byte-order mark: it has null bytes")
    if best is None:
        raise ReadError(f"{path}: not text in UTF-8, UTF-16, Latin-1, Windows-1251 or GBK")
    return with_unix_newlines(str(best))


class _Located(str):
    """A JSON string, and where its content lies in the JSON text."""

    start: int
    end: int


def _located_string(text: str, start: int, strict: bool) -> tuple[str, int]:
    value, end = json.decoder.scanstring(text, start, strict)  # type: ignore[attr-defined]
    located = _Located(value)
    located.start, located.end = start, end - 1
    return located, end


def notebook_cells(notebook: Source) -> list[Source]:
    """Cells are numbered from 1, code cells included."""
    decoder: Any = json.JSONDecoder()
    decoder.parse_string = _located_string
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    try:
        cells = decoder.decode(notebook.text)["cells"]
        return [
            _cell(notebook, number, cell["source"])
            for number, cell in enumerate(cells, 1)
            if cell["cell_type"] == "markdown"
        ]
    except json.JSONDecodeError as error:
        raise ReadError(f"{notebook.path}:{error.lineno}: not valid JSON: {error.msg}") from error
    except (KeyError, TypeError, AttributeError, ValueError, RecursionError) as error:
        raise ReadError(f"{notebook.path}: not a Jupyter notebook of format 4") from error


def _cell(notebook: Source, number: int, content: _Located | list[_Located]) -> Source:
    lines = [content] if isinstance(content, str) else content
    anchors, offset = [], 0
    for line in lines:
        place = notebook.place(line.start)
        anchors.append((offset, place.line, place.column))
        saved = 0
        for escape in _ESCAPE.finditer(notebook.text, line.start, line.end):
            saved += len(escape[0]) - 1
            passed = escape.end() - line.start
            anchors.append((offset + passed - saved, place.line, place.column + passed))
        offset += len(line)
    # A space for each carriage return keeps the offsets.
    return Source(notebook.path, "".join(lines).replace("\r", " "), number, anchors)
