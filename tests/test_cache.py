import gc
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import diskcache
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import write
from walsbench.files.cache import Cache

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)
LARGE = bytes(range(256)) * 400  # so large that it gets a file of its own


def never():
    raise AssertionError("it was computed again")


@given(JSON)
def test_any_json_value_is_computed_once(value):
    assert Cache("c").remember(value, lambda: value) == value
    assert Cache("c").remember(value, never) == value


def test_a_value_is_the_same_the_first_time_and_later():
    first = Cache("c").remember("k", lambda: (np.int64(1), np.arange(2)))
    assert first == Cache("c").remember("k", never) == [1, [0, 1]]


def test_keys_that_differ_are_kept_apart():
    zeros = np.zeros(4, np.int32)
    keys = [1, "1", [1], b"1", Path("2"), zeros, zeros.reshape(2, 2), zeros.astype("f4"), zeros + 1]
    assert [Cache("c").remember(key, lambda n=n: n) for n, key in enumerate(keys)] == [*range(9)]
    with pytest.raises(TypeError, match="JSON values, and a set"):
        Cache("c").get({1})


def test_a_folder_comes_back_whole():
    Cache("c").set_folder("model", lambda folder: write(folder / "deep/weights", LARGE))
    assert Cache("c").get_folder("model", lambda x: (x / "deep/weights").read_bytes()) == LARGE
    assert Cache("c").get_folder("other", never) is None


def test_what_was_used_longest_ago_goes_first():
    cache = Cache("c", size_limit=3_000_000)
    for number in range(100):
        cache.set(number, LARGE)
        assert cache.get(0) == LARGE
    assert cache.get(1) is None and cache.get(99) == LARGE
    assert sum(file.stat().st_size for file in cache.folder.rglob("*.val")) <= 3_000_000


@pytest.mark.parametrize("pattern", ["cache.db", "*.val"])
@pytest.mark.parametrize("damage", [lambda x: x[: len(x) // 3], lambda x: x[::-1], lambda x: b""])
def test_a_damaged_cache_is_rebuilt(pattern, damage):
    Cache("c").remember("k", lambda: "old" * 20000)
    gc.collect()  # closes its connection, which moves all into the one file
    (file,) = Cache("c").folder.rglob(pattern)
    file.write_bytes(damage(file.read_bytes()))
    assert Cache("c").remember("k", lambda: "new") == "new"
    assert Cache("c").remember("k", never) == "new"


def test_a_pickle_in_the_cache_is_never_loaded():
    class Trap:
        def __reduce__(self):
            return Path.touch, (Path("loaded"),)

    Cache("c").set("k", b"1")
    with diskcache.Cache(Cache("c").folder) as store:
        store[next(iter(store))] = Trap()
    assert Cache("c").remember("k", lambda: 2) == 2
    assert not Path("loaded").exists()


def test_work_goes_on_where_nothing_can_be_written(monkeypatch, caplog):
    monkeypatch.setenv("XDG_CACHE_HOME", str(write("a file", "").resolve()))
    cache = Cache("c")
    assert [cache.remember("k", lambda n=n: n) for n in range(3)] == [0, 1, 2]
    assert caplog.text.count("Nothing is cached") == 1


def test_processes_and_threads_share_it():
    code = """
from concurrent.futures import ThreadPoolExecutor
from walsbench.files.cache import Cache
cache = Cache("c")
squares = ThreadPoolExecutor(8).map(lambda n: cache.remember(n, lambda: n * n), range(100))
assert list(squares) == [n * n for n in range(100)]
"""
    command = [sys.executable, "-c", code]
    with ThreadPoolExecutor() as pool:
        ends = list(pool.map(lambda _: subprocess.run(command, capture_output=True), range(3)))
    assert [(end.returncode, end.stderr) for end in ends] == [(0, b"")] * 3
    copy = pickle.loads(pickle.dumps(Cache("c")))  # as a process pool sends it
    assert [copy.remember(n, never) for n in range(100)] == [n * n for n in range(100)]
