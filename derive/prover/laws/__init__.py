"""Random variables with a named law or a density."""
