"""`derive.export`: a theorem, a derivation, bounds or a size as a document."""

from collections.abc import Sequence

from derive.errors import InputError
from derive.render.derivations import passages
from derive.render.export import Part, document
from derive.render.show import Shown, show
from derive.render.size_proof import size_passage
from derive.render.sizes import size_markdown
from derive.sizing.results import Size
from derive.workbench.bounds import Bound, Bounds
from derive.workbench.forward import Fact
from derive.workbench.shelf import Stated


def export(
    result: Stated | Shown | Fact | Bound | Bounds | Size, format: str = "latex"
) -> str | bytes:
    """With its proof, as `latex`, `markdown`, `html` or `pdf`, or as a `fragment` of LaTeX."""
    parts: Sequence[Part]
    match result:
        case Stated():
            parts = show(result.name, proof=True).parts()
        case Shown():
            parts = result.parts()
        case Fact():
            parts = passages(result)
        case Bound():
            parts = passages(result.fact, result.title)
        case Bounds() if not result:
            raise InputError(f"there is nothing to export.\n{result!r}")
        case Bounds():
            parts = [part for each in result for part in passages(each.fact, each.title)]
        case Size():
            parts = [size_markdown(result) if result.boundary is None else size_passage(result)]
        case _:
            raise InputError("only a theorem, a fact, bounds or a size can be exported")
    return document(parts, format)
