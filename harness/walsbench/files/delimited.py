"""Rows of tab-, comma- or semicolon-separated text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from walsbench.core.errors import InputError
from walsbench.core.limits import LIMITS, refuse_above

NumberedRow = tuple[int, list[str]]
"""A row's line number and its fields."""

_QUOTED_FIELD = re.compile(r'"(?<![^\t\r\n]")')  # the quote comes first, for a fast search


@dataclass(frozen=True)
class Origin:
    """The kind of file that rows came from."""

    delimiter: str = ","
    workbook: bytes = field(default=b"", repr=False)
    """The whole file, if it is one."""
    sheet: str = ""
    sheets: Sequence[str] = ()


@dataclass(frozen=True)
class Rows:
    """A file's rows that hold anything."""

    records: Iterator[NumberedRow]
    origin: Origin = Origin()
    notes: Sequence[str] = ()


def delimiter_of(text: str) -> str:
    """Of the separators that most of the first lines have, the one that splits them most evenly.

    Tabs win ties, since prose has none.
    """
    unquoted = re.sub(r'"(?<![^\t;,\r\n]")(?:[^"]|"")*+"?', "", text[: 2**16])
    lines = list(filter(None, unquoted.splitlines()))[:20]

    def fit(mark: str) -> tuple[int, bool, int, int]:
        counts = Counter(line.count(mark) for line in lines if mark in line)
        usual, alike = max(counts.most_common(1), default=(0, 0))
        return counts.total(), mark == "\t", alike, usual

    return max("\t;,", key=fit)


def records(text: str, path: object) -> Iterator[NumberedRow]:
    """The rows that hold anything, with their fields stripped."""
    delimiter, lines, start = delimiter_of(text), lines_of(text, path), 1
    if delimiter == "\t" and not _QUOTED_FIELD.search(text):  # several times faster than `csv`
        for number, line in enumerate(lines, 1):
            if any(fields := list(map(str.strip, line.split("\t")))):
                yield number, fields
        return
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            if any(fields := list(map(str.strip, row))):
                yield start, fields
            start = reader.line_num + 1
    except csv.Error as error:
        cause = f"a quotation mark is out of place ({error})"
        if "field limit" in str(error):
            cause = f"a quotation mark is not closed, or a cell is too long ({error})"
        raise InputError(cause, path, start) from None


def lines_of(text: str, path: object) -> Iterator[str]:
    if len(text) > LIMITS["lines"]:
        refuse_above("lines", max(text.count("\n"), text.count("\r")), path)
    lines = io.StringIO(text, newline=None)
    if len(text) > LIMITS["characters in a line"]:
        sizes = list(map(len, lines))
        refuse_above("characters in a line", max(sizes), path, sizes.index(max(sizes)) + 1)
        lines.seek(0)
    return lines
