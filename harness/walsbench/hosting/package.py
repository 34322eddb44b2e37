"""`participants.zip`: all that participants get, and nothing that is secret."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import UTC
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import tomli_w

from walsbench.core.task import UNKNOWN, Task
from walsbench.datasets.access import DATABASES
from walsbench.files.sigtyp_tasks import submission_text
from walsbench.reports.render import markdown_text
from walsbench.splits.folds import Splits
from walsbench.tasks.about import public_about
from walsbench.tasks.folder import FILES, PARTS, task_files
from walsbench.tasks.hosted import HostedTask

ARCHIVE = "participants.zip"
TEMPLATES = Path(__file__).with_name("templates")
_IN_VECTORS = ("wals", "grambank", "translations")


def package_files(
    task: HostedTask, texts: Mapping[str, str], credit: str, answers_in: Collection[str]
) -> dict[str, str]:
    """The package of a task whose folder has these texts. It is made from visible cells alone.

    `answers_in` names the public databases that hold the answers.
    """
    public = task.blind()
    readme = _readme(task, credit, answers_in)
    files = {"README.md": readme, "example_submission.tsv": _example(public)}
    files |= {file: texts[file] for file in PARTS.values() if file in texts}
    if _has_dev(public):
        dev = replace(Splits(public).named("dev"), gold=None)
        files["dev_blinded.csv"] = task_files(dev)[PARTS["test"]]
    files[FILES["about"]] = tomli_w.dumps(public_about(public))
    if credit:
        files["CREDIT.txt"] = credit
    return files


def _readme(task: HostedTask, credit: str, answers_in: Collection[str]) -> str:
    """The data, the format, the rules and the scoring, explained to a participant."""
    return fill(
        "participants.md",
        task=task.blind(),
        rules=task.rules,
        live=bool(task.live),
        utc=UTC,
        answers_in={name: title for name, title in DATABASES.items() if name in answers_in},
        vectors_without=[name for name in _IN_VECTORS if name in answers_in],
        sizes={part: int((task.part == part).sum()) for part in PARTS},
        has_dev=_has_dev(task),
        credit=credit,
    )


def _has_dev(task: Task) -> bool:
    return bool((task.known[task.part == "dev"] != UNKNOWN).any())


def _example(task: Task) -> str:
    """A submission that gives each feature's commonest value."""
    return submission_text(task, np.broadcast_to(task.encoding.commonest(), task.known.shape))


def fill(template: str, **values: Any) -> str:
    """In a template, the filter `text` keeps a user's words from acting as Markdown or HTML."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["text"] = markdown_text
    return environment.get_template(template).render(values)
