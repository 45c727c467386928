"""A check's report for a terminal: the errors in full, and then the rest in short."""

from collections.abc import Iterator, Sequence
from unicodedata import combining, east_asian_width

from derive.checker.report import CheckedStep, FileReport, Report, Verdict
from derive.reader.model import Place
from derive.render.escape import printable
from derive.render.phrases import defining, details, plain, summary
from derive.render.sources import source_lines

WIDTH = 100  # of a quoted line
MOST_IN_FULL = 8  # of the steps that are neither proved nor refuted
MOST_IN_SHORT = 12  # of each verdict, and of definitions and notices

_COLOURS = {"proved": "32", "conditional": "33", "refuted": "31", "undecided": "36", "unread": "35"}


def as_text(report: Report, *, verbose: bool = False, colour: bool = False) -> str:
    """With `verbose`, every step is given in full."""
    page = _Page(report, verbose, colour)
    return "\n\n".join(filter(None, ("\n".join(block) for block in page.blocks())))


class _Page:
    def __init__(self, report: Report, verbose: bool, colour: bool) -> None:
        self.report, self.verbose, self.colour = report, verbose, colour
        self.sources: dict[str, list[str]] = {}
        self.steps = [(file, step) for file in report.files for step in file.steps]

    def blocks(self) -> Iterator[list[str]]:
        open_steps = sum(step.verdict not in ("proved", "refuted") for _, step in self.steps)
        in_full = self.verbose or open_steps <= MOST_IN_FULL
        if not self.verbose:
            yield from (self._full(*pair) for pair in self.steps if pair[1].verdict == "refuted")
        for file, step in self.steps:
            if self.verbose or (step.verdict != "refuted" and self._stands_out(step, in_full)):
                yield self._full(file, step)
        for verdict in () if in_full else ("conditional", "undecided", "unread"):
            yield self._short(verdict)
        files = self.report.files
        notices = [f"{_where(n.place)}: {n.message}" for file in files for n in file.notices]
        yield self._list("Notices", notices, len(notices) if len(notices) < 50 else MOST_IN_SHORT)
        definitions = [
            f"{_where(item.place)}: {' = '.join(map(str, defining(item)))}"
            for file in files
            for item in file.definitions
        ]
        yield self._list("Read as definitions", definitions)
        steps = self.report.steps
        conventions = dict.fromkeys(item for step in steps for item in step.conventions)
        yield self._list("Conventions relied on", list(conventions))
        cited = sorted({name for step in steps for name in step.cited})
        yield self._list("Cited, not proved", cited)
        yield self._list("Files", self._by_file(), len(files))
        yield [self._styled("1", summary(self.report))]

    @staticmethod
    def _stands_out(step: CheckedStep, in_full: bool) -> bool:
        return bool(step.proof) or (bool(step.notes) if step.verdict == "proved" else in_full)

    def _by_file(self) -> list[str]:
        files = [file for file in self.report.files if file.steps]
        if len(files) < 2 or self.report.proved:
            return []
        reports = [Report([file]) for file in files]
        return [f"{r.files[0].path}: {summary(r)}" for r in reports if not r.proved]

    def _full(self, file: FileReport, step: CheckedStep) -> list[str]:
        verdict = self._styled(f"1;{_COLOURS[step.verdict]}", step.verdict)
        lines = [f"{_line(_where(step.place))}: {verdict}", *self._excerpt(file, step.place)]
        rows = details(step, with_hypotheses=self.verbose)
        return lines + [f"   {label:<9} {_line(plain(row))}" for label, row in rows]

    def _excerpt(self, file: FileReport, place: Place) -> list[str]:
        if file.path not in self.sources:
            self.sources[file.path] = source_lines(file)
        if not 0 < place.line <= len(self.sources[file.path]):
            return []
        text, column = _line(self.sources[file.path][place.line - 1]).rstrip(), place.column - 1
        start = max(min(column - WIDTH // 2, len(text) - WIDTH), 0)
        before = ("…" if start else "") + text[start:column]
        after = text[column : start + WIDTH] + ("…" if start + WIDTH < len(text) else "")
        number = f"{place.line:>5}"
        caret = " " * _columns(before) + self._styled("1", "^")
        return [f"{number} | {before}{after}", f"{' ' * len(number)} | {caret}"]

    def _short(self, verdict: Verdict) -> list[str]:
        rows = []
        for _, step in self.steps:
            if step.verdict == verdict:
                text = _clipped(step.source if step.claim is None else str(step.claim))
                if step.needs:
                    text += "   needs " + _clipped(", ".join(map(plain, step.needs)))
                elif verdict == "unread":
                    text += "   " + _clipped(plain(step.notes[0]))
                rows.append(f"{_where(step.place)}: {text}")
        return self._list(verdict.capitalize(), rows)

    def _list(self, title: str, rows: Sequence[str], most: int = MOST_IN_SHORT) -> list[str]:
        if not rows:
            return []
        if not self.verbose and len(rows) > most + 1:
            rows = [*rows[:most], f"and {len(rows) - most} more, which --verbose shows"]
        return [self._styled("1", title), *(f"   {_line(row)}" for row in rows)]

    def _styled(self, style: str, text: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.colour else text


def _where(place: Place) -> str:
    cell = "" if place.cell is None else f" (cell {place.cell})"
    return f"{place.path}:{place.line}{cell}"


def _line(text: str) -> str:
    return printable(text.replace("\t", " ").replace("\n", " "))


def _clipped(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= WIDTH else text[: WIDTH - 1] + "…"


def _columns(text: str) -> int:
    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)
