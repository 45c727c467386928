"""Forward derivation."""
