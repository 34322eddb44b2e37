"""What a leaderboard says of each entry and each other file."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any

from walsbench.plugins.secrets import hide_in_name
from walsbench.scoring.board import Outcomes, Rank, Ranked, Score, Status, Unranked, Unscored
from walsbench.scoring.competitors import Competitor
from walsbench.scoring.entries import Failure
from walsbench.scoring.intervals import Estimate
from walsbench.scoring.marks import Marks
from walsbench.scoring.metrics import ACCURACIES
from walsbench.scoring.privacy import claims_of, public_text
from walsbench.scoring.significance import Difference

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

    def unranked(self, system: Competitor, status: Status, reason: str) -> Unranked:
        """A score past the limit would defeat it, and a trial's would tell which cells are live."""
        fields = self._entrant(system)
        is_telling = status == "over the limit" or (system.limit and system.files[0].task.live)
        if (self.secret and is_telling) or not fields["cells"]:
            fields |= {"cells": 0, **dict.fromkeys(ACCURACIES)}
        else:
            fields |= {metric: fmean(_per_run(system, metric)) for metric in ACCURACIES}
        return Unranked(**fields, status=status, reason=reason)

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
            "team": system.upload.team,
            "time": system.time,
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
    wanted = {x.name: x.upload.listing.display_name or x.name for x in systems}
    uses = Counter(wanted.values())
    return {name: x if uses[x] == 1 or x == name else f"{x} ({name})" for name, x in wanted.items()}


def unscored(failures: list[Failure]) -> list[Unscored]:
    found = []
    for failure in failures:
        file = failure.upload.file
        # A cause starts with the location of the file, of the record beside it or of its zip.
        folder = hide_in_name(file.location.removesuffix(file.name))
        cause = failure.cause.replace(hide_in_name(f"{file.path}: "), f"{folder}{file.name}: ", 1)
        cause = cause.removeprefix(folder)
        folders = "".join(f"{part}/" for part in file.parts[:-1])
        texts = (public_text(hide_in_name(folders + x)) for x in (file.name, cause))
        found.append(Unscored(failure.upload.name, *texts))
    return sorted(found, key=lambda x: (x.name, x.file))


def _per_run(system: Competitor, metric: str) -> list[float]:
    return [x.marks.score(metric, x.task.groups) for x in system.files if len(x.marks)]
