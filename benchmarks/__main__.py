"""Run the benchmarks, and print the tables of docs/benchmarks.md: make bench

Each part runs in a process of its own, and prints as it goes. They need a Unix and the dev extras.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs" / "benchmarks.md"


class Part(NamedTuple):
    title: str
    arguments: tuple[str, ...] = ()
    quick: tuple[str, ...] = ()  # in place of them, for a trial run
    is_markdown: bool = True


FEW = ("--every", "40")
PARTS = {
    "steps": Part("Labelled steps", quick=FEW),
    "real": Part("Real steps beside SymPy, z3 and cvc5", quick=FEW),
    "sizes": Part("Sizes beside SymPy and SciPy", quick=FEW),
    "reading": Part(
        "Reading beside parse_latex", ("--megabytes", "2"), ("--megabytes", "0.05"), False
    ),
    "commands": Part("Each command", quick=("--every", "8")),
    "scaling": Part("Large inputs", quick=("watch",)),
}


def run(name: str, is_quick: bool) -> str:
    """What the part printed."""
    part, lines = PARTS[name], []
    arguments = part.quick if is_quick else part.arguments
    command = [sys.executable, "-u", "-m", f"benchmarks.{name}", *arguments]
    print(f"\n## {part.title}\n", flush=True)
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, encoding="utf-8") as process:
        for line in process.stdout or ():
            print(line, end="", flush=True)
            lines.append(line)
    if process.returncode:
        sys.exit(f"benchmarks.{name} failed")
    return "".join(lines) if part.is_markdown else f"```text\n{''.join(lines)}```\n"


def recorded(page: str, name: str, table: str) -> str:
    return re.sub(
        rf"(<!-- {name} -->\n).*?(<!-- end -->)",
        lambda marks: f"{marks[1]}\n{table}\n{marks[2]}",
        page,
        count=1,
        flags=re.DOTALL,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--quick", action="store_true", help="a few cases of each, as a trial")
    mode.add_argument("--record", action="store_true", help=f"write the tables into {PAGE.name}")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    for name in options.parts or PARTS:
        table = run(name, options.quick)
        if options.record:
            PAGE.write_text(recorded(PAGE.read_text("utf-8"), name, table), "utf-8")


if __name__ == "__main__":
    main()
