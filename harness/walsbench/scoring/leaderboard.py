"""Building a `Leaderboard` from the entries. What the public may see is decided here."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean, stdev
from typing import Any, Literal

import numpy as np

from walsbench.errors import InputError, unknown
from walsbench.plugins.secrets import hide_in_name
from walsbench.progress import Report
from walsbench.scoring.board import Leaderboard, Part, Ranked, Score, Status, Unranked, Unscored
from walsbench.scoring.breakdowns import macro_method
from walsbench.scoring.contenders import Contender
from walsbench.scoring.entries import Failure, Intake, caption
from walsbench.scoring.intervals import Estimate
from walsbench.scoring.marks import Marks
from walsbench.scoring.metrics import ACCURACIES, METRICS, PROBABILITY_METRICS
from walsbench.scoring.pool import Pool
from walsbench.scoring.privacy import claims_of, public_text
from walsbench.scoring.published import published
from walsbench.scoring.ranking import Ranking, rank
from walsbench.scoring.rules import Selection
from walsbench.scoring.signature import checksum, signature
from walsbench.scoring.significance import difference
from walsbench.scoring.standings import outcomes, standings, with_details
from walsbench.tasks.model import Task

WITHHELD = (
    "Only the ranking is shown, since anything finer would give away test answers. "
    "Once the task is over, --final adds the rest."
)
_SECRET_DIGITS = 3  # more digits of a log loss would let crafted probabilities read out the gold
_SYSTEMS_AT_ONCE = 32  # whose probabilities are resampled together


@dataclass(frozen=True, kw_only=True)
class Request:
    """What is asked of a leaderboard."""

    breakdowns: Sequence[str] = ()
    details: bool = False
    """Whether a breakdown by feature gets precision, recall and F1."""
    baseline: str | None = None
    seed: int = 0
    final: bool = False
    """Whether the task is over, so that its gold is no secret."""
    private: bool = False
    """Whether the board stays with the one who holds the gold."""


def build(
    task: Task, selection: Selection, intake: Intake, request: Request, report: Report
) -> Leaderboard:
    tasks = list(selection.ranked[0].tasks.values()) if selection.ranked else [task]
    pool = Pool(tasks)
    if not all(len(fold.cells) for fold in pool.folds):
        raise InputError("None of the cells that these runs answer is scored on this board.")
    secret = tasks[0].secret and not (request.final or request.private)
    systems = _in_order(selection.ranked, pool)
    names = [x.name for x in systems]
    display = _display_names([*systems, *(x for x, *_ in selection.apart)])
    baseline = _baseline(request.baseline, {x: display[x] for x in names})

    rankings: dict[str, Ranking] = {}
    for done, metric in enumerate(ACCURACIES):
        progress = _within(report, done, len(ACCURACIES))
        rankings[metric] = rank(pool, systems, metric, baseline, request.seed, progress)
    estimates = _probability_estimates(pool, systems, request.seed)
    breakdowns = {} if secret or not systems else _breakdowns(pool, systems, request)
    tallies = outcomes(next(iter(breakdowns.values())), names) if breakdowns else {}

    def ranked(at: int, system: Contender) -> Ranked:
        marks = [file.marks for file in system.files]
        scores = {m: _score(system, m, x.estimates[at]) for m, x in rankings.items()}
        of_probabilities = estimates.get(system.name, {})
        for metric, estimate in of_probabilities.items():
            scores[metric] = _score(system, metric, estimate, _SECRET_DIGITS if secret else None)
        macro_f1 = fmean(x.macro_f1 for x in marks)
        control = selection.controls.get(system.name)
        return Ranked(
            **_described(system, display),
            correct=sum(x.correct for x in marks),
            scores=scores,
            macro_f1=round(macro_f1, _SECRET_DIGITS) if secret else macro_f1,
            ranks={metric: x.ranks[at] for metric, x in rankings.items()},
            calibration=(
                Marks.concatenate(marks).calibration() if of_probabilities and not secret else []
            ),
            drop={
                metric: difference(pool.contributions([system, control], metric), request.seed)
                for metric in ACCURACIES
                if control
            },
            outcomes=tallies.get(system.name),
        )

    stage = _stage(tasks[0], request)
    titled = replace(tasks[0], split=f"{len(tasks)} folds") if tasks[1:] else tasks[0]
    return Leaderboard(
        task=caption(titled, selection.limit) + (f", {stage} board" if stage else ""),
        signature=signature(pool.folds, request.seed),
        macro_method=macro_method(tasks[0]),
        simulated=task.simulated,
        stage=stage,
        withheld=WITHHELD if secret else None,
        splits=[x.split for x in tasks],
        languages=int(pool.language.max()) + 1,
        features=int(pool.feature.max()) + 1,
        cells=pool.width,
        baseline=baseline,
        systems=[ranked(at, system) for at, system in enumerate(systems)],
        leads=[lead for x in rankings.values() for lead in x.leads],
        comparisons=[test for x in rankings.values() for test in x.comparisons],
        breakdowns=breakdowns,
        published=published(checksum(pool.folds)),
        unranked=[_unranked(*apart, display, secret) for apart in selection.apart],
        failed=_unscored(intake.failures),
        passed_over=_unscored(intake.passed_over),
    )


def _stage(task: Task, request: Request) -> Literal["live", "final"] | None:
    if task.on_live_board:
        return "live"
    return "final" if request.final and task.secret else None


def _within(report: Report, stage: int, stages: int) -> Report:
    return lambda done, total: report(stage + done / total, stages)


def _in_order(systems: list[Contender], pool: Pool) -> list[Contender]:
    """By track, then by macro and micro."""
    macro, micro = (pool.contributions(systems, metric).means for metric in ACCURACIES)
    return [systems[at] for at in np.lexsort((-micro, -macro, [x.track for x in systems]))]


def _display_names(systems: list[Contender]) -> dict[str, str]:
    """The organiser's, followed by the entry's own name where several would look the same."""
    wanted = {x.name: x.upload.listing.display_name or x.name for x in systems}
    uses = Counter(wanted.values())
    return {name: x if uses[x] == 1 or x == name else f"{x} ({name})" for name, x in wanted.items()}


def _baseline(wanted: str | None, display: dict[str, str]) -> str | None:
    names = {shown: name for name, shown in display.items()} | {name: name for name in display}
    if wanted is not None and wanted not in names:
        raise unknown("baseline", wanted, names)
    return None if wanted is None else names[wanted]


def _probability_estimates(
    pool: Pool, systems: list[Contender], seed: int
) -> dict[str, dict[str, Estimate]]:
    """By name and metric, for the systems that give probabilities in all their files."""
    giving = [x for x in systems if all(file.distributions for file in x.files)]
    estimates: dict[str, dict[str, Estimate]] = {x.name: {} for x in giving}
    for start in range(0, len(giving), _SYSTEMS_AT_ONCE):
        some = giving[start : start + _SYSTEMS_AT_ONCE]
        for metric in PROBABILITY_METRICS:
            found = pool.contributions(some, metric)
            figures = METRICS[metric].estimates(found, found.bootstrap(seed))
            for system, estimate in zip(some, figures, strict=True):
                estimates[system.name][metric] = estimate
    return estimates


def _breakdowns(pool: Pool, systems: list[Contender], request: Request) -> dict[str, list[Part]]:
    names, right = [x.name for x in systems], pool.terms(systems, "micro")
    found = {by: standings(pool, by, names, right) for by in request.breakdowns}
    if request.details and "feature" in found:
        found["feature"] = with_details(found["feature"], systems)
    return found


def _per_run(system: Contender, metric: str) -> list[float]:
    return [x.marks.score(metric, x.task.groups) for x in system.files if len(x.marks)]


def _score(system: Contender, metric: str, estimate: Estimate, digits: int | None = None) -> Score:
    sd = stdev(_per_run(system, metric)) if len(system.files) > 1 else None
    figures: list[Any] = [estimate.value, estimate.low, estimate.high, sd]
    return Score(*(round(x, digits) if digits and x else x for x in figures))


def _described(system: Contender, display: dict[str, str]) -> dict[str, Any]:
    """The fields of `Entrant`."""
    files = system.files
    return {
        "name": system.name,
        "display_name": display[system.name],
        "team": system.upload.team,
        "time": system.time,
        "track": system.track,
        "track_declared": all(x.declared_track for x in files),
        "runs": len(files),
        "edited": any(fault.kind == "edited" for x in files for fault in x.faults),
        "asked": sum(len(x.answers) for x in files),
        "missing": sum(x.missing for x in files),
        "cells": sum(len(x.marks) for x in files),
        "claims": claims_of(system.records) if system.records else None,
    }


def _unranked(
    system: Contender, status: Status, reason: str, display: dict[str, str], secret: bool
) -> Unranked:
    """A score past the limit would defeat it, and a trial's would tell which cells are live."""
    fields = _described(system, display)
    is_telling = status == "over the limit" or (system.limit and system.files[0].task.live)
    if (secret and is_telling) or not fields["cells"]:
        return Unranked(
            **fields | {"cells": 0}, status=status, reason=reason, macro=None, micro=None
        )
    macro, micro = (fmean(_per_run(system, metric)) for metric in ACCURACIES)
    return Unranked(**fields, status=status, reason=reason, macro=macro, micro=micro)


def _unscored(failures: list[Failure]) -> list[Unscored]:
    found = []
    for failure in failures:
        file = failure.upload.file
        # A cause starts with the file's location, or with that of the record beside it.
        cause = failure.cause.removeprefix(hide_in_name(file.location.removesuffix(file.name)))
        folders = "".join(f"{part}/" for part in file.parts[:-1])
        texts = (public_text(hide_in_name(folders + x)) for x in (file.name, cause))
        found.append(Unscored(failure.upload.name, *texts))
    return sorted(found, key=lambda x: (x.name, x.file))
