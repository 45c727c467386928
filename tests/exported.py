"""Export each proved theorem and each kind of bound as LaTeX, then compile and check them all."""

import argparse
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path

import derive
from derive.render.export import Passage, as_latex, as_pdf

REQUESTS = Path(__file__).parent / "cases" / "bounds.toml"


def theorems() -> Iterator[tuple[str, str]]:
    """What `derive show NAME --proof` gives, with the reasons found in one check."""
    for part in derive.show(proof=True).parts():
        if isinstance(part, Passage) and part.proof:
            yield part.name, as_latex([part])


def bounds() -> Iterator[tuple[str, str]]:
    for number, request in enumerate(tomllib.loads(REQUESTS.read_text("utf-8"))["request"]):
        yield f"bound-{number}", derive.export(derive.bound(**request), "latex")


def main() -> int:
    kinds = {"theorems": theorems, "bounds": bounds}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", nargs="?", choices=kinds)
    chosen = parser.parse_args().kind
    with tempfile.TemporaryDirectory() as folder:
        for kind in [chosen] if chosen else kinds:
            for name, latex in kinds[kind]():
                as_pdf(latex)
                Path(folder, f"{name}.tex").write_text(latex, encoding="utf-8")
        report = derive.check(folder, library=True)
        print(report)
    return report.status


if __name__ == "__main__":
    sys.exit(main())
