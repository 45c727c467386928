"""Every lemma of the package is proved from the axioms, with no hypothesis left."""

from importlib import import_module
from inspect import signature
from pkgutil import iter_modules

import pytest

from derive import terms
from derive.prover import calculus

APPROACHES = (
    terms.Above,
    terms.Below,
    terms.Near,
    terms.Upward,
    terms.Downward,
    terms.AlongIntegers,
)
EXTREMA = (terms.Sup, terms.Inf, terms.MaxOver, terms.MinOver)
ARGUMENTS = {
    "moves": APPROACHES,
    "_stays": APPROACHES,
    "binary": (terms.Add, terms.Sub, terms.Min, terms.Max),
    "_of_two": (terms.Add, terms.Sub, terms.Mul),
    "unary": (terms.Neg, terms.Abs),
    "composed": (terms.UPWARD, terms.ALONG_INTEGERS),
    "_carried": (terms.UPWARD, terms.Near(terms.Sym("a"))),
    "_factored": (1, 2, 4),
    "_member": EXTREMA,
    "_tightest": EXTREMA,
    "_tail": (True, False),
    "_increment": (True, False),
}


def lemmas():
    for found in iter_modules(calculus.__path__):
        module = import_module(f"{calculus.__name__}.{found.name}")
        for name, value in vars(module).items():
            own = hasattr(value, "cache_info") and value.__module__ == module.__name__
            if own and "context" in signature(value).parameters:
                choices = [(each,) for each in ARGUMENTS.get(name, ())] or [()]
                yield from (pytest.param(value, each, id=name) for each in choices)


@pytest.mark.parametrize(("lemma", "arguments"), list(lemmas()))
def test_lemma_is_proved(lemma, arguments):
    assert not lemma(*arguments).hypotheses
