"""Everything that is taken without proof. `trusted()` lists it."""

from importlib import import_module
from pkgutil import iter_modules

from derive.kernel.theorem import Theorem


def trusted() -> dict[str, Theorem]:
    """Each axiom and table entry, under its name."""
    modules = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]
    return {
        name.lower().replace("_", "-"): value
        for module in modules
        for name, value in vars(module).items()
        if isinstance(value, Theorem)
    }
