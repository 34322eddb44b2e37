"""A system's settings: from a preset and `KEY=VALUE` text to typed values, and back."""

import dataclasses
import math
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from walsbench.core.errors import UsageError, unknown
from walsbench.plugins.secrets import HIDDEN, guard, hide, hide_within, looks_secret
from walsbench.plugins.system import System

S = TypeVar("S", bound=System)
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_KINDS = {int: "a whole number", float: "a number", bool: "true or false"}


def configure(cls: type[S], preset: str | None = None, /, **settings: Any) -> S:
    """The system with its defaults, overridden by a preset and then by `settings`.

    Text and numbers are held to their setting's type. A `ValueError` from the system's
    `__post_init__` becomes a `UsageError`.
    """
    if preset not in (None, "default", *cls.presets):
        raise unknown(f"preset of {cls.name}", str(preset), ["default", *cls.presets])
    guard(secret_values(cls, preset, settings))
    chosen = {**cls.presets.get(preset or "default", {}), **settings}
    kinds = setting_types(cls)
    for name in chosen:
        if name not in kinds:
            raise unknown(f"setting of {cls.name}", name, kinds)
    try:
        for name, value in chosen.items():
            if isinstance(value, str | int | float) and kinds[name] is not Any:
                chosen[name] = _convert(name, spell(value), kinds[name])
        return cls(**chosen)
    except (UsageError, TypeError, ValueError) as error:
        whose = "" if isinstance(error, UsageError) else f"{cls.name}: "
        raise UsageError(hide(f"{whose}{error}")) from None


def setting_types(cls: type[System]) -> dict[str, Any]:
    hints = get_type_hints(cls)
    return {field.name: hints[field.name] for field in dataclasses.fields(cls) if field.init}


def settings_of(system: System) -> dict[str, Any]:
    """The settings as JSON values."""
    return {name: _plain(getattr(system, name)) for name in setting_types(type(system))}


def shown_settings(system: System) -> dict[str, Any]:
    """The settings as records and listings show them: JSON values, with secrets hidden."""
    secrets = _secrets(type(system), vars(system))
    guard(secret_values(type(system), None, secrets))
    settings = settings_of(system).items()
    return {name: HIDDEN if name in secrets else hide_within(x) for name, x in settings}


def changed_settings(system: System, preset: str | None) -> dict[str, str]:
    """The settings that differ from the preset's or the defaults, spelt as `--set` takes them.

    A secret is never among them.
    """
    base = _defaults(type(system), preset)
    shown = shown_settings(system)
    changed = (name for name, x in settings_of(system).items() if x != _plain(base[name]))
    return {name: spell(shown[name]) for name in changed if shown[name] != HIDDEN}


def secret_values(cls: type[System], preset: str | None, settings: Mapping[str, Any]) -> list[str]:
    """The text of each secret that the system would have, and of each item if it is a list."""
    values = _secrets(cls, {**_defaults(cls, preset), **settings}).values()
    items = [item for value in values if isinstance(value, list | tuple) for item in value]
    return [spell(value) for value in (*values, *items)]


def spell(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(spell, value))
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def _defaults(cls: type[System], preset: str | None) -> dict[str, Any]:
    declared = {
        field.name: field.default_factory() if callable(field.default_factory) else field.default
        for field in dataclasses.fields(cls)
    }
    return {**declared, **cls.presets.get(preset or "default", {})}


def _secrets(cls: type[System], settings: Mapping[str, Any]) -> dict[str, Any]:
    """The secrets that have a value. A setting that is never text is one only if declared so."""
    declared = [cls.secrets] if isinstance(cls.secrets, str) else cls.secrets
    kinds = setting_types(cls)
    for name in declared:
        if name not in kinds:
            raise unknown(f"secret setting of {cls.name}", name, kinds)
    return {
        name: value
        for name, value in settings.items()
        if name in kinds and value not in (None, "", dataclasses.MISSING)
        if name in declared or (looks_secret(name, value) and _holds_text(kinds[name]))
    }


def _holds_text(kind: Any) -> bool:
    return kind in (str, Any) or any(map(_holds_text, get_args(kind)))


def _plain(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    return value if isinstance(value, bool | int | float | str | None) else str(value)


def _convert(name: str, text: str, kind: Any) -> Any:
    origin, options = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        if NoneType in options and text.lower() in ("", "none"):
            return None
        *others, last = (option for option in options if option is not NoneType)
        for option in others:
            with suppress(UsageError):
                return _convert(name, text, option)
        return _convert(name, text, last)
    if origin is Literal:
        choices = {spell(option): option for option in options}
        if text not in choices:
            raise unknown(name, text, choices)
        return choices[text]
    if origin in (tuple, list):
        return origin(_convert(name, x.strip(), options[0]) for x in text.split(",") if x.strip())
    try:
        value = _TRUTH[text.lower()] if kind is bool else kind(text)
        if kind is float and not math.isfinite(value):
            raise ValueError(text)
    except (KeyError, TypeError, ValueError):
        raise UsageError(f"{name} must be {_KINDS.get(kind, kind)}, not {text!r}.") from None
    return value.expanduser() if isinstance(value, Path) else value
