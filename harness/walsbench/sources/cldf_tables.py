"""The tables of a CLDF StructureDataset, read as its metadata says and under CLDF's usual headings.

pycldf finds the tables, and csvw gives their dialects and parses their fields. Each distinct field
is parsed once, since csvw's own way through the rows takes many times longer than all the rest.
"""

from __future__ import annotations

import csv
import io
import json
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, product
from pathlib import Path
from typing import Any

from walsbench.core.errors import InputError, WalsbenchError, some
from walsbench.core.progress import progress_bar
from walsbench.files.archives import Archive
from walsbench.files.delimited import NumberedRow
from walsbench.files.disk import read_bytes, read_text
from walsbench.files.headings import role_of
from walsbench.files.table import InputTable, read_plain, roles_in, table_of

TERMS = "http://cldf.clld.org/v1.0/terms.rdf#"
METADATA = "StructureDataset-metadata.json"
FILES = {
    "ValueTable": "values.csv",
    "LanguageTable": "languages.csv",
    "ParameterTable": "parameters.csv",
    "CodeTable": "codes.csv",
}
LIST_SEPARATOR = "\x1f"
"""Joins the items of a list in a table's field, whatever separator the dataset has."""
_REFERENCES = {
    "languageReference": ("Language_ID", "LanguageTable"),
    "parameterReference": ("Parameter_ID", "ParameterTable"),
    "codeReference": ("Code_ID", "CodeTable"),
}
_UNPARSED = {"id", "comment", "source", "description", "exampleReference"}
"""Terms whose fields mostly differ, and which mean the same to us parsed or not."""
_CREDIT = ("dc:title", "dc:bibliographicCitation", "dc:license")


@dataclass(frozen=True)
class CldfTables:
    tables: dict[str, InputTable]
    """By component. Where a foreign key leads to a table, the role `key` marks its column."""
    files: Sequence[Path]
    metadata: Path | None = None
    credit: dict[str, str] = field(default_factory=dict)


def read_dataset(path: Path) -> CldfTables:
    """From a folder or a metadata file."""
    if not path.is_dir():
        return _described(path)
    folder = path / "cldf" if (path / "cldf").is_dir() else path
    found = [file for file in sorted(folder.glob("*.json")) if _describes_structures(file)]
    if len(found) > 1:
        raise InputError(f"name one of its datasets: {some(found)}", path)
    if found or (folder / METADATA).exists():
        return _described(found[0] if found else folder / METADATA)
    files = {name: folder / file for name, file in FILES.items() if (folder / file).exists()}
    if "ValueTable" not in files:
        cause = "holds no CLDF StructureDataset (no metadata file of one, and no values.csv)"
        raise InputError(f"{cause}. For a table, name the file", path)
    return CldfTables(
        {name: read_plain(file) for name, file in files.items()}, list(files.values())
    )


def _describes_structures(path: Path) -> bool:
    return f"{TERMS}StructureDataset".encode() in read_bytes(path).replace(b"\\/", b"/")


def open_dataset(path: Path) -> Any:
    """The `pycldf.Dataset` that a metadata file describes."""
    import csvw
    import pycldf

    try:
        about = json.loads(read_text(path))
        for part, name in product([about, *about["tables"]], ("tableSchema", "dialect")):
            if isinstance(part.get(name), str):  # csvw would take the name for an address
                part[name] = json.loads(read_text(path.parent / part[name]))
        with warnings.catch_warnings(action="ignore"):
            dataset = pycldf.Dataset(csvw.TableGroup.from_file(path, data=about))
        if "ValueTable" not in dataset:
            raise InputError("not a CLDF StructureDataset: it has no ValueTable", path)
        for term in _REFERENCES:
            _referred(dataset, term)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}", path, error.lineno) from None
    except (WalsbenchError, MemoryError):
        raise
    except Exception as error:  # csvw and pycldf raise many kinds
        cause = f"not CLDF metadata: its tables are missing or malformed ({error})"
        raise InputError(cause, path) from None
    return dataset


def _referred(dataset: Any, term: str) -> Any:
    """The table and the column that the values' foreign key for a term leads to, if any."""
    return ("ValueTable", term) in dataset and dataset.get_foreign_key_reference("ValueTable", term)


def _described(path: Path) -> CldfTables:
    with progress_bar(f"Reading {path.parent.name}"):
        dataset = open_dataset(path)
        found = {name: (dataset[name], None) for name in FILES if name in dataset}
        found |= {x: to for term, (_, x) in _REFERENCES.items() if (to := _referred(dataset, term))}
        tables = {name: _table(table, key, path.parent) for name, (table, key) in found.items()}
    about = dataset.properties
    credit = {name: about[name] for name in _CREDIT if isinstance(about.get(name), str)}
    return CldfTables(
        tables, [path, *(table_file(x, path.parent) for x in dataset.tables)], path, credit
    )


def table_file(table: Any, folder: Path) -> Path:
    """A table's file, or else the zip that CLDF allows in its place."""
    path = folder / str(table.url)
    zipped = path.with_name(f"{path.name}.zip")
    return zipped if not path.exists() and zipped.exists() else path


def raw_records(table: Any, folder: Path) -> tuple[list[str], Iterator[NumberedRow]]:
    """The header and the rows of a `csvw.Table`, as its dialect splits them."""
    import csvw

    dialect = table.dialect or table._parent.dialect or csvw.Dialect()
    path, is_trimmed = table_file(table, folder), dialect.trim != "false"

    def records() -> Iterator[NumberedRow]:
        data, line = read_bytes(path), 0
        try:
            if path.name != (name := Path(str(table.url)).name):
                archive = Archive(data, path)
                data = archive.read(next(x for x in archive.members if x.name == name))
            text = data.decode(dialect.python_encoding).removeprefix("\N{BYTE ORDER MARK}")
            lines = io.StringIO(text, newline="")
            reader = csv.reader(lines, **dialect.as_python_formatting_parameters())
            comment = (dialect.commentPrefix,) if dialect.commentPrefix else ()
            for fields in islice(reader, dialect.skipRows, None):
                line = reader.line_num
                if any(fields) and not fields[0].startswith(comment):
                    fields = fields[dialect.skipColumns :]
                    yield line, list(map(dialect.trimmer, fields)) if is_trimmed else fields
        except (csv.Error, StopIteration, ValueError, TypeError) as error:
            raise InputError(f"not as its metadata says: {error}", path, line + 1) from None

    rows = records()
    headers = list(islice(rows, dialect.headerRowCount if dialect.header else 0))
    declared = [x.header for x in table.tableSchema.columns if not x.virtual]
    return headers[0][1] if headers else declared, rows


def _table(described: Any, key: Any, folder: Path) -> InputTable:
    """A column with a CLDF term takes that term's heading, from any other column that has it."""
    titles, rows = raw_records(described, folder)
    table = table_of(titles, rows, table_file(described, folder))
    declared = described.tableSchema.columns
    specs = [next((x for x in declared if x.has_title(title)), None) for title in titles]
    columns = {
        spec.header if spec else title: _parsed(spec, column) if spec else column
        for title, spec, column in zip(titles, specs, table.columns, strict=True)
    }
    for spec in (x for x in declared if x.virtual):
        columns[spec.header] = _virtual(spec, columns, len(table.lines))

    terms = {x.header: str(x.propertyUrl) for x in declared if TERMS in str(x.propertyUrl)}
    terms = {name: url.removeprefix(TERMS) for name, url in terms.items() if name in columns}
    usual = {name: _REFERENCES.get(term, [term])[0] for name, term in terms.items()}
    taken = {role_of(heading) for heading in usual.values()} - {None}
    header = [usual.get(name) or ("" if role_of(name) in taken else name) for name in columns]
    roles = roles_in(header)
    if key is not None and key.header in columns:
        roles["key"] = list(columns).index(key.header)
    return replace(table, header=header, columns=list(columns.values()), roles=roles)


def _parsed(spec: Any, column: Sequence[str]) -> Sequence[str]:
    """With nulls empty, defaults filled in and lists split. What breaks its datatype stays."""
    term = str(spec.propertyUrl).removeprefix(TERMS)
    if term in _UNPARSED:
        return list(map(str.strip, column))
    datatype, meanings = spec.inherit("datatype"), {}
    for text in set(column):
        try:
            read = spec.read(text)
        except (ValueError, ArithmeticError):
            read = text
        items = (x for x in (read if isinstance(read, list) else [read]) if x is not None)
        spelt = (x if isinstance(x, str) else datatype.formatted(x) for x in items)
        meanings[text] = LIST_SEPARATOR.join(map(str.strip, spelt))
    return list(map(meanings.__getitem__, column))


def _virtual(spec: Any, columns: dict[str, Sequence[str]], count: int) -> list[str]:
    if not spec.valueUrl:
        return [spec.inherit("default") or ""] * count
    names = [name for name in spec.valueUrl.variable_names if name in columns]
    return [spec.valueUrl.expand({x: columns[x][at] for x in names}) for at in range(count)]
