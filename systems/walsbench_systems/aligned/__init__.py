"""Grammar read from a translation, whose words are aligned with those of its English."""

from __future__ import annotations

import walsbench
from walsbench import Context, System, toolkit

DATABASES = ("wals", "grambank")
"""Those whose features `text profile` gives."""


class Aligned(System):
    """Word order and markers, as measured in each language's translation of the Bible."""

    reads = ()
    resources = ("figures from the eBible corpus", "ISO codes from WALS")

    def skip_reason(self, task: walsbench.Task) -> str | None:
        if task.simulated or toolkit.translations().rows_of(task).max() < 0:
            return "no language of the task is in the table of translations"
        return None

    def fit(self, database: walsbench.Task, context: Context) -> walsbench.Model:
        from walsbench_systems.aligned.model import AlignedModel

        has_text = toolkit.translations().rows_of(database) >= 0
        context.notes["cells_from_text"] = int(database.asked[has_text].sum())
        return AlignedModel(database)
