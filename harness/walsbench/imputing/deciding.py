"""Which gaps get which value, and why the others stay empty."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from walsbench.imputing.asking import Explainer, Predictor, Reply
from walsbench.imputing.consistency import Places, places_of, values_of
from walsbench.imputing.filling import DIGITS, NO_NOTE, Answers, Cells, Floats, Notes, Status
from walsbench.imputing.rules import LearntRules
from walsbench.imputing.subtypes import Subtype
from walsbench.tasks.model import UNKNOWN, Task

_UNLIKELY = 0.1  # a feature that applies with a lower probability does not apply
_TRACE = 1e-6  # of probability, which settles what the system left level or at zero
_NO_FIT = "every value would break a tie with the language's other values"


@dataclass(frozen=True, eq=False)
class Decision:
    """Matrices of a question's languages by its features, which hold at the cells it asked."""

    status: NDArray[np.int8]
    note: NDArray[np.int32]
    answers: Answers
    distributions: Floats | None
    """The system's, less what the known cells rule out."""
    answered: Cells
    """The gaps that have a distribution or a value from the system."""
    explain: Explainer | None


def decide(
    predictor: Predictor,
    question: Task,
    rules: LearntRules,
    notes: Notes,
    doing: str,
    alone: bool = False,
) -> Decision:
    """Ask for the gaps that may apply, and for all that bear on them, and choose the values.

    That way a cell's answer does not depend on what else the question asks. With `alone`, the
    system is asked for the question's cells only.
    """
    note = rules.exclusions(question, notes)
    features = rules.related(np.asarray(question.asked.any(axis=0) & (not alone)))
    related = np.outer(question.asked.any(axis=1), features)
    asked = (question.asked | related) & (question.known == UNKNOWN) & (note == NO_NOTE)
    reply = predictor.ask(replace(question, asked=asked), doing)
    if reply.distributions is None:
        rules = replace(rules, ties=())  # nothing says which value should give way
    return _Chooser(question, reply, rules, note, notes).decision()


def made_consistent(
    question: Task, drawn: NDArray[np.int32], rules: LearntRules
) -> NDArray[np.int32]:
    """A drawn table, changed as little as the rules allow."""
    notes, ones = Notes(), replace(question, known=drawn).encoding.onehot()
    note = rules.exclusions(question, notes)
    decision = _Chooser(question, Reply(drawn, ones), rules, note, notes).decision()
    return np.where(decision.status == Status.PREDICTED, decision.answers.value, question.known)


def too_uncertain(probability: NDArray[np.floating], minimum: float) -> Cells:
    return ~(probability >= minimum) if minimum else np.zeros(probability.shape, bool)


class _Chooser:
    """Its arrays have the languages on their last axis, as the constraints want them."""

    def __init__(
        self,
        question: Task,
        reply: Reply,
        rules: LearntRules,
        note: NDArray[np.int32],
        notes: Notes,
    ) -> None:
        self.features, self.encoding = question.features, question.encoding
        self.reply, self.rules, self.notes, self.note = reply, rules, notes, note.T
        self.known = places_of(question.known, self.encoding)
        self.wished = places_of(reply.values, self.encoding)
        self.places, self.answered = self.known.copy(), self.wished >= 0
        self.shares = self._conditioned()
        self.applies = (self.note == NO_NOTE).astype(np.float32)
        """The probability that a feature applies."""

    def decision(self) -> Decision:
        for stage in range(self.rules.stages.max() + 1):
            features = self.rules.stages == stage
            for rule in self.rules.subtypes:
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
        for feature in self.rules.constraints.order:
            self._note_overruled(feature, status[feature] == Status.PREDICTED)
        chosen = np.where(status == Status.TOO_UNCERTAIN, self.wished, self.places)
        answers = self._answers(np.where(self.answered, chosen, -1))
        shares = None if self.reply.distributions is None else self.shares.T
        return Decision(status.T, self.note.T, answers, shares, self.answered.T, self.reply.explain)

    def _conditioned(self) -> Floats:
        if self.reply.distributions is None:
            return np.zeros((self.encoding.width, 0), np.float32)
        shares, constraints = self.reply.distributions.T.copy(), self.rules.constraints
        for feature in constraints.order:
            own, rows = shares[self.encoding.span(feature)], np.flatnonzero(self.answered[feature])
            own[self.wished[feature, rows], rows] += _TRACE
            allowed = ~constraints.forbidden(feature, self.known)
            own[:] = (own + _TRACE) * (allowed | ~allowed.any(axis=0))
            own /= own.sum(axis=0)
        return shares

    def _restrict(self, rule: Subtype) -> None:
        """Leave out the languages whose predicted value of the cause is outside the subtype."""
        span, cause = self.encoding.span(rule.cause), self.places[rule.cause]
        outside = np.isin(self.encoding.number[span], rule.outside)
        guessed = self.answered[rule.cause]
        if self.reply.distributions is not None:
            inside = self.shares[span][~outside].sum(axis=0) * self.applies[rule.cause]
            self.applies[rule.feature, guessed] *= inside[guessed]
        left_out = guessed & (outside[cause] | (cause < 0)) & self.answered[rule.feature]
        note = self.notes.add(f"going by a predicted value: {rule.reason}")
        self.note[rule.feature, left_out & (self.note[rule.feature] == NO_NOTE)] = note

    def _choose(self, features: NDArray[np.bool_]) -> None:
        gaps = self.answered & (self.note == NO_NOTE) & features[:, None]
        self.places[gaps] = self.wished[gaps]
        for cluster in self.rules.constraints.clusters(features):
            self.rules.constraints.reconcile(cluster, self.shares, gaps, self.places)
        self.note[gaps & (self.places < 0)] = self.notes.add(_NO_FIT)

    def _note_overruled(self, feature: int, predicted: Cells) -> None:
        """Name a tie that stood against the system's answer, with known cells if any will do."""
        rows = np.flatnonzero(predicted & (self.places[feature] != self.wished[feature]))
        for places, how in ((self.known, "known"), (self.places, "predicted")):
            for restriction in self.rules.constraints.on[feature] if len(rows) else ():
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
            f'a tie overruled the likeliest value, "{labels[0][1]}": no language has it with '
            f"{others}, as {how} here"
        )

    def _answers(self, chosen: Places) -> Answers:
        answers = replace(Answers.none(chosen.T.shape), value=values_of(chosen, self.encoding))
        if self.reply.distributions is None:
            return answers
        for feature in np.flatnonzero((chosen >= 0).any(axis=1)):
            rows, span = np.flatnonzero(chosen[feature] >= 0), self.encoding.span(feature)
            shares = self.shares[span, rows].round(DIGITS)
            own = chosen[feature, rows], np.arange(len(rows))
            answers.probability[rows, feature], shares[own] = shares[own], -1
            if len(shares) > 1:
                answers.runner_up[rows, feature] = self.encoding.number[span][shares.argmax(axis=0)]
                answers.runner_up_probability[rows, feature] = shares.max(axis=0)
        return answers
