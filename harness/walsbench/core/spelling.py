"""A cell as text, and what its spellings have in common."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

_TYPED = str.maketrans("‘’“”–—", "''\"\"--")
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {0x2212: "-", 0x200B: ""}
_LAST_STOP = re.compile(r"(?<=\w)\.$")
_IDLE_SPACE = re.compile(r"(?<!\d) | (?!\d)")
NUMBER = re.compile(r"([+-]?)([0-9]+)(?:(?:\.|,(?!\d{3}$))([0-9]+)(?:e\+0+)?)?")
"""With a decimal point or comma. `1,000` may be a thousand."""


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


def distinct(
    names: Sequence[str], form: Callable[[str], str] = str, marks: Sequence[str] = ()
) -> list[str]:
    """The names, with a mark or a count after each whose `form` repeats an earlier one's."""
    taken, counts, result = set(map(form, names)), dict[str, int](), []
    for at, name in enumerate(names):
        new, first = name, form(name) not in counts
        count, mark = counts.get(form(name), 1), marks[at] if marks else ""
        while not first and form(new) in taken:
            count += 1
            new, mark = f"{name} ({mark or count})", ""
        counts[form(name)] = count
        taken.add(form(new))
        result.append(new)
    return result


def text_of(value: object) -> str:
    """A cell of a spreadsheet, a DataFrame or JSON as it would be typed: 1.0 is `1`."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).strip()
