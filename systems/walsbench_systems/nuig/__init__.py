"""The multitask self-attention network of Choudhary and O'Riordan (2020)."""

from __future__ import annotations

import walsbench
from walsbench import Context
from walsbench_systems.neural import let_threads_sleep
from walsbench_systems.nuig.settings import NuigSettings


class Nuig(NuigSettings):
    """Self-attention over all features, from a language's place, genus, family and country."""

    reads = ()

    @property
    def time_limit(self) -> float | None:
        return super().time_limit if self.passes else None

    def predict(self, task: walsbench.Task, context: Context) -> walsbench.Prediction:
        let_threads_sleep()
        from walsbench_systems.neural.device import thread_cap
        from walsbench_systems.nuig.fitting import fit_and_predict

        with thread_cap(self.threads):
            return fit_and_predict(self, task, context)
