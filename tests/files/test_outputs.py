"""The one policy for writing."""

import os
import shutil
import stat
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import write
from walsbench import InputError, Outputs, UsageError
from walsbench.files.outputs import format_of

ALIASES = ["mine.csv", "absent/../mine.csv", "link.csv", "here/mine.csv"]
FORMATS = {"html": [".html", ".htm"], "latex": [".tex"]}


def save(path, text="result", kind="report", **options):
    outputs = Outputs(**options)
    outputs.claim(kind, path)
    outputs.write({Path(path): text})


@pytest.fixture
def mine():
    path = write("mine.csv", "precious")
    Path("link.csv").symlink_to(path)
    Path("here").symlink_to(".")
    return path


@pytest.mark.parametrize("alias", ALIASES)
def test_a_users_file_is_replaced_only_by_force(mine, alias):
    with pytest.raises(InputError, match="--force"):
        Outputs().claim("report", alias)
    save(alias, force=True)
    assert mine.read_text() == "result"
    assert Path("link.csv").is_symlink() and not Path("absent").exists()


@pytest.mark.parametrize("alias", [*ALIASES, "hard.csv"])
def test_an_input_is_never_replaced_or_written_twice(mine, alias):
    os.link(mine, "hard.csv")
    with pytest.raises(UsageError, match="is an input"):
        save(alias, inputs=[mine], force=True)
    with pytest.raises(UsageError, match="collides"):
        Outputs(force=True).claim("report", mine, alias)


def test_outputs_that_do_not_exist_yet_collide_too():
    for other in ("absent/../out", "out/inside"):
        with pytest.raises(UsageError, match="collides"):
            Outputs().claim("report", "out", other)
    assert not Path("out").exists()


def test_an_input_folder_protects_all_but_our_own_outputs():
    write("task/gold.csv", "precious")
    for _ in range(2):
        save("task/board.csv", inputs=["task"])
    with pytest.raises(UsageError, match="part of an input"):
        save("task/gold.csv", inputs=["task"], force=True)


@given(st.lists(st.sampled_from(["report", "table", "edit"]), max_size=6))
def test_only_an_unedited_output_of_the_same_kind_is_replaced(steps):
    path, last = Path("out.txt"), None
    path.unlink(missing_ok=True)
    for number, step in enumerate(steps):
        if step == "edit":
            path.write_text(f"edited {number}")
        elif last in (None, step):
            save(path, f"{step} {number}", step)
        else:
            before = path.read_bytes()
            with pytest.raises(InputError):
                save(path, "other", step)
            assert path.read_bytes() == before
            continue
        last = step


def test_a_moved_folder_is_still_ours_and_a_renamed_file_is_not():
    save("one/out.html")
    shutil.move("one", "two")
    shutil.copy("two/out.html", "two/final.html")
    save("two/out.html", "again")
    with pytest.raises(InputError):
        save("two/final.html")


def test_without_receipts_writing_works_and_replacing_takes_force(monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(write("a file", "x").absolute()))
    save("out.html")
    with pytest.raises(InputError, match="--force"):
        save("out.html")


def test_an_edit_during_the_work_is_kept():
    outputs = Outputs()
    outputs.claim("report", "one", "two")
    write("two", "precious")
    with pytest.raises(InputError):
        outputs.write({Path("one"): "result", Path("two"): "result"})
    assert Path("two").read_text() == "precious" and not Path("one").exists()


def test_files_may_carry_their_own_proof():
    write("run.tsv", "sealed")
    Outputs().claim("run", "run.tsv", ours=lambda path: path.read_text() == "sealed")
    with pytest.raises(InputError):
        Outputs().claim("run", "run.tsv", ours=lambda path: False)


def test_an_empty_file_is_nothing_to_lose():
    save(write("temporary.html", ""))
    assert Path("temporary.html").read_text() == "result"


def test_permissions_are_kept_and_a_new_file_follows_the_umask():
    save("out.html")
    assert Path("out.html").stat().st_mode == write("plain", "").stat().st_mode
    Path("out.html").chmod(0o640)
    save("out.html", "again")
    assert stat.S_IMODE(Path("out.html").stat().st_mode) == 0o640


@pytest.mark.parametrize("path", ["mine.csv/out", "loop", "x" * 300, "here"])
def test_an_impossible_path_is_refused_when_it_is_claimed(mine, path):
    Path("loop").symlink_to("loop")
    with pytest.raises((InputError, UsageError), match=r"cannot be written|is a folder"):
        Outputs(force=True).claim("report", path)


def test_a_pipe_is_written_to():
    os.mkfifo("pipe")
    received = []
    reader = threading.Thread(target=lambda: received.append(Path("pipe").read_text()), daemon=True)
    reader.start()
    save("pipe")
    reader.join(10)
    assert received == ["result"] and Path("pipe").is_fifo()


def test_standard_output_keeps_its_order_in_a_pipe_and_in_a_file():
    code = (
        "import walsbench, pathlib; out = pathlib.Path('/dev/stdout'); o = walsbench.Outputs(); "
        "o.claim('report', out); print('a'); o.write({out: 'b\\n'}); print('c')"
    )
    assert subprocess.check_output([sys.executable, "-c", code]) == b"a\nb\nc\n"
    with Path("log").open("wb") as log:
        subprocess.run([sys.executable, "-c", code], stdout=log, check=True)
    assert Path("log").read_text() == "a\nb\nc\n"


def test_the_format_comes_from_the_extension_or_the_user():
    assert format_of("a.TEX", None, FORMATS) == "latex"
    assert format_of("a.txt", "latex", FORMATS) == format_of("a", "latex", FORMATS) == "latex"
    for path, format in [("a.pdf", None), ("a", None), ("a.pdf", "html"), ("a.tex", "html")]:
        with pytest.raises(UsageError, match=r"\.html"):
            format_of(path, format, FORMATS)
