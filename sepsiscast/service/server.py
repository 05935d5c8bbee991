"""Listening: the socket, TLS and Uvicorn."""

import gc
import ipaddress
import logging
import socket
import ssl
from pathlib import Path

import uvicorn

from sepsiscast.errors import SepsiscastError
from sepsiscast.model.model import Model
from sepsiscast.schema.mapping import Mapping
from sepsiscast.service import database, token
from sepsiscast.service.app import build_app
from sepsiscast.service.store import Store
from sepsiscast.service.ward import Ward
from sepsiscast.service.warming import warm_up

log = logging.getLogger(__name__)

_KEEP_ALIVE_SECONDS = 75
_SHUTDOWN_SECONDS = 10
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def serve(
    path: Path,
    model: Model,
    mapping: Mapping,
    *,
    host: str,
    port: int,
    stale_hours: float,
    certificate: Path | None = None,
    key: Path | None = None,
) -> None:
    """Run the service until it is interrupted. Port 0 takes any free one."""
    secret = token.given_token()
    if certificate or key:
        _check_certificate(certificate, key)
    with database.served(path) as connection, _listening(host, port) as listener:
        if not secret:
            secret = token.kept_token(path)
            log.info(f"The token is in {token.token_file(path)}")
        warm_up(model)
        config = uvicorn.Config(
            build_app(Ward(Store(connection), model, mapping, stale_hours=stale_hours), secret),
            ssl_certfile=certificate,
            ssl_keyfile=key,
            access_log=False,  # A path holds a stay's identifier.
            log_level="warning",
            server_header=False,
            ws="none",
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        gc.freeze()  # Or each batch of events would set the collector searching through every library.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        address, port = listener.getsockname()[:2]
        if not certificate and not ipaddress.ip_address(address).is_loopback:
            log.warning("Other machines can reach this address, and without TLS they can read what is sent to it.")
        log.info(f"Listening on http{'s' * bool(certificate)}://{f'[{address}]' if ':' in address else address}:{port}")
        try:
            uvicorn.Server(config).run([listener])
        except KeyboardInterrupt:  # Uvicorn raises its signal again once every request is answered.
            log.info("Stopped.")


def _check_certificate(certificate: Path | None, key: Path | None) -> None:
    if not certificate:
        raise SepsiscastError("A TLS key needs its certificate.")
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except OSError as error:
        raise SepsiscastError(
            f"Cannot use {certificate} for TLS. It needs a certificate and its unencrypted key, as PEM ({error})."
        ) from error


def _listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise SepsiscastError(f"Cannot listen on {host}, port {port}: {error}.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or an answer's body waits 40 ms for its head.
    return listener
