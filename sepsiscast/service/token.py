"""The bearer token that every request but /health carries."""

import os
import secrets
from pathlib import Path

from sepsiscast.errors import SepsiscastError
from sepsiscast.service.database import beside, make_private

VARIABLE = "SEPSISCAST_TOKEN"


def given_token() -> str:
    """Empty if the environment has none."""
    token = os.environ.get(VARIABLE, "").strip()
    return token and checked(token, VARIABLE)


def token_file(database: Path) -> Path:
    return beside(database, ".token")


def kept_token(database: Path) -> str:
    """The token in the private file beside the database, which is made at the first start."""
    path = token_file(database)
    make_private(path)
    if not path.read_bytes().strip():
        path.write_text(f"{secrets.token_urlsafe(32)}\n")
    return read_token(path)


def read_token(path: Path) -> str:
    return checked(path.read_text("utf-8-sig", "replace"), str(path))


def checked(token: str, origin: str) -> str:
    token = token.strip()
    if not (token and token.isascii() and token.isprintable()):
        raise SepsiscastError(f"{origin} must hold a token: one line of printable ASCII.")
    return token
