"""What was measured in translations of the Bible: a table that comes with walsbench."""

import csv
import gzip
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from walsbench.core.task import Task
from walsbench.datasets.registry import fetch
from walsbench.datasets.wals import all_iso_codes


@dataclass(frozen=True, eq=False)
class Translations:
    """A row per language. The figures come from its text alone, and from no database."""

    FILE: ClassVar = "translations.csv.gz"
    ABOUT: ClassVar = ("iso", "glottocode", "translation", "verses", "aligned words")
    """The file's columns before the figures."""

    isos: tuple[str, ...]
    glottocodes: tuple[str, ...]
    aligned_words: NDArray[np.float64]
    """How many English nouns, verbs, adjectives and numerals were found in its text."""
    names: tuple[str, ...]
    figures: NDArray[np.float64]
    """Languages by `names`."""

    def rows_of(self, task: Task) -> NDArray[np.intp]:
        """Each language's row, by its ISO codes or Glottocode, or -1 if it has no text."""
        rows = {
            code: at for x in (self.glottocodes, self.isos) for at, code in enumerate(x) if code
        }
        found = []
        for language, isos in zip(task.languages, all_iso_codes(task), strict=True):
            codes = (*isos, language.glottocode, *reversed(language.lineage))
            found.append(next((rows[code] for code in codes if code in rows), -1))
        return np.array(found, np.intp)


def translations() -> Translations:
    return _read(fetch("translations") / Translations.FILE)


@cache
def _read(path: Path) -> Translations:
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        heading, *rows = csv.reader(file)
    isos, glottocodes, _, _, aligned_words, *figures = zip(*rows, strict=True)
    names = tuple(heading[len(Translations.ABOUT) :])
    return Translations(
        isos, glottocodes, np.array(aligned_words, float), names, np.array(figures, float).T
    )
