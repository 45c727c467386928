"""From what the words say of a subject to formulas."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from derive import terms as t
from derive.reader.formulas import (
    FormulaError,
    close,
    read_hypothesis,
    read_law,
    read_membership,
    read_names,
    read_term,
)
from derive.reader.prose.description import Attribute, Description
from derive.reader.prose.notation import joined, letters, sides, signature, spelled
from derive.reader.prose.scope import Scope
from derive.reader.prose.subjects import (
    NotUnderstoodError,
    Subject,
    Tokens,
    all_pairs,
    as_variable,
    identical_family,
    independent_family,
    mutually_independent,
    pair,
    some,
)
from derive.reader.prose.symbols import member
from derive.reader.prose.tags import FUNCTIONS, LAWS, NOUNS, SIGNS
from derive.terms import OMEGA, Sym, Term
from derive.terms.names import subscripts

_BOUNDS: dict[str, Callable[[Term], Term]] = {
    "positive": lambda x: x > 0,
    "negative": lambda x: x < 0,
    "nonnegative": lambda x: x >= 0,
    "nonpositive": lambda x: x <= 0,
    "nonzero": lambda x: t.ne(x, 0),
    "integer": t.IsInt,
    "even": lambda x: t.IsInt(x / 2),
    "odd": lambda x: t.IsInt((x + 1) / 2),
}
_MOMENTS: dict[str, Callable[[Term], Term]] = {
    "integrable": t.integrable,
    "finite_mean": t.integrable,
    "square_integrable": lambda x: t.integrable(x**2),
    "finite_variance": lambda x: t.integrable(x**2),
    "finite_deviation": lambda x: t.integrable(x**2),
    "centred": lambda x: t.eq(t.expect(x), 0),
    "unit_variance": lambda x: t.eq(t.variance(x), 1),
    "symmetric": lambda x: t.SameLaw(as_variable(x), as_variable(-x)),
}
_COMPARED: dict[str, Callable[[Term, Term], Term]] = {
    "at_most": lambda x, a: x <= a,
    "at_least": lambda x, a: x >= a,
    "above": lambda x, a: x > a,
    "below": lambda x, a: x < a,
    "bounded_by": lambda x, a: t.Abs(x) <= a,
    "mean": lambda x, a: t.eq(t.expect(x), a),
    "variance": lambda x, a: t.eq(t.variance(x), a),
    "mean_at_most": lambda x, a: t.expect(x) <= a,
    "mean_at_least": lambda x, a: t.expect(x) >= a,
    "variance_at_most": lambda x, a: t.variance(x) <= a,
    "variance_at_least": lambda x, a: t.variance(x) >= a,
    "deviation": lambda x, a: t.eq(t.variance(x), a**2) & (a >= 0),
    "proxy": lambda x, a: t.SubGaussian(as_variable(x), a),
    "copy": lambda x, a: t.SameLaw(as_variable(x), as_variable(a)),
    "independent_of": lambda x, a: t.Independent(as_variable(x), as_variable(a)),
}
_SHAPES: dict[str, tuple[type[t.Shape], bool]] = {
    "convex": (t.Convex, False),
    "concave": (t.Convex, True),
    "nondecreasing": (t.NonDecreasing, False),
    "nonincreasing": (t.NonDecreasing, True),
    "increasing": (t.Increasing, False),
    "decreasing": (t.Increasing, True),
    "strictly_increasing": (t.Increasing, False),
    "strictly_decreasing": (t.Increasing, True),
}
SHAPE_WORDS = {*_SHAPES, "continuous", "differentiable"}
_RESTRICTED = {*SIGNS, "symmetric", "centred", "in"}
_JOINT = {"independent", "identical", "uncorrelated", "disjoint", "partition", "distinct"}
_WITHOUT_FORMULA = (NOUNS - {"integer", "partition"}) | {
    "random",
    "pairwise",
    "nonempty",
    "discrete",
    "depends",
    "restricted",
}
RANDOM_WORDS = {*_MOMENTS, *LAWS, "variable", "random", "independent", "identical", "uncorrelated"}
RANDOM_WORDS |= {"mean", "variance", "deviation", "proxy", "subgaussian", "independent_of"}
RANDOM_WORDS |= {tag for tag in _COMPARED if tag.startswith(("mean", "variance"))}
RANDOM_WORDS |= {f"{sign}_{moment}" for sign in SIGNS for moment in ("mean", "variance")}
RANDOM_WORDS |= {"density", "mass", "cdf", "mgf"}


@dataclass
class Properties:
    """The formulas of one description. `missed` is set if some attribute gave none."""

    description: Description
    subjects: list[Subject]
    scope: Scope
    missed: bool = False

    def formulas(self) -> list[Term]:
        found: list[Term] = []
        for attribute in self.description.attributes:
            if attribute.tag in _WITHOUT_FORMULA:
                continue
            try:
                if attribute.tag in _JOINT:
                    found += list(self._joint(attribute.tag))
                else:
                    found += [f for s in self.subjects for f in self._single(attribute, s)]
            except (FormulaError, NotUnderstoodError, t.SortError):
                self.missed = True
        try:
            found += [f for subject in self.subjects for f in self._codomain(subject)]
        except (FormulaError, t.SortError):
            self.missed = True
        return list(dict.fromkeys(found))

    def _single(self, attribute: Attribute, subject: Subject) -> Iterator[Term]:
        if attribute.tag == "converges":
            yield self._convergence(attribute, subject)
        elif attribute.tag == "bounded":
            if not self.description.tags & {"values", "in", "between", "bounded_by"}:
                bound = t.fresh("M", [subject.term])
                yield t.exists(bound, subject.each(t.Abs(subject.term) <= bound))
        elif attribute.tag in _SHAPES and subject.index is not None and subject.point is None:
            yield subject.each(_monotone_sequence(attribute.tag, subject, subject.index))
        elif (formula := self._property(attribute, subject)) is not None:
            yield subject.each(formula)

    def _property(self, attribute: Attribute, subject: Subject) -> Term | None:
        tag, x, tags = attribute.tag, subject.term, self.description.tags
        if "restricted" in tags and subject.point is None and tag in _RESTRICTED:
            raise NotUnderstoodError  # "positive on A"
        if (tag in LAWS or tag == "centred") and self._alters_law():
            raise NotUnderstoodError
        if tag == "positive" and "integer" in tags:
            return x >= 1
        if tag in ("even", "odd") and subject.point is not None:
            mirrored = t.substitute(x, {subject.point: -subject.point})
            return t.eq(mirrored, x if tag == "even" else -x)
        if tag == "finite":
            return _finiteness(x)
        if tag in _BOUNDS:
            return self._where(subject, _BOUNDS[tag](x))
        sign, _, moment = tag.partition("_")
        if sign in SIGNS and moment:
            return _BOUNDS[sign](t.expect(x) if moment == "mean" else t.variance(x))
        if tag in SHAPE_WORDS:
            return self._shape(tag, subject)
        if tag in LAWS:
            return self._law(tag, subject)
        if self._belongs_to_law(tag):
            return None
        if tag in _MOMENTS:
            return _MOMENTS[tag](x)
        if tag in ("subgaussian", "scale") or (tag == "parameter" and "subgaussian" in tags):
            return self._subgaussian(attribute, subject)
        if not attribute.arguments or tag in FUNCTIONS:
            raise NotUnderstoodError
        arguments = attribute.arguments
        if tag != "between" and len(arguments) == len(self.subjects):
            arguments = [arguments[self.subjects.index(subject)]]
        if len(arguments) != (2 if tag == "between" else 1):
            raise NotUnderstoodError
        return self._with_argument(tag, arguments, subject)

    def _with_argument(
        self, tag: str, arguments: Sequence[Tokens], subject: Subject
    ) -> Term | None:
        x, table = subject.term, self.scope.table
        if tag in ("values", "in"):
            if subject.point is not None and tag == "in":
                return None  # its domain
            if "partition" in self.description.tags and spelled(arguments[0]) == "\\Omega":
                return None
            owner = table.get(spelled(arguments[0]))
            if owner is not None and owner.kind in ("class", "set") and not owner.symbol.subscripts:
                return member(x, owner)
            found = self.scope.learn(read_membership(x, arguments[0], table))
            return self._indexed(found, subject)
        if tag == "is":
            law = self.scope.learn(read_law(arguments[0], table))
            return t.HasLaw(as_variable(x), self._indexed(law, subject))
        if tag == "density":
            return density(x, arguments[0], self.scope)
        values = [self._value(tokens, subject) for tokens in arguments]
        if any(value is None for value in values):
            return None
        match tag, values:
            case "between", [Term() as low, Term() as high]:
                return (low <= x) & (x <= high)
            case _, [Term() as value] if tag in _COMPARED:
                return _COMPARED[tag](x, value)
        raise NotUnderstoodError

    def _value(self, tokens: Tokens, subject: Subject) -> Term | None:
        """The value in "mean μ" or "mean μ > 0", and None in "mean E[X] = μ", which says it all."""
        parts, signs = sides(tokens)
        if signs:
            named = [part for part in parts if letters(part)] or parts
            if letters(subject.tokens) & letters(named[0]) - {"i", "j", "k", "n"}:
                return None
            tokens = named[0]
        if subject.index is not None and "dots" in spelled(tokens):
            match read_names(tokens, self.scope.table):
                case [name] if name.indices and not name.arguments:
                    entry = self.scope.table.get(name.key)
                    entry = entry or self.scope.table.declare(name, inferred=True)
                    return entry.symbol(subject.index)
        return self._indexed(self.scope.learn(read_term(tokens, self.scope.table)), subject)

    def _indexed(self, term: Term, subject: Subject) -> Term:
        """In "X₁, …, Xₙ have mean μⱼ", j is the index of the family."""
        if subject.index is None or subject.is_member:
            return term
        free = {s for s in subscripts(term) if self.scope.declared(s) is None}
        if len(free) > 1:
            raise NotUnderstoodError
        return t.substitute(term, dict.fromkeys(free, subject.index))

    def _values(self, subject: Subject, *tags: str) -> list[Term]:
        found = [self._value(tokens, subject) for tokens in self.description.arguments(*tags)]
        return [value for value in found if value is not None]

    def _alters_law(self) -> bool:
        """As in "centred Poisson", "discrete uniform on [1, 6]" and "Bernoulli on {−1, 1}"."""
        tags = self.description.tags
        ranges = {spelled(tokens) for tokens in self.description.arguments("values", "in")}
        if "bernoulli" in tags and not ranges <= {"\\{0,1\\}", "\\{1,0\\}", "[0,1]"}:
            return True
        if "uniform" in tags and tags & {"discrete", "integer"}:
            return any(text[0] in "[(" and "," in text for text in ranges)
        return "centred" in tags and bool(tags & LAWS - {"normal", "uniform", "rademacher"})

    def _belongs_to_law(self, tag: str) -> bool:
        tags = self.description.tags
        if tag in ("parameter", "parameters"):
            return bool(tags & LAWS)
        if "normal" in tags and tag in ("mean", "variance", "centred", "unit_variance"):
            return bool(tags & {"mean", "centred"} and tags & {"variance", "unit_variance"})
        if tag == "mean" and "parameter" not in tags and tags & {"exponential", "poisson"}:
            return True
        return "uniform" in tags and tag in ("in", "values")

    def _law(self, name: str, subject: Subject) -> Term:
        x, description, table = subject.term, self.description, self.scope.table
        if written := description.arguments("parameters"):
            head = joined("\\operatorname", "{", *name.capitalize(), "}", written[0])
            law = self._indexed(self.scope.learn(read_law(head, table)), subject)
        elif name == "uniform" and (support := description.arguments("in", "values")):
            try:
                law = self.scope.learn(read_law(support[0], table, uniform=True))
            except FormulaError:
                return _equally_likely(x, self.scope.learn(read_membership(x, support[0], table)))
        elif name == "bernoulli" and "parameter" not in description.tags:
            means = self._values(subject, "mean")
            law = t.BernoulliLaw(means[0] if len(means) == 1 else t.prob(t.eq(x, 1)))
        else:
            law = self._named_law(name, subject)
        return t.HasLaw(as_variable(x), law)

    def _named_law(self, name: str, subject: Subject) -> Term:
        tags = self.description.tags
        means = [t.ZERO] if "centred" in tags else self._values(subject, "mean")
        variances = [t.ONE] if "unit_variance" in tags else self._values(subject, "variance")
        variances += [value**2 for value in self._values(subject, "deviation")]
        match name, self._values(subject, "parameter"), means:
            case "rademacher", [], _:
                return t.RademacherLaw()
            case "bernoulli", [p], _:
                return t.BernoulliLaw(p)
            case "binomial", [n, p], _:
                return t.BinomialLaw(n, p)
            case "geometric", [p], _:
                return t.GeometricLaw(p)
            case ("poisson", [rate], _) | ("poisson", [], [rate]):
                return t.PoissonLaw(rate)
            case "exponential", [rate], _:
                return t.ExponentialLaw(rate)
            case "exponential", [], [mean]:
                return t.ExponentialLaw(1 / mean)
            case "normal", [], [mean] if len(variances) == 1:
                return t.NormalLaw(mean, variances[0])
        raise NotUnderstoodError

    def _subgaussian(self, attribute: Attribute, subject: Subject) -> Term | None:
        if attribute.tag == "subgaussian":
            if self.description.tags & {"proxy", "scale", "parameter"}:
                return None
            proxy = t.fresh("v", [subject.term])
            return t.exists(proxy, t.SubGaussian(as_variable(subject.term), proxy))
        value = self._value(attribute.arguments[0], subject)
        if len(attribute.arguments) > 1:
            raise NotUnderstoodError
        # "σ²-sub-Gaussian" gives the proxy. Authors differ on "σ-sub-Gaussian", except at 1.
        if value is None:
            raise NotUnderstoodError
        if value == t.ONE or (isinstance(value, t.Pow) and value.right == t.TWO):
            return t.SubGaussian(as_variable(subject.term), value)
        if any(symbol.name.startswith("\\sigma") for symbol in subscripted_head(value)):
            return t.SubGaussian(as_variable(subject.term), value**2)
        raise NotUnderstoodError

    def _shape(self, tag: str, subject: Subject) -> Term:
        x = subject.point
        if x is None:
            raise NotUnderstoodError
        if domain := self._domain(subject):
            return self._monotone_on(domain, tag, subject, x)
        function = t.lam(x, subject.term)
        if tag == "continuous":
            return t.Tends(t.Near(x), function, subject.term)
        if tag == "differentiable":
            return t.HasDerivative(function, x, t.Derivative(function, x))
        shape, reflected = _SHAPES[tag]
        return shape(t.lam(x, -subject.term) if reflected else function)

    def _domain(self, subject: Subject) -> Tokens:
        """That of a function, unless it is the whole line."""
        found = [*self.description.arguments("in"), *signature(subject.tokens)[:1]]
        return next((tokens for tokens in found if spelled(tokens) != "\\mathbb{R}"), ())

    def _monotone_on(self, domain: Tokens, tag: str, subject: Subject, x: Sym) -> Term:
        """Convexity and continuity on part of the line are not among what terms can state."""
        shape, reflected = _SHAPES.get(tag, (t.Convex, False))
        if shape is t.Convex:
            raise NotUnderstoodError
        y = t.fresh("y", [subject.term])
        inside = [self.scope.learn(read_membership(z, domain, self.scope.table)) for z in (x, y)]
        low, high = [subject.term, t.substitute(subject.term, {x: y})][:: -1 if reflected else 1]
        relation = t.Lt if shape is t.Increasing else t.Le
        return t.forall(y, t.implication([*inside, relation(x, y)], relation(low, high)))

    def _codomain(self, subject: Subject) -> Iterator[Term]:
        """f: A → B maps A into B."""
        sets, x, table = signature(subject.tokens), subject.point, self.scope.table
        is_mapped = x is not None or OMEGA in subject.term.symbols
        if is_mapped and sets and spelled(sets[1]) != "\\mathbb{R}":
            value = self.scope.learn(read_membership(subject.term, sets[1], table))
            yield subject.each(self._where(subject, value))

    def _where(self, subject: Subject, formula: Term) -> Term:
        """What is said of a function holds on its domain."""
        if subject.point is None or not (domain := self._domain(subject)):
            return formula
        return self.scope.learn(read_membership(subject.point, domain, self.scope.table)) >> formula

    def _convergence(self, attribute: Attribute, subject: Subject) -> Term:
        if not attribute.arguments:
            raise NotUnderstoodError
        tokens = joined(subject.tokens, "\\to", attribute.arguments[0])
        return self.scope.learn(
            read_hypothesis(tokens, self.scope.table, mode=self.description.mode)
        )

    def _joint(self, tag: str) -> Iterator[Term]:
        families = [subject for subject in self.subjects if subject.index is not None]
        pairwise = "pairwise" in self.description.tags
        if len(self.subjects) == 1 and not families:
            original = self._values(self.subjects[0], "copy")
            if tag != "independent" or not original:
                raise NotUnderstoodError
            yield pair(tag, self.subjects[0].term, original[0])
            return
        if tag == "partition":
            yield from self._joint("disjoint")
            yield close(t.disjunction(some(subject) for subject in self.subjects))
        elif tag == "independent" and not pairwise:
            yield from map(independent_family, families)
            if not families:
                yield from mutually_independent([subject.term for subject in self.subjects])
        elif tag == "identical":
            yield from map(identical_family, families)
            first, *rest = (as_variable(subject.at(subject.low)) for subject in self.subjects)
            yield from (t.SameLaw(other, first) for other in rest if not families)
        else:
            yield from (all_pairs(tag, family) for family in families)
            if not families:
                yield from (pair(tag, a.term, b.term) for a, b in combinations(self.subjects, 2))
        # What is said across two families, or of a family and one more, is left out.
        self.missed |= bool(families) and len(self.subjects) > 1


def _equally_likely(variable: Term, membership: Term) -> Term:
    """For a list of distinct numbers."""
    cases = [node for node in membership.walk() if isinstance(node, t.Eq) and node.left == variable]
    values = {t.rational(case.right) for case in cases}
    if len(cases) < 2 or len(values - {None}) < len(cases) or t.disjunction(cases) != membership:
        raise NotUnderstoodError
    return t.conjunction(t.eq(t.prob(case), t.ONE / len(cases)) for case in cases)


def subscripted_head(term: Term) -> list[Sym]:
    return [term.head] if isinstance(term, t.App) else [term] if isinstance(term, Sym) else []


def density(variable: Term, function: Tokens, scope: Scope) -> Term:
    """That a function is the density of a variable."""
    match read_names(sides(function)[0][0], scope.table):
        case [name] if len(name.arguments) <= 1:
            entry = scope.table.get(name.key)
        case _:
            raise NotUnderstoodError
    if entry is None or entry.inferred or entry.arity != 1:
        entry = scope.table.declare(name, arity=1, serial=scope.serial_for(name.key))
    x = t.fresh("x", [variable])
    value = entry.symbol(*name.indices, x)
    return t.HasLaw(as_variable(variable), t.DensityLaw(t.lam(x, value)))


def feature(kind: str, variable: Term, x: Term) -> Term:
    """The mass, distribution or moment generating function of a variable, at x."""
    if kind == "mgf":
        return t.expect(t.Exp(x * variable))
    return t.prob(variable <= x if kind == "cdf" else t.eq(variable, x))


def _monotone_sequence(tag: str, subject: Subject, index: Sym) -> Term:
    shape, reflected = _SHAPES[tag]
    if shape is t.Convex or subject.high != t.INFINITY:
        raise NotUnderstoodError
    first, second = subject.term, subject.at(index + 1)
    if reflected:
        first, second = second, first
    if first.sort == t.BOOL:
        return first >> second
    return first < second if tag.startswith("strictly") else first <= second


def _finiteness(term: Term) -> Term | None:
    """Every number is finite, but to say it of a mean or a series is to say that it exists."""
    match term:
        case t.Expect(variable):
            return t.Integrable(variable)
        case t.Variance(variable):
            return t.integrable(variable(OMEGA) ** 2)
        case t.Series(low, function):
            return t.Summable(low, function)
    return None
