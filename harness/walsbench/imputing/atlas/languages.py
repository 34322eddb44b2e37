"""The atlas's languages as its script takes them: their names and codes, and their tree."""

from collections.abc import Sequence
from typing import Any

from walsbench.core.task import Language
from walsbench.datasets.language_index import LanguageIndex, language_index
from walsbench.reports.page.map import dot_at

Node = tuple[str, str]
"""A node of the tree: its ID and its name."""


def languages_and_tree(languages: Sequence[Language]) -> dict[str, Any]:
    """A node comes after its parent, which it gives by number, as a language gives its own node."""
    has_codes = any(x.lineage or x.iso or x.glottocode for x in languages)
    index = language_index(optional=True) if has_codes else LanguageIndex(None)
    by_glottolog = index.glottolog is not None and any(x.lineage for x in languages)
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
        described.append(_described(language, index) | {"parent": parent})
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


def _described(language: Language, index: LanguageIndex) -> dict[str, Any]:
    name = language.name or language.code
    names, codes = [name], [language.code, language.glottocode, language.iso, *language.isos]
    if (language.lineage or language.iso) and (code := index.identify(language)):
        names += index.names(code)
        codes += index.codes(code)
    return {
        "code": language.code,
        "name": name,
        "names": list(dict.fromkeys(names)),
        "codes": list(dict.fromkeys(filter(None, codes))),
        "glottocode": language.glottocode,
        "family": language.family,
        "genus": language.genus,
        "macroarea": language.macroarea,
        **dot_at(language.latitude, language.longitude),
    }
