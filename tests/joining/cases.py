"""Real databases with cells hidden, for the tests and benchmarks of what other databases add.

Each case is a task with gold, whose known cells are all that a system may see.
"""

import csv
import gzip
from dataclasses import replace

import numpy as np

import walsbench
from walsbench import UNKNOWN, Feature, Language, Task
from walsbench.joining.join import join
from walsbench.joining.languages import ABSENT, counterparts
from walsbench.sources.glottolog import complete
from walsbench.splits.schemes import hide_like_gaps

OTHERS = ("grambank", "uriel")


def hiding(source, cells, others=()):
    """The database that `impute` would fit to without these cells, asking for them."""
    known = np.where(cells, UNKNOWN, source.task.known)
    database = join(replace(source, task=replace(source.task, known=known)), others).database
    gold = np.full(database.known.shape, UNKNOWN, np.int32)
    gold[: len(known), : known.shape[1]] = np.where(cells, source.task.known, UNKNOWN)
    return replace(database, asked=gold != UNKNOWN, gold=gold, asks_gaps=True)


def wals_as_gaps_lie(seed, others=OTHERS):
    wals = walsbench.read_source("wals")
    recorded = wals.task.known != UNKNOWN
    return hiding(wals, hide_like_gaps(~recorded, recorded, np.random.default_rng(seed)), others)


def wals_languages_whole(seed, others=OTHERS):
    """300 of the languages that Grambank has too, with all their cells of WALS hidden."""
    wals, grambank = (join(walsbench.read_source(x)).source for x in ("wals", "grambank"))
    shared = np.flatnonzero(counterparts(wals.task.languages, grambank.task).near != ABSENT)
    rows = np.random.default_rng(seed).choice(shared, 300, replace=False)
    hidden = np.isin(np.arange(len(wals.task.languages)), rows)
    return hiding(wals, hidden[:, None] & (wals.task.known != UNKNOWN), others)


def uriel_languages(seed, others=()):
    """A tenth of URIEL's described languages lose their syntax, and half of those all else too."""
    uriel, rng = walsbench.read_source("uriel"), np.random.default_rng(seed)
    recorded = uriel.task.known != UNKNOWN
    syntax = np.array([feature.area == "syntax" for feature in uriel.task.features])
    lot = rng.random((len(recorded), 1))
    return hiding(uriel, recorded & ((lot < 0.05) | ((lot < 0.1) & syntax)), others)


def uriel_plus(data, seed):
    """URIEL+ with a fifth of its cells hidden, as its makers test imputation."""
    with gzip.open(data / "urielplus" / "union.csv.gz", "rt", newline="") as file:
        (_, *names), *rows = csv.reader(file)
    known = np.array([[int(float(x)) if x else UNKNOWN for x in row[1:]] for row in rows], np.int32)
    languages = complete([Language(row[0]) for row in rows])
    features = tuple(Feature(name, {0: "no", 1: "yes"}, id=name) for name in names)
    task = Task.database("urielplus", languages, features, known)
    hidden = np.random.default_rng(seed).random(known.shape) < 0.2
    return replace(task.hide(hidden), asks_gaps=True)
