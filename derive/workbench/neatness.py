"""A bound as a mathematician would write it. This only suggests: the kernel proves the step."""

from functools import reduce

from derive import terms as t
from derive.sizing.algebra import add, factored, factors, mul, summands, tidy
from derive.terms import Term
from derive.terms.names import class_name


def neat(term: Term) -> Term:
    """The shorter of the tidied term and its expansion, with Latin letters before Greek ones."""
    return _ordered(_shortest(tidy(term)))


def _shortest(term: Term) -> Term:
    if not term.args or any(isinstance(arg, t.Lam) for arg in term.args):
        return term
    term = tidy(term.rebuild([_shortest(arg) for arg in term.args]))
    if term.sort != t.REAL:
        return term
    expanded = _expanded(term)
    return min(term, expanded, factored(expanded), key=lambda each: each.size)


def _expanded(term: Term) -> Term:
    parts: list[Term] = []
    for key, weight in summands(term).items():
        sums = [b for b, power in factors(key)[1].items() if power == 1 and len(summands(b)) > 1]
        if sums:
            rest = mul(weight, key / sums[0])
            parts += [mul(rest, inner, times) for inner, times in summands(sums[0]).items()]
        else:
            parts.append(mul(weight, key))
    return add(*parts)


def _ordered(term: Term) -> Term:
    if isinstance(term, t.Mul):
        return reduce(t.Mul, sorted(map(_ordered, _multiplied(term)), key=_place))
    if not term.args or any(isinstance(arg, t.Lam) for arg in term.args):
        return term
    return term.rebuild([_ordered(arg) for arg in term.args])


def _multiplied(term: Term) -> list[Term]:
    if isinstance(term, t.Mul):
        return _multiplied(term.left) + _multiplied(term.right)
    return [term]


def _place(factor: Term) -> int:
    base = factor.left if isinstance(factor, t.Pow) else factor
    if isinstance(base, t.Sym):
        return 1 if class_name(base) else 2 + base.name.startswith("\\")
    return 0 if isinstance(factor, t.Num) else 4
