"""Which entries are ranked. An entry's fate depends on its own team's entries alone."""

import logging
import re
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from statistics import fmean

from walsbench.errors import some
from walsbench.scoring.board import Status
from walsbench.scoring.competitors import Competitor
from walsbench.scoring.entries import mark
from walsbench.tasks.model import Rules

log = logging.getLogger("walsbench")
_UNTIMED = datetime.min.replace(tzinfo=UTC)


@dataclass
class Selection:
    ranked: list[Competitor] = field(default_factory=list)
    apart: list[tuple[Competitor, Status, str]] = field(default_factory=list)
    """Each with the reason."""
    controls: dict[str, Competitor] = field(default_factory=dict)
    """The anonymised runs, by the names of their plain partners."""
    limit: int | None = None
    """That of the ranked runs, on a board of trials."""


def select(competitors: list[Competitor], rules: Rules, is_hosted: bool) -> Selection:
    """Apply the task's rules. If all of one's own runs are trials, the largest are ranked."""
    limits = [x.limit for x in competitors if x.limit]
    only_trials = not is_hosted and len(limits) == len(competitors)
    selection = Selection(limit=max(limits, default=None) if only_trials else None)
    _warn_of_missing_times([x for x in competitors if is_hosted or x.upload.team], rules)
    teams = _grouped(competitors, lambda x: x.upload.owner)
    admitted = [
        x for team in teams for x in _admitted(sorted(team, key=_arrival), rules, selection)
    ]
    competing = _without_controls(_competing(admitted, selection), selection)
    for rivals in _grouped(competing, lambda x: (x.upload.owner, x.track)):
        selection.ranked += _counting(rivals, rules, selection)
    selection.ranked.sort(key=lambda x: x.name)
    selection.apart.sort(key=lambda x: x[0].name)
    return selection


def _admitted(team: list[Competitor], rules: Rules, selection: Selection) -> list[Competitor]:
    """Those that came by the deadline, up to the limit."""
    deadline, limit = rules.deadline, rules.limit
    admitted: list[Competitor] = []
    for entry in team:
        if deadline and entry.time and entry.time > deadline:
            reason = f"it came at {entry.time.isoformat(' ')}, after {deadline.isoformat(' ')}"
            selection.apart.append((entry, "late", reason))
        elif limit is not None and len(admitted) >= limit:
            reason = f"its team had used its limit of {limit} with {some(x.name for x in admitted)}"
            selection.apart.append((entry, "over the limit", reason))
        else:
            admitted.append(entry)
    return admitted


def _competing(competitors: list[Competitor], selection: Selection) -> list[Competitor]:
    """Those that are neither contrastive nor trials."""
    competing = []
    for entry in competitors:
        if entry.upload.listing.contrastive:
            selection.apart.append((entry, "contrastive", "it was entered for comparison only"))
        elif entry.limit != selection.limit:
            reason = f"it answers a sample of {entry.limit:,} cells, and is scored on those alone"
            selection.apart.append((entry, "trial", reason))
        else:
            competing.append(entry)
    return competing


def _without_controls(competitors: list[Competitor], selection: Selection) -> list[Competitor]:
    """An anonymised run is the control of the plain run of its system and settings beside it."""

    def setup(competitor: Competitor) -> tuple[object, ...]:
        upload, record = competitor.upload, competitor.records[0]
        folder = competitor.name.rpartition("/")[0]
        return upload.root, upload.team, folder, record.system, repr(record.settings)

    controls = set()
    for runs in _grouped((x for x in competitors if x.records), setup):
        plain = [x.name for x in runs if not x.records[0].anonymised]
        for control in (x for x in runs if plain and x.records[0].anonymised):
            selection.apart.append((control, "control", f"it is {plain[0]}, anonymised"))
            selection.controls |= dict.fromkeys(plain, control)
            controls.add(control)
    return [x for x in competitors if x not in controls]


def _counting(rivals: list[Competitor], rules: Rules, selection: Selection) -> list[Competitor]:
    """Of one team's entries in one track, in the order in which they came."""
    if rules.counts is None or len(rivals) == 1:
        return rivals
    if rules.counts == "last":
        chosen, why = rivals[-1], "its team's last"
        why += "" if all(x.time for x in rivals) else " by name, since times are lacking"
    else:
        chosen = max(reversed(rivals), key=_macro)
        why = "its team's best" + (" on the live board" if chosen.files[0].task.live else "")
    reason = f"{chosen.name} counts, as {why}"
    selection.apart += [(x, "replaced", reason) for x in rivals if x is not chosen]
    return [chosen]


def _macro(competitor: Competitor) -> float:
    """On the live languages if there are any, so that the final gold picks nothing."""
    scores = []
    for file in competitor.files:
        task = replace(file.task, on_live_board=bool(file.task.live))
        scores.append(mark(task, file.answers).macro(task.groups))
    return fmean(scores)


def _arrival(competitor: Competitor) -> tuple[datetime, list[str | int]]:
    """By time, and then by name with `run2` before `run10`."""
    pieces = re.split(r"([0-9]+)", competitor.name)
    return competitor.time or _UNTIMED, [int(x) if at % 2 else x for at, x in enumerate(pieces)]


def _warn_of_missing_times(competitors: list[Competitor], rules: Rules) -> None:
    untimed = [x.name for x in competitors if x.time is None]
    if untimed and (rules.deadline or rules.limit or rules.counts == "last"):
        log.warning(
            "The task's rules go by time, which only --entries gives. These count as in time, "
            "in the order of their names: %s.",
            some(untimed),
        )


def _grouped(
    competitors: Iterable[Competitor], key: Callable[[Competitor], Hashable]
) -> list[list[Competitor]]:
    groups: dict[Hashable, list[Competitor]] = {}
    for competitor in competitors:
        groups.setdefault(key(competitor), []).append(competitor)
    return list(groups.values())
