"""Sets the chains of a proof one link to a row, each with the reason that the check found."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from derive.checker.inquiry import Options
from derive.checker.report import CheckedStep
from derive.checker.run import Checker, Progress
from derive.render.export import Part, Passage, as_markdown
from derive.render.markup import DISPLAY
from derive.workbench import chains
from derive.workbench.reasons import reason

WIDTH = 62  # in signs; past it the first term gets a row of its own

_OPENING = re.compile(r"\s*(\\begin\{aligned\})?[\s&]*")
_JOINT = re.compile(r"(\s|&|\\\\|\\quad|\\end\{aligned\})*$")
_UNSEEN = re.compile(r"\\(?:[bB]igg?|left|right|math[a-z]+|operatorname|frac)\b|\\[,;!]|[{}^_\s]")


def with_reasons(parts: Sequence[Part], progress: Progress | None = None) -> list[Part]:
    """The proofs are checked as `derive check --library` would."""
    texts = {
        part: as_markdown([part]) for part in parts if isinstance(part, Passage) and part.proof
    }
    with Checker(Options(strict=True), progress=progress) as checker:
        report = checker.texts({str(n): text for n, text in enumerate(texts.values())})
    proofs = {
        part: _annotated(part.proof or "", text, file.steps)
        for (part, text), file in zip(texts.items(), report.files, strict=True)
    }
    return [replace(p, proof=proofs[p]) if isinstance(p, Passage) and p.proof else p for p in parts]


def _annotated(proof: str, text: str, steps: Sequence[CheckedStep]) -> str:
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    shift = text.rindex(proof)
    at = {starts[step.place.line - 1] + step.place.column - 1 - shift: step for step in steps}

    def display(match: re.Match[str]) -> str:
        links = {
            offset: at[offset] for offset in sorted(at) if match.start() < offset < match.end()
        }
        cuts = [match.start(1), *links, match.end(1)]
        pieces = [_JOINT.sub("", proof[start:end]) for start, end in pairwise(cuts)]
        pieces[0] = _OPENING.sub("", pieces[0], count=1)
        if not _is_plain_chain(pieces, list(links.values())):
            return match[0]
        return _rows(pieces, list(links.values()))

    return DISPLAY.sub(display, proof)


def _is_plain_chain(pieces: Sequence[str], links: Sequence[CheckedStep]) -> bool:
    positions = [link.position for link in links]
    return (
        bool(links)
        and positions == list(range(1, len(links) + 1))
        and all(piece.count("{") == piece.count("}") and "&&" not in piece for piece in pieces)
        and not any(sign in pieces[0] for sign in ("&", r"\\"))
    )


def _rows(pieces: Sequence[str], links: Sequence[CheckedStep]) -> str:
    first, *rest = pieces
    is_wide = _width(first) + max(map(_width, rest)) > WIDTH and _width(first) > 8
    rows = [(piece, _reason(link)) for piece, link in zip(rest, links, strict=True)]
    return chains.display(first, rows, is_wide)


def _width(latex: str) -> int:
    return len(re.sub(r"\\[A-Za-z]+", "xx", _UNSEEN.sub("", latex)))


def _reason(step: CheckedStep) -> str:
    if step.verdict != "proved" or step.claim is None:
        return "not proved"
    return reason(step.claim, step.by, step.given)
