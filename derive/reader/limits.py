"""Limits on input. They lie far above real use, and past them the reader refuses at once."""

MAX_FILE_BYTES = 50_000_000  # also of a file together with all that it includes
MAX_INCLUDE_DEPTH = 32
MAX_INCLUDED_FILES = 2_000
MAX_SEARCHED_FILES = 50_000  # entries under the root that are looked at to find macro files
MAX_NESTING = 200
MAX_EXPANDED_TOKENS = 200_000  # from one macro call, and from all before `WORK_PER_CHARACTER`
WORK_PER_CHARACTER = 20  # further tokens that a file may expand to, or have read twice


class ReadError(Exception):
    """A file cannot be read, or is past a limit. The message is meant for the user."""
