"""The files that hold FHIR resources: bulk NDJSON, or JSON."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

from sepsiscast.errors import SepsiscastError
from sepsiscast.reading.fhir_versions import RANKS
from sepsiscast.reading.folders import HIDDEN
from sepsiscast.reading.text import opened

# Which lines of a bulk file the events depend on, found without parsing the rest.
_CONTEXT = re.compile(rb'"(?:Patient|Encounter|Location|Medication|Bundle|%b)"' % "|".join(RANKS).encode())
_ID = re.compile(rb'"id"\s*:\s*"([^"]*)"')
_FHIR_SUFFIXES = (".ndjson", ".ndjson.gz", ".json", ".json.gz")


def resources_in(path: Path, is_wanted: Callable[[bytes], object] = bool) -> Iterator[Any]:
    """A bulk file's resources, or a JSON file's one. Only the lines that are wanted are parsed."""
    number = 0
    try:
        with opened(str(path)) as file:
            if ".ndjson" not in path.name.lower():
                yield json.load(file)
                return
            for number, line in enumerate(file, 1):  # noqa: B007 (an error names the line)
                if line.strip() and is_wanted(line):
                    yield json.loads(line)
    except SepsiscastError as error:
        raise error.at(str(path)) from error
    except (RecursionError, ValueError) as error:
        where = f"line {number}" if number else "it"
        raise SepsiscastError(
            f"{path}: {where} is not JSON in UTF-8 ({getattr(error, 'msg', 'unreadable')})."
        ) from error


def fhir_files(path: Path) -> list[Path]:
    named = (
        file for file in (path.iterdir() if path.is_dir() else [path]) if file.name.lower().endswith(_FHIR_SUFFIXES)
    )
    return sorted(file for file in named if not file.name.startswith(HIDDEN) and file.is_file() and _is_fhir(file))


def _is_fhir(path: Path) -> bool:
    """A bulk export's manifest is JSON too, and so is a report."""
    return not path.name.lower().endswith(".json") or mentions_resources(path)


def mentions_resources(path: Path) -> bool:
    try:
        with opened(str(path)) as file:
            return b'"resourceType"' in file.read(1 << 16).replace(b"\0", b"")
    except SepsiscastError as error:
        raise error.at(str(path)) from error


def is_context(line: bytes) -> bool:
    return bool(_CONTEXT.search(line))


def has_id_among(ids: Collection[bytes], line: bytes) -> bool:
    return any(found in ids for found in _ID.findall(line))
