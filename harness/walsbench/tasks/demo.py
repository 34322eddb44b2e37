"""A simulated world: languages inherit from a tree, borrow from neighbours, obey implications."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from walsbench.core.errors import UsageError
from walsbench.core.limits import refuse_larger_table
from walsbench.core.task import UNKNOWN, Feature, Language, Task
from walsbench.splits.recipe import Recipe, make_task
from walsbench.tasks.sentences import GRAMMAR, simulate_texts

_CONTINENTS = {
    "Northwest": (40, -110),
    "Southwest": (-20, -70),
    "North": (45, 10),
    "South": (-15, 25),
    "Northeast": (35, 110),
    "Southeast": (-25, 135),
}
_AREAS = ("Phonology", "Morphology", "Syntax", "Lexicon")
_SIZE, _SMALLEST = 400, 60


def demo_task(languages: int = _SIZE, seed: int = 0) -> Task:
    """The simulated task, split by the 2020 recipe, with sentences for the text systems."""
    if languages < _SMALLEST:
        raise UsageError(f"The demo task needs at least {_SMALLEST} languages.")
    database, truth = _world(languages, 40 if languages <= _SIZE else 185, None, seed)
    task, _ = make_task(database, Recipe(radius=500, min_languages=5, seed=seed))
    name = "demo" if (languages, seed) == (_SIZE, 0) else f"demo-{languages}-{seed}"
    rows = {language.code: at for at, language in enumerate(database.languages)}
    grammars = {x.code: truth[rows[x.code], : len(GRAMMAR)].tolist() for x in task.languages}
    return replace(task, name=name, texts=simulate_texts(grammars, seed))


def simulate(languages: int, features: int, density: float, seed: int = 0) -> Task:
    """A simulated database in which about `density` of the cells are known."""
    return _world(languages, features, density, seed)[0]


def _world(
    languages: int, features: int, density: float | None, seed: int
) -> tuple[Task, NDArray[np.int32]]:
    """The database, and the value of every cell, recorded or not."""
    refuse_larger_table(languages, features)
    rng = np.random.default_rng(seed)
    genus = _parents(languages, max(12, languages // 7), rng)
    family = _parents(genus.max() + 1, max(6, languages // 25), rng)
    continent = np.arange(family.max() + 1) % len(_CONTINENTS)
    homes = np.array(list(_CONTINENTS.values()), float)[continent]
    for spread, children in ((12, family), (5, genus), (2, np.arange(languages))):
        homes = (homes + rng.normal(0, spread, homes.shape))[children]
    homes = (homes + rng.normal(0, 1.5, homes.shape)).clip([-85, -179], [85, 179]).round(2)
    region = np.unique(homes // 12, axis=0, return_inverse=True)[1].ravel()

    inventory = [*GRAMMAR, *(_feature(n, rng) for n in range(len(GRAMMAR), features))][:features]
    truth = np.zeros((languages, features), np.int32)
    for at, feature in enumerate(inventory):
        size = len(feature.labels)
        liking = rng.normal(0, 0.5, size) + rng.normal(0, 0.7, (languages, size))
        for group in (family[genus], genus, region):  # inheritance twice, and borrowing
            liking += rng.normal(0, 0.7, (group.max() + 1, size))[group]
        if at and rng.random() < 0.6:  # an earlier feature implies this one
            cause = truth[:, rng.integers(min(at, 12))]
            liking += rng.normal(0, 1.5, (cause.max() + 1, size))[cause]
        truth[:, at] = liking.argmax(axis=1) + 1

    if density is None:  # like WALS, a language has some 30 cells however many features exist
        density = min(0.6, 36 / features)
    described = rng.beta(4 * density, 4 * (1 - density) + 1e-9, (languages, 1))
    known = np.where(rng.random(truth.shape) < described, truth, np.int32(UNKNOWN))
    areas = list(_CONTINENTS)
    people = tuple(
        Language(
            code=f"sim{at + 1}",
            name=f"Language {at + 1}",
            latitude=float(homes[at, 0]),
            longitude=float(homes[at, 1]),
            genus=f"Genus {genus[at] + 1}",
            family=f"Family {family[genus[at]] + 1}",
            countries=(f"C{region[at] + 1}",),
            macroarea=areas[continent[family[genus[at]]]],
        )
        for at in range(languages)
    )
    database = Task.database("simulated", people, tuple(inventory), known)
    return replace(database, title="Demo", simulated=True), truth


def _parents(children: int, parents: int, rng: np.random.Generator) -> NDArray[np.intp]:
    """Each child's parent. Every parent has a child, and a few have many."""
    more = rng.choice(parents, max(0, children - parents), p=rng.dirichlet(np.ones(parents)))
    return np.sort(np.concatenate([np.arange(min(parents, children)), more]))


def _feature(at: int, rng: np.random.Generator) -> Feature:
    labels = {number: f"Type {number}" for number in range(1, rng.integers(2, 8) + 1)}
    return Feature(f"Feature_{at + 1}", labels, _AREAS[at % len(_AREAS)])
