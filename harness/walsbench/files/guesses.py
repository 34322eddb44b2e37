"""How a table tells a guess from an observation: what the writers and the readers agree on.

In a table with a row per language, the cell says so: a guess ends in a question mark. In a table
with a row per value, the row says so, in the columns `Status` and `Predicted_Value`.
"""

import re

GUESS_MARK = "?"

GUESSES = ("predicted", "looked up")
"""The statuses of values that are not the source's own."""

STATUS, PREDICTED_VALUE = "Status", "Predicted_Value"
PREDICTED_CODE = "Predicted_Code_ID"
"""In CLDF, where either the value or the code may be edited."""

_MARKED = re.compile(r"(?!#\w+\?)(.*[^\s?？(])\s*(?:[?？]+|\(\?+\))", re.DOTALL)  # not `#NAME?`


def guess_in(text: str) -> str | None:
    """The value that a cell such as `SOV?` or `yes (?)` proposes, or else `None`."""
    return (
        match[1] if text.endswith(("?", "？", ")")) and (match := _MARKED.fullmatch(text)) else None
    )
