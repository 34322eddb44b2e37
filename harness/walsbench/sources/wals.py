"""WALS as a source, and as what completes the languages of other sources."""

import json
import math
from dataclasses import replace

from walsbench.formats.files import read_text
from walsbench.sources.cldf import read_cldf
from walsbench.sources.cldf_tables import FILES, METADATA, Dataset
from walsbench.sources.options import Options
from walsbench.sources.source import Source
from walsbench.tasks.datasets import DATASETS, fetch
from walsbench.tasks.languages import with_one_spelling
from walsbench.tasks.model import Language
from walsbench.tasks.wals import LANGUAGES, wals_languages, wals_table


def read_wals(options: Options) -> Source:
    """The pinned tables need nothing from their metadata, which spares the import of pycldf."""
    files = FILES | {"LanguageTable": LANGUAGES}
    folder = fetch("wals", [METADATA, *FILES.values(), LANGUAGES])
    credit = {"dc:title": json.loads(read_text(folder / METADATA))["dc:title"]}
    tables = {component: wals_table(file) for component, file in files.items()}
    dataset = Dataset(
        tables, sorted(folder.iterdir()), folder / METADATA, credit | DATASETS["wals"].credit
    )
    return replace(read_cldf("wals", dataset, options), datasets=("wals",))


def completed_from_wals(source: Source) -> Source:
    """What the source says of a language stays. The rest comes from WALS, by Glottocode."""
    theirs = {x.glottocode: x for x in reversed(wals_languages().values()) if x.glottocode}
    ours = source.task.languages
    matches = [theirs.get(x.glottocode or x.code) for x in ours]
    languages = [
        _completed(x, match) if match else x for x, match in zip(ours, matches, strict=True)
    ]
    source = replace(source, task=replace(source.task, languages=with_one_spelling(languages)))
    source = replace(source, datasets=tuple(dict.fromkeys((*source.datasets, "wals"))))
    found = sum(match is not None for match in matches)
    return source.noting(f"{found:,} of {len(ours):,} languages have a Glottocode that WALS has.")


def _completed(ours: Language, theirs: Language) -> Language:
    lacking = [
        x for x in ("genus", "family", "countries", "macroarea", "iso") if not getattr(ours, x)
    ]
    lacking += ["isos"] * (not ours.iso)
    if math.isnan(ours.latitude + ours.longitude):
        lacking += ["latitude", "longitude"]
    return replace(ours, **{field: getattr(theirs, field) for field in lacking})
