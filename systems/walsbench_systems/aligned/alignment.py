"""Which word of a translation renders each English word.

A lemma has a few markers: parts of words, so that all the forms of a stem count together. Each
English word is rendered by a word with one of its markers, or by none. Expectation maximisation
learns how likely each marker is, while English words compete for the words of their line and keep
near to the words that they depend on.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from walsbench_systems.aligned.english import FUNCTION, PLACES, English, Floats, Indices
from walsbench_systems.aligned.words import Words, incidence, spread

Ranks = NDArray[np.int8]

_LEMMAS_AT_ONCE, _WORDS_AT_ONCE = 64, 2048  # which bounds the memory
_MARKERS = 24  # of each lemma, at most
_LEAST_SHARE = 0.06  # of a lemma's occurrences, that a marker comes with
_LEAST_EVIDENCE = 5.0  # for a marker, as a log-likelihood ratio
_ROUNDS, _ROUNDS_UNANCHORED = 6, 2
_DISCOUNT = 0.3  # taken from each marker's count, so that chance meetings die out
_LEAST_UNRENDERED = 0.05
_SHARING = 0.05  # how readily two English words have one rendering
_DRIFT = 0.25  # how far a word typically is from its clause's place, as a share of the line
_REACH, _ANCHORED = 2.5, 0.8  # in words from its anchor, and the share of words that keep so near


@dataclass(frozen=True, eq=False)
class Alignment:
    """The last three arrays have an entry per English word."""

    english: English
    words: Words
    word: Indices
    """Its likeliest rendering."""
    marker: Indices
    """The marker of its lemma by which that was found."""
    confidence: Floats
    """The probability of that rendering. It is 0 where there is none."""

    @property
    def found(self) -> Floats:
        """The confidence of the nouns, verbs, adjectives and numerals, and 0 for other words."""
        return np.where(self.english.kind != FUNCTION, self.confidence, 0)

    @property
    def share(self) -> float:
        """How many of those were found."""
        return float(self.found.sum() / np.count_nonzero(self.english.kind != FUNCTION))


def align(english: English, words: Words) -> Alignment:
    line_sizes = np.bincount(words.line, minlength=english.line.max() + 1)
    line_starts = np.cumsum(line_sizes) - line_sizes
    ranks = _marker_ranks(english, words, line_sizes)

    def links_of(block: Indices) -> Indices:
        """A link is an English word and a word of its line that has one of its markers."""
        at, offset = spread(line_sizes[english.line[block]])
        target = line_starts[english.line[block]][at] + offset
        rank = ranks[english.lemma[block][at], words.form[target]]
        kept = np.flatnonzero(rank)
        return np.stack([block[at[kept]], offset[kept], target[kept], rank[kept]])

    blocks = _blocks(np.arange(len(english.line)), _WORDS_AT_ONCE)
    source, offset, target, rank = np.hstack([links_of(block) for block in blocks])
    marker = english.lemma[source] * _MARKERS + rank - 1

    size = line_sizes[english.line[source]]
    drift = abs((offset + 0.5) / size - (english.place[source] + 0.5) / PLACES)
    position = np.exp(-drift / _DRIFT) / (1.5 * _DRIFT * size)
    lift = position / _marker_frequencies(ranks, words)[marker]
    occurrences = np.bincount(english.lemma)[english.lemma[source]]
    anchor = english.anchor[source]

    def total(group: Indices, values: Floats) -> Floats:
        return np.asarray(np.bincount(group, values), float)[group]

    def best(posterior: Floats) -> Alignment:
        confidence = np.zeros(len(english.line))
        np.maximum.at(confidence, source, posterior)
        chosen = np.flatnonzero(posterior == confidence[source])
        word, found_by = np.zeros((2, len(confidence)), np.intp)
        word[source[chosen]], found_by[source[chosen]] = target[chosen], marker[chosen]
        return Alignment(english, words, word, found_by, confidence)

    posterior = lift / (total(source, lift) + 1)
    free = np.ones(len(source))  # how far the other English words leave each link's target alone
    for done in range(_ROUNDS):
        # Each word is judged by the other occurrences of its lemma.
        count = (total(marker, posterior) - posterior - _DISCOUNT).clip(min=0)
        rendered = total(marker // _MARKERS, posterior) - total(source, posterior)
        odds = lift * count / (occurrences - rendered + _LEAST_UNRENDERED * occurrences)
        if done >= _ROUNDS_UNANCHORED:
            so_far = best(posterior)
            pull = _ANCHORED * so_far.confidence[anchor] * (anchor != source)
            nearness = np.exp(-abs(target - so_far.word[anchor]) / _REACH) / (2 * _REACH)
            odds *= 1 - pull + pull * nearness * size
        weight = odds * free
        claim = odds / (1 + (total(source, weight) - weight).clip(min=0))
        free = _SHARING + (1 - _SHARING) / (1 + (total(target, claim) - claim).clip(min=0))
        weight = odds * free
        posterior = weight / (1 + total(source, weight))
    return best(posterior)


def _marker_ranks(english: English, words: Words, line_sizes: Indices) -> Ranks:
    """Lemmas by forms: the rank, from 1, of the lemma's best marker in the form, or else 0."""
    lines, lemmas, forms = len(line_sizes), len(english.lemmas), len(words.lengths)
    present = incidence(english.lemma, english.line, (lemmas, lines)).sign()
    contents = incidence(words.line, words.form, (lines, forms)).sign()
    holders = words.parts()
    part_lines = holders @ contents.sum(axis=0)
    holders, frequency = holders[part_lines > 1], part_lines[part_lines > 1] / len(words.form)
    parts = sparse.csr_array(holders.T)

    ranks = np.zeros((lemmas, forms), np.int8)
    repeated = np.flatnonzero(present.sum(axis=1) > 1)
    for block in _blocks(repeated, _LEMMAS_AT_ONCE):
        own = present[block]
        row, part, rank = _best_parts(
            own @ contents @ parts, own.sum(axis=1), own @ line_sizes, frequency
        )
        found = holders[part].tocoo()
        worst_first = found.row[::-1]  # so that a better marker overwrites it
        ranks[block[row[worst_first]], found.col[::-1]] = rank[worst_first] + 1
    return ranks


def _blocks(items: Indices, size: int) -> list[Indices]:
    return np.split(items, range(size, len(items), size))


def _best_parts(
    together: sparse.csr_array, lines: Floats, words_beside: Floats, frequency: Floats
) -> tuple[Indices, Indices, Indices]:
    """From counts of lemmas by parts: the lemma, part and rank of each marker, in that order."""
    least = np.maximum(2, _LEAST_SHARE * lines).astype(np.float32)
    often = np.flatnonzero(together.data >= np.repeat(least, np.diff(together.indptr)))
    lemma, part = np.searchsorted(together.indptr, often, "right") - 1, together.indices[often]
    expected = words_beside[lemma] * frequency[part]
    seen = np.minimum(together.data[often], expected + lines[lemma])
    evidence = np.where(seen > expected, seen * np.log(seen / expected) - seen + expected, 0)

    order = np.flatnonzero(evidence > _LEAST_EVIDENCE)
    order = order[np.lexsort((-evidence[order], lemma[order]))]
    _, rank = spread(np.bincount(lemma[order]))
    order, rank = order[rank < _MARKERS], rank[rank < _MARKERS]
    return lemma[order], part[order], rank


def _marker_frequencies(ranks: Ranks, words: Words) -> Floats:
    """The share of the running words that each marker claims."""
    lemma, form = np.divmod(np.flatnonzero(ranks.ravel() > 0), ranks.shape[1])
    counts = np.bincount(words.form)[form]
    return np.bincount(lemma * _MARKERS + ranks[lemma, form] - 1, counts) / len(words.form)
