"""A certified model in words, for a person to check on paper."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

from flint import arb

from derive import terms
from derive.kernel import numbers
from derive.kernel.numbers import Number, Undefined, Unknown
from derive.refuter.classics import Classic
from derive.refuter.grounding import Grounding
from derive.refuter.members import Index
from derive.refuter.point import Point
from derive.refuter.sources import Source
from derive.refuter.structure import is_random
from derive.terms import Sym, Term
from derive.terms.latex import to_latex

_LAWS = {
    terms.BinomialLaw: "binomial with n = {} and p = {}",
    terms.GeometricLaw: "geometric with p = {}",
    terms.PoissonLaw: "Poisson with mean {}",
    terms.DiscreteUniformLaw: "uniform on the integers from {} to {}",
    terms.UniformLaw: "uniform on ({}, {})",
    terms.ExponentialLaw: "exponential with rate {}",
    terms.DensityLaw: "with the given density",
    terms.NormalLaw: "normal with mean {} and variance {}",
}


def number_text(number: Number, digits: int = 6) -> str:
    """A fraction if it is short, else a decimal, which follows ≈ unless it is exact."""
    if numbers.is_exact(number):
        p, q = number.p, number.q
        decimal = q > 10 and q.bit_length() < 50 and pow(10, 50, int(q)) == 0 and q % 5 == 0
        if number.height_bits() < 24 and not decimal:
            return str(number)
        if (
            p.bit_length() < 54
            and 1e-300 < abs(near := float(arb(number))) < 1e300
            and Fraction(repr(near)) == numbers.fraction(number)
        ):
            return (
                f"{Decimal(repr(near)):f}" if 1e-7 < abs(near) < 1 else repr(near)
            ).removesuffix(".0")
    ball = arb(number)
    if ball.rel_accuracy_bits() < 10:
        if abs(ball) < 1e-12:
            return "≈ 0"
        return (
            f"between {ball.lower().str(4, radius=False)} and {ball.upper().str(4, radius=False)}"
        )
    return f"≈ {ball.str(digits, radius=False)}"


def sides_text(left: Number, right: Number) -> tuple[str, str]:
    """With enough digits to tell them apart."""
    for digits in (6, 9, 12, 18, 24, 36, 48, 96):
        texts = number_text(left, digits), number_text(right, digits)
        if texts[0] != texts[1] or numbers.equal(left, right) is not False:
            break
    return texts


def _is_numbered(index: Index) -> bool:
    return all(isinstance(i, terms.Num) for i in index)


class Display:
    def __init__(self, ground: Grounding, point: Point) -> None:
        self.ground, self.members, self.point = ground, ground.members, point

    def values(self) -> dict[str, str]:
        """Keys are LaTeX."""
        members = self.members
        shown = {x.name: self._text(self.ground(x)) for x in members.structure.scalars}
        for head, candidate in members.functions.items():
            letters = [Sym(name) for name in ("n" if head.subscripts else "xyzuvw")]
            arguments = [letters[k % len(letters)] for k in range(len(head.domain))]
            shown[to_latex(head(*arguments))] = str(candidate.of(arguments))
        for head in members.structure.fixed:
            if head.result == terms.BOOL:
                shown[head.name] = "{" + ", ".join(map(str, range(1, members.top + 1))) + "}"
        groups: dict[Source, dict[str, Term]] = {}
        general = {head for head, index in members.terms if not _is_numbered(index)}
        for (head, index), term in members.terms.items():
            if head in general and _is_numbered(index):
                continue
            if head not in (*members.structure.random, *members.structure.fixed):
                continue
            name, sources = self._name(head, index), members.space.touched(term)
            if members.follows_limit(head):
                self._follower(shown, groups, name, term, head)
            elif head in members.structure.minimisers:
                shown[name] = "the first that attains the optimum"
            elif is_random(head):
                groups.setdefault(sources[0], {})[name] = term
            else:
                shown[name] = self._text(term)
        return shown | self._laws(groups)

    def _follower(
        self,
        shown: dict[str, str],
        groups: dict[Source, dict[str, Term]],
        name: str,
        limit: Term,
        head: Sym,
    ) -> None:
        sequence, parts = self.members.layout.sequence, []
        if sources := self.members.space.touched(limit):
            known = [
                x.name for (x, at), term in self.members.terms.items() if term == limit and not at
            ]
            alias = known[0] if known else f"{head.name}_\\infty"
            groups.setdefault(sources[0], {})[alias] = limit
            parts.append(str(Sym(alias)))
        elif self._text(limit) != "0":
            parts.append(self._text(limit))
        if isinstance(sequence, Classic):
            parts.append(sequence.description)
        elif sequence == "1/n":
            parts.append(sequence)
        text = " + ".join(parts) or "0"
        shown[name] = f"the event with indicator {text}" if head.result == terms.BOOL else text

    def _laws(self, groups: dict[Source, dict[str, Term]]) -> dict[str, str]:
        shown: dict[str, str] = {}
        for source, variables in groups.items():
            names = list(variables)
            name = names[0] if len(names) == 1 else f"({', '.join(names)})"
            law = self._law(source, list(variables.values()))
            several = len(groups) > 1 or not _is_numbered(source.index)
            shown.setdefault(
                name, law + ", independently" * (several and not law.startswith("always"))
            )
        return shown

    def _name(self, head: Sym, index: Index) -> str:
        members = self.members
        letters = "n" if members.follows_limit(head) else "ijkl"
        general = [not isinstance(i, terms.Num) or members.follows_limit(head) for i in index]
        arguments = [
            Sym(letters[k % len(letters)]) if general[k] else i for k, i in enumerate(index)
        ]
        name = to_latex(head(*arguments, *[terms.OMEGA] * is_random(head)))
        repeats = members.structure.endless and any(
            i == terms.Num(members.top) and not members.is_uniform(head, k)
            for k, i in enumerate(index)
        )
        return name + r" = \dots" * repeats

    def _law(self, source: Source, variables: Sequence[Term]) -> str:
        if (law := source.named) is not None and type(law) in _LAWS:
            parameters = [self._text(x) for x in law.args if x.sort == terms.REAL]
            text = _LAWS[type(law)].format(*parameters)
            return text if len(variables) == 1 else f"all equal, {text}"
        masses: dict[str, Term] = {}
        for state, weight in enumerate(source.weights):
            cells = [
                self._text(self.members.space.at(source, state, variable)) for variable in variables
            ]
            value = cells[0] if len(cells) == 1 else f"({', '.join(cells)})"
            masses[value] = masses[value] + weight if value in masses else weight
        chances = [(value, self._text(mass)) for value, mass in reversed(masses.items())]
        *others, (last, _) = [(value, chance) for value, chance in chances if chance != "0"]
        if not others:
            return f"always {last}"
        return (
            ", ".join(f"{value} with probability {chance}" for value, chance in others)
            + f", else {last}"
        )

    def _text(self, term: Term) -> str:
        try:
            if term.sort == terms.BOOL:
                return {True: "true", False: "false", None: "either"}[self.point.truth(term)]
            number = self.point.value(term)
        except (Undefined, Unknown):
            return "anything"
        if not numbers.is_exact(number) and isinstance(term, Sym):
            square = (
                Fraction(float(number**2)).limit_denominator(10_000) if abs(number) < 1e6 else 0
            )
            if square and (number**2).contains(numbers.exact(square)):
                return f"{number_text(number)} (the root of {square})"
        return number_text(number)
