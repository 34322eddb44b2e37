"""The small TOML files that people write by hand."""

import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, get_origin

from walsbench.core.errors import InputError, unknown
from walsbench.files.disk import read_text

_KINDS: dict[Any, str] = {
    str: "text in quotes",
    bool: "true or false",
    int: "a whole number",
    dict: "a table",
    list[str]: "a list of texts in quotes",
    dict[str, str]: "a table of texts in quotes",
}


def read_toml(
    path: Path, kinds: Mapping[str, Any], read: Callable[[Path], str] = read_text
) -> dict[str, Any]:
    """A TOML file that holds only keys of `kinds`, each of its type."""
    try:
        document = tomllib.loads(read(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid TOML: {error}", path) from None
    for name, value in document.items():
        if name not in kinds:
            raise InputError(str(unknown("key", name, kinds)), path)
        kind, items = kinds[name], value.values() if isinstance(value, dict) else value
        outer = get_origin(kind)
        if type(value) is not (outer or kind) or (outer and {type(x) for x in items} - {str}):
            raise InputError(f"{name} must be {_KINDS[kind]}", path)
    return document
