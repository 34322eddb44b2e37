"""The 2020 recipe for making a task from a database, and its defaults for other databases."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from walsbench.core.errors import UsageError, WalsbenchError, unknown
from walsbench.core.geography import distances
from walsbench.core.spelling import key
from walsbench.core.task import UNKNOWN, Task
from walsbench.splits import schemes

LEVELS = ("genus", "family", "macroarea", "group")
"""The fields of a language by which groups can be held out."""

_MOST_HELD_OUT = 0.25  # of the languages, in drawn groups
_SMALL_DATABASE = 1000  # languages; below it, the shares of 2020 leave too few to test on
_SMALL_SHARES = {"test_share": 0.25, "dev_share": 0.1}
_GROUP_SIZES = (5, 2)  # the least size of a drawn group: the first that some group has
_RADII = (1000, 500, 200, 100, 50, 20, 10)  # kilometres
_MOST_DROPPED = 0.2  # of the other languages, by a default radius
_AMPLE = 500  # other languages; a radius that leaves this many may drop any share


@dataclass(frozen=True)
class Recipe:
    """The defaults are those of 2020."""

    hold_out: tuple[str, ...] | None = None
    """The groups to hold out. `None` draws one per macro-area."""
    level: str | None = None
    """One of `LEVELS`. `None` is genus, unless only families exist or are named."""
    radius: float = 1000
    """Other languages within this many kilometres of a held-out one are dropped."""
    min_features: int = 4
    min_languages: int = 10
    blanking: tuple[float, float] = schemes.BLANKING
    seed: int = 0
    test_share: float | None = None
    """Of the task's languages. `None` is the held-out ones and a twentieth of the others."""
    dev_share: float | None = None
    live_share: float | None = None
    """Of the test languages, for a live board."""
    min_group: int = 1
    """The fewest languages in a group that is drawn."""

    def __post_init__(self) -> None:
        if not 0 <= self.blanking[0] <= self.blanking[1] <= 1:
            raise UsageError("The blanking range must rise, and lie between 0 and 1.")
        if not all(x >= 0 for x in (self.radius, self.min_features, self.seed)):
            raise UsageError("The radius, the thresholds and the seed must not be negative.")
        if self.min_languages < 1:
            raise UsageError("A feature needs at least one language.")
        if self.level not in (None, *LEVELS):
            raise unknown("level", str(self.level), LEVELS)
        for name, share in {"test": self.test_share, "live": self.live_share}.items():
            if share is not None and not 0 < share < 1:
                raise UsageError(f"The {name} share must lie between 0 and 1, such as 0.25.")
        if not 0 <= (self.dev_share or 0) < 1 - (self.test_share or 0):
            shares = f"{self.test_share or 0:g} and {self.dev_share:g}"
            raise UsageError(f"Test and dev shares of {shares} must leave a share for training.")


@dataclass(frozen=True)
class _HeldOut:
    """The held-out groups of a database. Each array has an item per language."""

    level: str
    groups: NDArray[np.str_]
    usable: NDArray[np.bool_]
    """Whether it has enough features."""
    names: tuple[str, ...]

    @property
    def members(self) -> NDArray[np.bool_]:
        return self.usable & np.isin(self.groups, self.names)

    def kilometres(self, database: Task) -> NDArray[np.float64]:
        """From each language to the nearest held-out one; infinite without coordinates."""
        nearest = np.full(len(self.groups), np.inf)
        for place in database.coordinates[self.members]:
            nearest = np.minimum(nearest, distances(database.coordinates, place[None])[:, 0])
        return nearest


def suited_recipe(database: Task, avoid: Collection[str] = (), **options: Any) -> Recipe:
    """The recipe with these options, and for the others defaults that suit the database.

    A small database gets larger test and dev sets, no tiny group is drawn, and the radius leaves
    most languages for training. For WALS that comes to the recipe of 2020.
    """
    recipe = Recipe(**options)
    if _usable(database, recipe).sum() < _SMALL_DATABASE:
        options = _SMALL_SHARES | options
    for size in _GROUP_SIZES:
        recipe = Recipe(**{"min_group": size, **options})
        held = _held_out(database, recipe, np.random.default_rng(recipe.seed), avoid)
        if held.names:
            break
    if "radius" in options:
        return recipe
    others = held.kilometres(database)[held.usable & ~held.members]
    enough = min(_AMPLE, (1 - _MOST_DROPPED) * len(others))
    return replace(recipe, radius=next((x for x in _RADII if (others > x).sum() >= enough), 0))


def make_task(
    database: Task, recipe: Recipe, avoid: Collection[str] = ()
) -> tuple[Task, dict[str, int]]:
    """Split a database's known cells. Also returns how much each step dropped.

    Groups in `avoid` are drawn only where their macro-area has no other.
    """
    rng = np.random.default_rng(recipe.seed)
    held_out = _held_out(database, recipe, rng, avoid)
    groups, usable, held = held_out.groups, held_out.usable, held_out.members
    near = (held_out.kilometres(database) <= recipe.radius) & (recipe.radius > 0)
    families = np.array([language.family for language in database.languages])
    maybe_held = (groups == "") & (families != "") & np.isin(families, families[held])
    maybe_held &= held_out.level == "genus"
    rest = usable & ~held & ~near & ~maybe_held

    filled = database.known != UNKNOWN
    features = filled[rest].sum(axis=0) >= recipe.min_languages
    if not features.any():
        raise WalsbenchError(
            f"No feature has {recipe.min_languages} languages among the {rest.sum()} left for "
            "training. Lower the radius or the thresholds, or hold out less."
        )
    kept = (held | rest) & filled[:, features].any(axis=1)

    members = [kept & (groups == name) for name in held_out.names]
    part = schemes.draw_parts(rest & kept, members, rng, recipe.test_share, recipe.dev_share)
    controlled = tuple(sorted(set(groups[held & kept].tolist())))
    task = replace(database, part=part, controlled=controlled, controlled_by=held_out.level)
    task = task.select(kept, features)
    if not (task.part == "train").any():
        raise WalsbenchError("No language is left for training. Lower the test or dev share.")
    task = task.hide(
        schemes.blank(task.known != UNKNOWN, task.part == "test", rng, recipe.blanking)
    )
    if not task.asked.any():
        raise WalsbenchError("Too few languages are left for a test set.")
    return task, {
        "languages with too few features": int((~usable | ((held | rest) & ~kept)).sum()),
        "languages near a held-out one": int((usable & ~held & near).sum()),
        "languages with no genus, in a held-out one's family": int(
            (usable & maybe_held & ~near).sum()
        ),
        "features with too few languages": int((~features).sum()),
    }


def _usable(database: Task, recipe: Recipe) -> NDArray[np.bool_]:
    usable = np.asarray((database.known != UNKNOWN).sum(axis=1) >= recipe.min_features)
    if not usable.any():
        raise WalsbenchError(f"No language has {recipe.min_features} features. Ask for fewer.")
    return usable


def _held_out(
    database: Task, recipe: Recipe, rng: np.random.Generator, avoid: Collection[str]
) -> _HeldOut:
    level, usable = _level(database, recipe), _usable(database, recipe)
    groups = np.array([getattr(language, level) for language in database.languages])
    areas: dict[str, list[str]] = {}
    for at in np.flatnonzero(usable & (groups != "")):
        area = "" if database.areas_added else database.languages[at].macroarea
        areas.setdefault(str(groups[at]), []).append(area)
    if recipe.hold_out is not None:
        return _HeldOut(level, groups, usable, _named(recipe.hold_out, areas, level))
    room = usable.sum() * min(_MOST_HELD_OUT, recipe.test_share or 1)
    names = schemes.draw_groups(areas, room, rng, avoid, recipe.min_group)
    return _HeldOut(level, groups, usable, names)


def _level(database: Task, recipe: Recipe) -> str:
    genera = {key(language.genus) for language in database.languages} - {""}
    families = {key(language.family) for language in database.languages}
    named = set(map(key, recipe.hold_out or ()))
    only_families = named <= families and not named <= genera
    return recipe.level or ("family" if only_families or not genera else "genus")


def _named(names: Collection[str], groups: Collection[str], level: str) -> tuple[str, ...]:
    """The groups with these names, as the database spells them."""
    if absent := [name for name in names if key(name) not in map(key, groups)]:
        raise unknown(level, absent[0], groups)
    return tuple(sorted(group for group in groups if key(group) in map(key, names)))
