"""Runs searches in worker processes, which can be killed, and resumes what waits on them."""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Coroutine, Generator, Iterable, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from hashlib import blake2b
from io import BytesIO
from queue import Empty, SimpleQueue
from typing import Any, Generic, Self, TypeVar

import pebble

from derive.checker import spawning

MEMORY_LIMIT = 4 << 30  # bytes of address space that a worker may add
COLLECT_EVERY = 100_000  # allocations; a search makes few cycles, and frequent scans slow it
RECURSION_LIMIT = 10_000

Value = TypeVar("Value")
Task = Coroutine[Any, None, None]


class Promise(Future[Value]):
    """A future that a coroutine under `drive` can await."""

    def __await__(self) -> Generator[Self, None, Value]:
        if not self.done():
            yield self
        return self.result()


@dataclass(frozen=True)
class Outcome(Generic[Value]):
    """What a job returned, or else why it did not."""

    value: Value | None
    seconds: float
    failure: str | None = None


@dataclass(frozen=True)
class _Fork:
    """Asks `drive` to run these too."""

    tasks: Sequence[Task]

    def __await__(self) -> Generator[Self, None, None]:
        yield self


async def together(tasks: Sequence[Task]) -> None:
    """Run the tasks side by side, under `drive`."""
    finished: Promise[None] = Promise()
    left = len(tasks)

    async def counted(task: Task) -> None:
        nonlocal left
        await task
        left -= 1
        if not left:
            finished.set_result(None)

    if tasks:
        await _Fork([counted(task) for task in tasks])
        await finished


def drive(tasks: Iterable[Task], idle: Callable[[], None]) -> None:
    """Run the tasks to their ends. Unlike asyncio, this also works inside a notebook."""
    ready: SimpleQueue[Task] = SimpleQueue()

    def advance(task: Task) -> int:
        """How many tasks now wait in its place."""
        try:
            awaited = task.send(None)
        except StopIteration:
            return 0
        if isinstance(awaited, _Fork):
            return sum(map(advance, [*awaited.tasks, task]))
        awaited.add_done_callback(lambda _: ready.put(task))
        return 1

    waiting = sum(map(advance, tasks))
    while waiting:
        with suppress(Empty):  # a wait with no end could not be interrupted on Windows
            waiting += advance(ready.get(timeout=0.2)) - 1
        idle()


class Pool:
    """With 0 workers, jobs run in this process and under no limit.

    Jobs are pure, so a job that was run for this check or the one before is not run again.
    """

    def __init__(self, workers: int) -> None:
        self.workers = workers
        self._pool: pebble.ProcessPool | None = None
        self._known: dict[bytes, Promise[Outcome[Any]]] = {}
        self._older: dict[bytes, Promise[Outcome[Any]]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool is not None:
            self._pool.stop()  # type: ignore[no-untyped-call]
            self._pool.join()
            self._pool = None

    def begin_check(self) -> None:
        self._older, self._known = self._known, {}

    def submit(self, job: Callable[[], Value], timeout: float) -> Promise[Outcome[Value]]:
        promise: Promise[Outcome[Value]] = Promise()
        if not self.workers:
            promise.set_result(_timed(job))
            return promise
        key = _fingerprint(job)
        if key not in self._known:
            self._known[key] = self._older.get(key, promise)
        if self._known[key] is promise:
            future = self._started().schedule(_work, (pickle.dumps(job),), timeout=timeout)
            future.add_done_callback(partial(_settle, promise, timeout))
        return self._known[key]

    def _started(self) -> pebble.ProcessPool:
        if self._pool is not None and not self._pool.active:
            self.__exit__()
        if self._pool is None:
            pebble.CONSTS.sleep_unit = 0.02  # how long closing the pool takes
            context = spawning.context()
            self._pool = pebble.ProcessPool(self.workers, initializer=_prepare, context=context)
        return self._pool


def _fingerprint(job: object) -> bytes:
    """Pickled without its memo, which would tell equal jobs apart by the parts that they share."""
    pickler = pickle.Pickler(stream := BytesIO())
    pickler.fast = True
    pickler.dump(job)
    return blake2b(stream.getvalue()).digest()


def _settle(promise: Promise[Outcome[Any]], timeout: float, future: Future[bytes]) -> None:
    try:
        outcome = pickle.loads(future.result())
    except TimeoutError:
        outcome = Outcome(None, timeout, "the time limit was reached")
    except pebble.ProcessExpired:
        outcome = Outcome(None, 0.0, "the worker died, probably for lack of memory")
    except BrokenExecutor:
        outcome = Outcome(None, 0.0, "the workers were stopped")
    except Exception as error:
        outcome = Outcome(None, 0.0, describe(error))
    promise.set_result(outcome)


def _prepare() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a Python handler would wait for z3 to return
    sys.setrecursionlimit(RECURSION_LIMIT)
    gc.freeze()  # a scan of the modules would copy the pages that a fork shares
    gc.set_threshold(COLLECT_EVERY)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if sys.platform == "linux":
        import resource
        from pathlib import Path

        pages = int(Path("/proc/self/statm").read_text().split()[0])
        with suppress(ValueError):  # the user has set a lower limit
            limit = pages * resource.getpagesize() + MEMORY_LIMIT
            resource.setrlimit(resource.RLIMIT_AS, (limit, limit))


def _end_with_parent() -> None:
    if (parent := multiprocessing.parent_process()) is not None:
        parent.join()
        os._exit(1)


def _work(payload: bytes) -> bytes:
    return pickle.dumps(_timed(pickle.loads(payload)))


def _timed(job: Callable[[], Value]) -> Outcome[Value]:
    start = time.perf_counter()
    try:
        return Outcome(job(), time.perf_counter() - start)
    except Exception as error:
        return Outcome(None, time.perf_counter() - start, describe(error))


def describe(error: Exception) -> str:
    """Why a step was given up, for the report."""
    if isinstance(error, MemoryError):
        return "the memory limit was reached"
    if isinstance(error, RecursionError):
        return "the formula is nested too deeply"
    if os.environ.get("DERIVE_DEBUG"):
        import traceback

        traceback.print_exception(error)
    return f"internal error ({type(error).__name__}: {str(error)[:200]})"
