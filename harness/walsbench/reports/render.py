"""Tables as text, in each format."""

import json
import re
import shutil
from collections.abc import Callable, Sequence

from walsbench.errors import unknown
from walsbench.formats.spreadsheet import csv_text
from walsbench.reports.table import Table


def render(tables: Table | Sequence[Table], format: str = "table") -> str:
    """CSV and JSON hold the rows of all the tables, one after another, with the union of keys."""
    if format not in RENDERERS:
        raise unknown("format", format, RENDERERS)
    return RENDERERS[format]([tables] if isinstance(tables, Table) else tables)


def _terminal(tables: Sequence[Table]) -> str:
    from rich import box
    from rich.console import Console
    from rich.table import Table as Grid

    width = shutil.get_terminal_size().columns
    console = Console(width=width, color_system=None, markup=False, emoji=False, highlight=False)
    with console.capture() as captured:
        for table in tables:
            grid = Grid(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=(0, 1, 0, 0))
            for column in table.columns:
                numeric = table.is_numeric(column)
                heading = column.text(column.heading or column.key)
                grid.add_column(heading, justify="right" if numeric else "left", overflow="fold")
            for row in table.texts():
                grid.add_row(*row)
            console.print(table.title, "", grid, *table.notes, "", sep="\n")
    return re.sub(r" +\n", "\n", captured.get()).rstrip() + "\n"


def _markdown(tables: Sequence[Table]) -> str:
    def escape(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&~$#])", r"\\\1", " ".join(text.split()))

    blocks = []
    for table in tables:
        head = [escape(column.heading or column.key) for column in table.columns]
        rule = ["---:" if table.is_numeric(column) else "---" for column in table.columns]
        rows = [head, rule, *([escape(text) for text in row] for row in table.texts())]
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
    "table": _terminal,
    "markdown": _markdown,
    "csv": _csv,
    "json": _json,
}
