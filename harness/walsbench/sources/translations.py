"""The figures of the translations as a database, with each one cut into a few values."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from walsbench.core.task import Feature, Language, Task
from walsbench.datasets.glottolog import read_glottolog
from walsbench.datasets.translations import translations
from walsbench.sources.source import Source, named_source

FEATURE_PREFIX = "In translation, "
_ORDERS = ("mostly before", "more often before", "more often after", "mostly after")
_LEANS = (-0.4, 0, 0.4)  # between those, where -1 is always before and 1 always after
_SLOTS = ("word before", "prefix", "suffix", "word after")
_WEAKEST_MARKER = 0.1  # as a correlation with the meaning
_AMOUNTS = ("low", "middling", "high")
_GRADED = ("noun: suffixing", "verb: suffixing", "noun: forms", "verb: forms")

Column = tuple[str, str, tuple[str, ...], NDArray[np.intp]]
"""A feature's area, name and labels, and each language's place among those."""


def read_translations() -> Source:
    table, glottolog = translations(), read_glottolog()
    languages = tuple(
        replace(
            glottolog.language(glottocode) if glottocode else Language(iso, iso), code=iso, iso=iso
        )
        for iso, glottocode in zip(table.isos, table.glottocodes, strict=True)
    )
    columns = list(_columns(dict(zip(table.names, table.figures.T, strict=True))))
    features = tuple(
        Feature(FEATURE_PREFIX + name, dict(enumerate(labels, 1)), area, id=f"TR{number:02}")
        for number, (area, name, labels, _) in enumerate(columns, 1)
    )
    known = np.column_stack([places + 1 for *_, places in columns]).astype(np.int32)
    return named_source(Task.database("translations", languages, features, known), "glottolog")


def _columns(figures: dict[str, NDArray[np.float64]]) -> Iterator[Column]:
    for name in figures:
        subject, _, measure = name.partition(": ")
        if measure == "lean":
            lean = (figures[name] + figures[f"{subject}: close lean"]) / 2
            yield "Word Order", f"place of the {subject}", _ORDERS, np.digitize(lean, _LEANS)
        elif measure == "suffix":
            strengths = [figures[f"{subject}: {slot}"] for slot in _SLOTS]
            best = np.argmax([*strengths, np.full_like(strengths[0], _WEAKEST_MARKER)], axis=0)
            yield "Morphology", f"marker of {subject}", (*_SLOTS, "none found"), best
        elif name in _GRADED:
            thirds = np.quantile(figures[name], (1 / 3, 2 / 3))
            yield "Morphology", f"{subject} {measure}", _AMOUNTS, np.digitize(figures[name], thirds)
