"""`derive compare`."""

from pathlib import Path

import click

from derive.cli import options
from derive.cli.output import emit, table


@click.command()
@options.assignments
@click.option("--digits", default=4, show_default=True, help="Of a radius or probability.")
@options.formats("markdown")
@options.output
def compare(values: tuple[str, ...], digits: int, format: str, output: Path | None) -> None:
    """Set each bound beside the exact answer. Give two of n, epsilon and delta, and p if known."""
    from derive.sizing import comparison
    from derive.sizing.values import read_assignments

    emit(table(comparison.compare(read_assignments(values), digits=digits), format), output)
