"""`task.toml`: what a task's data files cannot say."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from walsbench.core.errors import InputError, unknown
from walsbench.core.spelling import key
from walsbench.core.task import Task
from walsbench.files.disk import read_text
from walsbench.files.toml import read_toml
from walsbench.tasks.hosted import HostedTask, Rules

_CONTROLLED = {
    "genus": "controlled_genera",
    "family": "controlled_families",
    "macroarea": "controlled_macroareas",
    "group": "controlled_groups",
}
"""The key that lists the held-out groups, by their level."""
_BY_LANGUAGE_CODE = {
    "macroareas": "macroarea",
    "groups": "group",
    "iso_codes": "iso",
    "glottocodes": "glottocode",
}
"""The field of `Language` that each table holds."""
_BY_FEATURE_NAME = {"areas": "area", "feature_ids": "id"}
_RULES = {"deadline": datetime, "limit": int, "counts": str}
_KEYS: dict[str, Any] = {
    "title": str,
    "simulated": bool,
    "credit": str,
    "answers_in": list[str],
    "live_languages": list[str],
    **dict.fromkeys(_CONTROLLED.values(), list[str]),
    **dict.fromkeys([*_BY_LANGUAGE_CODE, *_BY_FEATURE_NAME], dict[str, str]),
    "rules": dict,
    **_RULES,  # so that one that lacks its heading gets a message of its own
    "recipe": dict,  # how `split` made the task
}


def read_about(path: Path, read: Callable[[Path], str] = read_text) -> dict[str, Any]:
    """The keys of a `task.toml`, each of the right type."""
    about = read_toml(path, _KEYS, read)
    if len(listed := [name for name in _CONTROLLED.values() if about.get(name)]) > 1:
        raise InputError(f"give {listed[0]} or {listed[1]}, not both", path)
    tables = [about.get(name, {}) for name in ("recipe", *_BY_LANGUAGE_CODE, *_BY_FEATURE_NAME)]
    if misplaced := [name for table in (about, *tables) for name in _RULES if name in table]:
        raise InputError(f"{misplaced[0]} is a rule. Put a line [rules] above it", path)
    return about


def public_about(task: Task) -> dict[str, Any]:
    """What participants need to read the task back whole. It holds no secret."""
    about: dict[str, Any] = {
        "title": task.title,
        _CONTROLLED[task.controlled_by]: list(task.controlled),
        "simulated": task.simulated,
    }
    for table, field in _BY_FEATURE_NAME.items():
        values = {x.name: getattr(x, field) for x in task.features}
        about[table] = {name: x for name, x in values.items() if x not in ("", name)}
    for table, field in _BY_LANGUAGE_CODE.items():
        about[table] = {x.code: value for x in task.languages if (value := getattr(x, field))}
    return {name: value for name, value in about.items() if value}


def organisers_about(task: HostedTask, credit: str, answers_in: Iterable[str]) -> dict[str, Any]:
    """The same, with the credit, the databases that hold answers, live languages and rules."""
    rules = {name: value for name, value in asdict(task.rules).items() if value is not None}
    more = {"credit": credit, "live_languages": sorted(task.live), "rules": rules}
    given = {name: value for name, value in more.items() if value}
    return public_about(task) | {"answers_in": sorted(answers_in)} | given


def described(task: Task, about: Mapping[str, Any], path: Path) -> HostedTask:
    """The task as its data files give it, with what `task.toml` adds."""
    languages, features = task.languages, task.features
    for table, field in _BY_LANGUAGE_CODE.items():
        if values := about.get(table):
            languages = tuple(replace(x, **{field: values.get(x.code, "")}) for x in languages)
    for table, field in _BY_FEATURE_NAME.items():
        if values := {key(name): value for name, value in about.get(table, {}).items()}:
            features = tuple(replace(x, **{field: values.get(key(x.name), "")}) for x in features)

    level = next((level for level, name in _CONTROLLED.items() if about.get(name)), "genus")
    present = {key(name): name for x in languages if (name := getattr(x, level))}
    controlled = about.get(_CONTROLLED[level], [])
    if absent := [name for name in controlled if key(name) not in present]:
        raise InputError(str(unknown(level, absent[0], present.values())), path)
    return HostedTask.of(
        task,
        title=about.get("title", ""),
        simulated=about.get("simulated", False),
        languages=languages,
        features=features,
        controlled=tuple(dict.fromkeys(present[key(name)] for name in controlled)),
        controlled_by=level,
        live=_live(task, about.get("live_languages", []), path),
        rules=rules_of(about, path),
    )


def rules_of(about: Mapping[str, Any], path: Path | None) -> Rules:
    """The `[rules]` table, checked."""
    table = about.get("rules", {})
    if strange := [name for name in table if name not in _RULES]:
        raise InputError(str(unknown("rule", strange[0], _RULES)), path)
    rules = Rules(**table)
    if "deadline" in table and not (isinstance(rules.deadline, datetime) and rules.deadline.tzinfo):
        cause = "the deadline needs a date, a time and a time zone" + ", without quotes" * bool(
            path
        )
        raise InputError(f"{cause}, such as 2030-06-30T23:59:59-12:00", path)
    if "limit" in table and not (type(rules.limit) is int and rules.limit > 0):
        raise InputError("the limit of entries per team must be a whole number from 1", path)
    if rules.counts not in (None, "last", "best"):
        raise InputError('counts must be "last" or "best"', path)
    return rules


def _live(task: Task, codes: list[str], path: Path) -> frozenset[str]:
    tested = {x.code for x, asked in zip(task.languages, task.asked, strict=True) if asked.any()}
    if strange := [code for code in codes if code not in tested]:
        raise InputError(f"live_languages has {strange[0]!r}, which is no test language", path)
    if tested <= set(codes):
        raise InputError("live_languages leaves no test language for the final ranking", path)
    return frozenset(codes)
