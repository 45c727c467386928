import pytest

from derive.reader.formulas import Declarations, read_names, read_statement, split_display
from derive.reader.scanner import tokenize


def _declare(table, latex, kind="real", **options):
    for name in read_names(tokenize(latex), table):
        table.declare(name, kind, **options)


@pytest.fixture
def table():
    """The names that most tests use."""
    table = Declarations()
    _declare(table, r"a, b, c, p, q, r, s, t, x, y, \mu, \sigma, \lambda, \epsilon, \delta")
    _declare(table, "k, m, n", "integer")
    _declare(table, r"X, Y, Z, X_1, \dots, X_n, W_1, W_2, \dots", random=True)
    _declare(table, r"a_1, \dots, a_n, b_1, \dots, b_n")
    _declare(table, r"A, B, A_1, \dots, A_n, G_1, G_2, \dots", "event")
    _declare(table, "f, g", arity=1)
    _declare(table, r"\mathcal{H}", "class")
    _declare(table, "h", "element", member_of=table.get(r"\mathcal{H}"))
    _declare(table, r"\hat{h}", "element", member_of=table.get(r"\mathcal{H}"), random=True)
    _declare(table, "R(h)")
    _declare(table, r"\hat{R}(h)", random=True)
    _declare(table, "v", "unsupported")
    return table


@pytest.fixture
def links(table):
    """The links of a display, without its conditions."""

    def read(latex, scope=table):
        statements = [s for s in split_display(tokenize(latex)) if not s.is_condition]
        return [link for statement in statements for link in read_statement(statement, scope).links]

    return read
