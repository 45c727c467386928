"""Build the wheel, install it in an empty environment, and run it away from the checkout.

With an argument, that is installed instead: a git URL, for example.
"""

import json
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:

        def run(*command: str | Path) -> str:
            print(*command, flush=True)
            return subprocess.check_output(command, cwd=scratch, text=True, encoding="utf-8")

        venv.create(Path(scratch, "env"), with_pip=True)
        programs = Path(scratch, "env", "Scripts" if sys.platform == "win32" else "bin")
        pip, derive = (programs / "python", "-m", "pip", "--quiet"), programs / "derive"
        if not sys.argv[1:]:
            run(*pip, "wheel", "--no-deps", ROOT)
        run(*pip, "install", *(sys.argv[1:] or Path(scratch).glob("*.whl")))

        page = run(derive, "check", ROOT / "examples" / "hoeffding.md", "--format", "html")
        assert "<math" in page
        size = run(derive, "size", "hoeffding", "epsilon=0.05", "delta=0.01", "--format", "json")
        assert json.loads(size)["value"] == "1060"
        run(derive, "show", "hoeffding", "--proof", "--format", "latex", "-o", "proof.tex")
        run(derive, "check", "--library", "proof.tex")
    print("the installed package works")


if __name__ == "__main__":
    main()
