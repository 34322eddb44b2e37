"""The value that a model's reply names."""

import re
from collections.abc import Mapping

_THINKING = re.compile(r"^.*[<\[]/think(?:ing)?[>\]]|[<\[]think(?:ing)?[>\]].*", re.DOTALL)
_ENCLOSED = re.compile(r"\\boxed\{((?:[^{}]|\{[^{}]*\})*)\}|<answer>([^<]*)</answer>")
_TEX_COMMAND = re.compile(r"\\(?:text\w*|math\w+)")
_MARKUP = re.compile(r"[*`\"“”{}\[\]]")
_BEFORE_ANSWER = re.compile(r"^.*\banswer(?: is\b| would be\b|:):?", re.DOTALL)
_BEFORE_VALUE = re.compile(r"(?:^|\b(?:is|has|be)\b:?|:)\s*(?:(?:value|option|number)\s)?")
_NUMBER = re.compile(r"\(?(?P<number>[0-9]{1,9})(?P<mark>[.):,]| [-–(])?(?P<rest>.*)")


def value_named(reply: str, labels: Mapping[int, str]) -> int | None:
    """The one legal value that a reply gives as its answer, by number or by label.

    `3`, `3. SVO`, `**SVO**` and `The answer is 3` all name one. A number or a label in the middle
    of other talk does not, and nor does a reply that gives several.
    """
    plain_labels = {number: _plain(label) for number, label in labels.items()}
    text = _THINKING.sub("", reply.casefold())
    if enclosed := _ENCLOSED.findall(text):
        text = _TEX_COMMAND.sub("", "".join(enclosed[-1]))
    text = _BEFORE_ANSWER.sub("", _MARKUP.sub("", text))
    named = {_value_in(_plain(line), plain_labels) for line in text.splitlines()} - {None}
    return named.pop() if len(named) == 1 else None


def _value_in(line: str, labels: Mapping[int, str]) -> int | None:
    """What a line starts with, or else what it says that something is."""
    starts = (_value_at_start(line[x.end() :], labels) for x in _BEFORE_VALUE.finditer(line))
    return next((value for value in starts if value is not None), None)


def _value_at_start(text: str, labels: Mapping[int, str]) -> int | None:
    """A label may be a number or start with one, so the readings are tried in this order."""
    match = _NUMBER.match(text)
    number = int(match["number"]) if match and int(match["number"]) in labels else None
    rest = match["rest"].strip() if match else ""
    if number is not None and (not rest or _is_label(rest, labels[number])):  # `3`, `3. SVO`
        return number
    if by_label := [value for value, label in labels.items() if _is_label(text, label)]:  # `SVO`
        return by_label[0] if len(by_label) == 1 else None
    is_set_off = match and match["mark"] and not rest[:1].isdecimal()  # `3, since`, and not `3.5`
    return number if is_set_off else None


def _is_label(text: str, label: str) -> bool:
    """Whether the text is the label, alone or with more sentences after it."""
    return bool(label) and (text in (label, f"{label}.") or text.startswith(f"{label}. "))


def _plain(text: str) -> str:
    return " ".join(_MARKUP.sub("", text).casefold().split())
