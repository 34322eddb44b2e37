"""A filled database as an xlsx workbook, with its predictions coloured by confidence."""

import io
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from walsbench.formats.files import atomic_path
from walsbench.imputing.filling import Status
from walsbench.imputing.frames import Speller, code_frame, wide_frame
from walsbench.imputing.result import Imputation
from walsbench.progress import progress_bar

_LOOKS = {  # a colour by meaning; predictions are in italics too
    "observed": None,
    "predicted, probability 0.9 or more": "9ECAE1",
    "predicted, probability 0.7 to 0.9": "DEEBF7",
    "predicted, probability 0.5 to 0.7": "FEE6CE",
    "predicted, probability below 0.5 or not given": "FDAE6B",
    "left empty: not applicable": "D9D9D9",
}
_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,7}|-?(0|[1-9][0-9]{0,3})\.[0-9]{0,10}[1-9]")
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_REVIEW_ROWS = 5000


def write_workbook(filled: Imputation, path: Path) -> None:
    """The sheets are the table, the key to its colours, the values' names and the accuracy."""
    from openpyxl import Workbook

    filling, meanings = filled.filling, list(_LOOKS)
    table, features = wide_frame(filled.source, filling, Speller(filled.source))
    doubt = 4 - sum(filling.answers.probability >= edge for edge in (0.5, 0.7, 0.9))
    kinds = [filling.status == Status.PREDICTED, filling.status == Status.NOT_APPLICABLE]
    looks = np.pad(np.select(kinds, [doubt, 5]), ((0, 0), (0, 1)))  # column -1 is no feature
    sheets: dict[str, tuple[pd.DataFrame, Any]] = {
        "Table": (table, looks[filling.selected.any(axis=1)][:, features]),
        "Key": (pd.DataFrame({"Colour": meanings}), np.arange(len(meanings))[:, None]),
        "Values": (code_frame(filled.source).drop(columns="Number"), 0),
        "Accuracy": (filled.features.round(3), 0),
    }
    if filled.contradicted is not None:
        sheets["Contradicted"] = filled.contradicted[:_REVIEW_ROWS], 0
        sheets["Uncertain"] = filled.uncertain[:_REVIEW_ROWS], 0

    book = Workbook(write_only=True)
    with atomic_path(path) as draft, progress_bar(f"Writing {path.name}") as report:
        try:
            for name, (frame, look) in sheets.items():
                _add_sheet(
                    book.create_sheet(name), frame, np.broadcast_to(look, frame.shape), report
                )
            book.save(packed := io.BytesIO())  # a half-written archive would fail again on closing
            draft.write_bytes(packed.getvalue())
        except Exception as error:  # where lxml is installed, openpyxl lets its errors through
            if type(error).__name__ == "SerialisationError":
                raise OSError(f"no room for its temporary files ({error})") from None
            raise
        finally:
            for sheet in book.worksheets:  # else each complains when it is collected
                with suppress(Exception):
                    sheet.close()


def _add_sheet(
    sheet: Any, frame: pd.DataFrame, looks: Iterable[Any], report: Callable[[int, int], None]
) -> None:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font, PatternFill

    @lru_cache(None, typed=True)  # a styled cell is written at once and unchanged: one serves many
    def cell(value: Any, look: int) -> Any:
        if isinstance(value, str):
            value = float(value) if _NUMBER.fullmatch(value) else _NOT_IN_XML.sub(" ", value)
        made = WriteOnlyCell(sheet, value)
        made.alignment = Alignment("left")
        if isinstance(value, str):
            made.data_type = "s"  # never a formula or an error
        if colour := list(_LOOKS.values())[look]:
            made.fill, made.font = PatternFill("solid", colour), Font("Calibri", 11, italic=True)
        return made

    sheet.freeze_panes = "B2"
    sheet.column_dimensions["A"].width = 42 if frame.shape[1] == 1 else 20
    sheet.append([cell(title, 0) for title in frame.columns])
    rows = frame.astype(object).where(frame.notna(), None).to_numpy()
    for done, (row, look) in enumerate(zip(rows, looks, strict=True)):
        report(done, len(rows))
        sheet.append(list(map(cell, row, look.tolist())))
