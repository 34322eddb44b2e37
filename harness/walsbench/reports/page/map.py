"""The page's map. It is equirectangular: x is the longitude and y the negated latitude."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from walsbench.core.errors import WalsbenchError
from walsbench.core.task import OTHER
from walsbench.datasets.registry import fetch
from walsbench.files.disk import read_text
from walsbench.ranking.leaderboard import Part

log = logging.getLogger("walsbench")

Point = tuple[float, float]

_LAND_FILE = "ne_110m_land.json"
_GRID_DEGREES = 10
_MARGIN, _LEAST_MARGIN = 0.04, 3  # around a view's languages: a share of their span, and degrees


@dataclass(frozen=True)
class WorldMap:
    dots: dict[int, Point]
    """By the language's row in its breakdown."""
    whole: str
    """A view box around every dot."""
    views: dict[str, str]
    """The same for each held-out group."""
    land: str
    """A path in tenths of a degree, or nothing if the coastlines cannot be had."""
    grid: str


def world_map(languages: Sequence[Part], with_land: bool) -> WorldMap | None:
    """`None` if no language has coordinates."""
    dots = {at: _point(*part.place) for at, part in enumerate(languages) if part.place}
    if not dots:
        return None
    groups: dict[str, list[Point]] = {}
    for at, dot in dots.items():
        groups.setdefault(languages[at].group, []).append(dot)
    views = {name: _view_box(groups[name]) for name in sorted(groups) if name != OTHER}
    return WorldMap(dots, _view_box([*dots.values()]), views, _land() if with_land else "", _grid())


def _point(latitude: float, longitude: float) -> Point:
    return round((longitude + 180) % 360 - 180, 2), round(-latitude, 2)


def _view_box(points: Sequence[Point]) -> str:
    low, high = np.min(points, axis=0), np.max(points, axis=0)
    margin = np.maximum(_MARGIN * (high - low), _LEAST_MARGIN)
    return " ".join(f"{x:.1f}" for x in (*(low - margin), *(high - low + 2 * margin)))


def _land() -> str:
    try:
        shapes = json.loads(read_text(fetch("land", optional=True) / _LAND_FILE))["features"]
    except WalsbenchError as error:
        log.warning("The map has a grid in place of land. %s", str(error).splitlines()[0])
        return ""
    rings = []
    for ring in (ring for shape in shapes for ring in shape["geometry"]["coordinates"]):
        tenths = np.rint(np.array(ring) * [10, -10]).astype(int)
        steps = " ".join(map(str, np.diff(tenths, axis=0).ravel().tolist())).replace(" -", "-")
        rings.append(f"M{tenths[0, 0]} {tenths[0, 1]}l{steps}z")
    return "".join(rings)


def _grid() -> str:
    meridians = (f"M{x} -90v180" for x in range(-180, 181, _GRID_DEGREES))
    parallels = (f"M-180 {y}h360" for y in range(-90, 91, _GRID_DEGREES))
    return "".join([*meridians, *parallels])
