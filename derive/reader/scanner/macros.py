"""Macros, and how a call or a conditional is replaced by what it stands for."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from derive.reader.scanner.cursor import Cursor, spell
from derive.reader.tokens import Token

NO_VALUE, TRUE, FALSE = "\\NoValue", "\\BooleanTrue", "\\BooleanFalse"


def commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


KNOWN_CONDITIONS = commands("iftrue iffalse ifmmode ifinner")
OTHER_CONDITIONS = commands(
    "if ifx ifnum ifdim ifodd ifcase ifcat ifvmode ifhmode ifvoid ifhbox ifvbox ifeof ifdefined "
    "ifcsname ifpdf ifxetex ifluatex ifPDFTeX ifXeTeX ifLuaTeX"
)
# The values of the first argument that choose the first branch, or, if negated, the second.
_TESTS = {
    "IfNoValue": (NO_VALUE, True),
    "IfValue": (NO_VALUE, False),
    "IfBoolean": (TRUE, True),
}
_BRANCHINGS = {
    f"\\{name}{branches}": (value, sense, branches)
    for name, (value, sense) in _TESTS.items()
    for branches in ("TF", "T", "F")
} | dict.fromkeys(commands("ifblank ifstrempty IfBlankTF"), ("", True, "TF"))
CONTROL = (
    KNOWN_CONDITIONS
    | OTHER_CONDITIONS
    | frozenset(_BRANCHINGS)
    | commands("else fi @ifstar @ifnextchar mathchoice")
)


@dataclass(frozen=True)
class Parameter:
    kind: Literal["required", "optional", "flag", "until", "literal"] = "required"
    opener: str = "["
    closer: str = "]"
    default: tuple[str, ...] = (NO_VALUE,)


@dataclass(frozen=True)
class Macro:
    """A number in `body` is an argument. An `alias` names a built-in, and is not expanded again."""

    body: tuple[str | int, ...] = ()
    parameters: tuple[Parameter, ...] = ()
    alias: str | None = None
    usual: bool = False


@dataclass
class Macros:
    """An environment is the two macros `\\begin{name}` and `\\end{name}`."""

    table: dict[str, Macro] = field(default_factory=dict)
    theorems: dict[str, str] = field(default_factory=dict)  # environment to printed name
    flags: dict[str, bool] = field(default_factory=dict)  # those of \newif

    def copy(self) -> "Macros":
        return Macros(dict(self.table), dict(self.theorems), dict(self.flags))

    def is_condition(self, name: str) -> bool:
        return (
            name in KNOWN_CONDITIONS
            or name in OTHER_CONDITIONS
            or name in self.flags
            or name.startswith("\\if@")
        )


def read_arguments(cursor: Cursor, macro: Macro, offset: int) -> list[list[Token]] | None:
    arguments = []
    for parameter in macro.parameters:
        value: list[Token] | None
        match parameter.kind:
            case "literal":
                if not cursor.accept(parameter.opener):
                    return None
                continue
            case "flag":
                value = [Token(TRUE if cursor.accept(parameter.opener) else FALSE, offset)]
            case "optional":
                value = cursor.delimited(parameter.opener, parameter.closer)
                if value is None:
                    value = [Token(text, offset) for text in parameter.default]
            case "until":
                value = cursor.until(parameter.closer)
            case "required":
                value = cursor.argument()
        if value is None:
            return None
        arguments.append(value)
    return arguments


def expand(cursor: Cursor, call: Token, macro: Macro) -> bool:
    """Put the meaning of a call in its place. False if an argument is missing."""
    arguments = read_arguments(cursor, macro, call.offset)
    if arguments is None:
        return False
    tokens: list[Token] = []
    for part in macro.body:
        if isinstance(part, str):
            tokens.append(Token(part, call.offset))
        elif part < len(arguments):
            cursor.charge(len(arguments[part]) // 4, call.offset, f"{call.text} expands too far")
            tokens += arguments[part]
    cursor.push_expansion(tokens, call)
    return True


def follow_control(cursor: Cursor, token: Token, macros: Macros, in_math: bool) -> None:
    """Take the branch that TeX would. Where that is unknown, both are left to be read."""
    name = token.text
    if name == "\\fi":
        del cursor.conditions[-1:]
    elif name == "\\else":
        if cursor.conditions and cursor.conditions[-1]:
            cursor.conditions.pop()
            _skip_branch(cursor, macros)
    elif macros.is_condition(name):
        known = {"\\iftrue": True, "\\iffalse": False, "\\ifmmode": in_math, "\\ifinner": False}
        value = known.get(name, macros.flags.get(name))
        if value is not False or _skip_branch(cursor, macros) == "\\else":
            cursor.conditions.append(bool(value))
    else:
        cursor.push_expansion(_chosen_argument(cursor, name), token)


def _chosen_argument(cursor: Cursor, name: str) -> Sequence[Token]:
    if name == "\\mathchoice":
        return [cursor.argument() for _ in range(4)][0] or ()  # noqa: RUF015 (all are read)
    if name in _BRANCHINGS:
        value, sense, letters = _BRANCHINGS[name]
        holds = (spell(cursor.argument() or ()) == value) == sense
        return {letter: cursor.argument() for letter in letters}.get("T" if holds else "F") or ()
    wanted = "*" if name == "\\@ifstar" else cursor.word()
    yes, no = cursor.argument(), cursor.argument()
    holds = cursor.accept("*") if name == "\\@ifstar" else cursor.peek() == wanted
    return (yes if holds else no) or ()


def _skip_branch(cursor: Cursor, macros: Macros) -> str:
    position, directives, depth = cursor.position, dict(cursor.directives), 0
    while token := cursor.next():
        if macros.is_condition(token.text):
            depth += 1
        elif depth == 0 and token.text in ("\\else", "\\fi"):
            cursor.directives = directives
            return token.text
        elif token.text == "\\fi":
            depth -= 1
    cursor.rewind(position)
    return ""
