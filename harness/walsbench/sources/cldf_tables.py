"""The tables of a CLDF StructureDataset, with their columns under CLDF's own terms.

Only what the metadata says of columns is read. Parsing every field to its datatype, as pycldf
does, takes many times longer than all the rest.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from walsbench.errors import InputError, some
from walsbench.formats.delimited import Record, records
from walsbench.formats.files import read_text
from walsbench.sources.languages import plain

TERMS = "http://cldf.clld.org/v1.0/terms.rdf#"
METADATA = "StructureDataset-metadata.json"
FILES = {
    "ValueTable": "values.csv",
    "LanguageTable": "languages.csv",
    "ParameterTable": "parameters.csv",
    "CodeTable": "codes.csv",
}
VALUE_TERMS = ("languagereference", "parameterreference", "value")
_REFERENCES = {
    "languageid": "languagereference",
    "parameterid": "parameterreference",
    "featureid": "parameterreference",
    "codeid": "codereference",
}
_CREDIT = ("dc:title", "dc:bibliographicCitation", "dc:license")


@dataclass(frozen=True)
class Table:
    path: Path
    terms: Mapping[str, str] = field(default_factory=dict)
    """By header, where the metadata gives the column a term."""
    nulls: tuple[str, ...] = ()
    """The marks for an unknown value."""
    separator: str | None = None
    """Between several values in one field."""
    content: Iterable[Record] | None = None
    """The rows, if they are not to be read from `path`."""

    def rows(self, *required: str) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's line, and its fields by term, or else by plain header."""
        rows = iter(self.content or records(read_text(self.path), self.path))
        line, header = next(rows, (1, []))
        names = [self.terms.get(name) or term_of(name) for name in header]
        claimed = set(self.terms.values())  # another column may merely be called the same
        names = [
            "" if name in claimed and title not in self.terms else name
            for name, title in zip(names, header, strict=True)
        ]
        if lacking := [name for name in required if name not in names]:
            raise InputError(f"no column holds the CLDF term {lacking[0]}", self.path, line)
        for line, fields in rows:
            if len(fields) < len(names) or any(fields[len(names) :]):
                cause = f"expected {len(names)} columns, found {len(fields)}"
                raise InputError(cause, self.path, line)
            yield line, dict(zip(names, fields, strict=False))


def term_of(header: str) -> str:
    """The term that a column has by default, in lower case."""
    return _REFERENCES.get(plain(header), plain(header))


def find_tables(path: Path) -> tuple[dict[str, Table], dict[str, str], list[Path]]:
    """From a folder or a metadata file: the tables by component, the credit and all the files."""
    if not path.is_dir():
        return _described(path)
    folder = path / "cldf" if (path / "cldf").is_dir() else path
    found = sorted(folder.glob("*metadata.json"))
    found = [file for file in found if f"{TERMS}StructureDataset" in _unescaped(file)]
    if len(found) > 1:
        raise InputError(f"name one of its datasets: {some(map(str, found))}", path)
    if found:
        return _described(found[0])
    tables = {
        name: Table(folder / file) for name, file in FILES.items() if (folder / file).exists()
    }
    if "ValueTable" not in tables:
        cause = "holds no CLDF StructureDataset (no metadata file of one, and no values.csv)"
        raise InputError(f"{cause}. For a table, name the file", path)
    return tables, {}, [table.path for table in tables.values()]


def _unescaped(path: Path) -> str:
    return read_text(path).replace("\\/", "/")


def _described(path: Path) -> tuple[dict[str, Table], dict[str, str], list[Path]]:
    try:
        about = json.loads(read_text(path))
        tables = {
            component: _table(entry, path.parent)
            for entry in about["tables"]
            if (component := str(entry.get("dc:conformsTo")).removeprefix(TERMS)) in FILES
        }
        files = [path, *(path.parent / entry["url"] for entry in about["tables"])]
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}", path, error.lineno) from None
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        raise InputError("not CLDF metadata: its tables are missing or malformed", path) from None
    if "ValueTable" not in tables:
        raise InputError("not a CLDF StructureDataset: it has no ValueTable", path)
    return tables, {x: about[x] for x in _CREDIT if isinstance(about.get(x), str)}, files


def _table(entry: dict[str, Any], folder: Path) -> Table:
    terms, value = {}, dict[str, Any]()
    for column in entry["tableSchema"]["columns"]:
        if str(column.get("propertyUrl")).startswith(TERMS):
            terms[column["name"]] = column["propertyUrl"].removeprefix(TERMS).lower()
            value = column if terms[column["name"]] == "value" else value
    null, separator = value.get("null") or [], value.get("separator")
    nulls = tuple(map(str, null if isinstance(null, list) else [null]))
    if "\0" in entry["url"]:
        raise ValueError(entry["url"])
    return Table(folder / entry["url"], terms, nulls, str(separator) if separator else None)
