"""From what `SOURCE` says to a database: telling the kinds of source apart."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from walsbench.core import errors
from walsbench.core.errors import InputError, UsageError
from walsbench.core.spelling import key, text_of
from walsbench.core.task import UNKNOWN, Task
from walsbench.files.delimited import NumberedRow, Rows
from walsbench.files.disk import read_bytes
from walsbench.files.rows import rows_of
from walsbench.files.sigtyp_format import is_task_format
from walsbench.files.sigtyp_tasks import task_of
from walsbench.files.table import InputTable, head_of, laid_out, read_table
from walsbench.migrations.filled_tables import status_file, with_marks
from walsbench.sources.blocks import without_side_blocks
from walsbench.sources.cldf import read_cldf
from walsbench.sources.cldf_tables import CldfTables, read_dataset
from walsbench.sources.layouts import feature_column, has_languages_across
from walsbench.sources.long import read_long
from walsbench.sources.named import NAMED, read_named
from walsbench.sources.options import SourceOptions, listed, names_of, role_pairs
from walsbench.sources.source import Source, listings
from walsbench.sources.wals import completed_from_wals, read_wals
from walsbench.sources.wide import read_wide

if TYPE_CHECKING:
    import pandas as pd

SourceLike: TypeAlias = "str | os.PathLike[str] | pd.DataFrame | Task"


def read_source(
    source: SourceLike,
    *,
    ignore: str | Collection[str] = (),
    unknown: str | Collection[str] = (),
    value: str | Collection[str] = (),
    exact: bool = False,
    layout: str | None = None,
    column: str | Collection[str] | Mapping[str, str] = (),
    sheet: str | None = None,
    from_wals: bool = False,
) -> Source:
    """A named source, a CLDF dataset, a file in the task's format, a table, a DataFrame or a task.

    `ignore` names columns or features to leave out. `unknown` names marks for a gap, besides `?`
    and nothing, and `value` those that only look like one. `exact` keeps apart spellings that
    differ in case, spacing or number format. `layout` and `column` (as `ROLE=HEADING`) overrule
    the reading of a table's shape. `from_wals` takes missing genealogy and coordinates from WALS,
    by Glottocode.
    """
    options = SourceOptions(
        listed(ignore),
        listed(unknown),
        listed(value),
        exact,
        layout,
        role_pairs(column),
    )
    if isinstance(source, Task):
        read = _narrowed(_source_of(source), options)
    elif not isinstance(source, str | os.PathLike):
        if not hasattr(source, "attrs"):
            raise UsageError(
                f"A source is a name, a path, a DataFrame or a Task, not {type(source)}."
            )
        read = _read_rows("DataFrame", Rows(frame_records(source)), "DataFrame", options)
        read = replace(read, frame=source.copy())
    elif source == "wals":
        read = read_wals(options)
    elif isinstance(source, str) and source in NAMED:
        read = _narrowed(read_named(source), options)
    else:
        read = _read_path(Path(source), sheet, options)
    if not (read.task.known != UNKNOWN).any():
        reasons = "".join(
            f" {note}" for note in read.notes if note.startswith("Left out") or "guesses" in note
        )
        path = read.files[0] if read.files else "DataFrame"
        raise InputError(f"no cell holds a value.{reasons}", path)
    return completed_from_wals(read) if from_wals else read


def _read_path(path: Path, sheet: str | None, options: SourceOptions) -> Source:
    if not path.exists():
        raise errors.unknown("source", str(path), [*NAMED, *map(str, path.parent.glob("[!.]*"))])
    if path.is_dir() or path.suffix.lower() == ".json":
        dataset = read_dataset(path)
        folder = dataset.files[0].resolve().parent
        return read_cldf(
            (folder.parent if folder.name == "cldf" else folder).name, dataset, options
        )
    rows = with_marks(rows_of(read_bytes(path), path, sheet), path)
    files = filter(None, [path, status_file(path)])
    name = Path(path.name.removesuffix(".gz")).stem
    return replace(_read_rows(name, rows, path, options), files=tuple(files))


def _read_rows(name: str, rows: Rows, path: object, options: SourceOptions) -> Source:
    head = head_of(rows.records, path)
    every = chain(head, rows.records)
    if not options.layout and is_task_format(head):
        return _narrowed(_source_of(task_of(name, {"test": (path, every)})), options)
    whole = read_table(every, path)
    table, beside = without_side_blocks(whole, {key(x) for _, x in options.columns})
    table = _laid_out(table, options)
    notes = [*listings({"Set aside, as lying beside the table": beside}, 10), *rows.notes]
    if table.layout == "long":
        pairs = zip(table["code_id"], table["value"], strict=True)
        if any(code and not value for code, value in pairs):  # a CLDF value table by itself
            return read_cldf(name, CldfTables({"ValueTable": table}, ()), options)
        return read_long(name, table, whole, rows.origin, options).noting(*notes)
    return read_wide(name, table, whole, rows.origin, options).noting(*notes)


def _laid_out(table: InputTable, options: SourceOptions) -> InputTable:
    """As the user says, or else by its headings, or else by where it has languages."""
    headings = set(map(key, table.header))
    given = [(role, x) for role, x in options.columns if role != "feature" or key(x) in headings]
    if options.layout in (None, "long") and "feature" not in dict(given):
        given += [("feature", x) for x in filter(None, [feature_column(table)])]
    proposed = laid_out(table, options.layout, given, options.ignored)
    if not options.layout and proposed.layout == "wide" and has_languages_across(proposed):
        return laid_out(table, "transposed", given, options.ignored)
    return proposed


def _source_of(task: Task) -> Source:
    """A task's visible cells, spelt as the task's format has them. Its gold stays out."""
    visible = task.blind()
    features = tuple(replace(x, id=x.id or x.name) for x in visible.features)
    database = Task.database(task.name, task.languages, features, visible.known)
    spelt = ({n: (f"{n} {label}".strip(),) for n, label in x.labels.items()} for x in features)
    database = replace(database, title=task.title, simulated=task.simulated, texts=task.texts)
    return Source(database, tuple(spelt), blinded=visible if task.asked.any() else None)


def frame_records(frame: pd.DataFrame) -> Iterator[NumberedRow]:
    """Numbered like the lines of its CSV. An index that is no mere row count is a column."""
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        frame = frame.reset_index(allow_duplicates=True)
    yield 1, [text_of(x[-1] or x[0] if isinstance(x, tuple) else x) for x in frame.columns]
    for line, row in enumerate(frame.astype(object).where(frame.notna(), None).to_numpy(), 2):
        if any(fields := list(map(text_of, row))):
            yield line, fields


def _narrowed(source: Source, options: SourceOptions) -> Source:
    """A source whose values are numbered already, without what is ignored or marked as unknown."""
    if any(role == "group" for role, _ in options.columns):
        raise UsageError(f"In {source.task.name}, --level takes genus, family or macroarea.")
    if options.columns or options.layout:
        raise UsageError(f"{source.task.name} has a fixed shape: drop --column and --layout.")
    task, features, spellings = source.task, [], []
    names = set().union(*map(names_of, task.features))
    if absent := [name for name in options.ignore if key(name) not in names]:
        raise errors.unknown("feature", absent[0], [x.name for x in task.features])
    for at, (feature, spelt) in enumerate(zip(task.features, source.spellings, strict=True)):
        labels = dict(feature.labels)
        for number, label in feature.labels.items():
            texts = (label or str(number), *spelt[number])
            if label == "?" or any("gap" in options.verdict(x, feature) for x in texts):
                task.known[task.known[:, at] == number, at] = UNKNOWN
                del labels[number]
        features.append(replace(feature, labels=labels))
        spellings.append({number: spelt[number] for number in labels})
    kept = np.array([not options.ignores(feature) for feature in features], bool)
    task = replace(task, features=tuple(features)).select(np.ones(len(task.known), bool), kept)
    return replace(source, task=task, spellings=tuple(spellings[x] for x in np.flatnonzero(kept)))
