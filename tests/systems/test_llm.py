import json
import socket
from urllib.parse import parse_qs

import pytest
from hypothesis import given
from hypothesis import strategies as st

import walsbench
from systems.llm_mock import Response, serving
from walsbench.files.cache import Cache
from walsbench_systems.llm.replies import value_named

KEY = "sk-not-a-real-key"
SOON = {"Retry-After-Ms": "1"}


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with serving() as server:
        yield server


@pytest.fixture
def run(server, demo):
    def call(limit=12, task=demo, preset=None, seed=0, **settings):
        settings = {"url": server.url, "model": "mock"} | settings
        options = {"preset": preset, "settings": settings, "limit": limit, "seed": seed}
        return walsbench.run("llm", task, "o", debug=True, **options)[0]

    return call


def record(run):
    assert run.status == "done", run.cause
    return json.loads(run.path.with_suffix(".json").read_bytes())


def test_it_is_skipped_until_it_is_given_an_endpoint(cli, server, tiny, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert "llm skipped: it needs an endpoint" in cli("run", "llm", "--task", tiny).stderr
    assert not server.requests


def test_its_answers_calls_and_tokens_reach_the_record_and_the_leaderboard(cli, server, demo):
    settings = ("--set", f"url={server.url}", "--set", "model=mock")
    cli("run", "llm", "--task", "demo", "--limit", 12, "--out", "o", *settings)
    highest = {feature.name: max(feature.labels) for feature in demo.blind().features}
    answers = walsbench.read_runs("o")
    assert len(answers) == 12 and (answers["value"] == answers["feature"].map(highest)).all()
    (row,) = walsbench.leaderboard("o", demo).itertuples()
    assert (row.track, row.calls, row.input_tokens) == ("unconstrained", 12, 1200)


def test_it_outlasts_a_server_that_fails_stalls_and_talks_nonsense(run, server):
    trouble = [
        Response(status=500, body="oops", headers=SOON),
        Response(status=429, body="{}", headers=SOON),
        Response("1", delay=3),
        Response(hang_up=True),
        Response("Bananas have 2 sides."),
        Response("99"),
        Response(None),
        Response(" "),
        Response("1", finish_reason="length"),
    ]
    usual = server.respond
    server.respond = lambda x: trouble[x.number] if x.number < len(trouble) else usual(x)
    done = record(run(timeout=1, concurrency=3))
    assert done["notes"] == {"requests": 16, "replies_without_value": 5} and done["calls"] == 12
    # Only the two responses that were empty are asked for again.
    assert record(run())["notes"] == {"requests": 2, "replies_without_value": 3}


@pytest.mark.parametrize(
    "body",
    [
        '{"error": {"message": "out of credit"}}',
        '{"choices": [{"message": {"content": "1"}, "error": "out of credit"}]}',
        "<html>out of credit</html>",
    ],
)
def test_an_error_with_status_200_fails_the_run_and_is_not_kept(run, server, body):
    usual = server.respond
    server.respond = lambda x: usual(x) if x.number < 3 else Response(body=body)
    failed = run(concurrency=1)
    assert failed.status == "failed" and "out of credit" in failed.cause
    server.respond = usual
    assert record(run())["notes"] == {"requests": 9, "replies_without_value": 0}


def test_a_thought_that_was_cut_off_is_no_answer(run, server):
    server.respond = lambda x: Response("Its neighbour has 1. The rest", finish_reason="length")
    assert "max_tokens cut 12 short. Raise it" in run().cause


def test_empty_completions_are_asked_for_again(run, server):
    usual, server.respond = server.respond, lambda x: Response("")
    assert "has no text" in run().cause
    server.respond = usual
    assert record(run())["notes"]["replies_without_value"] == 0


def test_the_leaderboard_counts_the_replies_without_a_value(run, server, demo):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Answer: 99"}]}
    server.respond = lambda x: Response(
        [thought, {"type": "text", "text": x.last_option if x.number > 1 else "Who knows"}]
    )
    record(run())
    assert walsbench.leaderboard("o", demo)["replies_without_value"][0] == 2
    assert "| 12 | 2 |" in walsbench.report("o", demo, "markdown")


def refusing(field, status, body):
    return lambda x: (
        Response(x.last_option) if field not in x.body else Response(None, status, body)
    )


def test_the_limit_and_the_seed_go_by_the_names_that_a_server_knows(run, server):
    record(run(limit=1, model="ollama"))
    assert server.requests[-1].body["max_tokens"] == 256

    said = "Unsupported parameter: 'max_tokens' is not supported with this model."
    server.respond = refusing("max_tokens", 400, json.dumps({"error": {"message": said}}))
    assert record(run(model="reasoning", concurrency=1))["notes"]["requests"] == 13
    assert server.requests[-1].body["max_completion_tokens"] == 256

    detail = [{"type": "extra_forbidden", "loc": ["body", "seed"]}]
    server.respond = refusing("seed", 422, json.dumps({"message": {"detail": detail}}))
    record(run(model="mistral", temperature=1, seed=5))
    last = server.requests[-1].body
    assert (last["random_seed"], last["max_tokens"]) == (5, 256) and len(last) == 5


def test_a_refused_setting_is_named(run, server):
    server.respond = refusing("temperature", 400, "Unsupported value: 'temperature' cannot be 0")
    cause = run().cause
    assert "--set temperature=none" in cause and "resumes" not in cause
    record(run(temperature=None))


def test_a_query_in_the_address_is_kept(run, server):
    record(run(limit=1, url=f"{server.url}/?api-version=2024-10-21&a=b%20c"))
    assert parse_qs(server.requests[0].query) == {"api-version": ["2024-10-21"], "a": ["b c"]}


def test_retry_after_is_honoured(run, server):
    busy = Response(status=429, body="{}", headers={"Retry-After": "1"})
    server.respond = lambda x: Response(x.last_option) if x.number else busy
    record(run(limit=1))
    assert server.requests[1].time - server.requests[0].time >= 1


def test_no_more_calls_are_in_flight_than_it_is_allowed(run, server):
    server.respond = lambda x: Response(x.last_option, delay=0.1)
    record(run(concurrency=3))
    assert server.most_in_flight == 3


def test_a_run_that_needs_more_than_the_cap_spends_nothing(run, server):
    assert "max_calls allows only 11 more" in run(max_calls=11).cause
    assert not server.requests


def test_retries_count_towards_the_cap(run, server):
    server.respond = lambda x: Response(status=503, body="", headers=SOON)
    assert "reached max_calls=3" in run(limit=1, max_calls=3).cause
    assert len(server.requests) == 3


def test_a_run_that_fails_midway_resumes_and_keeps_its_cost(run, server):
    usual = server.respond
    server.respond = lambda x: usual(x) if x.number < 7 else Response(status=500, body="down")
    assert "answered 500 (down)" in run(concurrency=1, retries=0).cause
    server.respond = usual
    done = record(run())
    assert (done["notes"]["requests"], done["calls"], done["output_tokens"]) == (5, 12, 24)


def test_a_reply_is_reused_only_for_the_same_question_to_the_same_model(run):
    def requests(**options):
        return record(run(**options))["notes"]["requests"]

    assert [requests(limit=2), requests(limit=3), requests(limit=3, seed=1)] == [2, 1, 0]
    assert requests(limit=3, model="other") == requests(limit=3, preset="name-only") == 3
    assert [requests(limit=3, temperature=1, seed=seed) for seed in (0, 1, 0)] == [3, 3, 0]


def test_a_model_that_never_names_a_value_is_soon_given_up(run, server):
    server.respond = lambda x: Response("As a language model, I cannot say.", delay=0.01)
    assert "no reply names a legal value: one reads 'As a" in run(limit=200, concurrency=1).cause
    assert len(server.requests) < 30


@pytest.mark.parametrize("variable", ["OPENAI_API_KEY", "PLAIN"])
def test_the_key_comes_from_the_environment_and_is_never_shown(run, server, monkeypatch, variable):
    monkeypatch.setenv(variable, KEY)
    server.respond = lambda x: Response(status=401, body=f"bad {x.authorization}")
    cause = run(limit=1, key_variable=variable).cause
    assert server.requests[0].authorization == f"Bearer {KEY}"
    assert "(bad Bearer ***)" in cause and variable in cause
    run(limit=1, key_variable=None)
    assert KEY not in server.requests[1].authorization


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        (f"key_variable={KEY}", "not a key"),
        (f"api_key={KEY}", "Unknown setting"),
        ("url=localhost:1", "must start with http"),
        ("url=http://127.0.0.1:1/v1", "--set model=NAME"),
        ("concurrency=0", "from 1 to"),
    ],
)
def test_a_wrong_setting_is_refused_without_quoting_it(cli, setting, message):
    output = cli("run", "llm", "--task", "demo", "--set", setting, status=2).output
    assert message in output and KEY not in output


def test_a_wrong_address_is_named(run, server):
    assert "usually ends in /v1" in run(url=server.url.removesuffix("/v1")).cause
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        assert f"no connection to {url}" in run(url=url, retries=0).cause


def test_what_a_prompt_shows(run, server, tiny):
    for preset in (None, "name-only"):
        record(run(None, tiny, preset, concurrency=1, neighbours=2 * (not preset)))
    about_order = [x.prompt for x in server.requests if "Zed" in x.prompt and "Order." in x.prompt]
    assert about_order[0].split("\n\n")[2:5] == [
        "This feature among its relatives, in numbers of languages:\n"
        "- its genus, G2: VO in 1\n- its family, F1: OV in 2; VO in 1",
        "This feature in the nearest languages for which it is recorded:\n"
        "- Cé, 939 km away: VO\n- =|Hoan, 1,253 km away: OV",
        "Which value does Zed most probably have?\n1. OV\n2. VO",
    ]
    assert "Its known features:\n- Definite Articles: Word" in server.requests[0].prompt
    name_only = "".join(x.prompt for x in server.requests[len(server.requests) // 2 :])
    assert not any(word in name_only for word in ("F1", "Held", "km", "known", "Complex"))


def test_the_questions_of_one_command_share_one_cap(server, tiny):
    system = walsbench.load_system("llm", url=server.url, model="mock", max_calls=7)
    task = walsbench.load_task(tiny).blind()
    system.predict(task, walsbench.Context())
    with pytest.raises(walsbench.WalsbenchError, match="max_calls allows only 2 more"):
        system.predict(task, walsbench.Context(cache=Cache("empty")))


LABELS = {1: "No", 2: "SVO", 3: "2 cases", 4: "3", 12: "Both (mixed)"}


@pytest.mark.parametrize(
    ("value", "replies"),
    [
        (2, ["2", " 2.\n", "2. SVO", "2 SVO", "**2**", "(2)", "svo", "SVO.", '{"value": 2}']),
        (2, ["The answer is 2.", "1. No is unlikely.\nAnswer: 2", "<think>1. No</think>2"]),
        (2, ["Its order is SVO. That is common.", "2\n\nIt has verbs.", "The value is: 2 - SVO"]),
        (2, ["[THINK]1. No[/THINK]2", r"It is 1? No: $\boxed{2}$", "1? <answer>2</answer>"]),
        (
            2,
            [r"\[ \boxed{\text{SVO}} \]", "<answer>\n2. SVO\n</answer>", "<Thinking>1</Thinking>2"],
        ),
        (None, ["[THINK]Answer: 2", r"<think>\boxed{2}", r"\boxed{7}"]),
        (3, ["3", "2 cases", "3. 2 cases"]),
        (12, ["12", "Both (mixed)"]),
        (None, ["", "7", "2.5", "1. No\n2. SVO", "No idea", "It has 2 sides", "1 or 2"]),
        (None, ["<think>2", "It is not SVO", "1, 2", "٢", "9" * 5000]),
    ],
)
def test_which_value_a_reply_names(value, replies):
    assert {reply: value_named(reply, LABELS) for reply in replies} == dict.fromkeys(replies, value)


@given(st.text(), st.sampled_from(list(LABELS)))
def test_any_reply_gives_a_legal_value_or_none_and_a_final_answer_wins(talk, number):
    assert value_named(talk, LABELS) in (None, *LABELS)
    assert value_named(f"{talk}\nAnswer: {number}", LABELS) == number
