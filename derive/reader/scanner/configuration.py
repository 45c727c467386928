"""The macros that a file gets from elsewhere: its main file, or its site's configuration."""

import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from derive.reader.items import Source
from derive.reader.limits import ReadError
from derive.reader.scanner.context import Context, load_definitions, read_definitions
from derive.reader.scanner.cursor import LATEX, Cursor
from derive.reader.scanner.definitions import install, lex, usual_macros
from derive.reader.scanner.macros import Macros, Parameter
from derive.reader.scanner.project import TEX_SUFFIXES, Project, nearest_first

_MACRO_FILE = re.compile(r"macro|preamble|^defs|^(?:new)?commands|^notations?\.|^header\.", re.I)
_SITE_FILE = re.compile(r"mathjax|katex|(?:^|/)_(?:includes|layouts)/", re.I)
_SETTINGS = frozenset(
    [
        "_quarto.yml",
        "_quarto.yaml",
        "_metadata.yml",
        "_config.yml",
        "_output.yml",
        "myst.yml",
        "mkdocs.yml",
        "conf.py",
        "index.Rmd",
    ]
)
_TABLE = re.compile(r"""\b(?:[Mm]acros|math)["']?\s*[:=]""")
_STRING = r"""(?:"(?>(?:[^"\\\n]++|\\.)*)"|'[^'\n]*+')"""
_ENTRY = re.compile(
    rf"""(?<![\w\\])["']?\\{{0,2}}(?P<name>[A-Za-z]+)["']?[ \t]*:\s*(?:[\[-]\s*)?r?"""
    rf"(?P<body>{_STRING}|\\[^\n]*)(?:\s*[,-]\s*(?P<count>[1-9])(?:\s*,\s*(?P<default>{_STRING}))?)?"
)
_NAMED_FILE = re.compile(r"(?<![\w./-])[\w./-]+\.(?:tex|sty)\b")


def read_settings(source: Source, start: int, end: int, context: Context) -> None:
    """Take the macros of a MathJax or KaTeX table, and any LaTeX that the settings hold or name."""
    text = source.text[start:end]
    for name in _NAMED_FILE.finditer(text):
        load_definitions(name[0], ".sty", source.place(start + name.start()), context)
    if table := _TABLE.search(text):
        for entry in _ENTRY.finditer(text, table.end()):
            body = _unquoted(entry["body"])
            if "\\" not in body or body.startswith(("\\(", "\\[")):
                continue
            count = int(entry["count"] or max(re.findall("#([1-9])", body), default=0))
            parameters = [Parameter()] * count
            if entry["default"]:
                default = tuple(token.text for token in lex(_unquoted(entry["default"])))
                parameters[0] = Parameter("optional", default=default)
            install(context.macros, "\\" + entry["name"], tuple(parameters), lex(body))
    read_definitions(Cursor(source, LATEX, start, end), context)


def _unquoted(value: str) -> str:
    return (value[1:-1] if value[0] in "\"'" else value).replace("\\\\", "\\")


class Inheritance:
    """Each main file and each folder's configuration is read once, however many files ask."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._read_mains: dict[Path, Context] = {}
        self._mains_near: dict[Path, list[Path]] = {}
        self._folders: dict[tuple[Path, bool], Macros] = {}

    def for_fragment(self, path: Path) -> tuple[Macros, Path | None]:
        """The macros of a LaTeX file with no preamble, and the main file that includes it."""
        if path.parent not in self._mains_near:
            self._mains_near[path.parent] = nearest_first(self.project.main_files, path)
        mains = self._mains_near[path.parent]
        for main in mains:
            if macros := (self._main(main).inherited or {}).get(path):
                return macros.copy(), main
        # The include may be made by a macro or a script. Take a book above the file to be its own.
        for main in mains:
            text = self.project.text_or_nothing(main)
            if path.is_relative_to(main.parent) and re.search(r"\\in(?:put|clude)\b", text):
                return self._main(main).macros.copy(), None
        return self.for_folder(path, site=False), None

    def _main(self, main: Path) -> Context:
        if main not in self._read_mains:
            context = Context(usual_macros(), self.project, [main], str(main), inherited={})
            with suppress(ReadError):
                read_definitions(Cursor(Source(str(main), self.project.text(main)), LATEX), context)
            self._read_mains[main] = context
        return self._read_mains[main]

    @cached_property
    def _candidates(self) -> list[Path]:
        def holds_macros(path: Path) -> bool:
            relative = path.relative_to(self.project.root)
            return bool(
                path.name in _SETTINGS
                or _MACRO_FILE.search(path.name)
                or _MACRO_FILE.search(relative.parent.name)
                or (_SITE_FILE.search(relative.as_posix()) and path.suffix in (".js", ".html"))
            )

        return [path for path in self.project.files if holds_macros(path)]

    def for_folder(self, path: Path, site: bool) -> Macros:
        """The macros of the files that are named as holding some. The nearest has the last word."""
        if (path.parent, site) not in self._folders:
            macros = usual_macros()
            for other in reversed(nearest_first(self._candidates, path)):
                tex, above = other.suffix in TEX_SUFFIXES, path.is_relative_to(other.parent)
                if (((tex and site) or other.name in _SETTINGS) and not above) or not (tex or site):
                    continue
                source = Source(str(other), self.project.text_or_nothing(other))
                context = Context(macros, self.project, [other], str(other))
                with suppress(ReadError):
                    if tex:
                        read_definitions(Cursor(source, LATEX), context)
                    else:
                        read_settings(source, 0, len(source.text), context)
            self._folders[path.parent, site] = macros
        return self._folders[path.parent, site].copy()
