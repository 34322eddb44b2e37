"""Telling apart entries that would have one name."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from walsbench.errors import printable
from walsbench.plugins.secrets import hide_in_name
from walsbench.running.layout import SAMPLE_FOLDER
from walsbench.scoring.bystanders import SUFFIXES
from walsbench.scoring.files import Member
from walsbench.scoring.upload import Upload


def shown(parts: Sequence[str]) -> str:
    return printable(hide_in_name("/".join(parts)))


def distinctly_named(uploads: list[Upload]) -> list[Upload]:
    """Give runs that would share a name their extensions, or else their roots' folders."""
    runs: dict[tuple[object, ...], list[int]] = {}
    for at in sorted(range(len(uploads)), key=lambda at: _precedence(uploads[at])):
        upload = uploads[at]
        way = tuple(x for x in upload.file.parts if not SAMPLE_FOLDER.fullmatch(x))
        run = (upload.root, upload.name, way if upload.is_sample else at)
        runs.setdefault(run, []).append(at)
    roots: dict[str, set[Path]] = {}
    for upload in uploads:
        roots.setdefault(upload.name, set()).add(upload.root)

    named, taken = list(uploads), set[str]()
    for files in runs.values():
        first = uploads[files[0]]
        prefix = _distinct_tail(first.root, roots[first.name])
        whole = shown([*prefix, *first.file.parts])
        numbered: Iterator[str] = (f"{whole} ({n})" for n in count(2))
        choices = chain([shown([*prefix, first.name]), whole], numbered)
        name = next(x for x in choices if x not in taken)
        taken.add(name)
        for at in files:
            named[at] = replace(uploads[at], name=name)
    return named


def _precedence(upload: Upload) -> tuple[object, ...]:
    suffix = upload.file.suffix
    order = SUFFIXES.index(suffix) if suffix in SUFFIXES else len(SUFFIXES)
    in_zip = isinstance(upload.file, Member)
    return bool(upload.doubt), upload.is_sample, in_zip, order, upload.file.parts


def _distinct_tail(root: Path, roots: set[Path]) -> tuple[str, ...]:
    """As few of the root's last folders as tell it from the others."""
    others = roots - {root}
    if not others:
        return ()
    tails = (root.parts[-n:] for n in range(1, len(root.parts)))
    return next((x for x in tails if all(y.parts[-len(x) :] != x for y in others)), root.parts[1:])
