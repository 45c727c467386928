"""What a reader takes symbols for that the text never introduces: μ, σ, X̄ₙ, a sample, a density."""

from dataclasses import dataclass, field, replace

from derive import terms as t
from derive.reader.model import Reading
from derive.reader.prose.discrete import Values
from derive.reader.prose.notation import letter_of
from derive.reader.prose.scope import Scope, Setting
from derive.terms import OMEGA, Sym, Term
from derive.terms.names import in_order, subscripts

_VARIABLE, _FAMILY = "outcome>real", "real>outcome>real"
_ROLES = {"mu": "mean", "sigma": "standard deviation"}


def usual_readings(claim: Term, setting: Setting, spoken: set[Sym]) -> list[Reading]:
    """`spoken` are the symbols of which the step's own conditions say something."""
    scope = setting.scope
    unknown = [symbol for symbol in in_order(claim.symbols - spoken) if _is_unknown(symbol, scope)]
    if not unknown:
        return []
    usual = _Usual(claim, unknown, scope)
    usual.density()
    usual.values()
    usual.totals()
    usual.moments()
    usual.harmonic_numbers()
    if not usual.said:
        return []
    assumptions = tuple(setting.assumption(formula) for formula in usual.formulas)
    assumptions = tuple(replace(each, kind="hypothesis") for each in assumptions)
    is_firm = usual.firm.issuperset(usual.said)
    return [Reading(usual.claim, ", and ".join(usual.said), assumptions, () if is_firm else None)]


def _is_unknown(symbol: Sym, scope: Scope) -> bool:
    entry = scope.table.of(symbol)
    return entry is not None and entry.inferred and not scope.is_entangled(symbol)


@dataclass
class _Usual:
    claim: Term
    unknown: list[Sym]
    scope: Scope
    formulas: list[Term] = field(default_factory=list)
    said: list[str] = field(default_factory=list)
    firm: set[str] = field(default_factory=set)  # what the notation itself says, as f_X does

    def _random(self, signature: str) -> list[Sym]:
        return [symbol for symbol in in_order(self.claim.symbols) if symbol.signature == signature]

    def density(self) -> None:
        """f in ∫ x f(x) dx."""
        table = self.scope.table
        if not any(symbol.name[0] in "fp" and symbol.domain for symbol in self.unknown):
            return
        for integral in (node for node in self.claim.walk() if isinstance(node, t.Integral)):
            for symbol in (s for s in self.unknown if s in integral.function.symbols):
                letter, _, label = symbol.name.partition("_")
                name = (label.strip("{}") or integral.function.name).upper()
                owner = table.get(name) or table.get("X")
                if letter == "f" and owner and self._is_indexed_by_point(symbol):
                    label, symbol = name, self._without_index(symbol, owner.key)
                is_density = letter in ("f", "p") and symbol.signature == "real>real"
                if is_density and owner and owner.symbol.signature == _VARIABLE:
                    x = t.fresh("x", [self.claim])
                    variable = t.lam(OMEGA, table.expand(owner.symbol(OMEGA)))
                    law = t.HasLaw(variable, t.DensityLaw(t.lam(x, symbol(x))))
                    if law not in self.formulas:
                        self.formulas.append(law)
                        self.said.append(f"{symbol.name} is the density of {owner.key}")
                        if letter == "f" and label and name == owner.key and not owner.inferred:
                            self.firm.add(self.said[-1])
                        self._whole_range(owner.key)

    def _is_indexed_by_point(self, symbol: Sym) -> bool:
        """As in fₓ(x), where the subscript is meant for the variable X."""
        calls = [
            node for node in self.claim.walk() if isinstance(node, t.App) and node.head == symbol
        ]
        return (
            symbol.signature == "real>real>real"
            and symbol.subscripts == 1
            and all(len(set(call.args)) == 1 for call in calls)
        )

    def _without_index(self, symbol: Sym, owner: str) -> Sym:
        plain, i, x = Sym(f"{symbol.name}_{owner}", "real>real"), Sym("i"), Sym("x")
        self.claim = t.substitute(self.claim, {symbol: t.lams([i, x], plain(x))})
        return plain

    def _whole_range(self, letter: str) -> None:
        """An integral over 𝒳 is over all the values of X."""
        for symbol in self.unknown:
            if (symbol.name, symbol.signature) == (f"\\mathcal{{{letter}}}", "real>bool"):
                self.claim = _everywhere(self.claim, symbol)
                self.said.append(f"{symbol.name} holds all its values")

    def values(self) -> None:
        values = Values(self.claim, self.unknown, self.scope)
        if any(isinstance(node, t.Sum) for node in self.claim.walk()):
            values.visit(self.claim)
        self.formulas += values.found
        self.said += dict.fromkeys(values.found.values())

    def totals(self) -> None:
        """X̄ₙ is the mean of X₁, …, Xₙ, and Sₙ their sum."""
        for symbol in self.unknown:
            is_mean = symbol.name.startswith("\\bar{") and symbol.signature in (_VARIABLE, _FAMILY)
            if not (is_mean or (symbol.name == "S" and symbol.signature == _FAMILY)):
                continue
            letter = letter_of(symbol.name.removeprefix("\\bar")) if is_mean else "X"
            known = self.scope.table.get(f"{letter}_")
            member = Sym(letter, _FAMILY, 0, 1) if known is None else known.symbol
            if member.signature != _FAMILY or (known is not None and known.value is not None):
                continue
            n = Sym("n") if (count := self.scope.table.get("n")) is None else count.symbol
            if n.signature != t.REAL:
                continue
            i = t.fresh("i", [self.claim, n])
            total = t.Sum(t.ONE, n, t.lam(i, member(i, OMEGA)))
            value = t.lam(OMEGA, total / n if is_mean else total)
            self.claim = t.substitute(
                self.claim, {symbol: t.lam(n, value) if symbol.subscripts else value}
            )
            self.said.append(
                f"{symbol.name} is the {'mean' if is_mean else 'sum'} of the {letter}ᵢ"
            )
            if member not in self.unknown and (known is None or _is_unknown(member, self.scope)):
                self.unknown.append(member)

    def harmonic_numbers(self) -> None:
        for symbol in self.unknown:
            if (symbol.name, symbol.signature, symbol.subscripts) == ("H", "real>real", 1):
                n, i = Sym("n"), Sym("i")
                total = t.lam(n, t.Sum(t.ONE, n, t.lam(i, 1 / i)))
                self.claim = t.substitute(self.claim, {symbol: total})
                self.said.append("H is the harmonic number")

    def moments(self) -> None:
        """Of the one variable or sample that the claim speaks of."""
        families, variables = self._random(_FAMILY), self._random(_VARIABLE)
        moments = [
            s
            for s in self.unknown
            if s.name[1:] in _ROLES
            and s.signature == "real>" * s.subscripts + "real"
            and s.subscripts < 2
        ]
        nodes = self.claim.walk() if len(families) == 1 else ()
        ends = [node.high for node in nodes if isinstance(node, t.Indexed)]
        if len(families) == 1 and ends and not ends[0].loose:
            family, i = families[0], t.fresh("i", [self.claim])
            member = family(i, OMEGA)
            each = [_moment(symbol, member, i) for symbol in moments]
            if family in self.unknown and _takes_for_alike(self.claim, family, moments):
                twins = [x(OMEGA) for x in variables if x.name == family.name]
                for twin in twins or [family(t.ONE, OMEGA)]:
                    each.append(t.SameLaw(t.lam(OMEGA, member), t.lam(OMEGA, twin)))
                self.formulas += [
                    t.InRange(j, t.ONE, ends[0])
                    for j in in_order(set(subscripts(self.claim)) - ends[0].symbols)
                ]
                members = t.lam(i, t.lam(OMEGA, member))
                self.formulas.append(t.IndependentFamily(t.ONE, ends[0], members))
                self.said.append(f"the {family.name}ᵢ are independent and identically distributed")
            self.formulas += [t.for_each(i, t.ONE, ends[0], formula) for formula in each]
            self.said += [f"{s.name} is their {_ROLES[letter_of(s)]}" for s in moments]
        elif len(variables) == 1 and not families:
            for symbol in (symbol for symbol in moments if symbol.signature == t.REAL):
                self.formulas.append(_moment(symbol, variables[0](OMEGA), t.ONE))
                self.said.append(
                    f"{symbol.name} is the {_ROLES[letter_of(symbol)]} of {variables[0].name}"
                )


def _everywhere(term: Term, region: Sym) -> Term:
    """Without the factors that confine an integral to this region."""
    match term:
        case t.Mul(body, t.Indicator(t.App() as inside)) if inside.head == region:
            return _everywhere(body, region)
    return term.rebuild([_everywhere(part, region) for part in term.args]) if term.args else term


def _takes_for_alike(claim: Term, family: Sym, moments: list[Sym]) -> bool:
    """Whether one member, or one mean, seems to stand for all."""
    members = (node for node in claim.walk() if isinstance(node, t.App) and node.head == family)
    has_twin = any(s.name == family.name and s.signature == _VARIABLE for s in claim.symbols)
    is_common = any(not symbol.subscripts for symbol in moments)
    return has_twin or is_common or any(not member.args[0].loose for member in members)


def _moment(symbol: Sym, variable: Term, index: Term) -> Term:
    value = symbol(index) if symbol.subscripts else symbol
    if letter_of(symbol) == "mu":
        return t.eq(t.expect(variable), value)
    return t.eq(t.variance(variable), value**2) & (value >= 0)
