"""The error that bad input raises."""


class InputError(ValueError):
    """The request cannot be answered as it stands. The message is meant for the user."""
