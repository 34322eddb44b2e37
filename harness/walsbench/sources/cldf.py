"""A CLDF StructureDataset as a source."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest

from walsbench.core.errors import InputError, UsageError
from walsbench.core.limits import refuse_above
from walsbench.core.spelling import key
from walsbench.core.task import Feature, Language
from walsbench.files.language_columns import languages_in
from walsbench.files.table import InputTable, column_of
from walsbench.sources.cldf_codes import Code, decode
from walsbench.sources.cldf_tables import LIST_SEPARATOR, CldfTables
from walsbench.sources.guesses import guesses_note, without_guessed_rows
from walsbench.sources.long import from_rows
from walsbench.sources.options import SourceOptions
from walsbench.sources.references import cldf_references
from walsbench.sources.source import Source, listings

_REQUIRED = {"code": "languageReference", "feature": "parameterReference"}


def read_cldf(name: str, dataset: CldfTables, options: SourceOptions) -> Source:
    """Without a table of languages or of features, those are the ones that the values mention."""
    if options.layout not in (None, "long"):
        raise UsageError("A CLDF dataset has a row per value, so --layout does not apply.")
    tables, table = dataset.tables, dataset.tables["ValueTable"]
    for role, term in _REQUIRED.items():
        if role not in table.roles or table[role] is table.headed("id"):
            raise InputError(f"no column holds the CLDF term {term}", table.path, 1)
    roles = {"value": len(table.header)} | {
        x: at
        for x, at in table.roles.items()
        if x != "probability"
        and not (x == "frequency" and key(table.header[at]) in options.ignored)
    }
    header, columns = [*table.header, ""], [*table.columns, table[""]]  # codes may stand alone
    table = replace(table, header=header, columns=columns, roles=roles)
    table, guessed = without_guessed_rows(_with_an_item_a_row(table), exact=True)

    languages, groups = _languages(tables.get("LanguageTable"), table, options)
    features = _features(tables.get("ParameterTable"), table)
    codes = decode(table, _codes(tables.get("CodeTable")), features, options)
    source, _ = from_rows(
        name,
        table.having(value=codes.texts),
        list(languages.values()),
        _places("language", table, table["code"], list(languages)),
        list(features.values()),
        _places("feature", table, table["feature"], list(features)),
        codes.labels,
        options,
    )
    gaps = listings({"Codes that were read as gaps": sorted(set(codes.gaps))}, 10)
    note = f"{groups:,} rows of the language table are genera or families, and were left out."
    source = source.noting(*[note] * bool(groups), *gaps, *guesses_note(guessed))
    return replace(
        source,
        task=replace(source.task, title=dataset.credit.get("dc:title", "")),
        files=tuple(dataset.files),
        credit=dataset.credit,
        metadata=dataset.metadata,
        code_ids=codes.ids,
        read_references=partial(cldf_references, table, dataset.metadata),
    )


def _with_an_item_a_row(table: InputTable) -> InputTable:
    """A list of values or of codes becomes a row for each. The codes count if the two differ."""
    if not any(LIST_SEPARATOR in x for role in ("value", "code_id") for x in set(table[role])):
        return table
    rows = []
    for at, pair in enumerate(zip(table["value"], table["code_id"], strict=True)):
        values, codes = (text.split(LIST_SEPARATOR) for text in pair)
        values = values if len(values) == len(codes) or codes == [""] else []
        rows += [(at, *items) for items in zip_longest(values, codes, fillvalue="")]
    places, values, codes = map(list, zip(*rows, strict=True))
    return table.take(places).having(value=values, code_id=codes)


def _ids(table: InputTable, unit: str) -> Sequence[str]:
    """The keys by which the values refer to a table's rows."""
    ids, lines = table["key"] if "key" in table.roles else table.headed("id"), dict[str, int]()
    refuse_above(unit, len(ids), table.path)
    for name, line in zip(ids, table.lines, strict=True):
        if not name or name in lines:
            fault = f"is already used on line {lines[name]}" if name else "is empty"
            raise InputError(f"the ID {name!r} {fault}", table.path, line)
        lines[name] = line
    return ids


def _places(kind: str, table: InputTable, column: Sequence[str], ids: list[str]) -> list[int]:
    places = {name: at for at, name in enumerate(ids) if name}
    try:
        return list(map(places.__getitem__, column))
    except KeyError as error:
        name = error.args[0]
        cause = f"the {kind} {name!r} is not in the {kind} table" if name else f"no {kind} is named"
        raise InputError(cause, table.path, table.lines[column.index(name)]) from None


def _languages(
    table: InputTable | None, values: InputTable, options: SourceOptions
) -> tuple[dict[str, Language], int]:
    """The languages by ID, and how many rows are groups, as later WALS releases list them."""
    given = [(role, heading) for role, heading in options.columns if role != "feature"]
    if table is None:
        if given:
            raise UsageError("--column names a column of the language table, and there is none.")
        return {code: Language(code) for code in dict.fromkeys(values["code"])}, 0
    ids = _ids(table, "languages")
    roles = {**table.roles, **{role: column_of(table, heading) for role, heading in given}}
    columns = [[x.replace(LIST_SEPARATOR, " ") for x in column] for column in table.columns]
    described = languages_in(replace(table, roles=roles, columns=columns))
    groups = set(table.headed("parentid")).intersection(ids)
    for code, level in zip(ids, table.headed("level"), strict=True):
        if code.startswith(("genus-", "subfamily-", "family-")) or level == "family":
            groups.add(code)
    groups.difference_update(values["code"])
    pairs = zip(ids, described, strict=True)
    return {x: replace(language, code=x) for x, language in pairs if x not in groups}, len(groups)


def _features(table: InputTable | None, values: InputTable) -> dict[str, Feature]:
    if table is None:
        return {name: Feature(name, {}, id=name) for name in dict.fromkeys(values["feature"])}
    rows = zip(_ids(table, "features"), table.headed("name"), table.headed("area"), strict=True)
    return {x: Feature(name or x, {}, area, x) for x, name, area in rows}


def _codes(table: InputTable | None) -> list[Code]:
    if table is None:
        return []
    return list(map(Code, _ids(table, "values"), table.headed("name"), table.headed("description")))
