"""Downloads, against a server on the loopback address."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

import walsbench
from support import write
from walsbench.tasks import datasets

CONTENT = {"train.csv": b"train\n" * 1000, "dev.csv": b"dev\n"}


@pytest.fixture
def server(monkeypatch):
    """Serves a two-file stand-in for sigtyp2020. Set `.fault` to make it misbehave."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.requests.append(self.path)
            body = CONTENT[self.path[1:]]
            self.send_response(404 if served.fault == "absent" else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(
                {"cut off": body[:10], "corrupt": body.upper()}.get(served.fault, body)
            )

        def log_message(self, *arguments):
            pass

    served = HTTPServer(("127.0.0.1", 0), Handler)
    served.fault, served.requests = None, []
    listing = "".join(f"{datasets.sha256(body)}  {name}\n" for name, body in CONTENT.items())
    monkeypatch.setattr(datasets, "CHECKSUMS", write("sums/sigtyp2020.sha256", listing).parent)
    address = f"http://127.0.0.1:{served.server_port}"
    monkeypatch.setitem(datasets.DATASETS, "sigtyp2020", datasets.Dataset(address))
    monkeypatch.delenv("WALSBENCH_DATA", raising=False)
    threading.Thread(target=served.serve_forever, args=[0.01], daemon=True).start()
    yield served
    served.shutdown()
    served.server_close()


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_files_are_downloaded_once(server):
    assert contents(walsbench.fetch("sigtyp2020")) == CONTENT
    walsbench.fetch("sigtyp2020")
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("fault", "cause"), [("absent", "404"), ("cut off", "cut off"), ("corrupt", "checksum")]
)
def test_a_bad_download_is_named_and_not_kept(server, fault, cause):
    server.fault = fault
    with pytest.raises(walsbench.WalsbenchError, match=f"train.csv: .*{cause}"):
        walsbench.fetch("sigtyp2020")
    assert contents(".cache") == {}


def test_half_a_file_in_the_cache_is_downloaded_again(server):
    folder = walsbench.fetch("sigtyp2020")
    write(folder / "train.csv", CONTENT["train.csv"][:99])
    assert contents(walsbench.fetch("sigtyp2020")) == CONTENT
    assert server.requests[2:] == ["/train.csv"]


def test_the_data_folder_is_verified_and_never_written_to(server, monkeypatch):
    monkeypatch.setenv("WALSBENCH_DATA", "mine")
    write("mine/sigtyp2020/dev.csv", CONTENT["dev.csv"])
    assert contents(walsbench.fetch("sigtyp2020")) == CONTENT
    assert list(contents("mine")) == ["dev.csv"]
    write("mine/sigtyp2020/dev.csv", "edited")
    with pytest.raises(walsbench.InputError, match=r"dev\.csv: its checksum"):
        walsbench.fetch("sigtyp2020")


def test_offline_it_says_what_to_put_where(cli, monkeypatch):
    monkeypatch.delenv("WALSBENCH_DATA", raising=False)
    message = cli("run", "frequency", status=1).stderr
    for part in ("no connection", "test_gold.csv", "walsbench/sigtyp2020", "--task demo"):
        assert part in message
