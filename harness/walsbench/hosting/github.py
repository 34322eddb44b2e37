"""A private GitHub repository of gold and entries, whose workflow publishes the board."""

import sys
from importlib import metadata

from walsbench.files.archives import zipped
from walsbench.hosting.contents import BundleContents, Files, harness_files, under
from walsbench.hosting.package import ARCHIVE, fill

LIBRARIES = (
    "click",
    "jinja2",
    "lazy-loader",
    "numpy",
    "openpyxl",
    "platformdirs",
    "pooch",
    "requests",
    "rich",
    "webencodings",
)
"""What `leaderboard` needs. The systems' libraries would take minutes to install on every push."""


def pack(bundled: BundleContents) -> tuple[Files, list[str]]:
    """The repository's files, and notes for the organiser."""
    requirements = "".join(f"{name}=={metadata.version(name)}\n" for name in LIBRARIES)
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    files: Files = {
        "README.md": fill("repository.md", task=bundled.task),
        ".github/workflows/board.yml": fill("workflow.yml", python=python),
        ".gitattributes": "# Run records hold checksums, so line ends must stay.\n* -text\n",
        "entries/.gitkeep": "",
        "public/" + ARCHIVE: zipped(bundled.public_files),
        "scorer.zip": zipped(harness_files() | {"requirements.txt": requirements}),
        **under("task", bundled.secret_files),
    }
    return files, ["Push it to a PRIVATE repository. Its README.md has the next steps."]
