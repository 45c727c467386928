"""What the use of a name says about it, where the text has not declared it."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Literal

from derive.reader.formulas.declarations import Declaration, Declarations
from derive.reader.formulas.vocabulary import words
from derive.terms import Term

Trait = Literal[
    "random", "family", "function", "class", "range", "scalar", "values", "all values", "summed"
]

INDEX_LETTERS = words(r"i j k l m n t \ell")
COUNT_LETTERS = words(r"i j k l m n \ell N K M T")
_RANDOM = words(r"X Y Z \xi")
_OFTEN_RANDOM = words(r"x y z w \eta \zeta")
_CONSTANT = words(r"a b c d i j k m n p q s t \alpha \beta \delta \lambda \mu \sigma \epsilon")
_ESTIMATES = (r"\hat", r"\bar", r"\tilde")
_OF_SAMPLE = ("_S", r"_{\mathcal{S}}", r"_{\mathrm{in}}", r"_{\mathrm{emp}}")
_OF_LAW = ("_D", r"_{\mathcal{D}}", r"_{\mathrm{out}}")


@lru_cache(maxsize=4096)
def base_letter(key: str) -> str:
    """The letter of a name, without its accent, font and scripts."""
    head = key.partition("_")[0].partition("^")[0].rstrip("'")
    return head.rpartition("{")[2].rstrip("}")


def looks_random(key: str) -> bool:
    if key.endswith(_OF_SAMPLE):
        return base_letter(key) in ("h", "L", "R", "w", "E", "err")
    return base_letter(key) in _RANDOM and not key.startswith(r"\mathcal")


def _is_capital(key: str) -> bool:
    letter = base_letter(key)
    return len(letter) == 1 and letter.isupper()


class Inference:
    """The traits that a statement gives its undeclared names.

    A later use may reveal a trait that an earlier use was read without. `revised` then asks for
    another pass. Traits are only ever added, so the passes end.
    """

    def __init__(self, table: Declarations) -> None:
        self.table = table
        self.traits: set[tuple[Trait, str]] = set()
        self.ranges: dict[str, tuple[Term, Term]] = {}  # of families, from sums that have limits
        self.restart()

    def restart(self) -> None:
        self.revised = False
        self.denied: set[tuple[Trait, str]] = set()
        self.found: dict[str, Declaration] = {}
        self.outside: set[str] = set()  # names that occur under no E, P or Var
        self.inside: set[str] = set()
        self.is_conditional = False  # whether some mean is given a variable or a σ-algebra
        self.constant_bodies: list[list[str]] = []  # the names under one that has nothing random

    def has(self, trait: Trait, key: str) -> bool:
        if (trait, key) in self.traits:
            return True
        self.denied.add((trait, key))
        return False

    def learn(self, trait: Trait, key: str) -> None:
        self.traits.add((trait, key))
        self.revised |= (trait, key) in self.denied

    def learn_range(self, families: list[str], low: Term, high: Term) -> None:
        for key in families:
            self.ranges.setdefault(key, (low, high))
            self.learn("range", key)
            if (entry := self.found.get(key)) is not None and entry.low is None:
                self.found[key] = replace(entry, low=low, high=high)

    def range_of(self, family: str) -> tuple[Term, Term] | None:
        """The limits of a declared family, or those of another sum over it."""
        entry = self.table.get(family)
        known = entry is not None and entry.low is not None and entry.high is not None
        if (not known or (entry and entry.inferred)) and self.has("range", family):
            return self.ranges[family]
        if entry is None or entry.low is None or entry.high is None:
            return None
        return entry.low, entry.high

    def is_constant(self, key: str) -> bool:
        return self.is_declared(key) and base_letter(key) in _CONSTANT

    def is_random(self, key: str) -> bool:
        if self.table.plain:
            return self.has("random", key)
        if looks_random(key) or self.has("random", key):
            return True
        return (_is_capital(key) or key.startswith(_ESTIMATES)) and self.was_random(key)

    def was_random(self, key: str) -> bool:
        earlier = self.table.get(key)
        return earlier is not None and earlier.random and earlier.kind != "event"

    def is_declared(self, key: str) -> bool:
        entry = self.table.get(key)
        return entry is not None and not entry.inferred

    def choose_random(self) -> None:
        """Nobody takes the mean of a constant, and a capital or an estimate under E is random."""
        promoted = {
            key
            for key in self.inside
            if not self.is_declared(key)
            and (key.startswith(_ESTIMATES) or (_is_capital(key) and not self.looks_constant(key)))
            and not self.is_estimated(key)
        }
        for keys in sorted(self.constant_bodies, key=len):
            if promoted.isdisjoint(keys):
                promoted.update(self.likeliest(keys))
        for key in promoted:
            self.learn("random", key)

    def looks_constant(self, key: str) -> bool:
        """It occurs under no E. Beside a conditional mean that is no sign, but for a count."""
        return key in self.outside and (not self.is_conditional or key in COUNT_LETTERS)

    def is_estimated(self, key: str) -> bool:
        """The true risk is no random variable: L_D, or R beside R̂."""
        estimates = (rf"\hat{{{key}}}", rf"\hat{{{key}}}_")
        is_risk = base_letter(key) in ("L", "R", "E")
        return is_risk and (key.endswith(_OF_LAW) or not self.inside.isdisjoint(estimates))

    def likeliest(self, keys: list[str]) -> Iterable[str]:
        free = [key for key in keys if not self.is_declared(key)]
        unusual = [key for key in keys if base_letter(key) not in _CONSTANT]
        lone = len(self.constant_bodies) == 1  # as in Var(c) = 0
        hidden = [key for key in unusual if key not in self.outside]
        return (
            [key for key in free if _is_capital(key)]
            or [key for key in free if base_letter(key) in _OFTEN_RANDOM or self.was_random(key)]
            or [key for key in hidden if key in free]
            or [key for key in hidden if _is_capital(key)]
            or hidden
            or [key for key in free if key in unusual]
            or [key for key in free if key not in self.outside and not (lone and key in "abc")]
        )
