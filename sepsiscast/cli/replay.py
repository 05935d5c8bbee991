"""`sepsiscast replay`."""

import argparse
import contextlib
import logging
from pathlib import Path

from sepsiscast.cli import options as shared
from sepsiscast.cli.mapping_options import add_mapping, mapping_of
from sepsiscast.errors import SepsiscastError
from sepsiscast.events.kinds import is_events
from sepsiscast.service import token
from sepsiscast.service.client import Client
from sepsiscast.service.replay import replay

log = logging.getLogger(__name__)

EXAMPLES = """
sepsiscast replay export http://127.0.0.1:8000 --token-file rehearsal.db.token
sepsiscast replay mimic-iv http://127.0.0.1:8000 --mapping mimic-iv --delay 90 --speed 3600
"""

_LONGEST_DELAY = 30 * 24 * 60
_PATIENCE_SECONDS = 20


def _minutes(text: str) -> int:
    if not text.isdecimal() or int(text) > _LONGEST_DELAY:
        raise argparse.ArgumentTypeError(f"expected whole minutes from 0 to {_LONGEST_DELAY:,}, not {text!r}")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", type=Path, help="an export of timestamped events")
    parser.add_argument("url", metavar="URL", help="the service, as in http://127.0.0.1:8000")
    parser.add_argument("--token-file", type=Path, metavar="FILE", help=f"its token (default: ${token.VARIABLE})")
    parser.add_argument("--delay", type=_minutes, default=0, metavar="MINUTES", help="send laboratory results late")
    parser.add_argument("--speed", type=shared.positive, metavar="N", help="times real time (default: flat out)")
    add_mapping(parser)


def run(options: argparse.Namespace) -> None:
    if not (options.token_file or token.given_token()):
        raise SepsiscastError(f"Give the service's token: --token-file DATABASE.token, or {token.VARIABLE}.")
    mapping = mapping_of(options)
    if not is_events(options.data, mapping):
        raise SepsiscastError(f"{options.data} is no export of timestamped events. Hourly rows go to `stream`.")
    with contextlib.closing(Client(options.url, patience=_PATIENCE_SECONDS)) as client:
        client.ask("GET", "/health")  # A server that was started just now has written its token by then.
        client.token = token.read_token(options.token_file) if options.token_file else token.given_token()
        played = replay(options.data, client, mapping, delay_minutes=options.delay, speed=options.speed)
    if played.days_moved:
        log.info(f"The export's times are in the future, so all were moved back by {played.days_moved:,} days.")
    print(
        f"Played {played.stays:,} stays and {played.events:,} events, {played.late:,} of them late. "
        f"The service issued {played.alerts:,} alerts."
    )
    if played.refused:
        [(commonest, _)] = played.refused.most_common(1)
        raise SepsiscastError(
            f"The service refused {played.refused.total():,} events. The commonest cause: {commonest}"
        )
