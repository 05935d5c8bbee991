"""The table that `prepare` writes for chart review: the grounds of each onset."""

import polars as pl

from sepsiscast.events.stamps import as_datetimes, datetimes_after
from sepsiscast.labels.onset import Cases
from sepsiscast.labels.sofa import ORGANS, UNSCORED, Sofa
from sepsiscast.records.timeline import HOUR
from sepsiscast.schema.variables import ONSET

_OPENING = ["patient", "subject", ONSET, "admitted"]


def onset_evidence(stays: pl.DataFrame, cases: Cases, sofa: Sofa, zone: str) -> pl.DataFrame:
    septic = stays[cases.suspicion.stay]
    admitted = septic["admitted"].to_numpy()
    seconds = {
        "onset_time": cases.at,
        "suspicion_time": cases.suspicion.at,
        "antibiotic_time": cases.suspicion.antibiotic,
        "culture_time": cases.suspicion.culture,
        "sofa_time": sofa.hour[cases.damage] * HOUR,
    }
    opening = septic["stay"], septic["subject"], cases.onset, as_datetimes(admitted, zone)
    return pl.DataFrame(
        dict(zip(_OPENING, opening, strict=True))
        | {name: datetimes_after(admitted, since, zone) for name, since in seconds.items()}
        | {"sofa": sofa.total[cases.damage], "sofa_rise": sofa.rises()[cases.damage]}
        | {
            organ: pl.Series(points).replace(UNSCORED, None)
            for organ, points in zip(ORGANS, sofa.points[:, cases.damage], strict=True)
        }
        | {"grounds": pl.Series(sofa.grounds(cases.damage), dtype=pl.String)}
    )


def is_evidence_header(names: list[str]) -> bool:
    return names[: len(_OPENING)] == _OPENING
