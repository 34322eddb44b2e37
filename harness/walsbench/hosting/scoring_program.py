"""Codabench's scoring program. A bundle holds a copy of this file, beside one of the harness.

It is given a folder with the task in `ref/` and one unzipped upload in `res/`, and a folder for
its results. The team that made the upload can read all that it writes and prints.
"""

import json
import sys
from html import escape
from pathlib import Path

from walsbench.core.errors import WalsbenchError, locate, printable, some
from walsbench.core.task import Task
from walsbench.entries.entry import Entry, having, refuse_if_none_is_scored
from walsbench.files.disk import read_text, write_text
from walsbench.ranking.breakdowns import overall
from walsbench.ranking.scoring import read_submissions
from walsbench.tasks.hosted import live_board
from walsbench.tasks.loading import load_task

PHASES = ("live", "final")
PHASE_FILE = "phase.txt"
SCORES = ("macro", "micro")
_MOST_FAULTS = 50


def main(inputs: Path, outputs: Path) -> int:
    """Without `scores.json`, Codabench fails the upload and does not count it against the limit."""
    upload, page = inputs / "res", outputs / "detailed_results.html"
    try:
        task = load_task(inputs / "ref")
        is_live = read_text(inputs / "ref" / PHASE_FILE).strip() == "live"
        entry = _only_entry(upload, live_board(task) if is_live else task)
    except WalsbenchError as error:
        causes = str(error).replace(f"{upload}/", "").replace(str(upload), "the upload")
        write_text(page, _page("Not scored", causes.splitlines()))
        print(causes, file=sys.stderr)
        return 1

    scores = {name: overall(entry)[name] for name in SCORES}
    lines = [f"{name.title()} accuracy: {score:.3f}" for name, score in scores.items()]
    lines.append(f"Unanswered cells, in all the test languages: {entry.missing:,}")
    lines += _faults(upload, task)
    write_text(outputs / "scores.json", json.dumps(scores))
    write_text(page, _page("Live score" if is_live else "Final score", lines))
    return 0


def _only_entry(upload: Path, task: Task) -> Entry:
    entries, _ = read_submissions(upload, task)
    refuse_if_none_is_scored(entries)
    entry, *others = having(entries, "ranked")
    if others:
        names = some(x.name for x in (entry, *others))
        raise WalsbenchError(f"The upload holds several entries: {names}. Upload one at a time.")
    if entry.task is not task:  # its record names dev, a fold or a sample
        raise WalsbenchError(f"{entry.name} answers {entry.caption}, and not the whole test set.")
    return entry


def _faults(upload: Path, task: Task) -> list[str]:
    """What `validate` tells a participant: found without gold, so that none gives it away."""
    faults = [x for entry in read_submissions(upload, task.blind())[0] for x in entry.faults]
    lines = [locate(f"{x.kind}: {x.detail}", x.line and f"Line {x.line}") for x in faults]
    more = [f"There are {len(lines) - _MOST_FAULTS:,} more faults."] * (len(lines) > _MOST_FAULTS)
    return lines[:_MOST_FAULTS] + more


def _page(title: str, lines: list[str]) -> str:
    paragraphs = "".join(f"<p>{escape(printable(line))}</p>\n" for line in lines)
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'">\n'
        f"<title>{title}</title>\n<h1>{title}</h1>\n{paragraphs}</html>\n"
    )


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
