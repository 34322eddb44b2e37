"""The public `impute`."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from walsbench.errors import UsageError
from walsbench.imputing import asking, trial
from walsbench.imputing.deciding import fill
from walsbench.imputing.filling import Status
from walsbench.imputing.result import Imputation
from walsbench.imputing.review import contradicted
from walsbench.imputing.selection import select
from walsbench.plugins.registry import load_system
from walsbench.plugins.system import System
from walsbench.sources.reading import SourceLike, listed, read_source
from walsbench.sources.source import Source
from walsbench.tasks.model import UNKNOWN

MOST_EXPLAINED = 5000


def impute(
    source: "SourceLike | Source",
    system: str | System = "stacked",
    *,
    languages: str | Collection[str] = (),
    features: str | Collection[str] = (),
    min_probability: float = 0,
    without: str | Collection[str] = (),
    everywhere: bool = False,
    explain: bool = False,
    review: bool = False,
    seed: int = 0,
    **reading: Any,
) -> Imputation:
    """Fill the gaps of whatever `read_source` reads, whose options `reading` passes on.

    `languages` and `features` select cells by code or name; the rest still serve as evidence.
    `without` withholds `genealogy` or `geography`. `everywhere` fills a gap even where the feature
    seems not to apply. `explain` puts the evidence for each prediction into its `Note`. `review`
    also predicts every observed cell without it, to find coding errors.
    """
    if not 0 <= min_probability <= 1:
        raise UsageError("The minimum probability must lie between 0 and 1.")
    system = system if isinstance(system, System) else load_system(system)
    source = source if isinstance(source, Source) else read_source(source, **reading)
    database = source.task
    selected = np.outer(*select(database, listed(languages), listed(features)))
    if explain and (selected & (database.known == UNKNOWN)).sum() > MOST_EXPLAINED:
        raise UsageError(f"Select languages or features: {MOST_EXPLAINED:,} gaps can be explained.")
    kinds = [kind.strip() for text in listed(without) for kind in text.split(",")]
    predictor = asking.Predictor(system, asking.without(database, kinds), seed)

    filling = fill(source, predictor, selected, min_probability, everywhere, explain)
    gaps = filling.having(Status.PREDICTED)
    held_out = trial.hold_out(predictor, gaps, min_probability)
    filling = replace(
        filling,
        accuracy=trial.by_known(held_out, gaps, database).to_dict("records"),  # type: ignore
        by_feature=trial.by_feature(held_out, gaps, database).to_dict("records"),  # type: ignore
        contradicted=contradicted(predictor, selected) if review else None,
    )
    return Imputation(filling)
