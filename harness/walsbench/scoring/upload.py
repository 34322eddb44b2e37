"""One file that was handed in, with all that is known of it before it is read."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from walsbench.plugins.secrets import hide_in_name
from walsbench.running.layout import SAMPLE_FOLDER
from walsbench.running.record import Record
from walsbench.scoring.files import File


@dataclass(frozen=True)
class Listing:
    """What the organiser's table says of an entry."""

    display_name: str | None = None
    track: str | None = None
    contrastive: bool = False
    time: datetime | None = None


@dataclass(frozen=True)
class Upload:
    file: File
    root: Path
    """The folder of entries, from which the file's `parts` count."""
    name: str
    """Files share one only if they are the folds and seeds of one run."""
    team: str | None = None
    record: Record | None = None
    probabilities: File | None = None
    error: str | None = None
    """Why it has failed already."""
    doubt: str | None = None
    """What it seems to be instead. It is then an entry if it reads as one, and else passed over."""
    listing: Listing = Listing()

    @property
    def location(self) -> str:
        return hide_in_name(self.file.location)

    @property
    def is_sample(self) -> bool:
        """Whether it lies in the folder of the fold or seed that its record names."""
        return any(x in sample_folders(self.record) for x in self.file.parts[-2:-1])

    @property
    def owner(self) -> str | Path:
        """Equal for the entries of one team. A file or zip outside any team is its own."""
        return self.team or self.root / self.file.parts[0]


def sample_folders(record: Record | None) -> list[str]:
    """Those in which `run` may have put the file of this record."""
    folders = (record.split, f"seed-{record.seed}") if record else ()
    return [folder for folder in folders if SAMPLE_FOLDER.fullmatch(folder)]
