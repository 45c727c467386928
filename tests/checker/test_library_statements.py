"""The kernel checks a proof, but not that the statement deserves its name. So each is pinned."""

from pathlib import Path

from derive.checker.library import library

PINNED = Path(__file__).with_name("library_statements.txt")


def statements():
    for name, entry in library().items():
        yield f"{name} ({entry.status})"
        yield from (f"    given {hypothesis}" for hypothesis in entry.hypotheses)
        yield from (f"    then  {conclusion}" for conclusion in entry.conclusions)


def test_each_theorem_says_what_is_pinned():
    assert list(statements()) == PINNED.read_text(encoding="utf-8").splitlines()


def test_most_of_the_library_is_proved():
    statuses = [entry.status for entry in library().values()]
    assert statuses.count("proved") >= 60
    assert statuses.count("cited") <= 15


if __name__ == "__main__":
    PINNED.write_text("".join(f"{line}\n" for line in statements()), encoding="utf-8")
