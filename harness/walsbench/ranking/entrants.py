"""What a leaderboard says of each entry and each other file."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any

from walsbench.entries.competitors import Competitor
from walsbench.entries.entry import Entry
from walsbench.metrics.intervals import Estimate
from walsbench.metrics.marks import Marks
from walsbench.metrics.measures import ACCURACIES
from walsbench.metrics.significance import Difference
from walsbench.migrations.runs import without_secret
from walsbench.ranking.leaderboard import Outcomes, Rank, Ranked, Score, Unranked, Unscored
from walsbench.ranking.privacy import claims_of, public_text
from walsbench.tasks.hosted import live_of

_SECRET_DIGITS = 3  # more digits of a log loss would let crafted probabilities read out the gold


@dataclass(frozen=True)
class Describer:
    display_names: Mapping[str, str]
    secret: bool
    """Whether the gold must be kept from the board's readers."""

    def ranked(
        self,
        system: Competitor,
        estimates: Mapping[str, Estimate],
        ranks: dict[str, Rank],
        drop: dict[str, Difference],
        outcomes: Outcomes | None,
    ) -> Ranked:
        marks = [file.marks for file in system.files]
        shows_bins = system.gives_probabilities and not self.secret
        return Ranked(
            **self._entrant(system),
            correct=sum(x.correct for x in marks),
            scores={metric: self._score(system, metric, x) for metric, x in estimates.items()},
            macro_f1=self._coarse(fmean(x.macro_f1 for x in marks)),
            ranks=ranks,
            calibration=Marks.concatenate(marks).calibration() if shows_bins else [],
            drop=drop,
            outcomes=outcomes,
        )

    def unranked(self, system: Competitor) -> Unranked:
        """A score past the limit would defeat it, and a trial's would tell which cells are live."""
        fields = self._entrant(system)
        entry = system.first
        is_telling = entry.status == "over the limit" or (entry.limit and live_of(entry.task))
        if (self.secret and is_telling) or not fields["cells"]:
            fields |= {"cells": 0, **dict.fromkeys(ACCURACIES)}
        else:
            fields |= {metric: fmean(_per_run(system, metric)) for metric in ACCURACIES}
        return Unranked(**fields, status=entry.status, reason=entry.reason)

    def _score(self, system: Competitor, metric: str, estimate: Estimate) -> Score:
        shown = float if metric in ACCURACIES else self._coarse
        sd = shown(stdev(_per_run(system, metric))) if len(system.files) > 1 else None
        return Score(shown(estimate.value), shown(estimate.low), shown(estimate.high), sd)

    def _coarse(self, figure: float) -> float:
        return round(figure, _SECRET_DIGITS) if self.secret else figure

    def _entrant(self, system: Competitor) -> dict[str, Any]:
        """The fields of `Entrant`."""
        files = system.files
        return {
            "name": system.name,
            "display_name": self.display_names[system.name],
            "team": system.first.team,
            "time": system.first.time,
            "track": system.track,
            "track_declared": all(x.declared_track for x in files),
            "runs": len(files),
            "edited": any(fault.kind == "edited" for x in files for fault in x.faults),
            "asked": sum(len(x.answers) for x in files),
            "missing": sum(x.missing for x in files),
            "cells": sum(len(x.marks) for x in files),
            "claims": claims_of(system.records) if system.records else None,
        }


def display_names(systems: list[Competitor]) -> dict[str, str]:
    """The organiser's, followed by the entry's own name where several would look the same."""
    wanted = {x.name: x.first.display_name or x.name for x in systems}
    uses = Counter(wanted.values())
    return {name: x if uses[x] == 1 or x == name else f"{x} ({name})" for name, x in wanted.items()}


def unscored(entries: list[Entry]) -> list[Unscored]:
    found = []
    for entry in entries:
        file = entry.file
        # A cause starts with the location of the file, of the record beside it or of its zip.
        folder = without_secret(file.location.removesuffix(file.name))
        cause = entry.reason.replace(without_secret(f"{file.path}: "), f"{folder}{file.name}: ", 1)
        cause = cause.removeprefix(folder)
        folders = "".join(f"{part}/" for part in file.parts[:-1])
        texts = (public_text(folders + x) for x in (without_secret(file.name), cause))
        found.append(Unscored(entry.name, *texts))
    return sorted(found, key=lambda x: (x.name, x.file))


def _per_run(system: Competitor, metric: str) -> list[float]:
    return [x.marks.score(metric, x.task.groups) for x in system.files if len(x.marks)]
