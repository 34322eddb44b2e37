"""`llm` against a slow endpoint, and the control for systems that remember."""

import re

import walsbench
from support import ROOT, WALSBENCH, write
from systems.llm_mock import Response, serving

CALLS, SECONDS_PER_CALL = 160, 1.0


def test_sixteen_calls_in_flight_beside_one(benchmark, measure):
    """As whole processes. The peer is itself, one call at a time."""
    with serving() as server:
        server.respond = lambda request: Response(request.last_option, delay=SECONDS_PER_CALL)

        def seconds(in_flight):
            # Each has a model name of its own, so that neither is served from the cache.
            settings = (f"url={server.url}", f"model=m{in_flight}", f"concurrency={in_flight}")
            options = [word for setting in settings for word in ("--set", setting)]
            command = [*WALSBENCH, "run", "llm", "--task", "demo", "--limit", CALLS, *options]
            return measure(command, OPENAI_API_KEY="")[0]

        one, sixteen = seconds(1), benchmark.pedantic(seconds, (16,))
    print(f"\n{CALLS} calls: one in flight {one:.1f} s; sixteen {sixteen:.1f} s")
    for requests in (server.requests[:CALLS], server.requests[CALLS:]):
        calling = requests[-1].time + SECONDS_PER_CALL - requests[0].time
        print(f"from the first request to the last reply: {calling:.1f} s")
    assert len(server.requests) == 2 * CALLS
    assert one / sixteen >= 12


def test_anonymised_a_look_up_collapses_and_knn_does_not_move(real_task):
    manual = (ROOT / "docs/running.md").read_text("utf-8")
    file = write("lookup.py", re.search(r'title="lookup.py"\n(.*?)```', manual, re.S)[1])
    for anonymise in (False, True):
        walsbench.run([file, "knn"], real_task, "o", seeds=5, anonymise=anonymise)
    print(walsbench.report("o", real_task))
    micro = walsbench.leaderboard("o", real_task).set_index("name")["micro"]
    assert micro["lookup"] > 0.99 and micro["lookup+anonymised"] < 0.55
    assert abs(micro["knn"] - micro["knn+anonymised"]) < 0.003
