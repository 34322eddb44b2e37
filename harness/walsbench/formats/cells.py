"""The spelling of cells in the shared task's format: `Name=3 Label|Name=?`.

The format has no escapes of its own. We write the few characters that would break it as `%7C` and
the like, so that a participant's plain `split("|")` still works.
"""

import re
import unicodedata
from collections.abc import Callable, Collection, Mapping
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

_TYPED = str.maketrans("‘’“”–—", "''\"\"--")
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {0x2212: "-", 0x200B: ""}
_LAST_STOP = re.compile(r"(?<=\w)\.$")
_IDLE_SPACE = re.compile(r"(?<!\d) | (?!\d)")
NUMBER = re.compile(r"([+-]?)([0-9]+)(?:(?:\.|,(?!\d{3}$))([0-9]+)(?:e\+0+)?)?")
"""With a decimal point or comma. `1,000` may be a thousand."""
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


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """The form in which names are compared: case, spacing and typography do not count."""
    plain = name if name.isascii() else unicodedata.normalize("NFC", name).translate(_TYPED)
    return " ".join(plain.casefold().replace("_", " ").split())


def untyped(text: str) -> str:
    """A text without what keyboards and habits add: case, wide letters and a last full stop."""
    return _LAST_STOP.sub("", key(text.translate(_NARROW)))


@lru_cache(maxsize=2**16)
def form_of(value: str) -> str:
    """What a value's spellings have in common, whatever their case, spacing or number format."""
    text = _IDLE_SPACE.sub("", untyped(value)) or value
    if number := NUMBER.fullmatch(text):
        sign, whole, fraction = number.groups("")
        return sign.strip("+") + (whole.lstrip("0") or "0") + f".{fraction}".rstrip("0").rstrip(".")
    return {"true": "1", "false": "0"}.get(text, text)


def usual_spellings(counts: Mapping[str, int], form: Callable[[str], str]) -> dict[str, str]:
    """Each text with the commonest one of the same form. Of equals, the shortest is taken."""
    usual: dict[str, str] = {}
    texts = sorted(counts, key=lambda text: (-counts[text], len(text), text))
    return {text: usual.setdefault(form(text), text) for text in texts}


def text_of(value: object) -> str:
    """A cell of a spreadsheet, a DataFrame or JSON as it would be typed: 1.0 is `1`."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).strip()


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
