"""A job's submission, distributions and record on disk."""

import csv
import gzip
import io
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from walsbench.errors import InputError
from walsbench.formats.files import read_bytes, resolved, sha256
from walsbench.formats.outputs import Outputs
from walsbench.plugins.system import track_of
from walsbench.running.layout import PROBABILITIES_SUFFIX
from walsbench.running.order import FinishedRun
from walsbench.running.plan import Job
from walsbench.running.record import Record, is_unedited
from walsbench.running.watching import fingerprint
from walsbench.tasks.folder import FILES
from walsbench.tasks.model import UNKNOWN, Task
from walsbench.tasks.writing import submission_text
from walsbench.version import __version__


class Store:
    """The three files of one job. Its record is the proof that `run` wrote the other two."""

    def __init__(self, job: Job, force: bool) -> None:
        self.job, self.force = job, force
        self.submission, self.record = job.path, job.path.with_suffix(".json")
        self.probabilities = job.path.with_suffix(PROBABILITIES_SUFFIX)

    def claim(self, used: Iterable[Path] = ()) -> Outputs:
        """Raise unless the files may be written. `used` are more inputs, found as the job ran."""
        contender, task = self.job.contender, Path(self.job.sitting.source)
        inputs = [
            *(task / name for name in FILES.values()),
            *contender.declaration.code_files,
            *contender.declaration.setting_files.values(),
            *used,
        ]
        outputs = Outputs(inputs, self.force)
        files = (self.record, self.submission, self.probabilities)
        outputs.claim("run", *files, ours=self._is_ours)
        return outputs

    def is_finished(self) -> bool:
        """Whether the files are those of this very run, whole, from inputs that are unchanged."""
        record = self._earlier_record()
        if record is None or record.files is None or record.walsbench_version != __version__:
            return False
        folder = self.job.contender.declaration.folder
        files = {folder / name: digest for name, digest in record.files.items()}
        files[self.submission] = record.submission_sha256
        if record.probabilities_sha256:
            files[self.probabilities] = record.probabilities_sha256
        same = all(getattr(record, name) == value for name, value in self.job.identity.items())
        return same and all(fingerprint(path) == digest for path, digest in files.items())

    def save(self, answers: FinishedRun) -> None:
        """Write all in full before any replaces an earlier one. No earlier run's file is left."""
        job, task, declaration = self.job, self.job.sitting.task, self.job.contender.declaration
        values = np.full(task.known.shape, UNKNOWN, np.int32)
        values[task.asked.any(axis=1)] = np.maximum(answers.values, UNKNOWN)
        submission = submission_text(task, values).encode()
        probabilities = None
        if answers.probabilities is not None:
            probabilities = _probabilities_file(task, answers.probabilities)
        calls = answers.calls
        record = Record(
            **job.identity,
            name=job.name,
            description=declaration.description,
            track=track_of(declaration.resources),
            resources=declaration.resources,
            task=task.name,
            split=task.split,
            submission_sha256=sha256(submission),
            probabilities_sha256=sha256(probabilities) if probabilities else None,
            files=answers.files,
            walsbench_version=__version__,
            seconds=round(answers.seconds, 3),
            peak_memory_mb=round(answers.peak_memory / 2**20, 1),
            calls=len(calls) or None,
            input_tokens=sum(call.input_tokens for call in calls) or None,
            output_tokens=sum(call.output_tokens for call in calls) or None,
            command=job.command,
            notes=answers.notes,
        )
        outputs = self.claim(declaration.folder / name for name in answers.files)
        outputs.write(
            {
                self.submission: submission,
                self.probabilities: probabilities,
                self.record: record.to_json(),
            }
        )
        shutil.rmtree(job.checkpoints, ignore_errors=True)

    def _earlier_record(self) -> Record | None:
        with suppress(InputError):
            data = read_bytes(self.record)
            if (record := Record.parse(data, self.record)) and is_unedited(data):
                return record
        return None

    def _is_ours(self, target: Path) -> bool:
        if (record := self._earlier_record()) is None:
            return False
        checksums = (record.submission_sha256, record.probabilities_sha256)
        return target == resolved(self.record) or fingerprint(target) in checksums


def _probabilities_file(task: Task, probabilities: NDArray[np.float32]) -> bytes | None:
    """A gzipped long table of the asked cells' values that have any probability."""
    encoding, asking = task.encoding, np.flatnonzero(task.asked.any(axis=1))
    probabilities = np.where(task.asked[asking][:, encoding.feature], probabilities, 0)
    rows, columns = np.nonzero(probabilities)
    if not len(rows):
        return None
    totals = encoding.by_feature(probabilities)[rows, encoding.feature[columns]]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["language", "feature", "value", "probability"])
    writer.writerows(
        zip(
            (task.languages[row].code for row in asking[rows].tolist()),
            (task.features[feature].name for feature in encoding.feature[columns].tolist()),
            encoding.number[columns].tolist(),
            (f"{share:.7g}" for share in (probabilities[rows, columns] / totals).tolist()),
            strict=True,
        )
    )
    # Without a time in it, the same answers give the same bytes.
    return gzip.compress(text.getvalue().encode(), compresslevel=6, mtime=0)
