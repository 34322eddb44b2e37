"""`walsbench impute`."""

import logging
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from walsbench.cli.options import echo, force_option, settings_options, source_options
from walsbench.core.errors import UsageError

log = logging.getLogger("walsbench")

_FORMATS = ["long", "wide", "xlsx", "cldf", "probabilities", "nexus", "html", "pdf", "svg", "png"]


@click.command()
@click.option("--out", type=Path, metavar="FILE", help="The file to write, or the CLDF folder.")
@click.option(
    "--format",
    type=click.Choice(_FORMATS),
    help="A CSV row per cell or per language, a coloured workbook, a CLDF dataset, every value's "
    "probability, a character matrix, an atlas to browse, or one feature's map for a paper.  "
    "[default: by the file's extension]",
)
@click.option(
    "--unmarked",
    is_flag=True,
    help="In a wide table or a workbook, write SOV for the guess SOV?. It then reads as observed.",
)
@force_option
@click.option(
    "--language",
    "languages",
    multiple=True,
    metavar="NAME",
    help="Only this language, by code, ISO code, Glottocode or name. It may be any of Glottolog's. "
    "Repeat it for more.",
)
@click.option(
    "--feature",
    "features",
    multiple=True,
    metavar="NAME",
    help="Only this feature, by ID or name. Repeat it for more.",
)
@click.option(
    "--with",
    "others",
    multiple=True,
    metavar="SOURCE",
    help="Draw on another database too, such as wals, grambank, uriel, apics or translations. "
    "Repeat it for more.",
)
@click.option(
    "--map",
    multiple=True,
    metavar="FEATURE:VALUE=THEIRS",
    help="Which of the other database's values one of yours stands for, as in Tone:yes=2,3. "
    "Repeat it for more.",
)
@click.option("--all-features", is_flag=True, help="Predict the other databases' features too.")
@click.option(
    "--draws",
    type=click.IntRange(0),
    default=0,
    metavar="M",
    help="Write M tables with the gaps drawn at random, as R's mice reads them.",
)
@click.option(
    "--labels", is_flag=True, help="In draws, write the values' names, not their numbers."
)
@click.option(
    "--ask-next",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="List the N features that would tell most about a language's gaps.",
)
@click.option(
    "--min-probability", default=0.0, metavar="P", help="Leave less likely predictions empty."
)
@click.option("--everywhere", is_flag=True, help="Fill cells that seem not applicable, too.")
@click.option(
    "--without",
    multiple=True,
    metavar="genealogy,geography",
    help="Withhold one or both from the system. Draws made so understate their effects.",
)
@click.option("--explain", is_flag=True, help="Show the main evidence for each prediction.")
@click.option("--explain-all", is_flag=True, help="Show all of the evidence.")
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
    unmarked: bool,
    force: bool,
    languages: tuple[str, ...],
    others: tuple[str, ...],
    all_features: bool,
    explain_all: bool,
    review_out: Path | None,
    system: str,
    preset: str | None,
    settings: dict[str, str],
    **given: Any,
) -> None:
    """Fill the gaps of a database, and say how far to trust the result.

    SOURCE is `wals`, `grambank`, `uriel`, `apics`, a CLDF StructureDataset (its folder or metadata
    file), a file in the task's format, or a table (CSV or xlsx). With --language and no --out, it
    prints the language's profile.
    """
    given["review"] |= review_out is not None
    given["explain"] |= explain_all
    listing = given["explain"] or given["review"] or given["ask_next"]
    if not out and (format or given["draws"]):
        raise UsageError(f"{'--format' if format else '--draws'} needs --out FILE.")
    if not (out or listing or languages or all_features):
        raise UsageError("Give --out FILE, or --language NAME to see one language.")
    from walsbench.files.disk import is_standard_output
    from walsbench.imputing import profile, summary
    from walsbench.imputing.reading import read_joined
    from walsbench.imputing.steps import Options, fill, select_features
    from walsbench.imputing.writers.saving import Destination
    from walsbench.plugins.registry import find, is_file
    from walsbench.plugins.settings import configure
    from walsbench.reports.render import render

    options = Options(**{field.name: given.pop(field.name) for field in fields(Options)})
    loaded = configure(find(system, options.seed), preset, **settings)
    joined = read_joined(source, others, languages, all_features, **given)
    for note in joined.source.notes:
        log.info("%s", note)
    destination = Destination(
        joined.source,
        out,
        format,
        review_out,
        draws=options.draws > 0,
        unmarked=unmarked,
        force=force,
        inputs=[system] if is_file(system) else [],
        features=int(select_features(joined.source.task, options.features).sum()),
    )
    filling = fill(joined, loaded, options)
    destination.save(filling)

    tables = [
        *(() if out or listing else profile.profiles(filling)),
        summary.accuracy_table(filling),
        *summary.review_tables(filling),
        *summary.question_tables(filling),
    ]
    evidence = profile.explanations(filling, whole=explain_all) if options.explain else ""
    text = summary.verdict(filling) + evidence + render(tables)
    if out and is_standard_output(out):
        click.echo(text, nl=False, err=True)
    else:
        echo(text)
