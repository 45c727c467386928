"""Formulas: tokens to terms. Whatever is read is read to its last token, or raises `FormulaError`.

Terms are open in ω, and have defined symbols as they are written: see `close` and `expand`.
"""

from derive.reader.formulas.chains import read_statement
from derive.reader.formulas.declarations import Declaration, Declarations, Kind, Name
from derive.reader.formulas.entries import (
    read_definition,
    read_formula,
    read_function,
    read_hypothesis,
    read_law,
    read_membership,
    read_names,
    read_term,
    subjects,
)
from derive.reader.formulas.logic import close
from derive.reader.formulas.ranges import integer_range
from derive.reader.formulas.results import (
    Chain,
    Defining,
    FormulaError,
    Link,
    Parsed,
    UnsupportedError,
)
from derive.reader.formulas.statements import Statement, split_display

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
    "Statement",
    "UnsupportedError",
    "close",
    "integer_range",
    "read_definition",
    "read_formula",
    "read_function",
    "read_hypothesis",
    "read_law",
    "read_membership",
    "read_names",
    "read_statement",
    "read_term",
    "split_display",
    "subjects",
]
