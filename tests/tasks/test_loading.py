import shutil
from dataclasses import fields, replace

import numpy as np
import pytest

from support import BLINDED, GOLD, TRAIN, write
from walsbench import UNKNOWN, InputError, UsageError, load_task
from walsbench.files.task_cache import cached_task
from walsbench.tasks.folder import task_files
from walsbench.tasks.hosted import HostedTask
from walsbench.tasks.loading import with_areas


def test_the_official_files(real_task):
    counts = {part: (real_task.part == part).sum() for part in ("train", "dev", "test")}
    assert counts == {"train": 1125, "dev": 83, "test": 149}
    assert (real_task.known != UNKNOWN).sum() == 42_698 + 3_246 + 5_477 - 2_417
    assert (real_task.asked.sum(), real_task.asked.any(axis=0).sum()) == (2417, 178)
    assert len(real_task.features) == 185
    table = real_task.language_table()
    assert (table.loc["nan", "name"], table.loc["huc", "name"]) == ("Nandi", "=|Hoan")
    assert table.loc["juh", "countries"] == ("NA", "AO", "BW")


def test_a_system_is_not_told_of_values_that_only_gold_has(real_task):
    blind = real_task.blind()
    assert blind.gold is None
    assert (blind.encoding.columns_of(real_task.gold)[real_task.asked] < 0).sum() == 12


def test_the_trial_files_are_a_task(data):
    write("t/train.csv", (data / "sigtyp2020/trial/train_trial_data.tab").read_bytes())
    text = (data / "sigtyp2020/trial/test_trial_data.tab").read_text("utf-8")
    write("t/test_blinded.csv", text)
    assert load_task("t").asked.sum() == text.count("=?")


SAVED_AS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "BOM": lambda text: "\ufeff" + text,
    "UTF-16": lambda text: text.encode("utf-16"),
    "no header": lambda text: text.partition("\n")[2],
    "title and blank lines": lambda text: "My data\n\n" + text.replace("\n", "\n\t\t\n"),
    "trailing tabs and bars": lambda text: text.replace("Word\n", "Word|\t\t\n"),
    "quoted": lambda text: text.replace("\tAa\t", '\t"Aa"\t').replace("US CA", '"US CA"'),
    "decomposed accents": lambda text: text.replace("é", "e\u0301"),
    "a family in lower case": lambda text: text.replace("G1\tF1\tNA", "G1\tf1\tNA"),
    "columns reversed": lambda text: "\n".join(
        "\t".join(["note", *(line.split("\t") if at else line.split())[::-1]])
        for at, line in enumerate(text.splitlines())
    ),
    "reversed": lambda text: "\n".join(text.splitlines()[:0:-1]),
    "spaces": lambda text: text.replace("|T", " | T").replace("Order=", "order = "),
    "decimal commas": lambda text: text.replace("\t1\t2\t", "\t1,0\t2,0\t"),
}


@pytest.mark.parametrize("variant", SAVED_AS)
def test_a_file_as_people_save_it_is_the_same_task(tiny, variant):
    clean = load_task(tiny)
    for file, text in {"train.csv": TRAIN, "test_blinded.csv": BLINDED}.items():
        write(tiny / file, SAVED_AS[variant](text))
    assert load_task(tiny).checksum == clean.checksum


@pytest.mark.parametrize("mark", ["", "NA", "nan", "#N/A"])
def test_coordinates_may_be_unknown(tiny, mark):
    write(tiny / "train.csv", TRAIN.replace("\t1\t2\t", f"\t{mark}\t{mark}\t"))
    assert np.isnan(load_task(tiny).coordinates).sum(axis=1).tolist() == [2, 0, 0, 0, 0, 0]


def test_a_label_alone_gets_its_number(tiny):
    write(tiny / "test_gold.csv", GOLD.replace("=2 VO", "= vo").replace("=3 Complex", "=Complex"))
    task = load_task(tiny)
    assert task.gold[task.asked].tolist() == [1, 3, 2, 2, 2, 1]


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("train.csv", None, "needs train.csv"),
        ("train.csv", "", "train.csv: the file holds no languages"),
        ("train.csv", TRAIN.encode("cp1252"), "train.csv:4: not UTF-8"),
        ("train.csv", TRAIN.replace("\t3\t4", "\t3"), "train.csv:3: expected 7 columns"),
        ("train.csv", TRAIN + "ddd\tDee\n", "train.csv:5: expected 7 columns"),
        ("train.csv", TRAIN.replace("\t3\t", "\t3x\t"), "train.csv:3: the latitude '3x'"),
        ("train.csv", TRAIN.replace("\t3\t", "\t130\t"), "train.csv:3: the latitude 130"),
        ("train.csv", TRAIN.replace("nan", "aaa"), "train.csv:3: the code 'aaa'"),
        ("train.csv", TRAIN.replace("Tone=1", "Order=2"), "train.csv:2: two different values"),
        ("train.csv", TRAIN.replace("Tone=1", "Tone 1"), "train.csv:2: 'Tone 1 None' is not"),
        ("test_blinded.csv", GOLD, "asks nothing"),
        ("test_gold.csv", BLINDED, "test_gold.csv: has no answer for 6"),
        ("test_gold.csv", GOLD.replace("=1 Word", "=2"), "contradicts test_blinded.csv"),
        ("task.toml", "title = ", "task.toml: not valid TOML.*"),
        ("task.toml", 'titel = "x"', "Did you mean 'title'"),
        ("task.toml", 'controlled_genera = "Held"', "must be a list"),
        ("task.toml", 'controlled_genera = ["Helt"]', "Did you mean 'Held'"),
        ("task.toml", 'live_languages = ["aaa"]', "'aaa', which is no test language"),
        ("task.toml", 'live_languages = ["xxx", "yyy", "zzz"]', "no test language for the final"),
        ("task.toml", "[rules]\ndeadline = 2030-06-30", "needs a date, a time and a time zone"),
        ("task.toml", "[rules]\ndeadline = 2030-06-30T12:00:00", "a time zone"),
        ("task.toml", "[rules]\nlimit = 0", "whole number from 1"),
        ("task.toml", "[rules]\nlimit = true", "whole number from 1"),
        ("task.toml", '[rules]\ncounts = "first"', '"last" or "best"'),
        ("task.toml", "[rules]\ndedline = 1", "Did you mean 'deadline'"),
        ("task.toml", "limit = 3", r"Put a line \[rules\] above it"),
        ("task.toml", "[recipe]\nlimit = 3", r"Put a line \[rules\] above it"),
        ("task.toml", '[areas]\ncounts = "best"', r"Put a line \[rules\] above it"),
    ],
)
def test_a_faulty_folder_is_refused_with_the_cause(tiny, file, text, message):
    (tiny / file).unlink() if text is None else write(tiny / file, text)
    with pytest.raises(InputError, match=message):
        load_task(tiny)


def test_the_checksum_follows_the_data_and_not_the_gold(tiny):
    checksum = load_task(tiny).checksum
    shutil.copytree(tiny, "copy", ignore=shutil.ignore_patterns("test_gold.csv"))
    assert load_task("copy").checksum == checksum
    write("copy/train.csv", TRAIN.replace("Tone=1", "Tone=2"))
    assert load_task("copy").checksum != checksum


@pytest.mark.parametrize("inside", [".", "tiny"])
def test_a_zip_of_a_folder_is_the_same_task(tiny, inside):
    shutil.make_archive("packed", "zip", tiny if inside == "." else ".", inside)
    task = load_task("packed.zip")
    assert (task.name, task.checksum) == ("packed", load_task(tiny).checksum)
    assert task.controlled == ("Held",) and task.gold is not None


def test_a_faulty_zip_is_refused_with_the_cause(tiny):
    write(tiny / "train.csv", TRAIN.replace("nan", "aaa"))
    shutil.make_archive("packed", "zip", tiny)
    with pytest.raises(InputError, match=r"packed\.zip/train\.csv:3: the code"):
        load_task("packed.zip")
    with pytest.raises(InputError, match="not a readable zip"):
        load_task(write("text.zip", TRAIN))


def test_only_the_test_split_of_a_folder_is_secret(demo):
    about = f'live_languages = ["{demo.asked_cells().language[0]}"]\n[rules]\nlimit = 2\n'
    for name, text in (task_files(demo) | {"task.toml": about}).items():
        write(f"task/{name}", text)
    task = load_task("task")
    assert isinstance(task, HostedTask) and task.live and task.rules.limit == 2
    assert not isinstance(demo, HostedTask) and not isinstance(task.blind(), HostedTask)
    for split in ("dev", "fold-1"):
        assert not isinstance(load_task(task, split), HostedTask)


def test_the_demo_is_seeded_sized_and_says_that_it_is_simulated(demo):
    assert load_task("demo:400:0").checksum == demo.checksum != load_task("demo:400:1").checksum
    assert len(load_task("demo:2000").languages) > 3 * len(demo.languages)
    assert "simulated" in demo.caption
    with pytest.raises(UsageError, match="Did you mean 'demo'"):
        load_task("dmeo")


@pytest.mark.parametrize("split", ["dev", "fold-1", "fold-2"])
def test_other_splits_ask_only_what_the_task_shows(demo, split):
    task = load_task(demo, split)
    shown = set(demo.known_cells().itertuples(index=False, name=None))
    answers = task.asked_cells().assign(value=task.gold[task.asked])
    assert set(answers.itertuples(index=False, name=None)) <= shown
    assert len(answers) > 100
    assert (task.known[task.asked] == UNKNOWN).all()
    assert task.checksum == load_task(demo.blind(), split).checksum


def test_folds_hold_out_different_genera(real_task):
    held = [genus for n in range(1, 6) for genus in load_task(real_task, f"fold-{n}").controlled]
    assert len(set(held)) == len(held) == 30


def test_adding_areas_for_a_breakdown_leaves_the_folds_as_they_are(real_task):
    fold = load_task(with_areas(real_task, "area"), "fold-2")
    assert fold.checksum == load_task(real_task, "fold-2").checksum
    assert any(language.macroarea for language in fold.languages)


@pytest.mark.parametrize(
    ("name", "cells", "checksum"),
    [("grambank", 11_096, "bc103fddc9c1"), ("uriel-gaps", 11_004, "80e0b8c68658")],
)
def test_a_named_task_is_always_the_same_and_has_no_tree(data, name, cells, checksum):
    task = load_task(name)
    assert (task.name, task.asked.sum(), task.checksum[:12]) == (name, cells, checksum)
    assert not isinstance(task, HostedTask) and not any(
        language.lineage for language in task.languages
    )


def test_a_kept_task_is_made_once_and_comes_back_whole(demo):
    task = replace(demo, simulated=False, texts={}, asks_gaps=True)
    cached_task("mine", lambda: task)
    kept = cached_task("mine", lambda: pytest.fail("it was made again"))
    for field in fields(task):
        np.testing.assert_equal(getattr(kept, field.name), getattr(task, field.name))
