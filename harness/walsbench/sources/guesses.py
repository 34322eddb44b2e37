"""Telling the guesses in our own outputs from the observations, when one is read back.

`formats/output_status.py` has the rule: a cell that still holds its guess is a gap.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from walsbench.core.errors import InputError
from walsbench.core.spelling import form_of, key
from walsbench.files.delimited import Rows
from walsbench.files.gaps import GAP
from walsbench.files.output_status import GUESSES, STATUS_CORNER, guess_in
from walsbench.files.table import InputTable, plain_table

Place = int | str
"""Where the table has one of the status table's languages or features, or else its name."""


def guesses_note(count: int) -> list[str]:
    return [f"{count:,} values are marked as guesses, and were read as gaps."] if count else []


def without_guessed_rows(table: InputTable, exact: bool) -> tuple[InputTable, int]:
    """A long table with gaps in place of its guesses, and how many those were.

    Where the user has changed a guess's value or its code, the other of the two is cleared.
    """
    if "status" in table.roles:
        rows = [at for at, status in enumerate(table["status"]) if key(status) in GUESSES]
    else:
        rows = [at for at, probability in enumerate(table["probability"]) if probability]
    if not rows:
        return table, 0
    form = str if exact else form_of
    values, codes, guessed = list(table["value"]), list(table["code_id"]), 0
    renamed = _renamed_guesses(table, rows)
    guesses = table["guess"] if "guess" in table.roles else _unrecorded_guesses(table)
    guessed_codes = table["guessed_code_id" if "guessed_code_id" in table.roles else "code_id"]
    for at in rows:
        if guesses[at] and form(values[at]) != form(guesses[at]):
            codes[at] = "" if codes[at] == guessed_codes[at] else codes[at]
        elif codes[at] and codes[at] != guessed_codes[at]:
            values[at] = ""
        elif at in renamed:
            values[at] = renamed[at]
        else:
            values[at], codes[at] = GAP, ""
            guessed += 1
    return table.having(value=values, code_id=codes), guessed


def _renamed_guesses(table: InputTable, rows: Sequence[int]) -> dict[int, str]:
    """Of these rows of guesses, those whose `Value_Name` was changed, with the value so named."""
    if not table.roles.keys() >= {"value_name", "guess"}:
        return {}
    cells = list(zip(table["feature"], table["value"], table["value_name"], strict=True))
    observed = {x for x, guess in zip(cells, table["guess"], strict=True) if not guess}
    values = {(feature, value) for feature, value, _ in observed}
    by_name = {(feature, key(name)): value for feature, value, name in sorted(observed)}
    renamed = {}
    for at in (at for at in rows if cells[at] not in observed):
        feature, value, name = cells[at]
        meant = by_name.get((feature, key(name)), name)
        if name and (feature, value) in values and meant != value:
            renamed[at] = meant
    return renamed


def _unrecorded_guesses(table: InputTable) -> list[str]:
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


def marks_guesses(rows: Rows) -> bool:
    """Whether a wide table comes with guesses. A sheet called `Status` may be the user's own."""
    return bool(rows.italics) or any(any(map(guess_in, fields)) for _, fields in rows.statuses)


def without_guessed_cells(
    table: InputTable, rows: Rows, codes: Sequence[str], ids: dict[str, int], exact: bool
) -> tuple[InputTable, int]:
    """A wide table with gaps in place of its guesses, and how many those were.

    `codes` has each row's language, and `ids` the column of each feature.
    """
    guessed = _guessed_cells(table, rows, codes, ids, exact)
    columns = [list(column) for column in table.columns]
    for row, column in guessed:
        columns[column][row] = GAP
    return replace(table, columns=columns), len(guessed)


def _guessed_cells(
    table: InputTable, rows: Rows, codes: Sequence[str], ids: dict[str, int], exact: bool
) -> list[tuple[int, int]]:
    """The row and column of each cell that still holds its guess."""
    form = str if exact else form_of

    def holds(row: int, column: int, guess: str) -> bool:
        return form(table.columns[column][row]) == form(guess)

    if rows.italics:
        return [cell for cell, guess in _by_look(table, rows, codes, ids) if holds(*cell, guess)]
    statuses = plain_table(rows.statuses, table.path)
    corner = statuses.header.index(STATUS_CORNER) if STATUS_CORNER in statuses.header else 0
    their_rows = _places(statuses.columns[corner], {code: at for at, code in enumerate(codes)})
    their_columns = _places(statuses.header, {x: at for at, x in enumerate(table.header)} | ids)
    guesses: dict[tuple[Place, Place], str] = {}
    for column, texts in zip(their_columns, statuses.columns, strict=True):
        meant = {text: guess for text in set(texts) if (guess := guess_in(text))}
        guesses |= {
            (x, column): meant[y] for x, y in zip(their_rows, texts, strict=True) if y in meant
        }

    # A guess that is not in its cell may have moved: with a new name, or among rows of one name.
    new_rows = sorted(set(range(len(codes))).difference(their_rows))
    new_columns = sorted(set(ids.values()).difference(their_columns))
    found, names, namesakes = [], table["name"], dict[str, list[int]]()
    for at, name in enumerate(names):
        if name and "code" not in table.roles:
            namesakes.setdefault(name, []).append(at)
    for (row, column), guess in guesses.items():
        match row, column:
            case int(row), int(column) if holds(row, column, guess):
                found.append((row, column))
            case int(row), int(column):
                others = (x for x in namesakes.get(names[row], ()) if (x, column) not in guesses)
                if any(holds(x, column, guess) for x in others):
                    cause = f"several rows are called {names[row]!r}, which mixes up their guesses"
                    raise InputError(f"{cause}. Name them apart in both tables", table.path)
            case str(old), int(column):
                for at in (x for x in new_rows if holds(x, column, guess)):
                    raise _name_error("language", old, codes[at], table.path)
            case int(row), str(old):
                for at in (x for x in new_columns if holds(row, x, guess)):
                    raise _name_error("feature", old, table.header[at], table.path)
    return [] if rows.borrowed and len(found) < len(guesses) / 2 else found


def _places(names: Sequence[str], places: dict[str, int]) -> list[Place]:
    loosely = {key(name): at for name, at in places.items()}
    return [places.get(name, loosely.get(key(name), name)) for name in names]


def _name_error(kind: str, old: str, new: str, path: object) -> InputError:
    cause = (
        f"its status table has guesses for the {kind} {old!r}, and the table has {new!r} instead"
    )
    advice = "If you renamed it, do so in the status table too. If not, delete it there"
    return InputError(f"{cause}. {advice}", path)


def _by_look(
    table: InputTable, rows: Rows, codes: Sequence[str], ids: dict[str, int]
) -> list[tuple[tuple[int, int], str]]:
    """A cell that looks predicted is its own guess, unless the review sheet lists another."""
    review = plain_table(rows.guesses, table.path)
    triples = zip(review["code"], review["feature"], review["value"], strict=True)
    listed = {(code, ids.get(feature)): value for code, feature, value in triples}
    places = {line: at for at, line in enumerate(table.lines)}
    cells = [(places[line], column) for line, column in rows.italics if line in places]
    return [((at, x), listed.get((codes[at], x)) or table.columns[x][at]) for at, x in cells]
