"""The named datasets: where their files are, and downloading those that are absent."""

import os
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from walsbench.core.errors import InputError, WalsbenchError, some, unknown
from walsbench.core.progress import progress_bar
from walsbench.datasets.access import admit
from walsbench.files.disk import read_bytes, sha256, write_together

CHECKSUMS = Path(__file__).with_name("checksums")
_GITHUB = "https://raw.githubusercontent.com"
_WALS = f"{_GITHUB}/cldf-datasets/wals"
_WITHOUT_VALUES = ("languages", "parameters", "codes")  # the tables of a database that hold none
_QUIET_SECONDS = 3600  # for which an optional dataset is not tried again
_CC_BY = "https://creativecommons.org/licenses/by/4.0/"
SHARE_ALIKE = "https://creativecommons.org/licenses/by-sa/4.0/"
_PUBLIC_DOMAIN = "https://creativecommons.org/publicdomain/mark/1.0/"
_LICENCES = {
    _CC_BY: f"CC BY 4.0, {_CC_BY}",
    SHARE_ALIKE: f"CC BY-SA 4.0, {SHARE_ALIKE} (share what derives from it under the same licence)",
    _PUBLIC_DOMAIN: "public domain",
    "": "none stated",
}


@dataclass(frozen=True)
class Dataset:
    address: str
    citation: str = ""
    licence: str = ""
    """The address of its terms. It is empty where the publisher states none."""
    elsewhere: dict[str, str] = field(default_factory=dict)
    """The addresses of files that do not lie under `address`."""
    folder: Path | None = None
    """Where its files are, if they come with walsbench."""

    def address_of(self, file: str) -> str:
        return self.elsewhere.get(file, f"{self.address}/{file}")

    @property
    def credit(self) -> dict[str, str]:
        """The citation and the licence, under the names that CLDF's metadata gives them."""
        credit = {"dc:bibliographicCitation": self.citation, "dc:license": self.licence}
        return {name: text for name, text in credit.items() if text}


DATASETS = {
    "sigtyp2020": Dataset(
        f"{_GITHUB}/sigtyp/ST2020/b585e4954b84aa05496e7d7064990151238f14eb/data",
        "Bjerva et al. (2020), SIGTYP 2020 Shared Task: Prediction of Typological Features",
    ),
    "wals": Dataset(
        f"{_WALS}/014143f81be70ab2923a009035e03e051f4cc2f6/cldf",
        "Dryer and Haspelmath (eds.) (2013), The World Atlas of Language Structures Online, v2020",
        _CC_BY,
        {
            "languages-v2020.1.csv": f"{_WALS}/bc8a5f961013162ee1fb628d37c5ba0a8decdd28"
            "/cldf/languages.csv"
        },
    ),
    "udhr": Dataset(
        f"{_GITHUB}/eric-muller/udhr/f93dd614154c47fc4b85ec03d8d6f1abe97869ef/data/udhr",
        "United Nations (1948), Universal Declaration of Human Rights, and its translations",
    ),
    "grambank": Dataset(
        f"{_GITHUB}/grambank/grambank/7ae000cf740f93cdb3e4ec67010668d6795337a9/cldf",
        "Skirgård et al. (2023), Grambank v1.0.3, as tabulated by Graff et al. (2024)",
        _CC_BY,
        {
            "grambank_v.1.0.3.csv": f"{_GITHUB}/annagraff/crossling-curated"
            "/77a8cb9844ba23982fe8385c11e2e9d3c2ed9118/raw_data/grambank_v.1.0.3.csv"
        },
    ),
    "apics": Dataset(
        f"{_GITHUB}/cldf-datasets/apics/0ee22eaa135186d8cc4936ed6bbbbeb0640f0c93/cldf",
        "Michaelis, Maurer, Haspelmath and Huber (eds.) (2013), Atlas of Pidgin and Creole "
        "Language Structures Online",
        _CC_BY,
    ),
    "glottolog": Dataset(
        f"{_GITHUB}/glottolog/glottolog-cldf/b6d3ea20a1a305a94b1e8a1198943f26b7bd2756/cldf",
        "Hammarström, Forkel, Haspelmath and Bank (2024), Glottolog 5.1",
        _CC_BY,
    ),
    "uriel": Dataset(
        f"{_GITHUB}/antonisa/lang2vec/82ab4457ae3a45f552b8d70310ac2a259b44c62a/lang2vec/data",
        "Littell et al. (2017), URIEL and lang2vec",
        SHARE_ALIKE,
    ),
    "translations": Dataset(
        "https://github.com/davidbaines/ebible_data/tree/7ebecfb4649edc87bb489c491bc2945b7ee34dbe",
        "walsbench's measurements of the translations of eBible.org, in Baines's eBible corpus",
        "https://www.apache.org/licenses/LICENSE-2.0",
        folder=Path(__file__).with_name("shipped"),
    ),
    "land": Dataset(
        f"{_GITHUB}/martynafford/natural-earth-geojson/0b9a6ceb0a7032713abd9460ac1e995a9c60cd1e"
        "/110m/physical",
        "Natural Earth",
        _PUBLIC_DOMAIN,
    ),
}


def credit_notice(datasets: Iterable[str], credit: Mapping[str, str] | None = None) -> str:
    """What goes with an output that derives from these datasets, and from a source's `credit`."""
    licences = {
        given.get("dc:bibliographicCitation") or given.get("dc:title"): given.get("dc:license")
        for given in (credit or {}, *(DATASETS[name].credit for name in datasets))
    }
    return "\n".join(
        f"Derived from: {work}\nLicence: {_LICENCES.get(licence or '', licence)}\n"
        for work, licence in licences.items()
        if work
    )


def notice_path(output: Path) -> Path:
    """Where the notice goes for a file that has no room for it: `filled.csv.licence.txt`."""
    return output.with_name(f"{output.name}.licence.txt")


def fetch(name: str, files: Iterable[str] | None = None, *, optional: bool = False) -> Path:
    """The folder that holds these files of a dataset (by default, all), each of them verified.

    That is `$WALSBENCH_DATA/<name>` if it has them, and else the user's cache, into which what is
    absent or damaged is downloaded. The data folder is the user's, and is never written to.

    For a dataset that the caller can do without, `optional` makes a failure quick: there is one
    short attempt, and none at all for an hour after it has failed.
    """
    if name not in DATASETS:
        raise unknown("dataset", name, DATASETS)
    if shipped := DATASETS[name].folder:
        admit(name)
        return shipped
    listing = (CHECKSUMS / f"{name}.sha256").read_text("utf-8")
    pinned = {file: digest for digest, file in map(str.split, listing.splitlines())}
    wanted = {file: pinned[file] for file in files or pinned}
    admit(name, values=not all(file.startswith(_WITHOUT_VALUES) for file in wanted))

    if root := os.environ.get("WALSBENCH_DATA"):
        folder = Path(root).expanduser().absolute() / name
        faulty = _faulty(folder, wanted)
        if altered := [file for file in faulty if (folder / file).exists()]:
            cause = "its checksum is not the pinned one, so it is damaged or was edited"
            address = DATASETS[name].address_of(altered[0])
            raise InputError(f"{cause}. Replace it with {address}", folder / altered[0])
        if not faulty:
            return folder

    from platformdirs import user_cache_path

    folder = user_cache_path("walsbench") / name
    if faulty := _faulty(folder, wanted):
        _download(name, {file: wanted[file] for file in faulty}, folder, optional)
    return folder


def _faulty(folder: Path, files: dict[str, str]) -> list[str]:
    return [
        file
        for file, digest in files.items()
        if not (folder / file).is_file() or sha256(read_bytes(folder / file)) != digest
    ]


def _download(name: str, files: dict[str, str], folder: Path, optional: bool) -> None:
    """Each file is kept as soon as it is verified, so that a rerun goes on from there."""
    failure = folder / ".failed"
    if optional and failure.exists() and time.time() - failure.stat().st_mtime < _QUIET_SECONDS:
        raise WalsbenchError(f"{name} could not be downloaded within the last hour.")

    from walsbench.datasets.downloads import Downloader, DownloadError

    with (
        progress_bar(f"Downloading {name}") as report,
        Downloader(hasty=optional) as downloader,
    ):
        for done, (file, digest) in enumerate(files.items()):
            report(done, len(files))
            address = DATASETS[name].address_of(file)
            try:
                downloader.download(address, digest, folder / file)
            except DownloadError as error:
                if optional:
                    write_together({failure: b""})
                raise WalsbenchError(
                    f"Could not download {address}: {error}.\n"
                    "A rerun resumes where this one stopped. "
                    f"Or put {some(list(files)[done:], 10)} into {folder}, or set WALSBENCH_DATA "
                    f"to a folder that has all the files in {name}/.\n"
                    "`--task demo` needs no data."
                ) from None
