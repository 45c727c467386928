"""Looking at the shape of a term, for guesses. Nothing here is a proof."""

from collections.abc import Iterator

from derive.kernel.ring import whole_exponent
from derive.prover.facts import binds, is_opaque
from derive.prover.normal.algebra import simplified, total
from derive.terms import (
    ONE,
    ZERO,
    Abs,
    Add,
    And,
    Div,
    Eq,
    Exists,
    Forall,
    Iff,
    Implies,
    Le,
    Lt,
    Mul,
    Neg,
    Not,
    Or,
    Pow,
    Relation,
    Sub,
    Sum,
    Sym,
    Term,
    exists,
    forall,
    lam,
    rational,
    unbind,
)

Affine = tuple[list[tuple[Term, Term]], Term]


def affine(term: Term, variable: Sym) -> Affine:
    """Σ coefficient·core + constant, with cores as written and sums over one range merged."""
    pairs, constant = _affine(term, variable)
    weights: dict[Term, Term] = {}
    for weight, core in pairs:
        weight = simplified(weight)
        twin = next((k for k in weights if _same_range(k, core) and k != core), None)
        if isinstance(twin, Sum) and isinstance(core, Sum):
            index, body = unbind(twin.function, core, weight, weights[twin])
            first = weights.pop(twin)
            body += simplified(weight / first) * core.function(index)
            weight, core = first, Sum(twin.low, twin.high, lam(index, body))
        weights[core] = simplified(weights.get(core, ZERO) + weight)
    return [(weight, core) for core, weight in weights.items() if weight != ZERO], simplified(
        constant
    )


def _same_range(first: Term, second: Term) -> bool:
    return isinstance(first, Sum) and isinstance(second, Sum) and first.args[:2] == second.args[:2]


def _affine(term: Term, variable: Sym) -> Affine:
    def scaled(inner: Term, factor: Term) -> Affine:
        pairs, constant = _affine(inner, variable)
        return [(factor * weight, core) for weight, core in pairs], factor * constant

    if variable not in term.symbols:
        return [], term
    match term:
        case Add(left, right) | Sub(left, right):
            first, second = scaled(left, ONE), scaled(right, ONE if isinstance(term, Add) else -ONE)
            return first[0] + second[0], first[1] + second[1]
        case Neg(inner):
            return scaled(inner, -ONE)
        case Mul(factor, inner) if variable not in factor.symbols:
            return scaled(inner, factor)
        case Mul(inner, factor) if variable not in factor.symbols:
            return scaled(inner, factor)
        case Div(inner, divisor) if variable not in divisor.symbols:
            return scaled(inner, 1 / divisor)
        case Sum(low, high, function) if variable not in low.symbols | high.symbols:
            index, body = unbind(function, term)
            pairs, constant = affine(body, variable)
            weight = pairs[0][0] if pairs and index not in pairs[0][0].symbols else ONE
            core = Sum(low, high, lam(index, rescaled(pairs, weight)))
            rest = Sum(low, high, lam(index, constant))
            return [(weight, core)], rest if index in constant.symbols else (
                high - low + 1
            ) * constant
    return [(ONE, term)], ZERO


def rescaled(pairs: list[tuple[Term, Term]], divisor: Term) -> Term:
    """Σ coefficient·core, over the divisor."""
    ratios = [(simplified(weight / divisor), core) for weight, core in pairs]
    return total(core if ratio == ONE else ratio * core for ratio, core in ratios)


def negated(formula: Term) -> Term:
    """¬formula, with the negation moved inside."""
    match formula:
        case Not(inner):
            return inner
        case Le(left, right):
            return Lt(right, left, not formula.flipped)
        case Lt(left, right):
            return Le(right, left, not formula.flipped)
        case And(left, right):
            return negated(left) | negated(right)
        case Or(left, right):
            return negated(left) & negated(right)
        case Implies(left, right):
            return left & negated(right)
        case Forall(predicate):
            variable, body = unbind(predicate)
            return exists(variable, negated(body))
        case Exists(predicate):
            variable, body = unbind(predicate)
            guarded = isinstance(body, And)
            return forall(
                variable, body.args[0] >> negated(body.args[1]) if guarded else negated(body)
            )
    return Not(formula)


def polarities(term: Term, sign: int = 1) -> Iterator[tuple[Term, int]]:
    """Each atom with a binder: 1 if raising it probably helps the term, −1 if it harms, else 0."""
    if is_opaque(term):
        if binds(term):
            yield term, sign
        return
    for arg, each in zip(term.args, directions(term, sign), strict=True):
        yield from polarities(arg, each)


def directions(term: Term, sign: int) -> list[int]:
    """The polarity of each argument, where the term has this one."""
    signs = [sign] * len(term.args)
    match term:
        case Eq() | Iff():
            signs = [0, 0]
        case Relation() | Implies():
            signs = [-sign, sign]
        case Not() | Neg():
            signs = [-sign]
        case Sub():
            signs = [sign, -sign]
        case Mul(left, right):
            signs = [sign * apparent_sign(right), sign * apparent_sign(left)]
        case Div(left, right):
            signs = [sign * apparent_sign(right), -sign * apparent_sign(left)]
        case Abs():
            signs = [0]
        case Pow() if (whole_exponent(term) or 0) < 0:
            signs = [-sign, 0]
    return signs


def apparent_sign(term: Term) -> int:
    if isinstance(term, Neg):
        return -apparent_sign(term.operand)
    if isinstance(term, Mul | Div):
        return apparent_sign(term.left) * apparent_sign(term.right)
    return -1 if (rational(term) or 0) < 0 else 1
