"""A filled database as a CLDF StructureDataset: the source, and a row for each guess."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from walsbench.formats.output_status import GUESSES, PREDICTED_CODE, PREDICTED_VALUE, STATUS
from walsbench.formats.outputs import Content
from walsbench.imputing.filling import Filling, Status
from walsbench.imputing.writers.cldf_dataset import GrowingDataset
from walsbench.imputing.writers.long import long_frame
from walsbench.imputing.writers.spelling import Speller, identifiers, language_frame
from walsbench.progress import Report
from walsbench.sources.source import Source, distinct
from walsbench.tasks.datasets import DATASETS, SHARE_ALIKE
from walsbench.version import __version__

_MAKER = "walsbench impute"
_IN_AN_ID = "a-zA-Z0-9_-"
_OURS = (STATUS, "Probability", PREDICTED_VALUE, PREDICTED_CODE, "Note")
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
_NOT_KNOWN = "not known"  # the status of a source's row that has no value


def cldf_contents(filling: Filling, grown: GrowingDataset, report: Report) -> dict[str, Content]:
    """By file name."""
    source = filling.source
    languages = _add_languages(grown, source)
    features = _add_features(grown, source)
    codes = _add_codes(grown, source, features)
    ours = _our_headings(grown)
    if not grown.is_new:
        _mark_rows(grown, filling, ours)

    cells = filling.having(Status.PREDICTED, Status.LOOKED_UP)
    if grown.is_new:
        cells = cells | (filling.status == Status.OBSERVED)
    rows = long_frame(replace(filling, selected=cells))
    rows = rows[rows[STATUS].notna()]  # not those of features that were set aside
    own_columns = rows.columns[list(rows.columns).index(PREDICTED_VALUE) + 1 :]
    code = _codes_of(rows, codes)
    new = {
        "id": _fresh_ids(grown, "ValueTable", len(rows)),
        "languageReference": rows["Language_ID"].map(languages),
        "parameterReference": rows["Parameter_ID"].map(features),
        "value": rows["Value"],
    }
    if grown.heading("ValueTable", "codeReference"):
        new["codeReference"] = code
    rows[PREDICTED_CODE] = code.where(rows[STATUS].isin(GUESSES))
    new |= {heading: rows[name] for name, heading in ours.items()}
    for heading in own_columns:  # a long table's; CLDF's own `Source` would need a bibliography
        is_free = heading == "Comment" or not grown.heading("ValueTable", heading)
        new[heading if is_free else f"Original_{heading}"] = rows[heading]
    grown.append("ValueTable", new)
    _credit(grown.dataset, filling)
    return grown.contents(report)


def _ids(grown: GrowingDataset, component: str, names: list[str]) -> tuple[dict[str, str], Any]:
    """Each name's ID, and whether the table lacks it. IDs that the source has stay as they are."""
    if component not in grown.dataset:
        return dict(zip(names, names, strict=True)), np.zeros(len(names), bool)
    present = grown.keys(component)
    ids = zip(names, identifiers(names, _IN_AN_ID), strict=True)
    lacking = np.array([name not in present for name in names])
    return {name: name if name in present else fit for name, fit in ids}, lacking


def _add_languages(grown: GrowingDataset, source: Source) -> dict[str, str]:
    ids, lacking = _ids(grown, "LanguageTable", [x.code for x in source.task.languages])
    if lacking.any():
        rows = language_frame(source.task).assign(ID=list(ids.values()))[lacking]
        for name in rows.columns.intersection(list(_FORMS)):
            rows[name] = rows[name].where(rows[name].str.fullmatch(_FORMS[name]))
        if "Longitude" in rows:
            east = pd.to_numeric(rows["Longitude"])
            rows["Longitude"] = rows["Longitude"].mask(
                east.abs() > 180, ((east + 180) % 360 - 180).astype(str)
            )
        columns = {name: _LANGUAGE_TERMS.get(name, name) for name in rows.columns}
        if not grown.is_new:
            columns = {
                x: term for x, term in columns.items() if grown.heading("LanguageTable", term)
            }
        named = {grown.heading("LanguageTable", term) or x: rows[x] for x, term in columns.items()}
        grown.append("LanguageTable", named)
    return ids


def _add_features(grown: GrowingDataset, source: Source) -> dict[str, str]:
    features = source.task.features
    ids, lacking = _ids(grown, "ParameterTable", [x.id for x in features])
    if added := [features[at] for at in np.flatnonzero(lacking)]:
        new = {"id": [ids[x.id] for x in added], "name": [x.name for x in added]}
        if any(x.area for x in added):
            new["Area"] = [x.area for x in added]
        grown.append("ParameterTable", new)
    return ids


def _add_codes(
    grown: GrowingDataset, source: Source, features: dict[str, str]
) -> dict[tuple[str, str], str]:
    """Each value's code, by feature and spelling. One is made for a value that is new."""
    codes = dict(source.code_ids)
    if "CodeTable" not in grown.dataset or not (grown.is_new or codes):
        return codes
    values = Speller(source).codes()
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
        ids = _fresh_ids(grown, "CodeTable", len(new))
    names = new["Value_Name"].where(new["Value_Name"] != "", new["Value"]).tolist()
    grown.append("CodeTable", {"id": ids, "parameterReference": parameters, "name": names})
    return codes | dict(zip((pairs[at] for at in new.index), ids, strict=True))


def _codes_of(rows: pd.DataFrame, codes: dict[tuple[str, str], str]) -> "pd.Series[Any]":
    pairs = zip(rows["Parameter_ID"].tolist(), rows["Value"].tolist(), strict=True)
    return pd.Series(list(map(codes.get, pairs)), rows.index, object)


def _fresh_ids(grown: GrowingDataset, component: str, count: int) -> list[str]:
    """Numbers above any that the table has, which suit an ID of text or of integers."""
    heading = grown.heading(component, "id")
    numbers = (int(x) for x in grown.rows(component)[heading].tolist() if x.isdecimal())
    start = max(numbers, default=0) + 1
    datatype = grown.dataset[component, heading].datatype
    if count and datatype and datatype.format:
        datatype.format = f"[{_IN_AN_ID}]+" if datatype.format == r"[a-zA-Z0-9_\-]+" else None
    return list(map(str, range(start, start + count)))


def _our_headings(grown: GrowingDataset) -> dict[str, str]:
    """Where the source has a column of the same name, ours gets a prefix."""
    taken = set(grown.rows("ValueTable").columns)
    is_ours = _MAKER in str(grown.dataset.properties.get("prov:wasGeneratedBy"))
    prefixed = {name: f"Imputation_{name}" for name in _OURS}
    return {
        name: other if other in taken or (name in taken and not is_ours) else name
        for name, other in prefixed.items()
    }


def _mark_rows(grown: GrowingDataset, filling: Filling, ours: dict[str, str]) -> None:
    """Give the source's rows their status. An earlier guess is dropped, or was corrected."""
    source, task = filling.source, filling.source.task
    rows = grown.rows("ValueTable")
    rows = rows.reindex(columns=list(dict.fromkeys([*rows.columns, *ours.values()]))).astype(object)
    language, feature, value, code = (
        grown.heading("ValueTable", term) or ""
        for term in ("languageReference", "parameterReference", "value", "codeReference")
    )
    row = pd.Index([x.code for x in task.languages]).get_indexer(pd.Index(rows[language]))
    column = pd.Index([x.id for x in task.features]).get_indexer(pd.Index(rows[feature]))
    read = (row >= 0) & (column >= 0)
    observed = read & (filling.status[row, column] == Status.OBSERVED)
    guessed = rows[ours[STATUS]].isin(GUESSES).to_numpy()
    unedited = guessed & (rows[value] == rows[ours[PREDICTED_VALUE]]).to_numpy()
    if code:
        unedited &= (rows[code] == rows[ours[PREDICTED_CODE]]).to_numpy()

    for at in np.flatnonzero(guessed & observed).tolist():
        spelling = source.spellings[column[at]][filling.value[row[at], column[at]]]
        rows.loc[at, list(ours.values())] = None
        if len(spelling) == 1:  # one edit changed the value or its code, and the other follows
            rows.loc[at, value] = spelling[0]
            if code:
                rows.loc[at, code] = source.code_ids.get(
                    (task.features[column[at]].id, spelling[0])
                )
    rows.loc[observed | ~(read | guessed), ours[STATUS]] = str(Status.OBSERVED)
    rows.loc[read & ~observed & ~guessed, ours[STATUS]] = _NOT_KNOWN
    superseded = np.where(observed, unedited, guessed & read & filling.selected[row, column])
    grown.replace("ValueTable", rows[~superseded])


def _credit(dataset: Any, filling: Filling) -> None:
    source, about = filling.source, dataset.properties
    about.update({**(source.credit or {}), **about})
    title = source.task.caption.partition(", with gaps filled by ")[0]
    about["dc:title"] = f"{title}, with gaps filled by {filling.system}"
    dataset.add_provenance(wasGeneratedBy=[{"dc:title": _MAKER, "dc:description": __version__}])
    if credits := [DATASETS[name].credit for name in source.datasets]:
        dataset.add_provenance(wasDerivedFrom=credits)
    if any(credit.get("dc:license") == SHARE_ALIKE for credit in credits):
        about["dc:license"] = SHARE_ALIKE
