"""Grammatical markers: what in or beside a word goes with a meaning such as plural or past.

Words are compared only with others of the same stem, so that the stem itself explains nothing.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from walsbench_systems.aligned.alignment import Alignment
from walsbench_systems.aligned.english import NOUN, VERB, Indices
from walsbench_systems.aligned.grammar import CONTRASTS
from walsbench_systems.aligned.words import Words, incidence, numbered

SLOTS = ("word before", "prefix", "inside", "suffix", "word after")
STEPS = {"word before": -1, "word after": 1}
NEIGHBOURS = (1, 2)
"""How many words away a marker may stand."""
_SURE = 0.6  # the confidence of the words that are compared
_AFFIX_LENGTHS, _INNER_LENGTHS = (1, 2, 3, 4), (2, 3)
_FEWEST_WORDS = 5  # that have a marker
_CHANCE = 3.0  # standard errors, which the best of many markers reaches by luck


@dataclass(frozen=True)
class Marker:
    spelling: str
    strength: float
    """Its correlation with the meaning, less what chance gives."""
    carriers: Indices
    """The English words that have the meaning, and whose renderings have the marker."""
    cases: int
    """How many have the meaning."""
    elsewhere: float
    """The share of the words without the meaning that have the marker."""


def find_markers(alignment: Alignment) -> dict[tuple[str, str], Marker]:
    """The best marker, if there is any, by contrast and slot."""
    english, words = alignment.english, alignment.words
    chosen = np.flatnonzero((alignment.confidence > _SURE) & ((english.has | english.lacks) > 0))
    bits = np.arange(len(CONTRASTS))
    has = (english.has[chosen, None] >> bits & 1).astype(np.float32)  # words by contrasts
    counts = has + (english.lacks[chosen, None] >> bits & 1).astype(np.float32)
    stem, _ = numbered(alignment.marker[chosen])
    stems = incidence(stem, np.arange(len(stem)), (stem.max(initial=0) + 1, len(stem)))
    surplus = has - counts * ((stems @ has) / (stems @ counts).clip(min=1))[stem]
    variance, sizes = (surplus**2).sum(axis=0), counts.sum(axis=0).clip(min=1)

    markers = {}
    for slot, (present, spans) in _candidates(words, alignment.word[chosen]).items():
        frequent = np.flatnonzero(present.sum(axis=0) >= _FEWEST_WORDS)
        if not len(frequent):
            continue
        present = sparse.csr_array(present.T)[frequent]  # markers by words
        shares = present @ counts / sizes
        noise = np.maximum(present @ surplus**2, shares * variance) * (1 - shares)
        excess = present @ surplus - _CHANCE * np.sqrt(noise)
        strengths = excess / np.sqrt(variance * sizes * shares * (1 - shares) + 1)
        for at, contrast in enumerate(CONTRASTS):
            best = strengths[:, at].argmax()
            if strengths[best, at] > 0:
                holders = present.indices[present.indptr[best] : present.indptr[best + 1]]
                carriers, cases = holders[has[holders, at] > 0], int(has[:, at].sum())
                markers[contrast, slot] = Marker(
                    words.spelt(*spans[frequent[best]]),
                    float(strengths[best, at]),
                    chosen[carriers],
                    cases,
                    float((counts[holders, at].sum() - len(carriers)) / (sizes[at] - cases)),
                )
    return markers


def marking_figures(alignment: Alignment) -> dict[str, float]:
    strengths = {key: marker.strength for key, marker in find_markers(alignment).items()}
    return {f"{x}: {slot}": strengths.get((x, slot), 0.0) for x in CONTRASTS for slot in SLOTS}


def inflection_figures(alignment: Alignment) -> dict[str, float]:
    """How often two renderings of one noun or verb differ: at all, at the start, and at the end."""
    words, figures = alignment.words, {}
    first, last = words.spelling[words.edges[:-1] + 1], words.spelling[words.edges[1:] - 1]
    second, last_but_one = words.spelling[words.edges[:-1] + 2], words.spelling[words.edges[1:] - 2]
    aspects = {
        "forms": np.arange(len(first)),
        "beginnings": numbered(first << 32 | second)[0],
        "endings": numbered(last << 32 | last_but_one)[0],
    }
    for name, kind in (("noun", NOUN), ("verb", VERB)):
        chosen = (alignment.confidence > _SURE) & (alignment.english.kind == kind)
        stem, form = numbered(alignment.marker[chosen])[0], words.form[alignment.word[chosen]]
        others = np.bincount(stem)[stem] - 1
        weight = (others > 0) / np.sqrt(others + 1)
        for aspect, kinds in aspects.items():
            alike, _ = numbered(stem * len(first) + kinds[form])
            differing = 1 - (np.bincount(alike)[alike] - 1) / others.clip(min=1)
            figures[f"{name}: {aspect}"] = float(differing @ weight / (weight.sum() + 1))
        figures[f"{name}: length"] = float(np.log(words.lengths[form]).sum() / (len(form) + 1))
        figures[f"{name}: suffixing"] = figures[f"{name}: endings"] - figures[f"{name}: beginnings"]
    return figures


def _candidates(words: Words, places: Indices) -> dict[str, tuple[sparse.csr_array, Indices]]:
    """By slot, which markers the words at these places have, and each one's start and length."""
    forms, form, candidates = len(words.lengths), words.form[places], {}
    for slot, step in STEPS.items():
        rows = np.tile(np.arange(len(places)), len(NEIGHBOURS))
        beside = np.concatenate([places + step * x for x in NEIGHBOURS]) % len(words.form)
        near = words.phrase[beside] == words.phrase[places[rows]]
        present = incidence(rows[near], words.form[beside[near]], (len(places), forms))
        candidates[slot] = present.sign(), np.column_stack([words.edges[:-1] + 1, words.lengths])

    pieces: dict[str, list[list[NDArray[Any]]]] = {"prefix": [], "inside": [], "suffix": []}
    for length in sorted({x + 1 for x in _AFFIX_LENGTHS} | set(_INNER_LENGTHS)):
        owner, start, hashes = words.stretches(length)
        opens, closes = start == words.edges[owner], start + length - 1 == words.edges[owner + 1]
        inner = ~opens & ~closes & (length in _INNER_LENGTHS)
        for slot, fits in zip(pieces, (opens & ~closes, inner, closes & ~opens), strict=True):
            sizes = np.full(fits.sum(), length)
            pieces[slot].append([owner[fits], start[fits], sizes, hashes[fits]])
    for slot, found in pieces.items():
        owner, start, sizes, hashes = map(np.concatenate, zip(*found, strict=True))
        marker, examples = numbered(hashes)
        present = incidence(owner, marker, (forms, len(examples))).sign()[form]
        candidates[slot] = present, np.column_stack([start, sizes])[examples]
    return candidates
