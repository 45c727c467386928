import os
import subprocess
import sys
from pathlib import Path

SCRIPT = """
import multiprocessing
import derive

multiprocessing.set_start_method("spawn", force=True)
print(derive.check(formula="1 < 2", jobs=1).proved)
"""


def test_a_script_needs_no_main_guard_where_workers_are_spawned(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(SCRIPT)
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    done = subprocess.run(
        [sys.executable, script], capture_output=True, text=True, env=environment, check=True
    )
    assert (done.stdout, done.stderr) == ("True\n", "")
