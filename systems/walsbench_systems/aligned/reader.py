"""A regression with calibrated probabilities, which knows on which features text helps."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from walsbench import UNKNOWN, Feature, Task, toolkit
from walsbench_systems.aligned.english import LEARNT, Floats, Indices, Mask
from walsbench_systems.aligned.regression import Regression

FOLDS = 5
_BY_AMOUNT = ("amounts", "centres", "spreads", "trust", "lead")
_FARTHEST = 3  # standard deviations
_LEAST_SPREAD = 1e-3
_DOUBT = 1.0  # draws the trust in a feature with few languages toward that in all features
_MOST_TRUST = 1.3
_FLOOR = 0.1  # of its prior, that a value always keeps
_SHARPENING = 0.3  # least squares is too cautious where it departs far from the prior
_FEWEST_LANGUAGES, _SIGNIFICANT = 40, 2.0  # to show that text helps; in standard errors


@dataclass(frozen=True, eq=False)
class Sample:
    """The figures of the table's languages from about the same amount of text. NaN where none."""

    aligned_words: float
    figures: Floats


@dataclass(frozen=True, eq=False)
class Reader:
    database: Task
    """Its features count, and it need have no languages."""
    regression: Regression
    amounts: Floats
    """The aligned words, rising, of the samples that it was calibrated on."""
    centres: Floats
    """Amounts by figures: the mean, which differs since less text shows fewer markers."""
    spreads: Floats
    trust: Floats
    """Amounts by features: how much of the regression's departure from the prior holds."""
    lead: Floats
    """Amounts by features: over the majority answer on unseen families, in standard errors."""

    @classmethod
    def fit(cls, task: Task, shorter: Sequence[Sample] = ()) -> Reader:
        """From the known cells of the languages that have a translation."""
        translations, table = toolkit.translations(), on_table(task)
        samples = [*shorter, Sample(np.median(translations.aligned_words), translations.figures)]
        examples, encoding = _examples(), table.encoding
        centres, spreads = np.stack([_moments(sample.figures) for sample in samples], axis=1)
        fold = family_folds(table)
        priors = np.zeros((len(fold), encoding.width))
        departures = np.zeros((len(samples), *priors.shape))
        for held_out in (fold == number for number in range(FOLDS)):
            regression = Regression.fit(table, examples, translations.names, ~held_out)
            priors[held_out] = regression.prior
            for at, sample in enumerate(samples):
                figures = _standardised(sample.figures[held_out], centres[at], spreads[at])
                departures[at, held_out] = regression.departures(figures, encoding)
        trust, lead = zip(*(_calibrated(table, priors, x) for x in departures), strict=True)
        regression = Regression.fit(table, examples, translations.names, fold >= 0)
        amounts = np.array([sample.aligned_words for sample in samples])
        return cls(table, regression, amounts, centres, spreads, np.array(trust), np.array(lead))

    def distributions(self, figures: Floats, aligned_words: Floats) -> Floats:
        """For each text, the probabilities in `database.encoding`."""
        encoding = self.database.encoding
        usual = (self._at(x, aligned_words) for x in (self.centres, self.spreads))
        departures = self.regression.departures(_standardised(figures, *usual), encoding)
        trust = self._at(self.trust, aligned_words)[:, encoding.feature]
        prior = self.regression.prior
        scores = np.maximum(prior + trust * departures, _FLOOR * prior)
        scores **= 1 + _SHARPENING * encoding.totals(abs(scores - prior)).clip(max=1)
        return np.asarray(scores / encoding.totals(scores))

    def helps(self, aligned_words: float) -> Mask:
        """Per feature, whether this much text was clearly better than the majority answer."""
        return np.asarray(self._at(self.lead, np.array([aligned_words]))[0] >= _SIGNIFICANT)

    def _at(self, by_amount: Floats, aligned_words: Floats) -> Floats:
        known, wanted = np.log(self.amounts), np.log(aligned_words)
        shares = [np.interp(wanted, known, one) for one in np.eye(len(known))]
        return np.asarray(np.transpose(shares) @ by_amount)

    def save(self, path: Path) -> None:
        features = [(x.id, x.name, list(x.labels.items())) for x in self.database.features]
        np.savez_compressed(
            path,
            allow_pickle=False,
            features=np.frombuffer(json.dumps(features).encode(), np.uint8),
            relevance=self.regression.relevance.astype(np.float16),
            weights=self.regression.weights.astype(np.float16),
            prior=self.regression.prior,
            **{name: getattr(self, name).astype(np.float32) for name in _BY_AMOUNT},
        )


def reader_path(database: str) -> Path:
    return LEARNT / f"{database}.npz"


@cache
def shipped_reader(database: str) -> Reader:
    """The one that `remake` fitted to all of WALS or of Grambank. No system may use it."""
    with np.load(reader_path(database)) as stored:
        listed = json.loads(stored["features"].tobytes())
        features = tuple(Feature(name, dict(labels), id=id) for id, name, labels in listed)
        empty = Task.database(database, (), features, np.empty((0, len(features)), np.int32))
        examples = _examples()
        learnt = (stored[name].astype(float) for name in ("relevance", "weights", "prior"))
        regression = Regression(examples, *learnt)
        return Reader(empty, regression, *(stored[name] for name in _BY_AMOUNT))


def _moments(figures: Floats) -> tuple[Floats, Floats]:
    return np.nanmean(figures, axis=0), np.nanstd(figures, axis=0) + _LEAST_SPREAD


def _standardised(figures: Floats, centre: Floats, spread: Floats) -> Floats:
    return np.asarray(((figures - centre) / spread).clip(-_FARTHEST, _FARTHEST))


def _examples() -> Floats:
    figures = toolkit.translations().figures
    return _standardised(figures, *_moments(figures))


def on_table(task: Task) -> Task:
    """The task's known cells with a row for each translation, most of which may stay empty."""
    translations = toolkit.translations()
    rows = translations.rows_of(task)
    languages = [replace(task.languages[0], family="")] * len(translations.isos)
    known = np.full((len(languages), len(task.features)), UNKNOWN, np.int32)
    for at in np.argsort((task.known != UNKNOWN).sum(axis=1), kind="stable").tolist():
        if rows[at] >= 0:  # a better described variety overwrites the others
            languages[rows[at]] = task.languages[at]
            np.copyto(known[rows[at]], task.known[at], where=task.known[at] != UNKNOWN)
    return Task.database(task.name, tuple(languages), task.features, known)


def family_folds(table: Task) -> Indices:
    """Per language, its fold. Whole families go, the largest first, into the emptiest fold."""
    family = table.ids("family")
    sizes = np.bincount(family, (table.known != UNKNOWN).any(axis=1))
    folds, filled = np.zeros(len(sizes), np.intp), np.zeros(FOLDS)
    for at in np.argsort(-sizes, kind="stable"):
        folds[at] = filled.argmin()
        filled[folds[at]] += sizes[at]
    return folds[family]


def _calibrated(table: Task, priors: Floats, departures: Floats) -> tuple[Floats, Floats]:
    """Each feature's trust and lead, from the departures for languages of unseen families."""
    encoding = table.encoding
    counted = (encoding.column >= 0) & ~np.isnan(departures).any(axis=1, keepdims=True)
    departures = np.where(counted[:, encoding.feature], departures, 0)
    agreement = encoding.by_feature((departures * (encoding.onehot() - priors)).sum(axis=0))
    size = encoding.by_feature((departures**2).sum(axis=0))
    usual = (agreement.sum() + _DOUBT) / (size.sum() + _DOUBT)
    trust = ((agreement + _DOUBT * usual) / (size + _DOUBT)).clip(0, _MOST_TRUST)

    ours = counted & (encoding.best(priors + trust[encoding.feature] * departures) == table.known)
    theirs = counted & (encoding.commonest() == table.known)
    lead = (ours.sum(axis=0) - theirs.sum(axis=0)) / np.sqrt((ours != theirs).sum(axis=0) + 1)
    return trust, np.where(counted.sum(axis=0) >= _FEWEST_LANGUAGES, lead, 0)
