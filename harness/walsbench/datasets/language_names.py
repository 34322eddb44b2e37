"""Building the tables of the language index from Glottolog, ISO 639 and common names.

The tables identify a language by its Glottocode or, where Glottolog has no such language or
dialect, by its ISO 639-3 code. That is the case for most macrolanguages.
"""

import re
from collections import defaultdict
from collections.abc import Mapping

from walsbench.core.spelling import key
from walsbench.datasets.glottolog import BOOKKEEPING, Languoid
from walsbench.datasets.iso import iso_aliases, iso_languages, members, successors

_COMMON_NAMES = {
    "ben": ["Bangla"],
    "cmn": ["Mandarin"],
    "div": ["Divehi"],
    "ell": ["Greek"],
    "fas": ["Farsi"],
    "ful": ["Fula", "Fulani", "Fulfulde"],
    "ind": ["Bahasa Indonesia"],
    "kal": ["Greenlandic"],
    "kin": ["Rwanda"],
    "kok": ["Konkani"],
    "liv": ["Livonian"],
    "lug": ["Luganda"],
    "mus": ["Muscogee"],
    "nso": ["Northern Sotho", "Sepedi"],
    "pan": ["Punjabi"],
    "pms": ["Piedmontese"],
    "pus": ["Pashto"],
    "run": ["Kirundi"],
    "slv": ["Slovene"],
    "sot": ["Sesotho"],
    "ssw": ["Swazi", "siSwati"],
    "swh": ["Kiswahili"],
    "ton": ["Tongan"],
    "tsn": ["Setswana"],
    "vls": ["West Flemish"],
    "wuu": ["Wu", "Shanghainese"],
    "xho": ["isiXhosa"],
    "yue": ["Cantonese"],
    "zsm": ["Bahasa Melayu"],
    "zul": ["isiZulu"],
}
"""Names in wide use that the registers lack. The list is model-labelled."""
_QUALIFIER = re.compile(r" \([^()]*\)$")

Meanings = dict[str, list[str]]
"""The languages that each code or name may mean."""


def iso_names(iso: str) -> list[str]:
    """The reference name of an ISO 639-3 code, and its other names."""
    if (entry := iso_languages().get(iso)) is None:
        return []
    others = [form for name in entry.other_names or () for form in (name.print, name.inverted)]
    return [entry.name, *others, *_COMMON_NAMES.get(iso, ())]


def code_meanings(lects: Mapping[str, Languoid]) -> Meanings:
    """Only a code that was split means several languages."""
    codes = {code: [x.id] for x in lects.values() for code in (x.id, x.iso) if code}
    dialects = {(x.language_id, x.name): x.id for x in lects.values() if x.language_id}

    def meant(iso: str) -> list[str]:
        """A retired code means its successors or, if there is one, their dialect of its name."""
        if iso in codes or not (later := successors(iso)):
            return codes.get(iso, [iso])
        name = iso_languages()[iso].name
        return [dialects.get((x, name), x) for successor in later for x in meant(successor)]

    codes |= {iso: meant(iso) for iso in iso_languages()}
    return codes | {alias: codes[iso] for alias, iso in iso_aliases().items()}


def name_meanings(lects: Mapping[str, Languoid], codes: Meanings) -> Meanings:
    """By `key`. A name may mean any language that has it, with or without a bracketed qualifier.

    Dialects and retired entries give way to a language that Glottolog calls just that, to one that
    is well known, and to their own language. A dialect's name alone may also be short for another
    language's, as Chang is for Chang Naga.
    """
    exact, current, minor, longer = (defaultdict[str, set[str]](set) for _ in range(4))

    def add(table: dict[str, set[str]], name: str, languages: list[str]) -> None:
        for form in (name, _QUALIFIER.sub("", name)):
            table[key(form)].update(languages)

    for x in lects.values():
        if x.level == "language":
            exact[key(x.name)].add(x.id)
            longer[key(x.name).split()[0]].add(x.id)
        add(minor if x.language_id or x.family_id == BOOKKEEPING else current, x.name, [x.id])
    well_known = set[str]()
    for iso, entry in iso_languages().items():
        for name in iso_names(iso):
            add(current if entry.status == "A" else minor, name, codes[iso])
        if entry.part1 or iso in _COMMON_NAMES:
            well_known.update(codes[iso])
    varieties = {
        codes[iso][0]: {x for member in members(iso) for x in codes[member]}
        for iso, entry in iso_languages().items()
        if entry.scope == "M"
    }

    def meant(name: str) -> list[str]:
        found = exact[name] | current[name]
        for whole in found & varieties.keys():  # `Swahili` is a macrolanguage and its member
            found -= {whole} if exact[name] & varieties[whole] else varieties[whole]
        if len(found) != 1 or not (exact[name] or found & well_known):
            found |= minor[name] if found else minor[name] | longer[name]
        wholes = [x for x in found if x not in lects or lects[x].language_id not in found]
        return wholes if len(wholes) == 1 else sorted(found)

    return {name: meant(name) for name in sorted(current.keys() | minor.keys())}
