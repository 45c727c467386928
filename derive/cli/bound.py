"""`derive bound`."""

from pathlib import Path

import click

from derive.cli import options
from derive.cli.output import as_json, emit
from derive.render.escape import printable


@click.command()
@click.argument("probability")
@options.given("Hypotheses, in words and LaTeX: 'Let $X$ have variance $4$.'")
@options.fragment
@options.formats(*options.DOCUMENTS)
@options.output
def bound(
    probability: str, given: tuple[str, ...], fragment: bool, format: str, output: Path | None
) -> None:
    r"""Derive tail bounds from hypotheses, with proofs and sizes.

    PROBABILITY is a tail in LaTeX, such as 'P(X \ge t)'.
    """
    from derive.workbench import bounds

    found = bounds.bound(probability, given)
    if format == "json":
        emit(as_json(found.as_json()), output)
    elif format == "text":
        emit(printable(repr(found)), output)
    else:
        from derive.render.results import export

        emit(export(found, options.document(format, fragment)), output)
