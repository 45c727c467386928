"""A check's report as HTML: the document, with each step marked and its reasons a click away."""

from collections import defaultdict
from collections.abc import Iterator

from derive.checker.report import CheckedStep, FileReport, Report, Verdict
from derive.render.mathml import phrase, term, text
from derive.render.page import page, style
from derive.render.phrases import defining, details, summary
from derive.render.sources import source_lines

# A sign and a word go with each colour.
_SIGNS: dict[Verdict, str] = {
    "proved": "✓",
    "conditional": "△",
    "refuted": "✗",
    "undecided": "?",
    "unread": "∅",
}
LONGEST_LINE = 5000  # a notebook may hold a picture in one line


def as_html(report: Report) -> str:
    names = ", ".join(file.path for file in report.files[:3])
    return page(f"derive check: {names}", f"<h1>derive check</h1>\n{_body(report, True)}")


def as_fragment(report: Report) -> str:
    """For a notebook, where the text is in the cell above."""
    return f'{style()}<div class="derive">{_body(report, False)}</div>'


def _body(report: Report, with_source: bool) -> str:
    parts = [f'<p class="summary"><strong>{text(summary(report))}</strong></p>']
    parts += [f'<p class="refuted verdict">{text(error)}</p>' for error in report.errors]
    if with_source:
        parts.append(_list("Refuted", list(_links(report))))
    for number, file in enumerate(report.files):
        if with_source and (file.steps or file.notices):
            lines = "\n".join(_document(number, file))
            parts.append(f'<h2>{text(file.path)}</h2>\n<div class="source">\n{lines}\n</div>')
        elif not with_source:
            parts += [mark for _, marks in sorted(_marks(file).items()) for mark in marks]
    conventions = dict.fromkeys(item for step in report.steps for item in step.conventions)
    parts.append(_list("Conventions relied on", [text(item) for item in conventions]))
    return "\n".join(parts)


def _list(title: str, items: list[str]) -> str:
    listed = "".join(f"<li>{item}</li>" for item in items)
    return f"<h2>{title}</h2><ul>{listed}</ul>" if items else ""


def _links(report: Report) -> Iterator[str]:
    for number, file in enumerate(report.files):
        for step in file.steps:
            if step.verdict == "refuted" and step.claim is not None:
                line = step.place.line
                link = f'<a href="#f{number}-{line}">{text(file.path)}:{line}</a>'
                yield f"{link} &ensp; {term(step.claim)}"


def _document(number: int, file: FileReport) -> Iterator[str]:
    marks = _marks(file)
    signs: dict[int, dict[int, Verdict]] = defaultdict(dict)
    for step in file.steps:
        signs[step.place.line][step.place.column - 1] = step.verdict
    for line, source in enumerate(source_lines(file), 1):
        yield (
            f'<div class="line" id="f{number}-{line}"><span class="number">{line}</span>'
            f'<span class="text">{_marked(source, signs[line])}</span></div>'
        )
        yield from marks.pop(line, [])
    yield from (mark for rest in marks.values() for mark in rest)


def _marked(source: str, signs: dict[int, Verdict]) -> str:
    if not signs and len(source) > LONGEST_LINE:
        return text(source[:200]) + "…"
    parts, done = [], 0
    for start, verdict in sorted(signs.items()):
        if start < done:
            continue
        end = start + 1
        while source[start : start + 1] == "\\" and source[end : end + 1].isalpha():
            end += 1
        parts += [
            text(source[done:start]),
            f'<mark class="{verdict}">{text(source[start:end])}</mark>',
        ]
        done = end
    return "".join(parts) + text(source[done:])


def _marks(file: FileReport) -> dict[int, list[str]]:
    marks: dict[int, list[str]] = defaultdict(list)
    for definition in file.definitions:
        name, value = defining(definition)
        aside = f"read as a definition: {phrase((name, ' = ', value))}"
        marks[definition.place.line].append(f'<p class="aside">{aside}</p>')
    for notice in file.notices:
        marks[notice.place.line].append(f'<p class="aside">⚠ {text(notice.message)}</p>')
    for place in file.skipped:
        marks[place.line].append('<p class="aside">skipped</p>')
    for step in file.steps:
        marks[step.place.line].append(_step(step))
    return marks


def _step(step: CheckedStep) -> str:
    claim = f"<code>{text(step.source)}</code>" if step.claim is None else term(step.claim)
    rows = "".join(
        f"<dt>{label}</dt><dd>{phrase(row)}</dd>"
        for label, row in details(step, with_hypotheses=True)
        if label != "read as"
    )
    return (
        f'<details class="{step.verdict}"{" open" * (step.verdict == "refuted")}>'
        f'<summary><span class="verdict">{_SIGNS[step.verdict]} {step.verdict}</span> {claim}'
        f"</summary><dl>{rows}</dl></details>"
    )
