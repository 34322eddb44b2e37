"""Keeping keys and passwords out of records, file names and messages."""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from typing import Any

HIDDEN = "***"

_SECRET_WORD = re.compile(r"(secret|password|passwd|passphrase|credential|apikey|apitoken)s?$")
_SECRET_LAST_WORDS = {"key", "keys", "token", "auth", "authorization", "bearer"}
# What says where a secret is kept, as in `api_key_file`, is not one.
_POINTING_LAST_WORDS = {"file", "path", "dir", "folder", "env", "var", "variable", "name"}
# Nor are the keys of tables and the tokens of a vocabulary, as in `sort_key` and `pad_token`.
_OTHER_KINDS = re.compile(
    r"sort|join|group|primary|cache|lookup|feature|language|public"
    r"|pad|mask|unk|unknown|sep|cls|bos|eos|start|end|stop"
)
_ADDRESS_PASSWORD = re.compile(r"(?<=://)[^\s/?#]+(?=@)")
_ADDRESS_PARAMETER = re.compile(r"(?<=[?&])([\w-]+)=([^\s&#'\"]+)")
# A shorter value would match ordinary words, and is no key.
_SHORTEST_IN_SETTING, _SHORTEST_IN_ENVIRONMENT = 4, 8

_guarded: set[str] = set()


@lru_cache(maxsize=1024)
def is_named_like_secret(name: str) -> bool:
    """True of `api_key`, `HF_TOKEN` and `dbPassword`, but not of `max_tokens` or `sort_key`."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    if not words or words[-1] in _POINTING_LAST_WORDS:
        return False
    if any(map(_SECRET_WORD.search, words)) or "apikey" in "".join(words):
        return True
    of_another_kind = len(words) > 1 and _OTHER_KINDS.fullmatch(words[-2])
    return words[-1] in _SECRET_LAST_WORDS and not of_another_kind


def guard(values: Iterable[str]) -> None:
    """From here on, `hide` hides these too."""
    _guarded.update(values)


def hide(text: str, more: Iterable[str] = ()) -> str:
    """The text without guarded values, the environment's secrets, or an address's credentials."""
    in_environment = (os.environ[name].strip() for name in os.environ if is_named_like_secret(name))
    secrets = {x for x in in_environment if len(x) >= _SHORTEST_IN_ENVIRONMENT}
    secrets |= {x for x in (*_guarded, *more) if len(x) >= _SHORTEST_IN_SETTING}
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, HIDDEN).replace(repr(secret)[1:-1], HIDDEN)
    text = _ADDRESS_PASSWORD.sub(HIDDEN, text)
    return _ADDRESS_PARAMETER.sub(hide_assigned, text)


def hide_within(value: Any, more: Collection[str] = ()) -> Any:
    """A JSON value with `hide` applied throughout, and no text under a name like a secret's."""
    if isinstance(value, Mapping):
        return {
            hide(name, more): HIDDEN if looks_secret(name, item) else hide_within(item, more)
            for name, item in value.items()
        }
    if isinstance(value, list):
        return [hide_within(item, more) for item in value]
    return hide(value, more) if isinstance(value, str) else value


def looks_secret(name: str, value: object) -> bool:
    """Whether it is text, or a list of texts, under a name like a secret's."""
    items = value if isinstance(value, list | tuple) else [value]
    return is_named_like_secret(name) and any(isinstance(item, str) and item for item in items)


def hide_assigned(match: re.Match[str]) -> str:
    """A match of `NAME=VALUE`, without the value if the name is like a secret's."""
    return f"{match[1]}={HIDDEN}" if is_named_like_secret(match[1]) else match[0]
