"""The answers in a submission that is a table, in any layout."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from walsbench.core.errors import InputError
from walsbench.core.spelling import key
from walsbench.files.delimited import NumberedRow
from walsbench.files.gaps import suspicion
from walsbench.files.headings import IDENTIFIERS, is_remark, plain, role_of
from walsbench.files.table import InputTable, laid_out, read_table

TOO_MANY_CELLS = "it lists far more cells than the task has"


class AnswerTable(NamedTuple):
    """A file's filled cells, in lists of one length."""

    lines: Sequence[int]
    languages: Sequence[tuple[str, str, str]]
    """The code, name and family, as far as the file gives them."""
    items: Sequence[tuple[str, str]]
    """The feature and the value."""
    probabilities: NDArray[np.float64]


def read_answers(
    head: list[NumberedRow],
    rest: Iterator[NumberedRow],
    path: object,
    features: Collection[str],
    most: int,
) -> AnswerTable:
    """`features` holds the keys of the task's features, by which a wide table is recognised.

    A table of more than `most` cells is refused.
    """
    if not any(
        key(x) in features or role_of(x) in ("feature", "feature_name")
        for _, row in head
        for x in row
    ):
        cause = "neither cells such as 'Name=3 Label' nor a header that names features"
        raise InputError(f"{cause} or the columns language, feature and value", path, head[0][0])
    typed = read_table(chain(head, rest), path, features)
    table = laid_out(typed)
    if len(table.lines) * (1 if table.layout == "long" else len(table.header)) > most:
        raise InputError(TOO_MANY_CELLS, path)
    if table.layout == "long":
        if not table.roles.keys() & set(IDENTIFIERS) and 0 in table.roles.values():
            raise InputError("no column names the languages. Head one 'language'", path)
        return _long(table)
    across, down = (sum(key(x) in features for x in y) for y in (typed.header, typed.columns[0]))
    table = laid_out(typed, "transposed" if down > across else "wide")
    languages, used = _languages(table), set(table.roles.values()) or {0}
    columns = [
        (heading, table.columns[at])
        for at, heading in enumerate(table.header)
        if key(heading) in features
        or not (at in used or not heading or role_of(heading) or is_remark(heading))
    ]
    cells = [(at, (name, x[at])) for at in range(len(languages)) for name, x in columns if x[at]]
    lines = [table.lines[at] for at, _ in cells]
    items, none = [item for _, item in cells], np.full(len(cells), np.nan)
    return AnswerTable(lines, [languages[at] for at, _ in cells], items, none)


def _long(table: InputTable) -> AnswerTable:
    """A column of predictions counts before one of values, which may hold placeholders."""
    roles = ("value",) if "status" in table.roles else ("prediction", "guess", "value")
    role = next((x for x in roles if any(table[x])), "value")
    if role == "value" and len(set(table[role])) == 1:
        _refuse_placeholders(table)
    if not all(table[role]):
        table = table.take([at for at, text in enumerate(table[role]) if text])
    items = list(zip(table["feature"], table[role], strict=True))
    return AnswerTable(table.lines, _languages(table), items, _probabilities(table))


def _refuse_placeholders(table: InputTable) -> None:
    """Where all values are the same, another column may hold the answers."""
    languages = _languages(table)

    def goes_by(column: Sequence[str], keys: Sequence[object]) -> bool:
        return len(set(zip(keys, column, strict=True))) == len(set(keys))

    for heading, column in zip(table.header, table.columns, strict=True):
        is_free = heading and not (role_of(heading) or is_remark(heading))
        repeats = len(set(column)) < len(column) / 2
        if (
            is_free
            and repeats
            and not any(goes_by(column, x) for x in (languages, table["feature"]))
        ):
            cause = f"all its values are {table['value'][0]!r}. If {heading!r} holds the answers"
            raise InputError(f"{cause}, head it 'prediction', and else remove it", table.path)


def _languages(table: InputTable) -> list[tuple[str, str, str]]:
    """`Language` holds codes or names, and counts before an `ID`, which may number the rows."""
    roles = table.roles
    codes, names = table["code"], table["name" if "name" in roles else "language"]
    if "language" in roles and ("code" not in roles or plain(table.header[roles["code"]]) == "id"):
        codes, names = table["language"], table["name"]
    elif not roles.keys() & {"code", "name"}:
        codes = table.columns[roles.get("glottocode", roles.get("iso", 0))]
    return list(zip(codes, names, table["family"], strict=True))


def _probabilities(table: InputTable) -> NDArray[np.float64]:
    """NaN where a row gives none."""
    column = table["probability"]
    try:
        numbers = np.fromiter(map(float, column), float)
    except ValueError:
        numbers = np.fromiter(map(cache(_number), column), float)
    for at in np.flatnonzero((numbers < 0) | (numbers.round(5) > 1))[:1]:
        cause = f"the probability {column[at][:40]!r} is not a number between 0 and 1"
        raise InputError(cause, table.path, table.lines[at])
    return numbers


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return np.nan if not text or suspicion(text) else np.inf
