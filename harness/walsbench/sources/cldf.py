"""A CLDF StructureDataset as a source."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from walsbench.errors import InputError, UsageError
from walsbench.formats.gaps import GAP
from walsbench.formats.table import Table, column_of
from walsbench.limits import refuse_above
from walsbench.sources.cldf_tables import LIST_SEPARATOR, Dataset
from walsbench.sources.guesses import guesses_note, without_guessed_rows
from walsbench.sources.long import from_rows
from walsbench.sources.options import Options
from walsbench.sources.source import Source
from walsbench.sources.values import marked
from walsbench.tasks.languages import languages_in
from walsbench.tasks.model import Feature, Language

_NOT_KNOWN = re.compile(r"\?+|unknown|not known|no (data|information)|missing", re.IGNORECASE)
_REQUIRED = {"code": "languageReference", "feature": "parameterReference"}


def read_cldf(name: str, dataset: Dataset, options: Options) -> Source:
    """Without a table of languages or of features, those are the ones that the values mention."""
    if options.layout not in (None, "long"):
        raise UsageError("A CLDF dataset has a row per value, so --layout does not apply.")
    tables, table = dataset.tables, dataset.tables["ValueTable"]
    for role, term in _REQUIRED.items():
        if role not in table.roles or table[role] is table.headed("id"):
            raise InputError(f"no column holds the CLDF term {term}", table.path, 1)
    if "value" not in table.roles:
        header, columns = [*table.header, "Value"], [*table.columns, table["value"]]
        table = replace(table, header=header, columns=columns, roles={**table.roles, "value": -1})
    table, guessed = without_guessed_rows(_with_an_item_a_row(table), exact=True)

    languages, groups = _languages(tables.get("LanguageTable"), table, options)
    features = _features(tables.get("ParameterTable"), table)
    texts, labels, code_ids = _decoded(table, tables.get("CodeTable"), features, options)
    source, _ = from_rows(
        name,
        table.having(value=texts),
        list(languages.values()),
        _places("language", table, table["code"], list(languages)),
        list(features.values()),
        _places("feature", table, table["feature"], list(features)),
        labels,
        options,
    )
    note = f"{groups:,} rows of the language table are genera or families, and were left out."
    source = source.noting(*[note] * bool(groups), *guesses_note(len(guessed)))
    return replace(
        source,
        task=replace(source.task, title=dataset.credit.get("dc:title", "")),
        files=tuple(dataset.files),
        credit=dataset.credit,
        metadata=dataset.metadata,
        code_ids=code_ids,
    )


def _with_an_item_a_row(table: Table) -> Table:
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


def _ids(table: Table, unit: str) -> Sequence[str]:
    """The keys by which the values refer to a table's rows."""
    is_reference = "code" in table.roles and table["code"] is table.headed("languageid")
    ids, lines = table.headed("id") if is_reference else table["code"], dict[str, int]()
    refuse_above(unit, len(ids), table.path)
    for name, line in zip(ids, table.lines, strict=True):
        if not name or name in lines:
            fault = f"is already used on line {lines[name]}" if name else "is empty"
            raise InputError(f"the ID {name!r} {fault}", table.path, line)
        lines[name] = line
    return ids


def _places(kind: str, table: Table, column: Sequence[str], ids: list[str]) -> list[int]:
    places = {name: at for at, name in enumerate(ids) if name}
    try:
        return list(map(places.__getitem__, column))
    except KeyError as error:
        name = error.args[0]
        cause = f"the {kind} {name!r} is not in the {kind} table" if name else f"no {kind} is named"
        raise InputError(cause, table.path, table.lines[column.index(name)]) from None


def _languages(
    table: Table | None, values: Table, options: Options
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


def _features(table: Table | None, values: Table) -> dict[str, Feature]:
    if table is None:
        return {name: Feature(name, {}, id=name) for name in dict.fromkeys(values["feature"])}
    rows = zip(_ids(table, "features"), table["name"], table.headed("area"), strict=True)
    return {x: Feature(name or x, {}, area, x) for x, name, area in rows}


def _decoded(
    table: Table, codes: Table | None, features: dict[str, Feature], options: Options
) -> tuple[list[str], dict[str, dict[str, str]], dict[tuple[str, str], str]]:
    """Each row's spelling, each feature's labels by spelling, and the code of each spelling.

    The code defines the category. It is spelt as its commonest value, or else by its name or ID.
    """
    rows = list(zip(table["feature"], table["code_id"], table["value"], strict=True))
    counts, about = Counter(rows), dict[str, tuple[str, str]]()
    if codes is not None:
        named = zip(codes["name"], codes.headed("description"), strict=True)
        about = dict(zip(_ids(codes, "values"), named, strict=True))
    used: dict[str, dict[str, str]] = {}
    for (what, code, value), _ in counts.most_common():
        if code in about and not used.setdefault(what, {}).get(code):
            used[what][code] = "" if value == GAP else value

    order = {code: at for at, code in enumerate(about)}
    meanings, labels, code_ids = dict[tuple[str, str], str](), dict[str, dict[str, str]](), {}
    for what, values in used.items():
        ids = sorted(values, key=order.__getitem__)
        choices = ([values[x] or about[x][0] or x for x in ids], [about[x][0] for x in ids], ids)
        spellings = next(x for x in choices if len(set(x) - {""}) == len(ids))
        feature, labels[what] = features.get(what, Feature(what, {})), {}
        for code, spelling in zip(ids, spellings, strict=True):
            name, description = about[code]
            names = {code, name or spelling, spelling}
            is_gap = any(any(marked(x, feature, options.unknown, True)) for x in names)
            is_value = any(any(marked(x, feature, options.value, True)) for x in names)
            label = description if name.isdigit() and description else name
            not_known = GAP in names or (_NOT_KNOWN.fullmatch(label) and not options.literal)
            meanings[what, code] = GAP if is_gap or (not_known and not is_value) else spelling
            if meanings[what, code] != GAP:
                labels[what][spelling], code_ids[what, spelling] = label, code

    by_value = {
        (what, x): meanings[what, code]
        for what, code, x in counts
        if (what, code) in meanings and x not in ("", GAP)
    }
    by_value = {
        (what, about[code][0]): x for (what, code), x in meanings.items() if about[code][0]
    } | by_value
    spelt = {row: meanings.get(row[:2]) or by_value.get((row[0], row[2]), row[2]) for row in counts}
    return list(map(spelt.__getitem__, rows)), labels, code_ids
