"""Check probability derivations, size samples and derive bounds.

The public names load on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "InputError": "derive.errors",
    "check": "derive.api",
    "size": "derive.sizing.sizes",
    "compare": "derive.sizing.comparison",
    "ab": "derive.sizing.scores",
    "load_ipython_extension": "derive.api",
    "show": "derive.render.show",
    "given": "derive.workbench.forward",
    "theorems": "derive.workbench.shelf",
    "StepError": "derive.workbench.setting",
    "bound": "derive.workbench.bounds",
    "implies": "derive.workbench.modes",
    "export": "derive.render.results",
    "plot": "derive.render.plots",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'derive' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
