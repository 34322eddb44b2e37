"""The named schemes for holding languages and cells out. Every such random draw is made here.

A scheme's draws never change, since stored runs and task recipes depend on them. A better way to
draw is a new scheme.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from walsbench.core.errors import UsageError
from walsbench.core.task import UNKNOWN, Task

Cells = NDArray[np.bool_]
"""A choice of cells, as a matrix of languages by features."""

BLANKING = (0.05, 0.95)
"""The least and the greatest share of a test language's cells that were asked in 2020."""
GAP_SHARE = 0.1
"""The share of the recorded cells that `hide_like_gaps` hides by default."""
BANDS = {0: "0", 1: "1–3", 4: "4–9", 10: "10–29", 30: "30–99", 100: "100 or more"}
"""How well described a language is: each band's label, by its least number of known cells."""

_GROUPS_WITHOUT_MACROAREAS = 6
_FAIR_SIZE = 8  # languages in a group worth holding out; the 2020 genera have 11 to 26
_SHARE_OF_2020 = 0.05  # of the languages outside the held-out groups, for test and again for dev
_HELD_OUT_DEV = 0.2  # the share of each held-out group that goes to dev
_FEWEST_OTHERS = (
    4  # test languages outside the held-out groups: they are a group in the macro score
)
_LIVE_STREAM = 1  # keeps the live draw apart from the recipe's, which has the same seed


def blank(
    filled: Cells,
    languages: NDArray[np.bool_],
    rng: np.random.Generator,
    shares: tuple[float, float] = BLANKING,
) -> Cells:
    """Which cells to ask: of each chosen language's filled ones, a uniformly drawn share.

    At least one cell is asked of each language that has any.
    """
    cells = filled[languages]
    counts = np.maximum(1, np.round(rng.uniform(*shares, len(cells)) * cells.sum(axis=1)))
    asked = np.zeros_like(filled)
    asked[languages] = cells & (_shuffled_ranks(cells, rng) < counts[:, None])
    return asked


def dev_cells(task: Task) -> Cells:
    """The cells that the dev split asks: the dev languages, blanked as test languages are."""
    return blank(task.known != UNKNOWN, task.part == "dev", np.random.default_rng(0))


def draw_groups(
    areas: Mapping[str, Sequence[str]],
    room: float,
    rng: np.random.Generator,
    avoid: Collection[str] = (),
    smallest: int = 1,
) -> tuple[str, ...]:
    """The groups to hold out: one per macro-area, or six where there are no macro-areas.

    `areas` has the macro-area of each language of each group. The drawn groups have at most `room`
    languages together, and at least `smallest` each. Those of a fair size come first, and those
    in `avoid` last.
    """
    names = [str(name) for name in rng.permutation(sorted(areas))]
    large = room / _GROUPS_WITHOUT_MACROAREAS
    names.sort(key=lambda x: (x in avoid, len(areas[x]) > large, -min(len(areas[x]), _FAIR_SIZE)))
    by_area = any(any(members) for members in areas.values())
    drawn: dict[str, str] = {}
    for name in names:
        area = max(sorted(set(areas[name])), key=areas[name].count)
        slot = area if by_area else str(len(drawn) % _GROUPS_WITHOUT_MACROAREAS)
        if slot and slot not in drawn and smallest <= len(areas[name]) <= room:
            drawn[slot] = name
            room -= len(areas[name])
    return tuple(drawn.values())


def draw_parts(
    others: NDArray[np.bool_],
    groups: Sequence[NDArray[np.bool_]],
    rng: np.random.Generator,
    test_share: float | None = None,
    dev_share: float | None = None,
) -> NDArray[np.str_]:
    """Each language's part: `train`, `dev` or `test`.

    The held-out `groups` go to test, but for a fifth of each that goes to dev. The `others` then
    fill test and dev up to their shares of all these languages. Without a share, a part gets a
    twentieth of the others, as in 2020.
    """
    part = np.full(len(others), "train")
    queue = rng.permutation(np.flatnonzero(others))
    to_dev = _HELD_OUT_DEV if dev_share is None else min(_HELD_OUT_DEV, 2 * dev_share)
    for group in groups:
        members = rng.permutation(np.flatnonzero(group))
        part[members] = "test"
        part[members[: round(to_dev * len(members))]] = "dev"

    total = len(queue) + (part != "train").sum()
    twentieth = max(1, round(_SHARE_OF_2020 * len(queue))) if len(queue) > 2 else 0
    tests = devs = twentieth
    if test_share is not None:
        fewest = min(_FEWEST_OTHERS, len(queue) // 4) if groups else 0
        tests = max(fewest, math.ceil(round(test_share * total, 6)) - (part == "test").sum())
    if dev_share is not None:
        devs = max(0, round(dev_share * total) - (part == "dev").sum())
    part[queue[:tests]], part[queue[tests : tests + devs]] = "test", "dev"
    return part


def live_languages(task: Task, share: float, seed: int) -> frozenset[str]:
    """The codes of about `share` of the test languages, drawn from each group in turn.

    A group of two or more has languages on both sides, so that the live and the final macro
    average are over the same groups.
    """
    rng = np.random.default_rng([seed, _LIVE_STREAM])
    groups, tested = np.array(task.groups), task.asked.any(axis=1)
    live: list[int] = []
    for group in np.unique(groups[tested]):
        members = rng.permutation(np.flatnonzero(tested & (groups == group)))
        count = min(max(1, round(share * len(members))), len(members) - 1)
        live.extend(members[:count])
    return frozenset(task.languages[at].code for at in live)


def sample_asked(task: Task, count: int) -> Task:
    """The task that asks only `count` of its cells. A larger sample includes every smaller one."""
    if count < 1:
        raise UsageError("A sample needs at least one cell.")
    cells = np.random.default_rng(0).permutation(np.flatnonzero(task.asked))
    if count >= len(cells):
        return task
    asked = np.zeros(task.asked.shape, bool)
    asked.flat[cells[:count]] = True
    gold = None if task.gold is None else np.where(asked, task.gold, UNKNOWN)
    return replace(task, asked=asked, gold=gold)


def cell_folds(cells: Cells, count: int, rng: np.random.Generator) -> list[Cells]:
    """The cells in `count` folds, with each language's spread evenly over them."""
    ranks = _shuffled_ranks(cells, rng)
    folds = (ranks + rng.integers(count, size=(len(cells), 1))) % count
    return [cells & (folds == fold) for fold in range(count)]


def hide_like_gaps(
    gaps: Cells, recorded: Cells, rng: np.random.Generator, share: float = GAP_SHARE
) -> Cells:
    """A share of the recorded cells, chosen by giving some languages the gaps of others.

    Cells hidden at random flatter a system: most belong to well-described languages, and have
    related features beside them. Real gaps lie in thinly described languages, whole topics at a
    time. Only where the gaps of others hide too few cells is the rest drawn at random.
    """
    wanted = math.ceil(share * recorded.sum())
    donors = rng.choice(np.flatnonzero(gaps.any(axis=1)), len(recorded))
    hidden: Cells = recorded & ~recorded[donors]
    sizes, bands = hidden.sum(axis=1), bands_of(recorded & ~hidden)
    turn = np.full(len(hidden), np.inf)  # bands take turns, and those with more gaps get more
    for band, total in enumerate(gaps_per_band(gaps, recorded)):
        members = rng.permutation(np.flatnonzero(bands == band))
        turn[members] = sizes[members].cumsum() / math.sqrt(total) if total else np.inf
    order = np.argsort(turn, kind="stable")
    hidden[order[(sizes[order].cumsum() > wanted) | np.isinf(turn[order])]] = False
    more = rng.choice(np.flatnonzero(recorded & ~hidden), wanted - hidden.sum(), replace=False)
    hidden.flat[more] = True
    return hidden


def bands_of(visible: Cells) -> NDArray[np.intp]:
    """Each language's place in `BANDS`."""
    return np.digitize(np.asarray(visible.sum(axis=1)), list(BANDS)[1:])


def gaps_per_band(gaps: Cells, recorded: Cells) -> NDArray[np.float64]:
    """How many of the gaps lie in the languages of each of the `BANDS`."""
    return np.asarray(np.bincount(bands_of(recorded), gaps.sum(axis=1), len(BANDS)), float)


def _shuffled_ranks(cells: Cells, rng: np.random.Generator) -> NDArray[np.intp]:
    """Each row's chosen cells numbered from 0 in a random order, and the others after them."""
    return np.where(cells, rng.random(cells.shape), 2).argsort(axis=1).argsort(axis=1)
