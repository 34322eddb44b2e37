"""The JSON record that lies beside each submission that `run` wrote."""

from __future__ import annotations

import json
import re
from dataclasses import asdict, dataclass, fields
from typing import Any

from walsbench.core.errors import InputError
from walsbench.files.disk import sha256
from walsbench.migrations.runs import record_from_format_1
from walsbench.plugins.secrets import hide_within, looks_secret

FORMAT, VERSION = "walsbench-run", 2
SAMPLE_FOLDER = re.compile(r"(fold|seed)-\d+")
"""A subfolder in which `run` puts the files of one fold or one seed."""
_TYPES: dict[str, Any] = {
    "str": str,
    "str | None": str | None,
    "int": int,
    "int | None": int | None,
    "float": int | float,
    "bool": bool,
    "list": list,
    "dict": dict,
    "dict | None": dict | None,
}


@dataclass(frozen=True)
class Record:
    name: str
    """The run's name: the system's, and what differs from its defaults."""
    system: str
    description: str
    settings: dict[str, Any]
    seed: int
    track: str
    resources: list[str]
    task: str
    split: str
    data_sha256: str
    """`Task.checksum` of that split, whole and with its real names."""
    code_sha256: str
    """Of the file that declares the system, and of the files that its settings name."""
    submission_sha256: str
    walsbench_version: str
    seconds: float
    peak_memory_mb: float
    command: str
    """What repeats the run."""
    notes: dict[str, Any]
    limit: int | None = None
    """How many cells were asked, if they were only a sample of the split's."""
    anonymised: bool = False
    calls: int | None = None
    """The calls to a service that the answers rest on, cached ones too, if the system counts."""
    input_tokens: int | None = None
    output_tokens: int | None = None
    probabilities_sha256: str | None = None
    """Of the distributions beside the submission, if the system gave any."""
    files: dict[str, str] | None = None
    """The fingerprint of each of the system's `reads`, or `None` if it declares none."""

    @property
    def sample_folders(self) -> list[str]:
        """The subfolders in which `run` may have put this run."""
        return [x for x in (self.split, f"seed-{self.seed}") if SAMPLE_FOLDER.fullmatch(x)]

    def to_json(self) -> bytes:
        document = _redacted({"format": FORMAT, "format_version": VERSION, **asdict(self)})
        document["record_sha256"] = _seal(document)
        return json.dumps(document, indent=2, ensure_ascii=False).encode() + b"\n"

    @classmethod
    def parse(cls, data: bytes, path: object) -> Record | None:
        """The record in a JSON file, or `None` if the file is something else."""
        try:
            document = json.loads(data)
            if not isinstance(document, dict) or document.get("format") != FORMAT:
                return None
            json.dumps(document, allow_nan=False)  # no report could hold NaN or infinity
        except (ValueError, RecursionError) as error:
            raise InputError(f"it is damaged, or is no run record ({error})", path) from None
        version = document.get("format_version")
        if version == 1:
            document = record_from_format_1(document)
        elif version != VERSION:
            raise InputError(f"record format {version} needs a newer walsbench", path)
        for field in fields(cls):
            kind = _TYPES[re.sub(r"\[.*\]", "", str(field.type))]
            if not isinstance(document.get(field.name, ...), kind):
                raise InputError(f"the run record has no valid {field.name!r}", path)
        if document["track"] not in ("constrained", "unconstrained"):
            raise InputError("the run record has no valid 'track'", path)
        document = _redacted(document)  # it may be older than the hiding of secrets, or edited
        return cls(**{field.name: document[field.name] for field in fields(cls)})


def is_unedited(data: bytes) -> bool:
    """Whether a record that parses still says what `run` wrote."""
    document = json.loads(data)
    return bool(document.pop("record_sha256", None) == _seal(document))


def _redacted(document: dict[str, Any]) -> dict[str, Any]:
    """With the secrets hidden in every field that can quote a setting."""
    secrets = [str(x) for name, x in document["settings"].items() if looks_secret(name, x)]
    quoting = ("name", "description", "settings", "resources", "command", "notes")
    return document | {name: hide_within(document[name], secrets) for name in quoting}


def _seal(document: dict[str, Any]) -> str:
    return sha256(json.dumps(document, sort_keys=True).encode())
