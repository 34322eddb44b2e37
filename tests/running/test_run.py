import errno
import hashlib
import json
import os
import shlex
from pathlib import Path

import pytest

import walsbench
from support import ANSWERS, TRAIN, write, write_system

SUFFIXES = (".json", ".probabilities.csv.gz", ".tsv")
DICE = """
scores = np.random.default_rng(context.seed).random(usual.probabilities.shape)
scores += random.random() * np.random.rand(*scores.shape)
return walsbench.Prediction.from_scores(task, scores)
"""


def contents(folder):
    return {str(x): x.read_bytes() for x in Path(folder).rglob("*") if x.is_file()}


def statuses(*arguments, **options):
    return [run.status for run in walsbench.run(*arguments, debug=True, **options)]


def test_run_writes_a_submission_and_its_record_and_shows_the_ranking(cli):
    system = write_system("mine", "print('chatter'); context.notes['n'] = np.int64(3)")
    result = cli("run", system, "frequency", "--task", "demo", "--seed", 4)
    assert "mine: chatter" in result.stderr and "chatter" not in result.stdout
    assert all(word in result.stdout for word in ("simulated", "macro", "frequency"))
    submission, demo = Path("submissions/demo/mine.tsv").read_bytes(), walsbench.load_task("demo")
    assert submission.count(b"=") == demo.asked.sum()
    record = json.loads(Path("submissions/demo/mine.json").read_bytes())
    expected = {
        "format_version": 2,
        "system": "mine",
        "description": "A system for a test.",
        "seed": 4,
        "track": "constrained",
        "data_sha256": demo.checksum,
        "submission_sha256": hashlib.sha256(submission).hexdigest(),
        "walsbench_version": walsbench.__version__,
        "notes": {"n": 3},
    }
    assert {key: record[key] for key in expected} == expected
    assert record["seconds"] > 0 and record["peak_memory_mb"] > 10


def test_the_system_process_holds_no_gold(tiny):
    body = """
        import gc
        tasks = [x for x in gc.get_objects() if isinstance(x, walsbench.Task)]
        context.notes["gold"] = [x.gold is not None or "Complex" in repr(x) for x in tasks]"""
    walsbench.run(write_system("spy", body), tiny, "o")
    assert json.loads(Path("o/spy.json").read_bytes())["notes"] == {"gold": [False]}


def test_the_same_seed_gives_the_same_file():
    file = write_system("dice", DICE)
    runs = [
        *walsbench.run(file, "demo", "apart", seed=1),
        *walsbench.run(file, "demo", "here", seed=1, seeds=2, debug=True),
    ]
    first, again, other = (run.path.read_bytes() for run in runs)
    assert first == again != other


FAILURES = {
    "raises": ("1 / 0", "ZeroDivisionError: division by zero ("),
    "exits": ("os._exit(7)", "exited with status 7"),
    "killed": ("os.kill(os.getpid(), 9)", "signal 9"),
    "quits": ("sys.exit()", "SystemExit"),
    "asks": ("input()", "EOFError"),
}
NONSENSE = {
    "nothing": ("return None", "predict returned NoneType"),
    "gaps": ("usual.values[-2:] = -1", "no answer in 4 asked cell(s)"),
    "illegal": ("usual.values[:] = 9", "a value that its feature does not have"),
    "shape": ("return walsbench.Prediction(usual.values[1:])", "in the shape"),
    "nans": ("usual.probabilities[:] = np.nan", "negative or NaN"),
    "labels": ("return task.asked_cells().assign(value='OV')", "'OV' is not a value number"),
    "columns": ("return task.asked_cells()", "no column 'value'"),
}


def test_failures_are_reported_by_name_and_the_others_finish(cli, tiny):
    body = "\n".join(f"if self.case == {name!r}: {code}" for name, (code, _) in FAILURES.items())
    file, grid = write_system("m", body, "case: str = ''"), f"case={','.join(FAILURES)}"
    result = cli("run", file, "frequency", "--grid", grid, "--task", tiny, "--out", "o", status=1)
    for name, (_, cause) in FAILURES.items():
        assert any(f"{name} failed" in x and cause in x for x in result.stderr.splitlines()), name
    assert sorted(contents("o")) == [f"o/frequency{suffix}" for suffix in SUFFIXES]
    assert "frequency" in result.stdout


@pytest.mark.parametrize(("body", "cause"), NONSENSE.values())
def test_nonsense_is_a_failure(tiny, body, cause):
    (run,) = walsbench.run(write_system("mine", body), tiny, debug=True)
    assert run.status == "failed" and cause in run.cause


def test_a_few_gaps_and_unseen_values_are_scored_as_in_any_file(cli, tiny):
    file = write_system("mine", "usual.values[-2] = -1; usual.values[-3, -1] = 3")
    log = cli("run", file, "--task", tiny, "--debug").stderr
    assert "left as ?: Order of 'yyy'" in log and "value never shown: Tone of 'xxx'" in log


def test_a_failed_run_keeps_its_older_file_off_the_board(cli, tiny):
    arguments = ("run", "flaky.py", "frequency", "--task", tiny, "--out", "o", "--debug")
    write_system("flaky")
    cli(*arguments)
    older = contents("o")["o/flaky.tsv"]
    write_system("flaky", "return None")
    assert "flaky" not in cli(*arguments, status=1).stdout
    assert contents("o")["o/flaky.tsv"] == older


def test_a_system_that_does_not_apply_is_skipped_with_its_reason(cli, tiny):
    file = write_system("picky", "", "def skip_reason(self, task): return 'no tones here'")
    assert "picky skipped: no tones here" in cli("run", file, "--task", tiny, "--debug").stderr


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("edited", [False, True])
def test_only_force_replaces_what_run_did_not_write(cli, tiny, suffix, edited):
    arguments = ("run", "frequency", "--task", tiny, "--out", "o", "--debug")
    file = f"o/frequency{suffix}"
    if edited:
        cli(*arguments)
        write(file, Path(file).read_bytes().replace(b"Each", b"My") + b"\n")
    else:
        write(file, ANSWERS)
    before = contents("o")
    assert "--force" in cli(*arguments, "--out", "absent/../o", status=1).stderr
    assert contents("o") == before
    assert "macro" in cli(*arguments, "--out", "absent/../o", "--force").stdout
    assert contents("o")[file] != before[file] and not Path("absent").exists()


def test_not_even_force_replaces_a_file_that_the_system_reads(tiny):
    write("mine.json", '{"mine": 1}')
    file = write_system(
        "mine", "Path(__file__).with_suffix('.json').read_text()", "reads = ['mine.json']"
    )
    (run,) = walsbench.run(file, tiny, ".", force=True, debug=True)
    assert "is an input" in run.cause and Path("mine.json").read_text() == '{"mine": 1}'


@pytest.mark.parametrize("writes_that_fit", [0, 1])
def test_a_full_disk_leaves_the_earlier_result_whole(tiny, monkeypatch, writes_that_fit):
    walsbench.run("frequency", tiny, "o", debug=True)
    before, room = contents("o"), [None] * writes_that_fit

    def fsync(descriptor):
        if not room:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        room.pop()

    monkeypatch.setattr(os, "fsync", fsync)
    (run,) = walsbench.run("frequency", tiny, "o", seed=1, debug=True)
    assert "No space left" in run.cause
    assert contents("o") == before


def test_without_gold_the_submissions_are_still_written(cli, tiny):
    (tiny / "test_gold.csv").unlink()
    assert "no gold" in cli("run", "frequency", "--task", tiny, "--debug").stderr
    assert walsbench.validate("submissions/tiny/frequency.tsv", tiny).empty


def test_settings_sit_side_by_side_and_the_record_repeats_the_run(cli, tiny):
    file = write_system(
        "m", "", "k: int = 1\nword: str = 'a'\npresets = {'big': {'k': 9}}\nreads = ()"
    )
    for options in ("", "--set k=1", "--set m.k=2", "--preset big", "--set word=A/b"):
        cli("run", file, "--task", tiny, "--out", "o", "--debug", *options.split())
    names = sorted(path.stem for path in Path("o").glob("*.tsv"))
    assert names[:3] == ["m", "m-big", "m-k=2"] and names[3].startswith("m-word-")
    command = json.loads(Path("o/m-k=2.json").read_bytes())["command"]
    assert "m-k=2 kept" in cli(*shlex.split(command)[1:], "--out", "o", "--resume").stderr


def test_resume_repeats_only_what_changed(tiny):
    write("helper.py", "")
    file = write_system("mine", "import helper", "words: Path = Path('words.txt')\nreads = ()")
    write("words.txt", "")
    assert statuses(file, tiny, resume=True) == statuses(file, tiny) == ["done"]
    assert statuses(file, tiny, resume=True) == ["kept"]
    edited = {"helper.py": "x = 1", "words.txt": "a", tiny / "train.csv": TRAIN.replace("US", "UK")}
    for path, text in edited.items():
        write(path, text)
        assert statuses(file, tiny, resume=True) == ["done"]
    assert statuses(file, tiny, resume=True, seed=1) == ["done"]


def test_checkpoints_outlive_a_failure_and_not_a_success(tiny):
    file = write_system(
        "slow", "if not context.checkpoints.exists(): context.checkpoints.mkdir(); return"
    )
    assert statuses(file, tiny, "o") + statuses(file, tiny, "o") == ["failed", "done"]
    assert sorted(path.name for path in Path("o").iterdir()) == [f"slow{x}" for x in SUFFIXES]


def test_dev_has_a_folder_and_scores_of_its_own(cli, demo):
    assert "dev" in cli("run", "frequency", "--task", "demo", "--split", "dev", "--debug").stdout
    cells = walsbench.score("submissions/demo-dev", demo)["cells"].tolist()
    assert cells == [walsbench.load_task(demo, "dev").asked.sum()]


def test_a_grid_of_folds_and_seeds_is_one_entry_on_the_board(cli):
    grid = ("--task", "demo", "--folds", 2, "--seeds", 2, "--debug", "--out", "o")
    cli("run", "frequency", *grid)
    assert sorted(contents("o"))[2::3] == [
        f"o/fold-{fold}/seed-{seed}/frequency.tsv" for fold in (1, 2) for seed in (0, 1)
    ]
    board = json.loads(cli("leaderboard", "o", "--task", "demo", "--format", "json").stdout)
    assert [system["name"] for system in board["systems"]] == ["frequency"]


def test_folds_of_older_code_are_not_pooled_with_new_ones():
    walsbench.run(write_system("mine"), "demo", "o", folds=2, debug=True)
    walsbench.run(write_system("mine", "pass"), "demo", "o", folds=1, debug=True)
    with pytest.raises(walsbench.InputError, match="code of mine changed"):
        walsbench.leaderboard("o", "demo")


def test_code_that_is_edited_between_two_jobs_is_not_recorded_as_the_old(tiny):
    file = write_system("mine", "print('# edited', file=open(__file__, 'a'))")
    first, second = walsbench.run(file, tiny, seeds=2)
    assert first.status == "done" and "its code was edited" in second.cause


def test_the_features_are_shown_only_for_several_systems_and_before_the_ranking(cli, demo):
    def features_in(text):
        return sum(x.name in text or x.name.replace("_", " ") in text for x in demo.features)

    assert not features_in(cli("run", "frequency", "--task", "demo", "--debug").stdout)
    both = cli("run", "knn", "--task", "demo", "--debug").stdout
    before, _, ranking = both.rpartition("95% interval")
    assert 0 < features_in(before) < len(demo.features) and not features_in(ranking)


def test_parallel_jobs_share_the_cores(tiny, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(8), raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", "6")
    file = write_system("mine", "context.notes['threads'] = os.environ['OMP_NUM_THREADS']")
    walsbench.run(file, tiny, "o", seeds=2, jobs=5)
    assert json.loads(Path("o/seed-0/mine.json").read_bytes())["notes"] == {"threads": "3"}
