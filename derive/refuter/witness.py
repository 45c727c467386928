"""What the refuter finds, ready to be shown."""

from dataclasses import dataclass
from typing import Literal

from derive.terms import Term


@dataclass(frozen=True)
class Model:
    """Certified: every hypothesis is defined and true here. `values` maps names to descriptions."""

    values: dict[str, str]


@dataclass(frozen=True)
class Counterexample(Model):
    """A model of the hypotheses in which the step fails.

    - false: the step is defined there, and false.
    - constant: the same, but every witness found has a constant random variable.
    - undefined: the subterm `undefined` has no value there. `defined_somewhere` is false if no
      model of the hypotheses was found in which the step is defined.

    `left` and `right` are the sides as the author wrote them, where the step has two.
    """

    left: str | None = None
    right: str | None = None
    kind: Literal["false", "constant", "undefined"] = "false"
    undefined: Term | None = None
    defined_somewhere: bool = True
