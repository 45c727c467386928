"""Where results and complaints go."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from derive.errors import InputError
from derive.render.escape import printable
from derive.writing import write_whole

if TYPE_CHECKING:
    from derive.sizing.results import Table

BAD_INPUT = 2


def complain(message: str) -> None:
    click.echo(f"derive: {printable(message)}", err=True)


def as_json(data: object) -> str:
    return json.dumps(data, indent=2)


def table(result: "Table", format: str) -> str:
    from derive.render.sizes import table_markdown

    if format == "json":
        return as_json(result.as_json())
    return table_markdown(result) if format == "markdown" else str(result)


def emit(result: str | bytes, output: Path | None, inputs: Iterable[str | Path] = ()) -> None:
    """Print a result, or write it to `output` whole or not at all, and never over an input."""
    if isinstance(result, str) and result and not result.endswith("\n"):
        result += "\n"
    if output is None:
        _print(result)
        return
    refuse_overwrite(output, inputs)
    data = result.encode(errors="replace") if isinstance(result, str) else result
    try:
        write_whole(data, output)
    except OSError as error:
        raise InputError(f"cannot write {output}: {error.strerror}") from error


def refuse_overwrite(output: Path | None, inputs: Iterable[str | Path]) -> None:
    if output and output.exists() and any(_same(output, Path(path)) for path in inputs):
        raise InputError(f"{output} is an input, and is not overwritten")


def _same(output: Path, source: Path) -> bool:
    return source.exists() and output.samefile(source)


def _print(result: str | bytes) -> None:
    if isinstance(result, bytes):
        if sys.stdout.isatty():
            raise InputError("this format is not text: give -o FILE")
        click.echo(result, nl=False)
    else:
        # A console that lacks ≤ shows its code instead.
        encoding = sys.stdout.encoding or "utf-8"
        click.echo(result.encode(encoding, "backslashreplace").decode(encoding), nl=False)
