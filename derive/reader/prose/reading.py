"""One sentence at a time: the order in which its clauses take effect."""

from dataclasses import replace

from derive import terms as t
from derive.reader.formulas import (
    FormulaError,
    read_definition,
    read_names,
    split_display,
    subjects,
)
from derive.reader.prose.assuming import assume, declare_counts, end_suppositions
from derive.reader.prose.claims import Claimer
from derive.reader.prose.clauses import Clause, clauses, reached
from derive.reader.prose.lexicon import UNKNOWN, Word
from derive.reader.prose.notation import heads, is_equation, is_short_condition, sides, spelled
from derive.reader.prose.phrases import descriptions
from derive.reader.prose.rewording import topic_of, with_owners
from derive.reader.prose.scope import Scope, Setting
from derive.reader.prose.sentences import Formula, Sentence
from derive.reader.prose.steps import Output
from derive.reader.prose.symbols import is_new
from derive.reader.prose.tags import ADJECTIVES, ASSUMING
from derive.reader.tokens import Token

_ORDERS = ("<", ">", "\\le", "\\leq", "\\ge", "\\geq", "\\lt", "\\gt")


def read_sentence(sentence: Sentence, scope: Scope, output: Output, role: str = "claim") -> None:
    """`role` is that of the first clause, unless a word gives it another."""
    tags = frozenset(sentence.tags)
    if {"base_two", "logarithm"} <= tags:
        scope.table.log_base = t.TWO
    if not tags & {"formula", "assume", "wlog", "case", "otherwise"}:
        return
    first = sentence.formulas[0].math.span if "formula" in tags else sentence.spans[0]
    setting = Setting(scope, first.place, sentence.text, tags, output.document.definitions)
    if sentence.pieces[0].tag in ("otherwise", "if_not") and scope.in_proof:
        end_suppositions(setting)
    if "things" in tags or "size" in tags:
        declare_counts(sentence.pieces, setting)
    assumed: set[str] = set()
    pieces = with_owners(sentence.pieces, scope.topic) if "its" in tags else sentence.pieces
    scope.topic = topic_of(sentence.pieces) or scope.topic
    for clause in _in_effect(clauses(pieces, role), scope):
        if clause.role in ASSUMING:
            assume(clause, setting)
            for formula in clause.formulas:
                if not _goes_on_from_definition(formula, scope):
                    continue
                if bound := _stated_bound(formula, clause, scope):
                    assume(Clause("let", [Word("such_that"), bound], clause.binders), setting)
                else:
                    rest = Clause("have", [formula], clause.binders, resumed=True)
                    Claimer(rest, setting, output).read()
            _check_displays(clause, setting, output)
            assumed = {letter for formula in clause.formulas for letter in heads(formula.tokens)}
        else:
            if clause.role == "claim" and not clause.formulas and clause.tags & ADJECTIVES:
                scope.doubt(assumed, setting.text)
            if clause.role == "claim" and assumed and output.states is not None:
                # It may be one more hypothesis, after a comma.
                inline = (
                    f for f in clause.formulas[:1] if not f.displayed and clause.pieces[0] is f
                )
                scope.doubt({letter for f in inline for letter in heads(f.tokens)}, setting.text)
            Claimer(clause, setting, output).read()


def _goes_on_from_definition(formula: Formula, scope: Scope) -> bool:
    """In "let y = a = b", that a = b is a claim."""
    if len(sides(formula.tokens)[1]) < 2 or not is_equation(formula):
        return False
    try:
        entry = scope.table.get(read_definition(formula.tokens, scope.table).name.key)
    except FormulaError:
        return False
    return entry is not None and entry.value is not None


def _stated_bound(formula: Formula, clause: Clause, scope: Scope) -> Formula | None:
    """In "with μ = E X > 0" and "let K = E X⁴ < ∞", the bound is a hypothesis."""
    parts, signs = sides(formula.tokens)
    if len(signs) != 2 or signs[1].text not in _ORDERS or scope.in_proof:
        return None
    is_condition = clause.role == "assume" or not clause.tags.isdisjoint(("with", "such_that"))
    if not (is_condition or spelled(parts[2]).endswith("\\infty")):
        return None
    return Formula(formula.math, split_display([*parts[1], signs[1], *parts[2]])[0])


def _check_displays(clause: Clause, setting: Setting, output: Output) -> None:
    """A display that could not be taken as a hypothesis is checked, so that it does not vanish."""
    if any(formula.displayed for formula in clause.formulas):
        for description in descriptions(clause.pieces):
            for formula in description.subjects if description.blocked else ():
                if formula.displayed:
                    Claimer(Clause("claim", [Word("hedge"), formula]), setting, output).read()


def _in_effect(found: list[Clause], scope: Scope) -> list[Clause]:
    """A "where" clause comes before the formula that it explains."""
    result: list[Clause] = []
    for clause in found:
        if clause.role == "implies" and result and _is_antecedent(result[-1]):
            antecedent = result.pop()
            clause.binders = [*antecedent.binders, Clause("if", antecedent.pieces), *clause.binders]
        if clause.role == "then" and len(result) == 1 and _sets_the_scene(result[0]):
            result[0] = replace(result[0], role="let")
        if clause.role == "iff" and result and (both := _equivalence(result[-1], clause)):
            result[-1] = both
            continue
        if clause.role != "where" or not clause.formulas:
            result.append(clause)
            continue
        explained = [c for c in result if c.formulas and c.role != "where"][-1:]
        if explained and explained[0].role in ASSUMING:
            is_first = is_equation(explained[0].formulas[0])
            result.insert(_position(result, explained[0]) if is_first else len(result), clause)
            continue
        claims = [c for c in result if c.role not in ASSUMING and c.formulas]
        kind = _kind_of_where(clause, scope)
        if kind == "claim":
            result.append(replace(clause, role="claim"))
        elif kind == "condition" and claims:
            for claim in reached(clause, claims):
                claim.binders = [*claim.binders, Clause("for", clause.pieces, trailing=True)]
        else:
            clause.binders = [binder for binder in clause.binders if binder.trailing]
            result.insert(_position(result, claims[0]) if claims else len(result), clause)
    return result


def _equivalence(left: Clause, right: Clause) -> Clause | None:
    """ "A if and only if B" is one claim. Where it cannot be built, each side has a doubt."""
    if left.role in ASSUMING or not (left.formulas and right.formulas):
        return None
    first, second = left.formulas[-1], right.formulas[0]
    is_plain = left.last == right.last == "formula" and len(right.formulas) == 1
    if (
        is_plain
        and left.binders == right.binders
        and first.math.span.source is second.math.span.source
    ):
        sign = Token("\\iff", first.tokens[-1].offset)
        match split_display([*first.tokens, sign, *second.tokens]):
            case [statement] if first.is_relation and second.is_relation:
                pieces = left.pieces[: left.pieces.index(first)]
                return replace(left, pieces=[*pieces, Formula(second.math, statement)])
    left.pieces.append(Word("hedge"))
    right.pieces.insert(0, Word("or"))
    return None


def _position(found: list[Clause], wanted: Clause) -> int:
    return next(index for index, clause in enumerate(found) if clause is wanted)


def _sets_the_scene(clause: Clause) -> bool:
    """ "The variable X has mean μ, then …" lacks only its "let"."""
    is_described = "variable" in clause.tags and UNKNOWN not in clause.tags
    return (
        clause.role == "claim" and is_described and not any(f.is_relation for f in clause.formulas)
    )


def _is_antecedent(clause: Clause) -> bool:
    """In "A implies B", A is not claimed."""
    words = clause.tags - {"formula", "and", "that", "filler", "we"}
    return clause.role not in ASSUMING and clause.last == "formula" and not words


def _kind_of_where(clause: Clause, scope: Scope) -> str:
    """It introduces symbols, restricts those in scope, or gives a reason, which is a claim."""
    first = clause.formulas[0]
    opening = clause.pieces[: clause.pieces.index(first)]
    if any(piece.tag in (UNKNOWN, "since") for piece in opening) and first.is_relation:
        return "introduction" if _introduces(first, scope) and is_equation(first) else "claim"
    is_condition = all(is_short_condition(f) and not is_equation(f) for f in clause.formulas)
    introduces = any(_introduces(formula, scope) for formula in clause.formulas)
    if is_condition and (first.displayed or not introduces):
        return "condition"
    if introduces:
        return "introduction"
    return "claim" if scope.in_proof else "introduction"


def _introduces(formula: Formula, scope: Scope) -> bool:
    try:
        if is_equation(formula):
            name = read_definition(formula.tokens, scope.table).name
            entry = scope.table.get(name.key)
            return is_new(name, scope) or (entry is not None and entry.value is not None)
        tokens = formula.tokens if formula.is_relation else sides(formula.tokens)[0][0]
        names = (
            subjects(tokens, scope.table)
            if formula.is_relation
            else read_names(tokens, scope.table)
        )
    except FormulaError:
        return False
    return any(is_new(name, scope) for name in names)
