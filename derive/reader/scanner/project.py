"""The files under a root: which may be included, and which may hold a document's macros."""

import os
import re
from functools import cached_property
from pathlib import Path

from derive.reader import limits
from derive.reader.limits import ReadError
from derive.reader.scanner.files import read_text

TEX_SUFFIXES = frozenset({".tex", ".sty", ".cls", ".ltx", ".def", ".cfg", ".tikz", ".pgf", ".bbl"})
MARKDOWN_SUFFIXES = frozenset({".md", ".markdown", ".qmd", ".rmd"})
_CONFIGURATION_SUFFIXES = frozenset({".yml", ".yaml", ".js", ".html", ".json"})
_SUFFIXES = TEX_SUFFIXES | MARKDOWN_SUFFIXES | _CONFIGURATION_SUFFIXES
_FOREIGN_FOLDERS = frozenset({"node_modules", "site-packages", "__pycache__", "_site", "_build"})
_PROVIDES = re.compile(r"\\Provides(?:Package|Class)\{([^{}]*)\}")
DOCUMENT_CLASS = re.compile(r"^[ \t]*\\document(?:class|style)\b(?![^\n]*\{subfiles\})", re.M)


class IncludeRefused(Exception):
    """The message says why."""


def default_root(path: Path) -> Path:
    """The file's git repository, else its folder."""
    folder = path.absolute().parent.resolve()
    return next((one for one in (folder, *folder.parents) if (one / ".git").exists()), folder)


class Project:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._texts: dict[Path, str] = {}
        self._above: dict[Path, list[Path]] = {}

    def text(self, path: Path) -> str:
        if path not in self._texts:
            self._texts[path] = read_text(path)
        return self._texts[path]

    @property
    def opened(self) -> list[Path]:
        return list(self._texts)

    def text_or_nothing(self, path: Path) -> str:
        """For files that nobody asked for, whose faults are no concern of this document."""
        try:
            return self.text(path)
        except ReadError:
            return self._texts.setdefault(path, "")

    @cached_property
    def files(self) -> list[Path]:
        found: list[Path] = []
        seen = 0
        for folder, folders, names in os.walk(self.root):
            folders[:] = sorted(f for f in folders if f[0] != "." and f not in _FOREIGN_FOLDERS)
            for name in sorted(names):
                if name[name.rfind(".") :].lower() in _SUFFIXES or name == "conf.py":
                    path = Path(folder, name)
                    if not path.is_symlink():
                        found.append(path)
            seen += len(names) + 1
            if seen > limits.MAX_SEARCHED_FILES:
                break
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        table: dict[str, list[Path]] = {}
        for path in self.files:
            table.setdefault(path.name, []).append(path)
            # A package may be installed under the name that it declares.
            if path.suffix in (".sty", ".cls"):
                for name in _PROVIDES.findall(self.text_or_nothing(path)):
                    table.setdefault(name + path.suffix, []).append(path)
        return table

    @cached_property
    def main_files(self) -> list[Path]:
        texts = ((p, self.text_or_nothing(p)) for p in self.files if p.suffix == ".tex")
        return [path for path, text in texts if DOCUMENT_CLASS.search(text)]

    def folders_above(self, path: Path) -> list[Path]:
        """From the file's own folder up to the root."""
        if path not in self._above:
            self._above[path] = [one for one in path.parents if one.is_relative_to(self.root)]
        return self._above[path]

    def find(self, name: str, suffix: str, including: list[Path]) -> Path | None:
        """The file that `name` means, given the chain of files that leads to the include."""
        names = [name] if name.endswith(suffix) else [name + suffix, name]
        folders = [including[0].parent, including[-1].parent, *self.folders_above(including[-1])]
        try:
            for folder in dict.fromkeys(folders):
                for candidate in names:
                    if not os.path.isfile(os.path.join(folder, candidate)):  # noqa: PTH113, PTH118
                        continue  # most packages are not here, and `Path` is slow to say so
                    path = (folder / candidate).resolve()
                    if path.is_relative_to(self.root):
                        if path.suffix.lower() in TEX_SUFFIXES | MARKDOWN_SUFFIXES:
                            return path
                        if suffix == ".tex":
                            raise IncludeRefused("it is not a TeX file")
            if not (folders[0] / names[0]).resolve().is_relative_to(self.root):
                raise IncludeRefused(f"it lies outside {self.root}; --root sets another folder")
        except (OSError, ValueError, RuntimeError):
            return None
        # TeX also has search paths, which build scripts set.
        wanted = Path(names[0])
        tail = wanted.parent.parts[::-1]
        named = self._by_name.get(wanted.name, ())
        matches = [path for path in named if path.parent.parts[::-1][: len(tail)] == tail]
        return next(iter(nearest_first(matches, including[-1])), None)


def nearest_first(paths: list[Path], origin: Path) -> list[Path]:
    above = set(origin.parents)

    def distance(path: Path) -> tuple[int, int]:
        return -len(above.intersection(path.parents)), len(path.parts)

    return sorted(paths, key=distance)
