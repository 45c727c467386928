"""The tokens of a formula, after macros are expanded."""

from typing import NamedTuple


class Token(NamedTuple):
    """A command with its backslash, or one character.

    `offset` is its place in the source text; what a macro expands to has the place of the call,
    and its arguments keep their own. A run of white space is one " " token. An environment inside a
    formula is the two tokens `\\begin{name}` and `\\end{name}`.
    """

    text: str
    offset: int
