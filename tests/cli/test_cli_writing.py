from pathlib import Path

import pytest

from derive.writing import write_whole


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError("the disk is full")

    path = tmp_path / "report.txt"
    path.write_text("old")
    monkeypatch.setattr(Path, "replace", fail)
    with pytest.raises(OSError, match="full"):
        write_whole(b"new", path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_replaced_file_keeps_its_permissions(tmp_path):
    path = tmp_path / "report.txt"
    path.touch(0o600)
    mode = path.stat().st_mode
    write_whole(b"new", path)
    assert (path.read_text(), path.stat().st_mode) == ("new", mode)


@pytest.mark.parametrize("name", ["ours.sty", "more.tex"])
def test_a_file_of_macros_is_an_input_too(derive, tmp_path, name):
    texts = {
        "main.tex": r"\usepackage{ours} \input{more} $\one < \two$",
        "ours.sty": r"\newcommand{\one}{1}",
        "more.tex": r"\newcommand{\two}{2}",
    }
    for each, text in texts.items():
        (tmp_path / each).write_text(text)
    assert (
        "is an input" in derive("check", str(tmp_path / "main.tex"), "-o", str(tmp_path / name)).err
    )
    assert (tmp_path / name).read_text() == texts[name]
