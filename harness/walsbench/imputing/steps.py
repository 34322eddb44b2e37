"""The steps of `impute`, from a source that has been read to its filling."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from walsbench.core.errors import UsageError, unknown
from walsbench.core.prediction import Prediction
from walsbench.core.progress import progress_bar
from walsbench.core.spelling import key
from walsbench.core.task import UNKNOWN, Task
from walsbench.imputing.deciding import Decision, decide, too_uncertain
from walsbench.imputing.draws import draw
from walsbench.imputing.evaluation.accuracy import with_accuracy
from walsbench.imputing.evaluation.review import contradicted
from walsbench.imputing.filled import NO_NOTE, Cells, FilledTask, Notes, Status
from walsbench.imputing.job import ImputationJob
from walsbench.imputing.predictor import Predictor, columns_in
from walsbench.imputing.questions import ask_next, question_row
from walsbench.joining.join import Joined
from walsbench.plugins.system import System, offers

MOST_EXPLAINED = 5000
MOST_DRAWS = 10_000
MOST_DRAWN_CELLS = 100_000_000
MOST_LANGUAGES_TO_ASK_ABOUT = 50


@dataclass(frozen=True)
class Options:
    """As `impute` describes them."""

    features: Sequence[str] = ()
    min_probability: float = 0
    without: Sequence[str] = ()
    everywhere: bool = False
    draws: int = 0
    labels: bool = False
    explain: bool = False
    review: bool = False
    ask_next: int = 0
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.min_probability <= 1:
            raise UsageError("The minimum probability must lie between 0 and 1.")
        if min(self.draws, self.ask_next) < 0:
            raise UsageError("A number of draws or of questions cannot be negative.")
        if self.labels and not self.draws:
            raise UsageError("--labels names the values of draws: give --draws M too.")
        if self.draws and self.min_probability:
            raise UsageError("Draws carry their own uncertainty, and take no minimum probability.")


def fill(joined: Joined, system: System, options: Options) -> FilledTask:
    """Fill the selected gaps, test the accuracy, and do what else the options ask."""
    withheld = tuple(kind.strip() for text in options.without for kind in text.split(","))
    predictor = Predictor(system, joined.database, options.seed, withheld)
    job = ImputationJob(joined, predictor, options.everywhere)
    features = select_features(joined.source.task, options.features)
    filler = _Filler(job, np.outer(joined.selected, features), options)
    filler.refuse_too_much()
    return filler.filling()


@dataclass(frozen=True, eq=False)
class _Explainer:
    """Finds the evidence for a cell of the source when an atlas asks for it."""

    explain: Callable[[int, int], list[str]]
    rows: NDArray[np.intp]
    columns: NDArray[np.intp]

    def __call__(self, row: int, feature: int) -> list[str]:
        return self.explain(int(self.rows.searchsorted(row)), int(self.columns[feature]))

    def __reduce__(self) -> tuple[type[None], tuple[()]]:
        """It holds the model, so a result is pickled without it."""
        return type(None), ()


class _Filler:
    def __init__(self, job: ImputationJob, selected: Cells, options: Options) -> None:
        self.job, self.joined, self.selected, self.options = job, job.joined, selected, options
        self.source, self.notes = job.joined.source.task, Notes()
        self.rows = np.flatnonzero(job.joined.selected)
        whole = job.joined.question
        question = whole.select(job.joined.selected, np.ones(len(whole.features), bool))
        self.question = replace(question, asked=question.asked & job.spread(selected[self.rows]))

    def refuse_too_much(self) -> None:
        options, predictor = self.options, self.job.predictor
        if options.explain and self.question.asked.sum() > MOST_EXPLAINED:
            raise UsageError(
                f"Select languages or features: {MOST_EXPLAINED:,} gaps can be explained."
            )
        if options.draws > (most := min(MOST_DRAWS, MOST_DRAWN_CELLS // self.source.known.size)):
            raise UsageError(f"A table of this size can be drawn at most {most:,} times.")
        if options.ask_next and len(self.rows) > MOST_LANGUAGES_TO_ASK_ABOUT:
            raise UsageError(
                f"--ask-next serves at most {MOST_LANGUAGES_TO_ASK_ABOUT} languages. "
                "Select them with --language."
            )
        if options.ask_next and not offers(predictor.system, "fit"):
            raise UsageError(f"--ask-next needs a model, and {predictor.name} fits none.")

    def filling(self) -> FilledTask:
        job, options = self.job, self.options
        decision = self._decide()
        filling = self._in_source(decision)
        if options.explain:
            self._explain(decision, filling)
        elif decision.prediction.explain and self.question.asked.sum() <= MOST_EXPLAINED:
            explain = _Explainer(decision.prediction.explain, self.rows, self.joined.columns)
            filling = replace(filling, prediction=replace(filling.prediction, explain=explain))
        return replace(
            with_accuracy(filling, job, options.min_probability),
            contradicted=contradicted(job, self.selected, self.notes) if options.review else None,
            draws=self._draws(decision) if options.draws else None,
            labelled=options.labels,
            questions=self._next_questions(decision, filling) if options.ask_next else (),
            notes=list(self.notes),
        )

    def _decide(self) -> Decision:
        job, options, question = self.job, self.options, self.question
        if options.draws:  # any feature may shift the odds of a selected one
            question = job.joined.database.question(question.languages, question.known)
        decision = decide(job.predictor, question, job.regularities, self.notes, "Filling the gaps")
        needy = options.min_probability or options.draws
        if needy and decision.prediction.probabilities is None and decision.answered.any():
            purpose = "draw from" if options.draws else "hold to a minimum"
            raise UsageError(f"{job.predictor.name} gives no probabilities to {purpose}.")
        return decision

    def _in_source(self, decision: Decision) -> FilledTask:
        """The decision in the source's rows and columns, with the cells that were looked up."""
        joined, known = self.joined, self.source.known
        values = self._placed(decision.prediction.values, np.full(known.shape, UNKNOWN, np.int32))
        prediction = Prediction(values, self._distributions(decision), task=self.source)
        status = self._placed(decision.status, np.full(known.shape, Status.NO_DATA, np.int8))
        note = self._placed(decision.note, np.full(known.shape, NO_NOTE, np.int32))
        doubtful = too_uncertain(prediction.confidence, self.options.min_probability)
        status[(status == Status.PREDICTED) & doubtful] = Status.TOO_UNCERTAIN
        looked_up = (known == UNKNOWN) & (joined.recorded != UNKNOWN)
        status[looked_up], status[known != UNKNOWN] = Status.LOOKED_UP, Status.OBSERVED
        note[looked_up] = [self.notes.add(f"from {name}") for name in joined.recorded_by[looked_up]]
        recorded = np.where(looked_up, joined.recorded, known)
        value = np.where(status == Status.PREDICTED, values, recorded)
        name = self.job.predictor.name
        return FilledTask(joined.source, name, self.selected, status, value, prediction, note, ())

    def _placed(self, matrix: NDArray[Any], into: NDArray[Any]) -> NDArray[Any]:
        into[self.rows] = matrix[:, self.joined.columns]
        return into

    def _distributions(self, decision: Decision) -> NDArray[np.float32] | None:
        ours, theirs = self.source.encoding, self.question.encoding
        if decision.prediction.probabilities is None and decision.answered.any():
            return None
        shares = np.zeros((len(self.source.languages), ours.width), np.float32)
        if decision.prediction.probabilities is not None:
            columns = columns_in(theirs, self.joined.columns[ours.feature], ours.number)
            shares[self.rows] = decision.prediction.probabilities[:, columns]
        return shares

    def _explain(self, decision: Decision, filling: FilledTask) -> None:
        """Add the evidence to the note of each answer."""
        cells = filling.having(Status.PREDICTED, Status.TOO_UNCERTAIN)[self.rows]
        if not cells.any():
            return
        if (explain := decision.prediction.explain) is None:
            raise UsageError(f"{filling.system} does not explain its answers.")
        texts = list(self.notes)
        with progress_bar("Explaining") as report:
            for done, (at, feature) in enumerate(np.argwhere(cells).tolist()):
                report(done, cells.sum())
                cell = self.rows[at], feature
                column = int(self.joined.columns[feature])
                lines = [] if filling.note[cell] == NO_NOTE else [texts[filling.note[cell]]]
                if lines := lines + explain(at, column):
                    filling.note[cell] = self.notes.add("\n".join(lines))

    def _draws(self, decision: Decision) -> NDArray[np.int32]:
        joined, count = self.joined, self.options.draws
        tables = np.repeat(joined.question.known[None, :, joined.columns], count, axis=0)
        if decision.answered.any():
            tables[:, self.rows] = draw(self.job, decision, count)[:, :, joined.columns]
        return tables

    def _next_questions(self, decision: Decision, filling: FilledTask) -> list[dict[str, Any]]:
        gaps = self.question.asked & (decision.status == Status.PREDICTED)
        question = replace(self.question, asked=gaps)
        ask, count, rows = self.job.predictor.distributions, self.options.ask_next, []
        with progress_bar("Weighing the questions") as report:
            for at, row in enumerate(self.rows.tolist()):
                report(at, len(self.rows))
                for rank, found in enumerate(ask_next(ask, question, at, count), 1):
                    feature = self.job.source_features[found.feature]
                    rows.append(question_row(filling, row, feature, rank, found.bits))
        return rows


def select_features(task: Task, names: Sequence[str]) -> NDArray[np.bool_]:
    """Which features are meant, by ID or else by name. Naming none means all."""
    features = task.features
    columns = {key(feature.name): at for at, feature in enumerate(features)}
    columns |= {key(feature.id): at for at, feature in enumerate(features)}
    chosen = np.full(len(features), not names)
    for name in names:
        if key(name) not in columns:
            raise unknown("feature", name, (text for x in features for text in (x.id, x.name)))
        chosen[columns[key(name)]] = True
    return chosen
