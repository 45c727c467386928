"""Time `derive check` from outside, on small and large inputs.

python -m benchmarks.scaling [start] [length] [jobs] [folder] [watch]
"""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

DERIVE = [sys.executable, "-m", "derive"]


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


def timed(label: str, *command: str | Path, repeats: int = 1) -> float:
    """The best wall time. The CPU time printed beside it includes the workers'."""
    runs = []
    for _ in range(repeats):
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        runs.append((wall, sum(after[:2]) - sum(before[:2])))
    wall, cpu = min(runs)
    last = done.stdout.strip().splitlines()[-1] if "check" in command else ""
    print(f"{label:<28} {wall:6.2f} s   CPU {cpu:6.2f} s   {last}", flush=True)
    return wall


def start(_: Path) -> None:
    unit = timed("import sympy", sys.executable, "-c", "import sympy", repeats=5)
    for label, arguments in {
        "--help": ["--help"],
        "check, one real step": ["check", "-e", r"1 + x \le e^x"],
        "check, one random step": ["check", "-e", r"P(|X| \ge 2) \le E[X^2]/4"],
    }.items():
        print(f"   {timed(label, *DERIVE, *arguments, repeats=5) / unit:.2f} times that import")


def length(folder: Path) -> None:
    times = []
    for steps in (200, 2000):
        (folder / "long.md").write_text(document(1, steps))
        times.append(timed(f"{steps} steps", *DERIVE, "check", folder / "long.md"))
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(f"   {times[1] / times[0]:.1f} times as long; largest process {peak / 1024:.0f} MB")


def jobs(folder: Path) -> None:
    (folder / "long.md").write_text(document(1, 1000))
    one, two = (timed(f"--jobs {n}", *DERIVE, "check", folder / "long.md", "-j", n) for n in "12")
    print(f"   {one / two:.2f} times as fast")


def many_files(folder: Path) -> None:
    for student in range(300):
        (folder / f"{student}.md").write_text(document(2 * student + 1, 10))
    timed("300 files", *DERIVE, "check", folder)


def watch(folder: Path) -> None:
    path, text = folder / "long.md", document(1, 200)
    path.write_text(text)
    command = [*DERIVE, "check", str(path), "--watch"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        wait = process.stderr.readline  # it says when it is watching again
        wait()
        begun = time.perf_counter()
        path.write_text(text.replace("> 80c", "> 79c"))
        wait()
        print(f"{'--watch, one line of 200':<28} {time.perf_counter() - begun:6.2f} s")
        process.terminate()


PARTS: dict[str, Callable[[Path], None]] = {
    "start": start,
    "length": length,
    "jobs": jobs,
    "folder": many_files,
    "watch": watch,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[name](Path(scratch))
