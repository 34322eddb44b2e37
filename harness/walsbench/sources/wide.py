"""A linguist's own table: a row per language, and a column per feature."""

import logging
import re
from dataclasses import replace

from walsbench.errors import InputError, locate
from walsbench.formats.cells import key
from walsbench.formats.delimited import Rows
from walsbench.formats.gaps import GAP
from walsbench.formats.headings import IDENTIFIERS, LANGUAGE_ROLES, is_remark, plain, role_of
from walsbench.formats.output_status import STATUS_CORNER, guess_in
from walsbench.formats.table import Table, column_of, laid_out, no_language_column
from walsbench.limits import refuse_larger_table
from walsbench.sources import shape
from walsbench.sources.guesses import guessed_cells, guesses_note
from walsbench.sources.options import Options
from walsbench.sources.source import Cells, Source, distinct, listings, sheet_of
from walsbench.sources.values import database
from walsbench.tasks.languages import languages_in
from walsbench.tasks.model import Feature, Language

log = logging.getLogger("walsbench")

_DRAW = ".imp"
"""Numbers the draws of a multiple imputation, as mice does. Draw 0 has the observations."""
_LITERAL_REMARK = re.compile("(note|comment|remark|source|reference|citation|subfamily|coder)s?")
"""The recipes of format 1 took every other remark for a feature, and `Continent` too."""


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
        "Languages are described by": table.described,
        f"Taken as features ({len(features):,} columns)": [titles[at] for at in features],
        "Not taken as features": [titles[at] for at in sorted(others) if any(table.columns[at])],
    }
    notes = [*listings(columns), *notes, *guesses_note(len(guessed)), *source.notes]
    sheet = sheet_of(replace(table, columns=shown), rows.delimiter, features)
    return replace(source, sheet=sheet, notes=tuple(notes))


def _languages_only(table: Table, options: Options) -> tuple[Table, list[int], list[str]]:
    """The table with nothing but languages as rows, the columns that may be features, and notes."""
    if table.header[0] == STATUS_CORNER and any(guess_in(x) for c in table.columns for x in c[:9]):
        raise InputError("this is a status table. Name the table that it belongs to", table.path)
    if _DRAW in table.header:
        draws = table.columns[table.header.index(_DRAW)]
        table = table.take([at for at, draw in enumerate(draws) if draw == "0"])
    notes = ["The table has a row per feature."] if table.layout == "transposed" else []
    aside: list[str] = []
    if not options.literal and (merged := shape.under_two_headers(table)) is not table:
        table, notes = merged, [*notes, "The header has two rows."]
    table, taken = _with_roles(table, options)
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
    return table, taken, notes + listings({"Rows that are no languages": aside})


def _with_roles(table: Table, options: Options) -> tuple[Table, list[int]]:
    """The table with the columns that describe its languages, and those that may be features."""
    given = list(options.columns)
    if options.literal:
        remarks = (x for x in table.header if is_remark(x) or plain(x) == "continent")
        remarks = (x for x in remarks if key(x) not in options.ignored)
        given += [("feature", x) for x in remarks if not _LITERAL_REMARK.fullmatch(plain(x))]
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
    free = {at: table.header[at] for at in usable if table.header[at] and at not in roles.values()}
    kept |= {at for at, x in free.items() if role_of(x) not in LANGUAGE_ROLES and not is_remark(x)}
    return replace(table, roles=roles), sorted(kept)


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
