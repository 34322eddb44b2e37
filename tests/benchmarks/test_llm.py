"""`llm` as a whole process against a slow endpoint. The peer is itself, one call at a time."""

from support import WALSBENCH
from systems.llm_mock import Response, serving

CALLS, SECONDS_PER_CALL = 160, 1.0


def test_sixteen_calls_in_flight_beside_one(benchmark, measure):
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
    assert len(server.requests) == 2 * CALLS
    assert one / sixteen >= 12
