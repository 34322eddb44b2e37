"""Codabench's scoring program. A bundle holds a copy of this file, beside one of the harness.

It is given a folder with the task in `ref/` and one unzipped upload in `res/`, and a folder for
its results. The team that made the upload can read all that it writes and prints.
"""

import json
import sys
from dataclasses import replace
from html import escape
from pathlib import Path

from walsbench.core.errors import WalsbenchError, locate, printable
from walsbench.core.task import Task
from walsbench.entries.entry import Entry, first_of_each_kind
from walsbench.entries.finding import find_entries
from walsbench.entries.reading import read_entries
from walsbench.files.disk import read_text, write_text
from walsbench.hosting.entering import only_entry
from walsbench.ranking.breakdowns import overall
from walsbench.ranking.entrants import SECRET_DIGITS
from walsbench.reports.scores import FAULTS_OF_A_KIND
from walsbench.tasks.hosted import live_board
from walsbench.tasks.loading import load_task

PHASES = ("live", "final")
PHASE_FILE = "phase.txt"
SCORES = ("macro", "micro")
_WORKERS_FILE = ("metadata",)
"""The worker puts it among the files of every upload."""


def main(inputs: Path, outputs: Path) -> int:
    """Without `scores.json`, Codabench fails the upload and does not count it against the limit."""
    upload, page = inputs / "res", outputs / "detailed_results.html"
    try:
        task = load_task(inputs / "ref")
        task = replace(task, name=task.title or "the task")  # and not its folder's name here
        is_live = read_text(inputs / "ref" / PHASE_FILE).strip() == "live"
        scored = live_board(task) if is_live else task
        entry = only_entry(_read(upload, scored), scored)
    except WalsbenchError as error:
        causes = str(error).replace(f"{upload}/", "").replace(str(upload), "the upload")
        write_text(page, _page("Not scored", causes.splitlines()))
        print(causes, file=sys.stderr)
        return 1

    scores = {name: round(overall(entry)[name], SECRET_DIGITS) for name in SCORES}
    lines = [f"{name.title()} accuracy: {score:.3f}" for name, score in scores.items()]
    lines.append(f"Unanswered cells, in all the test languages: {entry.missing:,}")
    lines += _faults(upload, task)
    write_text(outputs / "scores.json", json.dumps(scores))
    write_text(page, _page("Live score" if is_live else "Final score", lines))
    return 0


def _read(upload: Path, task: Task) -> list[Entry]:
    entries = [x for x in find_entries(upload) if x.file.parts != _WORKERS_FILE]
    read_entries(entries, task)
    return entries


def _faults(upload: Path, task: Task) -> list[str]:
    """What `validate` tells a participant: found without gold, so that none gives it away."""
    faults = [x for entry in _read(upload, task.blind()) for x in entry.faults]
    firsts = first_of_each_kind(faults, FAULTS_OF_A_KIND, "`walsbench validate` can list all")
    return [locate(f"{x.kind}: {x.detail}", x.line and f"Line {x.line}") for x in firsts]


def _page(title: str, lines: list[str]) -> str:
    paragraphs = "".join(f"<p>{escape(printable(line))}</p>\n" for line in lines)
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'">\n'
        f"<title>{title}</title>\n<h1>{title}</h1>\n{paragraphs}</html>\n"
    )


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
