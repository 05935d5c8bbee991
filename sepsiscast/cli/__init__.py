"""The `sepsiscast` command: it parses arguments, calls the library, and prints."""

import argparse
import contextlib
import logging
import os
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

from sepsiscast.cli import startup
from sepsiscast.cli.parser import build_parser
from sepsiscast.cli.wording import OptionFormatter
from sepsiscast.errors import SepsiscastError

Prepare = Callable[[argparse.Namespace], None]

_INTERRUPTED = 130


def main(arguments: Sequence[str], prepare: Prepare | None = None) -> int:
    """Run one command, and give its exit status. `prepare` may first fill in options that were left open."""
    log, handler = logging.getLogger("sepsiscast"), logging.StreamHandler()
    handler.setFormatter(OptionFormatter())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        options = build_parser(arguments).parse_args(arguments)
        if jobs := getattr(options, "jobs", None):
            os.environ.setdefault("POLARS_MAX_THREADS", str(jobs))
        if prepare:
            prepare(options)
        options.run(options)
        sys.stdout.flush()
        return 0
    except BrokenPipeError:
        return 1
    except SepsiscastError as error:
        log.error(SepsiscastError("error: ", *error.args))
    except OSError as error:
        log.error(f"error: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}.")
    except MemoryError:
        log.error("error: there is not enough memory for this data.")
    except KeyboardInterrupt:
        log.error("Stopped. Run the command again to finish.")
        return _INTERRUPTED
    finally:
        log.removeHandler(handler)
    return 1


def run(*leading: str, prepare: Prepare | None = None) -> NoReturn:
    """The process's entry point."""

    def finish_starting(options: argparse.Namespace) -> None:
        startup.finish(options.command)
        if prepare:
            prepare(options)

    startup.begin()
    try:
        status = main([*leading, *sys.argv[1:]], finish_starting)
    except SystemExit as stop:  # After help, or a mistake in the arguments.
        status = stop.code if isinstance(stop.code, int) else 1
    with contextlib.suppress(OSError):
        sys.stdout.flush()
    os._exit(status)  # Waits neither for an interrupted fit's threads, nor for Numba to be taken apart.
