"""`walsbench vectors`."""

import logging
from pathlib import Path

import click

from walsbench.cli.options import echo, force_option

log = logging.getLogger("walsbench")


@click.command()
@click.argument("languages", nargs=-1, metavar="[LANGUAGE]...")
@click.option(
    "--features",
    multiple=True,
    metavar="syntax|phonology|inventory",
    help="Only this set of features. Repeat it for more.",
)
@click.option("--distances", is_flag=True, help="Give the matrix of cosine distances instead.")
@click.option("--out", type=Path, metavar="FILE", help="A .csv or .npz file.  [default: print CSV]")
@force_option
def vectors(
    languages: tuple[str, ...],
    features: tuple[str, ...],
    distances: bool,
    out: Path | None,
    force: bool,
) -> None:
    """Give languages as vectors of URIEL's features, with the gaps filled.

    A LANGUAGE is an ISO 639-1 or 639-3 code, a Glottocode or a name. Without any, all languages are
    given. A cell is 0 or 1 where URIEL records it, and else the probability of a 1.
    """
    from walsbench.imputing.vectors.api import make_matrix

    matrix = make_matrix(languages or None, features, distances, out, force, as_text=not out)
    if out:
        log.info("Wrote %s, for %s languages.", out, f"{len(matrix.languages):,}")
    else:
        for line in matrix.csv():
            echo(line)
    log.info("The vectors derive from URIEL, and are under its licence, CC BY-SA 4.0.")
