"""The 2020 recipe for making a task from a database."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from walsbench.errors import UsageError, WalsbenchError, unknown
from walsbench.formats.cells import key
from walsbench.tasks.geography import distances
from walsbench.tasks.model import UNKNOWN, Task

_GROUPS_WITHOUT_MACROAREAS = 6
_FAIR_SIZE = 8  # languages in a group worth holding out; the 2020 genera have 11 to 26


@dataclass(frozen=True)
class Recipe:
    """The defaults are those of 2020."""

    hold_out: tuple[str, ...] | None = None
    """The genera or families to hold out. `None` draws one per macro-area."""
    level: str | None = None
    """`genus` or `family`. `None` is genus, unless only families exist or are named."""
    radius: float = 1000
    """Other languages within this many kilometres of a held-out one are dropped."""
    min_features: int = 4
    min_languages: int = 10
    blanking: tuple[float, float] = (0.05, 0.95)
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.blanking[0] <= self.blanking[1] <= 1:
            raise UsageError("The blanking range must rise, and lie between 0 and 1.")
        if not all(x >= 0 for x in (self.radius, self.min_features, self.seed)):
            raise UsageError("The radius, the thresholds and the seed must not be negative.")
        if self.min_languages < 1:
            raise UsageError("A feature needs at least one language.")
        if self.level not in (None, "genus", "family"):
            raise unknown("level", str(self.level), ["genus", "family"])


def make_task(
    database: Task, recipe: Recipe, avoid: Collection[str] = ()
) -> tuple[Task, dict[str, int]]:
    """Split a database's known cells. Also returns how much each step dropped.

    Groups in `avoid` are drawn only where their macro-area has no other.
    """
    rng = np.random.default_rng(recipe.seed)
    level = _level(database, recipe)
    groups = np.array([getattr(language, level) for language in database.languages])
    filled = database.known != UNKNOWN
    rich = filled.sum(axis=1) >= recipe.min_features
    if not rich.any():
        raise WalsbenchError(f"No language has {recipe.min_features} features. Ask for fewer.")

    if recipe.hold_out is None:
        names = _draw(database, groups, rich, avoid, rng)
    else:
        names = _named(recipe.hold_out, set(groups[rich].tolist()) - {""}, level)
    held = rich & np.isin(groups, names)
    near = np.zeros(len(held), bool)
    for place in database.coordinates[held] if recipe.radius > 0 else ():
        near |= distances(database.coordinates, place[None])[:, 0] <= recipe.radius
    families = np.array([language.family for language in database.languages])
    unsure = (groups == "") & (families != "") & np.isin(families, families[held])
    rest = rich & ~held & ~near & ~unsure
    features = filled[rest].sum(axis=0) >= recipe.min_languages
    if not features.any():
        raise WalsbenchError(
            f"No feature has {recipe.min_languages} languages among the {rest.sum()} left for "
            "training. Lower the radius or the thresholds, or hold out less."
        )
    kept = (held | rest) & filled[:, features].any(axis=1)

    part = np.full(len(held), "train")
    others = rng.permutation(np.flatnonzero(rest & kept))
    twentieth = max(1, round(0.05 * len(others))) if len(others) > 2 else 0
    part[others[:twentieth]], part[others[twentieth : 2 * twentieth]] = "test", "dev"
    for name in names:
        members = rng.permutation(np.flatnonzero(kept & (groups == name)))
        part[members] = "test"
        part[members[: round(0.2 * len(members))]] = "dev"

    controlled = tuple(sorted(set(groups[held & kept].tolist())))
    task = replace(database, part=part, controlled=controlled, controlled_by=level)
    task = task.select(kept, features)
    task = task.hide(blank(task.known != UNKNOWN, task.part == "test", rng, recipe.blanking))
    if not task.asked.any():
        raise WalsbenchError("Too few languages are left for a test set.")
    return task, {
        "languages with too few features": int((~rich | ((held | rest) & ~kept)).sum()),
        "languages near a held-out one": int((rich & ~held & near).sum()),
        "languages with no genus, in a held-out one's family": int((rich & unsure & ~near).sum()),
        "features with too few languages": int((~features).sum()),
    }


def blank(
    filled: NDArray[np.bool_],
    languages: NDArray[np.bool_],
    rng: np.random.Generator,
    shares: tuple[float, float] = Recipe.blanking,
) -> NDArray[np.bool_]:
    """Which cells to ask: of each chosen language's filled ones, a uniformly drawn share.

    At least one cell is asked of each language that has any.
    """
    cells = filled[languages]
    counts = np.maximum(1, np.round(rng.uniform(*shares, len(cells)) * cells.sum(axis=1)))
    ranks = np.where(cells, rng.random(cells.shape), 2).argsort(axis=1).argsort(axis=1)
    asked = np.zeros_like(filled)
    asked[languages] = cells & (ranks < counts[:, None])
    return asked


def _level(database: Task, recipe: Recipe) -> str:
    genera = {key(language.genus) for language in database.languages} - {""}
    families = {key(language.family) for language in database.languages}
    named = set(map(key, recipe.hold_out or ()))
    only_families = named <= families and not named <= genera
    return recipe.level or ("family" if only_families or not genera else "genus")


def _named(names: Collection[str], groups: set[str], level: str) -> tuple[str, ...]:
    """The groups with these names, as the database spells them."""
    if absent := [name for name in names if key(name) not in map(key, groups)]:
        raise unknown(level, absent[0], groups)
    return tuple(sorted(group for group in groups if key(group) in map(key, names)))


def _draw(
    database: Task,
    groups: NDArray[np.str_],
    rich: NDArray[np.bool_],
    avoid: Collection[str],
    rng: np.random.Generator,
) -> tuple[str, ...]:
    """One group per macro-area, or six where there are no macro-areas.

    Groups of a fair size come first. Together they hold at most a quarter of the languages.
    """
    areas: dict[str, list[str]] = {}
    for at in np.flatnonzero(rich & (groups != "")):
        areas.setdefault(str(groups[at]), []).append(database.languages[at].macroarea)
    names = [str(name) for name in rng.permutation(sorted(areas))]
    room = rich.sum() / 4
    large = room / _GROUPS_WITHOUT_MACROAREAS
    names.sort(key=lambda x: (x in avoid, len(areas[x]) > large, -min(len(areas[x]), _FAIR_SIZE)))
    by_area = any(any(members) for members in areas.values())
    drawn: dict[str, str] = {}
    for name in names:
        area = max(sorted(set(areas[name])), key=areas[name].count)
        slot = area if by_area else str(len(drawn) % _GROUPS_WITHOUT_MACROAREAS)
        if slot and slot not in drawn and len(areas[name]) <= room:
            drawn[slot] = name
            room -= len(areas[name])
    return tuple(drawn.values())
