"""Recognising a stay that was seen before, without keeping its record."""

import hashlib
import itertools

import numpy as np

from sepsiscast.records.cohort import Cohort
from sepsiscast.schema.variables import CHALLENGE

DIGEST_BYTES = 5  # Enough to recognise a stay among millions, and far too little to rebuild one.


def stay_digests(cohort: Cohort) -> np.ndarray:
    """Shape (stays,): a truncated hash of each stay's 40 variables, whatever format or name they came under."""
    digests = []
    for part in cohort.parts(1 << 15):
        values = part.values_for(CHALLENGE).astype("<f4") + np.float32(0)  # Adding zero makes -0.0 and 0.0 one value.
        values[np.isnan(values)] = np.inf  # NaN has many bit patterns.
        for start, end in itertools.pairwise(part.offsets):
            digests.append(int.from_bytes(hashlib.sha256(values[start:end].data).digest()[:DIGEST_BYTES]))
    return np.array(digests, dtype="<u8")
