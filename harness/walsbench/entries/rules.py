"""Which entries are ranked. An entry's fate depends on its own team's entries alone."""

import logging
import re
from collections.abc import Callable, Hashable, Iterable
from datetime import datetime
from statistics import fmean

from walsbench.core.errors import some
from walsbench.entries.competitors import Competitor
from walsbench.entries.entry import UNTIMED
from walsbench.metrics.marking import mark
from walsbench.tasks.hosted import Rules, live_board, live_of

log = logging.getLogger("walsbench")


def apply_rules(competitors: list[Competitor], rules: Rules, is_hosted: bool) -> None:
    """Set apart those that do not count. If all of one's own runs are trials, the largest count."""
    limits = [x.first.limit for x in competitors if x.first.limit]
    only_trials = not is_hosted and len(limits) == len(competitors)
    _warn_of_missing_times([x for x in competitors if is_hosted or x.first.team], rules)
    teams = _grouped(competitors, lambda x: x.first.owner)
    admitted = [x for team in teams for x in _admitted(sorted(team, key=_arrival), rules)]
    competing = _competing(admitted, max(limits, default=None) if only_trials else None)
    for rivals in _grouped(_without_controls(competing), lambda x: (x.first.owner, x.track)):
        _keep_one(rivals, rules)


def _admitted(team: list[Competitor], rules: Rules) -> list[Competitor]:
    """Those that came by the deadline, up to the limit."""
    deadline, limit = rules.deadline, rules.limit
    admitted: list[Competitor] = []
    for entry in team:
        if deadline and entry.first.time and entry.first.time > deadline:
            reason = (
                f"it came at {entry.first.time.isoformat(' ')}, after {deadline.isoformat(' ')}"
            )
            entry.set_apart("late", reason)
        elif limit is not None and len(admitted) >= limit:
            earlier = some(x.display_name for x in admitted)
            reason = f"its team had used its limit of {limit} with {earlier}"
            entry.set_apart("over the limit", reason)
        else:
            admitted.append(entry)
    return admitted


def _competing(competitors: list[Competitor], limit: int | None) -> list[Competitor]:
    """Those that are not contrastive, and answer the sample of this size or else all cells."""
    competing = []
    for entry in competitors:
        if entry.first.contrastive:
            entry.set_apart("contrastive", "it was entered for comparison only")
        elif entry.first.limit != limit:
            reason = (
                f"it answers a sample of {entry.first.limit:,} cells, and is scored on those alone"
            )
            entry.set_apart("trial", reason)
        else:
            competing.append(entry)
    return competing


def _without_controls(competitors: list[Competitor]) -> list[Competitor]:
    """An anonymised run is the control of the plain run of its system and settings beside it."""

    def setup(competitor: Competitor) -> tuple[object, ...]:
        entry, record = competitor.first, competitor.records[0]
        folder = competitor.name.rpartition("/")[0]
        return entry.root, entry.team, folder, record.system, repr(record.settings)

    controls = set()
    for runs in _grouped((x for x in competitors if x.records), setup):
        plain = [x for x in runs if not x.records[0].anonymised]
        for control in (x for x in runs if plain and x.records[0].anonymised):
            control.set_apart("control", f"it is {plain[0].display_name}, anonymised")
            for partner in plain:
                partner.control = control
            controls.add(control)
    return [x for x in competitors if x not in controls]


def _keep_one(rivals: list[Competitor], rules: Rules) -> None:
    """Of one team's entries in one track, in the order in which they came."""
    if rules.counts is None or len(rivals) == 1:
        return
    if rules.counts == "last":
        chosen, why = rivals[-1], "its team's last"
        why += "" if all(x.first.time for x in rivals) else " by name, since times are lacking"
    else:
        chosen = max(reversed(rivals), key=_macro)
        why = "its team's best" + (" on the live board" if live_of(chosen.first.task) else "")
    for rival in rivals:
        if rival is not chosen:
            rival.set_apart("replaced", f"{chosen.display_name} counts, as {why}")


def _macro(competitor: Competitor) -> float:
    """On the live languages if there are any, so that the final gold picks nothing."""
    scores = []
    for file in competitor.files:
        task = live_board(file.task) if live_of(file.task) else file.task
        scores.append(mark(task, file.answers).macro(task.groups))
    return fmean(scores)


def _arrival(competitor: Competitor) -> tuple[datetime, list[str | int]]:
    """By time, and then by name with `run2` before `run10`."""
    pieces = re.split(r"([0-9]+)", competitor.name)
    return competitor.first.time or UNTIMED, [
        int(x) if at % 2 else x for at, x in enumerate(pieces)
    ]


def _warn_of_missing_times(competitors: list[Competitor], rules: Rules) -> None:
    untimed = [x.name for x in competitors if x.first.time is None]
    if untimed and (rules.deadline or rules.limit or rules.counts == "last"):
        log.warning(
            "The task's rules go by time, which only --entries gives. "
            "These count as in time, in the order of their names: %s.",
            some(untimed),
        )


def _grouped(
    competitors: Iterable[Competitor], key: Callable[[Competitor], Hashable]
) -> list[list[Competitor]]:
    groups: dict[Hashable, list[Competitor]] = {}
    for competitor in competitors:
        groups.setdefault(key(competitor), []).append(competitor)
    return list(groups.values())
