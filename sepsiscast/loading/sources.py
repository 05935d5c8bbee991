"""Any source of stays, behind one interface: tasks for the workers, a reader of them, and a verdict on the whole."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sepsiscast.errors import SepsiscastError, all_of
from sepsiscast.loading.readers import Batch
from sepsiscast.reading import folders
from sepsiscast.records import verdict
from sepsiscast.records.evidence import Evidence
from sepsiscast.records.findings import Findings
from sepsiscast.schema.variables import NO_NEEDS, Needs
from sepsiscast.workers import Workers

log = logging.getLogger(__name__)


@dataclass
class Source:
    origin: str  # For messages.
    name: str  # The folder's or the file's own.
    tasks: Callable[[Workers], Iterable[Any]]
    count: int | None  # Of tasks, if it is known.
    reader: Callable[[Any], Iterator[Batch]]  # It and the tasks can be sent to a cluster.
    paths: Sequence[str] = ()  # Where each file is a stay.
    needs: Needs = NO_NEEDS
    is_folder: bool = False

    @property
    def file_names(self) -> list[str] | None:
        return list(map(folders.name_of, self.paths)) or None

    def check_distinct(self, name_of: Callable[[str], str] = folders.stem_of) -> None:
        """Where a file's name stands for its patient, p1.psv beside p1.csv is one patient twice."""
        seen: dict[str, str] = {}
        for path in self.paths:
            if (other := seen.setdefault(name_of(path), path)) is not path:
                raise SepsiscastError(f"The same patient is given twice: {other} and {path}.")

    def problems(self, evidence: Evidence) -> list[SepsiscastError]:
        return verdict.problems_in(evidence, self.needs, is_folder=self.is_folder)

    def conclude(self, evidence: Evidence) -> Findings:
        """Stop on what makes no sense. Otherwise say, once, what was absent, converted or dropped."""
        if problems := self.problems(evidence):
            raise all_of(problem.at(self.origin) for problem in problems)
        findings = verdict.findings_in(evidence)
        if evidence.tallies and (synonyms := verdict.synonyms_in(evidence)):
            log.warning(f"{self.origin}: Read {', '.join(synonyms)}.")
        for note in findings.problems[len(evidence.findings.problems) :]:
            log.warning(f"{self.origin}: {note}")
        return findings
