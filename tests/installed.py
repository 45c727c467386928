"""Build the wheel, install it in an empty environment, and run it away from the checkout."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SPAWNED = """
import multiprocessing, sys
from derive.cli import watch
from derive.cli.main import main
multiprocessing.set_start_method("spawn")
main(sys.argv[1:])
"""


def oldest() -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return [requirement.replace(">=", "==") for requirement in project["dependencies"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", nargs="?", help="to install instead, such as a git URL")
    parser.add_argument("--oldest", action="store_true", help="each dependency at its lower bound")
    options = parser.parse_args()
    # A path to the checkout would hide what the installed package lacks.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    with tempfile.TemporaryDirectory() as scratch:

        def run(*command: str | Path) -> str:
            print(*command, flush=True)
            done = subprocess.run(
                command,
                cwd=scratch,
                env=environment,
                stdout=subprocess.PIPE,
                encoding="utf-8",
                check=False,
            )
            if done.returncode:
                sys.exit(f"{done.stdout}\nthat ended with status {done.returncode}")
            return done.stdout

        venv.create(Path(scratch, "env"), with_pip=True)
        programs = Path(scratch, "env", "Scripts" if sys.platform == "win32" else "bin")
        pip, derive = (programs / "python", "-m", "pip", "--quiet"), programs / "derive"
        if options.source is None:
            run(*pip, "wheel", "--no-deps", ROOT)
        source = options.source or next(Path(scratch).glob("*.whl"))
        run(*pip, "install", "--only-binary=:all:", source, *(oldest() if options.oldest else []))

        example = ROOT / "examples" / "hoeffding.md"
        assert "<math" in run(derive, "check", example, "--format", "html")
        assert run(programs / "python", "-c", SPAWNED, "check", example).endswith(" proved\n")
        size = run(derive, "size", "hoeffding", "epsilon=0.05", "delta=0.01", "--format", "json")
        assert json.loads(size)["value"] == "1060"
        law = r"X \sim \mathrm{Poisson}(\lambda)"
        bounds = run(derive, "bound", r"P(X \ge t)", "--given", law, "--format", "json")
        assert json.loads(bounds)["bounds"][-1]["by"] == ["chernoff"]
        run(derive, "show", "hoeffding", "--proof", "--format", "latex", "-o", "proof.tex")
        run(derive, "check", "--library", "proof.tex")
        if options.oldest:  # old versions of z3, FLINT and NumPy may decide less
            run(derive, "plot", "bounds", "-o", "bounds.png")
            run(derive, "check", "--library", ROOT / "proofs")
    print("the installed package works")


if __name__ == "__main__":
    main()
