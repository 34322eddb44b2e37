"""A database with a row per value: a CLDF StructureDataset, or its value table alone."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from walsbench.errors import InputError
from walsbench.limits import refuse_above
from walsbench.sources.cldf_tables import VALUE_TERMS, Table, find_tables
from walsbench.sources.languages import field_of, language
from walsbench.sources.source import Source, Spelling, Values, assemble
from walsbench.tasks.model import Feature, Language

_MOST_IN_A_CELL = 100
PREDICTED = "predicted"
"""The status that `impute` gives its answers. Read back, they are gaps again, never data."""


def read_cldf(path: Path, unknown: Collection[str]) -> Source:
    """From a dataset's folder or metadata file."""
    tables, credit, files = find_tables(path)
    folder = files[0].resolve().parent
    source = read_tables((folder.parent if folder.name == "cldf" else folder).name, tables, unknown)
    task = replace(source.task, title=credit.get("dc:title", ""))
    return replace(source, task=task, files=tuple(files), credit=credit)


def read_tables(name: str, tables: Mapping[str, Table], unknown: Collection[str]) -> Source:
    """Without a table of languages or of features, those are the ones that the values mention."""
    table = tables["ValueTable"]
    languages, groups = _languages(tables.get("LanguageTable"))
    features = _features(tables.get("ParameterTable"))
    codes = _by_id(tables.get("CodeTable"), "values")
    marks = {*unknown, *table.nulls}
    cells: dict[str, dict[str, Spelling]] = {feature: {} for feature in features}
    spelt: dict[tuple[str, str], dict[str, str]] = {}
    guesses = 0
    for line, row in table.rows(*VALUE_TERMS):
        who, what, value = row["languagereference"], row["parameterreference"], row["value"]
        if who not in languages:
            _admit("language", who, len(languages), "LanguageTable" in tables, table, line)
            fields = _fields(row) | {"code": who, "name": row.get("languagename", "")}
            languages[who] = language(fields, table.path, line)
        if what not in features:
            _admit("feature", what, len(features), "ParameterTable" in tables, table, line)
            features[what], cells[what] = Feature(row.get("parametername") or what, {}, id=what), {}
        if row.get("status") == PREDICTED:
            guesses += 1
            continue
        code = row.get("codereference", "")
        if code in codes:
            value = value or codes[code][1].get("name") or code
            spelt.setdefault((what, code), {})[value] = ""
        for part in map(str.strip, value.split(table.separator)) if table.separator else (value,):
            if part not in marks:
                before = cells[what].get(who)
                cells[what][who] = tuple(sorted({*before, part})) if before else (part,)
                if before and len(before) >= _MOST_IN_A_CELL:
                    cause = f"more than {_MOST_IN_A_CELL} values for {what!r} of {who!r}"
                    raise InputError(cause, table.path, line)

    labels: dict[str, dict[str, str]] = {feature: {} for feature in features}
    order = {code: at for at, code in enumerate(codes)}
    for (what, code), values in sorted(spelt.items(), key=lambda item: order[item[0][1]]):
        label, more = (codes[code][1].get(term, "") for term in ("name", "description"))
        labels[what].update(dict.fromkeys(values, more if label.isdigit() and more else label))
    groups.difference_update(*cells.values())
    rows = {code: at for at, code in enumerate(x for x in languages if x not in groups)}
    columns = (
        Values(feature, {rows[who]: cell for who, cell in cells[what].items()}, labels[what])
        for what, feature in features.items()
    )
    source = assemble(name, [languages[x] for x in rows], len(features), columns, table.path)
    several = sum(len(cell) > 1 for column in cells.values() for cell in column.values())
    notes = {
        "cells hold several values. Each combination counts as a value of its own.": several,
        "rows of the language table are genera or families, and were left out.": len(groups),
        "values are marked as predicted, and were read as gaps.": guesses,
    }
    return source.noting(*(f"{count:,} {note}" for note, count in notes.items() if count))


def _admit(kind: str, name: str, count: int, listed: bool, table: Table, line: int) -> None:
    if not name:
        raise InputError(f"the row names no {kind}", table.path, line)
    if listed:
        raise InputError(f"the {kind} {name!r} is not in the {kind} table", table.path, line)
    refuse_above(f"{kind}s", count + 1, table.path, line)


def _by_id(table: Table | None, unit: str) -> dict[str, tuple[int, dict[str, str]]]:
    rows: dict[str, tuple[int, dict[str, str]]] = {}
    for line, row in table.rows("id") if table else ():
        assert table
        refuse_above(unit, len(rows) + 1, table.path, line)
        if not row["id"] or row["id"] in rows:
            fault = f"is already used on line {rows[row['id']][0]}" if row["id"] else "is empty"
            raise InputError(f"the ID {row['id']!r} {fault}", table.path, line)
        rows[row["id"]] = line, row
    return rows


def _fields(row: Mapping[str, str]) -> dict[str, str]:
    """Of two columns for one field, the first that is filled counts."""
    return {field: x for term, x in reversed(list(row.items())) if x and (field := field_of(term))}


def _languages(table: Table | None) -> tuple[dict[str, Language], set[str]]:
    """The languages by ID, and those that look like groups, as later WALS releases list them."""
    rows = _by_id(table, "languages")
    languages, groups = {}, {row.get("parentid", "") for _, row in rows.values()} & set(rows)
    for code, (line, row) in rows.items():
        fields = _fields(row) | {"code": code, "name": row.get("name", "")}
        languages[code] = language(fields, table and table.path, line)
        if code.startswith(("genus-", "subfamily-", "family-")) or row.get("level") == "family":
            groups.add(code)
    return languages, groups


def _features(table: Table | None) -> dict[str, Feature]:
    return {
        name: Feature(row.get("name") or name, {}, row.get("area", ""), name)
        for name, (_, row) in _by_id(table, "features").items()
    }
