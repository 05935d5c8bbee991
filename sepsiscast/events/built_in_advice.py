"""Which built-in mapping a folder seems to need."""

from pathlib import Path

from sepsiscast.errors import Setting
from sepsiscast.reading.finding import has_table

_BUILT_IN_TABLES = {"mimic-iv": "icu/icustays", "yaib": "dyn"}


def built_in_advice(folder: Path) -> list[object]:
    """The parts of a message that names the built-in mapping for this folder, if there is one."""
    names = [name for name, table in _BUILT_IN_TABLES.items() if has_table(folder, table)]
    if (about := folder / "metadata" / "dataset.json").is_file() and b"mimic" in about.read_bytes().lower():
        names = ["mimic-iv-meds"]
    return [" It seems to need ", Setting("mapping", names[0]), "."] if names else []
