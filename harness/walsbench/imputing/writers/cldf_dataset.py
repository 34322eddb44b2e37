"""A CLDF dataset that grows: the source's own, or else an empty one.

pycldf keeps the schema. Rows stay text, since parsing each field to its datatype and back would
take many times longer, and could respell it.
"""

import json
import logging
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import csvw
import pandas as pd
from pycldf import StructureDataset
from pycldf.media import File, MediaTable
from pycldf.util import pkg_path

from walsbench.core.errors import InputError, WalsbenchError, some
from walsbench.core.progress import Report
from walsbench.datasets.registry import fetch
from walsbench.files.disk import read_bytes
from walsbench.files.outputs import Content
from walsbench.imputing.writers.delimited import csv_pieces
from walsbench.sources.cldf_tables import FILES, METADATA, open_dataset, raw_records
from walsbench.sources.source import Source

log = logging.getLogger("walsbench")

_NEEDED = {
    "id": "ID",
    "languageReference": "Language_ID",
    "parameterReference": "Parameter_ID",
    "value": "Value",
}
"""By term. A value table that lacks one of these has no place for a guess, so a new one is made."""


class GrowingDataset:
    """The four tables that may grow are rewritten if they do. All else is copied as it is."""

    def __init__(self, source: Source) -> None:
        own = _own_dataset(source)
        self.is_new = own is None
        self.dataset = _default_dataset(pkg_path("modules"), FILES) if own is None else own
        self._rows: dict[str, pd.DataFrame] = {}
        self._grown: set[str] = set()
        self._absent: list[str] = []
        """The files that are named, and that the folder lacks. Such a table leaves the metadata."""
        self._stored: dict[str, Path] = {}
        if self.is_new:
            return
        for table in list(self.dataset.tables):
            if not self._find(str(table.url)):
                self._absent.append(str(table.url))
                self.dataset.remove_table(table)
        if not self._find(self.dataset.properties.get("dc:source") or self.dataset.bibname):
            self.dataset.properties.pop("dc:source", None)
        self._absent += [name for name in self._media() if not self._find(name)]

    def _media(self) -> list[str]:
        """The local files that the media table names. Trees are among them."""
        if "MediaTable" not in self.dataset:
            return []
        media = MediaTable(self.dataset)
        rows = self.rows("MediaTable").to_dict("records")
        files = [File(media, row) for row in rows]
        return [unquote(file.relpath) for file in files if file.scheme == "file"]

    def _find(self, name: str) -> bool:
        folder = Path(self.dataset.directory)
        if Path(name).is_absolute() or ".." in Path(name).parts or "://" in name:
            raise InputError(
                f"{name} lies outside the dataset's folder, so it cannot be copied", folder
            )
        for path in (folder / name, folder / f"{name}.zip"):
            if path.is_file():
                self._stored[name] = path
                return True
        return False

    def names(self) -> list[str]:
        """Every file that may be written."""
        core = [str(self.dataset[x].url) for x in FILES if x in self.dataset]
        return list(dict.fromkeys([METADATA, *core, *self._copies()]))

    def _copies(self) -> dict[str, Path]:
        grown = {str(self.dataset[component].url) for component in self._grown}
        kept = (path for name, path in self._stored.items() if name not in grown)
        return {path.relative_to(self.dataset.directory).as_posix(): path for path in kept}

    def heading(self, component: str, term: str) -> str | None:
        """The column that has this CLDF term, or else this name."""
        column = self.dataset.get((component, term))
        return column.header if column else None

    def keys(self, component: str) -> set[str]:
        """What the value table calls the rows of this table."""
        table, heading = self.dataset[component], self.heading(component, "id")
        for key in self.dataset["ValueTable"].tableSchema.foreignKeys:
            if key.reference.resource == table.url:
                heading = key.reference.columnReference[0]
        return set(self.rows(component)[heading].str.strip())

    def has_a_row_per_cell(self) -> bool:
        """Whether the value table's key is the language and the feature."""
        cell = [self.heading("ValueTable", f"{x}Reference") for x in ("language", "parameter")]
        return set(self.dataset["ValueTable"].tableSchema.primaryKey or ()) == set(cell)

    def fresh_ids(self, component: str, count: int) -> list[str]:
        """Numbers above any that the table has. A pattern for IDs that bars them is dropped."""
        column = self.dataset[component, "id"]
        numbers = (int(x) for x in self.rows(component)[column.header].tolist() if x.isdecimal())
        start = max(numbers, default=0) + 1
        ids = list(map(str, range(start, start + count)))
        pattern = column.datatype and column.datatype.format
        if isinstance(pattern, str) and not all(
            re.fullmatch(pattern, x) for x in ids[:1] + ids[-1:]
        ):
            column.datatype.format = None
        return ids

    def rows(self, component: str) -> pd.DataFrame:
        if component not in self._rows:
            self._rows[component] = self._read(self.dataset[component])
        return self._rows[component]

    def _read(self, table: Any) -> pd.DataFrame:
        declared = [column for column in table.tableSchema.columns if not column.virtual]
        if str(table.url) not in self._stored:
            return pd.DataFrame(columns=[column.header for column in declared], dtype=object)
        titles, records = raw_records(table, self.dataset.directory)
        headings = [next((x.header for x in declared if x.has_title(t)), t) for t in titles]
        headings += [column.header for column in declared if column.header not in headings]
        padding = [""] * len(headings)
        rows = [(fields + padding)[: len(headings)] for _, fields in records]
        return pd.DataFrame(rows, columns=headings, dtype=object)

    def replace(self, component: str, rows: pd.DataFrame) -> None:
        self._rows[component] = rows
        self._grown.add(component)

    def append(self, component: str, new: Mapping[str, Any]) -> None:
        """Add rows, given by CLDF term or by heading. The schema makes room for them."""
        added = pd.DataFrame({self.heading(component, x) or x: new[x] for x in new})
        if added.empty and not self.is_new:
            return
        for column in self.dataset[component].tableSchema.columns:
            if not column.virtual and column.header not in added:
                column.required = False if column.inherit("required") else None
                added[column.header] = column.write(None) or None
        self.replace(component, pd.concat([self.rows(component), added], ignore_index=True))

    def contents(self, report: Report) -> dict[str, Content]:
        if self._absent:
            log.warning("The source lacks %s, so the output does too.", some(self._absent))
        files: dict[str, Content] = {x: read_bytes(path) for x, path in self._copies().items()}
        for component in sorted(self._grown):
            table, rows = self.dataset[component], self._rows[component]
            self._describe(table, rows)
            files[str(table.url)] = csv_pieces(rows, report)
        about = self.dataset.tablegroup.asdict(omit_defaults=True)
        about["dialect"] = {"commentPrefix": None, **about.get("dialect", {})}
        rewritten = {str(self.dataset[component].url) for component in self._grown}
        for table in about["tables"]:  # csvw would leave out a dialect that has only defaults
            if table["url"] in rewritten:
                table["dialect"] = {"delimiter": ",", "commentPrefix": None}
        return files | {METADATA: json.dumps(about, indent=2, ensure_ascii=False) + "\n"}

    def _describe(self, table: Any, rows: pd.DataFrame) -> None:
        """The schema of a rewritten table: its columns, in their order."""
        known = {column.header: column for column in table.tableSchema.columns}
        virtual = [column for column in known.values() if column.virtual]
        columns = [known.get(name) or _column(str(name), values) for name, values in rows.items()]
        table.tableSchema.columns = [*columns, *virtual]
        table.common_props["dc:extent"] = len(rows)


def _column(heading: str, values: "pd.Series[Any]") -> Any:
    naming = "name" if heading.isascii() and heading.isidentifier() else "titles"
    datatype = "decimal" if pd.api.types.infer_dtype(values) == "floating" else "string"
    return csvw.Column.fromvalue({naming: heading, "datatype": datatype})


def _own_dataset(source: Source) -> Any:
    """The source as a dataset that can take guesses, or `None`."""
    if metadata := source.metadata:
        if metadata.parent.name == "wals" and "wals" in source.datasets:
            with suppress(WalsbenchError):  # reading WALS took only its four main tables
                metadata = fetch("wals") / METADATA
        dataset = open_dataset(metadata)
        columns = [dataset.get(("ValueTable", term)) for term in _NEEDED]
        return dataset if all(column and not column.virtual for column in columns) else None
    files = {file.name: file for file in source.files}
    if source.sheet or not (values := files.get(FILES["ValueTable"])):
        return None
    dataset = _default_dataset(values.parent, [x for x in FILES if FILES[x] in files])
    header, _ = raw_records(dataset["ValueTable"], values.parent)
    return dataset if set(header) >= set(_NEEDED.values()) else None


def _default_dataset(folder: Path, components: Iterable[str]) -> Any:
    """What CLDF assumes of a folder without metadata."""
    dataset = StructureDataset.from_metadata(folder)
    for component in components:
        if component not in dataset:
            dataset.add_component(component)
    return dataset
