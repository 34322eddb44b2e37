"""Reading a Bible, or a part of one, as verses on the lines that eBible gives them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from walsbench import InputError
from walsbench.toolkit import read_gzipped_text
from walsbench_systems.aligned.english import LEARNT
from walsbench_systems.text.lines import clean

VERSIFICATION = LEARNT / "versification.json"
"""By book, the number of verses in each chapter."""
_EBIBLE_LINES = 41_899
_RANGE = "<range>"  # a verse that is joined to the one before it
_USFM_SUFFIXES = (".usfm", ".sfm", ".ptx")

_BOOK = re.compile(r"\\id\s+(\w{3})")
_NOTE = re.compile(r"\\(f|fe|ef|x|ex|fig|va|vp|ca|rq)\s.*?\\\1\*", re.DOTALL)
_HEADING = re.compile(r"\\(?:m?s|mte?|[ms]?r|d|sp|sd|qa|cl|cp|cd|rem)\d?\s.*?(?=\\v\s|$)", re.M)
_MILESTONE = re.compile(r"\\[\w-]+\s*(?:\|[^\\]*)?\\\*")
_ATTRIBUTES = re.compile(r"\|[^\\]*(?=\\\+?\w+\*)")
_MARKER = re.compile(r"\\\+?[a-z]+\d*(?:\*| ?)")
_NUMBER = re.compile(r"\\([cv])\s+(\d+)[a-z]?\u200f?([-–,]\d+)?\S*")


@cache
def references() -> list[str]:
    """Each line's verse, such as `MRK 1:17`, up to the end of the New Testament."""
    books: dict[str, list[int]] = json.loads(VERSIFICATION.read_text("utf-8"))
    return [
        f"{book} {chapter}:{verse}"
        for book, sizes in books.items()
        for chapter, size in enumerate(sizes, 1)
        for verse in range(1, size + 1)
    ]


@cache
def reading_order() -> list[int]:
    """The lines, those first that most translations have and that show most: the narratives."""
    matthew, mark, luke = map(references().index, ("MAT 1:1", "MRK 1:1", "LUK 1:1"))
    ends = ((mark, luke), (matthew, mark), (luke, len(references())), (0, matthew))
    return [line for start, end in ends for line in range(start, end)]


def read_bible(paths: Sequence[Path]) -> dict[int, str]:
    """The verses by line, from eBible's file, or from USFM files or folders of them."""
    verses: dict[int, str] = {}
    for path in _files(paths):
        text = read_gzipped_text(path)
        found = dict(_usfm(text)) if _BOOK.search(text) else _verse_per_line(text, path)
        if repeated := found.keys() & verses.keys():
            verse = references()[min(repeated)]
            raise InputError(f"{verse} is in an earlier file too. Give one translation", path)
        verses |= found
    return verses


def split_lines(text: str) -> list[str]:
    """Only at line ends, and so not at the other characters at which Python splits."""
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip().split("\n")


def _files(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        if not path.is_dir():
            yield path
        elif books := [x for x in path.glob("[!.]*") if x.suffix.lower() in _USFM_SUFFIXES]:
            yield from sorted(books)
        else:
            raise InputError("holds no USFM files, whose names end in .usfm or .sfm", path)


def _verse_per_line(text: str, path: Path) -> dict[int, str]:
    if re.search(r"\\v \d", text):
        raise InputError("is USFM without the line that names its book, such as \\id MRK", path)
    lines = split_lines(text)
    if len(lines) > _EBIBLE_LINES:
        cause = f"is neither USFM nor eBible's file, which has {_EBIBLE_LINES:,} lines"
        raise InputError(f"{cause}. Any other text needs its translation: --english FILE", path)
    with_next = zip(lines[: len(references())], [*lines[1:], ""], strict=False)
    return {
        at: verse
        for at, (line, following) in enumerate(with_next)
        if line and following.strip() != _RANGE and (verse := clean(line))
    }


def _usfm(text: str) -> Iterator[tuple[int, str]]:
    """Joined verses are left out, and so are Old Testament chapters that are numbered otherwise."""
    lines = {reference: at for at, reference in enumerate(references())}
    _, *books = _BOOK.split(text.replace("\r", "\n"))
    for book, body in zip(map(str.upper, books[::2]), books[1::2], strict=True):
        is_old = lines.get(f"{book} 1:1", 0) < lines["MAT 1:1"]
        for chapter, verses in _chapters(body).items():
            last = max(verses, default=0)
            ends_alike = f"{book} {chapter}:{last + 1}" not in lines
            if is_old and not (ends_alike and f"{book} {chapter}:{last}" in lines):
                continue
            for number, verse in verses.items():
                if verse and (reference := f"{book} {chapter}:{number}") in lines:
                    yield lines[reference], verse


def _chapters(body: str) -> dict[int, dict[int, str]]:
    """By chapter and verse, the text without markup. It is empty for joined verses."""
    for pattern in (_NOTE, _MILESTONE, _ATTRIBUTES, _HEADING):
        body = pattern.sub("", body)
    chapters: dict[int, dict[int, str]] = {}
    verses = chapters.setdefault(1, {})
    _, *pieces = _NUMBER.split(body)
    for kind, number, through, text in zip(*(pieces[at::4] for at in range(4)), strict=True):
        if kind == "c":
            verses = chapters.setdefault(int(number), {})
        elif through:
            verses[int(through[1:])] = ""
        else:
            words = _MARKER.sub("", text).replace("~", " ").replace("//", " ")
            verses[int(number)] = clean(f"{verses.get(int(number), '')} {words}")
    return chapters
