"""What to look up in the grammars first."""

import numpy as np
import pandas as pd

from walsbench.errors import UsageError
from walsbench.imputing.asking import Predictor
from walsbench.imputing.filling import Answers, Cells, Contradicted, Filling, Status
from walsbench.imputing.frames import Speller
from walsbench.tasks.model import UNKNOWN

_FOLDS = 5
_CONFIDENT = 0.8
_FEWEST_LANGUAGES = 10  # with fewer, a value that the others lack is no surprise


def contradicted(predictor: Predictor, selected: Cells) -> Contradicted:
    """Observed cells that a prediction made without them contradicts, the surest first."""
    known = predictor.database.known
    enough = (known != UNKNOWN).sum(axis=0) >= _FEWEST_LANGUAGES
    observed, rng = selected & enough & (known != UNKNOWN), np.random.default_rng(predictor.seed)
    ranks = np.where(observed, rng.random(known.shape), 2).argsort(axis=1).argsort(axis=1)
    folds = (ranks + rng.integers(_FOLDS, size=(len(known), 1))) % _FOLDS  # even in each language
    every = Answers.none(known.shape)
    for fold in range(_FOLDS):
        cells = observed & (folds == fold)
        answers = predictor.ask(cells, f"Checking the observed cells ({fold + 1} of {_FOLDS})")[0]
        every.value[cells] = answers.value[cells]
        every.probability[cells] = answers.probability[cells]
        if (answers.value != UNKNOWN).any() and np.isnan(answers.probability).all():
            raise UsageError(
                f"{predictor.system.name} gives no probabilities, which a review needs."
            )
    cells = (every.value != known) & (every.probability >= _CONFIDENT)
    return Contradicted(cells, every.value, every.probability, np.full(known.shape, -1, np.int32))


def contradicted_frame(filling: Filling, speller: Speller) -> pd.DataFrame | None:
    if (found := filling.contradicted) is None:
        return None
    frame = speller.frame(
        found.cells, Observed=filling.value, Predicted=found.value, Probability=found.probability
    )
    return frame.sort_values("Probability", ascending=False, kind="stable", ignore_index=True)


def least_certain(filling: Filling, speller: Speller) -> pd.DataFrame:
    """The gaps to which the feature applies, the least certain first, with their runners-up."""
    answers = filling.answers
    frame = speller.frame(
        filling.having(Status.PREDICTED, Status.TOO_UNCERTAIN),
        Predicted=answers.value,
        Probability=answers.probability,
        Runner_Up=answers.runner_up,
        Runner_Up_Probability=answers.runner_up_probability,
    )
    return frame.sort_values("Probability", kind="stable", ignore_index=True)
