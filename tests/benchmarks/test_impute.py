"""What `stacked` costs as a whole process: on one thread, from a cold cache, beside SoftImpute."""

import tempfile

import pandas as pd
import pytest

from benchmarks.peers import peer_file
from benchmarks.targets import at_most
from support import WALSBENCH
from walsbench import UNKNOWN
from walsbench.tasks.demo import simulate

OUT = ["--out", "filled.csv", "--force"]


def simulated(languages, features, density):
    world = simulate(languages, features, density, seed=7)
    about = world.language_table()[["genus", "family", "latitude", "longitude", "macroarea"]]
    values = pd.DataFrame(world.known, about.index).add_prefix("F").replace(UNKNOWN, "?")
    pd.concat([about, values], axis=1).to_csv(path := f"{languages}.csv")
    return path


@pytest.fixture
def cold(measure, data, tmp_path):
    def run(*arguments, threads=1):
        cache = tempfile.mkdtemp(dir=tmp_path)
        command = [*WALSBENCH, *arguments]
        seconds, megabytes = measure(command, XDG_CACHE_HOME=cache, OMP_NUM_THREADS=str(threads))
        print(f"\n| {' '.join(map(str, arguments))} | {seconds:.1f} s | {megabytes:,.0f} MB |")
        return seconds, megabytes

    return run


@pytest.mark.parametrize(
    ("job", "target", "today"),
    [
        (["run", "stacked"], 0.10, 0.2),
        (["impute", "wals", *OUT], 0.25, 0.7),
        (["impute", "grambank", *OUT], 0.45, 0.7),
        (["vectors", *OUT], 0.80, 1.65),
    ],
    ids=["run", "wals", "grambank", "vectors"],
)
def test_time_in_units_of_softimputes_on_the_shared_task(cold, job, target, today):
    unit, _ = cold("run", peer_file("SoftImpute"), "--out", "peer")
    at_most(cold(*job)[0] / unit, target, today)


def test_wals_beside_softimpute_on_the_same_job(measure, data):
    def run(*options, rounds=1):
        return measure([*WALSBENCH, "impute", "wals", *options], rounds)

    (seconds, megabytes), warm = run(*OUT), run("--language", "wel", rounds=5)[0]
    peer = run(*OUT, "--system", peer_file("SoftImpute"))[0]
    print(f"\n| WALS {seconds:.1f} s | one more language {warm:.2f} s | SoftImpute {peer:.1f} s |")
    assert warm / peer <= 0.0119 and megabytes <= 2048
    at_most(seconds / peer, 0.119, today=0.2)


def test_denser_and_larger_tables(cold):
    sources = ("wals", "grambank", simulated(26_620, 192, 0.15))
    wals, dense, large = (cold("impute", source, *OUT) for source in sources)
    assert dense[0] / wals[0] <= 4 and large[0] / wals[0] <= 15
    at_most(large[1], 1536, today=1650)
