"""The Atlas of Pidgin and Creole Language Structures, with WALS's features in WALS's coding."""

import json
from dataclasses import replace

import numpy as np

from walsbench.core.task import CONTACT, UNKNOWN, Task
from walsbench.datasets.registry import fetch
from walsbench.files.headings import plain
from walsbench.files.table import InputTable, read_plain
from walsbench.files.task_cache import cached_task
from walsbench.sources.cldf import read_cldf
from walsbench.sources.cldf_tables import FILES, CldfTables
from walsbench.sources.options import SourceOptions
from walsbench.sources.references import References, cldf_references
from walsbench.sources.source import Source, named_source
from walsbench.sources.wals import read_wals

_AS_THEY_ARE = SourceOptions((), (), (), False, None, ())
CORRECTED_GLOTTOCODES = {
    "African American English": "afri1276",
    "Belizean Creole": "beli1260",
    "Nengee": "ndyu1242",
    "Nicaraguan Creole English": "nica1252",
    "Norf'k": "pitc1234",
    "Pidgin Hindustani": "pidg1251",
    "Singlish": "sing1272",
}
"""Where APiCS gives none that Glottolog has. The pairing is model-labelled."""


def read_apics() -> Source:
    """Its 76 languages. Their other lects record only where they differ, and are left out."""
    source = named_source(replace(cached_task("apics", _parse), gold=None), "wals")
    return replace(source, read_references=_references)


def _references() -> References:
    """Under the IDs that the features have here. Its sources go by their numbers in APiCS."""
    folder = fetch("apics")
    parameters, values = (read_plain(folder / FILES[x]) for x in ("ParameterTable", "ValueTable"))
    wals_ids = _wals_ids(parameters)
    return cldf_references(values.having(feature=[wals_ids[x] or x for x in values["feature"]]))


def _wals_ids(parameters: InputTable) -> dict[str, str]:
    """By a feature's ID in APiCS, its ID in WALS, or "" if it has none."""
    return dict(zip(parameters.headed("id"), parameters.headed("walsid"), strict=True))


def _parse() -> Task:
    folder = fetch("apics")
    tables = {component: read_plain(folder / file) for component, file in FILES.items()}
    own = read_cldf("apics", CldfTables(tables, ()), _AS_THEY_ARE).task
    task = _in_wals_coding(own, tables["ParameterTable"], tables["ValueTable"])

    lects = tables["LanguageTable"]
    default_of = dict(zip(lects.headed("id"), lects.headed("defaultlectid"), strict=True))
    is_default = np.array([not default_of[x.code] for x in task.languages])
    task = task.select(is_default, np.ones(len(task.features), bool))
    languages = (
        replace(x, glottocode=CORRECTED_GLOTTOCODES.get(x.name, x.glottocode), kind=CONTACT)
        for x in task.languages
    )
    return replace(task, languages=tuple(languages))


def _in_wals_coding(task: Task, parameters: InputTable, values: InputTable) -> Task:
    """A feature with a `WALS_ID` becomes that feature, and its cells their `wals_value_number`.

    Any other is coded in its own way, so its name is marked where it is also one of WALS's.
    """
    theirs = {feature.id: feature for feature in read_wals(_AS_THEY_ARE).task.features}
    wals_ids = _wals_ids(parameters)
    taken = {plain(feature.name) for feature in theirs.values()}
    own = (
        replace(x, name=f"{x.name} in APiCS") if plain(x.name) in taken else x
        for x in task.features
    )
    features = tuple(theirs.get(wals_ids[feature.id], feature) for feature in own)
    columns = {feature.id: at for at, feature in enumerate(task.features) if wals_ids[feature.id]}
    rows = {language.code: at for at, language in enumerate(task.languages)}

    known = task.known.copy()
    known[:, list(columns.values())] = UNKNOWN
    for code, feature, metadata in zip(
        values["code"], values["feature"], values.headed("metadata"), strict=True
    ):
        if feature in columns and (number := json.loads(metadata).get("wals_value_number")):
            known[rows[code], columns[feature]] = number
    return replace(task, features=features, known=known)
