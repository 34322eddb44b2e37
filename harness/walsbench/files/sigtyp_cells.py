"""The spelling of cells in the shared task's format: `Name=3 Label|Name=?`.

The format has no escapes of its own. We write the few characters that would break it as `%7C` and
the like, so that a participant's plain `split("|")` still works.
"""

import re
from collections.abc import Collection
from itertools import islice
from typing import NamedTuple

from walsbench.core.spelling import key

_CODE = "(?:09|0A|0D|22|25|3D|7C)"
_ALWAYS = rf'[\t\n\r]|^"|%(?={_CODE})'
_IN_COLUMN = re.compile(rf"{_ALWAYS}|(?<!^)=")
_IN_NAME = re.compile(rf"{_ALWAYS}|[|=]")
_IN_LABEL = re.compile(rf"{_ALWAYS}|\||=(?=\s*[\d?])")
_ESCAPED = re.compile(f"%{_CODE}")
_NUMBERED = re.compile(r"([0-9]{1,9})(?:\.0+(?:[eE]\+0+)?)?(?:(?:\s+|_)(.*))?", re.DOTALL)
_CELL_AFTER_TAB = re.compile(r"\t(?=[^\t=]+=\s*[\d?])")
_SIGN_BEFORE_VALUE = re.compile(r"=(?=\s*[\d?])")


class Cell(NamedTuple):
    """A cell as written. With neither a number nor a label, it is a `?`."""

    feature: str
    number: int | None
    label: str


def escape(text: str, pattern: re.Pattern[str] = _IN_COLUMN) -> str:
    return pattern.sub(lambda match: f"%{ord(match[0]):02X}", text)


def unescape(text: str) -> str:
    return _ESCAPED.sub(lambda match: chr(int(match[0][1:], 16)), text) if "%" in text else text


def spell(cell: Cell) -> str:
    value = "?" if cell.number is None else f"{cell.number} {escape(cell.label, _IN_LABEL)}"
    return f"{escape(cell.feature, _IN_NAME)}={value.rstrip(' ')}"


def parse_value(feature: str, text: str) -> Cell:
    """`3 Label`, `3`, `Label` or `?`. A leading whole number is always the value's number."""
    text = text.strip()
    if match := _NUMBERED.fullmatch(text):
        return Cell(feature, int(match[1]), unescape(match[2] or ""))
    return Cell(feature, None, "" if text.partition(" ")[0] == "?" else unescape(text))


def parse(item: str, features: Collection[str] = ()) -> list[Cell]:
    """The cells in the text between two bars: usually one. Raises `ValueError` if it is no cell.

    Two WALS labels hold a tab. The official test file has that tab in place of the next bar, and
    participants glued the next cell onto the label, which the keys in `features` serve to undo.
    """
    cells = []
    for piece in filter(None, _CELL_AFTER_TAB.split(item.strip())):
        name, sign, rest = piece.replace("\t", " ").partition("=")
        if not sign or not name.strip():
            raise ValueError(f"{piece[:60]!r} is not a cell such as 'Name=3 Label'")
        start = 0
        for match in islice(_SIGN_BEFORE_VALUE.finditer(rest), len(features)):
            starts = range(max(start, match.start() - 300), match.start())
            if not key(rest[starts.start : starts.stop]).endswith(tuple(features)):
                continue
            glued = next((at for at in starts if key(rest[at : starts.stop]) in features), None)
            if glued is not None:
                cells.append(parse_value(unescape(name.strip()), rest[start:glued]))
                name, start = rest[glued : match.start()], match.end()
        cells.append(parse_value(unescape(name.strip()), rest[start:]))
    return cells
