"""The normal form under E, Σ and Π."""
