"""The rows of a file, whether it is delimited text, JSON lines or a workbook, gzipped or not."""

import json
import re
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

from walsbench.core.errors import InputError, UsageError
from walsbench.core.limits import LIMITS, refuse_above
from walsbench.core.spelling import text_of
from walsbench.files.delimited import NumberedRow, Origin, Rows, delimiter_of, lines_of, records
from walsbench.files.disk import decode, read_bytes

_GZIP, _ZIP, _OLD_EXCEL = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_TAR, _TAR_OFFSET = (b"ustar\0", b"ustar  \0"), 257
_GUARDED = re.compile(r"""'(?<![^\s,;"]')\s*[-=+@]""")  # the apostrophe first, for a fast search
_JSON_OBJECT = re.compile(r'[\s\[]*\{\s*"')


def gunzipped(data: bytes, path: object, limit: str = "bytes") -> bytes:
    """The data itself, or what it unpacks to if it is gzipped."""
    if not data.startswith(_GZIP):
        return data
    import gzip
    import zlib

    try:
        data = gzip.GzipFile(fileobj=BytesIO(data)).read(LIMITS[limit] + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"a damaged gzip file ({error})", path) from None
    refuse_above(limit, len(data), path)
    return data


def read_gzipped_text(path: Path) -> str:
    """A file's text, whether or not it is gzipped."""
    return decode(gunzipped(read_bytes(path), path), path)


def rows_of(data: bytes, path: object, sheet: str | None = None, limit: str = "bytes") -> Rows:
    """The content tells the format, whatever the name. `limit` bounds what it unpacks to."""
    data = gunzipped(data, path, limit)
    if data.startswith(_OLD_EXCEL):
        raise InputError("an old or encrypted Excel file: save it as xlsx or CSV", path)
    if data.startswith(_TAR, _TAR_OFFSET):
        raise InputError("a tar archive: unpack it", path)
    if data.startswith(_ZIP):
        from walsbench.files.workbook import read_workbook

        return read_workbook(data, path, sheet, limit)
    if sheet is not None:
        raise UsageError(f"Only an xlsx workbook has sheets, and {path} is none.")
    text = decode(data, path)
    if text.lstrip()[:6].upper() == "#NEXUS":
        raise InputError("a NEXUS matrix is no table. Name the table that it came from", path)
    if _JSON_OBJECT.match(text):
        return Rows(_json_lines(text, path))
    rows = records(text, path)
    return Rows(_unguarded(rows) if _GUARDED.search(text) else rows, Origin(delimiter_of(text)))


def _unguarded(rows: Iterator[NumberedRow]) -> Iterator[NumberedRow]:
    """Without the apostrophe that keeps a spreadsheet from running text as a formula."""
    for line, fields in rows:
        yield line, [x[1:] if _GUARDED.match(x) else x for x in fields]


def _json_lines(text: str, path: object) -> Iterator[NumberedRow]:
    """A header of all the keys, and a row per object. An inner object's keys are columns too."""
    objects, header = dict[int, dict[str, Any]](), dict[str, None]()
    for line, content in enumerate(lines_of(text, path), 1):
        if content.strip():
            try:
                objects[line] = flat = dict[str, Any]()
                for name, value in json.loads(content).items():
                    flat |= value if isinstance(value, dict) else {name: value}
            except (ValueError, AttributeError, RecursionError):
                cause = "not JSON lines, which have one whole object on each line"
                raise InputError(cause, path, line) from None
            header |= dict.fromkeys(flat)
            refuse_above("cells", len(objects) * max(len(header), 10), path, line)
    yield 1, list(header)
    for line, flat in objects.items():
        if any(fields := [text_of(flat.get(name)) for name in header]):
            yield line, fields
