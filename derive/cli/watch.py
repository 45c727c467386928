"""`derive check --watch`. The workers stay, and remember what they have answered."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

import click
import watchfiles

from derive.checker.report import Report
from derive.cli.output import complain
from derive.reader.scanner import SUFFIXES

_WATCHED = {*SUFFIXES, ".sty", ".cls", ".yml", ".yaml"}


def keep_checking(
    check: Callable[[], Report], paths: Sequence[str], output: Path | None
) -> NoReturn:
    """Until Ctrl-C. Folders are watched, since many editors save a file by replacing it."""
    report = check()
    given = [Path(path).resolve() for path in paths]
    folders = {path for path in given if path.is_dir()}
    parents = {path.parent for path in (*given, *report.opened) if path not in folders}
    places = sorted(folders | {parent for parent in parents if parent.is_dir()})
    if not places:
        sys.exit(report.status)
    written = output and output.resolve()

    def matters(_: watchfiles.Change, name: str) -> bool:
        path = Path(name)
        return path.suffix.lower() in _WATCHED and path != written and path.name[0] != "."

    changes = watchfiles.watch(
        *places,
        watch_filter=matters,
        step=20,
        recursive=bool(folders),
        rust_timeout=200,
        yield_on_timeout=True,
    )
    announced = False
    for changed in changes:
        if changed:
            if output is None and sys.stdout.isatty():
                click.echo("\x1b[2J\x1b[H", nl=False)
            check()
        if changed or not announced:
            complain("watching for changes; Ctrl-C ends")
            announced = True
    sys.exit(report.status)
