"""Derived facts as theorems that `derive check` reads. Nothing is copied from a user's text."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from derive import terms as t
from derive.errors import InputError
from derive.render.export import Passage
from derive.terms import OMEGA, Sym, Term
from derive.terms.latex import to_latex
from derive.terms.names import class_name
from derive.workbench.chains import aligned
from derive.workbench.forward import Fact

WIDEST = 55  # nodes in a statement; past this it is broken
_I, _J, _H = Sym("i"), Sym("j"), Sym("h")
_RANDOM = "random variable"


def passages(fact: Fact, title: str = "") -> list[Passage]:
    """What took an argument at a fixed index comes first, as a lemma that holds at each."""
    lemmas = [each.at_index for each in fact.support if not _is_short(each)]
    first = [replace(part, kind="lemma") for each in lemmas if each for part in passages(each)]
    inline = tuple(each for each in fact.support if _is_short(each) or not each.at_index)
    return [*first, _passage(replace(fact, support=inline), title)]


def _is_short(fact: Fact) -> bool:
    return len(fact.links) == 1 and not fact.choices and not fact.support


def _passage(fact: Fact, title: str) -> Passage:
    stated = [*declared(fact.given.hypotheses, fact.statement)]
    claim = f"$${to_latex(fact.statement)}.$$"
    if isinstance(fact.statement, t.Relation) and fact.statement.size > WIDEST:
        claim = aligned([(fact.first, fact.sign, fact.last, "")])
    statement = "\n".join([*stated, f"Then\n{claim}"])
    return Passage(statement, "\n".join(_proof(fact)), title)


def _proof(fact: Fact) -> Iterator[str]:
    ranges = " and ".join(f"${to_latex(within)}$" for within in fact.fixed)
    # A short line is stated for each index, so that no fixed one stays in force after it.
    if fact.fixed and _is_short(fact):
        yield from (f"Note that {_phrase(each)} for all {ranges}." for each in fact.noted)
        yield f"For all {ranges}, we have"
        yield _display(fact)
        return
    yield from (f"Fix ${to_latex(within)}$." for within in fact.fixed)
    yield from (f"Set ${to_latex(t.eq(symbol, value))}$." for symbol, value in fact.choices)
    for earlier in fact.support:
        yield from _proof(earlier)
    yield from (f"Note that {_phrase(each)}." for each in fact.noted)
    yield "Hence" if fact.support else "We have"
    yield _display(fact)


def _display(fact: Fact) -> str:
    if not all(isinstance(link.written, t.Relation) for link in fact.links) or not fact.links:
        return f"$${to_latex(fact.statement)}.$$"
    return aligned(fact.rows())


def declared(hypotheses: Sequence[Term], claim: Term) -> Iterator[str]:
    """Declarations of all the symbols, and then what these leave unsaid."""
    formulas = [*hypotheses, claim]
    symbols = sorted({s for each in formulas for s in each.symbols}, key=lambda s: s.name)
    said: set[Term] = set()
    reals, positive = [], []
    for symbol in (each for each in symbols if not each.domain):
        if name := class_name(symbol):
            yield f"Let ${name}$ be a finite{' non-empty' * ((symbol >= 1) in hypotheses)} set."
            said |= {t.IsInt(symbol), symbol >= 1, symbol >= 0}
        elif {t.IsInt(symbol), symbol >= 1} <= set(hypotheses):
            yield f"Let ${to_latex(symbol)}$ be a positive integer."
            said |= {t.IsInt(symbol), symbol >= 1}
        elif (symbol > 0) in hypotheses:
            positive.append(to_latex(symbol))
            said.add(symbol > 0)
        elif not any(isinstance(h, t.InRange) and h.index == symbol for h in hypotheses):
            reals.append(to_latex(symbol))
    if reals:
        yield f"Let ${', '.join(reals)}$ be {'real numbers' if reals[1:] else 'a real number'}."
    if positive:
        yield f"Let {' and '.join(f'${name} > 0$' for name in positive)}."
    plain = [each for each in symbols if each.signature == "outcome>real"]
    if plain[1:]:
        independence = _mutual_independence(plain, hypotheses)
        names = ", ".join(each.name for each in plain)
        yield f"Let ${names}$ be {'independent ' * bool(independence)}random variables."
        said |= independence
    for symbol in (each for each in symbols if each.domain and not (plain[1:] and each in plain)):
        sentence, meant = _declaration(symbol, formulas)
        yield sentence
        said |= meant
    for each in (each for each in hypotheses if each not in said):
        yield (
            f"Fix ${to_latex(each)}$."
            if isinstance(each, t.InRange)
            else f"Assume {_phrase(each)}."
        )


def _mutual_independence(variables: Sequence[Sym], hypotheses: Sequence[Term]) -> set[Term]:
    """The hypotheses that make each variable independent of all the others, if there are such."""
    found: set[Term] = {
        each
        for each in hypotheses
        if isinstance(each, t.Independent) and each.symbols == set(variables)
        if all(
            isinstance(part, t.Independent | t.Lam | t.Pair | t.App | t.Bound)
            for part in each.walk()
        )
    }
    return found if len(found) >= len(variables) or len(variables) == 2 else set()


def _declaration(symbol: Sym, formulas: Sequence[Term]) -> tuple[str, set[Term]]:
    """The sentence, and the hypotheses that it states."""
    is_random = t.OUTCOME in symbol.domain
    noun = _RANDOM if is_random else "real number"
    noun = "event" if symbol.signature.endswith(t.BOOL) else noun
    if symbol.domain == (t.OUTCOME,):
        return f"Let ${symbol.name}$ be {'an' if noun == 'event' else 'a'} {noun}.", set()
    ranges = [
        part.args[-2] if isinstance(part, t.Sum | t.IndependentFamily) else part.args[-1]
        for formula in formulas
        for part in formula.walk()
        if symbol in formula.symbols and isinstance(part, t.Sum | t.IndependentFamily | t.InRange)
    ]
    size = next((each for each in ranges if class_name(each)), None)
    count = next((each for each in ranges if not class_name(each) and not each.loose), None)
    count = t.INFINITY if t.INFINITY in ranges else count
    places = [_H] * (len(symbol.domain) - symbol.subscripts - is_random) + [OMEGA] * is_random
    if symbol.domain == (t.REAL,) and not symbol.subscripts:
        if size is None:
            return rf"Let ${symbol.name} : \mathbb{{R}} \to \mathbb{{R}}$ be a function.", set()
        return rf"For each $h \in {class_name(size)}$, let ${symbol.name}(h)$ be a {noun}.", set()
    if symbol.subscripts != 1 or count is None or (_H in places and size is None):
        raise InputError(f"no sentence is known that declares {symbol}")

    def member(index: Term) -> Term:
        return symbol(index, *places)

    def for_all(formula: Term) -> Term:
        return t.for_each(_H, 1, size, formula) if _H in places and size is not None else formula

    known = _adjectives(lambda i: t.lam(OMEGA, member(i)), count) if noun == _RANDOM else {}
    words = {for_all(formula): word for formula, word in known.items()}
    meant = {formula for formula in words if formula in formulas}
    adjectives = ", ".join(word for formula, word in words.items() if formula in meant)
    last = member(t.TWO) if count == t.INFINITY else member(count)
    dots = (r"{}, {}, \dots" if count == t.INFINITY else r"{}, \dots, {}").format
    opening = "Let"
    if _H in places and size is not None:
        opening = rf"For each $h \in {class_name(size)}$, let"
    members = dots(to_latex(member(t.ONE)), to_latex(last))
    return f"{opening} ${members}$ be {f'{adjectives} {noun}s'.strip()}.", meant


def _adjectives(member: Callable[[Term], t.Lam], count: Term) -> dict[Term, str]:
    """What one word can say of a family of random variables."""

    def pairwise(formula: Term) -> Term:
        return t.for_each(_I, 1, count, t.for_each(_J, 1, count, t.ne(_I, _J) >> formula))

    family = t.lam(_I, member(_I))
    independent: Term = t.IndependentFamily(t.ONE, _J if count == t.INFINITY else count, family)
    if count == t.INFINITY:
        independent = t.for_each(_J, 1, count, independent)
    pair = member(_I), member(_J)
    return {
        independent: "independent",
        pairwise(t.Independent(*pair)): "pairwise independent",
        pairwise(t.eq(t.Covariance(*pair), 0)): "uncorrelated",
        t.for_each(_I, 1, count, t.SameLaw(member(_I), member(t.ONE))): "identically distributed",
    }


def _phrase(formula: Term) -> str:
    ranges = []
    while isinstance(formula, t.Forall) and isinstance(formula.predicate.body, t.Implies):
        index, opened = t.unbind(formula.predicate)
        within = opened.args[0]
        if not isinstance(within, t.InRange) or within.index != index:
            break
        ranges.append(f"${to_latex(within)}$")
        formula = opened.args[1]
    scope = f" for all {' and '.join(ranges)}" if ranges else ""
    if isinstance(formula, t.SubGaussian):
        variable, proxy = to_latex(formula.variable(OMEGA)), to_latex(formula.proxy)
        return f"${variable}$ is sub-Gaussian with variance proxy ${proxy}${scope}"
    if isinstance(formula, t.Independent):
        one, other = (to_latex(each(OMEGA)) for each in (formula.first, formula.second))
        return f"${one}$ and ${other}$ are independent{scope}"
    if isinstance(formula, t.AlmostSurely):
        return f"${to_latex(t.apply(formula.args[0], [OMEGA]))}${scope}"
    return f"${to_latex(formula)}${scope}"
