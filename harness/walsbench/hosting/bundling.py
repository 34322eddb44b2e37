"""`bundle`: a task, packed for its participants or for a platform that takes their entries."""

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
_PARTICIPANTS = "participants"


@dataclass(frozen=True)
class Bundle:
    path: Path
    """The zip or the folder. One for a platform holds the gold."""
    notes: tuple[str, ...]
    """What the organiser should check, and do next."""


def bundle(
    task: str | os.PathLike[str], platform: str, out: str | os.PathLike[str], *, force: bool = False
) -> Bundle:
    """Pack a task's folder for `codabench` or `github`. The task needs a live share.

    `participants` gives their package again, as after a change to the rules.
    `out` is a zip if its name ends in `.zip`, and else a folder.
    """
    if platform not in (choices := (*_PLATFORMS, _PARTICIPANTS)):
        raise unknown("platform", platform, choices)
    folder, out = Path(task), Path(out)
    is_zip = out.suffix.lower() == ".zip"
    if out.suffix[1:].isalpha() and not is_zip and not out.is_dir():
        raise UsageError(f"{out}: a bundle is a folder, or a file whose name ends in .zip.")
    if platform == _PARTICIPANTS:  # it is of the kind that `split` wrote, and may replace that
        package = BundleContents.of(folder, needs_live_share=False).public_files
        kind, files, notes = "task", dict(package), []
    else:
        kind, (files, notes) = "bundle", _PLATFORMS[platform].pack(BundleContents.of(folder))
    contents = {out: zipped(files)} if is_zip else {out / name: x for name, x in files.items()}
    outputs = Outputs([folder, *(folder / file for file in FILES.values())], force)
    outputs.claim(kind, *contents)
    outputs.write(contents)
    return Bundle(out, tuple(notes))
