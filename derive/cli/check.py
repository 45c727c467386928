"""`derive check`."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from derive.cli.output import Output, as_json, complain, emit, refuse_overwrite
from derive.cli.progress import progress_bar
from derive.errors import InputError

if TYPE_CHECKING:
    from derive.checker.report import Report

Format = Literal["text", "json", "html", "github"]
MOST_DIGITS = 10_000


def check(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="PATH...", help="LaTeX, Markdown or notebook files, or folders."),
    ] = None,
    formula: Annotated[
        str | None, typer.Option("-e", "--formula", help="Check one formula or chain, in LaTeX.")
    ] = None,
    given: Annotated[
        list[str] | None, typer.Option(help="Hypotheses for -e, as in a text: 'Let $x > 0$.'")
    ] = None,
    format: Annotated[Format, typer.Option(help="The form of the report.")] = "text",
    output: Output = None,
    verbose: Annotated[bool, typer.Option("-v", "--verbose", help="Show every step.")] = False,
    explain: Annotated[
        list[int] | None, typer.Option(metavar="LINE", help="Print the proof of a line's steps.")
    ] = None,
    digits: Annotated[
        int, typer.Option(min=1, max=MOST_DIGITS, help="Digits of the values that are shown.")
    ] = 15,
    fail_on: Annotated[
        Literal["unproved", "refuted"], typer.Option(help="What makes the exit status nonzero.")
    ] = "unproved",
    library: Annotated[
        bool, typer.Option("--library", help="Each theorem must follow from its own proof.")
    ] = False,
    thorough: Annotated[
        bool, typer.Option("--thorough", help="A full search for each step of a long document.")
    ] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Check again at each change.")] = False,
    jobs: Annotated[
        int | None, typer.Option("-j", "--jobs", min=1, max=256, help="Worker processes.")
    ] = None,
    timeout: Annotated[
        float, typer.Option(min=0.001, max=1e6, help="The hard limit for a step, in seconds.")
    ] = 30.0,
    root: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="Where includes and macros may lie."),
    ] = None,
) -> None:
    """Check every step of documents, or one formula.

    Exits with 0 if every step is proved, 1 if one is refuted, 3 if some are neither, and 2 if a
    file cannot be read.
    """
    _require_one_input(paths, formula, given, watch)

    with _uncollected():
        from derive.checker.inquiry import Options
        from derive.checker.run import Checker, documents

    inputs = [file for path in paths or () for file in documents(path)]
    refuse_overwrite(output, inputs)
    options = Options(library, timeout, digits, frozenset(explain or ()), thorough)
    with Checker(options, jobs or (1 if formula is not None else None)) as checker:

        def once() -> "Report":
            with progress_bar() as checker.progress:
                if formula is not None:
                    report = checker.formula(formula, given or ())
                else:
                    report = checker.files(paths or (), root)
            for error in report.errors:
                complain(error)
            for line in sorted(options.explain - {step.place.line for step in report.steps}):
                complain(f"there is no step on line {line} to explain")
            text = _rendered(report, format, verbose or formula is not None, output)
            emit(text, output, [file.path for file in report.files])
            return report

        if watch:
            from derive.cli.watch import keep_checking

            keep_checking(once, paths or [], output)
        status = once().status
    raise typer.Exit(0 if status == 3 and fail_on == "refuted" else status)


@contextmanager
def _uncollected() -> Iterator[None]:
    """Modules live to the end, and scanning them for garbage slows start-up and the workers."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _require_one_input(
    paths: list[str] | None, formula: str | None, given: list[str] | None, watch: bool
) -> None:
    if bool(paths) == (formula is not None):
        raise InputError("give either files to check, or one formula with -e")
    if given and formula is None:
        raise InputError("--given goes with -e; in a file, write a `derive:` comment")
    if watch and formula is not None:
        raise InputError("--watch needs files")


def _rendered(report: "Report", format: Format, verbose: bool, output: Path | None) -> str:
    if format == "text":
        from derive.render.check_text import as_text

        colour = output is None and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        return as_text(report, verbose=verbose, colour=colour)
    if format == "html":
        from derive.render.check_html import as_html

        return as_html(report)
    from derive.render.check_data import annotations, as_data

    return annotations(report) if format == "github" else as_json(as_data(report))
