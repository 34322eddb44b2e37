"""A Codabench bundle of version 2, with a live and a final phase."""

import io
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import yaml

from walsbench.core.task import Task
from walsbench.hosting import scoring_program
from walsbench.hosting.contents import BundleContents, Files, harness_files, library_files, under
from walsbench.hosting.package import fill
from walsbench.tasks.hosted import HostedTask

IMAGE = "codalab/codalab-legacy:py312"
"""Codabench's own image with Python 3.12. Of its libraries, the scorer needs only NumPy 1.26."""
_LIBRARIES = ("lazy-loader", "webencodings", "openpyxl", "et-xmlfile")  # which the image lacks
_COMMAND = "python3 /app/program/score.py /app/input /app/output"

_DEFAULT_LENGTH = timedelta(days=90)
_SHORTEST, _LONGEST_FINAL = timedelta(days=1), timedelta(days=7)
_GAP = timedelta(seconds=1)  # a phase must start strictly after the last one ended
_UPLOADS, _UPLOADS_A_DAY = 100, 5  # Codabench's defaults, for a task without a limit
_LONGEST_TITLE = 200  # of the 256 characters that a name may have


class _Schedule(NamedTuple):
    """In UTC, as text: Codabench ignores a time zone, and cuts a YAML timestamp to midnight."""

    opens: str
    live_ends: str
    final_opens: str
    closes: str

    @classmethod
    def until(cls, deadline: datetime, now: datetime) -> "_Schedule":
        """The final phase takes the last week, or the last quarter of a shorter task."""
        opens = min(now, deadline - _SHORTEST)
        final_opens = deadline - min(_LONGEST_FINAL, (deadline - opens) / 4)
        moments = (opens, final_opens - _GAP, final_opens, deadline)
        return cls(*(f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S}" for moment in moments))


def pack(bundled: BundleContents) -> tuple[Files, list[str]]:
    """The bundle's files, and notes for the organiser."""
    task, rules = bundled.task, bundled.task.rules
    today = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    schedule = _Schedule.until(rules.deadline or today + _DEFAULT_LENGTH, today)
    competition = _competition(task, schedule)
    live, _ = competition["phases"]

    program: Files = {
        **harness_files(),
        "score.py": Path(scoring_program.__file__).read_bytes(),
        "metadata.yaml": yaml.safe_dump({"command": _COMMAND}),
    }
    for library in _LIBRARIES:
        program |= library_files(library)
    files: Files = {
        "competition.yaml": yaml.safe_dump(competition, sort_keys=False),
        "logo.png": _logo(task),
        "pages/overview.md": bundled.public_files["README.md"],
        "pages/taking-part.md": fill("taking-part.md", schedule=schedule, live=live, rules=rules),
        "pages/terms.md": fill("terms.md", credit=bundled.public_files.get("CREDIT.txt", "")),
        **under("starting_kit", bundled.public_files),
        **under("scoring_program", program),
    }
    for phase in scoring_program.PHASES:
        reference = {**bundled.secret_files, scoring_program.PHASE_FILE: phase}
        files |= under(f"{phase}_reference_data", reference)

    notes = [
        f"The live phase runs from {schedule.opens} to {schedule.live_ends}, and the final phase "
        f"until {schedule.closes} (UTC)."
    ]
    if not rules.deadline:
        notes.append("task.toml sets no deadline, so those dates are placeholders.")
    elif rules.deadline < datetime.now(UTC):
        notes.append("The deadline in task.toml has passed, so nobody will be able to enter.")
    notes.append("Upload it to Codabench as a zip, and read its terms before you publish it.")
    return files, notes


def _competition(task: HostedTask, schedule: _Schedule) -> dict[str, Any]:
    """Teams upload to the final phase themselves.

    Codabench can migrate entries to a later phase, but it then scores them with the reference
    data of the earlier one, which would pass live scores off as final.
    """
    title, limit = task.caption[:_LONGEST_TITLE], task.rules.limit
    live = {
        "name": "Live",
        "description": "Entries are scored on a secret share of the test languages.",
        "start": schedule.opens,
        "end": schedule.live_ends,
        "max_submissions": limit or _UPLOADS,
        "max_submissions_per_day": limit or _UPLOADS_A_DAY,
    }
    final = {
        "name": "Final",
        "description": "Each team's one entry is scored on the other test languages.",
        "start": schedule.final_opens,
        "end": schedule.closes,
        "max_submissions": 1,
        "max_submissions_per_day": 1,
    }
    columns = [
        {"index": index, "key": key, "title": key.title(), "sorting": "desc", "precision": 3}
        for index, key in enumerate(scoring_program.SCORES)
    ]
    rule = "Force_Best" if task.rules.counts == "best" else "Force_Last"
    return {
        "version": 2,
        "title": title,
        "description": "Predict the typological features of languages.",
        "image": "logo.png",
        "terms": "pages/terms.md",
        "docker_image": IMAGE,
        "registration_auto_approve": True,
        "enable_detailed_results": True,
        "can_participants_make_submissions_public": False,
        "pages": [
            {"title": "Overview", "file": "pages/overview.md"},
            {"title": "Taking part", "file": "pages/taking-part.md"},
        ],
        "tasks": [
            {
                "index": index,
                "name": f"{title}: {phase}",
                "description": f"The {phase} share of the test languages.",
                "scoring_program": "scoring_program/",
                "reference_data": f"{phase}_reference_data/",
            }
            for index, phase in enumerate(scoring_program.PHASES)
        ],
        "phases": [
            {"index": index, **phase, "tasks": [index], "starting_kit": "starting_kit/"}
            for index, phase in enumerate((live, final))
        ],
        "leaderboards": [
            {"title": "Accuracy", "key": "accuracy", "submission_rule": rule, "columns": columns}
        ],
    }


def _logo(task: Task) -> bytes:
    """Codabench requires one. This is a corner of the training data, as coloured squares."""
    from matplotlib.image import imsave

    cells, pixels = 8, 32
    corner = np.resize(task.known[task.part == "train"], (cells, cells))
    imsave(png := io.BytesIO(), np.kron(corner, np.ones((pixels, pixels))), cmap="Blues")
    return png.getvalue()
