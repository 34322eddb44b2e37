"""Building a `Leaderboard` from the entries. What the public may see is decided here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from walsbench.errors import InputError, unknown
from walsbench.progress import Report
from walsbench.scoring.board import Leaderboard, Part
from walsbench.scoring.breakdowns import macro_method
from walsbench.scoring.competitors import Competitor
from walsbench.scoring.entrants import Describer, display_names, unscored
from walsbench.scoring.entries import Intake, caption
from walsbench.scoring.intervals import Estimate
from walsbench.scoring.metrics import ACCURACIES, METRICS, PROBABILITY_METRICS
from walsbench.scoring.pool import Pool
from walsbench.scoring.published import published
from walsbench.scoring.ranking import Ranking, rank
from walsbench.scoring.rules import Selection
from walsbench.scoring.signature import checksum, signature
from walsbench.scoring.significance import Difference, difference
from walsbench.scoring.standings import outcomes, standings, with_details
from walsbench.tasks.model import Task

WITHHELD = (
    "Only the ranking is shown, since anything finer would give away test answers. "
    "Once the task is over, --final adds the rest."
)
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
    describe = Describer(display_names([*systems, *(x for x, *_ in selection.apart)]), secret)
    baseline = _baseline(request.baseline, {x: describe.display_names[x] for x in names})

    rankings: dict[str, Ranking] = {}
    for done, metric in enumerate(ACCURACIES):
        progress = _within(report, done, len(ACCURACIES))
        rankings[metric] = rank(pool, systems, metric, baseline, request.seed, progress)
    of_probabilities = _probability_estimates(pool, systems, request.seed)
    breakdowns = {} if secret or not systems else _breakdowns(pool, systems, request)
    tallies = outcomes(next(iter(breakdowns.values())), names) if breakdowns else {}
    ranked = []
    for at, system in enumerate(systems):
        estimates = {metric: x.estimates[at] for metric, x in rankings.items()}
        estimates |= of_probabilities.get(system.name, {})
        ranks = {metric: x.ranks[at] for metric, x in rankings.items()}
        drop = _drop(pool, system, selection.controls.get(system.name), request.seed)
        ranked.append(describe.ranked(system, estimates, ranks, drop, tallies.get(system.name)))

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
        systems=ranked,
        leads=[lead for x in rankings.values() for lead in x.leads],
        comparisons=[test for x in rankings.values() for test in x.comparisons],
        breakdowns=breakdowns,
        published=published(checksum(pool.folds)),
        unranked=[describe.unranked(*apart) for apart in selection.apart],
        failed=unscored(intake.failures),
        passed_over=unscored(intake.passed_over),
    )


def _stage(task: Task, request: Request) -> Literal["live", "final"] | None:
    if task.on_live_board:
        return "live"
    return "final" if request.final and task.secret else None


def _within(report: Report, stage: int, stages: int) -> Report:
    return lambda done, total: report(stage + done / total, stages)


def _in_order(systems: list[Competitor], pool: Pool) -> list[Competitor]:
    """By track, then by macro and micro."""
    macro, micro = (pool.contributions(systems, metric).means for metric in ACCURACIES)
    order = sorted(range(len(systems)), key=lambda at: (systems[at].track, -macro[at], -micro[at]))
    return [systems[at] for at in order]


def _baseline(wanted: str | None, display: dict[str, str]) -> str | None:
    names = {shown: name for name, shown in display.items()} | {name: name for name in display}
    if wanted is not None and wanted not in names:
        raise unknown("baseline", wanted, names)
    return None if wanted is None else names[wanted]


def _probability_estimates(
    pool: Pool, systems: list[Competitor], seed: int
) -> dict[str, dict[str, Estimate]]:
    """By name and metric."""
    giving = [x for x in systems if x.gives_probabilities]
    estimates: dict[str, dict[str, Estimate]] = {x.name: {} for x in giving}
    for start in range(0, len(giving), _SYSTEMS_AT_ONCE):
        some = giving[start : start + _SYSTEMS_AT_ONCE]
        for metric in PROBABILITY_METRICS:
            found = pool.contributions(some, metric)
            figures = METRICS[metric].estimates(found, found.bootstrap(seed))
            for system, estimate in zip(some, figures, strict=True):
                estimates[system.name][metric] = estimate
    return estimates


def _drop(
    pool: Pool, system: Competitor, control: Competitor | None, seed: int
) -> dict[str, Difference]:
    if control is None:
        return {}
    return {x: difference(pool.contributions([system, control], x), seed) for x in ACCURACIES}


def _breakdowns(pool: Pool, systems: list[Competitor], request: Request) -> dict[str, list[Part]]:
    names, right = [x.name for x in systems], pool.terms(systems, "micro")
    found = {by: standings(pool, by, names, right) for by in request.breakdowns}
    if request.details and "feature" in found:
        found["feature"] = with_details(found["feature"], systems)
    return found
