"""What the text shows, as a linguist would check it: counts, and the user's own sentences."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from walsbench_systems.aligned.alignment import Alignment
from walsbench_systems.aligned.english import NOUN, Indices
from walsbench_systems.aligned.grammar import CONTRASTS, RELATIONS
from walsbench_systems.aligned.marking import NEIGHBOURS, SLOTS, STEPS, Marker, find_markers
from walsbench_systems.aligned.orders import Pairs
from walsbench_systems.aligned.words import Words

_SURE = 0.7  # the confidence of a pair that is counted
_FEWEST_CASES, _EXAMPLES = 8, 3
_CONTEXT = 4  # words that are shown on either side
_CLEAR = 0.08  # the strength of a marker that is worth telling
_FEWEST_STEMS = 8
_MOSTLY = 0.4  # which allows for the nouns that are not found
_NAMES = {
    "word before": "the word “{}” before them",
    "prefix": "the beginning “{}-”",
    "inside": "“-{}-” inside them",
    "suffix": "the ending “-{}”",
    "word after": "the word “{}” after them",
}


@dataclass(frozen=True)
class Finding:
    features: tuple[str, ...]
    """The IDs of the features that it bears on."""
    statement: str
    examples: tuple[tuple[str, str], ...] = ()
    """Each is a verse or a line's number, and its words, with glosses in square brackets."""


def findings(alignment: Alignment, places: Sequence[str], ids: Collection[str]) -> list[Finding]:
    """Those that bear on any of these features. `places` names the lines."""
    return [*_orders(alignment, places, ids), *_markers(alignment, places, ids)]


def _orders(alignment: Alignment, places: Sequence[str], ids: Collection[str]) -> Iterator[Finding]:
    english, pairs = alignment.english, Pairs.of(alignment)
    counted = (pairs.confidence > _SURE) & pairs.same_phrase & (pairs.distance != 0)
    for at, relation in enumerate(RELATIONS.values()):
        if not (features := tuple(x for x in relation.features.split() if x in ids)):
            continue
        cases = np.flatnonzero(counted & (english.relation == at))
        if len(cases) < _FEWEST_CASES:
            sought = f"the {relation.dependent} and the {relation.head}"
            yield Finding(features, f"too few {relation.cases} were found with {sought}")
            continue
        sides = {"before": pairs.distance[cases] < 0, "after": pairs.distance[cases] > 0}
        side = max(sides, key=lambda name: sides[name].sum())
        usual = cases[sides[side]]
        statement = (
            f"the {relation.dependent} comes {side} the {relation.head} "
            f"in {len(usual):,} of {len(cases):,} {relation.cases}"
        )
        both = np.column_stack([english.dependent[usual], english.head[usual]])
        examples = {
            places[english.line[case[0]]]: _glossed(alignment.words, _glosses(alignment, case))
            for case in _safest(alignment, both)
        }
        yield Finding(features, statement, tuple(examples.items()))


def _markers(
    alignment: Alignment, places: Sequence[str], ids: Collection[str]
) -> Iterator[Finding]:
    markers = find_markers(alignment)
    for name, contrast in CONTRASTS.items():
        if not (features := tuple(x for x in contrast.features.split() if x in ids)):
            continue
        own = {slot: markers[name, slot] for slot in SLOTS if (name, slot) in markers}
        own = {slot: x for slot, x in own.items() if _is_credible(alignment, x, name, slot)}
        slot = max(own, key=lambda x: own[x].strength, default="")
        if not slot:
            yield Finding(features, f"nothing was found that clearly marks {contrast.words}")
        else:
            examples = {}
            for case in _safest(alignment, own[slot].carriers[:, None]):
                glosses = _glosses(alignment, case)
                (at,) = glosses
                if slot in STEPS:
                    glosses[_beside(alignment.words, at, own[slot], slot)] = name.upper()
                else:
                    glosses[at] += f".{name.upper()}"
                examples[places[alignment.english.line[case[0]]]] = _glossed(
                    alignment.words, glosses
                )
            statement = _described(own[slot], slot, contrast.words)
            yield Finding(features, statement, tuple(examples.items()))


def _is_credible(alignment: Alignment, marker: Marker, contrast: str, slot: str) -> bool:
    """It must be clear, and come with many stems.

    Subjects and objects also differ in having a verb or its particles beside them. So a word of
    its own is taken for their case only if it mostly stands beside a noun.
    """
    english, words = alignment.english, alignment.words
    stems = len(np.unique(english.lemma[marker.carriers]))
    if marker.strength < _CLEAR or stems < _FEWEST_STEMS:
        return False
    if slot not in STEPS or contrast not in ("accusative", "ergative"):
        return True
    form = words.form[_beside(words, alignment.word[marker.carriers[0]], marker, slot)]
    hosts = np.flatnonzero(words.form == form) - STEPS[slot]
    nouns = alignment.confidence * (english.kind == NOUN)
    return bool(nouns[np.isin(alignment.word, hosts)].sum() > _MOSTLY * len(hosts))


def _beside(words: Words, at: int, marker: Marker, slot: str) -> int:
    """The place of a marker that is a word of its own, near the word at this place."""
    places = [(at + STEPS[slot] * distance) % len(words.form) for distance in NEIGHBOURS]
    forms = (words.form[place] for place in places)
    spellings = [words.spelt(words.edges[form] + 1, words.lengths[form]) for form in forms]
    return places[spellings.index(marker.spelling)]


def _described(marker: Marker, slot: str, words: str) -> str:
    return (
        f"{len(marker.carriers):,} of {marker.cases:,} {words} have "
        f"{_NAMES[slot].format(marker.spelling)}, and {marker.elsewhere:.0%} of the others do"
    )


def _safest(alignment: Alignment, cases: Indices) -> list[Indices]:
    """A few rows of English words, with no lemma twice.

    Those come first whose lemmas are often rendered so, which recur, and which stand together.
    """
    english = alignment.english
    support = np.bincount(alignment.marker, alignment.confidence)[alignment.marker]
    regularity = alignment.confidence * support / (np.bincount(english.lemma)[english.lemma] + 3)
    _, kind, recurrences = np.unique(
        english.lemma[cases], axis=0, return_inverse=True, return_counts=True
    )
    gap = np.ptp(alignment.word[cases], axis=1).clip(min=1)
    safety = regularity[cases].min(axis=1) * np.sqrt(recurrences[kind].clip(max=4) / gap)
    chosen: list[Indices] = []
    for case in cases[np.argsort(-safety, kind="stable")]:
        if not np.isin(english.lemma[case], [english.lemma[x] for x in chosen]).any():
            chosen.append(case)
        if len(chosen) == _EXAMPLES:
            break
    return chosen


def _glosses(alignment: Alignment, case: Indices) -> dict[int, str]:
    """By the place of each English word's rendering, its lemma."""
    lemmas = alignment.english.lemmas[alignment.english.lemma[case]]
    return dict(zip(alignment.word[case].tolist(), lemmas.tolist(), strict=True))


def _glossed(words: Words, glosses: dict[int, str]) -> str:
    """The marked words, with a few others of their sentence on either side."""
    sentence = np.flatnonzero(words.sentence == words.sentence[min(glosses)])
    first = max(sentence[0], min(glosses) - _CONTEXT)
    last = min(sentence[-1], max(glosses) + _CONTEXT)
    text, done = "… " if first > sentence[0] else "", words.start[first]
    for at, gloss in sorted(glosses.items()):
        start, end = words.start[at], words.end[at]
        text += f"{words.text[done:start]}[{words.text[start:end]} ‘{gloss}’]"
        done = end
    return text + words.text[done : words.end[last]] + (" …" if last < sentence[-1] else "")
