"""Files in the shared task's format, read into a task and written from one."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from walsbench.core.errors import InputError
from walsbench.core.limits import refuse_above, refuse_larger_table
from walsbench.core.spelling import key
from walsbench.core.task import UNKNOWN, Feature, Language, Task
from walsbench.files import sigtyp_cells
from walsbench.files.delimited import NumberedRow, records
from walsbench.files.disk import read_text
from walsbench.files.language_columns import coordinate, with_one_spelling
from walsbench.files.sigtyp_cells import Cell, spell
from walsbench.files.sigtyp_format import Row, read_rows, write_rows

_ASKED = UNKNOWN - 1


def read_files(
    name: str,
    parts: Mapping[str, Path],
    numbered_like: Iterable[Feature] = (),
    read: Callable[[Path], str] = read_text,
) -> Task:
    """The task in these files, keyed by part. Every `?` in the `test` file is asked.

    A label without a number gets the one it has elsewhere or in `numbered_like`, or else a new one.
    """
    files = {part: (path, records(read(path), path)) for part, path in parts.items()}
    return task_of(name, files, numbered_like)


def task_of(
    name: str,
    files: Mapping[str, tuple[object, Iterable[NumberedRow]]],
    numbered_like: Iterable[Feature] = (),
) -> Task:
    """The same, from each part's path and rows."""
    rows = [(part, path, row) for part, (path, x) in files.items() for row in read_rows(x, path)]
    for part, (path, _) in files.items():
        if part != "dev" and not any(row[0] == part for row in rows):
            raise InputError("the file holds no languages", path)
    languages = _languages(rows)
    spelt = _distinct_items(rows)
    features, meaning = _features(spelt, {key(x.name): x.labels for x in numbered_like})
    refuse_above("values", sum(len(feature.labels) for feature in features), rows[-1][1])
    refuse_larger_table(len(rows), len(features), rows[-1][1])

    values = np.full((len(rows), len(features)), UNKNOWN, np.int32)
    for at, (_, path, row) in enumerate(rows):
        pairs = [pair for item in row.items for pair in meaning[item]]
        given = dict(pairs)
        if len(given) < len(pairs) and (clash := [f for f, n in pairs if given[f] != n]):
            raise InputError(f"two different values for {features[clash[0]].name}", path, row.line)
        values[at, list(given)] = list(given.values())
    part_of = np.array([part for part, _, _ in rows], "U5")
    asked = (values == _ASKED) & (part_of == "test")[:, None]
    return Task(name, languages, features, values.clip(min=UNKNOWN), asked, part_of)


def _languages(rows: list[tuple[str, object, Row]]) -> tuple[Language, ...]:
    languages, first = [], dict[str, str]()
    for _, path, (line, columns, _) in rows:
        if not (code := columns.get("wals_code")):
            raise InputError("a language needs a code in the first column", path, line)
        if code in first:
            raise InputError(f"the code {code!r} is already used at {first[code]}", path, line)
        first[code] = f"{path}:{line}"
        languages.append(
            Language(
                code,
                normalize("NFC", columns.get("name", "")),
                coordinate(columns.get("latitude", ""), "latitude", path, line),
                coordinate(columns.get("longitude", ""), "longitude", path, line),
                columns.get("genus", ""),
                columns.get("family", ""),
                tuple(columns.get("countrycodes", "").split()),
            )
        )
    return with_one_spelling(languages)


def _distinct_items(rows: list[tuple[str, object, Row]]) -> dict[str, list[Cell]]:
    """Each distinct spelling, parsed once: some 1,300 stand for WALS's 50,000 cells."""
    spelt: dict[str, list[Cell]] = {}
    for _, path, row in rows:
        try:
            for item in row.items:
                if item not in spelt:
                    refuse_above("spellings of cells", len(spelt), path, row.line)
                    spelt[item] = sigtyp_cells.parse(item)
        except ValueError as error:
            raise InputError(str(error), path, row.line) from None
    return spelt


def _features(
    spelt: dict[str, list[Cell]], inventories: Mapping[str, Mapping[int, str]]
) -> tuple[tuple[Feature, ...], dict[str, list[tuple[int, int]]]]:
    """The features in order of name, and each spelling as pairs of feature and value number."""
    by_feature: dict[str, list[Cell]] = {}
    for parsed in spelt.values():
        for cell in parsed:
            by_feature.setdefault(key(cell.feature), []).append(cell)
    features, pairs = [], {}
    for at, (name, seen) in enumerate(sorted(by_feature.items())):
        labels = {cell.number: cell.label for cell in reversed(seen) if cell.number is not None}
        labels.update(inventories.get(name, {}))
        numbers = {key(label): number for number, label in labels.items()}
        for cell in sorted(c for c in seen if c.number is None and c.label):  # a label by itself
            if key(cell.label) not in numbers:
                numbers[key(cell.label)] = max(labels, default=0) + 1
                labels[numbers[key(cell.label)]] = cell.label
        for cell in seen:
            unnumbered = numbers.get(key(cell.label), _ASKED) if cell.label else _ASKED
            pairs[cell] = (at, unnumbered if cell.number is None else cell.number)
        features.append(Feature(seen[0].feature, dict(sorted(labels.items()))))
    return tuple(features), {item: [pairs[c] for c in parsed] for item, parsed in spelt.items()}


def submission_text(task: Task, values: NDArray[np.int32]) -> str:
    """A submission with these answers. It holds the asked cells only."""
    return sigtyp_text(task, np.asarray(task.asked.any(axis=1)), values, task.asked)


def sigtyp_text(
    task: Task, languages: NDArray[np.bool_], values: NDArray[np.int32], shown: NDArray[np.bool_]
) -> str:
    @cache
    def spelt(column: int, number: int) -> str:
        feature = task.features[column]
        label = feature.labels.get(number, "")
        return spell(Cell(feature.name, None if number == UNKNOWN else number, label))

    return write_rows(
        (
            task.languages[row].columns(),
            map(spelt, np.flatnonzero(shown[row]).tolist(), values[row, shown[row]].tolist()),
        )
        for row in np.flatnonzero(languages)
    )
