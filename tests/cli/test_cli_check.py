"""`derive check`, as a user runs it."""

import json
import os
import signal
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent.parent
TRUE, FALSE = "Let $x > 0$. Then\n$$x + 1 > x.$$\n", "Let $x > 0$. Then\n$$x + 1 > 2x.$$\n"
COMMAND = [sys.executable, "-m", "derive"]


@pytest.fixture
def write(tmp_path):
    def file(name, text):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    return file


def steps(run):
    return [step for file in json.loads(run.out)["files"] for step in file["steps"]]


@pytest.mark.parametrize(
    ("text", "status", "lenient"),
    [(TRUE, 0, 0), (FALSE, 1, 1), ("$$2t > t$$", 3, 0), ("Only words.", 3, 0)],
)
def test_exit_status(derive, write, text, status, lenient):
    path = write("notes.md", text)
    assert derive("check", path).status == status
    assert derive("check", path, "--fail-on", "refuted").status == lenient


def test_json(derive, write):
    path = write("notes.md", FALSE)
    run = derive("check", path, "--format", "json")
    (step,) = steps(run)
    assert json.loads(run.out)["files"][0]["path"] == str(path)
    assert (step["line"], step["column"], step["position"]) == (2, 9, 1)
    assert step["verdict"] == "refuted"
    assert set(step["counterexample"]) == {"values", "left", "right"}
    assert {"claim", "by", "cited", "needs", "repair", "seconds"} < set(step)


def test_the_text_report_leads_with_the_error(derive, write):
    path = write("notes.md", "$$2t > t$$\n\n" + FALSE)
    lines = derive("check", path).out.splitlines()
    assert lines[0] == f"{path}:4: refuted"
    assert lines[1][lines[2].index("^")] == ">"
    assert lines[-1] == "1 conditional, 1 refuted"


def test_one_formula(derive):
    run = derive("check", "-e", r"x < 2x \le 3x", "--given", "Let $x > 0$.", "--format", "json")
    assert (run.status, [step["position"] for step in steps(run)]) == (0, [1, 2])
    assert "3.1415926535897932385" in derive("check", "-e", r"\pi > 3", "--digits", "20").out


def test_a_folder_is_one_report(derive, write, tmp_path):
    (
        write("a.md", TRUE),
        write("week 2/é.tex", FALSE),
        write(".hidden/c.md", FALSE),
        write("x.py", ""),
    )
    run = derive("check", tmp_path)
    assert run.out.endswith("1 proved, 1 refuted in 2 files\n")


def test_an_included_file_is_listed_once_under_its_own_name(derive, write, tmp_path):
    write("main.tex", "\\documentclass{article}\\begin{document}\\input{part}\\end{document}")
    write("part.tex", TRUE)
    files = json.loads(derive("check", tmp_path, "--format", "json").out)["files"]
    assert {Path(f["path"]).name: len(f["steps"]) for f in files} == {"main.tex": 0, "part.tex": 1}
    assert len(files) == 2


def test_a_missing_file_does_not_stop_the_others(derive, write, tmp_path):
    run = derive("check", tmp_path / "gone.md", write("notes.md", TRUE))
    assert (run.status, run.err.count("gone.md"), run.err.count("\n")) == (2, 1, 1)
    assert "1 proved" in run.out


@pytest.mark.parametrize(
    ("fault", "word"), [("Then $y = 1 and so on.", "$"), (r"Then $$\frob{2} = 2.$$", r"\frob")]
)
def test_a_fault_is_reported_at_its_place_and_the_rest_is_checked(derive, write, fault, word):
    path = write("notes.tex", f"Words.\n\n{fault}\n\n{TRUE}")
    out = derive("check", path).out
    assert out.count(f"{path}:3") == 1
    assert word in out
    assert "1 proved" in out


@pytest.mark.parametrize(
    "arguments",
    [[], ["-e", "1=1", "a.md"], ["a.md", "--given", "x"], ["-e", "1=1", "--digits", "0"]],
)
def test_bad_usage(derive, arguments):
    run = derive("check", *arguments)
    assert (run.status, run.out) == (2, "")
    assert run.err and "internal" not in run.err


def test_output_never_replaces_an_input(derive, write, tmp_path):
    main = write(
        "main.tex", "\\documentclass{article}\\begin{document}\\input{part}\\end{document}"
    )
    part = write("part.tex", TRUE)
    for target in (main, part):
        before = target.read_bytes()
        assert derive("check", main, "-o", target).status == 2
        assert target.read_bytes() == before
    assert derive("check", main, "-o", tmp_path / "no" / "report.txt").status == 2
    assert derive("check", main, "-o", tmp_path / "report.txt").out == ""
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "main.tex",
        "part.tex",
        "report.txt",
    ]


def test_text_stays_text(derive, write):
    path = write("a,b.md", "$$1 = 2$$ \x1b[2J <script>alert(1)</script> 100%\n")
    assert "\x1b" not in derive("check", path).out
    assert "<script" not in derive("check", path, "--format", "html").out
    annotation, _ = derive("check", path, "--format", "github").out.splitlines()
    assert annotation.startswith(f"::error file={str(path).replace(',', '%2C')},line=1,col=5,")


def test_explain(derive, write):
    path = write("notes.md", TRUE)
    assert "proof" in derive("check", path, "--explain", "2").out
    assert "no step on line 9" in derive("check", path, "--explain", "9").err


def test_a_step_past_its_time_is_undecided(derive):
    run = derive("check", "-e", r"\cosh x \le e^{x^2/2}", "--timeout", "0.001")
    assert run.status == 3
    assert "time limit" in run.out


def test_help_does_not_load_sympy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "derive", "--help"],
        cwd=ROOT,
        capture_output=True,
        text=True,
        check=True,
    )
    assert "check" in done.stdout
    assert "sympy" not in done.stderr


def test_verdicts_do_not_depend_on_how_python_runs(derive):
    example = ROOT / "examples" / "slips.tex"
    script = (
        "import multiprocessing, sys; multiprocessing.set_start_method('spawn');"
        "from derive.cli.main import main; main(sys.argv[1:])"
    )
    done = subprocess.run(
        [sys.executable, "-O", "-c", script, "check", example, "--format", "json", "--jobs", "2"],
        cwd=ROOT,
        capture_output=True,
        text=True,
        check=False,
        env=os.environ | {"PYTHONHASHSEED": "7"},
    )
    spawned = json.loads(done.stdout)["files"][0]["steps"]
    forked = steps(derive("check", example, "--format", "json", "--jobs", "1"))
    assert [s | {"seconds": 0} for s in spawned] == [s | {"seconds": 0} for s in forked]
    assert [s["verdict"] for s in forked] == ["proved", "refuted", "refuted", "conditional"]


@pytest.mark.skipif(os.name != "posix", reason="uses process groups")
def test_watch_answers_each_change_and_ends_cleanly(write):
    path = write("notes.md", TRUE)
    process = subprocess.Popen(
        [*COMMAND, "check", path, "--watch"],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: (signal.signal(signal.SIGINT, signal.SIG_DFL), signal.alarm(120)),
    )

    def report():
        return "".join(takewhile(lambda line: "watching for changes" not in line, process.stdout))

    with process:
        try:
            assert "1 proved" in report()
            path.write_text(FALSE, encoding="utf-8")
            assert "1 refuted" in report()
        finally:
            os.killpg(process.pid, signal.SIGINT)
        assert "Traceback" not in process.stdout.read()
    assert process.returncode == 130
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
