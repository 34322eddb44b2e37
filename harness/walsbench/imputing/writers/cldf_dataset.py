"""A CLDF dataset that grows: the source's own, or else an empty one.

pycldf keeps the schema. Rows stay text, since parsing each field to its datatype and back would
take many times longer, and could respell it.
"""

import json
import logging
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import csvw
import pandas as pd
from pycldf import StructureDataset
from pycldf.util import pkg_path

from walsbench.errors import InputError, WalsbenchError, some
from walsbench.formats.files import read_bytes
from walsbench.formats.outputs import Content
from walsbench.imputing.writers.delimited import Dialect, csv_pieces
from walsbench.progress import Report
from walsbench.sources.cldf_tables import FILES, METADATA, open_dataset, raw_records
from walsbench.sources.source import Source
from walsbench.tasks.datasets import fetch

log = logging.getLogger("walsbench")

_NAMING_A_CELL = [("ValueTable", x) for x in ("languageReference", "parameterReference", "value")]
"""If one of these is virtual, the table has no place for a guess, and a new dataset is made."""


class GrowingDataset:
    """The four tables that may grow are rewritten if they do. All else is copied as it is."""

    def __init__(self, source: Source) -> None:
        self.dataset, self.is_new = _dataset_of(source)
        self._rows: dict[str, pd.DataFrame] = {}
        self._grown: set[str] = set()
        self.absent: list[str] = []
        """Tables that the metadata names and the folder lacks. They are taken out of it."""
        self._stored: dict[str, Path] = {}
        if self.is_new:
            return
        for table in list(self.dataset.tables):
            if not self._find(str(table.url)):
                self.absent.append(str(table.url))
                self.dataset.remove_table(table)
        if not self._find(self.dataset.properties.get("dc:source") or self.dataset.bibname):
            self.dataset.properties.pop("dc:source", None)

    def _find(self, name: str) -> bool:
        folder = Path(self.dataset.directory)
        if Path(name).is_absolute() or ".." in Path(name).parts or "://" in name:
            raise InputError(f"{name} lies outside the dataset, which so cannot be copied", folder)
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
        if self.absent:
            log.warning("The source lacks %s, so the output does too.", some(self.absent))
        files: dict[str, Content] = {x: read_bytes(path) for x, path in self._copies().items()}
        for component in sorted(self._grown):
            table, rows = self.dataset[component], self._rows[component]
            self._describe(table, rows)
            files[str(table.url)] = csv_pieces(rows, Dialect(guarded=False), report=report)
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
        table.tableSchema.columns = []
        for heading, column in rows.items():
            datatype = "decimal" if column.dtype.kind == "f" else "string"
            table.tableSchema.columns.append(known.get(heading) or _column(str(heading), datatype))
        table.tableSchema.columns += virtual
        table.common_props["dc:extent"] = len(rows)


def _column(heading: str, datatype: str) -> Any:
    return csvw.Column.fromvalue({"name": heading, "datatype": datatype})


def _dataset_of(source: Source) -> tuple[Any, bool]:
    """The dataset, and whether it is a new one."""
    if source.metadata:
        metadata = source.metadata
        if metadata.parent.name == "wals" and "wals" in source.datasets:
            with suppress(WalsbenchError):  # reading WALS took only its four main tables
                metadata = fetch("wals") / METADATA
        dataset = open_dataset(metadata)
        if not any(x.virtual for x in map(dataset.get, _NAMING_A_CELL) if x):
            return dataset, False
    is_bare = not (source.sheet or source.metadata)  # CLDF's usual files, without metadata
    values = [x for x in source.files if x.name == FILES["ValueTable"] and is_bare]
    dataset = StructureDataset.from_metadata(values[0].parent if values else pkg_path("modules"))
    for component in FILES:
        if component not in dataset:
            dataset.add_component(component)
    return dataset, not values
