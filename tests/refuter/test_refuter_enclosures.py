"""Limits, series, integrals and suprema enclose their known values, and tightly."""

import pytest
from flint import arb

from derive import terms as t
from derive.kernel.evaluate import value
from derive.kernel.numbers import Undefined
from derive.reader.document import read_claim
from derive.refuter.analyst import FullAnalyst
from derive.refuter.crossing import Crossing
from derive.refuter.point import Point


def enclosure(term):
    return arb(Point(FullAnalyst(proofs=0)).value(term))


@pytest.mark.parametrize(
    "identity",
    [
        r"\lim_{n \to \infty} (1 - 3/n)^{2n} = e^{-6}",
        r"\lim_{n \to \infty} \frac{n!\, e^n}{n^n \sqrt{n}} = \sqrt{2\pi}",
        r"\lim_{n \to \infty} \frac{\lfloor n/3 \rfloor}{n} = 1/3",
        r"\lim_{x \to 0} \frac{e^x - 1 - x}{x^2} = 1/2",
        r"\lim_{x \to 0^+} x^x = 1",
        r"\lim_{x \to \infty} \arctan x = \pi/2",
        r"\lim_{x \to \infty} x^5 e^{-\sqrt{x}} = 0",
        r"\sum_{k=1}^\infty 1/k^2 = \pi^2/6",
        r"\sum_{k=1}^\infty \frac{(-1)^k}{k} = -\ln 2",
        r"\sum_{k=0}^\infty (k^2 - k) 0.9^k = 1620",
        r"\sum_{k=0}^\infty \frac{50^k}{k!} = e^{50}",
        r"\int_{-\infty}^\infty e^{-(x-70)^2/2}\,dx = \sqrt{2\pi}",
        r"\int_0^\infty \frac{e^{-x}}{\sqrt{x}}\,dx = \sqrt{\pi}",
        r"\int_\infty^1 \frac{1}{x^2}\,dx = -1",
        r"\int_0^1 x \ln x\,dx = -1/4",
        r"\int_{-1}^{2} |x|\,dx = 5/2",
        r"\sup_{x > 0} x e^{-x} = 1/e",
        r"\inf_{x > 0} (x + 4/x) = 4",
        r"\max_{0 < x \le 1} \sqrt{x} \ln(1/x) = 2/e",
    ],
)
def test_known_values(identity):
    (step,) = read_claim(identity).steps
    found, known = enclosure(step.claim.left), arb(value(step.claim.right, 128))
    assert found.overlaps(known)
    assert found.rad() < 1e-4 * (1 + abs(known))


@pytest.mark.parametrize(
    "term",
    [
        r"\sum_{k=2}^\infty \frac{1}{k \ln k}",
        r"\sum_{k=0}^\infty (-1)^k",
        r"\int_0^1 \frac{1}{x}\,dx",
        r"\int_{-1}^1 \ln x\,dx",
        r"\lim_{n \to \infty} (-1)^n",
        r"\lim_{x \to \infty} \cos x",
    ],
)
def test_no_value(term):
    (step,) = read_claim(f"{term} = 0").steps
    with pytest.raises(Undefined):
        enclosure(step.claim.left)


def test_crossing_agrees_with_reflection():
    # Of the 2⁶ walks of six fair steps, 29 reach the level 2.
    n, k = t.Sym("n"), t.Sym("k")
    chance = Crossing(t.Num(6), t.HALF, t.lam(n, t.lam(k, 2 * k - n >= 2)))
    assert enclosure(chance) * 64 == 29
