"""The report in a browser, in a notebook and in Python."""

import json
import re
import subprocess
from html import unescape
from pathlib import Path

import pytest
import sympy

import derive

EXAMPLE = Path(__file__).parent.parent.parent / "examples" / "slips.tex"

# The report allows no script, so a page around it does the clicking and measuring.
DRIVER = """<!DOCTYPE html><iframe src="report.html" width="900" height="2000"></iframe><pre></pre>
<script>
document.querySelector("iframe").onload = ({target}) => {
  const page = target.contentDocument, step = page.querySelector("details.proved");
  const shown = element => element.checkVisibility();
  const seen = {before: shown(step.querySelector("dd"))};
  step.querySelector("summary").click();
  seen.after = shown(step.querySelector("dd"));
  seen.labels = [...page.querySelectorAll("summary .verdict")].map(label => label.innerText);
  seen.errors = [...page.querySelectorAll("details.refuted dl")].map(shown);
  seen.marks = [...page.querySelectorAll("mark")].map(mark => mark.innerText);
  const [top, bottom] = page.querySelector("mfrac").children;
  seen.stacked = top.getBoundingClientRect().bottom <= bottom.getBoundingClientRect().top;
  seen.fits = page.documentElement.scrollWidth <= 900;
  seen.fetched = target.contentWindow.performance.getEntriesByType("resource").length;
  document.querySelector("pre").textContent = JSON.stringify(seen);
};
</script>"""


def test_the_report_in_a_browser(tmp_path, program):
    from derive.render.check_html import as_html

    (tmp_path / "report.html").write_text(as_html(derive.check(EXAMPLE, jobs=0)), encoding="utf-8")
    (tmp_path / "driver.html").write_text(DRIVER, encoding="utf-8")
    command = [
        program("chromium"),
        "--headless",
        "--no-sandbox",
        "--disable-background-networking",
        "--disable-component-update",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--allow-file-access-from-files",
        f"--user-data-dir={tmp_path / 'profile'}",
        "--dump-dom",
        (tmp_path / "driver.html").as_uri(),
    ]
    page = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    assert json.loads(unescape(re.search("<pre>(.*?)</pre>", page)[1])) == {
        "before": False,
        "after": True,
        "labels": ["✓ proved", "✗ refuted", "✗ refuted", "△ conditional"],
        "errors": [True, True],
        "marks": ["=", "=", r"\le", r"\le"],
        "stacked": True,
        "fits": True,
        "fetched": 0,
    }


def test_the_cell_magic(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    shell = pytest.importorskip("IPython").InteractiveShell()
    shell.run_line_magic("load_ext", "derive")
    report = shell.run_cell_magic("derive", "", "Let $x > 0$. Then $$x + 1 > 2x.$$")
    shown, _ = shell.display_formatter.format(report)
    assert "<math" in shown["text/html"]
    assert shown["text/plain"].endswith("1 refuted")


def test_python_takes_latex_or_sympy():
    x = sympy.Symbol("x")
    assert derive.check(formula=r"x^2 \ge x", given="Let $x \\ge 1$.").proved
    assert derive.check(formula=x**2 >= x, given="Let $x > 0$.").steps[0].verdict == "refuted"
    with pytest.raises(derive.InputError):
        derive.check()
