"""Formulas: tokens to terms."""

from derive.reader.formulas.declarations import Declaration, Declarations, Kind, Name
from derive.reader.formulas.results import Chain, Defining, FormulaError, Link, Parsed

__all__ = [
    "Chain",
    "Declaration",
    "Declarations",
    "Defining",
    "FormulaError",
    "Kind",
    "Link",
    "Name",
    "Parsed",
]
