from pathlib import Path

import numpy as np
import pytest

from support import write
from walsbench import Model, System, impute

COUNTING = """
import json
from pathlib import Path
import numpy as np
import walsbench

class Counts(walsbench.Model):
    def __init__(self, counts):
        self.counts = np.array(counts, np.float32)

    def distributions(self, question):
        shares = self.counts / question.encoding.totals(self.counts)
        return np.tile(shares, (len(question.languages), 1))

    def save(self, folder):
        (folder / "counts.json").write_text(json.dumps(self.counts.tolist()))

class Counting(walsbench.System):
    smoothing: float = 1.0
    reads = ()

    def fit(self, database, context):
        context.say("fitting")
        return Counts(database.encoding.onehot().sum(axis=0) + self.smoothing)

    def load(self, folder, database):
        return Counts(json.loads((folder / "counts.json").read_text()))
"""


@pytest.fixture
def call(cli, survey):
    write("counting.py", COUNTING)

    def fits_and_output(*options):
        result = cli("impute", "survey.csv", "--system", "counting.py", *options)
        return result.stderr.count("fitting"), result.stdout

    return fits_and_output


def test_a_model_and_its_test_are_made_once_for_all_languages(call):
    fits, first = call("--language", "sim4")
    assert fits == 6 and call("--language", "sim4") == (0, first)
    assert call("--language", "sim5")[0] == 0
    for file in Path(".cache").rglob("*.*"):
        if file.is_file():
            file.write_bytes(b"damaged")
    assert call("--language", "sim4") == (6, first)


def test_other_data_code_settings_or_seed_get_another_model(call, survey):
    def refits(*options):
        return call("--language", "sim4", *options)[0] > 0

    assert refits() and refits("--seed", 1) and refits("--set", "smoothing=9")
    assert refits("--without", "geography") and not refits()
    survey.loc[0, "latitude"] += 1
    survey.to_csv("survey.csv", index=False)
    assert refits()
    write("counting.py", COUNTING.replace("+ self.smoothing", "* 2"))
    assert refits()


def test_a_model_that_learns_by_heart_is_not_tested_on_what_it_learnt(survey):
    class ByHeart(Model):
        def __init__(self, database):
            self.scores = database.encoding.onehot() + 0.01
            self.rows = {x.code: at for at, x in enumerate(database.languages)}

        def distributions(self, question):
            return self.scores[[self.rows[x.code] for x in question.languages]]

    class Student(System):
        def fit(self, database, context):
            return ByHeart(database)

    filled = impute(survey, Student())
    assert filled.accuracy["Accuracy"][0] < 0.7
    totals = filled.probabilities.groupby(["Language_ID", "Parameter_ID"], observed=True)
    assert np.allclose(totals["Probability"].sum(), 1, atol=1e-3)


def test_a_model_that_cannot_be_loaded_is_fitted_again(call):
    write("counting.py", COUNTING.replace('"counts.json").read', '"other.json").read'))
    (_, first), (fits, second) = call("--language", "sim4"), call("--language", "sim4")
    assert fits == 1 and second == first


@pytest.mark.parametrize("reads", ["None", "('../outside/prior.txt',)"])
def test_a_model_never_outlives_a_file_that_it_read(survey, reads):
    prior = "np.arange(database.encoding.width) * float(Path('outside/prior.txt').read_text())"
    code = COUNTING.replace("self.smoothing", prior).replace("reads = ()", f"reads = {reads}")
    file = write("code/counting.py", code)

    def answers(weight):
        write("outside/prior.txt", weight)
        return impute(survey, file).cells["Value"].tolist()

    assert answers("0") != answers("1000")


def test_a_subclass_does_not_inherit_the_claim_of_what_it_reads(call):
    write("base.py", COUNTING)
    write("counting.py", "import base\n\nclass Mine(base.Counting): pass\n")
    assert call("--language", "sim4")[0] == call("--language", "sim4")[0] == 6
