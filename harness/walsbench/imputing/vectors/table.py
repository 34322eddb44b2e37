"""The vectors of all languages: made once, and then read from the cache."""

from __future__ import annotations

import io
import logging
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from walsbench.core.errors import UsageError, some
from walsbench.datasets.access import holds_answers, trusted, withheld
from walsbench.datasets.language_index import LanguageIndex, language_index
from walsbench.files.fingerprint import derived_cache
from walsbench.plugins.declaration import system_key
from walsbench.plugins.registry import load_system

log = logging.getLogger("walsbench")

SYSTEM = "stacked"
EVIDENCE = ("wals", "grambank", "translations")
"""The named sources that help to fill URIEL's gaps."""
_LAYERS = {
    "wals": ["WALS"],
    "sswl": ["SSWL"],
    "ethnologue": ["ETHNO"],
    "phoible": [f"PHOIBLE_{part}" for part in ("AA", "GM", "PH", "RA", "SAPHON", "SPA", "UPSID")],
}
"""The databases that URIEL was gathered from, each with its layers there."""


@dataclass(frozen=True, eq=False)
class VectorTable:
    """A row per language."""

    codes: NDArray[np.str_]
    """URIEL's ISO code, or else the Glottocode."""
    glottocodes: NDArray[np.str_]
    """A macrolanguage has none."""
    names: NDArray[np.str_]
    lineages: NDArray[np.int32]
    """The numbers of the nodes from the family down to the language, padded with `UNKNOWN`."""
    coordinates: NDArray[np.float64]
    features: NDArray[np.str_]
    values: NDArray[np.float32]
    """Exactly 0 or 1 where URIEL records the cell, and else the probability of a 1. The sounds of
    a sign language are NaN."""
    datasets: NDArray[np.str_]
    """Those that went into it."""

    def find(self, text: str) -> int | None:
        """The row of the one language that a name or code means. A dialect has its language's."""
        codes = [text] if text in self._rows else self._index.lookup(text)
        if len(codes) != 1:
            return None
        if codes[0] in self._rows:
            return self._rows[codes[0]]
        dialect = self._index.language(codes[0])
        if not dialect.glottocode:
            return None
        row = self._rows[dialect.lineage[-2]]
        log.info("%s is a dialect, and gets the vector of %s.", dialect.name, self.names[row])
        return row

    def why_absent(self, text: str) -> str:
        """Why `find` gives no row, with the languages that may have been meant."""
        try:
            language = self._index.find(text)
        except UsageError as error:
            return str(error)
        return f"Neither URIEL nor Glottolog has {language.name} ({language.code})."

    @cached_property
    def _rows(self) -> dict[str, int]:
        columns = (self.glottocodes.tolist(), self.codes.tolist())
        return {code: row for codes in columns for row, code in enumerate(codes) if code}

    @cached_property
    def _index(self) -> LanguageIndex:
        return language_index()


def vector_table(without: Collection[str] = ()) -> VectorTable:
    """The table that owes nothing to these databases, as evidence or as layers of URIEL.

    In a run, it also owes nothing to those that hold the task's answers.
    """
    choices = dict.fromkeys([*EVIDENCE, *_LAYERS])
    if strangers := [name for name in without if name not in choices]:
        raise UsageError(f"Vectors cannot do without {strangers[0]!r}. Give {some(choices, 9)}.")
    without = {*without, *withheld("vectors")}
    if "uriel" in without:
        raise holds_answers("uriel, from which the vectors are made,")
    evidence = [name for name in EVIDENCE if name not in without]
    layers = [layer for name in _LAYERS if name in without for layer in _LAYERS[name]]
    system, cache = load_system(SYSTEM), derived_cache()
    sources = ["vectors", system_key(system), evidence, layers]
    if (stored := cache.get(sources)) is not None:
        return VectorTable(**np.load(io.BytesIO(stored)))

    from walsbench.imputing.vectors.completion import completed_uriel

    log.info("Filling the vectors of all languages, which are then cached.")
    with trusted():
        fields, packed = completed_uriel(system, evidence, layers), io.BytesIO()
    np.savez(packed, **fields)
    cache.set(sources, packed.getvalue())
    return VectorTable(**fields)
