"""One formula that was typed as several: `$a$ = $b$`, and `$X_1$, …, $X_n$`."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import TypeGuard

from derive.reader.items import Item, Math, Text
from derive.reader.prose.notation import heads, joined, sides, spelled
from derive.reader.tokens import Token

_BARE_SIGNS = set("=<>≤≥≈")
_DOTS = re.compile(r"\s*[,，、]?\s*(?:…|\.\s?\.\s?\.)\s*[,，、]?\s*")
_ONLY_DOTS = re.compile(r",?(\\[lc]?dots[a-z]?|\.\.\.|…),?")
_LONGEST = 80  # tokens of a list
_LONGEST_CUT = 2000
_COMMAS = {",", "，", "、", "", "and"}


def whole_formulas(items: Iterable[Item]) -> list[Item]:
    found: list[Item] = []
    for item in _with_lists_inside(items):
        match found[-2:], item:
            case [Math(display=False) as left, Text() as sign], Math(display=False) if (
                sign.text.strip() in _BARE_SIGNS and left.span.source is item.span.source
            ):
                offset = sign.span.start + max(sign.span.text.find(sign.text.strip()), 0)
                tokens = [*left.tokens, Token(sign.text.strip(), offset), *item.tokens]
                found[-2:] = [Math(replace(left.span, end=item.span.end), tokens)]
            case [Math(display=False) as left, Text(text=" ")], Math(display=False) if _is_cut(
                left, item
            ):
                found[-2:] = [
                    Math(replace(left.span, end=item.span.end), left.tokens + item.tokens)
                ]
            case _:
                found.append(item)
    return found


def _is_cut(left: Math, right: Math) -> bool:
    """Whether one formula is cut in two at a sign, so that a line can break there."""
    ends = [left.tokens[-1], right.tokens[0]]
    has_sign = bool(sides(ends[:1])[1] or sides(ends[1:])[1]) or "+" in spelled(ends)
    return has_sign and left.span.source is right.span.source and len(left.tokens) < _LONGEST_CUT


def _with_lists_inside(items: Iterable[Item]) -> list[Item]:
    found: list[Item] = []
    is_open = False  # whether the last formula is a list that ends in dots
    for item in items:
        if isinstance(item, Text) and found and (dots := _DOTS.match(item.text)):
            if _is_member(first := found[-1]):
                found[-1] = _with_dots(first)
                _gather(found)
                found.append(replace(item, text=" " + item.text[dots.end() :]))
                is_open = True
                continue
        elif isinstance(item, Math) and (left := _before_comma(found, item)) and _is_member(item):
            is_dots = _ONLY_DOTS.fullmatch(spelled(item.tokens)) is not None
            if is_dots or (is_open and heads(item.tokens) == heads(left.tokens)):
                whole = _with_dots(left) if is_dots else _listed(left, item)
                found[-2:], is_open = [whole], is_dots
                _gather(found)
                continue
        is_open = is_open and isinstance(item, Text) and isinstance(found[-1], Math)
        found.append(item)
    return found


def _is_member(item: Item) -> TypeGuard[Math]:
    if not isinstance(item, Math) or item.display or not 0 < len(item.tokens) < _LONGEST:
        return False
    return not sides(item.tokens)[1]


def _before_comma(found: list[Item], item: Math) -> Math | None:
    match found[-2:]:
        case [left, Text(text=text)] if text.strip() in _COMMAS and _is_member(left):
            return left if left.span.source is item.span.source else None
    return None


def _with_dots(members: Math) -> Math:
    return replace(members, tokens=joined(members.tokens, ",", "\\dots"))


def _listed(left: Math, right: Math) -> Math:
    return Math(replace(left.span, end=right.span.end), joined(left.tokens, ",", right.tokens))


def _gather(found: list[Item]) -> None:
    """Put the members that come before the last formula into it."""
    while _is_member(last := found[-1]) and (left := _before_comma(found[-3:-1], last)):
        is_alike = heads(left.tokens) == heads(last.tokens)
        if not is_alike or "_" not in spelled(left.tokens):
            return
        found[-3:] = [_listed(left, last)]
