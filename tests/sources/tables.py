"""A made-up survey, and ways to save it and to look at what was read."""

import csv
import io
import random

import openpyxl

from support import write
from walsbench import UNKNOWN, read_source

INVENTORIES = {
    "Order": ["SOV", "SVO", "VSO"],
    "Adpositions": ["pre", "post"],
    "Tone": ["0", "1"],
    "Cases": ["1", "2", "3", "4"],
}
FEATURES = list(INVENTORIES)


def survey(languages=16):
    """A header and a row per language. Each feature has a gap in every fifth row."""
    rng = random.Random(1)
    rows = [["Language", "Family", *FEATURES]]
    for n in range(languages):
        cells = [rng.choice(x) if (n + at) % 5 else "" for at, x in enumerate(INVENTORIES.values())]
        rows.append([f"Lect {n}", f"Family {n % 3}", *cells])
    return rows


CELLS = {
    (row[0], feature): text
    for row in survey()[1:]
    for feature, text in zip(FEATURES, row[2:], strict=True)
    if text
}


def long(rows, header=("language", "feature", "value")):
    pairs = [(row[0], x) for row in rows[1:] for x in zip(rows[0][2:], row[2:], strict=True)]
    return [list(header), *([language, *pair] for language, pair in pairs)]


def turned(rows):
    return [list(column) for column in zip(*rows, strict=True)]


def save(rows, name="table.csv", delimiter=","):
    if name.endswith(".xlsx"):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append([None if text == "" else text for text in row])
        book.save(name)
    else:
        csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
        write(name, text.getvalue())
    return name


def cells(source, **options):
    """The known cells by language code and feature ID, with several values joined by `;`."""
    source = source if hasattr(source, "task") else read_source(source, **options)
    task = source.task
    return {
        (language.code, feature.id): ";".join(source.spellings[at][number])
        for language, row in zip(task.languages, task.known.tolist(), strict=True)
        for at, (feature, number) in enumerate(zip(task.features, row, strict=True))
        if number != UNKNOWN
    }
