"""Telling the guesses in a table with a row per value from its observations.

A row whose status is that of a guess is a gap, unless the user has changed its value.
"""

from collections.abc import Sequence

from walsbench.core.spelling import form_of, key
from walsbench.files.gaps import GAP
from walsbench.files.guesses import GUESSES
from walsbench.files.table import InputTable
from walsbench.migrations.filled_tables import unrecorded_guesses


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
    guesses = table["guess"] if "guess" in table.roles else unrecorded_guesses(table)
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
