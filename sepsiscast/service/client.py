"""Requests to a running service, straight to the address that was given: through no proxy and no redirect."""

import http.client
import json
import logging
import time
import urllib.parse
from typing import Any

from sepsiscast.errors import SepsiscastError

log = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 120
_RETRY_SECONDS = 0.25


class Client:
    """Every request is safe to repeat, so one is repeated for `patience` seconds while the service is starting."""

    def __init__(self, url: str, token: str = "", patience: float = 0) -> None:
        try:
            parts = urllib.parse.urlsplit(url)
            kind = {"http": http.client.HTTPConnection, "https": http.client.HTTPSConnection}[parts.scheme]
            self._connection = kind(parts.netloc or ":none", timeout=_TIMEOUT_SECONDS)
        except (KeyError, ValueError, http.client.InvalidURL) as error:
            raise SepsiscastError(f"{url!r} is no address. Give one such as http://127.0.0.1:8000.") from error
        self.token, self._url, self._prefix, self._patience = token, url, parts.path.rstrip("/"), patience

    def close(self) -> None:
        self._connection.close()

    def put_stay(self, name: str, fields: dict[str, Any]) -> Any:
        return self.ask("PUT", f"/stays/{urllib.parse.quote(name, safe='')}", fields)

    def ask(self, verb: str, path: str, body: Any = None) -> Any:
        """The answer's JSON."""
        try:
            status, text = self._patiently(verb, path, None if body is None else json.dumps(body).encode())
            answer = dict(json.loads(text))
        except (OSError, TypeError, ValueError, http.client.HTTPException) as error:
            self.close()
            raise SepsiscastError(f"No sepsiscast service answered at {self._url}: {error}.") from error
        if status == 200 or "refused" in answer:
            return answer
        raise SepsiscastError(f"{self._url}: {answer.get('error', f'status {status}.')}")

    def _patiently(self, verb: str, path: str, content: bytes | None) -> tuple[int, bytes]:
        headers = {"Authorization": f"Bearer {self.token}".strip(), "Content-Type": "application/json"}
        failures, deadline = 0, 0.0
        while True:
            try:
                self._connection.request(verb, self._prefix + path, content, headers)
                response = self._connection.getresponse()
                return response.status, response.read()
            except ConnectionError:
                self.close()
                failures += 1
                if failures == 1:  # It may only have closed an idle connection.
                    deadline = time.monotonic() + self._patience
                    continue
                if time.monotonic() >= deadline:
                    raise
                if failures == 2:
                    log.info(f"Waiting up to {self._patience:g} s for {self._url}")
                time.sleep(_RETRY_SECONDS)
