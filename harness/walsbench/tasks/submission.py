"""Reading a submission: its answers, and its faults. Nothing here looks at gold."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from walsbench.errors import InputError, some
from walsbench.formats.files import decode
from walsbench.formats.predictions import read_answers
from walsbench.limits import LIMITS, refuse_above
from walsbench.tasks.matching import NO_SUCH_FEATURE, NO_SUCH_LABEL, Languages, Meanings
from walsbench.tasks.model import UNKNOWN, Task


@dataclass(frozen=True)
class Fault:
    """Something wrong with a file that can still be scored."""

    kind: str
    line: int | None
    detail: str


class Distributions(NamedTuple):
    """A row per value that has a probability. Those of a cell sum to 1."""

    cell: NDArray[np.intp]
    """The index among the asked cells."""
    value: NDArray[np.int64]
    probability: NDArray[np.float64]


class Submission(NamedTuple):
    answers: NDArray[np.int32]
    """A value number or `UNKNOWN` for each asked cell, row by row."""
    faults: list[Fault]
    distributions: Distributions | None


class _Cells(NamedTuple):
    """The cells of a file, in arrays of one length."""

    line: NDArray[np.int64]
    language: NDArray[np.int64]
    feature: NDArray[np.int64]
    value: NDArray[np.int64]

    def where(self, rows: NDArray[np.bool_]) -> "_Cells":
        return _Cells(*(column[rows] for column in self))


class SubmissionReader:
    """Reads any number of files for one task, and parses each distinct spelling once."""

    def __init__(self, task: Task) -> None:
        self.task, self.meanings, self.languages = task, Meanings(task), Languages(task)
        self.asked = np.flatnonzero(task.asked)
        self.asked_of = task.asked.sum(axis=1)
        encoding = task.encoding
        shown = np.bincount(encoding.column[encoding.column >= 0], minlength=encoding.width) > 0
        self.shown = ((encoding.feature << 32) + encoding.number)[shown]

    def parse(self, data: bytes, path: object) -> Submission:
        """Raises an `InputError` if the file cannot be scored."""
        return Submission(*self.read(decode(data, path), path), None)

    def read(self, text: str, path: object) -> tuple[NDArray[np.int32], list[Fault]]:
        """An answer or `UNKNOWN` for each asked cell, row by row. Raises if it cannot be scored."""
        cells, lines, strangers = self._cells(text, path)
        faults = [Fault("unknown language", line, name) for name, line in strangers.items()]
        nameless = cells.where(cells.feature <= NO_SUCH_FEATURE)
        for index, first in zip(*np.unique(nameless.feature, return_index=True), strict=True):
            name = self.meanings.strangers[NO_SUCH_FEATURE - index]
            faults.append(Fault("unknown feature", int(nameless.line[first]), name))
        cells = cells.where(cells.feature > NO_SUCH_FEATURE)

        answers = self._answers(cells.where(cells.value >= 0), path)
        self._refuse_another_task(answers, lines, strangers, path)
        faults += self._faults(cells, answers, lines)
        return answers, sorted(faults, key=lambda fault: fault.line or np.inf)

    def _cells(self, text: str, path: object) -> tuple[_Cells, dict[int, int], dict[str, int]]:
        """The cells, the first line of each language, and that of each one unknown to the task."""
        rows: list[tuple[int, int, int]] = []  # line, language and number of cells
        pairs, lines, strangers = list[int](), dict[int, int](), dict[str, int]()
        if len(self.meanings) > LIMITS["values"]:  # more than any task has: an odd file came before
            self.meanings = Meanings(self.task)
        most = 2 * self.task.known.size + 1_000_000  # room for all of WALS, whatever the task
        for count, row in enumerate(read_answers(text, path, self.meanings.features)):
            before = len(pairs)
            if max(before // 2, count) > most:
                raise InputError("it lists far more cells than the task has", path, row.line)
            try:
                if (language := self.languages.find(row)) is None:
                    strangers.setdefault(row.code or row.name, row.line)
                    refuse_above("languages", len(strangers), path, row.line)
                    continue
                refuse_above("spellings of cells", len(row.items), path, row.line)
                pairs += chain.from_iterable(map(self.meanings.__getitem__, row.items))
            except ValueError as error:
                raise InputError(str(error), path, row.line) from None
            refuse_above("spellings of cells", len(self.meanings), path, row.line)
            lines.setdefault(language, row.line)
            rows.append((row.line, language, (len(pairs) - before) // 2))
        line, language_of, sizes = np.array(rows, np.int64).reshape(-1, 3).T
        feature, value = np.array(pairs, np.int64).reshape(-1, 2).T
        return (
            _Cells(line.repeat(sizes), language_of.repeat(sizes), feature, value),
            lines,
            strangers,
        )

    def _answers(self, cells: _Cells, path: object) -> NDArray[np.int32]:
        cells = cells.where(self.task.asked[cells.language, cells.feature])
        slots = np.searchsorted(
            self.asked, cells.language * len(self.task.features) + cells.feature
        )
        answers = np.full(len(self.asked), UNKNOWN, np.int32)
        answers[slots] = cells.value
        for at in np.flatnonzero(answers[slots] != cells.value)[:1]:
            last = np.flatnonzero(slots == slots[at])[-1]
            cell = self._name(cells.language[at], cells.feature[at])
            other = f"{cells.value[at]} on line {cells.line[at]} and {cells.value[last]} here"
            raise InputError(f"two answers for {cell}: {other}", path, int(cells.line[last]))
        return answers

    def _refuse_another_task(
        self,
        answers: NDArray[np.int32],
        lines: dict[int, int],
        strangers: dict[str, int],
        path: object,
    ) -> None:
        wanted = np.count_nonzero(self.asked_of)
        present = np.count_nonzero(self.asked_of[list(lines)])
        answered = np.count_nonzero(answers != UNKNOWN)
        if len(strangers) > max(2 if lines else 0, len(lines) / 10) and present < 0.9 * wanted:
            raise InputError(
                f"{len(strangers):,} of its languages ({some(strangers, 3)}) are not in "
                f"{self.task.name}: it is for another task, or has ISO codes for the task's own",
                path,
                next(iter(strangers.values())),
            )
        if not answered or (answered < len(answers) / 2 and present < len(lines) / 2):
            raise InputError(
                f"it answers {answered:,} of the {len(answers):,} asked cells of {self.task.name}: "
                "it is for another task or split, or was not filled in",
                path,
            )

    def _faults(
        self, cells: _Cells, answers: NDArray[np.int32], lines: dict[int, int]
    ) -> Iterator[Fault]:
        def each(kind: str, where: NDArray[np.bool_], say: Callable[[int], str]) -> Iterator[Fault]:
            for line, language, feature, value in zip(*cells.where(where), strict=True):
                yield Fault(kind, int(line), self._name(language, feature) + say(value))

        known = self.task.known[cells.language, cells.feature]
        asked = self.task.asked[cells.language, cells.feature]
        flat = cells.language * len(self.task.features) + cells.feature
        unanswered = self.asked[answers == UNKNOWN]
        left = np.isin(flat, unanswered)
        pairs = (cells.feature << 32) + cells.value
        unseen = np.searchsorted(self.shown, pairs) == np.searchsorted(self.shown, pairs, "right")
        changed = (known != UNKNOWN) & (cells.value >= 0) & (cells.value != known)
        yield from each("left as ?", left & (cells.value == UNKNOWN), lambda _: "")
        yield from each("unknown label", left & (cells.value == NO_SUCH_LABEL), lambda _: "")
        yield from each("value never shown", asked & (cells.value >= 0) & unseen, " is {}".format)
        yield from each("changed visible cell", changed, " is now {}".format)

        absent = np.divmod(unanswered[~np.isin(unanswered, flat[left])], len(self.task.features))
        for language, feature in zip(*absent, strict=True):
            if language in lines:
                yield Fault("missing cell", lines[language], self._name(language, feature))
        for language in sorted(set(absent[0].tolist()) - set(lines)):
            code, count = self.task.languages[language].code, self.asked_of[language]
            yield Fault("missing language", None, f"{code!r}, with {count} asked cell(s)")

    def _name(self, language: int, feature: int) -> str:
        return f"{self.task.features[feature].name} of {self.task.languages[language].code!r}"
