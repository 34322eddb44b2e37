"""The vectors of all languages: made once, and then read from the cache."""

from __future__ import annotations

import io
import logging
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from walsbench.core.spelling import key
from walsbench.files.fingerprint import derived_cache
from walsbench.plugins.declaration import system_key
from walsbench.plugins.registry import load_system

log = logging.getLogger("walsbench")

DRAWN_ON = ("uriel", "wals", "grambank", "glottolog")
SYSTEM = "stacked"


@dataclass(frozen=True, eq=False)
class VectorTable:
    """A row per language. A code that a language lacks is empty."""

    isos: NDArray[np.str_]
    short_isos: NDArray[np.str_]
    """The codes of ISO 639-1."""
    glottocodes: NDArray[np.str_]
    names: NDArray[np.str_]
    features: NDArray[np.str_]
    values: NDArray[np.float32]
    """Exactly 0 or 1 where URIEL records the cell, and else the probability of a 1."""

    def row_of(self, name: str) -> int:
        """Of a language, by ISO code, Glottocode or name. A dialect has its language's row."""
        if (row := self._rows.get(key(name))) is not None:
            return row
        from walsbench.datasets.glottolog import read_glottolog
        from walsbench.joining.naming import find_glottocode

        glottolog = read_glottolog()
        glottocode = find_glottocode(name, glottolog)
        if glottocode in self._rows:
            return self._rows[glottocode]
        row = self._rows[glottolog.whole_language(glottocode)]
        log.info("%s is a dialect, and gets the vector of %s.", name, self.names[row])
        return row

    @cached_property
    def _rows(self) -> dict[str, int]:
        """By code, and by a name that is no other row's, with or without a qualifier."""
        namesakes: dict[str, list[int]] = {}
        for row, name in enumerate(self.names.tolist()):
            name = key(name).removesuffix(" (macrolanguage)")
            for form in {name, name.partition(" (")[0]}:
                namesakes.setdefault(form, []).append(row)
        rows = {name: found[0] for name, found in namesakes.items() if len(found) == 1}
        for codes in (self.glottocodes, self.isos, self.short_isos):
            rows |= {code: row for row, code in enumerate(codes.tolist()) if code}
        return rows


def vector_table() -> VectorTable:
    system, cache = load_system(SYSTEM), derived_cache()
    sources = ["vectors", system_key(system)]
    if (stored := cache.get(sources)) is not None:
        return VectorTable(**np.load(io.BytesIO(stored)))

    from walsbench.imputing.vectors.completion import completed_uriel

    log.info("Filling the vectors of all languages, which are then cached.")
    fields, packed = completed_uriel(system), io.BytesIO()
    np.savez(packed, **fields)
    cache.set(sources, packed.getvalue())
    return VectorTable(**fields)
