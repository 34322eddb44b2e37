"""Which gaps get which value, and why the others stay empty."""

import numpy as np
from numpy.typing import NDArray

from walsbench.errors import UsageError
from walsbench.imputing.applicability import APPLIES, apply_rules, find_rules, set_apart
from walsbench.imputing.asking import Predictor
from walsbench.imputing.filling import Cells, Filling, Status
from walsbench.sources.source import Source
from walsbench.tasks.model import UNKNOWN

_SURE = 0.9  # a prediction this likely can rule out another feature, as an observation does
_APART = "recorded only for unrelated languages that share hardly a feature with this one"


def fill(
    source: Source,
    predictor: Predictor,
    selected: Cells,
    min_probability: float,
    everywhere: bool,
    explain: bool,
) -> Filling:
    """Ask for the selected gaps, and keep the answers that apply and are likely enough."""
    database = source.task
    gaps = database.known == UNKNOWN
    rules = [] if everywhere else find_rules(database)
    notes = [rule.reason for rule in rules]
    notes += [f"going by a predicted value: {reason}" for reason in notes] + [_APART]
    note = apply_rules(rules, database.known)
    if not everywhere:
        note[set_apart(database)] = len(notes) - 1

    # A gap that could rule out a selected one is asked too, so that selecting changes no status.
    wanted, causes = np.asarray(selected.any(axis=0)), np.zeros(len(database.features), bool)
    causes[[rule.cause for rule in rules if wanted[rule.feature]]] = True
    causes[[rule.feature for rule in rules]] = False  # its prediction presumes that it applies
    asked = gaps & (note == APPLIES) & np.outer(selected.any(axis=1), wanted | causes)
    answers, distributions, explainer = predictor.ask(asked, "Filling the gaps")
    answered = answers.value != UNKNOWN
    if min_probability and answered.any() and np.isnan(answers.probability).all():
        raise UsageError(f"{predictor.system.name} gives no probabilities to hold to a minimum.")
    sure = causes & (answers.probability >= _SURE)
    implied = apply_rules(rules, np.where(sure, answers.value, UNKNOWN))
    note = np.where((note == APPLIES) & (implied != APPLIES), implied + len(rules), note)
    note[~gaps] = APPLIES

    causes_of = {
        Status.OBSERVED: ~gaps,
        Status.NOT_APPLICABLE: note != APPLIES,
        Status.NO_DATA: ~answered,
        Status.TOO_UNCERTAIN: too_uncertain(answers.probability, min_probability),
    }
    status = np.select(list(causes_of.values()), list(causes_of), Status.PREDICTED).astype(np.int8)
    value = np.where(status == Status.PREDICTED, answers.value, database.known)
    if explain:
        for row, column in np.argwhere(selected & answered & (note == APPLIES)).tolist():
            if explainer is None:
                raise UsageError(f"{predictor.system.name} does not explain its answers.")
            note[row, column] = len(notes)
            notes.append("\n".join(explainer(row, column)))
    system = predictor.system.name or type(predictor.system).__name__
    return Filling(source, system, selected, status, value, answers, distributions, note, notes)


def too_uncertain(probability: NDArray[np.float32], minimum: float) -> Cells:
    return ~(probability >= minimum) if minimum else np.zeros(probability.shape, bool)
