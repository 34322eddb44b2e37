"""A text in any script as arrays of words, and the parts that its words have in common."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from walsbench_systems.aligned.english import Floats, Indices, Mask

Hashes = NDArray[np.uint64]

_SPACE, _LETTER, _MARK, _JOINER, _PAUSE, _STOP = range(6)
_JOINERS = "'’‘-‐‑\u200c\u200d"
"""Part of a word where they stand between letters."""
_STOPS = ".?!;。？！；।॥።؟۔။។\n"
_PAUSES = ",:—，、：،፣၊"
_UNSPACED = [(0xE00, 0xEFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3005, 0x30FF), (0x3400, 0x9FFF)]
"""Thai and Lao, Burmese, Khmer, kana, and Chinese characters."""
_HIRAGANA = (0x3040, 0x309F)
_NEVER_FIRST, _NEVER_LAST = "ะาำๆະາຳーゃゅょっん々", "เแโใไເແໂໃໄ\u17d2\u1039"
_CONTEXTS = (1, 2, 3, 4)  # the lengths, in characters, whose neighbours show where a word ends
_PART_LENGTHS = (2, 3, 4, 5, 6, 8)  # a word's edge counts as a character
_LONGEST_WORD = 64  # characters beyond these do not tell words apart
_SHORT_FORMS = 4  # where the mean length is under this, one character may well be a stem
_BASE = np.uint64(0x9E3779B97F4A7C15)
EDGE = 0
"""In `Words.spelling`, what stands before and after each form."""


@dataclass(frozen=True, eq=False)
class Words:
    """The running words of some lines. A form is a distinct word, in lower case."""

    text: str
    """The lines, each with a line feed after it."""
    start: Indices
    """Per word, where it is in `text`."""
    end: Indices
    line: Indices
    sentence: Indices
    """A number that rises at each full stop or the like."""
    phrase: Indices
    """A number that rises at commas too."""
    form: Indices
    spelling: Hashes
    """The code points of all forms in turn."""
    edges: Indices
    """Form `f` is spelt between `edges[f]` and `edges[f + 1]`."""

    @classmethod
    def of(cls, lines: Sequence[str]) -> Words:
        text = "".join(line + "\n" for line in lines)
        written = np.frombuffer(text.encode("utf-32-le"), np.uint32).astype(np.intp)
        codes, classes = _folded(written)
        inside = np.isin(classes, (_LETTER, _MARK))
        inside |= (classes == _JOINER) & np.roll(inside, 1) & np.roll(inside, -1)
        begins = inside & (~np.roll(inside, 1) | _unspaced_breaks(codes, classes))
        start = np.flatnonzero(begins)
        end = np.flatnonzero(inside & np.roll(begins | ~inside, -1)) + 1

        word, offset = spread(end - start)
        powers = _BASE ** np.arange(1, _LONGEST_WORD + 1, dtype=np.uint64)
        terms = codes[start[word] + offset] * powers.take(offset, mode="clip")
        hashes = np.add.reduceat(terms, np.flatnonzero(offset == 0))
        form, first = numbered(hashes)
        sizes = (end - start)[first].clip(max=_LONGEST_WORD)
        edges = np.concatenate([[0], np.cumsum(sizes + 1)])
        spelling = np.full(edges[-1] + 1, EDGE, np.uint64)
        owner, offset = spread(sizes)
        spelling[edges[owner] + 1 + offset] = codes[start[first][owner] + offset]

        breaks = (written == ord("\n"), classes == _STOP, classes >= _PAUSE)
        line, sentence, phrase = (np.searchsorted(np.flatnonzero(x), start) for x in breaks)
        return cls(text, start, end, line, sentence, phrase, form, spelling, edges)

    @property
    def lengths(self) -> Indices:
        """Of each form, in characters."""
        return np.diff(self.edges) - 1

    def spelt(self, start: int, length: int) -> str:
        """A stretch of `spelling`, without the edges."""
        return "".join(chr(x) for x in self.spelling[start : start + length].tolist() if x != EDGE)

    def stretches(self, length: int) -> tuple[Indices, Indices, Hashes]:
        """Each run of so many characters within a form: the form, its start, and its hash."""
        form, offset = spread((self.lengths + 3 - length).clip(min=0))
        starts = self.edges[form] + offset
        return form, starts, _run_hashes(self.spelling, length)[starts]

    def parts(self) -> sparse.csr_array:
        """Parts by forms. Parts are the whole forms and the stretches that several forms share.

        Of the parts that just the same forms have, one stands for all.
        """
        count = len(self.lengths)
        shortest = (1,) if self.lengths.mean() < _SHORT_FORMS else ()
        found = [self.stretches(length) for length in shortest + _PART_LENGTHS]
        forms = np.concatenate([form for form, _, _ in found])
        part, _ = numbered(np.concatenate([hashes for _, _, hashes in found]))
        holders = incidence(part, forms, (part.max() + 1, count)).sign()
        sizes = np.diff(holders.indptr)
        holders = holders[(sizes > 1) & (sizes < count / 4)]
        _, distinct = numbered(holders @ np.random.default_rng(0).random(count))
        whole = sparse.eye_array(count, dtype=np.float32, format="csr")
        return sparse.vstack([whole, holders[distinct]], "csr")


def spread(counts: Indices) -> tuple[Indices, Indices]:
    """For items that each have `counts` members: per member, its item and its place in that."""
    item = np.repeat(np.arange(len(counts)), counts)
    return item, np.arange(len(item)) - (np.cumsum(counts) - counts)[item]


def numbered(keys: Hashes | Indices | Floats) -> tuple[Indices, Indices]:
    """A number for each key, equal where they are, and for each number a place that has it."""
    distinct, numbers = np.unique(keys, return_inverse=True)
    examples = np.empty(len(distinct), np.intp)
    examples[numbers] = np.arange(len(keys))
    return numbers, examples


def incidence(rows: Indices, columns: Indices, shape: tuple[int, int]) -> sparse.csr_array:
    """How often each row comes with each column."""
    places = (rows.astype(np.int32), columns.astype(np.int32))
    return sparse.csr_array((np.ones(len(rows), np.float32), places), shape)


def _folded(written: Indices) -> tuple[Hashes, NDArray[np.int8]]:
    """Each character in lower case, and its class."""
    counts = np.bincount(written)
    codes, classes = np.zeros(len(counts), np.uint64), np.zeros(len(counts), np.int8)
    for code in np.flatnonzero(counts).tolist():
        codes[code], classes[code] = ord(chr(code).lower()[0]), _class_of(chr(code))
    return codes[written], classes[written]


def _class_of(character: str) -> int:
    for members, found in ((_JOINERS, _JOINER), (_STOPS, _STOP), (_PAUSES, _PAUSE)):
        if character in members:
            return found
    return {"L": _LETTER, "N": _LETTER, "M": _MARK}.get(unicodedata.category(character)[0], _SPACE)


def _run_hashes(codes: Hashes, length: int) -> Hashes:
    """At each place, a hash of the characters that start there."""
    hashes = np.full(len(codes), length, np.uint64)
    for offset in range(length):
        hashes = hashes * _BASE + np.roll(codes, -offset)
    return hashes


def _unspaced_breaks(codes: Hashes, classes: NDArray[np.int8]) -> Mask:
    """Where words begin in a script without spaces: where the next letter is hardest to foresee.

    That is Harris's rule. The entropy of what follows the characters before a place is added to
    that of what precedes the characters after it, and a word begins at each peak of the sum.
    """
    unspaced = _within(codes, *_UNSPACED)
    if not unspaced.any():
        return unspaced
    freedom = np.zeros(len(codes))
    shorter, _ = numbered(codes)
    for length in _CONTEXTS:
        longer, _ = numbered(_run_hashes(codes, length + 1))
        freedom += np.roll(_branching(shorter, longer), length)
        freedom += _branching(shorter, np.roll(longer, 1))
        shorter = longer
    follows = (classes == _MARK) | np.isin(codes, list(map(ord, _NEVER_FIRST)))
    possible = np.flatnonzero(~follows & ~np.isin(np.roll(codes, 1), list(map(ord, _NEVER_LAST))))
    height = freedom[possible]
    breaks = np.zeros(len(codes), bool)
    breaks[possible] = (height >= np.roll(height, 1)) & (height >= np.roll(height, -1))
    is_ending = _within(codes, _HIRAGANA)  # Japanese writes its endings so, and its stems otherwise
    return unspaced & (breaks | (np.roll(is_ending, 1) & ~is_ending))


def _within(codes: Hashes, *blocks: tuple[int, int]) -> Mask:
    inside = [(codes >= first) & (codes <= last) for first, last in blocks]
    return np.asarray(np.any(inside, axis=0))


def _branching(context: Indices, extended: Indices) -> Floats:
    """At each place, the entropy of its context's extensions."""
    counts = np.bincount(context)
    surprise = np.log(counts[context] / np.bincount(extended)[extended])
    return np.asarray((np.bincount(context, surprise) / counts)[context])
