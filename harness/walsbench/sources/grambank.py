"""Grambank as a source, from three of its tables and a wide table of its values."""

from pathlib import Path

import numpy as np

from walsbench.core.task import UNKNOWN, Feature, Task
from walsbench.datasets.registry import fetch
from walsbench.files.language_columns import languages_in
from walsbench.files.table import read_plain
from walsbench.sources.source import Source, named_source

_VALUES = "grambank_v.1.0.3.csv"


def read_grambank() -> Source:
    folder = fetch("grambank")
    described = {x.code: x for x in languages_in(read_plain(folder / "languages.csv"))}
    by_id, values = _features(folder), read_plain(folder / _VALUES)
    features = tuple(by_id[heading] for heading in values.header[1:])
    numbers = {str(number): number for feature in features for number in feature.labels}
    columns = [[numbers.get(text, UNKNOWN) for text in column] for column in values.columns[1:]]
    languages = tuple(described[glottocode] for glottocode in values["glottocode"])
    known = np.array(columns, np.int32).T.copy()
    return named_source(Task.database("grambank", languages, features, known))


def _features(folder: Path) -> dict[str, Feature]:
    codes, parameters = read_plain(folder / "codes.csv"), read_plain(folder / "parameters.csv")
    rows = zip(codes["feature"], map(int, codes["name"]), codes.headed("description"), strict=True)
    labels: dict[str, dict[int, str]] = {}
    for feature, number, label in sorted(rows):
        labels.setdefault(feature, {})[number] = label.rstrip(".")
    named = zip(parameters["code"], parameters["name"], strict=True)
    return {id: Feature(name, labels[id], id=id) for id, name in named}
