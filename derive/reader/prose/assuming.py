"""Putting an assuming clause in force, under its quantifiers."""

from dataclasses import replace

from derive import terms as t
from derive.reader.formulas import Declaration, Name, close
from derive.reader.prose.binders import (
    Binding,
    bind,
    generalised,
    ordered,
    quantify,
    release,
)
from derive.reader.prose.clauses import Clause
from derive.reader.prose.coins import two_point_law
from derive.reader.prose.hypotheses import read_clause
from derive.reader.prose.lexicon import Word
from derive.reader.prose.notation import (
    focus,
    heads,
    is_heavy,
    is_name,
    letter_of,
    letters,
    sides,
    spelled,
)
from derive.reader.prose.scope import EVERYTHING, Lapsed, Scope, Setting
from derive.reader.prose.sentences import Formula, Piece
from derive.reader.prose.symbols import Content, imply_count
from derive.reader.prose.tags import ADJECTIVES
from derive.terms import OMEGA, Sym, Term

_PIECEWISE = {"otherwise", "density", "mass", "cdf", "if"}
# Conditions that set the scene for a definition, and are not one of its cases.
_NO_CASE = (t.InRange, t.IsInt, t.App, t.Forall, t.Independent, t.IndependentFamily, t.HasLaw)
_COUNTS = ("n", "m", "N")
_BEFORE_THINGS = {*ADJECTIVES, "filler", "partly", "possessive"}
_SUPPOSING = ("assume", "case")


def assume(clause: Clause, setting: Setting) -> None:
    scope = setting.scope
    if clause.role == "case":
        scope.drop(held for held in scope.held if held.role == "case")
    if not clause.formulas:
        if clause.role in ("assume", "wlog") and clause.tags & (ADJECTIVES - {"finite"}):
            scope.doubt([EVERYTHING], setting.text)
        return
    if clause.role == "choose" and _only_names_known(clause, scope):
        return
    clause = _with_conjuncts(clause, scope)
    _free_parameters(clause, setting)
    bindings = [bind(binder, setting) for binder in ordered(clause.binders)]
    # A witness is a symbol like any other, unless it may depend on a quantified variable.
    while bindings and bindings[0].role == "exists" and not bindings[0].content.unclear:
        put_in_force(bindings.pop(0).content, "let", setting)
    named = {letter for formula in clause.formulas for letter in letters(formula.tokens)}
    if any(binding.content.unclear for binding in bindings):
        release(bindings, scope)
        scope.doubt(named, setting.text)
        return
    is_event = any(binding.level is not None for binding in bindings)
    content = read_clause(clause.pieces, "event" if is_event else clause.role, setting)
    if is_event and not content.formulas:
        content.unclear |= named
    if bindings and _only_introduces(bindings, content, clause, scope):
        for binding in bindings:
            put_in_force(binding.content, "let", setting)
    elif bindings:
        try:
            for entry in content.introduced:
                _restrict(entry, bindings, content, setting)
            quantify(content, bindings, scope)
        except t.SortError:
            content.formulas, content.unclear = [], named
        release(bindings, scope)
    put_in_force(content, clause.role, setting)


def _free_parameters(clause: Clause, setting: Setting) -> None:
    """After "let f(x) = … for x > 0", x is no longer a value that was chosen earlier."""
    scope, name = setting.scope, sides(clause.formulas[0].tokens)[0][0]
    if not (clause.binders and "(" in spelled(name) and is_name(name)):
        return
    ranged = {x for binder in clause.binders for f in binder.formulas for x in focus(f.tokens)}
    for entry in list(scope.table):
        if entry.value is not None and letter_of(entry.key) in ranged & letters(name[1:]):
            scope.restore({entry.key: None})
            scope.gone[entry.key] = Lapsed(f"${entry.key}$ was given a value earlier")


def _only_names_known(clause: Clause, scope: Scope) -> bool:
    """ "Substituting μ and σ" chooses nothing."""
    entries = [scope.table.get(formula.text) for formula in clause.formulas]
    is_bare = clause.tags <= {"formula", "and", "comma", "we", "article", "gloss", "of"}
    return is_bare and all(entries) and any(e and e.value is not None for e in entries)


def declare_counts(pieces: list[Piece], setting: Setting) -> None:
    """ "n tosses" and "a sample of size n" make n a positive integer, wherever they stand."""
    content = Content()
    for k, piece in enumerate(pieces):
        if isinstance(piece, Formula) and piece.text in _COUNTS:
            after = next((p.tag for p in pieces[k + 1 :] if p.tag not in _BEFORE_THINGS), "")
            before = [p.tag for p in pieces[max(k - 3, 0) : k] if p.tag != "of"]
            if after == "things" or before[-2:] == ["variable", "size"]:
                entry = setting.table.get(piece.text)
                count = Sym(piece.text) if entry is None else entry.symbol
                if count.signature == t.REAL:
                    imply_count(Name("", low=t.ONE, high=count), setting.scope, content)
    put_in_force(content, "let", setting)


def _with_conjuncts(clause: Clause, scope: Scope) -> Clause:
    """After a comma, `t > 0` is the range of a variable in `P(X > t) ≤ 1/t`, but not in `a > t`."""
    last = clause.formulas[-1]
    for binder in clause.binders:
        for condition in binder.formulas[:1] if binder.role == "for" else ():
            is_bare = condition.math is last.math and not condition.statement.lead
            if is_bare and not _is_variable_of(last, condition, scope):
                others = [other for other in clause.binders if other is not binder]
                pieces = [*clause.pieces, Word("and"), *binder.pieces]
                return _with_conjuncts(replace(clause, pieces=pieces, binders=others), scope)
    return clause


def _is_variable_of(formula: Formula, condition: Formula, scope: Scope) -> bool:
    named, parts = focus(condition.tokens), sides(formula.tokens)[0]
    if not named.isdisjoint(scope.random_letters):
        return False
    if any("_" in spelled(part) and named & (letters(part) - heads(part)) for part in parts):
        return True
    inside = [part for part in parts if not named.isdisjoint(letters(part))]
    is_argument = any("(" in spelled(part) and is_name(part) for part in inside)
    is_listed = "dots" in condition.text and parts[0] in inside  # P(X = k) = 1/6 for k = 1, …, 6
    return is_argument or (is_heavy(formula) and (is_listed or len(inside) > 1))


def _only_introduces(
    bindings: list[Binding], content: Content, clause: Clause, scope: Scope
) -> bool:
    """In "for t > 0, let u = t/2", t is introduced like u."""
    if clause.role not in ("let", "define", "choose") or not all(b.is_plain for b in bindings):
        return False
    if any(entry.random for binding in bindings for entry in binding.variables):
        return True
    for binder in clause.binders if content.formulas else ():
        is_range = any(_is_variable_of(clause.formulas[-1], f, scope) for f in binder.formulas[:1])
        if binder.trailing and (binder.role == "all" or is_range):
            return False
    is_fixed = [entry.symbol.domain in ((), (t.OUTCOME,)) for entry in content.introduced]
    return bool(is_fixed) and all(is_fixed) and not any(b.role == "if" for b in bindings)


def _restrict(
    entry: Declaration, bindings: list[Binding], content: Content, setting: Setting
) -> None:
    """A piece of a function that is given "for x > 0" is unknown elsewhere. A density is 0."""
    scope = setting.scope
    variables = {variable.symbol: variable for b in bindings for variable in b.variables}
    guards = [guard for binding in bindings for guard in binding.guards]
    conditions = [g for g in guards if not isinstance(g, _NO_CASE)]
    value, symbol = entry.value, entry.symbol
    if value is None or not (conditions or variables.keys() & value.symbols):
        return
    old = content.shadowed.get(entry.key)
    is_piece = bool(setting.tags & _PIECEWISE) or (old is not None and old.value is not None)
    is_formula = isinstance(value, t.Lam) and value.body.loose and not is_piece
    if is_formula and variables and variables.keys().isdisjoint(value.symbols):
        if conditions and len(variables) == 1 and entry.arity == len(symbol.domain) == 1:
            scope.domains = scope.domains | {
                symbol: t.lams([*variables], t.conjunction(conditions))
            }
        return
    by_name = {variable.name: variable for variable in variables}
    parameters: list[Sym] = []
    while isinstance(value, t.Lam):
        parameter = OMEGA if value.over == t.OUTCOME else by_name.get(value.name)
        parameters.append(t.fresh(value.name, [value]) if parameter is None else parameter)
        value = value(parameters[-1])
    if symbol.subscripts and all(g.symbols & set(parameters[: symbol.subscripts]) for g in guards):
        return
    condition = t.conjunction(conditions)
    escaping = (value.symbols | condition.symbols) & ({*variables, OMEGA} - {*parameters})
    if escaping or value.sort != t.REAL:
        scope.table.add(replace(entry, value=None))
        content.unclear.add(letter_of(symbol))
        return
    if "density" in setting.tags and (old is None or old.value is None):
        scope.table.add(replace(entry, value=t.lams(parameters, t.Ite(condition, value, t.ZERO))))
        return
    elsewhere = Sym(symbol.name, symbol.signature, scope.serial_for(entry.key), symbol.subscripts)
    other = elsewhere(*parameters) if parameters else elsewhere
    scope.table.add(replace(entry, value=t.lams(parameters, t.Ite(condition, value, other))))
    content.unclear.add(letter_of(symbol))


def put_in_force(content: Content, role: str, setting: Setting) -> None:
    scope = setting.scope
    formulas = [*content.implied]
    for written in content.formulas:
        formulas += t.conjuncts(close(generalised(scope.table.expand(written), scope)))
    if role in _SUPPOSING:
        _end_rivals(formulas, setting)
    for formula in formulas:
        scope.hold(setting.assumption(formula), role)
        _share_range(formula, scope)
        if (law := two_point_law(formula, scope)) is not None:
            scope.hold(setting.assumption(law), role)
    for old in content.shadowed.values():
        if old is not None:
            scope.forget(old.symbol)
    scope.doubt(content.unclear, setting.text)


def _share_range(formula: Term, scope: Scope) -> None:
    """After "P(Xᵢ = 1) = pᵢ for each i", a sum of the pᵢ has that range too."""
    match formula:
        case t.Forall(t.Lam(t.Implies(t.InRange(_, low, high), body))) if not (
            low.loose or high.loose
        ):
            for entry in filter(None, map(scope.table.of, body.symbols)):
                if entry.inferred and entry.symbol.subscripts == 1 and entry.low is None:
                    scope.table.add(replace(entry, low=low, high=high))


def _end_rivals(formulas: list[Term], setting: Setting) -> None:
    """A second supposition on the same symbols, after some steps, takes the place of the first."""
    scope = setting.scope
    turns = bool(setting.tags & {"now", "otherwise"})
    if "further" in setting.tags or not (scope.in_proof or turns):
        return
    subjects = [formula.symbols for formula in formulas]
    rivals = [
        held
        for held in scope.held
        if held.role in _SUPPOSING
        and held.steps_before < scope.steps
        and (held.assumption.kind == "supposition" or not scope.in_proof)
        and held.assumption.formula.symbols in subjects
        and held.assumption.formula not in formulas
    ]
    scope.drop(rivals)
    for held in rivals:
        doubted = map(letter_of, held.assumption.formula.symbols)
        scope.doubt(doubted, held.assumption.text, passing=True)


def end_suppositions(setting: Setting) -> None:
    """After "otherwise", the last supposition of a proof is over, and its opposite is unknown."""
    scope = setting.scope
    own = [h for h in scope.held if h.role in _SUPPOSING and h.assumption.kind == "supposition"]
    ended = [held for held in own if held.assumption.place == own[-1].assumption.place]
    scope.drop(ended)
    for held in ended:
        scope.doubt(map(letter_of, held.assumption.formula.symbols), setting.text, passing=True)
