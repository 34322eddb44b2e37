"""The one reader of tables: where the header is, what each column holds, and the layout."""

import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice, pairwise
from operator import itemgetter
from pathlib import Path

from walsbench.core.errors import InputError, UsageError, unknown
from walsbench.core.limits import refuse_above
from walsbench.core.spelling import key
from walsbench.files import delimited
from walsbench.files.delimited import NumberedRow, Origin
from walsbench.files.disk import read_text
from walsbench.files.headings import (
    HEADINGS,
    IDENTIFIERS,
    LANGUAGE_ROLES,
    is_header,
    plain,
    role_of,
)

LAYOUTS = ("wide", "long", "transposed")
_HEAD = 30
_CELLS_AT_ONCE = 2**11
_VALUE_ROLES = {"value", "prediction", "guess"}


@dataclass(frozen=True)
class InputTable:
    """Columns of text. A transposed table has been turned, so that it has a row per language."""

    path: object
    header: Sequence[str]
    lines: Sequence[int]
    columns: Sequence[Sequence[str]]
    roles: Mapping[str, int] = field(default_factory=dict)
    """The column of each role in `headings.ROLES`."""
    layout: str = "wide"
    others: Sequence[NumberedRow] = ()
    """The rows that are not in the columns, as they were typed: titles, headers and comments."""
    header_line: int = 1
    short: Sequence[int] = ()
    """The lines that end before the header does."""
    old_columns: Sequence[int] = ()
    old_lines: Sequence[int] = ()
    """In a turned table, the column that each row was, and the line that each column was."""
    old_header: int = 0
    """The column that its header was."""

    def __getitem__(self, role: str) -> Sequence[str]:
        """The column with this role, or else an empty one."""
        return self.columns[self.roles[role]] if role in self.roles else [""] * len(self.lines)

    @property
    def described(self) -> list[str]:
        """Each column that has a role, as `HEADING (ROLE)`."""
        pairs = sorted((at, role) for role, at in self.roles.items())
        return [f"{self.header[at] or f'column {at + 1}'} ({role})" for at, role in pairs]

    @cached_property
    def labels(self) -> list[str]:
        """What each row calls its language."""
        columns = [self[role] for role in ("name", "code", "glottocode", "iso")]
        return [next(filter(None, row), "") for row in zip(*columns, strict=True)]

    def headed(self, word: str) -> Sequence[str]:
        """The column whose heading has this plain form, or else an empty one."""
        pairs = zip(self.header, self.columns, strict=True)
        return next((x for heading, x in pairs if plain(heading) == word), self[""])

    def is_bare(self, role: str) -> bool:
        """Whether the role's heading does not say whose ID or name the column holds."""
        return plain(self.header[self.roles[role]]) in ("id", "name")

    def row(self, at: int) -> list[str]:
        return [column[at] for column in self.columns]

    def take(self, rows: Sequence[int]) -> "InputTable":
        columns = [[column[at] for at in rows] for column in self.columns]
        lines = [self.lines[at] for at in rows]
        old_columns = [self.old_columns[at] for at in rows] if self.old_columns else ()
        return replace(self, lines=lines, columns=columns, old_columns=old_columns)

    def records(self) -> dict[int, Sequence[str]]:
        """By line, every row that a table was read from."""
        rows = zip(self.lines, zip(*self.columns, strict=True), strict=True)
        return dict(sorted([*self.others, *rows], key=itemgetter(0)))

    def blank_lines(self, origin: Origin) -> set[int]:
        """In text, a row takes a further line for each line break in its cells."""
        rows = dict(self.others)
        places = {line: at for at, line in enumerate(self.lines)}
        blank = set[int]()
        for line, following in pairwise(sorted({0, *rows, *places})):
            if following > line + 1:
                fields = self.row(places[line]) if line in places else rows.get(line, ())
                breaks = 0 if origin.workbook else "".join(fields).count("\n")
                blank.update(range(line + breaks + 1, following))
        return blank

    def having(self, **by_role: Sequence[str]) -> "InputTable":
        """The table with other contents in those of these columns that it has."""
        new = {self.roles[role]: x for role, x in by_role.items() if role in self.roles}
        return replace(self, columns=[new.get(at, x) for at, x in enumerate(self.columns)])


def head_of(records: Iterator[NumberedRow], path: object) -> list[NumberedRow]:
    """The rows among which the header is looked for."""
    head = list(islice(records, _HEAD))
    if not head:
        raise InputError("the file is empty", path)
    refuse_above("features", max(len(fields) for _, fields in head), path)
    return head


def read_table(
    records: Iterable[NumberedRow], path: object, features: Collection[str] = ()
) -> InputTable:
    """The header and the columns below it. `features` holds the keys of headings to expect."""
    records = iter(records)
    head = head_of(records, path)
    rows = [fields for _, fields in head]
    start = _header_row(rows, features, path)
    header = rows[start]
    for upper in rows[:start][-1:]:  # `Language` may stand above, beside the features' groups
        lifted = dict(enumerate(x if role_of(x) else "" for x in upper))
        header = [heading or lifted.get(at, "") for at, heading in enumerate(header)]
    table = table_of(rows[start], chain(head[start + 1 :], records), path)
    others = [*head[: start + 1], *table.others]
    return replace(table, header=header, others=others, header_line=head[start][0])


def read_plain(path: Path) -> InputTable:
    return plain_table(delimited.records(read_text(path), path), path)


def plain_table(records: Iterable[NumberedRow], path: object) -> InputTable:
    """A program's table, whose first row is its header."""
    rows = iter(records)
    return table_of(next(rows, (1, []))[1], rows, path)


def table_of(header: list[str], records: Iterator[NumberedRow], path: object) -> InputTable:
    """The rows below a header, as columns. Comments and repeats of the header are passed over."""
    width, lines, short, others = len(header), list[int](), list[int](), list[NumberedRow]()
    columns: list[list[str]] = [[] for _ in header]
    while chunk := list(islice(records, 1 + _CELLS_AT_ONCE // max(width, 1))):
        numbers, rows = zip(*chunk, strict=True)
        starts = "".join(map(itemgetter(0), rows))
        if set(map(len, rows)) != {width} or header in rows or "#" in starts:
            others += [(line, x) for line, x in chunk if x == header or _is_comment(x)]
            chunk = [(line, x) for line, x in chunk if x != header and not _is_comment(x)]
            short += [line for line, fields in chunk if len(fields) < width]
            numbers = tuple(line for line, _ in chunk)
            rows = tuple(_fitted(fields, width, path, line) for line, fields in chunk)
        lines += numbers
        refuse_above("cells in a table", len(lines) * width, path)
        for column, part in zip(columns, zip(*rows, strict=True), strict=False):
            column += map(sys.intern, part)
    return InputTable(path, header, lines, columns, roles_in(header), others=others, short=short)


def _is_comment(fields: list[str]) -> bool:
    return fields[0].startswith("#") and not any(fields[1:])


def _fitted(fields: list[str], width: int, path: object, line: int) -> list[str]:
    if any(fields[width:]):
        cause = f"the header has {width} columns, and this row has more"
        raise InputError(f"{cause}. Is a separator in a cell without quotes?", path, line)
    return fields[:width] + [""] * (width - len(fields))


def roles_in(header: Sequence[str], ignored: Collection[str] = ()) -> dict[str, int]:
    """The column of each role, by the vocabulary alone. `ignored` holds keys of headings."""
    found = [(at, role) for at, x in enumerate(header) if (role := role_of(x))]
    found.sort(key=lambda pair: HEADINGS[pair[1]].index(plain(header[pair[0]])))
    return {role: at for at, role in reversed(found) if key(header[at]) not in ignored}


def laid_out(
    table: InputTable,
    layout: str | None = None,
    given: Sequence[tuple[str, str]] = (),
    ignored: Collection[str] = (),
) -> InputTable:
    """The table with a layout and roles: those that are given, and for the rest a proposal."""
    if layout == "transposed":
        return replace(laid_out(_turned(table), "wide", given, ignored), layout=layout)
    named = {role: column_of(table, heading) for role, heading in given}
    own = {column_of(table, heading) for role, heading in given if role != "group"}
    roles = {x: at for x, at in roles_in(table.header, ignored).items() if at not in own} | named
    if "feature_name" in roles:
        roles.setdefault("feature", roles["feature_name"])
    table = replace(table, roles=roles)
    bare = [x for x in IDENTIFIERS if x in roles.keys() - named.keys() and table.is_bare(x)]
    specific = [x for x in IDENTIFIERS if x in roles and x not in bare]

    looks_long = "value" in named or ("feature" in roles and roles.keys() & _VALUE_ROLES)
    if layout == "long" or (not layout and looks_long):
        for role in ("feature", "value"):
            if role not in roles and not (role == "value" and roles.keys() & _VALUE_ROLES):
                raise UsageError(f"Name the column of {role}s with --column {role}=HEADING.")
        of_rows = [x for x in bare if not _is_of_languages(table, x, specific)]
        return replace(table, layout="long", roles={x: roles[x] for x in roles if x not in of_rows})
    if not (layout or specific or "feature" in named) and _is_distinct(table["feature"]):
        return laid_out(table, "transposed", given, ignored)
    return replace(table, roles={x: at for x, at in roles.items() if x in LANGUAGE_ROLES})


def column_of(table: InputTable, heading: str) -> int:
    keys = list(map(key, table.header))
    if key(heading) not in keys:
        raise unknown("column", heading, filter(None, table.header))
    return table.header.index(heading) if heading in table.header else keys.index(key(heading))


def no_language_column(table: InputTable) -> InputError:
    cause = "no column names the languages. Head one 'Language', or give --column language=HEADING"
    return InputError(cause, table.path)


def _header_row(head: list[list[str]], features: Collection[str], path: object) -> int:
    """The row that names a language column, unless one above has as many different headings."""
    widths = [sum(map(bool, fields)) for fields in head]
    full = [at for at, width in enumerate(widths) if width > max(1, max(widths) / 2)]
    if not full:
        raise InputError("not a table: no row has two columns, split by tabs, ',' or ';'", path, 1)
    named = next((at for at in full if is_header(head[at], features)), full[0])
    headings = [len(set(fields[1:]) - {""}) + 1 for fields in head[:named]]  # a corner may be empty
    return next((at for at, count in enumerate(headings) if count >= widths[named]), named)


def _turned(table: InputTable) -> InputTable:
    """Its header is the first column, or the column of features if that comes after languages."""
    rest = [[x, *column] for x, column in zip(table.header, table.columns, strict=True)]
    at = table.roles.get("feature", 0)
    at = at if at > 2 else 0
    refuse_above("features", len(rest[at]), table.path)
    taken = [x for x, row in enumerate(rest) if x != at and any(row)]
    header = ["Language", *rest[at][1:]]
    return InputTable(
        table.path,
        header,
        [table.header_line] * len(taken),
        [[rest[x][column] for x in taken] for column in range(len(header))],
        old_columns=taken,
        old_lines=[table.header_line, *table.lines],
        old_header=at,
    )


def _is_distinct(column: Sequence[str]) -> bool:
    return any(column) and len(set(column)) == len(column)


def _is_of_languages(table: InputTable, role: str, others: Sequence[str]) -> bool:
    """Whether a long table's `ID` or `Name` is the language's, not the row's or the feature's."""
    if not others:  # one language's sheet has a row per feature
        return len(table.lines) < 2 or not (
            _is_distinct(table[role]) and _is_distinct(table["feature"])
        )
    if role == "code" and _is_distinct(table[role]):
        return False
    languages = table[others[0]]
    return len(set(zip(table[role], languages, strict=True))) < 2 * len(set(languages))
