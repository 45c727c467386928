"""`derive ab`."""

from pathlib import Path

import click

from derive.cli import options
from derive.cli.output import emit, table


@click.command()
@options.assignments
@options.formats("markdown")
@options.output
def ab(values: tuple[str, ...], format: str, output: Path | None) -> None:
    """Is the difference between two scores more than noise?

    Give a=SCORE b=SCORE n=ITEMS. Add disagree=SHARE for a paired test; delta=0.05 and power=0.8
    unless given.
    """
    from derive.sizing import scores
    from derive.sizing.values import read_assignments

    emit(table(scores.ab(read_assignments(values)), format), output)
