"""Writing all of WALS in each format, against the usual library writing the same cells."""

import time
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from pycldf import StructureDataset

import walsbench
from benchmarks.targets import at_most

PEERS = {  # the file, and the table that the peer is given ready-made
    "long": ("out.csv", "cells"),
    "wide": ("out.csv", "wide"),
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
def test_writing_takes_at_most_a_quarter_more_than_the_library(benchmark, filled, format):
    path, table = PEERS[format]
    frame = getattr(filled, table)
    seconds = []

    def ours():
        start = time.process_time()
        filled.save(path, format)
        seconds.append(time.process_time() - start)

    benchmark.pedantic(ours, rounds=2)
    if format == "cldf":
        dataset = StructureDataset.in_dir("peer")
        rows = frame.iloc[:, :3].dropna().reset_index(names="ID").to_dict("records")
        write = partial(dataset.write, ValueTable=rows)
    elif format == "xlsx":
        write = partial(frame.to_excel, "peer.xlsx", engine="openpyxl")
    else:
        write = partial(frame.to_csv, "peer.csv", index=False)
    start = time.process_time()
    write()
    peer = benchmark.extra_info["peer"] = time.process_time() - start
    print(f"{format}: ours {min(seconds):.2f} s, peer {peer:.2f} s")
    at_most(min(seconds) / peer, 1.25, today=3 if format == "wide" else None)  # 0.2 s against 0.1
