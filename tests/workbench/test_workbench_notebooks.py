"""The notebooks run in this process, which shares the library that is already loaded."""

import json
from pathlib import Path

import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

FOLDER = Path(__file__).parents[2] / "notebooks"
SHOWN = {
    "1-three-derivations": "3501",
    "2-numbers": "0.0607361461908305168592",
    "3-modes-of-convergence": "sliding interval",
    "4-sizing-an-evaluation": "Hoeffding",
}


@pytest.fixture
def shell(tmp_path):
    yield InteractiveShell.instance(ipython_dir=str(tmp_path))
    InteractiveShell.clear_instance()


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_runs_and_displays_its_results(path, shell):
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    shown = []
    for cell in (each for each in cells if each["cell_type"] == "code"):
        assert cell["outputs"] == []
        with capture_output() as captured:
            done = shell.run_cell("".join(cell["source"]))
        done.raise_error()
        assert not captured.stderr
        if done.result is not None:
            shown.append(shell.display_formatter.format(done.result)[0])
    assert all(set(data) > {"text/plain"} for data in shown)
    assert SHOWN[path.stem] in str(shown)
