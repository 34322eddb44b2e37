"""The public `vectors`."""

from __future__ import annotations

import io
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from walsbench.core.errors import UsageError, unknown
from walsbench.datasets.registry import credit_notice, notice_path
from walsbench.files.disk import is_stream
from walsbench.files.outputs import Outputs, PathLike, format_of
from walsbench.files.spreadsheet import csv_text
from walsbench.imputing.vectors.table import DRAWN_ON, vector_table

if TYPE_CHECKING:
    import pandas as pd

PREFIXES = {"syntax": "S_", "phonology": "P_", "inventory": "INV_"}
"""Of the names of each set's features."""
MOST_DISTANCES_AS_TEXT = 3000
"""Languages in a matrix of distances. The CSV of that many has 60 MB."""

_DIGITS = 4
_EXTENSIONS = {"csv": [".csv"], "npz": [".npz"]}


@dataclass(frozen=True, eq=False)
class Matrix:
    """Vectors or distances, with a row per language."""

    languages: list[str]
    about: dict[str, list[Any]]
    """The columns that describe each language, which go before the numbers."""
    columns: list[str]
    values: NDArray[np.float32]

    def frame(self) -> pd.DataFrame:
        import pandas as pd

        index = pd.Index(self.languages, name="language")
        frame = pd.DataFrame(self.values, index, self.columns)
        for position, (heading, column) in enumerate(self.about.items()):
            frame.insert(position, heading, column)
        frame.attrs["licence"] = credit_notice(DRAWN_ON)
        return frame

    def csv(self) -> Iterator[str]:
        yield csv_text([["language", *self.about, *self.columns]])
        numbers = ",".join(["%g"] * len(self.columns))
        for *head, row in zip(self.languages, *self.about.values(), self.values, strict=True):
            yield f"{csv_text([head]).rstrip()},{numbers % tuple(row.tolist())}\r\n"

    def npz(self) -> bytes:
        packed = io.BytesIO()
        labels: dict[str, Any] = {
            "languages": self.languages,
            "columns": self.columns,
            **self.about,
        }
        np.savez(packed, values=self.values, **labels)
        return packed.getvalue()


def vectors(
    languages: str | Iterable[str] | None = None,
    *,
    features: str | Collection[str] = (),
    distances: bool = False,
    out: PathLike | None = None,
    force: bool = False,
) -> pd.DataFrame:
    """URIEL's features for these languages, or for all. A gap holds the probability of a 1.

    A language is given by ISO 639-1 or 639-3 code, Glottocode or name, and indexes its row as it
    was given. The columns `name`, `glottocode` and `observed`, the share of the row that URIEL
    records, go before the features. `features` takes `syntax`, `phonology` or `inventory`.
    `distances` gives the matrix of cosine distances instead. `out` names a CSV or npz file.

        vectors(["en", "yor", "Welsh"], features="syntax").loc["yor", "S_SVO"]
    """
    return make_matrix(languages, features, distances, out, force).frame()


def make_matrix(
    languages: str | Iterable[str] | None,
    features: str | Collection[str],
    distances: bool,
    out: PathLike | None,
    force: bool,
    as_text: bool = False,
) -> Matrix:
    """The result of `vectors`, saved if `out` is given. `as_text` says that it is to be printed."""
    prefixes = _prefixes(features)
    names = [languages] if isinstance(languages, str) else languages
    names = None if names is None else [str(name) for name in names]
    outputs, files, format = Outputs(force=force), [], "csv" if as_text else ""
    if out is not None:
        format = format_of(out, None, _EXTENSIONS)
        files = [Path(out)] if is_stream(Path(out)) else [Path(out), notice_path(Path(out))]
        outputs.claim("set of vectors", *files)
    if distances and format == "csv" and (names is None or len(names) > MOST_DISTANCES_AS_TEXT):
        raise UsageError(
            f"Distances as CSV are for up to {MOST_DISTANCES_AS_TEXT:,} languages. "
            "Name the languages, or give --out FILE.npz."
        )

    matrix = _vectors_of(names, prefixes)
    if distances:
        matrix = Matrix(matrix.languages, {}, matrix.languages, cosine_distances(matrix.values))
    if files:
        contents = (matrix.csv() if format == "csv" else matrix.npz(), credit_notice(DRAWN_ON))
        outputs.write(dict(zip(files, contents, strict=False)))
    return matrix


def _prefixes(features: str | Collection[str]) -> tuple[str, ...]:
    given = [features] if isinstance(features, str) else features
    sets = [name.strip().lower() for text in given for name in text.split(",")]
    for name in sets:
        if name not in PREFIXES:
            raise unknown("set of features", name, PREFIXES)
    return tuple(PREFIXES[name] for name in sets or PREFIXES)


def _vectors_of(names: list[str] | None, prefixes: tuple[str, ...]) -> Matrix:
    table = vector_table()
    if names is None:
        rows = list(range(len(table.names)))
        names = np.where(table.isos != "", table.isos, table.glottocodes).tolist()
    else:
        rows = [table.row_of(name) for name in names]
    columns = [at for at, name in enumerate(table.features.tolist()) if name.startswith(prefixes)]
    values = table.values[rows][:, columns]
    about = {
        "name": table.names[rows].tolist(),
        "glottocode": table.glottocodes[rows].tolist(),
        "observed": np.isin(values, (0, 1)).mean(axis=1).round(_DIGITS).tolist(),
    }
    return Matrix(names, about, table.features[columns].tolist(), values)


def cosine_distances(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    distances = np.subtract(1, units @ units.T).clip(0, 1).round(_DIGITS)
    np.fill_diagonal(distances, 0)
    return np.asarray(distances)
