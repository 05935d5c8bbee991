"""The `sepsiscast` command: argument parsing and printing, nothing else."""

import contextlib
import logging
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from sepsiscast.cli.parser import build_parser
from sepsiscast.errors import SepsiscastError

_INTERRUPTED = 130


def main(arguments: Sequence[str]) -> int:
    """Run one command, and give its exit status."""
    options = build_parser(arguments).parse_args(arguments)
    if jobs := getattr(options, "jobs", None):
        os.environ.setdefault("POLARS_MAX_THREADS", str(jobs))
    log, handler = logging.getLogger("sepsiscast"), logging.StreamHandler()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        options.run(options)
        sys.stdout.flush()
        return 0
    except BrokenPipeError:
        return 1
    except SepsiscastError as error:
        log.error(f"error: {error}")
    except OSError as error:
        log.error(f"error: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}.")
    except MemoryError:
        log.error("error: there is not enough memory for this data.")
    except KeyboardInterrupt:
        log.error("Stopped. No output was left half written.")
        return _INTERRUPTED
    finally:
        log.removeHandler(handler)
    return 1


def run(*leading: str) -> NoReturn:
    """The process's entry point."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its threads cost more to start than they save here.
    status = main([*leading, *sys.argv[1:]])
    with contextlib.suppress(OSError):
        sys.stdout.flush()
    os._exit(status)  # Waits neither for an interrupted fit's threads, nor for Numba to be taken apart.
