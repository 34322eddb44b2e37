"""Languages that have both text and known features."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

import walsbench
from walsbench import UNKNOWN, InputError, Language, Task, toolkit
from walsbench_systems.text.corpus import Corpus, Parts, read_corpus
from walsbench_systems.text.settings import SPLITS


@dataclass(frozen=True)
class Dataset:
    table: Task
    """A language per ISO code, which is its `code`."""
    texts: Sequence[Parts]
    """In the same order."""

    @classmethod
    def of(cls, table: Task, corpus: Corpus) -> Dataset:
        """The languages of `table` that have a known cell and text."""
        texts = [corpus.texts.get(language.code, {}) for language in table.languages]
        usable = (table.known != UNKNOWN).any(axis=1) & np.array(list(map(bool, texts)), bool)
        return cls(table, texts).select(usable)

    def select(self, languages: NDArray[np.bool_]) -> Dataset:
        table = self.table.select(languages, np.ones(len(self.table.features), bool))
        return Dataset(table, list(compress(self.texts, languages)))

    def trainable(self) -> Dataset:
        return self.select(self.counts("train") > 0)

    def without_split(self, split: int) -> Dataset:
        """Without one share of the genera, counted from 1. The shares are always the same."""
        genus = self.table.ids("genus")
        shares = np.random.default_rng(0).permutation(genus.max() + 1) % SPLITS + 1
        return self.select(shares[genus] != split)

    def counts(self, part: str) -> NDArray[np.intp]:
        """How many lines each language has in one part."""
        return np.array([len(parts[part]) for parts in self.texts], np.intp)

    def sample(self, part: str, most: int) -> tuple[list[str], NDArray[np.intp]]:
        """At most so many lines of each language, and each line's language."""
        lines = [line for parts in self.texts for line in parts[part].sample(most)]
        return lines, np.repeat(np.arange(len(self.texts)), self.counts(part).clip(max=most))


def by_code(task: Task, codes: Sequence[Sequence[str]]) -> Task:
    """A row per code, from each language's codes.

    It is the best described language with that code, with its gaps filled from the others.
    """
    languages: dict[str, Language] = {}
    rows: dict[str, NDArray[np.int32]] = {}
    for at in np.argsort((task.known == UNKNOWN).sum(axis=1), kind="stable").tolist():
        for code in codes[at]:
            languages.setdefault(code, replace(task.languages[at], code=code))
            row = rows.setdefault(code, task.known[at].copy())
            np.copyto(row, task.known[at], where=row == UNKNOWN)
    order = sorted(rows)
    known = np.array([rows[code] for code in order], np.int32).reshape(-1, len(task.features))
    return Task.database(task.name, tuple(languages[x] for x in order), task.features, known)


def best_described_first(table: Task) -> list[str]:
    """The codes of the languages that have a known cell."""
    counts = (table.known != UNKNOWN).sum(axis=1)
    return [table.languages[at].code for at in np.argsort(-counts, kind="stable") if counts[at]]


def wals_dataset(name: str) -> tuple[Dataset, Corpus]:
    """A corpus matched with all of WALS. That holds the test answers, so no run may use it."""
    wals = walsbench.read_source("wals").task
    table = by_code(wals, toolkit.all_iso_codes(wals))
    corpus = read_corpus(name, best_described_first(table))
    dataset = Dataset.of(table, corpus)
    if not dataset.counts("train").any():
        example = "yor.txt, with a sentence a line"
        cause = f"no training text in a language of WALS. Name files by ISO code, like {example}"
        raise InputError(". ".join([cause, *corpus.losses()]), name)
    return dataset, corpus
