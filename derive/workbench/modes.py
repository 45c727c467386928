"""`derive.implies`: the modes of convergence, related by the library's theorems."""

from collections import deque
from dataclasses import dataclass
from functools import cache
from typing import Any

from derive import terms as t
from derive.checker.library import library
from derive.checker.support import granted
from derive.errors import InputError
from derive.kernel import logic
from derive.kernel.theorem import Theorem
from derive.prover.problem import Lemma
from derive.prover.rules import mp
from derive.refuter.classics import Classic
from derive.refuter.modes import findings, separating
from derive.terms import OMEGA, Sym, Term
from derive.workbench.setting import Setting

MODES = {
    "almost-sure": "almost surely",
    "l2": "in L²",
    "l1": "in L¹",
    "probability": "in probability",
    "distribution": "in distribution",
}
_N, _X = Sym("n"), Sym("x")
_SEQUENCE = t.lam(_N, t.lam(OMEGA, Sym("X", "real>outcome>real", subscripts=1)(_N, OMEGA)))


@dataclass(frozen=True)
class Arrow:
    """A library theorem from one mode to another. `limit` is its symbol for the limit."""

    premise: str
    conclusion: str
    lemma: Lemma
    sequence: Sym
    limit: Sym

    @property
    def needs_constant(self) -> bool:
        return not self.limit.domain


@dataclass(frozen=True, repr=False)
class Implication:
    """Either `theorem`, which the kernel composed along `path`, or a counterexample."""

    premise: str
    conclusion: str
    constant: bool
    path: tuple[Arrow, ...] = ()
    theorem: Theorem | None = None
    counterexample: Classic | None = None

    @property
    def holds(self) -> bool:
        return self.theorem is not None

    @property
    def by(self) -> list[str]:
        return [arrow.lemma.name for arrow in self.path]

    def __bool__(self) -> bool:
        return self.holds

    def as_json(self) -> dict[str, Any]:
        example = self.counterexample and {
            "name": self.counterexample.name,
            "sequence": self.counterexample.description,
            "explanation": " ".join(self.lines()[1:]),
        }
        return {"holds": self.holds, "by": self.by, "counterexample": example}

    def lines(self) -> list[str]:
        verb = "implies" if self.holds else "does not imply"
        to = " to a constant" * self.constant
        verdict = (
            f"Convergence {MODES[self.premise]}{to} {verb} convergence {MODES[self.conclusion]}."
        )
        if self.counterexample is None:
            steps = [
                f"{MODES[a.premise]} ⇒ {MODES[a.conclusion]}, by {a.lemma.name}" for a in self.path
            ]
            return [verdict, *steps]
        example, found = self.counterexample, findings(self.counterexample)
        limit = "" if example.coupling == "mirrored" else "; X = 0"
        return [
            verdict,
            f"Counterexample ({example.name}): Xₙ = {example.description}{limit}.",
            f"It converges {MODES[self.premise]}: {found[self.premise].reason}.",
            f"But not {MODES[self.conclusion]}: {found[self.conclusion].reason}.",
        ]

    def __repr__(self) -> str:
        return "\n   ".join(self.lines())

    def _repr_markdown_(self) -> str:
        verdict, *reasons = self.lines()
        return "\n".join([f"**{verdict}**\n", *(f"- {reason}" for reason in reasons)])


def implies(premise: str, conclusion: str, limit: str | None = None) -> Implication:
    """Whether one mode of convergence implies another. `limit` may be "constant"."""
    for mode in (premise, conclusion):
        if mode not in MODES:
            raise InputError(f"{mode!r} is not a mode; they are {', '.join(MODES)}")
    if limit not in (None, "constant"):
        raise InputError('the limit is "constant", or is not given')
    constant = limit is not None
    if example := separating(premise, conclusion, constant):
        return Implication(premise, conclusion, constant, counterexample=example)
    path = _path(premise, conclusion, constant)
    return Implication(premise, conclusion, constant, path, _composed(premise, path, constant))


def _statement(mode: str, limit: Term) -> Term:
    target = t.lam(OMEGA, limit)
    match mode:
        case "almost-sure":
            return t.ConvergesAlmostSurely(_SEQUENCE, target)
        case "probability":
            return t.ConvergesInProbability(_SEQUENCE, target)
        case "distribution":
            return t.ConvergesInDistribution(_SEQUENCE, t.lam(_X, t.prob(limit <= _X)))
    return t.ConvergesInMean(_SEQUENCE, target, t.TWO if mode == "l2" else t.ONE)


def _read(formula: Term) -> tuple[str, Sym, Sym] | None:
    """The mode, the sequence and the limit, where the formula says no more than that."""
    if len(formula.symbols) != 2:
        return None
    limit, sequence = sorted(formula.symbols, key=lambda symbol: len(symbol.domain))
    if sequence.signature != "real>outcome>real" or limit.signature not in (t.REAL, "outcome>real"):
        return None
    ours = t.substitute(formula, {sequence: _SEQUENCE})
    target = limit(OMEGA) if limit.domain else limit
    return next(((m, sequence, limit) for m in MODES if _statement(m, target) == ours), None)


@cache
def arrows() -> tuple[Arrow, ...]:
    """Every theorem that takes one mode of convergence, and nothing else, to another."""
    found = []
    for chapter in (each for each in library().chapters if "converge" in each.text):
        for lemma in (lemma for entry in chapter.entries.values() for lemma in entry.lemmas):
            end = _read(lemma.conclusion)
            for hypothesis in lemma.hypotheses if end else ():
                begin = _read(hypothesis)
                is_alone = set(lemma.hypotheses) <= set(granted([hypothesis]))
                if begin and end and begin[1:] == end[1:] and is_alone:
                    found.append(Arrow(begin[0], end[0], lemma, *end[1:]))
    return tuple(found)


def _path(premise: str, conclusion: str, constant: bool) -> tuple[Arrow, ...]:
    paths: dict[str, tuple[Arrow, ...]] = {premise: ()}
    pending = deque([premise])
    while pending:
        mode = pending.popleft()
        for arrow in arrows():
            is_usable = arrow.premise == mode and (constant or not arrow.needs_constant)
            if is_usable and arrow.conclusion not in paths:
                paths[arrow.conclusion] = (*paths[mode], arrow)
                pending.append(arrow.conclusion)
    if conclusion not in paths:
        raise InputError(f"the library has no proof from {premise} to {conclusion}")
    return paths[conclusion]


def _composed(premise: str, path: tuple[Arrow, ...], constant: bool) -> Theorem:
    limit = Sym("c") if constant else Sym("X", "outcome>real")(OMEGA)
    assumed = _statement(premise, limit)
    setting, theorem = Setting(hypotheses=(assumed,)), logic.assume(assumed)
    for arrow in path:
        target = limit if arrow.needs_constant else t.lam(OMEGA, limit)
        values = {arrow.sequence: _SEQUENCE, arrow.limit: target}
        rule = logic.instantiate(logic.cite(arrow.lemma.validity), values)
        for guard in (t.substitute(each, values) for each in arrow.lemma.hypotheses):
            proof = theorem if guard == theorem.conclusion else setting.theorem(guard, [theorem])
            if proof is None:
                raise setting.failure(f"{arrow.lemma.name} needs", guard)
            rule = mp(rule, proof)
        theorem = rule
    return logic.discharge(assumed, theorem)
