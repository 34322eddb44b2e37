"""Runs of release 0.1.0, whose records are of format 1."""

import re
from typing import Any

from walsbench.plugins.secrets import hide_assigned

_SETTING_IN_NAME = re.compile(r"(?<=[-,])(\w+)=([^,/\s]+)")
_ADDED_IN_FORMAT_2: dict[str, Any] = {
    "limit": None,
    "anonymised": False,
    "calls": None,
    "input_tokens": None,
    "output_tokens": None,
    "probabilities_sha256": None,
    "files": None,
}


def record_from_format_1(document: dict[str, Any]) -> dict[str, Any]:
    return document | _ADDED_IN_FORMAT_2


def without_secret(name: str) -> str:
    """A run's name or path without the secret in `mine-api_key=abc`, as 0.1.0 named its files."""
    return _SETTING_IN_NAME.sub(hide_assigned, name)
