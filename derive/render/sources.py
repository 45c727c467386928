"""The text that a report quotes."""

from pathlib import Path

from derive.checker.report import FileReport
from derive.reader.limits import ReadError
from derive.reader.scanner.files import read_text, with_unix_newlines


def source_lines(file: FileReport) -> list[str]:
    """Nothing, if the file has gone since it was checked."""
    if file.text is not None:
        return with_unix_newlines(file.text).split("\n")
    try:
        return read_text(Path(file.path)).removesuffix("\n").split("\n")
    except ReadError:
        return []
