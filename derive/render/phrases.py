"""Words and formulas, as plain text or with LaTeX."""

from collections.abc import Sequence

from derive.checker.report import VERDICTS, CheckedStep, Phrase, Report
from derive.reader.model import Definition
from derive.refuter.witness import Counterexample
from derive.terms import Lam, Term, unbind
from derive.terms.latex import to_latex
from derive.terms.names import unicode_name


def plain(phrase: Phrase) -> str:
    return "".join(map(str, phrase))


def with_latex(phrase: Phrase) -> str:
    """A formula that stands alone needs no dollars."""
    if len(phrase) == 1 and isinstance(phrase[0], Term):
        return to_latex(phrase[0])
    return "".join(part if isinstance(part, str) else f"${to_latex(part)}$" for part in phrase)


def defining(definition: Definition) -> tuple[Term, Term]:
    """The two sides of a definition."""
    value = definition.value
    arguments: list[Term] = []
    while isinstance(value, Lam):
        variable, value = unbind(value, *arguments)
        arguments.append(variable)
    return (definition.symbol(*arguments) if arguments else definition.symbol), value


def witness(counterexample: Counterexample) -> tuple[str, list[Phrase]]:
    """A label, and the lines that follow it."""
    values = [f"{unicode_name(name)} = {value}" for name, value in counterexample.values.items()]
    short = ", ".join(value for value in values if "," not in value)
    lines: list[Phrase] = [(v,) for v in (short, *(v for v in values if "," in v)) if v]
    if counterexample.undefined is not None:
        where = "" if counterexample.defined_somewhere else ", and none was found anywhere"
        lines.append((counterexample.undefined, f" has no value{where}"))
    elif counterexample.left is not None and counterexample.right is not None:
        left, right = counterexample.left, counterexample.right
        lines.append((f"the left side is {left}, the right side {right}",))
    if not values:
        return "because", lines
    return "fails if" if counterexample.kind == "undefined" else "false if", lines


def summary(report: Report) -> str:
    counts = report.counts
    parts = [f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict]]
    if skipped := sum(len(file.skipped) for file in report.files):
        parts.append(f"{skipped} skipped")
    text = ", ".join(parts) if counts else ", ".join(["no step was found", *parts])
    return f"{text} in {len(report.files)} files" if len(report.files) > 1 else text


def details(step: CheckedStep, with_hypotheses: bool = False) -> list[tuple[str, Phrase]]:
    """What a report says of a step, in rows with labels. A row without one continues the last."""
    rows: list[tuple[str, Phrase]] = []

    def add(label: str, phrases: Sequence[Phrase]) -> None:
        rows.extend((label if first == 0 else "", phrase) for first, phrase in enumerate(phrases))

    if step.claim is not None:
        add("read as", [(step.claim,)])
    if with_hypotheses:
        add("given", [(formula,) for formula in step.given])
    add("needs", step.needs)
    if step.sides is not None:
        add("left", [(step.sides[0],)])
        add("right", [(step.sides[1],)])
    if step.counterexample is not None and (step.sides is None or step.counterexample.values):
        add(*witness(step.counterexample))
    if step.repair is not None:
        add("repair", [step.repair])
    if step.by:
        add("by", [(", ".join(step.by),)])
    if step.cited:
        add("cited", [(", ".join(step.cited) + ", which derive takes on trust",)])
    add("why" if step.verdict in ("undecided", "unread") else "note", step.notes)
    add("proof", step.proof)
    return rows
