"""SymPy, z3 and cvc5 as deciders of real steps, which they are given already parsed."""

import ast
import itertools
import math
import signal
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any

import cvc5
import sympy as sp
import z3

Form = dict[str, Any]
X = sp.Symbol("x", real=True)
SLICE = 1.0  # CPU seconds for one SymPy tactic
OPS = {"Add": "+", "Sub": "-", "Mult": "*", "Div": "/", "Lt": "<", "LtE": "<=", "Gt": ">"}
OPS |= {"GtE": ">=", "Eq": "=", "Equivalent": "=", "Implies": "=>"}
CONSTANTS = {"Fraction": Fraction, "binomial": lambda n, k: math.comb(int(n), int(k))}
CONSTANTS |= {"factorial": lambda n: math.factorial(int(n)), "__builtins__": {}}


def sympy_tactics(form: Form) -> Iterator[Callable[[], object]]:
    """Yield tactics, cheapest first; each returns true, false or something undecided."""
    names: dict[str, Any] = {}
    for name, kind in form["variables"].items():
        own = [a for a in form["assumptions"] if a.startswith(f"{name} >") and a[-1].isdigit()]
        own += [a for a in form["assumptions"] if a.endswith(f" {name}") and a[0].isdigit()]
        low = sp.And(*(sp.sympify(a, {name: X}) for a in own)).as_set() if own else sp.Reals
        sign = {"positive" if 0 not in low else "nonnegative": True} if low.inf >= 0 else {}
        names[name] = sp.Symbol(name, **{kind: True}, **sign)
    for name, best in (("Inf", sp.minimum), ("Sup", sp.maximum)):
        names[name] = lambda f, x, a, b, best=best: best(f, x, sp.Interval.open(a, b))
    given = sp.And(*(sp.sympify(a, names) for a in form["assumptions"]))
    goal = sp.sympify(form["goal"], names).doit()
    yield lambda: goal
    if isinstance(goal, sp.Implies | sp.Equivalent):
        a, b = goal.args
        yield lambda: sp.simplify(a) == sp.simplify(b) or None
        for x in sorted(goal.free_symbols, key=str):
            solve = partial(sp.reduce_inequalities, symbols=x)
            yield lambda solve=solve: sp.simplify(solve(a)) == sp.simplify(solve(b)) or None
        if isinstance(goal, sp.Implies):
            yield lambda: sp.ask(b, given & a) or None
    elif isinstance(goal, sp.Eq):
        gap = goal.lhs - goal.rhs
        yield lambda: sp.simplify(sp.expand(gap)) == 0 or None
        yield lambda: sp.simplify(sp.refine(gap, given)) == 0 or None
        yield lambda: gap.equals(0)
    else:
        sign_test = "is_positive" if goal.rel_op in "<>" else "is_nonnegative"
        for rewrite in (sp.factor, sp.expand, sp.simplify):
            yield lambda rewrite=rewrite: getattr(rewrite(goal.gts - goal.lts), sign_test)
    if len(form["variables"]) == 1:
        yield partial(sympy_one_variable, form)
    yield lambda: sp.simplify(goal)
    yield lambda: sp.ask(goal, given)


def sympy_one_variable(form: Form) -> bool | None:
    ((name, kind),) = form["variables"].items()
    *given, goal = (sp.sympify(t, {name: X}).doit() for t in [*form["assumptions"], form["goal"]])
    bad = sp.reduce_inequalities([*given, ~goal], X).as_set()
    return (bad & sp.Integers if kind == "integer" else bad).is_empty


def run_sympy(form: Form) -> bool | None:
    signal.signal(signal.SIGVTALRM, signal.default_int_handler)  # SymPy cannot swallow this
    for tactic in sympy_tactics(form):
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, SLICE)
            result = tactic()
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        except (Exception, KeyboardInterrupt):
            continue
        if isinstance(result, bool | sp.logic.boolalg.BooleanAtom):
            return bool(result)
    return None


class Smt:
    """SMT-LIB text for 'the hypotheses hold, every term is defined and the goal fails'."""

    def __init__(self, form: Form, native_exp: bool, integers: bool) -> None:
        self.native_exp, self.integers, self.exact = native_exp, integers, True
        self.lines: list[str] = []
        self.known: dict[tuple[str, str], str] = {}
        self.names = {v: self.fresh("var", v, k == "integer") for v, k in form["variables"].items()}
        *given, goal = (ast.parse(t, "", "eval").body for t in [*form["assumptions"], form["goal"]])
        facts = [*map(self.term, given), f"(not {self.term(goal)})"]
        for ((f, x), a), ((g, y), b) in itertools.combinations(self.known.items(), 2):
            facts += [f"(=> (= {x} {y}) (= {a} {b}))"] * (f == g and f in ("exp", "log"))
        self.text = "\n".join(self.lines + [f"(assert {fact})" for fact in facts])

    def fresh(self, tag: str, of: str, integer: bool = False, fact: str = "true") -> str:
        """Name the value of `tag` at `of`; `fact` constrains it, with @ for the name."""
        if (tag, of) not in self.known:
            name, whole = f"v{len(self.known)}", integer and self.integers
            self.exact &= whole == integer
            self.known[tag, of] = value = f"(to_real {name})" if whole else name
            self.lines.append(f"(declare-const {name} {'Int' if whole else 'Real'})")
            self.lines.append(f"(assert {fact.replace('@', value)})")
        return self.known[tag, of]

    def call(self, name: str, x: str, y: str = "") -> str:
        self.exact &= self.native_exp or name not in ("exp", "log")
        match name:
            case "exp":
                return f"(exp {x})" if self.native_exp else self.fresh(name, x, fact="(> @ 0.0)")
            case "log" if y:
                return f"(/ {self.call(name, x)} {self.call(name, y)})"
            case "log":
                return self.fresh(name, x, fact=f"(= (exp @) {x})" if self.native_exp else "true")
            case "cosh" | "tanh":
                a, b = self.call("exp", x), self.call("exp", f"(- {x})")
                return f"(/ (+ {a} {b}) 2.0)" if name == "cosh" else f"(/ (- {a} {b}) (+ {a} {b}))"
            case "sqrt":
                return self.power(x, Fraction(1, 2))
            case "Abs" | "Min" | "Max":
                y = y or f"(- {x})"
                return f"(ite ({'<' if name == 'Min' else '>'} {x} {y}) {x} {y})"
            case "floor":
                return self.fresh(name, x, True, f"(and (<= @ {x}) (< {x} (+ @ 1.0)))")
            case "ceiling":
                return f"(- {self.call('floor', f'(- {x})')})"
            case "/":
                self.lines.append(f"(assert (not (= {y} 0.0)))")
        return f"({name} {x} {y})"

    def power(self, base: str, exponent: Fraction) -> str:
        if (q := exponent.denominator) > 1:
            fact = f"(and (>= @ 0.0) (= (* {'@ ' * q}) {base}))"
            base = self.fresh(f"root{q}", base, fact=fact)
        product = f"(* 1.0 {' '.join([base] * abs(exponent.numerator))})"
        return product if exponent > 0 else self.call("/", "1.0", product)

    def term(self, node: Any) -> str:
        if (value := constant(node)) is not None:
            text = f"(/ {abs(value.numerator)}.0 {value.denominator}.0)"
            return text if value >= 0 else f"(- {text})"
        match node:
            case ast.Name("E"):
                return self.call("exp", "1.0")
            case ast.Name("pi"):
                self.exact &= self.native_exp
                bounds = "(< 3.14159 @ 3.1416)"
                return "real.pi" if self.native_exp else self.fresh("pi", "", fact=bounds)
            case ast.Name(name):
                return self.names[name]
            case ast.UnaryOp(ast.USub(), x):
                return f"(- {self.term(x)})"
            case ast.BinOp(x, ast.Pow(), y):
                base, exponent = self.term(x), constant(y)
                if exponent and exponent.denominator <= 6:
                    return self.power(base, exponent)
                log = self.call("log", f"(ite (= {base} 0.0) 1.0 {base})")  # no base is negative
                return f"(ite (= {base} 0.0) 0.0 {self.call('exp', f'(* {self.term(y)} {log})')})"
            case ast.BinOp(x, op, y) | ast.Compare(x, [op], [y]):
                return self.call(OPS[type(op).__name__], self.term(x), self.term(y))
            case ast.Call(ast.Name(name), args) if name not in ("binomial", "factorial"):
                return self.call(OPS.get(name, name), *map(self.term, args))
        raise NotImplementedError(ast.unparse(node))


def constant(node: ast.AST) -> Fraction | None:
    """The value of a rational constant expression."""
    tree = ast.parse(ast.unparse(node), mode="eval")
    for part in ast.walk(tree):
        if isinstance(part, ast.Constant):
            part.value = Fraction(part.value)  # unparses as Fraction(p, q)
    try:
        value = eval(ast.unparse(tree), dict(CONSTANTS))
    except NameError:
        return None
    return Fraction(value) if type(value) in (int, Fraction) else None


def check_z3(text: str) -> str:
    solver = z3.Solver() if " Int)" in text else z3.SolverFor("QF_NRA")
    solver.from_string(text)
    return str(solver.check())


def check_cvc5(text: str) -> str:
    solver = cvc5.Solver(cvc5.TermManager())
    logic = "QF_N" + "I" * (" Int)" in text) + "RA" + "T" * ("(exp" in text or ".pi" in text)
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, f"(set-logic {logic}){text}", "case")
    while not (command := parser.nextCommand()).isNull():
        command.invoke(solver, parser.getSymbolManager())
    return str(solver.checkSat())


def run_smt(check: Callable[[str], str], form: Form) -> bool | None:
    """Try with integers relaxed to reals first. `sat` counts only if nothing was abstracted."""
    for integers in (False, True):
        problem = Smt(form, check is check_cvc5, integers)
        result = check(problem.text)
        if result == "unsat" or (result == "sat" and problem.exact):
            return result == "unsat"
    return None


PEERS = {"sympy": run_sympy, "z3": partial(run_smt, check_z3), "cvc5": partial(run_smt, check_cvc5)}
