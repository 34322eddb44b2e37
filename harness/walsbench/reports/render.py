"""Tables as text, in each format."""

import json
import re
from collections.abc import Callable, Sequence

from walsbench.errors import printable, unknown
from walsbench.formats.spreadsheet import csv_text
from walsbench.reports.latex import latex
from walsbench.reports.table import Figure, Table
from walsbench.reports.terminal import terminal


def render(tables: Table | Sequence[Table], format: str = "table") -> str:
    """CSV and JSON hold the rows of all the tables, one after another, with the union of keys."""
    if format not in RENDERERS:
        raise unknown("format", format, RENDERERS)
    return RENDERERS[format]([tables] if isinstance(tables, Table) else tables)


def _markdown(tables: Sequence[Table]) -> str:
    def escape(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&~$#])", r"\\\1", " ".join(printable(text).split()))

    def spelt(cell: Figure) -> str:
        return (f"**{escape(cell.text)}**" if cell.bold else escape(cell.text)) + escape(cell.mark)

    blocks = []
    for table in tables:
        rule = ["---:" if table.is_numeric(column) else "---" for column in table.columns]
        rows = [map(escape, table.headings()), rule, *(map(spelt, x) for x in table.figures())]
        grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        blocks += [f"### {escape(table.title)}", grid, *map(escape, table.notes)]
    return "\n\n".join(blocks) + "\n"


def _csv(tables: Sequence[Table]) -> str:
    keys = list(dict.fromkeys(column.key for table in tables for column in table.columns))
    rows = ([row.get(key) for key in keys] for table in tables for row in table.rows)
    return csv_text([keys, *rows])


def _json(tables: Sequence[Table]) -> str:
    rows = [dict(row) for table in tables for row in table.rows]
    return json.dumps(rows, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


RENDERERS: dict[str, Callable[[Sequence[Table]], str]] = {
    "table": terminal,
    "markdown": _markdown,
    "latex": latex,
    "csv": _csv,
    "json": _json,
}
