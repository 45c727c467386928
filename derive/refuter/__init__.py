"""Search for certified counterexamples."""
