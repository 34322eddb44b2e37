"""Evidence from relatives, neighbours and implications, weighed by one small network."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import walsbench
from walsbench import Context
from walsbench_systems.stacked.settings import StackedSettings


class Stacked(StackedSettings):
    """A Gaussian process, votes and implications, weighed by one network for all features."""

    reads = ()

    @property
    def resources(self) -> tuple[str, ...]:
        databases = "whichever of WALS, Grambank and URIEL hold none of the answers"
        return (
            ("Glottolog", databases, "figures from the eBible corpus")
            if self.other_databases
            else ()
        )

    def fit(self, database: walsbench.Task, context: Context) -> walsbench.Model:
        from walsbench_systems.stacked.training import fit

        return self._model(database, lambda evidence: fit(self, evidence, context))

    def load(self, folder: Path, database: walsbench.Task) -> walsbench.Model:
        from walsbench_systems.stacked.model import StackedModel

        return self._model(database, lambda x: StackedModel.load(folder, x, self.without))

    def _model(
        self, database: walsbench.Task, make: Callable[[walsbench.Task], walsbench.Model]
    ) -> walsbench.Model:
        from walsbench_systems.stacked.unconstrained import UnconstrainedModel

        return UnconstrainedModel(database, make) if self.other_databases else make(database)
