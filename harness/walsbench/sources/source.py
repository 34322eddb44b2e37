"""A database as it was read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from walsbench.core.errors import some
from walsbench.core.task import Feature, Task
from walsbench.datasets.registry import DATASETS, fetch
from walsbench.sources.references import References, long_references, wide_references
from walsbench.sources.sheet import Sheet

if TYPE_CHECKING:
    import pandas as pd

Spelling = tuple[str, ...]
"""What a cell holds, as the source spells it: one value, or now and then several."""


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
    frame: "pd.DataFrame | None" = None
    """The DataFrame that it was read from, if it was."""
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
    guesses: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """By language code and feature ID, what was typed in a cell such as `yes?`, which is a gap."""
    blinded: Task | None = None
    """The task that it was read from, without gold, if that asks anything."""
    read_references: Callable[[], References] = dict
    """For a source without a `sheet`. It is called only once a reference is wanted."""

    def reference(self, language: int, feature: int) -> str:
        """What the source cites for a cell, such as `Dixon 1988: 24`, or else nothing."""
        cited = self._references.get(self.task.languages[language].code, {})
        return cited.get(self.task.features[feature].id, "")

    @cached_property
    def _references(self) -> References:
        if (sheet := self.sheet) is None:
            return self.read_references()
        codes, ids = [x.code for x in self.task.languages], [x.id for x in self.task.features]
        if sheet.layout == "long":
            cells = [(codes[row], ids[at] if at >= 0 else "") for row, at in sheet.cells]
            return long_references(sheet, cells)
        headings = {ids[at]: sheet.header[column] for at, column in enumerate(sheet.features)}
        return wide_references(sheet, codes[: len(sheet.lines)], headings)

    def noting(self, *notes: str) -> "Source":
        return replace(self, notes=(*self.notes, *notes))


@dataclass(frozen=True)
class FeatureCells:
    """One feature's cells, in lists of one length. A language may come up several times."""

    feature: Feature
    languages: Sequence[int]
    texts: Sequence[str]
    lines: Sequence[int]
    frequencies: Sequence[str] = ()
    labels: Mapping[str, str] = field(default_factory=dict)
    """By spelling and in the source's order, the codes that it declares. They are never doubted."""


def listings(lists: Mapping[str, Sequence[str]], most: int = 250) -> list[str]:
    """A note for each list that has anything in it."""
    return [f"{title}: {some(names, most)}." for title, names in lists.items() if names]


def named_source(database: Task, *drawn_on: str) -> Source:
    """A named database that spells each value as its number, and the datasets that it draws on."""
    name = database.name
    return Source(
        database,
        tuple({n: (str(n),) for n in feature.labels} for feature in database.features),
        files=tuple(sorted(fetch(name).iterdir())),
        credit=DATASETS[name].credit,
        datasets=(name, *drawn_on),
    )
