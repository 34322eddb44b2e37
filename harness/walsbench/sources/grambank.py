"""Grambank, from its tables and a wide table of its values."""

import csv
import io
from pathlib import Path

import numpy as np

from walsbench.formats.files import read_text
from walsbench.tasks.datasets import fetch
from walsbench.tasks.model import UNKNOWN, Feature, Language, Task

_VALUES = "grambank_v.1.0.3.csv"


def read_grambank() -> Task:
    folder = fetch("grambank")
    described = {row["ID"]: _language(row) for row in _table(folder / "languages.csv")}
    features = {feature.id: feature for feature in grambank_features()}
    header, *rows = csv.reader(read_text(folder / _VALUES).splitlines())
    numbers = {str(n): n for feature in features.values() for n in feature.labels}
    known = np.array([[numbers.get(x, UNKNOWN) for x in row[1:]] for row in rows], np.int32)
    languages = tuple(described[row[0]] for row in rows)
    return Task.database("grambank", languages, tuple(features[x] for x in header[1:]), known)


def grambank_features() -> list[Feature]:
    folder = fetch("grambank", ["codes.csv", "parameters.csv"])
    labels: dict[str, dict[int, str]] = {}
    for code in sorted(_table(folder / "codes.csv"), key=lambda code: int(code["Name"])):
        label = code["Description"].rstrip(".")
        labels.setdefault(code["Parameter_ID"], {})[int(code["Name"])] = label
    parameters = _table(folder / "parameters.csv")
    return [Feature(row["Name"].strip(), labels[row["ID"]], id=row["ID"]) for row in parameters]


def _language(row: dict[str, str]) -> Language:
    return Language(
        code=row["ID"],
        name=row["Name"],
        latitude=float(row["Latitude"] or "nan"),
        longitude=float(row["Longitude"] or "nan"),
        family=row["Family_name"],
        macroarea=row["Macroarea"],
        glottocode=row["Glottocode"],
    )


def _table(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(read_text(path), newline="")))
