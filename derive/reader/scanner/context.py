"""What the files of one document share as they are read, and how one includes another."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from derive.reader import limits
from derive.reader.items import Source
from derive.reader.limits import ReadError
from derive.reader.model import Notice, Place
from derive.reader.scanner.cursor import LATEX, Cursor, spell
from derive.reader.scanner.definitions import DEFINERS, define
from derive.reader.scanner.macros import Macros, commands, expand, follow_control
from derive.reader.scanner.project import IncludeRefused, Project
from derive.reader.scanner.stream import Stream
from derive.reader.tokens import Token

_IMPORTS = commands("import subimport inputfrom subinputfrom includefrom subincludefrom")
INPUTS = _IMPORTS | commands("input include subfile InputIfFileExists")
PACKAGES = dict.fromkeys(commands("usepackage RequirePackage"), ".sty") | dict.fromkeys(
    commands("documentclass LoadClass"), ".cls"
)
_COMMAND_OR_COMMENT = re.compile(
    r"%|\\(?:\\|%|(?:[a-z]*new|provide|[gex]?def|let|Let|New|Renew|Provide|[Dd]eclare|if|else|fi"
    r"|(?:sub)?(?:in|import|file)|Input|usepackage|Require|documentclass|Load|endinput"
    r"|[A-Za-z@]*(?:true|false)\b|begin\{(?:document|comment|verbatim|lstlisting)\}))"
)
_BARE_NAME = re.compile(r"[ \t]*([^\s{}\\%]+)")
_FLAG_SETTING = re.compile(r"\\(.+)(true|false)")


@dataclass
class Context:
    """`chain` is the open files, outermost first. `shown` is that first file's path as given."""

    macros: Macros
    project: Project | None = None
    chain: list[Path] = field(default_factory=list)
    shown: str = ""
    stream: Stream = field(default_factory=Stream)
    inherited: dict[Path, Macros] | None = None  # if wanted: the macros at the start of each file
    main: Path | None = None  # the file that includes the first, and that names are relative to
    _packages: set[Path] = field(default_factory=set)
    _files: int = 0
    _size: int = 0

    def notice(self, place: Place, message: str) -> None:
        self.stream.add(Notice(place, message))

    @contextmanager
    def included(self, name: str, suffix: str, place: Place) -> Iterator[Source | None]:
        """The named file, or None. A missing package, or part of one, is taken to be standard."""
        path = self._locate(name, suffix, place)
        if path is None or self.project is None:
            yield None
            return
        text = self.project.text(path)
        self._files += 1
        self._size += len(text)
        for amount, limit, what in (
            (len(self.chain), limits.MAX_INCLUDE_DEPTH, "levels"),
            (self._files, limits.MAX_INCLUDED_FILES, "files"),
            (self._size, limits.MAX_FILE_BYTES, "bytes"),
        ):
            if amount > limit:
                reason = f"includes go past the limit of {limit:,} {what}"
                raise ReadError(f"{place.path}:{place.line}: {reason}")
        if self.inherited is not None and path not in self.inherited:
            self.inherited[path] = self.macros.copy()
        relative = os.path.relpath(path, self.chain[0].parent)
        self.chain.append(path)
        yield Source(os.path.normpath(Path(self.shown).parent / relative), text)
        self.chain.pop()

    def _locate(self, name: str, suffix: str, place: Place) -> Path | None:
        package = suffix in PACKAGES.values()
        try:
            chain = [self.main, *self.chain] if self.main else self.chain
            path = self.project.find(name, suffix, chain) if self.project and name else None
            if package:
                if path is None or path in self._packages:
                    return None
                self._packages.add(path)
            elif path is None and self._packages.intersection(self.chain):
                return None
            elif path is None:
                raise IncludeRefused("it was not found")
            elif path in self.chain:
                raise IncludeRefused("it includes itself")
        except IncludeRefused as refusal:
            self.notice(place, f"{name} is not included: {refusal}")
            return None
        return path


def included_name(cursor: Cursor, command: str, macros: Macros) -> str:
    if cursor.peek() != "{" and not cursor.pending:
        bare = _BARE_NAME.match(cursor.text, cursor.position, cursor.end)
        cursor.position = bare.end() if bare else cursor.position
        return bare[1] if bare else ""
    name = _expanded_word(cursor, macros)
    return (f"{name.rstrip('/')}/{cursor.word()}" if command in _IMPORTS else name).strip('"')


def _expanded_word(cursor: Cursor, macros: Macros) -> str:
    argument = cursor.argument() or []
    floor = len(cursor.pending)
    cursor.push(argument)
    tokens = []
    while len(cursor.pending) > floor:
        token = cursor.pending.pop()
        macro = macros.table.get(token.text)
        if macro is None or macro.parameters or not expand(cursor, token, macro):
            tokens.append(token)
    return spell(tokens)


def load_packages(cursor: Cursor, token: Token, context: Context) -> None:
    cursor.delimited()
    for name in cursor.word().split(","):
        load_definitions(
            name.strip(), PACKAGES[token.text], cursor.source.place(token.offset), context
        )


def load_definitions(name: str, suffix: str, place: Place, context: Context) -> None:
    with context.included(name, suffix, place) as source:
        if source:
            read_definitions(Cursor(source, LATEX), context)


def read_definitions(cursor: Cursor, context: Context, stop: str = "") -> None:
    """Pass over a preamble or a macro file, taking in only its definitions and includes."""
    macros = context.macros
    while True:
        if not cursor.pending:
            found = _COMMAND_OR_COMMENT.search(cursor.text, cursor.position, cursor.end)
            cursor.position = found.start() if found else cursor.end
        token = cursor.next()
        if token is None or (token.text == "\\endinput" and not cursor.conditions):
            return
        if token.text == stop:
            return
        text = token.text
        if text in DEFINERS:
            define(cursor, token, macros)
        elif text in PACKAGES:
            load_packages(cursor, token, context)
        elif text in INPUTS:
            place = cursor.source.place(token.offset)
            load_definitions(included_name(cursor, text, macros), ".tex", place, context)
        elif macros.is_condition(text) or text in ("\\else", "\\fi"):
            follow_control(cursor, token, macros, in_math=False)
        elif text in ("\\begin{comment}", "\\begin{verbatim}", "\\begin{lstlisting}"):
            cursor.skip_past(text.replace("begin", "end", 1))
        elif (flag := _FLAG_SETTING.fullmatch(text)) and f"\\if{flag[1]}" in macros.flags:
            macros.flags[f"\\if{flag[1]}"] = flag[2] == "true"
