"""URIEL: yes-or-no features by ISO code, gathered from ten databases."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from walsbench.core.task import UNKNOWN, Feature, Language, Task
from walsbench.datasets.access import holds_answers, trusted, withheld
from walsbench.datasets.glottolog import Glottolog, read_glottolog
from walsbench.datasets.iso import iso_languages
from walsbench.datasets.registry import fetch
from walsbench.sources.grambank import read_grambank
from walsbench.sources.source import Source, named_source

AREAS = {"S": "syntax", "P": "phonology", "INV": "inventory"}
"""By the prefix of a feature's name."""
WALS_LAYER = "WALS"
_LABELS = {0: "no", 1: "yes"}

_ORDERS_IN_GRAMBANK = {
    "GB024": "S_NUMERAL",
    "GB025": "S_DEMONSTRATIVE_WORD",
    "GB065": "S_POSSESSOR",
    "GB193": "S_ADJECTIVE",
}
"""The word orders that both databases record. The pairing is model-labelled."""
_BEFORE, _AFTER, _BOTH = 1, 2, 3


def read_uriel(without: Collection[str] = ()) -> Source:
    """A cell is 1 if any of URIEL's layers says so. `without` names layers to leave out.

    In a run on a task that was made from WALS, that layer is always left out.
    """
    if "uriel" in (holding_answers := withheld("uriel")):
        raise holds_answers("uriel")
    with trusted():
        return _read_layers([*without, WALS_LAYER] if "wals" in holding_answers else without)


def _read_layers(without: Collection[str]) -> Source:
    folder = fetch("uriel")
    with np.load(folder / "features.npz") as arrays:
        layers = [at for at, name in enumerate(arrays["sources"]) if name not in without]
        data, isos, names = arrays["data"], arrays["langs"].tolist(), arrays["feats"].tolist()
    known = data[:, :, layers].max(axis=2, initial=UNKNOWN).astype(np.int32)
    features = tuple(Feature(x, _LABELS, AREAS[x.partition("_")[0]], id=x) for x in names)
    languages = _languages(isos, read_glottolog())
    return named_source(Task.database("uriel", languages, features, known), "glottolog")


def _languages(isos: Sequence[str], glottolog: Glottolog) -> tuple[Language, ...]:
    """A macrolanguage or retired code that Glottolog lacks stands where its successors do.

    The checksum of the task `uriel-gaps` covers these names and places, so they must not change.
    """
    by_iso, standard = glottolog.by_iso, iso_languages()
    successors: dict[str, list[str]] = {}
    for iso, entry in standard.items():
        if entry.macrolanguage and iso in by_iso:
            successors.setdefault(entry.macrolanguage, []).append(by_iso[iso])
        if entry.retire_change_to in by_iso:
            successors[iso] = [by_iso[entry.retire_change_to]]

    def language(iso: str) -> Language:
        if iso in by_iso:
            return replace(glottolog.language(by_iso[iso]), code=iso)
        node = glottolog.node_of_most(successors.get(iso, ()))
        place = glottolog.language(node) if node else Language(iso)
        name = standard[iso].name if iso in standard else iso
        return replace(place, code=iso, name=name, iso=iso, glottocode="")

    return tuple(map(language, isos))


def uriel_gaps() -> Task:
    """URIEL of 2017, asking for those of its gaps that Grambank filled in 2023.

    A dialect counts as its language. Where Grambank has several, the first one answers.
    """
    uriel, grambank = read_uriel().task, read_grambank().task
    whole_language = read_glottolog().whole_language
    rows: dict[str, int] = {}
    for at, language in enumerate(grambank.languages):
        rows.setdefault(whole_language(language.glottocode), at)
    counterparts = np.array([rows.get(whole_language(x.glottocode), -1) for x in uriel.languages])
    shared = np.flatnonzero(counterparts >= 0)
    theirs = grambank.known[counterparts[shared]]
    columns = {feature.id: at for at, feature in enumerate(uriel.features)}

    gold = np.full(uriel.known.shape, UNKNOWN, np.int32)
    for feature, orders in zip(grambank.features, theirs.T, strict=True):
        if word := _ORDERS_IN_GRAMBANK.get(feature.id):
            for side, order in (("BEFORE", _BEFORE), ("AFTER", _AFTER)):
                answers = np.where(orders != UNKNOWN, np.isin(orders, (order, _BOTH)), UNKNOWN)
                gold[shared, columns[f"{word}_{side}_NOUN"]] = answers
    gold[uriel.known != UNKNOWN] = UNKNOWN
    asked = gold != UNKNOWN
    part = np.where(asked.any(axis=1), "test", "train")
    return replace(uriel, name="uriel-gaps", asked=asked, gold=gold, part=part, asks_gaps=True)
