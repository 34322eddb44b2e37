"""A task in which no language can be looked up, and whose evidence is the same."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from walsbench.core.geography import unit_vectors
from walsbench.core.task import Language, Task

_PSEUDONYMS = 16**7


def anonymise(task: Task, seed: int) -> tuple[Task, NDArray[np.intp]]:
    """Shuffle the languages, replace all that names them or their groups, and turn the globe.

    It also returns the real row of each language. Languages that share a group still do, and every
    distance holds. The new task is built field by field, so what is not named here is left out.
    """
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(task.languages))
    places = _turned(task.coordinates, rng)
    code, group, country = (_pseudonyms(prefix, rng) for prefix in ("x", "G", "C"))

    def disguised(row: int) -> Language:
        real = task.languages[row]
        return Language(
            code=code(real.code),
            name=code(real.code).upper(),
            latitude=float(places[row, 0]),
            longitude=float(places[row, 1]),
            genus=group(real.genus),
            family=group(real.family),
            countries=tuple(map(country, real.countries)),
            macroarea=group(real.macroarea),
            lineage=tuple(map(group, real.lineage)),
            group=group(real.group),
        )

    languages = tuple(map(disguised, rows))
    disguise = Task(
        name="anonymised",
        languages=languages,
        features=task.features,
        known=task.known[rows],
        asked=task.asked[rows],
        part=task.part[rows],
        split=task.split,
        controlled=tuple(sorted(map(group, task.controlled))),
        controlled_by=task.controlled_by,
        simulated=task.simulated,
        asks_gaps=task.asks_gaps,
    )
    return disguise, rows


def _pseudonyms(prefix: str, rng: np.random.Generator) -> Callable[[str], str]:
    """What gives each name a random one of its own, always the same. A blank stays blank."""
    given, taken = {"": ""}, set[int]()

    def pseudonym(name: str) -> str:
        while name not in given:
            if (number := int(rng.integers(_PSEUDONYMS))) not in taken:
                taken.add(number)
                given[name] = f"{prefix}{number:07x}"
        return given[name]

    return pseudonym


def _turned(coordinates: NDArray[np.float64], rng: np.random.Generator) -> NDArray[np.float64]:
    """Latitudes and longitudes after a uniformly random rotation of the globe."""
    orthogonal, triangular = np.linalg.qr(rng.normal(size=(3, 3)))
    orthogonal *= np.sign(np.diag(triangular))  # without this, QR favours some directions
    rotation = orthogonal * np.sign(np.linalg.det(orthogonal))  # and never a mirror image
    x, y, z = (unit_vectors(coordinates) @ rotation).T
    latitude, longitude = np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)
    return np.column_stack([np.degrees(latitude), np.degrees(longitude)])
