"""A system in a file, as `impute` uses it: through a stand-in, in a process of its own."""

import os
from pathlib import Path

import numpy as np
import pytest

import walsbench
from support import write, write_system
from walsbench.plugins.context import cache_of
from walsbench.plugins.system import offers
from walsbench.running.isolation import open_system, system_key

FITS = """
import os
from pathlib import Path
import numpy as np
import walsbench

class Counts(walsbench.Model):
    def __init__(self, counts):
        self.counts = counts

    def distributions(self, question):
        shares = self.counts / question.encoding.totals(self.counts)
        return np.tile(shares, (len(question.known), 1))

    def sample(self, question, rng):
        return rng.integers(100, size=question.known.shape)

    def save(self, folder):
        np.save(folder / "counts.npy", self.counts)

class Fits(walsbench.System):
    def fit(self, database, context):
        context.cache.remember("pid", os.getpid)
        prior = float(Path("pri" + "or").read_text())
        return Counts(database.encoding.onehot().sum(axis=0) + prior)

    def load(self, folder, database):
        return Counts(np.load(folder / "counts.npy"))
"""


def test_a_stand_in_and_its_models_do_as_the_real_ones(demo):
    write("prior", "1")
    file, database = write("fits.py", FITS), demo.blind()
    question = database.question(database.languages[:3])
    real = walsbench.load_system(file).fit(database, walsbench.Context())
    with open_system(file) as system:
        model = system.fit(database, walsbench.Context())
        assert cache_of("fits").remember("pid", os.getpid) != os.getpid()
        assert [offers(model, x) for x in ("sample", "explain", "save")] == [True, False, True]
        model.save(Path.cwd())
        loaded = system.load(Path.cwd(), database)
        assert np.allclose(loaded.distributions(question), real.distributions(question))
        ours, theirs = np.random.default_rng(0), np.random.default_rng(0)
        for _ in range(2):
            assert (model.sample(question, ours) == real.sample(question, theirs)).all()


def test_a_files_key_covers_the_data_that_it_has_read(demo):
    write("prior", "1")
    file = write("fits.py", FITS)
    with open_system(file) as system:
        system.fit(demo.blind(), walsbench.Context())
        stored = system_key(system)
    with open_system(file) as system:
        assert system_key(system) == stored
        write("prior", "2")
        assert system_key(system) != stored


def test_only_a_system_whose_code_is_known_has_a_key():
    keys = [system_key(walsbench.load_system("knn", neighbours=n)) for n in (1, 1, 2)]
    assert keys[0] == keys[1] != keys[2]
    assert system_key(walsbench.load_system(write_system("mine"))) is None


def test_a_prediction_explains_itself_from_there(demo):
    body = "return walsbench.Prediction(usual.values, explain=lambda *cell: [f'{cell}'])"
    with open_system(write_system("mine", body)) as system:
        assert not offers(system, "fit")
        assert system.predict(demo.blind(), walsbench.Context()).explain(1, 2) == ["(1, 2)"]


@pytest.mark.parametrize("when", ["imported", "run"])
def test_a_system_that_ends_its_process_is_a_failure(demo, when):
    file = write_system("mine", "os._exit(0)", "os._exit(0)" * (when == "imported"))
    with pytest.raises(walsbench.WalsbenchError, match="status 0"), open_system(file) as system:
        system.predict(demo.blind(), walsbench.Context())
