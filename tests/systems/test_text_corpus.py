import gzip
import tracemalloc
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from walsbench import InputError, UsageError
from walsbench_systems.text import corpus as corpus_module
from walsbench_systems.text.corpus import read_corpus
from walsbench_systems.text.dataset import wals_dataset
from walsbench_systems.text.lines import pieces

WANTED = {"yor", "hin", "aai", "acf", "cmn", "eng", "mal", "lic", "nan", "mya", "old"}
LINES = ["Ọmọ náà ń sùn.", "Ẹ káàárọ̀, ọ̀rẹ́ mi."]
TEXT = "\n".join(LINES) + "\n"


def corpus_of(files):
    for name, content in files.items():
        path = Path("corpus", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        data = content.encode() if isinstance(content, str) else content
        path.write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    return read_corpus("corpus", WANTED)


def lines_of(corpus, code, parts=("train", "dev", "test")):
    return sorted(line for part in parts for line in corpus.texts[code][part].sample(10**6))


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("yor.txt", "yor"),
        ("YOR.TXT", "yor"),
        ("text/yor.udhr.txt.gz", "yor"),
        ("yo.txt", "yor"),
        ("nan.txt", "nan"),
        ("zh_CN.utf8", "cmn"),
        ("train/aai_PG.latn.Miniafia.bible-train.utf8", "aai"),
        ("train/hi_IN.Hindi-bible-train.utf8.gz", "hin"),
        ("corpus/aai-aai.txt", "aai"),
        ("corpus/acfNT.txt", "acf"),
        ("yor.2024-05-17.txt", "yor"),
        ("yo_news.txt", "yor"),
        ("my.notes.txt", "mya"),
        ("my_MM.txt", "mya"),
    ],
)
def test_a_file_is_matched_by_the_code_in_its_name(name, code):
    corpus = corpus_of({name: TEXT})
    assert list(corpus.texts) == [code]
    assert len(lines_of(corpus, code)) == 2


@pytest.mark.parametrize("name", ["my_notes.txt", "my-diary.txt", "My Text.txt", "old_draft.txt"])
def test_an_everyday_word_is_no_code(name):
    corpus = corpus_of({name: TEXT})
    assert not corpus.texts
    assert corpus.losses() == [
        f"Dropped files whose name starts with no ISO code: 1 (such as {name})"
    ]


def test_major_languages_are_found_by_any_of_their_codes(data):
    expected = {
        "sr": "Serbian-Croatian", "hr": "Serbian-Croatian", "sq": "Albanian", "aln": "Albanian",
        "no": "Norwegian", "ps": "Pashto", "qu": "Quechua (Cuzco)", "ay": "Aymara (Central)",
    }  # fmt: skip
    corpus_of({f"{code}.txt": f"{code} is my code\n" * 3 + TEXT for code in expected})
    dataset, _ = wals_dataset("corpus")
    found = {
        line.split()[0]: language.name
        for language, parts in zip(dataset.table.languages, dataset.texts, strict=True)
        for part in parts.values()
        for line in part.sample(99)
        if line.endswith("code")
    }
    assert found == expected


def test_a_language_name_is_no_code_except_among_ebible_files():
    assert list(corpus_of({"malay.txt": TEXT, "yor.txt": TEXT}).texts) == ["yor"]
    Path("corpus/malay.txt").unlink()
    files = {"engwebp.txt": "\n<range>\n" + TEXT, "acfNT.txt": TEXT, "license.txt": TEXT}
    corpus = corpus_of(files)
    assert sorted(corpus.texts) == ["acf", "eng", "yor"]
    assert lines_of(corpus, "eng") == lines_of(corpus, "yor")


def test_lti_folders_decide_the_parts_and_derived_samples_are_no_text():
    corpus = corpus_of(
        {
            "train/hi_IN.Hindi-train.utf8": "first line",
            "devtest/hi_IN.Hindi-devtest.utf8": "second line",
            "test/hi_IN.Hindi-test.utf8": "third line",
            "test/hi_IN.Hindi-test-120-200.txt": "a sample",
            "test/._hi_IN.Hindi-test.utf8": b"\0\5\x16\7",
        }
    )
    found = [lines_of(corpus, "hin", [part]) for part in ("train", "dev", "test")]
    assert found == [["first line"], ["second line"], ["third line"]]
    assert corpus.dropped == {"samples cut from other files": 1}


def test_copies_of_a_line_fall_in_one_part():
    lines = "\n".join(f"line number {n}" for n in range(400))
    corpus = corpus_of({"yor.a.txt": lines, "yor.b.txt": lines})
    train, test = (set(lines_of(corpus, "yor", [part])) for part in ("train", "test"))
    assert len(test) == pytest.approx(40, abs=15)
    assert not train & test


def test_what_is_dropped_is_counted_with_its_reason():
    lengths = "\n".join("é" * n for n in (4, 5, 600, 601, 700))
    files = {"yor.txt": lengths, "qqq.txt": TEXT, "qq.txt": TEXT, "eng.txt": "", "notes.txt": TEXT}
    corpus = corpus_of(files)
    assert list(map(len, lines_of(corpus, "yor"))) == [5, 600]
    assert corpus.losses() == [
        "Dropped files whose name starts with no ISO code: 1 (such as notes.txt)",
        "Dropped files without text: 1 (such as eng.txt)",
        "Dropped languages whose code has no known features: 2 (such as qq.txt)",
        "Dropped lines over 600 characters: 2",
        "Dropped lines under 5 characters: 1",
    ]


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("\n", " \n\n\t").replace(" ", "\xa0 ") + "\x1a",
        unicodedata.normalize("NFD", TEXT),
    ],
)
def test_text_reads_the_same_however_it_was_saved(saved):
    corpus = corpus_of({"yor.txt": saved, "eng.txt": TEXT})
    assert lines_of(corpus, "yor") == lines_of(corpus, "eng")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("yor.txt", "first line\ncafé noir\n".encode("cp1252"), r"yor\.txt:2: not UTF-8"),
        ("yor.txt", TEXT.encode("utf-16-le"), r"yor\.txt:1: not UTF-8"),
        ("udhr_yor.xml", "<udhr>\n<para>", r"udhr_yor\.xml:2: not well-formed"),
        ("yor.txt.gz", b"a" * 2**24, r"yor\.txt\.gz:1: too large"),
    ],
    ids=["cp1252", "no mark", "xml", "one huge line"],
)
def test_a_bad_file_is_named_with_its_line(name, content, message):
    with pytest.raises(InputError, match=message):
        corpus_of({name: content})


def test_a_cut_off_archive_a_missing_folder_and_too_much_text_are_errors(monkeypatch):
    with pytest.raises(UsageError, match="neither `udhr` nor a folder"):
        read_corpus("corpus", WANTED)
    corpus_of({"yor.txt.gz": TEXT})
    monkeypatch.setattr(corpus_module, "_BYTE_LIMIT", 10)
    with pytest.raises(InputError, match="too large"):
        read_corpus("corpus", WANTED)
    Path("corpus/yor.txt.gz").write_bytes(gzip.compress(TEXT.encode())[:20])
    with pytest.raises(InputError, match=r"yor\.txt\.gz: a damaged gzip file"):
        read_corpus("corpus", WANTED)


def test_a_corpus_takes_little_more_memory_than_its_bytes():
    """One file at a time is held whole."""
    text = "\n".join(f"{n} {'ọ̀rẹ́ ' * 14}" for n in range(200))
    corpus_of({f"yor.{n}.txt": text for n in range(50)})
    tracemalloc.start()
    corpus = read_corpus("corpus", WANTED)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert corpus.size < peak < 1.3 * corpus.size


@given(st.text(min_size=1, max_size=200), st.integers(1, 50))
def test_pieces_are_short_and_lose_nothing(line, longest):
    parts = pieces(line, longest)
    assert "".join(parts) == line
    assert max(map(len, parts)) <= longest


def test_the_udhr_is_matched_with_wals_by_iso_code(data):
    dataset, _ = wals_dataset("udhr")
    names = {language.code: language.name for language in dataset.table.languages}
    assert (names["yor"], names["deu"], names["est"]) == ("Yoruba", "German", "Estonian")
    assert names.get("nan") != "Nandi"
    assert len(names) == len(dataset.texts) > 300
