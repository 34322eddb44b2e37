"""Whether analyses pooled over `impute`'s draws find what the full data shows."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import walsbench
from support import WALSBENCH
from walsbench import UNKNOWN
from walsbench.splits.schemes import hide_like_gaps

DRAWS, FEWEST_LANGUAGES = 20, 100


def shares(table, whole):
    """Each value's share among the languages that have its feature in the whole data."""
    encoding = whole.encoding
    columns = encoding.columns_of(np.where(whole.known == UNKNOWN, UNKNOWN, table))
    counts = np.bincount(columns[columns >= 0], minlength=encoding.width)
    totals = encoding.totals(counts).clip(min=1)
    large = (whole.known != UNKNOWN).sum(axis=0)[encoding.feature] >= FEWEST_LANGUAGES
    share = (counts / totals)[large]
    return share, share * (1 - share) / totals[large]


def log_odds_ratios(table, whole):
    """For each pair of features, taken as the commonest value against the rest."""
    recorded = whole.known != UNKNOWN
    commonest = whole.encoding.best(whole.encoding.onehot().sum(axis=0)[None])
    sides = [recorded & (table == commonest), recorded & (table != commonest) & (table != UNKNOWN)]
    pairs = np.triu(recorded.T.astype(float) @ recorded >= FEWEST_LANGUAGES, 1)
    a, b, c, d = ((x.T.astype(float) @ y)[pairs] + 0.5 for x in sides for y in sides)
    return np.log(a * d / (b * c)), 1 / a + 1 / b + 1 / c + 1 / d


def covered(analysis, tables, whole):
    """Per figure, whether the interval by Rubin's rules holds the whole data's."""
    estimates, variances = np.array([analysis(table, whole) for table in tables]).swapaxes(0, 1)
    count, within = len(tables), variances.mean(axis=0)
    between = (1 + 1 / count) * estimates.var(axis=0, ddof=1) if count > 1 else 0
    freedom = max(1, count - 1) * (1 + (within + 1e-9) / (between + 1e-18)) ** 2
    margin = stats.t.ppf(0.975, freedom) * np.sqrt(within + between)
    return np.abs(estimates.mean(axis=0) - analysis(whole.known, whole)[0]) <= margin + 1e-12


def independent_draws(filling, rng):
    encoding, shares = filling.source.task.encoding, filling.prediction.probabilities
    guessed = filling.prediction.values != UNKNOWN
    for _ in range(DRAWS):
        drawn = encoding.best(np.log(shares + 1e-30) + rng.gumbel(size=shares.shape))
        yield np.where(guessed & (filling.value != UNKNOWN), drawn, filling.value)


def coverages(filling, whole, rng):
    estimate, variance = log_odds_ratios(whole.known, whole)
    associated = np.abs(estimate) > 3 * np.sqrt(variance)
    ways = {
        "best guesses": [filling.value],
        "independent draws": list(independent_draws(filling, rng)),
        "joint draws": filling.draws,
    }
    for way, tables in ways.items():
        pairs = covered(log_odds_ratios, tables, whole)
        yield way, (covered(shares, tables, whole).mean(), pairs.mean(), pairs[associated].mean())


@pytest.mark.parametrize(("name", "share"), [("wals", 0.5), ("grambank", 0.25)])
def test_pooled_intervals_cover(benchmark, data, name, share):
    source = walsbench.read_source(name)
    whole, recorded = source.task, source.task.known != UNKNOWN

    def run(seed):
        rng = np.random.default_rng(seed)
        known = np.where(hide_like_gaps(~recorded, recorded, rng, share), UNKNOWN, whole.known)
        thinned = replace(source, task=replace(whole, known=known))
        return dict(
            coverages(walsbench.impute(thinned, draws=DRAWS, seed=seed).filling, whole, rng)
        )

    runs = benchmark.pedantic(lambda: [run(seed) for seed in range(3)])
    means = {way: np.mean([x[way] for x in runs], axis=0) for way in runs[0]}
    for way, figures in means.items():
        print(f"\n| {name} | {way} | " + " | ".join(f"{x:.1%}" for x in figures) + " |", end="")
    assert means["joint draws"].min() >= 0.9


def test_twenty_draws_of_wals(benchmark, measure, data):
    command = [*WALSBENCH, "impute", "wals", "--draws", DRAWS, "--out", "draws.csv"]
    seconds, megabytes = benchmark.pedantic(measure, [command])
    print(f"\n| twenty draws of WALS | {seconds:.0f} s | {megabytes:,.0f} MB |")
    assert seconds <= 120 and megabytes <= 2048


def test_withholding_descent_and_place_weakens_their_effects(benchmark, data):
    """The log odds ratio of tone and Africa, which the manual's advice rests on."""

    def effects(**options):
        draws = walsbench.impute("wals", features="13A", draws=DRAWS, **options).draws.dropna(
            subset="13A"
        )
        groups = [draws[".imp"], draws["Macroarea"] == "Africa"]
        tonal = (draws["13A"] != "1").groupby(groups).mean().unstack()
        odds = np.log(tonal / (1 - tonal))
        return (odds[True] - odds[False]).to_numpy()

    def mean(**options):
        return np.mean([effects(seed=seed, **options) for seed in range(3)], axis=0)

    default, withheld = benchmark.pedantic(lambda: [mean(), mean(without="genealogy,geography")])
    observed, drawn, blind = default[0], default[1:].mean(), withheld[1:].mean()
    print(f"\nobserved {observed:.2f}, drawn {drawn:.2f}, drawn without {blind:.2f}")
    assert abs(drawn - observed) <= 0.3 and blind <= observed - 1
