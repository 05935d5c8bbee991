"""The part of loading that runs on a worker: from one task to batches of stays."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sepsiscast.errors import SepsiscastError, all_of
from sepsiscast.reading import delimited, folders
from sepsiscast.reading.faults import LINE, Fault, errors_of
from sepsiscast.records.cleaning import Cleaner
from sepsiscast.records.cohort import Cohort
from sepsiscast.records.columns import Columns, Wanted, match_columns
from sepsiscast.records.evidence import Evidence, tallies_of
from sepsiscast.records.intake import Intake
from sepsiscast.records.stays import RawStays, gather, note_text, stays_of_table

if TYPE_CHECKING:
    import polars as pl

Take = Callable[[RawStays], Intake]
NO_ROWS = "there are no rows below the header."
_NOBODY = Cohort(np.zeros((0, 0)), np.zeros(1, int), np.zeros(0, object), np.zeros(0, object), np.zeros(0))


class Batch(NamedTuple):
    cohort: Cohort  # It has no stays if every file was refused.
    evidence: Evidence
    file_names: Sequence[str] = ()  # Each stay's, where a file is a stay.


@dataclass(frozen=True)
class FileReader:
    """A task is some paths. A bad file is noted in the evidence, and the others are read."""

    wanted: Wanted
    take: Take

    def __call__(self, paths: Sequence[str]) -> Iterator[Batch]:
        refused: dict[str, SepsiscastError] = {}
        for files in folders.alike_files(paths, self.wanted.is_name, refused):
            while files and not (batch := self._read(files, refused)):
                files = [file for file in files if file.path not in refused]
            if files and batch:
                yield batch
        if refused:
            yield Batch(_NOBODY, Evidence(refused=refused))

    def _read(self, files: list[folders.SmallFile], refused: dict[str, SepsiscastError]) -> Batch | None:
        """Nothing, if some files had to be refused first."""
        header = files[0].header
        try:
            columns = match_columns(header.names, self.wanted, True)
        except SepsiscastError as error:
            refused |= {file.path: error for file in files}
            return None
        frame, faults, firsts = delimited.parse([file.rows for file in files], header, columns.read, columns.rules)
        lengths = np.diff(np.searchsorted(frame[LINE].to_numpy(), firsts))
        if not faults and lengths.all():
            ids = [folders.stem_of(file.path) for file in files]
            stays = gather([frame], columns, ids, np.repeat(np.arange(len(files)), lengths), faults)
            if columns.stay:
                cause = "a second patient starts here; give a table of patients by its own path, not in a folder"
                note_text(stays, [frame], columns.stay, cause)
            cohort, evidence, odd_stays = self.take(stays)
            if not faults:
                odd = {files[stay].path: problem for stay, problem in odd_stays}
                refused |= odd
                is_kept = [file.path not in odd for file in files]
                names = [folders.name_of(file.path) for file in files if file.path not in odd]
                cohort = cohort.pick(np.array(is_kept)) if odd else cohort
                evidence.stays, evidence.hours = len(cohort), len(cohort.values)
                return Batch(cohort, evidence, names)
        for fault in faults:
            owners = np.searchsorted(firsts, fault.lines, "right") - 1
            for owner, index in zip(*np.unique(owners, return_index=True), strict=True):
                shift = files[owner].header.number + 1 - firsts[owner]
                refused.setdefault(files[owner].path, fault.error(index, shift=shift))
        for owner in np.flatnonzero(lengths == 0):
            refused.setdefault(files[owner].path, SepsiscastError(NO_ROWS))
        return None


@dataclass(frozen=True)
class TableReader:
    """A task is frames that hold whole stays, and their faults so far. A bad row stops the run."""

    columns: Columns
    take: Take
    origin: str
    name: str  # Of the one stay, if no column names them.
    place_word: str
    file_names: Sequence[str]
    lists_faults: bool  # Go on, and leave them in the evidence.

    def __call__(self, task: tuple[list["pl.DataFrame"], list[Fault]]) -> Iterator[Batch]:
        yield self.batch_of(stays_of_table(task[0], self.columns, self.name, task[1]))

    def batch_of(self, stays: RawStays) -> Batch:
        cohort, evidence, odd_stays = self.take(stays)
        evidence.problems = list(errors_of(stays.faults, self.place_word))
        if odd := next(odd_stays, None):
            evidence.odd_stay = odd[1].at(f"patient {stays.ids[odd[0]]!r}")
        if evidence.problems and not self.lists_faults:
            problems = filter(None, [*evidence.problems, evidence.odd_stay])  # Scaling would explain a bad clock.
            raise all_of(problem.at(self.origin) for problem in problems)
        return Batch(cohort, evidence, self.file_names)


def read_hours(cohort: Cohort) -> Iterator[Batch]:
    """A task is hours that were made from events. Their values are clean, but their gaps may have been filled."""
    _, counts, examples = Cleaner(cohort.schema).clean(cohort.values.T, cohort.offsets)
    tallies = tallies_of(cohort.schema, len(cohort.values), counts, examples)
    yield Batch(
        cohort,
        Evidence(len(cohort), len(cohort.values), tallies, findings=cohort.findings),
    )
