"""`walsbench vectors`."""

import logging
from pathlib import Path
from typing import Any

import click

from walsbench.cli.options import echo, force_option

log = logging.getLogger("walsbench")


@click.command()
@click.argument("languages", nargs=-1, metavar="[LANGUAGE]...")
@click.option(
    "--features",
    multiple=True,
    metavar="syntax|order|phonology|inventory",
    help="Only this set of features. Repeat it for more.",
)
@click.option("--distances", is_flag=True, help="Give the matrix of distances instead.")
@click.option(
    "--distance",
    metavar="features|genetic|geographic|combined",
    help="The kind of distance. `combined` is the best guide to a transfer language.  "
    "[default: features]",
)
@click.option("--nearest", metavar="TARGET", help="Rank the languages by their distance from this.")
@click.option(
    "--without",
    multiple=True,
    metavar="DATABASE",
    help="Use nothing from this database, such as wals or grambank. Repeat it for more.",
)
@click.option("--skip-unknown", is_flag=True, help="Leave out unknown and ambiguous languages.")
@click.option("--out", type=Path, metavar="FILE", help="A .csv or .npz file.  [default: print CSV]")
@force_option
def vectors(languages: tuple[str, ...], out: Path | None, **options: Any) -> None:
    """Give languages as vectors of URIEL's features, or the distances between them.

    A LANGUAGE is a name, a Glottocode, an ISO 639 code, or a tag such as pt-BR or eng_Latn. Without
    any, all languages are given. A cell is 0 or 1 where URIEL records it, and else the probability
    of a 1.
    """
    from walsbench.imputing.vectors.api import make_matrix

    matrix = make_matrix(languages or None, out=out, as_text=not out, **options)
    if out:
        log.info("Wrote %s, for %s languages.", out, f"{len(matrix.languages):,}")
    else:
        for line in matrix.csv():
            echo(line)
    log.info("The vectors derive from URIEL, and are under its licence, CC BY-SA 4.0.")
