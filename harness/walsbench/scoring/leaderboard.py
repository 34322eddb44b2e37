"""A leaderboard: plain data, computed from the marks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from walsbench.errors import unknown
from walsbench.progress import Report
from walsbench.scoring import statistics
from walsbench.scoring.breakdowns import Row, macro_method, overall
from walsbench.scoring.entries import Entry, Failure
from walsbench.scoring.pool import METRICS, Pool
from walsbench.scoring.published import published
from walsbench.scoring.signature import checksum, signature
from walsbench.scoring.standings import OUTCOMES, outcome, standings


@dataclass(frozen=True)
class Leaderboard:
    task: str
    """The task's caption."""
    signature: str
    macro_method: str
    splits: list[str]
    languages: int
    features: int
    cells: int
    baseline: str | None
    systems: list[Row]
    """By track, then by rank."""
    comparisons: list[Row]
    """A row per metric and tested pair. `difference` is `a` less `b`."""
    breakdowns: dict[str, list[Row]]
    published: list[Row]
    failed: list[Row]

    @property
    def tracks(self) -> dict[str, list[Row]]:
        tracks = dict.fromkeys(row["track"] for row in self.systems)
        return {track: [row for row in self.systems if row["track"] == track] for track in tracks}

    @property
    def repeated(self) -> bool:
        """Whether any score is a mean over folds or seeds."""
        return any(row["runs"] > 1 for row in self.systems)


def build(
    pool: Pool,
    failures: Sequence[Failure] = (),
    breakdowns: Sequence[str] = (),
    baseline: str | None = None,
    seed: int = 0,
    details: bool = False,
    report: Report = lambda *_: None,
) -> Leaderboard:
    """Rank the pool. `details` adds precision, recall and F1 to a breakdown by feature."""
    if baseline is not None and baseline not in pool.runs:
        raise unknown("baseline", baseline, pool.runs)
    rows = [_described(name, files) for name, files in pool.runs.items()]
    measured = {metric: pool.by_language(metric) for metric in METRICS}
    scores = {metric: shares.sum(axis=1).round(12) for metric, (_, shares, _) in measured.items()}
    order = np.lexsort((-scores["micro"], -scores["macro"], [row["track"] for row in rows]))
    rows = [rows[at] for at in order]
    names = [row["name"] for row in rows]

    a, b = np.triu_indices(len(rows), 1)
    if baseline is not None:
        a = np.delete(np.arange(len(rows)), names.index(baseline))
        b = np.full(len(a), names.index(baseline))
    comparisons = []
    for stage, (metric, (weights, shares, residuals)) in enumerate(measured.items()):

        def progress(done: float, total: float, stage: int = stage) -> None:
            report(stage + done / total, len(METRICS))

        score = scores[metric][order]
        moved = statistics.deviations(residuals[order], weights, pool.strata, seed)
        ends = (score[:, None] + statistics.margins(moved)).clip(0, 1)
        for row, *figures in zip(rows, score.tolist(), *ends.T.tolist(), strict=True):
            row |= zip((metric, f"{metric}_low", f"{metric}_high"), figures, strict=True)
        gaps = score[a] - score[b]
        low, high = (gaps + statistics.paired_margins(moved, a, b).T).clip(-1, 1)
        p = statistics.permutation_tests(shares[order], a, b, seed, progress)
        columns = {"difference": gaps, "low": low, "high": high, "p": p}
        columns["p_corrected"] = statistics.holm(p)
        tests = [
            {"a": names[i], "b": names[j], "metric": metric, **dict(zip(columns, x, strict=True))}
            for i, j, *x in zip(a, b, *(x.tolist() for x in columns.values()), strict=True)
        ]
        _rank(rows, tests, metric, baseline)
        comparisons += tests

    parts = {by: standings(pool, by, names, details) for by in breakdowns}
    for row in rows if parts else ():
        counts = Counter(outcome(part, row["name"]) for part in parts[breakdowns[0]])
        row |= {key: counts[key] for key in OUTCOMES}
    tasks = [split.task for split in pool.splits]
    return Leaderboard(
        task=(replace(tasks[0], split=f"{len(tasks)} folds") if tasks[1:] else tasks[0]).caption,
        signature=signature(pool.splits, seed),
        macro_method=macro_method(tasks[0]),
        splits=[task.split for task in tasks],
        languages=int(pool.language.max()) + 1,
        features=int(pool.feature.max()) + 1,
        cells=len(pool.language),
        baseline=baseline,
        systems=[{key: row[key] for key in _FIRST} | row for row in rows],
        comparisons=comparisons,
        breakdowns=parts,
        published=published(checksum(pool.splits)),
        failed=[{"name": x.name, "file": x.path, "error": x.cause} for x in failures],
    )


_FIRST = ("rank", "name", "track", *(m + end for m in METRICS for end in ("", "_low", "_high")))


def _described(name: str, files: list[Entry]) -> Row:
    """What is known of a system before any comparison. Counts are summed over its files."""
    scores = [overall(entry) for entry in files]
    row: Row = {"name": name, "track": max(entry.track for entry in files), "runs": len(files)}
    row["track_declared"] = all(entry.declared_track for entry in files)
    for metric in METRICS:
        row[f"{metric}_sd"] = (
            float(np.std([x[metric] for x in scores], ddof=1)) if files[1:] else None
        )
    row |= {key: sum(x[key] for x in scores) for key in ("correct", "cells", "missing")}
    row["edited"] = any(fault.kind == "edited" for entry in files for fault in entry.faults)
    records = [entry.record for entry in files if entry.record]
    for key in ("description", "settings", "resources", "command"):
        row[key] = getattr(records[0], key) if records else None
    row["seconds"] = sum(x.seconds for x in records) / len(records) if records else None
    row["peak_memory_mb"] = max((x.peak_memory_mb for x in records), default=None)
    return row


def rank_key(metric: str) -> str:
    return "rank" if metric == "macro" else f"{metric}_rank"


def _rank(rows: list[Row], tests: list[Row], metric: str, baseline: str | None) -> None:
    """Add each system's rank in its track, and what the tests say of it.

    `significant` is whether it differs from the baseline or else from its track's best system.
    """
    key = rank_key(metric)
    apart = {(x["a"], x["b"]) for x in tests if x["p_corrected"] < statistics.ALPHA}
    apart |= {(b, a) for a, b in apart}
    for row in rows:
        rivals = [x for x in rows if x["track"] == row["track"]]
        distinct = [x[metric] > row[metric] for x in rivals if (x["name"], row["name"]) in apart]
        reference = baseline or max(rivals, key=lambda x: x[metric])["name"]
        row[key] = 1 + sum(x[metric] > row[metric] for x in rivals)
        row[f"{key}_best"] = None if baseline else 1 + sum(distinct)
        row[f"{key}_worst"] = None if baseline else len(rivals) - distinct.count(False)
        row[f"{metric}_significant"] = (reference, row["name"]) in apart
