"""What the prover is asked."""

from dataclasses import dataclass
from functools import cached_property

from derive.terms import Term, Valid, implication


@dataclass(frozen=True)
class Lemma:
    """A result that holds whatever its symbols stand for: a library theorem, or an earlier one."""

    name: str
    hypotheses: tuple[Term, ...]
    conclusion: Term

    @cached_property
    def validity(self) -> Valid:
        """The hypothesis that a theorem has when its proof used this lemma."""
        return Valid(implication(self.hypotheses, self.conclusion), self.name)


@dataclass(frozen=True)
class Problem:
    """Prove that `claim` is defined and true.

    The theorem's hypotheses are among `hypotheses`, `lines` and the `validity` of `lemmas`, and so
    tell what was used. `lines` are earlier steps, the nearest last. `choices` are values that the
    author picked ("set λ = 4t/n"), which are worth trying for a quantified variable.
    """

    claim: Term
    hypotheses: tuple[Term, ...] = ()
    lines: tuple[Term, ...] = ()
    lemmas: tuple[Lemma, ...] = ()
    choices: tuple[Term, ...] = ()
    hints: tuple[str, ...] = ()
