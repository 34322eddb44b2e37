"""How alike two languages are, by the cosine of vectors from a file."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from walsbench import InputError, Task, toolkit
from walsbench.toolkit import read_text
from walsbench_baselines.knn.vote import Indices, Matrix


class VectorLikeness:
    """A language without a vector neither votes nor gets votes."""

    regional = False

    def __init__(self, database: Task, path: Path, codes: str | None) -> None:
        self.vectors, self.codes = _read(path), codes
        foreign = len(self.vectors.keys() - set(self._keys(database)))
        if codes is None and foreign > len(self.vectors) / 10:
            raise InputError(
                f"{foreign:,} of its codes are not the task's. WALS and ISO 639-3 codes collide, "
                "so say which it has with --set vector_codes=iso or --set vector_codes=task",
                path,
            )
        if foreign == len(self.vectors):
            raise InputError("it has a vector for none of the task's languages", path)
        self.points = self._points(database)

    def overall(self, question: Task, voters: Indices) -> Matrix:
        cosines = self._points(question) @ self.points[voters].T
        return np.nan_to_num(cosines, nan=-np.inf).astype(np.float32)

    def about(self, feature: int, question: Task, rows: Indices, voters: Indices) -> float:
        return 0

    def _keys(self, task: Task) -> Sequence[str]:
        return toolkit.iso_codes(task) if self.codes == "iso" else [x.code for x in task.languages]

    def _points(self, task: Task) -> NDArray[np.float64]:
        """Unit vectors, and NaN for a language that has none."""
        absent = [np.nan] * len(next(iter(self.vectors.values())))
        points = np.array([self.vectors.get(key, absent) for key in self._keys(task)])
        return np.asarray(points / np.linalg.norm(points, axis=1, keepdims=True).clip(min=1e-12))


def _read(path: Path) -> dict[str, list[float]]:
    """A code and its numbers on each line. A header, such as word2vec's, is passed over."""
    lines = (line.replace(",", " ").split() for line in read_text(path).splitlines())
    rows = [(number, fields) for number, fields in enumerate(lines, 1) if fields]
    vectors: dict[str, list[float]] = {}
    for number, (code, *fields) in rows:
        try:
            vector = [float(field) for field in fields]
        except ValueError:
            vector = []
        if vector and len(vector) == len(rows[-1][1]) - 1 and np.isfinite(vector).all():
            if vectors.setdefault(code, vector) != vector:
                raise InputError(f"a second vector for {code!r}", path, number)
        elif number != rows[0][0]:
            raise InputError("expected a code, and as many numbers as on other lines", path, number)
    return vectors
