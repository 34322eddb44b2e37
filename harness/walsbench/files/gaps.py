"""The one list of marks that stand, or may stand, for a gap."""

import re
from functools import lru_cache

GAP = "\0"
"""Stands in a cell that we know to be a gap, such as a guess, whatever the user calls a value."""
GAPS = frozenset({"", "?", GAP})
"""These are gaps in every table."""
PROGRAM_GAPS = frozenset({"NA", "NaN", "nan", "<NA>", "#N/A", "NULL", "null"})
"""What R, pandas and databases write into every gap."""
PLAIN_GAP = re.compile(
    r"#?n/[adk]|unk(nown)?|unclear|not[ _](known|available)|no[ _](data|info(rmation)?)|tbd|todo",
    re.I,
)
"""What says that the value is not known, and could say nothing else."""
ABBREVIATED_GAP = re.compile(r"NA|NaN|<NA>|NULL|[nN]\. ?[adkADK]\.?")
"""What is a gap where several features have it."""
UNCALCULATED = "#FORMULA!"
"""Stands for a workbook's formula that has no stored result."""

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_KINDS = {
    "a mark for a gap": r"(?-i:NA|na|NaN|nan)|#?n[/.] ?[adk]\.?|<na>|null|tbd|todo|missing"
    r"|unk(nown)?|unclear|not[ _](known|applicable|available)|no[ _](data|info(rmation)?)"
    r"|\(?\?+\)?|[-_.–—…]+",
    "a formula that was never calculated": UNCALCULATED,
    "a spreadsheet's error": r"#[¡¿]?[\w/]{3,}[!?]|#nv|err:\d{3}",  # in any language
    "a value that a spreadsheet turned into a date": r"\d{4}-\d\d-\d\d( [\d:]{8})?|\d\d:\d\d:00"
    rf"|\d\d?[/.]\d\d?[/.](20\d|[23])\d|\d\d?(-|\. ?){_MONTH}|{_MONTH}-\d\d",
}
GAP_MARK = next(iter(_KINDS))


@lru_cache(maxsize=4096)
def suspicion(text: str) -> str | None:
    """What a cell's text looks like, if that is something other than a value."""
    return next((kind for kind, form in _KINDS.items() if re.fullmatch(form, text, re.I)), None)
