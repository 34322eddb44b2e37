"""The atlas's languages as its script takes them: their names and codes, and their tree."""

from collections.abc import Sequence
from typing import Any

from walsbench.core.task import Language
from walsbench.datasets.iso import iso_languages
from walsbench.datasets.language_index import LanguageIndex, language_index
from walsbench.datasets.language_names import iso_names
from walsbench.datasets.wals import wals_table
from walsbench.reports.page.map import dot_at

Node = tuple[str, str]
"""A node of the tree: its ID and its name."""


def languages_and_tree(languages: Sequence[Language], of_wals: bool) -> dict[str, Any]:
    """A node comes after its parent, which it gives by number, as a language gives its own node."""
    has_codes = any(x.lineage or x.iso or x.glottocode for x in languages)
    index = language_index(optional=True) if has_codes else LanguageIndex(None)
    by_glottolog = index.glottolog is not None and any(x.lineage for x in languages)
    other_names = _names_in_wals() if of_wals else {}
    numbers: dict[str, int] = {}
    nodes: list[dict[str, Any]] = []
    described = []
    for language in languages:
        parent = None
        for id, name in _ancestors(language, index, by_glottolog):
            if id not in numbers:
                numbers[id] = len(nodes)
                nodes.append({"id": id, "name": name, "parent": parent})
            parent = numbers[id]
        names = other_names.get(language.code, [])
        described.append(_described(language, names, index) | {"parent": parent})
    return {"languages": described, "nodes": nodes, "glottolog": by_glottolog}


def _ancestors(language: Language, index: LanguageIndex, by_glottolog: bool) -> list[Node]:
    """Glottolog's nodes down to the language itself, or else the source's family and genus."""
    if index.glottolog and language.lineage:
        return [(code, index.glottolog.languoids[code].name) for code in language.lineage]
    names = list(dict.fromkeys(filter(None, (language.family, language.genus))))
    nodes = [("/".join(names[: depth + 1]), name) for depth, name in enumerate(names)]
    if nodes and by_glottolog:
        nodes[0] = nodes[0][0], f"{nodes[0][1]} (not placed by Glottolog)"
    return nodes


def _names_in_wals() -> dict[str, list[str]]:
    """By WALS code, the names that WALS quotes from other catalogues."""
    table = wals_table("language_names.csv")
    names: dict[str, list[str]] = {}
    for codes, name in zip(table.headed("languageid"), table.headed("name"), strict=True):
        for code in codes.split():
            names.setdefault(code, []).append(name)
    return names


def _described(language: Language, other_names: list[str], index: LanguageIndex) -> dict[str, Any]:
    name = language.name or language.code
    names, wider = [name, *other_names], []
    codes = [language.code, language.glottocode, language.iso, *language.isos]
    if (language.lineage or language.iso) and (code := index.identify(language)):
        names += index.names(code)
        codes += index.codes(code)
    if (entry := iso_languages().get(language.iso)) and entry.macrolanguage:
        wider = [*iso_names(entry.macrolanguage), *index.codes(entry.macrolanguage)]
    return {
        "code": language.code,
        "name": name,
        "names": list(dict.fromkeys(names)),
        "codes": list(dict.fromkeys(filter(None, codes))),
        "wider": wider,  # its macrolanguage's names and codes, such as Farsi and zh
        "glottocode": language.glottocode,
        "family": language.family,
        "genus": language.genus,
        "macroarea": language.macroarea,
        **dot_at(language.latitude, language.longitude),
    }
