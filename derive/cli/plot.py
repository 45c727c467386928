"""`derive plot`."""

from pathlib import Path

import click

from derive.cli import options
from derive.cli.output import emit
from derive.errors import InputError

KINDS = ("png", "svg", "pdf")


@click.command()
@click.argument("figure", type=click.Choice(["concentration", "bounds", "modes"]))
@options.assignments
@click.option("--format", type=click.Choice(KINDS), help="By default, as the file is named.")
@options.output
def plot(figure: str, values: tuple[str, ...], format: str | None, output: Path | None) -> None:
    """Draw a figure, as PNG, SVG or PDF.

    It shows how a mean concentrates, how the bounds compare (for p, epsilon and delta), or how the
    modes of convergence imply each other.
    """
    from derive.render import plots
    from derive.sizing.values import read_assignments

    kind = format or (output and output.suffix.lower().removeprefix("."))
    if not isinstance(kind, str) or kind not in KINDS:
        raise InputError("give -o FILE, ending in .png, .svg or .pdf")
    emit(plots.as_bytes(plots.plot(figure, read_assignments(values)), kind), output)
