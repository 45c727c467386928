"""Every closed form that might solve an equation. `closed_form` decides among them."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import product as pairs
from math import gcd, lcm

from derive import terms as t
from derive.sizing.algebra import (
    Powers,
    add,
    common_powers,
    div,
    exp,
    factored,
    factors,
    log,
    mul,
    power,
    product,
    sub,
    tidy,
)
from derive.sizing.expansion import Expansion, Sum, TooLarge, total
from derive.sizing.points import LAMBERT_LOWER, LAMBERT_PRINCIPAL, QUANTILE, Point
from derive.terms import HALF, ONE, ZERO, Num, Sym, Term

_MOST_EQUATIONS = 60
_ROOT_TWO = t.sqrt(2)


@dataclass(frozen=True)
class Root:
    """`steps` are the equations on the way, each as its two sides."""

    value: Term
    steps: tuple[tuple[Term, Term], ...] = ()


def roots(left: Term, right: Term, x: Sym, sample: Point) -> list[Root]:
    """`sample` gives the signs of constants."""
    try:
        return _Solver(sample).solve(tidy(_plain(left, x)), tidy(_plain(right, x)), x)
    except (TooLarge, ZeroDivisionError):
        return []


def _positive(found: list[Root], sample: Point) -> list[Root]:
    """The largest first."""
    valued = [(sample.number(root.value), root) for root in found]
    kept = [(value, root) for value, root in valued if value is not None and value > 0]
    return [root for _, root in sorted(kept, key=lambda pair: pair[0], reverse=True)]


def _plain(term: Term, x: Sym) -> Term:
    """In fewer kinds of node, where they hold x."""
    if x not in term.symbols or not term.args or isinstance(term, t.Lam):
        return term
    match term.rebuild([_plain(arg, x) for arg in term.args]):
        case t.LogBase(base, operand):
            return t.Log(operand) / t.Log(base)
        case t.Erfc(operand):
            return 2 * (1 - t.NormalCdf(_ROOT_TWO * operand))
        case t.NormalCdf(operand) if factors(operand)[0] < 0:
            return 1 - t.NormalCdf(-operand)
        case other:
            return other


def _rounded(rounding: type[Term], value: Term) -> Term:
    return value if isinstance(value, Num) and value.value.denominator == 1 else rounding(value)


class _Solver:
    def __init__(self, sample: Point) -> None:
        self.sample = sample
        self.equations = 0
        self.open: list[frozenset[Term]] = []

    def solve(self, left: Term, right: Term, x: Sym) -> list[Root]:
        if left == x and x not in right.symbols:
            return [Root(right)]
        over = Expansion(x, self.sample)
        parts = over.collect(left - right)
        shape = frozenset(parts)
        # An equation with the same kernels as one that it came from is no progress.
        if shape <= {ONE} or shape in self.open or self.equations >= _MOST_EQUATIONS:
            return []
        self.equations += 1
        self.open.append(shape)
        first = next((found for found in self._attempts(over, parts) if found), [])
        self.open.pop()
        return [Root(root.value, ((left, right), *root.steps)) for root in first]

    def _attempts(self, over: Expansion, parts: Sum) -> Iterator[list[Root]]:
        yield self._peel(over, parts)
        gap = total(parts)
        yield self._cases(gap, over.x)
        yield self._substitute(gap, over.x)
        yield self._shared_kernel(over, parts)
        expanded = over.expand(gap)
        if not expanded.keys() - {ONE}:
            return
        yield self._polynomial(over, expanded)
        yield self._logarithm(over, expanded)
        if expanded.keys() != parts.keys():
            yield self._peel(over, expanded)
        yield self._exponentials(over, expanded)
        yield self._clear(over, expanded)
        yield self._square(over, expanded)

    def _peel(self, over: Expansion, parts: Sum) -> list[Root]:
        """Two summands: their ratio is a constant, and a function comes off it."""
        if len(parts) == 1:
            powers = factors(next(iter(parts)))[1]
            zeros = [base for base, times in powers.items() if times > 0 and base != over.x]
            return [root for base in zeros for root in self._undo(base, ZERO, over.x)]
        if len(parts) != 2:
            return []
        (kernel, a), (other, b) = sorted(parts.items(), key=lambda part: part[0] == ONE)
        kernel, value = div(kernel, other), self._signed(div(-b, a))
        powers = factors(kernel)[1]
        if len(powers) == 1:
            [(base, times)] = powers.items()
            if times < 0:
                value, times = div(1, value), -times
            inverse = power(value, 1 / times)
            sides = [inverse, mul(-1, inverse)] if times.numerator % 2 == 0 else [inverse]
            return [root for side in sides for root in self._undo(base, side, over.x)]
        if any(isinstance(base, t.Exp | t.Pow) for base in powers):
            return self.solve(over.logarithm(kernel), self._log(value), over.x)
        degrees = {abs(times) for base, times in powers.items() if base != over.x}
        if len(degrees) == 1 and (degree := degrees.pop()) != 1:
            root = product(Fraction(1), {base: times / degree for base, times in powers.items()})
            return self.solve(root, power(value, 1 / degree), over.x)
        return []

    def _undo(self, term: Term, value: Term, x: Sym) -> list[Root]:
        match term:
            case t.Exp(operand):
                return self.solve(operand, self._log(value), x)
            case t.Log(operand):
                return self.solve(operand, exp(value), x)
            case t.Pow(base, exponent) if x not in exponent.symbols:
                return self.solve(base, power(value, div(1, exponent)), x)
            case t.Pow(base, exponent):
                opened = Expansion(x, self.sample).logarithm(base)
                return self.solve(mul(exponent, opened), self._log(value), x)
            case t.NormalCdf(operand):
                return self.solve(operand, QUANTILE(add(value)), x)
            case t.Floor(operand) | t.Ceil(operand):
                down, up = (_rounded(rounding, value) for rounding in (t.Floor, t.Ceil))
                jumps = [up, add(down, 1)] if isinstance(term, t.Floor) else [down, sub(up, 1)]
                return [root for jump in jumps for root in self.solve(operand, jump, x)]
            case t.Abs(operand):
                return self.solve(operand, value, x) + self.solve(operand, mul(-1, value), x)
            case t.Tanh(operand):
                return self.solve(operand, div(log(div(add(1, value), sub(1, value))), 2), x)
            case t.Min() | t.Max():
                return self._cases(term - value, x)
            case Sym() | t.Add() | t.Sub() | t.Mul() | t.Div() | t.Neg():
                return self.solve(term, value, x)
        return []

    def _signed(self, term: Term) -> Term:
        """A minus sign goes into a bracket that is negative: −(δ − 1) is 1 − δ."""
        coefficient, powers = factors(term)
        for base, times in list(powers.items()):
            if isinstance(base, t.Add | t.Sub) and times % 2 == 1 and self.sample.sign(base) == -1:
                powers[add(-base)] = powers.pop(base)
                coefficient = -coefficient
        return product(coefficient, powers)

    def _log(self, value: Term) -> Term:
        """−ln(2/δ), not ln(δ/2), so that the signs of a formula cancel."""
        if isinstance(value, t.Pow):
            return mul(value.right, self._log(value.left))
        if self.sample.sign(value - 1) == -1:
            return mul(-1, log(div(1, value)))
        return log(value)

    def _cases(self, gap: Term, x: Sym) -> list[Root]:
        """The boundary of a min or max is the lesser or the greater of the two boundaries."""
        kinks = (part for part in gap.walk() if isinstance(part, t.Min | t.Max) and not part.loose)
        kink = next((part for part in kinks if x in part.symbols), None)
        if kink is None:
            return []
        first, second = (
            _positive(self.solve(tidy(t.replace(gap, {kink: case})), ZERO, x), self.sample)
            for case in kink.args
        )
        joined = [
            Root(join(a.value, b.value)) for a, b in pairs(first, second) for join in (t.Max, t.Min)
        ]
        return joined or [Root(root.value) for root in first + second]

    def _substitute(self, gap: Term, x: Sym) -> list[Root]:
        """All of x is inside copies of one function of it."""
        y = t.fresh("y", [gap])
        for part in dict.fromkeys(gap.walk()):
            if isinstance(part, t.Log | t.NormalCdf) and x in part.symbols and not part.loose:
                outer = t.replace(gap, {part: y})
                if x not in outer.symbols:
                    return self._through(part, [r.value for r in self.solve(outer, ZERO, y)], x)
        return []

    def _shared_kernel(self, over: Expansion, parts: Sum) -> list[Root]:
        """Every summand is a power of one product, as in √(L/n) + L/n where L holds n too."""
        y = t.fresh("y", [total(parts)])
        shared: Powers = {}
        outer = [parts.get(ONE, ZERO)]
        for kernel in (kernel for kernel in parts if kernel != ONE):
            constant, powers = over.through_roots(kernel)
            shared = shared or powers
            ratios = {powers.get(base, 0) / times for base, times in shared.items()}
            if len(shared) < 2 or len(ratios) != 1 or powers.keys() != shared.keys():
                return []
            outer.append(mul(parts[kernel], constant, y ** Num(ratios.pop())))
        values = [root.value for root in self.solve(add(*outer), ZERO, y)] if outer[2:] else []
        return self._through(product(Fraction(1), shared), values, over.x)

    def _through(self, inner: Term, values: list[Term], x: Sym) -> list[Root]:
        real = [value for value in values if self.sample.number(value) is not None]
        return [root for value in real for root in self.solve(inner, value, x)]

    def _polynomial(self, over: Expansion, parts: Sum) -> list[Root]:
        """Linear or quadratic in a power of one atom."""
        shared = product(Fraction(1), common_powers(factors(kernel)[1] for kernel in parts))
        reduced = [(factors(kernel / shared)[1], value) for kernel, value in parts.items()]
        atoms = {atom for powers, _ in reduced for atom in powers}
        if len(atoms) != 1:
            return []
        [atom] = atoms
        by_degree = {powers.get(atom, Fraction(0)): value for powers, value in reduced}
        step = Fraction(
            gcd(*(degree.numerator for degree in by_degree)),
            lcm(*(degree.denominator for degree in by_degree)),
        )
        if max(by_degree) > 2 * step:
            return []
        c, b, a = (by_degree.get(k * step, ZERO) for k in range(3))
        values = [self._signed(div(-c, b))] if a == ZERO else self._quadratic(a, b, c)
        return self._through(product(Fraction(1), {atom: step}), values, over.x)

    def _quadratic(self, a: Term, b: Term, c: Term) -> list[Term]:
        if self.sample.sign(a) == -1:
            a, b, c = (add(-part) for part in (a, b, c))
        radical = power(factored(sub(power(b, 2), mul(4, a, c))), HALF)
        return [div(factored(sub(side, b)), mul(2, a)) for side in (radical, -radical)]

    def _logarithm(self, over: Expansion, parts: Sum) -> list[Root]:
        """With one logarithm, what it holds becomes the unknown."""
        logs = {base for kernel in parts for base in factors(kernel)[1] if isinstance(base, t.Log)}
        if len(logs) != 1:
            return []
        inner, x = logs.pop().operand, over.x
        if inner == x:
            return self._lambert(x, parts)
        line = over.expand(inner)
        constant = line.pop(ONE, ZERO)
        if len(line) != 1:
            return []
        [(kernel, slope)] = line.items()
        powers = factors(kernel)[1]
        if set(powers) != {x}:
            return []
        y = t.fresh("y", [total(parts)])
        back = {inner: y, x: power(div(sub(y, constant), slope), 1 / powers[x])}
        found = self.solve(tidy(t.replace(total(parts), back)), ZERO, y)
        return self._through(inner, [root.value for root in found], x)

    def _lambert(self, y: Sym, parts: Sum) -> list[Root]:
        """(a·ln y + b)·yᵏ + c = 0."""
        with_log = [kernel for kernel in parts if factors(kernel)[1].get(t.Log(y)) == 1]
        if len(with_log) != 1:
            return []
        scale = div(with_log[0], t.Log(y))
        a, b = parts[with_log[0]], parts.get(scale, ZERO)
        others = [kernel for kernel in parts if kernel not in (with_log[0], scale)]
        if len(others) != 1 or set(factors(scale / others[0])[1]) != {y}:
            return []
        k = factors(scale / others[0])[1][y]
        weight = self._signed(div(mul(-k, parts[others[0]]), a))
        shift = self._spread(b, div(1, a))
        argument = mul(weight, exp(self._spread(shift, Num(k))))
        values = []
        for branch in (LAMBERT_LOWER, LAMBERT_PRINCIPAL):
            w = branch(argument)
            growing = exp(sub(div(w, k), shift))
            values.append(growing if k > 0 else power(div(w, weight), -1 / k))
        return [Root(value) for value in values]

    def _spread(self, term: Term, scale: Term) -> Term:
        """Each summand is scaled, so that logarithms among them can become powers."""
        if isinstance(term, t.Add | t.Sub):
            left, right = (self._spread(side, scale) for side in term.args)
            return add(term.rebuild([left, right]))
        coefficient, powers = factors(term)
        sums = [base for base, k in powers.items() if k == 1 and isinstance(base, t.Add | t.Sub)]
        if len(sums) != 1 or not any(isinstance(part, t.Log) for part in sums[0].walk()):
            return mul(term, scale)
        del powers[sums[0]]
        return self._spread(sums[0], mul(product(coefficient, powers), scale))

    def _exponentials(self, over: Expansion, parts: Sum) -> list[Root]:
        """p(x)·e^u + q(x) = 0, by logarithms."""
        groups: dict[Term, Sum] = {}
        for kernel, coefficient in parts.items():
            powers: Powers = {b: k for b, k in factors(kernel)[1].items() if isinstance(b, t.Exp)}
            growth = product(Fraction(1), powers)
            groups.setdefault(growth, {})[div(kernel, growth)] = coefficient
        if len(groups) != 2:
            return []
        sides = []
        for growth, group in groups.items():
            lead = group[max(group, key=lambda kernel: kernel.size + (kernel != ONE))]
            monic = total({kernel: div(value, lead) for kernel, value in group.items()})
            sides.append((mul(growth, monic), lead))
        (first, a), (second, b) = sides
        ratio = self._signed(div(-b, a))
        if self.sample.sign(ratio) == -1:  # one of the brackets is negative at the root
            first, ratio = mul(add(-div(first, next(iter(groups)))), next(iter(groups))), -ratio
        return self.solve(over.logarithm(div(first, second)), self._log(mul(ratio)), over.x)

    def _clear(self, over: Expansion, parts: Sum) -> list[Root]:
        """Multiplied through by the brackets in its denominators."""
        least = common_powers(factors(kernel)[1] for kernel in parts)
        below: Powers = {b: -k for b, k in least.items() if k < 0 and isinstance(b, t.Add | t.Sub)}
        if not below:
            return []
        scale = product(Fraction(1), below)
        return self.solve(add(*(mul(value, k, scale) for k, value in parts.items())), ZERO, over.x)

    def _square(self, over: Expansion, parts: Sum) -> list[Root]:
        """One square root of a bracket is put on its own, and squared."""
        radicals = [
            base
            for kernel in parts
            for base, times in factors(kernel)[1].items()
            if times.denominator == 2 and base != over.x
        ]
        if not radicals:
            return []
        holds = {k: v for k, v in parts.items() if factors(k)[1].get(radicals[0], 0) % 1}
        rest = {kernel: value for kernel, value in parts.items() if kernel not in holds}
        squares = [total(over.expand(power(total(side), 2))) for side in (holds, rest)]
        return self.solve(squares[0], squares[1], over.x)
