"""The commands that define macros and environments, and the usual meanings of undefined ones."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from types import MappingProxyType

from derive.reader.items import Source
from derive.reader.scanner.cursor import LATEX, Cursor, spell
from derive.reader.scanner.macros import (
    CONTROL,
    OTHER_CONDITIONS,
    Macro,
    Macros,
    Parameter,
    commands,
)
from derive.reader.tokens import Token

_NEW_COMMAND = commands(
    "newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd renewrobustcmd"
)
_DEF = commands("def gdef edef xdef")
_XPARSE = frozenset(
    f"\\{verb}{kind}DocumentCommand"
    for verb in ("New", "Renew", "Provide", "Declare")
    for kind in ("", "Expandable")
)
_ENVIRONMENT = commands(
    "newenvironment renewenvironment NewDocumentEnvironment RenewDocumentEnvironment"
)
_PAIRED = commands("DeclarePairedDelimiter DeclarePairedDelimiterX DeclarePairedDelimiterXPP")
_THEOREM = commands("newtheorem newmdtheoremenv spnewtheorem newtcbtheorem declaretheorem")
DEFINERS = (
    _NEW_COMMAND
    | _DEF
    | _XPARSE
    | _ENVIRONMENT
    | _PAIRED
    | _THEOREM
    | commands("let LetLtxMacro NewCommandCopy DeclareMathOperator newif")
)

# Redefining these changes their look, never their meaning.
_CORE = DEFINERS | commands(
    "frac dfrac tfrac binom sqrt left right middle big Big bigg Bigg le leq ge geq leqslant "
    "geqslant ne neq in sum prod int lim sup inf max min cdot times cdots ldots dots mid "
    "subseteq cup cap bigcup bigcap infty to implies iff forall exists begin end item par label "
    "ref eqref cite tag text mbox textbf textit emph mathbb mathrm mathbf mathcal operatorname "
    "overline bar hat tilde widehat widetilde part chapter section subsection subsubsection "
    "paragraph footnote caption input include usepackage documentclass maketitle qed qedhere "
    "ensuremath quad qquad relax else fi url href index [ ] ( ) \\ { } , ; ! |"
)
_CORE_ENVIRONMENT = re.compile(
    r"\\(?:begin|end)\{(?:document|equation|align|aligned|gather|multline|eqnarray|split|cases"
    r"|array|[pbvV]?matrix|itemize|enumerate|description)\*?\}"
)
_PROGRAMMING = OTHER_CONDITIONS | commands(
    "csname expandafter futurelet catcode setbox loop ifthenelse mathpalette ooalign "
    "noexpand advance mathchardef mathcode foreach tikz qopname @ifundefined @for IfEq IfStrEq "
    "ifdefempty ifdef afterassignment iftoggle ifbool ifstrequal"
)
# A command of LaTeX3, such as \int_eval:n.
_EXPL3 = re.compile(r"\\[a-z]{2,}_[a-z_]{2,}:[nNxocVveTF]")
_XPARSE_LETTER = re.compile(r"[mosg]|[OG]\{((?:[^{}]|\{[^{}]*\})*)\}|t(.)|[dr](.)(.)|[\s+!]")


@cache
def _usual_table() -> Mapping[str, Macro]:
    text = files(__package__).joinpath("usual.tex").read_text(encoding="utf-8")
    cursor, macros = Cursor(Source("usual.tex", text), LATEX), Macros()
    while token := cursor.next():
        if token.text in DEFINERS:
            define(cursor, token, macros)
    return MappingProxyType(
        {name: Macro(m.body, m.parameters, m.alias, True) for name, m in macros.table.items()}
    )


def usual_macros() -> Macros:
    return Macros(dict(_usual_table()))


def lex(latex: str) -> list[Token]:
    return list(iter(Cursor(Source("", latex), LATEX).next, None))


def define(cursor: Cursor, command: Token, macros: Macros) -> None:
    """Read the definition that `command` starts."""
    kind = command.text
    if kind in _THEOREM:
        _define_theorem(cursor, kind, macros)
        return
    cursor.accept("*")
    name = cursor.word()
    if kind == "\\newif":
        macros.flags[name] = False
    elif kind in _ENVIRONMENT:
        parameters = _xparse(cursor.word()) if "Document" in kind else _counted(cursor)
        install(macros, f"\\begin{{{name}}}", parameters, cursor.argument())
        install(macros, f"\\end{{{name}}}", (), cursor.argument())
    elif kind in _DEF:
        install(macros, name, _pattern(cursor), cursor.argument())
    elif kind == "\\DeclareMathOperator":
        install(macros, name, (), [*lex("\\operatorname{"), *(cursor.argument() or ()), *lex("}")])
    elif kind in _PAIRED:
        _define_paired(cursor, kind, name, macros)
    elif kind in _NEW_COMMAND or kind in _XPARSE:
        parameters = _xparse(cursor.word()) if kind in _XPARSE else _counted(cursor)
        body, old = cursor.argument(), macros.table.get(name)
        if not kind.lower().startswith("\\provide") or old is None or old.usual:
            install(macros, name, parameters, body)
    else:
        cursor.accept("=")
        _let(macros, name, cursor.word())


def install(
    macros: Macros,
    name: str,
    parameters: tuple[Parameter, ...] | None,
    body: Sequence[Token] | None,
    shift: int = 0,
) -> None:
    """A definition that cannot be followed leaves the usual meaning, or none."""
    if not _definable(name) or body is None:
        return
    texts = [token.text for token in body]
    if name.startswith(("\\begin{", "\\end{")) and not _PROGRAMMING.isdisjoint(texts):
        texts = [text for text in texts if text.startswith(("\\begin{", "\\end{"))]
    internal = any("@" in text[1:] and text not in CONTROL for text in texts)
    if (
        parameters is None
        or _EXPL3.search("".join(texts))
        or not _PROGRAMMING.isdisjoint(texts)
        or (internal and name in _usual_table())
    ):
        _forget(macros, name)
    else:
        macros.table[name] = Macro(_with_slots(texts, shift), parameters)


def _definable(name: str) -> bool:
    core = name in _CORE or name in CONTROL or _CORE_ENVIRONMENT.fullmatch(name)
    return name.startswith("\\") and not core and name != "\\csname"


def _forget(macros: Macros, name: str) -> None:
    macros.table.pop(name, None)
    if name in _usual_table():
        macros.table[name] = _usual_table()[name]


def _let(macros: Macros, name: str, target: str) -> None:
    if target in ("\\iftrue", "\\iffalse"):
        macros.flags[name] = target == "\\iftrue"
    elif not _definable(name):
        return
    elif target in ("", "\\relax", "\\undefined", "\\@undefined"):
        _forget(macros, name)
    else:
        macros.table[name] = macros.table.get(target) or Macro(alias=target)


def _with_slots(texts: list[str], shift: int) -> tuple[str | int, ...]:
    body: list[str | int] = []
    remaining = iter(texts)
    for text in remaining:
        if text != "#":
            body.append(text)
        elif (following := next(remaining, "#")) in "123456789":
            body.append(int(following) - 1 + shift)
        else:
            body.append(following)
    return tuple(body)


def _counted(cursor: Cursor) -> tuple[Parameter, ...] | None:
    """The `[2][default]` of \\newcommand."""
    count = spell(cursor.delimited() or ()) or "0"
    default = cursor.delimited()
    if not re.fullmatch("[0-9]", count):
        return None
    if default is None:
        return (Parameter(),) * int(count)
    first = Parameter("optional", default=tuple(token.text for token in default))
    return (first, *(Parameter(),) * (int(count) - 1))


def _pattern(cursor: Cursor) -> tuple[Parameter, ...] | None:
    """The `(#1,#2)` of \\def."""
    parameters: list[Parameter] = []
    while cursor.peek() not in ("{", "}", "", "\\par") and (token := cursor.next_visible()):
        if token.text == "#":
            if cursor.peek() != "{":
                cursor.next()
                parameters.append(Parameter())
        elif parameters and parameters[-1].kind == "required":
            parameters[-1] = Parameter("until", closer=token.text)
        else:
            parameters.append(Parameter("literal", token.text))
    return tuple(parameters)


def _xparse(specification: str) -> tuple[Parameter, ...] | None:
    parameters = []
    if _XPARSE_LETTER.sub("", specification):
        return None
    for match in _XPARSE_LETTER.finditer(specification):
        letter = match[0][0]
        if letter == "m":
            parameters.append(Parameter())
        elif letter in "st":
            parameters.append(Parameter("flag", match[2] or "*"))
        elif letter in "dr":
            parameters.append(Parameter("optional", match[3], match[4]))
        elif letter in "og":
            opener, closer = ("[", "]") if letter == "o" else ("{", "}")
            parameters.append(Parameter("optional", opener, closer))
        elif letter in "OG":
            default = tuple(token.text for token in lex(match[1]))
            opener, closer = ("[", "]") if letter == "O" else ("{", "}")
            parameters.append(Parameter("optional", opener, closer, default))
    return tuple(parameters)


def _define_paired(cursor: Cursor, kind: str, name: str, macros: Macros) -> None:
    def part(present: bool = True) -> list[Token]:
        return (cursor.argument() or []) if present else []

    own_body, affixes = kind != "\\DeclarePairedDelimiter", kind.endswith("PP")
    counted = _counted(cursor) if own_body else (Parameter(),)
    before, left, right, after = part(affixes), part(), part(), part(affixes)
    inside = part() if own_body else lex("#1")
    body = [*before, *lex("\\left"), *(left or lex(".")), *inside]
    body += [*lex("\\right"), *(right or lex(".")), *after]
    size = (Parameter("flag", "*"), Parameter("optional"))
    install(macros, name, None if counted is None else size + counted, body, shift=len(size))


def _define_theorem(cursor: Cursor, kind: str, macros: Macros) -> None:
    cursor.accept("*")
    options = spell(cursor.delimited() or ())
    name = cursor.word()
    options += "," + spell(cursor.delimited() or ())
    if kind == "\\declaretheorem":
        given = re.search(r"\b(?:name|title)\s*=([^,]*)", options)
        macros.theorems[name] = given[1] if given else name
    else:
        macros.theorems[name] = cursor.word()
        cursor.delimited()
