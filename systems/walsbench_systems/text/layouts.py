"""The files of a corpus, in the flat, LTI LangID, eBible or UDHR layout."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import walsbench
from walsbench import InputError, UsageError, toolkit
from walsbench_systems.text.lines import clean, read_lines

_PARTS = {"train": "train", "devtest": "dev", "dev": "dev", "test": "test"}
_TEXT = re.compile(r"(?i).*\.(txt|utf8)(\.gz)?|udhr_.*\.xml")
_ABOUT = re.compile(r"(?i)(readme|licen[cs]e|copy|vref).*")
_SAMPLE = re.compile(
    r"(?i).*-(train|devtest|test)-\d+-\d+\.txt(\.gz)?"
)  # LTI cuts them from its text
_TAG = re.compile(r"\.|[_-]([A-Z]{2}|[A-Z][a-z]{3}|\d{3})[._-]")  # after a code: a region or script
_EVERYDAY_WORDS = frozenset(
    [
        "am",
        "an",
        "as",
        "be",
        "he",
        "hi",
        "is",
        "it",
        "my",
        "no",
        "or",
        "so",
        "to",
        "all",
        "and",
        "any",
        "are",
        "bad",
        "big",
        "dev",
        "doc",
        "end",
        "few",
        "for",
        "her",
        "his",
        "how",
        "log",
        "new",
        "not",
        "old",
        "one",
        "our",
        "out",
        "own",
        "raw",
        "ref",
        "see",
        "src",
        "ten",
        "the",
        "tmp",
        "top",
        "two",
        "txt",
        "use",
        "web",
        "you",
    ]
)
_EBIBLE = re.compile(r"([a-z]{3})(-\1|[A-Z]).*\.txt(\.gz)?")


@dataclass(frozen=True)
class File:
    path: Path
    code: str
    """Empty if the file's name does not give one."""
    part: str | None = None
    """`train`, `dev` or `test`, in a corpus that comes divided."""
    paragraphs: tuple[str, ...] | None = None

    @property
    def passed_over(self) -> str | None:
        """The kind of file that it is, if that is no text of a known language."""
        if _SAMPLE.fullmatch(self.path.name):
            return "samples cut from other files"
        return None if self.code else "files whose name starts with no ISO code"

    def lines(self) -> Iterable[str]:
        if self.paragraphs is None:
            return (line for _, line in read_lines(self.path))
        return filter(None, map(clean, self.paragraphs))


def corpus_files(corpus: str) -> list[File]:
    """The text files of `udhr` or of a folder, at any depth."""
    root = walsbench.fetch("udhr") if corpus == "udhr" else Path(corpus).expanduser()
    if not root.is_dir():
        raise UsageError(f"The corpus {corpus!r} is neither `udhr` nor a folder.")
    paths = [
        path
        for path in sorted(x.relative_to(root) for x in root.rglob("*") if not x.is_dir())
        if _TEXT.fullmatch(path.name)
        and not _ABOUT.fullmatch(path.name)
        and not any(name.startswith(".") for name in path.parts)
    ]
    parts = [next((_PARTS[x] for x in path.parts if x in _PARTS), None) for path in paths]
    divided = {"train", "test"} <= set(parts)
    ebible = any(_EBIBLE.fullmatch(path.name) for path in paths)
    return [
        _udhr(root / path)
        if path.suffix.lower() == ".xml"
        else File(root / path, _code(path.name, ebible), part if divided else None)
        for path, part in zip(paths, parts, strict=True)
    ]


def _code(name: str, ebible: bool) -> str:
    """The code that a file's name starts with, or "".

    Only among eBible's names may letters follow it: `malay.txt` is not in Malayalam. An everyday
    word is a code only before a dot, a region or a script: `my_notes.txt` is not in Burmese.
    """
    if found := re.match(r"[a-z]{2,3}(?=[._ -])", name.lower()):
        tagged = _TAG.match(name, found.end()) or _EBIBLE.fullmatch(name) or ".utf8" in name
        return found[0] if tagged or found[0] not in _EVERYDAY_WORDS else ""
    return name[:3].lower() if ebible and name[:3].isalpha() else ""


def _udhr(path: Path) -> File:
    try:
        root = ElementTree.fromstring(toolkit.read_text(path))
    except ElementTree.ParseError as error:
        raise InputError("not well-formed XML", path, error.position[0]) from None
    paragraphs = tuple("".join(x.itertext()) for x in root.iterfind(".//{*}para"))
    return File(path, root.get("iso639-3", ""), paragraphs=paragraphs)
