"""Filling URIEL for every language, with WALS, Grambank and Glottolog as evidence."""

from dataclasses import replace
from typing import Any

import iso639
import numpy as np

from walsbench.core.prediction import DIGITS
from walsbench.core.task import UNKNOWN
from walsbench.datasets.glottolog import read_glottolog
from walsbench.imputing.predictor import Predictor
from walsbench.joining.join import join
from walsbench.joining.merging import with_languages
from walsbench.plugins.system import System
from walsbench.sources.reading import read_source

_LEAST = 10.0**-DIGITS
"""No probability is nearer to 0 or 1, so that it never looks like an observation."""


def completed_uriel(system: System) -> dict[str, Any]:
    """The fields of a `VectorTable`, for URIEL's ISO codes and all of Glottolog's languages."""
    uriel, glottolog = read_source("uriel"), read_glottolog()
    present = {language.glottocode for language in uriel.task.languages}
    others = [x.id for x in glottolog.lects() if x.level == "language" and x.id not in present]
    languages = [*uriel.task.languages, *map(glottolog.language, sorted(others))]
    everyone = replace(uriel, task=with_languages(uriel.task, languages))
    joined = join(everyone, ["wals", "grambank"])

    question, known = joined.question, everyone.task.known
    distributions = Predictor(system, joined.database, seed=0).distributions(question)
    ones = question.encoding.columns_of(np.ones((1, len(question.features)), np.int32))[0]
    probabilities = distributions[:, ones[joined.columns]].round(DIGITS).clip(_LEAST, 1 - _LEAST)
    short = {entry.part3: entry.part1 for entry in iso639.ALL_LANGUAGES if entry.part1}
    return {
        "isos": np.array([x.iso for x in languages]),
        "short_isos": np.array([short.get(x.iso, "") for x in languages]),
        "glottocodes": np.array([x.glottocode for x in languages]),
        "names": np.array([x.name for x in languages]),
        "features": np.array([feature.name for feature in uriel.task.features]),
        "values": np.where(known == UNKNOWN, probabilities, known).astype(np.float32),
    }
