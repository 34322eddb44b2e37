"""The errors that users see as a message, without a traceback."""

import re
from collections.abc import Iterable

_DIRECTION_MARKS = "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"
_CONTROL = re.compile(f"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff{_DIRECTION_MARKS}]")


class WalsbenchError(Exception):
    """An input or a system failed. The command line exits with status 1."""


class UsageError(WalsbenchError):
    """A wrong call, such as an unknown name. The command line exits with status 2."""


class InputError(WalsbenchError):
    """A file cannot be used. The message starts with its path and, where known, the line."""

    def __init__(self, cause: str, path: object = None, line: int | None = None) -> None:
        super().__init__(locate(cause, path, line))


def locate(message: str, path: object, line: int | None = None) -> str:
    """`path:line: message`, as editors and terminals link it."""
    if path is None:
        return message
    return f"{path}:{line}: {message}" if line else f"{path}: {message}"


def unknown(kind: str, name: str, choices: Iterable[str]) -> UsageError:
    """The error for a wrong name, with the nearest right one or else a few of the choices."""
    from difflib import get_close_matches

    names = {choice.casefold(): choice for choice in choices}
    if nearest := get_close_matches(name.casefold(), names, n=1):
        return UsageError(f"Unknown {kind} {name!r}. Did you mean {names[nearest[0]]!r}?")
    hint = f"Choose from: {some(sorted(names.values()), 12)}." if names else "There are none."
    return UsageError(f"Unknown {kind} {name!r}. {hint}")


def some(names: Iterable[object], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    every = [str(name) for name in names]
    more = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(every[:most]) + more


def printable(text: str) -> str:
    """Text on one line, with a space for each character that would steer what follows."""
    return _CONTROL.sub(" ", text)
