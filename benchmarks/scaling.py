"""Time `derive check` from outside, on large inputs, by the wall clock.

python -m benchmarks.scaling [length] [jobs] [folder] [watch] [library]
"""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks import tables
from benchmarks.commands import DERIVE, timed
from derive.checker.library import folder as proofs


def exercise(k: int) -> str:
    """Five steps that no other exercise repeats, with a hypothesis that stays in scope."""
    return rf"""
Let $x_{{{k}}} > {k}$ and let $Y_{{{k}}}$ be a non-negative random variable with mean ${k}$. Then
$$(x_{{{k}}} + c)^2 = x_{{{k}}}^2 + 2cx_{{{k}}} + c^2 \ge 4cx_{{{k}}} > {4 * k}c,$$
and
$$\mathbb{{P}}(Y_{{{k}}} \ge x_{{{k}}}) \le \frac{{{k}}}{{x_{{{k}}}}} < 1.$$
"""


def document(first: int, steps: int) -> str:
    return "Let $c > 0$.\n" + "".join(map(exercise, range(first, first + steps // 5)))


def report(label: str, seconds: float, remark: str = "") -> None:
    tables.row(label, f"{seconds:.2f}", remark)


def length(folder: Path) -> None:
    times = []
    for steps in (200, 2000):
        (folder / "long.md").write_text(document(1, steps))
        times.append(timed(*DERIVE, "check", folder / "long.md"))
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    report("200 steps", times[0])
    growth = f"{times[1] / times[0]:.1f} times as long; largest process {peak:.0f} MB"
    report("2,000 steps", times[1], growth)


def one_and_two(label: str, *arguments: str | Path) -> None:
    one, two = (timed(*DERIVE, "check", *arguments, "-j", n) for n in "12")
    report(f"{label}, `--jobs 1`", one)
    report(f"{label}, `--jobs 2`", two, f"{one / two:.2f} times as fast")


def jobs(folder: Path) -> None:
    (folder / "long.md").write_text(document(1, 1000))
    one_and_two("1,000 steps", folder / "long.md")


def many_files(folder: Path) -> None:
    for student in range(300):
        (folder / f"{student}.md").write_text(document(2 * student + 1, 10))
    report("300 files of 10 steps", timed(*DERIVE, "check", folder))


def watch(folder: Path) -> None:
    """A line is edited near the start, in the middle and at the end."""
    path, text, times = folder / "long.md", document(1, 200), []
    path.write_text(text)
    command = [*DERIVE, "check", str(path), "--watch"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        wait = process.stderr.readline  # it says when it is watching again
        wait()
        for weight in (8, 80, 160):
            text = text.replace(f"> {weight}c", f"> {weight - 1}c")
            begun = time.perf_counter()
            path.write_text(text)
            wait()
            times.append(time.perf_counter() - begun)
        process.terminate()
    report("`--watch`, one line of 200 steps", max(times), "the slowest of three edits")


def library(_: Path) -> None:
    one_and_two("`--library proofs/`", "--library", proofs())


PARTS: dict[str, Callable[[Path], None]] = {
    "length": length,
    "jobs": jobs,
    "folder": many_files,
    "watch": watch,
    "library": library,
}

if __name__ == "__main__":
    tables.heading("`derive check`", "Seconds", "")
    for name in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[name](Path(scratch))
