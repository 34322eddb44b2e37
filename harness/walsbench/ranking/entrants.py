"""What a leaderboard says of each entry and each other file."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from statistics import fmean, stdev
from typing import Any

from walsbench.entries.competitors import Competitor
from walsbench.entries.entry import Entry
from walsbench.metrics.intervals import Estimate
from walsbench.metrics.marks import Marks
from walsbench.metrics.measures import ACCURACIES
from walsbench.metrics.significance import Difference
from walsbench.migrations.runs import without_secret
from walsbench.ranking.leaderboard import (
    Comparison,
    Lead,
    Outcomes,
    Rank,
    Ranked,
    Score,
    Unranked,
    Unscored,
)
from walsbench.ranking.privacy import claims_of, public_text, without_quotations
from walsbench.tasks.hosted import live_of

SECRET_DIGITS = 3
"""Of a score on secret gold. With more, crafted entries could read the gold out of their scores."""


@dataclass(frozen=True)
class Describer:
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
            correct=None if self.secret else sum(x.correct for x in marks),
            scores={metric: self._score(system, metric, x) for metric, x in estimates.items()},
            macro_f1=self._coarse(fmean(x.macro_f1 for x in marks)),
            ranks=ranks,
            calibration=Marks.concatenate(marks).calibration() if shows_bins else [],
            drop={metric: self._drop(x) for metric, x in drop.items()},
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
            fields |= {x: self._coarse(fmean(_per_run(system, x))) for x in ACCURACIES}
        return Unranked(**fields, status=entry.status, reason=entry.reason)

    def comparison(self, test: Comparison) -> Comparison:
        if not self.secret:
            return test
        a, b, metric, *gap, p, p_corrected = test
        difference, low, high = map(self._coarse, gap)
        return Comparison(a, b, metric, difference, low, high, *map(self._p, (p, p_corrected)))

    def lead(self, lead: Lead) -> Lead:
        return replace(lead, difference=lead.difference and self._coarse(lead.difference))

    def unscored(self, entries: list[Entry]) -> list[Unscored]:
        found = [self._unscored(entry) for entry in entries]
        return sorted(found, key=lambda x: (x.name, x.file))

    def _unscored(self, entry: Entry) -> Unscored:
        file = entry.file
        # A cause starts with the location of the file, of the record beside it or of its zip.
        folder = without_secret(file.location.removesuffix(file.name))
        cause = entry.reason.replace(without_secret(f"{file.path}: "), f"{folder}{file.name}: ", 1)
        cause = cause.removeprefix(folder)
        if self.secret:
            place, colon, fault = cause.partition(": ")
            cause = place + colon + without_quotations(fault)
        folders = "".join(f"{part}/" for part in file.parts[:-1])
        path, reason = (public_text(folders + x) for x in (without_secret(file.name), cause))
        return Unscored(entry.name, entry.display_name or entry.name, entry.team, path, reason)

    def _drop(self, drop: Difference) -> Difference:
        value, low, high = map(self._coarse, (drop.value, drop.low, drop.high))
        return Difference(value, low, high, self._p(drop.p))

    def _p(self, p: float) -> float:
        """Rounded down, so that it stays on its side of 0.05."""
        return math.floor(p * 10**SECRET_DIGITS) / 10**SECRET_DIGITS if self.secret else p

    def _score(self, system: Competitor, metric: str, estimate: Estimate) -> Score:
        shown = self._coarse
        sd = shown(stdev(_per_run(system, metric))) if len(system.files) > 1 else None
        return Score(shown(estimate.value), shown(estimate.low), shown(estimate.high), sd)

    def _coarse(self, figure: float) -> float:
        return round(figure, SECRET_DIGITS) if self.secret else figure

    def _entrant(self, system: Competitor) -> dict[str, Any]:
        """The fields of `Entrant`."""
        files = system.files
        return {
            "name": system.name,
            "display_name": system.display_name,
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


def _per_run(system: Competitor, metric: str) -> list[float]:
    return [x.marks.score(metric, x.task.groups) for x in system.files if len(x.marks)]
