"""What a clause says of some formulas, as words and not yet as terms."""

from dataclasses import dataclass, field

from derive.reader.prose.sentences import Formula
from derive.reader.tokens import Token


@dataclass
class Attribute:
    tag: str
    arguments: list[list[Token]] = field(default_factory=list)


@dataclass
class Description:
    """Formulas, with what is said of them. A relation with no attribute is simply stated.

    It is `secondary` after "with" or "such that", where it introduces no symbol anew.
    """

    subjects: list[Formula] = field(default_factory=list)
    attributes: list[Attribute] = field(default_factory=list)
    count: Formula | None = None
    mode: str | None = None
    secondary: bool = False
    alternative: bool = False  # joined to the one before it by "or"
    has_verb: bool = False
    complete: bool = True
    blocked: bool = False
    is_altered: bool = False  # words such as "truncated" or "degrees" come right after it
    sounds_random: bool = False  # its unknown words come with "random", "number of" or the like
    only_defines: bool = False  # it follows unknown words, and counts only if its name is new

    @property
    def tags(self) -> set[str]:
        return {attribute.tag for attribute in self.attributes}

    def arguments(self, *tags: str) -> list[list[Token]]:
        return [a for found in self.attributes if found.tag in tags for a in found.arguments]
