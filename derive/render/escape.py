"""Text from a user's file stays text, wherever it is shown."""

import re

# Control characters drive terminals, and the direction marks reorder what is around them.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_LATEX = str.maketrans(
    {sign: "\\" + sign for sign in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


def printable(text: str) -> str:
    """For a terminal. Each character keeps its column."""
    return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text)


def latex_text(text: str) -> str:
    return printable(text).translate(_LATEX)
