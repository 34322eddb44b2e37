"""CSV that a spreadsheet opens without running any of it."""

import csv
import io
import re
from collections.abc import Iterable

BYTE_ORDER_MARK = "\ufeff"
"""What tells Excel that a CSV file is UTF-8."""

_NUMBER_OR_ANGLE = r"[+-](?:|[\d.][\d.,°º'\"′″ ]*[NSEW]?|[\d.,]+[eE][+-]?\d+)"
_FORMULA = re.compile(rf"(?!{_NUMBER_OR_ANGLE}\Z)\s*[=+\-@]|[\t\r]")


def as_text(value: object) -> object:
    """Text that would be taken for a formula gets a leading apostrophe. `-1,5` or `+` is none."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Rows as CSV, with `None` as an empty field. Save it as `utf-8-sig` for Excel."""
    out = io.StringIO()
    csv.writer(out).writerows(map(as_text, row) for row in rows)
    return out.getvalue()
