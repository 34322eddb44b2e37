"""A linguist's own table: a row per language, and a column per feature."""

import logging
import sys
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from walsbench.errors import InputError, locate, some
from walsbench.errors import unknown as unknown_name
from walsbench.formats.cells import key
from walsbench.formats.delimited import Record
from walsbench.limits import refuse_above, refuse_larger_table
from walsbench.sources.doubts import is_free_text, program_marks, warn_of_values
from walsbench.sources.languages import IDENTIFIERS, field_of, language, plain
from walsbench.sources.source import Sheet, Source, Values, assemble, distinct
from walsbench.tasks.model import Feature, Language

log = logging.getLogger("walsbench")

_HEAD = 30
_REMARKS = {"note", "comment", "remark", "source", "reference", "citation", "subfamily", "coder"}


def read_table(
    name: str,
    records: Iterable[Record],
    path: object,
    ignore: Collection[str],
    unknown: Collection[str],
) -> Source:
    """Every column that is not about the language, a remark, free text or ignored is a feature."""
    header, lines, rows = _body(records, path)
    columns = [Counter(column) for column in zip(*rows, strict=True)]
    if absent := [x for x in ignore if key(x) not in map(key, header)]:
        raise unknown_name("column", absent[0], header)
    ignored = set(map(key, ignore))
    used = [at for at, title in enumerate(header) if key(title) not in ignored]
    used = [at for at in used if header[at] or any(columns[at])]
    fields = _fields(header, used, path)
    rest = [at for at in used if at not in fields.values()]
    titles = [title or f"column {at + 1}" for at, title in enumerate(header)]

    taken = [at for at in rest if header[at] and not field_of(header[at])]
    taken = [at for at in taken if plain(header[at]).removesuffix("s") not in _REMARKS]
    marks = program_marks([columns[at] for at in taken], unknown)
    gaps = {*unknown, *marks}
    values = {at: Counter({x: n for x, n in columns[at].items() if x not in gaps}) for at in taken}
    if free := [at for at in taken if is_free_text(values[at])]:
        found = some((titles[at] for at in free), 20)
        log.warning("%s", locate(f"free text or a measurement is no feature: {found}", path))
    taken = sorted(set(taken) - set(free))
    if not taken:
        raise InputError("no column holds a feature", path)
    warn_of_values({titles[at]: values[at] for at in taken}, path)

    cells = (
        Values(
            Feature(header[at] if key(header[at]) else f"column {at + 1}", {}),
            {n: (row[at],) for n, row in enumerate(rows) if row[at] not in gaps},
            {},
        )
        for at in taken
    )
    source = assemble(name, _languages(fields, lines, rows, path), len(taken), cells, path)
    notes = {
        "Languages are described by": [f"{titles[at]} ({field})" for field, at in fields.items()],
        f"Taken as features ({len(taken):,} columns)": [titles[at] for at in taken],
        "Not taken as features": [titles[at] for at in sorted(set(rest) - set(taken))],
        "Taken as unknown, since the table has no other gaps": sorted(marks),
    }
    source = replace(source, sheet=Sheet(header, rows, taken, above=[header]))
    return source.noting(*(f"{what}: {some(x, 250)}." for what, x in notes.items() if x))


def head_of(records: Iterator[Record], path: object) -> list[Record]:
    """The rows among which the header is looked for."""
    head = list(islice(records, _HEAD))
    refuse_above("features", max((len(fields) for _, fields in head), default=0), path)
    return head


def is_header(fields: list[str]) -> bool:
    return any(field_of(field) in IDENTIFIERS for field in fields)


def _body(records: Iterable[Record], path: object) -> tuple[list[str], list[int], list[list[str]]]:
    """The header, and the lines and rows below it, all equally wide. Titles are passed over."""
    records = iter(records)
    head = head_of(records, path)
    start = _header_row([fields for _, fields in head], path)
    header, lines, rows, short = head[start][1], list[int](), list[list[str]](), []
    for line, fields in chain(head[start + 1 :], records):
        if fields == header or (fields[0].startswith("#") and not any(fields[1:])):
            continue
        if any(fields[len(header) :]):
            cause = f"the header has {len(header)} columns, and this row has more"
            raise InputError(f"{cause}. Is a separator in a cell without quotes?", path, line)
        refuse_larger_table(len(rows) + 1, len(header), path)
        short += [line] * (len(fields) < len(header))
        lines.append(line)
        rows.append([*map(sys.intern, fields[: len(header)])] + [""] * (len(header) - len(fields)))
    if not rows:
        raise InputError("the table holds no languages", path)
    if short:
        cause = f"{len(short):,} row(s) end early. Their last columns were taken as unknown"
        log.warning("%s", locate(cause, path, short[0]))
    return header, lines, rows


def _header_row(head: list[list[str]], path: object) -> int:
    """The row that names a language column, unless one above has as many different headings."""
    widths = [sum(map(bool, fields)) for fields in head]
    wide = [at for at, width in enumerate(widths) if width > max(1, max(widths) / 2)]
    if not wide:
        raise InputError("not a table: no row has two columns, split by tabs, ',' or ';'", path)
    named = next((at for at in wide if is_header(head[at])), wide[0])
    return next((at for at in range(named) if len(set(head[at]) - {""}) >= widths[named]), named)


def _fields(header: Sequence[str], used: list[int], path: object) -> dict[str, int]:
    """The column of each field of a language. If none says which it is, the first column does."""
    fields = {field: at for at in reversed(used) if (field := field_of(header[at]))}
    if not fields.keys() & set(IDENTIFIERS):
        if not used or used[0] in fields.values():
            raise InputError("no column names the languages: head one 'Language' or 'ID'", path)
        if plain(header[used[0]]).startswith(("feature", "parameter")):
            raise InputError("the rows seem to be features: transpose the table", path)
        fields["name"] = used[0]
    return dict(sorted(fields.items(), key=lambda item: item[1]))


def _languages(
    fields: dict[str, int], lines: list[int], rows: list[list[str]], path: object
) -> list[Language]:
    """A code must be distinct. A language without one is called by its name, which may repeat."""
    languages, first = [], dict[str, int]()
    for line, row in zip(lines, rows, strict=True):
        read = language({field: row[at] for field, at in fields.items()}, path, line)
        if read.code and first.setdefault(read.code, line) != line:
            cause = f"the code {read.code!r} is already used on line {first[read.code]}"
            raise InputError(f"{cause}. Correct it, or --ignore that column", path, line)
        if not any(getattr(read, field) for field in IDENTIFIERS):
            raise InputError("the row has no language name or code", path, line)
        languages.append(read)
    order = sorted(range(len(rows)), key=lambda at: not languages[at].code)  # codes never change
    names = [next(filter(None, (getattr(languages[at], x) for x in IDENTIFIERS))) for at in order]
    codes = dict(zip(order, distinct(names), strict=True))
    return [replace(x, code=codes[at]) for at, x in enumerate(languages)]
