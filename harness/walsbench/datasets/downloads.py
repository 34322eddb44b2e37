"""Downloading verified files with pooch, over one connection, waiting out a busy server."""

from contextlib import suppress
from pathlib import Path

import pooch
import requests
from requests.adapters import HTTPAdapter
from urllib3 import BaseHTTPResponse, Retry
from urllib3.exceptions import InvalidHeader

BACKOFF = 0.5
"""The factor of the pauses between attempts, in seconds. Each is twice as long as the last."""

_ATTEMPTS = 5  # after the first, for a busy server
_LONGEST_PAUSE = 120  # seconds, whatever the server asks for
_TIMEOUT, _HASTY_TIMEOUT = (5, 20), (1, 5)  # seconds to connect, and to wait for more bytes
_BUSY = (408, 429, 500, 502, 503, 504)
_PROXY = "the proxy failed or refused the request. Check HTTPS_PROXY and NO_PROXY"
_CAUSES: dict[type[Exception], str] = {
    requests.exceptions.ProxyError: _PROXY,
    requests.exceptions.InvalidURL: _PROXY,  # our own addresses are valid
    requests.exceptions.InvalidSchema: _PROXY,
    requests.exceptions.SSLError: "the server's certificate could not be verified. If your network "
    "inspects traffic, set REQUESTS_CA_BUNDLE to its certificate file",
    requests.ConnectionError: "no connection",
    requests.Timeout: "the server did not answer in time",
    requests.RequestException: "the transfer was cut off",
    ValueError: "its checksum is not the pinned one",
}
"""An error's own text is not passed on, since a proxy's address may hold a password."""


class _Retry(Retry):
    def get_retry_after(self, response: BaseHTTPResponse) -> float | None:
        """A pause that cannot be read is as none, and not an error."""
        with suppress(InvalidHeader):
            return super().get_retry_after(response)
        return None


class DownloadError(Exception):
    """Why a download failed."""


class Downloader(requests.Session):
    """A `hasty` downloader tries once, and gives up soon."""

    def __init__(self, hasty: bool = False) -> None:
        super().__init__()
        self._hasty = hasty
        retry = _Retry(
            total=0 if hasty else _ATTEMPTS,
            connect=1,
            other=0,
            status_forcelist=_BUSY,
            backoff_factor=BACKOFF,
            retry_after_max=_LONGEST_PAUSE,
            raise_on_status=False,
        )
        for scheme in ("http://", "https://"):
            self.mount(scheme, HTTPAdapter(max_retries=retry))
        pooch.get_logger().setLevel("WARNING")

    def download(self, address: str, checksum: str, path: Path) -> None:
        """The file takes its place only once it is verified. A damaged transfer is repeated."""
        files = pooch.Pooch(
            path.parent,
            base_url="",
            registry={path.name: checksum},
            urls={path.name: address},
            retry_if_failed=0 if self._hasty else 1,
        )
        try:
            files.fetch(path.name, downloader=self._transfer)
        except (OSError, ValueError) as error:
            raise DownloadError(_cause(error)) from None

    def _transfer(self, address: str, draft: str, _: pooch.Pooch) -> None:
        try:
            response = self.get(address, timeout=_HASTY_TIMEOUT if self._hasty else _TIMEOUT)
        except requests.ConnectionError as error:  # it has been retried already
            raise DownloadError(_cause(error)) from None
        if response.status_code == requests.codes.proxy_authentication_required:
            raise DownloadError(_PROXY)
        if not response.ok:
            raise DownloadError(f"the server answered {response.status_code}")
        Path(draft).write_bytes(response.content)


def _cause(error: Exception) -> str:
    return next((x for kind, x in _CAUSES.items() if isinstance(error, kind)), str(error))
