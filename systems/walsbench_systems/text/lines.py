"""Lines of text: reading them from a file, and holding millions in little more than their bytes."""

import gzip
import io
import math
import re
import unicodedata
import zlib
from array import array
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import webencodings
from numpy.typing import NDArray

from walsbench import InputError

SHORTEST, LONGEST = 5, 600
"""The paper's bounds on a sequence, in characters."""
_LINE_LIMIT, _FILE_LIMIT = 2**24, 2**28  # characters
_PLACEHOLDER = re.compile(r"<range>|\[[Mm]issing\??\]")  # of eBible and the UDHR
_UNDECODED = re.compile("[\0\udc80-\udcff]")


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
    size, not_text = 0, "not UTF-8 text; save it with the UTF-8 encoding"
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            encoding = webencodings.decode(file.peek(3)[:3], "utf-8")[1].name
            text = io.TextIOWrapper(file, encoding, "surrogateescape")
            for number, line in enumerate(iter(partial(text.readline, _LINE_LIMIT), ""), 1):
                size += len(line)
                if len(line) == _LINE_LIMIT or size > _FILE_LIMIT:
                    limits = f"{_LINE_LIMIT:,} characters a line and {_FILE_LIMIT:,} a file"
                    raise InputError(f"too large: the limits are {limits}", path, number)
                if _UNDECODED.search(line):
                    raise InputError(not_text, path, number)
                if line := clean(line):
                    yield number, line
    except UnicodeDecodeError:
        raise InputError(not_text, path) from None
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise InputError(f"cannot be read: {cause}", path) from None
