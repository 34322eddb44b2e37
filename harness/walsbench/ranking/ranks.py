"""Ranking systems by one metric, and by an accuracy as far as the paired tests allow."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from walsbench.core.progress import Report
from walsbench.entries.competitors import Competitor
from walsbench.metrics.intervals import ALPHA, Estimate
from walsbench.metrics.measures import METRICS, PROBABILITY_METRICS
from walsbench.metrics.significance import holm, paired_differences
from walsbench.ranking.leaderboard import Comparison, Lead, Rank
from walsbench.ranking.pool import Pool


@dataclass(frozen=True)
class Ranking:
    estimates: list[Estimate]
    """Like `ranks`, in the order of the systems."""
    ranks: list[Rank]
    leads: list[Lead]
    comparisons: list[Comparison]


def rank(
    pool: Pool,
    systems: Sequence[Competitor],
    metric: str,
    baselines: Sequence[str],
    seed: int,
    report: Report,
) -> Ranking:
    """Test every pair, or every system against each baseline, and correct for all those tests."""
    names, count = [x.name for x in systems], len(systems)
    a, b = np.triu_indices(count, 1)
    references = [names.index(name) for name in baselines]
    if references:
        pairs = [
            (at, reference)
            for number, reference in enumerate(references, 1)
            for at in range(count)
            if at not in references[:number]
        ]
        a, b = np.array(pairs, np.intp).reshape(-1, 2).T
    found = pool.contributions(systems, metric)
    moves = found.bootstrap(seed)
    tests = paired_differences(found, moves, (a, b), seed, report)
    corrected = holm(tests[-1])
    columns = (a.tolist(), b.tolist(), *tests.tolist(), corrected.tolist())
    comparisons = [
        Comparison(names[i], names[j], metric, *x) for i, j, *x in zip(*columns, strict=True)
    ]

    tested, apart = np.zeros((2, count, count), bool)
    tested[a, b] = tested[b, a] = True
    apart[a, b] = apart[b, a] = corrected < ALPHA
    scores, tracks = found.means, np.array([x.track for x in systems])
    ranks, leads = {}, []
    for track in dict.fromkeys(tracks.tolist()):
        rivals = np.flatnonzero(tracks == track)
        first, *rest = rivals[np.argsort(-scores[rivals], kind="stable")].tolist()
        for at in rivals.tolist():
            above, differ = scores[rivals] > scores[at], apart[at, rivals]
            directions = np.sign(scores[at] - scores[references]) * apart[at, references]
            ranks[at] = Rank(
                place=1 + int(above.sum()),
                best=None if baselines else 1 + int((differ & above).sum()),
                worst=None if baselines else len(rivals) - int((differ & ~above).sum()),
                significant=bool(apart[at, references or [first]].any()),
                against=dict(zip(baselines, map(int, directions), strict=True)),
            )
        if rest:
            second = rest[0]
            verdict = bool(apart[first, second]) if tested[first, second] else None
            margin = float(scores[first] - scores[second])
            leads.append(Lead(track, metric, names[first], names[second], margin, verdict))
        else:
            leads.append(Lead(track, metric, names[first], None, None, None))
    estimates = METRICS[metric].estimates(found, moves)
    return Ranking(estimates, [ranks[at] for at in range(count)], leads, comparisons)


def untested_ranks(scores: Mapping[str, float], metric: str) -> dict[str, Rank]:
    """By name, the places of some rivals by a metric that has no tests. Ties share a place."""
    sign = -1 if metric in PROBABILITY_METRICS else 1
    ordered = np.sort([sign * score for score in scores.values()])
    better = (len(ordered) - ordered.searchsorted(sign * x, "right") for x in scores.values())
    return {x: Rank(1 + int(n), None, None, False) for x, n in zip(scores, better, strict=True)}
