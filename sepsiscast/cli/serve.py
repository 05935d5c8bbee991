"""`sepsiscast serve`."""

import argparse
import importlib
import os
import sys
from pathlib import Path

from sepsiscast.cli import options as shared
from sepsiscast.cli.options import mapping_of, model_of
from sepsiscast.errors import require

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
        default=2,
        metavar="HOURS",
        help="a stay is stale when its newest measurement is older (default: 2)",
    )
    shared.add_model(parser)
    shared.add_mapping(parser)


def run(options: argparse.Namespace) -> None:
    for module in ("starlette", "uvicorn", "prometheus_client"):
        require(module, "serve")
    os.environ.setdefault("POLARS_MAX_THREADS", "1")  # A request is too small to repay the waking of others.
    _import_lightgbm_alone()
    from sepsiscast.service.server import serve

    serve(
        options.db,
        model_of(options),
        mapping_of(options),
        host=options.host,
        port=options.port,
        stale_hours=options.stale_after,
        certificate=options.tls_cert,
        key=options.tls_key,
    )


def _import_lightgbm_alone() -> None:
    """It would import pandas just because it is installed, for a tenth of the server's memory."""
    sys.modules.setdefault("pandas", None)  # type: ignore[arg-type]
    try:
        importlib.import_module("sepsiscast.openmp")
    finally:
        if sys.modules["pandas"] is None:
            del sys.modules["pandas"]
