"""One feature's map for a paper, as wide as the text of a page."""

import math
import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Bbox
from numpy.typing import NDArray

from walsbench.core.errors import InputError, printable
from walsbench.core.task import Language
from walsbench.imputing.atlas.contents import Atlas, atlas_of
from walsbench.imputing.atlas.symbols import SYMBOLS, Symbol
from walsbench.imputing.filled import FilledTask, Status
from walsbench.reports.figures import saved
from walsbench.reports.page.map import coastlines
from walsbench.reports.wording import shortened

_WIDTH = 6.28  # inches: the text of an ACL paper
_FLATTEST, _TALLEST = 0.36, 0.62  # the map's height over its width
_MARGIN, _NARROWEST = 1.18, 16  # around the languages: a factor, and degrees
_NOTE_WIDTH, _LONGEST_VALUE, _MOST_LABELS = 130, 95, 60  # characters, characters and languages
_SIDES = (
    ((5, 0), "left", "center"),
    ((-5, 0), "right", "center"),
    ((0, 5), "center", "bottom"),
    ((0, -5), "center", "top"),
)
_INK, _LAND = "#17202c", "#e7e5df"
_BASES = {Status.PREDICTED: "guessed", Status.LOOKED_UP: "looked up", Status.OBSERVED: "observed"}
"""From the bottom up."""


def map_figure(filling: FilledTask, format: str) -> bytes:
    """The map of the one selected feature, as `pdf`, `svg` or `png`."""
    atlas = atlas_of(filling)
    return saved(lambda: _figure(atlas), format, atlas.features[0].title, cropped=True)


def _figure(atlas: Atlas) -> Figure:
    places = np.array([(x.longitude, x.latitude) for x in atlas.languages])
    filled, located = np.isin(atlas.status[:, 0], list(_BASES)), ~np.isnan(places).any(axis=1)
    rows = np.flatnonzero(filled & located)
    if not len(rows):
        raise InputError("No language has both coordinates and a value, so there is no map.")
    view, shape = _view(places[rows])
    places[:, 0] = (places[:, 0] - view.x0) % 360 + view.x0

    figure = Figure((_WIDTH, _WIDTH * shape))
    axes = figure.add_axes((0, 0, 1, 1), xlim=view.intervalx, ylim=view.intervaly)
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set_color("0.75")
    axes.set_title(textwrap.fill(printable(atlas.features[0].title), 90), loc="left", weight="bold")
    has_land = not atlas.simulated and _draw_land(axes)
    _draw_dots(axes, atlas, places, rows, shape)
    if len(rows) <= _MOST_LABELS:
        _draw_names(axes, [atlas.languages[row] for row in rows], places[rows])
    legend = _draw_legend(axes, atlas, rows)
    notes = _notes(atlas, rows, int((filled & ~located).sum()), has_land)
    place: Any = {"xy": (0, 0), "xycoords": (axes, legend), "xytext": (0, -2)}
    axes.annotate(notes, **place, textcoords="offset points", va="top", size=6, color="0.25")
    return figure


def _view(places: NDArray[np.float64]) -> tuple[Bbox, float]:
    """The narrowest view of these places, which may lie across 180°, and its height over width."""
    longitudes = np.sort(places[:, 0] % 360)
    gaps = np.diff(longitudes, prepend=longitudes[-1] - 360)
    span, south, north = 360 - gaps.max(), places[:, 1].min(), places[:, 1].max()
    x, y = longitudes[gaps.argmax()] + span / 2, (south + north) / 2
    stretch = 1 / math.cos(math.radians(min(abs(y), 65)))
    height = _MARGIN * (north - south) * stretch
    width = min(360, max(_MARGIN * span, height / _TALLEST, _NARROWEST))
    height = max(height, _FLATTEST * width)
    degrees = height / stretch
    return Bbox.from_bounds(x - width / 2, y - degrees / 2, width, degrees), height / width


def _draw_land(axes: Axes) -> bool:
    """Whether there is any."""
    rings = [
        Path(ring + np.array([turn, 0])) for ring in coastlines() for turn in (-360, 0, 360, 720)
    ]
    if seen := [ring for ring in rings if ring.get_extents().overlaps(axes.viewLim)]:
        axes.add_artist(PathPatch(Path.make_compound_path(*seen), color=_LAND, lw=0.2, zorder=0))
    return bool(seen)


def _marker(symbol: Symbol, status: Status, size: float) -> dict[str, Any]:
    """`size` is a circle's diameter in points."""
    corners, angle, radius = symbol.shape
    is_solid = status == Status.OBSERVED
    return {
        "linestyle": "",
        "marker": (corners, 0, angle),
        "markersize": size * radius * (0.75 if status == Status.PREDICTED else 1),
        "markerfacecolor": symbol.colour if is_solid else "white",
        "markeredgecolor": _INK if is_solid else symbol.colour,
        "markeredgewidth": size / (14 if is_solid else 7),
    }


def _draw_dots(
    axes: Axes, atlas: Atlas, places: NDArray[np.float64], rows: NDArray[np.intp], shape: float
) -> None:
    """Observed dots lie on top of the others, and rare values on top of common ones."""
    size = float(np.clip(28 * _WIDTH * math.sqrt(shape / max(1, len(rows))), 2.8, 6))
    values, statuses = atlas.value[rows, 0], atlas.status[rows, 0]
    for status in _BASES:
        for value in np.argsort(-np.bincount(values), kind="stable"):
            x, y = places[rows[(values == value) & (statuses == status)]].T
            axes.plot(x, y, **_marker(SYMBOLS[atlas.features[0].symbols[value]], status, size))
            if status == Status.LOOKED_UP:
                axes.plot(x, y, "o", color=_INK, markersize=0.36 * size, markeredgewidth=0)


def _draw_names(axes: Axes, languages: list[Language], places: NDArray[np.float64]) -> None:
    """Each on a side where it covers no dot or other name, if there is one."""
    taken = [Bbox([dot, dot]).padded(3) for dot in axes.transData.transform(places)]
    for language, place in zip(languages, places, strict=True):
        name = shortened(printable(language.name or language.code))
        for offset, across, up in _SIDES:
            text = axes.annotate(
                name, place, offset, textcoords="offset points", ha=across, va=up, size=6
            )
            box = text.get_window_extent()
            if not box.count_overlaps(taken) and axes.bbox.count_contains(box.corners()) == 4:
                taken.append(box)
                break
            text.remove()


def _draw_legend(axes: Axes, atlas: Atlas, rows: NDArray[np.intp]) -> Legend:
    """Each value on the map, with its count of each kind."""
    feature, values, statuses = atlas.features[0], atlas.value[rows, 0], atlas.status[rows, 0]
    kinds = [status for status in reversed(_BASES) if status in statuses]
    handles, labels = [], []
    for value in np.unique(values).tolist():
        counts = (f"{((values == value) & (statuses == x)).sum():,}" for x in kinds)
        name = shortened(printable(feature.values[value]), _LONGEST_VALUE)
        labels.append(f"{name} ({' + '.join(counts)})")
        marker = _marker(SYMBOLS[feature.symbols[value]], Status.OBSERVED, 5)
        handles.append(Line2D([], [], **marker))
    columns = int(np.clip(_LONGEST_VALUE // max(map(len, labels), default=1), 1, 4))
    place: Any = {"loc": "upper left", "bbox_to_anchor": (0, 0), "borderaxespad": 0.2}
    spacing: Any = {"handlelength": 1, "handletextpad": 0.4, "labelspacing": 0.35}
    return axes.legend(handles, labels, ncols=columns, frameon=False, **place, **spacing)


def _notes(atlas: Atlas, rows: NDArray[np.intp], unplaced: int, has_land: bool) -> str:
    looks = {
        Status.OBSERVED: "Solid symbols are observed.",
        Status.LOOKED_UP: "Those with a dot are looked up in another database.",
        Status.PREDICTED: f"Hollow ones are guessed by {atlas.system}.",
    }
    kinds = [status for status in looks if status in atlas.status[rows, 0]]
    notes = [looks[status] for status in kinds]
    notes += [f"Counts are {' + '.join(_BASES[status] for status in kinds)}."] * (len(kinds) > 1)
    notes += [atlas.features[0].accuracy]
    notes += [f"Languages left out for lack of coordinates: {unplaced:,}."] * bool(unplaced)
    credit = [f"{line}." for line in atlas.credit.splitlines() if line]
    credit += ["Land: Natural Earth."] * has_land + ["Simulated data."] * atlas.simulated
    paragraphs = (printable(" ".join(lines)) for lines in (notes, credit) if lines)
    return "\n".join(textwrap.fill(text, _NOTE_WIDTH) for text in paragraphs)
