"""Making a task's folder from a database, and making it again from its `task.toml`."""

from __future__ import annotations

import os
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from pathlib import Path
from typing import Any

import tomli_w

from walsbench.core.errors import InputError, UsageError, WalsbenchError, some
from walsbench.core.spelling import key
from walsbench.core.task import Task
from walsbench.datasets.registry import credit_notice
from walsbench.files.archives import zipped
from walsbench.files.disk import resolved, sha256
from walsbench.files.outputs import Outputs
from walsbench.hosting import advice
from walsbench.hosting.package import ARCHIVE, package_files
from walsbench.hosting.plans import Plan, typed
from walsbench.joining.withholding import evidently_copied_from, with_dependants
from walsbench.sources.glottolog import completed_from_glottolog
from walsbench.sources.reading import SourceLike, read_source
from walsbench.sources.source import Source
from walsbench.splits.recipe import Recipe, make_task, suited_recipe
from walsbench.splits.schemes import live_languages
from walsbench.tasks.about import organisers_about, rules_of
from walsbench.tasks.folder import FILES, parse_folder, task_files
from walsbench.tasks.hosted import HostedTask, Rules

_WRITTEN = (*FILES.values(), ARCHIVE)
_FIELD_LEVELS = ("genus", "family", "macroarea")


@dataclass(frozen=True)
class Split:
    task: HostedTask
    """With its gold, as `load_task` reads it from the folder."""
    dropped: Mapping[str, int]
    """How many languages and features each step of the recipe left out."""
    notes: tuple[str, ...]
    """How the source was understood, and what it lacks for the recipe."""
    margin: float
    """About the least difference in macro accuracy that the final ranking tells from chance."""
    warnings: tuple[str, ...]
    """Why the task may not serve, such as that its answers are public or that it is too small."""


def split(
    source: SourceLike,
    out: str | os.PathLike[str],
    *,
    deadline: datetime | str | None = None,
    limit: int | None = None,
    counts: str | None = None,
    force: bool = False,
    **options: Any,
) -> Split:
    """Write a task by the 2020 recipe into the folder `out`, with a zip for its participants.

    The options are `title`, those of `read_source` and the fields of `Recipe`, where `level` may
    also name a column of the source. Without a `seed`, one is drawn that nobody can guess. Given a
    `task.toml` as the source, it makes that task again. `deadline`, `limit` and `counts` are
    the task's rules.
    """
    folder, plan = Path(out), Plan.of(source, options)
    rules = _rules(plan.rules, deadline=deadline, limit=limit, counts=counts)
    taken = [name for name in _WRITTEN if os.path.lexists(resolved(folder) / name)]
    if taken and not force:  # even our own: a task that was handed out cannot be drawn again
        raise UsageError(
            f"{folder} already holds {some(taken)}. Choose another folder, or replace that task, "
            "its gold and its seed with --force."
        )
    database = _read(plan)
    outputs = Outputs([*database.files, *filter(None, [plan.toml])], force)
    outputs.claim("task", *(folder / name for name in _WRITTEN))

    recipe = _recipe(database.task, plan)
    drawn, dropped = make_task(database.task, recipe)
    files = task_files(drawn)
    record = plan.record(folder, _settled(plan, database, recipe), _checked(plan, files))
    credit = credit_notice(database.datasets, database.credit)
    title = plan.options.get("title", drawn.title)
    hosted = HostedTask.of(drawn, title=title, rules=rules, live=_live(drawn, recipe))
    copied = [str(plan.source)] if plan.has_named_source else evidently_copied_from(database.task)
    answers_in = with_dependants(copied)
    about = {"recipe": record} | organisers_about(hosted, credit, answers_in)
    files[FILES["about"]] = tomli_w.dumps(about)

    task = parse_folder(files, folder, resolved(folder).name)
    package = zipped(package_files(task, files, credit, answers_in))
    contents = dict.fromkeys(_WRITTEN) | files | {ARCHIVE: package}
    outputs.write({folder / name: content for name, content in contents.items()})

    notes = (*database.notes, *advice.notes(database.task, task, recipe, plan.options))
    warnings = (*advice.publicity(database, copied), *advice.warnings(task))
    return Split(task, dropped, notes, advice.margin(task), warnings)


def _rules(recorded: Rules, **given: Any) -> Rules:
    """Those that are given override those of a task that is made again."""
    if isinstance(given["deadline"], str):
        with suppress(ValueError):
            given["deadline"] = datetime.fromisoformat(given["deadline"])
    pairs = (*asdict(recorded).items(), *given.items())
    try:
        return rules_of({"rules": {name: x for name, x in pairs if x is not None}}, None)
    except InputError as error:
        raise UsageError(str(error)) from None


def _live(task: Task, recipe: Recipe) -> frozenset[str]:
    """The codes of the live languages that the recipe asks for."""
    if not recipe.live_share:
        return frozenset()
    if not (codes := live_languages(task, recipe.live_share, recipe.seed)):
        raise WalsbenchError("The test set is too small for a live share. Raise the test share.")
    return codes


def _level_of(plan: Plan) -> str | None:
    """The field of a language that the `level` option means. A column is read as `group`."""
    if not (level := key(plan.options.get("level", "")).replace("-", "")):
        return None
    return level if level in _FIELD_LEVELS else "group"


def _wants_glottolog(plan: Plan) -> bool:
    """The named sources have genealogy and coordinates of their own, but WALS's have gaps."""
    return bool(plan.options.get("glottolog", not plan.has_named_source or plan.source == "wals"))


def _read(plan: Plan) -> Source:
    options = plan.reading_options()
    if _level_of(plan) == "group":
        options["column"] = [*options.get("column", ()), f"group={plan.options['level']}"]
    source = read_source(plan.source, **options)
    if _wants_glottolog(plan):
        return completed_from_glottolog(source, required="glottolog" in plan.options)
    return source


def _recipe(database: Task, plan: Plan) -> Recipe:
    """A recorded recipe is complete. A new one gets defaults that suit the database."""
    given = {x.name: plan.options[x.name] for x in fields(Recipe) if x.name in plan.options}
    given = {"seed": secrets.randbits(63), **given, "level": _level_of(plan)}
    return Recipe(**given) if plan.toml else suited_recipe(database, **given)


def _settled(plan: Plan, database: Source, recipe: Recipe) -> dict[str, Any]:
    """What the options left open, so that a record of it depends on no default."""
    uses_glottolog = _wants_glottolog(plan) and any(x.lineage for x in database.task.languages)
    as_given = {"level": None}  # a column's name, where the recipe has only `group`
    return {"glottolog": uses_glottolog} | typed(asdict(recipe) | as_given)


def _checked(plan: Plan, files: Mapping[str, str]) -> str:
    """The checksum of the data files. A task that is made again must have the recorded one."""
    checksum = sha256("".join(files.values()).encode())
    if plan.checksum not in (None, checksum):
        cause = f"{plan.source} has changed since, or an earlier walsbench misread it"
        raise InputError(f"the task cannot be made again: {cause}", plan.toml)
    return checksum
