"""A leaderboard as plain data. All of it may be published: what may not is never put in."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from walsbench.entries.entry import Status
from walsbench.metrics.intervals import Estimate
from walsbench.metrics.marks import Bin
from walsbench.metrics.significance import Difference

THIN = 10
"""A part with fewer asked cells than this is thin evidence."""

Scalar = str | int | float | bool | None
Setting = Scalar | list[Scalar]


@dataclass(frozen=True)
class Score(Estimate):
    sd: float | None
    """Over the folds and seeds, if there are several."""


@dataclass(frozen=True)
class Rank:
    """A place in a track."""

    place: int
    best: int | None
    """With `worst`, the range of places that the tests allow. A baseline leaves both out."""
    worst: int | None
    significant: bool
    """Whether the system differs from any baseline, or without those from its track's best."""
    against: dict[str, int] = field(default_factory=dict)
    """By baseline: 1 if it is significantly better, -1 if significantly worse, and else 0."""


@dataclass(frozen=True)
class Claims:
    """What a run's record says, without secrets and local paths.

    A time, size or count that is negative or absurdly large is `None`.
    """

    description: str
    settings: dict[str, Setting]
    resources: list[str]
    command: str
    seconds: float | None
    """The mean over folds and seeds. Memory is their maximum, and the counts are their sums."""
    peak_memory_mb: float | None
    calls: int | None
    input_tokens: int | None
    output_tokens: int | None
    replies_without_value: int | None
    """Replies of a language model that named no value, so that a default was scored."""


class Outcomes(NamedTuple):
    """A system wins a part where it alone is best, and ties where it is joint best."""

    wins: int
    ties: int
    losses: int


@dataclass(frozen=True, kw_only=True)
class Entrant:
    """What is known of an entry, ranked or not. Counts are sums over its folds and seeds."""

    name: str
    """Unique on the board."""
    display_name: str
    """What people see: the name, unless the organiser gave another."""
    team: str | None
    time: datetime | None
    track: str
    track_declared: bool
    runs: int
    edited: bool
    asked: int
    missing: int
    """Of all the asked cells, whether or not this board scores them."""
    cells: int
    """Those that this board scores."""
    claims: Claims | None


@dataclass(frozen=True, kw_only=True)
class Ranked(Entrant):
    correct: int | None
    """None while the gold is secret, when every score is rounded."""
    scores: dict[str, Score]
    """`macro` and `micro`, and with probabilities `log_loss`, `brier` and `ece`."""
    macro_f1: float
    ranks: dict[str, Rank]
    """By each of its scores, and by `macro_f1`. Only those by `macro` and `micro` are tested."""
    calibration: list[Bin]
    """Empty without probabilities, and while the gold is secret."""
    drop: dict[str, Difference]
    """`macro` and `micro` less those of the anonymised control. Empty without one."""
    outcomes: Outcomes | None
    """In the first breakdown."""


@dataclass(frozen=True, kw_only=True)
class Unranked(Entrant):
    status: Status
    reason: str
    macro: float | None
    """None for an entry over the limit while the gold is secret."""
    micro: float | None


class Comparison(NamedTuple):
    a: str
    b: str
    metric: str
    difference: float
    """`a` less `b`."""
    low: float
    high: float
    p: float
    p_corrected: float


@dataclass(frozen=True)
class Lead:
    """The first of a track by one metric. Systems go by their names."""

    track: str
    metric: str
    leader: str
    runner_up: str | None
    difference: float | None
    significant: bool | None
    """None without a runner-up, and where a baseline left this pair untested."""


@dataclass(frozen=True, kw_only=True)
class Part:
    """A row of a breakdown. A cell that several folds ask counts once in `cells`."""

    label: str
    name: str
    """For people: a language's name, or a feature's without underscores."""
    id: str = ""
    """A feature's number in its database, such as 81A."""
    about: str = ""
    """A feature's area, or a language's genus or family."""
    group: str = ""
    """A language's group in the macro average."""
    place: tuple[float, float] | None = None
    """A language's latitude and longitude."""
    cells: int
    languages: int
    accuracy: dict[str, float]
    """By name, in the order of the systems."""
    best: list[str]
    micro: dict[str, float] = field(default_factory=dict)
    """For a group, whose `accuracy` is the mean over its languages, that over its cells."""
    details: dict[str, dict[str, float]] = field(default_factory=dict)
    """A feature's `precision`, `recall` and `f1`, each by name. Only CSV and JSON get them."""

    @property
    def thin(self) -> bool:
        return self.cells < THIN


@dataclass(frozen=True)
class Published:
    """A result as a paper gives it."""

    name: str
    track: str
    macro: float
    micro: float
    micro_from_chart: bool
    groups: dict[str, float]
    source: str


@dataclass(frozen=True)
class Unscored:
    """A file that failed or was passed over."""

    name: str
    display_name: str
    team: str | None
    file: str
    """From the folder of entries."""
    reason: str


@dataclass(frozen=True, kw_only=True)
class Leaderboard:
    task: str
    """The task's caption, which also says if this is the live or the final board."""
    signature: str
    macro_method: str
    simulated: bool
    stage: Literal["live", "final"] | None
    date: datetime | None
    """When a live board was made, in UTC."""
    withheld: str | None
    """While the gold is secret, the sentence that tells readers why there is only a ranking."""
    splits: list[str]
    languages: int
    features: int
    cells: int
    baselines: list[str]
    """The systems that all others are tested against. Without any, every pair is tested."""
    systems: list[Ranked]
    """By track, then by rank. A board may have none."""
    leads: list[Lead]
    comparisons: list[Comparison]
    """One per metric and tested pair."""
    breakdowns: dict[str, list[Part]]
    published: list[Published]
    unranked: list[Unranked]
    failed: list[Unscored]
    passed_over: list[Unscored]

    @property
    def display_names(self) -> dict[str, str]:
        """Of the ranked systems, by name."""
        return {system.name: system.display_name for system in self.systems}

    @property
    def tracks(self) -> dict[str, list[Ranked]]:
        tracks = dict.fromkeys(system.track for system in self.systems)
        return {track: [x for x in self.systems if x.track == track] for track in tracks}

    @property
    def repeated(self) -> bool:
        """Whether any score is a mean over folds or seeds."""
        return any(system.runs > 1 for system in self.systems)
