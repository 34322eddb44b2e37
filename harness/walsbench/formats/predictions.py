"""The rows of a submission, in the shared task's format or as a long or wide table."""

from collections.abc import Collection, Iterator
from itertools import chain, islice
from typing import NamedTuple

from walsbench.errors import InputError
from walsbench.formats import sigtyp
from walsbench.formats.cells import key
from walsbench.formats.delimited import Record, records
from walsbench.limits import refuse_above

_HEADINGS = {
    "code": ("wals code", "language id", "language code", "code", "language", "lang", "id"),
    "name": ("language name", "name"),
    "family": ("family",),
    "feature": ("feature", "parameter id", "feature id", "parameter", "feature name"),
    "value": ("value", "prediction", "predicted", "predicted value", "answer"),
}
_NOT_FEATURES = {"", "unnamed: 0", *map(key, sigtyp.COLUMNS), *chain(*_HEADINGS.values())}

Item = str | tuple[str, str]
"""The text between two bars, or a table's feature and value."""


class Answers(NamedTuple):
    line: int
    code: str
    name: str
    family: str
    items: list[str] | list[tuple[str, str]]


def read_answers(text: str, path: object, features: Collection[str]) -> Iterator[Answers]:
    """`features` holds the keys of the task's features, by which a wide table is recognised."""
    rows = records(text, path)
    head = list(islice(rows, 20))
    if not head:
        raise InputError("the file is empty", path)
    for at, (_, fields) in enumerate(head):
        keys = [key(field) if len(field) < 500 else "" for field in fields]
        found = {
            role: keys.index(heading)
            for role, headings in _HEADINGS.items()
            for heading in reversed(headings)
            if heading in keys
        }
        long = "feature" in found and "value" in found
        if long or (any(k in features for k in keys) and not sigtyp.holds_cells([head[at]])):
            if "code" not in found and "name" not in found:
                found["code"] = 0
            yield from _table(head[at], chain(head[at + 1 :], rows), found, long, path)
            return
        if sigtyp.holds_cells([head[at]]):
            break
    if not any("=" in field or "features" in field for _, fields in head for field in fields):
        cause = "neither cells such as 'Name=3 Label' nor a header that names features"
        raise InputError(f"{cause} or the columns language, feature and value", path, head[0][0])
    for line, columns, items in sigtyp.read_rows(chain(head, rows), path):
        code, name, family = (columns.get(x, "") for x in ("wals_code", "name", "family"))
        yield Answers(line, code, name, family, items)


def _table(
    header: Record, rows: Iterator[Record], found: dict[str, int], long: bool, path: object
) -> Iterator[Answers]:
    headings = header[1]
    wide = [at for at, x in enumerate(headings) if key(x) not in _NOT_FEATURES]
    wide = [at for at in wide if at != found.get("code")]
    refuse_above("features", len(wide), path, header[0])
    for count, (line, fields) in enumerate(rows):
        refuse_above("cells", count * len(headings), path, line)
        if fields == headings:
            continue
        if any(fields[len(headings) :]):
            raise InputError(f"more fields than the header's {len(headings)}", path, line)
        fields += [""] * (len(headings) - len(fields))
        code, name, family = (fields[found[x]] if x in found else "" for x in list(_HEADINGS)[:3])
        if long:
            pairs = [(fields[found["feature"]], fields[found["value"]])]
        else:
            pairs = [(headings[at], fields[at]) for at in wide]
        yield Answers(line, code, name, family, [pair for pair in pairs if pair[1]])
