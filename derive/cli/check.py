"""`derive check`."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from derive.cli import options
from derive.cli.output import as_json, complain, emit, refuse_overwrite
from derive.cli.progress import progress_bar
from derive.errors import InputError

if TYPE_CHECKING:
    from derive.checker.report import Report

MOST_DIGITS = 10_000


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("-e", "--formula", help="Check one formula or chain, in LaTeX.")
@options.given("Hypotheses for -e, as in a text: 'Let $x > 0$.'")
@options.formats("html", "github")
@options.output
@options.flag("-v", "--verbose", help="Show every step.")
@click.option(
    "--explain", type=int, multiple=True, metavar="LINE", help="Print the proof of a line's steps."
)
@click.option(
    "--digits",
    type=click.IntRange(1, MOST_DIGITS),
    default=15,
    metavar="N",
    help="Digits of the values that are shown.",
)
@click.option(
    "--fail-on",
    type=click.Choice(["unproved", "refuted"]),
    default="unproved",
    help="What makes the exit status nonzero.",
)
@options.flag("--library", help="Each theorem must follow from its own proof.")
@options.flag("--thorough", help="A full search for each step of a long document.")
@options.flag("--watch", help="Check again at each change.")
@click.option("-j", "--jobs", type=click.IntRange(1, 256), metavar="N", help="Worker processes.")
@click.option(
    "--timeout",
    type=click.FloatRange(0.001, 1e6),
    default=30.0,
    show_default=True,
    metavar="SECONDS",
    help="The hard limit for a step.",
)
@click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Where includes and macros may lie.",
)
def check(
    paths: tuple[str, ...],
    formula: str | None,
    given: tuple[str, ...],
    format: str,
    output: Path | None,
    verbose: bool,
    explain: tuple[int, ...],
    digits: int,
    fail_on: str,
    library: bool,
    thorough: bool,
    watch: bool,
    jobs: int | None,
    timeout: float,
    root: Path | None,
) -> None:
    """Check every step of documents, or one formula.

    A PATH is a LaTeX, Markdown or notebook file, or a folder of them.

    Exits with 0 if every step is proved, 1 if one is refuted, 3 if some are neither, and 2 if a
    file cannot be read.
    """
    _require_one_input(paths, formula, given, watch)

    from derive.checker.inquiry import Options
    from derive.checker.run import Checker, documents

    inputs = [file for path in paths for file in documents(path)]
    refuse_overwrite(output, inputs)
    chosen = Options(library, timeout, digits, frozenset(explain), thorough)
    with Checker(chosen, jobs or (1 if formula is not None else None)) as checker:

        def once() -> "Report":
            with progress_bar() as checker.progress:
                if formula is not None:
                    report = checker.formula(formula, given)
                else:
                    report = checker.files(paths, root)
            for error in report.errors:
                complain(error)
            for line in sorted(chosen.explain - {step.place.line for step in report.steps}):
                complain(f"there is no step on line {line} to explain")
            text = _rendered(report, format, verbose or formula is not None, output)
            emit(text, output, [*inputs, *report.opened])
            return report

        if watch:
            from derive.cli.watch import keep_checking

            keep_checking(once, paths, output)
        status = once().status
    sys.exit(0 if status == 3 and fail_on == "refuted" else status)


def _require_one_input(
    paths: tuple[str, ...], formula: str | None, given: tuple[str, ...], watch: bool
) -> None:
    if bool(paths) == (formula is not None):
        raise InputError("give either files to check, or one formula with -e")
    if given and formula is None:
        raise InputError("--given goes with -e; in a file, write a `derive:` comment")
    if watch and formula is not None:
        raise InputError("--watch needs files")


def _rendered(report: "Report", format: str, verbose: bool, output: Path | None) -> str:
    if format == "text":
        from derive.render.check_text import as_text

        colour = output is None and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        return as_text(report, verbose=verbose, colour=colour)
    if format == "html":
        from derive.render.check_html import as_html

        return as_html(report)
    from derive.render.check_data import annotations, as_data

    return annotations(report) if format == "github" else as_json(as_data(report))
