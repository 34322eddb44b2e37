"""The JSON record that lies beside each submission that `run` wrote."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, fields
from typing import Any

from walsbench.errors import InputError
from walsbench.formats.files import decode, sha256

FORMAT, VERSION = "walsbench-run", 1
_TYPES: dict[str, Any] = {"str": str, "int": int, "float": int | float, "list": list, "dict": dict}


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
    """`Task.checksum` of that split."""
    code_sha256: str
    """Of the file that declares the system, and of the files that its settings name."""
    submission_sha256: str
    walsbench_version: str
    seconds: float
    peak_memory_mb: float
    command: str
    """What repeats the run."""
    notes: dict[str, Any]

    def to_json(self) -> str:
        document = {"format": FORMAT, "format_version": VERSION, **asdict(self)}
        document["record_sha256"] = _seal(document)
        return json.dumps(document, indent=2, ensure_ascii=False) + "\n"

    @classmethod
    def parse(cls, data: bytes, path: object) -> Record | None:
        """The record in a JSON file, or `None` if the file is something else."""
        if FORMAT.encode() not in data.replace(b"\0", b""):
            return None
        try:
            document = json.loads(decode(data, path))
            json.dumps(document, allow_nan=False)  # no report could hold NaN or infinity
            version = document["format_version"]
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise InputError(f"the run record is damaged ({error})", path) from None
        if version != VERSION:
            raise InputError(f"record format {version} needs a newer walsbench", path)
        for field in fields(cls):
            kind = _TYPES[str(field.type).partition("[")[0]]
            if not isinstance(document.get(field.name), kind):
                raise InputError(f"the run record has no valid {field.name!r}", path)
        if document["track"] not in ("constrained", "unconstrained"):
            raise InputError("the run record has no valid 'track'", path)
        return cls(**{field.name: document[field.name] for field in fields(cls)})


def is_unedited(data: bytes, path: object) -> bool:
    """Whether a record that parses still says what `run` wrote."""
    document = json.loads(decode(data, path))
    return bool(document.pop("record_sha256", None) == _seal(document))


def _seal(document: dict[str, Any]) -> str:
    return sha256(json.dumps(document, sort_keys=True).encode())
