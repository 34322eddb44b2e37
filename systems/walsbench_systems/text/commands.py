"""`walsbench text`. `walsbench --help` imports this, so each command imports what it needs."""

from pathlib import Path
from typing import Any

import click

from walsbench import toolkit
from walsbench_systems.aligned import DATABASES
from walsbench_systems.text.settings import SPLITS

_system_option = click.option(
    "--system",
    type=click.Choice(["text", "ngram"]),
    help="The network (the default), or the n-gram model.",
)
_corpus_option = click.option(
    "--corpus", metavar="udhr|FOLDER", help="Text files named by ISO code. The default is udhr."
)
_PATH = click.Path(path_type=Path)


@click.group()
def text() -> None:
    """Predict a language's features from a translation, or from running text."""


@text.command()
@click.argument("files", nargs=-1, required=True, type=_PATH, metavar="FILE...")
@click.option(
    "--english",
    type=_PATH,
    metavar="FILE",
    help="A line-by-line English translation, for a text that is no Bible. It needs spaCy.",
)
@click.option(
    "--language",
    metavar="NAME",
    help="Add what the database says of this language, its relatives and its neighbours.",
)
@click.option(
    "--database", type=click.Choice(DATABASES), default="wals", help="Whose features to give."
)
@click.option("--explain", is_flag=True, help="Show the evidence, with sentences of the text.")
@click.option("--all-features", is_flag=True, help="Also those on which text is not shown to help.")
@toolkit.format_option
def profile(files: tuple[Path, ...], format: str, **options: Any) -> None:
    """Read a language's grammar from a translation. It needs no trained model.

    FILE is a Bible or a part of one: eBible's file with a verse on each line, or USFM files, or a
    folder of those.
    """
    from walsbench_systems.aligned import profiles
    from walsbench_systems.text.profile_table import show_profile

    show_profile(profiles.profile(files, **options).tables(), format)


@text.command()
@_corpus_option
@click.option("--out", type=_PATH, required=True, metavar="MODEL", help="The folder to write.")
@_system_option
@click.option(
    "--hold-out",
    type=click.IntRange(1, SPLITS),
    metavar="SPLIT",
    help=f"Leave out one of {SPLITS} shares of the genera, for `evaluate` to test on.",
)
@click.option("--force", is_flag=True, help="Replace a model that is already there.")
@toolkit.settings_options
def train(out: Path, hold_out: int | None, force: bool, seed: int, **choice: Any) -> None:
    """Train a model on a corpus and WALS. If it is interrupted, the same command resumes."""
    from walsbench_systems.text import operations

    operations.train(operations.chosen(**choice), out, seed, hold_out, force)


@text.command()
@click.argument("models", nargs=-1, type=_PATH, metavar="[MODEL]...")
@_corpus_option
@_system_option
@click.option(
    "--splits",
    type=click.IntRange(1, SPLITS),
    help="How many models to train, where no MODEL is given. The default is 3.",
)
@click.option("--summary", is_flag=True, help="Print the overall scores alone.")
@toolkit.settings_options
@toolkit.format_option
def evaluate(
    models: tuple[Path, ...],
    splits: int | None,
    summary: bool,
    seed: int,
    format: str,
    **choice: Any,
) -> None:
    """Score models on new lines of languages that they have seen, and on unseen genera.

    Without a MODEL, this first trains one for each split, with a fifth of the genera held out.
    """
    from walsbench_systems.text import operations

    if not models:
        tables = operations.cross_validate(operations.chosen(**choice), splits or 3, seed, summary)
    elif splits or seed or choice["system"] or choice["preset"]:
        raise click.UsageError("--system, --preset, --seed and --splits do not apply to a MODEL.")
    else:
        device = _device(choice["settings"])
        tables = operations.evaluate_saved(models, choice["corpus"], device, summary)
    toolkit.show(tables, format)


@text.command()
@click.argument("model", type=_PATH)
@click.argument("files", nargs=-1, required=True, type=_PATH, metavar="FILE...")
@click.option("--per-line", is_flag=True, help="Answer for each line by itself.")
@click.option("--set", "settings", metavar="device=NAME", help="auto, cpu, cuda or mps.")
@toolkit.format_option
def predict(
    model: Path, files: tuple[Path, ...], per_line: bool, settings: str | None, format: str
) -> None:
    """Give the typological profile of each FILE, a text in any one language."""
    from walsbench_systems.text import operations
    from walsbench_systems.text.profile_table import show_profile

    device = _device(dict([settings.partition("=")[::2]] if settings else []))
    show_profile([operations.predict(model, files, per_line, device)], format)


def _device(settings: dict[str, str]) -> str:
    if set(settings) - {"device"}:
        raise click.UsageError("A trained model has one setting left: --set device=NAME.")
    return settings.get("device", "auto")
