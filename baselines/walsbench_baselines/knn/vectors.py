"""How alike two languages are, by the cosine of vectors from a file."""

from pathlib import Path

import numpy as np

import walsbench
from walsbench import InputError, Task, read_text
from walsbench_baselines.knn.vote import Indices, Matrix


class VectorLikeness:
    """A language without a vector neither votes nor gets votes."""

    def __init__(self, task: Task, path: Path, codes: str | None) -> None:
        vectors = _read(path)
        keys = walsbench.iso_codes(task) if codes == "iso" else [x.code for x in task.languages]
        self.absent = np.array([key not in vectors for key in keys])
        if codes is None and (foreign := len(vectors.keys() - set(keys))) > len(vectors) / 10:
            raise InputError(
                f"{foreign:,} of its codes are not the task's. WALS and ISO 639-3 codes collide, "
                "so say which it has with --set vector_codes=iso or --set vector_codes=task",
                path,
            )
        if self.absent.all():
            raise InputError("it has a vector for none of the task's languages", path)
        zeros = [0.0] * len(next(iter(vectors.values())))
        points = np.array([vectors.get(key, zeros) for key in keys])
        self.points = points / np.linalg.norm(points, axis=1, keepdims=True).clip(min=1e-12)

    def overall(self, languages: Indices) -> Matrix:
        cosines: Matrix = (self.points[languages] @ self.points.T).astype(np.float32)
        cosines[self.absent[languages]] = cosines[:, self.absent] = -np.inf
        return cosines

    def about(self, feature: int, languages: Indices, voters: Indices) -> float:
        return 0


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
