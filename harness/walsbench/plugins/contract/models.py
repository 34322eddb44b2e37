"""What the model of a system with `fit` must do."""

import pickle
import tempfile
import zipfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from walsbench.core.task import UNKNOWN, Language, Task
from walsbench.plugins.contract.fixture import ContractError, Fixture, require, require_sums_of_one
from walsbench.plugins.results import as_model, distributions_of
from walsbench.plugins.system import Model, offers

_ROUNDING = 1e-3  # by which two ways to the same probability may differ


def model_distributions(fixture: Fixture) -> None:
    """Its model gives a distribution for each gap of some of the database's languages."""
    question = _question(fixture)
    require_sums_of_one(distributions_of(fixture.model, question), question)


def model_new_language(fixture: Fixture) -> None:
    """Its model answers for languages that it has never seen, with or without known cells."""
    database = fixture.database
    known = np.stack([database.known[0], np.full(len(database.features), UNKNOWN, np.int32)])
    known[0, ::2] = UNKNOWN
    first = database.languages[0]
    relative = Language("new-1", "", first.latitude, first.longitude, first.genus, first.family)
    question = database.question([relative, Language("new-2")], known)
    require_sums_of_one(distributions_of(fixture.model, question), question)


def model_same_answer(fixture: Fixture) -> None:
    """Its model's answer does not depend on the order of the languages, or on earlier questions."""
    question = _question(fixture)
    if fixture.system.deterministic:
        first = _asked(fixture.model, question)
        turned = _asked(fixture.model, fixture.database.question(question.languages[::-1]))[::-1]
        _require_same(first, turned, "when the question is asked again in reverse order")


def model_saves(fixture: Fixture) -> None:
    """Its model, if it can be saved, holds no pickle and gives the same answers once loaded."""
    require(fixture.model, "save")
    if not offers(fixture.system, "load"):
        raise ContractError("its model has `save`, so the system needs `load`")
    with tempfile.TemporaryDirectory() as folder:
        fixture.model.save(Path(folder))
        for file in filter(_is_pickle, filter(Path.is_file, Path(folder).rglob("*"))):
            raise ContractError(f"{file.name} is a pickle: write safetensors and JSON")
        loaded = as_model(fixture.system.load(Path(folder), fixture.database.blind()), "load")
    question = _question(fixture)
    after = _asked(loaded, question)
    if fixture.system.deterministic:
        _require_same(_asked(fixture.model, question), after, "after saving and loading")


def model_samples(fixture: Fixture) -> None:
    """Its model, if it samples, draws legal values, and only by the generator that it is given."""
    require(fixture.model, "sample")
    question = _question(fixture)
    first, again = (fixture.model.sample(question, np.random.default_rng(0)) for _ in range(2))
    if first is None or again is None:
        return
    if np.shape(first) != question.known.shape:
        raise ContractError(f"a draw must have the shape {question.known.shape}")
    answerable = question.asked & (question.encoding.sizes > 0)
    if (question.encoding.columns_of(first)[answerable] < 0).any():
        raise ContractError("a draw has a value that its feature does not have")
    if (first != again)[answerable].any():
        raise ContractError("two draws from equal generators differ: use only `rng`")


def model_explains(fixture: Fixture) -> None:
    """Its model, if it explains, gives a list of sentences for any value of an asked cell."""
    require(fixture.model, "explain")
    question = _question(fixture)
    language, feature = np.argwhere(question.asked & (question.encoding.sizes > 1))[0].tolist()
    for value in question.features[feature].labels:
        lines: object = fixture.model.explain(question, language, feature, value)
        if lines is None:
            continue
        if not isinstance(lines, list) or not all(isinstance(line, str) for line in lines):
            raise ContractError(f"explain returned {lines!r:.60}, not a list of strings")


CHECKS = (
    model_distributions,
    model_new_language,
    model_same_answer,
    model_saves,
    model_samples,
    model_explains,
)


def _question(fixture: Fixture) -> Task:
    return fixture.database.question(fixture.database.languages[::5])


def _asked(model: Model, question: Task) -> NDArray[np.float32]:
    """The distributions, with zeros for the cells that are not asked."""
    asked = question.asked[:, question.encoding.feature]
    return np.where(asked, distributions_of(model, question), np.float32(0))


def _require_same(one: NDArray[np.float32], other: NDArray[np.float32], when: str) -> None:
    if (gap := abs(one - other).max()) > _ROUNDING:
        raise ContractError(f"a probability changes by {gap:.3f} {when}")


def _is_pickle(file: Path) -> bool:
    """Whether it is one, as pickle and joblib write, or a zip that holds one, as torch does."""
    if file.suffix == ".safetensors":  # its numbers can look like anything
        return False
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            return any(name.endswith(".pkl") for name in archive.namelist())
    data = file.read_bytes()
    return data.startswith(pickle.PROTO) and data.endswith(pickle.STOP)
