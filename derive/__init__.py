"""Check, size and derive probability bounds."""
