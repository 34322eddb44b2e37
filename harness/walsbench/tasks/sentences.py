"""Sentences for simulated languages, whose word order and affixes follow their features.

Every language has words of its own, but each word class has the same first letters in all of them.
That is what lets a model carry what it learns over to a language that it has not seen.
"""

import random
from collections.abc import Mapping, Sequence

from walsbench.core.task import Feature

_SIDES = {1: "Before", 2: "After"}
_AFFIXES = {1: "Prefix", 2: "Suffix", 3: "None"}
GRAMMAR = (
    Feature("Order_of_Subject,_Object_and_Verb", {1: "SOV", 2: "SVO", 3: "VSO"}, "Word Order"),
    Feature("Position_of_Adpositions", _SIDES, "Word Order"),
    Feature("Position_of_Adjectives", _SIDES, "Word Order"),
    Feature("Position_of_Negation", _SIDES, "Word Order"),
    Feature("Plural_Affix", _AFFIXES, "Morphology"),
    Feature("Tense_Affix", _AFFIXES, "Morphology"),
)
_LANGUAGES, _SENTENCES = 400, 24


def simulate_texts(grammars: Mapping[str, Sequence[int]], seed: int) -> dict[str, tuple[str, ...]]:
    """Sentences by code, from each language's values for `GRAMMAR`. At most 400 languages."""
    rng = random.Random(seed)
    codes = rng.sample(sorted(grammars), min(_LANGUAGES, len(grammars)))
    return {code: _text(grammars[code], rng) for code in codes}


def _text(grammar: Sequence[int], rng: random.Random) -> tuple[str, ...]:
    order, adposition, adjective, negation, plural, tense = grammar

    def word(initials: str, syllables: int) -> str:
        rest = (rng.choice("lmnr") + rng.choice("aeiou") for _ in range(syllables - 1))
        return rng.choice(initials) + rng.choice("aeiou") + "".join(rest)

    def sometimes(head: str, side: int, part: str, gap: str) -> str:
        if side == 3 or rng.random() < 0.4:
            return head
        return part + gap + head if side == 1 else head + gap + part

    nouns, verbs, adjectives = ([word(x, 2) for _ in range(6)] for x in ("ptk", "bdg", "fs"))
    many, past, at, no = (word(initial, 1) for initial in "zvwx")

    def phrase() -> str:
        noun = sometimes(rng.choice(nouns), plural, many, "")
        return sometimes(noun, adjective, rng.choice(adjectives), " ")

    def sentence() -> str:
        verb = sometimes(sometimes(rng.choice(verbs), tense, past, ""), negation, no, " ")
        parts = {"S": phrase(), "O": sometimes(phrase(), adposition, at, " "), "V": verb}
        return " ".join(parts[role] for role in GRAMMAR[0].labels[order]) + "."

    return tuple(sentence() for _ in range(_SENTENCES))
