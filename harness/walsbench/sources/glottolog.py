"""Completing what a source says of its languages from Glottolog."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from walsbench.core.errors import InputError, WalsbenchError
from walsbench.core.task import Language
from walsbench.datasets.glottolog import GLOTTOCODE, read_glottolog
from walsbench.datasets.language_index import language_index
from walsbench.sources.glottocodes import warn_of_glottocodes
from walsbench.sources.source import Source


def drawing_on(source: Source, *datasets: str) -> Source:
    """The source, owing credit to these named datasets too."""
    return replace(source, datasets=tuple(dict.fromkeys((*source.datasets, *datasets))))


def has_standard_code(language: Language) -> bool:
    return bool(language.glottocode or language.iso or GLOTTOCODE.fullmatch(language.code.lower()))


def completed_from_glottolog(source: Source, required: bool = False) -> Source:
    """The source, with what it leaves blank about its languages taken from Glottolog.

    Unless Glottolog is `required`, a source is left as it is when the download fails.
    """
    ours = source.task.languages
    if all(x.lineage or not has_standard_code(x) for x in ours):
        return source
    try:
        glottolog = read_glottolog(optional=not required)
    except WalsbenchError as error:
        if required or isinstance(error, InputError):
            raise
        return source.noting(
            "Glottolog could not be downloaded, so the languages have only the genealogy and "
            "coordinates that the source gives them."
        )
    if source.task.name not in source.datasets:
        warn_of_glottocodes(source, glottolog)
    completed = complete(ours)
    if not any(x.lineage for x in completed):
        return source.noting("Glottolog has none of the Glottocodes and ISO codes of the source.")
    source = replace(source, task=replace(source.task, languages=completed))
    return drawing_on(source, "glottolog").noting(_additions(ours, completed))


def complete(languages: Sequence[Language]) -> tuple[Language, ...]:
    """Fill the blanks of the languages that Glottolog has. What is given stays.

    A family keeps the name that it has among these languages, lest it be split in two.
    """
    index = language_index()
    codes = [index.identify(x) for x in languages]
    pairs = [
        (x, index.language(code) if code else x) for x, code in zip(languages, codes, strict=True)
    ]
    namings = Counter((b.family, a.family) for a, b in pairs if a.family and b.family)
    our_names = dict(naming for naming, _ in reversed(namings.most_common()))
    return tuple(
        filled_from(a, replace(b, family=our_names.get(b.family, b.family))) for a, b in pairs
    )


def filled_from(ours: Language, theirs: Language) -> Language:
    """One language as two sources describe it. Ours goes first."""
    place = theirs if math.isnan(ours.latitude + ours.longitude) else ours
    return replace(
        ours,
        name=ours.name or theirs.name,
        latitude=place.latitude,
        longitude=place.longitude,
        genus=ours.genus or theirs.genus,
        family=ours.family or theirs.family,
        countries=ours.countries or theirs.countries,
        macroarea=ours.macroarea or theirs.macroarea,
        iso=ours.iso or theirs.iso,
        isos=ours.isos if ours.iso else theirs.isos,
        glottocode=ours.glottocode or theirs.glottocode,
        lineage=ours.lineage or theirs.lineage,
        lineage_names=ours.lineage_names if ours.lineage else theirs.lineage_names,
        kind=ours.kind or theirs.kind,
        last_attested=ours.last_attested or theirs.last_attested,
    )


def _additions(before: Sequence[Language], after: Sequence[Language]) -> str:
    pairs = list(zip(before, after, strict=True))
    counts = {
        "a lineage": sum(a.lineage != b.lineage for a, b in pairs),
        "a family": sum(a.family != b.family for a, b in pairs),
        "coordinates": sum(math.isnan(a.latitude) > math.isnan(b.latitude) for a, b in pairs),
        "a macro-area": sum(a.macroarea != b.macroarea for a, b in pairs),
    }
    gains = ", ".join(f"{count:,} with {fact}" for fact, count in counts.items() if count)
    return f"Languages that Glottolog completed: {gains}." if gains else "Glottolog adds nothing."
