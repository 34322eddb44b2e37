"""Telling the guesses in our own outputs from the observations, when one is read back.

`formats/output_status.py` has the rule: a cell that still holds its guess is a gap.
"""

from collections import Counter
from collections.abc import Sequence

from walsbench.errors import InputError, some
from walsbench.formats.cells import key
from walsbench.formats.delimited import Rows
from walsbench.formats.gaps import GAP
from walsbench.formats.output_status import GUESSES, STATUS_CORNER, guess_in
from walsbench.formats.table import Table, table_of
from walsbench.sources.doubts import form_of


def guesses_note(count: int) -> list[str]:
    return [f"{count:,} values are marked as guesses, and were read as gaps."] if count else []


def without_guessed_rows(table: Table, exact: bool) -> tuple[Table, list[int]]:
    """A long table with gaps in place of its guesses, and the rows that held those.

    Where the user has changed a guess's value or its code, the other of the two is cleared.
    """
    if "status" in table.roles:
        rows = [at for at, status in enumerate(table["status"]) if key(status) in GUESSES]
    else:
        rows = [at for at, probability in enumerate(table["probability"]) if probability]
    if not rows:
        return table, []
    form = str if exact else form_of
    values, codes, guessed = list(table["value"]), list(table["code_id"]), []
    guesses = table["guess"] if "guess" in table.roles else _unrecorded_guesses(table)
    guessed_codes = table["guessed_code_id" if "guessed_code_id" in table.roles else "code_id"]
    for at in rows:
        if guesses[at] and form(values[at]) != form(guesses[at]):
            codes[at] = "" if codes[at] == guessed_codes[at] else codes[at]
        elif codes[at] and codes[at] != guessed_codes[at]:
            values[at] = ""
        else:
            values[at], codes[at] = GAP, ""
            guessed.append(at)
    return table.having(value=values, code_id=codes), guessed


def _unrecorded_guesses(table: Table) -> list[str]:
    """Release 0.1.0 recorded no guess, but beside it the code or the name that such values have."""
    beside = table["code_id" if "code_id" in table.roles else "value_name"]
    rows = list(zip(table["feature"], beside, table["value"], strict=True))
    counts = Counter(rows)
    usual = {row[:2]: row for row, _ in reversed(counts.most_common())}

    def guess(row: tuple[str, str, str]) -> str:
        _, name, value = row
        fits = not name or name == value or " + " in name or counts[row] == counts[usual[row[:2]]]
        return value if fits else usual[row[:2]][2]

    return list(map(guess, rows))


def guessed_cells(
    table: Table, rows: Rows, codes: Sequence[str], features: dict[str, int], exact: bool
) -> list[tuple[int, int]]:
    """The row and column of each cell of a wide table that still holds its guess.

    `features` has the column of each feature's ID.
    """
    form = str if exact else form_of
    guesses = _by_look(table, rows, codes, features) if rows.italics else {}
    if rows.statuses and rows.statuses[0][1][0] == STATUS_CORNER:
        statuses = table_of(rows.statuses[0][1], iter(rows.statuses[1:]), table.path)
        their_rows = _places("language", statuses.columns[0], codes, table.path)
        their_columns = _places("feature", statuses.header[1:], list(features), table.path)
        columns = list(features.values())
        for column, texts in zip(their_columns, statuses.columns[1:], strict=True):
            meant = {text: guess_in(text) for text in set(texts)}
            for row, text in zip(their_rows, texts, strict=True):
                if row is not None and column is not None and (guess := meant[text]):
                    guesses[row, columns[column]] = guess
    return [x for x, guess in guesses.items() if form(table.columns[x[1]][x[0]]) == form(guess)]


def _places(
    kind: str, theirs: Sequence[str], ours: Sequence[str], path: object
) -> list[int | None]:
    """Where the table has each of the status table's names. A renamed one would hide guesses."""
    places = {key(x): at for at, x in enumerate(ours)} | {x: at for at, x in enumerate(ours)}
    found = [places.get(name, places.get(key(name))) for name in theirs]
    lost = [name for name, at in zip(theirs, found, strict=True) if at is None]
    if lost and (new := [ours[at] for at in sorted(set(range(len(ours))).difference(found))]):
        cause = f"its status table has the {kind} {some(lost)}, and the table has {some(new)}"
        advice = "Rename it in the status table too, or delete it there, so that no guess is lost"
        raise InputError(f"{cause}. {advice} track of", path)
    return found


def _by_look(
    table: Table, rows: Rows, codes: Sequence[str], features: dict[str, int]
) -> dict[tuple[int, int], str]:
    """A cell that looks predicted is its own guess, unless the review sheet lists another."""
    listed = {}
    if rows.guesses:
        review = table_of(rows.guesses[0][1], iter(rows.guesses[1:]), table.path)
        triples = zip(review["code"], review["feature"], review["value"], strict=True)
        listed = {(code, features.get(feature)): value for code, feature, value in triples}
    places = {line: at for at, line in enumerate(table.lines)}
    cells = [(places[line], column) for line, column in rows.italics if line in places]
    return {(at, x): listed.get((codes[at], x)) or table.columns[x][at] for at, x in cells}
