"""What WALS says about languages and features, apart from their values."""

import csv
import io
from dataclasses import replace

from walsbench.formats.cells import key
from walsbench.formats.files import read_text
from walsbench.tasks.datasets import fetch
from walsbench.tasks.model import Language, Task


def wals_languages() -> dict[str, Language]:
    """WALS's languages by WALS code. This reads the language table alone, which has no answers."""
    return {
        row["ID"]: Language(
            code=row["ID"],
            name=row["Name"],
            latitude=float(row["Latitude"] or "nan"),
            longitude=float(row["Longitude"] or "nan"),
            genus=row["Genus"],
            family=row["Family"],
            countries=tuple(row["Country_ID"].split()),
            macroarea=row["Macroarea"],
            iso=row["ISO639P3code"] or next(iter(row["ISO_codes"].replace(",", " ").split()), ""),
            glottocode=row["Glottocode"],
        )
        for row in _table("languages-v2020.1.csv")  # release v2020 has no macro-areas or countries
    }


def iso_codes(task: Task) -> list[str]:
    """Each language's ISO 639-3 code, or "": the task's own, or else those of WALS.

    A code counts as a WALS code only if the language's name or genus is the same in WALS too.
    """
    if task.simulated or any(language.iso for language in task.languages):
        return [language.iso for language in task.languages]
    wals = wals_languages()
    pairs = ((ours, wals.get(ours.code, ours)) for ours in task.languages)
    return [b.iso if a.name == b.name or a.genus == b.genus != "" else "" for a, b in pairs]


def with_wals_areas(task: Task) -> Task:
    """The task with WALS's macro-areas and feature areas, which reports break scores down by."""
    macroareas = {code: language.macroarea for code, language in wals_languages().items()}
    rows = {key(row["Name"]): row for row in _table("parameters.csv")}
    return replace(
        task,
        languages=tuple(replace(x, macroarea=macroareas.get(x.code, "")) for x in task.languages),
        features=tuple(
            replace(x, area=row["Area"], id=row["ID"]) if (row := rows.get(key(x.name))) else x
            for x in task.features
        ),
    )


def _table(file: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(read_text(fetch("wals", [file]) / file), newline="")))
