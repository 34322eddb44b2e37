"""A task: languages, features, known cells, asked cells and, where present, gold."""

from __future__ import annotations

import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from walsbench.core.encoding import Encoding
from walsbench.core.spelling import key

if TYPE_CHECKING:
    import pandas as pd

UNKNOWN = -1
"""In a matrix of value numbers, a cell without a value."""

OTHER = "other"
"""The group of the languages outside the controlled genera."""

SIGNED, CONTACT = "signed", "contact"
"""The kinds of language that stand apart. Pidgins, creoles and mixed languages are of contact."""


@dataclass(frozen=True)
class Language:
    """What is not known of a language is empty, or NaN for a coordinate."""

    code: str
    name: str = ""
    latitude: float = math.nan
    longitude: float = math.nan
    genus: str = ""
    family: str = ""
    countries: tuple[str, ...] = ()
    macroarea: str = ""
    iso: str = ""
    glottocode: str = ""
    isos: tuple[str, ...] = ()
    """All its ISO 639-3 codes, where it has several. `iso` is the first of them."""
    lineage: tuple[str, ...] = ()
    """The Glottocodes of its nodes in Glottolog's tree, from its family down to itself."""
    group: str = ""
    """Its value in the column that `split --level COLUMN` held out by."""
    lineage_names: tuple[str, ...] = ()
    """Glottolog's name for each node of the `lineage`."""
    kind: str = ""
    """`signed` or `contact`, or else empty. `impute` tells it from the names and the lineage."""
    last_attested: int | None = None
    """The year of its last record, if Glottolog puts that before 1700. BCE is negative."""

    def columns(self) -> tuple[str, ...]:
        """The seven columns of the official format."""
        place = ("" if math.isnan(x) else repr(float(x)) for x in (self.latitude, self.longitude))
        return (self.code, self.name, *place, self.genus, self.family, " ".join(self.countries))


@dataclass(frozen=True)
class Feature:
    name: str
    labels: Mapping[int, str]
    """The inventory: each value's label by its number, in rising order."""
    area: str = ""
    id: str = ""
    evidence_only: bool = False
    """Whether it comes from another database only to inform the rest, and so is never asked."""


@dataclass(frozen=True, eq=False)
class Task:
    """The matrices have a row per language and a column per feature, and hold value numbers.

    A database is a task that asks nothing.
    """

    name: str
    languages: tuple[Language, ...]
    features: tuple[Feature, ...]
    known: NDArray[np.int32]
    """The visible cells, and `UNKNOWN` elsewhere."""
    asked: NDArray[np.bool_]
    part: NDArray[np.str_]
    """Per language: `train`, `dev` or `test`."""
    gold: NDArray[np.int32] | None = None
    """The answers to the asked cells, and `UNKNOWN` elsewhere. A system never gets it."""
    title: str = ""
    split: str = "test"
    controlled: tuple[str, ...] = ()
    """The held-out genera, or the groups of another kind that `controlled_by` names."""
    controlled_by: str = "genus"
    """A field of `Language`."""
    simulated: bool = False
    texts: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Sentences by language code. Only the simulated task has any."""
    asks_gaps: bool = False
    """Whether the asked cells are gaps, which nobody has recorded, or stand in for gaps.

    Otherwise they were recorded and then blanked, so that being asked says something of a cell.
    """
    areas_added: bool = False
    """Whether the macro-areas came from elsewhere, for a breakdown. No draw goes by those."""

    @classmethod
    def database(
        cls,
        name: str,
        languages: tuple[Language, ...],
        features: tuple[Feature, ...],
        known: NDArray[np.int32],
    ) -> Task:
        """A task that asks nothing, with every language in `train`."""
        part = np.full(len(languages), "train")
        return cls(name, languages, features, known, np.zeros(known.shape, bool), part)

    def question(
        self, languages: Sequence[Language], known: NDArray[np.int32] | None = None
    ) -> Task:
        """The task that asks a model of this database for all the gaps of some languages.

        `known` has a row per language. Without it, a language shows its cells in the database, and
        one that the database lacks shows none.
        """
        if known is None:
            rows = {language.code: at for at, language in enumerate(self.languages)}
            known = np.full((len(languages), len(self.features)), UNKNOWN, np.int32)
            for at, language in enumerate(languages):
                if language.code in rows:
                    known[at] = self.known[rows[language.code]]
        wanted = np.array([not feature.evidence_only for feature in self.features], bool)
        return replace(
            self.plain(),
            languages=tuple(languages),
            known=known,
            asked=(known == UNKNOWN) & wanted,
            part=np.full(len(languages), "test"),
            gold=None,
            asks_gaps=True,
        )

    @property
    def caption(self) -> str:
        """What every output calls the task."""
        split = "" if self.split == "test" else f", {self.split}"
        return (self.title or self.name) + split + (" (simulated data)" if self.simulated else "")

    @cached_property
    def encoding(self) -> Encoding:
        return Encoding([list(feature.labels) for feature in self.features], self.known)

    @cached_property
    def coordinates(self) -> NDArray[np.float64]:
        """Latitude and longitude per language, in degrees; NaN where unknown."""
        return np.array([(x.latitude, x.longitude) for x in self.languages], float).reshape(-1, 2)

    @cached_property
    def groups(self) -> tuple[str, ...]:
        """Each language's group in the macro average: its controlled genus, or `other`."""
        names = (getattr(language, self.controlled_by) for language in self.languages)
        return tuple(name if name in self.controlled else OTHER for name in names)

    @property
    def scored(self) -> NDArray[np.bool_]:
        """The asked cells that count. Only a hosted task leaves any out."""
        return self.asked

    def plain(self) -> Task:
        """The task without anything that a subclass adds, such as a hosted task's secrets."""
        return Task(**{x.name: getattr(self, x.name) for x in fields(Task)})

    def ids(self, attribute: str) -> NDArray[np.intp]:
        """A number per language, equal where `attribute` (such as `genus`) is.

        A language with that attribute blank gets a number of its own: isolates are no family.
        """
        names = (getattr(x, attribute) or at for at, x in enumerate(self.languages))
        numbers: dict[object, int] = {}
        return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.intp)

    @cached_property
    def checksum(self) -> str:
        """SHA-256 of the task without gold. Order and file encoding do not change it."""
        rows = sorted(range(len(self.languages)), key=lambda at: self.languages[at].code)
        names = [key(feature.name) for feature in self.features]
        used = np.flatnonzero(((self.known != UNKNOWN) | self.asked).any(axis=0))
        columns = sorted(used.tolist(), key=names.__getitem__)
        languages = [(*self.languages[at].columns(), self.part[at]) for at in rows]
        digest = hashlib.sha256(json.dumps([languages, [names[at] for at in columns]]).encode())
        cells = np.where(self.asked, UNKNOWN - 1, self.known)[rows][:, columns]
        digest.update(cells.astype("<i4").tobytes())
        return digest.hexdigest()

    def hide(self, cells: NDArray[np.bool_]) -> Task:
        """The task that asks for these known cells, and only these, with their values as gold."""
        cells = cells & (self.known != UNKNOWN)
        gold, known = np.where(cells, self.known, UNKNOWN), np.where(cells, UNKNOWN, self.known)
        return replace(self.plain(), known=known, asked=cells, gold=gold)

    def select(self, languages: NDArray[np.bool_], features: NDArray[np.bool_]) -> Task:
        """The task with only these languages and features."""
        cells = np.ix_(languages, features)
        return replace(
            self,
            languages=tuple(self.languages[at] for at in np.flatnonzero(languages)),
            features=tuple(self.features[at] for at in np.flatnonzero(features)),
            known=self.known[cells],
            asked=self.asked[cells],
            part=self.part[languages],
            gold=None if self.gold is None else self.gold[cells],
        )

    def blind(self) -> Task:
        """What a system gets: a copy without gold, whose inventories hold visible values only."""
        features = tuple(
            replace(feature, labels={n: feature.labels[n] for n in sorted(set(column) - {UNKNOWN})})
            for feature, column in zip(self.features, self.known.T.tolist(), strict=True)
        )
        known, asked, part = self.known.copy(), self.asked.copy(), self.part.copy()
        return replace(
            self.plain(), gold=None, features=features, known=known, asked=asked, part=part
        )

    def language_table(self) -> pd.DataFrame:
        """A row per language, indexed by code, with the fields of `Language` and `part`."""
        import pandas as pd

        return pd.DataFrame(map(vars, self.languages)).assign(part=self.part).set_index("code")

    def known_cells(self) -> pd.DataFrame:
        """A row per visible cell: `language` (its code), `feature` (its name), `value` (number)."""
        visible = self.known != UNKNOWN
        return self._cells(visible, value=self.known[visible])

    def asked_cells(self) -> pd.DataFrame:
        """A row per asked cell: `language` and `feature`."""
        return self._cells(self.asked)

    def _cells(self, cells: NDArray[np.bool_], **more: Any) -> pd.DataFrame:
        import pandas as pd

        rows, columns = np.nonzero(cells)
        codes = np.array([language.code for language in self.languages], object)
        names = np.array([feature.name for feature in self.features], object)
        return pd.DataFrame({"language": codes[rows], "feature": names[columns], **more})
