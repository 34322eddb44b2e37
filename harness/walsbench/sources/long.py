"""A table with a row per value, by itself or as the heart of a CLDF dataset."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from walsbench.core import errors
from walsbench.core.errors import InputError
from walsbench.core.limits import refuse_above
from walsbench.core.spelling import key, untyped, usual_spellings
from walsbench.core.task import Feature, Language
from walsbench.files.delimited import Origin
from walsbench.files.gaps import GAP
from walsbench.files.headings import IDENTIFIERS
from walsbench.files.language_columns import languages_in
from walsbench.files.table import InputTable, no_language_column
from walsbench.sources.guesses import guesses_note, without_guessed_rows
from walsbench.sources.options import SourceOptions, names_of
from walsbench.sources.sheet import Sheet
from walsbench.sources.source import FeatureCells, Source, listings
from walsbench.sources.values import database

_GLOTTOCODE = re.compile(r"(?<![a-z0-9])[a-z]{4}[1-9][0-9]{3}(?![0-9])")


def read_long(
    name: str, table: InputTable, whole: InputTable, origin: Origin, options: SourceOptions
) -> Source:
    """Its languages and features are those that it mentions, in any case or spacing."""
    if "value" not in table.roles:
        cause = "it has predictions, and no column of observed values"
        raise InputError(f"{cause}. Name one with --column value=HEADING", table.path)
    table, guessed = without_guessed_rows(table, options.exact)
    exact = options.exact or {"status", "value_name"} <= table.roles.keys()  # as our own IDs are
    what, rows = _mentioned(table, "feature", exact)
    titles = table["feature_name"]
    features = [Feature(titles[at] or x, {}, id=x) for x, at in rows.items()]
    if role := next((x for x in IDENTIFIERS if x in table.roles), None):
        who, rows = _mentioned(table, role, exact)
        described = languages_in(table, list(rows.values()))
        languages = [replace(x, code=code) for x, code in zip(described, rows, strict=True)]
    elif len(features) == len(table.lines):  # one language's sheet, which its file is named after
        who = [0] * len(table.lines)
        languages = [Language(name, name, glottocode="".join(_GLOTTOCODE.findall(name)[:1]))]
    elif len(features) > len(table.lines) / 2:
        at = next(at for at, feature in enumerate(what) if at != feature)
        cause = f"the feature {features[what[at]].id!r} is already on line {table.lines[what[at]]}"
        advice = "Keep one row. If there are several languages, give --column language=HEADING"
        raise InputError(f"{cause}. {advice}", table.path, table.lines[at])
    else:
        raise no_language_column(table)

    source, kept = from_rows(name, table, languages, who, features, what, {}, options)
    notes = listings({"The table has a row per value, with the columns": table.described})
    notes += [f"It describes one language, called {name!r}."] * (role is None)
    places = {old: new for new, old in enumerate(kept)}
    cells = [
        (language, places.get(feature, -1)) for language, feature in zip(who, what, strict=True)
    ]
    table = table.having(value=[text.replace(GAP, "") for text in table["value"]])
    sheet = Sheet.of(table, whole=whole, origin=origin, cells=cells)
    return replace(source, sheet=sheet, notes=(*notes, *guesses_note(guessed), *source.notes))


def from_rows(
    name: str,
    table: InputTable,
    languages: Sequence[Language],
    who: Sequence[int],
    features: Sequence[Feature],
    what: Sequence[int],
    labels: Mapping[str, Mapping[str, str]],
    options: SourceOptions,
) -> tuple[Source, list[int]]:
    """The source, and which features it has. `who` and `what` place each row of the table."""
    choices = [name for feature in features for name in (feature.id, feature.name)]
    names = {*map(key, table.header)}.union(*map(names_of, features))
    for wanted in (*options.ignore, *(x for role, x in options.columns if role == "feature")):
        if key(wanted) not in names:
            raise errors.unknown("feature", wanted, choices)
    rows: list[list[int]] = [[] for _ in features]
    for at, feature in enumerate(what):
        rows[feature].append(at)
    values, frequencies = table["value"], table["frequency"]
    taken = [at for at, feature in enumerate(features) if not options.ignores(feature)]
    columns = [
        FeatureCells(
            features[at],
            [who[row] for row in rows[at]],
            [values[row] for row in rows[at]],
            [table.lines[row] for row in rows[at]],
            [frequencies[row] for row in rows[at]] if "frequency" in table.roles else (),
            labels.get(features[at].id, {}),
        )
        for at in taken
    ]
    source, kept = database(name, languages, columns, options, table.path)
    return source, [taken[at] for at in kept]


def _mentioned(table: InputTable, role: str, exact: bool) -> tuple[list[int], dict[str, int]]:
    """Each row's index among the names in a column, and each name's first row."""
    column, kind = table[role], "feature" if role == "feature" else "language"
    counts = Counter(column)
    if "" in counts:
        raise InputError(f"the row names no {kind}", table.path, table.lines[column.index("")])
    usual = usual_spellings(counts, str if exact else untyped)
    names = list(map(usual.__getitem__, column))
    order = {name: at for at, name in enumerate(dict.fromkeys(names))}
    refuse_above(f"{kind}s", len(order), table.path)
    first = dict(zip(reversed(names), reversed(range(len(names))), strict=True))
    return list(map(order.__getitem__, names)), {name: first[name] for name in order}
