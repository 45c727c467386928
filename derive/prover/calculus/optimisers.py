"""Guessing where a function of one variable is extreme. Nothing here is a proof."""

from itertools import combinations

from derive import terms
from derive.kernel.derivative import derivative
from derive.prover.calculus.monomials import (
    E,
    Monomial,
    expanded,
    factored,
    plain,
    polynomial,
    raised,
    single,
)
from derive.prover.calculus.values import PIECEWISE, branches
from derive.prover.context import attempt
from derive.prover.isolate import isolate
from derive.prover.normal import algebra
from derive.terms import ONE, ZERO, Exp, Log, Num, Sym, Term, rational, sqrt


def roots(term: Term, x: Sym) -> list[Term]:
    """Of each factor that is quadratic, or has two terms, or holds x once."""
    found: list[Term | None] = []
    growths = [leaf for leaf in algebra.leaves(plain(term)) if isinstance(leaf, Exp)]
    inverses: dict[Term, Term] = {
        u: 1 / v for v, u in combinations(growths, 2) if plain(u.operand + v.operand) == ZERO
    }
    for factor, power in factored(terms.replace(plain(term), inverses)):
        if power < 0 or x not in factor.symbols or isinstance(factor, Exp):
            continue
        match polynomial(factor, x), expanded(factor, x):
            case [c, b], _:
                found.append(-c / b)
            case [c, b, a], _ if b != ZERO:
                found += [(-b + sign * sqrt(plain(b**2 - 4 * a * c))) / (2 * a) for sign in (1, -1)]
            case _, [first, second] if len((ratio := first.times(second.to(Num(-1)))).powers) == 1:
                (base, exponent), value = ratio.powers[0], plain(-1 / ratio.coefficient)
                if x in exponent.symbols:
                    found.append(
                        isolate(x, exponent, Log(value) if base == E else Log(value) / Log(base))
                    )
                else:
                    inverse = (rational(exponent) or 0) < 0
                    root = (
                        raised(plain(1 / value), -1 / exponent)
                        if inverse
                        else raised(value, 1 / exponent)
                    )
                    found += [
                        isolate(x, base, root),
                        isolate(x, base, -root) if exponent == terms.TWO else None,
                    ]
            case _, parts:
                found += _of_logarithms(parts, x) or [isolate(x, factor, ZERO)]
    return [plain(root) for root in found if root is not None]


def _of_logarithms(parts: list[Monomial], x: Sym) -> list[Term]:
    """The roots of c·log u − c·log v + d."""
    constant = algebra.total(part.coefficient for part in parts if not part.powers)
    match [(part.coefficient, part.core) for part in parts if part.powers]:
        case [(weight, Log(u)), (opposite, Log(v))] if plain(weight + opposite) == ZERO:
            return roots(u - v * raised(E, -constant / weight), x)
    return []


def _flattened(term: Term, x: Sym) -> Term:
    """Something simpler with the same stationary points: of a product, its logarithm."""
    if isinstance(term, terms.Add | terms.Sub):
        return term
    logs = (power if base == E else power * Log(base) for base, power in single(term, x).powers)
    return algebra.total(logs)


def critical_points(term: Term, x: Sym) -> list[Term]:
    """Where the slope is 0, and where the term has a kink."""
    kink = next(
        (p for p in term.walk() if isinstance(p, PIECEWISE) and x in p.symbols and not p.loose),
        None,
    )
    if kink is not None:
        condition, *sides = branches(kink)
        found = (
            roots(condition.args[0] - condition.args[1], x)
            if isinstance(condition, terms.Relation)
            else []
        )
        return found + [
            p for side in sides for p in critical_points(terms.replace(term, {kink: side}), x)
        ]
    found = []
    for form in dict.fromkeys([_flattened(term, x), term]):
        if (slope := attempt(derivative, form, x)) and not found:
            found = attempt(roots, slope[0], x) or []
    return found


def balance_points(term: Term, x: Sym) -> list[Term]:
    """Where two summands are equal, which is within a constant of the best."""
    parts = [part.term for part in attempt(expanded, term, x) or () if part.powers]
    return attempt(roots, parts[0] - parts[1], x) or [] if len(parts) == 2 else []


def ends(condition: Term, x: Sym) -> tuple[list[Term], list[Term]]:
    """The lower and the upper bounds that a condition plainly puts on x."""
    lows: list[Term] = []
    highs: list[Term] = []
    for part in terms.conjuncts(condition):
        pairs = []
        match part:
            case terms.Le(terms.Abs(inner), size) | terms.Lt(terms.Abs(inner), size):
                pairs = [(-size, inner), (inner, size)]
            case terms.Le(left, right) | terms.Lt(left, right):
                pairs = [(left, right)]
            case terms.Between(point, low, high) | terms.InRange(point, low, high):
                pairs = [(u, v) for u, v in ((low, point), (point, high)) if u.sort == v.sort]
        for left, right in pairs:
            if (x in left.symbols) != (x in right.symbols) and (
                edge := isolate(x, left, right)
            ) is not None:
                (highs if x in left.symbols else lows).append(
                    edge if x in (left, right) else plain(edge)
                )
    return lows, highs


def plain_points(condition: Term, x: Sym) -> list[Term]:
    """Points that may meet the condition: its ends, and some between or beyond them."""
    lows, highs = ends(condition, x)
    found = [ONE, ZERO, *lows, *highs, *((low + high) / 2 for low in lows for high in highs)]
    found += [low + 1 for low in lows] + [high - 1 for high in highs]
    if len(lows) > 1:
        found.append(terms.Max(lows[0], lows[1]) + 1)
    if any(isinstance(part, terms.IsInt | terms.InRange) for part in terms.conjuncts(condition)):
        found += [terms.Ceil(point) for point in found[2:]] + [terms.Floor(high) for high in highs]
    return found
