"""Doubting the Glottocodes of a user's table, since a slip of one digit gives another language."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from walsbench.core.errors import locate, printable
from walsbench.core.geography import distances
from walsbench.core.spelling import key
from walsbench.core.task import Language
from walsbench.datasets.glottolog import GLOTTOCODE, Glottolog
from walsbench.sources.source import Source

log = logging.getLogger("walsbench")

_FARTHEST_KM = 2000
_MOST_WARNINGS = 20
_AGREEING = 0.8
"""The share of a stated family's rows that must be in one of Glottolog's for it to be that one."""


def warn_of_glottocodes(source: Source, glottolog: Glottolog) -> None:
    """Name each row whose Glottocode is unknown, or contradicts the row's family or place."""
    languages = source.task.languages
    given = [_glottocode(x) for x in languages]
    listed = [glottolog.language(x) if x in glottolog.languoids else None for x in given]
    families = _families(languages, listed, glottolog)
    warnings = []
    for row, (ours, code, theirs) in enumerate(zip(languages, given, listed, strict=True)):
        if theirs is None:
            doubt = code and f"Glottolog has no {code!r}"
        else:
            doubt = _contradiction(ours, theirs, families.get(key(ours.family)), glottolog)
        if doubt:
            message = f"check the Glottocode of {ours.name or ours.code}: {doubt}."
            warnings.append(_located(printable(message), source, row))
    for warning in warnings[:_MOST_WARNINGS]:
        log.warning("%s", warning)
    if len(warnings) > _MOST_WARNINGS:
        log.warning("%d more rows have a doubtful Glottocode.", len(warnings) - _MOST_WARNINGS)


def _glottocode(language: Language) -> str:
    own = language.code.lower()
    return language.glottocode.lower() or (own if GLOTTOCODE.fullmatch(own) else "")


def _families(
    languages: Sequence[Language], listed: Sequence[Language | None], glottolog: Glottolog
) -> dict[str, set[str]]:
    """For each family that the table states, the roots of Glottolog's tree that it stands for.

    A family is known by the name of a node, or by a root that has nearly all its rows. It may be
    wider than Glottolog's, as Niger-Congo is, so any root with several of its rows counts too.
    """
    counts = defaultdict[str, Counter[str]](Counter)
    for ours, theirs in zip(languages, listed, strict=True):
        if ours.family and theirs:
            counts[key(ours.family)][theirs.lineage[0]] += 1
    roots = defaultdict[str, set[str]](set)
    for x in glottolog.languoids.values() if counts else ():
        if x.level == "family" and key(x.name) in counts:
            roots[key(x.name)].add(glottolog.lineage(x.id)[0])
    for family, rows in counts.items():
        if family in roots or max(rows.values()) >= _AGREEING * rows.total() > 1:
            roots[family].update(root for root, count in rows.items() if count > 1)
    return roots


def _contradiction(
    ours: Language, theirs: Language, roots: set[str] | None, glottolog: Glottolog
) -> str:
    """A row that has Glottolog's name for its code is not doubted."""
    if key(ours.name) == key(theirs.name):
        return ""
    meant, languoid = f"{theirs.code} is {theirs.name}", glottolog.languoids[theirs.code]
    is_classified = theirs.family or not languoid.family_id
    if roots and is_classified and theirs.lineage[0] not in roots:
        return f"{meant}, which is {theirs.family or 'an isolate'} and not {ours.family}"
    if languoid.level != "language":  # a dialect has only its language's coordinates
        return ""
    places = np.array([[x.latitude, x.longitude] for x in (ours, theirs)])
    if _FARTHEST_KM < (kilometres := distances(places, places)[0, 1]) < np.inf:
        return f"{meant}, which is spoken {kilometres:,.0f} km from the row's coordinates"
    return ""


def _located(message: str, source: Source, row: int) -> str:
    if (sheet := source.sheet) is None:
        return locate(message, source.task.name)
    rows = [language for language, _ in sheet.cells] or list(range(len(sheet.lines)))
    return locate(message, sheet.path, sheet.lines[rows.index(row)] if row in rows else None)
