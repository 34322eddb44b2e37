"""Lines of text: reading them from a file, and holding millions in little more than their bytes."""

import math
import re
import unicodedata
from array import array
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from walsbench import InputError
from walsbench.toolkit import read_gzipped_text

SHORTEST, LONGEST = 5, 600
"""The paper's bounds on a sequence, in characters."""
_LINE_LIMIT = 2**24  # characters
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_PLACEHOLDER = re.compile(r"<range>|\[[Mm]issing\??\]")  # of eBible and the UDHR


class Lines:
    """A list of strings, kept as one run of UTF-8."""

    def __init__(self) -> None:
        self._data, self._offsets = bytearray(), array("q", [0])

    def append(self, line: bytes) -> None:
        self._data += line
        self._offsets.append(len(self._data))

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, at: int) -> str:
        return self._data[self._offsets[at] : self._offsets[at + 1]].decode()

    @property
    def size(self) -> int:
        return len(self._data)

    def sample(self, most: int) -> list[str]:
        return evenly(self, most)

    def lengths(self) -> NDArray[np.int64]:
        """Two rows: each line's length in bytes, and in characters."""
        characters = np.fromiter((len(self[at]) for at in range(len(self))), np.int64)
        return np.stack([np.diff(self._offsets), characters])


def clean(line: str) -> str:
    """The line in one spelling, however it was typed. It is empty if it holds no text."""
    line = " ".join(unicodedata.normalize("NFC", line.strip("\ufeff\x1a")).split())
    return "" if _PLACEHOLDER.fullmatch(line) else line


def evenly(lines: Lines | list[str], most: int) -> list[str]:
    """All the lines, or `most` of them evenly spaced."""
    count = min(most, len(lines))
    return [lines[at * len(lines) // count] for at in range(count)]


def pieces(line: str, longest: int = LONGEST) -> list[str]:
    """The line, cut into equal parts if it is too long."""
    size = math.ceil(len(line) / math.ceil(len(line) / longest))
    return [line[at : at + size] for at in range(0, len(line), size)]


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines of a file, which may be gzipped, that hold text: numbered, and cleaned."""
    for number, found in enumerate(_LINE.finditer(read_gzipped_text(path)), 1):
        if len(found[1]) >= _LINE_LIMIT:
            raise InputError(
                f"too large: the limit is {_LINE_LIMIT:,} characters a line", path, number
            )
        if line := clean(found[1]):
            yield number, line
