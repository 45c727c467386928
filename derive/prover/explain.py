"""What a proof rests on, in a reader's words."""

from collections.abc import Iterator

from derive.kernel.theorem import Theorem


def reasons(theorem: Theorem) -> Iterator[Theorem]:
    """The parts of the proof that are marked with a reason, each after those that it uses."""
    seen: set[Theorem] = set()
    pending = [(theorem, False)]
    while pending:
        step, visited = pending.pop()
        if visited and step.rule == "because":
            yield step
        elif not visited and step not in seen:
            seen.add(step)
            pending += [(step, True), *((premise, False) for premise in reversed(step.premises))]


def methods(theorem: Theorem) -> list[str]:
    """The names of the methods used, the outermost first."""
    names = [step.inputs[0] for step in reasons(theorem)]
    return list(dict.fromkeys(reversed(names))) or ["arithmetic"]
