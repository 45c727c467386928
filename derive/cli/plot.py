"""`derive plot`."""

from typing import Annotated, Literal

import typer

from derive.cli.output import Output, emit
from derive.errors import InputError


def plot(
    figure: Annotated[Literal["concentration", "bounds", "modes"], typer.Argument()],
    values: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME=VALUE]...", help="For bounds: p, epsilon and delta."),
    ] = None,
    format: Annotated[
        Literal["png", "svg", "pdf"] | None, typer.Option(help="By default, as the file is named.")
    ] = None,
    output: Output = None,
) -> None:
    """Draw how a mean concentrates, how the bounds compare, or how the modes imply each other."""
    from derive.render import plots
    from derive.sizing.values import read_assignments

    kind = format or (output and output.suffix.lower().removeprefix("."))
    if kind not in ("png", "svg", "pdf"):
        raise InputError("give -o FILE, ending in .png, .svg or .pdf")
    emit(plots.as_bytes(plots.plot(figure, read_assignments(values or [])), kind), output)
