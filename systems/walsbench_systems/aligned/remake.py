"""Remake the table of translations, and what `text profile` has learnt, from the eBible corpus.

CORPUS is a checkout of github.com/davidbaines/ebible_data at 7ebecfb. The files are written into
the installed walsbench, which should be an editable one.
"""

from __future__ import annotations

import csv
import gzip
import io
import json
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import click
import numpy as np

import walsbench
from walsbench import InputError, toolkit
from walsbench_systems.aligned import DATABASES, bibles
from walsbench_systems.aligned.english import BIBLE
from walsbench_systems.aligned.figures import measure
from walsbench_systems.aligned.reader import Reader, Sample, reader_path
from walsbench_systems.aligned.translation import MOST_LINES, of_bible

AMOUNTS = (120, 250, 678, MOST_LINES)
"""The numbers of verses for which probabilities are calibrated. Mark has 678."""
_LARGEST_FILE = 4 * 2**20  # bytes; larger texts were not at hand when the table was first made
_ENGLISH = "engbsb"
_DIGITS = 3


@dataclass(frozen=True)
class Measured:
    verses: int
    aligned_words: float
    figures: dict[str, float]


Corpus = Mapping[tuple[str, str], Mapping[int, Measured]]
"""By ISO code and translation, and then by amount. An amount that did not align is absent."""


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--english", is_flag=True, help="Parse the English Bible again, with spaCy.")
@click.option("--jobs", type=click.IntRange(1), default=2, help="How many processes to use.")
def remake(corpus: Path, english: bool, jobs: int) -> None:
    if english:
        write_english(corpus)
    measured = measure_corpus(corpus, jobs)
    write_table(measured)
    write_readers(measured)


def write_english(corpus: Path) -> None:
    from walsbench_systems.aligned.parsing import parse

    write_versification(corpus)
    lines = bibles.split_lines(toolkit.read_text(corpus / "corpus" / f"{_ENGLISH}.txt"))
    parse(lines[: len(bibles.references())]).save(BIBLE)


def write_versification(corpus: Path) -> None:
    books: dict[str, dict[str, int]] = {}
    for reference in toolkit.read_text(corpus / "metadata" / "vref.txt").splitlines():
        book, chapter, verse = reference.replace(":", " ").split()
        if "REV" in books and book != "REV":
            break
        books.setdefault(book, {})[chapter] = int(verse)
    lines = (f'"{book}": {json.dumps(list(sizes.values()))}' for book, sizes in books.items())
    bibles.VERSIFICATION.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


def measure_corpus(corpus: Path, jobs: int) -> Corpus:
    texts, measured = _fullest_texts(corpus), {}
    with ProcessPoolExecutor(jobs) as pool, toolkit.progress_bar("Aligning") as report:
        for (iso, path), found in zip(
            texts.items(), pool.map(_measure, texts.values()), strict=True
        ):
            measured[iso, path.stem] = found
            report(len(measured), len(texts))
    return {text: found for text, found in measured.items() if MOST_LINES in found}


def _fullest_texts(corpus: Path) -> dict[str, Path]:
    """By ISO code, the text that has most of the verses that are read first."""
    listing = toolkit.read_text(corpus / "metadata" / "ebible_status.csv")
    ranked = []
    for row in csv.DictReader(io.StringIO(listing)):
        path = corpus / "corpus" / f"{row['translationId']}.txt"
        if (
            row["Redistributable"] == "True"
            and path.exists()
            and path.stat().st_size < _LARGEST_FILE
        ):
            has_text = np.zeros(len(bibles.references()), bool)
            lines = path.read_bytes().splitlines()[: len(has_text)]
            has_text[: len(lines)] = [line not in (b"", b"<range>") for line in lines]
            fullness = has_text[bibles.reading_order()[:MOST_LINES]].sum(), has_text.sum()
            ranked.append((row["languageCode"], fullness, path))
    return {iso: path for iso, _, path in sorted(ranked)}


def _measure(path: Path) -> dict[int, Measured]:
    verses, measured = bibles.read_bible([path]), {}
    for amount in AMOUNTS:
        try:
            translation = of_bible(verses, path, amount)
        except InputError:
            continue
        figures = {k: round(v, _DIGITS) for k, v in measure(translation.alignment).items()}
        measured[amount] = Measured(len(translation.places), translation.aligned_words, figures)
    return measured


def write_table(measured: Corpus) -> None:
    index, text = toolkit.language_index(), io.StringIO()
    names = next(iter(measured.values()))[MOST_LINES].figures
    table = csv.writer(text, lineterminator="\n")
    table.writerow([*toolkit.Translations.ABOUT, *names])
    for (iso, translation), found in measured.items():
        glottocode = next((index.language(code).glottocode for code in index.lookup(iso)), "")
        whole = found[MOST_LINES]
        about = (iso, glottocode, translation, whole.verses, round(whole.aligned_words))
        table.writerow([*about, *(f"{figure:g}" for figure in whole.figures.values())])
    path = walsbench.fetch("translations") / toolkit.Translations.FILE
    path.write_bytes(gzip.compress(text.getvalue().encode(), mtime=0))


def write_readers(measured: Corpus) -> None:
    samples = [sample(measured, amount) for amount in AMOUNTS[:-1]]
    for name in DATABASES:
        Reader.fit(walsbench.read_source(name).task, samples).save(reader_path(name))


def sample(measured: Corpus, amount: int) -> Sample:
    found = [by_amount.get(amount) for by_amount in measured.values()]
    absent = [np.nan] * len(toolkit.translations().names)
    figures = np.array([list(x.figures.values()) if x else absent for x in found])
    return Sample(float(np.median([x.aligned_words for x in found if x])), figures)


if __name__ == "__main__":
    remake()
