"""Limits, series, integrals, derivatives, sums of symbolic length, and extrema."""
