"""What Glottolog and the other databases add: accuracy, calibration, time and memory."""

import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

import walsbench
from benchmarks.targets import at_least, at_most
from joining import cases
from support import WALSBENCH
from walsbench import UNKNOWN, Marks
from walsbench.imputing.predictor import Predictor
from walsbench.imputing.questions import ask_next
from walsbench.joining.join import join
from walsbench.sources.uriel import uriel_gaps

SEEDS = range(3)
MOST_ECE = 0.03
PANDAS_SECONDS = 0.3
ENOUGH_FOR_ECE = 1000  # cells; with fewer, chance alone gives an error near the bound


def predictor_of(database, seed=0):
    blind = replace(database, gold=None)
    return Predictor(walsbench.load_system("stacked"), blind, seed=seed, keep=False)


def marks_of(task, distributions):
    predicted = task.encoding.best(distributions)
    marks = Marks.of(predicted, task.gold)
    columns = task.encoding.columns_of(predicted)[marks.item, marks.feature]
    return replace(marks, confidence=distributions[marks.item, columns])


def answered(task, seed=0):
    """The marks of `stacked`, and those of the languages that show no cell of their own."""
    marks = marks_of(task, predictor_of(task, seed).distributions(replace(task, gold=None)))
    own = [not feature.evidence_only for feature in task.features]
    return marks, marks[(task.known[:, own] == UNKNOWN).all(axis=1)[marks.item]]


def row(name, runs):
    """Print the mean accuracy over seeds, and check the calibration of all cells together."""
    marks, undescribed = (Marks.concatenate(part) for part in zip(*runs, strict=True))
    accuracy = np.mean([run.micro for run, _ in runs])
    errors = [part.score("ece") for part in (marks, undescribed) if len(part) >= ENOUGH_FOR_ECE]
    print(f"\n| {name} | {accuracy:.3f} | ECE {', '.join(f'{x:.3f}' for x in errors)} |", end="")
    return accuracy, max(errors)


def test_uriels_real_gaps(data):
    task = uriel_gaps()
    with np.load(data / "lang2vec/feature_predictions.npz") as lang2vec:
        assert list(lang2vec["langs"]) == [x.code for x in task.languages]
        order = [list(lang2vec["feats"]).index(x.id) for x in task.features]
        theirs = lang2vec["data"][:, order, 0].round().astype(np.int32)
    lang2vecs = Marks.of(theirs, task.gold).micro
    print(f"\n| lang2vec | {lang2vecs:.3f} |", end="")
    accuracy, error = row("URIEL's real gaps", [answered(task, seed) for seed in SEEDS])
    assert error <= MOST_ECE and accuracy > lang2vecs
    at_least(accuracy, 0.84, today=0.833)


def soft_impute_as_uriel_plus_calls_it(known):
    """As fancyimpute does: from zeros, shrinking by 1/50 of the top singular value."""
    gaps = known == UNKNOWN
    filled = np.where(gaps, 0.0, known)
    shrinkage = np.linalg.norm(filled, 2) / 50
    for _ in range(400):
        left, strengths, right = np.linalg.svd(filled, full_matrices=False)
        rank = np.count_nonzero(strengths > shrinkage)
        estimate = (left[:, :rank] * (strengths[:rank] - shrinkage)) @ right[:rank]
        before, after = filled[gaps], estimate[gaps].clip(0, 1)
        filled[gaps] = after
        if np.linalg.norm(after - before) < 0.001 * np.linalg.norm(before):
            break
    return filled.round().astype(np.int32)


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


@pytest.fixture(scope="module")
def uriel_plus(data):
    tasks = [cases.uriel_plus(data, seed) for seed in SEEDS]
    runs, seconds = zip(*(timed(answered, task) for task in tasks), strict=True)
    guesses, peers_seconds = timed(soft_impute_as_uriel_plus_calls_it, tasks[0].known)
    peer = Marks.of(guesses, tasks[0].gold)
    accuracy, error = row("URIEL+", runs)
    f1 = np.mean([f1_score(marks.gold, marks.predicted) for marks, _ in runs])
    print(f" F1 {f1:.3f} | {np.mean(seconds):.0f} s |")
    peers_f1 = f1_score(peer.gold, peer.predicted)
    print(f"| SoftImpute | {peer.micro:.3f} | F1 {peers_f1:.3f} | {peers_seconds:.0f} s |")
    return {"accuracy": accuracy, "ece": error, "f1": f1, "speed": peers_seconds / np.mean(seconds)}


def test_uriel_plus_accuracy(uriel_plus):
    assert uriel_plus["ece"] <= MOST_ECE
    at_least(uriel_plus["accuracy"], 0.91, today=0.907)


def test_uriel_plus_f1(uriel_plus):
    at_least(uriel_plus["f1"], 0.85, today=0.841)


def test_uriel_plus_time(uriel_plus):
    at_least(uriel_plus["speed"], 4, today=3.6)


@pytest.mark.parametrize(
    ("case", "target", "today"),
    [
        (cases.wals_as_gaps_lie, 0.70, None),
        (cases.wals_languages_whole, 0.745, 0.735),
    ],
)
def test_wals_with_the_others(data, case, target, today):
    alone, _ = row(f"{case.__name__}, alone", [answered(case(seed, ())) for seed in SEEDS])
    accuracy, error = row(case.__name__, [answered(case(seed)) for seed in SEEDS])
    assert error <= MOST_ECE and accuracy > alone
    at_least(accuracy, target, today)


def survey_of(wals, seed):
    """12 well-described languages by the 25 commonest features, and a 30% share of its cells."""
    rng, recorded = np.random.default_rng(seed), wals.task.known != UNKNOWN
    features = np.argsort(-recorded.sum(axis=0), kind="stable")[:25]
    languages = rng.choice(np.flatnonzero(recorded[:, features].sum(axis=1) >= 20), 12, False)
    cells = wals.task.known[np.ix_(languages, features)]
    return languages, features, (cells != UNKNOWN) & (rng.random(cells.shape) < 0.3)


def survey_table(wals, languages, features, hidden):
    chosen = [wals.task.languages[at] for at in languages]
    cells = np.where(hidden, UNKNOWN, wals.task.known[np.ix_(languages, features)])
    table = pd.DataFrame(cells, columns=[wals.task.features[at].id for at in features])
    table.insert(0, "Name", [x.name for x in chosen])
    table.insert(1, "Glottocode", [x.glottocode for x in chosen])
    return table.astype(object).replace(UNKNOWN, "?")


def test_a_survey_with_the_rest_of_wals(data):
    wals, runs = walsbench.read_source("wals"), {"alone": [], "with the rest of WALS": []}
    for seed in range(20):
        languages, features, hidden = survey_of(wals, seed)
        survey = walsbench.read_source(survey_table(wals, languages, features, hidden))
        gold = np.where(hidden, wals.task.known[np.ix_(languages, features)], UNKNOWN)
        taken = {wals.task.languages[at].glottocode for at in languages}
        others = np.array([x.glottocode not in taken for x in wals.task.languages])
        rest = replace(wals, task=wals.task.select(others, np.ones(len(wals.task.features), bool)))
        for name, databases in zip(runs, ([], [rest]), strict=True):
            joined = join(survey, databases)
            answers = np.full(joined.question.known.shape, UNKNOWN, np.int32)
            answers[:, joined.columns] = gold
            task = replace(joined.question, gold=answers, asked=answers != UNKNOWN)
            distributions = predictor_of(joined.database).distributions(replace(task, gold=None))
            marks = marks_of(task, distributions)
            runs[name].append((marks, marks[:0]))
    row("a survey, alone", runs["alone"])
    accuracy, error = row("a survey with the rest of WALS", runs["with the rest of WALS"])
    assert error <= MOST_ECE and accuracy >= 0.79


@pytest.fixture
def slowness(measure):
    """How much longer this machine takes to import pandas than the one that the targets are for."""
    return measure([WALSBENCH[0], "-c", "import pandas"], rounds=5)[0] / PANDAS_SECONDS


def test_a_survey_is_quick_once_wals_is_cached(data, measure, slowness):
    wals = walsbench.read_source("wals")
    for seed in range(2):
        survey_table(wals, *survey_of(wals, seed)).to_csv(f"survey-{seed}.csv", index=False)
    seconds = [
        measure([*WALSBENCH, "impute", f"survey-{x}.csv", "--with", "wals", "--out", f"{x}.csv"])[0]
        for x in range(2)
    ]
    print(f"\n| a survey with WALS | first {seconds[0]:.1f} s | another {seconds[1]:.1f} s |")
    at_most(seconds[1] / slowness, 2, today=2.3)


def test_vectors(data, measure, slowness):
    seconds, megabytes = measure([*WALSBENCH, "vectors", "--out", "all.csv"])
    few = measure([*WALSBENCH, "vectors", "en", "yor", "wels1247", "Tok Pisin"], rounds=5)[0]
    print(f"\n| vectors | all: {seconds:.0f} s, {megabytes:,.0f} MB | a few: {few:.2f} s |")
    assert seconds <= 90 * slowness and megabytes <= 3072
    assert few <= 1 * slowness


def test_ten_questions(data):
    """Well-described languages leave WALS, and get ten of their values back by each strategy."""
    wals = join(walsbench.read_source("wals")).database
    recorded = wals.known != UNKNOWN
    rows = np.random.default_rng(0).choice(np.flatnonzero(recorded.sum(axis=1) >= 60), 100, False)
    rest = wals.select(~np.isin(np.arange(len(recorded)), rows), np.ones(recorded.shape[1], bool))
    ask, truth = predictor_of(rest).distributions, wals.known[rows]
    question = rest.question([wals.languages[at] for at in rows])
    question = replace(question, asked=recorded[rows])
    certainty = np.maximum.reduceat(ask(question), question.encoding.starts[:-1], axis=1)

    def first_ten(scores):
        return np.argsort(np.where(question.asked, -scores, np.inf), axis=1, kind="stable")[:, :10]

    strategies = {
        "none": np.zeros((len(rows), 0), int),
        "least certain": first_ten(-certainty),
        "commonest": first_ten(recorded.sum(axis=0)),
        "--ask-next": [
            [x.feature for x in ask_next(ask, question, at, 10)] for at in range(len(rows))
        ],
    }
    right, remaining = {}, {}
    for name, features in strategies.items():
        given = np.zeros(truth.shape, bool)
        np.put_along_axis(given, np.asarray(features), True, axis=1)
        told = replace(
            question, known=np.where(given, truth, UNKNOWN), asked=question.asked & ~given
        )
        correct = told.encoding.best(ask(told)) == truth
        right[name] = (correct | given)[question.asked].mean()
        remaining[name] = correct[told.asked].mean()
        print(f"\n| {name} | all {right[name]:.3f} | the rest {remaining[name]:.3f} |", end="")
    for scores in (right, remaining):
        assert scores["--ask-next"] > max(scores["least certain"], scores["commonest"])
