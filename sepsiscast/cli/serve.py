"""`sepsiscast serve`."""

import argparse
import importlib
import os
from pathlib import Path

from sepsiscast.cli import options as shared
from sepsiscast.cli.mapping_options import add_mapping, mapping_of
from sepsiscast.cli.startup import hiding
from sepsiscast.errors import require
from sepsiscast.service.clock import STALE_HOURS

EXAMPLES = """
sepsiscast serve --db ward.db
sepsiscast serve --db ward.db --model ours.sepsiscast --mapping site.toml
sepsiscast serve --db ward.db --host 0.0.0.0 --tls-cert cert.pem --tls-key key.pem
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--db", type=Path, required=True, metavar="FILE", help="the SQLite file; made if it is new")
    parser.add_argument("--host", default="127.0.0.1", metavar="ADDRESS", help="listen here (default: 127.0.0.1)")
    parser.add_argument("--port", type=int, default=8000, metavar="N", help="0 takes any free one (default: 8000)")
    parser.add_argument("--tls-cert", type=Path, metavar="PEM", help="speak HTTPS, with this certificate")
    parser.add_argument("--tls-key", type=Path, metavar="PEM", help="its key, if that is a separate file")
    parser.add_argument(
        "--stale-after",
        type=shared.positive,
        default=STALE_HOURS,
        metavar="HOURS",
        help="a stay is stale when its newest measurement is older (default: %(default)s)",
    )
    shared.add_model(parser)
    add_mapping(parser)


def run(options: argparse.Namespace) -> None:
    for module in ("starlette", "uvicorn", "prometheus_client"):
        require(module, "serve")
    os.environ.setdefault("POLARS_MAX_THREADS", "1")  # A request is too small to repay the waking of others.
    with hiding("pandas"):  # LightGBM would import it just because it is installed, for a tenth of the server's memory.
        importlib.import_module("sepsiscast.openmp")
    from sepsiscast.service.server import serve

    serve(
        options.db,
        shared.model_of(options),
        mapping_of(options),
        host=options.host,
        port=options.port,
        stale_hours=options.stale_after,
        certificate=options.tls_cert,
        key=options.tls_key,
    )
