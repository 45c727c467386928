"""Polynomial arithmetic over opaque atoms: z3 finds the negation of the goal unsatisfiable.

z3 is sent +, −, ×, comparisons and if-then-else. It never sees a division or a power: a quotient
a/b is a new variable q, with b ≠ 0 → q·b = a.
"""

from collections.abc import Iterable
from fractions import Fraction

import z3
from flint import fmpz

from derive.kernel.ring import whole_exponent
from derive.kernel.theorem import RuleError, Theorem, inference
from derive.terms import (
    BOOL,
    ONE,
    REAL,
    Abs,
    Add,
    And,
    App,
    Between,
    Ceil,
    Div,
    Eq,
    Falsity,
    Floor,
    Iff,
    Implies,
    Indicator,
    Infinity,
    InRange,
    IsInt,
    Ite,
    Le,
    Lt,
    Max,
    Min,
    MinusInfinity,
    Mul,
    Neg,
    Not,
    Num,
    Or,
    Pow,
    Sub,
    Term,
    Truth,
    conjuncts,
    rational,
)

_TEMPLATES: dict[type, str] = {
    Add: "(+ {0} {1})",
    Sub: "(- {0} {1})",
    Mul: "(* {0} {1})",
    Neg: "(- {0})",
    Eq: "(= {0} {1})",
    Le: "(<= {0} {1})",
    Lt: "(< {0} {1})",
    Truth: "true",
    Falsity: "false",
    Not: "(not {0})",
    And: "(and {0} {1})",
    Or: "(or {0} {1})",
    Implies: "(=> {0} {1})",
    Iff: "(= {0} {1})",
    Ite: "(ite {0} {1} {2})",
    Indicator: "(ite {0} 1.0 0.0)",
    Abs: "(let ((a {0})) (ite (<= 0.0 a) a (- a)))",
    Min: "(let ((a {0}) (b {1})) (ite (<= a b) a b))",
    Max: "(let ((a {0}) (b {1})) (ite (<= a b) b a))",
}
_REAL_CHECK = "(check-sat-using (then simplify elim-term-ite solve-eqs simplify tseitin-cnf nlsat))"
# Integers that are compared as reals escape z3's integer reasoning, even n < m → n + 1 ≤ m.
_INTEGER_CHECK = (
    "(check-sat-using (then simplify solve-eqs (using-params simplify :elim_to_real true) smt))"
)


def _numeral(value: Fraction) -> str:
    # FLINT prints integers of any length; Python stops at 4,300 digits.
    size = f"(/ {fmpz(abs(value.numerator))}.0 {fmpz(value.denominator)}.0)"
    return f"(- {size})" if value < 0 else size


class Query:
    """SMT-LIB text that is unsatisfiable only if the premises imply the goal.

    With `integers`, what a premise calls an integer is one, and equal arguments give equal values.
    Without, the query is weaker and lies in the theory of real closed fields.
    """

    def __init__(self, goal: Term, premises: Iterable[Term], integers: bool) -> None:
        self._integers = integers
        self._lines: list[str] = []
        self._names: dict[object, str] = {}
        facts = [part for premise in premises for part in conjuncts(premise)]
        self._whole = dict.fromkeys(f.args[0] for f in facts if isinstance(f, IsInt | InRange))
        for formula in (*facts, Not(goal)):
            self._assert(self._text(formula))
        for term in self._whole if integers else ():
            self._assert(f"(= {self._text(term)} (to_real {self._declare((int, term), 'Int')}))")
        self.text = "".join(self._lines)

    def _assert(self, text: str) -> None:
        self._lines.append(f"(assert {text})")

    def _declare(self, key: object, sort: str, domain: str = "") -> str:
        if key not in self._names:
            self._names[key] = f"v{len(self._lines)}"
            self._lines.append(f"(declare-fun {self._names[key]} ({domain}) {sort})")
        return self._names[key]

    def _text(self, term: Term) -> str:
        if (text := self._names.get(term)) is None:
            text = self._names[term] = self._translate(term)
        return text

    def _translate(self, term: Term) -> str:
        if (template := _TEMPLATES.get(type(term))) is not None:
            return template.format(*map(self._text, term.args))
        match term:
            case Num(value):
                return _numeral(value)
            case Div(top, bottom) if divisor := rational(bottom):
                return f"(* {_numeral(1 / divisor)} {self._text(top)})"
            case Div(top, bottom):
                q, a, b = self._declare(term, "Real"), self._text(top), self._text(bottom)
                self._assert(f"(or (= {b} 0.0) (= (* {q} {b}) {a}))")
                return q
            case Pow(base, _) if (exponent := whole_exponent(term)) is not None:
                factor = self._text(base if exponent >= 0 else Div(ONE, base))
                return f"(let ((a {factor})) (* 1.0 1.0{' a' * abs(exponent)}))"
            case IsInt(operand) if self._is_whole(operand):
                return "true"
            case IsInt(operand) if self._integers:
                return f"(is_int {self._text(operand)})"
            case InRange(index, low, high):
                return self._text(IsInt(index) & (low <= index) & _below(Le, index, high))
            case Between(point, low, high):
                return self._text(_below(Lt, low, point) & _below(Lt, point, high))
        return self._atom(term)

    def _atom(self, term: Term) -> str:
        sort = "Bool" if term.sort == BOOL else "Real"
        reals = [arg for arg in term.args if arg.sort == REAL]
        if not (self._integers and reals):
            return self._declare(term, sort)
        head = term.head if isinstance(term, App) else type(term)
        key = (head, *(None if arg.sort == REAL else arg for arg in term.args))
        rounds = isinstance(term, Floor | Ceil)
        name = self._declare(key, "Int" if rounds else sort, " Real" * len(reals))
        value = f"({name} {' '.join(map(self._text, reals))})"
        return f"(to_real {value})" if rounds else value

    def _is_whole(self, term: Term) -> bool:
        if term in self._whole or isinstance(term, Indicator):
            return True
        if isinstance(term, Add | Sub | Mul | Neg | Abs | Min | Max):
            return all(map(self._is_whole, term.args))
        if (exponent := whole_exponent(term)) is not None:
            return exponent >= 0 and self._is_whole(term.args[0])
        value = rational(term)
        return value is not None and value.denominator == 1


def _below(relation: type[Le | Lt], low: Term, high: Term) -> Term:
    """A comparison of ends, of which at most one is not real."""
    if low.sort == high.sort == REAL:
        return relation(low, high)
    if isinstance(low, MinusInfinity) or isinstance(high, Infinity):
        return Truth()
    if isinstance(low, Infinity) or isinstance(high, MinusInfinity):
        return Falsity()
    raise RuleError("an end that is still a symbol cannot be compared")


class Solver:
    """A z3 context. Its history affects the work that a query costs, so each search has its own."""

    def __init__(self) -> None:
        self._context: z3.Context | None = None
        self.last_answer = ""  # only steers search

    def release(self) -> None:
        """Free the context's 16 MB, which each theorem that it gave would otherwise keep."""
        self._context = None

    def refutes(self, query: str, work: int, integers: bool) -> bool:
        check = _INTEGER_CHECK if integers else _REAL_CHECK
        script = f"(push)(set-option :rlimit {int(work)}){query}{check}(set-option :rlimit 0)(pop)"
        self._context = self._context or z3.Context()
        try:
            answer = z3.Z3_eval_smtlib2_string(self._context.ref(), script)
        except z3.Z3Exception:
            # After an error the stack of assertions is unknown.
            self._context, answer = None, "error"
        self.last_answer = answer.strip()
        return bool(answer.strip() == "unsat")


@inference
def arith(solver: Solver, work: int, integers: bool, goal: Term, *premises: Theorem) -> Term:
    """Conclude what z3 derives from the premises within `work` units of its resource limit."""
    query = Query(goal, (premise.conclusion for premise in premises), integers)
    if not Solver.refutes(solver, query.text, work, integers):
        raise RuleError("arithmetic does not give the goal")
    return goal
