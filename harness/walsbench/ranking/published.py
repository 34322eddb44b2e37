"""The results of the 2020 shared task, as its papers give them."""

from collections.abc import Sequence

from walsbench.core.task import OTHER
from walsbench.ranking.leaderboard import Published
from walsbench.tasks.loading import SIGTYP2020_GENERA

SOURCE = "Bjerva et al. (2020) and the teams' papers"
_OFFICIAL = "0374d2a9204e-86d8fa67"
_GROUPS = (*SIGTYP2020_GENERA, OTHER)

# Name, macro, micro, and the accuracy in each group, in hundredths.
_RESULTS: Sequence[tuple[str, float, float, tuple[int, ...]]] = (
    ("ÚFAL", 0.75, 0.7075, (73, 78, 74, 71, 80, 76, 76)),
    ("NEMO 2", 0.69, 0.664, (71, 72, 72, 76, 76, 67, 69)),
    ("NEMO 1", 0.67, 0.659, (70, 72, 68, 75, 71, 68, 67)),
    ("CrossLingference", 0.65, 0.677, (71, 73, 67, 68, 57, 60, 65)),
    ("Panlingua statistical", 0.57, 0.607, (70, 64, 55, 55, 33, 62, 58)),
    ("Panlingua hybrid", 0.55, 0.562, (65, 64, 57, 51, 34, 61, 53)),
    ("Panlingua frequency", 0.54, 0.574, (59, 64, 53, 55, 31, 59, 55)),
    ("frequency baseline", 0.49, 0.514, (51, 53, 37, 49, 41, 58, 53)),
    ("kNN baseline", 0.48, 0.508, (48, 57, 46, 48, 32, 52, 51)),
    ("NUIG", 0.45, 0.487, (51, 56, 35, 45, 32, 45, 48)),
)
_UNCONSTRAINED = {"CrossLingference", "kNN baseline"}
_FROM_A_CHART = {"NEMO 2", "NEMO 1", "CrossLingference"}


def published(checksum: str) -> list[Published]:
    """The published rows, if the checksum is that of the official test set, gold and groups."""
    return [
        Published(
            name=name,
            track="unconstrained" if name in _UNCONSTRAINED else "constrained",
            macro=macro,
            micro=micro,
            micro_from_chart=name in _FROM_A_CHART,
            groups={group: x / 100 for group, x in zip(_GROUPS, groups, strict=True)},
            source=f"published, not rescored: {SOURCE}",
        )
        for name, macro, micro, groups in (_RESULTS if checksum == _OFFICIAL else ())
    ]
