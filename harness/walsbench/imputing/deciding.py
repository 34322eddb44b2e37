"""Which gaps get which value, and why the others stay empty."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from walsbench.core.prediction import Prediction
from walsbench.core.task import UNKNOWN, Task
from walsbench.imputing.constraints.consistency import Places, places_of, values_of
from walsbench.imputing.constraints.learning import Regularities
from walsbench.imputing.constraints.subtypes import Subtype
from walsbench.imputing.filled import NO_NOTE, Cells, Floats, Notes, Status
from walsbench.imputing.predictor import Predictor
from walsbench.imputing.scales import on_scales

_UNLIKELY = 0.1  # a feature that applies with a lower probability does not apply
_TRACE = 1e-6  # of probability, which settles what the system left level or at zero
_AGAINST_TENDENCY = 1 / 3
"""Scales the odds of a value that goes against a tendency. Hidden cells of WALS do so about a third
as often as `stacked` expects."""
_FAR_FETCHED = 0.05  # a constraint puts no value with a lower probability in the likeliest's place
_NO_FIT = "every likely value would break a constraint with the language's other values"


@dataclass(frozen=True, eq=False)
class Decision:
    """Matrices of a question's languages by its features, which hold at the cells it asked."""

    status: NDArray[np.int8]
    note: NDArray[np.int32]
    prediction: Prediction
    """The chosen values. The probabilities are the system's, given the known cells' constraints."""
    answered: Cells
    """The gaps that have a distribution or a value from the system."""


def decide(
    predictor: Predictor,
    question: Task,
    regularities: Regularities,
    notes: Notes,
    doing: str,
    alone: bool = False,
) -> Decision:
    """Ask for the gaps that may apply, and for all that bear on them, and choose the values.

    That way a cell's answer does not depend on what else the question asks. With `alone`, the
    system is asked for the question's cells only.
    """
    note = regularities.exclusions(question, notes)
    features = regularities.related(np.asarray(question.asked.any(axis=0) & (not alone)))
    related = np.outer(question.asked.any(axis=1), features)
    asked = (question.asked | related) & (question.known == UNKNOWN) & (note == NO_NOTE)
    reply = predictor.ask(replace(question, asked=asked), doing)
    if reply.probabilities is None:  # nothing says which value should give way
        regularities = replace(regularities, constraints=())
    chooser = _Chooser(question, on_scales(reply), regularities, note, notes, _FAR_FETCHED)
    decision = chooser.decision()
    explain = predictor.explainer(reply, decision.prediction.values)
    return replace(decision, prediction=replace(decision.prediction, explain=explain))


def made_consistent(
    question: Task, drawn: NDArray[np.int32], regularities: Regularities
) -> NDArray[np.int32]:
    """A drawn table, changed as little as the rules allow."""
    notes, ones = Notes(), replace(question, known=drawn).encoding.onehot()
    note = regularities.exclusions(question, notes)
    rules = replace(regularities, tendencies=())
    decision = _Chooser(question, Prediction(drawn, ones), rules, note, notes).decision()
    return np.where(decision.status == Status.PREDICTED, decision.prediction.values, question.known)


def too_uncertain(probability: NDArray[np.floating], minimum: float) -> Cells:
    return ~(probability >= minimum) if minimum else np.zeros(probability.shape, bool)


class _Chooser:
    """Its arrays have the languages on their last axis, as the constraints want them."""

    def __init__(
        self,
        question: Task,
        reply: Prediction,
        regularities: Regularities,
        note: NDArray[np.int32],
        notes: Notes,
        least: float = 0,
    ) -> None:
        """A gap stays empty if a constraint would force on it a value less likely than `least`."""
        self.least = least
        self.features, self.encoding = question.features, question.encoding
        self.reply, self.regularities, self.notes, self.note = reply, regularities, notes, note.T
        self.known = places_of(question.known, self.encoding)
        self.wished = places_of(reply.values, self.encoding)
        self.places, self.answered = self.known.copy(), self.wished >= 0
        self.shares = self._conditioned()
        self._heed_tendencies()
        self.applies = (self.note == NO_NOTE).astype(np.float32)
        """The probability that a feature applies."""

    def decision(self) -> Decision:
        for stage in range(self.regularities.stages.max() + 1):
            features = self.regularities.stages == stage
            for rule in self.regularities.subtypes:
                if features[rule.feature]:
                    self._restrict(rule)
            self._choose(features)
        doubted = (self.note != NO_NOTE) & (self.applies >= _UNLIKELY)
        reasons = {
            Status.OBSERVED: self.known >= 0,
            Status.TOO_UNCERTAIN: doubted & self.answered,
            Status.NOT_APPLICABLE: self.note != NO_NOTE,
            Status.NO_DATA: ~self.answered,
        }
        status = np.select([*reasons.values()], [*reasons], Status.PREDICTED).astype(np.int8)
        for feature in self.regularities.index.order:
            self._note_overruled(feature, status[feature] == Status.PREDICTED)
        chosen = np.where(status == Status.TOO_UNCERTAIN, self.wished, self.places)
        values = values_of(np.where(self.answered, chosen, -1), self.encoding)
        shares = None if self.reply.probabilities is None else self.shares.T
        prediction = replace(self.reply, values=values, probabilities=shares)
        return Decision(status.T, self.note.T, prediction, self.answered.T)

    def _conditioned(self) -> Floats:
        if self.reply.probabilities is None:
            return np.zeros((self.encoding.width, 0), np.float32)
        shares, index = self.reply.probabilities.T.copy(), self.regularities.index
        for feature in index.order:
            own, rows = shares[self.encoding.span(feature)], np.flatnonzero(self.answered[feature])
            own[self.wished[feature, rows], rows] += _TRACE
            allowed = ~index.forbidden(feature, self.known)
            own[:] = (own + _TRACE) * (allowed | ~allowed.any(axis=0))
            own /= own.sum(axis=0)
        return shares

    def _heed_tendencies(self) -> None:
        """Lower the odds of what the known cells speak against, and wish for the likeliest left."""
        index = self.regularities.tendency_index
        for feature in index.order if self.reply.probabilities is not None else ():
            span, against = self.encoding.span(feature), index.forbidden(feature, self.known)
            rows = np.flatnonzero(against.any(axis=0) & self.answered[feature])
            weights = np.where(against[:, rows], np.float32(_AGAINST_TENDENCY), np.float32(1))
            odds = (self.shares[span, rows] + _TRACE) * weights
            self.shares[span, rows] = odds / odds.sum(axis=0)
            rows = rows[against[self.wished[feature, rows], rows]]
            self.wished[feature, rows] = self.shares[span, rows].argmax(axis=0)

    def _restrict(self, rule: Subtype) -> None:
        """Leave out the languages whose predicted value of the cause is outside the subtype."""
        span, cause = self.encoding.span(rule.cause), self.places[rule.cause]
        outside = np.isin(self.encoding.number[span], rule.outside)
        guessed = self.answered[rule.cause]
        if self.reply.probabilities is not None:
            inside = self.shares[span][~outside].sum(axis=0) * self.applies[rule.cause]
            self.applies[rule.feature, guessed] *= inside[guessed]
        left_out = guessed & (outside[cause] | (cause < 0)) & self.answered[rule.feature]
        note = self.notes.add(f"going by a predicted value: {rule.reason}")
        self.note[rule.feature, left_out & (self.note[rule.feature] == NO_NOTE)] = note

    def _choose(self, features: NDArray[np.bool_]) -> None:
        gaps = self.answered & (self.note == NO_NOTE) & features[:, None]
        self.places[gaps] = self.wished[gaps]
        for cluster in self.regularities.index.clusters(features):
            self.regularities.index.reconcile(cluster, self.shares, gaps, self.places)
        forced, rows = np.nonzero(gaps & (self.places >= 0) & (self.places != self.wished))
        columns = self.encoding.starts[forced] + self.places[forced, rows]
        far_fetched = self.shares[columns, rows] < self.least
        self.places[forced[far_fetched], rows[far_fetched]] = -1
        self.note[gaps & (self.places < 0)] = self.notes.add(_NO_FIT)

    def _note_overruled(self, feature: int, predicted: Cells) -> None:
        """Name a constraint that overruled the system's answer, by known cells if possible."""
        rows = np.flatnonzero(predicted & (self.places[feature] != self.wished[feature]))
        for places, how in ((self.known, "known"), (self.places, "predicted")):
            for restriction in self.regularities.index.on[feature] if len(rows) else ():
                others = restriction.others
                values = np.stack([self.wished[feature, rows], *(places[x, rows] for x in others)])
                hit = restriction.forbidden[*values]
                if hit.any():
                    kinds, kind = np.unique(values[:, hit], axis=1, return_inverse=True)
                    notes = [self._overruled((feature, *others), x, how) for x in kinds.T]
                    self.note[feature, rows[hit]], rows = np.take(notes, kind), rows[~hit]

    def _overruled(self, features: tuple[int, ...], places: Places, how: str) -> int:
        labels = []
        for feature, place in zip(features, places.tolist(), strict=True):
            number, label = list(self.features[feature].labels.items())[place]
            labels.append((self.features[feature].name, label or number))
        others = " and ".join(f'{name} "{label}"' for name, label in labels[1:])
        return self.notes.add(
            f'a constraint overruled the likeliest value, "{labels[0][1]}": no language has '
            f"it with {others}, as {how} here"
        )
