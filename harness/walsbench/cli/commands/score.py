import click

from walsbench.cli.options import by_option, format_option, show, split_option, task_option


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@task_option
@split_option
@by_option
@format_option
def score(
    files: tuple[str, ...], task: str, split: str | None, by: str | None, format: str
) -> None:
    """Score submission files.

    A FILE is in the shared task's format, or is a long or wide table. It may also be a zip or a
    folder of these. Files with probabilities also get log loss, Brier score and calibration error.
    """
    from walsbench.reports.scores import score_tables
    from walsbench.scoring.api import score_rows
    from walsbench.scoring.entries import read_entries
    from walsbench.sources.loading import load_task, with_areas

    loaded = with_areas(load_task(task, split), by)
    intake = read_entries(files, loaded)
    rows = score_rows(intake, by)
    intake.warn()
    show(score_tables(rows, loaded, by, format), format)
    if intake.failures:
        raise SystemExit(1)
