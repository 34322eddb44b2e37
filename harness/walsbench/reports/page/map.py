"""What lies under a map's dots, and where they go."""

import json
import logging
import math

import numpy as np
from numpy.typing import NDArray

from walsbench.core.errors import WalsbenchError
from walsbench.datasets.registry import fetch
from walsbench.files.disk import read_text

log = logging.getLogger("walsbench")

_LAND_FILE = "ne_110m_land.json"
_ANTARCTICA = -60  # degrees of latitude


def coastlines() -> list[NDArray[np.float64]]:
    """Rings of longitude and latitude. There are none if they cannot be downloaded."""
    try:
        shapes = json.loads(read_text(fetch("land", optional=True) / _LAND_FILE))["features"]
    except WalsbenchError as error:
        log.warning("The map has a grid in place of land. %s", str(error).splitlines()[0])
        return []
    rings = (np.array(ring) for shape in shapes for ring in shape["geometry"]["coordinates"])
    return [ring for ring in rings if ring[:, 1].max() > _ANTARCTICA]


def land_path() -> str:
    """The coastlines as an SVG path, in tenths of a degree to the east and the south."""
    paths = []
    for ring in coastlines():
        tenths = np.rint(ring * [10, -10]).astype(int)
        steps = " ".join(map(str, np.diff(tenths, axis=0).ravel().tolist())).replace(" -", "-")
        paths.append(f"M{tenths[0, 0]} {tenths[0, 1]}l{steps}z")
    return "".join(paths)


def dot_at(latitude: float = math.nan, longitude: float = math.nan) -> dict[str, float | None]:
    """A place, or the lack of one, as the map's script takes it."""
    if math.isnan(latitude + longitude):
        return {"x": None, "y": None}
    return {"x": round(longitude, 4), "y": round(latitude, 4)}
