"""A filled database as a CLDF StructureDataset."""

import json
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from walsbench.errors import UsageError
from walsbench.formats.files import read_text, write_together
from walsbench.imputing.frames import code_frame, language_frame
from walsbench.imputing.result import Imputation
from walsbench.progress import progress_bar
from walsbench.sources.cldf_tables import FILES, METADATA, TERMS
from walsbench.sources.source import distinct
from walsbench.version import __version__

_TERMS = {
    "ID": "id",
    "Name": "name",
    "Language_ID": "languageReference",
    "Parameter_ID": "parameterReference",
    "Code_ID": "codeReference",
    "Value": "value",
    "Latitude": "latitude",
    "Longitude": "longitude",
    "Macroarea": "macroarea",
    "Glottocode": "glottocode",
    "ISO639P3code": "iso639P3code",
}
_REFERS = {"Language_ID": "LanguageTable", "Parameter_ID": "ParameterTable", "Code_ID": "CodeTable"}
_FORMS = {"Glottocode": "[a-z0-9]{4}[1-9][0-9]{3}", "ISO639P3code": "[a-z]{3}"}
_MAKER = "walsbench impute"


def refuse_foreign_files(folder: Path) -> None:
    """Only a dataset that was written here before may be replaced."""
    ours = (folder / METADATA).is_file() and f'"{_MAKER}"' in read_text(folder / METADATA)
    if not ours and any((folder / name).exists() for name in (METADATA, *FILES.values())):
        raise UsageError(f"{folder} already holds CLDF files. Choose another folder.")


def write_cldf(filled: Imputation, folder: Path) -> None:
    """The values are the observed and the predicted ones, told apart by their `Status`."""
    tables = _tables(filled)
    about = {
        "@context": "http://www.w3.org/ns/csvw",
        "dc:conformsTo": f"{TERMS}StructureDataset",
        **(filled.source.credit or {}),
        "dc:title": f"{filled.source.task.caption}, with gaps filled by {filled.system}",
        "prov:wasGeneratedBy": [{"dc:title": _MAKER, "dc:description": __version__}],
        "dialect": {"commentPrefix": None},
        "tables": [_described(component, table) for component, table in tables.items()],
    }
    files = {folder / METADATA: (json.dumps(about, indent=2) + "\n").encode()}
    with progress_bar(f"Writing {folder.name}"):
        files |= {folder / FILES[x]: tables[x].to_csv(index=False).encode() for x in tables}
        write_together(files)


def _tables(filled: Imputation) -> dict[str, pd.DataFrame]:
    source, cells = filled.source, filled.cells.dropna(subset="Value")
    who = _identifiers([language.code for language in source.task.languages])
    what = _identifiers([feature.id for feature in source.task.features])

    languages = language_frame(source).assign(ID=list(who.values()))
    for name in languages.columns.intersection(list(_FORMS)):
        languages[name] = languages[name].where(languages[name].str.fullmatch(_FORMS[name]))
    if "Longitude" in languages:
        east = pd.to_numeric(languages["Longitude"])
        languages["Longitude"] = east.where(east.abs() <= 180, (east + 180) % 360 - 180)
    parameters = pd.DataFrame(
        {"ID": what[x.id], "Name": x.name, "Area": x.area} for x in source.task.features
    )
    pairs = ["Parameter_ID", "Value"]
    codes = cells[pairs].drop_duplicates().astype(str).merge(code_frame(source), "left", pairs)
    codes = codes.sort_values(["Parameter_ID", "Number"], ignore_index=True)
    codes["Code_ID"] = [f"c{at + 1}" for at in codes.index]
    values = cells[["Language_ID", *pairs, "Probability", "Status"]]
    values = values.merge(codes[[*pairs, "Code_ID"]], "left", pairs)
    values.insert(0, "ID", range(1, len(values) + 1))
    values["Language_ID"] = values["Language_ID"].map(who)
    for table in (values, codes):
        table["Parameter_ID"] = table["Parameter_ID"].map(what)
    codes = codes.assign(ID=codes["Code_ID"], Name=codes["Value_Name"].fillna(codes["Value"]))
    return dict(
        zip(
            FILES,
            (values, languages, parameters, codes[["ID", "Parameter_ID", "Name"]]),
            strict=True,
        )
    )


def _identifiers(names: Sequence[str]) -> dict[str, str]:
    """CLDF allows letters, digits, `_` and `-`. A name that has only those stays as it is."""
    plain = (unicodedata.normalize("NFKD", x).encode("ascii", "ignore").decode() for x in names)
    safe = dict(zip(names, (_safe(name) or "_" for name in plain), strict=True))
    order = sorted(names, key=lambda name: safe[name] != name)
    safe.update(zip(order, map(_safe, distinct([safe[x] for x in order], _safe)), strict=True))
    return safe


def _safe(name: str) -> str:
    return re.sub(r"[^a-zA-Z0-9_-]+", "_", name.removesuffix(")"))


def _described(component: str, table: pd.DataFrame) -> dict[str, Any]:
    columns = [
        {"name": name, "datatype": "string"}
        | ({"datatype": "decimal"} if name in ("Latitude", "Longitude", "Probability") else {})
        | ({"propertyUrl": TERMS + _TERMS[name]} if name in _TERMS else {})
        for name in table.columns
    ]
    keys = [
        {"columnReference": name, "reference": {"resource": FILES[other], "columnReference": "ID"}}
        for name, other in _REFERS.items()
        if name in table
    ]
    schema = {"columns": columns, "primaryKey": "ID", "foreignKeys": keys}
    return {"url": FILES[component], "dc:conformsTo": TERMS + component, "tableSchema": schema}
