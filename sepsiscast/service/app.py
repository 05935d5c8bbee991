"""The HTTP layer: the token, the limit on size, and a route to each of the ward's methods."""

import asyncio
import contextlib
import hmac
import logging
import math
import sqlite3
import time
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from prometheus_client import CONTENT_TYPE_LATEST
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from sepsiscast.errors import SepsiscastError
from sepsiscast.reading.messages import parse_json
from sepsiscast.service.metrics import Metrics
from sepsiscast.service.openapi import DOCUMENT
from sepsiscast.service.receipt import Receipt, TooLargeError
from sepsiscast.service.risk_assessment import MEDIA_TYPE, risk_assessment
from sepsiscast.service.ward import UnknownStayError, Ward

log = logging.getLogger(__name__)

LARGEST_REQUEST = 10_000_000  # Bytes.
_TICK_SECONDS = 1
_LINGER_SECONDS = 5
_UNWELL_SECONDS = 60
_STATUS_OF = {UnknownStayError: 404, TooLargeError: 413}


class _Call(NamedTuple):
    request: Request
    body: bytes

    def json(self) -> Any:
        try:
            return parse_json(self.body, "body")
        except SepsiscastError as error:
            raise HTTPException(400, str(error)) from error


class _EarlyRefusal(JSONResponse):
    """For a request whose body is still coming. If the connection closed on that, its sender would lose the answer."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.headers["Connection"] = "close"
        await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
        await send({"type": "http.response.body", "body": self.body, "more_body": True})
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_LINGER_SECONDS):
                while (await receive()).get("more_body"):
                    pass
        await send({"type": "http.response.body"})


def build_app(ward: Ward, token: str) -> Starlette:
    return _Service(ward, token).app


class _Service:
    """The ward and its database are used by one thread, so that /health answers while that one is busy."""

    def __init__(self, ward: Ward, token: str) -> None:
        self._ward, self._token, self._metrics = ward, token.encode(), Metrics(ward)
        self._thread = ThreadPoolExecutor(1)
        self._failed_at = -math.inf
        handlers = {
            ("PUT", "/stays/{id:path}"): self._put_stay,
            ("POST", "/events"): lambda call: self._receipt(ward.add_events(call.json())),
            ("POST", "/fhir"): lambda call: self._receipt(ward.add_fhir(call.json())),
            ("GET", "/stays/{id:path}/risk"): self._risk,
            ("GET", "/stays"): lambda _: JSONResponse({"stays": ward.stays()}),
            ("GET", "/alerts"): self._alerts,
            ("GET", "/metrics"): lambda _: Response(self._metrics.text(), media_type=CONTENT_TYPE_LATEST),
            ("GET", "/openapi.json"): lambda _: JSONResponse(DOCUMENT),
        }
        routes = [Route(path, self._guarded(path, work), methods=[verb]) for (verb, path), work in handlers.items()]
        self.app = Starlette(
            routes=[Route("/health", self._health), *routes],
            exception_handlers={HTTPException: self._no_route},
            lifespan=self._lifespan,
        )
        self.app.router.redirect_slashes = False

    def _put_stay(self, call: _Call) -> Response:
        return JSONResponse(self._ward.put_stay(call.request.path_params["id"], call.json()))

    def _receipt(self, receipt: Receipt) -> Response:
        self._metrics.count(receipt)
        if receipt.accepted:
            self._failed_at = -math.inf
        return JSONResponse(vars(receipt), 422 if receipt.refused and not receipt.accepted else 200)

    def _risk(self, call: _Call) -> Response:
        request = call.request
        risk = self._ward.risk(request.path_params["id"])
        wanted = [
            request.headers.get("accept", ""),
            *(request.query_params.get(key, "") for key in ("format", "_format")),
        ]
        if any("fhir" in form for form in wanted):
            return JSONResponse(risk_assessment(risk, self._ward.model), media_type=MEDIA_TYPE)
        return JSONResponse(risk)

    def _alerts(self, call: _Call) -> Response:
        after = call.request.query_params.get("after", "0")
        if not (after.isascii() and after.isdecimal() and len(after) < 19):
            raise SepsiscastError("`after` must be the id of the last alert that you have, or 0.")
        return JSONResponse({"alerts": self._ward.alerts(int(after))})

    async def _health(self, _: Request) -> Response:
        if time.monotonic() - self._failed_at < _UNWELL_SECONDS:
            return JSONResponse({"status": "failing"}, 503)
        return JSONResponse({"status": "ok"})

    def _guarded(self, route: str, work: Callable[[_Call], Response]) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            started = time.perf_counter()
            try:
                self._check_token(request)
                response = await self._in_thread(work, _Call(request, await _body(request)))
            except Exception as error:
                response = self._failure(error)
            response.headers["Cache-Control"] = "no-store"
            self._metrics.time(route.replace(":path", ""), response.status_code, time.perf_counter() - started)
            return response

        return endpoint

    def _check_token(self, request: Request) -> None:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(given.strip().encode(), self._token):
            message = "Send the service's token in a header: Authorization: Bearer TOKEN."
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})

    async def _no_route(self, request: Request, error: Exception) -> Response:
        try:
            self._check_token(request)
        except HTTPException as refusal:
            error = refusal
        return self._failure(error)

    def _failure(self, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            kind = _EarlyRefusal if error.status_code in (401, 413) else JSONResponse
            return kind({"error": error.detail}, error.status_code, error.headers)
        if isinstance(error, SepsiscastError):
            return JSONResponse({"error": str(error)}, _STATUS_OF.get(type(error), 422))
        if isinstance(error, ClientDisconnect):
            return Response(status_code=400)
        was_well, self._failed_at = time.monotonic() - self._failed_at >= _UNWELL_SECONDS, time.monotonic()
        if isinstance(error, sqlite3.OperationalError):
            message = f"The database cannot be written ({error}). Is its disk full?"
            if was_well:
                log.error(message)
            return JSONResponse({"error": f"{message} Send this request again."}, 503, {"Retry-After": "5"})
        # An error's own words may quote a record, so only its place is logged.
        log.error(f"{type(error).__name__}, in:\n{''.join(traceback.format_tb(error.__traceback__))}")
        return JSONResponse({"error": "The service failed. Its log says where."}, 500)

    async def _in_thread(self, work: Callable[..., Any], *arguments: Any) -> Any:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)

    @contextlib.asynccontextmanager
    async def _lifespan(self, _: Starlette) -> AsyncIterator[None]:
        ticking = asyncio.create_task(self._tick())
        yield
        ticking.cancel()
        self._thread.shutdown()

    async def _tick(self) -> None:
        while True:
            try:
                if await self._in_thread(self._ward.tick):
                    continue
            except Exception as error:
                self._failure(error)
            await asyncio.sleep(_TICK_SECONDS)


async def _body(request: Request) -> bytes:
    too_large = HTTPException(413, f"A request may hold {LARGEST_REQUEST:,} bytes. Send smaller batches.")
    if int(request.headers.get("content-length", 0)) > LARGEST_REQUEST:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_REQUEST:
            raise too_large
    return bytes(body)
