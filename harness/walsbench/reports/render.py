"""Tables as text, in each format."""

import json
import re
from collections.abc import Callable, Sequence

from walsbench.core.errors import printable, unknown
from walsbench.files.spreadsheet import csv_text
from walsbench.reports.latex import latex
from walsbench.reports.table import Figure, Table
from walsbench.reports.terminal import terminal


def render(tables: Table | Sequence[Table], format: str = "table") -> str:
    """CSV and JSON hold the rows of all the tables, one after another, with the union of keys."""
    if format not in RENDERERS:
        raise unknown("format", format, RENDERERS)
    return RENDERERS[format]([tables] if isinstance(tables, Table) else tables)


def markdown_text(text: str) -> str:
    """Text on one line, of which Markdown takes nothing for markup."""
    return re.sub(r"([\\`*_\[\]<>|&~$#])", r"\\\1", " ".join(printable(text).split()))


def _markdown(tables: Sequence[Table]) -> str:
    def spelt(cell: Figure) -> str:
        return (
            f"**{markdown_text(cell.text)}**" if cell.bold else markdown_text(cell.text)
        ) + markdown_text(cell.mark)

    blocks = []
    for table in tables:
        rule = ["---:" if table.is_numeric(column) else "---" for column in table.columns]
        rows = [
            map(markdown_text, table.headings()),
            rule,
            *(map(spelt, x) for x in table.figures()),
        ]
        grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        blocks += [f"### {markdown_text(table.title)}", grid, *map(markdown_text, table.notes)]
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
