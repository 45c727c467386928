"""Taking out what is known, where the σ-algebra is only a name and cannot say what is."""

from derive import terms as t
from derive.reader.model import Reading
from derive.terms import Sym, Term
from derive.terms.names import is_opaque


def with_known_factors(claim: Term) -> list[Reading]:
    """The claim with E[U·V | 𝓕] for each U·E[V | 𝓕], if it has any."""
    if not any(map(_is_abstract, claim.symbols)) or (inside := _put_inside(claim)) == claim:
        return []
    return [Reading(inside, "each factor of a conditional mean is determined by its condition")]


def _is_abstract(symbol: Sym) -> bool:
    return t.OUTCOME in symbol.domain and (is_opaque(symbol) or symbol.name.startswith("\\mathcal"))


def _put_inside(term: Term) -> Term:
    if isinstance(term, t.Lam):
        variable, body = t.unbind(term)
        return t.lam(variable, _put_inside(body))
    term = term.rebuild([_put_inside(part) for part in term.args]) if term.args else term
    for factor, mean in (term.args, term.args[::-1]) if isinstance(term, t.Mul) else ():
        match mean:
            case t.CondExpect(inner, given, Sym() as outcome) if outcome in factor.symbols:
                if any(map(_is_abstract, given.symbols)) and outcome not in inner.symbols:
                    return t.CondExpect(t.lam(outcome, factor * inner(outcome)), given, outcome)
    return term
