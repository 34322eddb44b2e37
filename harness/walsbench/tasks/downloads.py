"""Downloading verified files over one connection, with patience for a busy server."""

import time
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus

import requests
from urllib3.exceptions import InvalidHeader, MaxRetryError
from urllib3.util import Retry

from walsbench.formats.files import sha256

BACKOFF = 0.5
"""Seconds before the second attempt. Each further pause is twice as long."""

_ATTEMPTS = 6
_ATTEMPTS_OFFLINE = 2  # before anything has arrived, no connection most likely means no network
_LONGEST_PAUSE = 120  # seconds; a server that asks for more is reported instead
_TIMEOUT, _HASTY_TIMEOUT = (5, 20), (1, 5)  # seconds to connect, and to wait for more bytes
_BUSY = {408, 429, 500, 502, 503, 504}
_PROXY = "the proxy failed or refused the request. Check HTTPS_PROXY and NO_PROXY"
_CERTIFICATE = (
    "the server's certificate could not be verified. If your network inspects traffic, set "
    "REQUESTS_CA_BUNDLE to its certificate file"
)


class DownloadError(Exception):
    """Why a download failed, how many attempts that is worth, and the pause that was asked for."""

    def __init__(self, cause: str, attempts: int = 1, pause: float = 0) -> None:
        super().__init__(cause)
        self.attempts, self.pause = attempts, pause


class Downloader(requests.Session):
    """`say` is told of each pause. A `hasty` downloader tries once, and gives up soon."""

    def __init__(self, say: Callable[[str], None], hasty: bool = False) -> None:
        super().__init__()
        self._say, self._hasty, self._online = say, hasty, False

    def download(self, address: str, checksum: str) -> bytes:
        attempt = 1
        while True:
            try:
                return self._attempt(address, checksum)
            except DownloadError as error:
                if self._hasty or attempt >= error.attempts:
                    raise
                pause = max(error.pause, BACKOFF * 2 ** (attempt - 1))
                self._say(f"{error}; trying again in {pause:.1f} s")
                time.sleep(pause)
                attempt += 1

    def _attempt(self, address: str, checksum: str) -> bytes:
        try:
            response = self.get(address, timeout=_HASTY_TIMEOUT if self._hasty else _TIMEOUT)
        except OSError as error:
            raise self._diagnosis(error) from None
        self._online = True
        if not response.ok:
            raise _refusal(response)
        if sha256(response.content) != checksum:
            raise DownloadError("its checksum is not the pinned one", attempts=2)
        return response.content

    def _diagnosis(self, error: OSError) -> DownloadError:
        """The error's own text is not passed on: a proxy's address may hold a password."""
        errors = requests.exceptions
        attempts = _ATTEMPTS if self._online else _ATTEMPTS_OFFLINE
        if isinstance(error, errors.ProxyError | errors.InvalidURL | errors.InvalidSchema):
            return DownloadError(_PROXY, attempts)  # our own addresses are valid
        if isinstance(error, errors.SSLError):
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                return DownloadError(_CERTIFICATE)
            return DownloadError("no secure connection could be agreed on", attempts)
        if not isinstance(error, requests.RequestException):  # such as an absent certificate file
            return DownloadError(str(error))
        if error.args and isinstance(error.args[0], MaxRetryError):
            return DownloadError("no connection", attempts)
        if isinstance(error, requests.Timeout):
            return DownloadError("the server did not answer in time", attempts)
        return DownloadError("the transfer was cut off", _ATTEMPTS)


def _refusal(response: requests.Response) -> DownloadError:
    if response.status_code == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
        return DownloadError(_PROXY)
    cause, pause = f"the server answered {response.status_code}", 0.0
    with suppress(InvalidHeader):
        pause = Retry().get_retry_after(response.raw) or 0
    if pause > _LONGEST_PAUSE:
        return DownloadError(f"{cause}, and asks for a pause of {pause / 60:.0f} minutes")
    return DownloadError(cause, _ATTEMPTS if pause or response.status_code in _BUSY else 1, pause)
