"""A database as read, and the numbering of its values."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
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
    """A user's table as it came: `above`, then `rows`, then `below`. Guesses are blanked.

    A transposed table is held with a row per language, like a wide one.
    """

    header: Sequence[str]
    """One heading per column, even where the table spreads them over two rows."""
    rows: Sequence[Sequence[str]]
    """A row per language, in the task's order, or in the long layout a row per value."""
    features: Sequence[int]
    """The column of each feature. The long layout has none."""
    layout: str = "wide"
    above: Sequence[Sequence[str]] = ()
    """The titles and the header rows, as they were typed."""
    below: Sequence[Sequence[str]] = ()
    """Totals, footnotes and the rest of a legend."""
    roles: Mapping[str, int] = field(default_factory=dict)
    """The column of each role, such as `name`, `feature` or `value`."""
    cells: Sequence[tuple[int, int]] = ()
    """In the long layout, each row's language and feature. A feature that was left out is -1."""
    delimiter: str = ","
    decimal: str = "."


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
    datasets: tuple[str, ...] = ()
    """The named datasets that went into it."""
    metadata: Path | None = None
    """A CLDF dataset's metadata file."""
    code_ids: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """In CLDF, the `Code_ID` by feature ID and spelling."""
    mixed: Mapping[tuple[str, str], Spelling] = field(default_factory=dict)
    """By language code and feature ID, all the values of a cell whose majority is in `task`."""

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
