"""All that is measured of a translation, as named figures."""

from __future__ import annotations

import unicodedata
from collections import Counter
from string import ascii_lowercase

import numpy as np

from walsbench_systems.aligned.alignment import Alignment
from walsbench_systems.aligned.english import Floats
from walsbench_systems.aligned.marking import inflection_figures, marking_figures
from walsbench_systems.aligned.orders import order_figures
from walsbench_systems.aligned.words import Words

_FUNCTION_WORDS = "the a be have and or not will can i you he she it we they my his in to with of"
_PERHAPS_ALIKE = "and/with he/she he/they i/we i/me he/him i/my this/that the/that a/one in/to"
_LETTERS = {letter: letter for letter in ascii_lowercase} | {
    "glottal": "'’ʼꞌʔ",
    "eng": "ŋ",
    "other vowel": "ɛɔəɨʉøæ",
    "implosive": "ɓɗƙƴ",
    "accent": "\u0300\u0301\u0302\u0304\u030c",
    "tilde": "\u0303\u0328",
    "diaeresis": "\u0308",
}
_RARELY = 0.02  # so that a word which is hardly ever found shows little
_VOWELS = [ord(x) for x in "aeiouáéíóúàèìòùâêîôûäëïöüãẽĩõũāēīōūɛɔəɨʉ"]


def measure(alignment: Alignment) -> dict[str, float]:
    return {
        **order_figures(alignment),
        **marking_figures(alignment),
        **inflection_figures(alignment),
        **_function_words(alignment),
        **_spelling(alignment.words),
    }


def _function_words(alignment: Alignment) -> dict[str, float]:
    """How often each has a word to itself, how far that is one word, and which two share it."""
    english, words = alignment.english, alignment.words
    taken = np.bincount(alignment.word, alignment.found, len(words.form)).clip(max=1)
    alone = alignment.confidence * (1 - taken[alignment.word])
    numbers = {lemma: at for at, lemma in enumerate(english.lemmas.tolist())}
    figures = {
        "text: aligned": alignment.share,
        "text: words per English word": float(np.log(len(words.form) / len(english.line))),
    }

    def renderings(lemma: str) -> Floats:
        """Per form, the share of the lemma's occurrences that it renders by itself."""
        cases = np.flatnonzero(english.lemma == numbers.get(lemma, -1))
        counts = np.bincount(words.form[alignment.word[cases]], alone[cases], len(words.lengths))
        return counts / (len(cases) + 1)

    for lemma in _FUNCTION_WORDS.split():
        shares = renderings(lemma)
        figures[f"{lemma}: own word"] = float(shares.sum())
        figures[f"{lemma}: one form"] = float(shares.max() / (shares.sum() + _RARELY))
    for pair in _PERHAPS_ALIKE.split():
        first, second = (x / (x.sum() + _RARELY) for x in map(renderings, pair.split("/")))
        figures[f"{pair}: alike"] = float(np.minimum(first, second).sum())
    return figures


def _spelling(words: Words) -> dict[str, float]:
    """The letters of the distinct words, which say something of the sounds."""
    codes, counts = np.unique(words.spelling, return_counts=True)
    letters: Counter[str] = Counter()
    for code, count in zip(codes.tolist(), counts.tolist(), strict=True):
        for letter in unicodedata.normalize("NFD", chr(code)):
            letters[letter] += count
    figures = {
        f"letters: {name}": (sum(letters[x] for x in members) / len(words.spelling)) ** 0.5
        for name, members in _LETTERS.items()
    }
    is_vowel = np.isin(words.spelling, _VOWELS)
    is_consonant = ~is_vowel & (words.spelling > 0)
    return figures | {
        "letters: vowels": float(is_vowel.mean()),
        "letters: clusters": float((is_consonant & np.roll(is_consonant, 1)).mean()),
        "letters: final vowel": float(is_vowel[words.edges[1:] - 1].mean()),
        "letters: per word": float(np.log(words.lengths[words.form]).mean()),
    }
