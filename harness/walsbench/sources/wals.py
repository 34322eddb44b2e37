"""WALS as a source, and as what completes the languages of other sources."""

import json
from dataclasses import replace

from walsbench.core.task import Language, Task
from walsbench.datasets.registry import DATASETS, fetch
from walsbench.datasets.wals import LANGUAGES, wals_languages, wals_table
from walsbench.files.disk import read_text
from walsbench.files.fingerprint import derived_cache
from walsbench.files.language_columns import with_one_spelling
from walsbench.files.task_cache import cached_task
from walsbench.sources.cldf import read_cldf
from walsbench.sources.cldf_tables import FILES, METADATA, CldfTables
from walsbench.sources.glottolog import drawing_on, filled_from
from walsbench.sources.options import SourceOptions
from walsbench.sources.references import References, cldf_references
from walsbench.sources.source import Source


def read_wals(options: SourceOptions) -> Source:
    """The pinned tables need nothing from their metadata, which spares the import of pycldf."""
    folder = fetch("wals", [METADATA, *FILES.values(), LANGUAGES])
    title = json.loads(read_text(folder / METADATA))["dc:title"]

    def parse() -> Task:
        files = FILES | {"LanguageTable": LANGUAGES}
        dataset = CldfTables({component: wals_table(file) for component, file in files.items()}, ())
        return read_cldf("wals", dataset, options).task

    task = replace(cached_task(f"wals, read with {options}", parse), title=title, gold=None)
    return Source(
        task,
        tuple({n: (str(n),) for n in feature.labels} for feature in task.features),
        files=tuple(sorted(folder.iterdir())),
        credit={"dc:title": title, **DATASETS["wals"].credit},
        datasets=("wals",),
        metadata=folder / METADATA,
        code_ids={(x.id, str(n)): f"{x.id}-{n}" for x in task.features for n in x.labels},
        read_references=_references,
    )


def _references() -> References:
    return derived_cache().remember(
        "references of wals", lambda: cldf_references(wals_table(FILES["ValueTable"]))
    )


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
    note = f"{found:,} of {len(ours):,} languages have a Glottocode that WALS has."
    return drawing_on(source, "wals").noting(note)


def _completed(ours: Language, theirs: Language) -> Language:
    """A blank name stays blank, as in the tasks that were made from such a source."""
    return replace(filled_from(ours, theirs), name=ours.name, glottocode=ours.glottocode)
