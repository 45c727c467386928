"""Proving a goal for a fresh symbol in place of a bulky parameter, such as a chosen λ."""

from collections import Counter

from derive.kernel import logic
from derive.kernel.theorem import Theorem
from derive.prover.context import Context
from derive.prover.facts import binds, is_arithmetic, is_elementary
from derive.prover.probability.pointwise import as_it_stands
from derive.prover.probability.settle import signs_in
from derive.prover.rules import discharge_all, mp, need
from derive.terms import OUTCOME, REAL, Div, Lam, Log, Pow, Product, Term, rational, replace


def _parameters(term: Term, inside: bool = False) -> list[Term]:
    """The largest closed terms under E or Π that a normal form would blow up."""
    if inside and not term.loose and term.sort == REAL:
        bulky = term.symbols and term.size > 4 and _is_bulky(term)
        return [term] if bulky else []
    inside = inside or isinstance(term, Product) or (isinstance(term, Lam) and term.over == OUTCOME)
    return [found for arg in term.args for found in _parameters(arg, inside)]


def _is_bulky(term: Term) -> bool:
    if binds(term):
        return False
    is_root = isinstance(term, Pow) and (rational(term.right) or 0) % 1 != 0
    is_quotient = isinstance(term, Div) and term.right.size > 1
    return isinstance(term, Log) or is_root or is_quotient or any(map(_is_bulky, term.args))


def _innermost(parameter: Term, counts: Counter[Term]) -> Term:
    """Of −λ·t and λ, the part that recurs."""
    parts = [part for part in parameter.walk() if counts[part] > 1 and not part.loose]
    parts = [part for part in parts if part.sort == REAL and part.symbols and _is_bulky(part)]
    return max(parts, key=lambda part: (counts[part], part.size), default=parameter)


def by_abstraction(context: Context, goal: Term) -> Theorem | None:
    if context.outcomes or is_elementary(goal) or not is_arithmetic(goal):
        return None
    found = _parameters(goal)
    counts = Counter(goal.walk()) if found else Counter()
    recurring = [each for each in (_innermost(p, counts) for p in found) if counts[each] > 1]
    if not recurring:
        return None
    parameter = min(recurring, key=lambda term: term.size)
    symbol = context.fresh("u")
    facts = [fact for fact in context.facts if parameter in fact.conclusion.walk()]
    signed = context.knowing(*signs_in(context, parameter))
    for claims in ((parameter > 0, parameter >= 0), (parameter < 0, parameter <= 0)):
        if sign := next(filter(None, (as_it_stands(signed, claim) for claim in claims)), None):
            facts.append(sign)
            break
    general = [replace(fact.conclusion, {parameter: symbol}) for fact in facts]
    with context.limited(context.search.work / 2):
        theorem = need(context.assuming(*general).prove(replace(goal, {parameter: symbol})))
    used = [pair for pair in zip(general, facts, strict=True) if pair[0] in theorem.hypotheses]
    rule = logic.instantiate(
        discharge_all([each for each, _ in used], theorem), {symbol: parameter}
    )
    return mp(rule, *(fact for _, fact in used))
