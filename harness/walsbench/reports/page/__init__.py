"""The leaderboard as one HTML file. It needs no network, and its script only adds to it."""

import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from walsbench.core.errors import printable
from walsbench.metrics.intervals import ALPHA
from walsbench.metrics.measures import ACCURACIES
from walsbench.ranking.breakdowns import NOT_GIVEN
from walsbench.ranking.leaderboard import THIN, Leaderboard, Part
from walsbench.reports import appendices, wording
from walsbench.reports.page.axis import Axis, breakdown_axis, ranking_axis
from walsbench.reports.page.map import world_map

_FOLDER = Path(__file__).parent


def as_html(board: Leaderboard) -> str:
    templates = Environment(
        loader=FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=["jinja2.ext.do"],
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters |= {"text": _text, "plain": printable, "percent": wording.percent}
    parts = {by: x for by, x in board.breakdowns.items() if any(y.label != NOT_GIVEN for y in x)}
    index = {system.name: at for at, system in enumerate(board.systems)}
    templates.globals |= {
        "board": board,
        "parts": parts,
        "index": index,
        "tests": _tests(board, index) if parts else {},
        "world": world_map(parts.get("language", []), with_land=not board.simulated),
        "appendices": appendices,
        "wording": wording,
        "heat_cells": _heat_cells,
        "verbatim": lambda name: Markup((_FOLDER / name).read_text("utf-8")),
        "Axis": Axis,
        "ranking_axis": ranking_axis,
        "breakdown_axis": breakdown_axis,
        "ACCURACIES": ACCURACIES,
        "THIN": THIN,
    }
    return templates.get_template("templates/page.html").render() + "\n"


def _text(name: str) -> Markup:
    """A stranger's text. Its direction stays its own, and it may break after `_` or `/`."""
    breakable = Markup("<wbr>").join(re.split(r"(?<=[_/])", printable(name)))
    return Markup("<bdi>{}</bdi>").format(breakable)


def _heat_cells(part: Part) -> Markup:
    """A part's row of accuracies. A large board has too many for a template's loop."""
    best = set(part.best)
    cells = (
        f"<td data-system={at} style=--v:{share:.9g}{' class=best' * (name in best)}>"
        f"{wording.percent(share)}"
        for at, (name, share) in enumerate(part.accuracy.items())
    )
    return Markup("".join(cells))


def _tests(board: Leaderboard, index: dict[str, int]) -> dict[str, dict[str, str]]:
    """The paired tests for the script: five words each, rounded as they are shown."""
    tests: dict[str, dict[str, str]] = {metric: {} for metric in ACCURACIES}
    for a, b, metric, difference, low, high, _, p in board.comparisons:
        figures = f"{difference:.3f} {low:.3f} {high:.3f} {wording.p_value(p)} {p < ALPHA:d}"
        tests[metric][f"{index[a]} {index[b]}"] = figures
    return tests
