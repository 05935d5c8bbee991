"""Which version of a FHIR resource counts: the most settled one, and of those the last."""

import re
from collections.abc import Iterable
from typing import Any

PROVISIONAL, FINAL, CORRECTED, WITHDRAWN = range(4)
RANKS = {
    **dict.fromkeys(("registered", "preliminary", "in-progress"), PROVISIONAL),
    **dict.fromkeys(("amended", "corrected"), CORRECTED),
    **dict.fromkeys(("entered-in-error", "cancelled", "not-done"), WITHDRAWN),
}
DELETED = "deleted"  # The status that stands for an entry that deletes a resource.
DELETABLE = ("Observation", "MedicationAdministration", "Encounter")
_DELETED_URL = re.compile(rf"(?:.*/)?({'|'.join(DELETABLE)})/([^/?]+)(?:/_history/[^/?]+)?")


def rank_of(resource: dict[str, Any]) -> int:
    status = str(resource.get("status"))
    return WITHDRAWN if status == DELETED else RANKS.get(status, FINAL)


def deletion(url: Any) -> dict[str, Any]:
    """A resource that stands for the deleting of `url`. It has no id if that names no one resource."""
    found = _DELETED_URL.fullmatch(str(url))
    return {"status": DELETED} | ({"resourceType": found[1], "id": found[2]} if found else {"resourceType": "DELETE"})


def one_version_each(resources: Iterable[Any], *, is_history: bool) -> list[Any]:
    """Of a Bundle's resources. A history lists its newest first, and that counts whatever its status."""
    chosen: dict[object, Any] = {}
    for place, resource in enumerate(resources):
        has_id = isinstance(resource, dict) and resource.get("id")
        key = f"{resource.get('resourceType')}/{resource['id']}" if has_id else place
        if key not in chosen or (not is_history and rank_of(resource) >= rank_of(chosen[key])):
            chosen[key] = resource
    return list(chosen.values())[:: -1 if is_history else 1]


class Versions:
    """Across an export's files, which have no order. To keep memory flat, two versions that are both only final are
    not told apart.
    """

    def __init__(self) -> None:
        self._best: dict[str, tuple[int, list[dict[str, Any]]]] = {}

    def note(self, name: str, rank: int, events: list[dict[str, Any]]) -> None:
        if rank >= self._best[name][0] if name in self._best else rank != FINAL:
            self._best[name] = rank, events if rank != WITHDRAWN else []

    def provisional(self) -> set[str]:
        """Their final versions may have been passed over, and must be noted again."""
        return {name for name, (rank, _) in self._best.items() if rank == PROVISIONAL}

    def counts(self, event: dict[str, Any]) -> bool:
        return event["id"] not in self._best or event in self._best[event["id"]][1]
