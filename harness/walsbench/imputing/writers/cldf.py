"""A filled database as a CLDF StructureDataset: the source, and a row for each guess."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from walsbench.core.progress import Report
from walsbench.core.spelling import key
from walsbench.datasets.registry import DATASETS, SHARE_ALIKE
from walsbench.files.guesses import GUESSES, PREDICTED_CODE, PREDICTED_VALUE, STATUS
from walsbench.files.outputs import Content
from walsbench.imputing.filled import FilledTask, Status
from walsbench.imputing.writers.cldf_dataset import GrowingDataset
from walsbench.imputing.writers.cldf_references import Codes, add_codes, add_features, add_languages
from walsbench.imputing.writers.long import long_frame
from walsbench.version import __version__

_MAKER = "walsbench impute"
_OURS = (STATUS, "Probability", PREDICTED_VALUE, PREDICTED_CODE, "Note")
_NOT_KNOWN = "not known"  # the status of a source's row that has no value


def cldf_contents(filling: FilledTask, grown: GrowingDataset, report: Report) -> dict[str, Content]:
    """By file name."""
    source = filling.source
    languages = add_languages(grown, source)
    features = add_features(grown, source)
    codes = add_codes(grown, source, features)
    ours = _our_headings(grown)
    if not grown.is_new:
        _mark_rows(grown, filling, ours, codes)

    cells = filling.having(Status.PREDICTED, Status.LOOKED_UP)
    if grown.is_new:
        cells = cells | (filling.status == Status.OBSERVED)
    rows = long_frame(replace(filling, selected=cells))
    rows = rows[rows[STATUS].notna()]  # not those of features that were set aside
    own_columns = rows.columns[list(rows.columns).index(PREDICTED_VALUE) + 1 :]
    code = _codes_of(rows, codes)
    new = {
        "id": grown.fresh_ids("ValueTable", len(rows)),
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
    earlier = len(grown.rows("ValueTable"))
    grown.append("ValueTable", new)
    if grown.has_a_row_per_cell():
        _fold_into_earlier_rows(grown, earlier, list(map(str, new))[3:])
    _credit(grown.dataset, filling)
    return grown.contents(report)


def _fold_into_earlier_rows(grown: GrowingDataset, earlier: int, terms: list[str]) -> None:
    """Put each guess into the source's row for its cell, which keeps its other fields."""
    table, rows = grown.dataset["ValueTable"], grown.rows("ValueTable")
    cell = list(table.tableSchema.primaryKey)
    guesses = rows[earlier:].drop_duplicates(cell).set_index(cell)
    for column in table.tableSchema.columns:  # a guess of several values is a list
        if column.separator and column.header in guesses and column.header not in cell:
            items = rows[earlier:].dropna(subset=column.header).groupby(cell)[column.header]
            guesses[column.header] = items.agg(column.separator.join)
    folded = rows.drop_duplicates(cell).set_index(cell)
    headings = [grown.heading("ValueTable", term) or term for term in terms]
    folded.loc[guesses.index, headings] = guesses[headings]
    grown.replace("ValueTable", folded.reset_index()[rows.columns])


def _codes_of(rows: pd.DataFrame, codes: Codes) -> "pd.Series[Any]":
    pairs = zip(rows["Parameter_ID"].tolist(), rows["Value"].tolist(), strict=True)
    return pd.Series(list(map(codes.get, pairs)), rows.index, object)


def _our_headings(grown: GrowingDataset) -> dict[str, str]:
    """Where the source has a column of the same name, ours gets a prefix."""
    taken = set(grown.rows("ValueTable").columns)
    is_ours = _MAKER in str(grown.dataset.properties.get("prov:wasGeneratedBy"))
    prefixed = {name: f"Imputation_{name}" for name in _OURS}
    return {
        name: other if other in taken or (name in taken and not is_ours) else name
        for name, other in prefixed.items()
    }


def _mark_rows(
    grown: GrowingDataset, filling: FilledTask, ours: dict[str, str], codes: Codes
) -> None:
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
    guessed = rows[ours[STATUS]].fillna("").map(key).isin(GUESSES).to_numpy()
    unedited = guessed & (rows[value] == rows[ours[PREDICTED_VALUE]]).to_numpy()
    if code:
        unedited &= (rows[code] == rows[ours[PREDICTED_CODE]]).to_numpy()

    for at in np.flatnonzero(guessed & observed).tolist():
        spelling = source.spellings[column[at]][filling.value[row[at], column[at]]]
        rows.loc[at, list(ours.values())] = None
        if len(spelling) == 1:  # one edit changed the value or its code, and the other follows
            rows.loc[at, value] = spelling[0]
            if code:
                rows.loc[at, code] = codes.get((task.features[column[at]].id, spelling[0]))
    rows.loc[observed | ~(read | guessed), ours[STATUS]] = str(Status.OBSERVED)
    rows.loc[read & ~observed & ~guessed, ours[STATUS]] = _NOT_KNOWN
    superseded = np.where(observed, unedited, guessed & read & filling.selected[row, column])
    if grown.has_a_row_per_cell():  # the row may be the source's own, with its comment
        rows.loc[superseded, [*filter(None, [value, code]), *ours.values()]] = None
        rows.loc[superseded, ours[STATUS]] = _NOT_KNOWN
    else:
        rows = rows[~superseded]
    grown.replace("ValueTable", rows)


def _credit(dataset: Any, filling: FilledTask) -> None:
    source, about = filling.source, dataset.properties
    for name, text in (source.credit or {}).items():
        about.setdefault(name, text)
    title = source.task.caption.partition(", with gaps filled by ")[0]
    about["dc:title"] = f"{title}, with gaps filled by {filling.system}"
    dataset.add_provenance(wasGeneratedBy=[{"dc:title": _MAKER, "dc:description": __version__}])
    if credits := [DATASETS[name].credit for name in source.datasets]:
        dataset.add_provenance(wasDerivedFrom=credits)
    if any(credit.get("dc:license") == SHARE_ALIKE for credit in credits):
        about["dc:license"] = SHARE_ALIKE
