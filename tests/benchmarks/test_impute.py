"""What `walsbench impute` costs as a whole process."""

import pandas as pd

from benchmarks.targets import at_most
from support import ROOT, WALSBENCH, write
from walsbench import UNKNOWN
from walsbench.tasks.demo import simulate

PEER = f"""import sys; sys.path.append({str(ROOT / "tests")!r})
from benchmarks import peers
class Peer(peers.SoftImpute): pass
"""


def simulated(languages, features, density):
    world = simulate(languages, features, density, seed=7)
    about = world.language_table()[["genus", "family", "latitude", "longitude", "macroarea"]]
    values = pd.DataFrame(world.known, about.index).add_prefix("F").replace(UNKNOWN, "?")
    pd.concat([about, values], axis=1).to_csv(path := f"{languages}.csv")
    return path


def test_time_and_memory(benchmark, measure, data):
    def run(source, *options):
        return measure([*WALSBENCH, "impute", source, "--out", "filled.csv", *options])

    figures = {
        "WALS, from a cold cache": benchmark.pedantic(run, ["wals"]),
        "one more language of WALS": measure(
            [*WALSBENCH, "impute", "wals", "--language", "wel"], 5
        ),
        "WALS, with SoftImpute as the system": run("wals", "--system", write("peer.py", PEER)),
        "Grambank, from a cold cache": run("grambank"),
        "simulated, ten times WALS's languages": run(simulated(26_620, 192, 0.15)),
    }
    for name, (seconds, megabytes) in figures.items():
        print(f"\n| {name} | {seconds:.1f} s | {megabytes:,.0f} MB |", end="")
    (seconds, megabytes), warm, peer, dense, large = figures.values()
    assert warm[0] / peer[0] <= 0.0119
    assert dense[0] / seconds <= 4 and large[0] / seconds <= 15
    assert megabytes <= 2048 and large[1] <= 8192
    at_most(seconds / peer[0], 0.119, today=0.2)
