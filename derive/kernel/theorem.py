"""Theorems. Only a function marked `@inference` makes one, and only the kernel has such."""

from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple, NoReturn, ParamSpec

from derive.terms import BOOL, Term


class RuleError(Exception):
    """A rule was given something that it does not apply to."""


class Theorem:
    """hypotheses ⊢ conclusion, with the rule that gave it and that rule's inputs.

    Every function is total here, with some value outside its domain. That a statement is defined
    is a separate formula: see `definedness`.
    """

    __slots__ = ("conclusion", "hypotheses", "inputs", "rule")
    hypotheses: frozenset[Term]
    conclusion: Term
    rule: str
    inputs: tuple[Any, ...]

    def __new__(cls, *_: object) -> "Theorem":
        raise RuleError("only a kernel rule can make a theorem")

    def __init_subclass__(cls) -> None:
        raise RuleError("only a kernel rule can make a theorem")

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise RuleError("a theorem cannot be changed")

    @property
    def premises(self) -> tuple["Theorem", ...]:
        return tuple(item for item in self.inputs if isinstance(item, Theorem))

    def __repr__(self) -> str:
        return f"⊢ {self.conclusion}"


class Sequent(NamedTuple):
    """What a rule returns when its hypotheses are not just those of its premises."""

    hypotheses: frozenset[Term]
    conclusion: Term


Inputs = ParamSpec("Inputs")


def inference(figure: Callable[Inputs, Term | Sequent]) -> Callable[Inputs, Theorem]:
    """Turn a function that checks its inputs and returns a conclusion into a rule."""

    @wraps(figure)
    def apply(*inputs: Inputs.args, **named: Inputs.kwargs) -> Theorem:
        if named:
            raise RuleError("a rule takes its inputs by position")
        hypotheses: frozenset[Term] = frozenset()
        for item in inputs:
            if isinstance(item, Theorem):
                hypotheses = hypotheses | item.hypotheses if hypotheses else item.hypotheses
            elif not isinstance(item, Term) and hasattr(item, "conclusion"):
                raise RuleError(f"{item!r} is not a theorem")
        conclusion = figure(*inputs, **named)
        if isinstance(conclusion, Sequent):
            hypotheses, conclusion = conclusion
        if not isinstance(conclusion, Term) or conclusion.sort != BOOL or conclusion.loose:
            raise RuleError(f"{conclusion!r} is not a closed formula")
        theorem = object.__new__(Theorem)
        object.__setattr__(theorem, "hypotheses", hypotheses)
        object.__setattr__(theorem, "conclusion", conclusion)
        object.__setattr__(theorem, "rule", figure.__name__)
        object.__setattr__(theorem, "inputs", inputs)
        return theorem

    return apply
