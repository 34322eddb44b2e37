"""What WALS says about languages and features, apart from their values."""

from collections.abc import Sequence
from dataclasses import replace

from walsbench.core.spelling import key
from walsbench.core.task import Language, Task
from walsbench.datasets.registry import fetch
from walsbench.files.language_columns import languages_in
from walsbench.files.table import InputTable, read_plain

LANGUAGES = "languages-v2020.1.csv"
"""Release v2020's own language table has no macro-areas or countries."""


def wals_table(file: str) -> InputTable:
    """One of the pinned tables. They are plain CSV with CLDF's usual headings."""
    return read_plain(fetch("wals", [file]) / file)


def wals_languages() -> dict[str, Language]:
    """WALS's languages by WALS code. This reads the language table alone, which has no answers."""
    return {language.code: language for language in languages_in(wals_table(LANGUAGES))}


def as_in_wals(languages: Sequence[Language]) -> list[Language]:
    """Each language as WALS lists it, or else as it is.

    A code counts as a WALS code only if the language's name or genus is the same in WALS too.
    """
    wals = wals_languages()
    pairs = ((ours, wals.get(ours.code, ours)) for ours in languages)
    return [b if a.name == b.name or a.genus == b.genus != "" else a for a, b in pairs]


def all_iso_codes(task: Task) -> list[tuple[str, ...]]:
    """Each language's ISO 639-3 codes: the task's own, or else those of WALS."""
    if task.simulated or any(language.iso for language in task.languages):
        return [x.isos or ((x.iso,) if x.iso else ()) for x in task.languages]
    return [x.isos for x in as_in_wals(task.languages)]


def iso_codes(task: Task) -> list[str]:
    """Each language's first ISO 639-3 code, or "": the task's own, or else that of WALS."""
    return [codes[0] if codes else "" for codes in all_iso_codes(task)]


def with_wals_areas(task: Task) -> Task:
    """The task with WALS's macro-areas and feature areas, which reports break scores down by."""
    macroareas = {code: language.macroarea for code, language in wals_languages().items()}
    table = wals_table("parameters.csv")
    rows = zip(table["name"], table.headed("area"), table["code"], strict=True)
    about = {key(name): {"area": area, "id": code} for name, area, code in rows}
    return replace(
        task,
        languages=tuple(replace(x, macroarea=macroareas.get(x.code, "")) for x in task.languages),
        features=tuple(replace(x, **about.get(key(x.name), {})) for x in task.features),  # type: ignore[arg-type]
    )
