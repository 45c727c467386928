"""Guessing where two terms are equal, by solving for one atom. Nothing here is a proof."""

from derive import terms
from derive.terms import ONE, ZERO, Exp, Log, Term


def occurs(atom: Term, term: Term) -> bool:
    if isinstance(atom, terms.Sym):
        return atom in term.symbols
    if not atom.symbols <= term.symbols:
        return False
    return term == atom or any(occurs(atom, arg) for arg in term.args)


def isolate(atom: Term, left: Term, right: Term) -> Term | None:
    """A value of `atom` at which left = right, taking the positive branch of roots and of |·|."""
    if occurs(atom, right):
        left, right = (left - right, ZERO) if occurs(atom, left) else (right, left)
    while left != atom:
        if undone := _undo(atom, left, right):
            left, right = undone
        elif degree(atom, left) == 1:
            start, end = (_at(left, atom, value) for value in (ZERO, ONE))
            return (right - start) / (end - start)
        else:
            return None
    return right


def _at(term: Term, atom: Term, value: Term) -> Term:
    if isinstance(atom, terms.Sym):
        return terms.substitute(term, {atom: value})
    return terms.replace(term, {atom: value})


def _undo(atom: Term, term: Term, value: Term) -> tuple[Term, Term] | None:
    """From term = value, an equation for the one argument that holds `atom`."""
    holders = [place for place, arg in enumerate(term.args) if occurs(atom, arg)]
    match term, holders:
        case terms.Neg(a), _:
            return a, -value
        case Exp(a), _:
            return a, Log(value)
        case Log(a), _:
            return a, Exp(value)
        case terms.LogBase(base, a), [1]:
            return a, base**value
        case terms.Abs(a) | terms.Floor(a) | terms.Ceil(a), _:
            return a, value
        case terms.Add(), [place]:
            return term.args[place], value - term.args[1 - place]
        case terms.Mul(), [place]:
            return term.args[place], value / term.args[1 - place]
        case terms.Sub(a, b), [place]:
            return (b, a - value) if place else (a, value + b)
        case terms.Div(a, b), [place]:
            return (b, a / value) if place else (a, value * b)
        case terms.Pow(a, b), [place]:
            return (b, Log(value) / Log(a)) if place else (a, value ** (1 / b))
    return None


def degree(atom: Term, term: Term) -> int:
    """0 or 1 for a term that is constant or affine in `atom`, and otherwise more."""
    if not occurs(atom, term):
        return 0
    match term:
        case terms.Add() | terms.Sub() | terms.Neg():
            return max(degree(atom, arg) for arg in term.args)
        case terms.Mul(a, b):
            return degree(atom, a) + degree(atom, b)
        case terms.Div(a, b):
            return degree(atom, a) + 2 * degree(atom, b)
    return 1 if term == atom else 2
