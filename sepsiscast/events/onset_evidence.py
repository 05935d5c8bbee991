"""The table that `prepare` writes for chart review: the grounds of each onset."""

import numpy as np
import polars as pl

from sepsiscast.events.stamps import HOUR_US, SECOND_US, as_datetimes
from sepsiscast.labels.onset import Cases
from sepsiscast.labels.sofa import ORGANS, UNSCORED, Sofa
from sepsiscast.schema.variables import ONSET

_OPENING = ["patient", "subject", ONSET, "admitted"]


def onset_evidence(stays: pl.DataFrame, cases: Cases, sofa: Sofa, zone: str) -> pl.DataFrame:
    septic = stays[cases.suspicion.stay]
    admitted = septic["admitted"].to_numpy()
    after_admission = {
        "suspicion_time": cases.suspicion.at.astype(np.int64) * SECOND_US,
        "antibiotic_time": cases.suspicion.antibiotic.astype(np.int64) * SECOND_US,
        "culture_time": cases.suspicion.culture.astype(np.int64) * SECOND_US,
        "sofa_time": sofa.hour[cases.damage] * HOUR_US,
    }
    times = {
        "onset_time": np.minimum(after_admission["suspicion_time"], after_admission["sofa_time"])
    } | after_admission
    opening = septic["stay"], septic["subject"], cases.onset, as_datetimes(admitted, zone)
    return pl.DataFrame(
        dict(zip(_OPENING, opening, strict=True))
        | {name: as_datetimes(admitted + since, zone) for name, since in times.items()}
        | {"sofa": sofa.total[cases.damage], "sofa_rise": sofa.rises()[cases.damage]}
        | {
            organ: pl.Series(points).replace(UNSCORED, None)
            for organ, points in zip(ORGANS, sofa.points[:, cases.damage], strict=True)
        }
        | {"grounds": pl.Series(sofa.grounds(cases.damage), dtype=pl.String)}
    )


def is_evidence_header(names: list[str]) -> bool:
    return names[: len(_OPENING)] == _OPENING
