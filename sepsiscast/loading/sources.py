"""Any source of stays, behind one interface: tasks for the workers, a reader of them, and a verdict on the whole."""

import functools
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from sepsiscast.errors import SepsiscastError, all_of
from sepsiscast.loading.readers import Batch
from sepsiscast.loading.refusals import refusal
from sepsiscast.reading import folders
from sepsiscast.records import verdict
from sepsiscast.records.evidence import Evidence
from sepsiscast.records.findings import Findings
from sepsiscast.schema.variables import NO_NEEDS, Needs
from sepsiscast.workers import Workers

log = logging.getLogger(__name__)
UNNAMED = "data"  # The name of a source that has none.
Answer = TypeVar("Answer")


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

    def answers(
        self, answer: Callable[[Batch], Answer], workers: Workers, evidence: Evidence, title: str
    ) -> Iterator[Answer]:
        """Each batch's answer, in order. The `evidence` grows meanwhile, and is not yet judged."""
        work = functools.partial(_read_and_answer, self.reader, answer)
        for part, answers in workers.map(work, self.tasks(workers), title, self.count):
            evidence.add(part)
            yield from answers

    def check_any_stay(self, evidence: Evidence) -> None:
        if not evidence.stays:
            raise refusal(evidence.refused) if evidence.refused else SepsiscastError(f"{self.origin} holds no stays.")

    def problems(self, evidence: Evidence) -> list[SepsiscastError]:
        return verdict.problems_in(evidence, self.needs, is_folder=self.is_folder)

    def conclude(self, evidence: Evidence) -> Findings:
        """Stop on what makes no sense. Otherwise say, once, what was absent, converted or dropped."""
        if problems := self.problems(evidence):
            raise all_of(problem.at(self.origin) for problem in problems)
        findings = verdict.findings_in(evidence)
        for note in (*verdict.synonym_notes(evidence), *findings.problems[len(evidence.findings.problems) :]):
            log.warning(f"{self.origin}: {note}")
        return findings


def _read_and_answer(
    reader: Callable[[Any], Iterator[Batch]], answer: Callable[[Batch], Answer], task: Any
) -> tuple[Evidence, list[Answer]]:
    evidence, answers = Evidence(), []
    for batch in reader(task):
        evidence.add(batch.evidence)
        if len(batch.cohort):
            answers.append(answer(batch))
    return evidence, answers
