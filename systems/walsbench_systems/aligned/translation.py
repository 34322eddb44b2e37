"""A text beside its English, aligned, unless it is too short or its lines do not correspond."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from walsbench import InputError
from walsbench.toolkit import read_gzipped_text
from walsbench_systems.aligned.alignment import Alignment, align
from walsbench_systems.aligned.bibles import reading_order, references, split_lines
from walsbench_systems.aligned.english import FUNCTION, English, english_bible
from walsbench_systems.aligned.words import Words
from walsbench_systems.text.lines import clean

MOST_LINES = 5000
"""About the Gospels and Acts. More would hardly change the answer."""
_MOST_CHARACTERS = 600_000  # of English that is parsed, which is about as much
_LONGEST_LINE = 1500  # characters; in a longer line, too many words could render each other
_FEWEST_WORDS = 700  # English nouns, verbs, adjectives and numerals: about 90 verses
_LEAST_SHARE = 0.2  # of those, that must be found
_CLEAR_SHARE, _LEAST_CORRELATION = 0.4, 0.2  # below this share, the lines' lengths must agree too
_STRETCH, _MOST_ASTRAY = 40, 0.2  # lines, and the share of such stretches that may fail to align


@dataclass(frozen=True, eq=False)
class Translation:
    alignment: Alignment
    places: Sequence[str]
    """What to call each line: `MRK 1:17` or `line 12`."""

    @property
    def aligned_words(self) -> float:
        """The amount of text that the figures rest on."""
        return float(self.alignment.found.sum())


def of_bible(verses: Mapping[int, str], source: object, most: int = MOST_LINES) -> Translation:
    usable = (at for at in reading_order() if 0 < len(verses.get(at, "")) <= _LONGEST_LINE)
    lines = sorted(islice(usable, most))
    english = english_bible().of_lines(np.array(lines, np.intp))
    advice = (
        "A Bible must be USFM, or have each verse on the line that eBible gives it. "
        "Any other text needs its translation: --english FILE"
    )
    places = [references()[at] for at in lines]
    return _aligned(english, [verses[at] for at in lines], places, source, advice)


def of_parallel_text(path: Path, english_path: Path) -> Translation:
    from walsbench_systems.aligned.parsing import parse

    own, english = (split_lines(read_gzipped_text(x)) for x in (path, english_path))
    if len(own) != len(english):
        cause = f"has {len(own):,} lines, and {english_path} has {len(english):,}"
        raise InputError(f"{cause}. Each line must translate the line of the same number", path)
    cleaned = enumerate(zip(map(clean, own), map(clean, english), strict=True), 1)
    usable = ((n, *pair) for n, pair in cleaned if all(0 < len(x) <= _LONGEST_LINE for x in pair))
    rows, size = [], 0
    for row in usable:
        rows.append(row)
        if (size := size + len(row[2])) > _MOST_CHARACTERS:
            break
    advice = (
        f"Each line must translate the line of the same number in {english_path}, "
        f"which must be in English. Lines of over {_LONGEST_LINE:,} characters are not read"
    )
    lines, places = [x for _, x, _ in rows], [f"line {number}" for number, _, _ in rows]
    return _aligned(parse([x for _, _, x in rows]), lines, places, path, advice)


def _aligned(
    english: English, lines: Sequence[str], places: Sequence[str], source: object, advice: str
) -> Translation:
    if np.count_nonzero(english.kind != FUNCTION) < _FEWEST_WORDS:
        cause = f"too little text: {len(lines):,} usable lines, where it takes about 100 verses"
        raise InputError(f"{cause}, or 2,000 words of English. {advice}", source)
    if not any(character.isalpha() for line in lines for character in line):
        raise InputError("holds no text", source)
    alignment = align(english, Words.of(lines))

    sizes = np.bincount(english.line, minlength=len(lines))
    with np.errstate(invalid="ignore", divide="ignore"):
        lengths_agree = np.corrcoef(sizes, list(map(len, lines)))[0, 1] > _LEAST_CORRELATION
    found = f"only {alignment.share:.0%} of the English words were found in it"
    if alignment.share < _CLEAR_SHARE and not lengths_agree:
        raise InputError(f"its lines do not align with the English: {found}. {advice}", source)
    if alignment.share < _LEAST_SHARE:
        raise InputError(f"too little text for a translation as free as this: {found}", source)
    if (astray := _astray(alignment)) is not None:
        cause = f"from about {places[astray]}, many lines do not align with the English"
        raise InputError(f"{cause}. Has a line been lost or added there?", source)
    return Translation(alignment, places)


def _astray(alignment: Alignment) -> int | None:
    """The first line of those that align far worse than the best, if there are many."""
    stretch = alignment.english.line // _STRETCH
    words = np.bincount(stretch, alignment.english.kind != FUNCTION)
    shares = np.bincount(stretch, alignment.found) / words.clip(min=1)
    poor = shares < np.quantile(shares, 0.9) / 2
    if poor.sum() <= max(2, _MOST_ASTRAY * len(poor)):
        return None
    return int((poor & np.roll(poor, -1)).argmax()) * _STRETCH
