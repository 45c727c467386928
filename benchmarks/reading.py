"""Time the reader alone: its rate, its growth with length, and a formula beside `parse_latex`.

python -m benchmarks.reading [--megabytes SIZE] [FILE...]

Without files it reads lecture notes of its own making. All times are CPU times.
"""

import argparse
import random
import time
from collections.abc import Callable, Iterator
from itertools import count, islice
from pathlib import Path

from derive.reader.document import read_file, read_text
from derive.reader.formulas import Declarations, FormulaError, read_formula
from derive.reader.items import Math
from derive.reader.scanner import Scanner, scan_text

MEGABYTE = 1_000_000
FORMULAS = 150  # that both parsers get

PROSE = [
    "The argument is short, but it is worth seeing where each hypothesis enters.",
    "We shall come back to this estimate in a later chapter, with a better constant.",
    "Nothing here depends on the law of the variables, apart from their first two moments.",
    "The reader may wish to draw the graphs of both sides before going on.",
    "This trick of bounding an indicator by a smooth function is used again and again.",
    "In practice the bound is pessimistic, and a simulation shows by how much.",
    "It is the square root that makes high precision so expensive.",
    "The same steps apply to the lower tail, after a change of sign.",
]


def term(rng: random.Random, letters: list[str], depth: int) -> str:
    if depth == 0:
        return rng.choice([*letters, str(rng.randint(2, 99))])
    one, two = term(rng, letters, depth - 1), term(rng, letters, rng.randrange(depth))
    return rng.choice(
        [
            f"{one} + {two}",
            f"{one} - {two}",
            rf"\frac{{{one}}}{{{two}}}",
            rf"\left({one}\right)^{rng.randint(2, 4)}",
            rf"\sqrt{{{one}}}",
            f"e^{{-{one}}}",
            rf"\ln({one})",
            rf"{rng.choice(letters)} \cdot ({one})",
        ]
    )


def section(rng: random.Random, number: int) -> str:
    """A theorem and its proof. The formulas are well formed, and need not be true."""
    x = rng.choice("XYZ")
    letters = rng.sample(["a", "b", "c", "s", "t", r"\lambda", r"\epsilon", r"\delta"], 3)
    a, b, c = letters

    def some() -> str:
        return term(rng, letters, rng.randint(1, 3))

    def prose() -> str:
        return " ".join(rng.sample(PROSE, 3))

    return rf"""
\section{{Part {number}}}
{prose()}

\begin{{theorem}}
Let ${x}_1, \dots, {x}_n$ be independent random variables with values in $[0, {c}]$, and let
${a} > 0$. Then for all ${b} > 0$,
\[ \mathbb{{P}}\left(\sum_{{i=1}}^n {x}_i \ge {some()}\right) \le {some()}. \]
\end{{theorem}}
\begin{{proof}}
{prose()} Put $S = \sum_{{i=1}}^n {x}_i$. By Markov's inequality,
\begin{{align*}}
\mathbb{{P}}(S \ge {b}) &\le e^{{-{a} {b}}} \, \mathbb{{E}}[e^{{{a} S}}] \\
 &= \prod_{{i=1}}^n \mathbb{{E}}[e^{{{a} {x}_i}}] && \text{{(by independence)}} \\
 &\le {some()}.
\end{{align*}}
{prose()} Since ${some()} \le {some()}$, the claim follows.
\end{{proof}}

{prose()}
"""


def notes(size: float) -> str:
    rng, parts, length = random.Random(0), [], 0
    for number in count(1):
        parts.append(section(rng, number))
        length += len(parts[-1])
        if length >= size:
            break
    return "".join(parts)


def seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def rate(label: str, size: int, read: Callable[[], int]) -> float:
    start = time.process_time()
    steps = read()
    spent = (time.process_time() - start) / size * MEGABYTE
    print(f"{label}: {size / MEGABYTE:.2f} MB, {steps:,} steps, {spent:.2f} s/MB", flush=True)
    return spent


def of_text(size: float) -> float:
    text = notes(size)
    return rate("generated notes", len(text), lambda: len(read_text(text, format="latex").steps))


def of_files(paths: list[Path]) -> float:
    scanner, size = Scanner(), sum(path.stat().st_size for path in paths)
    return rate("files", size, lambda: sum(len(read_file(path, scanner).steps) for path in paths))


def common_formulas(paths: list[Path]) -> Iterator[str]:
    """The relations that both parsers take to their last token, with macros expanded."""
    from sympy.parsing.latex import LaTeXParsingError, parse_latex

    scanner = Scanner()
    scans = map(scanner.scan, paths) if paths else [scan_text(notes(200_000), format="latex")]
    found = {
        "".join(text + " " * text[1:].isalpha() for text, _ in item.tokens): None
        for items in scans
        for item in items
        if isinstance(item, Math) and len(item.tokens) > 8
    }
    for formula in random.Random(0).sample(list(found), len(found)):
        try:
            read_formula(formula, Declarations())
            parse_latex(formula, strict=True)
        except (FormulaError, LaTeXParsingError, TypeError, ValueError, AttributeError):
            continue
        yield formula


def beside_sympy(paths: list[Path]) -> None:
    from sympy.parsing.latex import parse_latex

    # Choosing the formulas has warmed the caches of both.
    formulas = list(islice(common_formulas(paths), FORMULAS))
    if not formulas:
        print("no formula is read by both parsers")
        return
    ours = seconds(lambda: [read_formula(formula, Declarations()) for formula in formulas])
    theirs = seconds(lambda: [parse_latex(formula) for formula in formulas])
    print(
        f"{len(formulas)} formulas: {ours / len(formulas) * 1000:.3f} ms each, parse_latex "
        f"{theirs / len(formulas) * 1000:.1f} ms, {theirs / ours:.0f} times as long"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--megabytes", type=float, default=10, help="of the longest text")
    options = parser.parse_args()
    read_text(notes(1), format="latex")  # tables are built on first use
    if options.files:
        of_files(options.files)
    short, long = (of_text(options.megabytes * MEGABYTE / part) for part in (10, 1))
    print(f"ten times the text takes {10 * long / short:.1f} times as long")
    beside_sympy(options.files)


if __name__ == "__main__":
    main()
