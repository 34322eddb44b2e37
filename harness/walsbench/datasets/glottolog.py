"""Glottolog, the register of languages: who they are, where they are spoken, and their tree."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from walsbench.core.task import Language
from walsbench.datasets.registry import fetch
from walsbench.files.disk import read_text

GLOTTOCODE = re.compile(r"[a-z0-9]{4}[0-9]{4}")

SIGN_LANGUAGES = "sign1238"
"""The node under which Glottolog gathers them."""

_SIGN = re.compile(r"\bSign(?: Language|$)", re.IGNORECASE)
BOOKKEEPING = "book1242"
"""The node of entries that turned out to be no language of their own."""
_NOT_FAMILIES = {BOOKKEEPING, "uncl1493", "unat1236"}
"""Bookkeeping, Unclassifiable and Unattested, whose members have nothing in common."""
_LONG_AGO = 1700  # a language that was recorded after this year counts as one of today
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
    closest_iso: str
    first_year: str
    last_year: str
    """Of its records. Only a language that is no longer spoken has one."""


class Glottolog:
    """Each file is parsed when it is first needed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def languoids(self) -> dict[str, Languoid]:
        rows = csv.reader(io.StringIO(read_text(self.folder / "languages.csv"), newline=""))
        next(rows)
        width = len(Languoid._fields)
        return {row[0]: Languoid._make(row[:width]) for row in rows}

    @cached_property
    def _parents(self) -> dict[str, str]:
        return _parents(read_text(self.folder / "classification.nex"))

    def language(self, glottocode: str) -> Language:
        """All that Glottolog says of a languoid, with the Glottocode as its code."""
        languoid, lineage = self.languoids[glottocode], self.lineage(glottocode)
        root = self.languoids[lineage[0]]
        last_year = int(self.languoids[self.whole_language(glottocode)].last_year or _LONG_AGO)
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
            lineage_names=tuple(self.languoids[node].name for node in lineage),
            last_attested=last_year if last_year < _LONG_AGO else None,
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

    def node_of_most(self, glottocodes: Collection[str]) -> str:
        """The lowest node that more than half of them lie under, or ""."""
        counts = Counter(node for code in glottocodes for node in self.lineage(code))
        nodes = [node for node, count in counts.items() if 2 * count > len(glottocodes)]
        return max(nodes, key=lambda node: len(self.lineage(node)), default="")


def is_signed(language: Language) -> bool:
    """Whether it is a sign language, by Glottolog's tree or by its name, genus or family."""
    labels = (language.name, language.genus, language.family)
    return SIGN_LANGUAGES in language.lineage or any(map(_SIGN.search, labels))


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
