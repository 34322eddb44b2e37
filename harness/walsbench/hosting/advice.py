"""What an organiser should know about a new task before handing it out."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from walsbench.core.task import UNKNOWN, Task
from walsbench.datasets.access import DATABASES
from walsbench.joining.withholding import headed_like
from walsbench.metrics.marks import Marks
from walsbench.sources.source import Source
from walsbench.splits.recipe import Recipe
from walsbench.tasks.hosted import HostedTask, live_board

_DISAGREEMENT = 0.15  # the share of cells that just one of two systems gets right, as in 2020
_LANGUAGE_SD = 0.03  # of their true difference in accuracy, from one language to the next
_Z = 1.96  # standard errors in half of a 95% interval
_WIDEST_MARGIN = 0.05
_FEWEST_LANGUAGES = 6  # with fewer, no paired permutation test can reach p < .05


def margin(task: Task) -> float:
    """Half the 95% interval to expect around two systems' difference in macro accuracy."""
    assert task.gold is not None
    marks = Marks.of(task.gold, np.where(task.scored, task.gold, UNKNOWN))
    by_cell = marks.macro_weights(task.groups)
    by_language = np.bincount(marks.item, by_cell)
    variance = _DISAGREEMENT * (by_cell @ by_cell) + _LANGUAGE_SD**2 * (by_language @ by_language)
    return float(_Z * np.sqrt(variance))


def publicity(source: Source, copied_from: Sequence[str]) -> Iterator[str]:
    """Whether the answers can be looked up, in the named databases that it repeats or elsewhere."""
    if copied_from:
        titles = " and ".join(DATABASES[name] for name in copied_from)
        yield (
            f"The answers are public: they are in {titles}, where anyone can look them up. The "
            "package's README forbids that, and `leaderboard` points out entries that seem to. "
            "Only unpublished data make a task safe."
        )
    elif source.metadata and source.credit:
        yield "If this CLDF dataset is published, anyone can look the answers up in it."
    elif headed := headed_like(source.task):
        titles = " and ".join(DATABASES[name] for name in headed)
        yield (
            f"Some features are headed like those of {titles}. Where it has the same languages, "
            "anyone can look those answers up."
        )


def warnings(task: HostedTask) -> Iterator[str]:
    """Whether the test set, or its live share, is too small."""
    if reason := _too_small(task):
        fewer_live = ", a smaller --live-share" if task.live else ""
        yield (
            f"This task is too small to tell similar systems apart: {reason}. A larger "
            f"--test-share{fewer_live} or fewer held-out groups would help."
        )
    elif task.live and (reason := _too_small(live_board(task))):
        yield f"The live board will be a rough guide only: {reason}."


def _too_small(task: Task) -> str | None:
    languages = int(task.scored.any(axis=1).sum())
    size = f"with {task.scored.sum():,} scored cells in {languages:,} languages"
    if languages < _FEWEST_LANGUAGES:
        return f"{size}, no difference can be significant"
    if (points := margin(task)) > _WIDEST_MARGIN:
        return f"{size}, a difference below about {points:.3f} in macro accuracy may be chance"
    return None


def notes(database: Task, task: Task, recipe: Recipe, given: Mapping[str, Any]) -> Iterator[str]:
    """Where the database lacks what the recipe goes by, and how the recipe was fitted to it."""
    level = task.controlled_by
    name = given.get("level", level)
    if not task.controlled:
        yield f"{_why_no_groups(database, recipe)}, so the test languages are a random sample."
        return
    if "level" not in given and not any(language.genus for language in task.languages):
        yield "The source has no genera, so families are held out."
    if loose := sum(not getattr(language, level) for language in task.languages):
        yield f"{loose:,} languages have no {name}, and form no group."
    if recipe.radius and (unplaced := np.isnan(task.coordinates).any(axis=1).sum()):
        yield f"{unplaced:,} languages have no coordinates, so the radius does not drop them."
    if "radius" not in given and recipe.radius < Recipe.radius:
        yield (
            f"The radius is {recipe.radius:g} km, since {Recipe.radius:,} km would drop too "
            "many of the languages for training."
        )
    tested = (task.part == "test").mean()
    if tested > 1.25 * given.get("test_share", 1):
        yield f"With the held-out groups, the test set has {tested:.0%} of the languages."


def _why_no_groups(database: Task, recipe: Recipe) -> str:
    if recipe.hold_out is not None:
        return "Nothing is held out"
    levels = [recipe.level] if recipe.level else ["genus", "family"]
    if any(getattr(language, level) for language in database.languages for level in levels):
        return "Each group is too small or too large to be drawn (--hold-out names one)"
    return "The source puts the languages in no groups (--level names a column that does)"
