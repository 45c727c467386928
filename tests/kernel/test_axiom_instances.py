"""Every axiom on seeded instances: small finite spaces, named laws and ordinary functions.

The instances are evaluated exactly or in Arb balls, without the prover.
"""

from contextlib import suppress
from itertools import islice

import numpy as np
from flint import ctx

from derive import terms as t
from derive.kernel.axioms import trusted
from derive.kernel.numbers import Undefined, Unknown
from derive.prover.samples import Sampler
from derive.refuter import simple
from derive.refuter.analyst import FullAnalyst
from derive.refuter.instances import Instance
from derive.refuter.layouts import layouts
from derive.refuter.nodes import Meter, Unsupported
from derive.refuter.point import locate
from derive.refuter.search import Rough, numeric
from derive.refuter.structure import Structure

AXIOMS = trusted()
STAND_INS = {
    t.APPROACH: [t.ALONG_INTEGERS, t.Near(t.ONE), t.DOWNWARD],
    t.END: [t.ZERO, t.ONE, t.INFINITY, t.MINUS_INFINITY],
    t.LAW: [t.BernoulliLaw(t.HALF), t.PoissonLaw(t.TWO)],
}


def variants(name):
    """The guards and the claim, with symbols that are neither numbers nor functions filled in."""
    parts = AXIOMS[name].inputs
    symbols = {x for part in parts for x in part.symbols if x.sort in STAND_INS}
    symbols = sorted(symbols, key=lambda x: x.name, reverse=True)
    for turn in range(3 if symbols else 1):
        values = {
            x: STAND_INS[x.sort][(turn + k) % len(STAND_INS[x.sort])] for k, x in enumerate(symbols)
        }
        yield [t.substitute(part, values) for part in parts]


def outcomes(guards, claim):
    """At points where no guard is false or undefined: true, false, or None for equal balls."""
    structure, analyst = Structure(claim, guards), FullAnalyst(fuel=40_000, proofs=0)
    for layout in islice(layouts(structure), 10):
        try:
            instance = Instance(structure, layout, 16, 1500, Meter())
        except Unsupported:
            continue
        sampler = Sampler(numeric(instance.hypotheses), instance.variables, floats=Rough)
        points = sampler.draw(64, np.random.default_rng(0))
        rows = np.argsort(simple.costs(points), kind="stable")
        for row in rows[: 48 : 2 if instance.plain else 16]:
            guess = {x: simple.rational(column[row]) for x, column in points.columns.items()}
            with ctx.workprec(96), suppress(Undefined, Unknown):
                point = locate(sampler.recipes, guess, analyst)
                if all(point.truth(h) for h in instance.hypotheses):
                    for part in t.conjuncts(instance.claim) or [t.TRUE]:
                        yield point.truth(part)
