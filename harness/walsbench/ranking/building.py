"""Building a `Leaderboard` from the entries. What the public may see is decided here."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from walsbench.core.errors import InputError, UsageError, WalsbenchError, unknown
from walsbench.core.progress import Report, progress_bar
from walsbench.core.task import Task
from walsbench.entries.competitors import Competitor, competitors_among
from walsbench.entries.entry import caption, having, refuse_if_none_is_scored, warn
from walsbench.entries.manifest import apply_table
from walsbench.entries.reading import manifest_of
from walsbench.entries.rules import apply_rules
from walsbench.files.disk import resolved
from walsbench.files.outputs import PathLike
from walsbench.metrics.intervals import Estimate
from walsbench.metrics.measures import ACCURACIES, METRICS, PROBABILITY_METRICS
from walsbench.metrics.significance import Difference, difference
from walsbench.ranking.breakdowns import BY_FEATURE, BY_LANGUAGE, macro_method
from walsbench.ranking.entrants import Describer, display_names, unscored
from walsbench.ranking.leaderboard import Leaderboard, Part
from walsbench.ranking.pool import Pool, checksum, signature
from walsbench.ranking.published import published
from walsbench.ranking.ranks import Ranking, rank
from walsbench.ranking.request import Request
from walsbench.ranking.standings import outcomes, standings, with_details
from walsbench.tasks.hosted import HostedTask, live_board, live_of, rules_for
from walsbench.tasks.loading import with_areas

log = logging.getLogger("walsbench")

_ON_THE_PAGE = ("feature", "group", "family", "language", "known", "area", "macroarea")
WITHHELD = (
    "Only the ranking is shown, since anything finer would give away test answers. "
    "Once the task is over, --final adds the rest."
)
_SYSTEMS_AT_ONCE = 32  # whose probabilities are resampled together


def board_for(request: Request, format: str, out: PathLike | None = None) -> Leaderboard:
    """With what that format shows. `out` is where the report goes, and so is no entry."""
    entries, task = manifest_of(request.submissions, request.task, request.split)
    task = live_board(task) if request.live else task
    task, breakdowns = _with_breakdowns(task, request.by, format)
    own_files = {resolved(x) for x in (out, request.entries) if x is not None}
    entries = [x for x in entries if resolved(x.file.path.absolute()) not in own_files]
    if request.entries is not None:
        apply_table(entries, Path(request.entries), rules_for(task))

    has_teams = request.is_hosted and any(x.team for x in entries)
    fixed = has_teams or any((request.split, request.entries, request.live, request.final))
    competitors = competitors_among(entries, task, fixed)
    if not request.is_hosted:
        refuse_if_none_is_scored(entries)
    warn(entries)
    apply_rules(
        competitors,
        rules_for(competitors[0].first.task if competitors else task),
        request.is_hosted,
    )
    with progress_bar("Ranking") as progress:
        board = _build(task, competitors, request, breakdowns, format in ("csv", "json"), progress)
    _warn_of_secrets(board, task, request)
    failed, passed_over = having(entries, "failed"), having(entries, "passed over")
    return replace(board, failed=unscored(failed), passed_over=unscored(passed_over))


def _build(
    task: Task,
    competitors: list[Competitor],
    request: Request,
    wanted: Sequence[str],
    details: bool,
    report: Report,
) -> Leaderboard:
    """`wanted` names the breakdowns. With `details`, features get precision, recall and F1."""
    counting = [x for x in competitors if x.first.status == "ranked"]
    tasks = list(counting[0].tasks.values()) if counting else [task]
    pool = Pool(tasks)
    if not all(len(fold.cells) for fold in pool.folds):
        raise InputError("None of the cells that these runs answer is scored on this board.")
    secret = isinstance(tasks[0], HostedTask) and not (request.final or request.private)
    systems = _in_order(counting, pool)
    names = [x.name for x in systems]
    describe = Describer(display_names(competitors), secret)
    baseline = _baseline(request.baseline, {x: describe.display_names[x] for x in names})

    rankings: dict[str, Ranking] = {}
    for done, metric in enumerate(ACCURACIES):
        progress = _within(report, done, len(ACCURACIES))
        rankings[metric] = rank(pool, systems, metric, baseline, request.seed, progress)
    of_probabilities = _probability_estimates(pool, systems, request.seed)
    breakdowns = {} if secret or not systems else _breakdowns(pool, systems, wanted, details)
    tallies = outcomes(next(iter(breakdowns.values())), names) if breakdowns else {}
    ranked = []
    for at, system in enumerate(systems):
        estimates = {metric: x.estimates[at] for metric, x in rankings.items()}
        estimates |= of_probabilities.get(system.name, {})
        ranks = {metric: x.ranks[at] for metric, x in rankings.items()}
        drop = _drop(pool, system, system.control, request.seed)
        ranked.append(describe.ranked(system, estimates, ranks, drop, tallies.get(system.name)))

    stage = _stage(tasks[0], request)
    titled = replace(tasks[0], split=f"{len(tasks)} folds") if tasks[1:] else tasks[0]
    return Leaderboard(
        task=caption(titled, counting[0].first.limit if counting else None)
        + (f", {stage} board" if stage else ""),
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
        unranked=[describe.unranked(x) for x in competitors if x not in counting],
        failed=[],
        passed_over=[],
    )


def _stage(task: Task, request: Request) -> Literal["live", "final"] | None:
    if not isinstance(task, HostedTask):
        return None
    return "live" if task.on_live_board else "final" if request.final else None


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


def _breakdowns(
    pool: Pool, systems: list[Competitor], wanted: Sequence[str], details: bool
) -> dict[str, list[Part]]:
    names, right = [x.name for x in systems], pool.terms(systems, "micro")
    found = {by: standings(pool, by, names, right) for by in wanted}
    if details and "feature" in found:
        found["feature"] = with_details(found["feature"], systems)
    return found


def _with_breakdowns(task: Task, by: str | None, format: str) -> tuple[Task, list[str]]:
    """The breakdowns that the format shows, and the task with the areas that they need."""
    if by == "cell":
        raise UsageError("A leaderboard holds no single cells. `score --by cell` lists them.")
    if by and by not in (choices := [*BY_LANGUAGE, *BY_FEATURE]):
        raise unknown("breakdown", by, choices)
    task, breakdowns = with_areas(task, by), [by] if by else []
    if format != "html":
        return task, breakdowns
    try:
        task = with_areas(task, "area")
    except WalsbenchError as error:
        log.warning("The page comes without WALS's areas. %s", str(error).splitlines()[0])
    return task, list(dict.fromkeys([*_ON_THE_PAGE, *breakdowns]))


def _warn_of_secrets(board: Leaderboard, task: Task, request: Request) -> None:
    if board.withheld and request.by:
        log.warning(
            "--by %s is left out. %s `score --by` is for your own eyes.", request.by, board.withheld
        )
    if board.withheld and live_of(task) and not request.live:
        log.warning("This ranks by the final languages. While the task runs, publish --live.")
