import pickle

import pytest

from derive.checker import kept
from derive.checker.library import library


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(kept, "FOLDER", tmp_path / "copies")
    return kept.FOLDER


def test_a_copy_serves_only_the_same_text_and_reader(folder, monkeypatch):
    assert kept.kept("chapter", "a", str.upper) == "A"
    assert kept.kept("chapter", "a", str.lower) == "A"
    assert kept.kept("chapter", "b", str.upper) == "B"
    monkeypatch.setattr(kept, "_reader", lambda: "a later one")
    assert kept.kept("chapter", "b", str.lower) == "b"


def test_no_place_for_a_copy_is_no_error(folder):
    folder.write_text("a file is in the way")
    assert kept.kept("chapter", "a", str.upper) == "A"


def test_kept_statements_are_those_that_are_written():
    chapter = library()["hoeffding"].chapter
    for name, fresh in chapter.read(chapter.text).items():
        assert chapter.entries[name].lemmas == pickle.loads(pickle.dumps(fresh.lemmas))
