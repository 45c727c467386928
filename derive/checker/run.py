"""Checking files, texts and single formulas."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Self

from derive.checker.inquiry import Case, Options
from derive.checker.outline import Outline
from derive.checker.pool import RECURSION_LIMIT, Pool, Task, describe, drive
from derive.checker.report import CheckedStep, FileReport, Report
from derive.checker.rounds import judge_all
from derive.reader.document import read_claim, read_file, read_text
from derive.reader.items import Format
from derive.reader.limits import ReadError
from derive.reader.model import Document, Step
from derive.reader.scanner import SUFFIXES, Scanner

Progress = Callable[[int, int], None]  # told the steps that are done, and all that were found


@dataclass
class _Reading:
    """A document under check, or the reason why there is none."""

    path: str
    document: Document | None = None
    error: str | None = None
    text: str | None = None
    steps: dict[int, CheckedStep] = field(default_factory=dict)


class Checker:
    """Holds the workers between checks. `jobs=0` works in this process, under no limit."""

    def __init__(
        self,
        options: Options | None = None,
        jobs: int | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.options, self.progress = options or Options(), progress
        self._jobs = _processors() if jobs is None else jobs
        self._pool = Pool(self._jobs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.__exit__()

    def files(self, paths: Iterable[str | Path], root: str | Path | None = None) -> Report:
        """Files, and the documents in folders."""
        found = dict.fromkeys(file for path in paths for file in documents(str(path)))
        scanner = Scanner(root)
        report = self._check(_read(path, partial(read_file, path, scanner)) for path in found)
        return Report(report.files, scanner.opened)

    def text(self, text: str, format: Format = "markdown", name: str = "<text>") -> Report:
        return self._check([_read(name, lambda: read_text(text, name, format), text)])

    def texts(self, texts: Mapping[str, str]) -> Report:
        """Markdown documents, by name."""
        return self._check(
            _read(name, partial(read_text, text, name), text) for name, text in texts.items()
        )

    def formula(self, latex: str, given: Sequence[str] = ()) -> Report:
        """One formula or chain, under hypotheses in words."""
        if len(given) > 1:  # bare formulas would run together
            given = [
                text if re.search(r"\$|\\[(\[]", text) else f"Assume ${text}$." for text in given
            ]
        return self._check([_read("<formula>", partial(read_claim, latex, " ".join(given)), latex)])

    def _check(self, readings: Iterable[_Reading]) -> Report:
        done: list[_Reading] = []
        found = finished = 0

        def count() -> None:
            nonlocal finished
            finished += 1

        async def settle(case: Case, reading: _Reading) -> None:
            reading.steps = await judge_all(case, count)

        def tick() -> None:
            if self.progress is not None:
                self.progress(finished, found)

        def tasks() -> Iterator[Task]:
            nonlocal found
            for reading in readings:
                done.append(reading)
                if reading.document is not None:
                    case = Case(
                        Outline(reading.document, self.options.strict), self._pool, self.options
                    )
                    found += len(case.outline.claims)
                    tick()
                    yield settle(case, reading)

        self._pool.begin_check()
        with _deep_recursion():
            drive(tasks(), tick)
        return _report(done, self.options.strict)


def check_text(text: str, format: Format = "markdown", *, strict: bool = False) -> Report:
    """In this process, for text that derive wrote itself."""
    return Checker(Options(strict=strict, thorough=True), jobs=0).text(text, format)


def documents(path: str) -> list[str]:
    """A file, or the documents under a folder, leaving out what is hidden."""
    if not Path(path).is_dir():
        return [path]
    found = []
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        files = (Path(folder, name) for name in sorted(names) if not name.startswith("."))
        found += [str(file) for file in files if file.suffix.lower() in SUFFIXES]
    return found


def _processors() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def _deep_recursion() -> Iterator[None]:
    """A sum of a thousand terms is a tree a thousand deep."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, RECURSION_LIMIT))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def _read(path: str, read: Callable[[], Document], text: str | None = None) -> _Reading:
    try:
        with _deep_recursion():
            return _Reading(path, read(), text=text)
    except ReadError as error:
        message = str(error)
    except Exception as error:  # a fault on one file must not cost the others
        message = describe(error)
    return _Reading(path, error=message if path in message else f"{path}: {message}")


def _report(readings: Sequence[_Reading], strict: bool) -> Report:
    """Each file is listed once, though several documents may include it."""
    files: dict[Path, FileReport] = {}
    for reading in readings:
        for file in _files(reading, strict):
            known = files.setdefault(Path(file.path).absolute(), file)
            if file.path == reading.path:
                known.path = file.path
    return Report(list(files.values()))


def _files(reading: _Reading, strict: bool) -> Iterable[FileReport]:
    main, document = FileReport(reading.path, text=reading.text), reading.document
    if document is None:
        main.errors.append(reading.error or "")
        return [main]
    files = {document.path: main}

    def file(path: str) -> FileReport:
        return main if reading.text is not None else files.setdefault(path, FileReport(path))

    for number, step in enumerate(document.steps):
        file(step.place.path).steps.append(reading.steps.get(number) or _unread(step))
    for definition in document.definitions:
        file(definition.place.path).definitions.append(definition)
    for notice in document.notices:
        file(notice.place.path).notices.append(notice)
    for place in document.skipped:
        file(place.path).skipped.append(place)
        if strict:
            file(place.path).errors.append(f"{place.path}:{place.line}: --library allows no skip")
    stated = {step.states for step in document.steps}
    for number, result in enumerate(document.results if strict else []):
        if number not in stated:
            where = f"{result.place.path}:{result.place.line}"
            file(result.place.path).errors.append(f"{where}: this result states no step")
    return files.values()


def _unread(step: Step) -> CheckedStep:
    note = (step.unread or "not understood",)
    return CheckedStep(step.place, step.position, step.source, None, "unread", notes=(note,))
