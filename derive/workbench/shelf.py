"""`derive.theorems`: the library, by attribute and by name."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from derive.checker.library import Entry, library
from derive.errors import InputError
from derive.terms import Term, conjunction


@dataclass(frozen=True)
class Stated:
    """A library theorem. `statement` is one SymPy expression: its hypotheses imply the rest."""

    name: str

    @property
    def entry(self) -> Entry:
        return library()[self.name]

    @property
    def hypotheses(self) -> tuple[Term, ...]:
        return self.entry.hypotheses

    @property
    def conclusion(self) -> Term:
        return conjunction(self.entry.conclusions)

    @property
    def statement(self) -> Term:
        if not self.hypotheses:
            return self.conclusion
        return conjunction(self.hypotheses) >> self.conclusion

    def __repr__(self) -> str:
        return f"{self.name}: if {'; '.join(map(str, self.hypotheses))}, then {self.conclusion}"

    def _repr_markdown_(self) -> str:
        return f"**{self.entry.title}.** {self.entry.statement}"


class Theorems(Mapping[str, Stated]):
    """`theorems.hoeffding_lemma` is `theorems["hoeffding-lemma"]`."""

    def __getitem__(self, name: str) -> Stated:
        return Stated(library()[name.replace("_", "-")].name)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name.replace("_", "-") in library()

    def __getattr__(self, name: str) -> Stated:
        try:
            return self[name]
        except InputError as error:
            raise AttributeError(str(error)) from None

    def __iter__(self) -> Iterator[str]:
        return iter(library())

    def __len__(self) -> int:
        return len(library())

    def __dir__(self) -> list[str]:
        return [name.replace("-", "_") for name in self]


theorems = Theorems()
