"""A workbook to write into, with openpyxl: the user's own, or else an empty one."""

import logging
import re
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from io import BytesIO
from pathlib import PurePosixPath
from typing import Any
from xml.sax.saxutils import escape

import openpyxl
from lxml.etree import SerialisationError
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter
from openpyxl.utils.datetime import to_excel
from openpyxl.workbook.properties import CalcProperties

from walsbench.core.errors import InputError, UsageError, some
from walsbench.core.progress import Report

log = logging.getLogger("walsbench")

LONGEST_TEXT = 32_767
"""Of a cell or a note, in Excel."""
TEXT_FORMAT = "@"

_MOST_ROWS, _MOST_COLUMNS = 2**20, 2**14
_NARROWEST, _WIDEST, _ROWS_MEASURED = 6, 40, 100
_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,7}|-?(0|[1-9][0-9]{0,3})\.[0-9]{0,10}[1-9]")
"""What a spreadsheet shows just as it is spelt. Other text, such as `007`, stays text."""
_OUR_TAB = "FF6BAED7"
"""The colour of the tabs of the sheets that we add, by which they are known the next time."""
_CONTINUED = " [continued on the sheet Long texts]"
_FORMULA_CELL = re.compile(r'<c r="(\w+)"([^>]*)>(<f\b[^>]*?(?:/>|>[^<]*</f>))<v ?(?:/>|></v>)')
_NOT_KEPT = {
    "threadedComments": "the threads of its comments, which become notes",
    "slicers": "its slicers",
    "ctrlProps": "its buttons",
    "embeddings": "its embedded objects",
    "richData": "its pictures in cells",
    "vbaProject.bin": "its macros",
}
"""By their names in a workbook's archive, the parts that openpyxl does not carry over."""


class Book:
    """A workbook in which our text is never taken for a formula, a link or a date."""

    def __init__(self, own: bytes, path: object, report: Report) -> None:
        self._own, self._report = own, report
        self._long_texts: list[list[str]] = []
        self.book: Any = _opened(own, path) if own else openpyxl.Workbook()
        for sheet in self.book.worksheets:
            tab = sheet.sheet_properties.tabColor
            if not own or (tab and tab.rgb == _OUR_TAB):
                self.book.remove(sheet)

    def add_sheet(self, name: str, rows: Sequence[Sequence[Any]], ours: bool = True) -> Any:
        """With a bold first row. If the name is taken, the sheet gets a number after it."""
        if len(rows) > _MOST_ROWS or len(rows[0]) > _MOST_COLUMNS:
            raise UsageError("The table is larger than a sheet can be. Write it as CSV.")
        sheet = self.book.create_sheet(name)
        sheet.sheet_properties.tabColor = _OUR_TAB if ours else None
        for row, values in enumerate(rows, 1):
            self._report(row, len(rows))
            for column, value in enumerate(values, 1):
                if value != "":
                    self.write(sheet.cell(row, column), value)
        for cell in sheet[1]:
            cell.font = Font(cell.font.name, cell.font.sz, bold=True)
        for column, values in enumerate(zip(*rows[:_ROWS_MEASURED], strict=False), 1):
            width = min(max(*(len(str(x)) + 2 for x in values), _NARROWEST), _WIDEST)
            sheet.column_dimensions[get_column_letter(column)].width = width
        return sheet

    def write(self, cell: Any, value: object) -> None:
        if not isinstance(value, str):
            cell.value = value
        elif _NUMBER.fullmatch(value):
            cell.value = float(value)
        else:
            text = legible(value)
            if len(text) > LONGEST_TEXT:
                place, step = (
                    f"{cell.parent.title}!{cell.coordinate}",
                    LONGEST_TEXT - len(_CONTINUED),
                )
                self._long_texts += [
                    [place, text[x : x + step]] for x in range(step, len(text), step)
                ]
                text = text[:step] + _CONTINUED
            cell.value, cell.data_type = text, "s"

    def to_bytes(self) -> bytes:
        if self._long_texts:
            places = some(dict.fromkeys(place for place, _ in self._long_texts))
            log.warning("Too long for a cell, and continued on the sheet Long texts: %s.", places)
            self.add_sheet("Long texts", [["Cell", "Continuation"], *self._long_texts])
        self.book.template = False
        self.book.calculation = self.book.calculation or CalcProperties()
        self.book.calculation.fullCalcOnLoad = True
        try:
            self.book.save(file := BytesIO())
        except SerialisationError as error:  # each sheet goes through a temporary file
            raise OSError(f"no room for a temporary file ({error})") from None
        return self._with_results(file.getvalue()) if self._own else file.getvalue()

    def _with_results(self, data: bytes) -> bytes:
        """openpyxl keeps a formula or its result. Programs that do not calculate need both."""
        with zipfile.ZipFile(BytesIO(data)) as archive:
            parts = {name: archive.read(name) for name in archive.namelist()}
        with_formulas = [x for x in self.book.worksheets if b"<f" in parts[x.path[1:]]]
        if not with_formulas:
            return data
        with warnings.catch_warnings(action="ignore"):
            results = openpyxl.load_workbook(BytesIO(self._own), data_only=True)
        for sheet in (x for x in with_formulas if x.title in results):
            xml = parts[sheet.path[1:]].decode()
            parts[sheet.path[1:]] = _calculated(xml, results[sheet.title]).encode()
        with zipfile.ZipFile(file := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in parts.items():
                archive.writestr(name, content)
        return file.getvalue()


def legible(text: str) -> str:
    """With the format's own escape for each character that XML cannot hold."""
    return ILLEGAL_CHARACTERS_RE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def _opened(data: bytes, path: object) -> Any:
    """The workbook, after a warning of whatever it has that will not come back."""
    try:
        with warnings.catch_warnings(record=True, action="always") as caught:
            book = openpyxl.load_workbook(BytesIO(data), rich_text=True)
    except MemoryError:
        raise
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        raise InputError(f"this workbook cannot be copied ({error}). Write CSV", path) from None
    lost = [str(x.message).rstrip(".") for x in caught if "not supported" in str(x.message)]
    if lost := [*_parts_not_kept(data), *dict.fromkeys(lost)]:
        log.warning("The filled copy of %s lacks %s.", path, "; ".join(lost))
    return book


def _parts_not_kept(data: bytes) -> Iterable[str]:
    with zipfile.ZipFile(BytesIO(data)) as archive:
        names = {part for name in archive.namelist() for part in PurePosixPath(name).parts}
        drawings = (archive.read(x) for x in archive.namelist() if x.startswith("xl/drawings/d"))
        shapes = ["its shapes and text boxes"] * any(b":sp " in xml for xml in drawings)
    return [*(what for name, what in _NOT_KEPT.items() if name in names), *shapes]


def _calculated(xml: str, results: Any) -> str:
    """A sheet's XML, with the result that each formula had in the user's workbook."""

    def with_result(match: re.Match[str]) -> str:
        place, attributes, formula = match.groups()
        value, kind = results[place].value, results[place].data_type
        if value is None and kind != "str":
            return match[0]
        if kind == "d":
            value = to_excel(value)  # type: ignore[no-untyped-call]
        text = escape(str(int(value) if kind == "b" else "" if value is None else value))
        kind = {"s": "str", "d": "n"}.get(kind, kind)
        return f'<c r="{place}"{attributes} t="{kind}">{formula}<v>{text}</v>'

    return _FORMULA_CELL.sub(with_result, xml)
