"""English phrases that take a hypothesis back. The next steps are not refuted for lack of it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from derive.reader.prose.notation import letter_of
from derive.reader.prose.scope import Held, Scope
from derive.reader.prose.sentences import Sentence
from derive.terms import Independent, IndependentFamily

_ALL_CASES = re.compile(r"\b(in (both|either|all)|combining (both|the|these))( \w+)? cases?\b")
_DROPPED = re.compile(
    r"^(now,? |we (now )?)*(drop|remove) (this|that|the last) (assumption|hypothesis)"
    r"|^without (this|that) (assumption|hypothesis)|^(otherwise\b|if not,)"
)
_ABSURD = re.compile(r"\b(contradict(s|ing|ion)|absurd)\b")
_TO_THE_CONTRARY = re.compile(r"contradiction|contrary", re.IGNORECASE)
_DEPENDENT = re.compile(
    r"\bwithout (assuming )?independence|\beven (if|when|for)\b.*\b(dependent|not independent)"
)


@contextmanager
def withdrawals(sentence: Sentence, scope: Scope) -> Iterator[None]:
    """The sentence is read inside this, without the hypotheses that it sets aside."""
    text, supposes = sentence.text.lower(), "assume" in sentence.tags
    if "case" in text and _ALL_CASES.search(text):
        cases = [held for held in scope.held if held.role == "case"]
        _end(cases or _latest(_suppositions(scope)), scope, sentence)
    elif _DROPPED.match(text) and not (scope.in_proof and sentence.pieces[0].tag == "otherwise"):
        _end(_latest([h for h in scope.held if h.role in ("assume", "case")]), scope, sentence)
    is_dependent = "depend" in text and _DEPENDENT.search(text)
    aside = list(filter(_is_independence, scope.held)) if is_dependent else []
    _end(aside, scope, sentence)
    yield
    for held in aside:
        scope.hold(held.assumption, held.role, held.variables)
    if ("contradict" in text or "absurd" in text) and _ABSURD.search(text) and not supposes:
        contrary = [h for h in scope.held if _TO_THE_CONTRARY.search(h.assumption.text)]
        _end(_latest(contrary or _suppositions(scope)), scope, sentence)


def _suppositions(scope: Scope) -> list[Held]:
    made = [held for held in scope.held if held.assumption.kind == "supposition"]
    return [held for held in made if held.role in ("assume", "case")]


def _latest(found: list[Held]) -> list[Held]:
    """Those of the last sentence."""
    return [held for held in found if held.assumption.place == found[-1].assumption.place]


def _is_independence(held: Held) -> bool:
    nodes = held.assumption.formula.walk()
    return any(isinstance(node, Independent | IndependentFamily) for node in nodes)


def _end(ended: list[Held], scope: Scope, sentence: Sentence) -> None:
    scope.drop(ended)
    for held in ended:
        scope.doubt(map(letter_of, held.assumption.formula.symbols), sentence.text, passing=True)
