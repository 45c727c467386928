"""What a user of SymPy asks of an expression. The answers are ordinary SymPy, and prove nothing."""

from typing import Any


class Ordinary:
    """SymPy's own methods would not see a term's symbols: each derivative would be 0."""

    is_zero = None

    def to_sympy(self) -> Any:
        """The same term in ordinary SymPy, which evaluates."""
        from derive.terms.sympy_bridge import to_sympy

        return to_sympy(self)  # type: ignore[arg-type]

    @property
    def free_symbols(self) -> Any:
        return self.to_sympy().free_symbols

    def subs(self, *args: Any, **options: Any) -> Any:
        return self.to_sympy().subs(*args, **options)

    def diff(self, *symbols: Any, **options: Any) -> Any:
        return self.to_sympy().diff(*symbols, **options)

    def evalf(self, *args: Any, **options: Any) -> Any:
        return self.to_sympy().evalf(*args, **options)

    def _eval_simplify(self, **options: Any) -> Any:
        return self.to_sympy().simplify(**options)
