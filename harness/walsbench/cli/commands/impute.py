"""`walsbench impute`."""

import logging
from pathlib import Path
from typing import Any

import click

from walsbench.cli.options import echo, settings_options, show
from walsbench.cli.source_options import source_options
from walsbench.errors import UsageError

log = logging.getLogger("walsbench")


@click.command()
@click.option("--out", type=Path, metavar="FILE", help="The file to write, or the CLDF folder.")
@click.option(
    "--format",
    type=click.Choice(["long", "wide", "xlsx", "cldf"]),
    help="A CSV row per cell or per language, a coloured workbook, or a CLDF dataset.  "
    "[default: xlsx for FILE.xlsx, else long]",
)
@click.option(
    "--language",
    "languages",
    multiple=True,
    metavar="NAME",
    help="Only this language, by code, ISO code, Glottocode or name. Repeat it for more.",
)
@click.option(
    "--feature",
    "features",
    multiple=True,
    metavar="NAME",
    help="Only this feature, by ID or name. Repeat it for more.",
)
@click.option(
    "--min-probability", default=0.0, metavar="P", help="Leave less likely predictions empty."
)
@click.option("--everywhere", is_flag=True, help="Fill cells that seem not applicable, too.")
@click.option(
    "--without",
    multiple=True,
    metavar="genealogy,geography",
    help="Withhold one or both from the system.",
)
@click.option("--explain", is_flag=True, help="Show the evidence for each prediction.")
@click.option(
    "--review", is_flag=True, help="List possible coding errors, and the least certain gaps."
)
@click.option("--review-out", type=Path, metavar="FILE", help="Review, and write all of it as CSV.")
@click.option("--system", default="stacked", show_default=True, metavar="NAME|FILE")
@settings_options
@source_options
def impute(
    source: str,
    out: Path | None,
    format: str | None,
    review_out: Path | None,
    system: str,
    preset: str | None,
    settings: dict[str, str],
    **options: Any,
) -> None:
    """Fill the gaps of a database, and say how far to trust the result.

    SOURCE is `wals`, a CLDF StructureDataset (its folder or metadata file), a file in the task's
    format, or a table with a row per language (CSV or xlsx).
    """
    options["review"] |= review_out is not None
    if not (out or options["explain"] or options["review"]):
        raise UsageError("Give --out FILE, --explain or --review.")
    from walsbench.imputing import api, saving, summary
    from walsbench.plugins.registry import load_system
    from walsbench.sources.reading import read_source

    predictor = load_system(system, preset, **settings)
    reading = {name: options.pop(name) for name in ("ignore", "unknown", "sheet", "from_wals")}
    database = read_source(source, **reading)
    for note in database.notes:
        log.info("%s", note)
    if out:
        saving.saver(database, out, format)
    if review_out:
        saving.saver(database, review_out, "long")
        if out and out.resolve() == review_out.resolve():
            raise UsageError("--out and --review-out name the same file.")

    filled = api.impute(database, predictor, **options)
    if out:
        filled.save(out, format)
    if review_out:
        saving.write_review(filled, review_out)
    if options["explain"]:
        echo(summary.explanations(filled))
    review = summary.review_tables(filled) if options["review"] else ()
    show([summary.accuracy_table(filled), *review])
