"""Inverting a bound, the least N, exact binomial sizes and comparisons."""
