"""What in a table's column may not be meant as a value."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from walsbench.errors import locate, some

log = logging.getLogger("walsbench")

_WRITTEN_BY_PROGRAMS = {"NA", "NaN", "nan", "<NA>", "#N/A", "NULL", "null"}
_LIKE_A_GAP = re.compile(r"#?n/?a|<na>|nan|null|unknown|unclear|nodata|missing|\?+|-{2,}|[.–—]")
_SEPARATOR = re.compile(r"\s*(?:[/;,|&+]|\sor\s|\sand\s)\s*")


def is_free_text(values: Counter[str]) -> bool:
    """Whether the values hardly repeat, and are too many or too long to be categories."""
    if len(values) < 0.75 * values.total():
        return len(values) > 200
    words = sum(len(value.split()) for value in values)
    return len(values) >= 10 or (len(values) >= 3 and words >= 4 * len(values))


def program_marks(columns: Sequence[Counter[str]], unknown: Collection[str]) -> set[str]:
    """R and others write `NA` or the like in every gap. A table with other gaps is not theirs."""
    if any(mark in column for column in columns for mark in unknown):
        return set()
    columns = [column for column in columns if "AN" not in column]  # there, NA is noun-adjective
    return {mark for mark in _WRITTEN_BY_PROGRAMS if sum(mark in x for x in columns) > 1}


def warn_of_values(columns: Mapping[str, Counter[str]], path: object) -> None:
    """Values are taken as they are spelt. Say where that may be a mistake."""
    alike, gaps, several = [], set[str](), []
    for title, values in columns.items():
        forms: dict[str, list[str]] = {}
        for value in values:
            forms.setdefault(_form(value), []).append(value)
            parts = _SEPARATOR.split(value)
            if len(parts) > 1 and all(part in values for part in parts):
                several.append(f"{value!r} in {title}")
        alike += [f"{' and '.join(map(repr, x))} in {title}" for x in forms.values() if len(x) > 1]
        gaps.update(x for form in forms if _LIKE_A_GAP.fullmatch(form) for x in forms[form])
    doubts = {
        "values that differ only in case or spacing count as different values": alike,
        "these count as values, unless --unknown names them": list(map(repr, sorted(gaps))),
        "several values in a cell count as a value of their own": several,
    }
    for doubt, cases in doubts.items():
        if cases:
            log.warning("%s", locate(f"{doubt}: {some(cases, 10)}", path))


def _form(value: str) -> str:
    """Without case, spacing, or a last `.` or `.0`."""
    return re.sub(r"\s|(?<=\w)\.0*$", "", unicodedata.normalize("NFKC", value).casefold())
