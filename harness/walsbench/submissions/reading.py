"""Reading a submission: its answers, and its faults. Nothing here looks at gold."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from walsbench.core.errors import InputError, some
from walsbench.core.limits import LIMITS, refuse_above
from walsbench.core.task import UNKNOWN, Task
from walsbench.files.delimited import NumberedRow
from walsbench.files.rows import rows_of
from walsbench.files.sigtyp_format import is_task_format, read_rows
from walsbench.files.table import head_of
from walsbench.submissions.matching import NO_SUCH_FEATURE, NO_SUCH_LABEL, Item, Languages, Meanings
from walsbench.submissions.probabilities import ProbabilityRows
from walsbench.submissions.tables import TOO_MANY_CELLS, AnswerTable, read_answers

_CELLS_OF_WALS = 1_000_000
"""A file may list that many cells, whatever the task."""
_ROUNDING = 0.05
"""How far above 1 a cell's probabilities may sum without a fault."""


@dataclass(frozen=True)
class Fault:
    """Something wrong with a file that can still be scored."""

    kind: str
    line: int | None
    detail: str


class Submission(NamedTuple):
    """What a file says, as it says it: its values need not be among the task's."""

    answers: NDArray[np.int32]
    """A value number or `UNKNOWN` for each asked cell, row by row."""
    faults: list[Fault]
    probabilities: ProbabilityRows | None


class _Cells(NamedTuple):
    """The cells of a file, in arrays of one length."""

    line: NDArray[np.int64]
    language: NDArray[np.int64]
    feature: NDArray[np.int64]
    value: NDArray[np.int64]
    probability: NDArray[np.float64]

    def where(self, rows: NDArray[np.bool_]) -> "_Cells":
        return _Cells._make(column[rows] for column in self)


class _Seen:
    """The first line of each of a file's languages, and of each that the task lacks."""

    def __init__(self, languages: Languages, path: object) -> None:
        self.languages, self.path = languages, path
        self.lines, self.strangers = dict[int, int](), dict[str, int]()

    def find(self, spelling: tuple[str, str, str], line: int) -> int:
        """The language's index from its code, name and family, or `UNKNOWN`."""
        try:
            language = self.languages.find(spelling)
        except ValueError as error:
            raise InputError(str(error), self.path, line) from None
        if language is None:
            self.strangers.setdefault(spelling[0] or spelling[1], line)
            refuse_above("languages", len(self.strangers), self.path, line)
            return UNKNOWN
        self.lines.setdefault(language, line)
        return language


class SubmissionReader:
    """Reads any number of files for one task, and parses each distinct spelling once."""

    def __init__(self, task: Task) -> None:
        self.task, self.meanings, self.languages = task, Meanings(task), Languages(task)
        self.asked = np.flatnonzero(task.asked)
        self.asked_of = task.asked.sum(axis=1)
        encoding = task.encoding
        self.most = 2 * task.known.size + _CELLS_OF_WALS
        shown = np.bincount(encoding.column[encoding.column >= 0], minlength=encoding.width) > 0
        self.shown = ((encoding.feature << 32) + encoding.number)[shown]

    def parse(self, data: bytes, path: object) -> Submission:
        """From a file's bytes, in any format. Raises an `InputError` if it cannot be scored."""
        if len(self.meanings) > LIMITS["values"]:  # more than any task has: an odd file came before
            self.meanings = Meanings(self.task)
        records = rows_of(data, path, limit="bytes in a submission").records
        head, seen = head_of(records, path), _Seen(self.languages, path)
        if is_task_format(head, self.meanings.features):
            cells = self._packed_cells(chain(head, records), seen, path)
        else:
            cells = self._table_cells(
                read_answers(head, records, path, self.meanings.features, self.most), seen, path
            )
        lines, strangers = seen.lines, seen.strangers
        faults = [Fault("unknown language", line, name) for name, line in strangers.items()]
        nameless = cells.where(cells.feature <= NO_SUCH_FEATURE)
        for index, first in zip(*np.unique(nameless.feature, return_index=True), strict=True):
            name = self.meanings.strangers[NO_SUCH_FEATURE - index]
            faults.append(Fault("unknown feature", int(nameless.line[first]), name))
        cells = cells.where(cells.feature > NO_SUCH_FEATURE)

        listed, cells = cells, self._likeliest(cells)
        answers = self._answers(cells.where(cells.value >= 0), path)
        self._refuse_another_task(answers, lines, strangers, path)
        faults += self._faults(cells, answers, lines)
        distributions = self._distributions(listed, faults)
        return Submission(answers, sorted(faults, key=lambda x: x.line or np.inf), distributions)

    @cached_property
    def asked_by_name(self) -> dict[tuple[str, str], int]:
        """Each asked cell's index, by its language's code and its feature's name."""
        languages, features = self.task.languages, self.task.features
        cells = enumerate(np.argwhere(self.task.asked).tolist())
        return {(languages[row].code, features[column].name): at for at, (row, column) in cells}

    def completed(self, given: ProbabilityRows) -> ProbabilityRows:
        """With each value once, and with each cell's probabilities summing to 1."""
        return given.without_repeats().completed(self.asked % len(self.task.features), self.shown)

    def _packed_cells(self, records: Iterable[NumberedRow], seen: _Seen, path: object) -> _Cells:
        """The cells of a file in the task's format."""
        rows, pairs = list[tuple[int, int, int]](), list[int]()  # line, language, number of cells
        for line, columns, items in read_rows(records, path):
            spelling = (
                columns.get("wals_code", ""),
                columns.get("name", ""),
                columns.get("family", ""),
            )
            if (language := seen.find(spelling, line)) != UNKNOWN:
                before = len(pairs)
                refuse_above("spellings of cells", max(len(items), len(self.meanings)), path, line)
                try:
                    pairs += chain.from_iterable(map(self.meanings.__getitem__, items))
                except ValueError as error:
                    raise InputError(str(error), path, line) from None
                if len(pairs) // 2 > self.most:
                    raise InputError(TOO_MANY_CELLS, path, line)
                rows.append((line, language, (len(pairs) - before) // 2))
        line_of, language_of, sizes = np.array(rows, np.int64).reshape(-1, 3).T
        feature, value = np.array(pairs, np.int64).reshape(-1, 2).T
        none = np.full(len(value), np.nan)
        return _Cells(line_of.repeat(sizes), language_of.repeat(sizes), feature, value, none)

    def _table_cells(self, answers: AnswerTable, seen: _Seen, path: object) -> _Cells:
        lines = answers.lines
        first = dict(zip(reversed(answers.languages), reversed(lines), strict=True))
        who = {x: seen.find(x, first[x]) for x in dict.fromkeys(answers.languages)}
        what: dict[Item, tuple[int, ...]] = {}
        items = dict.fromkeys(answers.items)
        refuse_above("spellings of cells", len(items), path)
        try:
            for item in items:
                what[item] = self.meanings[item]
            what |= self.meanings.as_labels(items)
        except ValueError as error:
            raise InputError(str(error), path, lines[answers.items.index(item)]) from None
        pairs = chain.from_iterable(map(what.__getitem__, answers.items))
        feature, value = np.fromiter(pairs, np.int64).reshape(-1, 2).T
        language = np.fromiter(map(who.__getitem__, answers.languages), np.int64)
        cells = _Cells(np.array(lines, np.int64), language, feature, value, answers.probabilities)
        return cells.where(language != UNKNOWN)

    def _flat(self, cells: _Cells) -> NDArray[np.int64]:
        return cells.language * len(self.task.features) + cells.feature

    def _likeliest(self, cells: _Cells) -> _Cells:
        """Of a cell's rows with a probability, only the likeliest. Ties go to the lower number."""
        given = ~np.isnan(cells.probability)
        if not given.any():
            return cells
        flat, rows = self._flat(cells), np.flatnonzero(given)
        rows = rows[np.lexsort((cells.value[rows], -cells.probability[rows], flat[rows]))]
        given[rows[np.unique(flat[rows], return_index=True)[1]]] = False
        return cells.where(~given)

    def _distributions(self, cells: _Cells, faults: list[Fault]) -> ProbabilityRows | None:
        """Those of the answered cells, if each of them has one. Adds to `faults`."""
        cells = cells.where(self.task.asked[cells.language, cells.feature] & (cells.value >= 0))
        lacking = np.isnan(cells.probability)
        if lacking.any() or not len(lacking):
            for at in np.flatnonzero(lacking & ~lacking.all())[:1]:
                name = self._name(cells.language[at], cells.feature[at])
                faults.append(Fault("no probability", int(cells.line[at]), name))
            return None
        slots = np.searchsorted(self.asked, self._flat(cells))
        given = ProbabilityRows(slots, cells.value, cells.probability).without_repeats()
        sums = np.bincount(given.cell, given.probability, len(self.asked))[slots]
        for at in np.flatnonzero(sums > 1 + _ROUNDING)[:1]:
            name = self._name(cells.language[at], cells.feature[at])
            detail = f"those of {name} sum to {sums[at]:.2f}, and were scaled"
            faults.append(Fault("probabilities", int(cells.line[at]), detail))
        return self.completed(given)

    def _answers(self, cells: _Cells, path: object) -> NDArray[np.int32]:
        cells = cells.where(self.task.asked[cells.language, cells.feature])
        slots = np.searchsorted(self.asked, self._flat(cells))
        answers = np.full(len(self.asked), UNKNOWN, np.int32)
        answers[slots] = cells.value
        for at in np.flatnonzero(answers[slots] != cells.value)[:1]:
            last = np.flatnonzero(slots == slots[at])[-1]
            cell = self._name(cells.language[at], cells.feature[at])
            other = f"'{cells.value[at]}' on line {cells.line[at]} and '{cells.value[last]}' here"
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
                f"{len(strangers):,} of its languages ({some(map(repr, strangers), 3)}) are not "
                f"in {self.task.name}: it is for another task, or has ISO codes for the task's own",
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
            for line, language, feature, value, _ in zip(*cells.where(where), strict=True):
                yield Fault(kind, int(line), self._name(language, feature) + say(value))

        known = self.task.known[cells.language, cells.feature]
        asked = self.task.asked[cells.language, cells.feature]
        flat = self._flat(cells)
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
