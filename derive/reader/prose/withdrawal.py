"""Words that take a hypothesis back. The next steps are not refuted for lack of it."""

from collections.abc import Iterator
from contextlib import contextmanager

from derive.reader.prose.notation import letter_of
from derive.reader.prose.scope import Held, Scope
from derive.reader.prose.sentences import Sentence
from derive.terms import Independent, IndependentFamily


@contextmanager
def withdrawals(sentence: Sentence, scope: Scope) -> Iterator[None]:
    """The sentence is read inside this, without the hypotheses that it sets aside."""
    tags = sentence.tags
    if "all_cases" in tags:
        cases = [held for held in scope.held if held.role == "case"]
        _end(cases or _latest(_suppositions(scope)), scope, sentence)
    elif "withdrawn" in tags or (sentence.pieces[0].tag == "if_not" and not scope.in_proof):
        _end(_latest([h for h in scope.held if h.role in ("assume", "case")]), scope, sentence)
    elif sentence.pieces[0].tag == "generally":
        _end(_latest([h for h in scope.held if _is_special(h, scope)]), scope, sentence)
    if sentence.pieces[0].tag in ("generally", "withdrawn") and not scope.in_proof:
        _end_example(scope, sentence)
    is_dependent = "dependent" in tags and "even_if" in tags
    aside = list(filter(_is_independence, scope.held)) if is_dependent else []
    _end(aside, scope, sentence)
    before = scope.held
    yield
    for held in aside:
        scope.hold(held.assumption, held.role, held.variables)
    if "absurd" in tags and "assume" in tags:
        scope.contrary = [held for held in scope.held if held not in before]
    elif "absurd" in tags:
        contrary = [held for held in scope.contrary if held in scope.held]
        _end(contrary or _latest(_suppositions(scope)), scope, sentence)


def end_item(scope: Scope, supposed: list[Held]) -> None:
    """What one item of a list supposed, and used, may or may not be meant for the next."""
    ended = [held for held in supposed if _is_special(held, scope) and held in scope.held]
    scope.drop(ended)
    for held in ended:
        text = f"an earlier item of the list has: {held.assumption.text}"
        scope.doubt(map(letter_of, held.assumption.formula.symbols), text)


def _is_special(held: Held, scope: Scope) -> bool:
    """Whether it is a special case, under which some step has been made."""
    is_own = held.assumption.kind == "supposition" or not scope.in_proof
    return is_own and held.role in ("assume", "case") and held.steps_before < scope.steps


def _end_example(scope: Scope, sentence: Sentence) -> None:
    """The numbers that were put for parameters are over."""
    for entry in list(scope.table):
        if entry.value is not None and entry.value in scope.choices and not entry.value.symbols:
            scope.restore({entry.key: None})
            scope.doubt([letter_of(entry.symbol)], sentence.text, passing=True)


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
