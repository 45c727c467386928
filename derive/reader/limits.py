"""Limits on input. They lie far above real use, and past them the reader refuses at once."""

MAX_FILE_BYTES = 50_000_000
MAX_INCLUDE_DEPTH = 32
MAX_INCLUDED_FILES = 2_000
MAX_NESTING = 200
MAX_EXPANSIONS = 20_000  # macro calls in one formula, or under one command in prose
MAX_EXPANDED_TOKENS = 200_000  # likewise, the tokens that those calls produce


class ReadError(Exception):
    """A file cannot be read, or is past a limit. The message is meant for the user."""
