import numpy as np
import pytest

import walsbench
from support import write
from walsbench import UNKNOWN, Context, Language, Marks, load_system
from walsbench_baselines.knn import vote

VECTORS = "5 2\naaa 1 0\nnan 1 1\nccc 0 1\nxxx 9 1\nyyy 0.1 2\n"


def answers(tiny, system, **options):
    (run,) = walsbench.run(system, tiny, **options)
    assert run.status == "done", run.cause
    cells = walsbench.score(run.path, tiny, by="cell")
    return {(x.language, x.feature): x.predicted for x in cells.itertuples()}


def test_the_official_scores(real_task):
    walsbench.run(["frequency", "knn"], real_task, "o", jobs=2)
    scores = walsbench.score("o", real_task).set_index("name")
    assert scores.loc["frequency", "correct"] == 1290
    assert scores.loc["knn", "macro"] >= 0.71 and scores.loc["knn", "micro"] >= 0.69


def test_frequency_counts_training_languages_only(tiny):
    assert answers(tiny, "frequency")["xxx", "Tone"] == 2  # with yyy's cell, 1 would tie and win


def test_the_paper_preset_copies_the_nearest_language_that_has_the_feature(tiny):
    found = answers(tiny, "knn", preset="paper", settings={"vectors": write("v.txt", VECTORS)})
    assert (found["xxx", "Order"], found["xxx", "Tone"], found["yyy", "Order"]) == (1, 1, 2)
    assert found["zzz", "Order"] == 1  # it has no vector, and gets the commonest value
    assert walsbench.score("submissions", tiny)["track"].tolist() == ["unconstrained"]


def test_vectors_keyed_by_iso_code_must_be_declared(tiny):
    write(tiny / "task.toml", '[iso_codes]\nxxx = "ccc"\nccc = "qqq"\naaa = "xxx"')
    settings = {"vectors": write("v.txt", "ccc 1 0\nqqq 1 0.1\nxxx 0 1\n")}
    assert (
        "vector_codes=iso" in walsbench.run("knn", tiny, preset="paper", settings=settings)[0].cause
    )
    settings["vector_codes"] = "iso"
    assert answers(tiny, "knn", preset="paper", settings=settings)["xxx", "Order"] == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [("aaa 1 0\nnan 1\nccc 0 1\n", "v.txt:2: expected"), ("aaa 1\naaa 2\n", "v.txt:2: a second")],
)
def test_a_faulty_vector_file_names_the_line(tiny, text, cause):
    (run,) = walsbench.run("knn", tiny, preset="paper", settings={"vectors": write("v.txt", text)})
    assert cause in run.cause


@pytest.mark.parametrize(("system", "order"), [("frequency", 1), ("knn", 2)])
def test_a_model_answers_for_a_new_language(tiny, system, order):
    database = walsbench.load_task(tiny).blind()
    question = database.question([Language("new", "", 5, 6, "G2", "F1")])
    distributions = load_system(system).fit(database, Context()).distributions(question)
    feature = [x.name for x in database.features].index("Order")
    assert question.encoding.best(distributions)[0, feature] == order
    np.testing.assert_allclose(question.encoding.totals(distributions), 1, atol=1e-6)


def test_a_language_does_not_vote_on_a_cell_that_the_question_hides(tiny):
    database = walsbench.load_task(tiny).blind()
    only_vo = [x for x in database.languages if x.code == "ccc"]
    question = database.question(only_vo, np.full((1, len(database.features)), UNKNOWN, np.int32))
    distributions = load_system("knn").fit(database, Context()).distributions(question)
    feature = [x.name for x in database.features].index("Order")
    assert question.encoding.best(distributions)[0, feature] == 1


def test_knn_loses_little_by_voting_within_regions(demo, monkeypatch):
    def micro():
        return Marks.of(load_system("knn").predict(demo.blind(), Context()).values, demo.gold).micro

    whole = micro()
    monkeypatch.setattr(vote, "LARGEST_REGION", 200)
    assert micro() > whole - 0.03
