"""The leaderboard as one HTML file. It needs no network, and its script only adds to it."""

from collections.abc import Sequence

from markupsafe import Markup

from walsbench.core.task import OTHER
from walsbench.metrics.intervals import ALPHA
from walsbench.metrics.measures import ACCURACIES
from walsbench.ranking.breakdowns import NOT_GIVEN
from walsbench.ranking.leaderboard import THIN, Leaderboard, Part, Ranked, Score
from walsbench.reports import appendices, wording
from walsbench.reports.page.axis import Axis
from walsbench.reports.page.document import document
from walsbench.reports.page.map import dot_at, land_path

_METRICS = {
    "macro": "Macro",
    "micro": "Micro",
    "macro_f1": "Macro-F1",
    "log_loss": "Log loss",
    "brier": "Brier",
    "ece": "ECE",
}


def as_html(board: Leaderboard) -> str:
    parts = {by: x for by, x in board.breakdowns.items() if any(y.label != NOT_GIVEN for y in x)}
    index = {system.name: at for at, system in enumerate(board.systems)}
    metrics = {x: label for x, label in _METRICS.items() if _ranked(board.systems, x)}
    languages = parts.get("language", [])
    located = [part for part in languages if part.place]
    compared = bool(parts and board.comparisons)
    data = {
        "orders": {metric: _order(board, metric) for metric in ("macro", *metrics)},
        "tests": _tests(board, index) if compared else {},
        "places": [dot_at(*x.place or ()) | {"region": x.group} for x in languages],
    }
    needed = {"breakdowns": True, "compare": compared, "map": located, "profile": parts}
    return document(
        "report",
        [*(script for script, need in needed.items() if need), "print"],
        data,
        board=board,
        parts=parts,
        index=index,
        names={system.name: _full_name(system) for system in board.systems},
        metrics=metrics,
        compared=compared,
        located=bool(located),
        comes_with={"macro": " ".join(x for x in metrics if x != "micro"), "micro": "micro"},
        land=land_path() if located and not board.simulated else "",
        regions=sorted({part.group for part in located} - {OTHER}),
        appendices=appendices,
        wording=wording,
        ranked=_ranked,
        score_of=_score_of,
        heat_cells=_heat_cells,
        Axis=Axis,
        ACCURACIES=ACCURACIES,
        THIN=THIN,
    )


def _full_name(system: Ranked) -> str:
    """With the team, if the display name hides it."""
    has_team = appendices.team_column([system])
    return f"{system.display_name} ({system.team})" if has_team else system.display_name


def _ranked(systems: Sequence[Ranked], metric: str) -> list[Ranked]:
    """Those that have a place by this metric, by track and then by place."""
    having = (system for system in systems if metric in system.ranks)
    return sorted(having, key=lambda system: (system.track, system.ranks[metric].place))


def _order(board: Leaderboard, metric: str) -> list[int]:
    """The systems' numbers as the tables list them. Those without a place come last."""
    numbers = {system.name: at for at, system in enumerate(board.systems)}
    systems = (*_ranked(board.systems, metric), *board.systems)
    return list(dict.fromkeys(numbers[system.name] for system in systems))


def _score_of(system: Ranked, metric: str) -> Score:
    """Macro-F1 has no interval."""
    f1 = system.macro_f1
    return Score(f1, f1, f1, None) if metric == "macro_f1" else system.scores[metric]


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
