"""The library's statements as they were read, kept beside Python's own compiled files.

Reading them takes as long as importing SymPy. A copy is trusted as bytecode is: it lies inside the
package, and is used only for the same text and the same files of the reader.
"""

import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import TypeVar, cast

from derive.writing import write_whole

PACKAGE = Path(__file__).parent.parent
FOLDER = PACKAGE / "checker" / "__pycache__"

Value = TypeVar("Value")


def kept(name: str, text: str, read: Callable[[str], Value]) -> Value:
    """`read(text)`, from an earlier run if there was one."""
    path, key = FOLDER / f"{name}.read", blake2b(f"{_reader()}{text}".encode()).digest()
    with suppress(OSError):
        if (data := path.read_bytes()).startswith(key):
            return cast(Value, pickle.loads(data[len(key) :]))
    value = read(text)
    with suppress(OSError):  # an installation may be read-only
        FOLDER.mkdir(exist_ok=True)
        write_whole(key + pickle.dumps(value), path)
    return value


@cache
def _reader() -> str:
    """Changes whenever the code that reads does."""
    paths = sorted(path for part in ("reader", "terms") for path in (PACKAGE / part).rglob("*.py"))
    return repr([(found.st_size, found.st_mtime_ns) for found in map(Path.stat, paths)])
