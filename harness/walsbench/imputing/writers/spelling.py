"""Naming cells in the source's own spelling. Repeated text is categorical."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from anyascii import anyascii
from numpy.typing import NDArray

from walsbench.core.prediction import DIGITS
from walsbench.core.task import Task
from walsbench.imputing.filled import Cells, Status
from walsbench.sources.source import Source, Spelling

STATUSES = [str(status) for status in Status]
T = TypeVar("T")


def categorical(texts: Sequence[str], at: NDArray[Any]) -> "pd.Categorical[str]":
    """`texts[at]`. Empty text, and an index of -1, are missing."""
    codes, categories = pd.factorize(np.array([text or None for text in [*texts, ""]], object))
    return pd.Categorical.from_codes(codes.astype(np.int32)[at], pd.Index(categories))


def rounded(probabilities: NDArray[Any]) -> NDArray[np.float64]:
    return probabilities.astype(float).round(DIGITS)


class ValueNames:
    """Names the languages, features and values of a source.

    Its lists have an entry per column of the task's encoding.
    """

    def __init__(self, source: Source) -> None:
        self.task, self._source = source.task, source
        pairs = [(at, number) for at, x in enumerate(self.task.features) for number in x.labels]
        self.spellings = [source.spellings[at][number] for at, number in pairs]
        self.texts = [";".join(spelling) for spelling in self.spellings]
        self.labels = [self.task.features[at].labels[number] for at, number in pairs]

    def codes(self) -> pd.DataFrame:
        """A row per single value of each feature, with its name."""
        rows = [
            (feature.id, feature.name, value, name)
            for at, feature in enumerate(self.task.features)
            for value, name in self.inventory(at).items()
        ]
        return pd.DataFrame(rows, columns=["Parameter_ID", "Parameter_Name", "Value", "Value_Name"])

    def grid(self, values: NDArray[np.int32], mark: str = "") -> NDArray[np.object_]:
        """A matrix of value numbers as text, which is empty where there is no value."""
        texts = [text + mark for text in self.texts]
        return np.array([*texts, ""], object)[self.task.encoding.columns_of(values)]

    def mixed_cells(self) -> dict[tuple[int, int], Spelling]:
        """By row and column, all the values of the cells of which the task has the majority."""
        return self._placed(self._source.mixed)

    def typed_guesses(self) -> dict[tuple[int, int], str]:
        """By row and column, a note that keeps what the source had in a cell such as `yes?`."""
        typed = self._placed(self._source.guesses)
        return {cell: f"The source had: {text}" for cell, text in typed.items()}

    def _placed(self, by_name: Mapping[tuple[str, str], T]) -> dict[tuple[int, int], T]:
        rows = {language.code: at for at, language in enumerate(self.task.languages)}
        columns = {feature.id: at for at, feature in enumerate(self.task.features)}
        return {
            (rows[language], columns[feature]): content
            for (language, feature), content in by_name.items()
            if language in rows and feature in columns
        }

    def frame(self, cells: Cells, **matrices: NDArray[Any]) -> pd.DataFrame:
        """A row per cell. A matrix of value numbers gives two columns: spelling and name."""
        rows, columns = np.nonzero(cells)
        languages, features = self.task.languages, self.task.features
        data: dict[str, Any] = {
            "Language_ID": categorical([x.code for x in languages], rows),
            "Language_Name": categorical([x.name for x in languages], rows),
            "ISO639P3code": categorical([x.iso for x in languages], rows),
            "Glottocode": categorical([x.glottocode for x in languages], rows),
            "Parameter_ID": categorical([x.id for x in features], columns),
            "Parameter_Name": categorical([x.name for x in features], columns),
        }
        for name, matrix in matrices.items():
            if matrix.dtype.kind == "f":
                data[name] = rounded(matrix[cells])
            else:
                at = self.task.encoding.columns_of(matrix)[cells]
                data[name] = categorical(self.texts, at)
                data[f"{name}_Name"] = categorical(self.labels, at)
        return pd.DataFrame(data)

    def inventory(self, feature: int) -> dict[str, str]:
        """A feature's single values with their names. Those that only occur combined come last."""
        span = self.task.encoding.span(feature)
        pairs = list(zip(self.spellings[span], self.labels[span], strict=True))
        names = {spelling[0]: label for spelling, label in pairs if len(spelling) == 1}
        return names | {x: x for spelling, _ in pairs for x in spelling if x not in names}


def language_frame(task: Task) -> pd.DataFrame:
    """What is known of the languages, as text, under CLDF's names."""
    names = ["ID", "Name", "Latitude", "Longitude", "Genus", "Family", "Countries"]
    rows = [(*x.columns(), x.macroarea, x.iso, x.glottocode) for x in task.languages]
    frame = pd.DataFrame(rows, columns=[*names, "Macroarea", "ISO639P3code", "Glottocode"])
    return frame.loc[:, (frame != "").any()]


def ascii_of(text: str) -> str:
    """Without accents, and with an escape such as `\\u0294` for any other character."""
    letters = (x for x in unicodedata.normalize("NFKD", text) if not unicodedata.combining(x))
    return "".join(letters).encode("ascii", "backslashreplace").decode()


def identifiers(names: Sequence[str], allowed: str, longest: int = 255) -> list[str]:
    """Distinct names of only the `allowed` characters. A name that is fit stays as it is."""
    unfit = re.compile(f"[^{allowed}]+")
    fit = {name for name in names if len(name) <= longest and not unfit.search(name)}
    taken, counts, result = set(fit), dict[str, int](), []
    for name in names:
        new = name
        if name not in fit:
            stem = unfit.sub("_", anyascii(name)).strip("_") or "x"
            new = stem = stem[: longest - len(f"_{len(names) + 1}")]
            while new in taken:
                counts[stem] = counts.get(stem, 1) + 1
                new = f"{stem}_{counts[stem]}"
            taken.add(new)
        result.append(new)
    return result
