"""What `split` is to make, and its record under `[recipe]` in `task.toml`."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from walsbench.core.errors import InputError, UsageError, unknown
from walsbench.files.disk import resolved
from walsbench.migrations.recipes import recipe_from_format_1, recipe_from_format_2
from walsbench.sources.named import NAMED
from walsbench.sources.options import listed, role_pairs
from walsbench.sources.reading import SourceLike
from walsbench.tasks.about import read_about, rules_of
from walsbench.tasks.hosted import Rules

_FORMAT = 3
_MIGRATIONS = {1: recipe_from_format_1, 2: recipe_from_format_2}


_READING: dict[str, Callable[[Any], Any]] = {
    "ignore": listed,
    "unknown": listed,
    "value": listed,
    "exact": bool,
    "layout": str,
    "column": lambda column: [f"{role}={heading}" for role, heading in role_pairs(column)],
    "sheet": str,
    "from_wals": bool,
}
_OPTIONS: dict[str, Callable[[Any], Any]] = {
    "title": str,
    **_READING,
    "glottolog": bool,
    "hold_out": listed,
    "level": str,
    "radius": float,
    "min_features": int,
    "min_languages": int,
    "min_group": int,
    "blanking": lambda shares: (float(shares[0]), float(*shares[1:])),
    "test_share": float,
    "dev_share": float,
    "live_share": float,
    "seed": int,
}
_CHANGE_NO_DATA = {"title", "live_share"}


@dataclass(frozen=True)
class Plan:
    source: SourceLike
    options: Mapping[str, Any]
    toml: Path | None = None
    """The `task.toml` that it comes from, if a task is made again."""
    checksum: object = None
    """What the data files must hash to."""
    rules: Rules = field(default_factory=Rules)

    @classmethod
    def of(cls, source: SourceLike, options: Mapping[str, Any]) -> Plan:
        """From `split`'s arguments. Options override those that a `task.toml` records."""
        options = typed(options)
        if not isinstance(source, str | os.PathLike) or Path(source).suffix != ".toml":
            return cls(source, options)
        toml = Path(source)
        about = read_about(toml)
        record = about.get("recipe", {})
        if not isinstance(address := record.pop("source", None), str):
            cause = "it has no [recipe] with a source, so the task cannot be made again"
            raise InputError(cause, toml)
        if (format := record.pop("format", None)) not in (*_MIGRATIONS, _FORMAT):
            raise InputError(f"this walsbench reads a [recipe] of format 1 to {_FORMAT}", toml)
        checksum = record.pop("checksum", None)
        path = None if address in NAMED else toml.parent / address
        if record.pop("literal", False):  # 0.2.0 marked a recipe of 0.1.0 so, in remaking it
            format = 1
        try:
            recorded = typed(record | {"title": about.get("title")})
            recorded = _MIGRATIONS[format](recorded, path) if format in _MIGRATIONS else recorded
        except UsageError as error:
            raise InputError(str(error), toml) from None
        return cls(
            path or address,
            recorded | options,
            toml,
            checksum if options.keys() <= _CHANGE_NO_DATA else None,
            rules_of(about, toml),
        )

    @property
    def has_named_source(self) -> bool:
        return isinstance(self.source, str) and self.source in NAMED

    def reading_options(self) -> dict[str, Any]:
        """The keywords for `read_source`."""
        return {name: value for name, value in self.options.items() if name in _READING}

    def record(self, folder: Path, settled: Mapping[str, Any], checksum: str) -> dict[str, Any]:
        """The `[recipe]` for a task in `folder`. `settled` has what the options left open."""
        options = {**self.options, **settled}
        options.pop("title", None)  # it stands at the top of the file, where it may be edited
        in_order = {name: options[name] for name in _OPTIONS if name in options}
        return {"format": _FORMAT, **self._address(folder), **in_order, "checksum": checksum}

    def _address(self, folder: Path) -> dict[str, str]:
        """A path starts from the task's folder, so that the two can move together."""
        if not isinstance(self.source, str | os.PathLike):
            return {}
        if self.has_named_source:
            return {"source": str(self.source)}
        path = Path(os.path.relpath(resolved(self.source), resolved(folder))).as_posix()
        return {"source": path if "/" in path else f"./{path}"}


def typed(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that have a value, each of the type that TOML will give back."""
    converted = {}
    for name, value in options.items():
        if name not in _OPTIONS:
            raise unknown("option", name, _OPTIONS)
        try:
            if value is not None:
                converted[name] = _OPTIONS[name](value)
        except (LookupError, OverflowError, TypeError, ValueError):
            raise UsageError(f"{name} cannot be {value!r}.") from None
    return converted
