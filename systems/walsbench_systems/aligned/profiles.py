"""A language's typological profile, read from a translation: `walsbench text profile`."""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import walsbench
from walsbench import UsageError, toolkit
from walsbench.toolkit import Column, Table
from walsbench_systems.aligned import DATABASES
from walsbench_systems.aligned.bibles import read_bible
from walsbench_systems.aligned.english import Floats, Mask
from walsbench_systems.aligned.evidence import Finding, findings
from walsbench_systems.aligned.figures import measure
from walsbench_systems.aligned.reader import Reader, shipped_reader
from walsbench_systems.aligned.translation import Translation, of_bible, of_parallel_text
from walsbench_systems.text.profile_table import profile_rows, profile_table

log = logging.getLogger("walsbench")

File = str | os.PathLike[str]

_CONFIDENT = 0.8
_TEXT_WEIGHT, _OTHER_WEIGHT = 0.6, 0.6
_FOR_SOME_LANGUAGES = re.compile("81B|90[B-G]|143[B-D]|144[C-Y]")
"""WALS's features that describe only one type of language, such as negation in SVO languages."""


@dataclass(frozen=True)
class Profile:
    values: list[dict[str, Any]]
    """A row per feature, with the columns of `text predict`."""
    evidence: list[Finding]
    """It is empty without `explain`."""

    def tables(self) -> list[Table]:
        columns = [Column(key) for key in ("feature", "evidence", "place", "example")]
        evidence = Table("Evidence", columns, list(_evidence_rows(self.evidence)))
        return [profile_table(self.values), *[evidence] * bool(self.evidence)]


def profile(
    files: File | Sequence[File],
    *,
    english: File | None = None,
    language: str | None = None,
    database: str = "wals",
    explain: bool = False,
    all_features: bool = False,
) -> Profile:
    """The values of WALS's or Grambank's features that one translation shows.

    `files` is a Bible or a part of one, or else any text whose lines `english` translates.
    `language` adds what the database says of that language, its relatives and its neighbours.
    Without `all_features`, only those are given on which so much text is known to help.
    """
    paths = [Path(x) for x in ([files] if isinstance(files, str | os.PathLike) else files)]
    if database not in DATABASES:
        raise toolkit.unknown("database", database, DATABASES)
    if english is not None and len(paths) != 1:
        raise UsageError("--english goes with one FILE, whose lines it translates.")
    name = _name(paths)
    if english is None:
        translation = of_bible(read_bible(paths), name)
    else:
        translation = of_parallel_text(paths[0], Path(english))

    reader = shipped_reader(database)
    probabilities = _from_text(reader, translation)
    if language is not None:
        probabilities = _with_database(reader, probabilities, language)
    features = reader.database.features
    applies = [not _FOR_SOME_LANGUAGES.fullmatch(feature.id) for feature in features]
    shown = np.flatnonzero(
        (reader.helps(translation.aligned_words) & applies) | all_features
    ).tolist()
    ids = {features[at].id for at in shown}
    log.info(
        "Read %s lines, and found %.0f%% of their English nouns, verbs, adjectives and numerals.",
        f"{len(translation.places):,}",
        100 * translation.alignment.share,
    )
    return Profile(
        list(profile_rows(reader.database, shown, probabilities, {"file": name})),
        findings(translation.alignment, translation.places, ids) if explain else [],
    )


def _name(paths: Sequence[Path]) -> str:
    """Several files go by their folder."""
    return str(paths[0]) if len(paths) == 1 else str(paths[0].parent)


def _from_text(reader: Reader, translation: Translation) -> Floats:
    figures = measure(translation.alignment)
    row = [figures[name] for name in toolkit.translations().names]
    probabilities = reader.distributions(np.array([row]), np.array([translation.aligned_words]))
    return np.asarray(probabilities[0])


def _with_database(reader: Reader, text: Floats, language: str) -> Floats:
    """A cell that the database records is certain. Any other is pooled with `impute`'s answer."""
    database, encoding = reader.database, reader.database.encoding
    cells = walsbench.impute(database.name, languages=language).probabilities
    codes = cells["Language_ID"].unique().tolist()
    if len(codes) > 1:
        raise UsageError(f"{language!r} fits several languages. Give one of: {', '.join(codes)}.")
    columns = {
        (database.features[feature].id, str(number)): column
        for (feature, number), column in encoding.columns_by_value().items()
    }
    other = np.zeros(encoding.width)
    for id, value, share in cells[["Parameter_ID", "Value", "Probability"]].to_numpy():
        other[columns[id, value]] = share
    is_recorded = np.isin(
        [feature.id for feature in database.features],
        cells.loc[cells["Status"] == "observed", "Parameter_ID"],
    )
    _tell_recorded(reader, text, other, is_recorded)
    is_answered = encoding.totals(other) > 0  # `impute` leaves out what does not apply
    return np.select(
        [is_recorded[encoding.feature], is_answered], [other, _pooled(reader, text, other)], text
    )


def _pooled(reader: Reader, text: Floats, other: Floats) -> Floats:
    """Each repeats some of the other, so neither counts in full unless the text says nothing."""
    encoding, prior = reader.database.encoding, reader.regression.prior
    telling = encoding.totals(abs(text - prior)).clip(max=1)
    other_weight = 1 - (1 - _OTHER_WEIGHT) * telling
    scores = prior * (text / prior) ** _TEXT_WEIGHT * (other / prior) ** other_weight
    return np.asarray(scores / encoding.totals(scores).clip(min=1e-30))


def _tell_recorded(reader: Reader, text: Floats, recorded: Floats, is_recorded: Mask) -> None:
    database, encoding = reader.database, reader.database.encoding
    if not is_recorded.any():
        return
    log.info("A value with probability 1 is one that %s records.", database.name)
    doubted = is_recorded[encoding.feature] & (recorded == 0) & (text > _CONFIDENT)
    if ids := [database.features[at].id for at in encoding.feature[doubted]]:
        log.info("The text alone points clearly to another value for %s.", ", ".join(ids))


def _evidence_rows(evidence: Sequence[Finding]) -> Iterator[dict[str, str]]:
    for finding in evidence:
        yield {"feature": " ".join(finding.features), "evidence": finding.statement}
        for place, example in finding.examples:
            yield {"place": place, "example": example}
