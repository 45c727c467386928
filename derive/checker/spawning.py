"""How worker processes are started."""

import multiprocessing
import sys
from multiprocessing.context import BaseContext, SpawnContext, SpawnProcess
from types import ModuleType


class _Worker(SpawnProcess):
    def start(self) -> None:
        """Python would run the user's script again in the worker, which needs nothing of it."""
        script = sys.modules["__main__"]
        sys.modules["__main__"] = ModuleType("__main__")
        try:
            super().start()
        finally:
            sys.modules["__main__"] = script


class _Spawning(SpawnContext):
    Process = _Worker


def context() -> BaseContext:
    """A forked worker has the modules already. Only Linux forks safely."""
    usual = "fork" if sys.platform == "linux" else "spawn"
    method = multiprocessing.get_start_method(allow_none=True) or usual
    return multiprocessing.get_context("fork") if method == "fork" else _Spawning()
