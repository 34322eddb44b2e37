"""The tables that stand under a ranking in every format for people, the page included."""

from collections.abc import Sequence
from typing import Any

from walsbench.ranking.leaderboard import Entrant, Leaderboard, Unscored
from walsbench.reports.table import Column, Figure, Table
from walsbench.reports.wording import interval, p_value, signed_interval, unanswered

SYSTEM = Column("system")
_PROBABILITY_METRICS = {"log_loss": "log loss", "brier": "Brier", "ece": "ECE"}
_COSTS = {
    "calls": "calls",
    "replies_without_value": "replies without a value",
    "input_tokens": "input tokens",
    "output_tokens": "output tokens",
}


def team_column(entries: Sequence[Entrant | Unscored]) -> list[Column]:
    """One if a display name hides an entry's team, and else none."""
    is_hidden = any(x.team and not x.display_name.startswith(f"{x.team}/") for x in entries)
    return [Column("team")] if is_hidden else []


def further_measures(board: Leaderboard) -> list[Table]:
    """Those that any system has."""
    return [_probabilities(board), *controls_and_costs(board)] if board.systems else []


def controls_and_costs(board: Leaderboard) -> list[Table]:
    """The further measures that the page does not rank by."""
    return [x for x in (_anonymised(board), _costs(board)) if x.rows]


def not_ranked(board: Leaderboard) -> list[Table]:
    """Every entry and file that the ranking lacks, with the reason."""
    tables = (
        _shown_apart(board),
        _unscored("Failed, and not ranked", board.failed),
        _unscored("Passed over", board.passed_over),
    )
    return [table for table in tables if table.rows]


def _probabilities(board: Leaderboard) -> Table:
    columns, rows = [SYSTEM, Column("f1", "macro-F1")], []
    notes = ["Macro-F1 is the mean F1 of the values that occur as gold or as an answer."]
    for system in board.systems:
        row: dict[str, Any] = {"system": system.display_name, "f1": system.macro_f1}
        for metric in _PROBABILITY_METRICS.keys() & system.scores:
            score = system.scores[metric]
            row |= {metric: score.value, f"{metric} interval": Figure(interval(score))}
        rows.append(row)
    if not any("brier" in row for row in rows):
        return Table("Macro-F1", columns, rows, notes)
    for metric, heading in _PROBABILITY_METRICS.items():
        columns += [Column(metric, heading), Column(f"{metric} interval", "interval")]
    notes.append("The others judge probabilities, and lower is better. ECE is calibration error.")
    return Table("Macro-F1 and probabilities", columns, rows, [" ".join(notes)])


def _anonymised(board: Leaderboard) -> Table:
    rows = [
        {
            "system": system.display_name,
            "metric": metric,
            "drop": Figure(f"{drop.value:+.3f}"),
            "interval": Figure(signed_interval(drop.low, drop.high)),
            "p": Figure(p_value(drop.p)),
        }
        for system in board.systems
        for metric, drop in system.drop.items()
    ]
    columns = [SYSTEM, Column("metric"), Column("drop"), Column("interval", "95% interval")]
    note = "A large drop means that the system recalls the languages, and does not predict them."
    return Table("Accuracy lost when anonymised", [*columns, Column("p")], rows, [note])


def _costs(board: Leaderboard) -> Table:
    rows = [
        {"system": system.display_name} | {key: getattr(system.claims, key) for key in _COSTS}
        for system in board.systems
        if system.claims and system.claims.calls is not None
    ]
    columns = [SYSTEM, *(Column(*pair) for pair in _COSTS.items())]
    notes = []
    if any(row["replies_without_value"] for row in rows):
        notes.append("Where a reply named no value, the system's default answer was scored.")
    return Table("Calls to models, as the records claim", columns, rows, notes)


def _shown_apart(board: Leaderboard) -> Table:
    rows = [
        {
            "system": entry.display_name,
            "team": entry.team,
            "macro": entry.macro,
            "micro": entry.micro,
            "why": f"{entry.status}: {entry.reason}"
            + f" ({unanswered(entry)})" * bool(entry.missing),
        }
        for entry in board.unranked
    ]
    columns = [SYSTEM, *team_column(board.unranked), *map(Column, ("macro", "micro", "why"))]
    return Table("Shown apart, and not ranked", columns, rows)


def _unscored(title: str, files: list[Unscored]) -> Table:
    rows = [{"entry": x.display_name, "team": x.team, "why": x.reason} for x in files]
    return Table(title, [Column("entry"), *team_column(files), Column("why")], rows)
