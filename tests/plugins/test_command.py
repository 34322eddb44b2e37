import json
import sys
from pathlib import Path

import pytest

import walsbench
from support import write


def declare(script, *arguments, more=""):
    write("my team/script.py", script)
    command = json.dumps([sys.executable, "script.py", *arguments])
    return write("my team/outside.toml", f"command = {command}\n{more}")


def test_a_command_gets_clean_files_no_gold_and_no_shell(tiny, monkeypatch):
    monkeypatch.setenv("WALSBENCH_DATA", "somewhere")
    script = f"""
import json, os, sys
seen = [sorted(os.listdir()), sys.argv[2:], "WALSBENCH_DATA" in os.environ]
json.dump(seen, open({str(Path("seen.json").resolve())!r}, "w"))
sys.stdout.buffer.write(open(sys.argv[1], "rb").read().replace(b"=?", b"=2"))
"""
    more = 'resources = ["a list"]\n[settings]\nword = "plain"'
    file = declare(script, "{test}", "{word}", "--seed={seed}", "{x}", more=more)
    (run,) = walsbench.run(file, tiny, seed=5, settings={"word": "$(touch a); {seed} *"})
    files, arguments, told = json.loads(Path("seen.json").read_text())
    assert files == ["dev.csv", "out.tsv", "test_blinded.csv", "train.csv"]
    assert arguments == ["$(touch a); {seed} *", "--seed=5", "{x}"]
    assert not told
    scores = walsbench.score(run.path, tiny)
    assert scores[["correct", "track"]].to_numpy().tolist() == [[3, "unconstrained"]]


def test_a_commands_probabilities_are_kept(tiny):
    script = """
print("language,feature,value,probability")
for cell in "xxx,Order xxx,Tone yyy,Order zzz,Order zzz,Tone".split():
    print(f"{cell},1,0.25\\n{cell},2,0.75")
print("zzz,Indefinite_Articles,2,1")
"""
    (run,) = walsbench.run(declare(script), tiny, debug=True)
    assert sorted(walsbench.read_runs(run.path)["probability"]) == [0.25] * 5 + [0.75] * 5 + [1]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("raise SystemExit(3)", "exited with status 3"),
        ("", "wrote nothing"),
        ("import sys; open(sys.argv[1], 'w').write('hello')", "its output:1: neither cells"),
    ],
)
def test_a_command_that_fails_is_reported(tiny, script, cause):
    (run,) = walsbench.run(declare(script, "{output}"), tiny, debug=True)
    assert run.status == "failed" and cause in run.cause


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('command = "perl a.pl"', "command must be a list"),
        ('comand = ["perl"]', "Did you mean 'command'"),
        ('command = ["no-such-program"]', "cannot start no-such-program"),
        ('command = ["perl"]\n[settings]\nseed = 1', "needs another name"),
    ],
)
def test_a_faulty_declaration_names_the_cause(cli, tiny, text, cause):
    assert cause in cli("run", write("a.toml", text), "--task", tiny, "--debug", status=1).stderr
