"""Everything that derive takes without proof."""

from derive.checker.report import Phrase
from derive.kernel import axioms
from derive.refuter.classics import CLASSICS


def trusted() -> dict[str, Phrase]:
    """The kernel's axioms and table, and the classic counterexamples, each under its name."""
    found: dict[str, Phrase] = {
        name: (axiom.conclusion,) for name, axiom in axioms.trusted().items()
    }
    for classic in CLASSICS:
        found[f"counterexample: {classic.name}"] = (f"Xₙ = {classic.description}",)
    return found
