"""Telling descent from the groups that catalogues only keep for convenience."""

import re
from dataclasses import replace

from walsbench.core.task import CONTACT, SIGNED, Language, Task
from walsbench.datasets.glottolog import SIGN_LANGUAGES, is_signed

_PSEUDO_FAMILIES = {SIGN_LANGUAGES, "pidg1258", "mixe1287", "arti1236", "spee1234"}
"""Glottolog's. The others are Pidgin, Mixed Language, Artificial Language and Speech Register."""
_NO_DESCENT = re.compile(
    r"other|bookkeeping|unclassifi(ed|able)|(.* \()?unattested\)?|pending report release"
    r"|(language )?isolates?|(deaf |l1 )?sign languages?|(artificial|constructed|mixed) languages?"
    r"|speech register|(creole|pidgin)s?( and (creole|pidgin)s)?",
    re.IGNORECASE,
)
"""The names of such groups, as WALS, Glottolog and users' tables give a family or a genus."""

_CONTACT_NAME = re.compile(r"\b(creol|pidgin|mixed language)", re.IGNORECASE)
_CONTACT_NODES = {
    "hait1244": "Haitian",
    "indo1327": "Indo-Portuguesic",
    "kitu1245": "Kituba (Congo)",
    "kitu1246": "Kituba (Democratic Republic of Congo)",
    "lowe1440": "Lower Guinea Portuguese",
    "mich1243": "Heritage Michif",
    "nubi1253": "Nubi",
    "pale1260": "Palenquero",
    "pitc1234": "Pitcairn-Norfolk",
    "sang1328": "Sango",
    "tayo1238": "Tayo",
    "tern1253": "Ternate-Zamboanga-Cavite",
    "unse1236": "Unserdeutsch",
    "uppe1458": "Upper Guinea Portuguese",
    "vehi1234": "Vehicular Malay",
}
"""Glottolog puts a creole beside its lexifier, and most have "Creole" in their own name or a
branch's. These are well-known ones that do not. The list is model-labelled."""


def is_descent(group: str) -> bool:
    """Whether a family or genus of this name can be one of relatives."""
    return not _NO_DESCENT.fullmatch(group)


def grouped_by_descent(task: Task) -> Task:
    """The task as a system should learn from it. What is written out keeps the source's groups."""
    return replace(task, languages=tuple(map(by_descent, task.languages)))


def by_descent(language: Language) -> Language:
    """The language without the groups that are no descent. Its `kind` keeps what they said."""
    family, genus = (x if is_descent(x) else "" for x in (language.family, language.genus))
    kind, skipped = _kind(language), _nodes_of_convenience(language)
    if not skipped and (family, genus, kind) == (language.family, language.genus, language.kind):
        return language
    lineage, names = language.lineage[skipped:], language.lineage_names[skipped:]
    if not family and len(names) > 1:
        family = names[0]
    return replace(
        language, family=family, genus=genus, kind=kind, lineage=lineage, lineage_names=names
    )


def _kind(language: Language) -> str:
    if is_signed(language):
        return SIGNED
    names = " ".join((language.name, language.genus, language.family, *language.lineage_names))
    is_listed = not _CONTACT_NODES.keys().isdisjoint(language.lineage)
    return CONTACT if is_listed or _CONTACT_NAME.search(names) else language.kind


def _nodes_of_convenience(language: Language) -> int:
    """How many a lineage starts with: a pseudo-family, and a division such as L1 Sign Language."""
    above = language.lineage[:-1]
    if above and above[0] in _PSEUDO_FAMILIES:
        return min(2, len(above))
    return int(bool(above) and not all(map(is_descent, language.lineage_names[:1])))
