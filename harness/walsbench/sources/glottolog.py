"""Glottolog, the register of languages: who they are, where they are spoken, and their tree."""

from __future__ import annotations

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from walsbench.core.errors import InputError, WalsbenchError
from walsbench.core.spelling import key
from walsbench.core.task import Language
from walsbench.datasets.registry import fetch
from walsbench.files.disk import read_text
from walsbench.sources.source import Source

GLOTTOCODE = re.compile(r"[a-z0-9]{4}[0-9]{4}")

_NOT_FAMILIES = {"book1242", "uncl1493", "unat1236"}
"""Bookkeeping, Unclassifiable and Unattested, whose members have nothing in common."""
_TREE_TOKEN = re.compile(rf"[()]|{GLOTTOCODE.pattern}(?=:)")


class Languoid(NamedTuple):
    """A family, language or dialect, as the leading columns of Glottolog's table give it."""

    id: str
    name: str
    macroarea: str
    latitude: str
    longitude: str
    glottocode: str
    iso: str
    level: str
    countries: str
    family_id: str
    language_id: str
    """Of a dialect, its language."""


class Glottolog:
    def __init__(self, folder: Path) -> None:
        rows = csv.reader(io.StringIO(read_text(folder / "languages.csv"), newline=""))
        next(rows)
        width = len(Languoid._fields)
        self.languoids = {row[0]: Languoid._make(row[:width]) for row in rows}
        self._parents = _parents(read_text(folder / "classification.nex"))

    def language(self, glottocode: str) -> Language:
        """All that Glottolog says of a languoid, with the Glottocode as its code."""
        languoid, lineage = self.languoids[glottocode], self.lineage(glottocode)
        root = self.languoids[lineage[0]]
        areas = languoid.macroarea.split(";")
        return Language(
            code=glottocode,
            name=languoid.name,
            latitude=float(languoid.latitude or "nan"),
            longitude=float(languoid.longitude or "nan"),
            family=root.name if root.level == "family" else "",
            macroarea=areas[0] if len(areas) == 1 else "",
            iso=languoid.iso,
            glottocode=glottocode,
            lineage=lineage,
        )

    def lineage(self, glottocode: str) -> tuple[str, ...]:
        """From the family down to the languoid. A dialect hangs directly under its language."""
        nodes = [glottocode]
        while parent := self._parents.get(nodes[-1]) or self.languoids[nodes[-1]].language_id:
            nodes.append(parent)
        return tuple(node for node in reversed(nodes) if node not in _NOT_FAMILIES)

    def whole_language(self, glottocode: str) -> str:
        """The Glottocode of a dialect's language. Any other stays as it is."""
        languoid = self.languoids.get(glottocode)
        return languoid.language_id if languoid and languoid.language_id else glottocode

    @cached_property
    def by_iso(self) -> dict[str, str]:
        return {x.iso: x.id for x in self.languoids.values() if x.iso}

    def identify(self, language: Language) -> str:
        """A language's Glottocode, or "". A code of three letters may be WALS's, and is no clue."""
        for code in (language.glottocode, language.code):
            if code.lower() in self.languoids:
                return code.lower()
        isos = (iso.lower() for iso in language.isos or [language.iso])
        return next((self.by_iso[iso] for iso in isos if iso in self.by_iso), "")

    def node_of_most(self, glottocodes: Collection[str]) -> str:
        """The lowest node that more than half of them lie under, or ""."""
        counts = Counter(node for code in glottocodes for node in self.lineage(code))
        nodes = [node for node, count in counts.items() if 2 * count > len(glottocodes)]
        return max(nodes, key=lambda node: len(self.lineage(node)), default="")

    def named(self, name: str) -> list[Languoid]:
        """The languages and dialects of this name, with or without a qualifier in brackets."""
        name = key(name)
        return [x for x in self.lects() if name in (key(x.name), key(x.name.partition(" (")[0]))]

    def lects(self) -> list[Languoid]:
        """The languages and dialects."""
        return [x for x in self.languoids.values() if x.level != "family"]


def read_glottolog(optional: bool = False) -> Glottolog:
    """If it is `optional`, a download is given up at the first failure."""
    return _read(fetch("glottolog", optional=optional))


@cache
def _read(folder: Path) -> Glottolog:
    return Glottolog(folder)


def _parents(nexus: str) -> dict[str, str]:
    """Each node's parent. Read backwards, a Newick tree names a node just before it opens."""
    parents, above, node = {}, [], ""
    for token in reversed(_TREE_TOKEN.findall(nexus)):
        if token == ")":
            above.append(node)
        elif token == "(":
            above.pop()
        else:
            node = token
            if above:
                parents[node] = above[-1]
    return parents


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
    completed = complete(ours, glottolog)
    if not any(x.lineage for x in completed):
        return source.noting("Glottolog has none of the Glottocodes and ISO codes of the source.")
    source = replace(source, task=replace(source.task, languages=completed))
    return drawing_on(source, "glottolog").noting(_additions(ours, completed))


def complete(languages: Sequence[Language], glottolog: Glottolog) -> tuple[Language, ...]:
    """Fill the blanks of the languages that Glottolog has. What is given stays.

    A family keeps the name that it has among these languages, lest it be split in two.
    """
    codes = [glottolog.identify(x) for x in languages]
    pairs = [
        (x, glottolog.language(code) if code else x)
        for x, code in zip(languages, codes, strict=True)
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
