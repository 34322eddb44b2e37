"""Multiple imputation: tables whose gaps are drawn together.

A system says how likely each cell's values are, but not how the cells go together. So features
are drawn one after another, for many tables at once. In each table, the values drawn so far shift
a cell's odds as they do in the database, and rule out what a constraint forbids. The odds are then
scaled until their mean over the tables is the system's distribution again.
"""

import logging
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from walsbench.core.progress import progress_bar
from walsbench.core.task import UNKNOWN
from walsbench.imputing.constraints.chance import associations
from walsbench.imputing.constraints.consistency import Places, places_of, values_of
from walsbench.imputing.copula import Relatives
from walsbench.imputing.deciding import Decision, made_consistent
from walsbench.imputing.filled import Floats
from walsbench.imputing.job import ImputationJob
from walsbench.imputing.predictor import without

log = logging.getLogger("walsbench")

_FEWEST_TABLES = 40  # for a mean to go by
_SPARE_TABLES = 0.5  # per table, for the languages that a draw leaves with no fitting value
_PREDICTORS = 12  # earlier features that shift a feature's odds
_ASSOCIATED = 2  # standard deviations of chi-squared
_RIDGE = 1.0
_NEWTON_STEPS, _SCALING_STEPS = 100, 6
_TINY = np.float32(1e-12)


def draw(job: ImputationJob, decision: Decision, count: int) -> NDArray[np.int32]:
    """Draws by selected languages by the database's features. A model may make its own."""
    if job.predictor.withheld:
        log.warning(
            "These draws ignore %s, so an analysis of them will find effects of descent or place "
            "too weak, and its intervals too narrow. For such an analysis, drop --without.",
            " and ".join(job.predictor.withheld),
        )
    whole, rows = job.joined.question, np.flatnonzero(job.joined.selected)
    question = whole.question([whole.languages[at] for at in rows], whole.known[rows])
    question = replace(question, asked=decision.answered)
    rng = np.random.default_rng(job.predictor.seed)
    tables: list[NDArray[np.int32]] = []
    with progress_bar("Drawing") as report:
        while len(tables) < count and (drawn := job.predictor.sample(question, rng)) is not None:
            tables.append(made_consistent(question, drawn, job.regularities))
            report(len(tables), count)
        if len(tables) == count:
            return np.array(tables)
        sampler = _Sampler(job, decision, max(_FEWEST_TABLES, round(count * (1 + _SPARE_TABLES))))
        for done, feature in enumerate(sampler.order):
            report(done, len(sampler.order))
            sampler.draw(feature, sampler.order[:done])
    return sampler.tables(count)


class _Sampler:
    def __init__(self, job: ImputationJob, decision: Decision, tables: int) -> None:
        assert decision.prediction.probabilities is not None
        regularities, database, whole = job.regularities, job.joined.database, job.joined.question
        self.regularities, self.seed, self.encoding = (
            regularities,
            job.predictor.seed,
            database.encoding,
        )
        self.rows = np.flatnonzero(job.joined.selected)
        database, whole = (without(x, job.predictor.withheld) for x in (database, whole))
        self.shares, self.gaps = decision.prediction.probabilities.T, decision.answered.T
        self.relatives, self.closeness = Relatives(database, whole), associations(self.encoding)
        self.recorded = places_of(database.known, self.encoding)
        known = places_of(whole.known[self.rows], self.encoding)
        self.places = np.repeat(known[:, None], tables, axis=1)
        """Features by tables by languages."""
        self.stuck = np.zeros(self.places.shape[1:], bool)
        records, restrictions = (database.known != UNKNOWN).sum(axis=0), regularities.index.on
        own = (at for at, x in enumerate(database.features) if records[at] and not x.evidence_only)
        self.order = sorted(
            own, key=lambda x: (regularities.stages[x], -len(restrictions[x]), -records[x])
        )

    def draw(self, feature: int, earlier: list[int]) -> None:
        gaps = np.flatnonzero(self.gaps[feature])
        if not len(gaps):
            return
        index = self.regularities.index
        subtypes = [rule for rule in self.regularities.subtypes if rule.feature == feature]
        predictors = self._predictors(feature, earlier)
        needed = {*predictors, *index.partners(feature), *(x.cause for x in subtypes)}
        places = {other: self.places[other][:, gaps] for other in needed}

        applies = np.ones((self.places.shape[1], len(gaps)), bool)
        for rule in subtypes:
            outside = np.isin(self.encoding.number[self.encoding.span(rule.cause)], rule.outside)
            applies &= ~np.append(outside, True)[places[rule.cause]] | ~self.gaps[rule.cause, gaps]
        odds = self._odds(feature, predictors, places, len(gaps)) * applies
        if index.on[feature]:
            odds *= ~index.forbidden(feature, places)
        fits = odds.any(axis=0)
        shares = _scaled(odds, self.shares[self.encoding.span(feature), gaps] + _TINY)

        uniforms = self.relatives.uniforms(feature, self.rows[gaps], len(applies), self.seed)
        steps = shares.cumsum(axis=0)
        drawn = (steps < uniforms.clip(_TINY, 1) * steps[-1]).sum(axis=0)
        self.places[feature][:, gaps] = np.where(fits, drawn, -1)
        self.stuck[:, gaps] |= applies & ~fits & fits.any(axis=0)

    def tables(self, count: int) -> NDArray[np.int32]:
        """A language that got stuck in one table takes its values from a later one."""
        unstuck = np.argsort(self.stuck[count:], axis=0, kind="stable") + count
        turn = (self.stuck[:count].cumsum(axis=0) - 1) % len(unstuck)
        spares = np.take_along_axis(unstuck, turn, axis=0)
        sources = np.where(self.stuck[:count], spares, np.arange(count)[:, None])
        languages = np.arange(len(self.rows))
        return np.array([values_of(self.places[:, x, languages], self.encoding) for x in sources])

    def _predictors(self, feature: int, earlier: list[int]) -> list[int]:
        closeness = self.closeness[feature]
        closest = sorted(earlier, key=lambda other: -closeness[other])[:_PREDICTORS]
        return [other for other in closest if closeness[other] >= _ASSOCIATED]

    def _odds(
        self, feature: int, predictors: list[int], places: dict[int, Places], count: int
    ) -> Floats:
        """Values by tables by languages. Each table has its own draw of the coefficients."""
        sizes, tables = self.encoding.sizes, self.places.shape[1]
        holders = self.recorded[feature] >= 0
        outcome = _indicators(self.recorded[feature, holders], sizes[feature])
        inputs = [_indicators(self.recorded[x, holders], sizes[x]) for x in predictors]
        rng = np.random.default_rng([self.seed, feature])

        def error(counts: Floats) -> Floats:
            """Of a log odds that rests on these counts, for each table."""
            noise = rng.standard_normal((len(counts), tables, counts.shape[1]), np.float32)
            return np.asarray(noise / np.sqrt(counts[:, None] + 1))

        logits = np.repeat(error(outcome.sum(axis=0)[:, None]), count, axis=2)
        coefficients = _regression(inputs, outcome)
        for other, ones, slopes in zip(predictors, inputs, coefficients, strict=True):
            drawn = np.pad(slopes.T[:, None] + error(outcome.T @ ones), ((0, 0), (0, 0), (0, 1)))
            logits += drawn[:, np.arange(tables)[:, None], places[other]]
        return np.asarray(np.exp(logits - logits.max(axis=0)))


def _indicators(places: Places, size: int) -> Floats:
    return np.asarray(places[:, None] == np.arange(size), np.float32)


def _regression(inputs: list[Floats], outcome: Floats) -> list[Floats]:
    """Each input's coefficients in a multinomial logistic regression, by Böhning's (1992) steps.

    An input is centred where it is known, so that a gap counts as an average value.
    """
    centred = [x - x.sum(axis=1, keepdims=True) * x.sum(axis=0) / max(1, x.sum()) for x in inputs]
    design = np.hstack([*centred, np.ones((len(outcome), 1), np.float32)])
    step = np.linalg.inv(design.T @ design / 2 + _RIDGE * np.eye(design.shape[1], dtype=np.float32))
    slopes = np.zeros((design.shape[1], outcome.shape[1]), np.float32)
    for _ in range(_NEWTON_STEPS if inputs else 0):
        odds = np.exp(design @ slopes)
        slopes += step @ (
            design.T @ (outcome - odds / odds.sum(axis=1, keepdims=True)) - _RIDGE * slopes
        )
    return np.split(slopes, np.cumsum([x.shape[1] for x in inputs], dtype=int))[:-1]


def _scaled(odds: Floats, wanted: Floats) -> Floats:
    """Iterative proportional fitting: each table's shares sum to 1, and their mean is `wanted`."""
    tables = odds.any(axis=0).sum(axis=0, dtype=np.float32)
    for _ in range(_SCALING_STEPS):
        odds *= (wanted * tables / (odds.sum(axis=1) + _TINY))[:, None]
        odds /= odds.sum(axis=0) + np.float32(1e-30)
    return odds
