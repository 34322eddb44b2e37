"""A chat-completions server on the loopback address, which does what a test tells it to."""

import json
import re
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Response:
    """A completion that says `text`, unless `body` takes its place."""

    text: str | list | None = None
    status: int = 200
    body: str | None = None
    headers: dict = field(default_factory=dict)
    delay: float = 0
    hang_up: bool = False
    finish_reason: str = "stop"


@dataclass
class Request:
    number: int
    time: float
    body: dict
    authorization: str
    query: str

    @property
    def prompt(self):
        return self.body["messages"][0]["content"]

    @property
    def last_option(self):
        return re.findall(r"^(\d+)\. ", self.prompt, re.M)[-1]


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.respond = lambda request: Response(request.last_option)
        self.requests, self.in_flight, self.most_in_flight = [], 0, 0
        self.lock = threading.Lock()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path, _, query = self.path.partition("?")
        with server.lock:
            number, key = len(server.requests), self.headers["Authorization"]
            server.requests.append(request := Request(number, time.monotonic(), body, key, query))
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
        response = server.respond(request)
        if path != "/v1/chat/completions":
            response = Response(status=404, body="no such page")
        time.sleep(response.delay)
        with server.lock:
            server.in_flight -= 1
        self.close_connection = response.hang_up
        if not response.hang_up:
            with suppress(OSError):  # the client has stopped waiting
                self._send(response)

    def _send(self, response):
        completion = {
            "choices": [
                {"message": {"content": response.text}, "finish_reason": response.finish_reason}
            ],
            "usage": {"prompt_tokens": 100, "completion_tokens": 2},
        }
        data = (json.dumps(completion) if response.body is None else response.body).encode()
        self.send_response(response.status)
        usual = {"Content-Type": "application/json", "Content-Length": len(data)}
        for name, value in (usual | response.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
