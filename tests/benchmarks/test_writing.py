"""Writing all of WALS in each format, against pandas writing the same table."""

import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import walsbench

PEERS = {  # the file, and the table that pandas is given ready-made
    "long": ("out.csv", "cells"),
    "wide": ("out.csv", "cells"),
    "probabilities": ("out.csv", "probabilities"),
    "draws": ("out.csv", "draws"),
    "nexus": ("out.nex", "cells"),
    "cldf": ("out", "cells"),
    "xlsx": ("out.xlsx", "wide"),
}


@pytest.fixture(scope="module")
def filled(data):
    """Twenty copies of the filled table stand in for draws, which take as long to write."""
    filling = walsbench.impute("wals").filling
    return walsbench.Imputation(replace(filling, draws=np.stack([filling.value] * 20)))


@pytest.mark.parametrize("format", PEERS)
def test_writing_takes_half_of_pandas_time(benchmark, filled, format):
    """A CLDF dataset is also read, checked against its schema and copied, and may take twice."""
    path, table = PEERS[format]
    frame: pd.DataFrame = getattr(filled, table)
    seconds = []

    def ours():
        start = time.process_time()
        filled.save(path, format)
        seconds.append(time.process_time() - start)

    benchmark.pedantic(ours, rounds=2)
    start = time.process_time()
    frame.to_excel("peer.xlsx") if format == "xlsx" else frame.to_csv("peer.csv", index=False)
    peer = benchmark.extra_info["peer"] = time.process_time() - start
    print(f"{format}: ours {min(seconds):.2f} s, pandas {peer:.2f} s")
    assert min(seconds) < peer * (2 if format == "cldf" else 0.5)
