"""The rows of the shared task's format: a language's columns, and then all its cells."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from walsbench.core.errors import InputError
from walsbench.core.limits import refuse_above
from walsbench.core.spelling import key
from walsbench.files.delimited import NumberedRow
from walsbench.files.headings import is_header
from walsbench.files.sigtyp_cells import escape, unescape

COLUMNS = ("wals_code", "name", "latitude", "longitude", "genus", "family", "countrycodes")
_LAYOUTS = (COLUMNS, ("wals_code", "name", "family"), ("name", "family"), ("wals_code",))
_CELLS = re.compile(r"[^=|]+=")
_SEVERAL_CELLS = re.compile(r"\|[^|=]+=")


class Row(NamedTuple):
    line: int
    columns: dict[str, str]
    items: list[str]
    """The text between the bars, for `sigtyp_cells.parse`."""


def is_task_format(head: Sequence[NumberedRow], features: Collection[str] = ()) -> bool:
    """Not a table that merely has cells like `n=3`, or a last column such as `Other features`."""
    has_cells = [bool(_first_cell(fields)) for _, fields in head]
    for at, (_, fields) in enumerate(head):
        if _header(fields) or _SEVERAL_CELLS.search("".join(fields)):
            return any(has_cells[at + 1 :]) or at + 1 == len(head)
        if is_header((x for x in fields if "=" not in x), features):
            return False
    return 2 * sum(has_cells) >= len(head)


def read_rows(records: Iterable[NumberedRow], path: object) -> Iterator[Row]:
    """Rows in any of the layouts that the task and its teams used, with or without a header."""
    records = (r for r in records if not (r[1][0].startswith("#") and len(r[1]) == 1))
    head = list(islice(records, 20))
    at = next((at for at, (_, fields) in enumerate(head) if _header(fields)), -1)
    header = head[at][1] if at >= 0 else []
    names = _header(header) if header else ["features"]
    body = [(line, _cells_last(fields, names)) for line, fields in head[at + 1 :]]
    rest = ((line, _cells_last(fields, names)) for line, fields in records)
    layout = _layout(tuple(name for name in names if name != "features"), body, path)
    for count, (line, fields) in enumerate(chain(body, rest), 1):
        refuse_above("languages", count, path, line)
        first = _first_cell(fields)
        if not first and _header(fields):  # files were joined
            continue
        if (first != len(layout)) if first else (len(fields) < len(layout)):
            found = first or len(fields)
            cause = f"expected {len(layout)} columns before the features, found {found}"
            raise InputError(f"{cause} ({', '.join(layout)}, separated by tabs)", path, line)
        columns = dict(zip(layout, map(unescape, fields), strict=False))
        yield Row(line, columns, "\t".join(fields[len(layout) :]).split("|"))


def write_rows(rows: Iterable[tuple[Sequence[str], Iterable[str]]]) -> str:
    """A file from each language's seven columns and spelt cells."""
    lines = ["\t".join((*COLUMNS, "features"))]
    lines += ["\t".join((*map(escape, columns), "|".join(cells))) for columns, cells in rows]
    return "\n".join(lines) + "\n"


def _header(fields: list[str]) -> list[str]:
    """The columns that a row names, if it is a header. The official ones are split by spaces."""
    if not any(field[-8:].lower() == "features" for field in fields):
        return []
    filled = [at for at, field in enumerate(fields) if field]
    names = fields[filled[0]].split() if len(filled) == 1 else fields[: filled[-1] + 1]
    names = [key(name).replace(" ", "_") for name in names]
    return names if "features" in names and {"wals_code", "name"} & set(names) else []


def _cells_last(fields: list[str], names: list[str]) -> list[str]:
    """A row with its cells moved to the end, if the header puts other columns after them."""
    at = names.index("features")
    if not (after := len(names) - at - 1):
        return fields
    fields = fields + [""] * (len(names) - len(fields))
    end = max(len(names), *(n + 1 for n, field in enumerate(fields) if field))
    return fields[:at] + fields[end - after : end] + fields[at : end - after]


def _first_cell(fields: list[str]) -> int:
    """The column where the cells start, or 0 if there are none."""
    return next((at for at in range(1, len(fields)) if _CELLS.match(fields[at])), 0)


def _layout(named: tuple[str, ...], head: list[NumberedRow], path: object) -> tuple[str, ...]:
    widths = [width for _, fields in head if (width := _first_cell(fields))]
    if head and not widths and not named:
        cause = "no row has tab-separated columns and then cells such as 'Name=3 Label'"
        raise InputError(cause, path, head[0][0])
    width = max(widths, key=widths.count, default=len(named))
    layouts = (named, *_LAYOUTS)
    return next((layout for layout in layouts if len(layout) == width), named or COLUMNS)
