"""A progress bar, on a terminal only."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

PROGRESS_DELAY = 0.5  # seconds; a shorter check shows no bar


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = "checking", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False)
    task, due = bar.add_task(""), monotonic() + PROGRESS_DELAY

    def show(done: int, found: int) -> None:
        nonlocal due
        if monotonic() >= due:
            due = monotonic() + 0.1
            bar.update(task, completed=done, total=found)
            bar.start()
            bar.refresh()

    try:
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()
