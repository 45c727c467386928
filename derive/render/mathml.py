"""Formulas and phrases as HTML with MathML. Only known tags and attributes pass."""

import re
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from derive.checker.report import Phrase
from derive.render.escape import printable
from derive.terms import Term
from derive.terms.latex import to_latex

_TAGS = re.compile(
    "m(ath|[inos]|row|text|space|sub|sup|subsup|frac|sqrt|root|style|over|under|underover"
    "|table|tr|td|padded|phantom|enclose)"
)
_ATTRIBUTES = re.compile(
    "display(style)?|mathvariant|stretchy|fence|form|(min|max)size|linethickness|columnalign"
    "|width|scriptlevel|[lr]space|accent|movablelimits"
)
_TIGHT = frozenset("()[]{}|‖⌊⌋⌈⌉/.")
_OPENERS = frozenset("([{=≤≥<>,")
# Few fonts have the first, and the converter takes the others for letters.
_STAND_INS = {"\N{REVERSE SOLIDUS OPERATOR}": "∖", "~": "∼", ":": ":"}
_WITH_LIMITS = frozenset(["∑", "∏", "⋃", "⋂", "max", "min", "sup", "inf", "lim"])
_STACKED = {"msub": "munder", "msubsup": "munderover"}
_BOLD_DIGITS = str.maketrans("01", "𝟎𝟏")


def text(words: str) -> str:
    return escape(printable(words))


def formula(latex: str, display: bool = False) -> str:
    """What cannot be typeset is shown as its source."""
    try:
        return _serialised(convert_to_element(latex, display="block" if display else "inline"))
    except Exception:  # the converter's errors share no base class
        return f"<code>{text(latex)}</code>"


def term(shown: Term) -> str:
    return formula(r"\displaystyle " + to_latex(shown))


def phrase(parts: Phrase) -> str:
    return "".join(text(part) if isinstance(part, str) else term(part) for part in parts)


def _serialised(element: Element, before: str = "", after: str = "") -> str:
    """With TeX's spacing, which depends on what stands `before` and `after`."""
    tag = element.tag if _TAGS.fullmatch(element.tag) else "mrow"
    content = _content(element)
    attributes = {name: value for name, value in element.items() if _ATTRIBUTES.fullmatch(name)}
    if content in _WITH_LIMITS:
        attributes["movablelimits"] = "true"
    if tag in _STACKED and _content(element[0]) in _WITH_LIMITS:
        tag = _STACKED[tag]
    elif content in _STAND_INS and tag != "mtext":
        tag, content = "mo", _STAND_INS[content]
    elif tag == "mn" and attributes.get("mathvariant") == "bold":
        content = content.translate(_BOLD_DIGITS)
    elif tag in ("mi", "mo") and len(content) > 1 and content.isalpha():  # ln, Var
        tag = "mo"
        attributes["lspace"] = "0.17em" if before.isalnum() or before in (")", "]") else "0"
        attributes["rspace"] = "0" if after in ("(", "[") else "0.17em"
    elif tag == "mo" and (content in _TIGHT or (content == "−" and before in _OPENERS)):
        attributes |= {"lspace": "0", "rspace": "0"}
        if "minsize" not in attributes:
            attributes.setdefault("stretchy", "false")  # only \left and \right stretch
    listed = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())
    around = ["", *map(_content, element), ""]
    children = "".join(
        _serialised(child, around[number], around[number + 2])
        for number, child in enumerate(element)
    )
    return f"<{tag}{listed}>{text(content)}{children}</{tag}>"


def _content(element: Element) -> str:
    content = unescape(element.text or "")
    return content[1] if content in (r"\{", r"\}") else content  # left so after \big
