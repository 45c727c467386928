"""From a file to its stream of items. Nothing in a document is ever executed."""

from pathlib import Path

from derive.reader import limits
from derive.reader.items import Format, Item, Source, Span
from derive.reader.limits import ReadError
from derive.reader.scanner.configuration import Inheritance
from derive.reader.scanner.context import Context
from derive.reader.scanner.cursor import LATEX, MARKDOWN, Cursor
from derive.reader.scanner.definitions import usual_macros
from derive.reader.scanner.files import notebook_cells, read_text, with_unix_newlines
from derive.reader.scanner.formula import read_formula
from derive.reader.scanner.latex import LatexWalker
from derive.reader.scanner.markdown import MarkdownWalker
from derive.reader.scanner.project import DOCUMENT_CLASS, Project, default_root
from derive.reader.tokens import Token

# By suffix in lower case.
SUFFIXES: dict[str, Format] = {
    ".tex": "latex",
    ".md": "markdown",
    ".markdown": "markdown",
    ".qmd": "markdown",
    ".rmd": "markdown",
    ".txt": "text",
    ".ipynb": "notebook",
}


class Scanner:
    """Scans many files, and searches each root once. Make a new one when files have changed."""

    def __init__(self, root: str | Path | None = None) -> None:
        self._root = None if root is None else Path(root)
        self._roots: dict[Path, Inheritance] = {}

    @property
    def opened(self) -> list[Path]:
        """The files that were read as includes, or for their macros."""
        return [path for root in self._roots.values() for path in root.project.opened]

    def scan(self, path: str | Path) -> list[Item]:
        """The items of a file and of those that it includes. Raises `ReadError`."""
        file = Path(path)
        source = Source(str(path), read_text(file))
        format = SUFFIXES.get(file.suffix.lower())
        if format is None:
            raise ReadError(f"{path}: not one of the file types {', '.join(SUFFIXES)}")
        root = self._root or default_root(file)
        if root not in self._roots:
            self._roots[root] = Inheritance(Project(root))
        inheritance, file = self._roots[root], file.parent.resolve() / file.name
        context = Context(usual_macros(), inheritance.project, [file], str(path))
        if format != "latex":
            context.macros = inheritance.for_folder(file, site=True)
        elif not DOCUMENT_CLASS.search(source.text):
            context.macros, context.main = inheritance.for_fragment(file)
        return _walk(source, format, context)


def scan(path: str | Path, root: str | Path | None = None) -> list[Item]:
    """The items of one file. Includes are followed only within `root`."""
    return Scanner(root).scan(path)


def scan_text(text: str, path: str = "<text>", format: Format = "markdown") -> list[Item]:
    """The items of a text that is in no file, and so includes none."""
    if len(text) > limits.MAX_FILE_BYTES:
        raise ReadError(f"{path}: larger than the limit of {limits.MAX_FILE_BYTES:,} bytes")
    return _walk(Source(path, with_unix_newlines(text)), format, Context(usual_macros()))


def tokenize(latex: str) -> list[Token]:
    """The tokens of one formula, written without delimiters, under the usual macros."""
    formula = read_formula(Cursor(Source("<formula>", latex), MARKDOWN), usual_macros(), "", "")
    return formula.tokens if formula else []


def _walk(source: Source, format: Format, context: Context) -> list[Item]:
    if format == "latex" or (format == "text" and DOCUMENT_CLASS.search(source.text)):
        cursor = Cursor(source, LATEX)
        LatexWalker(cursor, context).walk_file()
        return context.stream.finish(Span(source, cursor.end, cursor.end))
    last = source
    for last in notebook_cells(source) if format == "notebook" else [source]:
        context.stream.cells.append(last)
        MarkdownWalker(Cursor(last, MARKDOWN), context).walk_file()
    return context.stream.finish(Span(last, len(last.text), len(last.text)))
