"""Tables for a paper. They need `booktabs` alone, with pdfLaTeX or a Unicode engine."""

import re
import unicodedata
from collections.abc import Sequence

from walsbench.core.errors import printable
from walsbench.reports.table import Figure, Table
from walsbench.reports.terminal import wrap

HEADING_WIDTH = 12  # characters in a line of the heading over figures
_ROWS = 25  # to a float, since a float cannot cross a page
_WAITING = 12  # floats that LaTeX is sure to have room for
_LONG = 32  # characters in a cell before it wraps
_MARK_WIDTH = 0.5  # em, of a character in a superscript
_SPELLINGS = {
    **{x: f"\\{x}" for x in "&%$#{}"},
    **{x: f"{{{x}}}" for x in "[]*'"},  # after \\ these start an argument, or else a ligature
    **{x: x for x in "ßæÆœŒøØłŁı¡¿‘’“”—§°±×"},
    "_": r"\_",
    "\\": r"\textbackslash{}",
    "~": r"\ensuremath{\sim}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "–": "--",
    "†": r"\ensuremath{\dagger}",
    "‡": r"\ensuremath{\ddagger}",
    "↑": r"\ensuremath{\uparrow}",
    "↓": r"\ensuremath{\downarrow}",
}
_COMBINING = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
_ACCENTS = dict(zip(_COMBINING, "`'^~=u.\"rHvc", strict=True))


def latex(tables: Sequence[Table]) -> str:
    floats = [x for table in tables for x in _floats(table)]
    for at in range(_WAITING, len(floats), _WAITING):
        floats[at] = f"\\clearpage\n{floats[at]}"
    return "% Needs \\usepackage{booktabs}.\n" + "\n\n".join(floats) + "\n"


def _floats(table: Table) -> list[str]:
    numeric = [table.is_numeric(column) for column in table.columns]
    figures = table.figures()
    marks = [max((len(row[at].mark) for row in figures), default=0) for at in range(len(numeric))]
    align = "".join(map(_alignment, numeric, marks))
    rows = [" & ".join(map(_cell, row, numeric)) + r" \\" for row in figures]
    floats, caption = [], _escape(table.title.removesuffix("."))
    for start in range(0, len(rows) or 1, _ROWS):
        notes = table.notes if start + _ROWS >= len(rows) else ()
        lines = [
            r"\begin{table*}[tp]\centering\footnotesize\setlength{\tabcolsep}{4pt}",
            rf"\begin{{tabular}}{{{align}}}",
            r"\toprule",
            " & ".join(map(_heading, table.headings(), numeric)) + r" \\",
            r"\midrule",
            *rows[start : start + _ROWS],
            r"\bottomrule",
            r"\end{tabular}",
            rf"\caption{{{caption}{' (continued)' * bool(start)}.}}",
            *[rf"\label{{{table.label}}}"] * bool(table.label and not start),
            *(rf"{{\raggedright {_escape(note)}\par}}" for note in notes),
            r"\end{table*}",
        ]
        floats.append("\n".join(lines))
    return floats


def _alignment(numeric: bool, longest_mark: int) -> str:
    """Marks hang into the gap after their column, which has room for one character."""
    gap = rf"@{{\hspace{{{_MARK_WIDTH * (longest_mark + 1):g}em}}}}" if longest_mark > 1 else ""
    return ("r" if numeric else "l") + gap


def _heading(text: str, numeric: bool) -> str:
    lines = [_escape(line) for line in (wrap(text, HEADING_WIDTH) if numeric else [text])]
    stacked = r"\\".join(lines)
    return rf"\begin{{tabular}}[b]{{@{{}}r@{{}}}}{stacked}\end{{tabular}}" if lines[1:] else stacked


def _cell(cell: Figure, numeric: bool) -> str:
    text = _escape(cell.text)
    if numeric:
        text = re.sub(r"(^| )-(?!-)", r"\1$-$", text)
    elif len(cell.text) > _LONG:
        broken = re.sub(r"(\\_|/)", r"\1\\allowbreak{}", text)
        text = rf"\parbox[t]{{0.42\linewidth}}{{\raggedright {broken}\strut}}"
    mark = rf"\rlap{{\textsuperscript{{{_escape(cell.mark)}}}}}" if cell.mark else ""
    return (rf"\textbf{{{text}}}" if cell.bold else text) + mark


def _escape(text: str) -> str:
    text = unicodedata.normalize("NFC", " ".join(printable(text).split()))
    return re.sub(r"-(?=-)|[^A-Za-z0-9 .,-]", lambda found: _spelt(found[0]), text)


def _spelt(piece: str) -> str:
    if piece == "-":
        return "-{}"
    if piece in _SPELLINGS or piece.isascii():
        return _SPELLINGS.get(piece, piece)
    parts = unicodedata.normalize("NFD", piece)
    if parts[0].isascii() and parts[0].isalpha() and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    # Only the Unicode engines can take any other character.
    return rf"\ifdefined\Umathchar{{}}{piece}\else{{[U+{ord(piece):04X}]}}\fi{{}}"
