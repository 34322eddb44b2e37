"""A linguist's own table: a row per language, and a column per feature."""

import logging
from dataclasses import replace

from walsbench.errors import InputError, locate
from walsbench.formats.cells import key
from walsbench.formats.delimited import Rows
from walsbench.formats.gaps import GAP
from walsbench.formats.headings import IDENTIFIERS, LANGUAGE_ROLES, is_remark, role_of
from walsbench.formats.output_status import STATUS_CORNER, guess_in
from walsbench.formats.table import Table, column_of, laid_out
from walsbench.limits import refuse_larger_table
from walsbench.sources import shape
from walsbench.sources.guesses import guessed_cells, guesses_note
from walsbench.sources.options import Options
from walsbench.sources.source import Source, distinct, sheet_of
from walsbench.sources.values import Cells, database, listings
from walsbench.tasks.languages import languages_in
from walsbench.tasks.model import Feature, Language

log = logging.getLogger("walsbench")


def read_wide(name: str, table: Table, rows: Rows, options: Options) -> Source:
    """Every column that is not about the language, a remark, free text or ignored is a feature."""
    table, taken, notes = _languages_only(table, options)
    refuse_larger_table(len(table.lines), len(taken), table.path)
    if table.short:
        cause = f"{len(table.short):,} row(s) end early. Their last columns were taken as unknown"
        log.warning("%s", locate(cause, table.path, table.short[0]))
    titles = [x if key(x) else f"column {at + 1}" for at, x in enumerate(table.header)]
    languages = _languages(table)

    ids = dict(zip(distinct([titles[at] for at in taken], key), taken, strict=True))
    guessed = guessed_cells(table, rows, [x.code for x in languages], ids, options.exact)
    texts, shown = ([list(column) for column in table.columns] for _ in range(2))
    for row, column in guessed:
        texts[column][row], shown[column][row] = GAP, ""
    cells = [
        Cells(Feature(titles[x], {}), range(len(languages)), texts[x], table.lines) for x in taken
    ]
    source, kept = database(name, languages, cells, options, table.path)

    features = [taken[at] for at in kept]
    others = set(range(len(titles))).difference(taken, table.roles.values())
    columns = {
        "Languages are described by": [
            f"{titles[at]} ({role})" for role, at in sorted(table.roles.items(), key=lambda x: x[1])
        ],
        f"Taken as features ({len(features):,} columns)": [titles[at] for at in features],
        "Not taken as features": [titles[at] for at in sorted(others) if any(table.columns[at])],
    }
    notes = [*listings(columns), *notes, *guesses_note(len(guessed)), *source.notes]
    sheet = sheet_of(replace(table, columns=shown), rows.delimiter, features)
    return replace(source, sheet=sheet, notes=tuple(notes))


def _languages_only(table: Table, options: Options) -> tuple[Table, list[int], list[str]]:
    """The table with nothing but languages as rows, the columns that may be features, and notes."""
    if (draws := ".imp") in table.header:  # as mice numbers them, draw 0 has the observations
        column = table.columns[table.header.index(draws)]
        table = table.take([at for at, draw in enumerate(column) if draw == "0"])
        options = replace(options, ignore=[*options.ignore, draws])
    if table.header[0] == STATUS_CORNER and any(guess_in(x) for c in table.columns for x in c[:1]):
        raise InputError("this is a status table. Name the table that it belongs to", table.path)
    legend = shape.legend_columns(table)
    typed, table = table, table if options.literal else shape.under_two_headers(table)
    hidden = replace(table, header=["" if at in legend else x for at, x in enumerate(table.header)])
    roles = dict(laid_out(hidden, "wide", options.columns, options.ignored).roles)
    if (
        options.literal
        and "macroarea" in roles
        and "macro" not in key(table.header[roles["macroarea"]])
    ):
        del roles["macroarea"]
    if names := [roles.pop(role) for role in ("language", "name") if role in roles]:
        given = [column_of(table, x) for role, x in options.columns if role in ("language", "name")]
        roles["name"] = min(given or names)

    usable = [at for at, x in enumerate(table.header) if key(x) not in options.ignored]
    usable = [
        at for at in usable if at not in legend and (table.header[at] or any(table.columns[at]))
    ]
    if not roles.keys() & set(IDENTIFIERS):
        if not usable or usable[0] in roles.values():
            cause = "no column names the languages. Name one with --column language=HEADING"
            raise InputError(cause, table.path)
        roles["name"] = usable[0]
    kept = {column_of(table, heading) for role, heading in options.columns if role == "feature"}
    taken = [
        at
        for at in usable
        if at in kept or (at not in roles.values() and _may_be_feature(table.header[at], options))
    ]

    table = replace(table, roles=roles)
    aside: list[str] = []
    if not options.literal:
        table, aside = shape.without_margins(table, _labels(table), taken, options.ignored)
    for name in options.ignore:
        if key(name) not in map(key, aside):
            column_of(table, name)
    if not table.lines:
        raise InputError("the table holds no languages", table.path)
    if not (options.layout or options.literal):
        shape.refuse_other_shapes(table, _labels(table), taken)
    if not taken:
        raise InputError("no column holds a feature", table.path)
    notes = listings({"Rows that are no languages": aside})
    notes += ["The header has two rows."] * (table.header is not typed.header)
    notes += ["The table has a row per feature."] * (table.layout == "transposed")
    return table, taken, notes


def _may_be_feature(heading: str, options: Options) -> bool:
    if options.literal and key(heading) in ("continent", "description", "date"):
        return True
    return bool(heading) and role_of(heading) not in LANGUAGE_ROLES and not is_remark(heading)


def _labels(table: Table) -> list[str]:
    """What each row calls its language."""
    columns = [table[role] for role in ("name", "code", "glottocode", "iso")]
    return [next(filter(None, row), "") for row in zip(*columns, strict=True)]


def _languages(table: Table) -> list[Language]:
    """A code must be distinct. A language without one is called by its name, which may repeat."""
    languages, first = languages_in(table), dict[str, int]()
    names = [x.code or x.name or x.glottocode or x.iso for x in languages]
    for at, (language, line) in enumerate(zip(languages, table.lines, strict=True)):
        if language.code and first.setdefault(language.code, at) != at:
            cause = f"the code {language.code!r} is already used on line"
            advice = f"{table.lines[first[language.code]]}. Correct it, or --ignore that column"
            raise InputError(f"{cause} {advice}", table.path, line)
        if not names[at]:
            raise InputError("the row has no language name or code", table.path, line)
    order = sorted(range(len(names)), key=lambda at: not languages[at].code)  # codes never change
    codes = dict(zip(order, distinct([names[at] for at in order]), strict=True))
    return [replace(x, code=codes[at]) for at, x in enumerate(languages)]
