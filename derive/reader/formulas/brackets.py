"""Pairing brackets, and then the vertical bars, which look the same at both ends."""

from dataclasses import replace

from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.nodes import Node, Nodes, has, only

INVISIBLE = r"\left."
_CLOSING = {
    "(": ")",
    "[": "]",
    r"\{": r"\}",
    r"\lfloor": r"\rfloor",
    r"\lceil": r"\rceil",
    r"\langle": r"\rangle",
    r"\llbracket": r"\rrbracket",
}
_INFIXES = {r"\bigcup": r"\cup", r"\bigcap": r"\cap"}
_CLOSERS = frozenset(_CLOSING.values())
_BARS = v.words(r"| \| \mid \lvert \rvert")
_SPECIAL = _CLOSERS | _BARS | frozenset(_CLOSING) | {INVISIBLE, *_INFIXES}
_BOUNDARIES = v.LINKS | {":"}
_LAYOUT = frozenset([v.ROW, "&"])
_MAX_BARS = 120  # in one term
_OPEN, _CLOSE, _MID = range(3)


def pair(nodes: Nodes, max_depth: int) -> Nodes:
    if not has(nodes, _SPECIAL):
        return nodes
    if has(nodes, (INVISIBLE,)):
        nodes = _with_evaluations(nodes)
    levels: list[list[Node]] = [[]]
    openers: list[Node] = []
    for index, node in enumerate(nodes):
        text = node.text if node.kind == "sign" else ""
        if text not in _SPECIAL:
            levels[-1].append(node)
        elif text in _INFIXES and node.bare and _ends_operand(levels[-1]):
            levels[-1].append(replace(node, text=_INFIXES[text]))
        elif openers and _closes(openers[-1], levels[-1], text):
            content = [item for item in levels.pop() if item.text not in _LAYOUT]
            levels[-1].append(_group(openers.pop(), _pair_bars(content), node))
        elif text in _CLOSING or (text == "]" and index and nodes[index - 1].text in (r"\in", "=")):
            if len(openers) == max_depth:
                return [node.spoiled(f"the formula is nested more than {max_depth} deep")]
            openers.append(node)
            levels.append([])
        else:
            levels[-1].append(node.spoiled("it closes nothing") if text in _CLOSERS else node)
    while openers:
        # Whatever follows in its row is inside the bracket, and so is no link of the chain.
        content = levels.pop()
        end = next((at for at, node in enumerate(content) if node.text == v.ROW), len(content))
        bad = openers.pop().spoiled("it is never closed")
        bad.items, bad.last = content[:end], content[end - 1].last if end else bad.last
        levels[-1] += [bad, *content[end:]]
    return _pair_bars(levels[0])


def _with_evaluations(nodes: Nodes) -> Nodes:
    """An invisible bracket matters only before a bar with limits, where the two are [ and ]."""
    kept = list(nodes)
    opened: list[int] = []
    for at, node in enumerate(nodes):
        if node.text == INVISIBLE or node.note == r"\left":
            opened.append(at)
        elif node.note == r"\right" and opened:
            start = opened.pop()
            if nodes[start].text == INVISIBLE and node.text == r"\rvert" and node.sub:
                kept[start], kept[at] = replace(nodes[start], text="["), replace(node, text="]")
    return [node for node in kept if node.text != INVISIBLE]


def _ends_operand(nodes: Nodes) -> bool:
    """A large ⋃ after an operand is the sign between two sets."""
    last = nodes[-1] if nodes else None
    return last is not None and last.kind in ("letter", "number", "group") and "P" not in last.text


def _closes(opener: Node, content: Nodes, text: str) -> bool:
    if text == _CLOSING.get(opener.text):
        return True
    if text not in (")", "]", "[") or opener.text not in ("(", "[", "]"):
        return False
    # An interval: [a, b), or [a, b[ in French.
    ends_operand = bool(content) and (content[-1].kind == "number" or content[-1].text == r"\infty")
    reversed_end = opener.text == "]" or (opener.text == "[" and ends_operand)
    return has(content, (",", ";")) and (text != "[" or reversed_end)


def _group(opener: Node, content: Nodes, closer: Node) -> Node:
    group = Node(
        "group", opener.text, opener.offset, opener.first, closer.last, opener.gap, content
    )
    group.sub, group.sup, group.primes = closer.sub, closer.sup, closer.primes
    group.note = closer.text
    return group if opener.bare else opener.spoiled("an opening bracket has a script")


def _is_bar(node: Node) -> bool:
    return node.kind == "sign" and node.text in _BARS


def _pair_bars(nodes: list[Node]) -> list[Node]:
    """No absolute value holds a relation, so each stretch between relations is paired alone."""
    if not has(nodes, _BARS):
        return nodes
    paired: list[Node] = []
    start = 0
    for index, node in enumerate(nodes):
        if node.text in _BOUNDARIES:
            paired += [*_pair_stretch(nodes[start:index]), node]
            start = index + 1
    return paired + _pair_stretch(nodes[start:])


def _pair_stretch(nodes: list[Node]) -> list[Node]:
    bars = [index for index, node in enumerate(nodes) if _is_bar(node)]
    if not bars:
        return nodes
    roles = None
    if len(bars) <= _MAX_BARS:
        roles = _Search(nodes, bars, True).roles() or _Search(nodes, bars, False).roles()
    if roles is None:
        return _unpaired(nodes, bars)
    role_of = dict(zip(bars, roles, strict=True))
    levels: list[list[Node]] = [[]]
    for index, node in enumerate(nodes):
        role = role_of.get(index)
        if role == _OPEN:
            levels.append([node])
        elif role == _CLOSE:
            opener, *content = levels.pop()
            levels[-1].append(_bar_group(opener, content, node))
        else:
            levels[-1].append(replace(node, text=v.MID) if role and node.text != r"\|" else node)
    return levels[0]


def _bar_group(opener: Node, content: list[Node], closer: Node) -> Node:
    group = _group(opener, [node for node in content if node.text not in _LAYOUT], closer)
    group.text = group.note = r"\|" if opener.text == r"\|" else "|"
    inner = only(content, "group")
    if inner is not None and inner.text == opener.text == "|" and inner.bare and not inner.gap:
        group.text, group.note, group.items = r"\|", r"\|", inner.items
    return group


def _unpaired(nodes: list[Node], bars: list[int]) -> list[Node]:
    """Bars that pair with nothing evaluate a primitive, or part the arguments of a divergence."""
    first, last = bars[0], bars[-1]
    if nodes[last].sub is not None and last > 0 and nodes[last].text != r"\|" and len(bars) < 9:
        bar = replace(nodes[last], text=v.EVALUATED)
        return [*_pair_stretch(nodes[:last]), bar, *nodes[last + 1 :]]
    if bars == [first, first + 1] and 0 < first < len(nodes) - 2:
        return [*nodes[:first], replace(nodes[first], text=r"\|"), *nodes[first + 2 :]]
    return [node.spoiled("the bars do not pair up") if _is_bar(node) else node for node in nodes]


class _Search:
    """A role for each bar. A `strict` search refuses what is possible but unlikely to be meant."""

    def __init__(self, nodes: Nodes, bars: list[int], strict: bool) -> None:
        self.nodes, self.bars, self.strict = nodes, bars, strict
        self.budget = 20 * len(bars)

    def roles(
        self, done: int = 0, opened: tuple[int, ...] = (), last: int = _OPEN, parted: bool = False
    ) -> list[int] | None:
        self.budget -= 1
        if len(opened) > min(len(self.bars) - done, 8) or self.budget < 0:
            return None
        if done == len(self.bars):
            return []
        at = self.bars[done]
        bar = self.nodes[at]
        after_operand = self.follows_operand(at, last)
        order = (_MID, _CLOSE, _OPEN) if bar.text == v.MID else (_CLOSE, _OPEN, _MID)
        for role in order:
            if role == _CLOSE and after_operand and opened and self.matches(opened[-1], bar):
                rest = self.roles(done + 1, opened[:-1], role, parted)
            elif role == _OPEN and self.can_open(at, after_operand):
                rest = self.roles(done + 1, (*opened, at), role, parted)
            elif role == _MID and after_operand and bar.bare and not (opened or parted):
                rest = (
                    self.roles(done + 1, opened, role, True) if at + 1 < len(self.nodes) else None
                )
            else:
                continue
            if rest is not None:
                return [role, *rest]
        return None

    def follows_operand(self, at: int, last: int) -> bool:
        if not at:
            return False
        previous = self.nodes[at - 1]
        if _is_bar(previous):
            return last == _CLOSE
        if previous.kind == "sign":
            return previous.text in ("!", r"\infty", v.DOTS, r"\cdot", r"\%", r"\emptyset")
        return previous.kind != "word"

    def matches(self, opening: int, bar: Node) -> bool:
        opener = self.nodes[opening]
        if bar.text == r"\lvert" and self.strict:
            return False
        if (opener.text == r"\|") != (bar.text == r"\|"):
            return False
        if not self.strict or bar.text == r"\|":
            return True
        if opener.text == r"\lvert" or bar.text == r"\rvert":
            return (opener.text, bar.text) == (r"\lvert", r"\rvert")
        return opener.note == bar.note

    def can_open(self, at: int, after_operand: bool) -> bool:
        bar = self.nodes[at]
        if not bar.bare or at + 1 == len(self.nodes) or (bar.text == r"\rvert" and self.strict):
            return False
        following = self.nodes[at + 1].text
        if following in v.SIGNS:
            return not (self.strict and after_operand and bar.text != r"\lvert")
        return following not in ("/", r"\times", ",")
