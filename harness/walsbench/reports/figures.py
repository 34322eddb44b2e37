"""A leaderboard as a figure for a paper: one column wide, and all in shades of grey."""

import io
import logging
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from walsbench.core.errors import UsageError, printable
from walsbench.ranking.leaderboard import THIN, Leaderboard, Part, Ranked
from walsbench.reports import wording
from walsbench.reports.terminal import wrap

log = logging.getLogger("walsbench")

_WIDTH = 3.03  # inches: a column of an ACL paper
_LINE, _GAP = 0.115, 0.06  # inches: a line of a label, and the space between two rows
_LABEL_WIDTH, _NOTE_WIDTH, _MOST_LINES = 22, 60, 3  # characters and lines
_MOST_SYSTEMS, _SYSTEMS_ACROSS = 100, 7
_ROWS_ON_A_PAGE, _FEWEST_ROWS = 22, 8
_STYLE: Any = {
    "font.size": 7,
    "text.parse_math": False,  # a name may hold a dollar sign
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.hashsalt": "walsbench",
    "savefig.dpi": 300,
    "savefig.pad_inches": 0.01,
    "axes.linewidth": 0.5,
    "ytick.major.size": 0,
    "xtick.major.width": 0.5,
}
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


def as_figure(board: Leaderboard, format: str) -> bytes:
    """The board's breakdown or else its ranking, as `pdf`, `svg` or `png`."""
    if not 0 < len(board.systems) <= _MOST_SYSTEMS:
        raise UsageError(f"A figure shows 1 to {_MOST_SYSTEMS} systems, not {len(board.systems)}.")
    by = next(iter(board.breakdowns), None)
    return saved(lambda: _breakdown(board, by) if by else _ranking(board), format, board.signature)


def saved(draw: Callable[[], Figure], format: str, title: str, cropped: bool = False) -> bytes:
    """A figure drawn in the style for papers. A `cropped` one is as large as what is drawn."""
    metadata = {"Title": title, **_UNDATED.get(format, {})}
    style = matplotlib.rc_context({**matplotlib.rcParamsDefault, **_STYLE})
    with style, warnings.catch_warnings(record=True, action="always") as caught:
        box = "tight" if cropped else None
        draw().savefig(file := io.BytesIO(), format=format, metadata=metadata, bbox_inches=box)
    if any("missing from font" in str(warning.message) for warning in caught or ()):
        log.warning("The figure's font lacks some letters of the names, and shows boxes for them.")
    return file.getvalue()


def _ranking(board: Leaderboard) -> Figure:
    systems = board.systems
    labels = [_label(wording.marked_name(system)) for system in systems]
    edges = _edges(labels)
    notes = ["Open circles are unconstrained."] * ("unconstrained" in board.tracks)
    if any(system.ranks["macro"].significant for system in systems):
        notes.append(f"{printable(wording.meaning_of_marks(board))} (p < 0.05).")
    figure = _figure(edges[-1] + 0.45, [*notes, *_unanswered(systems)])
    axes = figure.subplots()
    for system, y in zip(systems, _rows(axes, labels, edges), strict=True):
        score = system.scores["macro"]
        face = "black" if system.track == "constrained" else "white"
        axes.plot([score.low, score.high], [y, y], color="0.45", linewidth=1.2)
        axes.plot(score.value, y, "o", color="black", markerfacecolor=face, markersize=4)
        text = f"{score.value:.3f}" + wording.marks(system.ranks["macro"])
        axes.text(1.03, y, text, transform=axes.get_yaxis_transform(), va="center")
    for count in np.cumsum([len(track) for track in board.tracks.values()])[:-1]:
        axes.axhline(float(edges[count]), color="0.6", linewidth=0.5)
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.grid(axis="x", color="0.88", linewidth=0.5)
    axes.set_xlabel("Macro accuracy, 95% interval")
    axes.spines[["top", "right", "left"]].set_visible(False)
    return figure


def _breakdown(board: Leaderboard, by: str) -> Figure:
    """A shaded table, with a panel for every few systems and as many parts as fit a page."""
    starts = range(0, len(board.systems), _SYSTEMS_ACROSS)
    panels = [board.systems[start : start + _SYSTEMS_ACROSS] for start in starts]
    every, room = board.breakdowns[by], max(_FEWEST_ROWS, _ROWS_ON_A_PAGE // len(panels))
    largest = {part.label for part in sorted(every, key=lambda x: -x.cells)[:room]}
    parts = [part for part in every if part.label in largest]
    labels = [_label(f"{part.id} {part.name}".strip()) for part in parts]
    notes = [f"{wording.measure(by)} by {wording.part_name(by)}, in percent; the best in bold."]
    notes += [f"Italics: under {THIN} cells."] * any(part.thin for part in parts)
    notes += [f"The {len(parts)} of {len(every)} with the most cells."] * (len(every) > len(parts))
    longest = min(_LABEL_WIDTH, max(len(wording.marked_name(x)) for x in board.systems))
    height = len(panels) * (_edges(labels)[-1] + 0.06 * longest + 0.15)
    figure = _figure(height, [*notes, *_unanswered(board.systems)])
    for axes, systems in zip(
        figure.subplots(len(panels), squeeze=False)[:, 0], panels, strict=True
    ):
        _shade(axes, parts, labels, systems)
        axes.set_xlim(0, len(panels[0]))
    return figure


def _shade(axes: Axes, parts: list[Part], labels: list[str], systems: list[Ranked]) -> None:
    accuracy = [[part.accuracy[system.name] for system in systems] for part in parts]
    edges, columns = _edges(labels), np.arange(len(systems) + 1)
    # Even 100% stays light enough for black figures.
    axes.pcolormesh(columns, edges, accuracy, cmap="Greys", vmin=0.1, vmax=1.9, ec="white", lw=0.5)
    for part, y in zip(parts, _rows(axes, labels, edges), strict=True):
        for x, system in enumerate(systems):
            axes.text(
                x + 0.5,
                y,
                str(wording.percent(part.accuracy[system.name])),
                ha="center",
                va="center",
                weight="bold" if system.name in part.best else "normal",
                style="italic" if part.thin else "normal",
            )
    names = [_label(wording.marked_name(system), lines=2) for system in systems]
    axes.set_xticks(columns[:-1] + 0.5, names, rotation=90, multialignment="left", linespacing=0.9)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)


def _figure(height: float, notes: Sequence[str]) -> Figure:
    lines = wrap(" ".join(notes), _NOTE_WIDTH) if notes else []
    figure = Figure((_WIDTH, height + _LINE * len(lines)), layout="constrained")
    if lines:
        figure.supxlabel("\n".join(lines), x=0.01, ha="left", size=6.5)
    return figure


def _label(name: str, lines: int = _MOST_LINES) -> str:
    return "\n".join(wrap(wording.shortened(printable(name), lines * _LABEL_WIDTH), _LABEL_WIDTH))


def _edges(labels: list[str]) -> NDArray[np.float64]:
    """Where the rows with these labels start and end, in inches from the top."""
    return np.cumsum([0, *(_GAP + _LINE * (label.count("\n") + 1) for label in labels)])


def _rows(axes: Axes, labels: list[str], edges: NDArray[np.float64]) -> NDArray[np.float64]:
    """Label the rows, and return their middles."""
    middles = (edges[:-1] + edges[1:]) / 2
    axes.set_yticks(middles, labels, linespacing=1)
    axes.set_ylim(edges[-1], 0)
    return middles


def _unanswered(systems: list[Ranked]) -> list[str]:
    return ["‡ left cells unanswered."] * any(system.missing for system in systems)
