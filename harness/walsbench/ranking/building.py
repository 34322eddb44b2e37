"""Building a `Leaderboard` from the entries. What the public may see is decided here."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Literal

from walsbench.core.errors import InputError, UsageError, WalsbenchError, printable, unknown
from walsbench.core.progress import Report, progress_bar
from walsbench.core.task import Task
from walsbench.entries.competitors import Competitor, competitors_among
from walsbench.entries.entry import Entry, caption, having, refuse_if_none_is_scored, warn
from walsbench.entries.lookups import warn_of_lookups
from walsbench.entries.manifest import apply_table
from walsbench.entries.reading import manifest_of
from walsbench.entries.rules import apply_rules
from walsbench.files.disk import resolved
from walsbench.files.outputs import PathLike
from walsbench.metrics.intervals import Estimate
from walsbench.metrics.measures import ACCURACIES, METRICS, PROBABILITY_METRICS
from walsbench.metrics.significance import Difference, difference
from walsbench.ranking.breakdowns import BY_FEATURE, BY_LANGUAGE, macro_method
from walsbench.ranking.entrants import Describer
from walsbench.ranking.leaderboard import Leaderboard, Part, Ranked
from walsbench.ranking.pool import Pool, checksum, signature
from walsbench.ranking.published import published
from walsbench.ranking.ranks import Ranking, rank, untested_ranks
from walsbench.ranking.request import Request
from walsbench.ranking.standings import outcomes, standings, with_details
from walsbench.tasks.hosted import HostedTask, live_board, live_of, rules_for
from walsbench.tasks.loading import with_areas

log = logging.getLogger("walsbench")

_ON_THE_PAGE = ("feature", "group", "family", "language", "known", "area", "macroarea")
WITHHELD = "While the task runs, only the ranking is shown: anything finer would give answers away."
_SYSTEMS_AT_ONCE = 32  # whose probabilities are resampled together


def boards_for(
    requests: Sequence[Request], format: str, out: PathLike | None = None
) -> list[Leaderboard]:
    """With what that format shows. `out` is where the report goes, and so is no entry."""
    found = [_manifest(request, out) for request in requests]
    _rename([entry for entries, _ in found for entry in entries], requests[0].rename)
    return [_board(request, *x, format) for request, x in zip(requests, found, strict=True)]


def _manifest(request: Request, out: PathLike | None) -> tuple[list[Entry], Task]:
    entries, task = manifest_of(request.submissions, request.task, request.split)
    task = _at_its_stage(task, request)
    own_files = {resolved(x) for x in (out, request.table) if x is not None}
    entries = [x for x in entries if resolved(x.file.path.absolute()) not in own_files]
    if request.table:
        apply_table(entries, request.table, rules_for(task))
    return entries, task


def _board(request: Request, entries: list[Entry], task: Task, format: str) -> Leaderboard:
    task, breakdowns = _with_breakdowns(task, request.by, format)
    has_teams = any(x.team for x in entries)
    is_hosted = request.is_hosted or (has_teams and bool(live_of(task)))
    is_fixed = any((request.split, request.table, request.live, request.final))
    competitors = competitors_among(entries, task, is_fixed or (is_hosted and has_teams))
    if not is_hosted:
        refuse_if_none_is_scored(entries)
    warn(entries)
    if is_hosted or not request.private:
        warn_of_lookups(entries)
    apply_rules(
        competitors, rules_for(competitors[0].first.task if competitors else task), is_hosted
    )
    with progress_bar("Ranking") as progress:
        board = _build(task, competitors, request, breakdowns, format in ("csv", "json"), progress)
    if board.withheld and request.by:
        log.warning(
            "--by %s is left out, since it would give answers away. --final adds it once the task "
            "is over, and `score --by` is for your own eyes.",
            request.by,
        )
    unscored = Describer(secret=bool(board.withheld)).unscored
    failed, passed_over = having(entries, "failed"), having(entries, "passed over")
    return replace(board, failed=unscored(failed), passed_over=unscored(passed_over))


def _at_its_stage(task: Task, request: Request) -> Task:
    """The final languages are scored only once the task is declared over."""
    deadline = rules_for(task).deadline
    if request.final and deadline and datetime.now(UTC) <= deadline:
        danger = (
            f"{task.caption} is open until {deadline.isoformat(' ')}, and the final board gives "
            "its answers away."
        )
        if not request.force:
            raise UsageError(f"{danger} Drop --final, or close the task early with --force.")
        log.warning("%s", danger)
    return live_board(task) if request.live or (live_of(task) and not request.final) else task


def _rename(entries: list[Entry], pairs: Sequence[str]) -> None:
    """A name may have `=` in it, as `knn-neighbours=5` has, so the longest that fits is meant."""
    present = {name for x in entries for name in (x.name, x.display_name) if name}
    new_names = {}
    for pair in pairs:
        old = max((x for x in present if pair.startswith(f"{x}=")), key=len, default="")
        if "=" in pair and not old:
            raise unknown("system", pair.partition("=")[0], present)
        new_names[old] = printable(pair.removeprefix(f"{old}=").strip())
        if not (old and new_names[old]):
            raise UsageError(f"--rename takes OLD=NEW, not {pair!r}.")
    for entry in entries:
        old = entry.display_name if entry.display_name in new_names else entry.name
        entry.display_name = new_names.get(old, entry.display_name)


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
    describe, baselines = Describer(secret), _baselines(request.baselines, systems)

    rankings: dict[str, Ranking] = {}
    for done, metric in enumerate(ACCURACIES):
        progress = _within(report, done, len(ACCURACIES))
        rankings[metric] = rank(pool, systems, metric, baselines, request.seed, progress)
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

    _add_untested_ranks(ranked)
    stage = _stage(tasks[0], request)
    titled = replace(tasks[0], split=f"{len(tasks)} folds") if tasks[1:] else tasks[0]
    return Leaderboard(
        task=caption(titled, counting[0].first.limit if counting else None)
        + (f", {stage} board" if stage else ""),
        signature=signature(pool.folds, request.seed),
        macro_method=macro_method(tasks[0]),
        simulated=task.simulated,
        stage=stage,
        date=datetime.now(UTC).replace(second=0, microsecond=0) if stage == "live" else None,
        withheld=WITHHELD if secret else None,
        splits=[x.split for x in tasks],
        languages=int(pool.language.max()) + 1,
        features=int(pool.feature.max()) + 1,
        cells=pool.width,
        baselines=baselines,
        systems=ranked,
        leads=[describe.lead(lead) for x in rankings.values() for lead in x.leads],
        comparisons=[
            describe.comparison(test) for x in rankings.values() for test in x.comparisons
        ],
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


def _baselines(wanted: Iterable[str], systems: list[Competitor]) -> list[str]:
    """Their names. A system may also be called by its display name."""
    names = {x.display_name: x.name for x in systems} | {x.name: x.name for x in systems}
    if strange := [name for name in wanted if name not in names]:
        raise unknown("baseline", strange[0], names)
    return list(dict.fromkeys(names[name] for name in wanted))


def _add_untested_ranks(systems: list[Ranked]) -> None:
    for track in {system.track for system in systems}:
        rivals = {x.name: x for x in systems if x.track == track}
        scores = {"macro_f1": {name: x.macro_f1 for name, x in rivals.items()}}
        for metric in PROBABILITY_METRICS:
            giving = (x for x in rivals.values() if metric in x.scores)
            scores[metric] = {x.name: x.scores[metric].value for x in giving}
        for metric, by_name in scores.items():
            for name, place in untested_ranks(by_name, metric).items():
                rivals[name].ranks[metric] = place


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
