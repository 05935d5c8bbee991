"""Requests to a running service, straight to the address that was given: through no proxy and no redirect."""

import http.client
import json
import urllib.parse
from typing import Any

from sepsiscast.errors import SepsiscastError

_TIMEOUT_SECONDS = 120


class Client:
    def __init__(self, url: str, token: str) -> None:
        try:
            parts = urllib.parse.urlsplit(url)
            kind = {"http": http.client.HTTPConnection, "https": http.client.HTTPSConnection}[parts.scheme]
            self._connection = kind(parts.netloc or ":none", timeout=_TIMEOUT_SECONDS)
        except (KeyError, ValueError, http.client.InvalidURL) as error:
            raise SepsiscastError(f"{url!r} is no address. Give one such as http://127.0.0.1:8000.") from error
        self._url, self._prefix = url, parts.path.rstrip("/")
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def close(self) -> None:
        self._connection.close()

    def put_stay(self, name: str, fields: dict[str, Any]) -> Any:
        return self.ask("PUT", f"/stays/{urllib.parse.quote(name, safe='')}", fields)

    def ask(self, verb: str, path: str, body: Any = None) -> Any:
        """The answer's JSON. Every request is safe to repeat, and is repeated if an idle connection was closed."""
        content = None if body is None else json.dumps(body).encode()
        try:
            try:
                status, text = self._exchange(verb, path, content)
            except ConnectionError:
                self.close()
                status, text = self._exchange(verb, path, content)
            answer = json.loads(text)
        except (OSError, ValueError, http.client.HTTPException) as error:
            self.close()
            raise SepsiscastError(f"No sepsiscast service answered at {self._url}: {error}.") from error
        if status == 200 or "refused" in answer:
            return answer
        raise SepsiscastError(f"{self._url}: {answer.get('error', status)}")

    def _exchange(self, verb: str, path: str, content: bytes | None) -> tuple[int, bytes]:
        self._connection.request(verb, self._prefix + path, content, self._headers)
        response = self._connection.getresponse()
        return response.status, response.read()
