"""Whether a review finds errors that were planted in real databases."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import walsbench
from benchmarks.targets import at_least
from walsbench import UNKNOWN

TO_RARER, TO_COMMONER = -1, 1
SEEDS = range(3)  # the ranking was chosen on the seeds from 100


def planted(task, seed):
    """One cell in 200 gets a rarer value, and as many a commoner one, from another language."""
    encoding, known, rng = task.encoding, task.known.copy(), np.random.default_rng(seed)
    counts = np.bincount(encoding.column[encoding.column >= 0], minlength=encoding.width)
    cells = rng.permutation(np.argwhere(known != UNKNOWN))
    directions = np.zeros(known.shape, int)
    wanted = dict.fromkeys((TO_RARER, TO_COMMONER), len(cells) // 200)
    for row, feature in cells:
        values = encoding.column[:, feature]
        others = values[(values >= 0) & (values != values[row])]
        if not len(others):
            continue
        new = rng.choice(others)
        direction = TO_COMMONER if counts[new] > counts[values[row]] else TO_RARER
        if wanted[direction]:
            wanted[direction] -= 1
            known[row, feature], directions[row, feature] = encoding.number[new], direction
        if not any(wanted.values()):
            break
    return replace(task, known=known), directions


@cache
def reviewed(name, seed):
    """Down the list, each cell's chance, and the direction of the error that was planted in it."""
    source = walsbench.read_source(name)
    task, directions = planted(source.task, seed)
    found = walsbench.impute(replace(source, task=task), review=True).filling.contradicted
    order = np.argsort(-found.chance[found.cells], kind="stable")
    return found.chance[found.cells][order], directions[found.cells][order]


@pytest.mark.parametrize(
    ("name", "direction", "today"),
    [
        ("wals", TO_RARER, None),
        ("wals", TO_COMMONER, None),
        ("grambank", TO_RARER, 43),
        ("grambank", TO_COMMONER, 42),
    ],
)
def test_the_first_hundred(benchmark, data, name, direction, today):
    """Errors of the other direction are skipped. The database's own errors count as misses."""
    lists = benchmark.pedantic(lambda: [reviewed(name, seed)[1] for seed in SEEDS])
    hits = [int((x[x != -direction][:100] == direction).sum()) for x in lists]
    both = np.mean([(x[:100] != 0).sum() for x in lists])
    print(f"\n{name}, direction {direction}: {hits} of the first 100; {both:.0f} with both")
    at_least(np.mean(hits), 80, today)


@pytest.mark.parametrize("name", ["wals", "grambank"])
def test_the_chance_is_the_share_of_errors(benchmark, data, name):
    runs = benchmark.pedantic(lambda: [reviewed(name, seed) for seed in SEEDS])
    chance, directions = map(np.concatenate, zip(*runs, strict=True))
    share = (directions != 0).mean()
    print(f"\n{name}: {len(chance) / len(SEEDS):.0f} listed, at {chance.mean():.2f}; {share:.2f}")
    assert abs(chance.mean() - share) <= 0.1


def test_rare_traits_do_not_head_grambank_s_list(benchmark, data):
    filled = benchmark.pedantic(walsbench.impute, ["grambank"], {"review": True})
    found, observed = filled.contradicted, filled.cells.query("Status == 'observed'")
    shares = observed.groupby("Parameter_ID")["Value"].value_counts(normalize=True)
    first = zip(found["Parameter_ID"][:30], found["Observed"][:30], strict=True)
    rare = sum(shares[cell] < 0.1 for cell in first)
    italian = found.query("Language_Name == 'Italian' and Parameter_ID == 'GB121'").index[0] + 1
    print(f"\n{len(found)} listed; {rare} of the first 30 are rare; Italian's GB121 is {italian}")
    assert rare <= 10 and found["Note"].notna().all()
