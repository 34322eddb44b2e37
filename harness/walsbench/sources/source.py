"""A database as read, and the numbering of its values."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from walsbench.formats.cells import key
from walsbench.limits import refuse_above, refuse_larger_table
from walsbench.tasks.model import UNKNOWN, Feature, Language, Task
from walsbench.tasks.reading import with_one_spelling

Spelling = tuple[str, ...]
"""What a cell holds, as the source spells it: one value, or now and then several."""

WHOLE_NUMBER = re.compile(r"0|[1-9][0-9]{0,7}")


@dataclass(frozen=True)
class Sheet:
    """A table of one row per language."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    features: Sequence[int]
    """The column of each feature."""


@dataclass(frozen=True, eq=False)
class Source:
    """A database, with what it takes to write it as its keepers do."""

    task: Task
    """The languages, features and known cells. It asks nothing."""
    spellings: tuple[Mapping[int, Spelling], ...]
    """Per feature, by value number."""
    files: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()
    """How the source was understood."""
    sheet: Sheet | None = None
    """The user's own table, with the columns that are no features."""
    credit: Mapping[str, str] | None = None
    """The citation and licence, as CLDF metadata."""

    def noting(self, *notes: str) -> "Source":
        return replace(self, notes=(*self.notes, *notes))


@dataclass(frozen=True)
class Values:
    """One feature's cells, before they are numbered."""

    feature: Feature
    cells: Mapping[int, Spelling]
    """By the language's position."""
    labels: Mapping[str, str]
    """By spelling, where the source explains its values, and in its order."""


def assemble(
    name: str, languages: Sequence[Language], count: int, columns: Iterable[Values], path: object
) -> Source:
    """The source with `count` features. Several values in a cell are a value of their own."""
    refuse_larger_table(len(languages), count, path)
    known = np.full((len(languages), count), UNKNOWN, np.int32)
    features, spellings, total = [], [], 0
    for at, column in enumerate(columns):
        numbers = _numbers(set(column.cells.values()), list(column.labels))
        refuse_above("values", total := total + len(numbers), path)
        known[list(column.cells), at] = [numbers[cell] for cell in column.cells.values()]
        labels = {n: " + ".join(column.labels.get(x) or x for x in s) for s, n in numbers.items()}
        features.append(replace(column.feature, labels=labels))
        spellings.append({number: spelling for spelling, number in numbers.items()})
    names = distinct([x.name for x in features], key, [x.id for x in features])
    named = (replace(x, name=new, id=x.id or new) for x, new in zip(features, names, strict=True))
    task = Task.database(name, with_one_spelling(languages), tuple(named), known)
    return Source(task, tuple(spellings))


def distinct(
    names: Sequence[str], form: Callable[[str], str] = str, marks: Sequence[str] = ()
) -> list[str]:
    """The names, with a mark or a count after each whose `form` repeats an earlier one's."""
    taken, counts, result = set(map(form, names)), dict[str, int](), []
    for at, name in enumerate(names):
        new, first = name, form(name) not in counts
        count, mark = counts.get(form(name), 1), marks[at] if marks else ""
        while not first and form(new) in taken:
            count += 1
            new, mark = f"{name} ({mark or count})", ""
        counts[form(name)] = count
        taken.add(form(new))
        result.append(new)
    return result


def _numbers(cells: set[Spelling], listed: list[str]) -> dict[Spelling, int]:
    """Whole numbers stay themselves. Other values count from 1, and combinations come last."""
    singles = {value for cell in cells for value in cell}
    if all(WHOLE_NUMBER.fullmatch(value) for value in singles):
        numbers: dict[Spelling, int] = {(value,): int(value) for value in sorted(singles, key=int)}
    else:
        order = [*listed, *sorted(singles.difference(listed))]
        numbers = {(value,): number for number, value in enumerate(order, 1)}
    several = sorted(cell for cell in cells if len(cell) > 1)
    start = max(numbers.values(), default=0) + 1
    numbers.update((cell, number) for number, cell in enumerate(several, start))
    return {cell: number for cell, number in numbers.items() if cell in cells}
