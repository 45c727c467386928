"""`derive implies`."""

from pathlib import Path

import click

from derive.cli import options
from derive.cli.output import as_json, emit

MODE = click.Choice(["almost-sure", "l2", "l1", "probability", "distribution"])


@click.command(epilog=f"The modes: {', '.join(MODE.choices)}.")
@click.argument("premise", type=MODE, metavar="MODE")
@click.argument("conclusion", type=MODE, metavar="MODE")
@click.option("--limit", type=click.Choice(["constant"]), help="What the limit is.")
@options.formats()
@options.output
def implies(
    premise: str, conclusion: str, limit: str | None, format: str, output: Path | None
) -> None:
    """Does one mode of convergence imply another?

    The answer is a proof or a counterexample.
    """
    from derive.workbench import modes

    result = modes.implies(premise, conclusion, limit)
    emit(as_json(result.as_json()) if format == "json" else repr(result), output)
