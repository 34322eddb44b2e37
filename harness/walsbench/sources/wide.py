"""A linguist's own table: a row per language, and a column per feature."""

import logging
from dataclasses import replace

from walsbench.core.errors import InputError, locate, some
from walsbench.core.limits import refuse_larger_table
from walsbench.core.spelling import distinct, key
from walsbench.core.task import Feature
from walsbench.files.delimited import Origin
from walsbench.files.headings import (
    IDENTIFIERS,
    LANGUAGE_ROLES,
    is_remark,
    plain,
    remarks_on,
    role_of,
)
from walsbench.files.language_columns import languages_in
from walsbench.files.table import InputTable, column_of, laid_out, no_language_column
from walsbench.sources import blocks, layouts
from walsbench.sources.options import SourceOptions
from walsbench.sources.sheet import Sheet
from walsbench.sources.source import FeatureCells, Source, listings
from walsbench.sources.values import database

log = logging.getLogger("walsbench")

_DRAW = ".imp"
"""Numbers the draws of a multiple imputation, as mice does. Draw 0 has the observations."""


def read_wide(
    name: str, table: InputTable, whole: InputTable, origin: Origin, options: SourceOptions
) -> Source:
    """Every column that is not about the language, a remark, free text or ignored is a feature."""
    table, taken, notes = _languages_only(table, whole.blank_lines(origin), options)
    refuse_larger_table(len(table.lines), len(taken), table.path)
    if table.short:
        cause = f"{len(table.short):,} row(s) end early. Their last columns were taken as unknown"
        log.warning("%s", locate(cause, table.path, table.short[0]))
    titles, every = _titles(table), range(len(table.lines))
    pairs = zip(languages_in(table), _codes(table), strict=True)
    languages = [replace(language, code=code) for language, code in pairs]
    cells = [
        FeatureCells(Feature(titles[x], {}), every, table.columns[x], table.lines) for x in taken
    ]
    source, kept = database(name, languages, cells, options, table.path)

    features = [taken[at] for at in kept]
    others = set(range(len(titles))).difference(taken, table.roles.values())
    columns = {
        "Languages are described by": table.described,
        f"Taken as features ({len(features):,} columns)": [titles[at] for at in features],
        "Not taken as features": [titles[at] for at in sorted(others) if any(table.columns[at])],
    }
    notes = [*listings(columns), *notes, *source.notes]
    sheet = Sheet.of(table, whole=whole, origin=origin, features=features)
    return replace(source, sheet=sheet, notes=tuple(notes))


def _languages_only(
    table: InputTable, blank_lines: set[int], options: SourceOptions
) -> tuple[InputTable, list[int], list[str]]:
    """The table of only languages and observations, its possible features, and notes."""
    if _DRAW in table.header:
        draws = table.columns[table.header.index(_DRAW)]
        table = table.take([at for at, draw in enumerate(draws) if draw == "0"])
    notes = ["The table has a row per feature."] if table.layout == "transposed" else []
    if (merged := blocks.under_two_headers(table)) is not table:
        table, notes = merged, [*notes, "The header has two rows."]
    table, taken = _with_roles(table, options)
    table, aside = blocks.languages_only(table, taken, blank_lines, options.ignored)
    for name in options.ignore:
        if key(name) not in map(key, aside):
            column_of(table, name)
    if not table.lines:
        raise InputError("the table holds no languages", table.path)
    if not options.layout:
        count, table = len(table.lines), blocks.with_a_row_per_language(table, taken)
        joined = f"{count - len(table.lines):,} row(s) were joined to another of the same language."
        notes += [joined] * (len(table.lines) < count)
        layouts.refuse_other_layouts(table, taken)
        blocks.refuse_unusual_rows(table, taken)
    if not taken:
        raise InputError("no column holds a feature", table.path)
    _refuse_unnamed_rows(table)
    return table, taken, notes + listings({"Rows that are no languages": aside})


def _with_roles(table: InputTable, options: SourceOptions) -> tuple[InputTable, list[int]]:
    """The table with the columns that describe its languages, and those that may be features."""
    given = list(options.columns)
    roles = dict(laid_out(table, "wide", given, options.ignored).roles)
    if names := [roles.pop(role) for role in ("language", "name") if role in roles]:
        named = [column_of(table, x) for role, x in given if role in ("language", "name")]
        roles["name"] = min(named or names)
    usable = [
        at for at, x in enumerate(table.header) if key(x) not in options.ignored and x != _DRAW
    ]
    usable = [at for at in usable if table.header[at] or any(table.columns[at])]
    if not roles.keys() & set(IDENTIFIERS):
        if not usable or usable[0] in roles.values():
            raise no_language_column(table)
        roles["name"] = usable[0]
    kept = {column_of(table, heading) for role, heading in given if role == "feature"}
    for at in (x for x in usable[:3] if x not in {*roles.values(), *kept}):
        texts = list(filter(None, table.columns[at]))
        is_distinct = len(set(texts)) > max(6, 0.9 * len(texts))
        if "name" not in roles and is_distinct and layouts.names_languages(texts):
            roles["name"] = at
    free = {at: table.header[at] for at in usable if table.header[at] and at not in roles.values()}
    headings = set(map(plain, table.header))
    kept |= {
        at
        for at, x in free.items()
        if role_of(x) not in LANGUAGE_ROLES and not is_remark(x) and not remarks_on(x) & headings
    }
    return replace(table, roles=roles), sorted(kept)


def _titles(table: InputTable) -> list[str]:
    return [x if key(x) else f"column {at + 1}" for at, x in enumerate(table.header)]


def _codes(table: InputTable) -> list[str]:
    """A language without a code is called by its name, with a count if that repeats."""
    codes = table["code"]
    names = [code or label for code, label in zip(codes, table.labels, strict=True)]
    order = sorted(range(len(names)), key=lambda at: not codes[at])  # codes never change
    found = dict(zip(order, distinct([names[at] for at in order]), strict=True))
    return [found[at] for at in range(len(names))]


def _refuse_unnamed_rows(table: InputTable) -> None:
    """Each row needs a name, or a code of its own."""
    lines = dict[str, int]()
    for code, label, line in zip(table["code"], table.labels, table.lines, strict=True):
        if code in lines:
            heading = table.header[table.roles["code"]]
            cause = f"the code {code!r} is already used on line {lines[code]}"
            raise InputError(f"{cause}. Correct it, or give --ignore {heading!r}", table.path, line)
        if not label:
            cause = f"the row has no language name or code in {some(table.described)}"
            raise InputError(f"{cause}. Name the language, or delete the row", table.path, line)
        if code:
            lines[code] = line
