"""Taking local paths and answers out of what is published. A record has no secrets left."""

import json
import re
import shlex
from collections.abc import Sequence
from typing import Any

from walsbench.core.errors import printable
from walsbench.ranking.leaderboard import Claims, Scalar, Setting
from walsbench.running.record import Record

_MOST_ITEMS, _MOST_CHARACTERS = 50, 1_000
_MOST = 1e15  # seconds, megabytes, calls or tokens that a record is believed

_START = r"(?:file:/|~[\w.-]*/|\.{1,2}[\\/]|/(?=[^\s/])|[A-Za-z]:[\\/]|\\\\)"
_PATH = re.compile(rf"{_START}.*|[^:]*[\\/][^\\/]*\.[A-Za-z]\w{{0,11}}")
_QUOTED_PATH = re.compile(rf"""(?<=['"(]){_START}[^'")]*""")
_PATH_IN_TEXT = re.compile(rf"(?<![^\s=:,;\[{{]){_START}[^\s'\"]*")
_QUOTATION = re.compile(r"""(?<!\w)(?<!such as )(['"])(?!\s)(?:\\.|[^\\])*?\1""")


def without_quotations(cause: str) -> str:
    """An error's message without what it quotes from a file, which may be a team's answers."""
    return _QUOTATION.sub("'…'", cause)


def public_text(text: str) -> str:
    """One line of bounded length, in which each local path is cut down to its last name."""
    text = printable(text[:_MOST_CHARACTERS])
    for pattern in (_QUOTED_PATH, _PATH_IN_TEXT):
        text = pattern.sub(lambda path: _last_name(path[0]), text)
    return text


def claims_of(records: Sequence[Record]) -> Claims:
    """From the records of one run's folds and seeds."""
    first = records[0]
    settings = {
        key: value[:_MOST_ITEMS] if isinstance(value, list) else value
        for key, value in list(first.settings.items())[:_MOST_ITEMS]
    }
    values = (
        x for value in settings.values() for x in (value if isinstance(value, list) else [value])
    )
    paths = [x for x in values if isinstance(x, str) and _PATH.fullmatch(x)]

    def public(text: object) -> str:
        spelt = str(text)
        for path in paths:  # these may have spaces, which prose does not show
            spelt = spelt.replace(path, _last_name(path))
        return public_text(spelt)

    def scalar(value: Any) -> Scalar:
        if value is None or (isinstance(value, int | float) and abs(value) < _MOST):
            return value
        return public(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))

    def setting(value: Any) -> Setting:
        return [scalar(x) for x in value] if isinstance(value, list) else scalar(value)

    def figures(field: str) -> list[Any]:
        found: list[Any] = [getattr(x, field, x.notes.get(field)) for x in records]
        return found if all(type(x) in (int, float) and 0 <= x < _MOST for x in found) else []

    def total(field: str) -> Any:
        return sum(figures(field)) if figures(field) else None

    return Claims(
        description=public(first.description),
        settings={public(key): setting(x) for key, x in settings.items()},
        resources=[public(x) for x in first.resources[:_MOST_ITEMS]],
        command=_public_command(first.command),
        seconds=total("seconds") / len(records) if figures("seconds") else None,
        peak_memory_mb=max(figures("peak_memory_mb"), default=None),
        calls=total("calls"),
        input_tokens=total("input_tokens"),
        output_tokens=total("output_tokens"),
        replies_without_value=total("replies_without_value"),
    )


def _public_command(command: str) -> str:
    try:
        words = shlex.split(command[: 10 * _MOST_CHARACTERS])
    except ValueError:
        return ""
    public = []
    for before, word in zip(["", *words], words, strict=False):
        key, equals, value = word.partition("=") if re.match(r"[\w.-]+=", word) else ("", "", word)
        if before in ("run", "--task") or _PATH.fullmatch(value):
            value = _last_name(value)
        public.append(public_text(key + equals + value))
    return shlex.join(public)


def _last_name(path: str) -> str:
    return re.split(r"[\\/]", path.rstrip("\\/"))[-1]
