"""How many languages vote, and what makes one near."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

from walsbench import System


class KnnSettings(System):
    """How many languages vote, and what makes one near."""

    neighbours: int = 30
    similarity: Literal["typology", "vectors"] = "typology"
    # What each kind of likeness adds to the logarithm of a neighbour's vote.
    shared: float = 3.0
    related: float = 3.0
    genus: float = 1.5
    family: float = 1.0
    nearness: float = 1.0
    kilometres: float = 1000.0
    vectors: Path | None = None
    vector_codes: Literal["task", "iso"] | None = None

    presets = {"paper": {"neighbours": 1, "similarity": "vectors"}}

    def __post_init__(self) -> None:
        if self.neighbours < 1 or self.kilometres <= 0:
            raise ValueError("neighbours and kilometres must be above 0")
        if self.similarity == "vectors" and not self.vectors:
            raise ValueError("name the file of language vectors with --set vectors=FILE")
        if self.vectors and self.similarity != "vectors":
            raise ValueError("vectors need --preset paper or --set similarity=vectors")
