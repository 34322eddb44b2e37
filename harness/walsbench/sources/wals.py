"""WALS as a source, and as what completes the languages of other sources."""

import math
from collections.abc import Collection
from dataclasses import replace

from walsbench.sources.cldf import read_cldf
from walsbench.sources.cldf_tables import FILES, METADATA
from walsbench.sources.source import Source
from walsbench.tasks.datasets import fetch
from walsbench.tasks.model import Language
from walsbench.tasks.reading import with_one_spelling
from walsbench.tasks.wals import wals_languages


def read_wals(unknown: Collection[str]) -> Source:
    wals = read_cldf(fetch("wals", [METADATA, *FILES.values()]), unknown)
    described = wals_languages()
    languages = tuple(described.get(x.code, x) for x in wals.task.languages)
    return replace(wals, task=replace(wals.task, languages=languages))


def completed_from_wals(source: Source) -> Source:
    """What the source says of a language stays. The rest comes from WALS, by Glottocode."""
    theirs = {x.glottocode: x for x in reversed(wals_languages().values()) if x.glottocode}
    ours = source.task.languages
    matches = [theirs.get(x.glottocode or x.code) for x in ours]
    languages = [
        _completed(x, match) if match else x for x, match in zip(ours, matches, strict=True)
    ]
    source = replace(source, task=replace(source.task, languages=with_one_spelling(languages)))
    found = sum(match is not None for match in matches)
    return source.noting(f"{found:,} of {len(ours):,} languages have a Glottocode that WALS has.")


def _completed(ours: Language, theirs: Language) -> Language:
    lacking = [
        x for x in ("genus", "family", "countries", "macroarea", "iso") if not getattr(ours, x)
    ]
    if math.isnan(ours.latitude + ours.longitude):
        lacking += ["latitude", "longitude"]
    return replace(ours, **{field: getattr(theirs, field) for field in lacking})
