"""Downloads, against a server on the loopback address."""

import shutil
import socket
import ssl
import subprocess
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import repeat
from pathlib import Path
from types import SimpleNamespace

import pytest

import walsbench
from support import write
from walsbench.datasets import downloads
from walsbench.datasets import registry as datasets

CONTENT = {"train.csv": b"train\n" * 1000, "dev.csv": b"dev\n"}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.server.requests.append(self.path)
        self.server.ports.add(self.client_address[1])
        fault = next(self.server.faults, None)
        status, pause = fault if isinstance(fault, tuple) else (200, None)
        body = CONTENT[self.path.rpartition("/")[2]]
        self.close_connection = fault in ("cut off", "hung up")
        if fault == "hung up":
            return
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        if pause:
            self.send_header("Retry-After", pause)
        self.end_headers()
        self.wfile.write({"cut off": body[:10], "corrupt": body.upper()}.get(fault, body))

    def log_message(self, *arguments):
        pass


@pytest.fixture
def pauses(monkeypatch):
    """The seconds that were to be slept."""
    asked = []
    monkeypatch.setattr(downloads, "BACKOFF", 0.5)
    for module in ("urllib3.util.retry", "pooch.core"):
        monkeypatch.setattr(f"{module}.time", SimpleNamespace(sleep=asked.append, time=time.time))
    return asked


@pytest.fixture
def server(monkeypatch, pauses):
    """Serves a two-file stand-in for sigtyp2020. `.faults` says how each request goes wrong."""
    served = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    served.faults, served.requests, served.ports = iter([]), [], set()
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


def test_files_are_downloaded_once_over_one_connection(server):
    assert contents(walsbench.fetch("sigtyp2020")) == CONTENT
    walsbench.fetch("sigtyp2020")
    assert len(server.requests) == 2 and len(server.ports) == 1


def test_passing_faults_are_waited_out_with_growing_pauses(server, pauses):
    server.faults = iter([(429, None), (503, None), "hung up", "cut off", None, "corrupt"])
    assert contents(walsbench.fetch("sigtyp2020")) == CONTENT
    assert pauses == [1, 2, 1, 1]


def test_the_pause_that_a_server_asks_for_is_kept(server, pauses):
    server.faults = iter(
        [(429, "7"), (503, formatdate(time.time() + 60, usegmt=True)), (429, "3600")]
    )
    walsbench.fetch("sigtyp2020")
    assert pauses == [7, pytest.approx(55, abs=5), 120]


@pytest.mark.parametrize(
    ("fault", "cause", "attempts"),
    [
        ((404, None), "404", 1),
        ((407, None), "proxy", 1),
        ((503, "soon"), "503", 6),
        ((500, None), "500", 6),
        ("cut off", "cut off", 2),
        ("corrupt", "checksum", 2),
    ],
)
def test_a_bad_download_is_named_and_not_kept(server, fault, cause, attempts):
    server.faults = repeat(fault)
    with pytest.raises(walsbench.WalsbenchError, match=f"train.csv: .*{cause}"):
        walsbench.fetch("sigtyp2020")
    assert contents(".cache") == {} and len(server.requests) == attempts


def test_a_rerun_resumes(server):
    server.faults = iter([None, (404, None)])
    with pytest.raises(walsbench.WalsbenchError, match="A rerun resumes"):
        walsbench.fetch("sigtyp2020")
    walsbench.fetch("sigtyp2020")
    assert server.requests == ["/train.csv", "/dev.csv", "/dev.csv"]


def test_a_dead_proxy_is_named_without_its_password(server, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("http_proxy", f"http://me:hush@127.0.0.1:{closed.getsockname()[1]}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        with pytest.raises(walsbench.WalsbenchError, match="the proxy failed") as error:
            walsbench.fetch("sigtyp2020")
    assert "hush" not in str(error.value) and not server.requests


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_an_unknown_certificate_is_named_and_the_advice_works(server, monkeypatch):
    command = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 "
    command += "-keyout key.pem -out own.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(command.split(), check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("own.pem", "key.pem")
    server.socket = context.wrap_socket(server.socket, server_side=True)
    address = f"https://127.0.0.1:{server.server_port}"
    monkeypatch.setitem(datasets.DATASETS, "sigtyp2020", datasets.Dataset(address))
    with pytest.raises(walsbench.WalsbenchError, match=r"certificate .* REQUESTS_CA_BUNDLE"):
        walsbench.fetch("sigtyp2020")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", "own.pem")
    assert contents(walsbench.fetch("sigtyp2020")) == CONTENT


def test_an_optional_dataset_is_tried_once_and_then_left_alone(server):
    server.faults = iter([(503, None)])
    for cause in ("503", "within the last hour"):
        with pytest.raises(walsbench.WalsbenchError, match=cause):
            walsbench.fetch("sigtyp2020", optional=True)
    assert len(server.requests) == 1
    assert contents(walsbench.fetch("sigtyp2020")).items() >= CONTENT.items()


@pytest.mark.parametrize("name", [k for k, v in datasets.DATASETS.items() if not v.folder])
def test_the_pins_match_the_real_data(data, name):
    assert walsbench.fetch(name) == data / name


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
