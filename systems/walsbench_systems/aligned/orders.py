"""Word order: for each relation, on which side of its head the dependent is found."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from walsbench_systems.aligned.alignment import Alignment
from walsbench_systems.aligned.english import NOUN, VERB, Floats, Indices, Mask
from walsbench_systems.aligned.grammar import RELATIONS
from walsbench_systems.aligned.words import numbered

_CLOSE, _FARTHEST = 2, 10  # words apart
_DOUBT = 1.5  # pairs that lean neither way, added so that a few cases show little
_CLAUSE_ORDERS = ("SOV", "SVO", "VSO", "VOS", "OVS", "OSV")


@dataclass(frozen=True, eq=False)
class Pairs:
    """The English pairs, as they are found in the translation."""

    distance: Indices
    """The dependent's place less the head's, in words."""
    confidence: Floats
    """That both words are found. It is 0 unless they are near each other in one sentence."""
    same_phrase: Mask

    @classmethod
    def of(cls, alignment: Alignment) -> Pairs:
        english, words = alignment.english, alignment.words
        dependent, head = alignment.word[english.dependent], alignment.word[english.head]
        confidence = alignment.confidence[english.dependent] * alignment.confidence[english.head]
        confidence *= words.sentence[dependent] == words.sentence[head]
        confidence *= abs(dependent - head) <= _FARTHEST
        return cls(dependent - head, confidence, words.phrase[dependent] == words.phrase[head])


def order_figures(alignment: Alignment) -> dict[str, float]:
    """A lean runs from -1, where the dependent always precedes, to 1, where it always follows."""
    english, pairs = alignment.english, Pairs.of(alignment)
    dependents = english.relation * len(english.lemmas) + english.lemma[english.dependent]
    both = dependents * len(english.lemmas) + english.lemma[english.head]
    side, apart = np.sign(pairs.distance), abs(pairs.distance)
    weight = _damped(pairs.confidence**2, both)
    close = _damped(weight * pairs.same_phrase * (apart <= _CLOSE), dependents)

    def total(values: Floats) -> Floats:
        return np.asarray(np.bincount(english.relation, values, len(RELATIONS)), float)

    def mean(values: Indices | Mask, weights: Floats) -> Floats:
        return total(values * weights) / (total(weights) + _DOUBT)

    measures = {
        "lean": mean(side, weight * (apart > 0) * np.where(pairs.same_phrase, 1, 0.3)),
        "close lean": mean(side, close * (apart > 0)),
        "adjacent": mean(apart == 1, weight),
        "one word": mean(apart == 0, weight),
        "found": total(pairs.confidence) / (total(np.ones(len(side))) + _DOUBT),
    }
    figures = {
        f"{relation}: {measure}": float(values[at])
        for at, relation in enumerate(RELATIONS)
        for measure, values in measures.items()
    }
    return figures | _clause_orders(alignment, pairs) | _edges(alignment)


def _damped(weights: Floats, kinds: Indices) -> Floats:
    """Cases of one kind count by the square root of their number, so that no idiom decides."""
    kind, _ = numbered(kinds)
    return np.asarray(weights / np.sqrt(np.bincount(kind, weights).clip(min=1))[kind])


def _clause_orders(alignment: Alignment, pairs: Pairs) -> dict[str, float]:
    """The share of each order, among the clauses whose subject and object are both nouns."""
    english, relations = alignment.english, list(RELATIONS)
    subjects, objects = (
        np.flatnonzero((english.relation == relations.index(x)) & (pairs.distance != 0))
        for x in ("subject", "object")
    )
    _, s, o = np.intersect1d(english.head[subjects], english.head[objects], return_indices=True)
    weight = pairs.confidence[subjects[s]] * pairs.confidence[objects[o]]
    place = {
        "S": pairs.distance[subjects[s]],
        "O": pairs.distance[objects[o]],
        "V": np.zeros_like(s),
    }
    return {
        f"clause: {a}{b}{c}": float(
            weight[(place[a] < place[b]) & (place[b] < place[c])].sum() / (weight.sum() + _DOUBT)
        )
        for a, b, c in map(tuple, _CLAUSE_ORDERS)
    }


def _edges(alignment: Alignment) -> dict[str, float]:
    """How often some kinds of word stand first or last between two marks of punctuation."""
    english, phrase, figures = alignment.english, alignment.words.phrase, {}
    kinds = {"verb": english.kind == VERB, "noun": english.kind == NOUN}
    for name in ("question word", "negator", "subordinator"):
        dependents = english.dependent[english.relation == list(RELATIONS).index(name)]
        kinds[name] = np.bincount(dependents, minlength=len(english.kind)) > 0
    ends = {"first": phrase != np.roll(phrase, 1), "last": phrase != np.roll(phrase, -1)}
    for name, chosen in kinds.items():
        weight = alignment.confidence * chosen
        for end, is_end in ends.items():
            at_end = is_end[alignment.word]
            figures[f"{name}: {end}"] = float(weight[at_end].sum() / (weight.sum() + _DOUBT))
    return figures
