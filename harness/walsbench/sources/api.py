"""Reading any database."""

import os
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from walsbench.sources.cldf import read_cldf
from walsbench.sources.source import Source
from walsbench.tasks.datasets import fetch
from walsbench.tasks.wals import wals_languages


def read_source(source: str | os.PathLike[str], *, unknown: Collection[str] = ()) -> Source:
    """`wals`, or a CLDF StructureDataset's folder or metadata file."""
    marks = {"", "?", *unknown}
    if source != "wals":
        return read_cldf(Path(source), marks)
    files = ["StructureDataset-metadata.json", "values.csv", "languages.csv", "parameters.csv"]
    wals, described = read_cldf(fetch("wals", [*files, "codes.csv"]), marks), wals_languages()
    languages = tuple(described.get(x.code, x) for x in wals.task.languages)
    return replace(wals, task=replace(wals.task, languages=languages))
