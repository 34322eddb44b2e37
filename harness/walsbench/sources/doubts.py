"""What in a column may not be meant as a value, and which columns hold no categories."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache

from walsbench.formats.cells import key
from walsbench.formats.gaps import GAP_MARK, PROGRAM_GAPS, suspicion

_OPPOSITES = {"-": "+", "–": "+", "NA": "AN", "na": "an"}  # NA is noun-adjective order there
_PRESENT = {"1", "+", "x", "y", "yes", "present", "✓", "✔"}
_NUMBER = re.compile(r"([+-]?)0*(\d+)(?:\.(\d*?)0*)?")
_SEPARATOR = re.compile(r"\s*(?:[/;,|&+]|\sor\s|\sand\s)\s*")
_LARGEST_COUNT = 20
"""Whole numbers up to this one are categories, such as the number of cases."""
_FEWEST_PRESENT = 10


@lru_cache(maxsize=2**16)
def form_of(value: str) -> str:
    """What a value's spellings have in common, whatever their case, spacing or number format."""
    text = unicodedata.normalize("NFC", value).casefold().replace("\N{MINUS SIGN}", "-")
    text = re.sub(r"(?<!\d) | (?!\d)", "", " ".join(text.split()))
    if len(text) < _LARGEST_COUNT and (number := _NUMBER.fullmatch(text)):
        sign, whole, fraction = number.groups("")
        return sign.strip("+") + whole + (f".{fraction}" if fraction else "")
    return {"true": "1", "false": "0"}.get(text, text)


def is_number(value: str) -> bool:
    return bool(_NUMBER.fullmatch(value))


def has_opposite(value: str, values: Collection[str]) -> bool:
    """Whether a mark that could be a gap stands beside its opposite, as `-` beside `+`."""
    return _OPPOSITES.get(value) in values


def program_gaps(columns: Sequence[Counter[str]]) -> set[str]:
    """R and others write `NA` or the like in every gap. A table with empty cells is not theirs."""
    if any("" in column for column in columns):
        return set()
    uses = Counter(x for c in columns for x in PROGRAM_GAPS if x in c and not has_opposite(x, c))
    return {mark for mark, count in uses.items() if count > 1}


def doubt_about(value: str, values: Collection[str], signed: bool) -> str | None:
    """Why one of a feature's values may be none. `signed` says that the table uses `+` and `-`."""
    if has_opposite(value, values) or (signed and value == "-" and len(values) == 1):
        return None
    form = form_of(value)
    if not re.fullmatch(r"-1|-9+|9{2,4}", form):
        return suspicion(value)
    others = set(map(form_of, values)) - {form}
    is_scale = form == "-1" and others == {"1"}
    counts = all(x.isdecimal() and int(x) <= _LARGEST_COUNT for x in others)
    words = not any(map(is_number, others)) and form.startswith("-")
    return GAP_MARK if (counts or words) and not is_scale else None


def is_free_text(values: Counter[str], literal: bool) -> bool:
    """Whether the values hardly repeat, and are too many or too long to be categories."""
    total, once = values.total(), sum(count == 1 for count in values.values())
    if not literal:
        counts = all(x.isdecimal() and len(x) < 3 and int(x) <= _LARGEST_COUNT for x in values)
        if counts and once < total:
            return False
        if once >= 10 and once > total / 2:
            return True
    if len(values) < 0.75 * total:
        return len(values) > 200
    words = sum(len(value.split()) for value in values)
    return len(values) >= 10 or (len(values) >= 3 and words >= 4 * len(values))


def presence_only(names: Sequence[str], columns: Sequence[Counter[str]], rows: int) -> list[bool]:
    """Which features record only who has something, so that each gap would get that one value.

    Their one value is their own name, or a mark of presence that no feature contrasts with another.
    """
    contrasted = {form_of(value) for column in columns if len(column) > 1 for value in column}
    found = [
        len(column) == 1
        and column.total() < rows
        and (
            not contrasted
            or key(min(column)) == key(name)
            or form_of(min(column)) in _PRESENT - contrasted
        )
        for name, column in zip(names, columns, strict=True)
    ]
    cells = sum(column.total() for column, x in zip(columns, found, strict=True) if x)
    return found if cells >= _FEWEST_PRESENT else [False] * len(found)


def is_combined(value: str, values: Collection[str]) -> bool:
    """Whether a value is made of others, as `SVO/SOV` and `SOV?` are."""
    parts = _SEPARATOR.split(value.removesuffix("?"))
    return parts != [value] and all(part in values for part in parts)
