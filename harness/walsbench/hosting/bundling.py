"""`bundle`: a task, packed for a platform that takes the entries and shows the board."""

import os
from dataclasses import dataclass
from pathlib import Path

from walsbench.core.errors import UsageError, unknown
from walsbench.files.archives import zipped
from walsbench.files.outputs import Outputs
from walsbench.hosting import codabench, github
from walsbench.hosting.contents import BundleContents
from walsbench.tasks.folder import FILES

_PLATFORMS = {"codabench": codabench, "github": github}


@dataclass(frozen=True)
class Bundle:
    path: Path
    """The zip or the folder. It holds the gold."""
    notes: tuple[str, ...]
    """What the organiser should check, and do next."""


def bundle(
    task: str | os.PathLike[str], platform: str, out: str | os.PathLike[str], *, force: bool = False
) -> Bundle:
    """Pack a task's folder for `codabench` or `github`. The task needs a live share.

    `out` is a zip if its name ends in `.zip`, and else a folder.
    """
    if platform not in _PLATFORMS:
        raise unknown("platform", platform, _PLATFORMS)
    folder, out = Path(task), Path(out)
    is_zip = out.suffix.lower() == ".zip"
    if out.suffix[1:].isalpha() and not is_zip and not out.is_dir():
        raise UsageError(f"{out}: a bundle is a folder, or a file whose name ends in .zip.")
    files, notes = _PLATFORMS[platform].pack(BundleContents.of(folder))
    contents = {out: zipped(files)} if is_zip else {out / name: x for name, x in files.items()}
    outputs = Outputs([folder, *(folder / file for file in FILES.values())], force)
    outputs.claim("bundle", *contents)
    outputs.write(contents)
    return Bundle(out, tuple(notes))
