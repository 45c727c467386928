"""`derive check`."""


def check() -> None:
    """Check every step of documents, or one formula."""
