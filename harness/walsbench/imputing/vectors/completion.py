"""Filling URIEL for every language, with other databases and Glottolog as evidence."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from walsbench.core.prediction import DIGITS
from walsbench.core.task import UNKNOWN, Language, Task
from walsbench.datasets.descent import by_descent
from walsbench.datasets.glottolog import is_signed, read_glottolog
from walsbench.datasets.iso import STANDARD_VARIETY, iso_aliases, iso_languages
from walsbench.datasets.language_index import language_index
from walsbench.imputing.predictor import Predictor
from walsbench.joining.join import join
from walsbench.joining.merging import with_languages
from walsbench.plugins.system import System
from walsbench.sources.uriel import read_uriel

_LEAST = 10.0**-DIGITS
"""No probability is nearer to 0 or 1, so that it never looks like an observation."""


def completed_uriel(
    system: System, evidence: Sequence[str], without: Collection[str]
) -> dict[str, Any]:
    """The fields of a `VectorTable`, for URIEL's ISO codes and all of Glottolog's languages.

    `evidence` names the other databases to draw on, and `without` the layers of URIEL to leave out.
    """
    uriel = read_uriel(without)
    task = _with_all_languages(_with_shared_records(uriel.task))
    joined = join(replace(uriel, task=task), evidence)

    question, languages = joined.question, task.languages
    distributions = Predictor(system, joined.database, seed=0).distributions(question)
    ones = question.encoding.columns_of(np.ones((1, len(question.features)), np.int32))[0]
    probabilities = distributions[:, ones[joined.columns]].round(DIGITS).clip(_LEAST, 1 - _LEAST)
    values = np.where(task.known == UNKNOWN, probabilities, task.known).astype(np.float32)
    of_sounds = [feature.area != "syntax" for feature in task.features]
    values[np.ix_([is_signed(x) for x in languages], of_sounds)] = np.nan
    return {
        "codes": np.array([x.code for x in languages]),
        "glottocodes": np.array([x.glottocode for x in languages]),
        "names": np.array([x.name for x in languages]),
        "lineages": _numbered_lineages(languages),
        "coordinates": task.coordinates,
        "features": np.array([feature.name for feature in task.features]),
        "values": values,
        "datasets": np.array(joined.source.datasets),
    }


def _with_shared_records(uriel: Task) -> Task:
    """Fill a language's gaps from another row of URIEL that describes it too.

    URIEL files some cells under old codes, such as `alb` for `sqi`, and those rows are dropped. It
    files much under macrolanguages, which describe their standard variety, and any member that is
    only a dialect to Glottolog, as Croatian and Serbian are.
    """
    glottolog, known = read_glottolog(), uriel.known.copy()
    rows = {language.code: row for row, language in enumerate(uriel.languages)}

    def fill(iso: str, source: str) -> None:
        gaps = known[rows[iso]] == UNKNOWN
        known[rows[iso], gaps] = known[rows[source], gaps]

    old_codes = rows.keys() & iso_aliases().keys()
    for code in old_codes:
        fill(iso_aliases()[code], code)
    for member in uriel.languages:
        entry = iso_languages().get(member.code)
        if entry and (whole := entry.macrolanguage) in rows:
            is_dialect = glottolog.whole_language(member.glottocode) == glottolog.by_iso.get(whole)
            if is_dialect or STANDARD_VARIETY.get(whole) == member.code:
                fill(member.code, whole)
    kept = np.array([code not in old_codes for code in rows])
    return replace(uriel, known=known).select(kept, np.ones(len(uriel.features), bool))


def _with_all_languages(uriel: Task) -> Task:
    """Name and place the macrolanguages as the index does, and add Glottolog's other languages."""
    glottolog, index = read_glottolog(), language_index()

    def described(language: Language) -> Language:
        entry = iso_languages().get(language.code)
        if entry and entry.scope == "M" and index.lookup(entry.part3) == [entry.part3]:
            return replace(index.language(entry.part3), name=entry.name)
        return language

    task = replace(uriel, languages=tuple(map(described, uriel.languages)))
    present = {language.glottocode for language in task.languages}
    others = [x.id for x in glottolog.languoids.values() if x.level == "language"]
    added = [glottolog.language(code) for code in sorted(others) if code not in present]
    return with_languages(task, [*task.languages, *added])


def _numbered_lineages(languages: Sequence[Language]) -> NDArray[np.int32]:
    """A row per language, with a number for each of its nodes, and `UNKNOWN` past its last."""
    lineages = [by_descent(x).lineage or (x.code,) for x in languages]
    numbers: dict[str, int] = {}
    table = np.full((len(lineages), max(map(len, lineages))), UNKNOWN, np.int32)
    for row, lineage in zip(table, lineages, strict=True):
        row[: len(lineage)] = [numbers.setdefault(node, len(numbers)) for node in lineage]
    return table
