"""Adding to a CLDF dataset the languages, features and codes that its new values refer to."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from walsbench.core.spelling import distinct
from walsbench.imputing.writers.cldf_dataset import GrowingDataset
from walsbench.imputing.writers.spelling import ValueNames, identifiers, language_frame
from walsbench.sources.source import Source

Codes = dict[tuple[str, str], str]
"""A value's `Code_ID`, by its feature's ID and its spelling."""

_IN_AN_ID = "a-zA-Z0-9_-"
_LANGUAGE_TERMS = {
    "ID": "id",
    "Name": "name",
    "Latitude": "latitude",
    "Longitude": "longitude",
    "Macroarea": "macroarea",
    "Glottocode": "glottocode",
    "ISO639P3code": "iso639P3code",
}
_FORMS = {"Glottocode": "[a-z0-9]{4}[1-9][0-9]{3}", "ISO639P3code": "[a-z]{3}"}


def _ids(
    grown: GrowingDataset, component: str, names: list[str]
) -> tuple[dict[str, str], NDArray[np.bool_]]:
    """Each name's ID, and whether the table lacks it. IDs that the source has stay as they are."""
    if component not in grown.dataset:
        return dict(zip(names, names, strict=True)), np.zeros(len(names), bool)
    present = grown.keys(component)
    ids = zip(names, identifiers(names, _IN_AN_ID), strict=True)
    lacking = np.array([name not in present for name in names])
    return {name: name if name in present else fit for name, fit in ids}, lacking


def add_languages(grown: GrowingDataset, source: Source) -> dict[str, str]:
    ids, lacking = _ids(grown, "LanguageTable", [x.code for x in source.task.languages])
    if lacking.any():
        rows = _as_cldf_allows(language_frame(source.task).assign(ID=list(ids.values()))[lacking])
        new = {}
        for name, column in rows.items():
            if heading := grown.heading("LanguageTable", _LANGUAGE_TERMS.get(str(name), str(name))):
                new[heading] = column
            elif grown.is_new:
                new[str(name)] = column
        grown.append("LanguageTable", new)
    return ids


def _as_cldf_allows(languages: pd.DataFrame) -> pd.DataFrame:
    """Without malformed codes, and with longitudes from -180 to 180."""
    for name in languages.columns.intersection(list(_FORMS)):
        languages[name] = languages[name].where(languages[name].str.fullmatch(_FORMS[name]))
    if "Longitude" in languages:
        east = pd.to_numeric(languages["Longitude"])
        wrapped = ((east + 180) % 360 - 180).astype(str)
        languages["Longitude"] = languages["Longitude"].mask(east.abs() > 180, wrapped)
    return languages


def add_features(grown: GrowingDataset, source: Source) -> dict[str, str]:
    features = source.task.features
    ids, lacking = _ids(grown, "ParameterTable", [x.id for x in features])
    if added := [features[at] for at in np.flatnonzero(lacking)]:
        new = {"id": [ids[x.id] for x in added], "name": [x.name for x in added]}
        if any(x.area for x in added):
            new["Area"] = [x.area for x in added]
        grown.append("ParameterTable", new)
    return ids


def add_codes(grown: GrowingDataset, source: Source, features: dict[str, str]) -> Codes:
    """Each value's code. One is made for a new value, unless its feature does without codes."""
    codes = dict(source.code_ids)
    if "CodeTable" not in grown.dataset or not (grown.is_new or codes):
        return codes
    values = ValueNames(source).codes()
    pairs = list(zip(values["Parameter_ID"], values["Value"], strict=True))
    coded = {feature for feature, _ in codes}
    given = grown.rows("ValueTable")[grown.heading("ValueTable", "parameterReference")]
    uncoded = set(given.unique()) - coded
    new = values[[pair not in codes and pair[0] not in uncoded for pair in pairs]]
    parameters = new["Parameter_ID"].map(features).tolist()
    if grown.is_new:
        readable = map("-".join, zip(parameters, new["Value"], strict=True))
        ids = identifiers(distinct(list(readable)), _IN_AN_ID)
    else:
        ids = grown.fresh_ids("CodeTable", len(new))
    names = new["Value_Name"].where(new["Value_Name"] != "", new["Value"]).tolist()
    grown.append("CodeTable", {"id": ids, "parameterReference": parameters, "name": names})
    return codes | dict(zip((pairs[at] for at in new.index), ids, strict=True))
