import click

from walsbench.cli.options import by_option, format_option, show, split_option, task_option


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@task_option
@split_option
@by_option
@format_option
def score(
    files: tuple[str, ...], task: str | None, split: str | None, by: str | None, format: str
) -> None:
    """Score submission files.

    A FILE is in the shared task's format, or is a long or wide table. It may also be a zip or a
    folder of these. Files with probabilities also get log loss, Brier score and calibration error.
    """
    from walsbench.entries.entry import having, warn
    from walsbench.ranking.scoring import read_submissions, score_rows
    from walsbench.reports.scores import score_tables

    entries, loaded = read_submissions(files, task, split, by)
    rows = score_rows(entries, by)
    warn(entries)
    show(score_tables(rows, loaded, by, format), format)
    if having(entries, "failed"):
        raise SystemExit(1)
