"""The English side of a translation: each line's lemmas, their traits, and pairs of them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]

LEARNT = Path(__file__).with_name("learnt")
"""What `remake` writes."""
BIBLE = LEARNT / "english.npz"
NOUN, VERB, OTHER_CONTENT, FUNCTION = range(4)
PLACES = 20
"""Into how many stretches a line is divided, to say roughly where a word's clause is."""


@dataclass(frozen=True, eq=False)
class English:
    """A line's words are in no order, so that English word order cannot bias what is measured."""

    lemmas: NDArray[np.str_]
    line: Indices
    """Per word, rising."""
    lemma: Indices
    kind: Indices
    """`NOUN`, `VERB`, `OTHER_CONTENT` or `FUNCTION`."""
    place: Indices
    """Where in the line its clause is, from 0 up to `PLACES`."""
    anchor: Indices
    """The content word that it belongs to, or itself."""
    has: Indices
    """A bit for each of `CONTRASTS` whose meaning it has."""
    lacks: Indices
    """A bit for each contrast in which it is on the other side."""
    relation: Indices
    """Per pair, a place in `RELATIONS`."""
    dependent: Indices
    head: Indices

    def of_lines(self, lines: Indices) -> English:
        """Only these lines, which must rise, numbered from 0."""
        kept = np.isin(self.line, lines)
        renumbered, pairs = np.cumsum(kept) - 1, kept[self.head]
        used, lemma = np.unique(self.lemma[kept], return_inverse=True)
        return English(
            self.lemmas[used],
            np.searchsorted(lines, self.line[kept]),
            lemma,
            self.kind[kept],
            self.place[kept],
            renumbered[self.anchor[kept]],
            self.has[kept],
            self.lacks[kept],
            self.relation[pairs],
            renumbered[self.dependent[pairs]],
            renumbered[self.head[pairs]],
        )

    def save(self, path: Path) -> None:
        """Words are named by their distance from another, which compresses far better."""
        distances = {
            "anchor": self.anchor - np.arange(len(self.anchor)),
            "dependent": self.dependent - self.head,
            "head": np.diff(self.head, prepend=0),
        }
        numbers = {k: v for k, v in (vars(self) | distances).items() if k != "lemmas"}
        smallest = {k: v.astype(np.min_scalar_type(-abs(v).max() - 1)) for k, v in numbers.items()}
        np.savez_compressed(path, allow_pickle=False, lemmas=self.lemmas, **smallest)


@cache
def english_bible() -> English:
    """The Berean Standard Bible, whose lines are those of eBible's files."""
    with np.load(BIBLE) as stored:
        arrays = {name: stored[name].astype(np.intp) for name in stored if name != "lemmas"}
        arrays["anchor"] += np.arange(len(arrays["anchor"]))
        arrays["head"] = np.cumsum(arrays["head"])
        arrays["dependent"] += arrays["head"]
        return English(stored["lemmas"], **arrays)
