"""Tables as plain text that fits the terminal."""

import re
import shutil
from collections.abc import Sequence
from itertools import zip_longest

from walsbench.core.errors import printable
from walsbench.reports.table import Table

_NARROWEST = 8
_WORD = re.compile(r"[^ _/|-]*[ _/|-]*")  # feature names and paths have no spaces to break at


def terminal(tables: Sequence[Table]) -> str:
    width = shutil.get_terminal_size().columns
    lines: list[str] = []
    for table in tables:
        lines += [*wrap(printable(table.title), width), "", *_grid(table, width), ""]
        lines += [line for note in table.notes for line in wrap(printable(note), width)]
        lines += [""] * bool(table.notes)
    return "\n".join(line.rstrip() for line in lines).rstrip() + "\n"


def _grid(table: Table, room: int) -> list[str]:
    """Numbers are never broken. If the table is too wide, gaps narrow and then text wraps."""
    figures = table.figures()
    marks = [max(len(x.mark) for x in column) for column in zip(*figures, strict=True)]
    body = [[x.text + x.mark.ljust(n) for x, n in zip(row, marks, strict=True)] for row in figures]
    rows = [table.headings(), *body]
    numeric = [table.is_numeric(column) for column in table.columns]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    gap = "  " if sum(widths) + 2 * (len(widths) - 1) <= room else " "
    room -= len(gap) * (len(widths) - 1)
    widths = [x if fixed else min(x, room) for x, fixed in zip(widths, numeric, strict=True)]
    texts = [at for at, fixed in enumerate(numeric) if not fixed]
    while texts and sum(widths) > room:
        if widths[widest := max(texts, key=widths.__getitem__)] <= _NARROWEST:
            break
        widths[widest] -= 1

    def lines(row: list[str]) -> list[str]:
        return [
            gap.join(map(_pad, pieces, widths, numeric))
            for pieces in zip_longest(*map(wrap, row, widths), fillvalue="")
        ]

    rule = "─" * (sum(widths) + len(gap) * (len(widths) - 1))
    return [*lines(rows[0]), rule, *(line for row in body for line in lines(row))]


def _pad(text: str, width: int, right: bool) -> str:
    space = " " * (width - _width(text))
    return space + text if right else text + space


def wrap(text: str, width: int) -> list[str]:
    """Lines of at most this width, broken at spaces, and within a word only if it is too long."""
    if _width(text) <= width:
        return [text]
    lines = [""]
    for chunk in re.findall(r"[^ ]+ *", text):
        for word in [chunk] if _width(chunk.rstrip()) <= width else _WORD.findall(chunk):
            for piece in [word] if _width(word.rstrip()) <= width else word:
                if lines[-1] and _width((lines[-1] + piece).rstrip()) > width:
                    lines.append("")
                lines[-1] += piece
    return [line.rstrip() for line in lines]


def _width(text: str) -> int:
    """In a terminal, a Chinese character takes two columns and a combining accent none."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
