"""From what `SOURCE` says to a database: telling the kinds of source apart."""

from __future__ import annotations

import os
import pkgutil
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from walsbench import errors
from walsbench.errors import InputError, UsageError
from walsbench.formats.cells import key
from walsbench.formats.delimited import Record, records
from walsbench.formats.files import read_text
from walsbench.formats.sigtyp import holds_cells
from walsbench.formats.spreadsheet import as_text
from walsbench.sources.cldf import read_cldf, read_tables
from walsbench.sources.cldf_tables import VALUE_TERMS, Table, term_of
from walsbench.sources.source import Source
from walsbench.sources.table import head_of, is_header, read_table
from walsbench.sources.wals import completed_from_wals, read_wals
from walsbench.sources.workbook import read_workbook, text_of
from walsbench.tasks.model import UNKNOWN
from walsbench.tasks.reading import read_files

if TYPE_CHECKING:
    import pandas as pd

SourceLike: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"

_PACKED = re.compile(r"\|[^|=]+=\s*[\d?]")
_LONG = {"language": VALUE_TERMS[0], "feature": VALUE_TERMS[1], "parameter": VALUE_TERMS[1]}


def read_source(
    source: SourceLike,
    *,
    ignore: str | Collection[str] = (),
    unknown: str | Collection[str] = (),
    sheet: str | None = None,
    from_wals: bool = False,
) -> Source:
    """`wals`, a CLDF StructureDataset, a file in the task's format, a table or a DataFrame.

    `ignore` names columns or features to leave out, and `unknown` marks for a gap besides `?` and
    nothing. `from_wals` takes missing genealogy and coordinates from WALS, by Glottocode.
    """
    ignore, marks = listed(ignore), {"", "?", *(mark.strip() for mark in listed(unknown))}
    if not isinstance(source, str | os.PathLike):
        read = _read_rows("DataFrame", _frame_rows(source), "DataFrame", ignore, marks)
    elif source == "wals":
        read = replace(read_wals(marks), datasets=("wals",))
    elif source in ("grambank", "uriel"):
        read = pkgutil.resolve_name("walsbench.sources.named:NAMED")[source]()
    else:
        read = _read_path(Path(source), sheet, ignore, marks)
    if ignore and not read.sheet:
        read = _without(read, ignore)
    if not (read.task.known != UNKNOWN).any():
        raise InputError("no cell holds a value", read.files[0] if read.files else "DataFrame")
    return completed_from_wals(read) if from_wals else read


def listed(names: str | Iterable[str]) -> list[str]:
    """One name or several, as a list."""
    return [names] if isinstance(names, str) else list(map(str, names))


def _read_path(path: Path, sheet: str | None, ignore: list[str], marks: set[str]) -> Source:
    suffix = path.suffix.lower()
    if not path.exists():
        raise errors.unknown("source", str(path), ["wals", *map(str, path.parent.glob("[!.]*"))])
    if path.is_dir() or suffix == ".json":
        return read_cldf(path, marks)
    if suffix in (".xls", ".ods", ".numbers", ".zip", ".gz"):
        raise InputError("give a CSV or xlsx file, or an unpacked CLDF folder", path)
    if suffix in (".xlsx", ".xlsm"):
        rows, notes = read_workbook(path, sheet)
        read = _read_rows(path.stem, rows, path, ignore, marks).noting(*notes)
    elif sheet is not None:
        raise UsageError(f"Only an xlsx workbook has sheets, and {path} is none.")
    elif _in_task_format(text := read_text(path), path):
        read = _read_task_format(path, marks)
    else:
        read = _read_rows(path.stem, _unguarded(text, path), path, ignore, marks)
    return replace(read, files=(path,))


def _in_task_format(text: str, path: Path) -> bool:
    """Not a table that merely has cells like `n=3`, or a last column such as `Other features`."""
    head = head_of(records(text, path), path)
    for _, fields in head:
        last = next(filter(None, reversed(fields)))
        if key(last) == "features" or _PACKED.search(last):
            break
        if is_header(fields):
            return False
    return holds_cells(head) and 2 * sum("=" in "".join(x) for _, x in head) >= len(head)


def _unguarded(text: str, path: Path) -> Iterator[Record]:
    """Without the apostrophe that keeps a spreadsheet from running text as a formula."""
    for line, fields in records(text, path):
        yield line, [x[1:] if x[:1] == "'" and as_text(x[1:]) == x else x for x in fields]


def _read_rows(
    name: str, rows: Iterable[Record], path: Path | str, ignore: list[str], marks: set[str]
) -> Source:
    """A table with a row per language, or with a row per value as in CLDF."""
    rows = iter(rows)
    head = head_of(rows, path)
    for at, (_, fields) in enumerate(head):
        present = set(map(term_of, fields))
        terms = {x: term for x in fields if (term := _LONG.get(key(x))) and term not in present}
        if present.union(terms.values()).issuperset(VALUE_TERMS):
            table = Table(Path(path), terms, content=chain(head[at:], rows))
            return read_tables(name, {"ValueTable": table}, marks)
    return read_table(name, chain(head, rows), path, ignore, marks)


def _frame_rows(frame: pd.DataFrame) -> Iterator[Record]:
    """Numbered like the lines of its CSV. An index that is no mere row count is a column."""
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        frame = frame.reset_index(allow_duplicates=True)
    yield 1, [text_of(title) for title in frame.columns]
    for line, row in enumerate(frame.astype(object).where(frame.notna(), None).to_numpy(), 2):
        if any(fields := [text_of(value) for value in row]):
            yield line, fields


def _read_task_format(path: Path, marks: set[str]) -> Source:
    task = read_files(path.stem, {"train": path})
    features, spellings = [], []
    for at, feature in enumerate(task.features):
        spelt = {number: f"{number} {label}".strip() for number, label in feature.labels.items()}
        labels = {n: x for n, x in feature.labels.items() if not marks & {x or str(n), spelt[n]}}
        task.known[~np.isin(task.known[:, at], list(labels)), at] = UNKNOWN
        features.append(replace(feature, labels=labels, id=feature.name))
        spellings.append({number: (spelt[number],) for number in labels})
    task = replace(task, features=tuple(features))
    return Source(task, tuple(spellings))


def _without(source: Source, ignore: list[str]) -> Source:
    features, names = source.task.features, set(map(key, ignore))
    choices = [name for feature in features for name in (feature.id, feature.name)]
    if absent := [name for name in ignore if key(name) not in map(key, choices)]:
        raise errors.unknown("feature", absent[0], choices)
    kept = np.array([not names & {key(x.id), key(x.name)} for x in features])
    task = source.task.select(np.ones(len(source.task.languages), bool), kept)
    spellings = tuple(source.spellings[at] for at in np.flatnonzero(kept))
    return replace(source, task=task, spellings=spellings)
